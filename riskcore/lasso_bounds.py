"""Error bounds for the lasso, which minimises ‖Y − Xθ‖²/(2n) + λ‖θ‖₁.

Δ = θ̂ − θ*, MSE = ‖XΔ‖²/n and λ₀ = ‖Xᵀε/n‖∞. Each function states its hypothesis and cannot
check it. A `kappa` must be a certified lower bound: one found by search is too large.
"""

import numpy as np
from numpy.typing import ArrayLike

from riskcore._checks import (
    check_lower_bound,
    check_nonnegative,
    check_positive,
    check_probability,
    require_same_labels,
)
from riskcore.typing import FloatArray


@require_same_labels
def lasso_lambda(
    n: ArrayLike,
    d: ArrayLike,
    sigma: ArrayLike = 1,
    delta: ArrayLike = 0.05,
    column_norm: ArrayLike = 1,
) -> FloatArray:
    """Compute λ* = σC√(2 log(2d/δ)/n).

    Parameters
    ----------
    n : array_like
        Number of rows.
    d : array_like
        Number of columns.
    sigma : array_like
        Sub-Gaussian parameter σ of the noise; its standard deviation if Gaussian.
    delta : array_like
        Failure probability δ, strictly between 0 and 1.
    column_norm : array_like
        C > 0 such that every ‖Xⱼ‖ ≤ C√n.

    Returns
    -------
    ndarray or float
        λ*, which exceeds λ₀ with probability at least 1 − δ.

    Examples
    --------
    >>> round(float(lasso_lambda(n=100, d=200)), 4)
    0.424
    """
    scale = check_nonnegative("sigma", sigma) * check_positive("column_norm", column_norm)
    log_ratio = np.log(2 * check_lower_bound("d", d, 1)) - np.log(check_probability("delta", delta))
    return np.asarray(scale * np.sqrt(2 * log_ratio / check_lower_bound("n", n, 1)))[()]


@require_same_labels
def noise_tail_bound(
    level: ArrayLike, n: ArrayLike, d: ArrayLike, sigma: ArrayLike = 1, column_norm: ArrayLike = 1
) -> FloatArray:
    """Compute min{1, 2d exp(−nt²/(2C²σ²))}, the union bound on P(λ₀ ≥ t).

    Parameters
    ----------
    level : array_like
        t ≥ 0.
    n : array_like
        Number of rows.
    d : array_like
        Number of columns.
    sigma : array_like
        Sub-Gaussian parameter σ of the noise; its standard deviation if Gaussian.
    column_norm : array_like
        C > 0 such that every ‖Xⱼ‖ ≤ C√n.

    Returns
    -------
    ndarray or float
        The bound.

    Examples
    --------
    >>> round(float(noise_tail_bound(lasso_lambda(100, 200), n=100, d=200)), 3)
    0.05
    """
    scale = check_positive("sigma", sigma) * check_positive("column_norm", column_norm)
    exponent = check_lower_bound("n", n, 1) * (check_nonnegative("level", level) / scale) ** 2 / 2
    return np.asarray(np.minimum(1, 2 * check_lower_bound("d", d, 1) * np.exp(-exponent)))[()]


@require_same_labels
def slow_rate_bound(lam: ArrayLike, l1_norm: ArrayLike, *, sharp: bool = False) -> FloatArray:
    """Compute 4λ‖θ*‖₁, a bound on the MSE if λ ≥ λ₀.

    Parameters
    ----------
    lam : array_like
        λ ≥ 0.
    l1_norm : array_like
        ‖θ*‖₁.
    sharp : bool
        Whether to use the constant 2, which the optimality conditions give.

    Returns
    -------
    ndarray or float
        The bound.

    Examples
    --------
    >>> float(slow_rate_bound(0.5, l1_norm=5))
    10.0
    """
    return (
        (2 if sharp else 4) * check_nonnegative("lam", lam) * check_nonnegative("l1_norm", l1_norm)
    )


@require_same_labels
def fast_rate_bound(
    lam: ArrayLike, s: ArrayLike, kappa: ArrayLike, *, sharp: bool = False
) -> FloatArray:
    """Compute 9sλ²/κ, a bound on the MSE if λ ≥ 2λ₀ and RE(3, κ) holds.

    Parameters
    ----------
    lam : array_like
        λ ≥ 0.
    s : array_like
        Number of nonzero entries of θ*.
    kappa : array_like
        A certified lower bound on κ or on ϕ², above 0.
    sharp : bool
        Whether to use the constant 9/4, which the optimality conditions give.

    Returns
    -------
    ndarray or float
        The bound.

    Examples
    --------
    >>> float(fast_rate_bound(0.5, s=4, kappa=0.5))
    18.0
    """
    # λ² alone can leave the range of float64 when the bound does not.
    lam = check_nonnegative("lam", lam)
    rate = check_nonnegative("s", s) * lam * (lam / check_positive("kappa", kappa))
    return (9 / 4 if sharp else 9) * rate


@require_same_labels
def parameter_error_bound(lam: ArrayLike, s: ArrayLike, kappa: ArrayLike) -> FloatArray:
    """Compute 3√s λ/κ, a bound on ‖Δ‖₂ if λ ≥ 2λ₀ and RE(3, κ) holds.

    Parameters
    ----------
    lam : array_like
        λ ≥ 0.
    s : array_like
        Number of nonzero entries of θ*.
    kappa : array_like
        A certified lower bound on κ, above 0. The bound is not valid with ϕ².

    Returns
    -------
    ndarray or float
        The bound.

    Examples
    --------
    >>> float(parameter_error_bound(0.5, s=4, kappa=0.5))
    6.0
    """
    root_s = np.sqrt(check_nonnegative("s", s))
    return np.asarray(3 * root_s * check_nonnegative("lam", lam) / check_positive("kappa", kappa))[
        ()
    ]


@require_same_labels
def l1_error_bound(lam: ArrayLike, s: ArrayLike, compatibility: ArrayLike) -> FloatArray:
    """Compute 12sλ/ϕ², a bound on ‖Δ‖₁ if λ ≥ 2λ₀.

    Parameters
    ----------
    lam : array_like
        λ ≥ 0.
    s : array_like
        Number of nonzero entries of θ*.
    compatibility : array_like
        A certified lower bound on ϕ², above 0.

    Returns
    -------
    ndarray or float
        The bound.

    Examples
    --------
    >>> float(l1_error_bound(0.5, s=4, compatibility=0.5))
    48.0
    """
    rate = check_nonnegative("s", s) * check_nonnegative("lam", lam)
    return 12 * rate / check_positive("compatibility", compatibility)
