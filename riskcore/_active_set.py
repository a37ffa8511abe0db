"""The active columns, their signed coefficients, and an updated Cholesky factor.

Both the lasso and the compatibility constant minimise a quadratic with Hessian H = RᵀR over
coefficients of fixed sign, and in both the minimiser is H⁻¹(a·b₀ + b·b₁) for two fixed vectors.
So R⁻ᵀb₀ and R⁻ᵀb₁ are updated with R: adding a column, removing one and solving each cost O(size²).
"""

from typing import NamedTuple

import numpy as np

from riskcore._compile import jit_function
from riskcore.typing import FloatArray, IntArray

# H's diagonal is raised by this fraction, just above rounding error, so that R exists for dependent
# columns too. A step then follows their null direction until one coefficient reaches 0.
RIDGE = 1e-14
# A squared pivot below this fraction of its diagonal entry marks a nearly dependent column.
WEAK_PIVOT = 1e-6


class ActiveSet(NamedTuple):
    size: IntArray  # one element: how many leading entries of the rest are in use
    column: IntArray
    sign: FloatArray
    value: FloatArray  # each is 0 or has its sign
    factor: FloatArray  # R, upper triangular
    first: FloatArray  # R⁻ᵀb₀
    second: FloatArray  # R⁻ᵀb₁
    work: FloatArray
    column_sign: FloatArray  # by column of the problem: its sign if active, else 0


def count_max_active(column_count: int, rank: int) -> int:
    """Return the capacity. It exceeds `rank` because a column is added before one is removed."""
    return min(column_count, rank + rank // 4 + 8)


def make_active_set(column_count: int, rank: int) -> ActiveSet:
    capacity = count_max_active(column_count, rank)
    return ActiveSet(
        size=np.zeros(1, np.int64),
        column=np.zeros(capacity, np.int64),
        sign=np.zeros(capacity),
        value=np.zeros(capacity),
        factor=np.empty((capacity, capacity)),
        first=np.zeros(capacity),
        second=np.zeros(capacity),
        work=np.zeros(capacity),
        column_sign=np.zeros(column_count),
    )


@jit_function
def clear_active_set(active: ActiveSet) -> None:
    for a in range(active.size[0]):
        active.column_sign[active.column[a]] = 0.0
    active.size[0] = 0


@jit_function
def compute_dot(left: FloatArray, right: FloatArray, size: int) -> float:
    total = 0.0
    for i in range(size):
        total += left[i] * right[i]
    return total


@jit_function
def solve_transposed(factor: FloatArray, x: FloatArray, size: int) -> None:
    """x ← R⁻ᵀx, four rows of R at a time."""
    for a in range(0, size, 4):
        end = min(a + 4, size)
        for b in range(a, end):
            left = x[b]
            for c in range(a, b):
                left -= factor[c, b] * x[c]
            x[b] = left / factor[b, b]
        if end < size:
            r0, r1 = factor[a, end:], factor[a + 1, end:]
            r2, r3 = factor[a + 2, end:], factor[a + 3, end:]
            x0, x1, x2, x3, rest = x[a], x[a + 1], x[a + 2], x[a + 3], x[end:]
            for i in range(size - end):
                rest[i] -= x0 * r0[i] + x1 * r1[i] + x2 * r2[i] + x3 * r3[i]


@jit_function
def solve_upper(factor: FloatArray, x: FloatArray, size: int) -> None:
    """x ← R⁻¹x, four rows of R at a time."""
    for end in range(size, 3, -4):
        a, b, c, e = end - 4, end - 3, end - 2, end - 1
        r0, r1, r2, r3 = factor[a, end:], factor[b, end:], factor[c, end:], factor[e, end:]
        x0, x1, x2, x3, solved = x[a], x[b], x[c], x[e], x[end:]
        for i in range(size - end):
            x0 -= r0[i] * solved[i]
            x1 -= r1[i] * solved[i]
            x2 -= r2[i] * solved[i]
            x3 -= r3[i] * solved[i]
        x3 = x3 / factor[e, e]
        x2 = (x2 - factor[c, e] * x3) / factor[c, c]
        x1 = (x1 - factor[b, e] * x3 - factor[b, c] * x2) / factor[b, b]
        x0 = (x0 - factor[a, e] * x3 - factor[a, c] * x2 - factor[a, b] * x1) / factor[a, a]
        x[a], x[b], x[c], x[e] = x0, x1, x2, x3
    for a in range(size % 4 - 1, -1, -1):
        x[a] = (x[a] - compute_dot(factor[a, a + 1 :], x[a + 1 :], size - a - 1)) / factor[a, a]


@jit_function
def compute_squared_pivot(active: ActiveSet, diagonal: float) -> float:
    """Turn a new column of H, in `work`, into its column of R, and return the squared pivot."""
    solve_transposed(active.factor, active.work, active.size[0])
    left = diagonal - compute_dot(active.work, active.work, active.size[0])
    return max(left + RIDGE * diagonal, RIDGE * diagonal)


@jit_function
def add_column(
    active: ActiveSet, column: int, sign: float, pivot: float, b0: float, b1: float
) -> None:
    """Append the column that `compute_squared_pivot` has just prepared, with coefficient 0."""
    size = active.size[0]
    for a in range(size):
        active.factor[a, size] = active.work[a]
    active.factor[size, size] = pivot
    active.first[size] = (b0 - compute_dot(active.work, active.first, size)) / pivot
    active.second[size] = (b1 - compute_dot(active.work, active.second, size)) / pivot
    active.column[size], active.sign[size], active.value[size] = column, sign, 0.0
    active.column_sign[column] = sign
    active.size[0] = size + 1


@jit_function
def remove_column(active: ActiveSet, position: int) -> None:
    """Delete one column of R and make it triangular again by Givens rotations."""
    size = active.size[0] - 1
    active.size[0] = size
    active.column_sign[active.column[position]] = 0.0
    for a in range(size + 1):
        row = active.factor[a, max(position, a - 1) :]
        for i in range(size - max(position, a - 1)):
            row[i] = row[i + 1]
    for a in range(position, size):
        active.column[a] = active.column[a + 1]
        active.sign[a], active.value[a] = active.sign[a + 1], active.value[a + 1]
        upper, lower = active.factor[a, a:], active.factor[a + 1, a:]
        length = np.sqrt(upper[0] * upper[0] + lower[0] * lower[0])
        cos, sin = upper[0] / length, lower[0] / length
        for i in range(size - a):
            upper[i], lower[i] = cos * upper[i] + sin * lower[i], cos * lower[i] - sin * upper[i]
        for x in (active.first, active.second):
            x[a], x[a + 1] = cos * x[a] + sin * x[a + 1], cos * x[a + 1] - sin * x[a]


@jit_function
def step_towards_minimiser(active: ActiveSet, weight0: float, weight1: float) -> bool:
    """Step towards H⁻¹(weight0·b₀ + weight1·b₁), and return whether it was reached.

    If a coefficient would change sign first, stop where it is 0 and remove its column.
    """
    size, value, target = active.size[0], active.value, active.work
    for a in range(size):
        target[a] = weight0 * active.first[a] + weight1 * active.second[a]
    solve_upper(active.factor, target, size)
    step, blocking = 2.0, -1
    for a in range(size):
        if target[a] * active.sign[a] < 0:
            crossing = value[a] / (value[a] - target[a])
            if crossing <= step:
                step, blocking = crossing, a
    if blocking < 0:
        for a in range(size):
            value[a] = target[a]
        return True
    for a in range(size):
        moved = value[a] + step * (target[a] - value[a])
        value[a] = moved if moved * active.sign[a] > 0 else 0.0
    remove_column(active, blocking)
    return False


@jit_function
def subtract_fit(start: FloatArray, gram: FloatArray, active: ActiveSet, out: FloatArray) -> None:
    """out ← start − Gθ, four rows of G at a time to save loads and stores of `out`."""
    size, column, value = active.size[0], active.column, active.value
    for j in range(len(out)):
        out[j] = start[j]
    for a in range(0, size - 3, 4):
        g0, g1 = gram[column[a]], gram[column[a + 1]]
        g2, g3 = gram[column[a + 2]], gram[column[a + 3]]
        v0, v1, v2, v3 = value[a], value[a + 1], value[a + 2], value[a + 3]
        for j in range(len(out)):
            out[j] -= v0 * g0[j] + v1 * g1[j] + v2 * g2[j] + v3 * g3[j]
    for a in range(size - size % 4, size):
        g0, v0 = gram[column[a]], value[a]
        for j in range(len(out)):
            out[j] -= v0 * g0[j]
