"""The partial risk inflation RI(j), as a curve and as a surface."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

import riskcore
from risklab.figures import Axis, Chart, Surface, make_log_grid, palette, round_up
from risklab.lessons.best_penalty.branches import PenaltySettings, format_readout
from risklab.lessons.best_penalty.ric import BEST_INFLATIONS, BEST_PENALTIES, SIZES
from risklab.lessons.shared.inflation import (
    PENALTIES,
    get_best_point,
    get_inflation,
    list_size_notices,
)
from risklab.model import params
from risklab.model.controls import Choice, Number
from risklab.model.lesson import ProofStep, Scene, View
from risklab.text import Text, format_number

MESH_SIZES, MESH_PENALTIES = SIZES[::3], PENALTIES[::5]
MESH_INFLATIONS = riskcore.risk_inflation(MESH_SIZES, MESH_PENALTIES[:, None])
CAMERA_EYE = (-1.3, 1.6, 0.6)


class SupportSettings(PenaltySettings):
    j = Number("j", 1, params.P.high, default=5)

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        super().apply_constraints(chosen_keys)
        self.j = min(self.j, self.p)


class PartialSettings(SupportSettings):
    w = replace(params.W, low=0.02)


class SurfaceSettings(SupportSettings):
    over = Choice("over", ("p", "j"), default="p")
    contour = params.CONTOUR


def build_partial(settings: PartialSettings, text: Text) -> Scene:
    p, j, penalty = settings.p, settings.j, settings.penalty
    sizes = np.append(make_log_grid(1, p, 120).clip(1, p), j)  # the last entry is the marker's
    inflations = riskcore.partial_risk_inflation(sizes, p, penalty)
    null_risk, worst_risk = float(riskcore.null_risk(penalty)), float(riskcore.worst_risk(penalty))
    signal_risk = riskcore.coordinate_risk(settings.w, penalty)
    ratios = (1 + (p - sizes) * null_risk + (sizes - 1) * signal_risk) / sizes
    sparse, dense, current = inflations[[0, -2, -1]]

    bottom = 0.9 if ratios.min() >= 0.9 else 0.1
    y = Axis(text("partial.axis"), bottom, round_up(2 * max(sparse, dense, 10)), log=True)
    chart = Chart(text, "partial", Axis(text("param.j"), 1, round_up(p), log=True), y)
    with chart.highlight_at(1, 2):
        label = text("partial.at_signal", w=settings.w)
        chart.add_line(
            sizes[:-1], ratios[:-1], label, palette.GREEN, at=0.75, side="below", weight=0.6
        )
    with chart.highlight_at(2, 3, 4):
        chart.add_line(sizes[:-1], inflations[:-1], "RI(j)", palette.BLUE, at=0.6)
        chart.add_marker(j, current, f"j = {format_number(j)}", palette.BLUE, side="below")
    with chart.highlight_at(4):
        chart.add_marker(1, sparse, "RI(1)", palette.NULL, symbol="square")
        chart.add_marker(p, dense, "RI(p)", palette.WORST, symbol="square")

    is_flat = np.isclose(sparse, dense, rtol=1e-9)
    trend = "flat" if is_flat else "falling" if sparse > dense else "rising"
    readout = text("partial.readout", j=j, p=p, ri=current)
    readout += " " + text(f"partial.{trend}", ri=max(sparse, dense))
    steps = [
        None,
        ProofStep(ratios[-1], "≤", current),
        ProofStep(current, "=", worst_risk - null_risk + (1 + p * null_risk - worst_risk) / j),
        ProofStep(current, "≤", max(sparse, dense)),
    ]
    return Scene([chart], readout, list_size_notices(p, settings.n, text), steps)


def build_surface(settings: SurfaceSettings, text: Text) -> Scene:
    p, j, penalty = settings.p, settings.j, settings.penalty
    is_over_p = settings.over == "p"
    largest = params.P.high if is_over_p else round_up(p)
    surface = Surface(
        text,
        f"surface_{settings.over}",
        Axis(text("axis.p" if is_over_p else "param.j"), 2 if is_over_p else 1, largest, log=True),
        Axis(text("axis.penalty"), 0, PENALTIES[-1]),
        Axis("RI", 1, max(largest, 30), log=True),
        contour=settings.contour,
        eye=CAMERA_EYE,
    )
    if is_over_p:
        surface.add_mesh(MESH_SIZES, MESH_PENALTIES, MESH_INFLATIONS, "RI")
        surface.add_line(
            MESH_SIZES, BEST_PENALTIES[::3], BEST_INFLATIONS[::3], text("criterion.best")
        )
        surface.add_marker(p, penalty, get_inflation(p, penalty), "RI")
        readout = format_readout(settings, text)
    else:
        sizes = make_log_grid(1, p, 34).clip(1, p)
        heights = riskcore.partial_risk_inflation(sizes, p, MESH_PENALTIES[:, None])
        surface.add_mesh(sizes, MESH_PENALTIES, heights, "RI")
        surface.add_line(sizes, *get_best_point(p), text("criterion.best"))
        current = riskcore.partial_risk_inflation(j, p, penalty)
        surface.add_marker(j, penalty, current, "RI")
        readout = text("partial.readout", j=j, p=p, ri=current)
    return Scene([surface], readout, list_size_notices(p, settings.n, text))


PARTIAL = View(
    "partial",
    PartialSettings,
    build_partial,
    code="""
        sizes = np.geomspace(1, p, 120).clip(1, p)
        inflation = riskcore.partial_risk_inflation(sizes, p, penalty)
    """,
)
SURFACE = View(
    "surface",
    SurfaceSettings,
    build_surface,
    is_pinnable=False,
    code="""
        penalties = np.linspace(0, 30, 49)[:, None]
        sizes = np.geomspace(1, p, 34).clip(1, p)
        by_j = riskcore.partial_risk_inflation(sizes, p, penalties)
        by_p = riskcore.risk_inflation(np.geomspace(2, 1e6, 34), penalties)
    """,
    exported_keys=("penalty", "over"),
)
