"""The bracket on κ and the certified ϕ², against n and against ρ."""

from dataclasses import replace

import numpy as np

from riskcore.simulation import Result, Study
from riskcore.simulation.curvature import ZERO_CURVATURE
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette
from risklab.lessons.shared import curvature
from risklab.lessons.shared.curvature import (
    CurvatureBounds,
    format_bound,
    insert_sorted,
    make_bracket_study,
    mask_zero_curvature,
)
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

N = replace(params.N, low=20, high=5000, default=200)
SAMPLE_SIZES = (20, 30, 50, 70, 100, 140, 200, 240, 300, 400, 600, 1000, 2000, 5000)
CORRELATIONS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


class BracketSettings(Settings):
    n = N
    s = curvature.S
    d = curvature.D
    rho = curvature.RHO
    seed = params.SEED
    design = mark_advanced(curvature.DESIGN)


class CorrelationSettings(Settings):
    rho = replace(curvature.RHO, default=0.5)
    design = curvature.DESIGN
    n = replace(N, default=400)
    s = curvature.S
    seed = params.SEED
    d = mark_advanced(curvature.D)


def make_curvature_axis(
    text: Text, bounds: CurvatureBounds, index: int | None, low: float = 1e-5
) -> Axis:
    """Return a log axis that starts at `low`, or lower if a positive bound at `index` does."""
    quoted = [] if index is None else [column[index] for column in bounds]
    low = min([low, *(value for value in quoted if value > ZERO_CURVATURE)])
    return replace(Axis.span_decades(text("axis.curvature"), low, 1), high=3)


def format_verdict(text: Text, bounds: CurvatureBounds, index: int) -> str:
    """State what the bracket at `index` proves about RE."""
    lower, upper = bounds.kappa_lower[index], bounds.kappa_upper[index]
    if upper < ZERO_CURVATURE:
        return text("verdict.fails")
    return text(
        "verdict.holds" if lower > 0 else "verdict.open",
        lower=format_bound(lower, is_upper=False),
        upper=format_bound(upper, is_upper=True),
    )


def _build_sweep(
    s: int, text: Text, chart: Chart, grid: FloatArray, bounds: CurvatureBounds, index: int | None
) -> Scene:
    lower, upper, phi2 = map(mask_zero_curvature, bounds)
    at = 0.35 if chart.x.log else 0.1  # where the bracket is wide enough for the labels
    is_ready = ~np.isnan(bounds.kappa_upper)
    band = np.fmax([lower, upper], chart.y.low)[:, is_ready]
    chart.add_band(grid[is_ready], band[0], band[1], palette.GREEN)
    if curvature.is_certifiable(s):
        chart.add_line(grid, phi2, text("ends.phi2"), palette.BLUE, at=at + 0.3)
    chart.add_line(grid, upper, text("ends.upper"), palette.RED, "bound", at=at, side="below")
    label = text("ends.lower")
    chart.add_line(grid, lower, label, palette.GREEN, "bound", at=at + 0.1, side="below")
    failures = np.where(bounds.kappa_upper < ZERO_CURVATURE, chart.y.from_fraction(0.03), np.nan)
    label = text("ends.fails")
    chart.add_points(grid, failures, label, palette.RED, "guide", symbol="x", size=11, at=0.08)
    notices = curvature.list_certificate_notices(s, text)
    if index is None:
        return Scene([chart], text("stage.waiting"), notices)
    sentences = [text(f"{chart.name}.at", value=grid[index]), format_verdict(text, bounds, index)]
    if curvature.is_certifiable(s) and phi2[index] > 0:
        sentences.append(text("verdict.phi2", phi2=format_bound(phi2[index], is_upper=False)))
    return Scene([chart], " ".join(sentences), notices)


def list_bracket_studies(settings: BracketSettings) -> list[Study]:
    sizes = insert_sorted(SAMPLE_SIZES, settings.n)
    return [make_bracket_study(settings, n, settings.rho) for n in sizes]


def build_bracket(settings: BracketSettings, text: Text, *results: Result | None) -> Scene:
    sizes = np.array(insert_sorted(SAMPLE_SIZES, settings.n))
    bounds = CurvatureBounds.from_results(results)
    index = curvature.find_nearest_result(np.log(sizes), np.log(settings.n), bounds.kappa_lower)
    x_axis = Axis(text("axis.n"), 18, N.high, log=True)
    chart = Chart(text, "bracket", x_axis, make_curvature_axis(text, bounds, index))
    chart.add_shading(x_axis.low, settings.d, text("bracket.singular"), at=0.92)
    chart.add_vline(settings.n, f"n = {format_number(settings.n)}", at=0.02)
    return _build_sweep(settings.s, text, chart, sizes, bounds, index)


def list_correlation_studies(settings: CorrelationSettings) -> list[Study]:
    correlations = insert_sorted(CORRELATIONS, settings.rho)
    return [make_bracket_study(settings, settings.n, rho) for rho in correlations]


def build_correlation(settings: CorrelationSettings, text: Text, *results: Result | None) -> Scene:
    correlations = np.array(insert_sorted(CORRELATIONS, settings.rho))
    bounds = CurvatureBounds.from_results(results)
    index = curvature.find_nearest_result(correlations, settings.rho, bounds.kappa_lower)
    low = 1e-3 if settings.n >= 2 * settings.d else 1e-5
    x_axis = Axis(text("param.rho"), 0, curvature.RHO.high)
    chart = Chart(text, "correlation", x_axis, make_curvature_axis(text, bounds, index, low))
    chart.add_vline(settings.rho, f"ρ = {format_number(settings.rho)}", at=0.1)
    return _build_sweep(settings.s, text, chart, correlations, bounds, index)


_CODE = """
    from riskcore.simulation import make_design

    X = make_design(design, n, d, rho=rho, seed=np.random.default_rng(seed))
    kappa = riskcore.restricted_eigenvalue(X, support=np.arange(s))
    bounds = kappa.lower, kappa.upper, kappa.compatibility.lower
"""
BRACKET = View(
    "bracket", BracketSettings, build_bracket, _CODE, list_bracket_studies, exported_keys=("n",)
)
CORRELATION = View(
    "correlation", CorrelationSettings, build_correlation, _CODE, list_correlation_studies
)
