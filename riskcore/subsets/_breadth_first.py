"""A breadth-first branch and bound in NumPy, for small problems. It does not import numba.

Columns are decided in a fixed order. A node is the triangular factor of [free columns, response]
after projecting out its included columns, and the nodes of a level lie along the last axis.
"""

import numpy as np

from riskcore.subsets._budget import Budget
from riskcore.subsets._heuristics import HeuristicSearch
from riskcore.subsets._reduce import Problem
from riskcore.subsets._state import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE, Incumbent
from riskcore.typing import FloatArray

MAX_COLUMNS = 62  # a node's included columns are the bits of an int64
MAX_CELLS = 2**22  # in one level; enough for 20 columns with no pruning


def search_breadth_first(problem: Problem, incumbent: Incumbent, budget: Budget) -> None:
    """Solve for every size. A response that exceeds a limit keeps its heuristic models."""
    for r in range(len(problem.total_sse)):
        heuristics = HeuristicSearch(problem, incumbent, r, incumbent.value.shape[1] - 1)
        heuristics.run_stepwise_search(budget)
        is_proven = len(problem.kept) <= MAX_COLUMNS and _search_levels(heuristics, budget)
        heuristics.update_incumbent()
        incumbent.lower[r] = np.inf if is_proven else problem.full_sse[r]
        incumbent.lower[r, 0] = np.inf


def _search_levels(best: HeuristicSearch, budget: Budget) -> bool:
    """Improve the models in `best`, and return whether the search finished."""
    problem, p = best.problem, len(best.problem.kept)
    full_sse, total_sse = problem.full_sse[best.r], problem.total_sse[best.r]
    # Excluding an important column raises the bound most, so those are decided first.
    order = np.argsort(-np.bincount(np.concatenate(best.models), minlength=p), kind="stable")
    stacked = np.column_stack([problem.basis.columns[:, order], problem.targets[best.r]])
    factors = np.zeros((p + 1, p + 1, 1))
    factors[: problem.basis.rank, :, 0] = np.linalg.qr(stacked, mode="r")
    masks, node_count = np.zeros(1, np.int64), 0
    for level in range(p):
        cutoff = np.minimum.accumulate(best.sse) * (1 - RELATIVE_TOLERANCE)
        cutoff = np.append(cutoff - ABSOLUTE_TOLERANCE * total_sse, -np.inf)
        is_open = full_sse + factors[-1, -1] ** 2 < cutoff[np.bitwise_count(masks) + 1]
        factors, masks = factors.compress(is_open, axis=2), masks[is_open]
        node_count += len(masks)
        if not len(masks):
            break
        if 2 * factors.size > MAX_CELLS or node_count > budget.nodes or budget.is_exhausted:
            return False
        is_independent = np.abs(factors[0, 0]) > problem.basis.zero_tolerance
        included = factors[1:, 1:].compress(is_independent, axis=2)
        included_masks = masks[is_independent] | 1 << level
        sse, sizes = full_sse + (included[:, -1] ** 2).sum(axis=0), np.bitwise_count(included_masks)
        for size in np.unique(sizes[sse < cutoff[sizes]]):
            node = np.where(sizes == size, sse, np.inf).argmin()
            best.sse[size] = sse[node]
            best.models[size] = order[included_masks[node] >> np.arange(p) & 1 == 1]
        factors = np.concatenate([included, _delete_first_column(factors)], axis=2)
        masks = np.concatenate([included_masks, masks])
    return True


def _delete_first_column(factors: FloatArray) -> FloatArray:
    """Restore triangular form by Givens rotations, overwriting `factors`."""
    hessenberg = factors[:, 1:]
    for i in range(hessenberg.shape[1]):
        upper, lower = hessenberg[i, i:], hessenberg[i + 1, i:]
        radius = np.hypot(upper[0], lower[0])
        is_zero = radius == 0
        cosine, sine = (upper[0] + is_zero) / (radius + is_zero), lower[0] / (radius + is_zero)
        upper[:], lower[:] = cosine * upper + sine * lower, cosine * lower - sine * upper
    return hessenberg[:-1]
