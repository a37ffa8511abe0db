"""A function of two settings: a surface to turn, or its contours where there is no WebGL."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from riskcore.typing import FloatArray, IntArray
from risklab.figures import palette
from risklab.figures.axis import Axis, Spec, make_log_ticks
from risklab.figures.plot import MARGIN_2D, Kind, Plot, Series, broadcast_columns, build_layout_3d
from risklab.text import Text

# Lightness falls steadily, so the order survives any colour blindness.
_SCALE = [[0, "#f3f8dc"], [0.3, "#a9dcb8"], [0.6, "#4db3c6"], [1, "#2f62ad"]]
_GREY_SCALE = [[0, "#f1f2f4"], [1, "#9aa2ac"]]  # a bound whose hypothesis fails
# A curve is drawn this fraction of the axis above the surface, whose facets would hide it.
_CURVE_LIFT = 0.012
_MARK = "#d62d00"
_MESH_LINES = 12


@cache
def _make_wire_path(rows: int, columns: int) -> IntArray:
    """Some rows and columns of a flattened grid as one line. The index −1 breaks the line."""
    cells, strands = np.arange(rows * columns).reshape(rows, columns), []
    for grid in (cells, cells.T):
        chosen = grid[np.linspace(0, len(grid) - 1, _MESH_LINES + 1).round().astype(int)]
        strands.append(np.pad(chosen, ((0, 0), (0, 1)), constant_values=-1))
    return np.concatenate(strands, axis=None)


def _to_floor_coordinates(axis: Axis, values: FloatArray) -> FloatArray:
    """Coordinates on a floor axis, which is linear in the logarithm if it is a log axis.

    Plotly resamples an uneven grid to as many as 720 × 720 points, which takes half a second.
    """
    return np.log10(values) if axis.log else values


def _build_floor_axis(axis: Axis, unlabelled: float | None) -> Spec:
    if not axis.log:
        return axis.build_spec() | (
            {} if unlabelled is None else {"labelalias": {f"{unlabelled:g}": " "}}
        )
    ticks, labels = make_log_ticks(axis.low, axis.high)
    labels = [label * (tick != unlabelled) for tick, label in zip(ticks, labels, strict=True)]
    return axis.build_spec() | {
        "type": "linear",
        "tickvals": np.log10(ticks).tolist(),
        "ticktext": labels,
    }


class Surface(Plot):
    """`eye` is where the camera starts; the default looks from the corner of the two low ends."""

    def __init__(
        self,
        text: Text,
        name: str,
        x: Axis,
        y: Axis,
        z: Axis,
        *,
        contour: bool = False,
        eye: tuple[float, float, float] = (-1.45, -1.45, 0.65),
        title: str | None = None,
    ) -> None:
        super().__init__(text, name, (x, y, z), title)
        self.x, self.y, self.z, self.contour, self.eye = x, y, z, contour, eye

    def add_mesh(
        self, x: ArrayLike, y: ArrayLike, z: ArrayLike, label: str, kind: Kind = "exact"
    ) -> None:
        """Heights z[i, j] at y[i] and x[j]. NaN leaves a hole, as where a hypothesis fails."""
        (x,), (y,), (z,) = broadcast_columns(x), broadcast_columns(y), broadcast_columns(z)
        shade = np.log10(np.maximum(z, 1e-30)) if self.z.log else z
        low, high = self.z.build_spec()["range"]
        grids = broadcast_columns(x[None, :], y[:, None], z)
        trace: Spec = {"name": label, "colorscale": _GREY_SCALE if kind == "invalid" else _SCALE}
        if self.contour:
            bar: Spec = {"title": {"text": self.z.title, "side": "right"}, "thickness": 14}
            if self.z.log:
                ticks, bar["ticktext"] = make_log_ticks(self.z.low, self.z.high)
                bar["tickvals"] = np.log10(ticks)
            trace |= {
                "type": "contour",
                "x": x,
                "y": y,
                "z": shade,
                "zmin": low,
                "zmax": high,
                "ncontours": 16,
                "connectgaps": False,
                "contours": {"showlabels": not self.z.log, "labelfont": {"color": "#111111"}},
                "line": {"color": "#33445566"},
                "colorbar": bar,
                "customdata": z,
                "hovertemplate": "%{x:.4~g}, %{y:.4~g}: %{customdata:.4~g}",
            }
        else:
            trace |= {
                "type": "surface",
                "x": _to_floor_coordinates(self.x, x),
                "y": _to_floor_coordinates(self.y, y),
                "z": z,
                "surfacecolor": shade,
                "cmin": low,
                "cmax": high,
                "showscale": False,
                "lighting": {"ambient": 0.9, "diffuse": 0.25, "specular": 0},
                "hovertemplate": "%{x:.4~g}, %{y:.4~g}: %{z:.4~g}",
            }
            if self.x.log or self.y.log:
                trace["customdata"] = np.transpose(grids[:2])  # Plotly indexes it by x first
                trace["hovertemplate"] = "%{customdata[0]:.4~g}, %{customdata[1]:.4~g}: %{z:.4~g}"
        self.series.append(Series(label, kind, grids, trace))
        if not self.contour:
            x, y, z = (np.append(grid, np.nan)[_make_wire_path(*grid.shape)] for grid in grids)
            wire = {"color": "#3b556e", "width": 2}
            self._add_points(x, y, z, "", "guide", {"mode": "lines", "line": wire})

    def _add_points(
        self, x: ArrayLike, y: ArrayLike, z: ArrayLike, label: str, kind: Kind, style: Spec
    ) -> None:
        x, y, z = columns = broadcast_columns(x, y, z)
        trace = {"name": label, "hoverinfo": "skip"} | style
        if self.contour:
            trace |= {"type": "scatter", "x": x, "y": y}
        else:
            trace |= {
                "type": "scatter3d",
                "x": _to_floor_coordinates(self.x, x),
                "y": _to_floor_coordinates(self.y, y),
                "z": z,
            }
        self.series.append(Series(label, kind, columns, trace))

    def add_line(
        self, x: ArrayLike, y: ArrayLike, z: ArrayLike, label: str, kind: Kind = "exact"
    ) -> None:
        """A curve on the surface. Say what it is in the title or the sentence."""
        style = {"color": _MARK, "width": 3 if self.contour else 7}
        self._add_points(x, y, z, label, kind, {"mode": "lines", "line": style})
        if not self.contour:
            trace, lifted = self.series[-1].trace, self.z.from_fraction(_CURVE_LIFT)
            trace["z"] = (
                trace["z"] * (lifted / self.z.low)
                if self.z.log
                else trace["z"] + lifted - self.z.low
            )

    def add_marker(
        self, x: ArrayLike, y: ArrayLike, z: ArrayLike, label: str, kind: Kind = "exact"
    ) -> None:
        """The current value."""
        dot = {
            "color": _MARK,
            "size": 14 if self.contour else 7,
            "line": {"color": "white", "width": 2},
        }
        self._add_points(x, y, z, label, kind, {"mode": "markers", "marker": dot})
        self.series[-1].is_marker = True

    def format_key(self) -> str:
        """The surface is no dashed or solid line, so its kind is given in words."""
        return self.text(f"kind.{self.series[0].kind}") if self.series else ""

    def _build_traces(self) -> list[Spec]:
        blank = {"type": "scatter" if self.contour else "scatter3d"}
        return [series.trace for series in self.series] or [blank]

    def _build_layout(self) -> Spec:
        if self.contour:
            still = {"fixedrange": True, "ticks": "outside"}
            return {
                "xaxis": self.x.build_spec() | still,
                "yaxis": self.y.build_spec() | still,
                "margin": MARGIN_2D,
            }
        walls = {"showspikes": False, "tickfont": {"size": 12}, "gridcolor": palette.FAINT}
        # The vertical axis stands at the floor's left corner, where two labels would collide.
        east, north = self.eye[0] > 0, self.eye[1] > 0
        x_corner = None if east == north else self.x.high if north else self.x.low
        y_corner = None if east != north else self.y.low if north else self.y.high
        specs = {
            "xaxis": _build_floor_axis(self.x, x_corner),
            "yaxis": _build_floor_axis(self.y, y_corner),
            "zaxis": self.z.build_spec(),
        }
        scene: Spec = {
            name: spec | walls | {"title": {"text": spec["title"]["text"]}}
            for name, spec in specs.items()
        }
        camera = {
            "eye": dict(zip("xyz", self.eye, strict=True)),
            "center": {"x": 0, "y": 0, "z": -0.2},
        }
        scene |= {
            "camera": camera,
            "aspectmode": "manual",
            "aspectratio": {"x": 1.15, "y": 1.15, "z": 0.75},
        }
        return build_layout_3d(scene, width_to_height=1.75)
