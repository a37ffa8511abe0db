"""How often RE fails for random designs, and why a random search does not detect it."""

from dataclasses import replace
from typing import Any

import numpy as np

from riskcore.simulation import Result, Study
from riskcore.simulation.curvature import (
    ZERO_CURVATURE,
    RandomDirections,
    RestrictedEigenvalueTrials,
)
from risklab.figures import Axis, Chart, palette
from risklab.lessons.restricted_eigenvalue.brackets import format_verdict, make_curvature_axis
from risklab.lessons.shared import curvature
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

SAMPLE_SIZES = (10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 140, 170, 200)
DIRECTION_COUNT = 10_000
PLOTTED_COUNTS = np.unique(np.geomspace(1, DIRECTION_COUNT, 80).round().astype(int))


class FailureSettings(Settings):
    n = replace(params.N, low=10, high=200, default=100)
    s = replace(curvature.S, high=6)
    d = curvature.D
    rho = curvature.RHO
    seed = params.SEED
    design = mark_advanced(curvature.DESIGN)
    replicates = mark_advanced(replace(params.REPLICATES, low=20, high=400, default=40))


def list_failure_studies(settings: FailureSettings) -> list[Study]:
    keys = ("d", "s", "design", "rho", "seed")
    problem: dict[str, Any] = {key: getattr(settings, key) for key in keys}
    return [
        curvature.make_bracket_study(settings, settings.n, settings.rho),
        RandomDirections(n=settings.n, replicates=DIRECTION_COUNT, **problem),
        RestrictedEigenvalueTrials(sizes=SAMPLE_SIZES, replicates=settings.replicates, **problem),
    ]


def _build_proportion_chart(n: int, text: Text, trials: Result | None) -> Chart:
    y_axis = Axis(text("failure.y"), -0.04, 1.14)
    chart = Chart(text, "failure", Axis(text("axis.n"), 0, 205), y_axis)
    chart.add_vline(n, f"n = {n}", at=0.45)
    if trials:
        for name, colour, symbol, at in (
            ("fails", palette.RED, "x", 0.05),
            ("holds", palette.GREEN, "circle", 1.0),
        ):
            (mean, error), label = trials.mean(name), text(f"failure.{name}")
            chart.add_points(
                SAMPLE_SIZES, mean, label, colour, error=error, symbol=symbol, joined=True, at=at
            )
    return chart


def build_failure(settings: FailureSettings, text: Text, *results: Result | None) -> Scene:
    bracket, search, trials = results
    bounds = curvature.CurvatureBounds.from_results([bracket])
    x_axis = Axis(text("search.x"), 1, DIRECTION_COUNT, log=True)
    chart = Chart(text, "search", x_axis, make_curvature_axis(text, bounds, 0))
    chart.guess_title = text("search.guess_title")
    charts = [_build_proportion_chart(settings.n, text, trials), chart]
    if bracket is None or search is None:
        return Scene(charts, text("stage.waiting"))
    lower, upper = float(bounds.kappa_lower[0]), float(bounds.kappa_upper[0])
    floor = chart.y.low
    chart.add_band([1, DIRECTION_COUNT], max(lower, floor), max(upper, floor), palette.GREEN)
    if upper < ZERO_CURVATURE:
        chart.add_hline(0, text("ends.fails"), palette.RED, "exact")
    else:
        label = text("ends.upper")
        chart.add_hline(
            upper, label, palette.RED, "bound", side="below" if upper > 0.1 else "above"
        )
        chart.add_hline(lower, text("ends.lower"), palette.GREEN, "bound", side="below", at=0)
    minima = np.minimum.accumulate(search.draws["curvature"])
    counts, label = PLOTTED_COUNTS[len(minima) >= PLOTTED_COUNTS], text("search.random")
    chart.add_line(counts, minima[counts - 1], label, palette.PURPLE, "draw", at=1, given=True)
    best = format_number(minima[-1], 3)
    readout = text("search.readout", n=settings.n, tried=len(minima), best=best)
    return Scene(charts, f"{readout} {format_verdict(text, bounds, 0)}")


FAILURE = View(
    "failure",
    FailureSettings,
    build_failure,
    list_studies=list_failure_studies,
    code="""
        from riskcore.simulation.curvature import Brackets, RandomDirections

        problem = dict(n=n, d=d, s=s, design=design, rho=rho, seed=seed)
        bracket = Brackets(**problem).run().draws
        search = RandomDirections(replicates=10_000, **problem).run()
        search_minimum = search.draws["curvature"].min()
    """,
)
