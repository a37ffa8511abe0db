"""The risk of one keep-or-drop decision (Foster & George 1994, Ann. Statist. 22(4)).

With orthogonal columns, γ_Π keeps a column of standardised size w = ‖Xᵢ‖βᵢ/σ when (w + Z)² > Π:

    R*(w, Π) = w² P((w + Z)² ≤ Π) + E[Z²; (w + Z)² > Π].

Risks are in units of σ². `df` is the degrees of freedom of σ̂², or inf when σ is known.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from riskcore import _estimated_variance as estimated
from riskcore import _known_variance as known
from riskcore._checks import (
    check_degrees_of_freedom,
    check_nonnegative,
    check_real,
    require_same_labels,
)
from riskcore._normal import (
    clip_signal,
    compute_density,
    compute_interval_probability,
    compute_upper_tail,
)
from riskcore.typing import FloatArray

Formula = Callable[..., FloatArray]

# From this df upwards σ̂ equals σ to float64 accuracy, and SciPy's noncentral F fails.
_KNOWN_VARIANCE_DF = 1e16


class BiasVariance(NamedTuple):
    """The two terms of a mean squared error."""

    squared_bias: FloatArray
    variance: FloatArray


def _dispatch_on_df(
    if_known: Formula, if_estimated: Formula, df: ArrayLike, *args: FloatArray
) -> FloatArray:
    freedom = check_degrees_of_freedom(df)
    if freedom.ndim == 0:
        return (if_known(*args) if freedom >= _KNOWN_VARIANCE_DF else if_estimated(*args, freedom))[
            ()
        ]
    freedom, *arrays = np.broadcast_arrays(freedom, *args)
    result, exact = np.empty(freedom.shape), freedom >= _KNOWN_VARIANCE_DF
    result[exact] = if_known(*(a[exact] for a in arrays))
    result[~exact] = if_estimated(*(a[~exact] for a in arrays), freedom[~exact])
    return result


@require_same_labels
def coordinate_risk(w: ArrayLike, penalty: ArrayLike, df: ArrayLike = np.inf) -> FloatArray:
    """Compute R*(w, Π) = w² P((w + Z)² ≤ Π) + E[Z²; (w + Z)² > Π], the risk of one column.

    Parameters
    ----------
    w : array_like
        Standardised signal ‖Xᵢ‖βᵢ/σ.
    penalty : array_like
        Π ≥ 0.
    df : array_like
        Degrees of freedom of σ̂², at least 1; inf when σ is known.

    Returns
    -------
    ndarray or float
        R*, in units of σ².

    Examples
    --------
    >>> round(float(coordinate_risk(2, penalty=2)), 4)
    1.6432
    """
    return _dispatch_on_df(
        known.compute_risk,
        estimated.compute_risk,
        df,
        check_real("w", w),
        check_nonnegative("penalty", penalty),
    )


@require_same_labels
def coordinate_bias(w: ArrayLike, penalty: ArrayLike) -> FloatArray:
    """Compute the loss when dropped, w² P((w + Z)² ≤ Π).

    Despite the name, this is not the estimator's bias: see `compute_bias_variance`.

    Parameters
    ----------
    w : array_like
        Standardised signal ‖Xᵢ‖βᵢ/σ.
    penalty : array_like
        Π ≥ 0.

    Returns
    -------
    ndarray or float
        The part of R* from the draws that drop the column, in units of σ².

    Examples
    --------
    >>> round(float(coordinate_bias(2, penalty=4)), 3)
    2.0
    """
    return known.compute_dropped_loss(check_real("w", w), check_nonnegative("penalty", penalty))


@require_same_labels
def coordinate_variance(w: ArrayLike, penalty: ArrayLike) -> FloatArray:
    """Compute the loss when kept, E[Z²; (w + Z)² > Π].

    Despite the name, this is not the estimator's variance: see `compute_bias_variance`.

    Parameters
    ----------
    w : array_like
        Standardised signal ‖Xᵢ‖βᵢ/σ.
    penalty : array_like
        Π ≥ 0.

    Returns
    -------
    ndarray or float
        The part of R* from the draws that keep the column, in units of σ². It is at most 1.

    Examples
    --------
    >>> round(float(coordinate_variance(2, penalty=4)), 3)
    0.501
    """
    return known.compute_kept_loss(check_real("w", w), check_nonnegative("penalty", penalty))


@require_same_labels
def compute_bias_variance(w: ArrayLike, penalty: ArrayLike) -> BiasVariance:
    """Split R* into the squared bias and the variance of the estimate y·1{y² > Π}, y = w + Z.

    The bias is −E[y; y² ≤ Π] = φ(t − w) − φ(t + w) − wP(y² ≤ Π), with t = √Π.

    Parameters
    ----------
    w : array_like
        Standardised signal ‖Xᵢ‖βᵢ/σ.
    penalty : array_like
        Π ≥ 0.

    Returns
    -------
    BiasVariance
        `squared_bias` and `variance`, in units of σ². They sum to `coordinate_risk`.

    Examples
    --------
    >>> np.round(compute_bias_variance(worst_signal(4), penalty=4), 3).tolist()
    [0.291, 2.247]
    """
    t = np.sqrt(check_nonnegative("penalty", penalty))
    w = clip_signal(check_real("w", w), t)
    dropped = compute_interval_probability(w, t)
    edge_term = compute_density(t - w) - compute_density(t + w)
    # This is R* − bias², expanded so that the terms in w² do not cancel.
    kept = compute_upper_tail(t - w) + compute_upper_tail(t + w)
    variance = w * dropped * (w * kept + 2 * edge_term) - edge_term**2
    return BiasVariance((edge_term - w * dropped) ** 2, variance + coordinate_variance(w, penalty))


@require_same_labels
def drop_probability(w: ArrayLike, penalty: ArrayLike) -> FloatArray:
    """Compute P((w + Z)² ≤ Π), the probability that γ_Π drops the column.

    Parameters
    ----------
    w : array_like
        Standardised signal ‖Xᵢ‖βᵢ/σ.
    penalty : array_like
        Π ≥ 0.

    Returns
    -------
    ndarray or float
        The probability.

    Examples
    --------
    >>> round(float(drop_probability(0, penalty=1.96**2)), 3)
    0.95
    """
    t = np.sqrt(check_nonnegative("penalty", penalty))
    return compute_interval_probability(clip_signal(check_real("w", w), t), t)[()]


@require_same_labels
def null_risk(penalty: ArrayLike, df: ArrayLike = np.inf) -> FloatArray:
    """Compute R₀ = R*(0, Π) = P(χ²₃ > Π), the risk of one null variable.

    Parameters
    ----------
    penalty : array_like
        Π ≥ 0.
    df : array_like
        Degrees of freedom of σ̂², at least 1; inf when σ is known.

    Returns
    -------
    ndarray or float
        R₀, in units of σ². With a finite `df` it is P(F > Π/3), with (3, df) degrees of freedom.

    Examples
    --------
    >>> round(float(null_risk(2)), 3)  # AIC
    0.572
    """
    return _dispatch_on_df(
        lambda penalty: special.chdtrc(3, penalty),
        lambda penalty, df: special.fdtrc(3, df, penalty / 3),
        df,
        check_nonnegative("penalty", penalty),
    )


@require_same_labels
def worst_signal(penalty: ArrayLike, df: ArrayLike = np.inf) -> FloatArray:
    """Find the w > 0 that maximises R*(w, Π).

    Parameters
    ----------
    penalty : array_like
        Π ≥ 0.
    df : array_like
        Degrees of freedom of σ̂², at least 1; inf when σ is known.

    Returns
    -------
    ndarray or float
        The maximiser. At Π = 0 every w is one, and the limit √(5/2) is returned.

    Examples
    --------
    >>> round(float(worst_signal(2)), 3)
    1.883
    """
    return _dispatch_on_df(
        known.find_worst_signal,
        estimated.find_worst_signal,
        df,
        check_nonnegative("penalty", penalty),
    )


@require_same_labels
def worst_risk(penalty: ArrayLike, df: ArrayLike = np.inf) -> FloatArray:
    """Compute M = sup_w R*(w, Π), the largest risk of one signal.

    Parameters
    ----------
    penalty : array_like
        Π ≥ 0.
    df : array_like
        Degrees of freedom of σ̂², at least 1; inf when σ is known.

    Returns
    -------
    ndarray or float
        M, in units of σ².

    Examples
    --------
    >>> round(float(worst_risk(2)), 3)
    1.651
    """
    return coordinate_risk(worst_signal(penalty, df), penalty, df)
