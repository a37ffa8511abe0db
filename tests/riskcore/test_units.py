"""Results must not depend on the units of X and y."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import riskcore

RNG = np.random.default_rng(0)
WIDE = RNG.standard_normal((30, 400))
Y = WIDE[:, :3].sum(axis=1) + RNG.standard_normal((2, 30))
UNITS = [1e-170, 1e-59, 1e-30, 1e30, 1e59, 1e170]


@pytest.mark.slow
@pytest.mark.parametrize("d", [10, 400])
@pytest.mark.parametrize("y", [Y, Y[0]], ids=["batch", "single"])
def test_lasso(d, y):
    X, lambdas = WIDE[:, :d], np.array([9, 0.5, 0.1, 0.01])
    expected = riskcore.lasso_path(X, y, lambdas).sparse.toarray()
    pairs = [(1, unit) for unit in UNITS] + [(unit, 1) for unit in UNITS]
    for x_unit, y_unit in [*pairs, (1e170, 1e100), (1e-100, 1e-170), (1e-59, 1e-59), (1e59, 1e59)]:
        path = riskcore.lasso_path(X * x_unit, y * y_unit, lambdas * x_unit * y_unit)
        assert_allclose(path.sparse.toarray() * (x_unit / y_unit), expected, rtol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("unit", [1e-149, 1e-100, 1e-59, 1e59, 1e100, 1e149])
@pytest.mark.parametrize("shape", [(30, 10), (30, 70)])
def test_design_constants(unit, shape):
    def compute_ends(X):
        kappa = riskcore.restricted_eigenvalue(X, [0, 1, 2], alpha=1)
        phi2 = riskcore.compatibility_constant(X, [0, 1, 2], alpha=1)
        return np.array(
            [kappa.lower, kappa.upper, kappa.compatibility.lower, phi2.lower, phi2.upper]
        )

    X = WIDE[:, : shape[1]]
    assert_allclose(compute_ends(X * unit) / unit**2, compute_ends(X), rtol=1e-6)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_design_constant_outside_float64_is_rejected(unit):
    with pytest.raises(ValueError, match="X must have columns whose rms"):
        riskcore.compatibility_constant(WIDE * unit, [0])


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("d", [5, 20, 60])
def test_least_squares_parameter_risk(unit, d):
    X, theta = WIDE[:, :d], np.ones(d)
    inverse = np.linalg.pinv(X)
    expected = np.sum((theta - inverse @ X @ theta) ** 2) + 4 * np.sum(inverse**2)
    assert_allclose(riskcore.least_squares_parameter_risk(X * unit, theta, 2 * unit), expected)


def test_small_column_counts_towards_the_rank():
    X, units = WIDE[:, :3], np.array([1e100, 1, 1e-100])
    expected = np.sum(np.diag(np.linalg.inv(X.T @ X)) / units**2)
    assert_allclose(riskcore.least_squares_parameter_risk(X * units, np.ones(3)), expected)


@pytest.mark.parametrize("unit", [1e-140, 1e140])
def test_bounds_when_x_and_y_share_a_unit(unit):
    def compute_bounds(unit):
        lam, kappa = riskcore.lasso_lambda(50, 99, sigma=unit, column_norm=unit), 0.5 * unit**2
        return [
            riskcore.noise_tail_bound(lam, 50, 99, sigma=unit, column_norm=unit),
            riskcore.slow_rate_bound(lam, 3) / unit**2,
            riskcore.fast_rate_bound(lam, 3, kappa) / unit**2,
            riskcore.parameter_error_bound(lam, 3, kappa),
            riskcore.l1_error_bound(lam, 3, kappa),
            riskcore.least_squares_tail_bound(3, 50, unit) / unit**2,
            riskcore.least_squares_quantile(3, 50, unit) / unit**2,
            riskcore.least_squares_density(0.1 * unit**2, 3, 50, unit) * unit**2,
        ]

    assert_allclose(compute_bounds(unit), compute_bounds(1))
