"""The cone |Δ₂| + |Δ₃| ≤ α|Δ₁| and lines through its tip, in a picture that can be turned.

A direction is (Δ₁, Δ₂, Δ₃). The picture stands Δ₁ upright.
"""

import numpy as np

from riskcore.typing import FloatArray
from risklab.figures import palette
from risklab.figures.axis import Axis, Spec
from risklab.figures.plot import Kind, Plot, Series, broadcast_columns, build_layout_3d
from risklab.text import Text

WIDTH, HEIGHT = 1.0, 0.6
_RIM = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
_FACES = [(0, rim + k, rim + (k + 1) % 4) for rim in (1, 5) for k in range(4)]
_EDGE_WALK = [1, 2, 3, 4, 1, 7, 8, 5, 6, 7, 0, 2, 8, 0, 3, 5, 0, 4, 6]
_AROUND = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_TUBE_FACES = [
    face
    for k, after in zip(range(16), [*range(1, 16), 0], strict=True)
    for face in ((k, after, k + 16), (after, after + 16, k + 16))
]


def reach(direction: FloatArray) -> FloatArray:
    """Where the line along a unit vector leaves the picture."""
    return direction * min(WIDTH, HEIGHT / max(abs(float(direction[0])), 1e-9))


class ConePicture(Plot):
    def __init__(self, text: Text, name: str) -> None:
        axes = (Axis("Δ₂", -1.2, 1.2), Axis("Δ₃", -1.2, 1.2), Axis("Δ₁", -0.8, 0.8))
        super().__init__(text, name, axes, None)
        style = {"mode": "lines", "line": {"color": palette.GREY, "width": 2}}
        for end, title in zip(np.diag([0.7, 1.1, 1.1]), ("Δ₁", "Δ₂", "Δ₃"), strict=True):
            self._add_points(np.array([-end, end]), "", "guide", style)
            self.add_label(end, title, palette.GREY, "top center" if end[0] else "bottom center")

    def _add_points(self, points: FloatArray, label: str, kind: Kind, style: Spec) -> None:
        z, x, y = broadcast_columns(*points.T)
        trace = {"type": "scatter3d", "x": x, "y": y, "z": z, "name": label, "hoverinfo": "skip"}
        self.series.append(Series(label, kind, (x, y, z), trace | style))

    def _add_solid(
        self, points: FloatArray, faces: list[tuple[int, int, int]], colour: str
    ) -> None:
        corners = dict(zip("ijk", zip(*faces, strict=True), strict=True))
        lighting = {"ambient": 0.9, "diffuse": 0.3, "specular": 0}
        style = {"type": "mesh3d", "color": colour, "opacity": 0.2, "lighting": lighting}
        self._add_points(points, "", "guide", style | corners | {"flatshading": True})

    def add_label(self, point: FloatArray, label: str, colour: str, position: str) -> None:
        font = {"color": colour, "size": 19}
        style = {"mode": "text", "text": [label], "textfont": font, "textposition": position}
        self._add_points(point[None], "", "guide", style)

    def add_cone(self, alpha: float, label: str, colour: str) -> None:
        height = min(HEIGHT, WIDTH / alpha)
        rim = np.column_stack([np.ones(4), alpha * _RIM]) * height
        corners = np.vstack([np.zeros(3), rim, rim * [-1, 1, 1]])
        self._add_solid(corners, _FACES, colour)
        style = {"mode": "lines", "line": {"color": colour, "width": 3}}
        self._add_points(corners[_EDGE_WALK], label, "exact", style)
        self.add_label(corners[3] * [1.25, 1, 1], label, colour, "top center")

    def add_line(self, start: FloatArray, end: FloatArray, label: str, colour: str) -> None:
        style = {"mode": "lines", "line": {"color": colour, "width": 7}}
        self._add_points(np.array([start, end]), label, "exact", style)

    def add_tube(self, end: FloatArray, radius: float, colour: str) -> None:
        """Everything within `radius` of the line from −`end` to `end`, which is not upright."""
        level = np.array([0, -end[2], end[1]]) / np.hypot(end[1], end[2])
        across = np.cross(end, level) / np.linalg.norm(end)
        ring = radius * (np.outer(np.cos(_AROUND), level) + np.outer(np.sin(_AROUND), across))
        self._add_solid(np.vstack([ring - end, ring + end]), _TUBE_FACES, colour)

    def _build_traces(self) -> list[Spec]:
        return [series.trace for series in self.series] or [{"type": "scatter3d"}]

    def _build_layout(self) -> Spec:
        scene: Spec = {
            f"{letter}axis": {"range": [axis.low, axis.high], "visible": False}
            for letter, axis in zip("xyz", self.axes, strict=True)
        }
        scene |= {
            "camera": {"eye": {"x": 1.35, "y": -1.1, "z": 0.3}},
            "aspectmode": "manual",
            "aspectratio": {"x": 1.44, "y": 1.44, "z": 0.96},  # true angles
        }
        return build_layout_3d(scene, width_to_height=1)
