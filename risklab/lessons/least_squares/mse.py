"""The prediction error: its exact distribution beside the two bounds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import riskcore
from riskcore.simulation import Result, Study, compute_design_rank, estimate
from riskcore.simulation.least_squares import LeastSquaresErrors
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Kind, make_log_grid, palette, round_up
from risklab.figures.labels import Label
from risklab.lessons.least_squares import common
from risklab.lessons.least_squares.common import MEAN_COLOUR, TAIL_COLOUR
from risklab.lessons.shared.assumptions import (
    build_infeasible_scene,
    list_design_notices,
    list_design_studies,
    list_noise_notices,
)
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_CENTRAL_BIN_COUNT = 24  # across the central 99% of the Gaussian distribution


class BoundsSettings(Settings):
    d = common.D
    n = common.N
    sigma = params.SIGMA
    delta = params.DELTA


class DistributionSettings(Settings):
    d = common.SIMULATED_D
    noise = params.NOISE
    n = common.SIMULATED_N
    design = params.DESIGN
    seed = params.SEED
    sigma = mark_advanced(params.SIGMA)
    delta = mark_advanced(params.DELTA)
    rho = mark_advanced(params.RHO)
    replicates = mark_advanced(replace(params.REPLICATES, high=10_000, default=2000))


class ErrorLevels(NamedTuple):
    mean: FloatArray
    mean_bound: FloatArray
    quantile: FloatArray
    tail_bound: FloatArray


def _compute_levels(rank: ArrayLike, n: int, sigma: float, delta: float) -> ErrorLevels:
    return ErrorLevels(
        riskcore.least_squares_risk(rank, n, sigma),
        riskcore.least_squares_mean_bound(rank, n, sigma),
        riskcore.least_squares_quantile(rank, n, sigma, delta),
        riskcore.least_squares_tail_bound(rank, n, sigma, delta),
    )


def build_bounds(settings: BoundsSettings, text: Text) -> Scene:
    n, d, percent = settings.n, settings.d, 100 * (1 - settings.delta)
    x = Axis.span_decades(text("param.d"), 1, max(10 * n, d))
    column_counts = np.union1d(make_log_grid(1, x.high, 80).round(), [n, d])
    curves = _compute_levels(np.minimum(column_counts, n), n, settings.sigma, settings.delta)
    current = ErrorLevels(*(curve[column_counts.searchsorted(d)] for curve in curves))
    y = Axis.span_decades(text("axis.mse"), np.min(curves), 2 * curves.tail_bound[-1])
    chart = Chart(text, "bounds", x, y)
    chart.add_vline(n, "d = n", at=0.03)
    colours = (MEAN_COLOUR, MEAN_COLOUR, TAIL_COLOUR, TAIL_COLOUR)
    for name, curve, value, colour in zip(curves._fields, curves, current, colours, strict=True):
        is_bound, label = name.endswith("bound"), text(f"level.{name}", percent=percent)
        kind: Kind = "bound" if is_bound else "exact"
        chart.add_line(
            column_counts,
            curve,
            label,
            colour,
            kind,
            at=0.99,
            side="below" if name == "mean" else "above",
            given=not is_bound,
        )
        symbol = "diamond" if is_bound else "circle"
        chart.add_marker(d, value, colour=colour, kind=kind, symbol=symbol)
    readout = text(
        "bounds.readout" if d <= n else "bounds.readout_wide",
        rank=min(n, d),
        percent=percent,
        ratio=format_number(current.tail_bound / current.quantile, 3),
        **current._asdict(),
    )
    return Scene([chart], readout)


def list_distribution_studies(settings: DistributionSettings) -> list[Study]:
    return list_design_studies(LeastSquaresErrors, settings, replicates=settings.replicates)


def _add_level(
    chart: Chart, x: FloatArray, height: float, label: str, colour: str, kind: Kind
) -> None:
    """Draw a vertical line labelled at its top. Shorter lines pass under the label."""
    line = chart.add_line(x, [0, chart.y.from_fraction(height)], label, colour, kind, at=None)
    line.tag = Label(label, chart.x.to_fraction(float(x)), height, colour, lean="right")


def build_distribution(
    settings: DistributionSettings, text: Text, errors: Result | None = None
) -> Scene:
    n, sigma = settings.n, settings.sigma
    rank = compute_design_rank(settings.design, n, settings.d)
    levels = _compute_levels(rank, n, sigma, settings.delta)
    low, high = riskcore.least_squares_quantile(rank, n, sigma, [0.995, 0.005])
    grid = make_log_grid(low * (low / high) ** 0.5, high * (high / low) ** 0.25, 120)
    density = riskcore.least_squares_density(grid, rank, n, sigma) * grid * np.log(10)
    x = Axis.span_decades(text("axis.mse"), low / 2, 1.5 * float(levels.tail_bound))
    y = Axis(text("axis.per_decade"), 0, round_up(1.25 * density.max()))
    chart = Chart(text, "distribution", x, y)
    if design_notices := list_design_notices(settings, text):
        return build_infeasible_scene([chart], text, design_notices)
    notices = list_noise_notices(settings.noise, text)
    mse = None if errors is None else sigma**2 * errors.draws["mse"]
    if mse is not None:
        # One bin is centred on the mean, where ±σ noise puts every draw once r = n.
        exponents = np.arange(-2 * _CENTRAL_BIN_COUNT, 6 * _CENTRAL_BIN_COUNT) + 0.5
        edges = levels.mean * (high / low) ** (exponents / _CENTRAL_BIN_COUNT)
        chart.add_histogram(mse, edges, text("distribution.draws"), MEAN_COLOUR)

    gaussian_kind: Kind = "exact" if settings.noise == "gaussian" else "approximation"
    label_position = x.to_fraction(grid[np.argmax(density > 0.6 * density.max())])
    label = text("distribution.law")
    chart.add_line(grid, density, label, palette.INK, gaussian_kind, weight=0.7, at=label_position)
    _add_level(chart, levels.mean, 0.9, text("level.mean"), MEAN_COLOUR, "exact")
    label = text("level.quantile", percent=100 * (1 - settings.delta))
    _add_level(chart, levels.quantile, 0.7, label, TAIL_COLOUR, gaussian_kind)
    # The bound on the mean needs only a finite variance.
    _add_level(chart, levels.mean_bound, 0.5, text("level.mean_bound"), MEAN_COLOUR, "bound")
    if notices:
        _add_level(chart, levels.tail_bound, 0.3, text("level.no_bound"), palette.GREY, "invalid")
    else:
        _add_level(chart, levels.tail_bound, 0.3, text("level.tail_bound"), TAIL_COLOUR, "bound")
    if mse is None:
        return Scene([chart], text("stage.waiting"), notices)
    mean = estimate(mse)
    readout = text(
        "distribution.readout_heavy" if notices else "distribution.readout",
        rank=rank,
        mean=format_number(mean.value, 3),
        error=format_number(np.round(mean.standard_error, 12), 2),  # 0 for a constant MSE
        exact=format_number(levels.mean, 3),
        replicates=len(mse),
        above_quantile=np.sum(mse > levels.quantile),
        above_bound=np.sum(mse > levels.tail_bound),
        tail_bound=format_number(levels.tail_bound, 3),
        ratio=format_number(levels.tail_bound / levels.quantile, 3),
    )
    return Scene([chart], readout, notices)


BOUNDS = View(
    "bounds",
    BoundsSettings,
    build_bounds,
    code="""
        rank = min(n, d)
        mean = riskcore.least_squares_risk(rank, n, sigma)
        mean_bound = riskcore.least_squares_mean_bound(rank, n, sigma)
        quantile = riskcore.least_squares_quantile(rank, n, sigma, delta)
        tail_bound = riskcore.least_squares_tail_bound(rank, n, sigma, delta)
    """,
)
DISTRIBUTION = View(
    "distribution",
    DistributionSettings,
    build_distribution,
    list_studies=list_distribution_studies,
    code="""
        from riskcore.simulation.least_squares import LeastSquaresErrors

        study = LeastSquaresErrors(
            n=n, d=d, design=design, rho=rho, noise=noise, replicates=replicates, seed=seed
        )
        mse = sigma**2 * study.run().draws["mse"]
        quantile = riskcore.least_squares_quantile(study.rank, n, sigma, delta)
    """,
)
