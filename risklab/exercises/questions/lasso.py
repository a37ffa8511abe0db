"""Calculations on Part II."""

from math import log, log10, sqrt

import riskcore
from risklab.exercises.grading import make_number_part
from risklab.exercises.question import Problem, define_question
from risklab.exercises.seeds import make_range

_ROW_COUNTS = make_range(100, 900, 50)
_LARGE_ROW_COUNTS = make_range(2000, 9000, 500)
_COLUMN_COUNTS = make_range(200, 900, 100)
_SPARSITIES = make_range(3, 9, 1)
_SIGMAS = (0.5, 0.8, 1.2, 1.5, 2, 2.5)
_DELTAS = (0.01, 0.02, 0.05, 0.1)
_KAPPAS = make_range(0.2, 0.8, 0.1)
_DELTA = 0.05


def _compute_one_sided_ratio(d: int, delta: float = _DELTA) -> float:
    """Compute the factor by which log(d/δ), in place of log(2d/δ), changes λ²."""
    return log(d / delta) / log(2 * d / delta)


@define_question(
    "mean_error",
    "least_squares/bounds",
    "ls-expected-error",
    n=_ROW_COUNTS,
    d=make_range(20, 60, 2),
    copies=make_range(3, 8, 1),
    sigma=_SIGMAS,
)
def build_mean_error(n: int, d: int, copies: int, sigma: float) -> Problem:
    rank = d - copies
    answer = float(riskcore.least_squares_risk(rank, n, sigma))
    part = make_number_part(answer, rank=sigma**2 * d / n, sigma_power=answer / sigma)
    return Problem([part], {"n": n, "d": rank, "sigma": sigma}, {"rank": rank})


@define_question(
    "tail_bound",
    "least_squares/bounds",
    "ls-tail-bound",
    n=_ROW_COUNTS,
    rank=make_range(4, 20, 1),
    sigma=_SIGMAS,
    delta=_DELTAS,
)
def build_tail_bound(n: int, rank: int, sigma: float, delta: float) -> Problem:
    bound = float(riskcore.least_squares_tail_bound(rank, n, sigma, delta))
    part = make_number_part(bound, base_ten=bound / log(10), sigma_power=bound / sigma)
    quantile = riskcore.least_squares_quantile(rank, n, sigma, delta)
    quoted = {"net": rank * log(5), "tail": log(1 / delta), "quantile": quantile}
    return Problem([part], {"n": n, "d": rank, "sigma": sigma, "delta": delta}, quoted)


@define_question(
    "lambda_star",
    "lasso_slow_rate/bound",
    "noise-level",
    n=_ROW_COUNTS,
    d=_COLUMN_COUNTS,
    sigma=_SIGMAS,
    delta=_DELTAS,
)
def build_lambda_star(n: int, d: int, sigma: float, delta: float) -> Problem:
    lam = float(riskcore.lasso_lambda(n, d, sigma, delta))
    parts = [
        make_number_part(
            lam,
            one_sided=lam * sqrt(_compute_one_sided_ratio(d, delta)),
            base_ten=sigma * sqrt(2 * log10(2 * d / delta) / n),
            no_union=sigma * sqrt(2 * log(2 / delta) / n),
        ),
        make_number_part(delta / (2 * d), name="tail", one_sided=delta / d, no_union=delta / 2),
    ]
    settings = {"n": n, "d": d, "sigma": sigma, "delta": delta}
    return Problem(parts, settings, {"log": log(2 * d / delta)})


@define_question(
    "slow_rate",
    "lasso_slow_rate/bound",
    "slow-rate",
    n=_LARGE_ROW_COUNTS,
    d=_COLUMN_COUNTS,
    s=_SPARSITIES,
    sigma=_SIGMAS,
)
def build_slow_rate(n: int, d: int, s: int, sigma: float) -> Problem:
    lam = riskcore.lasso_lambda(n, d, sigma)
    bound = float(riskcore.slow_rate_bound(lam, s))
    part = make_number_part(
        bound,
        one_sided=bound * sqrt(_compute_one_sided_ratio(d)),
        half_mse=bound / 2,
        wrong_norm=bound / sqrt(s),
    )
    return Problem([part], {"n": n, "d": d, "s": s, "sigma": sigma}, {"lam": lam})


@define_question(
    "fast_rate",
    "lasso_fast_rate/bound",
    "fast-rate-probability",
    n=_LARGE_ROW_COUNTS,
    d=_COLUMN_COUNTS,
    s=_SPARSITIES,
    kappa=_KAPPAS,
)
def build_fast_rate(n: int, d: int, s: int, kappa: float) -> Problem:
    star = riskcore.lasso_lambda(n, d)
    bound = float(riskcore.fast_rate_bound(2 * star, s, kappa))
    part = make_number_part(
        bound, single_lambda=bound / 4, one_sided=bound * _compute_one_sided_ratio(d)
    )
    settings = {"n": n, "d": d, "s": s, "kappa": kappa}
    return Problem([part], settings, {"star": star, "lam": 2 * star})


@define_question(
    "parameter_error",
    "lasso_fast_rate/bound",
    "fast-rate",
    lam=make_range(0.13, 0.25, 0.01),
    s=_SPARSITIES,
    kappa=_KAPPAS,
)
def build_parameter_error(lam: float, s: int, kappa: float) -> Problem:
    bound = float(riskcore.parameter_error_bound(lam, s, kappa))
    part = make_number_part(bound, squared_norm=bound**2, single_kappa=bound * sqrt(kappa))
    return Problem([part], {"lam": lam, "s": s, "kappa": kappa})


@define_question(
    "crossover",
    "lasso_fast_rate/bound",
    "fast-rate",
    d=_COLUMN_COUNTS,
    kappa=_KAPPAS,
    coefficient=make_range(0.2, 1, 0.1),
)
def build_crossover(d: int, kappa: float, coefficient: float) -> Problem:
    lam = 4 * kappa * coefficient / 9
    n = float((2 * riskcore.lasso_lambda(1, d) / lam) ** 2)
    part = make_number_part(n, 0.02, single_lambda=n / 4, one_sided=n * _compute_one_sided_ratio(d))
    settings = {"n": round(n), "d": d, "kappa": kappa, "coefficient": coefficient}
    return Problem([part], settings, {"lam": lam, "log": log(2 * d / _DELTA)})


@define_question(
    "soft_worst",
    "hard_vs_soft/risk",
    "soft-risk",
    n=(100, 400, 625, 2500),
    t=make_range(1.2, 3.6, 0.2),
    sigma=(0.5, 2, 4),
)
def build_soft_worst(n: int, t: float, sigma: float) -> Problem:
    lam = t * sigma / sqrt(n)
    part = make_number_part(1 + t * t, no_shrinkage=1, no_noise=t * t, no_sigma=1 + n * lam**2)
    quoted = {"lam": lam, "hard": riskcore.worst_risk(t * t)}
    return Problem([part], {"threshold": t, "w": 10}, quoted)


@define_question(
    "soft_inflation",
    "hard_vs_soft/inflation",
    "rule-inflation",
    p=make_range(10, 150, 10),
    t=make_range(1, 2.2, 0.1),
)
def build_soft_inflation(p: int, t: float) -> Problem:
    null = float(riskcore.soft_threshold_risk(0, t))
    sparse, dense = 1 + (p - 1) * null, 1 + (p - 1) * t * t / p
    answer = riskcore.soft_threshold_risk_inflation(p, t)
    part = make_number_part(answer, sparse_only=sparse, dense_only=dense)
    return Problem(
        [part], {"p": p, "threshold": t}, {"null": null, "sparse": sparse, "dense": dense}
    )


QUESTIONS = (
    build_mean_error,
    build_tail_bound,
    build_lambda_star,
    build_slow_rate,
    build_fast_rate,
    build_parameter_error,
    build_crossover,
    build_soft_worst,
    build_soft_inflation,
)
