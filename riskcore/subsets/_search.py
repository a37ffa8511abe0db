"""Buffers for the compiled search, and the loop that runs it in slices between budget checks."""

from collections.abc import Callable

import numpy as np

from riskcore._checks import EPSILON
from riskcore.subsets._budget import Budget
from riskcore.subsets._fits import Fit
from riskcore.subsets._reduce import Problem, compute_separable_weights
from riskcore.subsets._simd import LANES
from riskcore.subsets._state import (
    BETWEEN_RESPONSES,
    NEEDS_DIAGONAL,
    SIZE,
    TASK,
    Incumbent,
    Relaxation,
    ResponseData,
    SearchPass,
    Tree,
)
from riskcore.subsets._tree import advance_search
from riskcore.typing import FloatArray, IntArray

STACK_BYTES = 32 * 2**20  # for each fit
SLICE_OPERATIONS = 30_000_000  # some milliseconds
CHECKPOINT_SLICES = 8
MAX_SCREENING_ERROR = 1e-3  # as a fraction of SSE; beyond it, too many models need the exact fit
MIN_COLLINEAR_VIF = 100
DIAGONAL_SAFETY_FACTOR = 0.999  # covers the rounding error of an eigenvalue, and keeps d below 1
MAX_DIAGONAL_UPDATE_COLUMNS = 500  # an update takes O(p³) time between two budget checks
RELAXATION_GAIN_FACTOR = 21.0  # see `enable_relaxation`
DIAGONAL_UPDATE_GAP = 2.0  # initial value, in column penalties
NODES_PER_DIAGONAL_UPDATE = 1000
# The separable bound is worth computing above these values of weight·VIF, which is at most 1.
MIN_TIGHTNESS_EVERY_SIZE, MIN_TIGHTNESS_PENALISED = 0.45, 0.2


class Search:
    """The branch and bound for all the responses of a problem, writing into `incumbent`."""

    def __init__(
        self, problem: Problem, incumbent: Incumbent, column_penalty: FloatArray, max_size: int
    ) -> None:
        p, rank = len(problem.kept), problem.basis.rank
        self.problem, self.incumbent = problem, incumbent
        self.forward, self.exact, tolerance = _make_forward_fits(problem, max_size)
        self.backward = _make_backward_fit(problem)
        node_cost = 200 + (p * p // 4 if len(self.forward.gram) else 3 * p * rank)
        self.slice_nodes = 1 + SLICE_OPERATIONS // node_cost
        self.data = ResponseData(
            problem.targets @ problem.basis.columns if len(self.forward.gram) else np.empty((0, 0)),
            np.ascontiguousarray(problem.targets),
            tolerance,
            np.ascontiguousarray(problem.coefficients),
            problem.full_sse,
            problem.total_sse,
            column_penalty,
        )
        self.relaxation, self.diagonal_update_count = _DISABLED_RELAXATION, 0
        self.weights = problem.weights * self.backward.sign
        tightness = self.weights[0] and self.weights[0] * self.backward.norm[0, 0]
        is_penalised = incumbent.value.shape[1] == 1
        min_tightness = MIN_TIGHTNESS_PENALISED if is_penalised else MIN_TIGHTNESS_EVERY_SIZE
        max_vif = problem.inverse.diagonal().max(initial=0)
        self.tree = Tree(
            order=np.zeros(p, np.int64),
            first_free=np.zeros(max_size + 1, np.int64),
            backward_level=np.zeros(max_size + 1, np.int64),
            min_size=np.zeros(max_size + 1, np.int64),
            cutoff=np.zeros(max_size + 1),
            open_bounds=np.zeros(incumbent.value.shape[1]),
            weights=self.weights if tightness > min_tightness else np.empty(0),
            is_relaxed=np.zeros(max_size + 1, bool),
            is_collinear=bool(is_penalised and max_vif > MIN_COLLINEAR_VIF),
            cursor=np.zeros(5, np.int64),
        )

    @property
    def depth(self) -> int:
        """The largest model that fits in the search's memory."""
        return len(self.exact.sse)

    def run(
        self,
        tasks: IntArray,
        sizes: range,
        budget: Budget,
        node_limit: int,
        greedy_steps: int = 1,
        on_checkpoint: Callable[[int, int], None] | None = None,
    ) -> None:
        """Search these responses at these sizes. Forward selection runs whatever the budget.

        `on_checkpoint(r, index)` is called after every `CHECKPOINT_SLICES` slices of response r. It
        may improve the incumbent in slot 0.
        """
        search_pass = SearchPass(tasks, sizes[0], sizes[-1], greedy_steps, node_limit, budget.nodes)
        cursor, last_checkpoint = self.tree.cursor, (0, 0)
        cursor[:] = 0
        cursor[SIZE] = BETWEEN_RESPONSES
        while cursor[TASK] < len(tasks):
            r = tasks[cursor[TASK]]
            index = self.incumbent.nodes[r] // (CHECKPOINT_SLICES * self.slice_nodes)
            if budget.is_exhausted:
                search_pass = search_pass._replace(node_budget=0)
            elif on_checkpoint and index and (r, index) != last_checkpoint:
                last_checkpoint = r, index
                on_checkpoint(r, index)
            if cursor[NEEDS_DIAGONAL]:
                self.update_diagonal()
            state = self.tree, self.forward, self.exact, self.backward, self.relaxation, self.data
            advance_search(*state, self.incumbent, search_pass, self.slice_nodes)

    def enable_relaxation(self) -> None:
        """Add the perspective relaxation to later passes, if the Gram matrix is accurate."""
        problem, column_penalty = self.problem, np.median(self.data.column_penalty)
        if not problem.gram_is_accurate or column_penalty == 0:
            return
        # One relaxation costs as much as about 50 other nodes, so it must remove several levels
        # of the tree. The tree grows more slowly with each level when drop costs are high. This
        # empirical rule gives about 10 penalties for Cp, and 4.5 for RIC with 150 columns.
        drop_cost = np.median(problem.coefficients**2 / problem.inverse.diagonal())
        min_gain = RELAXATION_GAIN_FACTOR * float(np.sqrt(drop_cost / column_penalty))
        p, width = self.forward.gram.shape
        self.relaxation = _allocate_relaxation(self.depth + 2, width, min_gain)
        # The last level keeps the root's diagonal for each new response.
        self.relaxation.diagonal[-1, :p] = DIAGONAL_SAFETY_FACTOR * problem.weights

    def update_diagonal(self) -> None:
        """Recompute the relaxation's diagonal for both branches of the last node that branched."""
        tree, size = self.tree, self.tree.cursor[SIZE] - 1
        columns = np.append(tree.order[tree.first_free[:size]], tree.order[tree.first_free[size] :])
        inverse = np.linalg.inv(self.problem.gram[np.ix_(columns, columns)])
        # An included column needs only a small entry, which leaves more for the free columns.
        scale = np.where(np.arange(len(columns)) < size, 0.04, 1.0)
        diagonal = DIAGONAL_SAFETY_FACTOR * compute_separable_weights(inverse, scale)
        self.relaxation.diagonal[size : size + 2, columns] = diagonal
        tree.cursor[NEEDS_DIAGONAL] = False
        # Keep updates to a fixed share of the work, by moving them towards the root.
        self.diagonal_update_count += 1
        allowed_count = (
            self.incumbent.nodes.sum() // NODES_PER_DIAGONAL_UPDATE + len(tree.order) // 4
        )
        if self.diagonal_update_count > allowed_count:
            self.relaxation = self.relaxation._replace(update_gap=self.relaxation.update_gap + 0.1)

    def apply_root_bounds(self, tasks: IntArray) -> None:
        """Bound each size by the cost of dropping enough columns from the full model."""
        data, lower, p = self.data, self.incumbent.lower, len(self.weights)
        squares = data.coefficients[tasks] ** 2
        joint_costs = np.sort(squares * self.weights).cumsum(axis=1)
        single_costs = np.sort(squares / self.backward.norm[0, :p]) * self.backward.sign
        costs = np.pad(np.maximum(joint_costs, single_costs)[:, ::-1], ((0, 0), (0, 1)))
        bounds = (
            data.full_sse[tasks, None] + costs + data.column_penalty[tasks, None] * np.arange(p + 1)
        )
        slots = lower.shape[1]
        bounds = bounds[:, :slots] if slots > 1 else bounds.min(axis=1, keepdims=True)
        lower[tasks] = np.maximum(lower[tasks], bounds)


def _allocate_aligned(rows: int, width: int) -> FloatArray:
    """A matrix that starts on a cache line, so that no block of lanes straddles an extra one."""
    memory = np.zeros(rows * width + 8)
    start = -memory.__array_interface__["data"][0] % 64 // 8
    return memory[start : start + rows * width].reshape(rows, width)


def _allocate_fit(levels: int, width: int, sign: float) -> Fit:
    return Fit(
        sse=np.zeros(levels),
        sse_after=_allocate_aligned(levels, width),
        cross=_allocate_aligned(levels, width),
        norm=_allocate_aligned(levels, width),
        gram=np.zeros((0, 0)),
        cholesky=np.zeros((0, 0)),
        vectors=np.zeros((0, 0, 0)),
        nullity=0,
        zero_tolerance=0.0,
        sign=sign,
    )


def _allocate_relaxation(levels: int, width: int, min_gain: float) -> Relaxation:
    return Relaxation(
        coefficients=_allocate_aligned(levels, width),
        correlations=_allocate_aligned(levels, width),
        diagonal=_allocate_aligned(levels, width),
        thresholds=np.zeros(width),
        reciprocals=np.zeros(width),
        slopes=np.zeros(width),
        min_gain=min_gain,
        update_gap=DIAGONAL_UPDATE_GAP if width <= MAX_DIAGONAL_UPDATE_COLUMNS else np.inf,
    )


_DISABLED_RELAXATION = _allocate_relaxation(0, 0, 0.0)


def _limit_levels(requested: int, cells_per_level: int) -> int:
    return max(1, min(requested, STACK_BYTES // (8 * cells_per_level)))


def _make_gram_fit(matrix: FloatArray, levels: int, sign: float) -> Fit:
    p = len(matrix)
    width = -(-p // LANES) * LANES
    levels = _limit_levels(levels, 4 * width)
    gram = _allocate_aligned(p, width)
    gram[:, :p] = matrix
    fit = _allocate_fit(levels, width, sign)
    fit.norm[0, :p], fit.norm[0, p:] = matrix.diagonal(), 1
    return fit._replace(gram=gram, cholesky=_allocate_aligned(levels, width))


def _make_projecting_fit(vectors: FloatArray, levels: int, sign: float) -> Fit:
    p, length = vectors.shape
    levels = _limit_levels(levels, (p + 1) * (length + 3))
    stack = np.zeros((levels, p + 1, length))
    stack[0, :p] = vectors
    return _allocate_fit(levels, p, sign)._replace(vectors=stack)


def _make_forward_fits(problem: Problem, max_size: int) -> tuple[Fit, Fit, FloatArray]:
    """Return the fit to update at every node, the exact fit, and a bound on their difference."""
    no_error = np.zeros(len(problem.total_sse))
    if problem.gram_is_accurate:
        fit = _make_gram_fit(problem.gram, max_size, sign=-1.0)
        return fit, fit, no_error
    exact = _make_projecting_fit(problem.basis.columns.T, max_size, sign=-1.0)
    exact = exact._replace(zero_tolerance=problem.basis.zero_tolerance**2)
    if problem.inverse.size:
        tolerance = 10 * problem.gram_error * problem.total_sse
        if (tolerance <= MAX_SCREENING_ERROR * problem.full_sse).all():
            return _make_gram_fit(problem.gram, len(exact.sse), sign=-1.0), exact, tolerance
    return exact, exact, no_error


def _make_backward_fit(problem: Problem) -> Fit:
    if problem.inverse.size:
        # Drop costs have a relative error of about `gram_error`, so they are understated.
        safety_factor = 1.0 if problem.gram_is_accurate else 1 - 100 * problem.gram_error
        return _make_gram_fit(problem.inverse, len(problem.kept), safety_factor)
    basis = problem.basis
    rank, nullity = basis.dependencies.shape
    p = rank + nullity
    # Costs of dropping carry a relative error of about ε·condition, so they are understated.
    safety_factor = max(0.0, 1 - 100 * EPSILON / basis.separation)
    # Keep only the root if the bound would stay at `full_sse` until most columns were dropped,
    # or if a second level would not fit.
    if nullity > rank or _limit_levels(p, (p + 1) * (p + 3)) == 1:
        fit = _allocate_fit(1, p, safety_factor)
    else:
        null_space = np.vstack([-basis.dependencies, np.eye(nullity)])
        fit = _make_projecting_fit(np.hstack([null_space, basis.dual]), p, safety_factor)
    lengths = np.einsum("ij,ij->i", basis.dual, basis.dual)
    fit.norm[0] = np.inf
    fit.norm[0, :rank] = np.where(basis.dependencies.any(axis=1), np.inf, lengths[:rank])
    return fit._replace(nullity=nullity, zero_tolerance=1e-20)
