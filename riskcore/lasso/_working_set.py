"""A lasso path without the d×d Gram matrix: solve on some columns, then check all the others.

The cost is in the passes over X, so they read a float32 copy. A coarse path first collects the
columns that are likely to enter. The requested path is then solved on those and screened in one
matrix product. A column that float32 cannot prove inactive is checked in float64.
"""

from contextlib import suppress

import numpy as np
from scipy import sparse

from riskcore._scaling import ScaledMatrix
from riskcore.lasso._solve import (
    RELATIVE_TOLERANCE,
    ROUNDING_TOLERANCE,
    ConvergenceError,
    PathSolver,
)
from riskcore.typing import BoolArray, FloatArray, IntArray

INITIAL_CAPACITY = 600
MIN_ADDED_COLUMNS = 64
MAX_COARSE_STEPS = 20
COARSE_RATIO = 0.15  # between successive λ of the coarse path
CANDIDATE_RATIO = 0.9  # a column is a candidate if its correlation exceeds this fraction of λ
BLOCK_ENTRIES = 2**21


class Screen:
    """Approximate correlations Xᵀr/n, with a bound on their rounding error."""

    def __init__(self, design: ScaledMatrix) -> None:
        X, rms = design.values, design.column_rms
        fits_float32 = len(X) < 10**5 and ((rms == 0) | ((rms > 1e-25) & (rms < 1e25))).all()
        self._matrix = X.astype(np.float32) if fits_float32 else X
        # Twice the bound for rounding both vectors and summing n products, by Cauchy–Schwarz.
        self._error = (len(X) + 4) * float(np.finfo(self._matrix.dtype).eps) * rms

    def _correlate(self, residuals: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return |Xᵀr/n| for each row r scaled to an rms of 1, and the scales."""
        n = len(self._matrix)
        scales = np.maximum(np.sqrt(np.vecdot(residuals, residuals) / n), 1e-150)[..., None]
        products = (residuals / (n * scales)).astype(self._matrix.dtype) @ self._matrix
        return np.abs(products, out=products), scales

    def estimate_correlations(self, residual: FloatArray) -> FloatArray:
        correlations, scale = self._correlate(residual)
        return correlations * scale

    def find_undecided(self, residuals: FloatArray, lambdas: FloatArray) -> BoolArray:
        """Mark the columns for which |Xⱼᵀr/n| ≤ λ is not proven in some row."""
        excess, scales = self._correlate(residuals)
        with np.errstate(over="ignore"):
            excess -= (lambdas[:, None] / scales).astype(excess.dtype)
        return np.asarray(excess.max(axis=0) + self._error > 0)


class WorkingSet:
    """A growing set of columns, with their Gram matrix and a solver that keeps its warm start."""

    def __init__(self, design: ScaledMatrix, y: FloatArray) -> None:
        self._X, self._column_rms, self._y = design.values, design.column_rms, y
        self._n, self._d = self._X.shape
        self._response_rms = np.sqrt([y @ y / self._n])
        self.is_excluded = np.ones(self._d, bool)
        self.columns = np.empty(0, np.int64)
        self._rows, self._gram = np.empty((0, self._n)), np.empty((0, 0))
        self._correlation = np.empty(0)
        self._reserve(min(self._d, INITIAL_CAPACITY))

    def _reserve(self, capacity: int) -> None:
        size = len(self.columns)
        rows, gram = np.empty((capacity, self._n)), np.empty((capacity, capacity))
        rows[:size], gram[:size, :size] = self._rows[:size], self._gram[:size, :size]
        self._rows, self._gram, self.solver = rows, gram, PathSolver(capacity, self._n)

    def _gather(self, columns: IntArray) -> FloatArray:
        """Return those columns of X as rows. `take` would copy all of a column-major X."""
        X = self._X
        return X.take(columns, axis=1).T if X.flags.c_contiguous else X.T[columns]

    def add_largest(self, columns: IntArray, scores: FloatArray, max_count: int) -> None:
        """Add up to `max_count` of the excluded `columns`, preferring large `scores`."""
        if len(columns) > max_count:
            columns = np.sort(columns[np.argpartition(scores, -max_count)[-max_count:]])
        old, new = len(self.columns), len(self.columns) + len(columns)
        if new > len(self._gram):
            self._reserve(min(self._d, new + new // 2))
        rows = self._rows[old:new]
        rows[:] = self._gather(columns)
        cross = rows @ self._rows[:old].T / self._n
        self._gram[old:new, :old], self._gram[:old, old:new] = cross, cross.T
        self._gram[old:new, old:new] = rows @ rows.T / self._n  # BLAS computes one triangle
        self._correlation = np.concatenate([self._correlation, rows @ self._y / self._n])
        self.columns = np.concatenate([self.columns, columns])
        self.is_excluded[columns] = False

    def solve(self, lambdas: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Solve on the working set. Return θ and the residual, with a row for each λ."""
        size = len(self.columns)
        values, columns, starts = self.solver.solve(
            self._gram, self._correlation[None], self._response_rms, lambdas
        )
        theta = np.zeros((len(lambdas), size))
        theta[np.arange(len(lambdas)).repeat(starts[1:] - starts[:-1]), columns] = values
        return theta, self._y - theta @ self._rows[:size]

    def compute_kkt_ratios(
        self, columns: IntArray, theta: FloatArray, residuals: FloatArray, lambdas: FloatArray
    ) -> FloatArray:
        """Compute |Xⱼᵀr/n| over its allowed maximum in float64, as [λ, column]."""
        if 4 * len(columns) > self._d:
            correlations = (residuals @ self._X)[:, columns]
        else:
            correlations = residuals @ self._gather(columns).T
        magnitudes = self._response_rms + np.abs(theta) @ self._column_rms[self.columns]
        rounding = np.outer(ROUNDING_TOLERANCE * magnitudes, self._column_rms[columns])
        allowed = lambdas[:, None] + np.maximum(rounding, RELATIVE_TOLERANCE * lambdas[:, None])
        return np.asarray(np.abs(correlations) / (self._n * np.maximum(allowed, 1e-300)))


def _collect_candidates(
    working_set: WorkingSet, screen: Screen, y: FloatArray, min_lambda: float
) -> None:
    """Follow a coarse path down to `min_lambda`, adding the columns that are likely to enter."""
    correlations = screen.estimate_correlations(y)
    lam, active_count = float(correlations.max()), 0
    for _ in range(MAX_COARSE_STEPS):
        correlations *= working_set.is_excluded
        max_count = max(MIN_ADDED_COLUMNS, active_count)
        # Advance only if the last solution was nearly right.
        is_accurate = np.count_nonzero(correlations > lam) <= max_count // 2
        is_final = is_accurate and lam <= min_lambda
        if is_accurate:
            lam = max(min_lambda, COARSE_RATIO * lam)
        candidates = np.flatnonzero(correlations > CANDIDATE_RATIO * lam)
        working_set.add_largest(candidates, correlations[candidates], max_count)
        if is_final or len(working_set.columns) in (0, len(correlations)):
            return
        theta, residuals = working_set.solve(np.array([lam]))
        correlations = screen.estimate_correlations(residuals[0])
        active_count = int(np.count_nonzero(theta))


def _solve_block(working_set: WorkingSet, screen: Screen, lambdas: FloatArray) -> FloatArray:
    """Return θ on the working set at each λ, after adding every column that must enter."""
    solutions, pending = np.empty((len(lambdas), 0)), np.arange(len(lambdas))
    while len(pending):
        theta, residuals = working_set.solve(lambdas[pending])
        added_count = theta.shape[1] - solutions.shape[1]
        solutions = np.hstack([solutions, np.zeros((len(lambdas), added_count))])
        solutions[pending] = theta
        if not working_set.is_excluded.any():
            break
        undecided = screen.find_undecided(residuals, lambdas[pending])
        columns = np.flatnonzero(undecided & working_set.is_excluded)
        if len(columns) == 0:
            break
        ratios = working_set.compute_kkt_ratios(columns, theta, residuals, lambdas[pending])
        # A row with no violator is a solution on all of X, so it is not solved again.
        pending, scores = pending[ratios.max(axis=1) > 1], ratios.max(axis=0)
        max_count = max(MIN_ADDED_COLUMNS, int(np.count_nonzero(theta[-1])))
        working_set.add_largest(columns[scores > 1], scores[scores > 1], max_count)
    return solutions


def solve_path(
    design: ScaledMatrix, screen: Screen, y: FloatArray, lambdas: FloatArray
) -> sparse.csr_array:
    """Return one sparse row for each of the decreasing `lambdas`."""
    n, d = design.values.shape
    working_set = WorkingSet(design, y)
    with suppress(ConvergenceError):  # the coarse path is only a heuristic
        _collect_candidates(working_set, screen, y, float(lambdas[-1]))
    blocks, block_size = [], max(1, BLOCK_ENTRIES // max(n, d))
    for start in range(0, len(lambdas), block_size):
        theta = _solve_block(working_set, screen, lambdas[start : start + block_size])
        row, index = theta.nonzero()
        starts = row.searchsorted(np.arange(len(theta) + 1)).astype(np.int32)
        parts = theta[row, index], working_set.columns[index].astype(np.int32), starts
        blocks.append(sparse.csr_array(parts, shape=(len(theta), d)))
    return blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")
