"""The compiled branch and bound.

A node includes some columns, excludes some and leaves the rest free. None of its models fits
better than its backward fit. It branches on the free column that costs most to drop: first with
it, then without. The second branch replaces its parent, so the stack holds one node for each
number of forced columns, and a node's index in the stack is its `size`.

Only SSEs from the `exact` forward fit are recorded. It is either `forward` itself or, on an
ill-conditioned design, a projecting fit that is updated only when `forward` finds a candidate.
"""

import numpy as np

from riskcore._compile import jit_entry_point, jit_inline
from riskcore.subsets._bounds import (
    can_prune,
    get_column,
    get_exclusion_bound,
    get_max_size,
    raise_min_size,
    record_open_node,
    tighten_cutoffs,
)
from riskcore.subsets._fits import (
    Fit,
    add_by_projection,
    apply_cholesky_pivot,
    drop_by_projection,
    score_additions,
    score_pivots,
)
from riskcore.subsets._relaxation import solve_relaxation
from riskcore.subsets._state import (
    BETWEEN_RESPONSES,
    EXACT_LEVEL,
    NEEDS_DIAGONAL,
    REMAINING_NODES,
    SIZE,
    TASK,
    Incumbent,
    Relaxation,
    ResponseData,
    SearchPass,
    Tree,
)

POSITION_MASK = 2**24 - 1  # low bits of a sort key, which hold a position in `Tree.order`


@jit_inline
def find_best_addition(tree: Tree, forward: Fit, size: int) -> int:
    """Return the position in `order` of the free column that lowers SSE most."""
    order, sse_after = tree.order, forward.sse_after[size]
    best, min_sse = tree.first_free[size], np.inf
    for position in range(best, len(order)):
        sse = sse_after[get_column(tree, position)]
        if sse < min_sse:
            best, min_sse = position, sse
    return int(best)


@jit_inline
def has_improving_addition(tree: Tree, forward: Fit, size: int, tolerance: float) -> bool:
    sse_after, cutoff = forward.sse_after[size], tree.cutoff[size + 1] + tolerance
    improves = False
    for position in range(tree.first_free[size], len(tree.order)):
        improves |= sse_after[get_column(tree, position)] < cutoff
    return improves


@jit_inline
def update_incumbent(
    tree: Tree,
    forward: Fit,
    data: ResponseData,
    incumbent: Incumbent,
    r: int,
    size: int,
    position: int,
) -> None:
    """Record the forced columns plus the one at `position`, if their SSE is below the cutoff."""
    sse = forward.sse_after[size, tree.order[position]]
    if sse >= tree.cutoff[size + 1]:
        return
    slot = min(size + 1, incumbent.value.shape[1] - 1)
    incumbent.sse[r, slot] = sse
    incumbent.value[r, slot] = sse + data.column_penalty[r] * (size + 1)
    support = incumbent.support[r, slot]
    for column in range(len(support)):
        support[column] = False
    for node in range(size):
        support[tree.order[tree.first_free[node]]] = True
    support[tree.order[position]] = True
    tighten_cutoffs(tree, data, incumbent, r, slot)


@jit_inline
def get_bits(value: float) -> np.int64:
    return np.float64(value).view(np.int64)


@jit_inline
def find_branching_position(tree: Tree, forward: Fit, backward: Fit, size: int) -> int:
    """Return the position in `order` of the column to branch on."""
    order, level = tree.order, tree.backward_level[size]
    sse_after = backward.sse_after[level]
    # Positive floats sort like their bits, and an integer maximum needs no branch.
    key = tree.first_free[size]
    if tree.is_collinear:
        # The bits also approximate a logarithm, so this ranks by drop cost × VIF^(1/4).
        sse, dual_norm, norm = backward.sse[level], backward.norm[level], forward.norm[size]
        for position in range(tree.first_free[size], len(order)):
            j = get_column(tree, position)
            bits = get_bits(sse_after[j] - sse) + (get_bits(dual_norm[j] * norm[j]) >> 2)
            key = max(key, bits & ~POSITION_MASK | position)
    else:
        for position in range(tree.first_free[size], len(order)):
            bits = get_bits(sse_after[get_column(tree, position)])
            key = max(key, bits & ~POSITION_MASK | position)
    best = key & POSITION_MASK
    if backward.nullity:  # a dependent column has no drop cost, so rank it by its forward gain
        max_gain = sse_after[order[best]] - backward.sse[level]
        for position in range(tree.first_free[size], len(order)):
            gain = forward.sse[size] - forward.sse_after[size, order[position]]
            if backward.norm[level, order[position]] == np.inf and gain > max_gain:
                best, max_gain = position, gain
    return int(best)


@jit_inline
def move_to_front(tree: Tree, size: int, position: int) -> int:
    order, first = tree.order, tree.first_free[size]
    order[first], order[position] = order[position], order[first]
    return int(order[first])


@jit_inline
def include_column(tree: Tree, forward: Fit, size: int, full_sse: float) -> None:
    first = tree.first_free[size]
    tree.first_free[size + 1] = first + 1
    tree.backward_level[size + 1] = tree.backward_level[size]
    tree.min_size[size + 1] = max(tree.min_size[size], size + 3)
    tree.is_relaxed[size + 1] = tree.is_relaxed[size]
    tree.cursor[EXACT_LEVEL] = min(tree.cursor[EXACT_LEVEL], size)
    if len(forward.gram):
        apply_cholesky_pivot(forward, size, tree.order[first])
    else:
        add_by_projection(forward, size, tree.order[first], tree.order[first + 1 :], full_sse)


@jit_inline
def update_exact_fit(tree: Tree, exact: Fit, size: int, full_sse: float) -> None:
    """Recompute the levels of the projecting fit that branching has invalidated."""
    for level in range(tree.cursor[EXACT_LEVEL], size):
        first = tree.first_free[level]
        add_by_projection(exact, level, tree.order[first], tree.order[first + 1 :], full_sse)
    tree.cursor[EXACT_LEVEL] = size


@jit_inline
def exclude_column(tree: Tree, backward: Fit, size: int) -> None:
    first, level = tree.first_free[size], tree.backward_level[size]
    tree.first_free[size] = first + 1
    if level + 1 == len(backward.sse):
        return  # out of memory; the fit that still has the column is a weaker but valid bound
    tree.backward_level[size] = level + 1
    if len(backward.gram):
        apply_cholesky_pivot(backward, level, tree.order[first])
    else:
        drop_by_projection(backward, level, tree.order[first], tree.order[first + 1 :])


@jit_inline
def start_response(
    tree: Tree,
    forward: Fit,
    exact: Fit,
    backward: Fit,
    relaxation: Relaxation,
    data: ResponseData,
    incumbent: Incumbent,
    search_pass: SearchPass,
    r: int,
) -> None:
    for size in range(len(tree.cutoff)):
        tree.cutoff[size] = np.inf
    for slot in range(len(tree.open_bounds) - 1, -1, -1):
        tree.open_bounds[slot] = np.inf
        tighten_cutoffs(tree, data, incumbent, r, slot)
    for column in range(len(tree.order)):
        tree.order[column] = column
        backward.cross[0, column] = data.coefficients[r, column]
    tree.first_free[0], tree.backward_level[0] = 0, 0
    tree.min_size[0] = max(2, search_pass.min_size)
    forward.sse[0], backward.sse[0] = data.total_sse[r], data.full_sse[r]
    score_pivots(backward, 0)
    if len(forward.gram):
        for column in range(len(tree.order)):
            forward.cross[0, column] = data.cross[r, column]
        score_pivots(forward, 0)
    if len(exact.vectors):
        for i in range(data.targets.shape[1]):
            exact.vectors[0, -1, i] = data.targets[r, i]
        score_additions(exact, 0, tree.order, data.full_sse[r])
    tree.is_relaxed[0] = len(relaxation.diagonal) > 0
    if tree.is_relaxed[0]:
        for column in range(len(tree.order)):
            relaxation.coefficients[0, column] = 0.0
            relaxation.correlations[0, column] = data.cross[r, column]
            relaxation.diagonal[0, column] = relaxation.diagonal[-1, column]


@jit_inline
def select_forward(
    tree: Tree, forward: Fit, data: ResponseData, incumbent: Incumbent, r: int, steps: int
) -> int:
    """Forward selection, so that even a search of no nodes has good models. Returns its steps."""
    size = 0
    while True:
        position = find_best_addition(tree, forward, size)
        update_incumbent(tree, forward, data, incumbent, r, size, position)
        column = move_to_front(tree, size, position)
        if size + 1 >= steps or data.full_sse[r] >= tree.cutoff[size + 2]:
            return size + 1
        if forward.sse_after[size, column] == np.inf:
            return size + 1
        include_column(tree, forward, size, data.full_sse[r])
        size += 1


@jit_inline
def explore_nodes(
    tree: Tree,
    forward: Fit,
    exact: Fit,
    backward: Fit,
    relaxation: Relaxation,
    data: ResponseData,
    incumbent: Incumbent,
    search_pass: SearchPass,
    r: int,
    nodes: int,
) -> int:
    """Resume the search from the cursor for at most `nodes` nodes. Return the node count."""
    size, column_penalty, full_sse = tree.cursor[SIZE], data.column_penalty[r], data.full_sse[r]
    node_count, tolerance = 0, data.tolerance[r]
    while size >= 0 and node_count < nodes:
        node_count += 1
        bound = backward.sse[tree.backward_level[size]]
        max_size = get_max_size(tree, search_pass, size)
        if len(tree.weights) and not can_prune(tree, size, max_size, bound):
            raise_min_size(tree, backward, size, max_size)
        is_pruned, position = can_prune(tree, size, max_size, bound), 0
        if tree.is_relaxed[size] and not is_pruned:
            useful_bound = bound + relaxation.min_gain * column_penalty
            tree.is_relaxed[size] = False
            if useful_bound < tree.cutoff[size]:
                relaxed_bound, position, sweep_count = solve_relaxation(
                    tree,
                    relaxation,
                    forward.gram,
                    data.cross[r],
                    data.total_sse[r],
                    size,
                    column_penalty,
                )
                node_count += sweep_count
                gap = tree.cutoff[size] - relaxed_bound
                is_pruned, tree.is_relaxed[size] = gap <= 0, relaxed_bound >= useful_bound
                if tree.is_relaxed[size] and gap > relaxation.update_gap * column_penalty:
                    # Pause after branching, for `Search.update_diagonal`.
                    tree.cursor[NEEDS_DIAGONAL], nodes = size + 1 < len(exact.sse), 0
        if is_pruned:
            size -= 1
        elif size + 1 == len(exact.sse):  # out of memory
            record_open_node(tree, size, max_size, bound, column_penalty)
            size -= 1
        else:
            if not tree.is_relaxed[size]:
                position = find_branching_position(tree, forward, backward, size)
            column = move_to_front(tree, size, position)
            if forward.sse_after[size, column] < np.inf:
                include_column(tree, forward, size, full_sse)
                size += 1
                if has_improving_addition(tree, forward, size, tolerance):
                    if len(forward.gram) and len(exact.vectors):
                        update_exact_fit(tree, exact, size, full_sse)
                    position = find_best_addition(tree, exact, size)
                    update_incumbent(tree, exact, data, incumbent, r, size, position)
                continue
        # Backtrack to the nearest node whose exclusion branch cannot be pruned.
        while size >= 0:
            bound = get_exclusion_bound(tree, backward, size)
            if not can_prune(tree, size, get_max_size(tree, search_pass, size), bound):
                exclude_column(tree, backward, size)
                break
            size -= 1
    tree.cursor[SIZE] = size
    return node_count


@jit_inline
def finish_response(
    tree: Tree,
    backward: Fit,
    incumbent: Incumbent,
    search_pass: SearchPass,
    r: int,
    column_penalty: float,
) -> None:
    """Turn the nodes that are still open, if any, into lower bounds."""
    top = tree.cursor[SIZE]
    for size in range(top + 1):
        bound = get_exclusion_bound(tree, backward, size) if size < top else 0.0
        bound = max(bound, backward.sse[tree.backward_level[size]])
        record_open_node(tree, size, get_max_size(tree, search_pass, size), bound, column_penalty)
    last = len(tree.open_bounds) - 1
    for slot in range(min(search_pass.min_size, last), min(search_pass.max_size, last) + 1):
        incumbent.lower[r, slot] = max(incumbent.lower[r, slot], tree.open_bounds[slot])
    tree.cursor[SIZE], tree.cursor[NEEDS_DIAGONAL] = BETWEEN_RESPONSES, False
    tree.cursor[TASK] += 1


@jit_entry_point
def advance_search(
    tree: Tree,
    forward: Fit,
    exact: Fit,
    backward: Fit,
    relaxation: Relaxation,
    data: ResponseData,
    incumbent: Incumbent,
    search_pass: SearchPass,
    nodes: int,
) -> None:
    """Continue a pass for about `nodes` nodes, then return so that Python can check the time."""
    cursor = tree.cursor
    while cursor[TASK] < len(search_pass.tasks) and nodes > 0 and not cursor[NEEDS_DIAGONAL]:
        r = search_pass.tasks[cursor[TASK]]
        if cursor[SIZE] == BETWEEN_RESPONSES:
            start_response(
                tree, forward, exact, backward, relaxation, data, incumbent, search_pass, r
            )
            nodes -= select_forward(tree, exact, data, incumbent, r, search_pass.greedy_steps)
            cursor[SIZE], cursor[REMAINING_NODES] = 0, search_pass.node_limit
        tighten_cutoffs(tree, data, incumbent, r, 0)  # heuristics may have run since the last slice
        node_allowance = min(cursor[REMAINING_NODES], search_pass.node_budget - incumbent.nodes[r])
        node_count = explore_nodes(
            tree,
            forward,
            exact,
            backward,
            relaxation,
            data,
            incumbent,
            search_pass,
            r,
            min(nodes, node_allowance),
        )
        nodes -= node_count
        cursor[REMAINING_NODES] -= node_count
        incumbent.nodes[r] += node_count
        if cursor[SIZE] < 0 or node_count >= node_allowance:
            finish_response(tree, backward, incumbent, search_pass, r, data.column_penalty[r])
