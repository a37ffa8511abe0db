"""Thresholding on one draw, and its loss averaged over draws."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

import riskcore
from riskcore.simulation import SUB_GAUSSIAN, Result, Study
from riskcore.simulation.orthogonal import OrthogonalSelection, threshold_loss
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.selection.statistics import build_statistics_chart
from risklab.lessons.shared.inflation import compute_orthogonal_risk, list_size_notices
from risklab.model import params
from risklab.model.controls import Number, mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

PENALTIES = params.PENALTY.make_grid(151)
SIMULATED_PENALTIES = tuple(range(31))


class SignalSettings(Settings):
    penalty = params.PENALTY
    p = replace(params.P, high=500, default=50)
    j = Number("j", 1, 500, default=6)
    w = replace(params.W, high=8.0, default=3.5, step=0.05)

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.j = min(self.j, self.p)

    @property
    def signals(self) -> FloatArray:
        """w for the p − 1 predictors. The intercept is one of the j true columns."""
        return np.where(np.arange(self.p - 1) < self.j - 1, self.w, 0.0)


class DrawSettings(SignalSettings):
    seed = params.SEED
    n = mark_advanced(params.N)


class RiskSettings(SignalSettings):
    noise = mark_advanced(params.NOISE)
    n = mark_advanced(replace(params.N, high=2000, default=500))
    replicates = mark_advanced(replace(params.REPLICATES, default=500))
    seed = mark_advanced(params.SEED)


def build_draw(settings: DrawSettings, text: Text) -> Scene:
    noise = np.random.default_rng(settings.seed).standard_normal(settings.p)
    signals, z, penalty = settings.signals, noise[1:], settings.penalty
    is_signal, is_kept = signals != 0, (signals + z) ** 2 > penalty
    null_count, intercept_loss = np.sum(~is_signal), noise[0] ** 2
    chart = build_statistics_chart(text, "draw", signals + z, is_signal, is_kept, penalty)
    readout = text(
        "draw.readout",
        kept_signals=np.sum(is_signal & is_kept),
        signals=is_signal.sum(),
        kept_nulls=np.sum(~is_signal & is_kept),
        nulls=null_count,
        loss=format_number(intercept_loss + threshold_loss(signals, z, penalty).sum(), 3),
        oracle=format_number(intercept_loss + np.sum(z[is_signal] ** 2), 3),
        ls=format_number(np.sum(noise**2), 3),
    )
    if null_count:
        probability = 1 - riskcore.drop_probability(0, penalty) ** null_count
        key = "draw.crossing" if probability < 0.9995 else "draw.crossing_certain"
        readout += " " + text(key, probability=format_number(probability, 3))
    return Scene([chart], readout, list_size_notices(settings.p, settings.n, text))


def list_risk_studies(settings: RiskSettings) -> list[Study]:
    if settings.p > settings.n:
        return []
    study = OrthogonalSelection(
        n=settings.n,
        w=tuple(settings.signals.tolist()),
        penalties=SIMULATED_PENALTIES,
        noise=settings.noise,
        replicates=settings.replicates,
        seed=settings.seed,
    )
    return [study]


def build_risk(settings: RiskSettings, text: Text, simulated: Result | None = None) -> Scene:
    p, penalty = settings.p, settings.penalty
    risks = compute_orthogonal_risk(p, settings.j - 1, settings.w, np.r_[PENALTIES, penalty])
    risk, oracle_risk = risks[-1], settings.j if settings.w else 1
    means, errors = simulated.mean("loss") if simulated else np.zeros((2, 1))
    y_axis = Axis(text("risk.axis"), 0, round_up(max(1.1 * risks.max(), means.max())))
    chart = Chart(text, "risk", Axis(text("axis.penalty"), 0, PENALTIES[-1]), y_axis)
    chart.add_hline(p, text("criterion.ls"), palette.GREY, "exact", at=0.3).given = True
    chart.add_hline(oracle_risk, text("risk.oracle"), palette.GREEN, "exact").given = True
    chart.add_line(PENALTIES, risks[:-1], "γ<sub>Π</sub>", palette.BLUE, at=0.6)
    ratio = format_number(risk / oracle_risk, 3)
    readout = text("risk.readout", penalty=penalty, risk=risk, ratio=ratio)
    if simulated:
        label, index = text("kind.simulation"), round(penalty)
        chart.add_points(SIMULATED_PENALTIES, means, label, palette.RED, error=errors, at=None)
        readout += " " + text(
            "risk.simulated",
            replicates=simulated.replicates,
            penalty=index,
            mean=means[index],
            error=format_number(round(errors[index], 9), 2),
        )
    chart.add_marker(penalty, risk, colour=palette.BLUE)
    notices = list_size_notices(p, settings.n, text)
    if settings.noise not in SUB_GAUSSIAN:
        notices.append(text("risk.heavy_tails"))
    return Scene([chart], readout, notices)


DRAW = View(
    "draw",
    DrawSettings,
    build_draw,
    is_pinnable=False,
    code="""
        noise = np.random.default_rng(seed).standard_normal(p)[1:]
        signals = np.where(np.arange(p - 1) < j - 1, w, 0)
        is_kept = (signals + noise) ** 2 > penalty
        magnitudes = np.abs(signals + noise)
    """,
    exported_keys=("penalty", "seed"),
)
RISK = View(
    "risk",
    RiskSettings,
    build_risk,
    list_studies=list_risk_studies,
    code="""
        from riskcore.simulation.orthogonal import OrthogonalSelection

        signals = np.where(np.arange(p - 1) < j - 1, w, 0)
        exact = 1 + riskcore.coordinate_risk(signals, penalty).sum()
        study = OrthogonalSelection(
            n=n, w=tuple(signals), penalties=tuple(range(31)),
            noise=noise, replicates=replicates, seed=seed,
        )
        risk, error = study.run().mean("loss")
    """,
)
