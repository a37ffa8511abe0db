"""Upper bounds on the risk R/σ² of γ_Π for any X. `size` is |η|, the intercept included."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from riskcore._checks import (
    check_array,
    check_lower_bound,
    check_nonnegative,
    check_upper_bound,
    require_same_labels,
)
from riskcore.typing import FloatArray

# A sum whose terms peak later than this has overflowed by then.
_MAX_PEAK_INDEX = 1100
_UNDERFLOW_PENALTY = 1e4  # past this penalty every term underflows, whatever p
_BLOCK_SIZE = 64
_NODES, _WEIGHTS = special.roots_genlaguerre(16, 1)


def _check_size_and_p(size: ArrayLike, p: ArrayLike) -> tuple[FloatArray, FloatArray]:
    size, p = check_lower_bound("size", size, 1), check_lower_bound("p", p, 1)
    check_upper_bound("size", size, "p", p)
    return size, p


@require_same_labels
def quoted_risk_bound(size: ArrayLike, p: ArrayLike, penalty: ArrayLike) -> FloatArray:
    """Compute 2|η|(Π + 1) + 4√2 (Π/(Π − 1))² e^(pξ) √(pξ), with ξ = √Π e^((1 − Π)/2), as quoted.

    As quoted it is false for very large p, where a star design exceeds it. The paper's own
    statement may have more hypotheses. `general_risk_bound` always holds.

    Parameters
    ----------
    size : array_like
        |η|, the size of the true model, including the intercept; from 1 to p.
    p : array_like
        Number of columns, including the intercept.
    penalty : array_like
        Π > 1.

    Returns
    -------
    ndarray or float
        The quoted bound on R/σ², or inf where it overflows.

    Examples
    --------
    >>> round(float(quoted_risk_bound(5, p=100, penalty=20)), 1)
    211.2
    """
    size, p = _check_size_and_p(size, p)
    penalty = check_array("penalty", penalty, "finite and > 1", lambda x: (x > 1) & (x < np.inf))
    p_xi = p * np.sqrt(penalty) * np.exp((1 - penalty) / 2)
    with np.errstate(over="ignore"):
        remainder = 4 * (penalty / (penalty - 1)) ** 2 * np.exp(p_xi) * np.sqrt(2 * p_xi)
    return np.asarray(2 * size * (penalty + 1) + remainder)[()]


def _compute_log_excess(k: FloatArray, cut: FloatArray) -> FloatArray:
    """Compute log E(χ²_k − cut)₊."""
    excess = k * special.chdtrc(k + 2, cut) - cut * special.chdtrc(k, cut)
    far = excess < 1e-20
    result = np.log(np.where(far, 1, excess))
    # Far out, the difference cancels and then underflows, so integrate the tail directly.
    shape, y = k[far] / 2, cut[far] / 2
    rate = y - shape + 1
    v = _NODES / rate[:, None]
    integral = np.exp((shape[:, None] - 1) * (np.log1p(v) - v)) @ _WEIGHTS
    result[far] = np.log(2 * integral / rate**2) + (shape + 1) * np.log(y) - y
    result[far] -= special.gammaln(shape)
    return np.asarray(result)


def _compute_subset_sums(null_count: FloatArray, penalty: FloatArray) -> FloatArray:
    """Compute Σ_k C(null_count, k) E(χ²_k − kΠ/2)₊ elementwise; inf where it overflows."""
    # By Chernoff's bound the terms follow the binomial C(null_count, k)·odds^k.
    half = np.maximum(penalty / 2, 1)
    odds = np.sqrt(half) * np.exp((1 - half) / 2)
    peak = null_count * odds / (1 + odds)
    terms = np.floor(np.minimum(null_count, peak + 10 * np.sqrt(peak) + 12))
    sums = np.where(peak > _MAX_PEAK_INDEX, np.inf, 0)
    finite_rows = np.flatnonzero((peak <= _MAX_PEAK_INDEX) & (penalty < _UNDERFLOW_PENALTY))
    finite_rows = finite_rows[np.argsort(terms[finite_rows])]  # group sums of similar length
    for first in range(0, len(finite_rows), _BLOCK_SIZE):
        rows = finite_rows[first : first + _BLOCK_SIZE]
        k = np.arange(1, terms[rows[-1]] + 1)
        used = k <= terms[rows, None]
        log_choose = np.log(np.where(used, (null_count[rows, None] - k + 1) / k, 1)).cumsum(axis=1)
        row, column = used.nonzero()
        log_terms = log_choose[used] + _compute_log_excess(
            k[column], k[column] * penalty[rows[row]] / 2
        )
        sums[rows] = np.bincount(row, np.exp(log_terms), len(rows))
    return sums


@require_same_labels
def general_risk_bound(size: ArrayLike, p: ArrayLike, penalty: ArrayLike) -> FloatArray:
    """Compute 2(|η| − 1)Π + 2|η| + 4 Σ_k C(p − |η|, k) E(χ²_k − kΠ/2)₊.

    Parameters
    ----------
    size : array_like
        |η|, the size of the true model, including the intercept; from 1 to p.
    p : array_like
        Number of columns, including the intercept.
    penalty : array_like
        Π ≥ 0.

    Returns
    -------
    ndarray or float
        A bound on R/σ² that holds for every X and Π, or inf where it overflows. It is useful for Π
        ≳ 4 log p.

    Examples
    --------
    >>> round(float(general_risk_bound(5, p=100, penalty=20)), 1)
    176.7
    """
    size, p = _check_size_and_p(size, p)
    null_count, penalty = np.broadcast_arrays(p - size, check_nonnegative("penalty", penalty))
    with np.errstate(over="ignore"):
        sums = _compute_subset_sums(null_count.ravel(), penalty.ravel()).reshape(null_count.shape)
        return np.asarray(2 * (size - 1) * penalty + 2 * size + 4 * sums)[()]
