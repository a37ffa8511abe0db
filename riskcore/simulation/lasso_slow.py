"""The pieces of the lasso's slow rate: the noise level λ₀, and the proof on one draw."""

from dataclasses import dataclass

import numpy as np

from riskcore.lasso import lasso_path
from riskcore.lasso_bounds import slow_rate_bound
from riskcore.simulation.fixed_design import FixedDesignStudy
from riskcore.simulation.generate import draw_noise
from riskcore.simulation.lasso import LassoErrors, compute_noise_level
from riskcore.simulation.study import Draws
from riskcore.typing import FloatArray

PROOF_STEPS = ("mse", "basic", "holder", "triangle", "bound")


def compute_proof_steps(
    X: FloatArray, theta: FloatArray, errors: FloatArray, lambdas: FloatArray, fits: FloatArray
) -> FloatArray:
    """Compute the `PROOF_STEPS` from MSE to 4λ‖θ*‖₁, as columns, for `fits` at `lambdas`.

    Each is at most the next, except that the last step holds exactly when λ ≥ λ₀.
    """
    deltas, level = fits - theta, compute_noise_level(X, errors)
    true_norm, fitted_norm = np.abs(theta).sum(), np.abs(fits).sum(axis=1)
    fit_error, penalty_gap = deltas @ X.T, lambdas * (true_norm - fitted_norm)
    return np.column_stack(
        [
            np.mean(fit_error**2, axis=1),
            2 * (fit_error @ errors / len(X) + penalty_gap),
            2 * (level * np.abs(deltas).sum(axis=1) + penalty_gap),
            2 * (level * (fitted_norm + true_norm) + penalty_gap),
            slow_rate_bound(lambdas, true_norm),
        ]
    )


@dataclass(frozen=True, kw_only=True)
class LassoDraw(LassoErrors):
    """The first replicate of `LassoErrors` in detail.

    It draws "lambda0", and at each of `lambdas` the "coefficients" and the proof's "steps".
    """

    replicates: int = 1

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        X, theta = self.problem()
        errors = draw_noise(self.noise, rng, (count, self.n), self.sigma)
        path = lasso_path(X, X @ theta + errors, self.lambdas)
        fits = np.array([path.coefficients(replicate) for replicate in range(count)])
        steps = [
            compute_proof_steps(X, theta, errors[i], path.lambdas, fits[i]) for i in range(count)
        ]
        return {
            "lambda0": compute_noise_level(X, errors),
            "coefficients": fits,
            "steps": np.array(steps),
        }


@dataclass(frozen=True, kw_only=True)
class NoiseLevel(FixedDesignStudy):
    """Draws "lambda0" = ‖Xᵀε/n‖∞ at σ = 1, on one fixed design. It scales with σ."""

    noise: str = "gaussian"

    @property
    def chunk_size(self) -> int:
        return 1000

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        errors = draw_noise(self.noise, rng, (count, self.n))
        return {"lambda0": compute_noise_level(self.get_design(), errors)}
