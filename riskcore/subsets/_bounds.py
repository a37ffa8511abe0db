"""Compiled lower bounds and pruning tests for the nodes of the search.

Both problems are one search. A model of k columns improves the incumbent if its SSE is below
`cutoff[k]`: the incumbent SSE of size k, or the incumbent criterion minus k column penalties.
"""

import numpy as np

from riskcore._compile import jit_inline
from riskcore.subsets._fits import Fit
from riskcore.subsets._state import (
    ABSOLUTE_TOLERANCE,
    RELATIVE_TOLERANCE,
    Incumbent,
    ResponseData,
    SearchPass,
    Tree,
)


@jit_inline
def get_column(tree: Tree, position: int) -> np.uint64:
    """Return `order[position]`, unsigned so that indexing skips the negative-index check."""
    return np.uint64(tree.order[np.uint64(position)])


@jit_inline
def tighten_cutoffs(
    tree: Tree, data: ResponseData, incumbent: Incumbent, r: int, slot: int
) -> None:
    """Apply the incumbent of `slot` to all sizes ≥ `slot`; adding columns never raises SSE."""
    threshold = (
        incumbent.value[r, slot] * (1 - RELATIVE_TOLERANCE) - ABSOLUTE_TOLERANCE * data.total_sse[r]
    )
    cutoff, column_penalty = tree.cutoff, data.column_penalty[r]
    for size in range(slot, len(cutoff)):
        if threshold - column_penalty * size >= cutoff[size]:
            break
        cutoff[size] = threshold - column_penalty * size


@jit_inline
def get_max_size(tree: Tree, search_pass: SearchPass, size: int) -> int:
    return int(min(search_pass.max_size, size + len(tree.order) - tree.first_free[size]))


@jit_inline
def can_prune(tree: Tree, size: int, max_size: int, bound: float) -> bool:
    min_size = tree.min_size[size]
    return bool(min_size > max_size or bound >= tree.cutoff[min_size])


@jit_inline
def get_exclusion_bound(tree: Tree, backward: Fit, size: int) -> float:
    """Return the lower bound on SSE in the branch that excludes the branching column."""
    return float(backward.sse_after[tree.backward_level[size], tree.order[tree.first_free[size]]])


@jit_inline
def compute_separable_bound(tree: Tree, backward: Fit, size: int, column_penalty: float) -> float:
    """Bound SSE + column_penalty·(number of free columns selected − 2) from below.

    Models with fewer than two free columns are already evaluated, so the two largest terms are
    omitted. Each other column contributes min(column_penalty, weight·coefficient²).
    """
    level = tree.backward_level[size]
    coefficients, weights = backward.cross[level], tree.weights
    bound, highest, second = 0.0, 0.0, 0.0
    for position in range(tree.first_free[size], len(tree.order)):
        j = get_column(tree, position)
        cost = min(weights[j] * coefficients[j] * coefficients[j], column_penalty)
        cost, highest = min(cost, highest), max(cost, highest)
        cost, second = min(cost, second), max(cost, second)
        bound += cost
    return float(backward.sse[level] + bound)


@jit_inline
def raise_min_size(tree: Tree, backward: Fit, size: int, max_size: int) -> None:
    """Increase the node's `min_size` past every size that the separable bound prunes."""
    cutoff = tree.cutoff
    while tree.min_size[size] <= max_size:
        k = tree.min_size[size]
        # Any penalty gives a valid bound; the slope of `cutoff` is close to the optimal one.
        slope = cutoff[k - 1] - cutoff[k]
        bound = compute_separable_bound(tree, backward, size, slope)
        while k <= max_size and bound - slope * (k - size - 2) >= cutoff[k]:
            k += 1
        if k == tree.min_size[size]:
            return
        tree.min_size[size] = k


@jit_inline
def record_open_node(
    tree: Tree, size: int, max_size: int, bound: float, column_penalty: float
) -> None:
    """Merge the lower bound of a node that will not be searched into `open_bounds`."""
    for k in range(tree.min_size[size], max_size + 1):
        if bound < tree.cutoff[k]:
            slot = min(k, len(tree.open_bounds) - 1)
            tree.open_bounds[slot] = min(tree.open_bounds[slot], bound + column_penalty * k)
