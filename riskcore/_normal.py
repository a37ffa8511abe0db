"""Functions of the standard normal distribution, with relative accuracy in the tails."""

import numpy as np
from scipy import special

from riskcore.typing import FloatArray

# exp(−x²/2) underflows for x above this.
UNDERFLOW_DISTANCE = 40.0
_CONTINUED_FRACTION_START = 8.0


def compute_density(x: FloatArray) -> FloatArray:
    """Compute φ(x)."""
    return np.asarray(np.exp(-0.5 * x * x) / np.sqrt(2 * np.pi))


def compute_upper_tail(x: FloatArray) -> FloatArray:
    """Compute P(Z > x)."""
    return np.asarray(special.ndtr(-x))


def compute_interval_probability(w: FloatArray, t: FloatArray) -> FloatArray:
    """Compute P(|w + Z| ≤ t) for w, t ≥ 0."""
    probability = compute_upper_tail(w - t) - compute_upper_tail(w + t)
    narrow = t < 0.03 / np.maximum(w, 1)
    if not narrow.any():
        return probability
    # The two tails nearly cancel on a narrow interval; expand the integral in t instead.
    w2, t2 = np.where(narrow, w, 0) ** 2, np.where(narrow, t, 0) ** 2
    series = 1 + (w2 - 1) * t2 / 6 + (w2 * w2 - 6 * w2 + 3) * t2 * t2 / 120
    return np.where(narrow, 2 * t * compute_density(w) * series, probability)


def compute_tail_moment(edge: FloatArray, centre: FloatArray) -> FloatArray:
    """Compute E[(Z − centre)²; Z > edge]."""
    tail = compute_upper_tail(edge)
    moment = (1 + centre * centre) * tail + (edge - 2 * centre) * compute_density(edge)
    if not (far := edge > _CONTINUED_FRACTION_START).any():
        return moment
    # Those terms cancel for a large edge. There the ratios of successive moments of (Z − edge)₊
    # follow a continued fraction.
    edge = np.maximum(edge, _CONTINUED_FRACTION_START)
    second = np.zeros_like(edge)
    for k in range(20, 1, -1):
        second = k / (edge + second)
    first, shift = 1 / (edge + second), edge - centre
    return np.where(far, tail * (first * (second + 2 * shift) + shift * shift), moment)


def clip_signal(w: FloatArray, t: FloatArray) -> FloatArray:
    """Clip |w| where P(|w + Z| ≤ t) has underflowed, so that w² stays finite."""
    return np.asarray(np.minimum(np.abs(w), 2 * t + UNDERFLOW_DISTANCE))
