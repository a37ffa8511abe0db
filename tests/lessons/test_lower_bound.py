"""The lower-bound page: its proofs at random settings, and the claims of its text."""

import numpy as np
import pytest
from scipy import integrate, stats

import riskcore
from tests.support.scenes import build_scene

PAGE = "lower-bound"


def list_failed_steps(view, **values):
    steps = build_scene(PAGE, view, **values).proof_steps
    return [number for number, step in enumerate(steps, 1) if step and not step.holds]


def get_curves(view, **values):
    chart = build_scene(PAGE, view, **values).blocks[0]
    return {series.label: series.columns for series in chart.series}


def test_proofs_hold_at_random_settings():
    rng = np.random.default_rng(0)
    for _ in range(20):
        values = {
            "p": round(10 ** rng.uniform(0.3, 6)),
            "epsilon": 10 ** rng.uniform(-6, -0.31),
            "w": rng.uniform(0.5, 6),
            "penalty": rng.uniform(0, 30),
        }
        assert not list_failed_steps("selection", **values)
        assert not list_failed_steps("shrinkage", rule=rng.choice(["hard", "soft"]), **values)
        p, margin = round(10 ** rng.uniform(2, 12)), rng.uniform(0, 2.4)
        assert not list_failed_steps("limit", p=p, margin=margin)


def test_broken_hypotheses_fail_at_the_stated_steps():
    prior = {"epsilon": "best", "w": "best"}
    assert list_failed_steps("selection", rule="soft", penalty=2.8, **prior) == [4, 5]
    assert list_failed_steps("limit", margin=-0.5) == [3, 4]
    assert "u > 0" in build_scene("lower_bound", "limit", margin=-0.5).notices[0]
    assert not build_scene("lower_bound", "limit").notices


@pytest.mark.parametrize(("epsilon", "w"), [(0.1, 3.5), (0.001, 4), (0.5, 1)])
def test_shaded_area_is_half_of_the_bayes_risk(epsilon, w):
    curves = get_curves("selection", epsilon=epsilon, w=w)
    (x, dropped), (_, kept) = curves["dropped"], curves["kept"]
    area = np.trapezoid(np.minimum(dropped, kept), x)
    assert 2 * area == pytest.approx(riskcore.compute_bayes_risk(epsilon, w), rel=1e-3)


def test_best_rule_keeps_between_the_best_threshold_and_twice_w():
    epsilon, w = riskcore.find_least_favourable_prior(100)
    x, estimate = get_curves("shrinkage", epsilon=epsilon, w=w)["Best selection rule"]
    ends = x[estimate > 0][[0, -1]]
    assert ends == pytest.approx([np.sqrt(riskcore.optimal_penalty(100)), 2 * w], abs=0.04)


def test_numbers_in_the_text():
    sizes = np.array([10, 100])
    least = riskcore.risk_inflation(sizes, riskcore.optimal_penalty(sizes))
    gains = 1 - riskcore.compute_inflation_lower_bound(sizes) / least
    assert (gains > 0).all() and (gains < [0.004, 0.001]).all()
    mean_maximum = integrate.quad(lambda x: 1 - stats.halfnorm.cdf(x) ** 99, 0, 10)[0]
    assert mean_maximum == pytest.approx(riskcore.find_least_favourable_prior(100).w, abs=0.1)


def test_prior_of_the_limit_is_valid_from_p_10():
    sizes = np.geomspace(10, 1e300, 3000)
    epsilon = np.log(sizes) / (sizes - 1)
    assert (epsilon <= 0.5).all() and (np.sqrt(-2 * np.log(epsilon)) > np.log(sizes) ** 0.25).all()
