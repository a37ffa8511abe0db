"""The range of λ that the simulated views cover: its axes, and the lasso fits along it."""

from dataclasses import replace

import riskcore
from riskcore.simulation import Study
from riskcore.simulation.lasso import LassoErrors
from risklab.figures import Axis, Chart
from risklab.lessons.shared.assumptions import list_design_notices, list_design_studies
from risklab.lessons.shared.lasso import list_sparsity_notices
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.params import get_lambda_star
from risklab.model.settings import Settings
from risklab.text import Text, format_number

N = replace(params.N, default=100)
SIMULATED_N = replace(N, low=10, high=500)


class FitSettings(Settings):
    lam = params.LAM
    n = SIMULATED_N
    s = replace(params.S, high=100)
    seed = params.SEED
    d = mark_advanced(replace(params.D, high=500))
    sigma = mark_advanced(params.SIGMA)
    delta = mark_advanced(params.DELTA)
    design = mark_advanced(params.DESIGN)
    rho = mark_advanced(params.RHO)
    noise = mark_advanced(params.NOISE)


def build_lambda_axis(settings: FitSettings, title: str = "") -> Axis:
    """Span the current λ, and the path from a dense fit to 0, which it reaches by λ = s + λ₀."""
    lambda_star = get_lambda_star(settings)
    high = min(max(4 * lambda_star, settings.s + lambda_star, settings.lam), params.LAM.high)
    return Axis.span_decades(title, min(lambda_star / 20, settings.lam), high)


def build_mse_axis(settings: FitSettings, title: str, *quoted_values: float) -> Axis:
    """Span the bound along the λ axis, the oracle's error σ²s/n, and `quoted_values`."""
    x, n, s = build_lambda_axis(settings), settings.n, settings.s
    low, high = riskcore.slow_rate_bound([x.low, x.high], s)
    oracle_error = float(riskcore.least_squares_risk(min(s, n), n, settings.sigma))
    values = (low, high, oracle_error, s, *quoted_values)
    return Axis.span_decades(title, min(values), 1.5 * max(values))


def add_lambda_line(chart: Chart, lam: float, at: float = 0.93) -> None:
    chart.add_vline(lam, f"λ = {format_number(lam, 3)}", at=at)


def list_lambdas(settings: FitSettings) -> tuple[float, ...]:
    """Return the current λ, and each value on the λ axis that the slider or a preset can set.

    A drag within the axis then needs no new fits, and no displayed value is interpolated.
    """
    x, lambda_star = build_lambda_axis(settings), get_lambda_star(settings)
    stops = (stop for stop in params.LAM.stops if x.low <= stop <= x.high)
    return tuple(sorted({*stops, lambda_star, 2 * lambda_star, settings.lam}))


def list_infeasibility_notices(settings: FitSettings, text: Text) -> list[str]:
    return list_sparsity_notices(settings.s, settings.d, text) + list_design_notices(settings, text)


def list_fit_studies(
    study_type: type[LassoErrors], settings: FitSettings, replicates: int = 1
) -> list[Study]:
    if settings.s > settings.d:
        return []
    return list_design_studies(
        study_type,
        settings,
        s=settings.s,
        lambdas=list_lambdas(settings),
        sigma=settings.sigma,
        replicates=replicates,
    )
