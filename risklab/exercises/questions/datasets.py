"""Questions on small constructed data sets, which can be analysed by hand."""

from itertools import permutations
from math import log, sqrt

import numpy as np

from risklab.exercises.grading import make_choice_part, make_number_part
from risklab.exercises.question import Problem, define_question
from risklab.exercises.seeds import make_range


@define_question(
    "data_subsets",
    "setup/criteria",
    "criteria-as-penalties",
    sigma=(2, 3, 4),
    residual=make_range(44, 60, 2),
    strong_count=(1, 2, 3),
    middle_count=(1, 2),
    weak_count=(1, 2),
)
def build_data_subsets(
    sigma: int, residual: int, strong_count: int, middle_count: int, weak_count: int
) -> Problem:
    n, p = 60, 40  # the penalties are 2, 4.09 and 7.38, and the groups of T² lie between them
    squares = [*(31, 18, 9)[-strong_count:], *(6.5, 5)[:middle_count], *(3.5, 2.5)[:weak_count]]
    squares += [1.5, 1]
    sse = sigma**2 * (residual + np.cumsum([0, *squares[::-1]])[::-1])
    sizes = np.arange(1, len(sse) + 1)
    penalties = {"aic": 2, "bic": log(n), "ric": 2 * log(p)}
    chosen = {
        name: int(sizes[np.argmin(sse + sizes * sigma**2 * penalty)])
        for name, penalty in penalties.items()
    }
    parts = []
    for name, size in chosen.items():
        other = chosen["ric" if name == "bic" else "bic"]
        mistakes = {"smallest_sse": len(sse), "other_criterion": other, "uncounted": size - 1}
        parts.append(make_number_part(size, 0, "" if name == "aic" else name, **mistakes))
    quoted = {name: sigma**2 * penalty for name, penalty in penalties.items()}
    columns = {"size": sizes.tolist(), "sse": sse.tolist()}
    return Problem(parts, {"n": n, "p": p}, quoted, columns=columns)


@define_question(
    "data_orthogonal",
    "selection/draw",
    "thresholding",
    sigma=(2, 3),
    norms=tuple(permutations((4, 5, 8, 10, 20))),
    strong=make_range(2.5, 4, 0.5),
    fourth=(1.7, 2.2),
    fifth=(-1.6, -2.3),
)
def build_data_orthogonal(
    sigma: int, norms: tuple[int, ...], strong: float, fourth: float, fifth: float
) -> Problem:
    statistics, p = np.array([-strong, 0.4, fourth, fifth, 2.8]), 6
    t, products = sqrt(2 * log(p)), (statistics * sigma * norms).round(6)
    parts = [
        make_number_part(
            np.sum(np.abs(statistics) > t),
            0,
            negative_coefficients=np.sum(statistics > t),
            no_root=np.sum(np.abs(statistics) > t * t),
            no_sigma=np.sum(np.abs(sigma * statistics) > t),
        ),
        make_number_part(
            products[0] / norms[0] ** 2,
            name="coefficient",
            standardised=statistics[0],
            unscaled_statistic=products[0] / norms[0],
        ),
    ]
    quoted = {f"t{i}": value for i, value in enumerate(statistics, 2)}
    quoted |= {"t": t, "product": products[0], "norm": norms[0]}
    columns = {"index": range(2, p + 1), "inner_product": products.tolist(), "norm": norms}
    return Problem(parts, {"p": p, "j": 3, "penalty": t * t}, quoted, columns=columns)


@define_question(
    "data_variance",
    "unknown_variance/inflation",
    "estimated-penalty",
    p=make_range(10, 16, 1),
    df=make_range(10, 20, 2),
    variance=make_range(2, 6, 0.5),
    excess=make_range(14, 24, 2),
)
def build_data_variance(p: int, df: int, variance: float, excess: int) -> Problem:
    n, size = p + df, 4
    full, subset = df * variance, (df + excess) * variance
    cp = subset / variance - n + 2 * size
    parts = [
        make_number_part(variance, degrees_of_freedom=full / n),
        make_number_part(
            cp, name="cp", own_variance=size, degrees_of_freedom=subset * n / full - n + 2 * size
        ),
    ]
    columns = {"size": (size, p), "sse": (subset, full)}
    quoted = {"n": n, "size": size, "full": full, "subset": subset}
    return Problem(parts, {"p": p, "df": df, "penalty": 2}, quoted, columns=columns)


@define_question(
    "data_lasso",
    "lasso/ball",
    "soft-thresholding",
    ols1=make_range(1.2, 2, 0.1),
    ols2=make_range(-1.1, -0.7, 0.1),
    residual=(-0.4, -0.2, 0.3, 0.5),
    lam=(0.25, 0.35, 0.45),
)
def build_data_lasso(ols1: float, ols2: float, residual: float, lam: float) -> Problem:
    first, second = np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1])
    response = (ols1 * first + ols2 * second + residual * first * second).round(6) + 0.0
    parts = [
        make_number_part(ols1 - lam, no_shrinkage=ols1, half_lambda=ols1 - lam / 2),
        make_number_part(
            ols2 + lam,
            name="second",
            no_shrinkage=ols2,
            wrong_direction=ols2 - lam,
            half_lambda=ols2 + lam / 2,
        ),
        make_number_part(ols1, name="largest", unscaled_statistic=4 * ols1),
    ]
    columns = {"first": first.tolist(), "second": second.tolist(), "response": response.tolist()}
    return Problem(parts, {"ols1": ols1, "ols2": ols2, "rho": 0, "lam": lam}, columns=columns)


@define_question(
    "data_kkt",
    "lasso/kkt",
    "kkt-conditions",
    lam=make_range(0.2, 0.6, 0.1),
    order=tuple(permutations(range(5))),
    violation=("size", "sign", "slack"),
)
def build_data_kkt(lam: float, order: tuple[int, ...], violation: str) -> Problem:
    # Each row is a coefficient and gₖ/λ. Row 0 is the one that violates its condition.
    violating = {"size": (0, -1.3), "sign": (0.7, -1), "slack": (0.7, 0.6)}[violation]
    rows = [violating, (1.4, 1), (-0.9, -1), (0, -1), (0, 0.4)]
    columns = {
        "index": range(1, 6),
        "coefficient": [rows[i][0] for i in order],
        "gradient": [round(lam * rows[i][1], 6) for i in order],
    }
    part = make_choice_part("12345", str(order.index(0) + 1), "satisfies_kkt")
    settings = {"lam": lam, "scale": 0.5}
    return Problem([part], settings, columns=columns, solution_key=f"solution.{violation}")


QUESTIONS = (
    build_data_subsets,
    build_data_orthogonal,
    build_data_variance,
    build_data_lasso,
    build_data_kkt,
)
