"""Risk inflation with orthogonal columns: the worst ratio of a rule's risk to the oracle's.

    RI(j, γ_Π) = [1 + (p − j) R₀ + (j − 1) M] / j,    RI(γ_Π) = max{RI(1), RI(p)}.

Both p and j count the intercept, which is always kept.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from riskcore._checks import (
    check_degrees_of_freedom,
    check_lower_bound,
    check_real,
    check_upper_bound,
    require_same_labels,
)
from riskcore._roots import find_ratio_root
from riskcore.coordinate import coordinate_risk, null_risk, worst_risk, worst_signal
from riskcore.typing import FloatArray


def _compute_partial_inflation(
    j: ArrayLike, p: FloatArray, null: FloatArray, worst: FloatArray
) -> FloatArray:
    j = np.asarray(j)
    # A term with no columns is 0 even when the worst risk is infinite.
    return np.asarray((1 + (p - j) * null + (j - 1) * np.where(j > 1, worst, 0)) / j)[()]


@require_same_labels
def compute_coordinatewise_inflation(p: ArrayLike, null: ArrayLike, worst: ArrayLike) -> FloatArray:
    """Compute RI = max{RI(1), RI(p)} of any coordinatewise rule. RI(j) is monotone in j.

    Parameters
    ----------
    p : array_like
        Number of columns, including the intercept.
    null : array_like
        The rule's risk R₀ at w = 0.
    worst : array_like
        The supremum M of its risk, which may be inf.

    Returns
    -------
    ndarray or float
        The risk inflation.

    Examples
    --------
    >>> float(compute_coordinatewise_inflation(10, null=1, worst=1))  # least squares
    10.0
    """
    p = check_lower_bound("p", p, 1)
    null, worst = check_real("null", null), check_real("worst", worst)
    return np.asarray(
        np.maximum(
            _compute_partial_inflation(1, p, null, worst),
            _compute_partial_inflation(p, p, null, worst),
        )
    )[()]


@require_same_labels
def partial_risk_inflation(
    j: ArrayLike, p: ArrayLike, penalty: ArrayLike, df: ArrayLike = np.inf
) -> FloatArray:
    """Compute RI(j, γ_Π) = [1 + (p − j)R₀ + (j − 1)M]/j.

    Parameters
    ----------
    j : array_like
        Number of nonzero coefficients, including the intercept; from 1 to p.
    p : array_like
        Number of columns, including the intercept.
    penalty : array_like
        Π ≥ 0.
    df : array_like
        Degrees of freedom of σ̂², at least 1; inf when σ is known.

    Returns
    -------
    ndarray or float
        The worst ratio to the oracle's risk among the β with exactly j nonzero coefficients.

    Examples
    --------
    >>> partial_risk_inflation([1, 100], 100, penalty=2).round(2).tolist()
    [57.67, 1.64]
    """
    j, p = check_lower_bound("j", j, 1), check_lower_bound("p", p, 1)
    check_upper_bound("j", j, "p", p)
    return _compute_partial_inflation(j, p, null_risk(penalty, df), worst_risk(penalty, df))


@require_same_labels
def risk_inflation(p: ArrayLike, penalty: ArrayLike, df: ArrayLike = np.inf) -> FloatArray:
    """Compute RI(γ_Π) = max{RI(1, γ_Π), RI(p, γ_Π)} for orthogonal columns.

    Parameters
    ----------
    p : array_like
        Number of columns, including the intercept.
    penalty : array_like
        Π ≥ 0.
    df : array_like
        Degrees of freedom of σ̂², at least 1; inf when σ is known.

    Returns
    -------
    ndarray or float
        The worst ratio to the oracle's risk over every β.

    Examples
    --------
    >>> round(float(risk_inflation(100, penalty=2)), 1)  # AIC
    57.7
    """
    return compute_coordinatewise_inflation(p, null_risk(penalty, df), worst_risk(penalty, df))


def _compute_branch_ratio(penalty: FloatArray, p: FloatArray, df: FloatArray) -> FloatArray:
    """Compute pR₀/(M − 1), which exceeds 1 exactly where RI(1) > RI(p)."""
    return p * null_risk(penalty, df) / (worst_risk(penalty, df) - 1)


@require_same_labels
def optimal_penalty(p: ArrayLike, df: ArrayLike = np.inf) -> FloatArray:
    """Find the Π that minimises `risk_inflation`, the root of 1 + pR₀ = M.

    Parameters
    ----------
    p : array_like
        Number of columns, including the intercept; at least 2.
    df : array_like
        Degrees of freedom of σ̂², at least 1; inf when σ is known.

    Returns
    -------
    ndarray or float
        The penalty, at which RI(1) = RI(p).

    Examples
    --------
    >>> round(float(optimal_penalty(100)), 4)  # 2 log p is 9.21
    8.4514
    """
    p, df = check_lower_bound("p", p, 2), check_degrees_of_freedom(df)
    # R₀ falls like Π^(−df/2), so at a small df the root grows as a power of p.
    high = 4 * (1 + np.log(p)) * p ** (2 / (df + 2))
    if_known = 1 + 1.75 * np.log(p)  # roughly
    start = if_known * special.exprel(if_known / (df + 2))
    return find_ratio_root(_compute_branch_ratio, 1, start, high, p, df)


@require_same_labels
def modified_risk_ratio(w: ArrayLike, p: ArrayLike, penalty: ArrayLike) -> FloatArray:
    """Compute [1 + (p − 1)R*(w, Π)]/[1 + (p − 1)min{w², 1}].

    Parameters
    ----------
    w : array_like
        Standardised signal ‖Xᵢ‖βᵢ/σ.
    p : array_like
        Number of columns, including the intercept.
    penalty : array_like
        Π ≥ 0.

    Returns
    -------
    ndarray or float
        The risk of γ_Π over that of the best fixed subset, when every predictor has signal w.

    Examples
    --------
    >>> round(float(modified_risk_ratio(3, p=100, penalty=9)), 3)
    4.96
    """
    w, p = check_real("w", w), check_lower_bound("p", p, 1)
    best_fixed = np.minimum(np.abs(w), 1) ** 2
    return np.asarray((1 + (p - 1) * coordinate_risk(w, penalty)) / (1 + (p - 1) * best_fixed))[()]


@require_same_labels
def modified_risk_inflation(p: ArrayLike, penalty: ArrayLike) -> FloatArray:
    """Compute RI~, the supremum of `modified_risk_ratio` over w.

    For w ≥ 1 the denominator is p, so the ratio peaks at the worst signal. For w ≤ 1,
    R* ≤ R₀ + 1.2w² holds it below the larger of its value at 0 and 1.2. As RI > 1.45 whenever
    p ≥ 2, those two points suffice, and RI~ equals RI.

    Parameters
    ----------
    p : array_like
        Number of columns, including the intercept.
    penalty : array_like
        Π ≥ 0.

    Returns
    -------
    ndarray or float
        The modified risk inflation.

    Examples
    --------
    >>> round(float(modified_risk_inflation(100, penalty=2)), 1)
    57.7
    """
    at_worst = modified_risk_ratio(worst_signal(penalty), p, penalty)
    return np.asarray(np.maximum(modified_risk_ratio(0, p, penalty), at_worst))[()]
