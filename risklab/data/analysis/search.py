"""Divide a time budget between the search of every size and the proofs of the criteria."""

import time

import numpy as np

import riskcore
from risklab.data.analysis.criteria import Rule, Sizes
from risklab.data.analysis.factorization import Factorization
from risklab.data.parsing.arrays import FloatArray

MAX_UNCOMPILED_COLUMNS = 40  # wider designs almost always exceed the uncompiled search's memory
MAX_NARROW_COLUMNS = 200  # wider designs gain more from heuristics than from attempts at proof


def search_subsets(
    factorization: Factorization, rules: list[Rule], time_budget: float, every_size: bool = True
) -> Sizes:
    """Search every size briefly, then prove each rule's minimum, which is much easier.

    If `every_size` is set, any time that is left goes to the sizes that are still unproven.
    """
    X, y = factorization.compress_rows()
    rank, rounding_sse = factorization.rank, factorization.rounding_sse
    if X.shape[1] <= MAX_UNCOMPILED_COLUMNS:
        found = riskcore.best_subsets(X, y, max_size=rank, time_budget=time_budget, compiled=False)
        if found.proven.all():
            return Sizes(found.sse, found.support, found.lower_bound, rounding_sse)

    riskcore.best_subsets(X[:, :1], y)  # compile before the clock starts
    deadline = time.monotonic() + time_budget
    is_narrow = X.shape[1] <= MAX_NARROW_COLUMNS
    seconds = time_budget * (0.05 if is_narrow else 0.5)
    found = riskcore.best_subsets(X, y, max_size=rank, time_budget=seconds)
    sizes = Sizes(found.sse, found.support, found.lower_bound, rounding_sse)
    for rule in sorted(rules, key=lambda rule: -rule.penalty):  # large penalties are proven sooner
        _prove_rule(X, y, sizes, rule, deadline)

    seconds = min(deadline - time.monotonic(), time_budget / 2)
    if every_size and is_narrow and seconds > 0 and not sizes.proven.all():
        found = riskcore.best_subsets(X, y, max_size=rank, time_budget=seconds)
        is_better = found.proven | (found.sse < sizes.sse)
        sizes.sse[is_better] = found.sse[is_better]
        sizes.support[is_better] = found.support[is_better]
        _raise_lower_bounds(sizes, found.lower_bound)
    return sizes


def _prove_rule(X: FloatArray, y: FloatArray, sizes: Sizes, rule: Rule, deadline: float) -> None:
    """Update `sizes` by penalised searches until the rule's minimum is proven or one times out.

    A rule's contours are convex in (size, SSE). A search whose column penalty is the slope of the
    best contour at some size therefore finds a better model, or closes that size.
    """
    for _ in range(len(sizes.sse)):
        best_size, open_sizes = sizes.find_open_sizes(rule)
        seconds = 0.9 * (deadline - time.monotonic())  # later rules still need their heuristics
        if not len(open_sizes) or seconds <= 0:
            return
        # The slope at the middle of one side of `best_size` usually closes that whole side.
        side = open_sizes[open_sizes >= best_size]
        side = side if len(side) else open_sizes[::-1]
        best_sse = max(sizes.sse[best_size], sizes.rounding_sse)
        column_penalty = rule.compute_slope(best_sse, best_size, side[len(side) // 2])
        selection = riskcore.select_subset(X, y, column_penalty, time_budget=seconds)
        size = int(selection.support.sum())
        if selection.sse < sizes.sse[size]:
            sizes.sse[size], sizes.support[size] = selection.sse, selection.support
        # No subset scores below this one by more than the gap, which bounds every size's SSE.
        penalty_differences = (size - np.arange(len(sizes.sse))) * column_penalty
        _raise_lower_bounds(sizes, sizes.sse[size] - selection.gap + penalty_differences)
        if not selection.proven:
            return


def _raise_lower_bounds(sizes: Sizes, bounds: FloatArray) -> None:
    np.minimum(np.maximum(bounds, sizes.lower_bound), sizes.sse, out=sizes.lower_bound)
