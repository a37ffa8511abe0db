"""How λ* compares with the noise correlation λ₀ that it must exceed."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

import riskcore
from riskcore.simulation import SUB_GAUSSIAN, Result, Study, estimate
from riskcore.simulation.lasso_slow import NoiseLevel
from risklab.figures import Axis, Chart, Kind, make_log_grid, palette, round_up
from risklab.lessons.lasso_slow_rate.penalties import SIMULATED_N, add_lambda_line
from risklab.lessons.shared.assumptions import (
    build_infeasible_scene,
    list_design_notices,
    list_design_studies,
    list_noise_notices,
)
from risklab.model import params
from risklab.model.controls import Number, mark_advanced
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.params import get_lambda_star
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_BIN_EDGES = 10.0 ** np.linspace(-2, 1.5, 176)  # in units of λ*


class NoiseSettings(Settings):
    lam = params.LAM
    delta = params.DELTA
    d = replace(params.D, high=2000)
    design = params.DESIGN
    seed = params.SEED
    n = mark_advanced(SIMULATED_N)
    sigma = mark_advanced(params.SIGMA)
    rho = mark_advanced(params.RHO)
    noise = mark_advanced(params.NOISE)
    column_norm = mark_advanced(Number("column_norm", 0.5, 3.0, default=1.0, step=0.05))
    replicates = mark_advanced(replace(params.REPLICATES, default=2000))


def list_noise_studies(settings: NoiseSettings) -> list[Study]:
    return list_design_studies(NoiseLevel, settings, replicates=settings.replicates)


def _list_proof_steps(settings: NoiseSettings) -> list[ProofStep | None]:
    unit_variance = settings.sigma**2 / settings.n
    variance = settings.column_norm**2 * unit_variance
    union = 2 * settings.d * float(ndtr(-settings.lam / math.sqrt(variance)))
    bound = 2 * settings.d * math.exp(-(settings.lam**2) / (2 * unit_variance))
    return [
        ProofStep(variance if settings.noise in SUB_GAUSSIAN else math.inf, "≤", unit_variance),
        None,
        ProofStep(union, "≤", bound) if settings.noise == "gaussian" else None,
        ProofStep(bound, "≤", settings.delta),
    ]


def build_noise(settings: NoiseSettings, text: Text, draws: Result | None = None) -> Scene:
    lam, lambda_star = settings.lam, get_lambda_star(settings)
    low, high = (
        min(lambda_star / 3, lam),
        max(1.5 * lambda_star * max(settings.column_norm, 1), lam),
    )
    x = Axis.span_decades(text("axis.level"), low, high)
    # The largest of d Gaussians has a peak density of about 2 log(2d)/e on a natural-log scale.
    y = Axis(text("axis.per_decade"), 0, round_up(2 * math.log(2 * settings.d)))
    histogram = Chart(text, "noise", x, y)
    x = replace(x, title=text("axis.lam"))
    coverage = Chart(text, "coverage", x, Axis("P(λ₀ ≤ λ)", 0, 1.12))
    charts = [histogram, coverage]
    if notices := list_design_notices(settings, text):
        return build_infeasible_scene(charts, text, notices)
    notices = list_noise_notices(settings.noise, text)
    notices += [text("noise.long_columns")] * (settings.column_norm > 1)
    grid = np.r_[x.low, make_log_grid(lambda_star / 3, 1.5 * lambda_star, 100), x.high]
    guaranteed = 1 - riskcore.noise_tail_bound(
        np.r_[grid, lam], settings.n, settings.d, settings.sigma
    )
    kind: Kind = "invalid" if notices else "bound"
    with coverage.highlight_at(3, 4):
        coverage.add_line(
            grid,
            guaranteed[:-1],
            text("coverage.invalid" if notices else "coverage.union"),
            palette.SLOW,
            kind,
            at=x.to_fraction(grid[np.argmax(guaranteed > 0.35)]),
            side="below",
            given=True,
        )
    coverage.add_hline(1 - settings.delta, "1 − δ", at=0)
    add_lambda_line(coverage, lam, at=0.6)
    with histogram.highlight_at(4):
        histogram.add_vline(lambda_star, "λ*", palette.SLOW, "exact")
    add_lambda_line(histogram, lam, at=0.75)
    steps = _list_proof_steps(settings)
    if draws is None:
        return Scene(charts, text("stage.waiting"), notices, steps)

    levels, edges = (
        settings.sigma * settings.column_norm * draws.draws["lambda0"],
        lambda_star * _BIN_EDGES,
    )
    with histogram.highlight_at(1, 2):
        histogram.add_histogram(levels, edges, "λ₀", palette.TRUTH)
    shown = edges[::2][(edges[::2] >= x.low) & (edges[::2] <= x.high)]
    shares = np.sort(levels).searchsorted(shown, side="right") / len(levels)
    errors = np.sqrt(shares * (1 - shares) / (len(levels) - 1))
    share, error = estimate(levels <= lam)
    with coverage.highlight_at(1, 2):
        label = text("coverage.simulated")
        coverage.add_points(shown, shares, label, palette.TRUTH, error=errors, size=6, at=None)
        coverage.add_points(lam, share, label, palette.TRUTH, error=error, size=13, at=None)
    readout = text(
        "noise.readout",
        lam=format_number(lam, 3),
        covered=np.sum(levels <= lam),
        replicates=len(levels),
        percent=100 * share,
        error=format_number(100 * error, 2),
    )
    if not notices:
        # Rounded down, so that it remains a lower bound, and never up to 100.
        percent = min(np.floor(1e4 * guaranteed[-1] + 1e-6) / 100, 99.99)
        readout += " " + text("noise.bounded" if percent else "noise.vacuous", percent=percent)
    return Scene(charts, readout, notices, steps)


NOISE = View(
    "noise",
    NoiseSettings,
    build_noise,
    list_studies=list_noise_studies,
    code="""
        from riskcore.simulation import estimate
        from riskcore.simulation.lasso_slow import NoiseLevel

        study = NoiseLevel(
            n=n, d=d, design=design, rho=rho, noise=noise, replicates=replicates, seed=seed
        )
        guaranteed = 1 - riskcore.noise_tail_bound(lam, n, d, sigma)  # if column_norm ≤ 1
        covered, error = estimate(sigma * column_norm * study.run().draws["lambda0"] <= lam)
    """,
)
