"""Subset selection against the lasso, and what the page says of them."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Lasso

import riskcore
from riskcore.simulation.comparison import (
    SubsetAgainstLasso,
    apply_hard_and_soft,
    compute_orthogonal_risks,
)
from risklab.lessons.hard_vs_soft.adaptive import SIGNALS, AdaptivePenalties
from tests.support.scenes import build_scene, open_link

PAGE = "hard_vs_soft"


def get_simulated_risks(**settings):
    scene = build_scene(PAGE, "compare", **settings)
    series = {series.label: series.columns for series in scene.blocks[0].series}
    return scene, series["Lasso"][0], series["Subset selection"][1], series["Lasso"][1]


def test_the_rules_minimise_their_objectives():
    x, b = np.arange(-4.9, 5, 0.2)[:, None], np.arange(-500, 501) / 100
    rules = apply_hard_and_soft(x[:, 0], 2)
    for name, penalty in (("hard", 4 * (b != 0)), ("soft", 4 * np.abs(b))):
        assert rules[name] == pytest.approx(b[((x - b) ** 2 + penalty).argmin(axis=1)])


@pytest.mark.slow
def test_orthogonal_simulation_lands_on_both_exact_curves():
    w, t = (0, 1, 2.5, 8), (0.5, 2, 3)
    study = SubsetAgainstLasso(design="orthogonal", p=8, sizes=w, thresholds=t, replicates=2000)
    result = study.run()
    for name, exact in compute_orthogonal_risks(np.c_[list(w)], t, p=8, s=3).items():
        mean, error = result.mean(name)
        assert (np.abs(mean - exact) < 4 * error).all()


@pytest.mark.slow
def test_the_lasso_loss_is_that_of_scikit_learn_with_an_intercept():
    study = SubsetAgainstLasso(design="ar1", rho=0.8, p=9, sizes=(0, 3), thresholds=(1, 2))
    losses = study.draw(np.random.default_rng(5), 3)["soft"]
    X, errors = study.get_design(), study.draw_errors(np.random.default_rng(5), 3)
    for i, j, k in np.ndindex(losses.shape):
        mean = X[:, :3].sum(axis=1) * study.sizes[j] / 10
        peer = Lasso(study.thresholds[k] / 10, tol=1e-12, max_iter=10**5).fit(X, mean + errors[i])
        assert losses[i, j, k] == pytest.approx(((peer.predict(X) - mean) ** 2).sum())


def test_the_inflation_claims():
    t = np.sqrt(2 * np.log(100))
    ratio = riskcore.soft_threshold_risk_inflation(100, t) / riskcore.risk_inflation(100, t * t)
    assert ratio == pytest.approx(2, abs=0.05)
    p = np.array([2, 100, 57_000, 58_500, 10**6])
    soft = riskcore.soft_threshold_risk_inflation(p, riskcore.optimal_soft_threshold(p))
    hard = riskcore.risk_inflation(p, riskcore.optimal_penalty(p))
    assert (soft < hard).tolist() == [True, True, True, False, False]
    assert "**4.72** (t = 2.91)" in build_scene(PAGE, "inflation").readout
    assert f"**{soft[3]:.3g}**" in build_scene(PAGE, "inflation", p=58_500).readout


@pytest.mark.slow
def test_the_lasso_wins_weak_signals_and_subsets_win_strong_ones():
    (scene, w, hard, soft), (_, _, tuned_hard, tuned_soft) = (
        get_simulated_risks(),
        get_simulated_risks(tuned=True),
    )
    for subsets, lasso in ((hard, soft), (tuned_hard, tuned_soft)):
        assert lasso[w == 2] < subsets[w == 2] and subsets[w == 10] < lasso[w == 10]
    assert tuned_hard.sum() < hard.sum() and tuned_soft.sum() < soft.sum()
    assert "the lasso is better at w = **0–" in scene.readout and "–10**." in scene.readout


@pytest.mark.slow
def test_correlation_favours_the_lasso():
    _, w, hard, soft = get_simulated_risks(design="ar1", rho=0.9)
    assert (soft < hard)[w <= 7].all()


def test_comparison_shows_the_threshold_that_it_uses():
    assert open_link(PAGE, "compare", threshold=1.88).settings.threshold == 2


def test_inflation_axis_contains_the_quoted_values():
    for p, threshold in ((2, 6), (100, 0), (10**6, 0), (10**6, 6)):
        chart = build_scene(PAGE, "inflation", p=p, threshold=threshold).blocks[0]
        assert riskcore.risk_inflation(p, threshold**2) <= chart.y.high * (1 + 1e-9)
        assert riskcore.soft_threshold_risk_inflation(p, threshold) <= chart.y.high * (1 + 1e-9)


def test_proof_steps_hold_above_the_universal_threshold():
    rng = np.random.default_rng(3)
    for p in [2, 10**6, *np.exp(rng.uniform(1, 13, 30)).astype(int)]:
        for threshold in ("ric", rng.uniform(np.sqrt(2 * np.log(p)), 6)):
            scene = build_scene(PAGE, "proof", p=p, threshold=threshold)
            assert all(step.holds for step in scene.proof_steps) and not scene.notices


def test_formulas_in_the_text_match_quadrature_and_the_library():
    x, w, t, pdf = 0.4, 1.3, 1.7, stats.norm.pdf
    partial_moment = stats.norm.expect(lambda z: (z - t) ** 2, lb=x)
    assert partial_moment == pytest.approx((1 + t * t) * stats.norm.sf(x) + (x - 2 * t) * pdf(x))
    dropped = stats.norm.cdf(t - w) - stats.norm.cdf(-t - w)
    risk = 1 + t * t + (w * w - t * t - 1) * dropped - (t - w) * pdf(t + w) - (t + w) * pdf(t - w)
    assert risk == pytest.approx(riskcore.soft_threshold_risk(w, t))
    y = np.linspace(t, 9, 50)
    assert riskcore.apply_threshold_rule(y, t, "mcp") == pytest.approx(np.minimum(1.5 * (y - t), y))
    scad = np.interp(y, [t, 2 * t, 3.7 * t, 9], [0, t, 3.7 * t, 9])
    assert riskcore.apply_threshold_rule(y, t, "scad") == pytest.approx(scad)


def test_size_dependent_rules_match_enumeration_and_scipy():
    p, j, q, count = 9, 4, 0.3, 12
    draws = AdaptivePenalties(p=p, j=j, q=q).draw(np.random.default_rng(4), count)
    noise = np.random.default_rng(4).standard_normal((count, p))
    subsets = np.array(list(np.ndindex(*[2] * (p - 1))), dtype=bool)
    penalties = np.r_[0, np.cumsum(2 * np.log(p / np.arange(1, p)))][subsets.sum(axis=1)]
    for row, column in np.ndindex(count, len(SIGNALS)):
        signals = SIGNALS[column] * (np.arange(p - 1) < j - 1)
        statistics = signals + noise[row, 1:]
        selections = {
            "adaptive": subsets[(subsets @ statistics**2 - penalties).argmax()],
            "fdr": stats.false_discovery_control(2 * stats.norm.sf(np.abs(statistics))) <= q,
        }
        for name, is_kept in selections.items():
            loss = noise[row, 0] ** 2 + np.sum((statistics * is_kept - signals) ** 2)
            assert draws[name][row, column] == pytest.approx(loss / j)


@pytest.mark.slow
def test_size_dependent_rules_reach_the_lower_bound_with_few_signals():
    result = AdaptivePenalties(p=1000, j=3, q=0.2, replicates=1000).run()
    for name in ("adaptive", "fdr"):
        assert result.mean(name).value.max() > riskcore.compute_inflation_lower_bound(1000)
