"""The star, exact selection on correlated designs, and what the page says of them."""

import itertools

import numpy as np
import pytest
from scipy import stats

import riskcore
from riskcore.simulation import correlated, make_design
from riskcore.simulation.correlated import CorrelatedSelection, compute_selection_loss, largest_mean
from riskcore.simulation.star import (
    StarNoise,
    StarSelection,
    compute_star_loss,
    draw_star_noise,
    star_columns,
    star_risk,
)
from risklab.lessons import exhibit
from risklab.lessons.correlated import proof
from tests.support.scenes import build_scene, open_link


def get_curves(view, **settings):
    scene = build_scene("correlated", view, **settings)
    return scene, {series.label: series.columns for series in scene.blocks[0].series}


def compute_fit(X, y):
    return X @ np.linalg.lstsq(X, y)[0]


@pytest.mark.parametrize("q", [1, 2, 8, 14])
@pytest.mark.slow
def test_star_loss_is_that_of_a_full_search_on_a_real_star(q):
    X = make_design("star", 40, q + 1, centred=True, seed=1) / np.sqrt(40)
    basis = np.c_[X[:, 0], (X[:, 1:] * np.sqrt(1.01) - X[:, :1]) / 0.1]
    errors = np.random.default_rng(q).standard_normal((40, 40))
    noise = StarNoise.from_all(errors @ basis)
    for penalty, delta in itertools.product((0.5, 2, 6, 12), (0, 0.2, 3, -4)):
        mean = delta / 0.1 * X[:, 0]
        supports = riskcore.select_subset(X, mean + errors, penalty).support
        fits = np.array(
            [compute_fit(X[:, s], mean + e) for s, e in zip(supports, errors, strict=True)]
        )
        assert compute_star_loss(noise, penalty, delta)[:, 0] == pytest.approx(
            ((fits - mean) ** 2).sum(1)
        )


@pytest.mark.parametrize("q", [129, 10**12])
def test_extremes_follow_the_distribution_of_order_statistics(q):
    noise = draw_star_noise(np.random.default_rng(0), 2000, q)
    for rank in (1, 5, 64):
        for extreme in (noise.largest[:, rank - 1], -noise.smallest[:, rank - 1]):
            distribution = stats.beta(rank, q + 1 - rank)
            assert stats.kstest(stats.norm.sf(extreme), distribution.cdf).pvalue > 1e-3


def test_the_extremes_select_as_all_the_decoys_do():
    all_decoys = StarNoise.from_all(np.random.default_rng(0).standard_normal((100, 301)))
    extremes = all_decoys._replace(
        largest=all_decoys.largest[:, :64], smallest=all_decoys.smallest[:, :64]
    )
    assert compute_star_loss(extremes, 6, [1, 5, 12]) == pytest.approx(
        compute_star_loss(all_decoys, 6, [1, 5, 12])
    )
    with pytest.raises(ValueError, match="penalty must be at least about"):
        compute_star_loss(extremes, 0.1, [1])


@pytest.mark.parametrize(
    ("p", "delta", "ratio", "orthogonal"),
    [(10, 3, 3.17, 2.83), (21, 3.5, 4.53, 3.42), (101, 4, 8.26, 5.13)],
)
@pytest.mark.slow
def test_a_star_beats_the_orthogonal_worst_case(p, delta, ratio, orthogonal):
    penalty = 2 * np.log(p)
    study = StarSelection(q=p - 2, penalties=(penalty,), deltas=(delta,), replicates=100_000)
    risk, error = star_risk(study.run().draws["loss"])
    assert risk.item() / 2 == pytest.approx(ratio, abs=0.005 + 3 * error.item() / 2)
    assert riskcore.risk_inflation(p, penalty) == pytest.approx(orthogonal, abs=0.005)


@pytest.mark.slow
def test_the_counterexample_to_the_quoted_bound():
    study = StarSelection(q=10**12, penalties=(67,), deltas=(20,), replicates=20_000)
    risk, error = np.ravel(star_risk(study.run().draws["loss"], 10))
    p = star_columns(10**12, 10)
    assert risk == pytest.approx(1990, abs=5) and error < 5
    assert 2 * np.log(p) + 2 * np.log(np.log(p)) < 67
    assert round(riskcore.quoted_risk_bound(11, p, 67)) == 1501
    assert risk < riskcore.general_risk_bound(11, p, 67)


@pytest.mark.parametrize("design", ["ar1", "equicorrelated", "star"])
@pytest.mark.slow
def test_selection_loss_against_every_subset(design):
    rng = np.random.default_rng(3)
    X, penalties = make_design(design, 20, 5, rho=0.9, centred=True), np.arange(0.5, 12)
    beta, errors = rng.standard_normal((2, 5)) / 2, rng.standard_normal((6, 20))
    losses = compute_selection_loss(X, beta, errors, penalties)
    masks = np.array(list(itertools.product([False, True], repeat=5)))
    for i, j in np.ndindex(6, 2):
        y = X @ beta[j] + errors[i]
        fits = np.array([compute_fit(np.c_[np.ones(20), X[:, mask]], y) for mask in masks])
        best = (((y - fits) ** 2).sum(1) + np.outer(penalties, masks.sum(1))).argmin(1)
        assert losses.loss[i, j] == pytest.approx(((fits[best] - X @ beta[j]) ** 2).sum(1))
    assert losses.proven.all()


@pytest.mark.parametrize("signal", ["worst_case", "null", "strong", "decaying"])
@pytest.mark.slow
def test_orthogonal_points_match_the_exact_curve(signal):
    penalties = (1, 3, 5, 9, 16)
    study = CorrelatedSelection(
        design="orthogonal", p=8, signal=signal, penalties=penalties, replicates=1000
    )
    ratio, error = largest_mean(study.run().draws["ratio"])
    exact = study.compute_orthogonal_ratio(penalties)
    assert (np.abs(ratio - exact) < 4 * error + 0.02 * exact).all()


def test_the_largest_mean_of_pure_noise_is_not_inflated():
    draws = np.random.default_rng(0).standard_normal((100, 500, 16))
    assert draws.mean(axis=0).max(axis=-1).mean() > 0.15
    assert abs(largest_mean(draws).value.mean()) < 0.02


def test_bad_settings_are_rejected():
    with pytest.raises(ValueError, match="design must be one of"):
        CorrelatedSelection(design="rank_deficient", p=8, penalties=(2,))
    with pytest.raises(ValueError, match="penalties must be increasing"):
        CorrelatedSelection(design="ar1", p=8, penalties=(4, 2)).run()
    with pytest.raises(ValueError, match="q must be a whole number"):
        StarSelection(q=0, penalties=(2,), deltas=(1,)).run()


@pytest.mark.slow
def test_only_the_star_rises_above_the_orthogonal_curve_at_ric():
    def compute_excess(label, **settings):
        penalties, ratio = get_curves("risk", **settings)[1][label]
        ric = np.abs(penalties - 2 * np.log(16)).argmin()
        return ratio[ric] - riskcore.risk_inflation(16, penalties[ric])

    assert compute_excess("Star", design="star") > 0.5
    assert compute_excess("AR(1)", rho=0.99) < 0.2


@pytest.mark.slow
def test_notices_name_their_cause(monkeypatch):
    small = {"p": 6, "replicates": 50}
    assert not exhibit("correlated", "risk", **small).notices
    assert "Gaussian" in exhibit("correlated", "risk", noise="uniform", **small).notices[0]
    assert "p ≥ 21" in exhibit("correlated", "bounds", p=20, j=11).notices[0]
    monkeypatch.setattr(correlated, "NODE_BUDGET", 1)
    assert "not proven" in exhibit("correlated", "risk", replicates=50).notices[0]


@pytest.mark.slow
def test_one_decoy_stays_below_orthogonal_and_many_refute_the_quoted_bound():
    scene, pair = get_curves("star", q=1)
    assert pair["Star"][1].max() < pair["Orthogonal RI"][1][0] and not scene.notices
    assert "false" in get_curves("star", q=10**12, stars=10, rule="log_log")[0].notices[0]


@pytest.mark.parametrize("rule", ["two_log", "four_log"])
@pytest.mark.slow
def test_stars_cross_four_log_p(rule):
    p, ratio = get_curves("growth", rule=rule)[1]["Stars"]
    above = ratio > 4 * np.log(p)
    assert not above[p < 10**6].any() and above[p > 10**9].all()
    assert rule == "four_log" or above[p > 10**7].all()


@pytest.mark.parametrize(("p", "j"), [(10, 2), (100, 11), (10**6, 50), (10**13, 11)])
@pytest.mark.slow
def test_stars_stay_under_the_proven_bound(p, j):
    scene, lines = get_curves("bounds", p=p, j=j)
    penalties, ratio = lines["Stars"]
    assert (ratio < riskcore.general_risk_bound(j, p, penalties) / j).all()
    assert bool(scene.notices) == (p == 10**13)
    start, bound = (column[0] for column in lines["Proven"])
    assert start == 0 or bound > scene.blocks[0].y.high


def test_both_bounds_are_vacuous_at_lecture_sizes():
    for bound in (riskcore.quoted_risk_bound, riskcore.general_risk_bound):
        assert bound(11, 100, 2 * np.log(100)) > 100


@pytest.mark.slow
def test_a_million_decoys_exceed_the_orthogonal_guarantee():
    _, ratios = get_curves("star", q=10**6, replicates=400)[1]["Star"]
    assert ratios.max() > 1.2 * (1 + 2 * np.log(star_columns(10**6)))


def test_controls_show_the_values_in_use():
    assert open_link("correlated", "risk", p=6, s=9).settings.s == 5
    assert open_link("correlated", "risk", penalty=7.3).settings.penalty == 7
    assert open_link("correlated", "bounds", p=10, j=20).settings.j == 10


def test_proof_holds_at_random_settings():
    rng = np.random.default_rng(0)
    for seed in range(60):
        values = {
            "design": rng.choice(correlated.FULL_RANK_DESIGNS),
            "rho": rng.uniform(0, 0.99),
            "w": rng.uniform(0.02, 6),
            "penalty": rng.uniform(0, 12),
        }
        steps = build_scene("correlated", "proof", seed=seed, **values).proof_steps
        assert all(step.holds for step in steps if step), values


def test_thresholding_breaks_step_1_only_for_correlated_columns():
    def get_steps(**values):
        return build_scene("correlated", "proof", **values).proof_steps

    assert not get_steps(selector="marginal")[0].holds
    assert get_steps(selector="marginal", design="orthogonal") == get_steps(design="orthogonal")


@pytest.mark.slow
def test_mean_of_step_5_is_the_theorems_bound():
    values = {"design": "gaussian", "penalty": 2}
    scenes = (build_scene("correlated", "proof", seed=seed, **values) for seed in range(600))
    bounds = [scene.proof_steps[4].right for scene in scenes]
    expected = riskcore.general_risk_bound(proof.SUPPORT_SIZE, proof.P, 2)
    assert np.mean(bounds) == pytest.approx(expected, abs=3 * stats.sem(bounds))


@pytest.mark.parametrize("p", [10, 10**3, 10**6, 10**12])
def test_bounds_in_the_corollary(p):
    penalty = 4 * np.log(p) + 4 * np.log(np.log(p))
    remainder = riskcore.general_risk_bound(1, p, penalty) - 2
    assert remainder <= 16 * np.expm1(np.sqrt(np.e * penalty / 2) / np.log(p))
    assert remainder < 2 * penalty
