"""The Bayes lower bound, against direct integration and a general-purpose optimiser."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

import riskcore
from tests.support import references

ESTIMATORS = ("selection", "all")


@pytest.mark.parametrize("estimators", ESTIMATORS)
def test_bayes_risk_matches_direct_integration(estimators):
    rng = np.random.default_rng(0)
    priors = [(0.05, 3), (1, 0.9), (1, 2), (0.9, 1.2), (0.3, 1.3), (0.5, 0.2), (0.01, 12)]
    priors += [(1e-100, 19), (1e-12, 1), (1e-12, 6.5)]
    priors += zip(10 ** rng.uniform(-8, 0, 12), rng.uniform(0.3, 8, 12), strict=True)
    expected = [references.compute_bayes_risk(*prior, estimators) for prior in priors]
    assert_allclose(riskcore.compute_bayes_risk(*np.transpose(priors), estimators), expected, 1e-6)


@pytest.mark.parametrize("estimators", ESTIMATORS)
def test_degenerate_priors_have_no_bayes_risk(estimators):
    risk = riskcore.compute_bayes_risk([0, 0, 0.5, 1], [3, 0, 0, 0], estimators)
    assert_allclose(risk, 0, atol=1e-300)


def test_huge_signal_costs_only_the_variance_of_least_squares():
    assert riskcore.compute_bayes_risk(0.25, 1e200, "selection") == 0.25
    assert riskcore.compute_bayes_risk(0.25, 1e200, "all") == 0


def test_thresholds_delimit_the_region_where_keeping_has_less_posterior_loss():
    rng = np.random.default_rng(1)
    epsilon = np.r_[10 ** rng.uniform(-6, 0, 200), rng.random(200), 1, 0][:, None]
    w = rng.uniform(0, 4, epsilon.shape)
    y = np.linspace(0.001, 9, 700)
    lower, upper = riskcore.compute_bayes_thresholds(epsilon, w)
    signals = np.stack([0 * w, w, -w])
    joint = np.stack([1 - epsilon, epsilon / 2, epsilon / 2]) * np.exp(-((y - signals) ** 2) / 2)
    keeps = (joint * ((y - signals) ** 2 - signals**2)).sum(axis=0) < 0
    assert np.array_equal((lower < y) & (y < upper), keeps)
    assert (lower == 0).any() and np.isinf(lower).any()
    mean = (joint * signals).sum(axis=0) / joint.sum(axis=0)
    assert_allclose(riskcore.compute_posterior_mean(-y, epsilon, w), -mean, atol=1e-12)


@pytest.mark.parametrize("estimators", ESTIMATORS)
@pytest.mark.parametrize("p", [2, 37, 1e12, 1e300])
def test_bound_is_the_global_maximum_over_priors(p, estimators):
    def compute_bound(point):
        return riskcore.compute_prior_inflation_bound(p, np.exp(point[0]) / p, point[1], estimators)

    log_count = np.linspace(-3, min(np.log(p), 10), 20)[:, None] - 1e-9
    w = np.linspace(0.3, np.sqrt(2 * np.log(p)) + 3, 60)
    row, column = np.unravel_index(compute_bound((log_count, w)).argmax(), (20, 60))
    best = optimize.minimize(
        lambda point: -compute_bound(point),
        [log_count[row, 0], w[column]],
        method="L-BFGS-B",
        bounds=[(-3, log_count.max()), (0.1, 50)],
    )
    bound = riskcore.compute_inflation_lower_bound(p, estimators)
    assert bound == pytest.approx(-best.fun, rel=1e-7)
    if p < 1e100:
        epsilon, w = riskcore.find_least_favourable_prior(p, estimators)
        risk = references.compute_bayes_risk(epsilon, w, estimators)
        assert bound == pytest.approx((1 + (p - 1) * risk) / (1 + (p - 1) * epsilon), rel=1e-6)


def test_no_rule_is_below_its_bound():
    p = np.geomspace(2, 1e12, 40)
    selection, overall = (riskcore.compute_inflation_lower_bound(p, name) for name in ESTIMATORS)
    assert (overall < selection).all() and (np.diff(overall) > 0).all()
    assert (selection <= riskcore.risk_inflation(p, riskcore.optimal_penalty(p)) + 1e-9).all()
    for rule in riskcore.THRESHOLD_RULES:
        threshold = riskcore.find_optimal_threshold(p, rule)
        assert (overall < riskcore.compute_threshold_risk_inflation(p, threshold, rule)).all()


def test_intercept_alone_has_bound_one():
    assert riskcore.compute_inflation_lower_bound(1) == 1


def test_unknown_estimator_class_is_rejected():
    with pytest.raises(ValueError, match="estimators must be one of selection, all"):
        riskcore.compute_inflation_lower_bound(100, "lasso")
