"""Calculations on Part I. A tolerance of 2% allows for a printed normal table."""

from math import exp, inf, log, log10, pi, sqrt

from scipy.special import fdtrc, ndtr

import riskcore
from risklab.exercises.grading import make_number_part
from risklab.exercises.question import Problem, define_question
from risklab.exercises.seeds import make_range

_SMALL_PENALTIES = make_range(1.5, 6, 0.25)
_FEW_COLUMNS = 5


def _compute_extremes(p: float, penalty: float, df: float = inf) -> dict[str, float]:
    """Compute R₀, M, RI(1) and RI(p)."""
    sparse, dense = riskcore.partial_risk_inflation([1, p], p, penalty, df)
    null, worst = riskcore.null_risk(penalty, df), riskcore.worst_risk(penalty, df)
    return {"null": float(null), "worst": float(worst), "sparse": sparse, "dense": dense}


def _compute_tail_moment(u: float) -> float:
    """Compute E[Z²; Z > u]."""
    return u * exp(-u * u / 2) / sqrt(2 * pi) + float(ndtr(-u))


@define_question(
    "threshold",
    "selection/draw",
    "thresholding",
    p=make_range(20, 400, 10),
    sigma=make_range(1.5, 4, 0.5),
    norm=make_range(5, 25, 1),
)
def build_threshold(p: int, sigma: float, norm: float) -> Problem:
    penalty = float(riskcore.criterion_penalty("ric", p=p))
    part = make_number_part(
        sigma * sqrt(penalty) / norm,
        no_root=sigma * penalty / norm,
        no_sigma=sqrt(penalty) / norm,
        base_ten=sigma * sqrt(2 * log10(p)) / norm,
        standardised=sqrt(penalty),
    )
    return Problem([part], {"p": p, "penalty": penalty}, {"t": sqrt(penalty)})


@define_question(
    "dropped",
    "coordinate_risk/parts",
    "risk-decomposition",
    w=make_range(1.1, 3, 0.1),
    t=make_range(1.4, 2.6, 0.1),
)
def build_dropped(w: float, t: float) -> Problem:
    penalty, upper, lower = round(t * t, 2), round(t - w, 6), -t - w
    answer = float(riskcore.drop_probability(w, penalty))
    mistakes = {"one_tail": ndtr(upper), "complement": 1 - answer}
    parts = [
        make_number_part(answer, 0.02, no_root=riskcore.drop_probability(w, t**4), **mistakes),
        make_number_part(2 * ndtr(-t), 0.02, "null", one_tail=ndtr(-t), complement=2 * ndtr(t) - 1),
    ]
    quoted = {"upper": upper, "lower": lower, "high": ndtr(upper), "low": ndtr(lower)}
    return Problem(parts, {"w": w, "penalty": penalty}, quoted)


@define_question(
    "null_risk", "worst_case/curves", "null-risk-formula", penalty=make_range(1, 7, 0.1)
)
def build_null_risk(penalty: float) -> Problem:
    t, answer = sqrt(penalty), float(riskcore.null_risk(penalty))
    first, second = riskcore.approximate_null_risk(penalty), 2 * ndtr(-t)
    part = make_number_part(
        answer, 0.02, one_tail=answer / 2, leading_term=first, probability=second
    )
    return Problem([part], {"penalty": penalty}, {"t": t, "first": first, "second": second})


@define_question(
    "column_risk",
    "coordinate_risk/parts",
    "risk-decomposition",
    w=make_range(1, 3, 0.1),
    t=make_range(1.2, 2.4, 0.1),
)
def build_column_risk(w: float, t: float) -> Problem:
    penalty, near, far = round(t * t, 2), round(t - w, 6), t + w
    drop = float(riskcore.drop_probability(w, penalty))
    upper, lower = _compute_tail_moment(near), _compute_tail_moment(far)
    dropped, kept = w * w * drop, upper + lower
    squared_bias, variance = riskcore.compute_bias_variance(w, penalty)
    parts = [
        make_number_part(
            dropped + kept, 0.02, one_tail=dropped + upper, unit_loss=dropped + 1 - drop
        ),
        make_number_part(dropped, 0.02, "dropped", bias=squared_bias, probability=drop),
        make_number_part(kept, 0.02, "kept", one_tail=upper, variance=variance, unit_loss=1 - drop),
        make_number_part(lower, 0.1, "lower", one_tail=0, probability=ndtr(-far)),
    ]
    quoted = {"near": near, "far": far, "drop": drop, "upper": upper}
    return Problem(parts, {"w": w, "penalty": penalty}, quoted)


@define_question(
    "partial",
    "best_penalty/partial",
    "inflation-as-maximum",
    p=make_range(20, 120, 5),
    j=make_range(2, 9, 1),
    penalty=_SMALL_PENALTIES,
)
def build_partial(p: int, j: int, penalty: float) -> Problem:
    answer = float(riskcore.partial_risk_inflation(j, p, penalty))
    extremes = _compute_extremes(p, penalty)
    part = make_number_part(
        answer, no_oracle=j * answer, intercept=answer + (extremes["worst"] - 1) / j
    )
    quoted = extremes | {"null_count": p - j, "signal_count": j - 1, "risk": j * answer}
    return Problem([part], {"p": p, "j": j, "penalty": penalty}, quoted)


@define_question(
    "inflation",
    "best_penalty/any_p",
    "inflation-as-maximum",
    p=make_range(10, 200, 10),
    penalty=make_range(4, 12, 0.5),
)
def build_inflation(p: int, penalty: float) -> Problem:
    extremes = _compute_extremes(p, penalty)
    part = make_number_part(
        riskcore.risk_inflation(p, penalty),
        sparse_only=extremes["sparse"],
        dense_only=extremes["dense"],
    )
    return Problem([part], {"p": p, "penalty": penalty}, extremes)


@define_question(
    "best_for", "best_penalty/optimum", "best-penalty", penalty=make_range(7.5, 15, 0.1)
)
def build_best_for(penalty: float) -> Problem:
    null, worst = float(riskcore.null_risk(penalty)), float(riskcore.worst_risk(penalty))
    p = (worst - 1) / null
    part = make_number_part(p, 0.02, ric_is_best=exp(penalty / 2), intercept=worst / null)
    return Problem([part], {"p": round(p)}, {"null": null, "worst": worst, "ric": 2 * log(p)})


@define_question(
    "modified",
    "best_penalty/modified",
    "modified-inflation",
    p=make_range(5, 40, 1),
    w=make_range(0.3, 0.8, 0.1),
    penalty=_SMALL_PENALTIES,
)
def build_modified(p: int, w: float, penalty: float) -> Problem:
    column = float(riskcore.coordinate_risk(w, penalty))
    risk, answer = 1 + (p - 1) * column, riskcore.modified_risk_ratio(w, p, penalty)
    part = make_number_part(answer, true_subset=risk / p, intercept=column / (w * w))
    quoted = {"column": column, "risk": risk, "fixed": 1 + (p - 1) * w * w}
    return Problem([part], {"p": p, "penalty": penalty, "w": w}, quoted)


@define_question(
    "bic",
    "criteria/table",
    "criteria-growth",
    p=make_range(60, 200, 10),
    n=make_range(200, 900, 50),
)
def build_bic(p: int, n: int) -> Problem:
    penalty = float(riskcore.criterion_penalty("bic", n=n))
    many, few = _compute_extremes(p, penalty), _compute_extremes(_FEW_COLUMNS, penalty)
    parts = [
        make_number_part(
            riskcore.risk_inflation(p, penalty),
            0.02,
            dense_only=many["dense"],
            one_tail=1 + (p - 1) * many["null"] / 2,
            leading_term=1 + (p - 1) * riskcore.approximate_null_risk(penalty),
        ),
        make_number_part(
            riskcore.risk_inflation(_FEW_COLUMNS, penalty),
            0.02,
            "few",
            sparse_only=few["sparse"],
            intercept=few["worst"],
        ),
    ]
    quoted = many | {"penalty": penalty, "few": _FEW_COLUMNS, "few_sparse": few["sparse"]}
    return Problem(parts, {"p": p, "n": n}, quoted)


@define_question("same_rule", "criteria/race", "criteria-as-penalties", p=make_range(11, 99, 1))
def build_same_rule(p: int) -> Problem:
    part = make_number_part(p * p, 0, log_product=2 * p)
    penalty = riskcore.criterion_penalty("ric", p=p)
    return Problem([part], {"p": p, "n": p * p}, {"penalty": penalty})


@define_question(
    "quoted_bound",
    "correlated/bounds",
    "star-counterexample",
    p=make_range(50, 95, 5),
    size=make_range(2, 8, 1),
    penalty=make_range(10, 12, 0.5),
)
def build_quoted_bound(p: int, size: int, penalty: float) -> Problem:
    bound, main = float(riskcore.quoted_risk_bound(size, p, penalty)), 2 * size * (penalty + 1)
    p_xi = p * sqrt(penalty) * exp((1 - penalty) / 2)
    part = make_number_part(bound, 0.02, remainder=main)
    quoted = {"p_xi": p_xi, "main": main, "rest": bound - main}
    return Problem([part], {"p": p, "j": size, "penalty": penalty}, quoted)


@define_question(
    "estimated",
    "unknown_variance/inflation",
    "plug-in-risk",
    p=make_range(60, 200, 10),
    df=make_range(4, 10, 1),
    penalty=make_range(6, 9, 1.5),
)
def build_estimated(p: int, df: int, penalty: float) -> Problem:
    extremes, known = _compute_extremes(p, penalty, df), _compute_extremes(p, penalty)["sparse"]
    part = make_number_part(
        extremes["sparse"],
        known_sigma=known,
        probability=1 + (p - 1) * fdtrc(1, df, penalty),
        unscaled_f=1 + (p - 1) * fdtrc(3, df, penalty),
    )
    quoted = extremes | {"n": p + df, "cutoff": penalty / 3, "known": known}
    return Problem([part], {"p": p, "df": df, "penalty": penalty}, quoted)


QUESTIONS = (
    build_threshold,
    build_dropped,
    build_null_risk,
    build_column_risk,
    build_partial,
    build_inflation,
    build_best_for,
    build_modified,
    build_bic,
    build_same_rule,
    build_quoted_bound,
    build_estimated,
)
