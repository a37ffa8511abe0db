"""The slow and fast bounds as formulas, with an assumed κ."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

import riskcore
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Kind, Side, make_log_grid, palette
from risklab.lessons.shared.bound_surface import OVER, build_bound_surface
from risklab.lessons.shared.curvature import format_bound
from risklab.lessons.shared.lasso import (
    compute_lambda_at,
    is_lambda_sufficient,
    list_hypothesis_notices,
)
from risklab.model import params
from risklab.model.controls import Number, Preset, mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.params import get_lambda_star
from risklab.model.settings import Settings
from risklab.text import Text, format_number

LAM = replace(params.LAM, default=params.TWICE_LAMBDA_STAR)
N = replace(params.N, default=5000)
D = replace(params.D, presets=(Preset("ten_n", lambda settings: 10 * settings.n),))
COEFFICIENT = Number("coefficient", 0.1, 10, default=1.0)
# The multiple of λ* that each bound requires.
REQUIRED_MULTIPLES = {"slow": 1, "fast": 2}
COLOURS = {"slow": palette.SLOW, "fast": palette.FAST}


class BoundSettings(Settings):
    lam = LAM
    n = N
    d = D
    s = params.S
    kappa = params.KAPPA
    sigma = mark_advanced(params.SIGMA)
    delta = mark_advanced(params.DELTA)
    coefficient = mark_advanced(COEFFICIENT)


class SurfaceSettings(Settings):
    n = N
    s = params.S
    over = OVER
    lam = LAM
    contour = params.CONTOUR
    kappa = mark_advanced(params.KAPPA)
    d = mark_advanced(D)
    sigma = mark_advanced(params.SIGMA)
    delta = mark_advanced(params.DELTA)


def can_have_positive_kappa(n: ArrayLike, d: int, s: ArrayLike) -> NDArray[np.bool]:
    """Return whether any n × d design with columns of equal norm has κ > 0 on s columns."""
    return np.asarray(np.minimum(np.add(s, 1), d) <= np.multiply(n, 1 + 1e-9))


def _compute_bound(settings: BoundSettings, name: str, lam: ArrayLike) -> FloatArray:
    if name == "slow":
        return riskcore.slow_rate_bound(lam, settings.s * settings.coefficient)
    return riskcore.fast_rate_bound(lam, settings.s, settings.kappa)


def _is_defined(settings: BoundSettings, name: str, n: ArrayLike) -> NDArray[np.bool]:
    """Return whether some design and θ* at each `n` satisfy the bound's hypotheses."""
    has_kappa = can_have_positive_kappa(n, settings.d, settings.s)
    return np.asarray((settings.s <= settings.d) & np.logical_or(has_kappa, name == "slow"))


def _is_valid(settings: BoundSettings, name: str) -> bool:
    is_sufficient = is_lambda_sufficient(settings, REQUIRED_MULTIPLES[name])
    return is_sufficient and bool(_is_defined(settings, name, settings.n))


def _list_notices(settings: BoundSettings | SurfaceSettings, text: Text) -> list[str]:
    notices = list_hypothesis_notices(settings, text, 2)
    if not can_have_positive_kappa(settings.n, settings.d, settings.s):
        notices.append(text("no_kappa", s=settings.s, n=settings.n, d=settings.d))
    return notices


def _make_bound_axis(
    settings: BoundSettings, text: Text, lambdas: ArrayLike, *other_values: float
) -> Axis:
    values = np.r_[*(_compute_bound(settings, name, lambdas) for name in COLOURS), other_values]
    return Axis.span_decades(text("axis.mse"), values.min(), values.max())


def _add_markers(chart: Chart, settings: BoundSettings, x: float) -> None:
    for name, symbol in (("slow", "square"), ("fast", "circle")):
        y = _compute_bound(settings, name, settings.lam) if _is_valid(settings, name) else np.nan
        chart.add_marker(x, y, colour=COLOURS[name], kind="bound", symbol=symbol)


def _build_lambda_chart(settings: BoundSettings, text: Text) -> Chart:
    lambda_star, lam = get_lambda_star(settings), settings.lam
    x = Axis.span_decades(text("axis.lam"), min(lambda_star / 2, lam), max(4 * lambda_star, lam))
    chart = Chart(text, "by_lambda", x, _make_bound_axis(settings, text, [x.low, x.high]))
    chart.guess_title = text("by_lambda.guess_title")
    chart.add_vline(lambda_star, "λ*", at=0.93)
    chart.add_vline(2 * lambda_star, "2λ*", at=0.84)
    for name, multiple in REQUIRED_MULTIPLES.items():
        mask = 1.0 if _is_defined(settings, name, settings.n) else np.nan
        label, colour, start = text(f"bound.{name}"), COLOURS[name], multiple * lambda_star
        below, above = make_log_grid(x.low, start, 20), make_log_grid(start, x.high, 20)
        values = mask * _compute_bound(settings, name, below)
        chart.add_line(below, values, label, colour, "invalid", at=None)
        values = mask * _compute_bound(settings, name, above)
        side: Side = "above" if name == "fast" else "below"
        chart.add_line(above, values, label, colour, "bound", at=0.88, side=side)
    _add_markers(chart, settings, lam)
    return chart


def compute_least_squares_mse(n: ArrayLike, d: int, sigma: float) -> FloatArray:
    """Compute E[MSE] of least squares for a design of full rank and noise of variance σ²."""
    return np.asarray(sigma**2 * np.minimum(n, d) / np.asarray(n))


def _build_n_chart(settings: BoundSettings, text: Text) -> Chart:
    x = Axis.span_decades(text("axis.n"), min(10, settings.n), max(10**6, settings.n))
    sizes = np.union1d(make_log_grid(x.low, x.high, 41), min(max(settings.d, x.low), x.high))
    lambdas = compute_lambda_at(settings, sizes)
    least_squares = compute_least_squares_mse(sizes, settings.d, settings.sigma)
    y = _make_bound_axis(settings, text, lambdas[[0, -1]], *least_squares[[0, -1]])
    title = text("by_n.title", ratio=format_number(settings.lam / get_lambda_star(settings), 3))
    chart = Chart(text, "by_n", x, y, title)
    chart.add_line(sizes, least_squares, text("least_squares"), palette.GREY, at=0.3, side="below")
    for name, multiple in REQUIRED_MULTIPLES.items():
        values = _compute_bound(settings, name, lambdas)
        values = np.where(_is_defined(settings, name, sizes), values, np.nan)
        kind: Kind = "bound" if is_lambda_sufficient(settings, multiple) else "invalid"
        at = 0.15 if name == "fast" else 0.85
        chart.add_line(sizes, values, text(f"bound.{name}"), COLOURS[name], kind, at=at)
    _add_markers(chart, settings, settings.n)
    return chart


def _format_readout(settings: BoundSettings, text: Text) -> str:
    slow, fast = (float(_compute_bound(settings, name, settings.lam)) for name in COLOURS)
    if not _is_valid(settings, "slow"):
        return text("bound.neither")
    probability = format_bound(1 - settings.delta, is_upper=False)
    values = {"slow": format_number(slow, 3), "fast": format_number(fast, 3)}
    if not _is_valid(settings, "fast"):
        return text("bound.slow_only", probability=probability, **values)
    # The ratio of the bounds is proportional to λ, and so to 1/√n.
    crossing = settings.n * (fast / slow) ** 2
    first_n = max(crossing // 1 + 1, min(settings.s + 1, settings.d))
    least_squares = compute_least_squares_mse(settings.n, settings.d, settings.sigma)
    return text(
        "bound.both",
        kappa=settings.kappa,
        probability=probability,
        n=format_number(first_n, 3),
        least_squares=format_number(least_squares, 3),
        **values,
    )


def build_bound(settings: BoundSettings, text: Text) -> Scene:
    charts = [_build_lambda_chart(settings, text), _build_n_chart(settings, text)]
    return Scene(charts, _format_readout(settings, text), _list_notices(settings, text))


def build_surface(settings: SurfaceSettings, text: Text) -> Scene:
    compute_bound = partial(riskcore.fast_rate_bound, kappa=settings.kappa)

    def compute_masked_bound(lam: ArrayLike, s: ArrayLike) -> FloatArray:
        n_scale = (settings.lam / np.asarray(lam)) ** 2 if settings.over == "n" else 1
        is_defined = can_have_positive_kappa(settings.n * n_scale, settings.d, s)
        return np.where(is_defined, compute_bound(lam, s), np.nan)

    figure = build_bound_surface(settings, text, compute_masked_bound, 2, axis_bound=compute_bound)
    if notices := _list_notices(settings, text):
        return Scene([figure], text("surface.invalid"), notices)
    readout = text(
        "surface.readout",
        kappa=settings.kappa,
        n=settings.n,
        s=settings.s,
        lam=format_number(settings.lam, 3),
        probability=format_bound(1 - settings.delta, is_upper=False),
        fast=format_number(compute_bound(settings.lam, settings.s), 3),
    )
    return Scene([figure], readout)


BOUND = View(
    "bound",
    BoundSettings,
    build_bound,
    code="""
        min_lambda = 2 * riskcore.lasso_lambda(n, d, sigma, delta)  # for the fast bound
        slow = riskcore.slow_rate_bound(lam, l1_norm=s * coefficient)
        fast = riskcore.fast_rate_bound(lam, s, kappa)
    """,
)
SURFACE = View(
    "surface",
    SurfaceSettings,
    build_surface,
    is_pinnable=False,
    code="""
        min_lambda = 2 * riskcore.lasso_lambda(n, d, sigma, delta)  # for the fast bound
        fast = riskcore.fast_rate_bound(lam, s, kappa)
    """,
    exported_keys=("n", "over"),
)
