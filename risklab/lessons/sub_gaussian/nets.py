"""Nets of the unit circle: equally spaced points, for the lemmas at r = 2."""

import math

import numpy as np
from numpy.typing import NDArray

from risklab.figures import Axis, Chart, palette
from risklab.model.controls import Number
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

# Points of the plane are complex numbers.
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 73))


class PackingSettings(Settings):
    points = Number("points", 2, 30, default=10, step=1)


class NetSettings(PackingSettings):
    angle = Number("angle", 0, 180, default=50, step=1)


def _make_points(count: int) -> NDArray[np.complex128]:
    return np.exp(2j * np.pi * np.arange(count) / count)


def _build_circle_chart(name: str, points: NDArray[np.complex128], text: Text) -> Chart:
    chart = Chart(text, name, Axis("ω₁", -1.6, 1.6), Axis("ω₂", -1.6, 1.6))
    chart.has_equal_scales = True
    chart.add_line(_CIRCLE.real, _CIRCLE.imag, "", palette.GREY, "guide", given=True)
    label = text("net_points")
    chart.add_points(points.real, points.imag, label, palette.INK, "exact", at=None, given=True)
    return chart


def _add_discs(chart: Chart, centres: NDArray[np.complex128], radius: float, colour: str) -> None:
    gaps = np.full((len(centres), 1), complex(np.nan, np.nan))
    outlines = np.hstack([centres[:, None] + radius * _CIRCLE[::2], gaps]).ravel()
    discs = chart.add_line(outlines.real, outlines.imag, "", colour, "guide")
    discs.trace |= {"fill": "toself", "fillcolor": f"{colour}26"}


def _compute_covering_radius(count: int) -> float:
    """Return the largest distance from the circle to the nearest of `count` points."""
    return 2 * math.sin(math.pi / (2 * count))


def build_packing(settings: PackingSettings, text: Text) -> Scene:
    count, points = settings.points, _make_points(settings.points)
    separation, radius = 2 * math.sin(math.pi / count), _compute_covering_radius(count)
    packing, covering = (_build_circle_chart(name, points, text) for name in ("packing", "cover"))
    with packing.highlight_at(1, 2, 3):
        _add_discs(packing, points, 0.25, palette.BLUE)
    with packing.highlight_at(2, 3):
        outer = 1.25 * _CIRCLE
        packing.add_line(outer.real, outer.imag, "", palette.ORANGE, "guide", weight=2)
    with covering.highlight_at(4):
        _add_discs(covering, points, 0.5, palette.GREEN)
    steps = [
        ProofStep(separation, ">", 0.5),
        ProofStep(count / 4**2, "≤", (5 / 4) ** 2),
        ProofStep(count, "≤", 5**2),
        ProofStep(radius, "≤", 0.5),
    ]
    outcome = "overlap" if separation <= 0.5 else "net" if radius <= 0.5 else "gap"
    readout = text(
        "packing.readout", separation=format_number(separation, 3), radius=format_number(radius, 3)
    )
    return Scene([packing, covering], f"{readout} {text(f'packing.{outcome}')}", (), steps)


def build_net(settings: NetSettings, text: Text) -> Scene:
    count, points = settings.points, _make_points(settings.points)
    direction = np.exp(1j * np.radians(settings.angle))
    products = (points * direction.conjugate()).real
    nearest, largest = points[products.argmax()], round(float(products.max()), 12)
    remainder = round(((direction - nearest) * direction.conjugate()).real, 12)

    circle = _build_circle_chart("net", points, text)
    for start, end, label, colour, step_numbers in (
        (0, direction, "W", palette.BLUE, (1, 2, 3, 4)),
        (0, nearest, "ω′", palette.GREEN, (2, 4)),
        (nearest, direction, "ω − ω′", palette.RED, (1, 3)),
    ):
        segment = np.array([start, end])
        with circle.highlight_at(*step_numbers):
            circle.add_line(segment.real, segment.imag, label, colour, at=None, given=label == "W")
    for end, label, colour in (
        (1.2 * direction, "W", palette.BLUE),
        (0.6 * nearest, "ω′", palette.GREEN),
    ):
        circle.add_note(end.real, end.imag - 0.12, label, colour)

    x = Axis(text("param.angle"), 0, 180)
    chart, angles = Chart(text, "net_maximum", x, Axis("max ω′ᵀW", 0, 1.15)), np.arange(181.0)
    curve = np.cos(np.radians(angles)[:, None] - np.angle(points)).max(axis=1)
    radius = _compute_covering_radius(count)
    with chart.highlight_at(2, 4):
        chart.add_line(angles, curve, text("net_maximum.label"), palette.GREEN, at=0.5)
        chart.add_marker(settings.angle, largest, colour=palette.GREEN)
    with chart.highlight_at(3, 4):
        chart.add_hline(0.5, "‖W‖/2", palette.RED, "bound" if radius <= 0.5 else "invalid")
    steps = [
        ProofStep(round(abs(direction - nearest), 12), "≤", 0.5),
        ProofStep(1, "=", largest + remainder),
        ProofStep(remainder, "≤", 0.5),
        ProofStep(1, "≤", 2 * largest),
    ]
    notices = [text("net.not_a_net", radius=format_number(radius, 3))] * (radius > 0.5)
    readout = text("net.readout", largest=format_number(largest, 3))
    return Scene([circle, chart], readout, notices, steps)


PACKING = View(
    "packing",
    PackingSettings,
    build_packing,
    is_pinnable=False,
    code="""
        separation = 2 * np.sin(np.pi / points)
        covering_radius = 2 * np.sin(np.pi / (2 * points))
        first_coordinates = np.cos(2 * np.pi * np.arange(points) / points)
    """,
)
NET = View(
    "net",
    NetSettings,
    build_net,
    code="""
        net_angles = 2 * np.pi * np.arange(points) / points
        largest = np.cos(np.radians(angle) - net_angles).max()
    """,
)
