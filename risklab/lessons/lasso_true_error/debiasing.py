"""The lasso as soft thresholding of a debiased estimate, whose error is nearly Gaussian."""

from dataclasses import replace

import numpy as np

import riskcore
from riskcore.simulation import Result, Study
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.lasso_true_error.curves import SparseProblem
from risklab.lessons.lasso_true_error.studies import RandomDesignLasso
from risklab.model import params
from risklab.model.controls import Number, Switch, mark_advanced
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

LAM = Number("lam", 0.02, 0.6, default=0.06, step=0.02, snaps_to_step=True)
LAMBDAS: tuple[float, ...] = tuple(LAM.make_grid(30).round(2).tolist())
_BIN_EDGES = np.linspace(-4, 4, 33)


class DebiasedSettings(Settings):
    lam = LAM
    corrected = Switch("corrected", default=True)
    n = replace(params.N, low=100, high=1000, default=400)
    s = replace(params.S, high=100, default=40)
    seed = params.SEED
    d = mark_advanced(replace(params.D, low=200, high=1000, default=800))


def list_debiased_studies(settings: DebiasedSettings) -> list[Study]:
    fields = {key: getattr(settings, key) for key in ("n", "d", "s", "seed")}
    return [RandomDesignLasso(lambdas=LAMBDAS, keeps_coordinates=True, replicates=1, **fields)]


def build_debiased(settings: DebiasedSettings, text: Text, result: Result | None) -> Scene | None:
    if result is None:
        return None
    lam, index = settings.lam, LAMBDAS.index(settings.lam)
    estimate, correlation = (result.draws[name][0, index] for name in ("estimate", "correlation"))
    is_active, is_true = estimate != 0, np.arange(settings.d) < settings.s
    size = int(is_active.sum())
    is_saturated = size >= settings.n
    scale = settings.n / (settings.n - size) if settings.corrected and not is_saturated else 1.0
    debiased, threshold = estimate + scale * correlation, scale * lam
    problem = SparseProblem(settings.n, settings.d, settings.s, 1, 1)
    tau = float(problem.approximate(lam).effective_noise)

    extent = float(np.ceil(2 * np.abs(debiased).max()) / 2)
    low = -float(np.ceil(2 * -debiased.min()) / 2)
    axes = Axis(text("rule.x"), low, extent), Axis(text("rule.y"), low, extent)
    rule = Chart(text, "rule", *axes)
    x = np.r_[-extent, -threshold, np.linspace(threshold, max(extent, threshold), 20)]
    with rule.highlight_at(4):
        curve = riskcore.apply_threshold_rule(x, threshold, "soft")
        rule.add_line(x, curve, text("rule.soft"), palette.SOFT, at=0.85, weight=0.5, given=True)
    for name, mask, colour, step_number in (
        ("active", is_active, palette.TRUTH, 2),
        ("inactive", ~is_active, palette.PURPLE, 3),
    ):
        with rule.highlight_at(1, step_number, 4):
            label = text(f"rule.{name}")
            rule.add_points(
                debiased[mask], estimate[mask], label, colour, "draw", size=6, at=0.6, side="below"
            )

    errors = (debiased - is_true) / tau
    top = np.histogram(errors, _BIN_EDGES)[0].max() / (settings.d * np.diff(_BIN_EDGES)[0])
    y_axis = Axis(text("axis.density"), 0, round_up(max(0.6, 1.1 * top)))
    histogram = Chart(text, "debiased", Axis(text("debiased.x"), -4, 4), y_axis)
    histogram.add_histogram(errors, _BIN_EDGES, text("simulated"), palette.TRUTH)
    x = np.linspace(-4, 4, 81)
    density = np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)
    histogram.add_line(x, density, "N(0, 1)", palette.INK, "approximation", at=0.68, given=True)

    magnitudes = np.abs(debiased)
    thresholded = riskcore.apply_threshold_rule(debiased, threshold, "soft")
    steps = [
        ProofStep(np.abs(correlation).max(), "≤", lam),
        ProofStep(magnitudes[is_active].min(), ">", threshold) if size else None,
        ProofStep(magnitudes[~is_active].max(initial=0), "≤", threshold),
        ProofStep(np.abs(thresholded).sum(), "=", np.abs(estimate).sum()),
    ]
    readout = text(
        "debiased.readout",
        size=size,
        scale=format_number(scale, 3),
        spread=format_number(tau * np.sqrt(np.mean(errors**2)), 3),
        tau=format_number(tau, 3),
    )
    notices = [text("debiased.saturated")] * (settings.corrected and is_saturated)
    return Scene([rule, histogram], readout, notices, steps)


DEBIASED = View(
    "debiased",
    DebiasedSettings,
    build_debiased,
    list_studies=list_debiased_studies,
    code="""
        rng, theta = np.random.default_rng([seed, 1, 0]), 1.0 * (np.arange(d) < s)
        tau = riskcore.compute_lasso_asymptotics(n, theta, lam).effective_noise
        X = rng.standard_normal((n, d))
        X /= np.sqrt(np.mean(X**2, axis=0))
        y = X @ theta + rng.standard_normal(n)
        estimate = riskcore.lasso_path(X, y, [lam]).coefficients()[0]
        divisor = n - corrected * np.count_nonzero(estimate) % n
        debiased = estimate + X.T @ (y - X @ estimate) / divisor
        largest = debiased.max()
    """,
    exported_keys=("lam", "corrected"),
)
