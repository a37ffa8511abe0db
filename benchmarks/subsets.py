"""Time the subset solvers beside leaps and abess: `python -m benchmarks.subsets`.

Times are CPU milliseconds for each response on one thread, through the public functions and with
set-up included. Every solver sees the same responses, and their answers are compared.
"""

import math
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.timing import cpu_seconds, run_r
from riskcore.subsets import best_subsets, select_subset
from riskcore.typing import BoolArray, FloatArray

LEAPS_SCRIPT = Path(__file__).with_name("subsets_leaps.R")


class Case(NamedTuple):
    p: int
    responses: int = 200
    n: int = 200
    rho: float = 0.5  # AR(1) correlation
    signals: int = 5
    strength: float = 0.3
    target: float | None = None  # times faster than the peer

    def draw_problem(self) -> tuple[FloatArray, FloatArray]:
        rng = np.random.default_rng(self.p)
        lags = np.abs(np.subtract.outer(np.arange(self.p), np.arange(self.p)))
        X = rng.standard_normal((self.n, self.p)) @ np.linalg.cholesky(self.rho**lags).T
        beta = np.zeros(self.p)
        beta[np.linspace(0, self.p - 1, self.signals).astype(int)] = self.strength
        return X, 1 + X @ beta + rng.standard_normal((self.responses, self.n))


ABESS_PATHS = {"seq": "default path", "gs": "golden-section path"}
EVERY_SIZE = [
    Case(20, target=60),
    Case(30, target=500),
    Case(20, responses=1, target=1),
    Case(30, responses=1, target=1),
    Case(30, responses=30, rho=0.9),
    Case(30, responses=5, signals=30),
    Case(30, responses=10, n=20_000),
    Case(30, responses=1, n=100_000),
]
PENALISED = [
    Case(50, target=10),
    Case(50, responses=1, target=1),
    Case(50, responses=50, rho=0.9),
    Case(35, responses=10, signals=35, strength=0.15),
    Case(50, responses=10, n=20_000),
]


def print_row(
    case: Case, risklab_seconds: float, peer_seconds: float | None, agreement: str
) -> None:
    line = (
        f"{case.n:>7} {case.p:>3} {case.rho:>4} {case.signals:>7} {case.responses:>9}"
        f" {1e3 * risklab_seconds:>9.4f}"
    )
    if peer_seconds is not None:
        ratio, target = peer_seconds / risklab_seconds, ""
        if case.target:
            target = f"{case.target:g}× {'met' if ratio >= case.target else 'MISSED'}"
        line += f" {1e3 * peer_seconds:>9.3f} {ratio:>7.1f}× {target:<12}"
    print(f"{line} {agreement}", flush=True)


def print_header(title: str, peer_seconds: str) -> None:
    print(
        f"\n{title}\n      n   p  rho signals responses   risklab {peer_seconds:>9}    ratio target"
    )


def run_leaps(X: FloatArray, Y: FloatArray) -> tuple[float, FloatArray]:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "data.bin")
        np.vstack([X.T, Y]).tofile(path)
        seconds, *sse = map(float, run_r(LEAPS_SCRIPT, path, *X.shape, len(Y)).split())
    return seconds, np.reshape(sse, (len(Y), -1))


def compare_every_size(case: Case) -> None:
    X, Y = case.draw_problem()
    best = best_subsets(X, Y)
    assert best.proven.all()
    risklab_seconds = cpu_seconds(lambda: best_subsets(X, Y), repeats=5) / len(Y)
    try:
        peer_seconds, sse = run_leaps(X, Y)
    except (FileNotFoundError, RuntimeError) as error:
        print_row(case, risklab_seconds, None, f"leaps skipped: {str(error).splitlines()[0]}")
        return
    difference = np.abs(best.sse[:, 1:] / sse - 1).max()
    assert difference < 1e-9, f"SSE differs from leaps by {difference:.1e}"
    print_row(case, risklab_seconds, peer_seconds, f"SSE agrees to {difference:.0e}")


def run_abess(X: FloatArray, Y: FloatArray, penalty: float, path: str) -> BoolArray:
    """abess's choice under its own form of the rule, n·log SSE + Π|γ|."""
    from abess import LinearRegression

    model = LinearRegression(path_type=path, ic_type="bic", ic_coef=penalty / math.log(len(X)))
    return np.array([model.fit(X, y).coef_ != 0 for y in Y])


def compute_sse(X: FloatArray, y: FloatArray, support: BoolArray) -> float:
    design = np.column_stack([np.ones(len(X)), X[:, support]])
    return float(((y - design @ np.linalg.lstsq(design, y)[0]) ** 2).sum())


def compare_penalised(case: Case) -> None:
    X, Y = case.draw_problem()
    penalty = 2 * math.log(case.p + 1)
    selection = select_subset(X, Y, penalty)
    assert selection.proven.all()
    risklab_seconds = cpu_seconds(lambda: select_subset(X, Y, penalty), repeats=5) / len(Y)
    if find_spec("abess") is None:
        print_row(case, risklab_seconds, None, "abess skipped: not installed")
        return
    for path, name in ABESS_PATHS.items():
        peer_seconds = cpu_seconds(
            lambda path=path: run_abess(X, Y, penalty, path), repeats=2
        ) / len(Y)
        supports = run_abess(X, Y, penalty, path)
        sse = np.array([compute_sse(X, y, support) for y, support in zip(Y, supports, strict=True)])
        sizes, our_sizes = supports.sum(axis=1), selection.support.sum(axis=1)
        excess = sse - selection.sse + penalty * (sizes - our_sizes)
        assert excess.min() > -1e-7, "abess found a better model"
        # The two forms of the rule may differ on the size, so only equal sizes show a miss.
        same = sizes == our_sizes
        missed = (excess[same] > 1e-7).sum()
        print_row(
            case,
            risklab_seconds,
            peer_seconds,
            f"{name}: never better, worse in {missed} of {same.sum()} of equal size",
        )


def main() -> None:
    print_header("The best subset of every size (CPU ms for each response)", "leaps")
    for case in EVERY_SIZE:
        compare_every_size(case)
    print_header("Π = 2 log p, with the intercept counted in p (CPU ms for each response)", "abess")
    for case in PENALISED:
        compare_penalised(case)


if __name__ == "__main__":
    main()
