import subprocess
import sys

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

import riskcore
from risklab.lessons.shared.printed import TABLE_1, is_truncation
from tests.support import references

PENALTIES = [1e-14, 1e-6, 8e-4, 0.0049, 0.0051, 0.1, 1, 2, 9.21, 55.3, 300, 1000]
SIGNALS = [0, 1e-9, 0.01, 0.5, 1, 2.5, -3, 7, 20, 29, 31.6, 36, 60, 1e3]


def assert_close(actual, expected):
    assert_allclose(actual, np.array(expected, dtype=float), rtol=1e-10, atol=1e-290)


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize(
    ("formula", "reference"),
    [
        (riskcore.coordinate_risk, references.compute_risk),
        (riskcore.coordinate_bias, references.compute_dropped_loss),
        (riskcore.coordinate_variance, references.compute_kept_loss),
    ],
)
def test_risk_and_its_parts_match_mpmath(formula, reference, penalty):
    assert_close(formula(SIGNALS, penalty), [reference(w, penalty) for w in SIGNALS])


@pytest.mark.parametrize("penalty", [*PENALTIES, *np.random.default_rng(0).lognormal(0, 3, 25)])
@pytest.mark.slow
def test_null_and_worst_match_mpmath(penalty):
    w = riskcore.worst_signal(penalty)
    assert_close(w, references.find_maximiser(lambda w: references.compute_risk(w, penalty), w))
    assert_close(riskcore.worst_risk(penalty), references.compute_worst_risk(penalty, w))
    assert_close(riskcore.null_risk(penalty), references.compute_risk(0, penalty))


@pytest.mark.parametrize(("w", "penalty"), [(0, 2), (1.3, 4), (3, 9.2), (-2, 0.5)])
def test_risk_matches_quadrature_of_the_loss(w, penalty):
    t = np.sqrt(penalty)

    def weighted_loss(z):
        return (z * z if abs(w + z) > t else w * w) * stats.norm.pdf(z)

    expected = integrate.quad(weighted_loss, -12, 12, points=[-t - w, t - w])[0]
    assert_close(riskcore.coordinate_risk(w, penalty), expected)


@pytest.mark.parametrize("df", [np.inf, 1, 4, 200])
def test_no_signal_is_worse_than_the_worst(df):
    penalty = np.random.default_rng(1).uniform(0, 60, (25, 1))
    on_grid = riskcore.coordinate_risk(np.linspace(0, 15, 400), penalty, df).max(axis=1)
    worst = riskcore.worst_risk(penalty[:, 0], df)
    assert (on_grid <= worst * (1 + 1e-12)).all()
    assert_allclose(on_grid, worst, rtol=1e-3)


def test_worst_risk_approaches_the_penalty_slowly_from_below_penalty_plus_one():
    penalty = np.geomspace(1e-3, 1e12, 500)
    assert (riskcore.worst_risk(penalty) < penalty + 1).all()
    far = np.array([10, 100, 1e4, 1e20, 1e40])
    assert_allclose(riskcore.worst_risk(far) / far, [0.558, 0.689, 0.945, 1, 1], atol=5e-4)


def test_limits():
    assert_allclose(riskcore.coordinate_risk(SIGNALS, 0), 1, rtol=1e-15)
    assert_allclose(riskcore.worst_risk(0, [3, np.inf]), 1, rtol=1e-15)
    assert_allclose(riskcore.coordinate_risk([[1e200], [-np.inf]], 1000, [np.inf, 1, 50]), 1)


def test_table_1_is_truncated_and_three_entries_are_off():
    misprinted = [
        (row.penalty, printed)
        for row in TABLE_1
        for printed, exact in [
            (row.null_risk, riskcore.null_risk(row.penalty)),
            (row.worst_risk, riskcore.worst_risk(row.penalty)),
        ]
        if not is_truncation(printed, exact)
    ]
    assert len(TABLE_1) == 20
    assert misprinted == [(7, "4.000"), (8, "4.517"), (10, "5.581")]


@pytest.mark.parametrize(
    ("w", "penalty", "df"),
    [(0, 9.21, 5), (1e-4, 300, 90), (1, 1000, 1000), (2, 2, 1), (3, 9.21, 10), (25, 1000, 3)],
)
@pytest.mark.slow
def test_estimated_variance_matches_quadrature(w, penalty, df):
    expected = references.compute_risk_with_estimated_variance(w, penalty, df)
    assert_close(riskcore.coordinate_risk(w, penalty, df), expected)


@pytest.mark.parametrize("df", [1, 2, 30, 1e4, 1e7])
@pytest.mark.parametrize("penalty", [0.5, 9.21, 1000])
def test_estimated_worst_signal_matches_a_search(penalty, df):
    found = optimize.minimize_scalar(
        lambda w: -riskcore.coordinate_risk(w, penalty, df),
        bounds=(1, 2 + 1.3 * np.sqrt(penalty)),
        options={"xatol": 1e-9},
    )
    assert_close(riskcore.worst_risk(penalty, df), -found.fun)


@pytest.mark.parametrize("t", [0, 1e-5, 0.5, 2, 7.9, 8.1, 20, 31.7])
@pytest.mark.slow
def test_soft_threshold_risk_matches_mpmath(t):
    expected = [references.compute_soft_risk(w, t) for w in SIGNALS]
    assert_close(riskcore.soft_threshold_risk(SIGNALS, t), expected)


@pytest.mark.parametrize(("m", "printed"), [(64, 1.474), (128, 1.669), (256, 1.859)])
def test_soft_threshold_gives_donoho_and_johnstones_minimax_thresholds(m, printed):
    root = optimize.brentq(lambda t: (m + 1) * riskcore.soft_threshold_risk(0, t) - 1 - t * t, 1, 3)
    assert root == pytest.approx(printed, abs=1e-3)


def test_arguments_broadcast():
    w, penalty, df = np.ones((4, 1, 1)), np.array([[1], [2], [3]]), [5, np.inf]
    risk = riskcore.coordinate_risk(w, penalty, df)
    assert risk.shape == (4, 3, 2)
    assert risk[0, 1, 0] == riskcore.coordinate_risk(1, 2, 5)
    assert risk[0, 1, 1] == riskcore.coordinate_risk(1, 2)
    assert isinstance(riskcore.worst_risk(2), float)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1, -1), "penalty must be finite and ≥ 0; got -1"),
        ((np.nan, 1), "w must be a real number"),
        (("one", 1), "w must be a real number; got 'one'"),
        ((1, 1, 0), "df must be ≥ 1"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        riskcore.coordinate_risk(*arguments)


@pytest.mark.slow
def test_import_does_not_load_numba():
    code = "import riskcore, sys; riskcore.risk_inflation(9, 2); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(("w", "penalty"), [(0, 2), (-2.2, 4), (1, 0), (3, 100), (9, 5)])
@pytest.mark.slow
def test_bias_and_variance_are_those_of_the_estimate(w, penalty):
    def compute_moment(power):
        t = mp.sqrt(penalty)
        return sum(
            mp.quad(lambda y: y**power * mp.npdf(y - w), limits)
            for limits in ([-t - 30, -t], [t, t + 30])
        )

    mean = compute_moment(1)
    expected = [float((mean - w) ** 2), float(compute_moment(2) - mean**2)]
    assert_allclose(riskcore.compute_bias_variance(w, penalty), expected, rtol=1e-9, atol=1e-40)
