"""The answers by quadrature, root finding and scikit-learn, without riskcore."""

from itertools import pairwise
from math import exp, log, log10, sqrt
from statistics import NormalDist

import numpy as np
from scipy import integrate, optimize, stats
from sklearn.linear_model import Lasso

NORMAL = NormalDist()


def integrate_loss(loss, knots):
    pieces = pairwise(sorted([-12, *knots, 12]))
    return sum(integrate.quad(lambda z: loss(z) * NORMAL.pdf(z), a, b)[0] for a, b in pieces)


def compute_hard_risk(w, penalty):
    t = sqrt(penalty)
    return integrate_loss(lambda z: z * z if abs(w + z) > t else w * w, (t - w, -t - w))


def compute_soft_risk(w, t):
    return integrate_loss(lambda z: (np.sign(w + z) * max(abs(w + z) - t, 0) - w) ** 2, (-t, t))


def compute_worst_risk(penalty):
    return -optimize.minimize_scalar(lambda w: -compute_hard_risk(w, penalty), bounds=(1, 4)).fun


def list_partial_inflations(p, null, worst):
    return [(1 + (p - j) * null + (j - 1) * worst) / j for j in range(1, p + 1)]


def compute_inflation(p, penalty):
    return max(
        list_partial_inflations(p, compute_hard_risk(0, penalty), compute_worst_risk(penalty))
    )


def solve_best_p(penalty):
    null, worst = compute_hard_risk(0, penalty), compute_worst_risk(penalty)
    return optimize.brentq(lambda p: 1 + (p - 1) * null - (1 + (p - 1) * worst) / p, 2, 1e6)


def compute_plug_in_inflation(p, df, penalty):
    distribution = stats.chi2(df, scale=1 / df)
    return (
        1
        + (p - 1)
        * integrate.quad(lambda v: compute_hard_risk(0, penalty * v) * distribution.pdf(v), 0, 15)[
            0
        ]
    )


def compute_quoted_bound(p, size, penalty):
    xi = sqrt(penalty) * exp((1 - penalty) / 2)
    rest = 4 * sqrt(2) * (penalty / (penalty - 1)) ** 2 * exp(p * xi) * sqrt(p * xi)
    return 2 * size * (penalty + 1) + rest


def compute_mean_error(n, d, copies, sigma):
    X = np.random.default_rng(0).standard_normal((n, d - copies))
    X = np.c_[X, X[:, :copies]]
    return sigma**2 * np.trace(np.linalg.pinv(X, 1e-10) @ X) / n


def solve_tail_bound(n, rank, sigma, delta):
    return optimize.brentq(lambda u: 5**rank * exp(-n * u / (32 * sigma**2)) - delta, 0, 1e3)


def solve_lambda(n, d, sigma=1, delta=0.05):
    return optimize.brentq(lambda t: 2 * d * exp(-n * t * t / (2 * sigma**2)) - delta, 0, 100)


def solve_crossover(d, kappa, coefficient):
    def compute_excess(n, s=5):
        return (
            9 * s * (2 * solve_lambda(n, d)) ** 2 / kappa
            - 4 * 2 * solve_lambda(n, d) * s * coefficient
        )

    return optimize.brentq(compute_excess, 1, 1e7)


def integrate_kept_loss(w, t, sides=(-1, 1)):
    return integrate_loss(lambda z: z * z * any(s * (w + z) > t for s in sides), (t - w, -t - w))


def find_best_penalty(p):
    return optimize.minimize_scalar(lambda x: compute_inflation(p, x), bounds=(4, 14))


def solve_lasso(X, y, lam):
    model = Lasso(lam, fit_intercept=False, tol=1e-12, max_iter=100_000)
    return model.fit(X, y).coef_


def compute_bayes_bound(p, epsilon, w):
    x = np.linspace(-15, 15, 30_001)
    priors = {0: 1 - epsilon, w: epsilon / 2, -w: epsilon / 2}
    densities = {mean: prior * stats.norm.pdf(x - mean) for mean, prior in priors.items()}
    dropped = sum(mean**2 * density for mean, density in densities.items())
    kept = sum((x - mean) ** 2 * density for mean, density in densities.items())
    return (1 + (p - 1) * np.trapezoid(np.minimum(dropped, kept), x)) / (1 + (p - 1) * epsilon)


# Each field's answer, from the question's parameters.
REFERENCES = {
    "dropped.null": lambda w, t: integrate_loss(lambda z: abs(z) > t, (-t, t)),
    "column_risk.dropped": lambda w, t: compute_hard_risk(w, t * t) - integrate_kept_loss(w, t),
    "column_risk.kept": integrate_kept_loss,
    "column_risk.lower": lambda w, t: integrate_kept_loss(w, t, [-1]),
    "bic.few": lambda p, n: compute_inflation(5, log(n)),
    "lambda_star.tail": lambda n, d, sigma, delta: exp(
        -n * solve_lambda(n, d, sigma, delta) ** 2 / (2 * sigma**2)
    ),
    "read_risk": compute_worst_risk,
    "read_risk.signal": lambda penalty: (
        optimize.minimize_scalar(lambda w: -compute_hard_risk(w, penalty), bounds=(1, 5)).x
    ),
    "read_rates.crossing": lambda d, kappa, labels: log10(solve_crossover(d, kappa, 1)),
    "threshold": lambda p, sigma, norm: optimize.brentq(
        lambda b: (b * norm) ** 2 - sigma**2 * 2 * log(p), 0, 100
    ),
    "dropped": lambda w, t: integrate_loss(lambda z: abs(w + z) <= t, (t - w, -t - w)),
    "null_risk": lambda penalty: compute_hard_risk(0, penalty),
    "column_risk": lambda w, t: compute_hard_risk(w, t * t),
    "partial": lambda p, j, penalty: list_partial_inflations(
        p, compute_hard_risk(0, penalty), compute_worst_risk(penalty)
    )[j - 1],
    "inflation": compute_inflation,
    "best_for": solve_best_p,
    "modified": lambda p, w, penalty: (
        (1 + (p - 1) * compute_hard_risk(w, penalty))
        / min(1 + k + (p - 1 - k) * w * w for k in range(p))
    ),
    "bic": lambda p, n: compute_inflation(p, log(n)),
    "same_rule": lambda p: exp(2 * log(p)),
    "quoted_bound": compute_quoted_bound,
    "estimated": compute_plug_in_inflation,
    "mean_error": compute_mean_error,
    "tail_bound": solve_tail_bound,
    "lambda_star": solve_lambda,
    "slow_rate": lambda n, d, s, sigma: 4 * solve_lambda(n, d, sigma) * s,
    "fast_rate": lambda n, d, s, kappa: 9 * s * (2 * solve_lambda(n, d)) ** 2 / kappa,
    "parameter_error": lambda lam, s, kappa: sqrt(9 * s * lam**2 / kappa / kappa),
    "crossover": solve_crossover,
    "soft_worst": lambda n, t, sigma: compute_soft_risk(50, t),
    "soft_inflation": lambda p, t: max(
        list_partial_inflations(p, compute_soft_risk(0, t), compute_soft_risk(50, t))
    ),
}
