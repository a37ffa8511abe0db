"""The arrays that the compiled search reads and writes. R counts responses and p columns."""

from typing import NamedTuple

from riskcore.typing import BoolArray, FloatArray, IntArray

# A model must improve on the incumbent by these fractions of its value and of the total sum of
# squares. Otherwise rounding error would make the search enumerate every tie.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-12, 1e-27

# Entries of `Tree.cursor`.
TASK, SIZE, REMAINING_NODES, EXACT_LEVEL, NEEDS_DIAGONAL = range(5)
BETWEEN_RESPONSES = -1


class ResponseData(NamedTuple):
    cross: FloatArray  # (R, p) column·response
    targets: FloatArray  # (R, rank) the response in the coordinates of the basis
    tolerance: FloatArray  # (R,) bound on the error of an SSE from the screening forward fit
    coefficients: FloatArray  # (R, p)
    full_sse: FloatArray  # (R,)
    total_sse: FloatArray  # (R,)
    column_penalty: FloatArray  # (R,) Πσ²; zero when solving for every size


class Incumbent(NamedTuple):
    """The best models found, in one slot for each size or in a single slot under a penalty."""

    value: FloatArray  # (R, slots) SSE + column_penalty·size
    sse: FloatArray  # (R, slots)
    support: BoolArray  # (R, slots, p)
    lower: FloatArray  # (R, slots) bound on `value`; ∞ once that is proven best
    nodes: IntArray  # (R,) nodes explored so far


class Tree(NamedTuple):
    order: IntArray  # (p,) columns, with those already decided first
    first_free: IntArray  # (levels,) each node's position in `order`; its branching column is there
    backward_level: IntArray  # (levels,) each node's level in the backward fit
    min_size: IntArray  # (levels,) the smallest size at which each node may improve the incumbent
    cutoff: FloatArray  # (largest size + 1,)
    open_bounds: FloatArray  # (slots,) lower bound on `value` over the unexplored nodes
    weights: FloatArray  # (p,) for the separable bound, or empty where it is too weak
    is_relaxed: BoolArray  # (levels,) whether each node solves the perspective relaxation
    is_collinear: bool  # whether branching also weighs variance inflation factors
    cursor: IntArray  # where a paused search resumes


class Relaxation(NamedTuple):
    """The perspective relaxation at each level. With no levels, it is disabled."""

    coefficients: FloatArray  # (levels, p) b
    correlations: FloatArray  # (levels, p) Xᵀ(y − Xb)
    diagonal: FloatArray  # (levels, p) d
    thresholds: FloatArray  # (p,) √(λd) at the current node
    reciprocals: FloatArray  # (p,) 1/d, or 0 for an excluded column
    slopes: FloatArray  # (p,) 1/(1 − d)
    min_gain: float  # a subtree drops the relaxation if it adds fewer penalties to the bound
    update_gap: float  # a node gets a new diagonal if its bound is this many penalties short


class SearchPass(NamedTuple):
    """One search of each response in `tasks`, for models of `min_size` to `max_size` columns."""

    tasks: IntArray
    min_size: int
    max_size: int
    greedy_steps: int  # of forward selection, before the search
    node_limit: int  # for each response in this pass
    node_budget: int  # for each response over all passes
