"""A 2-D figure. An exact value is solid, a bound dashed, an approximation dotted, and a
simulation is points with standard errors."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from risklab.figures import palette
from risklab.figures.axis import Axis, Spec
from risklab.figures.labels import Label, Lean, Shape, Side, build_label_trace
from risklab.figures.plot import (
    DASHES,
    LINE_WIDTH,
    MARGIN_2D,
    Kind,
    Plot,
    Series,
    broadcast_columns,
)
from risklab.text import Text

_HOVER = "%{x:.4~g}, %{y:.4~g}"


class Chart(Plot):
    """A series is labelled on the figure, `at` that fraction of the way across, or not if None.

    A series marked `given` stays displayed while the class guesses the rest.
    """

    def __init__(self, text: Text, name: str, x: Axis, y: Axis, title: str | None = None) -> None:
        super().__init__(text, name, (x, y), title)
        self.x, self.y = x, y
        self.charts_per_row = 1
        self.has_equal_scales = False  # True for geometry, where a circle must look round

    def add_trace(
        self,
        trace: Spec,
        x: ArrayLike,
        y: ArrayLike,
        label: str,
        kind: Kind,
        *,
        error: ArrayLike | None = None,
        given: bool = False,
    ) -> Series:
        """Any Plotly trace, a scatter unless it says otherwise."""
        columns = broadcast_columns(x, y)
        trace = {"type": "scatter", "x": columns[0], "y": columns[1], "name": label} | trace
        trace |= {"hoverinfo": "skip"} if kind == "guide" else {"hovertemplate": _HOVER}
        errors = None if error is None else broadcast_columns(error, columns[1])[0]
        self.series.append(Series(label, kind, columns, trace, errors, given))
        return self.series[-1]

    def _attach_label(self, series: Series, colour: str, at: float | None, side: Side) -> None:
        if at is None or not series.label:
            return
        x, y = series.columns
        if len(x) == 1:
            across, up = self.x.to_fraction(x.item()), self.y.to_fraction(y.item())
            if 0 <= across <= 1 and 0 <= up <= 1:
                series.tag = Label(series.label, across, up, colour, side)
            return
        seen = (y >= self.y.low) & (y <= self.y.high) & (x >= self.x.low) & (x <= self.x.high)
        x, y = x[seen], y[seen]
        if not len(x):
            return
        index = int(np.abs(x - self.x.from_fraction(at)).argmin())
        before, after = max(index - 2, 0), min(index + 2, len(x) - 1)
        climb = self.y.to_fraction(y.item(after)) - self.y.to_fraction(y.item(before))
        run = self.x.to_fraction(x.item(after)) - self.x.to_fraction(x.item(before))
        # Beside a sloping curve, the text runs away from it.
        lean: Lean | None = None
        if abs(climb) > 0.1 * abs(run) > 0 and series.kind != "simulation":
            lean = "left" if (climb * run > 0) == (side == "above") else "right"
        across, up = self.x.to_fraction(x.item(index)), self.y.to_fraction(y.item(index))
        series.tag = Label(series.label, across, up, colour, side, lean, can_slide=len(x) > 1)

    def add_line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: str,
        colour: str,
        kind: Kind = "exact",
        *,
        at: float | None = 0.9,
        side: Side = "above",
        weight: float = 1.0,
        given: bool = False,
    ) -> Series:
        """A curve. NaN leaves a gap. `weight` scales the width."""
        colour = palette.GREY if kind == "invalid" else colour
        width = LINE_WIDTH * weight * (0.5 if kind in ("invalid", "guide") else 1)
        style = {"color": colour, "width": width, "dash": DASHES.get(kind, "solid")}
        style["simplify"] = False  # Plotly would cut the corners of a thick line
        series = self.add_trace({"mode": "lines", "line": style}, x, y, label, kind, given=given)
        self._attach_label(series, palette.GREY if colour == palette.FAINT else colour, at, side)
        return series

    def add_points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: str,
        colour: str,
        kind: Kind = "simulation",
        *,
        error: ArrayLike | None = None,
        symbol: str = "circle",
        size: float = 8,
        joined: bool = False,
        at: float | None = 0.9,
        side: Side = "above",
        given: bool = False,
    ) -> Series:
        """Points. Those of a simulation must come with their standard `error`."""
        if kind == "simulation" and error is None:
            raise ValueError("simulated points need a standard error")
        dash = DASHES.get(kind, "solid")
        trace: Spec = {
            "mode": "lines+markers" if joined else "markers",
            "marker": {"color": colour, "size": size, "symbol": symbol},
            "line": {"color": colour, "width": 1.5, "dash": dash, "simplify": False},
        }
        series = self.add_trace(trace, x, y, label, kind, error=error, given=given)
        if series.error is not None:
            series.trace["error_y"] = {"array": series.error, "color": colour, "width": 0}
        self._attach_label(series, colour, at, side)
        return series

    def add_marker(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: str = "",
        colour: str = palette.INK,
        kind: Kind = "exact",
        *,
        side: Side = "above",
        symbol: str = "circle",
    ) -> Series:
        """The current value."""
        series = self.add_points(x, y, label, colour, kind, size=14, symbol=symbol, side=side)
        series.trace["marker"]["line"] = {"color": palette.PAPER, "width": 2}
        series.trace["cliponaxis"], series.is_marker = False, True
        if series.tag:  # clear of the dot
            series.tag = replace(series.tag, y=series.tag.y + (0.02 if side == "above" else -0.02))
        return series

    def add_vline(
        self,
        x: float,
        label: str,
        colour: str = palette.GREY,
        kind: Kind = "guide",
        *,
        at: float = 0.93,
    ) -> None:
        """A vertical line. Out of range, its label stays at the edge and points the way."""
        series = self.add_line([x, x], [self.y.low, self.y.high], label, colour, kind, at=None)
        series.given = kind == "guide"
        across = self.x.to_fraction(x)
        shown = f"← {label}" if across < -1e-9 else f"{label} →" if across > 1 + 1e-9 else label
        if label:
            series.tag = Label(shown, across, at, colour, lean="right", can_slide=True)
            if at > 0.5:  # hung from above, the text cannot leave a short chart
                series.tag = replace(series.tag, y=min(at + 0.07, 1), side="below")

    def add_hline(
        self,
        y: float,
        label: str,
        colour: str = palette.GREY,
        kind: Kind = "guide",
        *,
        at: float = 1.0,
        side: Side = "above",
    ) -> Series:
        """A horizontal line, labelled like `vline`."""
        series = self.add_line([self.x.low, self.x.high], [y, y], label, colour, kind, at=None)
        series.given = kind == "guide"
        up = self.y.to_fraction(y)
        shown = f"{label} ↓" if up < -1e-9 else f"{label} ↑" if up > 1 + 1e-9 else label
        if label:
            series.tag = Label(shown, at, up, colour, side, can_slide=True)
        return series

    def add_note(self, x: float, y: float, label: str, colour: str) -> None:
        """Words at a point, naming a region."""
        series = self.add_trace({"mode": "none", "showlegend": False}, x, y, label, "guide")
        series.tag = Label(label, self.x.to_fraction(x), self.y.to_fraction(y), colour)

    def add_band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> Series:
        """Shading between two curves. Draw the curves too if they carry numbers."""
        x, low, high = broadcast_columns(x, low, high)
        trace = {"mode": "none", "fill": "toself", "fillcolor": f"{colour}26", "showlegend": False}
        around = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
        return self.add_trace(trace, *around, "", "guide")

    def add_shading(self, start: float, end: float, label: str, *, at: float = 0.0) -> None:
        """Grey out a stretch of the x axis, such as where a hypothesis fails."""
        start, end = max(start, self.x.low), min(end, self.x.high)
        series = self.add_band([start, max(start, end)], self.y.low, self.y.high, palette.GREY)
        series.given = True
        if start < end:
            middle = (self.x.to_fraction(start) + self.x.to_fraction(end)) / 2
            series.tag = Label(label, middle, at, palette.GREY)

    def add_histogram(
        self,
        values: ArrayLike,
        edges: ArrayLike,
        label: str,
        colour: str,
        *,
        at: float | None = None,
    ) -> Series:
        """The density of simulated values, per decade on a log axis, with standard errors."""
        values, edges = np.ravel(values), np.asarray(edges, dtype=np.float64)
        share = np.histogram(values, edges)[0] / len(values)
        widths = np.diff(np.log10(edges) if self.x.log else edges)
        outline = np.r_[0, np.repeat(share / widths, 2), 0]
        trace = {"mode": "none", "fill": "toself", "fillcolor": f"{colour}40", "showlegend": False}
        self.add_trace(trace, np.repeat(edges, 2), outline, "", "guide")
        middles = np.sqrt(edges[1:] * edges[:-1]) if self.x.log else (edges[1:] + edges[:-1]) / 2
        error = np.sqrt(share * (1 - share) / len(values)) / widths
        heights = np.where(share > 0, share / widths, np.nan)
        return self.add_points(middles, heights, label, colour, error=error, size=4, at=at)

    def _widen_axes(self, other: Chart) -> None:
        """Make the axes contain those of `other`, and keep the guides and labels in position."""
        old_axes = self.x, self.y
        self.x, self.y = self.axes = tuple(
            replace(own, low=min(own.low, theirs.low), high=max(own.high, theirs.high))
            if (own.log, own.names) == (theirs.log, theirs.names)
            else own
            for own, theirs in zip(old_axes, other.axes, strict=True)
        )
        for series in self.series if self.axes != old_axes else ():
            for name, old, new in zip("xy", old_axes, self.axes, strict=True):
                if set(series.trace[name].tolist()) == {old.low, old.high}:
                    series.trace[name] = np.where(series.trace[name] == old.low, new.low, new.high)
            if tag := series.tag:
                x, y = old_axes[0].from_fraction(tag.x), old_axes[1].from_fraction(tag.y)
                series.tag = replace(tag, x=self.x.to_fraction(x), y=self.y.to_fraction(y))

    def compare_with(self, pinned: Chart) -> None:
        """Draw, in grey and underneath, those of the pinned chart's series that have moved."""
        self._widen_axes(pinned)
        current, self.series = self.series, []
        for series in pinned.series:
            is_unchanged = any(
                series.trace.get("line") == other.trace.get("line")
                and np.array_equal(series.columns, other.columns, equal_nan=True)
                for other in current
            )
            if is_unchanged or series.kind == "guide" or series.trace["type"] != "scatter":
                continue
            # Wide enough to show under a reference curve with the same values.
            width = 2 * LINE_WIDTH if series.trace["mode"] == "lines" else 1.5
            trace = {
                "mode": series.trace["mode"],
                "line": series.trace.get("line", {}) | {"color": palette.FAINT, "width": width},
                "marker": series.trace.get("marker", {}) | {"color": palette.FAINT},
            }
            x, y = series.columns
            label = series.label or self.text("csv.marker")
            self.add_trace(trace, x, y, label, "pinned", error=series.error, given=True)
        self.series += current

    def _build_traces(self) -> list[Spec]:
        shapes = [
            Shape(
                series.columns[0],
                series.columns[1],
                is_joined=series.trace.get("mode") != "markers",
                is_obstacle=series.trace.get("mode", "none") != "none",
                label=series.tag,
            )
            for series in self.series
        ]
        labels = build_label_trace(shapes, self.x, self.y, self.charts_per_row)
        label_metas = [s.trace.get("meta") for s in self.series if s.tag and len(s.columns[0])]
        if any(label_metas):  # a label is dimmed with its series
            labels["meta"] = {"labels": label_metas}
        return [*(series.trace for series in self.series), labels]

    def _build_layout(self) -> Spec:
        still = {"fixedrange": True, "ticks": "outside", "tickcolor": palette.GREY, "tickangle": 0}
        if self.has_equal_scales:
            still |= {"constrain": "domain"}
        return {
            "xaxis": self.x.build_spec() | still,
            "yaxis": self.y.build_spec()
            | still
            | ({"scaleanchor": "x"} if self.has_equal_scales else {}),
            "margin": MARGIN_2D,
            "dragmode": False,
        }
