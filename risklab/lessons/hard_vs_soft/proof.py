"""The live proof of the risk inflation of soft thresholding."""

from dataclasses import replace

import numpy as np

import riskcore
from risklab.figures import Axis, Chart, palette
from risklab.lessons.hard_vs_soft.exact import THRESHOLD, THRESHOLDS
from risklab.model import params
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number


class ProofSettings(Settings):
    threshold = replace(THRESHOLD, default=THRESHOLD.presets[0])
    p = params.P


def build_proof(settings: ProofSettings, text: Text) -> Scene:
    p, threshold = settings.p, settings.threshold
    thresholds = np.r_[THRESHOLDS, threshold]
    null_risk, tail_bound = (
        riskcore.soft_threshold_risk(0, thresholds),
        np.exp(-(thresholds**2) / 2),
    )
    sparse, dense = 1 + (p - 1) * null_risk, 1 + (1 - 1 / p) * thresholds**2
    y_axis = replace(Axis.span_decades(text("axis.inflation"), 1, max(p, 40)), low=0.7)
    chart = Chart(text, "proof", Axis(text("axis.threshold"), 0, 6), y_axis)
    universal = float(np.sqrt(2 * np.log(p)))
    chart.add_shading(0, universal, "t² < 2 log p", at=0.92)
    chart.add_vline(threshold, f"t = {format_number(threshold, 3)}", palette.INK, at=0.8)
    with chart.highlight_at(1, 4, 5):
        chart.add_line(THRESHOLDS, dense[:-1], "RI(p)", palette.WORST)
    with chart.highlight_at(1, 2, 5):
        chart.add_line(THRESHOLDS, sparse[:-1], "RI(1)", palette.NULL, at=0.15, side="below")
    with chart.highlight_at(2, 3):
        bound = 1 + (p - 1) * tail_bound[:-1]
        chart.add_line(THRESHOLDS, bound, text("proof.tail"), palette.ORANGE, "bound", at=0.3)
    with chart.highlight_at(3, 4):
        chart.add_hline(2 - 1 / p, "2 − 1/p", palette.GREEN, "exact")
    inflation = float(riskcore.soft_threshold_risk_inflation(p, threshold))
    chart.add_marker(threshold, inflation)
    steps = [
        ProofStep(inflation, "=", max(sparse[-1], dense[-1])),
        ProofStep(null_risk[-1], "≤", tail_bound[-1]),
        ProofStep(1 + (p - 1) * tail_bound[-1], "≤", 2 - 1 / p),
        ProofStep(2 - 1 / p, "≤", dense[-1]),
        ProofStep(inflation, "=", dense[-1]),
    ]
    readout = text(
        "proof.readout", sparse=format_number(sparse[-1], 3), dense=format_number(dense[-1], 3)
    )
    notice = text("proof.small_threshold", universal=format_number(universal, 4))
    return Scene([chart], readout, [notice] * (threshold < universal * (1 - 1e-12)), steps)


PROOF = View(
    "proof",
    ProofSettings,
    build_proof,
    code="""
        null_risk = riskcore.soft_threshold_risk(0, threshold)
        inflation = max(1 + (p - 1) * null_risk, 1 + (1 - 1 / p) * threshold**2)
    """,
)
