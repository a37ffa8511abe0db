"""The base of every figure: labelled series that become plain Plotly JSON.

Plain dicts take microseconds to build where `plotly.graph_objects` takes milliseconds, so its
validation runs in `figure()`, for notebooks, exports and tests, and not under a slider.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from riskcore.typing import FloatArray
from risklab.figures import palette
from risklab.figures.axis import Axis, Spec
from risklab.figures.block import Block, Cell, strip_tags
from risklab.figures.labels import Label
from risklab.text import Text

# "draw" is one seeded sample; "data" is the user's own; "invalid" is a bound whose hypothesis
# fails; a "guide" only helps the eye.
Kind = Literal[
    "exact", "bound", "approximation", "simulation", "draw", "data", "invalid", "pinned", "guide"
]
DASHES = {"bound": "dash", "approximation": "dot", "invalid": "longdashdot"}
LINE_WIDTH = 3.0
# A line of the key may break only between entries. By default it breaks after a dash, not before.
_KEY_GAP = "\u2003\u200b"
_UNBROKEN = str.maketrans({" ": "\u00a0", "–": "–\u2060"})
MARGIN_2D = {"l": 68, "r": 18, "t": 10, "b": 54}


@dataclass
class Series:
    """Numbers displayed, one array an axis, and the Plotly trace that draws them."""

    label: str
    kind: Kind
    columns: tuple[FloatArray, ...]
    trace: Spec
    error: FloatArray | None = None
    given: bool = False
    tag: Label | None = None
    is_marker: bool = False


def build_layout_3d(scene: Spec, width_to_height: float) -> Spec:
    """In a box narrower than `width_to_height`, the browser shrinks the scene to keep it whole."""
    margin = dict.fromkeys("lrtb", 0)
    return {"scene": scene, "margin": margin, "meta": {"width_to_height": width_to_height}}


def broadcast_columns(*arrays: ArrayLike) -> tuple[FloatArray, ...]:
    columns = [np.array(array, dtype=np.float64, ndmin=1, copy=None) for array in arrays]
    if len({column.shape for column in columns}) == 1:
        return tuple(columns)
    shape = np.broadcast(*columns).shape
    return tuple(c if c.shape == shape else np.full(shape, c) for c in columns)


class Plot(Block):
    """Its title and text alternative are the entries `<name>.title` and `<name>.alt`."""

    def __init__(self, text: Text, name: str, axes: tuple[Axis, ...], title: str | None) -> None:
        self.text, self.name, self.axes = text, name, axes
        self.title = text(f"{name}.title") if title is None else title
        self.alt = text(f"{name}.alt")
        self.series: list[Series] = []
        self.layout: Spec = {}

    @abstractmethod
    def _build_traces(self) -> list[Spec]: ...

    @abstractmethod
    def _build_layout(self) -> Spec: ...

    @contextmanager
    def highlight_at(self, *step_numbers: int) -> Iterator[None]:
        """Tie the series added in this block to steps of the view's proof, counted from 1.

        While a step is chosen, series that are tied only to other steps are dimmed.
        """
        start = len(self.series)
        yield
        for series in self.series[start:]:
            series.trace["meta"] = {"steps": list(step_numbers)}

    def hide_answer(self) -> None:
        self.series = [series for series in self.series if series.given]
        self.alt = self.title = self.guess_title or self.title

    def format_key(self) -> str:
        """What each kind of mark on this figure means."""
        kinds = dict.fromkeys(series.kind for series in self.series if series.kind != "guide")
        return _KEY_GAP.join(self.text(f"key.{kind}").translate(_UNBROKEN) for kind in kinds)

    def list_header_cells(self) -> list[str]:
        titles = (strip_tags(axis.title) for axis in self.axes)
        return [self.text("csv.series"), self.text("csv.kind"), *titles, self.text("csv.error")]

    def list_name_cells(self, series: Series) -> list[str]:
        """Return the label and the kind, which open each of the series' rows."""
        label = strip_tags(series.label) or self.text("csv.marker") * series.is_marker
        return [label, self.text(f"kind.{series.kind}")]

    def list_rows(self) -> Iterator[Sequence[Cell]]:
        yield self.list_header_cells()
        for series in self.series:
            if series.kind != "guide":
                error = np.nan if series.error is None else series.error
                name_cells = self.list_name_cells(series)
                for point in np.broadcast(*series.columns, error):
                    if not any(map(math.isnan, point[:-1])):  # NaN only breaks a line
                        yield [*name_cells, *point]

    def build_spec(self) -> Spec:
        """Return Plotly's data and layout."""
        layout = {
            "font": {"color": palette.INK, "size": 15},
            "paper_bgcolor": palette.PAPER,
            "plot_bgcolor": palette.PAPER,
            "showlegend": False,
            "hovermode": "closest",
        }
        return {"data": self._build_traces(), "layout": layout | self._build_layout() | self.layout}

    def figure(self) -> Any:
        """A `plotly.graph_objects.Figure`, with the title and the key."""
        from plotly.graph_objects import Figure

        figure = Figure(self.build_spec())
        title = {"text": self.title, "subtitle": {"text": self.format_key()}}
        return figure.update_layout(template="none", title=title, margin_t=90)

    def _ipython_display_(self) -> None:
        self.figure().show()
