"""Subset selection against the lasso on the same draws, with σ = 1.

One threshold t sets both: Π = t² and λ = tσ/√n. With orthogonal columns they then keep the same
columns. Neither penalises the intercept.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from riskcore._checks import check_count
from riskcore.lasso import lasso_path
from riskcore.simulation.correlated import (
    DesignStudy,
    compute_prediction_loss,
    compute_selection_loss,
)
from riskcore.simulation.study import Draws
from riskcore.threshold_rules import RuleName, apply_threshold_rule, compute_threshold_risk
from riskcore.typing import FloatArray

_RULES: tuple[RuleName, ...] = ("hard", "soft")


def apply_hard_and_soft(y: ArrayLike, threshold: ArrayLike) -> dict[str, FloatArray]:
    """Apply "hard" and "soft" thresholding to the least squares estimate y = w + Z.

    >>> {name: rule.tolist() for name, rule in apply_hard_and_soft([1, 3], threshold=2).items()}
    {'hard': [0.0, 3.0], 'soft': [0.0, 1.0]}
    """
    return {rule: apply_threshold_rule(y, threshold, rule) for rule in _RULES}


def compute_coordinate_risks(w: ArrayLike, threshold: ArrayLike) -> dict[str, FloatArray]:
    """Compute the exact risk of one orthogonal column under "hard" and "soft" thresholding."""
    return {rule: compute_threshold_risk(w, threshold, rule) for rule in _RULES}


def compute_orthogonal_risks(
    w: ArrayLike, threshold: ArrayLike, p: int, s: int
) -> dict[str, FloatArray]:
    """Compute the exact R/σ² of both rules when s of p − 1 orthogonal predictors have signal w."""
    p, s = check_count("p", p, 1), check_count("s", s, 0)
    signal, null = compute_coordinate_risks(w, threshold), compute_coordinate_risks(0, threshold)
    return {name: 1 + s * signal[name] + (p - 1 - s) * null[name] for name in signal}


@dataclass(frozen=True, kw_only=True)
class SubsetAgainstLasso(DesignStudy):
    """Draws ‖Xβ̂ − Xβ‖²/σ² as "hard" and "soft"[replicate, w, t], and the searches' "proven".

    The first s predictors have size w, for each w in `sizes`. `thresholds` must increase.
    """

    sizes: tuple[float, ...]
    thresholds: tuple[float, ...]

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        X, errors, t = self.get_design(), self.draw_errors(rng, count), np.array(self.thresholds)
        beta = np.outer(self.sizes, np.arange(self.p - 1) < self.s) / np.sqrt(self.n)
        hard = compute_selection_loss(X, beta, errors, t * t)
        # X is centred, so the mean of y affects only the intercept.
        y = (errors[:, None] + beta @ X.T).reshape(-1, self.n)
        fitted = lasso_path(X, y, t / np.sqrt(self.n)).sparse.toarray()
        soft = compute_prediction_loss(
            X.T @ X, fitted.reshape(*hard.loss.shape, -1) - beta[:, None]
        )
        intercept = self.n * errors.mean(axis=1)[:, None, None] ** 2
        return {"hard": hard.loss, "soft": soft + intercept, "proven": hard.proven}
