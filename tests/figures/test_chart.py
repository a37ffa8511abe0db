"""Label positions and pinning, checked against the curves' own coordinates."""

import numpy as np
import pytest

from risklab.figures import Chart
from risklab.rendering.frame import render_frame
from risklab.rendering.messages import FrameRequest
from tests.support.scenes import build_scene, open_link, run_studies


@pytest.mark.parametrize("penalty", [0.5, 2, 4.6, 9.21, 15, 30])
def test_each_label_is_nearest_to_its_own_curve(penalty):
    [chart] = build_scene("coordinate-risk", "slices", penalty=penalty).blocks
    assert isinstance(chart, Chart)
    curves = [series for series in chart.series if series.label and len(series.columns[0]) > 2]
    labels = chart.build_spec()["data"][-1]
    for x, y, label in zip(labels["x"], labels["y"], labels["text"], strict=True):
        distances = {curve.label: abs(np.interp(x, *curve.columns) - y) for curve in curves}
        assert distances[label.strip()] / chart.y.high < 0.025, label


def test_pinned_curve_is_drawn_whole():
    for pinned, current in ((9.21, 2), (2, 3)):
        link = open_link("coordinate-risk", "slices", penalty=current, **{"pin.penalty": pinned})
        [plot] = render_frame(FrameRequest(link), run_studies).blocks
        assert plot.data[0]["name"] == f"Π = {pinned}"
        assert plot.data[0]["y"].max() < plot.layout["yaxis"]["range"][1]
