"""Error of least squares, θ̂ = X⁺Y, for sub-Gaussian noise. MSE = ‖X(θ̂ − θ*)‖²/n."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from scipy.linalg import lapack

from riskcore._checks import (
    EPSILON,
    check_design_matrix,
    check_finite,
    check_lower_bound,
    check_nonnegative,
    check_positive,
    check_probability,
    check_same_labels,
    check_upper_bound,
    require_same_labels,
)
from riskcore.typing import FloatArray


def _check_rank_and_scale(
    rank: ArrayLike, n: ArrayLike, sigma: ArrayLike
) -> tuple[FloatArray, FloatArray]:
    rank, n = check_lower_bound("rank", rank, 1), check_lower_bound("n", n, 1)
    check_upper_bound("rank", rank, "n", n)
    return rank, check_nonnegative("sigma", sigma) ** 2 / n


@require_same_labels
def least_squares_risk(rank: ArrayLike, n: ArrayLike, sigma: ArrayLike = 1) -> FloatArray:
    """Compute σ²r/n.

    Parameters
    ----------
    rank : array_like
        r = rank X, from 1 to n.
    n : array_like
        Number of rows.
    sigma : array_like
        Sub-Gaussian parameter σ of the noise; its standard deviation if Gaussian.

    Returns
    -------
    ndarray or float
        E[MSE] for independent errors with mean 0 and variance σ², and an upper bound on it for sub-
        Gaussian errors with parameter σ.

    Examples
    --------
    >>> float(least_squares_risk(rank=10, n=100))
    0.1
    """
    rank, unit = _check_rank_and_scale(rank, n, sigma)
    return rank * unit


@require_same_labels
def least_squares_mean_bound(rank: ArrayLike, n: ArrayLike, sigma: ArrayLike = 1) -> FloatArray:
    """Compute 4σ²r/n, the bound on E[MSE] that the sup-out proof gives.

    Parameters
    ----------
    rank : array_like
        r = rank X, from 1 to n.
    n : array_like
        Number of rows.
    sigma : array_like
        Sub-Gaussian parameter σ of the noise; its standard deviation if Gaussian.

    Returns
    -------
    ndarray or float
        The bound.

    Examples
    --------
    >>> float(least_squares_mean_bound(rank=10, n=100))
    0.4
    """
    return 4 * least_squares_risk(rank, n, sigma)


@require_same_labels
def least_squares_tail_bound(
    rank: ArrayLike, n: ArrayLike, sigma: ArrayLike = 1, delta: ArrayLike = 0.05
) -> FloatArray:
    """Compute 32σ²(r log 5 + log(1/δ))/n.

    Parameters
    ----------
    rank : array_like
        r = rank X, from 1 to n.
    n : array_like
        Number of rows.
    sigma : array_like
        Sub-Gaussian parameter σ of the noise; its standard deviation if Gaussian.
    delta : array_like
        Failure probability δ, strictly between 0 and 1.

    Returns
    -------
    ndarray or float
        A level that the MSE exceeds with probability at most δ.

    Examples
    --------
    >>> round(float(least_squares_tail_bound(rank=10, n=100)), 3)
    6.109
    """
    rank, unit = _check_rank_and_scale(rank, n, sigma)
    return np.asarray(32 * unit * (rank * np.log(5) - np.log(check_probability("delta", delta))))[
        ()
    ]


@require_same_labels
def least_squares_quantile(
    rank: ArrayLike, n: ArrayLike, sigma: ArrayLike = 1, delta: ArrayLike = 0.05
) -> FloatArray:
    """Compute the 1 − δ quantile of σ²χ²_r/n, the MSE under Gaussian noise.

    Parameters
    ----------
    rank : array_like
        r = rank X, from 1 to n.
    n : array_like
        Number of rows.
    sigma : array_like
        Sub-Gaussian parameter σ of the noise; its standard deviation if Gaussian.
    delta : array_like
        Failure probability δ, strictly between 0 and 1.

    Returns
    -------
    ndarray or float
        The level that the MSE exceeds with probability exactly δ.

    Examples
    --------
    >>> round(float(least_squares_quantile(rank=10, n=100)), 3)
    0.183
    """
    rank, unit = _check_rank_and_scale(rank, n, sigma)
    return np.asarray(unit * special.chdtri(rank, check_probability("delta", delta)))[()]


@require_same_labels
def least_squares_density(
    mse: ArrayLike, rank: ArrayLike, n: ArrayLike, sigma: ArrayLike = 1
) -> FloatArray:
    """Compute the density of σ²χ²_r/n, the MSE under Gaussian noise.

    Parameters
    ----------
    mse : array_like
        A value of ‖XΔ‖²/n.
    rank : array_like
        r = rank X, from 1 to n.
    n : array_like
        Number of rows.
    sigma : array_like
        Sub-Gaussian parameter σ of the noise; its standard deviation if Gaussian.

    Returns
    -------
    ndarray or float
        The density at `mse`.

    Examples
    --------
    >>> round(float(least_squares_density(0.1, rank=10, n=100)), 3)
    8.773
    """
    rank, unit = _check_rank_and_scale(rank, n, check_positive("sigma", sigma))
    half = check_nonnegative("mse", mse) / (2 * unit)
    log_density = special.xlogy(rank / 2 - 1, half) - half - special.gammaln(rank / 2)
    return np.asarray(np.exp(log_density) / (2 * unit))[()]


@require_same_labels
def parameter_error_from_mse(mse: ArrayLike, smallest_eigenvalue: ArrayLike) -> FloatArray:
    """Compute MSE/λ_min(XᵀX/n), a bound on ‖θ̂ − θ*‖² for any estimator when X has rank d.

    Parameters
    ----------
    mse : array_like
        A value of ‖XΔ‖²/n.
    smallest_eigenvalue : array_like
        λ_min(XᵀX/n), above 0.

    Returns
    -------
    ndarray or float
        The bound.

    Examples
    --------
    >>> float(parameter_error_from_mse(0.1, smallest_eigenvalue=0.5))
    0.2
    """
    return check_nonnegative("mse", mse) / check_positive(
        "smallest_eigenvalue", smallest_eigenvalue
    )


def _reduce_rows(X: FloatArray) -> FloatArray:
    """Replace a tall X by the R of its QR factorisation, which has the same XᵀX."""
    n, d = X.shape
    return np.triu(lapack.dgeqrt(min(d, 32), X)[0][:d]) if n > 2 * d > 0 else X


def least_squares_parameter_risk(
    X: ArrayLike, theta: ArrayLike, sigma: ArrayLike = 1
) -> FloatArray:
    """Compute E‖θ̂ − θ*‖² = ‖(I − X⁺X)θ*‖² + σ² tr (XᵀX)⁺, at any rank.

    Parameters
    ----------
    X : array_like, shape (n, d)
        The design. If its columns are dependent, singular values below max(n, d)·2⁻⁵² times the
        largest count as 0.
    theta : array_like, shape (..., d)
        True coefficients θ*.
    sigma : array_like
        Standard deviation of the noise. It broadcasts with the leading axes of `theta`.

    Returns
    -------
    ndarray or float
        The expected squared error of θ̂ = X⁺Y.

    Examples
    --------
    >>> round(float(least_squares_parameter_risk([[2, 0], [0, 0]], theta=[5, 3])), 9)
    9.25
    """
    check_same_labels(X=(X, 1), theta=(theta, -1))
    check_same_labels(theta=(theta, -2), sigma=(sigma, -1))
    X, theta = check_design_matrix(X), check_finite("theta", theta)
    sigma = check_nonnegative("sigma", sigma)
    if theta.shape[-1:] != X.shape[1:]:
        raise ValueError(f"theta must have {X.shape[1]} entries, one for each column of X")
    reduced, tolerance = _reduce_rows(X), max(X.shape) * EPSILON
    # Test for rank d with equilibrated columns, so that their units cannot hide a direction.
    scales = np.abs(reduced).max(axis=0, initial=0)
    if 0 < X.shape[1] <= len(X) and scales.all():
        _, singular, rows = np.linalg.svd(reduced / scales, full_matrices=False)
        if singular[-1] > singular[0] * tolerance:
            inverse_norm = np.hypot.reduce(np.linalg.norm(rows.T / singular, axis=1) / scales)
            return np.asarray(np.zeros(theta.shape[:-1]) + (sigma * inverse_norm) ** 2)[()]
    _, singular, rows = np.linalg.svd(reduced, full_matrices=False)
    nonzero = singular > singular.max(initial=0) * tolerance
    null_component = theta - theta @ rows[nonzero].T @ rows[nonzero]
    inverse_norm = np.hypot.reduce(1 / singular[nonzero], initial=0)
    return np.asarray(np.sum(null_component**2, axis=-1) + (sigma * inverse_norm) ** 2)[()]
