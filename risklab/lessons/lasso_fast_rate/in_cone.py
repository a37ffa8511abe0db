"""How often λ ≥ 2λ₀ holds, and how often the error lies in the cone."""

from dataclasses import replace

import numpy as np

import riskcore
from riskcore.simulation import SUB_GAUSSIAN, Result, Study, estimate
from risklab.figures import Axis, Chart, Kind, make_log_grid, palette
from risklab.lessons.lasso_fast_rate.formulas import LAM
from risklab.lessons.lasso_fast_rate.sweep import ProblemSettings
from risklab.lessons.shared.assumptions import list_noise_notices
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.params import get_lambda_star
from risklab.model.settings import Settings
from risklab.text import Text, format_number

MULTIPLES = 2.0 ** (np.arange(-20, 9) / 4)  # of λ*, including 1 and 2


class _ConeControls(Settings):
    lam = replace(LAM, low=0.001, high=30)
    n = replace(params.N, low=20, high=5000, default=100)


class ConeSettings(ProblemSettings, _ConeControls):
    replicates = mark_advanced(replace(params.REPLICATES, high=2000, default=500))


def _list_lambda_grids(settings: ConeSettings) -> list[list[float]]:
    """Return the fixed grid, and the current λ if it is outside that grid's range."""
    grid = (get_lambda_star(settings) * MULTIPLES).tolist()
    return [grid] if grid[0] <= settings.lam <= grid[-1] else [grid, [settings.lam]]


def list_cone_studies(settings: ConeSettings) -> list[Study]:
    grids = _list_lambda_grids(settings)
    return [settings.make_error_study(settings.n, grid, settings.replicates) for grid in grids]


def _estimate_proportions(grid: list[float], result: Result) -> np.ndarray:
    """Return the rows λ; P(λ ≥ 2λ₀) and its error; P(Δ in the cone) and its error."""
    draws = result.draws
    hypothesis = estimate(np.array(grid) >= 2 * draws["lambda0"][:, None])
    return np.array([grid, *hypothesis, *estimate(draws["l1_off"] <= 3 * draws["l1_on"])])


def _format_percent(proportion: float, error: float) -> str:
    return f"{100 * proportion:.1f}" + (f" ± {100 * error:.1f}" if error > 0 else "")


def build_cone(settings: ConeSettings, text: Text, *results: Result | None) -> Scene:
    lambda_star, lam = get_lambda_star(settings), settings.lam
    low, high = lambda_star * MULTIPLES[[0, -1]]
    x_axis = Axis.span_decades(text("axis.lam"), min(low, lam / 1.05), max(high, 1.05 * lam))
    chart = Chart(text, "cone", x_axis, Axis(text("cone.y"), -0.04, 1.14))
    chart.add_vline(lambda_star, "λ*", at=0.62)
    chart.add_vline(2 * lambda_star, "2λ*", at=0.62)
    chart.add_vline(lam, "λ", palette.INK, at=0.4)
    grid = np.r_[lambda_star * make_log_grid(1, 4, 161), x_axis.high]
    guarantee = 1 - riskcore.noise_tail_bound(grid / 2, settings.n, settings.d, settings.sigma)
    kind: Kind = "bound" if settings.noise in SUB_GAUSSIAN else "invalid"
    label = text("cone.promise")
    chart.add_line(grid, guarantee, label, palette.FAST, kind, at=1, side="below", given=True)
    notices = list_noise_notices(settings.noise, text)
    if results[0] is None:
        return Scene([chart], text("stage.waiting"), notices)

    pairs = zip(_list_lambda_grids(settings), results, strict=True)
    table = np.hstack([_estimate_proportions(grid, result) for grid, result in pairs if result])
    table = table[:, table[0].argsort()]
    lambdas, rows = table[0], {"inside": table[3:], "assumed": table[1:3]}
    for name, colour, symbol, at in (
        ("inside", palette.TRUTH, "circle", x_axis.to_fraction(lambda_star / 2)),
        ("assumed", palette.PURPLE, "diamond", x_axis.to_fraction(lambda_star / 2)),
    ):
        (mean, error), label = rows[name], text(f"cone.{name}")
        series = chart.add_points(
            lambdas, mean, label, colour, error=error, symbol=symbol, joined=True, at=at
        )
        series.given = name == "assumed"
    index = int(np.abs(np.log(lambdas / lam)).argmin())
    readout = text(
        "cone.readout",
        lam=format_number(lambdas[index], 3),
        replicates=results[0].replicates,
        **{name: _format_percent(*row[:, index]) for name, row in rows.items()},
    )
    return Scene([chart], readout, notices)


CONE = View(
    "cone",
    ConeSettings,
    build_cone,
    list_studies=list_cone_studies,
    code="""
        from riskcore.simulation.lasso import LassoErrors

        lambdas = riskcore.lasso_lambda(n, d, sigma, delta) * 2 ** (np.arange(-20, 9) / 4)
        draws = LassoErrors(
            n=n, d=d, s=s, lambdas=tuple(lambdas), design=design, rho=rho, coefficient=coefficient,
            sigma=sigma, noise=noise, replicates=replicates, seed=seed,
        ).run().draws
        hypothesis = np.mean(lambdas >= 2 * draws["lambda0"][:, None], axis=0)
        in_cone = np.mean(draws["l1_off"] <= 3 * draws["l1_on"], axis=0)
    """,
)
