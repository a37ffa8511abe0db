"""R* and its maximiser when σ is known, on checked arrays. Throughout, t = √Π."""

from functools import cache

import numpy as np
from scipy.optimize import elementwise

from riskcore._normal import (
    clip_signal,
    compute_density,
    compute_interval_probability,
    compute_upper_tail,
)
from riskcore.typing import FloatArray

# Below the first penalty the slope of R* cancels to O(t³); above the second, t − w is lost in
# the rounding of t.
_MIN_NEWTON_PENALTY, _MAX_NEWTON_PENALTY = 0.005, 1e26
# The maximiser's w² as a power series in Π.
_SERIES = (5 / 2, 9 / 20, 29 / 700, -9 / 7000)


def compute_dropped_loss(w: FloatArray, penalty: FloatArray) -> FloatArray:
    t = np.sqrt(penalty)
    w = clip_signal(w, t)
    return w * (w * compute_interval_probability(w, t))


def compute_kept_loss(w: FloatArray, penalty: FloatArray) -> FloatArray:
    t = np.sqrt(penalty)
    w = clip_signal(w, t)
    near, far = t - w, t + w
    return (
        near * compute_density(near)
        + compute_upper_tail(near)
        + far * compute_density(far)
        + compute_upper_tail(far)
    )


def compute_risk(w: FloatArray, penalty: FloatArray) -> FloatArray:
    return compute_dropped_loss(w, penalty) + compute_kept_loss(w, penalty)


def _compute_derivatives(w: FloatArray, t: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Compute the first two derivatives of R* in w."""
    near, far = compute_density(t - w), compute_density(t + w)
    dropped = compute_upper_tail(w - t) - compute_upper_tail(w + t)
    near_term, far_term = t * (t - 2 * w) * near, t * (t + 2 * w) * far
    slope = 2 * w * dropped + near_term - far_term
    edges = near_term * (t - w) + far_term * (t + w)
    return slope, 2 * (dropped - (t + w) * near - (t - w) * far) + edges


@cache
def _tabulate_peak_offset() -> tuple[FloatArray, FloatArray]:
    """Tabulate t − w at the maximum against log t, so that one Newton step suffices."""
    t = np.sqrt(
        np.r_[
            np.geomspace(_MIN_NEWTON_PENALTY, 1e4, 6000),
            np.geomspace(1.1e4, _MAX_NEWTON_PENALTY, 500),
        ]
    )
    root = elementwise.find_root(
        lambda gap, t: _compute_derivatives(t - gap, t)[0],
        (np.full_like(t, -2.0), np.minimum(t - 1, 10)),
        args=(t,),
        tolerances={"xatol": 1e-9},
    )
    return np.log(t), root.x


def find_worst_signal(penalty: FloatArray) -> FloatArray:
    t = np.sqrt(np.minimum(np.maximum(penalty, _MIN_NEWTON_PENALTY), _MAX_NEWTON_PENALTY))
    w = t - np.interp(np.log(t), *_tabulate_peak_offset())
    slope, curvature = _compute_derivatives(w, t)
    w = w - slope / curvature
    if (small := penalty < _MIN_NEWTON_PENALTY).any():
        w = np.where(small, np.sqrt(np.polyval(_SERIES[::-1], penalty * small)), w)
    if (huge := penalty > _MAX_NEWTON_PENALTY).any():
        w = np.where(huge, np.sqrt(penalty) * (1 - 5e-12), w)
    return w
