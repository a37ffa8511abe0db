"""The objective for one column of length √n, up to a constant: (θ − θ̃)²/2 + λ|θ|^q."""

import math

import numpy as np
from numpy.typing import ArrayLike

from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.model.controls import Number
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_LAM = Number("lam", 0.05, 2.0, default=1.0, step=0.05)
_LEAST_SQUARES, _CHORD_END = 1.5, 2.0  # in the convexity view


class ConvexitySettings(Settings):
    q = Number("q", 0.0, 2.0, default=1.0, step=0.05)
    weight = Number("weight", 0.0, 1.0, default=0.2, step=0.01)
    lam = _LAM


class ThresholdSettings(Settings):
    ols = Number("ols", -3.0, 3.0, default=1.5, step=0.05)
    lam = _LAM


def _compute_terms(theta: ArrayLike, least_squares: float, lam: float, q: float = 1) -> FloatArray:
    """Return the loss, the penalty and their sum, as rows. The penalty at 0 is 0 for every `q`."""
    theta = np.asarray(theta, dtype=np.float64)
    loss, penalty = (theta - least_squares) ** 2 / 2, lam * np.abs(theta) ** q * (theta != 0)
    return np.array([loss, penalty, loss + penalty])


def build_convexity(settings: ConvexitySettings, text: Text) -> Scene:
    weight, ends = settings.weight, np.array([0, _CHORD_END])
    # The grid is densest at 0, where the penalty has a cusp for q < 1.
    grid, point = np.union1d(np.arange(-100, 251) / 100, [-1e-4, 1e-4]), weight * _CHORD_END
    curves, at_ends, values = (
        _compute_terms(theta, _LEAST_SQUARES, settings.lam, settings.q)
        for theta in (grid, ends, point)
    )
    chords = at_ends @ [1 - weight, weight]
    y = Axis(text("axis.value"), 0, round_up(max(3, at_ends.max())))
    chart = Chart(text, "convexity", Axis("θ", -1, 2.5), y)
    styles = (("loss", palette.ORANGE), ("penalty", palette.GREEN), ("objective", palette.BLUE))
    for index, (name, colour) in enumerate(styles):
        with chart.highlight_at(index + 1):
            chart.add_line(grid, curves[index], text(name), colour, at=(0.93, 0.1, 0.2)[index])
            chart.add_line(ends, at_ends[index], "", colour, "guide")
            chart.add_marker(point, values[index], colour=colour)
    steps = [ProofStep(value, "≤", chord) for value, chord in zip(values, chords, strict=True)]
    readout = text(
        "convexity.readout",
        point=point,
        value=format_number(values[2]),
        chord=format_number(chords[2]),
    )
    return Scene([chart], readout, [text("convexity.concave")] * (settings.q < 1), steps)


def build_threshold(settings: ThresholdSettings, text: Text) -> Scene:
    least_squares, lam = settings.ols, settings.lam
    grid = np.arange(-70, 71) / 20
    inputs = np.r_[grid, least_squares]  # the last element is the current value
    solutions = np.round(inputs - np.clip(inputs, -lam, lam), 12)
    solution = float(solutions[-1])

    chart = Chart(text, "threshold", Axis("θ", -3.5, 3.5), Axis(text("axis.value"), 0, 6))
    objective = _compute_terms(np.r_[grid, solution], least_squares, lam)[2]
    chart.add_line(grid, objective[:-1], text("objective"), palette.BLUE, at=0.4)
    chart.add_vline(least_squares, "θ̃", palette.ORANGE)
    chart.add_marker(solution, objective[-1], text("estimator.l1"), side="below")

    x, y = Axis(text("param.ols"), -3.2, 3.2), Axis(text("axis.coefficient"), -3.2, 3.2)
    rule = Chart(text, "rule", x, y)
    rule.add_line(grid, grid, text("least_squares"), palette.ORANGE, "guide", at=0.85, given=True)
    with rule.highlight_at(2):
        rule.add_band([-lam, lam], y.low, y.high, palette.GREEN)
    with rule.highlight_at(2, 3):
        rule.add_line(grid, solutions[:-1], text("estimator.l1"), palette.SOFT, side="below")
        rule.add_marker(least_squares, solution)
    gradient = least_squares - solution
    steps = [
        None,
        None if solution else ProofStep(abs(gradient), "≤", lam),
        ProofStep(gradient, "=", math.copysign(lam, solution)) if solution else None,
        None,
    ]
    key = "threshold.shrunken" if solution else "threshold.zero"
    return Scene([chart, rule], text(key, ols=least_squares, lam=lam, solution=solution), (), steps)


CONVEXITY = View(
    "convexity",
    ConvexitySettings,
    build_convexity,
    code="""
        theta = 2 * weight
        objective = (theta - 1.5) ** 2 / 2 + lam * abs(theta) ** q * (theta != 0)
    """,
)
THRESHOLD = View(
    "threshold",
    ThresholdSettings,
    build_threshold,
    code="""
        formula = np.sign(ols) * max(abs(ols) - lam, 0)
        lasso = riskcore.lasso_path([[1.0]], [ols], [lam]).coefficients(0)[0]
    """,
)
