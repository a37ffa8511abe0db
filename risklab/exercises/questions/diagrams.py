"""Questions on a figure. The tolerances allow for reading between grid lines."""

from math import ceil, log10

import numpy as np

import riskcore
from risklab.exercises.diagram import Diagram
from risklab.exercises.grading import make_choice_part, make_number_part
from risklab.exercises.question import Problem, define_question
from risklab.exercises.seeds import make_range

_POINT_COUNT = 241
_LABEL_ORDERS = ("AB", "BA")


@define_question(
    "read_risk", "coordinate_risk/slices", "null-and-worst-risk", penalty=make_range(8, 16, 0.5)
)
def build_read_risk(penalty: float) -> Problem:
    w = np.linspace(0, 8, _POINT_COUNT)
    worst, peak = float(riskcore.worst_risk(penalty)), float(riskcore.worst_signal(penalty))
    curves = {"": riskcore.coordinate_risk(w, penalty)}
    diagram = Diagram("signal", "risk", range(9), range(ceil(worst) + 1), w, curves)
    parts = [
        make_number_part(worst, 0.05, other_axis=peak, limit_not_peak=1),
        make_number_part(peak, 0.1, "signal", other_axis=worst),
    ]
    return Problem(parts, {"penalty": penalty, "w": round(peak, 2)}, diagram=diagram)


@define_question(
    "read_crossing",
    "best_penalty/any_p",
    "best-penalty",
    p=make_range(30, 300, 10),
    labels=_LABEL_ORDERS,
)
def build_read_crossing(p: int, labels: str) -> Problem:
    penalty = np.linspace(0, 14, _POINT_COUNT)
    ends = (riskcore.partial_risk_inflation(j, p, penalty) for j in (1, p))
    curves = dict(sorted(zip(labels, ends, strict=True)))
    diagram = Diagram("penalty", "inflation", range(0, 15, 2), range(11), penalty, curves)
    best = float(riskcore.optimal_penalty(p))
    least = riskcore.risk_inflation(p, best)
    parts = [
        make_choice_part("AB", labels[0], "sparse_curve"),
        make_number_part(best, 0.05, "best", other_axis=least),
        make_number_part(least, 0.05, "least", other_axis=best),
    ]
    return Problem(parts, {"p": p, "penalty": round(best, 2)}, diagram=diagram)


@define_question(
    "read_path",
    "lasso/threshold",
    "soft-thresholding",
    largest=make_range(2.2, 2.8, 0.2),
    second=(-1.9, -1.7, -1.5),
    third=(1.0, 1.1, 1.2),
    fourth=(-0.6, -0.5),
    lam=(0.25, 0.75, 1.35),
)
def build_read_path(
    largest: float, second: float, third: float, fourth: float, lam: float
) -> Problem:
    ols, penalties = np.array([largest, second, third, fourth]), np.linspace(0, 3, _POINT_COUNT)
    paths = (riskcore.apply_threshold_rule(value, penalties, "soft") for value in ols)
    curves = dict(zip("ABCD", paths, strict=True))
    x_ticks, y_ticks = make_range(0, 3, 0.5), make_range(-2, 3, 0.5)
    diagram = Diagram("lam", "coefficient", x_ticks, y_ticks, penalties, curves)
    parts = [
        make_number_part(np.sum(np.abs(ols) > lam), 0, negative_coefficients=np.sum(ols > lam)),
        make_number_part(largest, 0.05, "largest"),
        make_number_part(second, 0.1, "ols", no_sign=-second),
    ]
    return Problem(parts, {"ols": second, "lam": lam}, diagram=diagram)


@define_question(
    "read_rates",
    "lasso_fast_rate/bound",
    "fast-rate",
    d=(1000, 10_000, 100_000),
    kappa=make_range(0.2, 0.8, 0.1),
    labels=_LABEL_ORDERS,
)
def build_read_rates(d: int, kappa: float, labels: str) -> Problem:
    s, log_n = 5, np.linspace(2, 6, _POINT_COUNT)
    lam = 2 * riskcore.lasso_lambda(1, d) / np.sqrt(10**log_n)
    bounds = riskcore.fast_rate_bound(lam, s, kappa), riskcore.slow_rate_bound(lam, s)
    curves = dict(sorted(zip(labels, np.log10(bounds), strict=True)))
    diagram = Diagram("log_n", "log_bound", make_range(2, 6, 0.5), range(-3, 4), log_n, curves)
    n = float(2 * riskcore.lasso_lambda(1, d) * 9 / (4 * kappa)) ** 2
    parts = [
        make_choice_part("AB", labels[0], "slow_curve"),
        make_number_part(log10(n), 0.05, "crossing"),
        make_number_part(100, 0, "factor", fast_factor=10),
    ]
    settings = {"n": round(n), "d": d, "s": s, "kappa": kappa}
    return Problem(parts, settings, diagram=diagram)


QUESTIONS = (build_read_risk, build_read_crossing, build_read_path, build_read_rates)
