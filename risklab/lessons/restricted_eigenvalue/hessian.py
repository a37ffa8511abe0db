"""The Hessian of the least squares loss as its curvature, for two columns."""

import numpy as np

from risklab.figures import Axis, Chart, palette
from risklab.model.controls import Number
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

ANGLES = np.linspace(0, 180, 181)
MSE_LEVEL = 0.1
_HALF_WIDTH = 2.0
_MAX_RADIUS = 2 * _HALF_WIDTH  # outside the figure


class HessianSettings(Settings):
    rho = Number("rho", 0.0, 1.0, default=0.8, step=0.01)
    angle = Number("angle", 0.0, 180.0, default=90.0, step=1.0)


def build_hessian(settings: HessianSettings, text: Text) -> Scene:
    radians = np.radians(np.r_[ANGLES, settings.angle])
    curvatures = np.maximum(1 + settings.rho * np.sin(2 * radians), 0)
    radii = np.sqrt(MSE_LEVEL / np.maximum(curvatures, MSE_LEVEL / _MAX_RADIUS**2))
    x, y = np.cos(radians), np.sin(radians)
    axes = (Axis(title, -_HALF_WIDTH, _HALF_WIDTH) for title in ("Δ₁", "Δ₂"))
    level_set = Chart(text, "level_set", next(axes), next(axes))
    level_set.has_equal_scales = True
    outline_x, outline_y = (np.r_[half, -half] for half in ((radii * x)[:-1], (radii * y)[:-1]))
    label = text("level_set.level", level=MSE_LEVEL)
    level_set.add_line(outline_x, outline_y, label, palette.RED, at=0.58, given=True)
    ends = np.array([-_MAX_RADIUS, _MAX_RADIUS])
    label = text("level_set.direction")
    level_set.add_line(ends * x[-1], ends * y[-1], label, palette.GREEN, at=None, weight=0.6)

    y_axis = Axis(text("axis.curvature"), 0, 2.2)
    chart = Chart(text, "hessian", Axis(text("param.angle"), 0, 180), y_axis)
    chart.add_hline(1 - settings.rho, text("hessian.smallest"), at=0.2).given = False
    chart.add_hline(1 + settings.rho, text("hessian.largest"), at=0.8).given = False
    chart.add_line(ANGLES, curvatures[:-1], text("axis.curvature"), palette.GREEN, at=None)
    chart.add_marker(settings.angle, curvatures[-1], colour=palette.GREEN)
    curvature = round(float(curvatures[-1]), 12)
    readout = text(
        "hessian.curved" if curvature else "hessian.flat",
        curvature=format_number(curvature, 3),
        level=MSE_LEVEL,
        length=format_number(np.sqrt(MSE_LEVEL / curvature) if curvature else np.inf, 3),
    )
    return Scene([level_set, chart], readout)


HESSIAN = View(
    "hessian",
    HessianSettings,
    build_hessian,
    code="""
        gram = np.array([[1, rho], [rho, 1]])
        direction = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        curvature = direction @ gram @ direction
    """,
)
