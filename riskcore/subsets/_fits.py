"""Compiled updates of the two least squares fits that a node of the search keeps.

The *forward* fit has the columns a node forces in, and grows by one column a level. The
*backward* fit has every column not yet excluded, and shrinks by one a level. Dropping a column
is the same elimination as adding one, done on the inverse of the Gram matrix.

Each pivot has two forms. One takes a Cholesky step on the Gram matrix. The other projects the
columns themselves (modified Gram–Schmidt), which is slower and keeps twice as many digits.
"""

from typing import Any, NamedTuple

import numpy as np

from riskcore._compile import jit_function, jit_inline
from riskcore.subsets._simd import LANES, load, store
from riskcore.typing import FloatArray, IntArray


class Fit(NamedTuple):
    """A stack of fits. Level 0 is the root, and each further level has one more pivot."""

    sse: FloatArray  # (levels,)
    sse_after: FloatArray  # (levels, p) the SSE if each column were the next pivot
    cross: FloatArray  # (levels, p) forward: column·residual; backward: coefficient
    norm: FloatArray  # (levels, p) squared norm of each residualised column or its dual
    gram: FloatArray  # (p, p) the Gram matrix or its inverse; empty in the projecting form
    cholesky: FloatArray  # (levels, p)
    vectors: FloatArray  # (levels, p + 1, length) projecting form; the last is the residual
    nullity: int  # leading entries of a dual vector that are coordinates in the null space
    zero_tolerance: float  # a squared norm below this is rounding error
    sign: float  # the effect of a pivot on SSE: −1 forward, and +1 less a safety margin backward


@jit_inline
def score_pivots(fit: Fit, level: int) -> None:
    sse, sign = fit.sse[level], fit.sign
    cross, norm, sse_after = fit.cross[level], fit.norm[level], fit.sse_after[level]
    for i in range(len(cross)):
        sse_after[i] = sse + sign * (cross[i] * cross[i] / norm[i])


@jit_inline
def store_pivot_block(fit: Fit, level: int, start: int, row: Any, shift: float, sse: float) -> None:
    """Store one block of a Cholesky row, and the same block of the next level."""
    cross = load(fit.cross, level, start) - row * shift
    norm = load(fit.norm, level, start) - row * row
    store(fit.cholesky, level, start, row)
    store(fit.cross, level + 1, start, cross)
    store(fit.norm, level + 1, start, norm)
    store(fit.sse_after, level + 1, start, cross * cross / norm * fit.sign + sse)


@jit_inline
def apply_cholesky_pivot(fit: Fit, level: int, column: int) -> None:
    """Eliminate a column by one left-looking Cholesky step.

    The loops run over all columns, a block at a time, which is faster than gathering the free.
    """
    scale = 1 / np.sqrt(fit.norm[level, column])
    shift = fit.cross[level, column] * scale
    sse = fit.sse[level + 1] = fit.sse_after[level, column]
    gram, cholesky, start = fit.gram, fit.cholesky, 0
    while start + 4 * LANES <= gram.shape[1]:  # four accumulators hide the latency of each
        start1, start2, start3 = start + LANES, start + 2 * LANES, start + 3 * LANES
        row0, row1 = load(gram, column, start), load(gram, column, start1)
        row2, row3 = load(gram, column, start2), load(gram, column, start3)
        for q in range(level):
            multiplier = cholesky[q, np.uint64(column)]
            row0 = row0 - load(cholesky, q, start) * multiplier
            row1 = row1 - load(cholesky, q, start1) * multiplier
            row2 = row2 - load(cholesky, q, start2) * multiplier
            row3 = row3 - load(cholesky, q, start3) * multiplier
        store_pivot_block(fit, level, start, row0 * scale, shift, sse)
        store_pivot_block(fit, level, start1, row1 * scale, shift, sse)
        store_pivot_block(fit, level, start2, row2 * scale, shift, sse)
        store_pivot_block(fit, level, start3, row3 * scale, shift, sse)
        start += 4 * LANES
    while start < gram.shape[1]:
        row0 = load(gram, column, start)
        for q in range(level):
            row0 = row0 - load(cholesky, q, start) * cholesky[q, np.uint64(column)]
        store_pivot_block(fit, level, start, row0 * scale, shift, sse)
        start += LANES


@jit_inline
def compute_dot(a: FloatArray, b: FloatArray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@jit_inline
def subtract_scaled(
    source: FloatArray, multiplier: float, pivot: FloatArray, out: FloatArray
) -> None:
    for i in range(len(out)):
        out[i] = source[i] - multiplier * pivot[i]


@jit_function
def score_additions(fit: Fit, level: int, free: IntArray, full_sse: float) -> None:
    """The projecting form of `score_pivots` for the forward fit. A redundant column scores ∞."""
    vectors = fit.vectors[level]
    residual = vectors[-1]
    residual_sse = compute_dot(residual, residual)
    fit.sse[level] = full_sse + residual_sse
    for j in free:
        vector = vectors[j]
        norm, cross = compute_dot(vector, vector), compute_dot(vector, residual)
        after = residual_sse - cross * cross / norm
        if norm <= fit.zero_tolerance:
            after = np.inf
        elif (
            after < 1e-3 * residual_sse
        ):  # the subtraction cancelled, so sum the squares themselves
            after = 0.0
            for i in range(len(vector)):
                after += (residual[i] - cross / norm * vector[i]) ** 2
        fit.norm[level, j], fit.cross[level, j] = norm, cross
        fit.sse_after[level, j] = full_sse + after


@jit_function
def add_by_projection(fit: Fit, level: int, column: int, free: IntArray, full_sse: float) -> None:
    old, new = fit.vectors[level], fit.vectors[level + 1]
    pivot, norm = old[column], fit.norm[level, column]
    subtract_scaled(old[-1], fit.cross[level, column] / norm, pivot, new[-1])
    for j in free:
        subtract_scaled(old[j], compute_dot(old[j], pivot) / norm, pivot, new[j])
    score_additions(fit, level + 1, free, full_sse)


@jit_function
def drop_by_projection(fit: Fit, level: int, column: int, free: IntArray) -> None:
    """Drop a column from the backward fit.

    While a column depends on the others, its dual vector has a part in the null space and its
    norm is ∞. Dropping it then leaves SSE unchanged and removes one dimension of that space.
    """
    old, new, nullity = fit.vectors[level], fit.vectors[level + 1], fit.nullity
    pivot = old[column]
    leading = pivot[:nullity] if fit.norm[level, column] == np.inf else pivot
    length = compute_dot(leading, leading)
    for j in free:
        vector = new[j]
        multiplier = compute_dot(leading, old[j]) / length
        subtract_scaled(old[j], multiplier, pivot, vector)
        fit.cross[level + 1, j] = fit.cross[level, j] - multiplier * fit.cross[level, column]
        null, original = vector[:nullity], fit.vectors[0, j, :nullity]
        if compute_dot(null, null) > fit.zero_tolerance * compute_dot(original, original):
            fit.norm[level + 1, j] = np.inf
        else:
            for i in range(nullity):
                null[i] = 0.0
            fit.norm[level + 1, j] = compute_dot(vector, vector)
    fit.sse[level + 1] = fit.sse_after[level, column]
    score_pivots(fit, level + 1)
