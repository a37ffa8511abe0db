"""Least squares from one QR factorisation of the centred, scaled columns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg

from risklab.data.parsing.arrays import FloatArray

EPSILON = float(np.finfo(float).eps)
_MIN_RANGE = 1e-150  # a smaller range underflows when squared
# Fractions of a column's length that the columns before it leave unexplained.
COLLINEAR_TOLERANCE = 1e-12
SINGULAR_TOLERANCE = 1e-7  # the tolerance of R's lm


@dataclass(frozen=True)
class Factorization:
    """The predictors and, last, the response: `columns` = (original − `means`) / `scales`.

    Every column has mean 0 and length 1. `compact` has the same inner products in at most as many
    rows as columns, so fitting a subset takes no pass over the data.
    """

    columns: FloatArray
    compact: FloatArray
    means: FloatArray
    scales: FloatArray
    rank: int  # without the intercept
    full_sse: float  # of the model with every column

    @property
    def rows(self) -> int:
        return len(self.columns)

    @property
    def residual_df(self) -> int:
        return self.rows - 1 - self.rank

    @property
    def rounding_sse(self) -> float:
        """An SSE below this is rounding error: the fit is exact."""
        offset = abs(self.means[-1]) * np.sqrt(self.rows)
        return float((COLLINEAR_TOLERANCE * self.scales[-1] + 4 * EPSILON * offset) ** 2)

    def estimate_sigma(self) -> float:
        """σ̂ of the full model, which needs `residual_df` > 0."""
        return float(np.sqrt(max(self.full_sse, self.rounding_sse) / self.residual_df))

    def unscale_coefficients(self, slopes: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The intercepts and coefficients of fits to the scaled columns."""
        coefficients = slopes * (self.scales[-1] / self.scales[:-1])
        return self.means[-1] - coefficients @ self.means[:-1], coefficients

    def fit(self, support: NDArray[np.bool_]) -> tuple[float, FloatArray, float]:
        """The intercept, every column's coefficient, and the SSE."""
        chosen, y = self.compact[:, :-1][:, support], self.compact[:, -1]
        slopes = np.zeros(len(support))
        if support.any():
            slopes[support] = linalg.lstsq(chosen, y, lapack_driver="gelsy")[0]
        residual = (y - chosen @ slopes[support]) * self.scales[-1]
        intercept, coefficients = self.unscale_coefficients(slopes)
        return float(intercept), coefficients, float(residual @ residual)

    def compress_rows(self) -> tuple[FloatArray, FloatArray]:
        """A centred X and y, in no more rows than needed, on which every subset has its SSE."""
        rows = len(self.compact) + 1
        compressed = self.columns if self.rows <= rows else linalg.helmert(rows).T @ self.compact
        return compressed[:, :-1], compressed[:, -1] * self.scales[-1]


def is_constant(column: ArrayLike) -> bool:
    """Whether the values differ by no more than rounding, as 0.3 and 0.1 + 0.2 do."""
    values = np.asarray(column)
    return bool(np.ptp(values) <= max(4 * EPSILON * abs(values[0]), _MIN_RANGE))


def factorize(matrix: FloatArray) -> tuple[Factorization, dict[int, str]]:
    """Factor [X y] in place. Also returns the columns left out, as `collinear` or `singular`."""
    means = np.zeros(matrix.shape[1])
    for _ in range(2):  # the second pass removes the first one's rounding error
        shift = matrix.mean(axis=0)
        matrix -= shift
        means += shift
    scales = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    matrix /= scales
    triangle = linalg.qr(matrix, mode="raw", check_finite=False)[1]

    # Far from zero, a column's own rounding is large beside its spread.
    rounding = EPSILON * np.abs(means[:-1]) * np.sqrt(len(matrix)) / scales[:-1]
    dependent, rank, residual = _find_dependent_columns(
        triangle, rounding, _compute_max_rank(matrix[:, :-1])
    )
    kept = [j for j in range(matrix.shape[1]) if j not in dependent]
    columns = matrix[:, kept] if dependent else matrix
    sse = float(residual * scales[-1]) ** 2
    return Factorization(
        columns, triangle[:, kept], means[kept], scales[kept], rank, sse
    ), dependent


def _compute_max_rank(X: FloatArray) -> int:
    """The highest rank that centred columns on these rows can reach."""
    rows, count = X.shape
    return (len(np.unique(X, axis=0)) if count >= rows else rows) - 1


def _find_dependent_columns(
    triangle: FloatArray, rounding: FloatArray, max_rank: int
) -> tuple[dict[int, str], int, float]:
    """Go from left to right, leaving out each column that the kept ones already span.

    Also returns the rank, and the length of what the kept columns leave of the last, the response.

    With more columns than rows, all the later ones are spanned once the rank reaches `max_rank`.
    Those stay as candidates, unless they repeat an earlier column.
    """
    work = triangle.copy()
    dependent: dict[int, str] = {}
    rank = 0
    for j in range(work.shape[1] - 1):
        if rank == max_rank:
            cosines = np.abs(triangle[:, j] @ triangle[:, :j])
            if cosines.max() > 1 - SINGULAR_TOLERANCE**2:
                dependent[j] = "collinear"
            continue
        trailing = work[rank : j + 1, j:]
        residual_norm = np.linalg.norm(trailing[:, 0])
        rounding_error = rounding[j]
        if residual_norm < 1e-3:  # it also inherits the rounding of the columns that it resembles
            rounding_error += rounding[:j] @ np.abs(triangle[:, j] @ triangle[:, :j])
        if residual_norm <= max(SINGULAR_TOLERANCE, rounding_error):
            dependent[j] = (
                "collinear" if residual_norm <= COLLINEAR_TOLERANCE + rounding_error else "singular"
            )
            continue
        if len(trailing) > 1:  # a Householder reflection closes the gap that left-out columns made
            normal = trailing[:, 0].copy()
            normal[0] += np.copysign(residual_norm, normal[0])
            trailing -= np.outer(normal, normal @ trailing * (2 / (normal @ normal)))
        rank += 1
    return dependent, rank, float(np.linalg.norm(work[rank:, -1]))
