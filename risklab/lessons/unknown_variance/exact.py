"""The exact risk of the plug-in rule, for orthogonal columns."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import special

import riskcore
from riskcore.inflation import compute_coordinatewise_inflation
from riskcore.simulation import Result
from riskcore.simulation.unknown_variance import OptimalPenaltyStudy
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.shared.inflation import get_inflation
from risklab.model import params
from risklab.model.controls import Number, mark_advanced
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

DF = Number("df", 1, 1000, default=10)
PENALTY = replace(params.PENALTY, default=params.RIC, presets=(params.AIC, params.RIC))
CURVE_DFS = tuple(DF.make_grid(31).tolist())
SIGNALS = np.linspace(0, 10, 101)
NODES, WEIGHTS = np.polynomial.legendre.leggauss(96)


class InflationSettings(Settings):
    df = DF
    penalty = PENALTY
    p = params.P


class CoordinateSettings(Settings):
    df = DF
    w = replace(params.W, high=10.0)
    penalty = replace(PENALTY, low=1.0)
    p = mark_advanced(params.P)


@lru_cache(maxsize=1024)
def _get_extreme_risks(penalty: float, dfs: tuple[float, ...]) -> tuple[FloatArray, FloatArray]:
    return riskcore.null_risk(penalty, dfs), riskcore.worst_risk(penalty, dfs)


def list_inflation_studies(settings: InflationSettings) -> list[OptimalPenaltyStudy]:
    return [OptimalPenaltyStudy(p=settings.p, dfs=DF.stops)]


def build_inflation(settings: InflationSettings, text: Text, optimum: Result | None) -> Scene:
    p, df, penalty = settings.p, settings.df, settings.penalty
    # M takes milliseconds for any number of df values, so one cached call covers every stop.
    dfs = (*CURVE_DFS, *(DF.stops if df in DF.stops else (df,)))
    inflations = compute_coordinatewise_inflation(p, *_get_extreme_risks(penalty, dfs))
    inflation, known = inflations[dfs.index(df)], get_inflation(p, penalty)

    x = Axis(text("axis.df"), DF.low, DF.high, log=True)
    y = Axis(text("axis.inflation"), 1, round_up(max(p, penalty, inflation)), log=True)
    chart = Chart(text, "inflation", x, y)
    label = text("inflation.known")
    chart.add_hline(known, label, palette.GREY, "exact", at=0.0, side="below").given = True
    curve, label = inflations[: len(CURVE_DFS)], f"Π = {format_number(penalty, 3)}"
    chart.add_line(CURVE_DFS, curve, label, palette.BLUE, at=0.15, weight=1.3)
    least = optimum.draws["inflation"][0] if optimum else np.nan
    chart.add_line(DF.stops, least, text("criterion.best"), palette.INK, at=0.08, weight=0.6)
    chart.add_marker(df, inflation, colour=palette.BLUE)
    readout = text(
        "inflation.readout",
        df=df,
        penalty=format_number(penalty, 3),
        inflation=format_number(inflation, 3),
        known=format_number(known, 3),
    )
    if optimum:
        index = int(np.abs(np.subtract(DF.stops, df)).argmin())
        readout += " " + text(
            "inflation.readout_best",
            df=DF.stops[index],
            penalty=format_number(optimum.draws["penalty"][0, index], 3),
            inflation=format_number(optimum.draws["inflation"][0, index], 3),
        )
    return Scene([chart], readout)


def _integrate_kept_moments(w: float, penalty: float, df: int) -> tuple[float, float]:
    """Integrate E[T; kept] and E[T²; kept] over |T|, splitting the range at √`penalty`."""
    edges = np.array([[0], [math.sqrt(penalty)], [20]])
    half_widths = np.diff(edges, axis=0) / 2
    x = edges[:-1] + half_widths * (NODES + 1)
    masses = half_widths * WEIGHTS * special.chdtr(df, df * x**2 / penalty) / math.sqrt(2 * math.pi)
    positive, negative = np.exp(-((x - w) ** 2) / 2), np.exp(-((x + w) ** 2) / 2)
    return np.vdot(masses, x * (positive - negative)), np.vdot(masses, x**2 * (positive + negative))


def build_coordinate(settings: CoordinateSettings, text: Text) -> Scene:
    df, w, penalty = settings.df, settings.w, settings.penalty
    signals = np.append(SIGNALS, w)  # the last entry is the marker's
    plug_in, known = (riskcore.coordinate_risk(signals, penalty, value) for value in (df, np.inf))
    # A log axis, because the null risk is the smallest value and the one that changes most.
    y = Axis.span_decades(text("coordinate.axis"), known[0], max(plug_in.max(), known.max()))
    chart = Chart(text, "coordinate", Axis(text("axis.w"), 0, SIGNALS[-1]), y)
    with chart.highlight_at(1):
        label = text("inflation.known")
        chart.add_line(SIGNALS, known[:-1], label, palette.GREY, at=0.55, side="below", given=True)
    with chart.highlight_at(1, 2, 3, 4, 5):
        chart.add_line(SIGNALS, plug_in[:-1], f"ν = {format_number(df)}", palette.BLUE, at=0.55)
        chart.add_marker(w, plug_in[-1], colour=palette.BLUE)

    first_moment, second_moment = _integrate_kept_moments(w, penalty, df)
    tail_3, tail_5 = (1 - special.ncfdtr(k, df, w**2, penalty / k) for k in (3, 5))
    steps = [
        None,
        ProofStep(plug_in[-1], "=", second_moment - 2 * w * first_moment + w**2),
        ProofStep(second_moment, "=", tail_3 + w**2 * tail_5),
        ProofStep(first_moment, "=", w * tail_3),
        ProofStep(plug_in[-1], "=", tail_3 + w**2 * (1 - 2 * tail_3 + tail_5)),
    ]
    readout = text("coordinate.readout", w=w, df=df, risk=plug_in[-1], known=known[-1])
    return Scene([chart], readout, proof_steps=steps)


INFLATION = View(
    "inflation",
    InflationSettings,
    build_inflation,
    list_studies=list_inflation_studies,
    code="""
        dfs = np.geomspace(1, 1000, 31)
        best = riskcore.optimal_penalty(p, dfs)
        inflation = riskcore.risk_inflation(p, penalty, dfs)
    """,
)
COORDINATE = View(
    "coordinate",
    CoordinateSettings,
    build_coordinate,
    code="risk = riskcore.coordinate_risk(np.linspace(0, 10, 101), penalty, df)",
)
