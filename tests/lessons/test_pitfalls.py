"""Each counterexample refutes its claim, and each number in the prose is what the page computes."""

import re

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Lasso

from risklab.lessons.pitfalls.lasso import DESIGN
from tests.support.scenes import build_scene, get_series_columns, open_link


def read_bold_numbers(view, **settings):
    """Return the numbers that the readout sets in bold."""
    found = re.findall(r"\*\*([−\d.,]+)%?\*\*", build_scene("pitfalls", view, **settings).readout)
    return [float(x.replace(",", "").replace("−", "-")) for x in found]


def test_least_squares_has_the_least_sse_but_not_the_least_risk():
    fit, risk = build_scene("pitfalls", "sse").blocks
    penalties, excess = get_series_columns(fit, "SSE")
    assert excess[0] == 0 and (np.diff(excess) >= 0).all()
    assert get_series_columns(risk, "Risk")[1][0] == pytest.approx(100)

    z = np.random.default_rng(1).standard_normal((20_000, 99))
    w = np.r_[[4] * 5, [0] * 94]
    loss = 1 + np.where((w + z) ** 2 > penalties[92], z**2, w**2).sum(axis=1)
    assert get_series_columns(risk, "Risk")[1][92] == pytest.approx(
        loss.mean(), abs=4 * stats.sem(loss)
    )
    selected, least_squares = read_bold_numbers("sse", p=6)
    assert selected > least_squares


def test_bic_loses_to_least_squares_at_small_p_and_aic_never_does():
    assert read_bold_numbers("criteria") == [2.478]
    assert "worse" in build_scene("pitfalls", "criteria").readout
    assert "both beat" in build_scene("pitfalls", "criteria", p=4).readout
    assert "worse" in build_scene("pitfalls", "criteria", p=4, n=10**6).readout
    assert (
        get_series_columns(build_scene("pitfalls", "criteria").blocks[0], "AIC, Cp: Π = 2")[1] < 1
    ).all()


def test_the_limits_have_not_arrived():
    assert read_bold_numbers("limits", p=2, penalty=100) == [2.611, 68.9]  # 2 log p is 1.386
    assert read_bold_numbers("limits", p=10**6, penalty=10_000) == [25.25, 94.5]  # and here 27.63


@pytest.mark.slow
def test_a_huge_star_breaks_the_quoted_bound_and_a_small_one_does_not():
    quoted, risk = read_bold_numbers("general")
    assert quoted == 1501 and risk == pytest.approx(1990, abs=15)
    assert "**above**" in build_scene("pitfalls", "general").readout
    small = build_scene("pitfalls", "general", q=1000)
    assert "is below it" in small.readout
    assert (
        get_series_columns(small.blocks[0], "Risk")[1].max()
        < read_bold_numbers("general", q=1000)[0]
    )


@pytest.mark.slow
def test_the_estimated_penalty_needs_many_degrees_of_freedom():
    low, high, mean = read_bold_numbers("stable")
    assert [low, high] == pytest.approx(2 * stats.chi2.ppf([0.05, 0.95], 10) / 10, abs=0.005)
    assert mean == pytest.approx(0.28, abs=0.015)
    assert read_bold_numbers("stable", p=1000)[:2] == [low, high]
    assert read_bold_numbers("stable", p=1000, df=1000) == pytest.approx(
        [1.86, 2.15, 0.7], abs=0.01
    )


def test_table_1_is_truncated_and_has_three_misprints():
    scene = build_scene("pitfalls", "table1")
    assert "**37 of 40**" in scene.readout
    marked = [series.label for series in scene.blocks[0].series if "→" in series.label]
    assert marked == ["4.000 → 4.0033", "4.517 → 4.5185", "5.581 → 5.5820"]
    assert "**19 of 40**" in build_scene("pitfalls", "table1", convention="rounded").readout
    assert all((get_series_columns(scene.blocks[0], label)[1] >= 0).all() for label in ("R₀", "M"))


@pytest.mark.parametrize(("penalty", "p", "n"), [(6, 1000, 2000), (20, 10**5, 10**6)])
def test_each_correction_to_table_2_is_closer_to_the_exact_value(penalty, p, n):
    scene = build_scene("pitfalls", "table2", penalty=penalty, p=p, n=n)
    printed, corrected, exact = np.array([row[1:] for row in scene.blocks[0].body]).T
    null = stats.chi2.sf([2, penalty, 2 * np.log(p), np.log(n)], 3)
    assert exact == pytest.approx([*null[:3], 1 + (p - 1) * null[3]])
    assert (abs(corrected - exact) < abs(printed - exact)).all()
    assert corrected[2] / printed[2] == pytest.approx(np.sqrt(np.pi))
    assert corrected[3] == pytest.approx(p * np.sqrt(2 * np.log(n) / (np.pi * n)))
    assert not scene.notices


def test_table_2_names_the_case_that_does_not_apply():
    assert "p ≫ √n" in build_scene("pitfalls", "table2", p=10).notices[0]
    assert "p ≤ n" in build_scene("pitfalls", "table2", p=5000, n=2000).notices[0]
    assert open_link("pitfalls", "table2", p=5000).settings.n == 5000


@pytest.mark.parametrize(("n", "groups"), [(12, 10), (30, 3), (1000, 2)])
def test_the_dummies_are_singular_at_every_n(n, groups):
    assert f"d = {groups + 1} columns of rank **r = {groups}**" in (
        build_scene("pitfalls", "rank", n=n, groups=groups).readout
    )
    assert read_bold_numbers("rank", n=n, groups=groups) == pytest.approx([groups / n], rel=1e-3)


def simulate_coverage_percent(level, d):
    largest = np.abs(np.random.default_rng(2).standard_normal((20_000, d))).max(axis=1)
    return pytest.approx(100 * np.mean(largest <= level), abs=1.2)


def test_the_false_constants_lose_their_coverage():
    assert read_bold_numbers("norm", column_norm=2) == [4, 58]
    assert simulate_coverage_percent(np.sqrt(2 * np.log(400 / 0.05) / 2), 200) == 58
    assert read_bold_numbers("lambda", d=10) == [36.5]
    assert simulate_coverage_percent(np.sqrt(2 * (np.log(20) + np.log(2 / 10))), 10) == 36.5
    assert "gives 0 σ" in build_scene("pitfalls", "lambda", d=40).readout
    assert read_bold_numbers("lambda") == pytest.approx([2 * np.log(0.2)], abs=1e-3)


def test_the_lasso_s_support_is_not_monotone():
    scene = build_scene("pitfalls", "support")
    lambdas, sizes = get_series_columns(scene.blocks[1], "Nonzero coefficients")
    for lam, size in zip((0.2, 0.4, 0.6, 1), (2, 1, 2, 1), strict=True):
        peer = Lasso(lam, fit_intercept=False, tol=1e-12, max_iter=10**5).fit(DESIGN, [1, 3, 2])
        assert np.count_nonzero(peer.coef_) == sizes[lambdas == lam].item() == size
    assert "not monotone" in scene.readout
    assert "only shrinks" in build_scene("pitfalls", "support", response=1).readout


@pytest.mark.slow
def test_the_error_lies_between_the_false_and_the_true_bound():
    chart = build_scene("pitfalls", "kappa").blocks[0]
    n, error = get_series_columns(chart, "Mean error")
    assert (error > 10 * np.interp(n, *get_series_columns(chart, "False: 3√s λ/n"))).all()
    assert (error < np.interp(n, *get_series_columns(chart, "3√s λ/κ, κ = 1"))).all()
    claimed, mean = read_bold_numbers("kappa", design="gaussian")
    assert claimed == 0.057 and mean > 1.5
    assert all(
        series.kind != "bound"
        for series in build_scene("pitfalls", "kappa", design="gaussian").blocks[0].series
    )


def test_lambda_shows_the_grid_value_in_use():
    assert open_link("pitfalls", "support", lam=0.6031).settings.lam == 0.605


@pytest.mark.parametrize("response", [1, 3, 3.5, 4])
def test_support_axis_contains_the_whole_path(response):
    chart = build_scene("pitfalls", "support", response=response).blocks[0]
    coefficients = np.array([series.trace["y"] for series in chart.series[:3]])
    assert chart.y.low <= coefficients.min() < coefficients.max() <= chart.y.high
