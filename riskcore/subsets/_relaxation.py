"""The compiled perspective relaxation of SSE + λ·size, where λ is the column penalty.

Let D = diag(d) satisfy 0 ≺ D ⪯ G, the Gram matrix of the columns that are not excluded. Take any
coefficients b on those columns, with residual correlations a = Xᵀ(y − Xb). Then

    SSE(b + δ) ≥ SSE(b) + Σ (dⱼδⱼ² − 2aⱼδⱼ),

and minimising each term, with or without column j, bounds every model of the node from below by

    SSE(b) + λ·(included columns) + Σ_free min(λ, (aⱼ + dⱼbⱼ)²/dⱼ) − Σ aⱼ²/dⱼ.

This dual bound is valid for any b. It is largest at the minimiser of the primal problem, which is
convex: least squares with a minimax concave penalty on the free columns.
"""

import numpy as np

from riskcore._compile import jit_function, jit_inline
from riskcore.subsets._simd import LANES, load, store
from riskcore.subsets._state import Relaxation, Tree
from riskcore.typing import FloatArray

MAX_SWEEPS = 50
OVER_RELAXATION = 0.3
EXCLUDED_THRESHOLD = 1e150  # forces a coefficient to zero, and has a finite square


@jit_inline
def set_thresholds(tree: Tree, relaxation: Relaxation, size: int, column_penalty: float) -> None:
    """Encode each column's state in its threshold: 0 if included and √(λd) if free."""
    diagonal = relaxation.diagonal[size]
    for position in range(len(tree.order)):
        j = tree.order[position]
        is_free = position >= tree.first_free[size]
        threshold = np.sqrt(column_penalty * diagonal[j])
        relaxation.thresholds[j] = threshold if is_free else EXCLUDED_THRESHOLD
        relaxation.reciprocals[j] = 1 / diagonal[j] if is_free else 0.0
        relaxation.slopes[j] = 1 / (1 - diagonal[j])
    for level in range(size):
        j = tree.order[tree.first_free[level]]
        relaxation.thresholds[j], relaxation.reciprocals[j] = 0.0, 1 / diagonal[j]


@jit_inline
def sweep_coordinates(relaxation: Relaxation, gram: FloatArray, size: int) -> None:
    """Run one cycle of coordinate descent on the primal problem."""
    coefficients, correlations = relaxation.coefficients[size], relaxation.correlations
    for j in range(len(gram)):
        previous = coefficients[j]
        unpenalised = correlations[size, j] + previous
        shrunk = max(0.0, abs(unpenalised) - relaxation.thresholds[j]) * relaxation.slopes[j]
        updated = np.copysign(min(abs(unpenalised), shrunk), unpenalised)
        extrapolated = updated + OVER_RELAXATION * (updated - previous)
        updated = extrapolated if extrapolated * updated > 0 else updated
        if updated != previous:
            coefficients[j] = updated
            for block in range(gram.shape[1] // LANES):
                start = block * LANES
                change = load(gram, j, start) * (updated - previous)
                store(correlations, size, start, load(correlations, size, start) - change)


@jit_inline
def compute_objectives(relaxation: Relaxation, cross: FloatArray, size: int) -> tuple[float, float]:
    """Return the dual and primal objectives, less the total sum of squares and λ·`size`."""
    coefficients, correlations = relaxation.coefficients[size], relaxation.correlations[size]
    diagonal = relaxation.diagonal[size]
    dual, primal = 0.0, 0.0
    for j in range(len(cross)):
        b, a, d = coefficients[j], correlations[j], diagonal[j]
        threshold, reciprocal = relaxation.thresholds[j], relaxation.reciprocals[j]
        explained, score = b * (cross[j] + a), min(threshold, abs(a + d * b))
        dual += (score * score - a * a) * reciprocal - explained
        clipped = min(abs(b), threshold * reciprocal)
        primal += clipped * (2 * threshold - d * clipped) - explained
    return dual, primal


@jit_function
def solve_relaxation(
    tree: Tree,
    relaxation: Relaxation,
    gram: FloatArray,
    cross: FloatArray,
    total_sse: float,
    size: int,
    column_penalty: float,
) -> tuple[float, int, int]:
    """Iterate until it is clear whether the node at `size` can be pruned.

    Return the dual bound less λ·`size`, the position in `order` of the free column with the
    largest coefficient, and the number of sweeps. The solution is the next level's warm start.
    """
    set_thresholds(tree, relaxation, size, column_penalty)
    target = tree.cutoff[size] - total_sse
    dual, sweep_count = 0.0, 0
    while sweep_count < MAX_SWEEPS:
        sweep_count += 1
        sweep_coordinates(relaxation, gram, size)
        dual, primal = compute_objectives(relaxation, cross, size)
        if dual >= target or primal - dual < min(target - primal, column_penalty):
            break
    coefficients = relaxation.coefficients[size]
    for j in range(len(gram)):
        relaxation.coefficients[size + 1, j] = coefficients[j]
        relaxation.correlations[size + 1, j] = relaxation.correlations[size, j]
        relaxation.diagonal[size + 1, j] = relaxation.diagonal[size, j]
    best, max_magnitude = tree.first_free[size], 0.0
    for position in range(best, len(tree.order)):
        if abs(coefficients[tree.order[position]]) > max_magnitude:
            best, max_magnitude = position, abs(coefficients[tree.order[position]])
    return total_sse + dual, best, sweep_count
