"""The fast rate's page: its hypotheses, its proven constants, its proofs and its claims."""

import numpy as np
import pytest
from scipy import stats

import riskcore
from riskcore.simulation.rates import fit_log_log_slope
from risklab.lessons.lasso_fast_rate.sweep import format_estimate, list_sweep_studies
from tests.support.scenes import build_scene, open_link

PAGE = "lasso_fast_rate"


def find_series(scene, label):
    return next(series for series in scene.blocks[0].series if series.label.startswith(label))


def get_curve(scene, label):
    return dict(zip(*find_series(scene, label).columns, strict=True))


def test_fitted_slope_matches_scipy():
    sizes, values = np.random.default_rng(0).lognormal(size=(2, 8))
    expected = stats.linregress(np.log(sizes), np.log(values))
    assert fit_log_log_slope(sizes, values) == pytest.approx((expected.slope, expected.stderr))
    with pytest.raises(ValueError, match="three or more"):
        fit_log_log_slope([1, 2], [1, 2])


def test_estimate_omits_a_standard_error_that_is_rounding_error():
    assert format_estimate(4.921, 1.1e-15) == "4.92"
    assert format_estimate(4.921, 0.03) == "4.92 ± 0.03"


def test_stated_crossing_is_where_the_fast_bound_becomes_smaller():
    assert "smaller from n = 1,456 on" in build_scene(PAGE, "bound").readout
    lam = 2 * riskcore.lasso_lambda([1455, 1456], 200)
    assert (9 * 5 * lam**2 / 0.5 < 4 * lam * 5).tolist() == [False, True]


def test_preset_with_d_above_n_gives_the_bound_of_the_corollary():
    settings = open_link(PAGE, "bound", n=10**5, d="ten_n").settings
    assert settings.d == 10**6
    assert open_link(PAGE, "bound", n=100, d=1000).format_choices()["d"] == "1000"
    expected = 72 * 5 * np.log(2e6 / 0.05) / (0.5 * 1e5)
    assert riskcore.fast_rate_bound(settings.lam, 5, 0.5) == pytest.approx(expected)
    assert expected == pytest.approx(1 / 8, rel=0.01)


@pytest.mark.parametrize("view", ["bound", "surface"])
@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"lam": 0.1}, "below 2λ"),
        ({"s": 300}, "s ≤ d"),
        ({"n": 4}, "No κ is positive"),
        ({"n": 5}, "No κ is positive"),
    ],
)
def test_failed_hypothesis_is_named_and_no_fast_bound_is_stated(view, chosen, cause):
    scene = build_scene(PAGE, view, **chosen)
    assert cause in scene.notices[0]
    assert "at most" not in scene.readout


def test_fast_bound_is_drawn_only_where_kappa_can_be_positive():
    by_lambda, by_n = build_scene(PAGE, "bound", n=5).blocks
    assert all(np.isnan(s.columns[1]).all() for s in by_lambda.series if s.label == "Fast")
    sizes, values = next(series.columns for series in by_n.series if series.label == "Fast")
    assert (np.isnan(values) == (sizes < 6)).all()
    assert not build_scene(PAGE, "bound", n=5, d=5).notices


@pytest.mark.slow
@pytest.mark.parametrize("view", ["rates", "parameter"])
@pytest.mark.parametrize("chosen", [{"multiple": 1.75}, {"noise": "student_t", "d": 20}])
def test_simulated_views_withdraw_the_bound(view, chosen):
    scene = build_scene(PAGE, view, **chosen)
    assert scene.notices
    assert find_series(scene, "Fast" if view == "rates" else "Bound").kind == "invalid"
    assert "**" not in scene.readout


@pytest.mark.slow
def test_bounds_use_the_proven_constants_of_the_simulated_design():
    study = list_sweep_studies(open_link(PAGE, "rates").settings)[3]
    assert study.n == 100
    kappa = riskcore.restricted_eigenvalue(study.problem().X, np.arange(5))
    lam = 2 * riskcore.lasso_lambda(100, 200)
    fast, l2 = 45 * lam**2 / kappa.compatibility.lower, 3 * 5**0.5 * lam / kappa.lower
    assert get_curve(build_scene(PAGE, "rates"), "Fast")[100] == pytest.approx(fast)
    assert get_curve(build_scene(PAGE, "parameter"), "Bound")[100] == pytest.approx(l2)
    assert "no fast bound" in build_scene(PAGE, "rates", n=50).readout
    assert "no bound" in build_scene(PAGE, "parameter", n=50).readout
    uncertified = build_scene(PAGE, "rates", s=13, d=20)
    assert "certificate stops at s = 12" in uncertified.notices[0]
    assert "certified" not in uncertified.readout


@pytest.mark.slow
def test_claims_about_the_rates():
    scene = build_scene(PAGE, "rates")
    labels = ("Simulated", "Slow", "Fast", "Least")
    mean, slow, fast, least_squares = (get_curve(scene, label) for label in labels)
    assert all(least_squares[n] < mean[n] < np.fmin(slow[n], fast[n]) for n in mean)
    assert "smaller" in build_scene(PAGE, "rates", n=850).readout
    assert "larger" in build_scene(PAGE, "rates", n=700).readout
    assert fast[100] > 100 * slow[100]


@pytest.mark.slow
@pytest.mark.parametrize("view", ["rates", "parameter"])
def test_state_evolution_is_drawn_only_for_independent_columns(view):
    scene = build_scene(PAGE, view)
    mean, approximation = get_curve(scene, "Simulated"), get_curve(scene, "State")
    assert approximation == pytest.approx(mean, rel=0.25)
    correlated = build_scene(PAGE, view, rho=0.5, d=20)
    assert np.isnan(find_series(correlated, "State").columns[1]).all()


@pytest.mark.slow
def test_claims_about_the_cone():
    scene, lambda_star = build_scene(PAGE, "cone"), riskcore.lasso_lambda(100, 200)
    assert (find_series(scene, "Δ is").columns[1] >= find_series(scene, "λ ≥").columns[1]).all()
    guarantee = find_series(scene, "Guaranteed").columns
    assert np.interp(2 * lambda_star, *guarantee) == pytest.approx(0.95)


@pytest.mark.slow
@pytest.mark.parametrize("lam", [0.001, 30])
def test_cone_view_simulates_and_shows_both_ends_of_the_slider(lam):
    scene = build_scene(PAGE, "cone", lam=lam, d=20, replicates=50)
    assert scene.blocks[0].x.low < lam < scene.blocks[0].x.high
    assert f"λ = {lam}," in scene.readout


@pytest.mark.slow
def test_proof_steps_hold_wherever_their_hypotheses_do():
    rng, valid_count = np.random.default_rng(1), 0
    for seed in range(40):
        n, d, s = rng.integers([20, 20, 1], [300, 60, 6])
        chosen = {"n": n, "d": d, "s": s, "seed": seed, "rho": rng.choice([0, 0.5, 0.9])}
        chosen["multiple"] = rng.uniform(0.5, 2.5)
        lemma, proof = (build_scene(PAGE, view, **chosen) for view in ("lemma", "proof"))
        assert all(lemma.proof_steps[index].holds for index in (0, 1, 3))
        assert lemma.proof_steps[2].holds == ("holds" in lemma.readout) == (not proof.notices)
        if not proof.notices:
            valid_count += 1
            assert all(step.holds for step in (*lemma.proof_steps, *proof.proof_steps) if step)
            assert lemma.proof_steps[0].left <= lemma.proof_steps[0].right / 2 + 1e-8
    assert 10 < valid_count < 40
