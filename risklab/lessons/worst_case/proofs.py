"""The proofs of M < Π + 1 and of M ≥ Π − o(Π)."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

import riskcore
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.shared.normal import compute_normal_density, integrate_interval
from risklab.lessons.worst_case.curves import (
    LARGE_PENALTIES,
    WORST_RATIOS,
    LimitSettings,
    PenaltySettings,
    make_ratio_chart,
)
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import ProofStep, Scene, View
from risklab.text import Text, format_number

SIGNALS = np.linspace(0, 8, 161)


class UpperBoundSettings(PenaltySettings):
    w = replace(params.W, high=8.0)


def build_upper_bound(settings: UpperBoundSettings, text: Text) -> Scene:
    penalty, w, threshold = settings.penalty, settings.w, float(np.sqrt(settings.penalty))
    risk, worst = float(riskcore.coordinate_risk(w, penalty)), float(riskcore.worst_risk(penalty))
    x_axis = Axis(text("axis.w"), 0, SIGNALS[-1])
    y_axis = Axis(text("axis.coordinate_risk"), 0, round_up(1.15 * max(penalty + 1, 3)))
    chart = Chart(text, "upper_bound", x_axis, y_axis)
    chart.add_vline(threshold, "w = t", at=0.02)
    with chart.highlight_at(6):
        chart.add_hline(penalty + 1, "Π + 1", palette.GREY, "bound")
    small_bound = float(ndtr(threshold)) * penalty
    with chart.highlight_at(2, 6):
        ends, label = [0, threshold], "1 + Φ(t)Π"
        chart.add_line(ends, 1 + small_bound, label, palette.ORANGE, "bound", at=0, side="below")
    with chart.highlight_at(3, 4, 5, 6):
        ends, height = [threshold, x_axis.high], 1 + 0.75 * penalty
        chart.add_line(ends, height, "1 + ¾Π", palette.GREEN, "bound", at=1, side="below")
    risks = riskcore.coordinate_risk(SIGNALS, penalty)
    chart.add_line(SIGNALS, risks, "R*", palette.BLUE, at=0.7, side="below")
    chart.add_marker(w, risk, colour=palette.BLUE)

    # The variable of integration is the value x of T = w + Z.
    excess = integrate_interval(
        lambda x: x * (2 * w - x) * compute_normal_density(x - w), -threshold, threshold
    )
    square_term = integrate_interval(lambda x: x**2 * compute_normal_density(x - w), 0, threshold)
    cross_term = integrate_interval(
        lambda x: 2 * x * (w - x) * compute_normal_density(x - w), 0, threshold
    )
    is_small = w <= threshold
    steps = [
        ProofStep(risk, "=", 1 + excess),
        ProofStep(excess, "≤", small_bound) if is_small else None,
        None if is_small else ProofStep(excess, "≤", square_term + cross_term),
        None if is_small else ProofStep(square_term, "≤", penalty / 2),
        None if is_small else ProofStep(cross_term, "≤", penalty / 4),
        ProofStep(worst, "<", penalty + 1),
    ]
    readout = text(
        "upper_bound.small" if is_small else "upper_bound.large",
        w=w,
        threshold=format_number(threshold, 3),
        risk=risk,
        bound=1 + (small_bound if is_small else 0.75 * penalty),
    )
    return Scene([chart], readout, [] if penalty else [text("upper_bound.zero")], steps)


class LowerBoundSettings(LimitSettings):
    exponent = Number("exponent", 0.0, 1.0, default=0.5, step=0.05)


def build_lower_bound(settings: LowerBoundSettings, text: Text) -> Scene:
    penalty, exponent = settings.penalty, settings.exponent
    penalties = np.r_[LARGE_PENALTIES, penalty]  # the last item is the slider's
    margins = np.sqrt(penalties) ** exponent
    signals = np.sqrt(penalties) - margins
    risks = riskcore.coordinate_risk(signals, penalties)
    normal_bounds = signals**2 * (1 - 2 * ndtr(-margins))
    chebyshev_bounds = signals**2 * (1 - margins**-2)
    chart = make_ratio_chart(text, "lower_bound", text("lower_bound.axis"))
    chart.add_vline(penalty, f"Π = {format_number(penalty)}")
    with chart.highlight_at(1):
        chart.add_line(LARGE_PENALTIES, WORST_RATIOS, "M", palette.WORST, at=0.35)
    with chart.highlight_at(1, 2, 3):
        ratios = (risks / penalties)[:-1]
        chart.add_line(LARGE_PENALTIES, ratios, "R*", palette.BLUE, at=0.3)
    with chart.highlight_at(4, 5):
        ratios, label = (chebyshev_bounds / penalties)[:-1], text("lower_bound.bound")
        chart.add_line(LARGE_PENALTIES, ratios, label, palette.GREEN, "bound", at=0.6, side="below")

    worst, ratio = float(riskcore.worst_risk(penalty)), chebyshev_bounds[-1] / penalty
    dropped, converges = float(riskcore.coordinate_bias(signals[-1], penalty)), 0 < exponent < 1
    steps = [
        ProofStep(worst, "≥", risks[-1]),
        ProofStep(risks[-1], "≥", dropped),
        ProofStep(dropped, "≥", normal_bounds[-1]),
        ProofStep(normal_bounds[-1], "≥", chebyshev_bounds[-1]),
        ProofStep(ratio, "→" if converges else "=", 1),
    ]
    readout = text(
        "lower_bound.readout",
        penalty=penalty,
        w=format_number(signals[-1], 3),
        bound=format_number(ratio, 3),
        ratio=format_number(worst / penalty, 3),
    )
    notices = [] if converges else [text("lower_bound.degenerate", exponent=exponent)]
    return Scene([chart], readout, notices, steps)


UPPER_BOUND = View(
    "upper_bound",
    UpperBoundSettings,
    build_upper_bound,
    is_pinnable=False,
    code="risk = riskcore.coordinate_risk(np.linspace(0, 8, 161), penalty)",
)
LOWER_BOUND = View(
    "lower_bound",
    LowerBoundSettings,
    build_lower_bound,
    code="""
        penalties = np.geomspace(1, 1e6, 121)
        signals = np.sqrt(penalties) - np.sqrt(penalties) ** exponent
        ratios = riskcore.coordinate_risk(signals, penalties) / penalties
    """,
)
