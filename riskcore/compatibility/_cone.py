"""A design and a cone, with the columns of the support put first."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from riskcore._checks import (
    EPSILON,
    check_nonnegative,
    check_scalar,
    check_unmasked,
    convert_design_matrix,
)
from riskcore._scaling import scale_matrix
from riskcore.typing import FloatArray, IntArray

MAX_COLUMNS = 5000  # the Gram matrix is then 200 MB
MAX_LOG10_RMS = 150


def check_support(support: ArrayLike, d: int) -> IntArray:
    check_unmasked("support", support)
    indices = np.atleast_1d(support)
    if (
        indices.ndim != 1
        or len(indices) == 0
        or indices.dtype.kind not in "iu"
        or not 0 <= indices.min() <= indices.max() < d
        or len(np.unique(indices)) < len(indices)
    ):
        raise ValueError(
            f"support must be one or more distinct column indices from 0 to {d - 1}; "
            f"got {support!r:.60}"
        )
    return indices.astype(np.int64)


class Cone:
    """Directions are rows whose first `s` entries belong to the support; see `restore_order`."""

    def __init__(self, X: ArrayLike, support: ArrayLike, alpha: float) -> None:
        self.X, column_rms, self.exponent = scale_matrix("X", convert_design_matrix(X))
        self.n, self.d = self.X.shape
        if self.d > MAX_COLUMNS:
            raise ValueError(f"X must have at most {MAX_COLUMNS} columns; got {self.d}")
        indices = check_support(support, self.d)
        self.alpha = check_scalar("alpha", check_nonnegative("alpha", alpha))
        self.s = len(indices)
        self.order = np.concatenate([indices, np.delete(np.arange(self.d), indices)])
        self.column_rms = column_rms[self.order]
        log_rms = np.log10(column_rms[column_rms > 0]) + self.exponent * np.log10(2)
        if (np.abs(log_rms) > MAX_LOG10_RMS).any():
            raise ValueError(
                f"X must have columns whose rms is 0 or from 1e-{MAX_LOG10_RMS} to "
                f"1e{MAX_LOG10_RMS}: the result is in the units of X², which must fit in float64"
            )
        gram = self.X.T @ self.X
        self.gram: FloatArray = gram.take(self.order, axis=0).take(self.order, axis=1)
        self.gram /= self.n

    def restore_units(self, curvature: float) -> float:
        """Convert a curvature of the rescaled `X` to the units of the caller's matrix."""
        return math.ldexp(curvature, 2 * self.exponent)

    def restore_order(self, directions: FloatArray) -> FloatArray:
        return directions[..., np.argsort(self.order)]

    def scale_into_cone(self, directions: FloatArray) -> FloatArray:
        """Scale to ‖Δ_S‖₁ = 1, and shrink the rest if rounding has left it outside the cone."""
        scaled: FloatArray = directions / np.abs(directions[..., : self.s]).sum(-1, keepdims=True)
        outside = np.abs(scaled[..., self.s :]).sum(-1, keepdims=True) * (1 + self.d * EPSILON)
        scaled[..., self.s :] *= np.divide(
            self.alpha, outside, out=np.ones_like(outside), where=outside > self.alpha
        )
        return scaled

    def compute_mean_square(self, direction: FloatArray) -> float:
        """Compute ‖XΔ‖²/n from X."""
        fit = self.X @ self.restore_order(direction)
        return float(fit @ fit / self.n)

    def compute_curvatures(self, directions: FloatArray) -> FloatArray:
        """Compute ΔᵀGΔ for each row: faster than `compute_mean_square`, less accurate near 0."""
        return np.asarray(((directions @ self.gram) * directions).sum(axis=-1))

    def compute_margins(
        self, signs: FloatArray, slopes: FloatArray, error: float | FloatArray = 0
    ) -> FloatArray:
        """Compute min_{j∈S} gⱼvⱼ − α·max_{j∉S}|vⱼ| for each row v of `slopes`, less `error`."""
        errors = np.broadcast_to(error, self.d)
        inside = (signs * slopes[:, : self.s] - errors[: self.s]).min(axis=1)
        outside = (np.abs(slopes[:, self.s :]) + errors[self.s :]).max(axis=1, initial=0)
        return np.asarray(inside - self.alpha * outside)

    @cached_property
    def shift(self) -> float:
        """A ridge small beside a typical column, yet large enough for G + ρI to factorise."""
        squares = self.gram.diagonal()
        return float(max(0.3 * np.median(squares), 1e-9 * squares.sum())) or 1.0

    @cached_property
    def lowest_eigenpair(self) -> tuple[float, FloatArray | None]:
        """λ_min(G) less an allowance for rounding, and its eigenvector if d ≤ n."""
        if self.d > self.n:
            return 0.0, None
        values, vectors = linalg.eigh(self.gram, subset_by_index=(0, 0), check_finite=False)
        allowance = (self.n + self.d) * EPSILON * self.gram.trace()
        return max(0.0, float(values[0] - allowance)), vectors[:, 0]
