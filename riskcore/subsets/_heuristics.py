"""Primal heuristics, which supply incumbents: stepwise paths, swaps and tabu search.

The Gram matrix only proposes models. Every SSE that is kept comes from a QR factorisation.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from riskcore.subsets._budget import Budget
from riskcore.subsets._reduce import Problem
from riskcore.subsets._state import Incumbent
from riskcore.typing import FloatArray, IntArray

MIN_SQUARED_NORM = 1e-10  # smaller squared norms are rounding error in a Gram matrix
BLOCK_SIZE = 64
TABU_STEPS, TABU_RANDOM_STEPS = 200, 6
MAX_TABU_COLUMNS = 256  # a step takes O(p²) time


def compute_stepwise_order(
    get_rows: Callable[[IntArray], FloatArray],
    diagonal: FloatArray,
    cross: FloatArray,
    steps: int,
    forward: bool,
    budget: Budget | None = None,
) -> IntArray:
    """Order the columns as forward selection adds them, or backward elimination drops them.

    Backward elimination takes the inverse Gram matrix and the coefficients. Pivots come from a
    block of `BLOCK_SIZE` candidates, whose rows are updated in one matrix product. The block is
    rebuilt when more than `max_rank` other columns outscore its best candidate.
    """
    cross, norm = cross.copy(), diagonal.copy()
    resolved = MIN_SQUARED_NORM * norm
    cholesky = np.empty((steps, len(cross)))
    order: list[int] = []

    def compute_scores() -> FloatArray:
        change = cross**2 / np.maximum(norm, resolved)
        return np.where(norm > resolved, -change if forward else change, np.inf)

    while len(order) < steps and (norm > resolved).any() and not (budget and budget.is_exhausted):
        start = len(order)
        candidates = np.argsort(compute_scores(), kind="stable")[:BLOCK_SIZE]
        rows = get_rows(candidates) - cholesky[:start, candidates].T @ cholesky[:start]
        for step in range(start, steps):
            scores = compute_scores()
            position = scores[candidates].argmin()
            column = candidates[position]
            max_rank = 0 if step < BLOCK_SIZE else BLOCK_SIZE // 2
            if scores[column] == np.inf or (scores < scores[column]).sum() > max_rank:
                break
            recent = cholesky[start:step]
            length = np.sqrt(norm[column])
            cholesky[step] = (rows[position] - recent[:, column] @ recent) / length
            cross -= cholesky[step] * (cross[column] / length)
            norm -= cholesky[step] ** 2
            norm[column] = 0
            order.append(column)
    return np.array(order, np.int64)


def compute_model_sse(problem: Problem, r: int, model: IntArray) -> float:
    """The SSE of response r on these columns, which may be dependent."""
    columns, target = problem.basis.columns[:, model], problem.targets[r]
    cutoff = problem.basis.zero_tolerance / np.sqrt(len(model))
    beta = linalg.lstsq(columns, target, cond=cutoff, lapack_driver="gelsy")[0]
    return float(problem.full_sse[r] + ((target - columns @ beta) ** 2).sum())


class HeuristicSearch:
    """The best model found at each size up to `max_size` for response r, from its incumbent."""

    def __init__(
        self,
        problem: Problem,
        incumbent: Incumbent,
        r: int,
        max_size: int,
        column_penalty: float = 0.0,
    ) -> None:
        self.problem, self.incumbent, self.r = problem, incumbent, r
        self.max_size, self.column_penalty = max_size, column_penalty
        self.cross = problem.targets[r] @ problem.basis.columns
        self.sse = np.full(max_size + 1, np.inf)
        self.models = [np.empty(0, np.int64)] * (max_size + 1)
        self.unvisited = np.zeros(max_size + 1, bool)
        for sse, support in zip(incumbent.sse[r], incumbent.support[r], strict=True):
            self.update_model(np.flatnonzero(support), sse)

    def update_incumbent(self) -> None:
        incumbent, r = self.incumbent, self.r
        for size, (sse, model) in enumerate(zip(self.sse, self.models, strict=True)):
            slot, value = min(size, incumbent.value.shape[1] - 1), sse + self.column_penalty * size
            if value < incumbent.value[r, slot]:
                incumbent.value[r, slot], incumbent.sse[r, slot] = value, sse
                incumbent.support[r, slot] = False
                incumbent.support[r, slot, model] = True

    def run_stepwise_search(self, budget: Budget) -> None:
        """Run forward selection, whatever the budget, then backward elimination and swaps."""
        self.select_forward()
        if budget.iteration_count:
            self.eliminate_backward(budget)
            self.run_local_search(budget)

    def update_model(self, model: IntArray, sse: float) -> None:
        size = len(model)
        if size <= self.max_size and sse < self.sse[size] * (1 - 1e-10):
            self.sse[size], self.models[size], self.unvisited[size] = sse, model, size > 0

    def update_from_path(self, order: IntArray) -> None:
        """Evaluate every prefix of a list of independent columns."""
        problem = self.problem
        stacked = np.vstack([problem.basis.columns.T[order], problem.targets[self.r]]).T
        factored = lapack.dgeqrf(stacked, lwork=64 * stacked.shape[1], overwrite_a=True)[0]
        self._update_from_nested(order, factored[: len(order) + 1, -1])

    def _update_from_nested(self, order: IntArray, rotated_target: FloatArray) -> None:
        residual_sse = np.append(np.cumsum(rotated_target[::-1] ** 2)[::-1], 0)
        sse = self.problem.full_sse[self.r] + residual_sse[: min(len(order), self.max_size) + 1]
        for size in np.flatnonzero(sse < self.sse[: len(sse)]):
            self.update_model(order[:size], sse[size])

    def select_forward(self) -> None:
        problem = self.problem
        diagonal = np.ones(len(self.cross))
        self.update_from_path(
            compute_stepwise_order(
                problem.compute_gram_rows, diagonal, self.cross, self.max_size, True
            )
        )
        # The basis covers any sizes at which the Gram matrix is numerically singular.
        self._update_from_nested(problem.basis.independent, problem.targets[self.r])

    def eliminate_backward(self, budget: Budget) -> None:
        problem = self.problem
        if problem.inverse.size:
            beta = problem.coefficients[self.r]
            inverse = problem.inverse
            dropped = compute_stepwise_order(
                inverse.__getitem__, inverse.diagonal(), beta, len(beta), False, budget
            )
            if len(dropped) == len(beta):
                self.update_from_path(dropped[::-1][: self.max_size])

    def run_local_search(self, budget: Budget) -> None:
        """Add, drop and swap single columns until no model improves, smallest models first."""
        column_penalty = self.column_penalty
        for _ in range(budget.iteration_count):
            pending = self.unvisited
            if column_penalty > 0:  # sizes far from the best criterion are unlikely to overtake it
                criterion = self.sse + column_penalty * np.arange(self.max_size + 1)
                pending = pending & (criterion <= criterion.min() + 2 * column_penalty)
            if not pending.any() or budget.is_exhausted:
                return
            size = int(pending.argmax())
            self.unvisited[size] = False
            for model, change in self._find_neighbours(self.models[size]):
                if len(model) <= self.max_size and self.sse[size] + change < self.sse[len(model)]:
                    self.update_from_path(model)

    def run_tabu_search(self, seed: int) -> None:
        """Search the penalised criterion from a random start, passing through local minima.

        Each step adds or drops the best column, even if the criterion rises, and then fixes that
        column for a few steps.
        """
        p, rng = len(self.cross), np.random.default_rng(seed)
        if not self.problem.inverse.size or p > MAX_TABU_COLUMNS:
            return
        tableau = np.block([[self.problem.gram, self.cross[:, None]], [self.cross, 0.0]])
        signs, fixed_until = np.ones(p), np.zeros(p)  # a selected column has sign −1
        value, min_value, best_signs = 0.0, 0.0, signs.copy()
        for step, tenure in enumerate(rng.integers(2, 10, TABU_STEPS)):
            changes = signs * self.column_penalty - tableau[p, :p] ** 2 / tableau.diagonal()[:p]
            scores = rng.random(p) if step < TABU_RANDOM_STEPS else changes
            column = int(np.where(fixed_until > step, np.inf, scores).argmin())
            _sweep(tableau, column)
            value += changes[column]
            signs[column], fixed_until[column] = -signs[column], step + tenure
            if value < min_value:
                min_value, best_signs = value, signs.copy()
        self.update_from_path(np.flatnonzero(best_signs < 0))

    def _find_neighbours(self, model: IntArray) -> list[tuple[IntArray, float]]:
        """The best drop, addition and swap, each with its estimated change in SSE."""
        rows = self.problem.compute_gram_rows(model)
        triangle, failed = lapack.dpotrf(rows[:, model])
        if failed or triangle.diagonal().min() ** 2 < MIN_SQUARED_NORM:
            return []
        dual = lapack.dtrtri(triangle)[0]
        along, fitted = dual.T @ rows, dual.T @ self.cross[model]
        cross, norm = self.cross - fitted @ along, 1 - (along**2).sum(axis=0)
        norm[model] = -np.inf
        # Dropping a column restores one unit direction to the response and to every column.
        directions = dual / np.linalg.norm(dual, axis=1, keepdims=True)
        drop_residuals, restored = directions @ fitted, directions @ along
        add = -_compute_gain(cross, norm)
        swap = drop_residuals[:, None] ** 2 - _compute_gain(
            cross + drop_residuals[:, None] * restored, norm + restored**2
        )
        drop_index, add_index = np.abs(drop_residuals).argmin(), add.argmin()
        leaving, entering = np.unravel_index(swap.argmin(), swap.shape)
        return [
            (np.delete(model, drop_index), drop_residuals[drop_index] ** 2),
            (np.append(model, add_index), add[add_index]),
            (np.append(np.delete(model, leaving), entering), swap[leaving, entering]),
        ]


def _sweep(tableau: FloatArray, column: int) -> None:
    """Apply the symmetric sweep operator in place, or reverse it if `column` is already swept."""
    row, pivot = tableau[column].copy(), tableau[column, column]
    blas.dger(-1 / pivot, row, row, a=tableau.T, overwrite_a=True)
    tableau[column] = tableau[:, column] = row / abs(pivot)
    tableau[column, column] = -1 / pivot


def _compute_gain(cross: FloatArray, norm: FloatArray) -> FloatArray:
    return np.where(norm > MIN_SQUARED_NORM, cross**2 / np.maximum(norm, MIN_SQUARED_NORM), -np.inf)
