"""`lasso_path` against glmnet, adelie, celer, skglm and scikit-learn.

python -m benchmarks.lasso [single | batch | CASE ...] [PEER ...]

Times are CPU ms per response on one thread, with set-up included. A peer gets the largest
tolerance, in powers of ten, at which its KKT violation is at most 1e-4·λ on a few responses.
The fastest peer then runs on all the responses. `lasso_path` is held to 1e-9·λ. The peers receive
X in column-major order, which they need, and `lasso_path` receives NumPy's default order.
"""

import sys
from typing import NamedTuple

import numpy as np
from scipy import signal, sparse

from benchmarks.lasso_peers import PEERS, Peer, Problem, Run
from benchmarks.timing import cpu_seconds
from riskcore.lasso import lasso_path

PEER_ACCURACY, OWN_ACCURACY = 1e-4, 1e-9
MAX_FIT_DISTANCE = 1e-3  # between fitted values, as a fraction of ‖y‖
MAX_SLOWDOWN = 1.5  # a peer this many times slower than another is not calibrated further


class Case(NamedTuple):
    n: int
    d: int
    s: int
    rho: float = 0.0
    response_count: int = 1
    pilot_count: int = 1  # responses used to choose the tolerances
    target: int | None = None
    min_lambda_ratio: float = 0.05
    genotypes: bool = False  # round the columns to three levels


GROUPS = {
    "single": {
        "single-medium": Case(200, 1000, 10, target=4),
        "single-large": Case(500, 5000, 20, target=4),
        "single-correlated": Case(350, 2500, 25, rho=0.7, target=4),
        "single-genotypes": Case(450, 3600, 12, rho=0.5, target=4, genotypes=True),
        "single-long": Case(250, 4000, 8, target=4, min_lambda_ratio=0.01),
        "single-short": Case(400, 1500, 15, target=4, min_lambda_ratio=0.1),
    },
    "batch": {
        "small": Case(100, 200, 5, response_count=200, pilot_count=20, target=20),
        "medium": Case(200, 1000, 10, response_count=200, pilot_count=10, target=15),
        "large": Case(500, 5000, 20, response_count=200, pilot_count=3, target=10),
        "correlated": Case(200, 1000, 10, rho=0.9, response_count=100, pilot_count=5),
        "tall": Case(5000, 100, 10, response_count=200, pilot_count=10),
        "dense": Case(200, 400, 200, response_count=100, pilot_count=5),
    },
}
CASES = GROUPS["single"] | GROUPS["batch"]


def make_problem(case: Case) -> Problem:
    """Draw AR(1) columns, s evenly spaced unit coefficients and unit noise, with 50 values of λ."""
    rng = np.random.default_rng(1)
    X = rng.standard_normal((case.n, case.d))
    X[:, 1:] *= np.sqrt(1 - case.rho**2)
    X = np.ascontiguousarray(signal.lfilter([1], [1, -case.rho], X))
    if case.genotypes:
        X = X.round().clip(-1, 1)
    noise = rng.standard_normal((case.response_count, case.n))
    Y = X[:, :: case.d // case.s].sum(axis=1) + noise
    return Problem(X, Y, np.abs(Y @ X).max() / case.n * np.geomspace(1, case.min_lambda_ratio, 50))


def compute_violation(problem: Problem, rows: sparse.csr_array) -> float:
    """Compute the largest KKT violation as a fraction of λ."""
    X, Y, lambdas = problem
    X = np.asfortranarray(X)  # else each sparse product would copy it
    worst = 0.0
    for i in range(len(lambdas)):
        theta = rows[i :: len(lambdas)]
        slope = (Y - theta @ X.T) @ X / (len(X) * lambdas[i])
        sign = np.sign(theta.toarray())
        worst = max(worst, np.where(sign, np.abs(slope - sign), np.abs(slope) - 1).max())
    return worst


def compute_fit_distance(
    problem: Problem, rows: sparse.csr_array, others: sparse.csr_array
) -> float:
    """Compute the largest distance between two fits, as a fraction of the least ‖y‖."""
    differences = (rows - others) @ problem.X.T
    return np.linalg.norm(differences, axis=1).max() / np.linalg.norm(problem.Y, axis=1).min()


def calibrate_peers(
    peers: list[Peer], pilot: Problem, response_count: int
) -> tuple[Peer, float, Run] | None:
    """Return the fastest accurate peer, its tolerance and its run."""
    best, best_seconds = None, np.inf
    for peer in peers:
        for tolerance in peer.max_tolerance * 0.1 ** np.arange(6):
            run = peer.run(pilot, tolerance)
            seconds = run.compute_amortised_seconds(response_count)
            violation = compute_violation(pilot, run.rows)
            if violation <= PEER_ACCURACY and seconds < best_seconds:
                best, best_seconds = (peer, tolerance, run), seconds
            if violation <= PEER_ACCURACY or seconds > MAX_SLOWDOWN * best_seconds:
                break
        print(f"  {peer.name:14} {1e3 * seconds:9.3f} ms  KKT {violation:.0e}·λ", flush=True)
    return best


def run_until_agreement(
    peer: Peer, tolerance: float, pilot_run: Run, problem: Problem, rows: sparse.csr_array
) -> tuple[Run, float]:
    """Run `peer` on every response, since the pilot's tolerance can be too large for others."""
    for factor in (1, 0.1, 0.01):
        is_done = factor == 1 and pilot_run.rows.shape == rows.shape
        run = pilot_run if is_done else peer.run(problem, tolerance * factor)
        if (distance := compute_fit_distance(problem, rows, run.rows)) <= MAX_FIT_DISTANCE:
            return run, distance
    raise SystemExit(f"the fits of lasso_path and {peer.name} are {distance:.1e} apart")


def compare_case(name: str, case: Case, peers: list[Peer]) -> None:
    count = case.response_count
    print(f"{name}: {case.n}×{case.d}, s = {case.s}, ρ = {case.rho}, responses: {count}")
    problem = make_problem(case)
    rows = lasso_path(*problem).sparse
    violation = compute_violation(problem, rows)
    if violation > OWN_ACCURACY:
        raise SystemExit(f"lasso_path violates KKT by {violation:.1e}·λ")
    best = calibrate_peers(peers, problem._replace(Y=problem.Y[: case.pilot_count]), count)
    seconds = cpu_seconds(lambda: lasso_path(*problem), repeats=25 if count == 1 else 3) / count
    print(f"  {'lasso_path':14} {1e3 * seconds:9.3f} ms  KKT {violation:.0e}·λ")
    if best is None:
        return
    run, distance = run_until_agreement(*best, problem, rows)
    peer_seconds = run.compute_amortised_seconds(count)
    ratio = peer_seconds / seconds
    status = f" (target {case.target}×: {'met' if ratio >= (case.target or 0) else 'MISSED'})"
    print(
        f"  {ratio:.1f}× {best[0].name} at {1e3 * peer_seconds:.3f} ms"
        f"{status if case.target else ''}; fits agree to {distance:.0e}",
        flush=True,
    )


def main(names: list[str]) -> None:
    peer_names = [peer.name for peer in PEERS]
    choices = [*GROUPS, *CASES, *peer_names]
    if unknown := set(names) - set(choices):
        raise SystemExit(f"Unknown name {', '.join(unknown)}. Choose from {', '.join(choices)}.")
    requested = [peer for peer in PEERS if peer.name in names] or PEERS
    peers = [peer for peer in requested if peer.is_installed()]
    for peer in requested:
        if peer not in peers:
            print(f"Skipping {peer.name}: not installed.")
    for group in [name for name in names if name not in peer_names] or GROUPS:
        for name in GROUPS.get(group, [group]):
            compare_case(name, CASES[name], peers)


if __name__ == "__main__":
    main(sys.argv[1:])
