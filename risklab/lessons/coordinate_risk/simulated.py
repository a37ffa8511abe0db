"""The simulated coordinate risk, for noise that need not be Gaussian."""

from dataclasses import replace

import numpy as np

import riskcore
from riskcore.simulation import SUB_GAUSSIAN, Result, Study, estimate
from riskcore.simulation.orthogonal import ColumnNoise, threshold_loss
from risklab.figures import Chart, palette
from risklab.lessons.coordinate_risk.curves import SIGNALS, make_axes
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number


class SimulatedSettings(Settings):
    penalty = replace(params.PENALTY, presets=(params.AIC, params.RIC, params.BEST))
    noise = params.NOISE
    n = replace(params.N, low=1, high=1000, default=4)
    seed = params.SEED
    p = mark_advanced(params.P)
    replicates = mark_advanced(replace(params.REPLICATES, high=10_000, default=4000))


def list_noise_studies(settings: SimulatedSettings) -> list[Study]:
    n, replicates = settings.n, settings.replicates
    return [ColumnNoise(n=n, noise=settings.noise, replicates=replicates, seed=settings.seed)]


def build_simulated(settings: SimulatedSettings, text: Text, result: Result | None) -> Scene:
    penalty = settings.penalty
    signals = np.arange(0, make_axes(text, penalty)[0].high + 0.01, 0.25)
    risks, errors = np.zeros((2, len(signals)))
    if result:
        z = result.draws["z"]  # one w at a time stays within the processor's cache
        risks, errors = np.transpose([estimate(threshold_loss(w, z, penalty)) for w in signals])
    chart = Chart(text, "simulated", *make_axes(text, penalty, height=risks.max()))
    exact = riskcore.coordinate_risk(SIGNALS, penalty)
    chart.add_line(SIGNALS, exact, text("simulated.exact"), palette.BLUE, given=True)
    notices = [] if settings.noise in SUB_GAUSSIAN else [text("simulated.heavy_tails")]
    if result is None:
        return Scene([chart], text("stage.waiting"), notices)
    label = text(f"choice.noise.{settings.noise}")
    chart.add_points(signals, risks, label, palette.RED, error=errors, side="below")
    gaps = np.abs(risks - riskcore.coordinate_risk(signals, penalty)).round(9)
    index = gaps.argmax()
    readout = text(
        "simulated.readout",
        replicates=result.replicates,
        n=settings.n,
        gap=format_number(gaps[index], 2),
        w=signals[index],
        error=format_number(round(errors[index], 9), 2),
    )
    return Scene([chart], readout, notices)


SIMULATED = View(
    "simulated",
    SimulatedSettings,
    build_simulated,
    list_studies=list_noise_studies,
    code="""
        from riskcore.simulation import estimate
        from riskcore.simulation.orthogonal import ColumnNoise, threshold_loss

        study = ColumnNoise(n=n, noise=noise, replicates=replicates, seed=seed)
        z = study.run().draws["z"][:, None]
        risk, error = estimate(threshold_loss(np.arange(0, 6.1, 0.25), z, penalty))
    """,
)
