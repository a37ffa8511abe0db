"""One sign pattern, solved exactly: Wolfe's nearest-point method with two simplices.

Minimise ΔᵀGΔ subject to gⱼΔⱼ ≥ 0 on the support, gᵀΔ_S = 1 and ‖Δ_{Sᶜ}‖₁ = α. The last column
of G is zero and takes up the slack in α. Adding the squares of both constraints to the objective
changes it by a constant, and makes its Hessian H positive definite on the active columns.
"""

from typing import NamedTuple

import numpy as np

from riskcore._active_set import (
    RIDGE,
    WEAK_PIVOT,
    ActiveSet,
    add_column,
    clear_active_set,
    compute_dot,
    compute_squared_pivot,
    make_active_set,
    step_towards_minimiser,
    subtract_fit,
)
from riskcore._compile import jit_entry_point, jit_function
from riskcore._entry_queue import EntryQueue, make_entry_queue, push_violator
from riskcore.typing import FloatArray

TOLERANCE = 1e-10
ROUNDING_TOLERANCE = 1e-15


class Face(NamedTuple):
    gram: FloatArray
    signs: FloatArray  # g
    alpha: float
    weight: float  # of the squared constraints in H


@jit_function
def try_add_column(face: Face, active: ActiveSet, j: int, sign: float, may_be_weak: bool) -> bool:
    """Add column j if possible, and return whether its pivot was weak."""
    if active.size[0] == len(active.column):
        return True
    in_support = j < len(face.signs)
    for a in range(active.size[0]):
        active.work[a] = face.gram[j, active.column[a]]
        if (active.column[a] < len(face.signs)) == in_support:
            active.work[a] += face.weight * sign * active.sign[a]
    diagonal = face.gram[j, j] + face.weight
    left = compute_squared_pivot(active, diagonal)
    weak = bool(left < WEAK_PIVOT * diagonal)
    if may_be_weak or not weak:
        add_column(active, j, sign, np.sqrt(left), sign * in_support, sign * (not in_support))
    return weak


@jit_function
def minimise_on_active_set(face: Face, active: ActiveSet) -> None:
    """Move to the minimiser over the active columns, removing those that reach 0."""
    while True:
        size, first, second = active.size[0], active.first, active.second
        p, q, r = (
            compute_dot(first, first, size),
            compute_dot(first, second, size),
            compute_dot(second, second, size),
        )
        determinant = p * r - q * q
        if step_towards_minimiser(
            active, (r - q * face.alpha) / determinant, (p * face.alpha - q) / determinant
        ):
            return


@jit_function
def queue_violators(
    face: Face, active: ActiveSet, negative_gradient: FloatArray, queue: EntryQueue
) -> None:
    """Queue the columns along which the objective decreases faster than along active ones."""
    s = len(face.signs)
    for j in range(len(negative_gradient)):
        negative_gradient[j] = 0.0
    subtract_fit(negative_gradient, face.gram, active, negative_gradient)
    inside, outside = 0.0, 0.0
    for a in range(active.size[0]):
        j = active.column[a]
        if j < s:
            inside += active.value[a] * negative_gradient[j]
        else:
            outside += active.value[a] * negative_gradient[j] / face.alpha
    objective = -inside - face.alpha * outside
    queue.size[0] = 0
    if not objective > ROUNDING_TOLERANCE * face.weight:
        return
    for j in range(len(negative_gradient)):
        violation = (
            face.signs[j] * negative_gradient[j] - inside
            if j < s
            else abs(negative_gradient[j]) - outside
        )
        if (
            active.column_sign[j] == 0
            and violation > TOLERANCE * objective + 10 * RIDGE * face.weight
        ):
            push_violator(queue, j, violation)


@jit_entry_point
def solve_face(
    face: Face, active: ActiveSet, negative_gradient: FloatArray, queue: EntryQueue
) -> None:
    s = len(face.signs)
    clear_active_set(active)
    try_add_column(face, active, 0, face.signs[0], True)
    try_add_column(face, active, len(negative_gradient) - 1, 1.0, True)
    active.value[0], active.value[1] = face.signs[0], face.alpha
    for _ in range(100 + 10 * len(active.column)):
        minimise_on_active_set(face, active)
        queue_violators(face, active, negative_gradient, queue)
        if queue.size[0] == 0:
            return
        for index in range(queue.size[0]):
            j = queue.column[index]
            sign = face.signs[j] if j < s else (-1.0 if negative_gradient[j] < 0 else 1.0)
            if try_add_column(face, active, j, sign, index == 0) and index == 0:
                break


class FaceSolver:
    def __init__(self, gram: FloatArray, n: int, s: int, alpha: float) -> None:
        self.d = len(gram)
        self.column_count = (
            self.d if alpha else s
        )  # at α = 0 only the slack lies outside the support
        self.gram = np.pad(gram[: self.column_count, : self.column_count], (0, 1))
        self.alpha = alpha or 1.0
        self.weight = float(gram.diagonal()[:s].min())
        self.active = make_active_set(self.column_count + 1, n + 2)
        self.queue = make_entry_queue(16)

    def solve(self, signs: FloatArray) -> FloatArray:
        face = Face(self.gram, signs, self.alpha, self.weight)
        solve_face(face, self.active, np.empty(self.column_count + 1), self.queue)
        size = self.active.size[0]
        direction = np.zeros(self.d + 1)
        direction[self.active.column[:size]] = self.active.value[:size]
        direction[self.column_count] = 0
        return direction[:-1]
