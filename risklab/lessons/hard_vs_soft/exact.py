"""Hard and soft thresholding on orthogonal columns, where their risks are exact."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

import riskcore
from riskcore.simulation.comparison import apply_hard_and_soft, compute_coordinate_risks
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Side, palette, round_up
from risklab.model import params
from risklab.model.controls import Number, Preset, mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

COLOURS = {"hard": palette.HARD, "soft": palette.SOFT}
SYMBOLS = {"hard": "circle", "soft": "square"}
HARD_ABOVE: dict[str, Side] = {"hard": "above", "soft": "below"}
HARD_BELOW: dict[str, Side] = {"hard": "below", "soft": "above"}
SIGNALS = np.linspace(0, 10, 201)
THRESHOLDS = np.linspace(0, 6, 301)


def _compute_optima(p: FloatArray) -> FloatArray:
    """Return the best thresholds and their RI, indexed as [hard or soft, threshold or RI, p]."""
    penalty, soft = riskcore.optimal_penalty(p), riskcore.optimal_soft_threshold(p)
    hard = np.sqrt(penalty), riskcore.risk_inflation(p, penalty)
    return np.array([hard, (soft, riskcore.soft_threshold_risk_inflation(p, soft))])


@cache
def _get_optima_at_stops() -> FloatArray:
    return _compute_optima(np.array(params.P.stops))


@lru_cache(maxsize=1024)
def _get_optima(p: int) -> FloatArray:
    if p in params.P.stops:
        return _get_optima_at_stops()[..., params.P.stops.index(p)]
    return _compute_optima(np.array(p))


THRESHOLD = Number(
    "threshold",
    0.0,
    6.0,
    default=2.0,
    step=0.02,
    presets=(
        Preset("ric", lambda settings: np.sqrt(params.RIC.compute_value(settings))),
        Preset("best_hard", lambda settings: _get_optima(settings.p)[0, 0]),
        Preset("best_soft", lambda settings: _get_optima(settings.p)[1, 0]),
    ),
)


class RiskSettings(Settings):
    threshold = THRESHOLD
    w = replace(params.W, high=10.0)
    p = mark_advanced(params.P)


class InflationSettings(Settings):
    threshold = THRESHOLD
    p = params.P


def build_risk(settings: RiskSettings, text: Text) -> Scene:
    threshold = settings.threshold
    soft_supremum = 1 + threshold**2
    rules = Chart(text, "rules", Axis(text("rules.x"), 0, 8), Axis(text("rules.y"), -0.3, 8))
    x = np.r_[0, threshold, np.nextafter(threshold, 9), np.linspace(threshold + 0.01, 8, 30)]
    rules.add_line([0, 8], [0, 8], "", palette.FAINT, "guide", given=True)
    y_axis = Axis(text("risks.y"), 0, round_up(1.15 * soft_supremum + 0.5))
    risks = Chart(text, "risks", Axis(text("axis.w"), 0, 10), y_axis)
    estimates = apply_hard_and_soft(x, threshold)
    curves = compute_coordinate_risks(np.r_[SIGNALS, settings.w], threshold)
    for name, colour in COLOURS.items():
        label = text(f"choice.rule.{name}")
        rules.add_line(x, estimates[name], label, colour, at=0.8, side=HARD_ABOVE[name], given=True)
        risks.add_line(SIGNALS, curves[name][:-1], label, colour, side=HARD_BELOW[name])
        risks.add_marker(settings.w, curves[name][-1], colour=colour, symbol=SYMBOLS[name])
    risks.add_hline(soft_supremum, "1 + t²", at=0.0).given = False
    readout = text(
        "risk.readout",
        threshold=format_number(threshold, 3),
        w=settings.w,
        hard=format_number(curves["hard"][-1], 3),
        soft=format_number(curves["soft"][-1], 3),
        hard_worst=format_number(riskcore.worst_risk(threshold**2), 3),
        soft_worst=format_number(soft_supremum, 3),
    )
    return Scene([rules, risks], readout)


def build_inflation(settings: InflationSettings, text: Text) -> Scene:
    p, threshold = settings.p, settings.threshold
    thresholds = np.r_[THRESHOLDS, threshold]
    curves = {
        "hard": riskcore.risk_inflation(p, thresholds**2),
        "soft": riskcore.soft_threshold_risk_inflation(p, thresholds),
    }
    current = {name: float(curve[-1]) for name, curve in curves.items()}
    y_axis = Axis.span_decades(text("axis.inflation"), 1, max(p, 40))  # RI is p at t = 0
    by_threshold = Chart(text, "by_threshold", Axis(text("axis.threshold"), 0, 6), y_axis)
    by_threshold.add_vline(threshold, f"t = {format_number(threshold, 3)}", at=0.0)
    x_axis = Axis(text("axis.p"), params.P.low, params.P.high, log=True)
    by_p = Chart(text, "by_p", x_axis, Axis(text("by_p.y"), 0, 20))
    by_p.add_vline(p, f"p = {format_number(p)}")
    values = {name: format_number(value, 3) for name, value in current.items()}
    for row, (name, colour) in enumerate(COLOURS.items()):
        label, symbol = text(f"choice.rule.{name}"), SYMBOLS[name]
        best_threshold, best_inflation = _get_optima(p)[row]
        by_threshold.add_line(THRESHOLDS, curves[name][:-1], label, colour, side=HARD_BELOW[name])
        by_threshold.add_marker(best_threshold, best_inflation, colour=colour, symbol=symbol)
        minima = _get_optima_at_stops()[row, 1]
        by_p.add_line(params.P.stops, minima, label, colour, at=0.45, side=HARD_ABOVE[name])
        by_p.add_marker(p, best_inflation, colour=colour, symbol=symbol)
        values[f"{name}_at"] = format_number(best_threshold, 3)
        values[f"{name}_best"] = format_number(best_inflation, 3)
    readout = text("inflation.readout", p=p, threshold=format_number(threshold, 3), **values)
    return Scene([by_threshold, by_p], readout)


RISK = View(
    "risk",
    RiskSettings,
    build_risk,
    code="""
        w_grid = np.linspace(0, 10, 201)
        hard = riskcore.coordinate_risk(w_grid, penalty=threshold**2)
        soft = riskcore.soft_threshold_risk(w_grid, threshold)
    """,
)
INFLATION = View(
    "inflation",
    InflationSettings,
    build_inflation,
    code="""
        t = np.linspace(0, 6, 301)
        best_hard = np.sqrt(riskcore.optimal_penalty(p))
        best_soft = riskcore.optimal_soft_threshold(p)
        hard = riskcore.risk_inflation(p, penalty=t**2)
        soft = riskcore.soft_threshold_risk_inflation(p, t)
    """,
)
