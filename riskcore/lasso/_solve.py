"""Lasso paths from a Gram matrix, by an active-set method that is exact at each λ.

With G = XᵀX/n and c = Xᵀy/n, the correlation of the columns with the residual is g = c − Gθ.
θ is optimal when gⱼ = λ·sign θⱼ on the active set and |gⱼ| ≤ λ off it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from riskcore._active_set import (
    WEAK_PIVOT,
    ActiveSet,
    add_column,
    clear_active_set,
    compute_squared_pivot,
    count_max_active,
    make_active_set,
    solve_transposed,
    step_towards_minimiser,
    subtract_fit,
)
from riskcore._compile import jit_entry_point, jit_function
from riskcore._entry_queue import EntryQueue, make_entry_queue, push_violator
from riskcore.typing import FloatArray, IntArray

# Column j may violate its condition by the larger of RELATIVE_TOLERANCE·λ and
# ROUNDING_TOLERANCE·rms(Xⱼ)·(rms(y) + Σ rms(Xᵢ)|θᵢ|). Both are below the documented tolerances.
RELATIVE_TOLERANCE = 2e-10
ROUNDING_TOLERANCE = 5e-14
# That tolerance grows with θ, so a θ whose terms cancel beyond this is rejected.
MAX_CANCELLATION = 1e10
MAX_REFINED_CANCELLATION = 1e5  # beyond this, extra refinement may amplify rounding error instead
MIN_LAMBDA_RATIO = 0.8  # between successive λ, while the active set is changing
MAX_EXTRAPOLATION = 4.0  # as a multiple of the last step in λ
BUFFER_ENTRIES = 2**21


class Batch(NamedTuple):
    gram: FloatArray
    column_rms: FloatArray
    correlations: FloatArray  # one row for each response
    response_rms: FloatArray


class Problem(NamedTuple):
    gram: FloatArray
    column_rms: FloatArray
    correlation: FloatArray  # c
    response_rms: float


class Workspace(NamedTuple):
    gradient: FloatArray  # g
    previous: FloatArray  # g at the λ before
    queue: EntryQueue


class SparseRows(NamedTuple):
    """Compressed sparse rows, one for each response and λ."""

    values: FloatArray
    columns: NDArray[np.int32]
    starts: IntArray


@jit_function
def add_queued_columns(
    problem: Problem, active: ActiveSet, workspace: Workspace, confirmed: bool
) -> None:
    """Add the queued columns. A nearly dependent one is added alone, and only if `confirmed`."""
    for index in range(workspace.queue.size[0]):
        if active.size[0] == len(active.column):
            return
        j = workspace.queue.column[index]
        for a in range(active.size[0]):
            active.work[a] = problem.gram[j, active.column[a]]
        left = compute_squared_pivot(active, problem.gram[j, j])
        weak = left < WEAK_PIVOT * problem.gram[j, j]
        if not weak or (confirmed and index == 0):
            sign = 1.0 if workspace.gradient[j] > 0 else -1.0
            add_column(active, j, sign, np.sqrt(left), problem.correlation[j], sign)
            if weak:
                return


@jit_function
def compute_magnitude(problem: Problem, active: ActiveSet) -> float:
    total = problem.response_rms
    for a in range(active.size[0]):
        total += problem.column_rms[active.column[a]] * abs(active.value[a])
    return total


@jit_function
def queue_violators(
    problem: Problem, active: ActiveSet, workspace: Workspace, lam: float, noise: float
) -> None:
    """Queue the inactive columns whose correlation exceeds λ."""
    gradient, column_sign, limit = (
        workspace.gradient,
        active.column_sign,
        lam * (1 + RELATIVE_TOLERANCE),
    )
    workspace.queue.size[0] = 0
    count = 0
    for j in range(len(gradient)):  # this loop vectorises; the next rarely runs
        count += (abs(gradient[j]) > limit) & (column_sign[j] == 0)
    for j in range(len(gradient)):
        if count == 0:
            return
        if (abs(gradient[j]) > limit) & (column_sign[j] == 0):
            count -= 1
            violation = (abs(gradient[j]) - lam) / problem.column_rms[j]
            if violation > noise:
                push_violator(workspace.queue, j, violation)


@jit_function
def extrapolate_gradient(workspace: Workspace, ratio: float) -> None:
    """Predict g at the next λ, a step `ratio` times the last: g is piecewise linear in λ."""
    gradient, previous = workspace.gradient, workspace.previous
    for j in range(len(gradient)):
        gradient[j], previous[j] = gradient[j] + ratio * (gradient[j] - previous[j]), gradient[j]


@jit_function
def refine_solution(
    problem: Problem, active: ActiveSet, gradient: FloatArray, lam: float, noise: float
) -> bool:
    """Apply iterative refinement if an active condition is violated, and return whether it was."""
    violated = False
    for a in range(active.size[0]):
        j = active.column[a]
        active.work[a] = gradient[j] - lam * active.sign[a]
        violated |= not abs(active.work[a]) <= max(
            RELATIVE_TOLERANCE * lam, noise * problem.column_rms[j]
        )
    if violated:
        solve_transposed(active.factor, active.work, active.size[0])
        for a in range(active.size[0]):
            active.first[a] += active.work[a]
    return violated


@jit_function
def solve_at_lambda(problem: Problem, active: ActiveSet, workspace: Workspace, lam: float) -> int:
    """Move to the minimiser at λ, starting from an extrapolated g.

    Returns how many rounds were needed after the first, or −1 on failure.
    """
    queue_violators(
        problem, active, workspace, lam, ROUNDING_TOLERANCE * compute_magnitude(problem, active)
    )
    polished = False
    for rounds in range(1000 + 20 * len(active.column)):
        add_queued_columns(problem, active, workspace, rounds > 0)
        while not step_towards_minimiser(active, 1.0, -lam):
            pass
        subtract_fit(problem.correlation, problem.gram, active, workspace.gradient)
        cancellation = compute_magnitude(problem, active) / problem.response_rms
        if not cancellation <= MAX_CANCELLATION:
            break
        noise = ROUNDING_TOLERANCE * cancellation * problem.response_rms
        queue_violators(problem, active, workspace, lam, noise)
        # When no inactive column violates its condition, refine once to float64's full accuracy.
        polish = (
            workspace.queue.size[0] == 0
            and not polished
            and cancellation < MAX_REFINED_CANCELLATION
        )
        polished |= polish
        if refine_solution(
            problem, active, workspace.gradient, lam, noise / (100 if polish else 2)
        ):
            workspace.queue.size[0] = 0
        elif workspace.queue.size[0] == 0:
            return rounds
    return -1


@jit_function
def store_row(active: ActiveSet, rows: SparseRows, row: int) -> None:
    end = rows.starts[row]
    for a in range(active.size[0]):
        if active.value[a] != 0:
            rows.columns[end], rows.values[end] = active.column[a], active.value[a]
            end += 1
    rows.starts[row + 1] = end


@jit_function
def start_path(
    problem: Problem, active: ActiveSet, workspace: Workspace, start_lambda: float
) -> float:
    """Compute g and return the λ to continue from. An infinite `start_lambda` resets θ to 0."""
    if start_lambda == np.inf:
        clear_active_set(active)
    subtract_fit(problem.correlation, problem.gram, active, workspace.gradient)
    max_lambda = 0.0
    for j in range(len(workspace.gradient)):
        workspace.previous[j] = workspace.gradient[j]
        max_lambda = max(max_lambda, abs(workspace.gradient[j]))
    return start_lambda if active.size[0] else max_lambda


@jit_entry_point
def follow_paths(
    batch: Batch,
    lambdas: FloatArray,
    start_lambda: float,
    active: ActiveSet,
    workspace: Workspace,
    rows: SparseRows,
) -> bool:
    """Solve at each of the decreasing `lambdas`, with intermediate steps across large gaps."""
    for r in range(len(batch.correlations)):
        problem = Problem(
            batch.gram, batch.column_rms, batch.correlations[r], batch.response_rms[r]
        )
        lam = start_path(problem, active, workspace, start_lambda)
        last_step, ratio = np.inf, MIN_LAMBDA_RATIO
        for i in range(len(lambdas)):
            while lam > lambdas[i]:
                size, next_lam = active.size[0], max(lambdas[i], lam * ratio)
                extrapolate_gradient(
                    workspace, min((lam - next_lam) / last_step, MAX_EXTRAPOLATION)
                )
                lam, last_step = next_lam, lam - next_lam
                round_count = solve_at_lambda(problem, active, workspace, lam)
                if round_count < 0:
                    return False
                changed = round_count > 1 or active.size[0] != size
                ratio = MIN_LAMBDA_RATIO if changed else ratio * ratio
            store_row(active, rows, r * len(lambdas) + i)
    return True


class ConvergenceError(RuntimeError):
    """The solver could not meet the optimality conditions."""


class PathSolver:
    """The buffers of `follow_paths`, for up to `capacity` columns of length n."""

    def __init__(self, capacity: int, n: int) -> None:
        self._active = make_active_set(capacity, n)
        self._queue = make_entry_queue(64)
        self._last_lambda = -np.inf

    def solve(
        self,
        gram: FloatArray,
        correlations: FloatArray,
        response_rms: FloatArray,
        lambdas: FloatArray,
    ) -> SparseRows:
        """Solve on the leading block of `gram` that `correlations` covers.

        A single response continues from the previous call's solution unless λ has increased.
        Columns may have been appended since that call.
        """
        response_count, d = correlations.shape
        is_continuation = response_count == 1 and lambdas[0] <= self._last_lambda
        # Start just above the last λ, so that repeating it solves again.
        start_lambda = np.nextafter(self._last_lambda, np.inf) if is_continuation else np.inf
        batch = Batch(gram, np.sqrt(gram.diagonal()[:d]), correlations, response_rms)
        workspace = Workspace(np.empty(d), np.empty(d), self._queue)
        max_entries = response_count * len(lambdas) * len(self._active.column)
        starts = np.zeros(response_count * len(lambdas) + 1, np.int64)
        rows = SparseRows(np.empty(max_entries), np.empty(max_entries, np.int32), starts)
        self._last_lambda = -np.inf
        if not follow_paths(batch, lambdas, start_lambda, self._active, workspace, rows):
            raise ConvergenceError(
                "the lasso did not converge: columns of X are too nearly collinear for so small a λ"
            )
        self._last_lambda = lambdas[-1]
        return SparseRows(
            rows.values[: starts[-1]].copy(), rows.columns[: starts[-1]].copy(), starts
        )


def solve_gram_paths(
    gram: FloatArray,
    n: int,
    correlations: FloatArray,
    response_rms: FloatArray,
    lambdas: FloatArray,
) -> sparse.csr_array:
    """Return one sparse row for each row of `correlations` and each of the decreasing `lambdas`."""
    d, blocks = len(gram), []
    block_size = max(1, BUFFER_ENTRIES // (len(lambdas) * count_max_active(d, n)))
    for start in range(0, len(correlations), block_size):
        block = slice(start, start + block_size)
        values, columns, starts = PathSolver(d, n).solve(
            gram, correlations[block], response_rms[block], lambdas
        )
        parts = values, columns, starts.astype(np.int32)
        blocks.append(sparse.csr_array(parts, shape=(len(starts) - 1, d)))
    return blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")
