"""The lower bound as p grows: its best value at each p, and the proof of its limit."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

import riskcore
from risklab.figures import Axis, Chart, palette
from risklab.lessons.lower_bound.prior import COLOURS, STATISTICS, get_lower_bound
from risklab.lessons.shared.inflation import get_best_point
from risklab.model import params
from risklab.model.controls import Number, Preset
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text

P = replace(params.P, high=10**12)
SIZES = P.make_grid(60)
BEST_INFLATIONS = riskcore.risk_inflation(SIZES, riskcore.optimal_penalty(SIZES))
SELECTION_BOUNDS = riskcore.compute_inflation_lower_bound(SIZES, "selection")
ESTIMATOR_BOUNDS = riskcore.compute_inflation_lower_bound(SIZES, "all")
FOURTH_ROOT = Preset("fourth_root", lambda settings: math.log(settings.p) ** 0.25)


class SizeSettings(Settings):
    p = P


class LimitSettings(Settings):
    # These ranges keep ϵ ≤ 1/2 and w = t − u > 0.
    p = replace(P, low=100, default=10**6)
    margin = Number("margin", -1.0, 2.4, default=FOURTH_ROOT, step=0.02, presets=(FOURTH_ROOT,))


def build_by_p(settings: SizeSettings, text: Text) -> Scene:
    p, x = settings.p, Axis(text("axis.p"), P.low, P.high, log=True)
    least, ric_penalty = get_best_point(p)[1], 2 * math.log(p)
    selection, estimator = get_lower_bound(p, "selection"), get_lower_bound(p, "all")
    chart = Chart(text, "by_p", x, Axis(text("axis.inflation"), 0, 60))
    curve = 2 * np.log(SIZES)
    chart.add_line(SIZES, curve, "2 log p", palette.BLUE, "approximation", at=0.8, given=True)
    label = text("best_inflation")
    chart.add_line(SIZES, BEST_INFLATIONS, label, palette.INK, at=0.97, weight=0.4, given=True)
    label = text("choice.estimators.selection")
    chart.add_line(SIZES, SELECTION_BOUNDS, label, COLOURS["selection"], "bound", at=0.75)
    label = text("choice.estimators.all")
    chart.add_line(SIZES, ESTIMATOR_BOUNDS, label, COLOURS["all"], "bound", at=0.75, side="below")
    chart.add_marker(p, estimator, colour=COLOURS["all"], kind="bound")
    chart.add_marker(p, selection, colour=COLOURS["selection"], kind="bound")
    values = {"selection": selection, "estimator": estimator, "least": least, "ric": ric_penalty}
    return Scene([chart], text("by_p.readout", p=p, **values))


def build_limit(settings: LimitSettings, text: Text) -> Scene:
    p, margin, log_p = settings.p, settings.margin, math.log(settings.p)
    epsilon = log_p / (p - 1)
    threshold = math.sqrt(-2 * math.log(epsilon))
    w = threshold - margin
    cutoff = w + margin / 2
    statistics = np.append(STATISTICS, cutoff)  # the last entry is for the proof's steps
    fractions = riskcore.compute_posterior_mean(statistics, epsilon, w) / w
    fraction_bounds = epsilon * np.exp(w * statistics - w**2 / 2)
    density = np.exp(-((STATISTICS - w) ** 2) / 2) / math.sqrt(2 * math.pi)

    x, y = Axis(text("axis.statistic"), 0, STATISTICS[-1]), Axis(text("limit.axis"), 0, 1.2)
    chart = Chart(text, "limit", x, y)
    with chart.highlight_at(3):
        chart.add_band(STATISTICS, 0, np.where(cutoff >= STATISTICS, density, 0), palette.ORANGE)
        label, at = text("limit.density"), x.to_fraction(w - 0.7)
        chart.add_line(STATISTICS, density, label, palette.ORANGE, at=at, weight=0.6)
    with chart.highlight_at(1, 2):
        curve, label = np.minimum(fraction_bounds[:-1], 2), text("limit.bound")
        chart.add_line(STATISTICS, curve, label, palette.GREEN, "bound", at=1.0, weight=0.6)
    with chart.highlight_at(1, 2, 3):
        label = text("limit.fraction")
        chart.add_line(STATISTICS, fractions[:-1], label, COLOURS["all"], at=0.97, side="below")
        chart.add_marker(cutoff, fractions[-1], "w + u/2", COLOURS["all"])
    chart.add_vline(threshold, "t", at=0.85)

    bayes_risk = float(riskcore.compute_bayes_risk(epsilon, w, "all"))
    bound = (1 + (p - 1) * bayes_risk) / (1 + log_p)
    risk_fraction = math.expm1(-threshold * margin / 2) ** 2 * special.ndtr(margin / 2)
    closed_form = log_p / (1 + log_p) * w**2 * risk_fraction
    steps = [
        ProofStep(fractions[-1], "≤", fraction_bounds[-1]),
        ProofStep(fraction_bounds[-1], "=", math.exp(-threshold * margin / 2)),
        ProofStep(bayes_risk / (epsilon * w**2), "≥", risk_fraction),
        ProofStep(bound, "≥", closed_form),
        ProofStep(bound / (2 * log_p), "→", 1),
    ]
    readout = text("limit.readout", t=threshold, w=w, bound=bound, ric=2 * log_p)
    return Scene([chart], readout, [] if margin > 0 else [text("limit.no_margin")], steps)


BY_P = View(
    "by_p",
    SizeSettings,
    build_by_p,
    is_pinnable=False,
    code="""
        sizes = np.geomspace(2, 1e12, 60)
        all_estimators = riskcore.compute_inflation_lower_bound(sizes, "all")
        selection_rules = riskcore.compute_inflation_lower_bound(sizes)
    """,
)
LIMIT = View(
    "limit",
    LimitSettings,
    build_limit,
    code="""
        epsilon = np.log(p) / (p - 1)
        w = np.sqrt(-2 * np.log(epsilon)) - margin
        bound = riskcore.compute_prior_inflation_bound(p, epsilon, w, "all")
        fraction = riskcore.compute_posterior_mean(np.linspace(0, 9, 361), epsilon, w) / w
    """,
)
