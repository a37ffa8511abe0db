"""Simulations that draw a new independent Gaussian design in each replicate."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

import riskcore
from riskcore.simulation import Draws, Study
from riskcore.simulation.lasso import make_sparse_coefficients
from riskcore.typing import FloatArray


@dataclass(frozen=True, kw_only=True)
class RandomDesignLasso(Study):
    """Draws "mse" and "size" at each of `lambdas`. Columns are scaled to norm √n.

    With `keeps_coordinates` it also draws θ̂ as "estimate" and Xᵀ(Y − Xθ̂)/n as "correlation".
    """

    n: int
    d: int
    s: int
    lambdas: tuple[float, ...]
    coefficient: float = 1.0
    sigma: float = 1.0
    keeps_coordinates: bool = False

    @property
    def chunk_size(self) -> int:
        return max(1, min(20, 400_000 // (self.n * self.d)))

    def _draw_replicate(self, rng: np.random.Generator) -> dict[str, FloatArray]:
        X = rng.standard_normal((self.n, self.d))
        X /= np.sqrt(np.mean(X**2, axis=0))
        theta = make_sparse_coefficients(self.d, self.s, self.coefficient)
        noise = self.sigma * rng.standard_normal(self.n)
        estimates = riskcore.lasso_path(X, X @ theta + noise, self.lambdas).coefficients()
        fits = (estimates - theta) @ X.T
        draws = {"mse": np.mean(fits**2, axis=1), "size": np.count_nonzero(estimates, axis=1)}
        if self.keeps_coordinates:
            draws |= {"estimate": estimates, "correlation": (noise - fits) @ X / self.n}
        return draws

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        replicates = [self._draw_replicate(rng) for _ in range(count)]
        return {name: np.array([draws[name] for draws in replicates]) for name in replicates[0]}


def is_recovered(X: FloatArray, theta: FloatArray) -> bool:
    """Return whether `theta` has the least ℓ₁ norm among the vectors with the same Xθ."""
    # This is the dual linear programme, which has n variables and the same optimal value.
    constraints = LinearConstraint(X.T, -1, 1)
    solution = milp(
        -X @ theta, constraints=constraints, bounds=Bounds(), options={"presolve": False}
    )
    return bool(-solution.fun >= np.abs(theta).sum() * (1 - 1e-7))


@dataclass(frozen=True, kw_only=True)
class RecoveryThreshold(Study):
    """Draws "n": the least number of rows from which basis pursuit recovers θ*, without noise.

    A further row only shrinks the feasible set, so recovery is monotone in n and bisection applies.
    """

    d: int
    s: int

    @property
    def chunk_size(self) -> int:
        return max(1, 50_000 // self.d**2)

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        theta = make_sparse_coefficients(self.d, self.s)

        def find_threshold(X: FloatArray) -> int:
            return bisect_left(
                range(self.d), True, self.s, key=lambda n: is_recovered(X[:n], theta)
            )

        designs = rng.standard_normal((count, self.d, self.d))
        return {"n": np.array([find_threshold(X) for X in designs])}
