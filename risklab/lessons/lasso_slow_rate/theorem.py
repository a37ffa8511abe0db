"""The slow-rate bound, alone and beside the lasso's true error."""

from dataclasses import replace

import numpy as np

import riskcore
from riskcore.simulation import Result, Study, estimate
from riskcore.simulation.lasso import LassoErrors
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Kind, make_log_grid, palette
from risklab.lessons.lasso_slow_rate.penalties import (
    FitSettings,
    N,
    add_lambda_line,
    build_lambda_axis,
    build_mse_axis,
    list_fit_studies,
    list_infeasibility_notices,
    list_lambdas,
)
from risklab.lessons.shared.assumptions import build_infeasible_scene, list_noise_notices
from risklab.lessons.shared.bound_surface import OVER, build_bound_surface
from risklab.lessons.shared.lasso import (
    SparseLassoSettings,
    get_lasso_asymptotics,
    list_hypothesis_notices,
)
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.params import get_lambda_star
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_POINT_STRIDE = 3


class BoundSettings(Settings):
    lam = params.LAM
    n = N
    d = params.D
    s = params.S
    sigma = mark_advanced(params.SIGMA)
    delta = mark_advanced(params.DELTA)


class SurfaceSettings(BoundSettings):
    d = mark_advanced(params.D)
    over = OVER
    contour = params.CONTOUR


class TruthSettings(FitSettings):
    replicates = mark_advanced(replace(params.REPLICATES, high=400))


def _add_bound_line(chart: Chart, s: int, start: float, *, sharp: bool = False) -> None:
    """Draw the formula against λ: as a bound from `start` on, and as invalid below `start`."""
    label, colour = ("2λ‖θ*‖₁", palette.PURPLE) if sharp else ("4λ‖θ*‖₁", palette.SLOW)
    start = min(max(start, chart.x.low), chart.x.high)
    below, above = make_log_grid(chart.x.low, start, 20), make_log_grid(start, chart.x.high, 40)
    invalid, valid = (riskcore.slow_rate_bound(grid, s, sharp=sharp) for grid in (below, above))
    chart.add_line(below, invalid, label, palette.GREY, "invalid", at=None, given=True)
    chart.add_line(
        above,
        valid if start < chart.x.high else np.nan,
        label,
        colour,
        "bound",
        at=0.85,
        side="below" if sharp else "above",
        given=True,
    )


def _add_bound_marker(chart: Chart, settings: SparseLassoSettings, *, holds: bool) -> None:
    kind: Kind = "bound" if holds else "invalid"
    bound = riskcore.slow_rate_bound(settings.lam, settings.s)
    chart.add_shading(0, get_lambda_star(settings), chart.text("below_star"), at=0.9)
    add_lambda_line(chart, settings.lam, at=0.02)
    chart.add_marker(settings.lam, bound, colour=palette.SLOW if holds else palette.GREY, kind=kind)


def _approximate_mse(settings: SparseLassoSettings, lambdas: tuple[float, ...]) -> FloatArray:
    if settings.s > settings.d:
        return np.full(len(lambdas), np.nan)
    return get_lasso_asymptotics(settings.n, settings.d, settings.s, settings.sigma, lambdas).mse


def _format_bound_readout(settings: BoundSettings, text: Text, *, holds: bool) -> str:
    bound = float(riskcore.slow_rate_bound(settings.lam, settings.s))
    return text(
        "readout" if holds else "readout_invalid",
        lam=format_number(settings.lam, 3),
        percent=100 * (1 - settings.delta),
        bound=format_number(bound, 3),
        sharp=format_number(riskcore.slow_rate_bound(settings.lam, settings.s, sharp=True), 3),
    )


def build_bound(settings: BoundSettings, text: Text) -> Scene:
    lam, s, lambda_star = settings.lam, settings.s, get_lambda_star(settings)
    x = Axis.span_decades(text("axis.lam"), min(lambda_star / 5, lam), max(5 * lambda_star, lam))
    low, high = riskcore.slow_rate_bound([x.low, x.high], s)
    lambdas = make_log_grid(x.low, x.high, 81)
    approximation = _approximate_mse(settings, tuple(lambdas.tolist()))
    limits = np.r_[low, high, 2 * s, s / 2, approximation]
    y = Axis.span_decades(text("axis.mse"), np.nanmin(limits), np.nanmax(limits))
    chart, notices = Chart(text, "bound", x, y), list_hypothesis_notices(settings, text)
    for sharp in (False, True):
        _add_bound_line(chart, s, lambda_star if s <= settings.d else np.inf, sharp=sharp)
    chart.add_hline(s, text("bound.zero"), palette.GREY, "approximation", at=0)
    label = text("bound.approximation")
    chart.add_line(
        lambdas, approximation, label, palette.TRUTH, "approximation", at=0.95, side="below"
    )
    _add_bound_marker(chart, settings, holds=not notices)
    return Scene([chart], _format_bound_readout(settings, text, holds=not notices), notices)


def build_surface(settings: SurfaceSettings, text: Text) -> Scene:
    notices = list_hypothesis_notices(settings, text)
    surface = build_bound_surface(settings, text, riskcore.slow_rate_bound)
    return Scene([surface], _format_bound_readout(settings, text, holds=not notices), notices)


def list_truth_studies(settings: TruthSettings) -> list[Study]:
    return list_fit_studies(LassoErrors, settings, settings.replicates)


def build_truth(settings: TruthSettings, text: Text, errors: Result | None = None) -> Scene:
    lam, lambdas = settings.lam, np.array(list_lambdas(settings))
    means, standard_errors = estimate(errors.draws["mse"] if errors else np.empty((2, 0)))
    y = build_mse_axis(settings, text("axis.mse"), *means)
    chart = Chart(text, "truth", build_lambda_axis(settings, text("axis.lam")), y)
    if notices := list_infeasibility_notices(settings, text):
        return build_infeasible_scene([chart], text, notices)
    noise_notices = list_noise_notices(settings.noise, text)
    notices = list_hypothesis_notices(settings, text) + noise_notices
    _add_bound_line(chart, settings.s, np.inf if noise_notices else get_lambda_star(settings))
    _add_bound_marker(chart, settings, holds=not notices)
    if settings.design == "gaussian":
        approximation, label = (
            _approximate_mse(settings, list_lambdas(settings)),
            text("approximation"),
        )
        chart.add_line(
            lambdas,
            approximation,
            label,
            palette.INK,
            "approximation",
            at=0.3,
            side="below",
            weight=0.7,
        )
    if errors is None:
        return Scene([chart], text("stage.waiting"), notices)

    mse, index, best_index = errors.draws["mse"], lambdas.searchsorted(lam), means.argmin()
    chart.add_band(lambdas, mse.min(axis=0), mse.max(axis=0), palette.TRUTH)
    label = text("truth.mean")
    for shown, size, position in ((slice(None, None, _POINT_STRIDE), 7, 0.9), (index, 14, None)):
        chart.add_points(
            lambdas[shown],
            means[shown],
            label,
            palette.TRUTH,
            error=standard_errors[shown],
            size=size,
            at=position,
            side="below",
        )
    bound = riskcore.slow_rate_bound(lam, settings.s)
    readout = text(
        "truth.readout_invalid" if notices else "truth.readout",
        mean=format_number(means[index], 3),
        error=format_number(np.round(standard_errors[index], 10), 2),  # 0 where every fit is 0
        bound=format_number(bound, 3),
        ratio=format_number(bound / means[index], 2),
        above=np.sum(mse[:, index] > bound),
        replicates=len(mse),
        best=format_number(lambdas[best_index], 2),
        least=format_number(means[best_index], 3),
    )
    return Scene([chart], readout, notices)


BOUND = View(
    "bound",
    BoundSettings,
    build_bound,
    code="""
        lambda_star = riskcore.lasso_lambda(n, d, sigma, delta)
        sharpened = riskcore.slow_rate_bound(lam, l1_norm=s, sharp=True)
        bound = riskcore.slow_rate_bound(lam, l1_norm=s)  # if lam >= lambda_star
    """,
)
SURFACE = View(
    "surface",
    SurfaceSettings,
    build_surface,
    is_pinnable=False,
    code="""
        n_grid, s_grid = np.geomspace(10, 1e5, 25), np.geomspace(1, min(d, 100), 25)
        multiple = lam / riskcore.lasso_lambda(n, d, sigma, delta)
        lambdas = multiple * riskcore.lasso_lambda(n_grid, d, sigma, delta)
        bound = riskcore.slow_rate_bound(lambdas, l1_norm=s_grid[:, None])
    """,
    exported_keys=("lam", "over"),
)
TRUTH = View(
    "truth",
    TruthSettings,
    build_truth,
    list_studies=list_truth_studies,
    code="""
        from riskcore.simulation import estimate
        from riskcore.simulation.lasso import LassoErrors

        study = LassoErrors(
            n=n, d=d, s=s, lambdas=(lam,), design=design, rho=rho, sigma=sigma,
            noise=noise, replicates=replicates, seed=seed,
        )
        mse, error = estimate(study.run().draws["mse"])
    """,
)
