"""Simulations at β = 0: the estimated penalties, and the model sizes of the log-SSE form."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import special

import riskcore
from riskcore.simulation import Result, estimate
from riskcore.simulation.unknown_variance import (
    EstimatedPenalty,
    NullSelection,
    compute_cp_penalty_quantile,
    compute_expected_null_size,
    cp_penalty_density,
)
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.shared.constraints import raise_default_n
from risklab.lessons.unknown_variance.exact import DF
from risklab.model import params
from risklab.model.controls import Choice, mark_advanced
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

CP_PENALTIES = np.r_[np.linspace(0.002, 6, 600), np.linspace(6.1, 8, 20)]
RELATIVE_DEVIATION = 0.5  # u in the proof's Chebyshev step


class PenaltySettings(Settings):
    p = replace(params.P, high=1000, default=50)
    n = replace(params.N, low=10, high=2000, default=100)
    seed = params.SEED
    replicates = mark_advanced(replace(params.REPLICATES, high=10_000, default=4000))

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.n = raise_default_n(self.n, self.p + 1, chosen_keys)
        self.p = min(self.p, self.n - 1)


class BreakdownSettings(Settings):
    criterion = Choice("criterion", ("aic", "bic", "ric"), default="bic")
    df = replace(DF, default=1)
    n = replace(params.N, low=10, high=1000, default=100)
    seed = params.SEED
    replicates = mark_advanced(replace(params.REPLICATES, high=2000, default=2000))

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.df = min(self.df, self.n - 2)


def list_penalty_studies(settings: PenaltySettings) -> list[EstimatedPenalty]:
    n, p = settings.n, settings.p
    return [EstimatedPenalty(n=n, p=p, replicates=settings.replicates, seed=settings.seed)]


def _make_density_chart(text: Text, criterion: str, max_penalty: float, peak: float) -> Chart:
    x = Axis(text("axis.estimated"), 0, max_penalty)
    chart = Chart(
        text, criterion, x, Axis(text("axis.density"), 0, 2 ** np.ceil(np.log2(1.15 * peak)))
    )
    nominal_penalty = float(riskcore.criterion_penalty(criterion))
    chart.add_vline(nominal_penalty, f"Π = {format_number(nominal_penalty)}")
    return chart


def build_penalty(settings: PenaltySettings, text: Text, result: Result | None) -> Scene:
    n, df = settings.n, settings.n - settings.p
    low, *central, label_position, high = compute_cp_penalty_quantile(
        [0.05, 0.2, 0.35, 0.5, 0.9, 0.95], df
    )
    cp = _make_density_chart(
        text, "cp", 6 if high < 6 else 8, cp_penalty_density(central, df).max()
    )
    adjusted_peak = 0.4 * np.sqrt(n / 2) * (n / df) ** 0.25 * (1 + 1.2 / df)  # an empirical formula
    adjusted = _make_density_chart(text, "adjusted_r2", 2, adjusted_peak)
    readout = text("penalty.readout", df=df, low=format_number(low, 3), high=format_number(high, 3))
    lower_factor = df / (n - 1)
    chi_squared_limits = df * (1 - RELATIVE_DEVIATION), df * (1 + RELATIVE_DEVIATION)
    tail = special.chdtr(df, chi_squared_limits[0]) + special.chdtrc(df, chi_squared_limits[1])
    steps: list[ProofStep | None] = [None] * 5
    steps[1] = ProofStep(tail, "≤", 2 / (df * RELATIVE_DEVIATION**2))
    steps[4] = ProofStep(lower_factor, "→", 1)
    if result:
        for chart, step_numbers in ((cp, (1, 2)), (adjusted, (3, 4, 5))):
            values, colour = result.draws[chart.name], palette.CRITERION[chart.name]
            edges = np.linspace(values.min(), min(values.max(), chart.x.high), 26)
            with chart.highlight_at(*step_numbers):
                chart.add_histogram(values, edges, text("penalty.simulated"), colour)
        mean, error = result.mean("adjusted_r2")
        readout += " " + text(
            "penalty.adjusted", mean=format_number(mean, 3), error=format_number(error, 1)
        )
        mean_variance_ratio = result.draws["cp"].mean() / 2
        steps[2] = ProofStep(float(mean), "≤", mean_variance_ratio)
        steps[3] = ProofStep(float(mean), "≥", lower_factor * mean_variance_ratio)
    with cp.highlight_at(1, 2):
        density, at = cp_penalty_density(CP_PENALTIES, df), cp.x.to_fraction(label_position)
        cp.add_line(CP_PENALTIES, density, text("cp.density"), palette.INK, at=at, weight=0.8)
    with adjusted.highlight_at(4, 5):
        adjusted.add_vline(lower_factor, "ν/(n − 1)", palette.GREEN, "bound", at=0.83)
    return Scene([cp, adjusted], readout, proof_steps=steps)


@lru_cache(maxsize=256)
def _list_curve_sizes(n: int) -> tuple[int, ...]:
    """List values of p below `n`, most densely near `n`."""
    dfs = np.r_[np.geomspace(1, n - 2, 14), np.linspace(1, n - 2, 16)]
    return tuple(sorted({n - round(df) for df in dfs.tolist()}))


def list_breakdown_studies(settings: BreakdownSettings) -> list[NullSelection]:
    """List the curve's study, and one for the current p if the curve does not include it."""
    n, p = settings.n, settings.n - settings.df
    curve = NullSelection(
        n=n,
        ps=_list_curve_sizes(n),
        criterion=settings.criterion,
        replicates=settings.replicates,
        seed=settings.seed,
    )
    return [curve] if p in curve.ps else [curve, replace(curve, ps=(p,))]


def build_breakdown(settings: BreakdownSettings, text: Text, *results: Result | None) -> Scene:
    n, p, colour = settings.n, settings.n - settings.df, palette.CRITERION[settings.criterion]
    x, y = (
        Axis(text("axis.df"), 0.95, round_up(n), log=True),
        Axis(text("axis.kept"), 0, round_up(n)),
    )
    chart = Chart(text, "breakdown", x, y)
    sizes = np.array([*_list_curve_sizes(n), p])  # the last entry is for the readout
    penalties, dfs = riskcore.criterion_penalty(settings.criterion, sizes, n), n - sizes[:-1]
    known, plug_in = (
        compute_expected_null_size(sizes, penalties, df) for df in (np.inf, n - sizes)
    )
    chart.add_line(
        dfs, n - dfs, text("breakdown.full"), palette.FAINT, "guide", at=0.75, given=True
    )
    label = text("inflation.known")
    chart.add_line(dfs, known[:-1], label, palette.INK, at=0.0, weight=0.7, given=True)
    chart.add_line(dfs, plug_in[:-1], text("breakdown.plug_in"), palette.RED, at=0.0, weight=0.7)
    chart.add_vline(settings.df, f"p = {p}", at=0.87)
    if curve := results[0]:
        means, errors = curve.mean("log_sse_size")
        label = text("breakdown.log_sse")
        chart.add_points(dfs, means, label, colour, error=errors, joined=True, at=0.25)
    if (current := results[-1]) is None:
        return Scene([chart], text("stage.waiting"))

    index = list_breakdown_studies(settings)[-1].ps.index(p)
    size, size_error = estimate(current.draws["log_sse_size"][:, index])
    risk, risk_error = estimate(current.draws["log_sse_loss"][:, index])
    readout = text(
        "breakdown.readout",
        p=p,
        kept=format_number(size, 3),
        error=format_number(size_error, 1),
        plug_in=format_number(plug_in[-1], 3),
        known=format_number(known[-1], 3),
        risk=format_number(risk, 3),
        risk_error=format_number(risk_error, 1),
    )
    return Scene([chart], readout)


PENALTY = View(
    "penalty",
    PenaltySettings,
    build_penalty,
    list_studies=list_penalty_studies,
    code="""
        from riskcore.simulation.unknown_variance import EstimatedPenalty, cp_penalty_density

        draws = EstimatedPenalty(n=n, p=p, replicates=replicates, seed=seed).run().draws
        cp, adjusted_r2 = draws["cp"], draws["adjusted_r2"]
        density = cp_penalty_density(np.linspace(0.002, 6, 600), df=n - p)
    """,
)
BREAKDOWN = View(
    "breakdown",
    BreakdownSettings,
    build_breakdown,
    list_studies=list_breakdown_studies,
    code="""
        from riskcore.simulation.unknown_variance import NullSelection

        study = NullSelection(
            n=n, ps=(n - df,), criterion=criterion, replicates=replicates, seed=seed
        )
        kept, error = study.run().mean("log_sse_size")
    """,
)
