"""The lemma on R₀ and both bounds on M, at random settings."""

import numpy as np
import pytest
from scipy import stats

import riskcore
from tests.support.scenes import build_scene, list_failed_steps


def test_null_risk_lies_between_the_bounds_of_the_lemma():
    penalties = np.geomspace(1e-3, 500, 200)
    leading = 2 * np.sqrt(penalties) * stats.norm.pdf(np.sqrt(penalties))
    exact = stats.chi2.sf(penalties, 3)
    assert (leading < exact).all() and (exact <= leading * (1 + 1 / penalties)).all()


def test_upper_bound_holds_in_both_cases():
    rng = np.random.default_rng(0)
    for penalty, w in zip(np.geomspace(1e-3, 30, 80), rng.uniform(0, 6, 80), strict=True):
        for signal in (w, np.sqrt(penalty), np.sqrt(penalty) + 1e-3):
            scene = build_scene("worst_case", "upper_bound", penalty=penalty, w=signal)
            assert not list_failed_steps(scene), (penalty, signal)
            assert (scene.proof_steps[1] is None) == (signal > np.sqrt(penalty))


def test_only_the_strict_step_fails_without_a_penalty():
    scene = build_scene("worst_case", "upper_bound", penalty=0)
    assert list_failed_steps(scene) == [6] and scene.notices


def test_lower_bound_holds_and_equals_the_theorem_s_formula():
    rng = np.random.default_rng(0)
    for penalty, exponent in zip(np.geomspace(1, 1e6, 60), rng.uniform(0, 1, 60), strict=True):
        scene = build_scene("worst_case", "lower_bound", penalty=penalty, exponent=exponent)
        assert not list_failed_steps(scene), (penalty, exponent)
        expected = (1 - penalty ** ((exponent - 1) / 2)) ** 2 * (1 - penalty**-exponent)
        assert scene.proof_steps[-1].left == pytest.approx(expected)


@pytest.mark.parametrize("exponent", [0, 1])
def test_limit_fails_at_either_end_of_the_exponent(exponent):
    scene = build_scene("worst_case", "lower_bound", exponent=exponent)
    assert list_failed_steps(scene) == [5] and scene.notices


def test_numbers_in_the_prose():
    penalties = np.arange(1, 101)
    assert penalties[np.argmin(riskcore.worst_risk(penalties) / penalties)] in (11, 12)
    assert riskcore.drop_probability(2.9, 10) == pytest.approx(0.6, abs=0.005)
    assert 8 < riskcore.optimal_penalty(100) < 9
