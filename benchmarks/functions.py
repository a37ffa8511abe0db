"""Every public riskcore function, on a small and a large input.

python -m benchmarks.functions [NAME ...]

Times are CPU on one thread. With no NAME, sup_w R* is also set against a `minimize_scalar` loop.
"""

import inspect
import math
import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.optimize import minimize_scalar

import riskcore
from benchmarks.timing import cpu_seconds
from riskcore.simulation import make_design

FUNCTIONS = [name for name in riskcore.__all__ if inspect.isfunction(getattr(riskcore, name))]

# A formula's required arguments are drawn log-uniformly from these ranges.
RANGES = {
    **dict.fromkeys(("w", "y", "threshold", "level", "mse", "l1_norm"), (0.01, 8)),
    **dict.fromkeys(("lam", "kappa", "compatibility", "smallest_eigenvalue", "epsilon"), (0.01, 1)),
    **dict.fromkeys(("j", "size", "s", "rank"), (1, 20)),
    **dict.fromkeys(("p", "n", "d"), (20, 1e6)),
    "penalty": (1.1, 100),
    "df": (1, 1000),
}
FIXED = {"name": "ric", "rule": "garrote", "theta": np.arange(200) < 5}
LARGE_SIZE = 100_000
LARGE_SIZE_IF_SLOW = 1000  # with df, and for the functions below
SLOW = {"general_risk_bound", "find_optimal_threshold", "compute_lasso_asymptotics"}


def make_regression(n: int, d: int, responses: int = 1, rho: float = 0.5) -> tuple:
    """AR(1) columns, five nonzero coefficients, and unit noise."""
    X = make_design("ar1", n, d, rho=rho)
    noise = np.random.default_rng(d).standard_normal((responses, n))
    return X, 0.5 * X[:, :: d // 5].sum(axis=1) + noise


def make_selection(n: int, d: int, responses: int = 1, rho: float = 0.5) -> tuple:
    return *make_regression(n, d, responses, rho), 2 * math.log(d + 1)


def make_lasso(
    n: int, d: int, responses: int = 1, rho: float = 0.5, min_ratio: float = 0.05
) -> tuple:
    X, Y = make_regression(n, d, responses, rho)
    return X, Y, np.abs(Y @ X).max() / n * np.geomspace(1, min_ratio, 50)


def make_cone(n: int, d: int, s: int, rho: float = 0.5) -> tuple:
    return make_design("ar1", n, d, rho=rho), np.arange(s)


def make_coefficients(n: int, d: int) -> tuple:
    return make_design("ar1", n, d, rho=0.5), np.ones(d)


# Each function of a design has an argument factory, and the factory's settings for each case.
SUBSETS = [
    {"n": 50, "d": 8},
    {"n": 200, "d": 30, "responses": 1000},
    {"n": 100_000, "d": 30},
    {"n": 200, "d": 30, "rho": 0.999999},
    {"n": 15, "d": 25},
]
CONES = [
    {"n": 50, "d": 10, "s": 2},
    {"n": 1000, "d": 500, "s": 10},
    {"n": 100, "d": 2000, "s": 5},
    {"n": 20_000, "d": 50, "s": 12},
    {"n": 200, "d": 100, "s": 10, "rho": 0.9999},
    {"n": 500, "d": 200, "s": 40},
]
DESIGNS = {
    "best_subsets": (make_regression, SUBSETS),
    "select_subset": (make_selection, [*SUBSETS, {"n": 200, "d": 50, "responses": 200}]),
    "lasso_path": (
        make_lasso,
        [
            {"n": 50, "d": 10},
            {"n": 200, "d": 1000, "responses": 1000},
            {"n": 100_000, "d": 100},
            {"n": 200, "d": 20_000},
            {"n": 200, "d": 1000, "rho": 0.999999},
            {"n": 200, "d": 1000, "min_ratio": 1e-8},
        ],
    ),
    "compatibility_constant": (make_cone, CONES),
    "restricted_eigenvalue": (make_cone, CONES),
    "least_squares_parameter_risk": (
        make_coefficients,
        [{"n": 50, "d": 10}, {"n": 100_000, "d": 100}, {"n": 200, "d": 5000}],
    ),
}


def generate_cases(name: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield a label and a call for each input on which the function is timed."""
    function = getattr(riskcore, name)
    if name in DESIGNS:
        make, settings = DESIGNS[name]
        for each in settings:
            label = ", ".join(f"{key} = {value:,}" for key, value in each.items())
            yield label, partial(function, *make(**each))
        return
    parameters = inspect.signature(function).parameters
    required = [key for key, each in parameters.items() if each.default is each.empty]
    if unknown := set(required) - RANGES.keys() - FIXED.keys():
        raise SystemExit(f"{name} has no case: add it to DESIGNS, or {unknown} to RANGES.")
    fixed = {key: FIXED[key] for key in required if key in FIXED}
    drawn = [key for key in required if key in RANGES] or ["p"]
    rng = np.random.default_rng(1)
    for keys in [drawn, [*drawn, "df"]] if "df" in parameters else [drawn]:
        count = LARGE_SIZE_IF_SLOW if "df" in keys or name in SLOW else LARGE_SIZE
        arrays = {key: np.exp(rng.uniform(*np.log(RANGES[key]), count)) for key in keys}
        one = {key: float(np.median(values)) for key, values in arrays.items()}
        suffix = " with df" * ("df" in keys)
        yield f"one value{suffix}", partial(function, **fixed, **one)
        yield f"{count:,} values{suffix}", partial(function, **fixed, **arrays)


def time_functions(names: list[str]) -> None:
    print(f"{'function':30} {'input':44} {'ms':>9}")
    for name in names:
        for label, call in generate_cases(name):
            seconds = cpu_seconds(call, repeats=1)
            if seconds < 0.02:
                seconds = cpu_seconds(call, repeats=7)
            print(f"{name:30} {label:44} {seconds * 1e3:9.3f}", flush=True)


def compute_scalar_risk(w: float, t: float) -> float:
    """Compute R* with the math module, the fastest objective for a scalar loop."""
    dropped = (math.erf((t - w) / 2**0.5) + math.erf((t + w) / 2**0.5)) / 2
    edges = sum(x * math.exp(-x * x / 2) for x in (t - w, t + w)) / (2 * math.pi) ** 0.5
    return w * w * dropped + 1 - dropped + edges


def compare_with_loops() -> None:
    penalties = np.random.default_rng(0).uniform(0.1, 40, 1000)
    own_seconds = cpu_seconds(lambda: [riskcore.worst_risk(penalties) for _ in range(100)]) / 100
    print(f"\nworst_risk, 1,000 penalties: {own_seconds * 1e3:.3f} ms")
    objectives = {
        "math module": compute_scalar_risk,
        "coordinate_risk": lambda w, t: riskcore.coordinate_risk(w, t * t),
    }
    for name, risk in objectives.items():

        def run_loop(risk=risk):
            return [
                -minimize_scalar(lambda w, t=t: -risk(w, t), bounds=(0, t + 3)).fun
                for t in penalties**0.5
            ]

        np.testing.assert_allclose(run_loop(), riskcore.worst_risk(penalties), rtol=1e-8)
        seconds = cpu_seconds(run_loop)
        ratio = seconds / own_seconds
        print(f"  minimize_scalar on {name}: {seconds * 1e3:.0f} ms, {ratio:.0f}× slower")


def main(names: list[str]) -> None:
    if unknown := set(names) - set(FUNCTIONS):
        raise SystemExit(f"Not a public riskcore function: {', '.join(sorted(unknown))}.")
    time_functions(names or FUNCTIONS)
    if not names:
        compare_with_loops()


if __name__ == "__main__":
    main(sys.argv[1:])
