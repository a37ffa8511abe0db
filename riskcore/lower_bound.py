"""A lower bound on the risk inflation of every rule, at finite p, with orthogonal columns.

Draw each of the m = p − 1 signals independently from the sparse prior: 0 with probability 1 − ε,
and ±w with probability ε/2 each. Every rule has R/σ² ≤ RI·|η| at every β. Averaging both sides,

    RI ≥ (1 + mB)/(1 + mε),

where B is the Bayes risk of one coordinate. Foster & George (1994) give the limit 2 log p; this
finite-p form is not in their paper.
"""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import ArrayLike

from riskcore import _known_variance
from riskcore._checks import (
    check_choice,
    check_finite,
    check_lower_bound,
    check_nonnegative,
    check_range,
    require_same_labels,
)
from riskcore._normal import compute_density, compute_upper_tail
from riskcore._quadrature import integrate
from riskcore._roots import find_ratio_root
from riskcore.typing import FloatArray

type EstimatorClass = Literal["selection", "all"]

_MAX_P = 1e300
_MAX_W = 100.0  # the Bayes risk has reached its limit here, for every ε
_MIN_KEPT_W = 0.5  # at or below this w the Bayes selection rule never keeps a column


class SparsePrior(NamedTuple):
    """The prior with probability 1 − `epsilon` at 0 and `epsilon`/2 at each of ±`w`."""

    epsilon: FloatArray
    w: FloatArray


class BayesThresholds(NamedTuple):
    """The Bayes selection rule keeps a column when `lower` < |y| < `upper`."""

    lower: FloatArray
    upper: FloatArray


def _check_prior(epsilon: ArrayLike, w: ArrayLike) -> tuple[FloatArray, FloatArray]:
    return check_range("epsilon", epsilon, 0, 1), check_nonnegative("w", w)


def _compute_log_null_weight(epsilon: FloatArray, w: FloatArray) -> FloatArray:
    """Compute log 2K, where the posterior mean is w sinh(wy)/(K + cosh(wy))."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(2 * (1 - epsilon)) - np.log(epsilon) + w * w / 2)


def _compute_mean_fraction(u: FloatArray, log_weight: FloatArray) -> FloatArray:
    """Compute sinh u/(K + cosh u), the posterior mean over w, for u = wy ≥ 0."""
    numerator = -np.expm1(-2 * u)
    with np.errstate(over="ignore"):
        return np.asarray(numerator / (2 - numerator + np.exp(log_weight - u)))


def _find_thresholds(epsilon: FloatArray, w: FloatArray) -> BayesThresholds:
    """Solve y = 2E[θ | y], which has at most two positive roots.

    With u = wy the rule keeps when 2w² sinh(u)/u − cosh u > K. The left side has one maximum, at
    the root of u²/(u coth u − 1) = 2w², or at 0 if 2w² ≤ 3. That point separates the two roots.
    """
    epsilon, w = np.broadcast_arrays(epsilon, np.maximum(w, _MIN_KEPT_W))
    log_weight, limit, tiny = _compute_log_null_weight(epsilon, w), 2 * w * w, np.asarray(1e-9)

    def compute_keep_ratio(u: FloatArray, limit: FloatArray, log_weight: FloatArray) -> FloatArray:
        return limit * _compute_mean_fraction(u, log_weight) / u

    # Newton's method from above; the function is convex for small u and nearly linear beyond.
    peak = np.maximum(limit, 3.001)
    target = peak.copy()
    for _ in range(12):
        coth = 1 / np.tanh(peak)
        excess = peak * coth - 1
        slope = (2 * peak - peak**2 * (coth - peak * (coth * coth - 1)) / excess) / excess
        peak = peak - (peak**2 / excess - target) / slope
    peak = np.where(limit > 3.001, peak, tiny)

    lower, upper = np.full(w.shape, np.inf), np.full(w.shape, np.inf)
    keeps = compute_keep_ratio(peak, limit, log_weight) > 1
    lower[keeps] = 0
    upper[keeps] = find_ratio_root(
        compute_keep_ratio,
        peak[keeps],
        limit[keeps],
        2 * limit[keeps],
        limit[keeps],
        log_weight[keeps],
    )
    drops_zero = keeps & (compute_keep_ratio(tiny, limit, log_weight) < 1)
    lower[drops_zero] = find_ratio_root(
        lambda u, *args: 1 / compute_keep_ratio(u, *args),
        tiny,
        np.maximum(log_weight[drops_zero], 1),
        peak[drops_zero],
        limit[drops_zero],
        log_weight[drops_zero],
    )
    return BayesThresholds((lower / w)[()], (upper / w)[()])


def _compute_selection_risk(epsilon: FloatArray, w: FloatArray) -> FloatArray:
    # An interval at 3·_MAX_W is never reached, so it stands for the empty one.
    lower, upper = (np.minimum(end, 3 * _MAX_W) for end in _find_thresholds(epsilon, w))

    def compute_interval_loss(w: FloatArray) -> FloatArray:
        return _known_variance.compute_kept_loss(w, lower**2) - _known_variance.compute_kept_loss(
            w, upper**2
        )

    above = compute_upper_tail(upper - w) + compute_upper_tail(upper + w)
    signal_risk = (
        _known_variance.compute_dropped_loss(w, lower**2) + w * w * above + compute_interval_loss(w)
    )
    return np.asarray((1 - epsilon) * compute_interval_loss(np.zeros(())) + epsilon * signal_risk)


def _compute_estimation_risk(epsilon: FloatArray, w: FloatArray) -> FloatArray:
    """Compute B = εw²·E[1 − E(θ | y)/w] over y = w + Z."""

    def compute_integrand(y: FloatArray, w: FloatArray, log_weight: FloatArray) -> FloatArray:
        u = w * y
        decay = np.exp(-2 * u)
        with np.errstate(over="ignore", divide="ignore"):
            return np.asarray(
                compute_density(y - w) / (1 + (1 - decay) / (np.exp(log_weight - u) + 2 * decay))
            )

    log_weight = _compute_log_null_weight(epsilon, w)
    # Split the integral where the posterior changes fastest, since the nodes cluster at the ends.
    split = np.clip(log_weight / np.maximum(w, 1), 0, w + 6)
    start = np.maximum(np.minimum(split, w) - 9, -9 / np.maximum(w / 3, 1))
    edges = np.stack([start, split, split + 9])
    parts = integrate(compute_integrand, edges[:2], edges[1:], w, log_weight, node_count=64)
    return np.asarray(epsilon * w * w * parts.sum(axis=0))


def _compute_risk(epsilon: FloatArray, w: FloatArray, estimators: str) -> FloatArray:
    compute = _compute_selection_risk if estimators == "selection" else _compute_estimation_risk
    return compute(epsilon, np.minimum(w, _MAX_W))


@cache
def _fit_least_favourable_prior(estimators: str) -> tuple[Chebyshev, Chebyshev]:
    """Interpolate the maximising log(pε) and w as functions of x = log(1 + log p)."""
    domain = (0, np.log1p(np.log(_MAX_P)))
    x = (np.polynomial.chebyshev.chebpts1(40) + 1) * domain[1] / 2
    log_p = np.expm1(x)
    p = np.exp(log_p)
    point = np.stack([np.log(0.3 + 0.5 * log_p), np.sqrt(3 + 1.2 * log_p + 0.6 * log_p * x / 6.5)])
    offset = 1e-3
    stencil = offset * np.array([[0, 1, -1, 0, 0, 1, -1], [0, 0, 0, 1, -1, 1, -1]])[..., None]
    for _ in range(30):  # Newton's method on (bound − 1)·p/m, with finite differences
        log_count, w = point[:, None] + stencil
        epsilon = np.exp(log_count) / p
        value = p * (_compute_risk(epsilon, w, estimators) - epsilon) / (1 + (p - 1) * epsilon)
        gradient = (value[[1, 3]] - value[[2, 4]]) / (2 * offset)
        first, second, diagonal = (value[1::2] + value[2::2] - 2 * value[0]) / offset**2
        mixed = (diagonal - first - second) / 2
        hessian = np.stack([first, mixed, mixed, second], axis=-1).reshape(-1, 2, 2)
        step = np.linalg.solve(hessian, gradient.T[..., None])[..., 0].T
        point -= np.clip(step, -0.5, 0.5)
        if np.abs(step).max() < 1e-5:
            return Chebyshev.fit(x, point[0], 39, domain), Chebyshev.fit(x, point[1], 39, domain)
    raise ArithmeticError("the search for the least favourable prior did not converge")


@require_same_labels
def compute_posterior_mean(y: ArrayLike, epsilon: ArrayLike, w: ArrayLike) -> FloatArray:
    """Compute E[θ | y] for y = θ + Z under the sparse prior: the Bayes rule among all estimators.

    It is w sinh(wy)/(K + cosh(wy)), with K = exp(w²/2)(1 − ε)/ε.

    Parameters
    ----------
    y : array_like
        Standardised least squares estimate.
    epsilon : array_like
        Prior probability ε of a nonzero signal, from 0 to 1.
    w : array_like
        Size of a nonzero signal, at least 0.

    Returns
    -------
    ndarray or float
        The posterior mean.

    Examples
    --------
    >>> compute_posterior_mean([1, 3, 5], epsilon=0.05, w=3).round(2).tolist()
    [0.02, 2.11, 3.0]
    """
    y, (epsilon, w) = check_finite("y", y), _check_prior(epsilon, w)
    fraction = _compute_mean_fraction(w * np.abs(y), _compute_log_null_weight(epsilon, w))
    return np.asarray(np.sign(y) * w * fraction)[()]


@require_same_labels
def compute_bayes_thresholds(epsilon: ArrayLike, w: ArrayLike) -> BayesThresholds:
    """Compute the Bayes selection rule, which keeps a column when |y| < 2|E[θ | y]|.

    That set is an interval of |y|. It has an upper end, at most 2w, because beyond it the
    estimate 0 is nearer than y to every signal that the prior allows.

    Parameters
    ----------
    epsilon : array_like
        Prior probability ε of a nonzero signal, from 0 to 1.
    w : array_like
        Size of a nonzero signal, from 0 to 100.

    Returns
    -------
    BayesThresholds
        The rule keeps when `lower` < |y| < `upper`. Both are inf if it never keeps.

    Examples
    --------
    >>> lower, upper = compute_bayes_thresholds(epsilon=0.05, w=3)
    >>> round(float(lower), 3), round(float(upper), 3)
    (2.63, 6.0)
    """
    return _find_thresholds(check_range("epsilon", epsilon, 0, 1), check_range("w", w, 0, _MAX_W))


@require_same_labels
def compute_bayes_risk(
    epsilon: ArrayLike, w: ArrayLike, estimators: EstimatorClass = "selection"
) -> FloatArray:
    """Compute B, the least risk of one coordinate on average over the sparse prior.

    With f₀ = (1 − ε)φ(y) and f± = (ε/2)φ(y ∓ w), B is the integral over y of

    - min{w²(f₊ + f₋), y²f₀ + (y − w)²f₊ + (y + w)²f₋} for "selection";
    - w²(f₊ + f₋) − w²(f₊ − f₋)²/(f₀ + f₊ + f₋) for "all".

    Parameters
    ----------
    epsilon : array_like
        Prior probability ε of a nonzero signal, from 0 to 1.
    w : array_like
        Size of a nonzero signal, at least 0.
    estimators : {"selection", "all"}
        Rules that return y or 0, or every estimator.

    Returns
    -------
    ndarray or float
        B, in units of σ².

    Examples
    --------
    >>> round(float(compute_bayes_risk(epsilon=0.05, w=3)), 4)
    0.2561
    """
    check_choice("estimators", estimators, ("selection", "all"))
    return np.asarray(_compute_risk(*_check_prior(epsilon, w), estimators))[()]


@require_same_labels
def compute_prior_inflation_bound(
    p: ArrayLike, epsilon: ArrayLike, w: ArrayLike, estimators: EstimatorClass = "selection"
) -> FloatArray:
    """Compute [1 + (p − 1)B]/[1 + (p − 1)ε], the lower bound on RI that one prior gives.

    Parameters
    ----------
    p : array_like
        Number of orthogonal columns, including the intercept; at least 1.
    epsilon : array_like
        Prior probability ε of a nonzero signal, from 0 to 1.
    w : array_like
        Size of a nonzero signal, at least 0.
    estimators : {"selection", "all"}
        The rules that the bound covers.

    Returns
    -------
    ndarray or float
        A valid bound for every (ε, w). A poor choice gives less than 1.

    Examples
    --------
    >>> round(float(compute_prior_inflation_bound(100, epsilon=0.05, w=3)), 6)
    4.429625
    """
    signal_count = check_lower_bound("p", p, 1) - 1
    epsilon, w = _check_prior(epsilon, w)
    risk = compute_bayes_risk(epsilon, w, estimators)
    return np.asarray((1 + signal_count * risk) / (1 + signal_count * epsilon))[()]


def find_least_favourable_prior(
    p: ArrayLike, estimators: EstimatorClass = "selection"
) -> SparsePrior:
    """Find the (ε, w) that maximise `compute_prior_inflation_bound`.

    Parameters
    ----------
    p : array_like
        Number of orthogonal columns, including the intercept; from 1 to 1e300.
    estimators : {"selection", "all"}
        The rules that the bound covers.

    Returns
    -------
    SparsePrior
        `epsilon` and `w`, each with the shape of `p`, to a relative error of about 1e-5.

    Examples
    --------
    >>> epsilon, w = find_least_favourable_prior(100)
    >>> round(float(99 * epsilon), 2), round(float(w), 3)
    (3.08, 2.787)
    """
    p = check_range("p", p, 1, _MAX_P)
    check_choice("estimators", estimators, ("selection", "all"))
    log_count, w = (fit(np.log1p(np.log(p))) for fit in _fit_least_favourable_prior(estimators))
    return SparsePrior(np.exp(log_count) / p, w)


def compute_inflation_lower_bound(
    p: ArrayLike, estimators: EstimatorClass = "selection"
) -> FloatArray:
    """Compute max over (ε, w) of [1 + (p − 1)B]/[1 + (p − 1)ε]. No rule has a smaller RI.

    Parameters
    ----------
    p : array_like
        Number of orthogonal columns, including the intercept; from 1 to 1e300.
    estimators : {"selection", "all"}
        "selection" covers every rule that fits least squares on a subset, however the subset is
        chosen. "all" covers every estimator, shrinkage included.

    Returns
    -------
    ndarray or float
        The bound. It is below 2 log p for large p, and their ratio tends to 1.

    Examples
    --------
    >>> compute_inflation_lower_bound([10, 100, 1e6]).round(4).tolist()
    [2.6979, 4.7136, 14.6848]
    >>> round(float(compute_inflation_lower_bound(100, "all")), 4)
    3.3926
    """
    return compute_prior_inflation_bound(p, *find_least_favourable_prior(p, estimators), estimators)
