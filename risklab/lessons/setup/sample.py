"""The page's example: a regression on cosines, which are orthogonal on an even grid. σ is 1."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from riskcore.typing import FloatArray, IntArray
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.settings import Settings

TRUE_INDICES = [0, 2, 3, 7]  # η = {1, 3, 4, 8}
P = replace(params.P, low=8, high=40, default=20, step=1)
N = replace(params.N, low=50, high=500, default=60)
W = replace(params.W, high=10.0, default=5.0, step=0.1)

SNIPPET = """
    x = (np.arange(n) + 0.5) / n
    X = np.cos(np.pi * np.outer(x, np.arange(p)))
    X /= np.linalg.norm(X, axis=0)
    y = w * (X[:, 2] - X[:, 3] + X[:, 7]) + np.random.default_rng(seed).standard_normal(n)
"""


class SampleSettings(Settings):
    penalty = params.PENALTY
    p = P
    w = W
    seed = params.SEED
    n = mark_advanced(N)


def make_cosines(x: FloatArray, n: int, p: int) -> FloatArray:
    """Evaluate the p columns at `x`. They have norm 1 over the n sample points."""
    scales = np.sqrt(np.r_[1, np.full(p - 1, 2)] / n)
    return np.asarray(scales * np.cos(np.pi * np.outer(x, np.arange(p))))


@dataclass(frozen=True)
class Sample:
    """`estimates` are the least-squares coefficients, which are the same in every subset."""

    x: FloatArray
    X: FloatArray
    beta: FloatArray
    y: FloatArray
    estimates: FloatArray

    @property
    def entry_order(self) -> IntArray:
        """The columns in an order whose first k are the subset of size k with the least SSE."""
        return np.concatenate([[0], 1 + np.argsort(-np.abs(self.estimates[1:]))])

    @property
    def least_sse(self) -> FloatArray:
        """The least SSE at each size from 1 to p."""
        return np.asarray(self.y @ self.y - np.cumsum(self.estimates[self.entry_order] ** 2))

    def compute_criterion(self, penalty: float) -> FloatArray:
        """Compute the least SSE + |γ|Π at each size from 1 to p."""
        return self.least_sse + penalty * np.arange(1, len(self.beta) + 1)

    def fit_subset(self, indices: IntArray | list[int]) -> FloatArray:
        coefficients = np.zeros_like(self.estimates)
        coefficients[indices] = self.estimates[indices]
        return coefficients

    def compute_loss(self, coefficients: FloatArray) -> float:
        return float(np.sum((self.X @ (coefficients - self.beta)) ** 2))


@lru_cache(maxsize=16)
def draw_sample(n: int, p: int, w: float, seed: int) -> Sample:
    x = (np.arange(n) + 0.5) / n
    X, beta = make_cosines(x, n, p), np.zeros(p)
    beta[TRUE_INDICES] = 0, w, -w, w
    y = X @ beta + np.random.default_rng(seed).standard_normal(n)
    return Sample(x, X, beta, y, y @ X)
