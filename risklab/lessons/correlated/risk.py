"""Risk against the penalty, by exact selection on a chosen design."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import numpy as np

import riskcore
from riskcore.simulation import Result
from riskcore.simulation.correlated import CorrelatedSelection, largest_mean
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.shared import search
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

CURVE_PENALTIES = np.linspace(1, 16, 151)


@lru_cache(maxsize=1024)
def _list_simulated_penalties(p: int, n: int) -> tuple[float, ...]:
    """List the integers from 1 to 16, and the presets' exact values."""
    presets = (float(riskcore.criterion_penalty(name, p, n)) for name in ("bic", "ric"))
    return tuple(sorted({*map(float, range(1, 17)), *presets}))


class RiskSettings(Settings):
    penalty = replace(
        params.PENALTY,
        low=1.0,
        high=16.0,
        step=1.0,
        default=params.RIC,
        presets=(params.AIC, params.BIC, params.RIC),
    )
    design = replace(search.DESIGN, default="ar1")
    rho = replace(params.RHO, default=0.9)
    signal = replace(params.SIGNAL, default="worst_case")
    seed = params.SEED
    p = mark_advanced(search.P)
    s = mark_advanced(search.S)
    noise = mark_advanced(params.NOISE)
    n = mark_advanced(search.N)
    replicates = mark_advanced(search.REPLICATES)

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.s = min(self.s, self.p - 1)
        if isinstance(self.penalty, float):  # a preset is not yet computed, and is always simulated
            penalties = _list_simulated_penalties(self.p, self.n)
            self.penalty = min(penalties, key=lambda penalty: abs(penalty - self.penalty))


def list_risk_studies(settings: RiskSettings) -> list[CorrelatedSelection]:
    arguments = search.get_design_arguments(settings)
    if settings.signal not in ("strong", "decaying"):
        arguments["s"] = 0  # unused, so the cached result serves every s
    penalties = _list_simulated_penalties(settings.p, settings.n)
    return [CorrelatedSelection(penalties=penalties, signal=settings.signal, **arguments)]


def build_risk(settings: RiskSettings, text: Text, result: Result | None) -> Scene:
    (study,) = list_risk_studies(settings)
    penalties, case = study.penalties, "worst" if settings.signal == "worst_case" else "one"
    index = penalties.index(settings.penalty)
    orthogonal = study.compute_orthogonal_ratio(np.append(CURVE_PENALTIES, settings.penalty))
    estimate = largest_mean(result.draws["ratio"]) if result and result.replicates > 1 else None
    largest = max(orthogonal[-1], estimate.value[index] if estimate else 0)
    x = Axis(text("axis.penalty"), 0, 16.5)
    y = Axis(text("axis.ratio"), 0, 12 if largest <= 12 else round_up(largest))
    chart = Chart(text, "risk", x, y, text(f"risk.title_{case}"))
    label = text(f"risk.orthogonal_{case}")
    chart.add_line(CURVE_PENALTIES, orthogonal[:-1], label, palette.BLUE, at=0.85, given=True)
    chart.add_vline(settings.penalty, f"Π = {format_number(settings.penalty, 3)}")
    notices = search.list_search_notices(settings.noise, text, result)
    if estimate is None:
        return Scene([chart], text("stage.waiting"), notices)

    ratios, errors = estimate
    label = text(f"choice.design.{settings.design}")
    chart.add_points(penalties, ratios, label, palette.RED, error=errors, joined=True, side="below")
    best_index = int(ratios.argmin())
    best_point = penalties[best_index], ratios[best_index]
    chart.add_marker(*best_point, text("risk.least"), kind="guide", side="below", symbol="diamond")
    readout = text(
        "risk.readout",
        penalty=format_number(settings.penalty, 3),
        ratio=format_number(ratios[index], 3),
        error=format_number(errors[index], 1),
        orthogonal=format_number(orthogonal[-1], 3),
    )
    comparison = text(
        "risk.best_at_the_end" if ratios[-1] == ratios[best_index] else f"risk.best_{case}",
        best=format_number(penalties[best_index], 3),
        orthogonal=format_number(params.get_best_penalty(settings.p), 3),
    )
    return Scene([chart], f"{readout} {comparison}", notices)


RISK = View(
    "risk",
    RiskSettings,
    build_risk,
    list_studies=list_risk_studies,
    code="""
        from riskcore.simulation.correlated import CorrelatedSelection, largest_mean

        study = CorrelatedSelection(
            design=design, rho=rho, n=n, p=p, s=s, signal=signal, noise=noise,
            penalties=tuple(range(1, 17)), replicates=replicates, seed=seed,
        )
        ratio, error = largest_mean(study.run().draws["ratio"])
    """,
)
