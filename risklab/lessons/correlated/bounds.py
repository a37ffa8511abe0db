"""The quoted and the proven bound for a general X, with the orthogonal value and the stars."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import numpy as np

import riskcore
from riskcore.simulation import Result
from riskcore.simulation.star import StarSelection, count_star_decoys, delta_grid
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.correlated.star import PENALTY_RULES, estimate_worst_ratio
from risklab.model import params
from risklab.model.controls import Number, Preset
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

CURVE_PENALTIES = np.geomspace(1.05, 200, 400)
MAX_AXIS_RATIO = 1000
MAX_FINITE_RATIO = 1e300  # replaces inf, which would end a curve below the top of the figure
LOG_LOG = Preset("log_log", lambda settings: PENALTY_RULES["log_log"](settings.p))
FOUR_LOG = Preset("four_log", lambda settings: PENALTY_RULES["four_log"](settings.p))


class BoundsSettings(Settings):
    penalty = Number(
        "penalty", 1.5, 150.0, default=params.RIC, presets=(params.RIC, LOG_LOG, FOUR_LOG)
    )
    p = replace(params.P, low=10, high=10**13)
    j = Number("j", 2, 50, default=11)
    seed = params.SEED

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.j = min(self.j, self.p)


@lru_cache(maxsize=2048)
def _get_proven_curve(j: int, p: int) -> tuple[FloatArray, FloatArray]:
    """Return penalties, and the proven bound on R/(jσ²) at each.

    The sum is slow where it is large, so the grid starts just above `MAX_AXIS_RATIO`. Past
    4 log p the bound is nearly linear, so the grid is sparse there.
    """
    four_log_p = 4 * math.log(p)
    dense_grid = np.arange(0 if p < 100 else four_log_p - 8, four_log_p + 4, 0.75)
    penalties = np.r_[dense_grid, np.geomspace(four_log_p + 4, 200, 14)]
    return penalties, riskcore.general_risk_bound(j, p, penalties) / j


@lru_cache(maxsize=256)
def _get_orthogonal_curve(j: int, p: int) -> FloatArray:
    return riskcore.partial_risk_inflation(j, p, CURVE_PENALTIES)


def _format_ratio(ratio: FloatArray, text: Text) -> str:
    value = format_number(ratio, 3) if ratio < MAX_FINITE_RATIO else text("bounds.overflow")
    return value + " ↑" * bool(ratio > MAX_AXIS_RATIO)


def list_bounds_studies(settings: BoundsSettings) -> list[StarSelection]:
    if (q := count_star_decoys(settings.p, settings.j - 1)) < 1:
        return []
    penalties = {rule(settings.p) for rule in PENALTY_RULES.values()}
    penalties |= {multiple * math.log(settings.p) for multiple in (3, 3.5, 4.5, 5, 5.5, 6)}
    grid, seed = tuple(sorted(penalties)), settings.seed
    return [StarSelection(q=q, penalties=grid, deltas=delta_grid(q), replicates=400, seed=seed)]


def build_bounds(settings: BoundsSettings, text: Text, result: Result | None = None) -> Scene:
    p, j, penalty = settings.p, settings.j, settings.penalty
    x = Axis(text("axis.penalty"), 0, round_up(max(6.2 * math.log(p), penalty)))
    y = Axis(text("axis.ratio"), 10 if p >= 10**9 else 1, MAX_AXIS_RATIO, log=True)
    chart = Chart(text, "bounds", x, y)
    curve, label = _get_orthogonal_curve(j, p), text("bounds.orthogonal")
    chart.add_line(CURVE_PENALTIES, curve, label, palette.BLUE, at=0.97, side="below", given=True)
    curve = np.minimum(riskcore.quoted_risk_bound(j, p, CURVE_PENALTIES) / j, MAX_FINITE_RATIO)
    label, at = text("bounds.quoted"), x.to_fraction(3 * math.log(p))
    chart.add_line(CURVE_PENALTIES, curve, label, palette.GREY, "invalid", at=at, weight=1.6)
    chart.add_line(*_get_proven_curve(j, p), text("bounds.proven"), palette.GREEN, "bound", at=0.97)
    chart.add_vline(penalty, f"Π = {format_number(penalty, 3)}")
    readout = text(
        "bounds.readout",
        penalty=format_number(penalty, 3),
        quoted=_format_ratio(riskcore.quoted_risk_bound(j, p, penalty) / j, text),
        proven=_format_ratio(riskcore.general_risk_bound(j, p, penalty) / j, text),
        orthogonal=_format_ratio(riskcore.partial_risk_inflation(j, p, penalty), text),
    )
    if not (studies := list_bounds_studies(settings)):
        return Scene([chart], readout, [text("bounds.no_star", j=j, needed=2 * j - 1)])
    if result is None:
        return Scene([chart], readout)

    penalties = np.array(studies[0].penalties)
    ratios, errors = estimate_worst_ratio(result, j - 1)
    chart.add_points(penalties, ratios, text("growth.stars"), palette.RED, error=errors, at=0.62)
    index = int(np.abs(penalties - penalty).argmin())
    readout += " " + text(
        "bounds.star",
        penalty=format_number(penalties[index], 3),
        ratio=format_number(ratios[index], 3),
        error=format_number(errors[index], 1),
    )
    is_refuted = (ratios - 4 * errors > riskcore.quoted_risk_bound(j, p, penalties) / j).any()
    return Scene([chart], readout, [text("notice.refuted")] if is_refuted else [])


BOUNDS = View(
    "bounds",
    BoundsSettings,
    build_bounds,
    list_studies=list_bounds_studies,
    code="""
        penalties = np.geomspace(1.05, 200, 400)
        proven = riskcore.general_risk_bound(j, p, penalties) / j
        quoted = riskcore.quoted_risk_bound(j, p, penalties) / j
        orthogonal = riskcore.partial_risk_inflation(j, p, penalties)
    """,
)
