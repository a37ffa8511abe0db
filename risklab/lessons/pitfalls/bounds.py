"""False claims about the constants of Part II: the rank, the column norm and λ*."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

import riskcore
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart
from risklab.lessons.pitfalls.claims import (
    FALSE_COLOUR,
    TRUE_COLOUR,
    add_false_line,
    add_false_marker,
)
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

N = replace(params.N, low=12, high=1000, default=30)
D = replace(params.D, high=10_000)
COLUMN_NORM = Number("column_norm", 0.2, 4.0, default=3.0, step=0.05)
N_GRID, D_GRID, NORM_GRID = N.make_grid(60), D.make_grid(150), COLUMN_NORM.make_grid(77)


class RankSettings(Settings):
    n = N
    groups = Number("groups", 2, 10, default=3, step=1)


def build_rank(settings: RankSettings, text: Text) -> Scene:
    n, groups = settings.n, settings.groups
    X = np.c_[np.ones(n), np.eye(groups)[np.arange(n) % groups]]
    eigenvalues = np.linalg.eigvalsh(X.T @ X / n)[::-1].round(12) + 0.0
    d, rank = X.shape[1], np.count_nonzero(eigenvalues)

    x_axis = Axis(text("rank_spectrum.x"), 0.5, RankSettings.groups.high + 1.5)
    y_axis = Axis(text("rank_spectrum.y"), -0.08, 1.6)
    spectrum = Chart(text, "rank_spectrum", x_axis, y_axis)
    indices = np.arange(1, d + 1)
    spectrum.add_points(indices, eigenvalues, y_axis.title, TRUE_COLOUR, "exact", size=12, at=None)
    spectrum.add_marker(d, eigenvalues[-1], text("rank_spectrum.zero"), FALSE_COLOUR, symbol="x")

    x_axis = Axis(text("axis.n"), N.low, N.high, log=True)
    rate = Chart(text, "rank_rate", x_axis, Axis("E[MSE] / σ²", 0.001, 1, log=True))
    add_false_line(rate, N_GRID, riskcore.least_squares_risk(d, N_GRID), "d / n", at=0.6)
    risks, mse = riskcore.least_squares_risk(rank, N_GRID), riskcore.least_squares_risk(rank, n)
    rate.add_line(N_GRID, risks, "r / n", TRUE_COLOUR, at=0.6, side="below")
    rate.add_marker(n, mse, colour=TRUE_COLOUR)
    return Scene([spectrum, rate], text("rank.readout", n=n, d=d, r=rank, mse=mse))


def _compute_coverage(threshold: ArrayLike, d: ArrayLike) -> FloatArray:
    """P(λ₀ ≤ λ) for d orthogonal columns and Gaussian noise, where `threshold` is √n λ/(σC)."""
    return np.asarray(riskcore.drop_probability(0, np.square(threshold)) ** np.asarray(d))


def _format_coverage(threshold: ArrayLike, d: int) -> str:
    return format_number(100 * _compute_coverage(threshold, d), 3)


class NormSettings(Settings):
    column_norm = COLUMN_NORM
    d = D
    delta = params.DELTA


def build_norm(settings: NormSettings, text: Text) -> Scene:
    norm, d = settings.column_norm, settings.d
    x_axis = Axis(text("param.column_norm"), 0, COLUMN_NORM.high)
    y_axis = Axis(text("norm_square.y"), 0, COLUMN_NORM.high**2)
    squares = Chart(text, "norm_square", x_axis, y_axis)
    add_false_line(squares, NORM_GRID, NORM_GRID, "C", at=0.9)
    squares.add_line(NORM_GRID, NORM_GRID**2, "C²", TRUE_COLOUR, at=0.85)
    add_false_marker(squares, norm, norm)
    squares.add_marker(norm, norm**2, colour=TRUE_COLOUR)

    # Taking C for the mean square puts √C where λ* has C.
    threshold = riskcore.lasso_lambda(1, d, delta=settings.delta)
    coverage = Chart(text, "norm_cover", x_axis, Axis(text("axis.coverage"), 0, 1.12))
    label = text("norm_cover.true")
    coverage.add_line(NORM_GRID, _compute_coverage(threshold, d), label, TRUE_COLOUR, at=0.75)
    probabilities = _compute_coverage(threshold / np.sqrt(NORM_GRID), d)
    add_false_line(coverage, NORM_GRID, probabilities, "√C", at=0.5)
    add_false_marker(coverage, norm, float(_compute_coverage(threshold / np.sqrt(norm), d)))
    readout = text(
        "norm.readout",
        norm=norm,
        square=norm**2,
        false=_format_coverage(threshold / np.sqrt(norm), d),
        true=_format_coverage(threshold, d),
    )
    return Scene([squares, coverage], readout)


class LambdaSettings(Settings):
    d = D
    delta = params.DELTA


def _compute_false_radicand(d: ArrayLike, delta: float) -> FloatArray:
    return np.asarray(np.round(2 * np.log(2 / (np.asarray(d) * delta)), 12))


def build_lambda(settings: LambdaSettings, text: Text) -> Scene:
    d, delta = settings.d, settings.delta
    # The grid includes d = 2/δ, where the false formula reaches 0.
    grid = np.sort(np.r_[D_GRID, 2 / delta])
    true_levels = riskcore.lasso_lambda(1, grid, delta=delta)
    radicands = _compute_false_radicand(grid, delta)
    false_levels = np.sqrt(np.maximum(radicands, 0))

    x_axis = Axis(text("param.d"), D.low, D.high, log=True)
    levels = Chart(text, "lambda_level", x_axis, Axis(text("lambda_level.y"), 0, 6.5))
    coverage = Chart(text, "lambda_cover", x_axis, Axis(text("axis.coverage"), 0, 1.12))
    for chart, true_curve, false_curve in (
        (levels, true_levels, false_levels),
        (coverage, _compute_coverage(true_levels, grid), _compute_coverage(false_levels, grid)),
    ):
        chart.add_shading(2 / delta, x_axis.high, text("lambda.imaginary"), at=0.02)
        chart.series[-1].given = False
        chart.add_line(grid, true_curve, "λ*", TRUE_COLOUR, at=0.85)
        false_curve = np.where(radicands >= 0, false_curve, np.nan)
        add_false_line(chart, grid, false_curve, "log(2/d)", at=0.2)
        chart.add_vline(d, f"d = {format_number(d)}", at=0.45)

    level, radicand = riskcore.lasso_lambda(1, d, delta=delta), _compute_false_radicand(d, delta)
    readout = text("lambda.readout", d=d, level=level, percent=_format_coverage(level, d))
    if radicand < 0:
        verdict = text("lambda.negative", radicand=radicand)
    else:
        level = np.sqrt(radicand)
        verdict = text("lambda.real", level=level, percent=_format_coverage(level, d))
    return Scene([levels, coverage], f"{readout} {verdict}")


VIEWS = (
    View(
        "rank",
        RankSettings,
        build_rank,
        code="""
            X = np.c_[np.ones(n), np.eye(groups)[np.arange(n) % groups]]
            mse = riskcore.least_squares_risk(np.linalg.matrix_rank(X), n)
        """,
    ),
    View(
        "norm",
        NormSettings,
        build_norm,
        code="""
            false_lam = riskcore.lasso_lambda(1, d, delta=delta, column_norm=np.sqrt(column_norm))
            coverage = riskcore.drop_probability(0, (false_lam / column_norm) ** 2) ** d
        """,
    ),
    View(
        "lambda",
        LambdaSettings,
        build_lambda,
        code="""
            d_grid = np.geomspace(2, 10_000, 150)
            level = riskcore.lasso_lambda(1, d_grid, delta=delta)  # in units of σ/√n
        """,
    ),
)
