"""The paper's exhibits open on the printed view."""

import numpy as np
import pytest

import riskcore
from risklab.lessons import exhibit
from risklab.rendering.frame import render_frame
from risklab.rendering.messages import FrameRequest
from tests.support.scenes import open_link, run_studies


def list_axis_ranges(plot):
    return [(axis.low, axis.high) for axis in plot.axes]


def test_surface_and_slices():
    [surface], [slices] = (
        exhibit("coordinate-risk", view).blocks for view in ("surface", "slices")
    )
    assert list_axis_ranges(surface)[:2] == [(0, 6), (0, 6)]
    assert max(surface.eye[:2]) < 0
    assert list_axis_ranges(slices) == [(0, 6), (0, 3.5)]
    labels = {series.tag.text for series in slices.series if series.tag}
    assert labels == {f"Π = {penalty}" for penalty in range(5)}


def test_null_and_worst_risk_mark_the_current_penalty():
    null, worst = exhibit("worst-case", penalty=5).blocks
    assert (list_axis_ranges(null)[0], list_axis_ranges(worst)) == ((0, 12), [(0, 12), (0, 11)])
    for chart, printed in ((null, 0.171), (worst, 3.011)):
        [(x, y)] = [series.columns for series in chart.series if series.columns[0].size == 1]
        assert (x[0], y[0]) == pytest.approx((5, printed), abs=1e-3)


def test_crossing():
    panels = exhibit("best-penalty").blocks
    assert [panel.title.partition(":")[0] for panel in panels] == [
        "p = 2",
        "p = 10",
        "p = 100",
        "p = 200",
    ]
    assert [list_axis_ranges(panel) for panel in panels] == [
        [(0, 15), (0, top)] for top in (11, 11, 65, 65)
    ]


def test_tables():
    [first], [second] = exhibit("worst-case", "table").blocks, exhibit("criteria").blocks
    assert [row[0] for row in first.body if "*" in row[4]] == [7, 8, 10]
    assert [row[5] for row in second.body[:5]] == pytest.approx(
        [100, 80.3, 57.7, 21.1, 5.12], rel=2e-3
    )


@pytest.mark.parametrize(
    ("page", "view", "values", "cause"),
    [
        ("", None, {"p": 200, "n": 100}, "p ≤ n"),
        ("criteria", "table", {"p": 200, "n": 100}, "p ≤ n"),
        ("selection", "risk", {"p": 200, "n": 100}, "p ≤ n"),
        ("selection", "risk", {"noise": "student_t"}, "not Gaussian"),
    ],
)
def test_a_failed_hypothesis_is_named(page, view, values, cause):
    assert not exhibit(page, view).notices
    assert cause in exhibit(page, view, **values).notices[0]


def test_claims_in_the_prose():
    ric = riskcore.criterion_penalty("ric", [100, 1e4, 1e6])
    inflation = riskcore.risk_inflation([100, 1e4, 1e6], ric)
    assert inflation[1] / inflation[0] == pytest.approx(2, abs=0.1)
    assert inflation[2] / riskcore.risk_inflation(
        1e6, riskcore.optimal_penalty(1e6)
    ) == pytest.approx(1.1, abs=0.01)
    assert 1 - riskcore.drop_probability(0, 2) == pytest.approx(1 / 6, abs=0.01)
    assert riskcore.null_risk(2) / riskcore.null_risk(ric[0]) == pytest.approx(20, abs=2)
    assert riskcore.worst_risk(ric[0]) / riskcore.worst_risk(2) == pytest.approx(3, abs=0.2)
    assert np.diff(riskcore.optimal_penalty(10.0 ** np.arange(1, 7))) == pytest.approx(4, abs=0.4)
    assert (np.arange(5, 31) / riskcore.worst_risk(np.arange(5, 31)) > 1.5).all()
    assert list(riskcore.optimal_penalty([12, 14]) > 2 * np.log([12, 14])) == [True, False]


def test_exhibit_names_a_bad_argument():
    with pytest.raises(ValueError, match="view must be one of curves, table"):
        exhibit("worst-case", "nothing")
    with pytest.raises(ValueError, match="a number from 0 to 30"):
        exhibit("worst-case", penalty=31)


def test_home_raises_the_default_n_with_p_and_its_guess_quotes_p():
    assert not exhibit("", p=2400).notices
    frame = render_frame(FrameRequest(open_link("home", p=1000, guess="true")), run_studies)
    assert "1,000" in frame.readout_html
