"""The definition of a sub-Gaussian variable, and the Chernoff bound on its tail."""

import math

import numpy as np

from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Kind, Side, palette, round_up
from risklab.lessons.sub_gaussian.distributions import DISTRIBUTIONS, draw_sample
from risklab.model import params
from risklab.model.controls import Choice, Number, Preset
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_BEST_V = Preset("best_v", lambda settings: settings.u)
_SAMPLE_SIZE = 500


class DefinitionSettings(Settings):
    noise = Choice("noise", tuple(DISTRIBUTIONS), default="uniform")
    sigma = Number("sigma", 0.5, 2.5, default=1.0, step=0.01)
    seed = params.SEED


class TailsSettings(Settings):
    u = Number("u", 0.1, 5.0, default=3.0, step=0.05)
    noise = Choice("noise", tuple(DISTRIBUTIONS), default="gaussian")
    v = Number("v", 0.1, 6.0, default=_BEST_V, step=0.05, presets=(_BEST_V,))


def _mask_undrawable(values: FloatArray) -> FloatArray:
    """Replace 0 and ∞ by NaN, which leaves a gap."""
    return np.where((values > 0) & np.isfinite(values), values, np.nan)


def build_definition(settings: DefinitionSettings, text: Text) -> Scene:
    distribution, sigma = DISTRIBUTIONS[settings.noise], settings.sigma
    sample = draw_sample(settings.noise, settings.seed, _SAMPLE_SIZE)
    limit = round_up(max(3.9, np.abs(sample).max()))
    x = Axis(text("axis.draw"), 0, _SAMPLE_SIZE)
    sample_chart = Chart(text, "sample", x, Axis("W", -limit, limit))
    indices = np.arange(1, _SAMPLE_SIZE + 1)
    sample_chart.add_points(indices, sample, "W", palette.BLUE, "draw", size=4, at=None, given=True)

    chart = Chart(text, "definition", Axis("v", -4, 4), Axis(text("axis.log_mgf"), 0, 10))
    v, smallest_sigma = np.linspace(-4, 4, 160), distribution.compute_smallest_sigma()
    is_finite, holds = math.isfinite(smallest_sigma), sigma >= smallest_sigma
    kind: Kind = "bound" if holds else "invalid"
    log_mgf = _mask_undrawable(distribution.log_mgf(v))
    chart.add_line(v, log_mgf, "log MGF", palette.BLUE, at=0.85, side="below")
    chart.add_line(v, (sigma * v) ** 2 / 2, "σ²v²/2", palette.RED, kind, at=0.2)
    chart.add_note(0, 6, "" if is_finite else text("definition.infinite"), palette.BLUE)
    outcome = "holds" if holds else "fails" if is_finite else "never"
    readout = text(f"definition.{outcome}", sigma=sigma, smallest=smallest_sigma)
    return Scene([sample_chart, chart], readout)


def _add_curve(
    chart: Chart, x: FloatArray, y: FloatArray, label: str, colour: str, kind: Kind, side: Side
) -> None:
    """Draw the last point as a marker, and the others as a line that drops off the axis at 0."""
    drawable = _mask_undrawable(y)
    line = np.where(y == 0, chart.y.low / 10, drawable)[:-1]
    weight = 1.6 if side == "below" else 1  # so that it shows under an equal upper curve
    chart.add_line(x[:-1], line, label, colour, kind, at=0.4, side=side, weight=weight)
    chart.add_marker(x[-1], drawable[-1], colour=colour, kind=kind)


def build_tails(settings: TailsSettings, text: Text) -> Scene:
    distribution, u, v = DISTRIBUTIONS[settings.noise], settings.u, settings.v
    # The last element of each grid is the current value.
    levels, slopes = np.r_[np.linspace(0.01, 5, 500), u], np.r_[np.linspace(0.01, 6, 120), v]
    tails, bounds = distribution.tail(levels), np.exp(-(levels**2) / 2)
    markov = np.exp(distribution.log_mgf(slopes) - slopes * u)
    chernoff = np.exp(slopes**2 / 2 - slopes * u)
    quoted = _mask_undrawable(np.array([1e-6, 10, tails[-1], markov[-1], chernoff[-1]]))
    y = Axis.span_decades(text("axis.probability"), np.nanmin(quoted), np.nanmax(quoted))
    notices = [text("tails.not_sub_gaussian")] * (distribution.compute_smallest_sigma() > 1)
    kind: Kind = "invalid" if notices else "bound"

    tail_chart = Chart(text, "tails", Axis(text("param.u"), 0, 5), y)
    slope_chart = Chart(text, "chernoff", Axis("v", 0, 6), y)
    with tail_chart.highlight_at(1, 4):
        _add_curve(tail_chart, levels, tails, "P(W ≥ u)", palette.BLUE, "exact", "below")
    with tail_chart.highlight_at(3, 4):
        _add_curve(tail_chart, levels, bounds, "exp(−u²/2)", palette.RED, kind, "above")
    with slope_chart.highlight_at(1, 2):
        _add_curve(slope_chart, slopes, markov, text("markov"), palette.GREEN, "bound", "below")
    with slope_chart.highlight_at(2, 3):
        _add_curve(slope_chart, slopes, chernoff, "exp(v²/2 − vu)", palette.ORANGE, kind, "above")
    steps = [
        ProofStep(tails[-1], "≤", markov[-1]),
        ProofStep(markov[-1], "≤", chernoff[-1]),
        ProofStep(chernoff[-1], "≥", bounds[-1]),
        ProofStep(2 * tails[-1], "≤", 2 * bounds[-1]),
    ]
    readout = text(
        "tails.readout", u=u, tail=format_number(tails[-1], 3), bound=format_number(bounds[-1], 3)
    )
    return Scene([tail_chart, slope_chart], readout, notices, steps)


DEFINITION = View(
    "definition",
    DefinitionSettings,
    build_definition,
    code="""
        v = np.linspace(-4, 4, 160)
        parabola = sigma**2 * v**2 / 2  # must be at least log E exp(vW)
    """,
)
TAILS = View(
    "tails",
    TailsSettings,
    build_tails,
    code="""
        chernoff = np.exp(v**2 / 2 - v * u)
        bound = np.exp(-(u**2) / 2)  # the minimum over v
    """,
)
