"""The coordinate risk of a user's rule, by adaptive quadrature.

The y axis is divided into unit cells, and each is bisected until the rule is a polynomial on it to
within a tolerance. That partition does not depend on w, so one set of calls serves every w.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from scipy.optimize import minimize_scalar

from riskcore._checks import check_finite
from riskcore._normal import compute_density
from riskcore.typing import FloatArray

type ThresholdRule = Callable[[Any, float], Any]

MAX_SIGNAL, MAX_THRESHOLD = 1e8, 1e3
_MAX_EVALUATIONS = 5_000_000
_TOLERANCE = 1e-10  # on each interval's width × its highest Legendre coefficients
_RADIUS = 9.0
_NULL_RADIUS = 39.0  # near w = 0 the whole risk can come from the far tail

# Gauss–Lobatto nodes include both ends, so that a jump anywhere in an interval is detected.
_LEGENDRE = legendre.Legendre.basis(20)
_NODES = np.r_[-1, np.sort(_LEGENDRE.deriv().roots().real), 1]
_WEIGHTS = 2 / (20 * 21 * _LEGENDRE(_NODES) ** 2)
_TO_HIGHEST_COEFFICIENTS = np.linalg.inv(legendre.legvander(_NODES, 20))[-3:].T


def evaluate_rule(rule: ThresholdRule, y: FloatArray, threshold: float) -> FloatArray:
    """Evaluate `rule` at each entry of the vector `y`, in one call if it is elementwise."""
    values = None
    with np.errstate(all="ignore"):
        with suppress(Exception):  # a scalar-only rule can fail on an array in any way
            values = check_finite("rule", rule(y.copy(), threshold))
        if values is not None and values.shape == y.shape:
            # A rule that uses a norm or a maximum accepts an array without being elementwise.
            probes = np.argsort(np.abs(y - threshold))[np.geomspace(1, len(y), 5).astype(int) - 1]
            expected = values[probes]
            with suppress(Exception):  # an array-only rule
                expected = np.array([float(rule(x, threshold)) for x in y[probes].tolist()])
            if np.allclose(values[probes], expected, rtol=1e-9, atol=0):
                return values
        values = check_finite("rule(y, threshold)", [rule(x, threshold) for x in y.tolist()])
    if values.shape != y.shape:
        raise ValueError(f"rule(y, threshold) must be one number; got shape {values.shape[1:]}")
    return values


class RuleQuadrature:
    """Quadrature nodes for one rule at one threshold, added as signals need them."""

    def __init__(self, rule: ThresholdRule, threshold: float) -> None:
        self._rule, self._threshold = rule, threshold
        self._cells: set[int] = set()
        self._table = np.empty((3, 0))  # node, weight and rule value, sorted by node

    def _add_cells(self, cells: set[int]) -> None:
        self._cells |= cells
        low = np.array(sorted(cells), dtype=np.float64)
        high = low + 1
        for edge in (-self._threshold, self._threshold):  # most rules have a jump or kink there
            split = (low < edge) & (edge < high)
            low, high = (
                np.r_[low, [edge] * split.sum()],
                np.r_[np.where(split, edge, high), high[split]],
            )
        parts, evaluation_count = [self._table], 0
        while len(low):
            evaluation_count += len(low) * len(_NODES)
            if evaluation_count > _MAX_EVALUATIONS + 100 * len(cells):
                raise ValueError(
                    "rule must be deterministic and piecewise smooth; it was not resolved in "
                    f"{_MAX_EVALUATIONS:,} evaluations"
                )
            midpoint, radius = (high + low) / 2, (high - low) / 2
            nodes = midpoint[:, None] + radius[:, None] * _NODES
            # Take one-sided limits at the ends. This also avoids y = 0, where rules divide by 0.
            inset = np.minimum(1e-15 * np.maximum(np.abs(midpoint), 1), radius / 100)
            nodes[:, 0], nodes[:, -1] = low + inset, high - inset
            values = evaluate_rule(self._rule, nodes.ravel(), self._threshold).reshape(nodes.shape)
            error = radius * np.abs(values @ _TO_HIGHEST_COEFFICIENTS).max(axis=1)
            done = error <= _TOLERANCE + 1e-14 * np.abs(values).max(axis=1)
            weights = radius[done, None] * _WEIGHTS
            parts.append(np.stack([nodes[done], weights, values[done]]).reshape(3, -1))
            low, high = np.r_[low[~done], midpoint[~done]], np.r_[midpoint[~done], high[~done]]
        table = np.concatenate(parts, axis=1)
        self._table = table[:, np.argsort(table[0])]

    def compute_risk(self, w: FloatArray) -> FloatArray:
        """Compute the risk at each entry of the vector `w`."""
        radius = np.where(np.abs(w) < 0.01, _NULL_RADIUS, _RADIUS)
        first, last = np.floor(w - radius).astype(int), np.ceil(w + radius).astype(int)
        spans = set(zip(first.tolist(), last.tolist(), strict=True))
        if cells := {cell for span in spans for cell in range(*span)} - self._cells:
            self._add_cells(cells)
        risk = np.empty(len(w))
        limits = self._table[0].searchsorted(np.column_stack([first, last]))
        for index, (start, stop) in enumerate(limits):
            nodes, weights, values = self._table[:, start:stop]
            risk[index] = (values - w[index]) ** 2 * compute_density(nodes - w[index]) @ weights
        return risk

    def compute_worst_risk(self) -> float:
        """Maximise the risk over w of either sign; inf if it is still increasing at |w| = 2²⁴."""
        dense = np.arange(0, max(30, 4 * self._threshold + 10), 0.5)
        positive = np.r_[dense, np.geomspace(dense[-1], 2.0**24, 20)[1:]]
        w = np.r_[-positive[:0:-1], positive]
        risk = self.compute_risk(w)
        if risk[[0, -1]].max() > 1.0001 * risk[1:-1].max():
            return np.inf
        peaks = 1 + np.flatnonzero((risk[1:-1] >= risk[:-2]) & (risk[1:-1] >= risk[2:]))
        worst = float(risk.max())
        for peak in peaks[np.argsort(-risk[peaks])[:6]]:
            # A peak that is flat to rounding error cannot be raised by refinement.
            if risk[peak] > (1 + 1e-7) * risk[[peak - 1, peak + 1]].min():
                result = minimize_scalar(
                    lambda x: -self.compute_risk(np.array([x]))[0], bounds=w[[peak - 1, peak + 1]]
                )
                worst = max(worst, -result.fun)
        return worst
