"""The page's lasso solutions against scikit-learn, and its proofs at random settings."""

from functools import partial

import numpy as np
import pytest
from scipy import signal, stats
from sklearn.linear_model import Lasso

from risklab.lessons.lasso.two_columns import solve_two_column_lasso
from tests.support.scenes import build_scene, get_series_columns, list_failed_steps

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
build_view = partial(build_scene, "lasso")


@pytest.mark.parametrize("rho", [-0.9, 0, 0.3, 0.9])
def test_two_column_solver_matches_scikit_learn(rho):
    least_squares = np.random.default_rng(0).uniform(-2, 2, (50, 2))
    X = np.sqrt(2) * np.linalg.cholesky([[1, rho], [rho, 1]]).T
    expected = Lasso(0.4, fit_intercept=False, tol=1e-14).fit(X, X @ least_squares.T).coef_
    np.testing.assert_allclose(solve_two_column_lasso(least_squares, rho, 0.4), expected, atol=1e-9)


@pytest.mark.parametrize(("norm", "order", "label"), [("l1", 1, "ℓ₁ ball"), ("l2", 2, "ℓ₂ ball")])
@pytest.mark.parametrize("lam", [0.3, 0.8])
def test_contour_touches_the_ball_without_entering_it(norm, order, label, lam):
    plane = build_view("ball", norm=norm, lam=lam).blocks[0]
    ball, contour = (
        np.linalg.norm(get_series_columns(plane, name), order, axis=0) for name in (label, "Loss")
    )
    assert ball.max() - 1e-9 <= contour.min() <= 1.01 * ball.min()


@pytest.mark.parametrize("rho", [-0.8, 0, 0.9])
def test_band_holds_exactly_the_samples_with_a_zero(rho):
    chart = build_view("zeros", rho=rho, lam=0.1).blocks[0]
    x, y = next(series for series in chart.series if "fill" in series.trace).columns
    corners, lower, upper = x[: len(x) // 2], y[: len(y) // 2], y[: len(y) // 2 - 1 : -1]
    for label, expected in (("Lasso's θ₂ is 0", True), ("Lasso's θ₂ is not 0", False)):
        points = np.array(get_series_columns(chart, label))
        first, second = points[:, np.isfinite(points[0])]
        low, high = (np.interp(first, corners, edge) for edge in (lower, upper))
        assert set((low <= second) & (second <= high)) == {expected}


def test_share_of_zeros_matches_the_normal_probability():
    zeros, _ = get_series_columns(build_view("zeros").blocks[1], "Lasso's θ₂ is 0")
    assert np.isfinite(zeros).mean() == pytest.approx(2 * stats.norm.cdf(1.5) - 1, abs=0.04)


def test_concave_penalty_gives_two_local_minima():
    theta, objective = get_series_columns(build_view("convexity", q=0.5).blocks[0], "Objective")
    assert theta[signal.argrelmin(objective)].tolist() == [0, 1]


def test_soft_threshold_minimises_the_drawn_objective():
    for least_squares in (-3, -1, -0.4, 0, 1.05, 2.5):
        chart = build_view("threshold", ols=least_squares).blocks[0]
        theta, objective = get_series_columns(chart, "Objective")
        assert get_series_columns(chart, "Lasso")[0] == pytest.approx(theta[objective.argmin()])


@pytest.mark.slow
def test_proof_steps_hold_at_random_settings():
    rng = np.random.default_rng(0)
    for _ in range(25):
        lam, d, seed = 10 ** rng.uniform(-2, 0.4), rng.integers(5, 101), rng.integers(10**6)
        scenes = (
            build_view("kkt", lam=lam, d=d, seed=seed),
            build_view("convexity", q=rng.uniform(1, 2), weight=rng.random()),
            build_view("threshold", ols=rng.uniform(-3, 3), lam=rng.uniform(0.05, 2)),
        )
        assert not any(map(list_failed_steps, scenes))
        nonzero = get_series_columns(scenes[0].blocks[1], "Nonzero coefficient")[1]
        assert np.isfinite(nonzero).sum() <= 40


@pytest.mark.slow
def test_violated_hypotheses_fail_their_steps():
    assert list_failed_steps(build_view("convexity", q=0.5)) == [2, 3]
    for scale in (0, 0.98, 1.02):
        scene = build_view("kkt", scale=scale)
        assert "violates" in scene.readout
        assert 1 not in list_failed_steps(scene)  # an identity
