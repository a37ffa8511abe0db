"""No estimator has a smaller worst-case MSE than least squares. Here σ = 1."""

import math

import numpy as np
from numpy.typing import ArrayLike

import riskcore
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, make_log_grid, palette, round_up
from risklab.lessons.least_squares import common
from risklab.lessons.least_squares.common import MEAN_COLOUR
from risklab.model.controls import Number, Preset
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_POSTERIOR_MEAN = Preset("bayes", lambda settings: settings.prior / (1 + settings.prior))


class MinimaxSettings(Settings):
    prior = Number("prior", 0.1, 100.0, default=1.0)
    shrinkage = Number("shrinkage", 0.0, 1.0, default=0.8, step=0.01, presets=(_POSTERIOR_MEAN,))
    d = common.SIMULATED_D
    n = common.SIMULATED_N


def _compute_relative_risk(shrinkage: float, signal_ratio: ArrayLike) -> FloatArray:
    """Return the mean MSE of `shrinkage` × least squares, in units of σ²r/n."""
    return shrinkage**2 + (1 - shrinkage) ** 2 * np.asarray(signal_ratio, dtype=np.float64)


def build_minimax(settings: MinimaxSettings, text: Text) -> Scene:
    prior, shrinkage = settings.prior, settings.shrinkage
    limit = float(riskcore.least_squares_risk(min(settings.n, settings.d), settings.n))
    average = limit * float(_compute_relative_risk(shrinkage, prior))
    bayes_average = limit * float(_compute_relative_risk(prior / (1 + prior), prior))
    bayes_risk = limit * prior / (1 + prior)

    x = Axis(text("axis.signal_ratio"), 0.1, 100, log=True)
    y = Axis(text("axis.mean_mse"), 0, round_up(max(1.9 * limit, average)))
    chart, ratios = Chart(text, "minimax", x, y), make_log_grid(x.low, x.high, 61)
    with chart.highlight_at(5):
        chart.add_hline(
            limit, text("minimax.least_squares"), MEAN_COLOUR, "exact", at=0
        ).given = True
    with chart.highlight_at(1, 2, 3):
        risks = limit * _compute_relative_risk(shrinkage, ratios)
        chart.add_line(ratios, risks, text("minimax.shrunken"), palette.ORANGE, at=0.85)
        chart.add_marker(prior, average, colour=palette.ORANGE)
    with chart.highlight_at(3, 4, 5):
        envelope, label = limit * ratios / (1 + ratios), text("minimax.bayes")
        chart.add_line(ratios, envelope, label, palette.GREEN, "bound", at=0.2, side="below")
        chart.add_marker(prior, bayes_risk, colour=palette.GREEN, kind="bound", symbol="diamond")
    steps = [
        ProofStep(limit if shrinkage == 1 else math.inf, "≥", average),
        None,
        ProofStep(average, "≥", bayes_average),
        ProofStep(bayes_average, "=", bayes_risk),
        ProofStep(bayes_risk, "→", limit),
    ]
    readout = text(
        "minimax.readout",
        average=format_number(average, 3),
        bayes=format_number(bayes_risk, 3),
        limit=format_number(limit, 3),
    )
    return Scene([chart], readout, proof_steps=steps)


MINIMAX = View(
    "minimax",
    MinimaxSettings,
    build_minimax,
    code="""
        limit = riskcore.least_squares_risk(min(n, d), n)
        average = limit * (shrinkage**2 + (1 - shrinkage) ** 2 * prior)
        bayes_risk = limit * prior / (1 + prior)
    """,
)
