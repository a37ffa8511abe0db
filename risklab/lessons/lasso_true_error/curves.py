"""The lasso's error by state evolution: against λ beside simulations, and as a surface."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import riskcore
from riskcore.simulation import Result, Study
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Surface, make_log_grid, palette, round_up
from risklab.lessons.lasso_fast_rate.formulas import COEFFICIENT
from risklab.lessons.lasso_true_error.studies import RandomDesignLasso
from risklab.model import params
from risklab.model.controls import Choice, Number, Preset, mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.params import get_lambda_star
from risklab.model.settings import Settings
from risklab.text import Text, format_number

SIMULATED_MULTIPLES = 2.0 ** (np.arange(-8, 4) / 2)  # of λ*
MULTIPLE = Number("multiple", 0.01, 4.0, default=1.0)
N = replace(params.N, low=20, high=1000, default=100)


@dataclass(frozen=True)
class SparseProblem:
    """θ* has `s` entries equal to `coefficient`. `n` and `s` may be arrays."""

    n: ArrayLike
    d: int
    s: ArrayLike
    coefficient: float
    sigma: float

    def with_setting(self, key: str, value: Any) -> SparseProblem:
        return replace(self, **{key: value})

    def approximate(self, lam: ArrayLike) -> riskcore.LassoAsymptotics:
        counts = np.stack([self.s, np.subtract(self.d, self.s)], axis=-1)
        theta = [self.coefficient, 0]
        return riskcore.compute_lasso_asymptotics(self.n, theta, lam, self.sigma, counts=counts)


@lru_cache(maxsize=1024)
def _find_best_lambda(problem: SparseProblem) -> float:
    """Find the λ in the slider's range that minimises the approximate MSE, on nested grids."""
    low, high = params.LAM.low, params.LAM.high
    for _ in range(2):
        grid = make_log_grid(low, high, 121)
        index = int(problem.approximate(grid).mse.argmin())
        low, high = grid[max(index - 1, 0)], grid[min(index + 1, len(grid) - 1)]
    return float(grid[index])


class _ProblemSettings(Settings):
    n = N
    s = replace(params.S, high=100)
    d = replace(params.D, low=20, high=1000)
    coefficient = mark_advanced(COEFFICIENT)
    sigma = mark_advanced(params.SIGMA)
    delta = mark_advanced(params.DELTA)

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.s = min(self.s, self.d)

    @property
    def problem(self) -> SparseProblem:
        return SparseProblem(self.n, self.d, self.s, self.coefficient, self.sigma)


class _LambdaControl(Settings):
    lam = replace(
        params.LAM,
        presets=(
            Preset("best", lambda settings: _find_best_lambda(settings.problem)),
            *params.LAM.presets,
        ),
    )


# Controls are listed in reverse order of the bases.
class ErrorSettings(_ProblemSettings, _LambdaControl):
    seed = params.SEED
    replicates = mark_advanced(replace(params.REPLICATES, low=20, high=400, default=60))


class _SurfaceControls(Settings):
    multiple = MULTIPLE
    over = Choice("over", ("s", "n"), default="s")


class SurfaceSettings(_ProblemSettings, _SurfaceControls):
    d = mark_advanced(_ProblemSettings.d)
    contour = params.CONTOUR


def list_error_studies(settings: ErrorSettings) -> list[Study]:
    lambdas = tuple((SIMULATED_MULTIPLES * get_lambda_star(settings)).tolist())
    keys = ("n", "d", "s", "coefficient", "sigma", "replicates", "seed")
    return [RandomDesignLasso(lambdas=lambdas, **{key: getattr(settings, key) for key in keys})]


def _add_bounds(chart: Chart, settings: ErrorSettings, text: Text) -> None:
    lambda_star = get_lambda_star(settings)
    lambdas = make_log_grid(lambda_star, chart.x.high, 20)
    slow = riskcore.slow_rate_bound(lambdas, settings.s * settings.coefficient)
    chart.add_line(lambdas, slow, text("error.slow"), palette.SLOW, "bound", at=0, given=True)
    # κ ≤ 1 for columns of norm √n, so the fast bound of every design is at least this.
    lambdas = make_log_grid(2 * lambda_star, chart.x.high, 20)
    fast = riskcore.fast_rate_bound(lambdas, settings.s, 1)
    chart.add_line(lambdas, fast, text("error.fast"), palette.FAST, "invalid", at=0.85, given=True)


def build_error(settings: ErrorSettings, text: Text, result: Result | None) -> Scene:
    lambda_star, lam = get_lambda_star(settings), settings.lam
    best_lambda = _find_best_lambda(settings.problem)
    quoted = [lam, best_lambda, lambda_star / 16, 3 * lambda_star]
    x_axis = Axis.span_decades(text("axis.lam"), min(quoted), max(quoted))
    lambdas = make_log_grid(x_axis.low, x_axis.high, 121)
    approximation = settings.problem.approximate(np.r_[lambdas, best_lambda, lam])
    mse, size = approximation.mse, approximation.support_size
    bound_top = 12 * settings.s * lambda_star * max(settings.coefficient, 3 * lambda_star)
    y_axis = Axis.span_decades(text("axis.mse"), 0.8 * mse.min(), max(mse.max(), bound_top))
    errors = Chart(text, "error", x_axis, y_axis)
    y_axis = Axis(text("support.y"), 0, 1.1 * round_up(min(settings.n, settings.d)))
    sizes = Chart(text, "support", x_axis, y_axis)
    _add_bounds(errors, settings, text)
    sizes.add_hline(settings.s, f"s = {settings.s}", at=0)
    for chart, name, values in ((errors, "mse", mse), (sizes, "size", size)):
        is_labelled = chart is sizes
        chart.add_vline(lambda_star, "λ*", at=0.93 if is_labelled else 0.0)
        label, at = text("approximation"), 0.1 if is_labelled else None
        chart.add_line(lambdas, values[:-2], label, palette.INK, "approximation", at=at)
        if result:
            (mean, error), simulated = result.mean(name), lambda_star * SIMULATED_MULTIPLES
            label, at = text("simulated"), 0.3 if is_labelled else None
            chart.add_points(
                simulated, mean, label, palette.TRUTH, error=error, at=at, side="below"
            )
        label = "" if is_labelled else text("error.best")
        chart.add_marker(
            best_lambda,
            values[-2],
            label,
            palette.PURPLE,
            "approximation",
            side="below",
            symbol="diamond",
        )
        chart.add_marker(lam, values[-1], kind="approximation")
    is_best = mse[-1] < 1.005 * mse[-2]
    readout = text(
        "error.readout",
        lam=format_number(lam, 3),
        mse=format_number(mse[-1], 3),
        size=f"{size[-1]:.1f}",
    )
    comparison = text(
        "error.at_best" if is_best else "error.above_best",
        ratio=format_number(mse[-1] / mse[-2], 3),
        best=format_number(mse[-2], 3),
        lam=format_number(best_lambda, 3),
        multiple=format_number(best_lambda / lambda_star, 2),
    )
    return Scene([errors, sizes], f"{readout} {comparison}")


@lru_cache(maxsize=64)
def _get_mesh(problem: SparseProblem, delta: float, over: str) -> tuple[FloatArray, ...]:
    """Return the grids of λ/λ* and of the setting `over`, and the MSE on them."""
    multiples = make_log_grid(MULTIPLE.low, MULTIPLE.high, 41)
    y = make_log_grid(*((1, min(problem.d, 100)) if over == "s" else (N.low, N.high)), 21)
    problem = problem.with_setting(over, y[:, None])
    lambda_stars = riskcore.lasso_lambda(problem.n, problem.d, problem.sigma, delta)
    return multiples, y, problem.approximate(multiples * lambda_stars).mse


def _find_row_minima(multiples: FloatArray, mesh: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the minimiser of each row, refined by a parabola in log λ, and the row's minimum."""
    columns = mesh.argmin(axis=1).clip(1, len(multiples) - 2)
    left, middle, right = (mesh[np.arange(len(mesh)), columns + offset] for offset in (-1, 0, 1))
    shift = (left - right) / np.maximum(2 * (left - 2 * middle + right), 1e-100)
    step = multiples[1] / multiples[0]
    return multiples[columns] * step ** shift.clip(-1, 1), mesh.min(axis=1)


def build_surface(settings: SurfaceSettings, text: Text) -> Scene:
    over = settings.over
    # The mesh does not depend on the setting `over`, so a drag of that slider reuses it.
    multiples, y, mesh = _get_mesh(settings.problem.with_setting(over, 0), settings.delta, over)
    mse = float(settings.problem.approximate(settings.multiple * get_lambda_star(settings)).mse)
    figure = Surface(
        text,
        "surface",
        Axis("λ / λ*", MULTIPLE.low, MULTIPLE.high, log=True),
        Axis(text(f"axis.{over}"), float(y[0]), float(y[-1]), log=True),
        Axis.span_decades(text("surface.z"), min(mesh.min(), mse), max(mesh.max(), mse)),
        contour=settings.contour,
        eye=(-0.75, -1.75 if over == "s" else 1.75, 0.9),
    )
    figure.add_mesh(multiples, y, mesh, text("approximation"), "approximation")
    best_multiples, minima = _find_row_minima(multiples, mesh)
    figure.add_line(best_multiples, y, minima, text("error.best"), "approximation")
    figure.add_marker(settings.multiple, getattr(settings, over), mse, "", "approximation")
    best_lambda = _find_best_lambda(settings.problem)
    readout = text(
        "surface.readout",
        n=settings.n,
        s=settings.s,
        multiple=settings.multiple,
        mse=format_number(mse, 3),
        best_multiple=format_number(best_lambda / get_lambda_star(settings), 2),
        best=format_number(settings.problem.approximate(best_lambda).mse, 3),
    )
    return Scene([figure], readout)


ERROR = View(
    "error",
    ErrorSettings,
    build_error,
    list_studies=list_error_studies,
    code="""
        theta = coefficient * (np.arange(d) < s)
        result = riskcore.compute_lasso_asymptotics(n, theta, lam, sigma)
        mse, support_size = result.mse, result.support_size
    """,
)
SURFACE = View(
    "surface",
    SurfaceSettings,
    build_surface,
    is_pinnable=False,
    code="""
        theta = coefficient * (np.arange(d) < s)
        lam = multiple * riskcore.lasso_lambda(n, d, sigma, delta)
        mse = riskcore.compute_lasso_asymptotics(n, theta, lam, sigma).mse
    """,
)
