"""The lasso with XᵀX = nI, which is soft thresholding at t = √n λ/σ (Donoho & Johnstone 1994)."""

import numpy as np
from numpy.typing import ArrayLike

from riskcore._checks import check_lower_bound, check_nonnegative, check_real, require_same_labels
from riskcore._normal import clip_signal, compute_interval_probability, compute_tail_moment
from riskcore._roots import find_ratio_root
from riskcore.inflation import compute_coordinatewise_inflation
from riskcore.typing import FloatArray


@require_same_labels
def soft_threshold_risk(w: ArrayLike, threshold: ArrayLike) -> FloatArray:
    """Compute E[(sign(y)(|y| − t)₊ − w)²] for y = w + Z, the lasso's coordinate risk.

    Parameters
    ----------
    w : array_like
        Standardised signal ‖Xᵢ‖βᵢ/σ.
    threshold : array_like
        t = √n λ/σ ≥ 0.

    Returns
    -------
    ndarray or float
        The risk in units of σ². It increases with |w| towards 1 + t².

    Examples
    --------
    >>> float(soft_threshold_risk(100, threshold=2))
    5.0
    """
    t = check_nonnegative("threshold", threshold)
    w = clip_signal(check_real("w", w), t)
    dropped_loss = w * w * compute_interval_probability(w, t)
    return dropped_loss + compute_tail_moment(t - w, t) + compute_tail_moment(t + w, t)


@require_same_labels
def soft_threshold_risk_inflation(p: ArrayLike, threshold: ArrayLike) -> FloatArray:
    """Compute RI = max{1 + (p − 1)·risk(0, t), [1 + (p − 1)(1 + t²)]/p} of soft thresholding.

    Parameters
    ----------
    p : array_like
        Number of orthogonal columns, including the unpenalised intercept; at least 1.
    threshold : array_like
        t ≥ 0.

    Returns
    -------
    ndarray or float
        The risk inflation.

    Examples
    --------
    >>> round(float(soft_threshold_risk_inflation(100, threshold=2)), 2)
    4.96
    """
    t = check_nonnegative("threshold", threshold)
    return compute_coordinatewise_inflation(p, soft_threshold_risk(0, t), 1 + t * t)


def optimal_soft_threshold(p: ArrayLike) -> FloatArray:
    """Find the t that minimises `soft_threshold_risk_inflation`, the root of p·risk(0, t) = t².

    Parameters
    ----------
    p : array_like
        Number of columns, including the intercept; at least 2.

    Returns
    -------
    ndarray or float
        The threshold.

    Examples
    --------
    >>> round(float(optimal_soft_threshold(100)), 3)
    1.682
    """
    p = check_lower_bound("p", p, 2)
    high = np.sqrt(2 * np.log(p))
    return find_ratio_root(
        lambda t, p: p * soft_threshold_risk(0, t) / (t * t), 0.1, 0.7 * high, high, p
    )
