"""The lasso's error by state evolution (Bayati & Montanari 2012), for X with N(0, 1) entries.

As n and d grow in proportion, the lasso behaves like soft thresholding of θ*ⱼ + τZ at ατ, where

    nτ² = σ² + τ² Σⱼ risk_soft(θ*ⱼ/τ, α),   b = Σⱼ P(|θ*ⱼ + τZ| > ατ)/n,   λ = ατ(1 − b).

At finite n and d the results are approximations, averaged over X and the noise.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskcore._checks import (
    check_finite,
    check_lower_bound,
    check_nonnegative,
    check_positive,
    check_same_labels,
    check_upper_bound,
    require_same_labels,
)
from riskcore._normal import compute_density, compute_upper_tail
from riskcore._roots import find_ratio_root
from riskcore.soft_threshold import soft_threshold_risk
from riskcore.typing import FloatArray, IntArray

_MAX_NEWTON_ITERATIONS = 40
# In units of max{σ, ‖θ*‖∞}, σ and λ are clipped to this range, which keeps their squares finite.
_MIN_SCALE, _MAX_SCALE = 1e-50, 1e50


class LassoAsymptotics(NamedTuple):
    """The solution of state evolution.

    Attributes
    ----------
    parameter_error : ndarray or float
        ‖θ̂ − θ*‖² = nτ² − σ².
    mse : ndarray or float
        ‖X(θ̂ − θ*)‖²/n = nτ²(1 − b)² − σ²(1 − 2b).
    support_size : ndarray or float
        The number of nonzero entries of θ̂, nb.
    effective_noise : ndarray or float
        τ, in the units of θ*.
    threshold : ndarray or float
        α, in units of τ.
    """

    parameter_error: FloatArray
    mse: FloatArray
    support_size: FloatArray
    effective_noise: FloatArray
    threshold: FloatArray


class _Problems(NamedTuple):
    """One problem per column. `sizes` holds the distinct |θ*ⱼ|, and `weights` their counts/n."""

    sizes: FloatArray
    weights: FloatArray
    noise: FloatArray  # σ/√n
    lam: FloatArray

    def select(self, index: ArrayLike) -> _Problems:
        return _Problems(*(array[..., np.asarray(index)] for array in self))


def _count_distinct_sizes(sizes: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the distinct values along the last axis and their counts, padded with zeros."""
    rows = np.sort(sizes.reshape(-1, sizes.shape[-1]), axis=1)
    rank = (np.diff(rows, axis=1, prepend=rows[:, :1]) > 0).cumsum(axis=1)
    width = int(rank.max(initial=0)) + 1
    index = (rank + width * np.arange(len(rows))[:, None]).ravel()
    distinct = np.zeros(len(rows) * width)
    distinct[index] = rows.ravel()
    shape = (*sizes.shape[:-1], width)
    counts = np.bincount(index, minlength=distinct.size).astype(np.float64)
    return distinct.reshape(shape), counts.reshape(shape)


def _compute_sums(problems: _Problems, alpha: FloatArray, tau: FloatArray) -> FloatArray:
    """Compute Σ risk_soft/n and b, then their derivatives in log α and in −log τ."""
    w = problems.sizes / tau
    near, far = alpha - w, alpha + w
    near_density, far_density = compute_density(near), compute_density(far)
    far_tail = compute_upper_tail(far)
    kept = compute_upper_tail(near) + far_tail
    dropped_loss = w * w * (compute_upper_tail(-near) - far_tail)
    edge = alpha * (near_density + far_density)
    kept_shift = w * (near_density - far_density)
    shrinkage = alpha * alpha * kept - edge
    risk = kept + shrinkage + dropped_loss - kept_shift
    terms = np.array([risk, kept, 2 * shrinkage, -edge, 2 * dropped_loss, kept_shift])
    return np.asarray((terms * problems.weights).sum(axis=1))


def _solve_by_bracketing(problems: _Problems) -> FloatArray:
    """Solve for α inside a search for τ. Both equations change sign once, so this cannot fail."""

    def find_alpha(tau: FloatArray, index: IntArray) -> FloatArray:
        def compute_ratio(alpha: FloatArray, tau: FloatArray, index: IntArray) -> FloatArray:
            selected = problems.select(index)
            return np.asarray(_compute_sums(selected, alpha, tau)[1] + selected.lam / (alpha * tau))

        selected = problems.select(index)
        low = selected.lam / tau
        high = 2 * low + selected.sizes.max(axis=0) / tau + 40
        return find_ratio_root(compute_ratio, low, low + 1, high, tau, index)

    def compute_ratio(tau: FloatArray, index: IntArray) -> FloatArray:
        selected = problems.select(index)
        risk = _compute_sums(selected, find_alpha(tau, index), tau)[0]
        return np.asarray(risk + (selected.noise / tau) ** 2)

    index = np.arange(len(problems.lam))
    tau = find_ratio_root(compute_ratio, problems.noise, 1, 1e20, index)
    return np.stack([find_alpha(tau, index), tau])


def _solve(problems: _Problems) -> FloatArray:
    """Return α and τ, by Newton's method on the logarithms of both equations."""
    sizes, weights, noise, lam = problems
    tau = np.sqrt(noise**2 + (weights * np.minimum(sizes, lam + 2 * noise) ** 2).sum(axis=0))
    alpha = lam / tau + np.sqrt(np.log(np.maximum(weights.sum(axis=0), 1)))
    with np.errstate(all="ignore"):
        for _ in range(_MAX_NEWTON_ITERATIONS):
            risk, b, risk_alpha, b_alpha, risk_tau, b_tau = _compute_sums(problems, alpha, tau)
            noise_term, penalty_term = (noise / tau) ** 2, lam / (alpha * tau)
            first, second = risk + noise_term, b + penalty_term
            first, second = first * np.log(first), second * np.log(second)
            risk_tau += 2 * noise_term
            b_alpha -= penalty_term
            b_tau += penalty_term
            step = np.array(
                [second * risk_tau - first * b_tau, second * risk_alpha - first * b_alpha]
            ) / (risk_alpha * b_tau - risk_tau * b_alpha)
            length = np.abs(step).max(axis=0)
            alpha, tau = (alpha, tau) * np.exp(step / np.maximum(length, 1))
            if not (length > 1e-6).any():
                break
    solution = np.stack([alpha, tau])
    if (unsolved := ~(length <= 1e-6)).any():
        solution[:, unsolved] = _solve_by_bracketing(problems.select(unsolved))
    return solution


def compute_lasso_asymptotics(
    n: ArrayLike,
    theta: ArrayLike,
    lam: ArrayLike,
    sigma: ArrayLike = 1,
    *,
    counts: ArrayLike | None = None,
) -> LassoAsymptotics:
    """Approximate the error of the lasso on a design with independent N(0, 1) entries.

    The lasso minimises ‖Y − Xθ‖²/(2n) + λ‖θ‖₁. This solves the module's equations for (α, τ).

    Parameters
    ----------
    n : array_like
        Number of rows, above or below d; at least 1.
    theta : array_like, shape (..., d)
        True coefficients θ*. Leading axes broadcast with `n`, `lam` and `sigma`.
    lam : array_like
        λ ≥ 0. At 0 the result is the limit λ → 0: least squares if n > d, else basis pursuit.
    sigma : array_like
        Noise standard deviation, at least 0.
    counts : array_like, optional
        The number of coefficients that equal each entry of `theta`, with which it broadcasts:
        ``theta=[1, 0], counts=[s, d - s]``. Counts may be fractional.

    Returns
    -------
    LassoAsymptotics
        `parameter_error`, `mse`, `support_size`, `effective_noise` and `threshold`.

    Examples
    --------
    >>> result = compute_lasso_asymptotics(100, [1] * 5 + [0] * 195, lam=[0.424, 0.17])
    >>> result.parameter_error.round(3).tolist(), result.support_size.round(1).tolist()
    ([1.111, 0.338], [5.4, 18.7])
    """
    check_same_labels(theta=(theta, -1), counts=(counts, -1))
    check_same_labels(
        n=(n, -1), theta=(theta, -2), lam=(lam, -1), sigma=(sigma, -1), counts=(counts, -2)
    )
    n, sizes = check_lower_bound("n", n, 1), np.abs(check_finite("theta", theta))
    lam, sigma = check_nonnegative("lam", lam), check_nonnegative("sigma", sigma)
    if sizes.ndim == 0 or sizes.shape[-1] == 0:
        raise ValueError(f"theta must have shape (..., d) with d ≥ 1; got {sizes.shape}")
    if counts is None:
        sizes, counts = _count_distinct_sizes(sizes)
    else:
        sizes, counts = np.broadcast_arrays(sizes, check_nonnegative("counts", counts))
        check_positive("the sum of counts", counts.sum(axis=-1))
        sizes = np.where(counts > 0, sizes, 0)

    scale = np.maximum(sizes.max(axis=-1), sigma)
    unit = np.where(scale > 0, scale, 1)
    relative_sigma = np.maximum(sigma / unit, _MIN_SCALE)
    # The substitute for λ = 0 is negligible beside the noise, and then beside the signal.
    min_lam = 1e-14 * np.maximum(relative_sigma, 1e-16) / np.sqrt(n)
    with np.errstate(over="ignore"):
        relative_lam = np.clip(lam / unit, min_lam, _MAX_SCALE)
    shape = relative_lam.shape

    def flatten(array: FloatArray) -> FloatArray:
        return np.broadcast_to(array, (*shape, array.shape[-1])).reshape(-1, array.shape[-1]).T

    problems = _Problems(
        flatten(sizes / unit[..., None]),
        flatten(counts / n[..., None]),
        np.broadcast_to(relative_sigma / np.sqrt(n), shape).ravel(),
        relative_lam.ravel(),
    )
    alpha, tau = _solve(problems)
    risk, b = _compute_sums(problems, alpha, tau)[:2].reshape(2, *shape)
    alpha, tau = alpha.reshape(shape), tau.reshape(shape)
    # These forms of nτ² − σ² and of the MSE have no cancellation.
    error = np.sqrt(n * np.maximum(risk, 0)) * tau * scale
    mse = (error * (relative_lam / (alpha * tau))) ** 2 + (sigma * b) ** 2
    # Least squares on a square Gaussian design has infinite expected error.
    error = np.where((lam == 0) & (sigma > 0) & (counts.sum(axis=-1) == n), np.inf, error)
    return LassoAsymptotics(error**2, mse, n * b, tau * scale, alpha[()])


@require_same_labels
def compute_donoho_tanner_boundary(s: ArrayLike, d: ArrayLike) -> FloatArray:
    """Compute min over α of s(1 + α²) + (d − s)·risk_soft(0, α), the ℓ₁ phase transition.

    Without noise, basis pursuit on a Gaussian design recovers an s-sparse θ* with probability
    near 1 when n is above this value, and near 0 below it. The transition's width is O(√d).

    Parameters
    ----------
    s : array_like
        Number of nonzero coefficients, from 0 to d. It may be fractional.
    d : array_like
        Number of columns, above 0. With d = 1, `s` is the fraction s/d and the result is n/d.

    Returns
    -------
    ndarray or float
        The critical number of rows.

    Examples
    --------
    >>> round(float(compute_donoho_tanner_boundary(s=5, d=200)), 1)
    24.6
    """
    s, d = check_nonnegative("s", s), check_positive("d", d)
    check_upper_bound("s", s, "d", d)
    fraction = np.clip(s / d, 1e-300, 1 - 1e-12)

    def compute_slope_ratio(alpha: FloatArray, odds: FloatArray) -> FloatArray:
        return 2 * (compute_density(alpha) / alpha - compute_upper_tail(alpha)) / odds

    alpha = find_ratio_root(
        compute_slope_ratio, 1e-14, 1, 38, np.asarray(fraction / (1 - fraction))
    )
    boundary = s * (1 + alpha**2) + (d - s) * soft_threshold_risk(0, alpha)
    return np.where(s > 0, boundary, 0)[()]
