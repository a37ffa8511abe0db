"""Exhaustive selection among six equicorrelated predictors, for the proofs that assume ρ = 0."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from riskcore.typing import FloatArray
from risklab.model import params
from risklab.model.settings import Settings
from risklab.text import Text

COLUMN_COUNT = 7
COLUMN_NUMBERS = np.arange(1, COLUMN_COUNT + 1)
# One row for each subset. The first column is the intercept.
SUBSETS = np.array([(True, *kept) for kept in product((False, True), repeat=COLUMN_COUNT - 1)])
_ROW_COUNT = 10

SNIPPET = """
    X = np.eye(10, 7) * np.r_[1, [np.sqrt(1 - rho)] * 6]
    X[7, 1:] = np.sqrt(rho)
    beta = np.array([0, w, w, w, 0, 0, 0])
    noise = np.random.default_rng(seed).standard_normal(10)
"""


class SmallDesignSettings(Settings):
    rho = replace(params.RHO, high=0.9, default=0.0)
    penalty = replace(params.PENALTY, high=15.0, default=4.0, presets=(params.AIC,))
    w = replace(params.W, default=2.5)
    seed = params.SEED


@dataclass(frozen=True)
class SmallDesignFit:
    """One draw with σ = 1 and columns of norm 1. `coefficients` has a row for each subset."""

    X: FloatArray
    beta: FloatArray
    noise: FloatArray
    y: FloatArray
    coefficients: FloatArray
    criterion: FloatArray

    @property
    def best_index(self) -> int:
        return int(self.criterion.argmin())


def fit_small_design(settings: SmallDesignSettings) -> SmallDesignFit:
    """Fit every subset, in rotated coordinates where the intercept is the first basis vector."""
    X = np.eye(_ROW_COUNT, COLUMN_COUNT)
    X[:, 1:] *= np.sqrt(1 - settings.rho)
    X[COLUMN_COUNT, 1:] = np.sqrt(settings.rho)
    beta = settings.w * np.array([0.0, 1, 1, 1, 0, 0, 0])
    noise = np.random.default_rng(settings.seed).standard_normal(_ROW_COUNT)
    y = X @ beta + noise
    # A dropped column gets a row of the identity, so its coefficient is 0.
    grams = np.where(SUBSETS[:, :, None] & SUBSETS[:, None, :], X.T @ X, np.eye(COLUMN_COUNT))
    coefficients = np.linalg.solve(grams, (SUBSETS * (y @ X))[:, :, None])[:, :, 0]
    sse = np.sum((y - coefficients @ X.T) ** 2, axis=1)
    criterion = sse + settings.penalty * SUBSETS.sum(axis=1)
    return SmallDesignFit(X, beta, noise, y, coefficients, criterion)


def list_correlation_notices(settings: SmallDesignSettings, text: Text) -> list[str]:
    return [text("not_orthogonal", rho=settings.rho)] if settings.rho else []
