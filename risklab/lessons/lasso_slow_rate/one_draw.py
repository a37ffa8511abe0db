"""One draw of the noise in detail: the coefficient path, and each step of the proof."""

from itertools import pairwise

import numpy as np

from riskcore.simulation import Result, Study
from riskcore.simulation.lasso_slow import PROOF_STEPS, LassoDraw
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.lasso_slow_rate.penalties import (
    FitSettings,
    add_lambda_line,
    build_lambda_axis,
    build_mse_axis,
    list_fit_studies,
    list_infeasibility_notices,
    list_lambdas,
)
from risklab.lessons.shared.assumptions import build_infeasible_scene
from risklab.lessons.shared.lasso import get_lasso_asymptotics, is_lambda_sufficient
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.params import get_lambda_star
from risklab.text import Text, format_number

_SIZE_LIMITS = (20, 50, 100, 200, 500)


def list_draw_studies(settings: FitSettings) -> list[Study]:
    return list_fit_studies(LassoDraw, settings)


def _join_paths(lambdas: FloatArray, coefficients: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return all paths as one line, broken by NaN. Segments at 0, the majority, are omitted."""
    paths = np.pad(coefficients.T[coefficients.any(axis=0)], ((0, 0), (1, 1)))
    is_active = paths != 0
    is_drawn = is_active | np.roll(is_active, 1, axis=1) | np.roll(is_active, -1, axis=1)
    is_drawn[:, [0, -1]] = False
    is_kept = is_drawn | np.roll(is_drawn, 1, axis=1)  # adds one break after each segment
    x = np.broadcast_to(np.pad(lambdas, 1, mode="edge"), paths.shape)
    return x[is_kept], np.where(is_drawn, paths, np.nan)[is_kept]


def build_path(settings: FitSettings, text: Text, draw: Result | None = None) -> Scene:
    lam, s, lambdas = settings.lam, settings.s, np.array(list_lambdas(settings))
    coefficients = draw.draws["coefficients"][0] if draw else np.zeros((len(lambdas), s))
    index, signals, nulls = lambdas.searchsorted(lam), coefficients[:, :s], coefficients[:, s:]
    average = signals[index].mean()
    margin = round_up(max(0.4, 0.9 * get_lambda_star(settings), -average, average - 1))
    x = build_lambda_axis(settings, text("axis.lam"))
    path_chart = Chart(text, "path", x, Axis(text("axis.coefficient"), -margin, 1 + margin))
    largest_size = max(min(settings.n, settings.d), s)
    size_limit = next(1.1 * limit for limit in _SIZE_LIMITS if limit >= largest_size)
    size_chart = Chart(text, "size", x, Axis(text("axis.size"), 0, size_limit))
    charts = [path_chart, size_chart]
    if notices := list_infeasibility_notices(settings, text):
        return build_infeasible_scene(charts, text, notices)
    path_chart.add_hline(1, "θ* = 1")
    size_chart.add_hline(s, f"s = {s}", at=0)
    for chart in charts:
        add_lambda_line(chart, lam)
    if settings.design == "gaussian":
        n, d, label = settings.n, settings.d, text("approximation")
        limit = get_lasso_asymptotics(n, d, s, settings.sigma, list_lambdas(settings))
        size_chart.add_line(
            lambdas, limit.support_size, label, palette.TRUTH, "approximation", at=0.05
        )
    if draw is None:
        return Scene(charts, text("stage.waiting"))

    for name, group, colour, weight, height in (
        ("null", nulls, palette.RED, 0.3, -0.8 * margin),
        ("signal", signals, palette.TRUTH, 0.7, 1 + margin / 3),
    ):
        label = text(f"path.{name}")
        points = _join_paths(lambdas, group)
        path_chart.add_line(*points, label, colour, "draw", at=None, weight=weight)
        path_chart.add_note(x.from_fraction(0.3), height, label * bool(group.any()), colour)
    sizes = np.count_nonzero(coefficients, axis=1)
    size_chart.add_line(lambdas, sizes, text("size.label"), palette.INK, "draw", at=0.3)
    size_chart.add_marker(lam, sizes[index], kind="draw")
    readout = text(
        "path.readout",
        lam=format_number(lam, 3),
        signal_count=np.count_nonzero(signals[index]),
        s=s,
        null_count=np.count_nonzero(nulls[index]),
        null_total=settings.d - s,
        average=format_number(average, 3),
    )
    return Scene(charts, readout)


def _add_chain(chart: Chart, values: FloatArray, steps: list[ProofStep]) -> None:
    """Draw each inequality as a segment between its two sides."""
    for number, step in enumerate(steps, 1):
        colour = palette.GREEN if step.holds else palette.RED
        label = chart.text(f"step.{PROOF_STEPS[number]}")
        with chart.highlight_at(number):
            ends = [step.left, step.right]
            chart.add_line([number - 1, number], ends, label, colour, "draw", at=None, weight=1.3)
    for position, value in enumerate(values):
        chart.add_marker(position, value, format_number(value, 3), kind="draw")


def build_proof(settings: FitSettings, text: Text, draw: Result | None = None) -> Scene:
    lam, lambdas = settings.lam, list_lambdas(settings)
    values = draw.draws["steps"][0, lambdas.index(lam)] if draw else np.empty(0)
    names = tuple(text(f"step.{name}") for name in PROOF_STEPS)
    y = build_mse_axis(settings, text("axis.value"), *values)
    x = Axis(text("axis.step"), -0.5, 4.5, names=("MSE", *"1234"))
    chain_chart = Chart(text, "proof", x, y)
    sweep_chart = Chart(text, "last_step", build_lambda_axis(settings, text("axis.lam")), y)
    charts = [chain_chart, sweep_chart]
    if notices := list_infeasibility_notices(settings, text):
        return build_infeasible_scene(charts, text, notices)
    add_lambda_line(sweep_chart, lam, at=0.1)
    if draw is None:
        return Scene(charts, text("stage.waiting"))

    steps = [ProofStep(left, "≤", right) for left, right in pairwise(values)]
    curves, noise_level = draw.draws["steps"][0].T, float(draw.draws["lambda0"][0])
    _add_chain(chain_chart, values, steps)
    sweep_chart.add_shading(0, noise_level, "λ < λ₀", at=0.9)
    with sweep_chart.highlight_at(4):
        sweep_chart.add_line(lambdas, curves[4], names[4], palette.SLOW, "draw", at=0.9)
    with sweep_chart.highlight_at(3, 4):
        sweep_chart.add_line(lambdas, curves[3], names[3], palette.PURPLE, "draw", at=0.05)
    with sweep_chart.highlight_at(1):
        sweep_chart.add_line(lambdas, curves[0], names[0], palette.TRUTH, "draw", side="below")
    mse, bound = values[0], values[-1]
    outcome = "holds" if steps[-1].holds else "unproven" if mse <= bound else "false"
    readout = text(
        f"proof.{outcome}",
        lam=format_number(lam, 3),
        level=format_number(noise_level, 3),
        mse=format_number(mse, 3),
        bound=format_number(bound, 3),
    )
    if steps[-1].holds and not is_lambda_sufficient(settings):
        readout += " " + text("proof.below_star", star=format_number(get_lambda_star(settings), 3))
    return Scene(charts, readout, proof_steps=steps)


_DRAW_CODE = """
    from riskcore.simulation.lasso_slow import LassoDraw

    draws = LassoDraw(
        n=n, d=d, s=s, lambdas=(lam,), design=design, rho=rho, sigma=sigma, noise=noise, seed=seed
    ).run().draws
"""
PATH = View(
    "path",
    FitSettings,
    build_path,
    list_studies=list_draw_studies,
    is_pinnable=False,
    code=_DRAW_CODE + '    coefficients = draws["coefficients"][0, 0]',
)
PROOF = View(
    "proof",
    FitSettings,
    build_proof,
    list_studies=list_draw_studies,
    code=_DRAW_CODE + '    steps = draws["steps"][0, 0]  # from the MSE to 4λ‖θ*‖₁',
)
