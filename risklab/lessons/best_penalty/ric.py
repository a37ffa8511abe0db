"""The penalty 2 log p: its risk inflation, and its distance from the best penalty."""

import math

import numpy as np

import riskcore
from risklab.figures import Axis, Chart, palette
from risklab.lessons.best_penalty.branches import PenaltySettings
from risklab.lessons.shared.inflation import (
    PENALTIES,
    get_best_point,
    get_inflation,
    get_inflation_branches,
    list_size_notices,
)
from risklab.model import params
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

SIZES = params.P.make_grid(100)
BEST_PENALTIES = riskcore.optimal_penalty(SIZES)
RIC_PENALTIES = riskcore.criterion_penalty("ric", SIZES)
BEST_INFLATIONS, RIC_INFLATIONS = riskcore.risk_inflation(SIZES, [BEST_PENALTIES, RIC_PENALTIES])
WORST_RISKS = riskcore.worst_risk(PENALTIES)


def build_upper_bound(settings: PenaltySettings, text: Text) -> Scene:
    p, penalty = settings.p, settings.penalty
    penalties = np.append(PENALTIES, penalty)  # the last entry is for the proof's steps
    factors = np.sqrt(2 * penalties / math.pi) + 1
    tail_bounds = 1 + (p - 1) * factors * np.exp(-penalties / 2)
    ric_bounds = 1 + (1 - 1 / p) * factors
    sparse, dense = riskcore.partial_risk_inflation([1, p], p, penalty)
    worst_risk, bound = float(riskcore.worst_risk(penalty)), float(riskcore.ric_inflation_bound(p))

    y = Axis(text("axis.inflation"), 0.9, 10 ** math.ceil(math.log10(max(sparse, 31))), log=True)
    chart = Chart(text, "upper_bound", Axis(text("axis.penalty"), 0, PENALTIES[-1]), y)
    sparse_curve, dense_curve = get_inflation_branches(p)
    with chart.highlight_at(1):
        chart.add_line(PENALTIES, dense_curve, "RI(p)", palette.WORST, at=0.95, side="below")
        chart.add_marker(penalty, dense, colour=palette.WORST)
    with chart.highlight_at(1, 2):
        chart.add_line(PENALTIES, WORST_RISKS, "M", palette.WORST, at=0.78, weight=0.4)
    with chart.highlight_at(2, 5, 6):
        chart.add_line(PENALTIES, PENALTIES + 1, "Π + 1", palette.ORANGE, "bound", weight=0.6)
    with chart.highlight_at(3):
        chart.add_line(PENALTIES, sparse_curve, "RI(1)", palette.NULL, at=0.1, side="below")
        chart.add_marker(penalty, sparse, colour=palette.NULL)
    with chart.highlight_at(3, 4):
        label = text("upper_bound.step", number=3)
        chart.add_line(
            PENALTIES, tail_bounds[:-1], label, palette.NULL, "bound", at=0.1, weight=0.6
        )
    with chart.highlight_at(4, 5):
        label = text("upper_bound.step", number=4)
        chart.add_line(PENALTIES, ric_bounds[:-1], label, palette.GREEN, "bound", weight=0.6)
    with chart.highlight_at(6):
        chart.add_hline(bound, "1 + 2 log p", palette.BLUE, "bound", at=0.0)
    chart.add_vline(penalty, f"Π = {format_number(penalty)}", at=0.85)

    inflation = max(sparse, dense)
    key = "upper_bound.below" if inflation < bound else "upper_bound.not_below"
    steps = [
        ProofStep(dense, "≤", worst_risk),
        ProofStep(worst_risk, "<", penalty + 1),
        ProofStep(sparse, "≤", tail_bounds[-1]),
        ProofStep(tail_bounds[-1], "≤", ric_bounds[-1]),
        ProofStep(ric_bounds[-1], "<", penalty + 1),
        ProofStep(penalty + 1, "≤", bound),
    ]
    readout = text(key, p=p, penalty=penalty, ri=inflation, bound=bound)
    return Scene([chart], readout, list_size_notices(p, settings.n, text), steps)


class OptimumSettings(Settings):
    p = params.P


def build_optimum(settings: OptimumSettings, text: Text) -> Scene:
    p, x = settings.p, Axis(text("axis.p"), params.P.low, params.P.high, log=True)
    best, least = get_best_point(p)
    ric = float(riskcore.criterion_penalty("ric", p))
    ric_inflation, best_label = get_inflation(p, ric), text("criterion.best")

    penalties = Chart(text, "optimum", x, Axis(text("axis.penalty"), 0, 30))
    with penalties.highlight_at(3):
        penalties.add_line(SIZES, RIC_PENALTIES, "2 log p", palette.BLUE, at=0.8, given=True)
    with penalties.highlight_at(2, 3):
        penalties.add_line(SIZES, BEST_PENALTIES, best_label, palette.INK, at=0.75, side="below")
        penalties.add_marker(p, best, symbol="diamond")
    with penalties.highlight_at(2):
        floors, label = 2 * np.log((SIZES - 1) / RIC_PENALTIES), text("upper_bound.step", number=2)
        penalties.add_line(
            SIZES, floors, label, palette.NULL, "bound", at=0.4, side="below", weight=0.6
        )

    inflations = Chart(text, "optimum_inflation", x, Axis(text("axis.inflation"), 0, 30))
    inflations.name = "price"  # part of a released file name
    with inflations.highlight_at(1):
        inflations.add_line(SIZES, 1 + RIC_PENALTIES, "1 + 2 log p", palette.BLUE, "bound", at=0.7)
        inflations.add_line(SIZES, RIC_INFLATIONS, "RIC", palette.BLUE, at=0.95)
        inflations.add_marker(p, ric_inflation, colour=palette.BLUE)
    with inflations.highlight_at(1, 4):
        inflations.add_line(SIZES, BEST_INFLATIONS, best_label, palette.INK, at=0.7, side="below")
        inflations.add_marker(p, least, symbol="diamond")

    steps = [
        ProofStep(least, "<", 1 + ric),
        ProofStep(best, ">", 2 * math.log((p - 1) / ric)),
        ProofStep(best / ric, "→", 1),
        ProofStep(least / ric, "→", 1),
    ]
    readout = text("optimum.readout", p=p, best=best, least=least, ric=ric, at_ric=ric_inflation)
    return Scene([penalties, inflations], readout, proof_steps=steps)


UPPER_BOUND = View(
    "upper_bound",
    PenaltySettings,
    build_upper_bound,
    code="""
        bound = riskcore.ric_inflation_bound(p)
        inflation = riskcore.risk_inflation(p, penalty)
    """,
)
OPTIMUM = View(
    "optimum",
    OptimumSettings,
    build_optimum,
    is_pinnable=False,
    code="""
        sizes = np.geomspace(2, 1e6, 100)
        best = riskcore.optimal_penalty(sizes)
        least = riskcore.risk_inflation(sizes, best)
    """,
)
