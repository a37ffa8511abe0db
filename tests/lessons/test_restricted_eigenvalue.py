"""The curvature studies against independent answers, and the claims that the page makes."""

import numpy as np
import pytest
from scipy.optimize import linprog

import riskcore
from riskcore.simulation import make_design
from riskcore.simulation.curvature import (
    ZERO_CURVATURE,
    Brackets,
    RandomDirections,
    RestrictedEigenvalueTrials,
    valley,
)
from risklab.figures import Chart
from risklab.lessons.restricted_eigenvalue import LESSON
from risklab.lessons.restricted_eigenvalue.certificate import make_scaled_design
from risklab.text import Text
from tests.support.scenes import build_scene, run_study

PAGE = "restricted_eigenvalue"


def get_bounds(n, s=5, rho=0.0, design="ar1"):
    draws = run_study(Brackets(n=n, d=200, s=s, rho=rho, design=design)).draws
    return {name: values[0] for name, values in draws.items()}


def test_valley_matches_a_sweep_of_the_cones_boundary():
    rng = np.random.default_rng(0)
    angles = np.linspace(0, 2 * np.pi, 20_001)
    rim = np.c_[np.cos(angles), np.sin(angles)]
    rim /= np.abs(rim).sum(axis=1, keepdims=True)
    for tilt, turn, alpha in rng.uniform([-60, 0, 0.5], [60, 360, 5], (60, 3)):
        flat, minimizer, kappa = valley(tilt, turn, alpha)
        X = np.sqrt(2) * np.linalg.svd(flat[None])[2][1:]
        boundary = np.c_[np.ones(len(rim)), alpha * rim]
        swept = (np.mean((boundary @ X.T) ** 2, axis=1) / np.sum(boundary**2, axis=1)).min()
        inside = np.abs(flat[1:]).sum() <= alpha * abs(flat[0])
        assert kappa == pytest.approx(0 if inside else swept, abs=1e-6)
        assert np.mean((X @ minimizer) ** 2) == pytest.approx(kappa, abs=1e-12)
        assert np.abs(minimizer[1:]).sum() <= alpha * abs(minimizer[0]) + 1e-12
        bracket = riskcore.restricted_eigenvalue(X, [0], alpha)
        assert bracket.lower - 1e-9 <= kappa <= bracket.upper + 1e-9


def test_failure_agrees_with_a_linear_programme():
    """With s = 1, RE fails when the other columns can build the true one from ℓ₁ norm 3."""
    outcomes = set()
    for seed in range(20):
        X = make_design("gaussian", 11, 30, seed=np.random.default_rng(seed))
        l1_norm = linprog(np.ones(58), A_eq=np.c_[X[:, 1:], -X[:, 1:]], b_eq=X[:, 0]).fun
        draws = Brackets(n=11, d=30, s=1, seed=seed).run().draws
        assert (
            (draws["kappa_upper"][0] < ZERO_CURVATURE)
            == (l1_norm <= 3)
            == (draws["kappa_lower"][0] == 0)
        )
        outcomes.add(l1_norm <= 3)
    assert outcomes == {True, False}


def test_verdicts_at_sizes_where_the_answer_is_known():
    draws = RestrictedEigenvalueTrials(sizes=(2, 14, 40), d=20, s=3, replicates=10).run().draws
    assert draws["fails"][:, 0].all()  # n < s
    assert draws["holds"][:, 2].all()  # full column rank
    assert not (draws["fails"] & draws["holds"]).any()


def test_random_directions_stay_in_the_cone():
    """Outside it they would come near the flat directions of so short a design."""
    problem = {"n": 2, "d": 3, "s": 1, "alpha": 0.3}
    lower = Brackets(**problem).run().draws["kappa_lower"][0]
    assert (
        0.01 < lower <= RandomDirections(replicates=5000, **problem).run().draws["curvature"].min()
    )


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="s must be between 1 and d = 3"):
        Brackets(n=5, d=3, s=4)
    with pytest.raises(ValueError, match="alpha must be"):
        valley(0, 0, alpha=0)


def test_cone_view_fails_where_the_flat_direction_enters_the_cone():
    assert "RE holds" in build_scene(PAGE, "cone", tilt=25).readout
    assert "RE fails" in build_scene(PAGE, "cone", tilt=25.25).readout
    assert "RE fails" in build_scene(PAGE, "cone", tilt=18.5, turn=0).readout
    assert all(isinstance(block, Chart) for block in build_scene(PAGE, "cone", contour=True).blocks)


@pytest.mark.slow
def test_a_lower_end_of_zero_is_not_called_a_failure():
    scene = build_scene(PAGE, "bracket", n=140, s=13)
    assert "does not prove" in scene.readout
    assert "certificate stops at s = 12" in scene.notices[0]
    assert not any("ϕ²" in series.label for series in scene.blocks[0].series)
    assert "**κ = 0**" in build_scene(PAGE, "bracket", n=70).readout
    assert "RE holds" in build_scene(PAGE, "bracket", n=100).readout


def test_pending_size_is_replaced_by_the_nearest_result():
    view = LESSON.get_view("bracket")
    settings = view.settings_type.resolve({"n": 110, "d": 20})
    results = [None if study.n == 110 else study.run() for study in view.list_studies(settings)]
    assert view.build(settings, Text("en", f"lessons.{PAGE}"), *results).readout.startswith(
        "At n = 100:"
    )


def test_claims_about_correlation():
    neighbours = get_bounds(400, rho=0.9)["phi2_lower"]
    pairs = get_bounds(400, rho=0.9, design="equicorrelated")["phi2_lower"]
    assert get_bounds(400)["phi2_lower"] > 10 * max(neighbours, pairs)
    assert 2 / 3 < neighbours / pairs < 1.5
    assert get_bounds(400)["phi2_lower"] == pytest.approx(get_bounds(400)["phi2_upper"], rel=1e-6)


@pytest.mark.slow
def test_claims_about_failure():
    search = RandomDirections(n=70, d=200, s=5, replicates=10_000).run()
    assert get_bounds(70)["kappa_upper"] < ZERO_CURVATURE
    assert search.draws["curvature"].min() > 0.5
    proportions = [
        RestrictedEigenvalueTrials(sizes=(40, 80), d=d, s=s, replicates=10)
        .run()
        .mean("fails")
        .value.sum()
        for d, s in ((200, 5), (100, 5), (100, 2))
    ]
    assert proportions[0] > proportions[1] > proportions[2]


@pytest.mark.parametrize("design", ["ar1", "equicorrelated", "rank_deficient"])
@pytest.mark.parametrize("rho", [0, 0.9])
@pytest.mark.slow
def test_the_quick_search_leaves_every_verdict_as_the_certificate_gives_it(design, rho):
    sizes = (2, 8, 14, 20, 26, 32, 45)
    study = RestrictedEigenvalueTrials(sizes=sizes, d=60, s=3, design=design, rho=rho)
    draws = study.draw(np.random.default_rng(5), 6)
    for row, seed in enumerate(np.random.default_rng(5).integers(2**62, size=6).tolist()):
        for column, n in enumerate(sizes):
            X = make_design(design, n, 60, rho=rho, seed=np.random.default_rng(seed))
            phi2 = riskcore.compatibility_constant(X, np.arange(3))
            assert draws["holds"][row, column] == (phi2.lower > 0)
            assert draws["fails"][row, column] == (phi2.upper < ZERO_CURVATURE)


def test_spread_out_support_has_a_similar_compatibility_constant():
    X = make_design("ar1", 400, 200, rho=0.9)
    spread = riskcore.compatibility_constant(X, np.arange(20, 200, 40)).lower
    assert 1 / 3 < spread / get_bounds(400, rho=0.9)["phi2_lower"] < 3


def test_hessian_view_matches_second_differences_of_the_loss():
    rng = np.random.default_rng(1)
    for rho, angle in rng.uniform([0, 0], [0.95, 180], (10, 2)):
        X = np.sqrt(2) * np.linalg.cholesky([[1, rho], [rho, 1]]).T
        y, direction = rng.normal(size=2), [np.cos(np.radians(angle)), np.sin(np.radians(angle))]
        losses = [np.sum((y - step * X @ direction) ** 2) / 4 for step in (-1, 0, 1)]
        level_set, chart = build_scene(PAGE, "hessian", rho=rho, angle=angle).blocks
        assert chart.series[-1].columns[1] == pytest.approx(np.diff(losses, 2))
        assert np.mean((X @ level_set.series[0].columns) ** 2, axis=0) == pytest.approx(0.1)


def test_certificate_holds_in_the_cone_and_is_tight_at_the_best_direction():
    rng = np.random.default_rng(2)
    for tilt, turn, alpha, normal in rng.uniform([0, 0, 1, -45], [45, 90, 4, 45], (40, 4)):
        second, third = rng.uniform(-alpha, alpha, 2) / 2
        settings = {"tilt": tilt, "turn": turn, "alpha": alpha, "second": second, "third": third}
        scene = build_scene(PAGE, "certificate", normal=normal, **settings)
        assert all(step.holds for step in scene.proof_steps) and not scene.notices
        design, flat = make_scaled_design(tilt, turn), valley(tilt, turn).null_direction
        assert design.T @ design == pytest.approx(np.eye(3) - np.outer(flat, flat))
        phi2 = riskcore.compatibility_constant(np.sqrt(2) * design, [0], alpha).upper
        assert scene.proof_steps[3].left ** 2 == pytest.approx(phi2, abs=1e-6)
    best = build_scene(PAGE, "certificate", normal=-4.5).proof_steps[3]
    assert best.right == pytest.approx(best.left, rel=0.005)


def test_restricted_eigenvalue_fails_when_s_equals_n():
    for seed in range(10):
        X = make_design("gaussian", 4, 5, seed=seed)
        assert riskcore.restricted_eigenvalue(X, np.arange(4), 1).upper < ZERO_CURVATURE


def test_gaussian_guarantee_is_below_the_proven_kappa_and_gives_the_quoted_value():
    def compute_guarantee(n, d, s):
        width = 4 * np.sqrt(2 * s * np.log(2 * d))
        return (np.sqrt(n - 1) - width - np.sqrt(2 * np.log(20))) ** 2 / n

    X = np.random.default_rng(0).standard_normal((2000, 50))
    assert compute_guarantee(2000, 50, 2) < riskcore.restricted_eigenvalue(X, [0, 1]).lower
    assert 0.7 < compute_guarantee(10**5, 10**6, 5) < 0.71
