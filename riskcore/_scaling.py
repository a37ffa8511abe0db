"""Exact rescaling by powers of 2, so that the solvers work in any units."""

from typing import NamedTuple

import numpy as np

from riskcore._checks import check_finite
from riskcore.typing import FloatArray

_MIN_RMS, _MAX_RMS = 1e-60, 1e60  # products of squares must stay in float64's range


class ScaledMatrix(NamedTuple):
    """The original matrix is `values`·2^`exponent`."""

    values: FloatArray
    column_rms: FloatArray
    exponent: int


def _compute_rms_in_range(matrix: FloatArray) -> FloatArray | None:
    """Compute each column's rms, or return None if a nonzero column's is out of range."""
    with np.errstate(over="ignore", under="ignore"):
        rms: FloatArray = np.sqrt(np.einsum("ij,ij->j", matrix, matrix) / len(matrix))
    return rms if (rms <= _MAX_RMS).all() and not matrix[:, rms < _MIN_RMS].any() else None


def scale_matrix(name: str, matrix: FloatArray) -> ScaledMatrix:
    """Check that `matrix` is finite, and rescale it if a column's rms is out of range.

    A matrix in range, the usual case, is read once and not copied.
    """
    if (rms := _compute_rms_in_range(matrix)) is not None:
        return ScaledMatrix(matrix, rms, 0)
    peaks = np.abs(check_finite(name, matrix)).max(axis=0)
    exponents = np.frexp(peaks[peaks > 0])[1]
    exponent = int(exponents.min() + exponents.max()) // 2
    with np.errstate(over="ignore"):
        matrix = np.ldexp(matrix, -exponent)
    if (rms := _compute_rms_in_range(matrix)) is None:
        raise ValueError(f"{name} must not mix variables whose scales are over 1e110 apart")
    return ScaledMatrix(matrix, rms, exponent)
