"""State evolution against simulations, and the claims of the page on the true error."""

import numpy as np
import pytest
from scipy.optimize import linprog, minimize_scalar

import riskcore
from risklab.lessons.lasso_true_error.studies import RecoveryThreshold, is_recovered
from tests.support.scenes import build_scene, open_link

PAGE = "lasso_true_error"


def find_series(chart, label):
    return next(series for series in chart.series if series.label == label)


@pytest.mark.slow
@pytest.mark.parametrize("chosen", [{}, {"n": 300, "d": 100, "s": 20, "sigma": 2}])
def test_simulated_error_and_size_follow_state_evolution(chosen):
    for chart in build_scene(PAGE, "error", **chosen).blocks:
        simulated, curve = find_series(chart, "Simulated"), find_series(chart, "State evolution")
        lambdas, mean = simulated.columns
        expected = np.interp(lambdas, *curve.columns)
        assert (np.abs(mean - expected) < 4 * simulated.error + 0.05 * expected + 0.002).all()


@pytest.mark.parametrize(("n", "d", "s"), [(100, 200, 5), (1000, 20, 20), (50, 1000, 2)])
def test_best_lambda_matches_a_scalar_minimiser(n, d, s):
    def compute_mse(log_lambda):
        return riskcore.compute_lasso_asymptotics(n, np.arange(d) < s, np.exp(log_lambda)).mse

    expected = minimize_scalar(compute_mse, bounds=(-9, 0)).fun
    lam = open_link(PAGE, "error", n=n, d=d, s=s, lam="best").settings.lam
    assert compute_mse(np.log(lam)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("over", ["s", "n"])
def test_surface_line_follows_the_best_lambda(over):
    figure = build_scene(PAGE, "surface", over=over).blocks[0]
    for multiple, value, mse in np.transpose(find_series(figure, "Best λ").columns)[[0, 10]]:
        n, s = (100, value) if over == "s" else (value, 5)
        lambdas = multiple * riskcore.lasso_lambda(n, 200) * np.array([0.9, 1, 1.1])
        errors = riskcore.compute_lasso_asymptotics(n, [1, 0], lambdas, counts=[s, 200 - s]).mse
        assert errors.argmin() == 1 and mse == pytest.approx(errors[1], rel=0.02)


def test_numbers_in_the_opening_example():
    lambda_star = riskcore.lasso_lambda(100, 200)
    result = riskcore.compute_lasso_asymptotics(
        100, np.arange(200) < 5, [lambda_star, lambda_star / 3]
    )
    assert riskcore.slow_rate_bound(lambda_star, 5) == pytest.approx(8.5, abs=0.05)
    assert 5 * lambda_star**2 == pytest.approx(0.9, abs=0.01)
    assert result.mse == pytest.approx([1, 0.25], abs=0.005)
    tau, b = result.effective_noise, result.support_size / 100
    assert result.mse == pytest.approx(100 * tau**2 * (1 - b) ** 2 - (1 - 2 * b))


@pytest.mark.slow
def test_proof_steps_hold_with_and_without_the_correction():
    rng = np.random.default_rng(0)
    for seed in range(4):
        n, s = rng.integers([100, 1], [300, 60])
        for lam in rng.uniform(0.02, 0.6, 6):
            chosen = {"n": n, "s": s, "d": 200, "seed": seed, "corrected": rng.random() < 0.5}
            scene = build_scene(PAGE, "debiased", lam=lam, **chosen)
            assert all(step.holds for step in scene.proof_steps if step)


def test_recovery_matches_the_solution_of_the_primal_problem():
    rng, theta, outcomes = np.random.default_rng(1), 1.0 * (np.arange(30) < 4), set()
    for n in range(4, 24):
        X = rng.standard_normal((n, 30))
        parts = linprog(np.ones(60), A_eq=np.c_[X, -X], b_eq=X @ theta).x
        expected = np.allclose(parts[:30] - parts[30:], theta, atol=1e-7)
        assert is_recovered(X, theta) == expected
        outcomes.add(expected)
    assert outcomes == {True, False}


@pytest.mark.slow
@pytest.mark.parametrize("s", [4, 20, 40])
def test_mean_recovery_threshold_is_near_the_boundary(s):
    mean, error = RecoveryThreshold(d=40, s=s, replicates=30).run().mean("n")
    assert abs(mean - riskcore.compute_donoho_tanner_boundary(s, 40)) < 3 * error + 1
