"""Least squares as columns are added, up to d = n and beyond."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

import riskcore
from riskcore.simulation import (
    Estimate,
    Result,
    Study,
    compute_design_rank,
    estimate,
    is_design_feasible,
)
from riskcore.simulation.least_squares import DesignSummary, LeastSquaresErrors
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.least_squares import common
from risklab.lessons.least_squares.common import MEAN_COLOUR
from risklab.lessons.shared.assumptions import build_infeasible_scene, list_design_notices
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

type StudyType = type[LeastSquaresErrors | DesignSummary]

# Values of d/n, densest where the parameter error peaks.
_RATIOS = (0.05, 0.2, 0.4, 0.6, 0.8, 0.9, 0.96, 1, 1.04, 1.1, 1.2, 1.4, 1.7, 1.9, 2, 2.1, 2.4, 2.9)
_SPECTRUM_LIMITS = (10, 20, 50, 100, 200, 500, 1000)


class RankSettings(Settings):
    d = replace(common.SIMULATED_D, default=200)
    sigma = params.SIGMA
    n = common.SIMULATED_N
    design = params.DESIGN
    seed = params.SEED
    rho = mark_advanced(params.RHO)


class ParameterSettings(RankSettings):
    d = replace(common.SIMULATED_D, default=60)


@lru_cache(maxsize=256)
def _list_column_counts(design: str, n: int, d: int) -> tuple[int, ...]:
    """Return the values of d in the sweep, which include the slider's own."""
    counts = {d, *(max(1, round(ratio * n)) for ratio in _RATIOS)}
    return tuple(sorted(count for count in counts if is_design_feasible(design, n, count)))


@lru_cache(maxsize=4096)
def _get_study(study_type: StudyType, design: str, n: int, d: int, rho: float, seed: int) -> Study:
    return study_type(n=n, d=d, design=design, rho=rho, seed=seed)


def _list_sweep(study_type: StudyType, settings: RankSettings) -> list[Study]:
    design, n = settings.design, settings.n
    counts = _list_column_counts(design, n, settings.d)
    return [_get_study(study_type, design, n, d, settings.rho, settings.seed) for d in counts]


def _estimate_means(results: Sequence[Result | None], name: str) -> Estimate:
    """Return one estimate for each d, NaN until its single chunk has arrived."""
    pending = np.full(LeastSquaresErrors.replicates, np.nan)
    return estimate(np.transpose([result.draws[name] if result else pending for result in results]))


def _read_last_values(summaries: Sequence[Result | None], name: str) -> FloatArray:
    """Return the last value of `name` for each d. The last eigenvalue is the smallest."""
    return np.array([result.draws[name].flat[-1] if result else np.nan for result in summaries])


def _build_d_axis(settings: RankSettings, text: Text) -> Axis:
    return Axis(text("param.d"), 0, round_up(max(3 * settings.n, settings.d)))


def list_parameter_studies(settings: RankSettings) -> list[Study]:
    return _list_sweep(LeastSquaresErrors, settings) + _list_sweep(DesignSummary, settings)


def build_parameter(settings: RankSettings, text: Text, *results: Result | None) -> Scene:
    n, d, variance = settings.n, settings.d, settings.sigma**2
    counts = np.array(_list_column_counts(settings.design, n, d))
    errors, summaries = results[: len(counts)], results[len(counts) :]
    ranks = [compute_design_rank(settings.design, n, count) for count in counts]
    mse = riskcore.least_squares_risk(ranks, n, settings.sigma)
    squared_bias = _read_last_values(summaries, "unseen")
    smallest = _read_last_values(summaries, "eigenvalues")
    exact = squared_bias + variance * _read_last_values(summaries, "variance")
    has_full_rank, bound = smallest > 0, np.full(len(counts), np.nan)
    bound[has_full_rank] = riskcore.parameter_error_from_mse(
        mse[has_full_rank], smallest[has_full_rank]
    )
    spread = _estimate_means(errors, "spread")
    simulated, error = squared_bias + variance * spread.value, variance * spread.standard_error

    quoted = np.array([mse, exact, bound])[:, counts == d]
    limits = np.r_[variance / 100, 0.1, 1e4 * variance, 10, quoted.ravel()]
    y = Axis.span_decades(text("axis.parameter"), np.nanmin(limits), np.nanmax(limits))
    chart = Chart(text, "parameter", _build_d_axis(settings, text), y)
    largest_full_rank = 1 if settings.design == "rank_deficient" else n
    shading_start = len(chart.series)
    chart.add_shading(largest_full_rank, chart.x.high, text("parameter.singular"), at=0.9)
    chart.series[shading_start].given = False  # its edge is the answer to Guess
    chart.add_vline(d, f"d = {d}", at=0.02)
    positive_bias = np.where(squared_bias > 0, squared_bias, np.nan)
    label = text("parameter.bias")
    chart.add_line(counts, positive_bias, label, palette.GREEN, at=0.6, side="below")
    chart.add_line(counts, mse, "E[MSE]", MEAN_COLOUR, at=0.25, side="below")
    chart.add_line(counts, bound, text("parameter.label"), palette.ORANGE, "bound", at=0.27)
    chart.add_line(counts, exact, "E‖Δ‖²", palette.PURPLE, at=0.42)
    chart.add_points(
        counts, simulated, text("simulated"), palette.INK, error=error, size=7, at=None
    )

    if notices := list_design_notices(settings, text):
        return build_infeasible_scene([chart], text, notices)
    index = int(counts.searchsorted(d))
    if np.isnan(simulated[index]):
        return Scene([chart], text("stage.waiting"))
    readout = text(
        "parameter.readout_bounded" if has_full_rank[index] else "parameter.readout_singular",
        exact=format_number(exact[index], 3),
        simulated=format_number(simulated[index], 3),
        error=format_number(error[index], 2),
        mse=format_number(mse[index], 3),
        smallest=format_number(smallest[index], 3),
        bound=format_number(bound[index], 3),
        rank=ranks[index],
        bias=format_number(squared_bias[index], 3),
    )
    return Scene([chart], readout)


def list_rank_studies(settings: RankSettings) -> list[Study]:
    design, n, d = settings.design, settings.n, settings.d
    summary = _get_study(DesignSummary, design, n, d, settings.rho, settings.seed)
    return _list_sweep(LeastSquaresErrors, settings) + [summary] * is_design_feasible(design, n, d)


def _build_spectrum(settings: RankSettings, text: Text, summary: Result | None = None) -> Chart:
    d, rank = settings.d, compute_design_rank(settings.design, settings.n, settings.d)
    x = Axis(text("axis.direction"), 0, next(1.02 * m for m in _SPECTRUM_LIMITS if m >= d))
    chart = Chart(text, "spectrum", x, Axis(text("axis.eigenvalue"), 1e-6, 1e3, log=True))
    if summary:
        chart.add_shading(rank + 0.5, d + 0.5, text("spectrum.zeros", count=d - rank), at=0.02)
        chart.series[-1].given = False  # its edge is the rank, the answer to Guess
        indices, eigenvalues = np.arange(1, rank + 1), summary.draws["eigenvalues"][0, :rank]
        label = text("spectrum.positive", rank=rank)
        chart.add_points(indices, eigenvalues, label, palette.GREEN, "exact", size=5, at=0)
    return chart


def build_rank(settings: RankSettings, text: Text, *results: Result | None) -> Scene:
    n, d, variance = settings.n, settings.d, settings.sigma**2
    counts = _list_column_counts(settings.design, n, d)
    errors, summaries = results[: len(counts)], results[len(counts) :]
    # Rounding σ and not σ² halves the number of axis changes during a drag.
    y = Axis(text("axis.mean_mse"), 0, 1.5 * round_up(settings.sigma) ** 2)
    chart = Chart(text, "rank", _build_d_axis(settings, text), y)
    chart.guess_title = text("rank.guess_title")
    ranks = [compute_design_rank(settings.design, n, count) for count in counts]
    exact = riskcore.least_squares_risk(ranks, n, settings.sigma)
    mse, error = variance * np.array(_estimate_means(errors, "mse"))
    ratios = np.array([0, 1.4])
    chart.add_line(ratios * n, ratios * variance, "σ²d/n", palette.GREY, "guide", at=1, given=True)
    chart.add_line(counts, exact, "σ²r/n", MEAN_COLOUR, at=0.82)
    chart.add_points(counts, mse, text("simulated"), palette.INK, error=error, size=7, at=None)
    chart.add_vline(d, f"d = {d}", at=0.02)
    charts = [chart, _build_spectrum(settings, text, *summaries)]

    if notices := list_design_notices(settings, text):
        return build_infeasible_scene(charts, text, notices)
    index = counts.index(d)
    if np.isnan(mse[index]):
        return Scene(charts, text("stage.waiting"))
    readout = text(
        "rank.readout",
        d=d,
        rank=ranks[index],
        exact=format_number(exact[index], 3),
        simulated=format_number(mse[index], 3),
        error=format_number(error[index], 2),
    )
    case = "saturated" if ranks[index] == n else "deficient" if ranks[index] < d else "full"
    return Scene(charts, f"{readout} {text(f'rank.{case}')}")


RANK = View(
    "rank",
    RankSettings,
    build_rank,
    list_studies=list_rank_studies,
    code="""
        from riskcore.simulation import estimate
        from riskcore.simulation.least_squares import LeastSquaresErrors

        study = LeastSquaresErrors(n=n, d=d, design=design, rho=rho, seed=seed)
        exact = riskcore.least_squares_risk(study.rank, n, sigma)
        mse, error = estimate(sigma**2 * study.run().draws["mse"])
    """,
    exported_keys=("d", "design"),
)
PARAMETER = View(
    "parameter",
    ParameterSettings,
    build_parameter,
    list_studies=list_parameter_studies,
    code="""
        from riskcore.simulation import make_design

        X = make_design(design, n, d, rho=rho, seed=np.random.default_rng(seed))
        theta = np.ones(d) / np.sqrt(d)
        exact = riskcore.least_squares_parameter_risk(X, theta, sigma)
    """,
    exported_keys=("d", "design"),
)
