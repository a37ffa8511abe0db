"""Approximate minimisers of ΔᵀGΔ over a set, many at once, by ADMM.

Nothing here needs to converge: its results are only witnesses, starting points and upper bounds.
"""

import numpy as np
from scipy import linalg

from riskcore.compatibility._cone import Cone
from riskcore.typing import FloatArray

OVER_RELAXATION = 1.7


class Resolvent:
    """Multiplies rows by ρ(G + ρI)⁻¹, which damps the directions of high curvature."""

    def __init__(self, cone: Cone, shift: float) -> None:
        self.shift = shift
        self.is_wide = 2 * cone.n < cone.d
        if self.is_wide:  # Woodbury's identity leaves an n×n system
            X = cone.X[:, cone.order]
            lower = np.linalg.cholesky(X @ X.T + cone.n * shift * np.eye(cone.n))
            self.matrix = linalg.solve_triangular(lower, X, lower=True, check_finite=False)
        else:
            shifted = cone.gram / shift + np.eye(cone.d)
            self.matrix = linalg.inv(shifted, assume_a="pos", check_finite=False)

    def __call__(self, rows: FloatArray) -> FloatArray:
        product: FloatArray = rows @ self.matrix.T
        return rows - product @ self.matrix if self.is_wide else product


def find_threshold(rows: FloatArray, total: float | FloatArray, slope: float = 0) -> FloatArray:
    """Find, for each row v, the τ at which Σ(vᵢ − τ)₊ = total + slope·τ."""
    sums = np.cumsum(np.sort(rows, axis=1)[:, ::-1], axis=1)
    levels = (sums - total) / (np.arange(1, rows.shape[1] + 1) + slope)
    highest: FloatArray = levels.max(axis=1, keepdims=True, initial=-np.inf)
    return highest


def project_onto_faces(cone: Cone, rows: FloatArray, signs: FloatArray) -> FloatArray:
    """Project onto the set with the given signs on S, ‖Δ_S‖₁ = 1 and ‖Δ_{Sᶜ}‖₁ ≤ α."""
    inside, outside = signs * rows[:, : cone.s], rows[:, cone.s :]
    cut = np.maximum(find_threshold(np.abs(outside), cone.alpha), 0)
    inside = signs * np.maximum(inside - find_threshold(inside, 1), 0)
    return np.hstack([inside, outside - np.clip(outside, -cut, cut)])


def project_onto_cone(cone: Cone, rows: FloatArray) -> FloatArray:
    """Project each row onto the cone."""
    inside, outside = rows[:, : cone.s], rows[:, cone.s :]
    budget = cone.alpha * np.abs(inside).sum(axis=1, keepdims=True)
    cut = np.maximum(find_threshold(np.abs(outside), budget, cone.s * cone.alpha**2), 0)
    inside = inside + np.copysign(cone.alpha * cut, inside)
    return np.hstack([inside, outside - np.clip(outside, -cut, cut)])


def iterate_on_faces(
    cone: Cone, resolvent: Resolvent, signs: FloatArray, state: FloatArray, steps: int
) -> tuple[FloatArray, FloatArray]:
    """Advance `state` in place. Returns witnesses w, one for each row of `signs`, and their Gw."""
    for _ in range(steps):
        feasible = project_onto_faces(cone, state, signs)
        reflected = 2 * feasible - state
        witnesses = resolvent(reflected)
        state += OVER_RELAXATION * (witnesses - feasible)
    return witnesses, resolvent.shift * (reflected - witnesses)


def minimise_curvature(
    cone: Cone, resolvent: Resolvent, starts: FloatArray, steps: int
) -> FloatArray:
    """Return the iterate in the cone with the least ΔᵀGΔ/‖Δ‖², over all `starts`."""
    state = starts / np.linalg.norm(starts, axis=1, keepdims=True)
    visited = []
    for step in range(steps + 1):
        feasible = project_onto_cone(cone, state)
        lengths = np.linalg.norm(feasible, axis=1, keepdims=True)
        feasible /= np.where(lengths > 0, lengths, 1)
        if step % 10 == 0:
            visited.append(feasible[np.abs(feasible[:, : cone.s]).any(axis=1)])
        state += resolvent(2 * feasible - state) - feasible
    candidates = np.vstack(visited)
    best: FloatArray = candidates[cone.compute_curvatures(candidates).argmin()]
    return best
