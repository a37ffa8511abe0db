"""The proofs that the risk is a sum of R*, and of the closed form of R*."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

import riskcore
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.coordinate_risk.curves import DROPPED_COLOUR, KEPT_COLOUR, CurveSettings
from risklab.lessons.shared.normal import compute_normal_density, integrate_interval
from risklab.lessons.shared.small_design import (
    COLUMN_COUNT,
    COLUMN_NUMBERS,
    SNIPPET,
    SUBSETS,
    SmallDesignSettings,
    fit_small_design,
    list_correlation_notices,
)
from risklab.model import params
from risklab.model.lesson import ProofStep, Scene, View
from risklab.text import Text, format_number

# The half-width of each unit-variance law's support. The normal density underflows beyond 38.
SUPPORT_RADII = {"gaussian": 38.0, "uniform": float(np.sqrt(3))}
_TAIL_LENGTH = 9  # the Gaussian integrand falls by a factor of 10¹⁵ over this distance


class SumSettings(SmallDesignSettings):
    seed = replace(params.SEED, default=23)  # a draw with both kinds of selection error


def build_sum(settings: SumSettings, text: Text) -> Scene:
    fit = fit_small_design(settings)
    errors, is_kept = fit.coefficients[fit.best_index] - fit.beta, SUBSETS[fit.best_index]
    terms = np.where(is_kept, fit.noise @ fit.X, fit.beta) ** 2
    loss = np.sum((fit.X @ errors) ** 2)
    top = round_up(1.2 * max(terms.max(), np.max(errors**2), 5))
    x_axis = Axis(text("sum.x"), 0.5, COLUMN_COUNT + 0.5)
    chart = Chart(text, "sum", x_axis, Axis(text("sum.y"), -0.05 * top, top))
    with chart.highlight_at(3, 4):
        for is_member, name, colour in (
            (is_kept, "kept", KEPT_COLOUR),
            (~is_kept, "dropped", DROPPED_COLOUR),
        ):
            heights, label = np.where(is_member, terms, np.nan), text(f"sum.{name}")
            series = chart.add_points(
                COLUMN_NUMBERS, heights, label, colour, "draw", symbol="square-open", at=None
            )
            series.trace["marker"] |= {"size": 20, "line": {"width": 3}}
    with chart.highlight_at(1, 2, 3):
        label = "(ŵᵢ − wᵢ)²"
        chart.add_points(COLUMN_NUMBERS, errors**2, label, palette.BLUE, "draw", size=10, at=None)
    steps = [None, ProofStep(loss, "=", errors @ errors)]
    steps += [ProofStep(errors @ errors, "=", terms.sum()), None]
    readout = text("sum.readout", loss=loss, total=terms.sum())
    return Scene([chart], readout, list_correlation_notices(settings, text), steps)


class IntegralSettings(CurveSettings):
    noise = replace(params.NOISE, options=tuple(SUPPORT_RADII))


def build_integral(settings: IntegralSettings, text: Text) -> Scene:
    w, threshold = settings.w, float(np.sqrt(settings.penalty))
    radius, is_gaussian = SUPPORT_RADII[settings.noise], settings.noise == "gaussian"

    def compute_density(x: FloatArray) -> FloatArray:
        return compute_normal_density(x) if is_gaussian else (np.abs(x) <= radius) / (2 * radius)

    def integrate_tail(start: float) -> float:
        end = min(max(start, 0) + _TAIL_LENGTH, radius)
        return integrate_interval(lambda x: x**2 * compute_density(x), max(start, -radius), end)

    low, high = -threshold - w, threshold - w
    dropped = w**2 * integrate_interval(compute_density, max(low, -radius), min(high, radius))
    upper, lower = integrate_tail(high), integrate_tail(-low)

    x_axis = Axis(text("integral.x"), -6, 6)
    left, right = max(low, x_axis.low), max(high, x_axis.low)
    grids = np.linspace([left, right, x_axis.low], [right, x_axis.high, left], 120).T
    heights = [w**2 * compute_density(grids[0]), *(x**2 * compute_density(x) for x in grids[1:])]
    y_axis = Axis(text("integral.y"), 0, round_up(1.15 * max(np.max(heights), 0.8)))
    chart = Chart(text, "integral", x_axis, y_axis)
    with chart.highlight_at(4):
        x = x_axis.low + np.arange(241) / 20
        label = text("integral.always")
        chart.add_line(x, x**2 * compute_density(x), label, palette.GREY, at=None, weight=0.5)
    for index, name in enumerate(("dropped", "kept", "kept")):
        colour = KEPT_COLOUR if index else DROPPED_COLOUR
        with chart.highlight_at(index + 1, *([4] if index else [])):
            chart.add_band(grids[index], 0, heights[index], colour)
            chart.add_line(grids[index], heights[index], text(f"parts.{name}"), colour, at=None)
    chart.add_vline(low, "−t − w")
    chart.add_vline(high, "t − w")

    upper_formula, lower_formula = (u * compute_normal_density(u) + ndtr(-u) for u in (high, -low))
    steps = [
        ProofStep(dropped, "=", float(riskcore.coordinate_bias(w, settings.penalty))),
        ProofStep(upper, "=", upper_formula),
        ProofStep(lower, "=", lower_formula),
        ProofStep(upper + lower, "≤", 1),
    ]
    readout = text(
        "integral.readout",
        dropped=format_number(round(dropped, 6), 3),
        kept=format_number(upper + lower, 3),
        risk=dropped + upper + lower,
    )
    return Scene([chart], readout, [] if is_gaussian else [text("integral.not_gaussian")], steps)


SUM = View(
    "sum",
    SumSettings,
    build_sum,
    is_pinnable=False,
    code=SNIPPET
    + """
    from riskcore.simulation.orthogonal import threshold_loss

    terms = threshold_loss(beta[1:], (X.T @ noise)[1:], penalty)  # exact only if rho is 0
    """,
)
INTEGRAL = View(
    "integral",
    IntegralSettings,
    build_integral,
    is_pinnable=False,
    code="""
        gaussian_risk = riskcore.coordinate_risk(w, penalty)
        x = np.linspace(-6, 6, 241)
        integrand_if_kept = x**2 * np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)
    """,
)
