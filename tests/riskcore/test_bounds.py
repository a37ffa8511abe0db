import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import riskcore
from riskcore.simulation import SUB_GAUSSIAN, draw_noise, estimate, make_design


def test_least_squares_check_values():
    assert riskcore.least_squares_tail_bound(10, 40, sigma=2) * 10 == pytest.approx(610.9, abs=0.05)
    assert riskcore.least_squares_quantile(10, 40, sigma=2) * 10 == pytest.approx(18.3, abs=0.05)
    assert riskcore.least_squares_mean_bound(10, 40, sigma=2) == pytest.approx(4)


@pytest.mark.parametrize(("rank", "delta"), [(1, 0.5), (10, 1e-12), (5000, 0.05)])
def test_least_squares_quantile_matches_mpmath(rank, delta):
    cut = riskcore.least_squares_quantile(rank, 10**4, delta=delta) * 10**4
    assert_allclose(float(mp.gammainc(rank / 2, cut / 2, regularized=True)), delta, rtol=1e-10)


def test_least_squares_density_is_the_scaled_chi_square():
    mse, rank = np.linspace(0.01, 3, 30), np.array([[1], [2], [25]])
    expected = stats.chi2.pdf(mse, rank, scale=4 / 50)
    assert_allclose(riskcore.least_squares_density(mse, rank, 50, 2), expected, rtol=1e-10)


@pytest.mark.parametrize(("design", "d"), [("ar1", 8), ("rank_deficient", 12), ("gaussian", 45)])
def test_least_squares_risks_match_simulation(design, d):
    rng, X = np.random.default_rng(3), make_design(design, 30, d)
    theta = rng.standard_normal(d)
    y = X @ theta + draw_noise("uniform", rng, (4000, 30), sigma=2)
    error = np.linalg.lstsq(X, y.T, rcond=1e-10)[0].T - theta
    for losses, exact in [
        ((error**2).sum(1), riskcore.least_squares_parameter_risk(X, theta, 2)),
        (
            ((error @ X.T) ** 2).mean(1),
            riskcore.least_squares_risk(np.linalg.matrix_rank(X), 30, 2),
        ),
    ]:
        mean, standard_error = estimate(losses)
        assert abs(mean - exact) < 4 * standard_error


def test_lambda_star_is_where_the_union_bound_equals_delta():
    lam = riskcore.lasso_lambda(50, 1e12, sigma=3, delta=1e-9, column_norm=2)
    assert_allclose(lam, float(6 * mp.sqrt(2 * mp.log(2 * mp.mpf(10) ** 21) / 50)), rtol=1e-10)
    assert_allclose(riskcore.noise_tail_bound(lam, 50, 1e12, 3, 2), 1e-9, rtol=1e-10)


@pytest.mark.parametrize("noise", sorted(SUB_GAUSSIAN))
def test_lambda_star_exceeds_the_noise_level(noise):
    X = make_design("gaussian", 60, 90)
    level = np.abs(draw_noise(noise, np.random.default_rng(4), (4000, 60)) @ X / 60).max(axis=1)
    assert np.mean(level > riskcore.lasso_lambda(60, 90, delta=0.2)) < 0.2


@pytest.mark.parametrize("seed", range(12))
def test_lasso_bounds_hold_whenever_their_hypotheses_do(seed):
    rng, (n, d, s) = np.random.default_rng(seed), (120, 20, 3)
    X = make_design("ar1", n, d, rho=rng.uniform(0, 0.7), seed=seed)
    theta, noise = np.r_[rng.normal(0, 2, s), np.zeros(d - s)], rng.standard_normal(n)
    lam = np.abs(X.T @ noise / n).max() * np.array([1, 2, 5])
    error = riskcore.lasso_path(X, X @ theta + noise, lam).coefficients() - theta
    mse, kappa = ((error @ X.T) ** 2).mean(axis=1), np.linalg.eigvalsh(X.T @ X / n)[0]
    assert (mse <= riskcore.slow_rate_bound(lam, np.abs(theta).sum(), sharp=True)).all()
    assert ((error**2).sum(1) <= riskcore.parameter_error_from_mse(mse, kappa)).all()
    assert (mse <= riskcore.fast_rate_bound(lam, s, kappa, sharp=True))[1:].all()
    assert (np.linalg.norm(error, axis=1) <= riskcore.parameter_error_bound(lam, s, kappa))[
        1:
    ].all()
    assert (np.abs(error).sum(1) <= riskcore.l1_error_bound(lam, s, kappa))[1:].all()


def test_lasso_bound_constants():
    assert riskcore.slow_rate_bound(0.5, 3) == 6
    assert riskcore.fast_rate_bound(0.5, 4, 0.25) == 36
    assert riskcore.parameter_error_bound(0.5, 4, 0.25) == 12
    assert riskcore.l1_error_bound(0.5, 4, 0.25) == 96


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: riskcore.lasso_lambda(10, 10, delta=1), "delta must be strictly between 0 and 1"),
        (lambda: riskcore.fast_rate_bound(1, 1, 0), "kappa must be finite and > 0"),
        (lambda: riskcore.least_squares_risk(11, 10), "rank must be at most n"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
