"""Roots of smooth equations, many at once.

SciPy's `elementwise.find_root` spends 0.3 ms on each iteration and cannot use a starting point.
Nested in the search for the best penalty, that is many times the cost of the formulas.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskcore.typing import FloatArray

_FIRST_STEP = 0.01
# The secant method's relative error is about the product of its last two steps in log x.
_TOLERANCE = 1e-15
_MAX_ITERATIONS = 200


def find_ratio_root(
    ratio: Callable[..., FloatArray],
    low: ArrayLike,
    start: ArrayLike,
    high: ArrayLike,
    *args: NDArray[Any],
) -> FloatArray:
    """Find the x in [`low`, `high`] at which `ratio(x, *args)` crosses 1 from above.

    This is the secant method on log ratio against log x. It bisects when a step would leave the
    bracket or is not shrinking. A NaN counts as below 1. Arguments that are scalars stay so.
    """
    shape = np.broadcast(low, start, high, *args).shape
    low, x, high = (np.full(shape, np.log(each)).ravel() for each in (low, start, high))
    args = tuple(np.broadcast_to(a, shape).ravel() if a.ndim else a for a in args)
    roots, unsolved = np.empty(x.size), np.arange(x.size)
    x = np.minimum(np.maximum(x, low), high)
    last_y, last_step, earlier_step = np.full((3, x.size), np.inf)
    for count in range(_MAX_ITERATIONS):
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            y = np.log(np.minimum(np.maximum(ratio(np.exp(x), *args), 1e-300), 1e300))
            step = last_step * y / (last_y - y) if count else np.copysign(_FIRST_STEP, y)
        low, high = np.where(y > 0, x, low), np.where(y > 0, high, x)
        accepted = (low <= x + step) & (x + step <= high) & (abs(step) <= 2 * abs(earlier_step) / 3)
        step = np.where(y == 0, 0, np.where(accepted, step, (low + high) / 2 - x))
        x = roots[unsolved] = x + step
        unconverged = abs(step) * np.minimum(abs(last_step), 1) > _TOLERANCE
        if not unconverged.any():
            return np.exp(roots).reshape(shape)[()]
        last_y, last_step, earlier_step = y, step, last_step
        if not unconverged.all():
            state = unsolved, x, low, high, last_y, last_step, earlier_step
            unsolved, x, low, high, last_y, last_step, earlier_step = (
                a[unconverged] for a in state
            )
            args = tuple(a[unconverged] if a.ndim else a for a in args)
    raise ArithmeticError("the search for a root did not converge")
