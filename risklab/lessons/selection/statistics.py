"""The chart of each predictor's standardised statistic against the threshold."""

import numpy as np
from numpy.typing import NDArray

from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.text import Text, format_number


def build_statistics_chart(
    text: Text,
    name: str,
    statistics: FloatArray,
    is_signal: NDArray[np.bool_],
    is_kept: NDArray[np.bool_],
    penalty: float,
) -> Chart:
    """The arrays have one item for each predictor, starting at column 2."""
    magnitudes, threshold, p = np.abs(statistics), np.sqrt(penalty), len(statistics) + 1
    x_axis = Axis(text("axis.column"), 1, max(1.02 * round_up(p), p + 0.5))
    y_axis = Axis(text("axis.statistic"), 0, 4 * np.ceil(max(magnitudes.max() + 0.2, 8) / 4))
    chart = Chart(text, name, x_axis, y_axis)
    chart.add_band([x_axis.low, x_axis.high], 0, threshold, palette.GREY).given = True
    for is_member, group, colour, symbol in (
        (is_signal, "signal", palette.BLUE, "diamond"),
        (~is_signal, "null", palette.NULL, "circle"),
    ):
        for has_outcome, outcome, fill in ((is_kept, "kept", ""), (~is_kept, "dropped", "-open")):
            series = chart.add_points(
                np.arange(2, p + 1),
                np.where(is_member & has_outcome, magnitudes, np.nan),
                text(f"series.{group}_{outcome}"),
                colour,
                "draw",
                symbol=symbol + fill,
                size=11 if p <= 120 else 7,
                at=None,
            )
            series.trace["marker"]["line"] = {"width": 2 if fill else 0}
    label = text("series.threshold", value=format_number(threshold, 3))
    chart.add_hline(threshold, label, palette.INK, "exact").given = True
    return chart
