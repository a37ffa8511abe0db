"""Simulated errors beside their bounds as n grows. The bounds use only proven constants."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

import riskcore
from riskcore.simulation import SUB_GAUSSIAN, Result, Study, estimate
from riskcore.simulation.lasso import LassoErrors
from riskcore.simulation.rates import fit_log_log_slope
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Kind, palette
from risklab.lessons.lasso_fast_rate.formulas import COEFFICIENT, compute_least_squares_mse
from risklab.lessons.shared import curvature
from risklab.lessons.shared.assumptions import list_noise_notices
from risklab.lessons.shared.curvature import (
    CurvatureBounds,
    format_bound,
    insert_sorted,
    mask_zero_curvature,
)
from risklab.model import params
from risklab.model.controls import Number, mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

N = replace(params.N, low=50, high=10_000, default=5000)
SAMPLE_SIZES = (50, 100, 140, 200, 300, 500, 1000, 2000, 5000, 10_000)
MIN_FITTED_SIZE = 1000
MULTIPLE = Number("multiple", 0.5, 4.0, default=2.0, step=0.25)
MULTIPLES: tuple[float, ...] = tuple(MULTIPLE.make_grid(15).tolist())


class ProblemSettings(Settings):
    """The design, θ* and the noise of a simulation."""

    d = curvature.D
    s = curvature.S
    seed = params.SEED
    rho = mark_advanced(curvature.RHO)
    design = mark_advanced(curvature.DESIGN)
    noise = mark_advanced(params.NOISE)
    sigma = mark_advanced(params.SIGMA)
    delta = mark_advanced(params.DELTA)
    coefficient = mark_advanced(COEFFICIENT)

    def make_error_study(self, n: int, lambdas: Sequence[float], replicates: int) -> LassoErrors:
        keys = ProblemSettings.controls.keys() - {"delta"}
        fields = {key: getattr(self, key) for key in keys}
        return LassoErrors(n=n, lambdas=tuple(lambdas), replicates=replicates, **fields)


class _SweepControls(Settings):
    n = N
    multiple = MULTIPLE


# Controls are listed in reverse order of the bases.
class SweepSettings(ProblemSettings, _SweepControls):
    replicates = mark_advanced(replace(params.REPLICATES, low=20, high=400, default=40))


def list_sweep_studies(settings: SweepSettings) -> list[Study]:
    """List, for each n, the bracket and the errors of the same design."""
    multiples = insert_sorted(MULTIPLES, settings.multiple)
    studies: list[Study] = []
    for n in insert_sorted(SAMPLE_SIZES, settings.n):
        lambdas = [multiple * params.get_lambda_star(settings, n) for multiple in multiples]
        studies.append(curvature.make_bracket_study(settings, n, settings.rho))
        studies.append(settings.make_error_study(n, lambdas, settings.replicates))
    return studies


def format_estimate(value: float, error: float) -> str:
    """Round both to the first digit of `error`, which is 0 if θ̂ = 0 in every replicate."""
    if error <= 1e-10 * abs(value):
        return format_number(value, 3)
    decimals = max(0, -int(np.floor(np.log10(error))))
    return f"{value:z.{decimals}f} ± {error:.{decimals}f}".replace("-", "−")


@dataclass
class Sweep:
    """One error measure against n, NaN where pending. `index` is the point in the readout."""

    sizes: FloatArray
    lambdas: FloatArray
    bounds: CurvatureBounds
    mean: FloatArray
    error: FloatArray
    index: int | None

    @classmethod
    def from_results(
        cls, settings: SweepSettings, measure: str, results: Sequence[Result | None]
    ) -> Sweep:
        sizes = np.array(insert_sorted(SAMPLE_SIZES, settings.n))
        bounds = CurvatureBounds.from_results(results[::2])
        column = insert_sorted(MULTIPLES, settings.multiple).index(settings.multiple)
        mean, error = np.transpose(
            [
                estimate(result.draws[measure][:, column]) if result else (np.nan, np.nan)
                for result in results[1::2]
            ]
        )
        lambda_stars = riskcore.lasso_lambda(sizes, settings.d, settings.sigma, settings.delta)
        values = mean + error + bounds.kappa_lower
        index = curvature.find_nearest_result(np.log(sizes), np.log(settings.n), values)
        return cls(sizes, settings.multiple * lambda_stars, bounds, mean, error, index)

    def format_label(self, text: Text, key: str, values: FloatArray) -> str:
        """Return a series' label, with its slope once every fitted size has a value."""
        is_fitted = np.isin(self.sizes, SAMPLE_SIZES) & (self.sizes >= MIN_FITTED_SIZE)
        if np.isnan(values[is_fitted]).any():
            return text(key)
        slope, _ = fit_log_log_slope(self.sizes[is_fitted], values[is_fitted])
        return text("with_slope", name=text(key), slope=f"{slope:z.2f}".replace("-", "−"))

    def make_axes(self, text: Text, y_title: str, *curves: FloatArray) -> tuple[Axis, Axis]:
        """Return axes that contain every curve."""
        values = np.concatenate([self.mean, *curves])
        x_axis = Axis(text("axis.n"), 0.9 * N.low, 1.1 * N.high, log=True)
        return x_axis, Axis.span_decades(y_title, np.nanmin(values) / 2, 2 * np.nanmax(values))

    def approximate(self, settings: SweepSettings) -> riskcore.LassoAsymptotics:
        theta, counts = [settings.coefficient, 0], [settings.s, settings.d - settings.s]
        return riskcore.compute_lasso_asymptotics(
            self.sizes, theta, self.lambdas, settings.sigma, counts=counts
        )

    def add_errors(
        self, chart: Chart, settings: SweepSettings, text: Text, approximation: FloatArray
    ) -> None:
        """Add the simulation, and `approximation` if the columns are independent."""
        values = approximation if settings.rho == 0 else np.nan
        label = text("approximation")
        chart.add_line(self.sizes, values, label, palette.INK, "approximation", at=None)
        label = self.format_label(text, "truth", self.mean)
        chart.add_points(self.sizes, self.mean, label, palette.TRUTH, error=self.error, at=0.62)
        chart.add_vline(settings.n, f"n = {format_number(settings.n)}", at=0.92)

    def format_mean(self, text: Text, key: str, index: int) -> str:
        mean = format_estimate(self.mean[index], self.error[index])
        return text(key, n=self.sizes[index], truth=mean)


def _get_kind(settings: SweepSettings, multiple: int) -> Kind:
    is_valid = settings.multiple >= multiple and settings.noise in SUB_GAUSSIAN
    return "bound" if is_valid else "invalid"


def _list_notices(settings: SweepSettings, text: Text) -> list[str]:
    notices = [text("small_multiple", multiple=settings.multiple)] * (settings.multiple < 2)
    notices += list_noise_notices(settings.noise, text)
    return notices + curvature.list_certificate_notices(settings.s, text)


def build_rates(settings: SweepSettings, text: Text, *results: Result | None) -> Scene:
    sweep, notices = Sweep.from_results(settings, "mse", results), _list_notices(settings, text)
    phi2 = mask_zero_curvature(sweep.bounds.phi2_lower)
    slow = riskcore.slow_rate_bound(sweep.lambdas, settings.s * settings.coefficient)
    fast = riskcore.fast_rate_bound(sweep.lambdas, settings.s, 1) / phi2
    least_squares = compute_least_squares_mse(sweep.sizes, settings.d, settings.sigma)
    axes = sweep.make_axes(text, text("axis.mse"), slow, fast, least_squares)
    chart = Chart(text, "rates", *axes)
    label = text("least_squares")
    chart.add_line(sweep.sizes, least_squares, label, palette.GREY, at=0.1, side="below")
    label, kind = sweep.format_label(text, "bound.slow", slow), _get_kind(settings, 1)
    chart.add_line(sweep.sizes, slow, label, palette.SLOW, kind, at=0.7, given=True)
    label = sweep.format_label(text, "bound.fast", fast)
    chart.add_line(sweep.sizes, fast, label, palette.FAST, _get_kind(settings, 2), at=0.2)
    sweep.add_errors(chart, settings, text, sweep.approximate(settings).mse)
    if (index := sweep.index) is None:
        return Scene([chart], text("stage.waiting"), notices)
    sentences = [
        sweep.format_mean(text, "rates.truth", index),
        text("rates.least_squares", mse=format_number(least_squares[index], 3)),
    ]
    if _get_kind(settings, 1) == "bound":
        sentences.append(text("rates.slow", bound=format_bound(slow[index], is_upper=True)))
    if _get_kind(settings, 2) == "bound" and np.isnan(fast[index]):
        sentences.append(text("rates.no_constant"))
    elif _get_kind(settings, 2) == "bound":
        sentences.append(
            text(
                "rates.wins" if fast[index] < slow[index] else "rates.loses",
                phi2=format_bound(phi2[index], is_upper=False),
                bound=format_bound(fast[index], is_upper=True),
            )
        )
    return Scene([chart], " ".join(sentences), notices)


def build_parameter(settings: SweepSettings, text: Text, *results: Result | None) -> Scene:
    sweep, notices = Sweep.from_results(settings, "l2", results), _list_notices(settings, text)
    kappa, kind = mask_zero_curvature(sweep.bounds.kappa_lower), _get_kind(settings, 2)
    bound = riskcore.parameter_error_bound(sweep.lambdas, settings.s, 1) / kappa
    theta_norm = np.sqrt([settings.s]) * settings.coefficient
    chart = Chart(text, "parameter", *sweep.make_axes(text, text("parameter.y"), bound, theta_norm))
    chart.add_hline(theta_norm[0], text("parameter.zero"), at=0.35)
    label = sweep.format_label(text, "parameter.bound", bound)
    chart.add_line(sweep.sizes, bound, label, palette.FAST, kind, at=0.45)
    sweep.add_errors(chart, settings, text, np.sqrt(sweep.approximate(settings).parameter_error))
    if (index := sweep.index) is None:
        return Scene([chart], text("stage.waiting"), notices)
    readout = sweep.format_mean(text, "parameter.truth", index)
    if kind == "bound" and np.isnan(bound[index]):
        readout += " " + text("parameter.no_constant")
    elif kind == "bound":
        readout += " " + text(
            "parameter.readout",
            kappa=format_bound(kappa[index], is_upper=False),
            bound=format_bound(bound[index], is_upper=True),
        )
    return Scene([chart], readout, notices)


_CODE = """
    from riskcore.simulation.lasso import LassoErrors

    star = riskcore.lasso_lambda(n, d, sigma, delta)
    lam, lambdas = multiple * star, np.union1d(np.linspace(0.5, 4, 15), multiple) * star
    study = LassoErrors(
        n=n, d=d, s=s, lambdas=tuple(lambdas), design=design, rho=rho, coefficient=coefficient,
        sigma=sigma, noise=noise, replicates=replicates, seed=seed,
    )
    mean = study.run().mean("{measure}").value[lambdas == lam]
    {constant} = riskcore.{solver}(study.problem().X, np.arange(s)).lower
    both = np.r_[mean, riskcore.{formula}(lam, s, {constant}) if {constant} else np.inf]
"""

RATES = View(
    "rates",
    SweepSettings,
    build_rates,
    list_studies=list_sweep_studies,
    code=_CODE.format(
        measure="mse", constant="phi2", solver="compatibility_constant", formula="fast_rate_bound"
    ),
)
PARAMETER = View(
    "parameter",
    SweepSettings,
    build_parameter,
    list_studies=list_sweep_studies,
    code=_CODE.format(
        measure="l2",
        constant="kappa",
        solver="restricted_eigenvalue",
        formula="parameter_error_bound",
    ),
)
