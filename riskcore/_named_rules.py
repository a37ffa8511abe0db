"""The garrote, MCP and SCAD: their values and exact coordinate risks, on checked arrays."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import elementwise

from riskcore._normal import (
    UNDERFLOW_DISTANCE,
    clip_signal,
    compute_density,
    compute_interval_probability,
    compute_tail_moment,
)
from riskcore._quadrature import integrate
from riskcore.typing import FloatArray

_MCP_GAMMA, _SCAD_A = 3.0, 3.7
# Each piece is (start, slope, root): from y = start·t onwards, the rule is slope·(y − root·t).
_LINEAR_PIECES = {
    "mcp": ((1, _MCP_GAMMA / (_MCP_GAMMA - 1), 1), (_MCP_GAMMA, 1, 0)),
    "scad": (
        (1, 1, 1),
        (2, (_SCAD_A - 1) / (_SCAD_A - 2), _SCAD_A / (_SCAD_A - 1)),
        (_SCAD_A, 1, 0),
    ),
    "hard": ((1, 1, 0),),
    "soft": ((1, 1, 1),),
}
# The peak's offset from t is tabulated in this range. Outside it, M is insensitive to the offset.
_MIN_THRESHOLD, _MAX_THRESHOLD = 1e-4, 1e10


def apply_rule(y: FloatArray, t: FloatArray, name: str) -> FloatArray:
    size = np.abs(y)
    if name == "garrote":
        kept = size > t
        estimate = np.where(kept, size - t * (t / np.where(kept, size, np.inf)), 0)
    else:
        estimate = np.zeros(())
        for start, slope, root in _LINEAR_PIECES[name]:
            estimate = np.where(size > start * t, slope * (size - root * t), estimate)
    return np.asarray(np.sign(y) * estimate + 0.0)  # adding 0.0 turns −0.0 into 0.0


def _compute_linear_kept_loss(w: FloatArray, t: FloatArray, name: str) -> FloatArray:
    pieces = _LINEAR_PIECES[name]
    w, t = np.broadcast_arrays(clip_signal(w, pieces[-1][0] * t), t)
    w = np.stack([w, -w])  # by symmetry, the loss on y < 0 is the loss on y > 0 at −w
    loss = compute_tail_moment(pieces[-1][0] * t - w, np.zeros(()))
    for (start, slope, root), (end, _, _) in pairwise(pieces):
        low, high, centre = start * t - w, end * t - w, root * t + w / slope - w
        # Reflect an interval below 0, so that the difference is between two small tails.
        edges = np.where(low + high < 0, (-high, -low, -centre), (low, high, centre))
        tails = compute_tail_moment(edges[:2], edges[2])
        loss = loss + slope**2 * (tails[0] - tails[1])
    return np.asarray(loss.sum(axis=0))


def _compute_garrote_kept_loss(w: FloatArray, t: FloatArray) -> FloatArray:
    """Integrate over v, where y = log(1 + eᵛ), which resolves t²/y at small y.

    The origin of y moves by `shift` for a large w, so that y − w does not cancel.
    """

    def compute_integrand(
        v: FloatArray, w: FloatArray, t: FloatArray, shift: FloatArray
    ) -> FloatArray:
        growth = np.exp(v)
        y = np.log1p(growth)
        estimate = y - t * (t / (y + shift))
        loss = (estimate - w) ** 2 * compute_density(y - w)
        loss += (estimate + w) ** 2 * compute_density(y + w)
        return np.asarray(loss * growth / (1 + growth))

    shifted_w = np.minimum(w, UNDERFLOW_DISTANCE)
    edge = np.clip(t - w, -9, UNDERFLOW_DISTANCE)
    low = np.where(w > 9, shifted_w + edge, np.minimum(t, w + UNDERFLOW_DISTANCE))
    low = np.maximum(low, 1e-14 * np.exp(np.minimum(w, 7.5) ** 2 / 2))  # omits a loss below 1e-12
    high = shifted_w + np.sqrt(np.maximum(edge, 0) ** 2 + 81)
    limits = np.log(np.expm1(low)), np.log(np.expm1(high))
    return integrate(compute_integrand, *limits, shifted_w, t, w - shifted_w, node_count=96)


def compute_risk(w: FloatArray, t: FloatArray, name: str) -> FloatArray:
    """Compute the coordinate risk of "garrote", "mcp" or "scad"."""
    clipped = clip_signal(w, t)
    dropped_loss = clipped * (clipped * compute_interval_probability(clipped, t))
    if name == "garrote":
        return dropped_loss + _compute_garrote_kept_loss(np.abs(w), t)
    return dropped_loss + _compute_linear_kept_loss(w, t, name)


@cache
def _fit_peak_offset(name: str) -> Callable[[FloatArray], FloatArray]:
    """Interpolate argmax_w risk(w, t) − t against log t. Each rule's risk has one peak."""
    t = np.r_[
        np.geomspace(_MIN_THRESHOLD, 0.2, 30, endpoint=False),
        np.geomspace(0.2, 50, 150, endpoint=False),
        np.geomspace(50, _MAX_THRESHOLD, 60),
    ]
    grid = np.maximum(t[:, None] + np.arange(-1.0, 10), 0) - t[:, None]
    best = compute_risk(t[:, None] + grid, t[:, None], name)[:, 1:-1].argmax(axis=1) + 1
    rows = np.arange(len(t))
    bracket = grid[rows, best - 1], grid[rows, best], grid[rows, best + 1]
    result = elementwise.find_minimum(
        lambda offset, t: -compute_risk(t + offset, t, name),
        bracket,
        args=(t,),
        tolerances={"xatol": 1e-6, "frtol": 1e-15},
    )
    # The bracket is invalid only where the peak is flat to rounding error.
    spline: Callable[[FloatArray], FloatArray]
    spline = CubicSpline(np.log(t), np.where(result.success, result.x, bracket[1]))
    return spline


def compute_worst_risk(t: FloatArray, name: str) -> FloatArray:
    """Compute sup_w of `compute_risk`."""
    offset = _fit_peak_offset(name)(np.log(np.clip(t, _MIN_THRESHOLD, _MAX_THRESHOLD)))
    return compute_risk(t + offset, t, name)
