"""The style of a false claim. This page's text calls the kind "invalid" a false claim."""

from numpy.typing import ArrayLike

from risklab.figures import Chart, palette
from risklab.figures.plot import DASHES

FALSE_COLOUR, TRUE_COLOUR = palette.RED, palette.BLUE


def add_false_line(chart: Chart, x: ArrayLike, y: ArrayLike, label: str, *, at: float) -> None:
    # A bound that fails is thin and grey elsewhere. Here it is the subject, so it keeps its colour.
    series = chart.add_line(x, y, chart.text("false_claim", label=label), FALSE_COLOUR, at=at)
    series.kind, series.trace["line"]["dash"] = "invalid", DASHES["invalid"]


def add_false_marker(chart: Chart, x: float, y: float) -> None:
    chart.add_marker(x, y, colour=FALSE_COLOUR, kind="invalid", symbol="x")
