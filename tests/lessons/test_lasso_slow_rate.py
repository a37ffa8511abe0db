"""The lasso studies against scikit-learn and exact laws, and the page against its text."""

from functools import partial

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Lasso

import riskcore
from riskcore.simulation import DESIGNS, draw_noise
from riskcore.simulation.lasso import LassoErrors
from riskcore.simulation.lasso_slow import LassoDraw, NoiseLevel
from tests.support.scenes import build_scene, list_failed_steps, open_link

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

LAMBDA_STAR = float(riskcore.lasso_lambda(100, 200))


build_view = partial(build_scene, "lasso_slow_rate")


def get_series(scene, label, block=0):
    return next(series for series in scene.blocks[block].series if series.label == label)


def get_bound_marker(scene):
    """The bound at the current λ."""
    kinds = ("bound", "invalid")
    return next(item for item in scene.blocks[0].series if item.kind in kinds and item.is_marker)


def read_bound(**settings):
    return get_bound_marker(build_view("bound", **settings)).columns[1].item()


def simulate_noise_levels(**settings):
    return NoiseLevel(**{"n": 100, "d": 200, "replicates": 2000} | settings).run().draws["lambda0"]


@pytest.mark.parametrize(("n", "d", "s"), [(40, 15, 3), (20, 60, 4), (15, 30, 25), (20, 10, 0)])
def test_errors_match_scikit_learn(n, d, s):
    study = LassoErrors(n=n, d=d, s=s, lambdas=(0.05, 9.0, 0.3), design="ar1", sigma=0.7)
    drawn = study.draw(np.random.default_rng(5), 3)
    X, theta = study.problem()
    for i, errors in enumerate(draw_noise("gaussian", np.random.default_rng(5), (3, n), 0.7)):
        assert drawn["lambda0"][i] == pytest.approx(np.abs(X.T @ errors).max() / n)
        for k, lam in enumerate(study.lambdas):
            peer = Lasso(lam, fit_intercept=False, tol=1e-14, max_iter=10**6)
            fit = peer.fit(X, X @ theta + errors).coef_
            deviation = fit - theta
            expected = {
                "mse": np.mean((X @ deviation) ** 2),
                "l2": np.linalg.norm(deviation),
                "l1_on": np.abs(deviation[theta != 0]).sum(),
                "l1_off": np.abs(deviation[theta == 0]).sum(),
                "size": np.count_nonzero(fit),
            }
            assert {name: drawn[name][i, k] for name in expected} == pytest.approx(expected)


def test_too_many_nonzero_coefficients_are_refused():
    with pytest.raises(ValueError, match="s must be between 0 and d = 3"):
        LassoErrors(n=10, d=3, s=4, lambdas=(1.0,)).run()


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("seed", range(3))
def test_only_the_last_step_fails_and_exactly_below_the_noise_level(design, seed):
    lambdas = np.geomspace(0.003, 5, 40)
    settings = {"n": 40, "d": 30, "s": 4, "lambdas": tuple(lambdas), "design": design, "seed": seed}
    draws = LassoDraw(**settings).run().draws
    steps, is_sufficient = draws["steps"][0], lambdas >= draws["lambda0"][0]
    step_holds = np.diff(steps) >= -1e-9
    assert step_holds[:, :3].all()
    assert (step_holds[:, 3] == is_sufficient).all()
    assert (2 * steps[:, 0] <= steps[:, 1] + 1e-8).all()  # what the sharper constant rests on
    np.testing.assert_allclose(steps[:, 0], LassoErrors(**settings).run().draws["mse"][0])


def test_the_basic_inequality_is_the_gap_between_objectives():
    study = LassoDraw(n=30, d=50, s=3, lambdas=(0.2,))
    draws, (X, theta) = study.draw(np.random.default_rng(2), 1), study.problem()
    y = X @ theta + draw_noise("gaussian", np.random.default_rng(2), (30,))
    true, fitted = (
        np.mean((y - X @ b) ** 2) / 2 + 0.2 * np.abs(b).sum()
        for b in (theta, draws["coefficients"][0, 0])
    )
    mse, basic, *_ = draws["steps"][0, 0]
    assert basic - mse == pytest.approx(2 * (true - fitted))


def test_the_noise_level_on_orthogonal_columns_is_a_maximum_of_gaussians():
    levels = simulate_noise_levels(n=64, d=20, design="orthogonal")
    assert stats.kstest(8 * levels, lambda z: stats.halfnorm.cdf(z) ** 20).pvalue > 0.001


@pytest.mark.parametrize(
    ("view", "settings", "expected_phrase"),
    [
        ("bound", {"lam": 0.4}, "below λ\\*"),
        ("bound", {"s": 9, "d": 8}, "s ≤ d"),
        ("truth", {"lam": 0.4}, "below λ\\*"),
        ("truth", {"noise": "student_t"}, "not sub-Gaussian"),
    ],
)
def test_a_failed_hypothesis_is_named_and_the_bound_withdrawn(view, settings, expected_phrase):
    scene = build_view(view, **settings)
    (notice,) = scene.notices
    assert expected_phrase in notice
    assert get_bound_marker(scene).kind == "invalid"
    assert "at most" not in scene.readout
    assert "the bound" not in scene.readout


@pytest.mark.parametrize("view", ["bound", "surface", "path", "noise", "proof", "truth"])
def test_the_defaults_meet_every_hypothesis(view):
    assert not build_view(view).notices


@pytest.mark.parametrize("view", ["path", "proof", "truth"])
@pytest.mark.parametrize(
    ("settings", "expected_phrase"), [({"s": 9, "d": 8}, "s ≤ d"), ({"design": "star"}, "d ≤ n")]
)
def test_an_infeasible_problem_is_named(view, settings, expected_phrase):
    (notice,) = build_view(view, **settings).notices
    assert expected_phrase in notice


def test_the_surfaces_stop_where_the_hypotheses_do():
    lam, s, bound = build_view("surface", over="lam", d=30).blocks[0].series[0].columns
    assert lam.min() == pytest.approx(riskcore.lasso_lambda(100, 30))
    assert s.max() == pytest.approx(30)
    np.testing.assert_allclose(bound, 4 * lam * s)
    n, s, bound = build_view("surface").blocks[0].series[0].columns
    np.testing.assert_allclose(bound, 4 * s * np.sqrt(2 * np.log(8000) / n))
    assert build_view("surface", lam=0.1).blocks[0].series[0].kind == "invalid"


def test_claims_about_the_bound():
    assert read_bound(n=280) > 5 > read_bound(n=290)
    assert read_bound(d=10**6) / read_bound() == pytest.approx(1.4, abs=0.01)
    assert read_bound(n=400) == pytest.approx(read_bound() / 2)
    assert read_bound(n=10_000, s=50) == pytest.approx(read_bound())


def test_the_path_draws_every_nonzero_coefficient_and_no_other():
    scene = build_view("path")
    lambdas, counts = get_series(scene, "This draw", 1).columns
    x, y = np.hstack([get_series(scene, label).columns for label in ("Signals", "Null variables")])
    assert [np.sum(np.abs(y[x == lam]) > 0) for lam in lambdas] == counts.tolist()
    assert (np.diff(x)[np.isfinite(np.diff(y))] > 0).all()  # no line joins two paths
    assert counts.max() <= 100
    assert (np.diff(counts) > 0).any()
    assert "**5 of 5**" in scene.readout
    assert "**0 of 195**" in scene.readout


def test_claims_about_the_noise_level():
    default_median = np.median(simulate_noise_levels())
    assert np.median(simulate_noise_levels(d=2000)) / default_median == pytest.approx(1.2, abs=0.05)
    assert np.median(simulate_noise_levels(design="equicorrelated", rho=0.9)) < 0.6 * default_median
    strict_lambda = riskcore.lasso_lambda(100, 200, delta=0.001)
    assert np.mean(simulate_noise_levels(noise="student_t") > strict_lambda) > 0.01
    assert "at least 95%" in build_view("noise").readout
    assert "guarantees" not in build_view("noise", noise="student_t").readout


@pytest.mark.parametrize(
    ("lam", "expected_phrase"),
    [
        (LAMBDA_STAR, "every step holds"),
        (0.35, "another draw may differ"),
        (0.1234, "not proven"),
        (0.02, "conclusion is false"),
        (0.0001, "conclusion is false"),
    ],
)
def test_proof_readout_states_the_outcome(lam, expected_phrase):
    scene = build_view("proof", lam=lam)
    assert expected_phrase in scene.readout
    assert scene.proof_steps[-1].right == pytest.approx(20 * lam)


def test_claims_about_the_true_error():
    lambdas, mean = get_series(build_view("truth"), "Mean MSE").columns
    assert lambdas[mean.argmin()] < LAMBDA_STAR / 2
    small, large = (
        LassoErrors(n=n, d=200, s=5, lambdas=(LAMBDA_STAR * np.sqrt(100 / n),))
        .run()
        .mean("mse")
        .value
        for n in (100, 400)
    )
    assert large / small == pytest.approx(0.25, abs=0.04)


def test_the_union_bound_never_guarantees_certainty():
    readout = build_view("noise", lam=1, replicates=50).readout
    assert "guarantees at least 99.99%" in readout


@pytest.mark.parametrize("view", ["path", "proof", "truth", "noise", "bound"])
@pytest.mark.parametrize("lam", [0.0001, 0.005, 100])
def test_lambda_axis_contains_lambda(view, lam):
    link = open_link("lasso_slow_rate", view, lam=lam)
    scene = link.view.build(link.settings, link.lesson.get_text("en"))
    assert scene.blocks[-1].x.low <= lam <= scene.blocks[-1].x.high


@pytest.mark.slow
def test_proof_steps_hold_at_random_settings():
    rng = np.random.default_rng(0)
    for design in DESIGNS * 3:
        n = rng.integers(20, 60)
        settings = {"n": n, "d": rng.integers(5, n), "design": design, "seed": rng.integers(10**6)}
        lam = riskcore.lasso_lambda(n, settings["d"], delta=0.001) * rng.uniform(1, 3)
        exponents = {"s_exponent": rng.uniform(0, 0.49), "c": rng.uniform(0.1, 3)}
        assert not list_failed_steps(build_view("proof", lam=lam, **settings))
        assert not list_failed_steps(build_view("noise", lam=lam, replicates=50, **settings))
        assert not list_failed_steps(build_view("consistency", n=n, **exponents))


def test_violated_hypotheses_fail_their_own_step():
    assert list_failed_steps(build_view("proof", lam=0.15)) == [4]
    assert list_failed_steps(build_view("noise", lam=0.4)) == [4]
    assert list_failed_steps(build_view("noise", noise="student_t")) == [1]
    assert list_failed_steps(build_view("noise", column_norm=2)) == [1, 3]


@pytest.mark.parametrize("s_exponent", [0.2, 0.5])
def test_bound_decreases_only_if_s_grows_more_slowly_than_root_n(s_exponent):
    scene = build_view("consistency", s_exponent=s_exponent, d_exponent=5)
    n, bound = get_series(scene, "4λ*‖θ*‖₁").columns
    np.testing.assert_allclose(bound, 4 * n**s_exponent * np.sqrt(2 * np.log(2 * n**6) / n))
    assert (np.diff(bound) < 0).all() == (not scene.notices) == (s_exponent < 0.5)


def test_state_evolution_follows_the_simulation_on_gaussian_designs_only():
    scene = build_view("truth")
    approximation, (lambdas, mean) = (
        get_series(scene, "State evolution"),
        get_series(scene, "Mean MSE").columns,
    )
    assert approximation.kind == "approximation"
    np.testing.assert_allclose(np.interp(lambdas, *approximation.columns), mean, rtol=0.25)
    other = build_view("path", design="ar1").blocks[1]
    assert "approximation" not in {series.kind for series in other.series}


def test_constant_error_has_a_standard_error_of_zero():
    assert "± 0," in build_view("truth", lam=10).readout
