"""The formulas at extreme arguments: each returns the right number or raises quickly."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special

import riskcore
from riskcore._roots import find_ratio_root
from tests.support import references


def draw_log_uniform(seed, low, high, count):
    return np.exp(np.random.default_rng(seed).uniform(np.log(low), np.log(high), count))


@pytest.mark.parametrize("start", [1e-3, 1, 1e3])
@pytest.mark.parametrize(
    "ratio",
    [
        lambda x, root: root / x,
        lambda x, root: np.exp(root - x),
        lambda x, root: 1 + np.tanh(5 * np.log(root / x)),
        lambda x, root: np.where(x > 1.1 * root, np.nan, root / x),
    ],
)
def test_root_is_found_from_any_start(ratio, start):
    roots = draw_log_uniform(0, 2e-3, 500, (20, 10))
    assert_allclose(find_ratio_root(ratio, 1e-3, start, 1e3, roots), roots, rtol=1e-12)


def test_no_nearby_signal_is_worse_at_any_df():
    penalty, df = draw_log_uniform(1, 0.1, 1e6, 300), draw_log_uniform(2, 1, 1e20, 300)
    w = riskcore.worst_signal(penalty, df) * np.array([[0.5], [0.9999], [1.0001], [2]])
    assert (riskcore.coordinate_risk(w, penalty, df) < riskcore.worst_risk(penalty, df)).all()


@pytest.mark.parametrize("df", [1, 10])
def test_a_huge_penalty_leaves_only_the_noise_in_sigma(df):
    limit = optimize.minimize_scalar(lambda u: -u * special.chdtrc(df, df * u), bounds=(0.2, 2))
    assert_allclose(riskcore.worst_risk(1e8, df), -1e8 * limit.fun, rtol=1e-6)


def test_optimal_penalty_equates_the_two_branches():
    p, df = np.r_[1e12, draw_log_uniform(3, 2, 1e9, 40)], np.r_[1, draw_log_uniform(4, 1, 1e20, 40)]
    best = riskcore.optimal_penalty(p, df)
    assert_allclose(1 + p * riskcore.null_risk(best, df), riskcore.worst_risk(best, df), rtol=1e-10)


@pytest.mark.parametrize("df", [1e15, 1e18, 1e300])
def test_a_huge_df_is_a_known_variance(df):
    w, penalty = np.array([[0], [1], [3]]), [1e-6, 2, 30]
    expected = riskcore.coordinate_risk(w, penalty)
    assert_allclose(riskcore.coordinate_risk(w, penalty, df), expected, rtol=1e-12)


@pytest.mark.parametrize(
    "call",
    [
        lambda: riskcore.coordinate_risk(1e6, 1e12, df=3),
        lambda: riskcore.worst_risk(1e10, df=1),
        lambda: riskcore.optimal_penalty(1e100, df=10),
    ],
)
def test_signals_beyond_the_noncentral_f_are_rejected(call):
    with pytest.raises(ValueError, match="with a finite df, w must be at most 100000"):
        call()


@pytest.mark.slow
def test_general_bounds_with_different_term_counts_in_one_call():
    p, penalty = np.array([[1], [30], [400]]), np.linspace(0, 40, 30)
    bounds = riskcore.general_risk_bound(1, p, penalty)
    for row, column in [(0, 3), (1, 0), (1, 29), (2, 1), (2, 9)]:
        expected = references.compute_general_bound(1, int(p[row, 0]), mp.mpf(penalty[column]))
        assert_allclose(bounds[row, column], float(expected), rtol=1e-10)
    assert riskcore.general_risk_bound(1, 1e6, [2, 1e300]).tolist() == [np.inf, 2]
