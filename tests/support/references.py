"""The formulas in mpmath, from their definitions and at a precision that outlasts cancellation."""

import mpmath as mp
import numpy as np
from scipy import stats

mp.mp.dps = 60


def compute_dropped_loss(w, penalty):
    w, t = abs(mp.mpf(w)), mp.sqrt(penalty)
    return w**2 * (mp.ncdf(t - w) - mp.ncdf(-t - w))


def compute_kept_loss(w, penalty):
    w, t = mp.mpf(w), mp.sqrt(penalty)
    return sum(x * mp.npdf(x) + mp.ncdf(-x) for x in (t - w, t + w))


def compute_risk(w, penalty):
    return compute_dropped_loss(w, penalty) + compute_kept_loss(w, penalty)


def find_maximiser(function, near):
    return mp.findroot(lambda w: mp.diff(function, w), (near, near * 1.0001), verify=False)


def compute_worst_risk(penalty, near):
    return compute_risk(find_maximiser(lambda w: compute_risk(w, penalty), near), penalty)


def compute_risk_with_estimated_variance(w, penalty, df):
    """R* averaged over the law of σ̂²/σ², by quadrature."""
    half = mp.mpf(df) / 2

    def integrand(s):
        weight = 2 * half**half * s ** (df - 1) * mp.exp(-half * s * s) / mp.gamma(half)
        return compute_risk(w, penalty * s * s) * weight

    with mp.workdps(22):
        scale = integrand(mp.sqrt(half / (half + penalty / 2)))
        knots = [0, *(2 ** (k / 3) for k in range(-16, 11))]
        return scale * mp.quad(lambda s: integrand(s) / scale, knots, method="gauss-legendre")


def compute_soft_risk(w, t):
    with mp.workdps(400):
        w, t = mp.mpf(w), mp.mpf(t)
        inside = mp.ncdf(t - w) - mp.ncdf(-t - w)
        edges = (t - w) * mp.npdf(t + w) + (t + w) * mp.npdf(t - w)
        return 1 + t**2 + (w**2 - t**2 - 1) * inside - edges


def compute_general_bound(size, p, penalty):
    def excess(k):
        cut = mp.mpf(k) * penalty / 2
        tails = [mp.gammainc(mp.mpf(df) / 2, cut / 2, regularized=True) for df in (k + 2, k)]
        return k * tails[0] - cut * tails[1]

    decoys = p - size
    total = sum(mp.binomial(decoys, k) * excess(k) for k in range(1, min(decoys, 400) + 1))
    return 2 * (size - 1) * penalty + 2 * size + 4 * total


def apply_threshold_rule(y, t, rule):
    """The textbook definition of each rule, for one float or mpf."""
    size, sign = abs(y), 1 if y > 0 else -1
    gamma, a = 3, type(size)(37) / 10
    if size <= t:
        return 0
    if rule == "garrote":
        return y - t**2 / y
    if rule == "soft" or (rule == "scad" and size <= 2 * t):
        return sign * (size - t)
    if rule == "mcp" and size <= gamma * t:
        return sign * (size - t) * gamma / (gamma - 1)
    if rule == "scad" and size <= a * t:
        return ((a - 1) * y - sign * a * t) / (a - 2)
    return y


def compute_threshold_risk(w, t, rule):
    """Integrate the loss between the rule's breakpoints, scaled for a relative error."""
    with mp.workdps(20):
        w, t = mp.mpf(w), mp.mpf(t)
        edges = [t * factor for factor in (1, 2, 3, mp.mpf(37) / 10, 30, 900)]
        edges += [t + mp.mpf(k) / (1 + t) for k in (3, 10, 30)]
        knots = {w + k for k in (-45, -10, -4, 0, 4, 10, 45)}
        knots |= {sign * edge for edge in edges for sign in (1, -1) if abs(sign * edge - w) < 45}
        scale = min(1, w**2 + mp.npdf(t))

        def compute_integrand(y):
            return (apply_threshold_rule(y, t, rule) - w) ** 2 * mp.npdf(y - w) / scale

        return float(scale * mp.quad(compute_integrand, sorted(knots), method="gauss-legendre"))


def compute_bayes_risk(epsilon, w, estimators):
    """Integrate the posterior loss by the midpoint rule, on a grid that resolves its kinks."""
    step = 2e-4
    y = np.arange(step / 2, 2 * w + 12, step)
    signals = np.array([[0], [w], [-w]])
    joint = np.array([[1 - epsilon], [epsilon / 2], [epsilon / 2]]) * stats.norm.pdf(y - signals)

    def compute_loss(estimate):
        return (joint * (estimate - signals) ** 2).sum(axis=0)

    if estimators == "selection":
        return 2 * step * np.minimum(compute_loss(0), compute_loss(y)).sum()
    mean = (joint * signals).sum(axis=0) / np.maximum(joint.sum(axis=0), 1e-320)
    return 2 * step * compute_loss(mean).sum()
