"""The lasso path on centred columns of norm √n, with λ* and a cross-validated λ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

import riskcore
from risklab.data.analysis.factorization import Factorization
from risklab.data.parsing.arrays import FloatArray

DELTA = 0.05
FOLDS = 10
_PATH_STEP_COUNT = 60
_MAX_ACTIVE_COLUMNS = 400  # past this many columns a path takes seconds, and no figure can show it


@dataclass(frozen=True)
class Lasso:
    """One row for each λ, from the largest down. `star` and `cross_validated` index the rows."""

    lambdas: FloatArray
    scaled: FloatArray  # coefficients of the columns of norm √n
    intercepts: FloatArray
    coefficients: FloatArray  # in the data's own units
    cv_error: FloatArray  # mean squared error on held-out rows
    folds: int
    star: int
    cross_validated: int


def assign_folds(rows: int) -> NDArray[np.int64]:
    """The same shuffled folds every time, so that a file always gives one answer."""
    return np.random.default_rng(0).permutation(rows) % min(FOLDS, rows)


def compute_lasso_path(data: Factorization, sigma: float, d: int) -> Lasso:
    """`d` is the number of candidate columns that λ* must allow for."""
    n = data.rows
    unit = data.scales[-1] / np.sqrt(n)  # the solver sees a response of norm √n too
    star = float(riskcore.lasso_lambda(n, d, sigma, DELTA)) / unit
    largest = max(np.abs(data.compact[:, -1] @ data.compact[:, :-1]).max(), 1e-8)
    depth = 1e-3 if data.rank < n - 1 else 1e-2
    grid = largest * np.geomspace(1, depth, _PATH_STEP_COUNT)
    lambdas = np.union1d(grid[: _count_path_steps(data.compact, grid)], star)[::-1]

    slopes = _compute_path(data.compact, 1, lambdas)
    cv_error = _cross_validate(data.columns, lambdas) * unit**2
    return Lasso(
        lambdas * unit,
        slopes * unit,
        *data.unscale_coefficients(slopes),
        cv_error=cv_error,
        folds=min(FOLDS, n),
        star=int(np.flatnonzero(lambdas == star)[0]),
        cross_validated=int(cv_error.argmin()),
    )


def _count_path_steps(block: FloatArray, grid: FloatArray) -> int:
    if min(block.shape) > _MAX_ACTIVE_COLUMNS:
        for steps in range(4, len(grid), 4):
            if np.count_nonzero(_compute_path(block, 1, grid[:steps])[-1]) > _MAX_ACTIVE_COLUMNS:
                return steps
    return len(grid)


def _compute_path(block: FloatArray, fraction: float, lambdas: FloatArray) -> FloatArray:
    """The path for [X y] whose inner products are those of `fraction` of the rows, divided by n."""
    scaled = block * np.sqrt(len(block) / fraction)
    return riskcore.lasso_path(scaled[:, :-1], scaled[:, -1], lambdas).coefficients()


def _cross_validate(columns: FloatArray, lambdas: FloatArray) -> FloatArray:
    """Each fold is reduced once to a triangle of [1 X y], so long data costs one more pass."""
    n = len(columns)
    fold = assign_folds(n)
    counts = np.bincount(fold)
    blocks = [np.column_stack([np.ones(size), columns[fold == k]]) for k, size in enumerate(counts)]
    blocks = [linalg.qr(b, mode="raw")[1] if len(b) > b.shape[1] else b for b in blocks]
    error = np.zeros(len(lambdas))
    for k, held_out in enumerate(blocks):
        training = np.vstack(blocks[:k] + blocks[k + 1 :])
        ones, rest = training[:, 0], training[:, 1:]
        means = ones @ rest / (n - counts[k])
        slopes = _compute_path(rest - np.outer(ones, means), 1 - counts[k] / n, lambdas)
        centred = held_out[:, 1:] - np.outer(held_out[:, 0], means)
        error += np.sum((centred[:, -1:] - centred[:, :-1] @ slopes.T) ** 2, axis=0)
    return error
