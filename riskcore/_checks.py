"""Argument validation. Every failure is a ValueError that names the argument."""

import inspect
from collections.abc import Callable, Collection
from functools import wraps
from itertools import combinations
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from riskcore.typing import BoolArray, FloatArray

EPSILON = float(np.finfo(np.float64).eps)
_MAX_EXACT_INTEGER = 2**53
_FLOAT_TYPES = (float, np.float64)
_NON_REAL_TYPES = (np.datetime64, np.timedelta64, np.complexfloating)


def _has_masked_entry(value: object) -> bool:
    """Return whether `value`, or an array nested in its lists and tuples, has a masked entry."""
    if isinstance(value, np.ma.MaskedArray):
        return bool(np.ma.is_masked(value))
    if isinstance(value, list | tuple) and not set(map(type, value)) <= {float, int}:
        return any(map(_has_masked_entry, value))
    return False


def check_unmasked(name: str, value: object) -> None:
    """Reject masked entries, whose hidden values `np.asarray` would expose as data."""
    if _has_masked_entry(value):
        raise ValueError(f"{name} must have no masked entries; remove or fill them first")


def convert_to_float(name: str, value: ArrayLike, valid_range: str = "numeric") -> FloatArray:
    """Convert `value` to float64, rejecting anything that the conversion would misread."""
    if type(value) is np.ndarray and value.dtype == np.float64:
        return value
    check_unmasked(name, value)
    try:
        array = np.asarray(value)
        # NumPy would cast dates and durations to tick counts, and NaT to −2⁶³.
        if array.dtype.kind in "cmMV" or (
            array.dtype.kind == "O" and any(isinstance(x, _NON_REAL_TYPES) for x in array.flat)
        ):
            raise TypeError
        return array.astype(np.float64, copy=False)
    except OverflowError:
        raise ValueError(f"{name} must be {valid_range}; got an integer beyond float64") from None
    except TypeError, ValueError:
        raise ValueError(f"{name} must be {valid_range}; got {value!r:.60}") from None


def check_array(
    name: str, value: ArrayLike, valid_range: str, is_valid: Callable[[FloatArray], BoolArray]
) -> FloatArray:
    """Convert `value` to float64 and require `is_valid`, which `valid_range` describes."""
    if type(value) in _FLOAT_TYPES and is_valid(value):  # type: ignore[arg-type]
        return np.array(value)  # a plain float needs no conversion checks
    array = convert_to_float(name, value, valid_range)
    valid = is_valid(array)
    if not valid.all():
        raise ValueError(f"{name} must be {valid_range}; got {array[~valid].flat[0]:g}")
    return array


def check_finite(name: str, value: ArrayLike) -> FloatArray:
    return check_array(name, value, "finite", np.isfinite)


def check_lower_bound(name: str, value: ArrayLike, low: float) -> FloatArray:
    return check_array(name, value, f"finite and ≥ {low:g}", lambda x: (x >= low) & (x < np.inf))


def check_nonnegative(name: str, value: ArrayLike) -> FloatArray:
    return check_lower_bound(name, value, 0)


def check_positive(name: str, value: ArrayLike) -> FloatArray:
    return check_array(name, value, "finite and > 0", lambda x: (x > 0) & (x < np.inf))


def check_probability(name: str, value: ArrayLike) -> FloatArray:
    return check_array(name, value, "strictly between 0 and 1", lambda x: (x > 0) & (x < 1))


def check_real(name: str, value: ArrayLike) -> FloatArray:
    return check_array(name, value, "a real number", lambda x: ~np.isnan(x))


def check_degrees_of_freedom(df: ArrayLike) -> FloatArray:
    return check_array("df", df, "≥ 1, or inf when σ is known", lambda x: x >= 1)


def check_scalar(name: str, value: FloatArray) -> float:
    if value.ndim:
        raise ValueError(f"{name} must be one number; got shape {value.shape}")
    return float(value)


def check_integer(name: str, value: ArrayLike) -> int:
    """Convert a whole number of any numeric type, such as 1e4, to an int."""
    if type(value) is int and abs(value) <= _MAX_EXACT_INTEGER:
        return value
    valid_range = "a whole number up to 2⁵³"
    array = check_array(
        name, value, valid_range, lambda x: (abs(x) <= _MAX_EXACT_INTEGER) & (x == np.floor(x))
    )
    return int(check_scalar(name, array))


def check_count(name: str, value: ArrayLike, low: int) -> int:
    if (count := check_integer(name, value)) < low:
        raise ValueError(f"{name} must be a whole number ≥ {low}; got {count}")
    return count


def check_seed(seed: Any) -> int:
    """Convert `seed` to a nonnegative int. An integer of any size is kept exactly."""
    if isinstance(seed, Integral) and not isinstance(seed, np.timedelta64) and int(seed) >= 0:
        return int(seed)
    return check_count("seed", seed, 0)


def check_upper_bound(name: str, value: FloatArray, limit_name: str, limit: FloatArray) -> None:
    if (value > limit).any():
        raise ValueError(f"{name} must be at most {limit_name}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r:.60}")


def check_same_labels(**arguments: tuple[object, int]) -> None:
    """Require equal pandas labels on axes that are paired by position.

    Each keyword is an argument's name, with its value and the paired axis:
    ``check_same_labels(X=(X, 0), y=(y, -1))``. Values without that axis or without labels are
    ignored, and unequal lengths are left to the shape checks.
    """
    labels = {}
    for name, (value, axis) in arguments.items():
        axes = getattr(value, "axes", ())
        if -len(axes) <= axis < len(axes):
            labels[name] = axes[axis]
    for (name, index), (other_name, other_index) in combinations(labels.items(), 2):
        if len(index) == len(other_index) and not index.equals(other_index):
            raise ValueError(
                f"{other_name} must have the same index as {name}, in the same order; "
                f"reindex {other_name}, or pass {other_name}.to_numpy() to pair them by position"
            )


def require_same_labels[**Parameters, Result](
    function: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Apply `check_same_labels` to a function whose arguments all broadcast together."""

    @wraps(function)
    def call_checked(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        if sum(hasattr(value, "axes") for value in (*args, *kwargs.values())) > 1:
            arguments = inspect.signature(function).bind(*args, **kwargs).arguments
            for axis in (-1, -2):
                check_same_labels(**{name: (value, axis) for name, value in arguments.items()})
        return function(*args, **kwargs)

    return call_checked


def convert_design_matrix(X: ArrayLike) -> FloatArray:
    """Convert X and check its shape. The caller must check that it is finite."""
    design = convert_to_float("X", X, "finite")
    if design.ndim != 2 or len(design) == 0:
        raise ValueError(f"X must have shape (n, columns) with n ≥ 1; got {design.shape}")
    return design


def check_design_matrix(X: ArrayLike) -> FloatArray:
    return check_finite("X", convert_design_matrix(X))


def check_responses(y: ArrayLike, n: int) -> FloatArray:
    response = check_finite("y", y)
    if response.ndim not in (1, 2) or response.shape[-1] != n:
        raise ValueError(f"y must have shape ({n},) or (replicates, {n}); got {response.shape}")
    return response


def check_range(name: str, value: ArrayLike, low: float, high: float) -> FloatArray:
    return check_array(name, value, f"from {low:g} to {high:g}", lambda x: (x >= low) & (x <= high))
