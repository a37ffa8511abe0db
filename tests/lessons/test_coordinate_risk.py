"""Both decompositions of R* against simulation, the slices' labels, and the two proofs."""

import numpy as np
import pytest

import riskcore
from tests.support.scenes import build_scene, get_series_columns, list_failed_steps


@pytest.mark.parametrize(("penalty", "w"), [(4, 2.2), (2, 0.4), (30, 4.6)])
def test_both_decompositions_match_simulation(penalty, w):
    statistics = w + np.random.default_rng(0).standard_normal(400_000)
    is_kept = statistics**2 > penalty
    estimates = statistics * is_kept
    losses = (estimates - w) ** 2
    by_outcome, by_moment = build_scene("coordinate_risk", "parts", penalty=penalty).blocks
    for chart, label, expected in (
        (by_outcome, "Dropped", np.mean(losses * ~is_kept)),
        (by_outcome, "Kept", np.mean(losses * is_kept)),
        (by_moment, "Bias²", (estimates.mean() - w) ** 2),
        (by_moment, "Variance", estimates.var()),
    ):
        actual = np.interp(w, *get_series_columns(chart, label))
        assert actual == pytest.approx(expected, rel=0.02), label
    assert get_series_columns(by_outcome, "Kept")[1].max() <= 1


def test_drop_probabilities_in_the_prose():
    assert riskcore.drop_probability([2, 0], 2) == pytest.approx([0.28, 1 - 0.16], abs=0.005)


@pytest.mark.parametrize("penalty", [1.5, 2.5, 3.2, "ric", 30])
def test_no_curve_passes_just_above_a_labelled_peak(penalty):
    chart = build_scene("coordinate_risk", "slices", penalty=penalty).blocks[0]
    curves = [series for series in chart.series if not series.is_marker]
    for labelled in (curve for curve in curves if curve.tag and curve.label != "Π = 0"):
        index = labelled.columns[1].argmax()
        gaps = [curve.columns[1][index] - labelled.columns[1][index] for curve in curves]
        assert not any(0 < gap / chart.y.high < 0.09 for gap in gaps), labelled.label


def test_proofs_hold_for_orthogonal_columns_and_gaussian_noise():
    rng = np.random.default_rng(0)
    for seed in range(60):
        penalty, w = rng.uniform(0, [15, 6]) * (rng.random(2) > 0.1)
        for scene in (
            build_scene("coordinate_risk", "sum", penalty=penalty, w=w, seed=seed),
            build_scene("coordinate_risk", "integral", penalty=2 * penalty, w=w * 10 / 6),
        ):
            assert not list_failed_steps(scene), (penalty, w)


@pytest.mark.parametrize(
    ("view", "values", "expected"),
    [("sum", {"rho": 0.7}, [2, 3]), ("integral", {"noise": "uniform"}, [1, 2, 3])],
)
def test_a_broken_hypothesis_fails_the_steps_that_use_it(view, values, expected):
    scene = build_scene("coordinate_risk", view, **values)
    assert list_failed_steps(scene) == expected and scene.notices


def test_rounding_error_is_not_shown_as_a_standard_error():
    scene = build_scene("coordinate_risk", "simulated", noise="rademacher", n=1, penalty=0)
    assert "10⁻" not in scene.readout


@pytest.mark.parametrize(("pinned", "current"), [(2, 3), ("ric", "aic")])
def test_a_pinned_slice_is_drawn_whole(pinned, current):
    chart = build_scene("coordinate_risk", penalty=current).blocks[0]
    chart.compare_with(build_scene("coordinate_risk", penalty=pinned).blocks[0])
    curve, _ = (series for series in chart.series if series.kind == "pinned")
    assert curve.columns[1].max() < chart.y.high
