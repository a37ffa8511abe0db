import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

import riskcore
from tests.support import references


@pytest.fixture
def cases():
    rng = np.random.default_rng(2)
    return np.round(np.exp(rng.uniform(np.log(2), np.log(1e12), 200))), rng.uniform(0, 70, 200)


@pytest.mark.parametrize(
    ("p", "best", "at_best", "at_ric"),
    [
        (2, 2.6112218, 1.4555256, 1.7087505),
        (10, 4.7647443, 2.7087111, 2.8278910),
        (100, 8.4513839, 4.7172922, 5.1155897),
        (1e6, 25.250678, 14.684804, 16.217083),
    ],
)
def test_check_values(p, best, at_best, at_ric):
    assert_allclose(riskcore.optimal_penalty(p), best, rtol=5e-8)
    assert_allclose(riskcore.risk_inflation(p, [best, 2 * np.log(p)]), [at_best, at_ric], rtol=1e-7)


@pytest.mark.parametrize("p", [2, 37, 10**6, 10**12])
def test_inflation_and_best_penalty_match_mpmath(p):
    def worst(penalty):
        return references.compute_worst_risk(penalty, riskcore.worst_signal(float(penalty)))

    best = riskcore.optimal_penalty(p)
    exact = mp.findroot(lambda x: 1 + p * references.compute_risk(0, x) - worst(x), best, tol=1e-25)
    assert_allclose(best, float(exact), rtol=1e-10)
    for penalty in (0.3, best, 80, 1000):
        null, most = references.compute_risk(0, penalty), worst(penalty)
        partial = [float((1 + (p - j) * null + (j - 1) * most) / j) for j in (1, 2, p)]
        assert_allclose(riskcore.partial_risk_inflation([1, 2, p], p, penalty), partial, rtol=1e-10)
        assert_allclose(riskcore.risk_inflation(p, penalty), max(partial), rtol=1e-10)


def test_criteria_at_a_hundred():
    penalties = [riskcore.criterion_penalty(name, 100, 100) for name in riskcore.CRITERIA]
    assert_allclose(riskcore.risk_inflation(100, penalties), [100, 80.3, 57.7, 21.1, 5.12], 2e-3)
    ric = riskcore.risk_inflation(100, penalties[-1], df=[1000, 10, 5])
    assert_allclose(ric, [5.11, 8.69, 13.80], atol=5e-3)


def test_partial_inflation_is_monotone_in_the_stated_direction(cases):
    for p, penalty in zip(*cases, strict=True):
        steps = np.diff(riskcore.partial_risk_inflation([1, (1 + p) / 2, p], p, penalty))
        falling = 1 + p * riskcore.null_risk(penalty) > riskcore.worst_risk(penalty)
        assert (steps * (-1 if falling else 1) > -1e-12).all()


@pytest.mark.parametrize("df", [np.inf, 1, 6])
def test_no_penalty_beats_the_best(df):
    p = np.array([2, 9, 100, 5000])
    best = riskcore.optimal_penalty(p, df)
    others = riskcore.risk_inflation(p, best * np.array([[0.3], [0.999], [1.001], [3]]), df)
    assert (riskcore.risk_inflation(p, best, df) < others).all()


def test_ric_stays_below_its_bound(cases):
    p = np.r_[2:200, cases[0]]
    ric = riskcore.risk_inflation(p, riskcore.criterion_penalty("ric", p))
    assert (ric < riskcore.ric_inflation_bound(p)).all()


def test_modified_inflation_is_the_supremum_of_its_ratio(cases):
    p, penalty = cases
    w = np.r_[0, np.geomspace(1e-7, 1, 300), np.linspace(1, 10, 2000)][:, None]
    ratio = (1 + (p - 1) * riskcore.coordinate_risk(w, penalty)) / (1 + (p - 1) * w.clip(0, 1) ** 2)
    modified = riskcore.modified_risk_inflation(p, penalty)
    assert (ratio <= modified * (1 + 1e-12)).all()
    assert_allclose(ratio.max(axis=0), modified, rtol=1e-5)
    assert (
        riskcore.coordinate_risk(w, penalty) <= riskcore.null_risk(penalty) + 1.2 * w**2 + 1e-15
    ).all()
    at_second = riskcore.modified_risk_inflation(100, riskcore.modified_penalty(100))
    assert at_second == pytest.approx(9.070, abs=5e-4)


def test_approximations_are_those_of_table_2():
    n, p = 500.0, 80.0
    assert_allclose(riskcore.approximate_null_risk(np.log(n)), np.sqrt(2 * np.log(n) / np.pi / n))
    assert_allclose(
        riskcore.approximate_null_risk(2 * np.log(p)), np.sqrt(4 * np.log(p) / np.pi) / p
    )
    assert_allclose(riskcore.approximate_risk_inflation(p, 2 * np.log(p)), 2 * np.log(p))
    assert_allclose(
        riskcore.approximate_risk_inflation(1e40, 100), riskcore.risk_inflation(1e40, 100), 0.011
    )


def test_where_bic_beats_ric_matches_a_scan():
    for p in (2, 3, 12, 13, 100, 10**4):
        n = np.geomspace(2, 1e9, 3000)
        wins = riskcore.risk_inflation(p, np.log(n)) < riskcore.risk_inflation(p, 2 * np.log(p))
        fewest, most = riskcore.where_bic_beats_ric(p)
        assert (wins == ((fewest < n) & (n < most))).all()


def test_best_soft_threshold_minimises_its_inflation():
    p = np.array([2, 100, 1e12])
    best = riskcore.optimal_soft_threshold(p)
    others = riskcore.soft_threshold_risk_inflation(p, best * np.array([[0.999], [1.001]]))
    assert (riskcore.soft_threshold_risk_inflation(p, best) < others).all()


@pytest.mark.parametrize(
    ("size", "p", "penalty"),
    [
        (1, 1, 3),
        (2, 12, 0),
        (3, 40, 1.5),
        (2, 100, 9.21),
        (5, 300, 23),
        (2, 10**12, 110),
        (1, 10**6, 48),
        (4, 50, 1000),
    ],
)
def test_general_bound_matches_mpmath(size, p, penalty):
    expected = float(references.compute_general_bound(size, p, penalty))
    assert_allclose(riskcore.general_risk_bound(size, p, penalty), expected, rtol=1e-10)


def test_general_bound_covers_the_orthogonal_case(cases):
    p, penalty = cases[0][:40], cases[1][:40]
    orthogonal = 2 * riskcore.partial_risk_inflation(2, p, penalty)
    assert (riskcore.general_risk_bound(2, p, penalty) >= orthogonal).all()


def test_quoted_bound_check_values():
    penalty = 2 * np.log(100)
    assert riskcore.quoted_risk_bound(1, 100, penalty) - 2 * (penalty + 1) == pytest.approx(
        2372, abs=0.5
    )
    assert riskcore.quoted_risk_bound(11, 1e13, 67) == pytest.approx(1501, abs=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: riskcore.partial_risk_inflation(5, 4, 2), "j must be at most p"),
        (lambda: riskcore.optimal_penalty(1), "p must be finite and ≥ 2"),
        (lambda: riskcore.criterion_penalty("hq"), "name must be one of ls, "),
        (lambda: riskcore.criterion_penalty("bic", p=100), "n must be given for BIC"),
        (lambda: riskcore.criterion_penalty("ric", n=100), "p must be given for RIC"),
        (lambda: riskcore.quoted_risk_bound(1, 9, 1), "penalty must be finite and > 1"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
