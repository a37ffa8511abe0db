"""The true errors of least squares, θ̂ = X⁺Y, on one fixed design.

Everything is drawn at σ = 1: the errors that the noise causes scale with σ².
"""

from dataclasses import dataclass

import numpy as np

from riskcore.least_squares import least_squares_parameter_risk
from riskcore.simulation.fixed_design import FixedDesignStudy
from riskcore.simulation.generate import draw_noise
from riskcore.simulation.study import Draws


@dataclass(frozen=True, kw_only=True)
class LeastSquaresErrors(FixedDesignStudy):
    """Draws "mse" = ‖XΔ‖²/n and "spread" = ‖X⁺ε‖². Neither depends on θ*.

    The parameter error ‖Δ‖² is the spread plus the "unseen" part in `DesignSummary`.
    """

    noise: str = "gaussian"

    @property
    def chunk_size(self) -> int:
        return 1000

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        basis, singular, _ = np.linalg.svd(self.get_design(), full_matrices=False)
        squares = (draw_noise(self.noise, rng, (count, self.n)) @ basis[:, : self.rank]) ** 2
        return {
            "mse": squares.sum(axis=1) / self.n,
            "spread": squares @ singular[: self.rank] ** -2,
        }


@dataclass(frozen=True, kw_only=True)
class DesignSummary(FixedDesignStudy):
    """Exact facts about the design, for θ* = (1, …, 1)/√d, which has length 1.

    "eigenvalues" are those of XᵀX/n, decreasing. "unseen" is ‖(I − X⁺X)θ*‖², from the null space
    of X, and "variance" is tr (XᵀX)⁺, so that E‖Δ‖² = unseen + σ² variance.
    """

    replicates: int = 1

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        X, theta = self.get_design(), np.full(self.d, self.d**-0.5)
        eigenvalues = np.zeros(self.d)
        eigenvalues[: self.rank] = np.linalg.svdvals(X)[: self.rank] ** 2 / self.n
        unseen, total = least_squares_parameter_risk(X, theta, sigma=[0, 1])
        return {
            "eigenvalues": np.tile(eigenvalues, (count, 1)),
            "unseen": np.full(count, unseen if self.rank < self.d else 0.0),
            "variance": np.full(count, total - unseen),
        }
