"""The criteria page: its limits, and the claims of its text."""

import numpy as np
import pytest

import riskcore
from tests.support.scenes import build_scene, open_link

PAGE = "criteria"


@pytest.mark.parametrize(
    ("p", "n", "winner"), [(100, 100, "RIC"), (100, 5000, "BIC"), (2, 1000, "AIC, Cp")]
)
def test_readout_names_the_best_criterion(p, n, winner):
    assert f"**{winner}**" in build_scene(PAGE, p=p, n=n).readout


def test_n_rises_with_p_unless_it_was_chosen():
    assert open_link(PAGE, p=110).settings.n == 110
    assert not build_scene(PAGE, p=110).notices
    assert "p ≤ n" in build_scene(PAGE, p=110, n=100).notices[0]


def test_a_penalty_beats_least_squares_when_its_worst_risk_is_below_p_plus_1():
    rng = np.random.default_rng(0)
    p, penalty = rng.integers(2, 15, 500), rng.uniform(0.01, 30, 500)
    is_better = riskcore.risk_inflation(p, penalty) < p
    assert (is_better == (riskcore.worst_risk(penalty) < p + 1)).all()
    assert is_better[penalty <= p].all() and not is_better.all()


@pytest.mark.parametrize("exponent", [1, 1.5, 3])
def test_bic_approaches_its_stated_rate(exponent):
    p = np.array([1e6, 1e20, 1e100])
    log_n = exponent * np.log(p)
    rate = np.maximum(p * np.sqrt(2 * log_n / np.pi) * np.exp(-log_n / 2), log_n)
    errors = np.abs(riskcore.risk_inflation(p, log_n) / rate - 1)
    assert (np.diff(errors) < 0).all() and errors[-1] < 0.2


def test_each_rule_has_the_least_risk_at_some_beta():
    penalties = np.array([0, 2, np.log(100), 2 * np.log(100)])
    signal_counts = np.arange(100)[:, None]
    risks = signal_counts * riskcore.coordinate_risk(3, penalties)
    risks += (99 - signal_counts) * riskcore.null_risk(penalties)
    assert set(risks.argmin(axis=1)) == {0, 1, 2, 3}
    assert (np.diff(risks[-1]) > 0).all()
