"""Time single hard selections: `python -m benchmarks.subsets_single [SECTION ...]`.

`collinear` and `sparse` call `select_subset`, and print CPU seconds on one thread with set-up
included. `analyse` prints the criteria proven within the default budget. `first_run` prints the
wall time of `risklab select` with an empty numba cache.
"""

import math
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from itertools import combinations_with_replacement
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.commands import ENVIRONMENT, RISKLAB
from benchmarks.subsets import Case, compute_sse
from riskcore.subsets import select_subset
from risklab.data import analyse

TIME_BUDGET = 10
RESPONSES = {"diabetes": "progression", "credit": "Balance"}


def make_quadratic_frame(sample, centre):
    """Return a sample's first ten predictors with their squares and products, and then y."""
    with (files("risklab.data.samples") / f"{sample}.csv").open() as file:
        frame = pd.read_csv(file).drop(columns="ID", errors="ignore")
    y = frame.pop(RESPONSES[sample])
    X = pd.get_dummies(frame, drop_first=True).iloc[:, :10].astype(float)
    X = X - X.mean() if centre else X
    products = {
        f"{a}*{b}": X[a] * X[b]
        for a, b in combinations_with_replacement(X, 2)
        if a != b or X[a].nunique() > 2
    }
    return X.assign(**products, y=y)


def iterate_quadratic_frames():
    for sample in RESPONSES:
        for centre in (True, False):
            yield (
                f"{sample}, {'centred' if centre else 'raw'}",
                make_quadratic_frame(sample, centre),
            )


def time_selection(X, y, penalty, sigma):
    """Return the selection and its CPU seconds, as text."""
    start = time.thread_time()
    selection = select_subset(X, y, penalty, sigma, time_budget=TIME_BUDGET)
    return selection, f"{time.thread_time() - start:.2f}{'' if selection.proven else ' UNPROVEN'}"


def run_collinear():
    for name, frame in iterate_quadratic_frames():
        X, y = frame.to_numpy()[:, :-1], frame["y"].to_numpy(float)
        n, p = len(X), X.shape[1] + 1
        sigma = math.sqrt(compute_sse(X / X.std(axis=0), y, slice(None)) / (n - p))
        for criterion, penalty in {"RIC": 2 * math.log(p), "BIC": math.log(n), "Cp": 2}.items():
            selection, seconds = time_selection(X, y, penalty, sigma)
            early = select_subset(X, y, penalty, sigma, time_budget=1)
            print(
                f"{name:<18} {criterion:<3} {selection.support.sum():>2} of {p - 1} columns"
                f" {seconds:>6}; same model after 1 s: {(early.support == selection.support).all()}"
            )


def run_sparse():
    for n in (500, 300, 200):
        for strength in (1.0, 0.3):
            X, Y = Case(150, responses=5, n=n, strength=strength).draw_problem()
            seconds = [time_selection(X, y, 2 * math.log(151), 1)[1] for y in Y]
            print(f"RIC, {n} × 150, five coefficients of {strength}: {', '.join(seconds)}")


def run_analyse():
    for name, frame in iterate_quadratic_frames():
        criteria = analyse(frame, "y", lasso=False).criteria
        print(f"{name:<18} proven: {', '.join(key for key in criteria if criteria[key].proven)}")


def run_first_run():
    for p in (5, 10, 20, 30):  # the first run also writes any bytecode that pip would have
        X, Y = Case(p, responses=1).draw_problem()
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "data.csv")
            pd.DataFrame(X).add_prefix("x").assign(y=Y[0]).to_csv(path, index=False)
            start = time.monotonic()
            subprocess.run(
                [*RISKLAB, "select", path, "--response=y"],
                env=ENVIRONMENT | {"NUMBA_CACHE_DIR": directory},
                stdout=subprocess.DEVNULL,
                check=True,
            )
            print(f"risklab select, 200 × {p}: {time.monotonic() - start:.1f} s")


SECTIONS = {
    "collinear": run_collinear,
    "sparse": run_sparse,
    "analyse": run_analyse,
    "first_run": run_first_run,
}


def main():
    select_subset([[0], [1]], [0, 1], 2)  # compile before timing
    with threadpool_limits(limits=1):
        for name in sys.argv[1:] or SECTIONS:
            print(f"\n{name}")
            SECTIONS[name]()


if __name__ == "__main__":
    main()
