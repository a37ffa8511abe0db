"""Pitfalls that arise when the columns are not orthogonal or σ is not known."""

import math
from dataclasses import replace

import numpy as np

import riskcore
from riskcore.simulation import Result, Study
from riskcore.simulation.star import MAX_DECOYS, StarSelection, star_columns, star_risk
from riskcore.simulation.unknown_variance import (
    EstimatedPenalty,
    compute_cp_penalty_quantile,
    cp_penalty_density,
)
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.pitfalls.claims import TRUE_COLOUR, add_false_line
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

STAR_SIGNALS = tuple(range(31))
SIGNIFICANT_GAP = 3  # standard errors
CP_PENALTIES = np.linspace(0.01, 8, 800)
ADJUSTED_EDGES = np.linspace(0, 1.6, 41)


class GeneralSettings(Settings):
    star_signal = Number("star_signal", 0, STAR_SIGNALS[-1], default=20, step=1)
    stars = Number("stars", 1, 20, default=10, step=1)
    q = Number("q", 100, MAX_DECOYS, default=10**12)
    seed = params.SEED

    @property
    def p(self) -> int:
        return star_columns(self.q, self.stars)

    @property
    def penalty(self) -> int:
        """The first integer above 2 log p + 2 log log p."""
        return math.ceil(2 * math.log(self.p * math.log(self.p)))


def list_star_studies(settings: GeneralSettings) -> list[Study]:
    study = StarSelection(
        q=settings.q,
        penalties=(settings.penalty,),
        deltas=STAR_SIGNALS,
        replicates=1000,
        seed=settings.seed,
    )
    return [study]


def build_general(settings: GeneralSettings, text: Text, result: Result | None) -> Scene:
    p, penalty, signal = settings.p, settings.penalty, settings.star_signal
    quoted = float(riskcore.quoted_risk_bound(settings.stars + 1, float(p), penalty))
    risks, errors = np.zeros((2, len(STAR_SIGNALS)))
    if result:
        risks, errors = star_risk(result.draws["loss"][:, 0], settings.stars)
    x_axis = Axis(text("param.star_signal"), 0, STAR_SIGNALS[-1])
    y_axis = Axis(text("axis.risk"), 0, round_up(max(1.6 * quoted, risks.max())))
    chart = Chart(text, "general", x_axis, y_axis)
    add_false_line(chart, [x_axis.low, x_axis.high], quoted, text("general.quoted"), at=0)
    chart.add_vline(signal, f"μ = {signal}", at=0.02)
    readout = text("general.readout", p=p, penalty=penalty, quoted=quoted)
    if result is None:
        return Scene([chart], readout)
    label = text("general.risk")
    chart.add_points(
        STAR_SIGNALS, risks, label, TRUE_COLOUR, error=errors, joined=True, at=0.45, side="below"
    )
    risk, error = risks[signal], errors[signal]
    is_significant = abs(risk - quoted) > SIGNIFICANT_GAP * error
    verdict = ("above" if risk > quoted else "below") if is_significant else "near"
    found = text(f"general.{verdict}", risk=format_number(risk, 3), error=format_number(error, 2))
    return Scene([chart], f"{readout} {found}")


class StableSettings(Settings):
    df = Number("df", 1, 10_000, default=10)
    p = replace(params.P, high=1000, default=90)
    seed = params.SEED


def list_penalty_studies(settings: StableSettings) -> list[Study]:
    n = settings.p + settings.df
    return [EstimatedPenalty(n=n, p=settings.p, replicates=2000, seed=settings.seed)]


def build_stable(settings: StableSettings, text: Text, result: Result | None) -> Scene:
    p, df, x_title = settings.p, settings.df, text("axis.estimated_penalty")
    low, high = compute_cp_penalty_quantile([0.05, 0.95], df)
    peak = float(cp_penalty_density(2, df))
    y_axis = Axis(text("axis.density"), 0, round_up(max(1.5 * peak, 0.8)))
    cp = Chart(text, "stable_cp", Axis(x_title, 0, 5 if high < 5 else CP_PENALTIES[-1]), y_axis)
    cp.add_line(CP_PENALTIES, cp_penalty_density(CP_PENALTIES, df), "2σ̂²/σ²", TRUE_COLOUR, at=0.6)

    # The histogram narrows as n − p or p/(n − p) grows. The density of a single bin is 25.
    height = 2.6 * (peak + 0.3) * (1 + p / df) ** 0.45
    y_axis = Axis(text("axis.density"), 0, round_up(min(height, 26) if df > 2 else 26))
    adjusted = Chart(text, "stable_r2", Axis(x_title, 0, ADJUSTED_EDGES[-1]), y_axis)
    for chart, limit in ((cp, 2), (adjusted, 1)):
        chart.add_vline(limit, text("limit", value=limit), kind="approximation")
        chart.series[-1].given = True
    readout = text(
        "stable.readout", n=p + df, low=format_number(low, 3), high=format_number(high, 3)
    )
    if result:
        label, colour = text("criterion.adjusted_r2"), palette.CRITERION["adjusted_r2"]
        adjusted.add_histogram(result.draws["adjusted_r2"], ADJUSTED_EDGES, label, colour)
        mean, error = result.mean("adjusted_r2")
        readout += " " + text(
            "stable.simulated", mean=format_number(mean, 3), error=format_number(error, 1)
        )
    return Scene([cp, adjusted], readout)


VIEWS = (
    View(
        "general",
        GeneralSettings,
        build_general,
        list_studies=list_star_studies,
        code="""
            from riskcore.simulation.star import StarSelection, star_columns, star_risk

            p = float(star_columns(q, stars))
            penalty = np.ceil(2 * np.log(p) + 2 * np.log(np.log(p)))
            quoted = riskcore.quoted_risk_bound(stars + 1, p, penalty)
            study = StarSelection(
                q=q, penalties=(penalty,), deltas=(star_signal,), replicates=1000, seed=seed
            )
            risk, error = star_risk(study.run().draws["loss"], stars)
        """,
    ),
    View(
        "stable",
        StableSettings,
        build_stable,
        list_studies=list_penalty_studies,
        code="""
            from riskcore.simulation.unknown_variance import EstimatedPenalty, cp_penalty_density

            study = EstimatedPenalty(n=p + df, p=p, replicates=2000, seed=seed)
            mean, error = study.run().mean("adjusted_r2")
            density = cp_penalty_density(np.linspace(0.01, 5, 500), df)
        """,
    ),
)
