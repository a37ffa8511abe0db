"""State evolution and the phase transition, against their equations and simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import riskcore
from riskcore import compute_donoho_tanner_boundary, compute_lasso_asymptotics


def make_theta(d, s):
    return (np.arange(d) < s) * 1.0


def test_solution_satisfies_the_equations_on_random_problems():
    rng = np.random.default_rng(0)
    size = 400
    theta = 10 ** rng.uniform(-2, 2, (size, 3)) * [1, -1, 0]
    counts = np.round(10 ** rng.uniform(0, [2, 2, 5], (size, 3)))
    n, lam, sigma = 10 ** rng.uniform([0, -5, -3], [5, 2, 1], (size, 3)).T
    result = compute_lasso_asymptotics(n, theta, lam, sigma, counts=counts)
    tau, alpha = result.effective_noise, result.threshold
    w = theta / tau[:, None]
    error = tau**2 * (counts * riskcore.soft_threshold_risk(w, alpha[:, None])).sum(axis=1)
    b = (counts * stats.norm.sf(alpha[:, None] + [w, -w]).sum(axis=0)).sum(axis=1) / n
    assert_allclose(sigma**2 + error, n * tau**2, rtol=1e-9)
    assert_allclose(b + lam / (alpha * tau), 1, rtol=1e-9)
    assert_allclose(result.parameter_error, error, rtol=1e-8)
    assert_allclose(result.support_size, n * b, rtol=1e-9, atol=1e-200)
    mse = n * tau**2 * (1 - b) ** 2 - sigma**2 * (1 - 2 * b)
    assert_allclose(result.mse, mse, rtol=1e-6, atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize(("n", "d", "s", "lam"), [(200, 400, 20, 0.12), (400, 150, 40, 0.04)])
def test_errors_match_simulation_with_fresh_designs(n, d, s, lam):
    rng, theta, draws = np.random.default_rng(1), make_theta(d, s) * np.linspace(0.5, 3, d), []
    for _ in range(100):
        X = rng.standard_normal((n, d))
        fit = riskcore.lasso_path(X, X @ theta + rng.standard_normal(n), [lam]).coefficients()[0]
        error = fit - theta
        draws.append([error @ error, np.mean((X @ error) ** 2), np.count_nonzero(fit)])
    assert_allclose(compute_lasso_asymptotics(n, theta, lam)[:3], np.mean(draws, axis=0), rtol=0.06)


def test_limits_in_lambda():
    theta = make_theta(50, 5)
    assert_allclose(compute_lasso_asymptotics(200, theta, 0, 2)[:3], [4 * 50 / 150, 1, 50])
    assert_allclose(compute_lasso_asymptotics(20, theta, 1e300)[:3], [5, 5, 0])
    assert_allclose(compute_lasso_asymptotics(20, theta, 0)[1:3], [1, 20])  # interpolation
    assert_allclose(compute_lasso_asymptotics(50, theta, 0)[:3], [np.inf, 1, 50], rtol=1e-6)
    assert compute_lasso_asymptotics(20, 0 * theta, 0.1, 0)[:3] == (0, 0, 0)


@pytest.mark.parametrize("unit", [1e-170, 1e-100, 1e100])
def test_results_do_not_depend_on_units(unit):
    theta = make_theta(200, 5)
    expected = compute_lasso_asymptotics(100, theta, 0.2)
    actual = compute_lasso_asymptotics(100, unit * theta, 0.2 * unit, unit)
    assert_allclose(actual, expected * np.array([unit**2, unit**2, 1, unit, 1]), rtol=1e-9)


def test_batches_and_counts_match_single_calls():
    s, lam = np.array([0, 3, 40]), [0.05, 0.5]
    thetas = np.array([make_theta(40, each) for each in s])
    expected = [[compute_lasso_asymptotics(30, theta, each) for each in lam] for theta in thetas]
    counts = np.c_[s, 40 - s][:, None]
    for actual in (
        compute_lasso_asymptotics(30, thetas[:, None], lam),
        compute_lasso_asymptotics(30, [1, 0], lam, counts=counts),
    ):
        assert_allclose(actual, np.moveaxis(expected, -1, 0), rtol=1e-9)


def test_boundary_is_the_minimum_over_alpha():
    for s in (1e-6, 5, 100, 199.9):
        best = optimize.minimize_scalar(
            lambda a, s=s: s * (1 + a * a) + (200 - s) * riskcore.soft_threshold_risk(0, a),
            bounds=(0, 10),
        )
        assert compute_donoho_tanner_boundary(s, 200) == pytest.approx(best.fun, rel=1e-8)
    assert_allclose(compute_donoho_tanner_boundary([0, 200], 200), [0, 200])


def test_noiseless_error_vanishes_exactly_above_the_boundary():
    n = compute_donoho_tanner_boundary(20, 200) * np.array([0.99, 1.01])
    below, above = compute_lasso_asymptotics(n, make_theta(200, 20), 0, 0).parameter_error
    assert below > 0.1 and above < 1e-20


def test_basis_pursuit_recovers_above_the_boundary_only():
    rng, theta = np.random.default_rng(2), make_theta(100, 15)
    for offset, expected in ((-14, False), (14, True)):
        for _ in range(4):
            X = rng.standard_normal((int(compute_donoho_tanner_boundary(15, 100)) + offset, 100))
            parts = optimize.linprog(np.ones(200), A_eq=np.c_[X, -X], b_eq=X @ theta).x
            assert np.allclose(parts[:100] - parts[100:], theta, atol=1e-6) == expected
