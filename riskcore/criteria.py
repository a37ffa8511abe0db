"""The named criteria as penalties, and the large-p approximations of the paper's Table 2."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from riskcore._checks import check_choice, check_lower_bound, check_nonnegative, require_same_labels
from riskcore._normal import compute_density
from riskcore._roots import find_ratio_root
from riskcore.coordinate import null_risk, worst_risk
from riskcore.typing import FloatArray

CRITERIA = ("ls", "adjusted_r2", "aic", "bic", "ric")


@require_same_labels
def criterion_penalty(
    name: str, p: ArrayLike | None = None, n: ArrayLike | None = None
) -> FloatArray:
    """Return the penalty Π of a named criterion when σ is known.

    Parameters
    ----------
    name : str
        A name in `CRITERIA`, or "cp".
    p : array_like, optional
        Number of columns, including the intercept. RIC requires it.
    n : array_like, optional
        Number of rows. BIC requires it.

    Returns
    -------
    ndarray or float
        0 for least squares, 1 for adjusted R² (its limit as p/n → 0), 2 for AIC and Cp, log n for
        BIC, and 2 log p for RIC.

    Examples
    --------
    >>> round(float(criterion_penalty("ric", p=100)), 2)
    9.21
    """
    if name == "ric" and p is None:
        raise ValueError("p must be given for RIC")
    if name == "bic" and n is None:
        raise ValueError("n must be given for BIC")
    p, n = np.broadcast_arrays(
        check_lower_bound("p", 1 if p is None else p, 1),
        check_lower_bound("n", 1 if n is None else n, 1),
    )
    penalties = dict(zip(CRITERIA, (0, 1, 2, np.log(n), 2 * np.log(p)), strict=True), cp=2)
    check_choice("name", name, penalties)
    return np.full(p.shape, penalties[name], dtype=np.float64)[()]


def where_bic_beats_ric(p: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Find the interval of n in which RI(γ_{log n}) < RI(γ_{2 log p}).

    Parameters
    ----------
    p : array_like
        Number of columns, including the intercept; at least 2.

    Returns
    -------
    tuple of two ndarrays or floats
        The lower and upper ends. One of them is p².

    Examples
    --------
    >>> [round(float(n)) for n in where_bic_beats_ric(100)]
    [3735, 10000]
    """
    p = check_lower_bound("p", p, 2)
    ric = criterion_penalty("ric", p)
    # The other end has RIC's inflation on the other branch of RI = max{RI(1), RI(p)}. The two
    # branches are equal when 1 + p R₀ on the one equals M on the other.
    sparse, dense = 1 + p * null_risk(ric), worst_risk(ric)
    other = np.array(special.chdtri(3, (dense - 1) / p))
    small_p = sparse > dense  # p ≤ 12, where RIC is below the best penalty
    other[small_p] = find_ratio_root(
        lambda x, level: level / worst_risk(x), 1, 5, 20, np.asarray(sparse)[small_p]
    )
    with np.errstate(over="ignore"):
        return np.exp(np.minimum(ric, other)), np.exp(np.maximum(ric, other))


def modified_penalty(p: ArrayLike) -> FloatArray:
    """Compute Π₂ = 2 log p + 2√(2 log p) + 1, the paper's penalty for RI~.

    Parameters
    ----------
    p : array_like
        Number of columns, including the intercept.

    Returns
    -------
    ndarray or float
        Π₂. It does not minimise RI~.

    Examples
    --------
    >>> round(float(modified_penalty(100)), 2)
    16.28
    """
    return np.asarray((np.sqrt(criterion_penalty("ric", p)) + 1) ** 2)[()]


def ric_inflation_bound(p: ArrayLike) -> FloatArray:
    """Compute 1 + 2 log p, an upper bound on RI at Π = 2 log p for orthogonal columns.

    Parameters
    ----------
    p : array_like
        Number of columns, including the intercept.

    Returns
    -------
    ndarray or float
        The bound.

    Examples
    --------
    >>> round(float(ric_inflation_bound(100)), 2)
    10.21
    """
    return np.asarray(1 + criterion_penalty("ric", p))[()]


def approximate_null_risk(penalty: ArrayLike) -> FloatArray:
    """Compute 2√Π φ(√Π), which approaches R₀ from below as Π grows.

    Parameters
    ----------
    penalty : array_like
        Π ≥ 0.

    Returns
    -------
    ndarray or float
        The approximation. It is √(2 log n/(πn)) at Π = log n, and √(4 log p/(πp²)) at Π = 2 log p.

    Examples
    --------
    >>> round(float(approximate_null_risk(10)), 4)
    0.017
    """
    t = np.sqrt(check_nonnegative("penalty", penalty))
    return np.asarray(2 * t * compute_density(t))[()]


@require_same_labels
def approximate_risk_inflation(p: ArrayLike, penalty: ArrayLike) -> FloatArray:
    """Compute max{2p√Π φ(√Π), Π}, the approximation to RI in the paper's Table 2.

    Parameters
    ----------
    p : array_like
        Number of columns, including the intercept.
    penalty : array_like
        Π ≥ 0.

    Returns
    -------
    ndarray or float
        The approximation. It approaches RI only when both p and Π are large.

    Examples
    --------
    >>> round(float(approximate_risk_inflation(100, penalty=2)), 1)
    41.5
    """
    sparse = check_lower_bound("p", p, 1) * approximate_null_risk(penalty)
    return np.asarray(np.maximum(sparse, penalty))[()]
