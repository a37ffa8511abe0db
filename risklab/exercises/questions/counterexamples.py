"""False claims, each refuted by any value in an interval. The link opens outside that interval."""

from collections.abc import Callable
from math import floor, log
from typing import SupportsFloat

from scipy.optimize import brentq, minimize_scalar

import riskcore
from risklab.exercises.grading import Interval, make_range_part
from risklab.exercises.question import Problem, define_question
from risklab.exercises.seeds import make_range


def _find_maximiser(function: Callable[[float], SupportsFloat], bounds: Interval) -> float:
    return float(minimize_scalar(lambda x: -float(function(x)), bounds=bounds).x)


def _find_interval_above(
    function: Callable[[float], SupportsFloat], level: float, bounds: Interval, inside: float
) -> Interval:
    """Return the open interval around `inside` on which `function` exceeds `level`."""
    low, high = (brentq(lambda x: float(function(x)) - level, inside, end) for end in bounds)
    return low + 1e-9, high - 1e-9


def _quote_interval(interval: Interval, **others: SupportsFloat) -> dict[str, SupportsFloat]:
    return {"low": interval[0], "high": interval[1], **others}


@define_question(
    "refute_risk", "coordinate_risk/slices", "null-and-worst-risk", penalty=make_range(4, 14, 0.5)
)
def build_refute_risk(penalty: float) -> Problem:
    worst, peak = float(riskcore.worst_risk(penalty)), float(riskcore.worst_signal(penalty))
    level = round(0.92 * worst, 1)
    interval = _find_interval_above(
        lambda w: riskcore.coordinate_risk(w, penalty), level, (0, 10), peak
    )
    part = make_range_part(interval, "weak_signal", "strong_signal")
    quoted = _quote_interval(interval, level=level, worst=worst, peak=peak)
    return Problem([part], {"penalty": penalty, "w": 0}, quoted, slider_key="w")


@define_question("refute_ric", "best_penalty/any_p", "best-penalty", p=make_range(500, 9500, 500))
def build_refute_ric(p: int) -> Problem:
    ric, best = 2 * log(p), float(riskcore.optimal_penalty(p))
    level = floor(10 * riskcore.risk_inflation(p, ric) - 0.5) / 10
    interval = _find_interval_above(lambda x: -riskcore.risk_inflation(p, x), -level, (1, 30), best)
    part = make_range_part(interval, "low_threshold", "high_threshold")
    quoted = _quote_interval(interval, level=level, best=best, ric=ric)
    quoted["at_ric"] = riskcore.risk_inflation(p, ric)
    return Problem([part], {"p": p, "penalty": 2}, quoted, slider_key="penalty")


@define_question(
    "refute_rule",
    "lower_bound/game",
    "selection-lower-bound",
    p=make_range(100, 900, 100),
    epsilon=(0.005, 0.01, 0.02),
)
def build_refute_rule(p: int, epsilon: float) -> Problem:
    def compute_bound(w: float) -> float:
        return float(riskcore.compute_prior_inflation_bound(p, epsilon, w))

    peak = _find_maximiser(compute_bound, (1, 5))
    level = round(0.92 * compute_bound(peak), 1)
    interval = _find_interval_above(compute_bound, level, (0.5, 6), peak)
    part = make_range_part(interval, "weak_signal", "strong_signal")
    return Problem(
        [part],
        {"p": p, "epsilon": epsilon, "w": 1},
        _quote_interval(interval, level=level),
        slider_key="w",
    )


@define_question(
    "refute_zero",
    "lasso/ball",
    "kkt-conditions",
    ols1=make_range(1.3, 1.7, 0.1),
    ols2=make_range(0.6, 0.9, 0.1),
    rho=make_range(0.1, 0.5, 0.1),
)
def build_refute_zero(ols1: float, ols2: float, rho: float) -> Problem:
    low, high = (1 + rho) * ols2, ols1 + rho * ols2
    part = make_range_part((low - 1e-9, high - 1e-9), "both_kept", "both_dropped")
    settings = {"ols1": ols1, "ols2": ols2, "rho": rho, "lam": 0.01}
    return Problem([part], settings, _quote_interval((low, high)), slider_key="lam")


@define_question(
    "refute_lasso", "hard_vs_soft/inflation", "estimator-lower-bound", p=make_range(20, 200, 10)
)
def build_refute_lasso(p: int) -> Problem:
    # Rounded down, the bound still holds for every selection rule.
    level = floor(10 * riskcore.compute_inflation_lower_bound(p)) / 10
    best = float(riskcore.optimal_soft_threshold(p))
    interval = _find_interval_above(
        lambda t: -riskcore.soft_threshold_risk_inflation(p, t), -level, (0, 6), best
    )
    part = make_range_part(interval, "low_threshold", "high_threshold")
    least = riskcore.soft_threshold_risk_inflation(p, best)
    quoted = _quote_interval(interval, level=level, best=best, least=least)
    return Problem([part], {"p": p, "threshold": 4}, quoted, slider_key="threshold")


QUESTIONS = (
    build_refute_risk,
    build_refute_ric,
    build_refute_rule,
    build_refute_zero,
    build_refute_lasso,
)
