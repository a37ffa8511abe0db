"""The cone for n = 2 and d = 3, where it can be drawn and κ is exact."""

import numpy as np

from riskcore.simulation.curvature import ZERO_CURVATURE, ConeMinimum, valley
from risklab.figures import Axis, Chart, palette, round_up
from risklab.figures.cone import HEIGHT, WIDTH, ConePicture, reach
from risklab.lessons.shared.curvature import format_bound
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

TILT = Number("tilt", 0.0, 45.0, default=5.0, step=0.25)
TURN = Number("turn", 0.0, 90.0, default=45.0, step=1.0)
ALPHA = Number("alpha", 1.0, 5.0, default=3.0, step=0.1)
TILTS = TILT.make_grid(181)
TUBE_RADIUS = 0.07  # the tube is the set where MSE ≤ TUBE_RADIUS²


class ConeSettings(Settings):
    tilt = TILT
    alpha = ALPHA
    turn = TURN
    contour = params.CONTOUR


def _build_solid(alpha: float, text: Text, minimum: ConeMinimum) -> ConePicture:
    picture, end = ConePicture(text, "cone"), reach(minimum.null_direction)
    picture.add_cone(alpha, text("cone.cone"), palette.BLUE)
    picture.add_tube(end, TUBE_RADIUS, palette.RED)
    picture.add_line(-end, end, text("cone.flat"), palette.RED)
    picture.add_label(-0.85 * end - [0.06, 0, 0], text("cone.null"), palette.RED, "bottom center")
    minimizer, label = 0.85 * reach(minimum.minimizer), text("cone.weakest")
    picture.add_line(np.zeros(3), minimizer, label, palette.GREEN)
    picture.add_label(minimizer * [1.25, 0.9, 0.9], label, palette.GREEN, "top center")
    return picture


def _build_slice(alpha: float, text: Text, minimum: ConeMinimum) -> Chart:
    """Draw the plane that contains the Δ₁ axis and the flat direction."""
    chart = Chart(text, "slice", Axis(text("slice.x"), -WIDTH, WIDTH), Axis("Δ₁", -HEIGHT, HEIGHT))
    direction = minimum.null_direction
    rise, run = direction[0], np.hypot(*direction[1:])
    x = np.linspace(-WIDTH, WIDTH, 41)
    boundary = np.abs(x) * np.abs(direction[1:]).sum() / (run * alpha)
    for sign in (1, -1):
        chart.add_band(x, sign * boundary, sign * np.maximum(boundary, HEIGHT), palette.BLUE)
    chart.add_line(x, boundary, text("cone.cone"), palette.BLUE, at=0.3, weight=0.7)
    chart.add_line(x, -boundary, text("cone.cone"), palette.BLUE, at=0.7, side="below", weight=0.7)
    null_line = x * rise / run
    chart.add_band(x, null_line - TUBE_RADIUS / run, null_line + TUBE_RADIUS / run, palette.RED)
    chart.add_line(x, null_line, text("cone.flat"), palette.RED, at=None, weight=1.3)
    corner = reach(direction) * 0.85
    chart.add_note(-np.hypot(*corner[1:]), TUBE_RADIUS - corner[0], text("cone.null"), palette.RED)
    return chart


def build_cone(settings: ConeSettings, text: Text) -> Scene:
    minimum = valley(settings.tilt, settings.turn, settings.alpha)
    kappa = float(minimum.kappa)
    top = round_up(2 / (2 + settings.alpha**2))  # κ at tilt 0 and turn 45°, its maximum
    x_axis, y_axis = Axis(text("swing.x"), 0, TILT.high), Axis(text("axis.kappa"), 0, top)
    chart = Chart(text, "swing", x_axis, y_axis)
    curve = valley(TILTS, settings.turn, settings.alpha).kappa
    chart.add_line(TILTS, curve, "κ", palette.GREEN, at=None)
    chart.add_marker(settings.tilt, kappa, colour=palette.GREEN)
    readout = text("cone.fails")
    if kappa > ZERO_CURVATURE:
        readout = text(
            "cone.holds",
            angle=format_number(np.degrees(np.arcsin(np.sqrt(kappa))), 3),
            kappa=format_number(kappa, 3),
            stretch=format_bound(kappa**-0.5, is_upper=True),
        )
    build_picture = _build_slice if settings.contour else _build_solid
    return Scene([build_picture(settings.alpha, text, minimum), chart], readout)


CONE = View(
    "cone",
    ConeSettings,
    build_cone,
    code="""
        from riskcore.simulation.curvature import valley

        kappa = valley(np.linspace(0, 45, 181), turn, alpha).kappa
    """,
)
