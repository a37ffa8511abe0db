"""The lasso in the plane, for two columns of length √n with correlation ρ."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from riskcore.simulation import estimate
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.model import params
from risklab.model.controls import Choice, Number
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_RHO = replace(params.RHO, low=-0.9, high=0.9, default=0.3)
_LAM = Number("lam", 0.01, 2.5, default=0.8, step=0.01)
_SIGNS = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]])
_ANGLES = np.linspace(0, 2 * np.pi, 121)  # includes the four corners of the ℓ₁ ball
_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
_OBSERVATION_COUNT, _SAMPLE_COUNT = 25, 400


class BallSettings(Settings):
    lam = _LAM
    norm = Choice("norm", ("l1", "l2"), default="l1")
    rho = _RHO
    ols1 = Number("ols1", 0.0, 2.0, default=1.6, step=0.05)
    ols2 = Number("ols2", -2.0, 2.0, default=0.5, step=0.05)


class ZerosSettings(Settings):
    lam = replace(_LAM, high=1.0, default=0.3)
    rho = replace(_RHO, default=0.0)
    seed = params.SEED


def _make_gram_matrix(rho: float) -> FloatArray:
    return np.array([[1, rho], [rho, 1]])


def solve_two_column_lasso(least_squares: FloatArray, rho: float, lam: ArrayLike) -> FloatArray:
    """Return the lasso for each row of `least_squares`, or for each of an array `lam`.

    Each sign pattern has one stationary point, and the solution is the best of them. This takes
    microseconds, whereas `riskcore.lasso_path` would load numba into the server process.
    """
    gram, penalty = _make_gram_matrix(rho), np.reshape(lam, (-1, 1, 1))
    centre = least_squares.reshape(-1, 1, 2)
    products = centre @ gram  # XᵀY/n
    on_axes = (products - np.clip(products, -penalty, penalty)) * np.eye(2)
    candidates = np.concatenate([on_axes, centre - penalty * (_SIGNS @ np.linalg.inv(gram))], 1)
    errors = candidates - centre
    objectives = np.sum(errors * (errors @ gram) / 2 + penalty * np.abs(candidates), axis=2)
    # Rounding removes the residue of a coefficient that has just reached 0.
    return np.round(candidates[np.arange(len(candidates)), objectives.argmin(axis=1)], 12) + 0.0


def _build_plane(text: Text, name: str, x_range: tuple[float, float], y_limit: float) -> Chart:
    chart = Chart(text, name, Axis("θ₁", *x_range), Axis("θ₂", -y_limit, y_limit))
    chart.has_equal_scales = True
    chart.add_hline(0, "", palette.FAINT)
    chart.add_vline(0, "", palette.FAINT)
    return chart


def build_ball(settings: BallSettings, text: Text) -> Scene:
    least_squares, gram = np.array([settings.ols1, settings.ols2]), _make_gram_matrix(settings.rho)
    lambdas = np.r_[_LAM.make_grid(250), settings.lam]  # the last element is the current value
    if settings.norm == "l1":
        path, order = solve_two_column_lasso(least_squares, settings.rho, lambdas), 1
    else:
        path = np.linalg.solve(gram + lambdas[:, None, None] * np.eye(2), gram @ least_squares)
        order = 2
    solution, name = path[-1], text(f"estimator.{settings.norm}")
    radius = np.linalg.norm(solution, order)
    ball = radius * _CIRCLE / np.linalg.norm(_CIRCLE, order, axis=0)
    root = np.linalg.cholesky(gram).T
    distance = np.linalg.norm(root @ (solution - least_squares))
    contour = least_squares[:, None] + distance * np.linalg.solve(root, _CIRCLE)

    plane = _build_plane(text, "ball", (-1.3, 2.9), 2.1)
    label = text(f"ball.{settings.norm}")
    outline = plane.add_line(ball[0], ball[1], label, palette.GREEN, at=0.2, side="below")
    outline.trace |= {"fill": "toself", "fillcolor": f"{palette.GREEN}26"}
    plane.add_line(contour[0], contour[1], text("ball.contour"), palette.ORANGE, at=0.7)
    plane.add_marker(settings.ols1, settings.ols2, "LS", palette.ORANGE).given = True
    plane.add_marker(solution[0], solution[1], name, palette.INK, side="below")

    y = Axis(text("axis.coefficient"), -round_up(max(0.5, -path.min())), 2.2)
    chart = Chart(text, "ball_path", Axis(text("axis.lam"), 0, _LAM.high), y)
    chart.add_vline(settings.lam, f"λ = {format_number(settings.lam)}")
    for values, label, colour in zip(
        path.T, ("θ₁", "θ₂"), (palette.BLUE, palette.RED), strict=True
    ):
        chart.add_line(lambdas[:-1], values[:-1], label, colour, at=0.1)
        chart.add_marker(settings.lam, values[-1], colour=colour)
    first, second = (format_number(value, 3) for value in solution.round(12))
    readout = text("ball.readout", name=name, first=first, second=second)
    zero_count = np.sum(solution.round(12) == 0)
    return Scene([plane, chart], f"{readout} {text(f'ball.zeros{zero_count}')}")


def build_zeros(settings: ZerosSettings, text: Text) -> Scene:
    lam, rho = settings.lam, settings.rho
    covariance = np.linalg.inv(_make_gram_matrix(rho)) / _OBSERVATION_COUNT
    normals = np.random.default_rng(settings.seed).normal(size=(_SAMPLE_COUNT, 2))
    least_squares = [1, 0] + normals @ np.linalg.cholesky(covariance).T
    solutions = solve_two_column_lasso(least_squares, rho, lam)
    is_zero = solutions[:, 1] == 0

    limit = 1.1 if abs(rho) <= 0.7 else 1.8  # 3.9 standard deviations or more
    before, after = (
        _build_plane(text, name, (1 - limit, 1 + limit), limit) for name in ("zeros", "solutions")
    )
    # By the KKT conditions, the region's boundary bends at λΣ̂⁻¹(±1, ±1).
    corners_x, corners_y = [-lam / (1 - rho), lam / (1 + rho)], [lam / (1 - rho), lam / (1 + rho)]
    x = np.sort([-11, 11, *corners_x, *np.negative(corners_x)])
    upper, lower = np.interp(x, corners_x, corners_y), -np.interp(-x, corners_x, corners_y)
    before.add_band(x, lower, upper, palette.GREEN)
    for chart, points in ((before, least_squares), (after, solutions)):
        for mask, key, colour in (
            (is_zero, "zero", palette.GREEN),
            (~is_zero, "nonzero", palette.RED),
        ):
            first, second = np.where(mask, points.T, np.nan)
            chart.add_points(first, second, text(f"zeros.{key}"), colour, "draw", size=4, at=None)
        chart.add_marker(1, 0, "θ*", palette.INK, symbol="diamond").given = True
    share, error = estimate(is_zero)
    readout = text(
        "zeros.readout",
        count=is_zero.sum(),
        total=_SAMPLE_COUNT,
        percent=100 * share,
        error=format_number(100 * error, 2),
        average=format_number(solutions[:, 0].mean(), 3),
    )
    return Scene([before, after], readout)


BALL = View(
    "ball",
    BallSettings,
    build_ball,
    code="""
        gram, least_squares = np.array([[1, rho], [rho, 1]]), np.array([ols1, ols2])
        X = np.sqrt(2) * np.linalg.cholesky(gram).T  # n = 2, and XᵀX/n is gram
        ridge = np.linalg.solve(gram + lam * np.eye(2), gram @ least_squares)
        lasso = riskcore.lasso_path(X, X @ least_squares, [lam]).coefficients(0)[0]
    """,
)
ZEROS = View(
    "zeros",
    ZerosSettings,
    build_zeros,
    is_pinnable=False,
    code="""
        gram = np.array([[1, rho], [rho, 1]])
        X = np.sqrt(2) * np.linalg.cholesky(gram).T  # any X with this XᵀX/n gives the same lasso
        normals = np.random.default_rng(seed).normal(size=(400, 2))
        least_squares = [1, 0] + normals @ np.linalg.cholesky(np.linalg.inv(gram) / 25).T
        lasso = riskcore.lasso_path(X, least_squares @ X.T, [lam]).sparse.toarray()
    """,
)
