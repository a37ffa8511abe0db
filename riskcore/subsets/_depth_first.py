"""The phases of the compiled solver: a short exact search, heuristics, then the full search."""

import numpy as np

from riskcore.subsets._budget import Budget
from riskcore.subsets._heuristics import HeuristicSearch
from riskcore.subsets._reduce import Problem
from riskcore.subsets._search import Search
from riskcore.subsets._state import Incumbent
from riskcore.typing import FloatArray, IntArray

GREEDY_STEPS = 256  # beyond this, forward selection is faster by matrix products
TABU_RESTARTS = 16  # one at each checkpoint, so that a short search pays for few


def search_depth_first(
    problem: Problem,
    incumbent: Incumbent,
    column_penalty: FloatArray,
    max_size: int,
    budget: Budget,
) -> None:
    if max_size == 0:
        incumbent.lower[:] = np.inf
        return
    search = Search(problem, incumbent, column_penalty, max_size)
    sizes, greedy_steps = range(max_size + 1), min(search.depth, GREEDY_STEPS)
    search.run(
        np.arange(len(column_penalty)), sizes, budget.split(0.5), search.slice_nodes, greedy_steps
    )
    tasks = _find_unproven(incumbent)
    if not len(tasks):
        return
    search.apply_root_bounds(tasks)

    def get_useful_size(r: int) -> int:
        sse_range = incumbent.value[r, 0] - problem.full_sse[r]
        return _get_max_useful_size(sse_range, column_penalty[r], max_size)

    def run_tabu_search(r: int, checkpoint: int) -> None:
        if checkpoint <= TABU_RESTARTS:
            heuristics = HeuristicSearch(
                problem, incumbent, r, get_useful_size(r), column_penalty[r]
            )
            heuristics.run_tabu_search(seed=checkpoint)
            heuristics.update_incumbent()

    for index, r in enumerate(tasks):
        sub_budget, useful_size = budget.split(0.5 / (len(tasks) - index + 1)), get_useful_size(r)
        if sub_budget.iteration_count or useful_size > greedy_steps:
            heuristics = HeuristicSearch(problem, incumbent, r, useful_size, column_penalty[r])
            heuristics.run_stepwise_search(sub_budget)
            heuristics.update_incumbent()
    if budget.is_exhausted:
        return
    if incumbent.value.shape[1] == 1:
        search.enable_relaxation()
        search.run(
            _find_unproven(incumbent), sizes, budget, budget.nodes, on_checkpoint=run_tabu_search
        )
    elif sizes := _prove_extreme_sizes(search, sizes, budget):
        search.run(_find_unproven(incumbent), sizes, budget, budget.nodes)


def _find_unproven(incumbent: Incumbent, slots: slice = slice(None)) -> IntArray:
    return np.flatnonzero((incumbent.lower[:, slots] < incumbent.value[:, slots]).any(axis=1))


def _get_max_useful_size(sse_range: float, column_penalty: float, max_size: int) -> int:
    """Return the largest size whose total penalty is at most `sse_range`."""
    if column_penalty * max_size <= max(sse_range, 0):
        return max_size
    return max(0, int(sse_range / column_penalty))


def _prove_extreme_sizes(search: Search, sizes: range, budget: Budget) -> range:
    """Try the smallest and largest sizes singly, as they have few subsets. Returns those left."""
    incumbent = search.incumbent
    node_limit = min(len(search.tree.order) ** 4 // 500, budget.nodes // 16)
    for _ in ("smallest first", "largest first"):
        sub_budget = budget.split(0.2)
        while sizes and not sub_budget.is_exhausted:
            slot = slice(sizes[0], sizes[0] + 1)
            tasks = _find_unproven(incumbent, slot)
            search.run(tasks, range(slot.start, slot.stop), sub_budget, node_limit)
            if len(_find_unproven(incumbent, slot)):
                break
            sizes = sizes[1:]
        sizes = sizes[::-1]
    return sizes
