"""Run a search on the reduced problem, and map its incumbents back to the columns of X."""

import math
from functools import cache

import numpy as np

from riskcore.subsets._breadth_first import search_breadth_first
from riskcore.subsets._budget import Budget
from riskcore.subsets._heuristics import compute_model_sse
from riskcore.subsets._reduce import Problem, reduce_problem
from riskcore.subsets._state import Incumbent
from riskcore.typing import BoolArray, FloatArray


def solve_every_size(
    problem: Problem, max_size: int, budget: Budget, compiled: bool
) -> tuple[FloatArray, BoolArray, FloatArray]:
    """SSE, support and lower bound for each response and each size up to `max_size`."""
    searched = min(max_size, problem.basis.rank)
    incumbent = _make_null_incumbent(problem, searched + 1)
    if searched == 0:
        incumbent.lower[:] = np.inf
    elif compiled:
        from riskcore.subsets._depth_first import search_depth_first  # imports numba

        search_depth_first(problem, incumbent, np.zeros(len(problem.total_sse)), searched, budget)
    else:
        search_breadth_first(problem, incumbent, budget)
    if max_size > searched:  # models beyond the rank only need padding
        padding = ((0, 0), (0, max_size - searched))
        incumbent = incumbent._replace(
            sse=np.pad(incumbent.sse, padding, constant_values=np.inf),
            lower=np.pad(incumbent.lower, padding, "edge"),
        )
    support = _map_to_original_columns(problem, incumbent.support, max_size + 1)
    _extend_smaller_models(problem, incumbent.sse, support, incumbent.lower)
    # A bound for one size holds for all smaller sizes too.
    lower = np.minimum(incumbent.lower, incumbent.sse)
    lower = np.maximum.accumulate(lower[:, ::-1], axis=1)[:, ::-1]
    return incumbent.sse, support, np.minimum(lower, incumbent.sse)


def solve_penalised(
    problem: Problem, column_penalty: FloatArray, budget: Budget
) -> tuple[FloatArray, BoolArray, FloatArray]:
    """SSE, support and gap in the criterion for each response."""
    from riskcore.subsets._depth_first import search_depth_first  # imports numba

    incumbent = _make_null_incumbent(problem, 1)
    search_depth_first(problem, incumbent, column_penalty, problem.basis.rank, budget)
    support = _map_to_original_columns(problem, incumbent.support, 1)
    gap = np.maximum(incumbent.value - incumbent.lower, 0)
    return incumbent.sse[:, 0], support[:, 0], gap[:, 0]


@cache
def load_compiled_search() -> None:
    """Compile the search, or load it from numba's cache, by solving a one-column problem."""
    problem = reduce_problem(np.eye(3, 1), np.eye(1, 3))
    solve_penalised(problem, np.ones(1), Budget(math.inf, 1, None))


def _make_null_incumbent(problem: Problem, slots: int) -> Incumbent:
    count = len(problem.total_sse)
    value = np.full((count, slots), np.inf)
    value[:, 0] = problem.total_sse
    support = np.zeros((count, slots, len(problem.kept)), bool)
    return Incumbent(
        value, value.copy(), support, np.zeros((count, slots)), np.zeros(count, np.int64)
    )


def _map_to_original_columns(problem: Problem, support: BoolArray, slots: int) -> BoolArray:
    if support.shape[1] == slots and np.array_equal(problem.kept, np.arange(problem.width)):
        return support
    wide = np.zeros((len(support), slots, problem.width), bool)
    wide[:, : support.shape[1], problem.kept] = support
    return wide


def _extend_smaller_models(
    problem: Problem, sse: FloatArray, support: BoolArray, lower: FloatArray
) -> None:
    """Where a smaller model fits better, use it with one more column."""
    dominated_sizes = np.flatnonzero((sse[:, 1:] > sse[:, :-1]).any(axis=0)) + 1
    for size in range(dominated_sizes.min(initial=sse.shape[1]), sse.shape[1]):
        rows = np.flatnonzero(sse[:, size] > sse[:, size - 1])
        sse[rows, size], support[rows, size] = sse[rows, size - 1], support[rows, size - 1]
        support[rows, size, support[rows, size].argmin(axis=1)] = True
        # Only where the size is not proven can the extra column have lowered SSE.
        has_gap = (
            sse[rows, size] - lower[rows, size] > 1e-12 * sse[rows, size] + 1e-27 * sse[rows, 0]
        )
        for r in rows[has_gap]:
            model = np.flatnonzero(support[r, size, problem.kept])
            sse[r, size] = min(sse[r, size], compute_model_sse(problem, r, model))
