"""Symmetric distributions of variance 1: the simulations' four, and one that is rarely nonzero."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr

from riskcore.simulation import draw_noise
from riskcore.typing import FloatArray

_SQRT_3 = math.sqrt(3)


class Distribution(NamedTuple):
    """`log_mgf` is log E exp(vW) for v ≠ 0, and `tail` is P(W ≥ u) for u > 0."""

    log_mgf: Callable[[FloatArray], FloatArray]
    tail: Callable[[FloatArray], FloatArray]

    def compute_smallest_sigma(self) -> float:
        """Return the smallest σ with log E exp(vW) ≤ σ²v²/2 for every v. It is at least 1."""
        v = np.linspace(0.01, 4, 400)  # contains the maximiser for each of DISTRIBUTIONS
        return max(1.0, round(math.sqrt(np.max(2 * self.log_mgf(v) / v**2)), 4))


DISTRIBUTIONS = {
    "gaussian": Distribution(lambda v: v**2 / 2, lambda u: ndtr(-u)),
    "rademacher": Distribution(lambda v: np.log(np.cosh(v)), lambda u: (u <= 1) / 2),
    "uniform": Distribution(
        lambda v: np.log(np.sinh(_SQRT_3 * v) / (_SQRT_3 * v)),
        lambda u: np.maximum(1 - u / _SQRT_3, 0) / 2,
    ),
    "rare": Distribution(lambda v: np.log((8 + np.cosh(3 * v)) / 9), lambda u: (u <= 3) / 18),
    "student_t": Distribution(lambda v: np.full_like(v, np.inf), lambda u: stdtr(3, -_SQRT_3 * u)),
}


def draw_sample(name: str, seed: int, count: int) -> FloatArray:
    rng = np.random.default_rng(seed)
    if name == "rare":
        return rng.choice(np.array([-3, 0, 3], dtype=np.float64), count, p=[1 / 18, 8 / 9, 1 / 18])
    return draw_noise(name, rng, (count,))
