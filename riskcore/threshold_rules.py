"""Any rule η(y, t) applied to each coordinate y = w + Z of an orthogonal design.

A rule is a name in `THRESHOLD_RULES` or a callable ``rule(y, threshold)``. Each named rule is odd
in y and 0 for |y| ≤ t. For y > t:

    hard      y
    soft      y − t
    garrote   y − t²/y
    mcp       γ(y − t)/(γ − 1) up to γt, then y;  γ = 3
    scad      y − t up to 2t, ((a − 1)y − at)/(a − 2) up to at, then y;  a = 3.7
"""

from collections.abc import Callable
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar

from riskcore import _named_rules
from riskcore._callable_rules import (
    MAX_SIGNAL,
    MAX_THRESHOLD,
    RuleQuadrature,
    ThresholdRule,
    evaluate_rule,
)
from riskcore._checks import (
    check_choice,
    check_finite,
    check_lower_bound,
    check_range,
    check_real,
    require_same_labels,
)
from riskcore._roots import find_ratio_root
from riskcore.coordinate import coordinate_risk, worst_risk
from riskcore.inflation import compute_coordinatewise_inflation, optimal_penalty
from riskcore.soft_threshold import optimal_soft_threshold, soft_threshold_risk
from riskcore.typing import FloatArray

type RuleName = Literal["hard", "soft", "garrote", "mcp", "scad"]

THRESHOLD_RULES: tuple[RuleName, ...] = ("hard", "soft", "garrote", "mcp", "scad")
_MAX_NAMED_THRESHOLD = 1e100


def _check_rule_and_threshold(rule: RuleName | ThresholdRule, threshold: ArrayLike) -> FloatArray:
    if callable(rule):
        return check_range("threshold", threshold, 0, MAX_THRESHOLD)
    check_choice("rule", rule, THRESHOLD_RULES)
    return check_range("threshold", threshold, 0, _MAX_NAMED_THRESHOLD)


def _map_thresholds(
    function: Callable[[FloatArray, float], ArrayLike], values: FloatArray, thresholds: FloatArray
) -> FloatArray:
    """Call `function(vector, threshold)` once for each distinct threshold."""
    values, thresholds = np.broadcast_arrays(values, thresholds)
    result = np.empty(values.shape)
    for threshold in np.unique(thresholds).tolist():
        selected = thresholds == threshold
        result[selected] = function(values[selected], threshold)
    return result[()]


@require_same_labels
def apply_threshold_rule(
    y: ArrayLike, threshold: ArrayLike, rule: RuleName | ThresholdRule
) -> FloatArray:
    """Compute the estimate η(y, t) of a threshold rule.

    Parameters
    ----------
    y : array_like
        Standardised least squares estimate, w + Z.
    threshold : array_like
        t ≥ 0.
    rule : {"hard", "soft", "garrote", "mcp", "scad"} or callable
        A callable ``rule(y, threshold)`` may accept scalars only.

    Returns
    -------
    ndarray or float
        The estimate of w.

    Examples
    --------
    >>> apply_threshold_rule([1, 4, -8], threshold=2, rule="garrote").tolist()
    [0.0, 3.0, -7.5]
    """
    y, t = check_finite("y", y), _check_rule_and_threshold(rule, threshold)
    if callable(rule):
        return _map_thresholds(lambda y, t: evaluate_rule(rule, y, t), y, t)
    return _named_rules.apply_rule(y, t, rule)[()]


@require_same_labels
def compute_threshold_risk(
    w: ArrayLike, threshold: ArrayLike, rule: RuleName | ThresholdRule
) -> FloatArray:
    """Compute the coordinate risk E[(rule(w + Z, threshold) − w)²], in units of σ².

    Parameters
    ----------
    w : array_like
        Standardised signal ‖Xᵢ‖βᵢ/σ. With a callable, |w| ≤ 1e8.
    threshold : array_like
        t ≥ 0. With a callable, t ≤ 1000.
    rule : {"hard", "soft", "garrote", "mcp", "scad"} or callable
        A callable ``rule(y, threshold)`` may be discontinuous and may accept scalars only. It is
        sampled at most 0.08 apart, so an isolated spike narrower than that can be missed.

    Returns
    -------
    ndarray or float
        The risk, to a relative error of 1e-10 for a named rule and 1e-6 for a callable.

    Examples
    --------
    >>> round(float(compute_threshold_risk(2, threshold=2, rule="scad")), 5)
    2.91305
    >>> round(float(compute_threshold_risk(2, 2, lambda y, t: y if abs(y) > t else 0)), 5)
    2.50044
    """
    t = _check_rule_and_threshold(rule, threshold)
    if callable(rule):
        w = check_range("w", w, -MAX_SIGNAL, MAX_SIGNAL)
        return _map_thresholds(lambda w, t: RuleQuadrature(rule, t).compute_risk(w), w, t)
    if rule == "hard":
        return coordinate_risk(w, t * t)
    if rule == "soft":
        return soft_threshold_risk(w, t)
    return np.asarray(_named_rules.compute_risk(check_real("w", w), t, rule))[()]


def compute_worst_threshold_risk(
    threshold: ArrayLike, rule: RuleName | ThresholdRule
) -> FloatArray:
    """Compute M = sup_w `compute_threshold_risk`.

    Parameters
    ----------
    threshold : array_like
        t ≥ 0.
    rule : {"hard", "soft", "garrote", "mcp", "scad"} or callable
        A callable is searched over w of both signs: in steps of 0.5 up to max{30, 4t + 10}, and
        geometrically from there to 2²⁴. The highest peaks are then refined.

    Returns
    -------
    ndarray or float
        M in units of σ², or inf if the risk is still increasing at the end of the search.

    Examples
    --------
    >>> float(compute_worst_threshold_risk(2, "soft"))
    5.0
    >>> float(compute_worst_threshold_risk(2, lambda y, t: y / (1 + t)))  # ridge regression
    inf
    """
    t = _check_rule_and_threshold(rule, threshold)
    if callable(rule):
        return _map_thresholds(lambda _, t: RuleQuadrature(rule, t).compute_worst_risk(), t, t)
    if rule == "hard":
        return worst_risk(t * t)
    if rule == "soft":
        return 1 + t * t
    return np.asarray(_named_rules.compute_worst_risk(t, rule))[()]


@require_same_labels
def compute_threshold_risk_inflation(
    p: ArrayLike, threshold: ArrayLike, rule: RuleName | ThresholdRule
) -> FloatArray:
    """Compute RI = max{1 + (p − 1)R₀, [1 + (p − 1)M]/p}, with the rule's own R₀ and M.

    Parameters
    ----------
    p : array_like
        Number of orthogonal columns, including the intercept, which is fitted by least squares.
    threshold : array_like
        t ≥ 0.
    rule : {"hard", "soft", "garrote", "mcp", "scad"} or callable
        See `compute_threshold_risk` and `compute_worst_threshold_risk`.

    Returns
    -------
    ndarray or float
        The risk inflation; inf if the rule's risk is unbounded.

    Examples
    --------
    >>> round(float(compute_threshold_risk_inflation(100, threshold=2.097, rule="garrote")), 2)
    3.51
    """
    p = check_lower_bound("p", p, 1)
    null = compute_threshold_risk(0, threshold, rule)
    return compute_coordinatewise_inflation(p, null, compute_worst_threshold_risk(threshold, rule))


def _search_callable_threshold(p: FloatArray, rule: ThresholdRule) -> FloatArray:
    @cache
    def compute_null_and_worst(t: float) -> FloatArray:
        quadrature = RuleQuadrature(rule, t)
        return np.append(quadrature.compute_risk(np.zeros(1)), quadrature.compute_worst_risk())

    def compute_inflation(t: float, p: float) -> float:
        return float(compute_coordinatewise_inflation(p, *compute_null_and_worst(t)))

    def search(p: float) -> float:
        grid = np.r_[1e-9, np.arange(0.5, 2 * np.sqrt(2 * np.log(p)) + 4, 0.5)]
        inflation = np.array([compute_inflation(t, p) for t in grid.tolist()])
        best = int(inflation.argmin())
        if np.isinf(inflation[best]):
            raise ValueError("rule must have a bounded risk at some threshold")
        bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
        with np.errstate(invalid="ignore"):  # inf − inf, where the risk is unbounded
            result = minimize_scalar(
                compute_inflation, bounds=bounds, args=(p,), options={"xatol": 1e-7}
            )
        return float(result.x if result.fun < inflation[best] else grid[best])

    return np.array([search(value) for value in p.ravel().tolist()]).reshape(p.shape)[()]


def find_optimal_threshold(p: ArrayLike, rule: RuleName | ThresholdRule) -> FloatArray:
    """Find the t that minimises `compute_threshold_risk_inflation`.

    For a named rule it is the root of 1 + pR₀ = M.

    Parameters
    ----------
    p : array_like
        Number of orthogonal columns, including the intercept; from 2 to 1e300.
    rule : {"hard", "soft", "garrote", "mcp", "scad"} or callable
        A callable is searched over 0 < t < 2√(2 log p) + 4, in steps of 0.5 and then locally.

    Returns
    -------
    ndarray or float
        The threshold.

    Examples
    --------
    >>> [round(float(find_optimal_threshold(100, rule)), 3) for rule in THRESHOLD_RULES]
    [2.907, 1.682, 2.097, 2.002, 1.703]
    """
    p = check_range("p", p, 2, 1e300)
    if callable(rule):
        return _search_callable_threshold(p, rule)
    check_choice("rule", rule, THRESHOLD_RULES)
    if rule == "hard":
        return np.sqrt(optimal_penalty(p))
    if rule == "soft":
        return optimal_soft_threshold(p)

    def compute_branch_ratio(t: FloatArray, p: FloatArray) -> FloatArray:
        null = _named_rules.compute_risk(np.zeros(()), t, rule)
        return p * null / (_named_rules.compute_worst_risk(t, rule) - 1)

    universal = np.sqrt(2 * np.log(p))
    return find_ratio_root(compute_branch_ratio, 0.1, 0.7 * universal, universal + 1, p)
