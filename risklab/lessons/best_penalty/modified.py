"""The modified risk inflation, whose denominator is the risk of the best fixed subset."""

from dataclasses import replace

import numpy as np

import riskcore
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.best_penalty.branches import PenaltySettings
from risklab.lessons.shared.inflation import get_best_point, get_inflation, list_size_notices
from risklab.model import params
from risklab.model.lesson import ProofStep, Scene, View
from risklab.text import Text, format_number

SIGNALS = np.r_[0, np.geomspace(1e-3, 1, 60), np.linspace(1.05, 8, 140)]
WEAK_SIGNALS = SIGNALS[SIGNALS <= 1]
QUADRATIC_COEFFICIENT = 4 / 3  # R*(w, Π) ≤ R₀ + (4/3) w² for every w and Π


class ModifiedSettings(PenaltySettings):
    w = replace(params.W, default=0.5)


def build_modified(settings: ModifiedSettings, text: Text) -> Scene:
    p, penalty, w = settings.p, settings.penalty, settings.w
    paper_penalty = float(riskcore.modified_penalty(p))
    ratios = riskcore.modified_risk_ratio(np.append(SIGNALS, w), p, [[penalty], [paper_penalty]])
    supremum, paper_supremum = riskcore.modified_risk_inflation(p, [penalty, paper_penalty])
    bound, null_risk = float(riskcore.ric_inflation_bound(p)), float(riskcore.null_risk(penalty))
    best, least = get_best_point(p)

    y = Axis(text("modified.axis"), 0, round_up(1.15 * max(supremum, bound)))
    chart = Chart(text, "modified", Axis(text("axis.w"), 0, SIGNALS[-1]), y)
    chart.add_hline(bound, "1 + 2 log p", palette.GREY)
    label = f"Π₂ = {format_number(paper_penalty)}"
    chart.add_line(SIGNALS, ratios[1, :-1], label, palette.PURPLE, at=0.62, weight=0.6)
    with chart.highlight_at(1, 2, 4):
        label = f"Π = {format_number(penalty)}"
        chart.add_line(SIGNALS, ratios[0, :-1], label, palette.BLUE, at=0.5, side="below")
        chart.add_marker(w, ratios[0, -1], colour=palette.BLUE)
    with chart.highlight_at(2):
        weak_total = (p - 1) * WEAK_SIGNALS**2
        bounds = (1 + (p - 1) * null_risk + QUADRATIC_COEFFICIENT * weak_total) / (1 + weak_total)
        label = text("upper_bound.step", number=2)
        chart.add_line(WEAK_SIGNALS, bounds, label, palette.GREEN, "bound", at=0.07, weight=0.6)
    with chart.highlight_at(3, 4):
        peak = 0 if penalty < best else riskcore.worst_signal(penalty)
        chart.add_marker(peak, supremum, "RI~", palette.BLUE, symbol="diamond")

    signal_risk = float(riskcore.coordinate_risk(w, penalty))
    steps = [
        ProofStep(1 + (p - 1) * min(w**2, 1), "≤", p if w else 1),
        ProofStep(signal_risk, "≤", null_risk + QUADRATIC_COEFFICIENT * w**2),
        ProofStep(QUADRATIC_COEFFICIENT, "<", get_inflation(p, penalty)),
        ProofStep(ratios[0, -1], "≤", get_inflation(p, penalty)),
    ]
    values = {"ri": supremum, "second": paper_penalty, "at_second": paper_supremum, "least": least}
    readout = text("modified.readout", penalty=penalty, **values)
    return Scene([chart], readout, list_size_notices(p, settings.n, text), steps)


MODIFIED = View(
    "modified",
    ModifiedSettings,
    build_modified,
    code="""
        supremum = riskcore.modified_risk_inflation(p, penalty)
        ratio = riskcore.modified_risk_ratio(np.linspace(1.05, 8, 140), p, penalty)
    """,
)
