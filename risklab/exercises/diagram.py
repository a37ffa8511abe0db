"""A line chart as plain SVG, because a question bank cannot run Plotly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from riskcore.typing import FloatArray
from risklab.figures import Table, palette
from risklab.text import Text, format_number

_WIDTH, _HEIGHT = 420, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 408, 12, 254
_LABEL_CLEARANCE = 45
_COLOUR_NAMES = ("blue", "orange", "green", "purple", "red")


@dataclass(frozen=True)
class Diagram:
    """`curves` holds each curve's values at `x`, by its label. The ticks span the axes.

    The axis titles are keys under ``column`` in the catalogue. A curve leaves the chart at the top
    or the bottom, and is labelled near its first visible point.
    """

    x_title: str
    y_title: str
    x_ticks: Sequence[float]
    y_ticks: Sequence[float]
    x: FloatArray
    curves: Mapping[str, FloatArray]

    def make_table(self, text: Text) -> Table:
        """Return the curves' values at and between the ticks, for readers without the image."""
        x = np.linspace(self.x_ticks[0], self.x_ticks[-1], 2 * len(self.x_ticks) - 1)
        columns = [np.interp(x, self.x, y).round(2) for y in self.curves.values()]
        titles = [label or text(f"column.{self.y_title}") for label in self.curves]
        header = [text(f"column.{self.x_title}"), *titles]
        return Table("diagram", "", header, np.c_[x, *columns].tolist())

    def _scale_x(self, x: float) -> float:
        start, end = self.x_ticks[0], self.x_ticks[-1]
        return round(_LEFT + (_RIGHT - _LEFT) * float(x - start) / (end - start), 1)

    def _scale_y(self, y: float) -> float:
        start, end = self.y_ticks[0], self.y_ticks[-1]
        return round(_BOTTOM + (_TOP - _BOTTOM) * float(y - start) / (end - start), 1)

    def _render_curve(self, label: str, y: FloatArray, colour_name: str) -> str:
        is_visible = (y >= self.y_ticks[0]) & (y <= self.y_ticks[-1])
        points = [
            (self._scale_x(a), self._scale_y(b))
            for a, b in zip(self.x[is_visible], y[is_visible], strict=True)
        ]
        (start_x, start_y), is_rising = points[0], points[1][1] < points[0][1]
        gaps = [start_y - self._scale_y(other[is_visible][0]) for other in self.curves.values()]
        is_below = is_rising or any(0 < gap < _LABEL_CLEARANCE for gap in gaps)
        label_y = start_y + 19 if is_below else max(start_y - 7, _TOP + 12)
        path = " ".join(f"{a},{b}" for a, b in points)
        return (
            f'<g class="{colour_name}" color="{palette.NAMED[colour_name]}" fill="currentColor">'
            f'<polyline points="{path}" fill="none" stroke="currentColor" stroke-width="2.5"/>'
            f'<text x="{start_x + 16}" y="{label_y}" '
            f'font-weight="bold">{label}</text></g>'
        )

    def render_svg(self, text: Text) -> str:
        grid = [f"M{self._scale_x(x)} {_TOP}V{_BOTTOM}" for x in self.x_ticks]
        grid += [f"M{_LEFT} {self._scale_y(y)}H{_RIGHT}" for y in self.y_ticks]
        x_title, y_title = (escape(text(f"column.{key}")) for key in (self.x_title, self.y_title))
        elements = [
            f'<path d="{"".join(grid)}" stroke="currentColor" opacity="0.25"/>',
            *(
                f'<text x="{self._scale_x(x)}" y="{_BOTTOM + 18}">{format_number(x)}</text>'
                for x in self.x_ticks
            ),
            *(
                f'<text x="{_LEFT - 6}" y="{self._scale_y(y) + 5}" text-anchor="end">'
                f"{format_number(y)}</text>"
                for y in self.y_ticks
            ),
            f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 6}">{x_title}</text>',
            f'<text transform="translate(14 {(_TOP + _BOTTOM) / 2}) rotate(-90)">{y_title}</text>',
            *map(
                self._render_curve, self.curves, self.curves.values(), _COLOUR_NAMES, strict=False
            ),
        ]
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
            f'width="{_WIDTH}" height="{_HEIGHT}" font-family="sans-serif" font-size="14" '
            f'text-anchor="middle" fill="currentColor">{"".join(elements)}</svg>'
        )
