"""The lasso's true errors, on one fixed design under many draws of the noise."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from riskcore._checks import check_count, check_finite, check_integer
from riskcore.lasso import lasso_path
from riskcore.simulation.fixed_design import FixedDesignStudy
from riskcore.simulation.generate import draw_noise
from riskcore.simulation.study import Draws
from riskcore.typing import FloatArray


class Problem(NamedTuple):
    X: FloatArray
    theta: FloatArray


def make_sparse_coefficients(d: int, s: int, coefficient: float = 1.0) -> FloatArray:
    """Build θ*, whose first s of d entries equal `coefficient` and whose others are 0."""
    d, s = check_count("d", d, 0), check_integer("s", s)
    if not 0 <= s <= d:
        raise ValueError(f"s must be between 0 and d = {d}; got {s}")
    return np.where(np.arange(d) < s, check_finite("coefficient", coefficient), 0.0)


def compute_noise_level(X: FloatArray, errors: FloatArray) -> FloatArray:
    """Compute λ₀ = ‖Xᵀε/n‖∞ for each row of `errors`."""
    return np.asarray(np.abs(errors @ X).max(axis=-1) / len(X))


@dataclass(frozen=True, kw_only=True)
class LassoErrors(FixedDesignStudy):
    """Draws "lambda0", and at each of `lambdas` the size of Δ = θ̂ − θ*.

    "mse" is ‖XΔ‖²/n, "l2" is ‖Δ‖₂, "l1_on" and "l1_off" are ‖Δ‖₁ on and off the support of θ*,
    and "size" counts the nonzero entries of θ̂. The support is the first s columns.

    >>> LassoErrors(n=20, d=30, s=2, lambdas=(0.5, 0.1), replicates=7).run().draws["mse"].shape
    (7, 2)
    """

    s: int
    lambdas: tuple[float, ...]
    coefficient: float = 1.0
    sigma: float = 1.0
    noise: str = "gaussian"

    def problem(self) -> Problem:
        """Return the design `X` and the true coefficients `theta`."""
        return Problem(
            self.get_design(), make_sparse_coefficients(self.d, self.s, self.coefficient)
        )

    @property
    def chunk_size(self) -> int:
        # Sized for dense fits on a long grid, so that the noise does not depend on s, σ or λ.
        rank = min(self.n, self.d)
        return max(1, min(100, 400_000_000 // (self.d * rank * (rank + 100))))

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        X, theta = self.problem()
        errors = draw_noise(self.noise, rng, (count, self.n), self.sigma)
        fits = lasso_path(X, X @ theta + errors, self.lambdas).sparse
        used = np.union1d(np.arange(self.s), fits.indices)  # Δ is 0 elsewhere
        estimates = fits[:, used].toarray()
        deltas = estimates - theta[used]
        columns = X[:, used]
        if len(used) < self.n:  # R gives the same norms from fewer rows
            columns = np.asarray(np.linalg.qr(columns, mode="r"))
        measures = {
            "mse": np.sum((deltas @ columns.T) ** 2, axis=1) / self.n,
            "l2": np.linalg.norm(deltas, axis=1),
            "l1_on": np.abs(deltas[:, : self.s]).sum(axis=1),
            "l1_off": np.abs(deltas[:, self.s :]).sum(axis=1),
            "size": np.count_nonzero(estimates, axis=1),
        }
        by_replicate = {name: values.reshape(count, -1) for name, values in measures.items()}
        return {"lambda0": compute_noise_level(X, errors), **by_replicate}
