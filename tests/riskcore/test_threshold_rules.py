"""Named and callable threshold rules, against mpmath and closed forms."""

import math
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import riskcore
from riskcore import (
    THRESHOLD_RULES,
    apply_threshold_rule,
    compute_threshold_risk,
    compute_threshold_risk_inflation,
    compute_worst_threshold_risk,
    find_optimal_threshold,
)
from tests.support import references

each_rule = pytest.mark.parametrize("rule", THRESHOLD_RULES)


def make_scalar_rule(rule):
    return partial(references.apply_threshold_rule, rule=rule)


@each_rule
def test_rule_matches_its_definition(rule):
    y = np.linspace(-9, 9, 73)
    for t in (0, 0.3, 2):
        expected = [references.apply_threshold_rule(x, t, rule) for x in y]
        assert_allclose(apply_threshold_rule(y, t, rule), expected, atol=1e-14)
        assert_allclose(apply_threshold_rule(y, t, make_scalar_rule(rule)), expected)


@each_rule
@pytest.mark.slow
def test_named_risk_matches_mpmath(rule):
    cases = [(2, 2), (0, 1), (0, 7.9), (0, 30), (-3.3, 0.01), (0.1, 1e-5), (8.7, 0.2), (9.5, 4)]
    cases += [(0.5, 0), (1e-4, 6), (61, 20), (1001, 1000), (1e6, 3), (4, 60)]
    expected = [references.compute_threshold_risk(w, t, rule) for w, t in cases]
    assert_allclose(compute_threshold_risk(*np.transpose(cases), rule), expected, rtol=1e-10)


@each_rule
def test_infinite_signal_gives_the_limit(rule):
    expected = 5 if rule == "soft" else 1
    assert_allclose(compute_threshold_risk([-np.inf, 1e200], 2, rule), expected, rtol=1e-12)


@each_rule
def test_worst_risk_is_the_global_maximum(rule):
    for t in (0, 1e-4, 0.03, 0.41, 1.3, 2.9, 6.1, 11, 37, 333):
        w = np.r_[np.linspace(0, 4 * t + 9, 200), np.linspace(max(t - 9, 0), t + 9, 91)]
        start = w[compute_threshold_risk(w, t, rule).argmax()]
        best = optimize.minimize_scalar(
            lambda x, t=t: -compute_threshold_risk(x, t, rule),
            bounds=(start - 0.2, start + 0.2),
            options={"xatol": 1e-7},
        )
        assert compute_worst_threshold_risk(t, rule) == pytest.approx(-best.fun, rel=1e-10)


@each_rule
def test_scalar_callable_matches_the_named_rule(rule):
    w, t = np.array([0, 0.004, -0.7, 2, 5.5, 40, 1e7]), np.array([[0.01], [1.37], [7.0]])
    callable_rule = make_scalar_rule(rule)
    assert_allclose(
        compute_threshold_risk(w, t, callable_rule), compute_threshold_risk(w, t, rule), 1e-7
    )
    assert_allclose(
        compute_threshold_risk_inflation([1, 2, 1e9], t, callable_rule),
        compute_threshold_risk_inflation([1, 2, 1e9], t, rule),
        rtol=1e-7,
    )


@pytest.mark.parametrize("cut", [0.011, 1.0001, math.pi, 7.49, 12.3])
def test_jump_away_from_the_threshold_is_located(cut):
    w = [0, 1, -3, cut]
    risk = compute_threshold_risk(w, 1, lambda y, t: y if abs(y) > cut * t else 0.0)
    assert_allclose(risk, riskcore.coordinate_risk(w, cut**2), rtol=1e-7)


def test_staircase_matches_a_sum_over_its_steps():
    levels = np.arange(-60, 61) / 3
    probability = np.diff(stats.norm.cdf(np.r_[levels, 21] - 0.4))
    risk = compute_threshold_risk(0.4, 3, lambda y, t: math.floor(y * t) / t)
    assert risk == pytest.approx(probability @ (levels - 0.4) ** 2, rel=1e-7)


def test_worst_case_may_be_at_a_negative_signal():
    def shrink_negative(y, t):
        return y if y > 0 else min(y + t, 0)

    assert compute_worst_threshold_risk(2, shrink_negative) == pytest.approx(5, rel=1e-7)


def test_unbounded_risk_gives_infinite_inflation():
    def ridge(y, t):
        return y / (1 + t)

    assert compute_threshold_risk_inflation([1, 100], 0.1, ridge).tolist() == [1, np.inf]
    with pytest.raises(ValueError, match="bounded risk"):
        find_optimal_threshold(10, lambda y, t: 0 * y)


def test_rule_may_modify_its_argument_or_use_a_norm():
    def zero_in_place(y, t):
        y[np.abs(y) <= t] = 0
        return y

    def shrink_by_norm(y, t):
        return y * max(0, 1 - t / np.linalg.norm(y))

    for rule, name in ((zero_in_place, "hard"), (shrink_by_norm, "soft")):
        expected = compute_threshold_risk([0, 2], 1.5, name)
        assert_allclose(compute_threshold_risk([0, 2], 1.5, rule), expected, rtol=1e-7)


@each_rule
def test_optimal_threshold_minimises_inflation(rule):
    p = np.array([[2], [100], [1e12], [1e300]])
    thresholds = find_optimal_threshold(p, rule) * [1, 0.5, 0.9999, 1.0001, 2]
    assert (compute_threshold_risk_inflation(p, thresholds, rule).argmin(axis=1) == 0).all()


def test_optimal_threshold_of_a_callable_matches_the_named_rule():
    actual = find_optimal_threshold(100, lambda y, t: np.where(np.abs(y) > t, y - t * t / y, 0))
    assert actual == pytest.approx(find_optimal_threshold(100, "garrote"), rel=1e-6)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("ridge", "rule must be one of hard, soft"),
        (None, "rule must be one of"),
        (lambda y, t: math.nan, r"rule\(y, threshold\) must be finite"),
        (lambda y, t: None, r"rule\(y, threshold\) must be finite"),
        (lambda y, t: (y, t), "must be one number"),
        (lambda y, t: np.random.default_rng(0).random(np.shape(y)) * 1j, "must be finite"),
    ],
)
def test_invalid_rule_is_rejected(rule, message):
    with pytest.raises(ValueError, match=message):
        compute_threshold_risk(1, 1, rule)
