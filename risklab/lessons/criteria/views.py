"""The named criteria's risk inflation: as a table, against p, and over p and n."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

import riskcore
from riskcore.inflation import compute_coordinatewise_inflation
from riskcore.typing import FloatArray
from risklab.figures import Axis, Block, Chart, Side, Table, palette
from risklab.figures.block import Cell
from risklab.lessons.shared.constraints import raise_default_n
from risklab.lessons.shared.inflation import get_best_point, list_size_notices
from risklab.model import params
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text

SIZES = params.P.make_grid(120)
CURVES_WITHOUT_BIC = {
    name: riskcore.risk_inflation(SIZES, riskcore.criterion_penalty(name, SIZES))
    for name in ("ls", "adjusted_r2", "aic", "ric")
}
LABEL_POSITIONS: dict[str, tuple[float, Side]] = {
    "ls": (0.25, "above"),
    "adjusted_r2": (0.55, "above"),
    "aic": (0.4, "below"),
    "bic": (0.62, "below"),
    "ric": (0.95, "above"),
}
MAP_P = replace(params.P, high=3000)
MAP_SIZES = np.geomspace(3, MAP_P.high, 100)  # at p = 2, AIC beats RIC
BIC_REGION = riskcore.where_bic_beats_ric(MAP_SIZES)


class SizeSettings(Settings):
    p = params.P
    n = replace(params.N, default=100)

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.n = raise_default_n(self.n, self.p, chosen_keys)


class TableSettings(SizeSettings):
    penalty = replace(params.PENALTY, default=params.BEST)


class RaceSettings(SizeSettings):
    n = replace(params.N, default=10_000)


class WinnersSettings(SizeSettings):
    p = MAP_P


class Comparison(NamedTuple):
    """Arrays in the order of `riskcore.CRITERIA`, and the indices of the least inflation."""

    penalties: FloatArray
    inflations: FloatArray
    best_indices: list[int]


@lru_cache(maxsize=1024)
def _compare_criteria(p: int, n: int) -> Comparison:
    penalties = np.array([riskcore.criterion_penalty(name, p, n) for name in riskcore.CRITERIA])
    inflations = riskcore.risk_inflation(p, penalties)
    is_best = np.isclose(inflations, inflations.min(), rtol=1e-12)  # BIC is RIC at n = p²
    return Comparison(penalties, inflations, np.flatnonzero(is_best).tolist())


def _build_scene(
    block: Block, settings: SizeSettings, text: Text, steps: Sequence[ProofStep] = ()
) -> Scene:
    p, n = settings.p, settings.n
    _, inflations, best_indices = _compare_criteria(p, n)
    winner = " = ".join(text(f"criterion.{riskcore.CRITERIA[index]}") for index in best_indices)
    values = {"winner": winner, "ri": inflations.min(), "least": get_best_point(p)[1]}
    readout = text("readout", p=p, n=n, **values) if p <= n else text("no_design")
    return Scene([block], readout, list_size_notices(p, n, text), steps)


def build_table(settings: TableSettings, text: Text) -> Scene:
    p, comparison = settings.p, _compare_criteria(settings.p, settings.n)
    penalties = np.append(comparison.penalties, settings.penalty)
    null_risks, worst_risks = riskcore.null_risk(penalties), riskcore.worst_risk(penalties)
    columns = (
        penalties,
        null_risks,
        riskcore.approximate_null_risk(penalties),
        worst_risks,
        compute_coordinatewise_inflation(p, null_risks, worst_risks),
        riskcore.approximate_risk_inflation(p, penalties),
    )
    body: list[list[Cell]] = []
    for index, name in enumerate((*riskcore.CRITERIA, "any")):
        cells: list[Cell] = [column[index] for column in columns]
        if name in ("ls", "adjusted_r2", "aic"):  # the large-Π approximation does not apply
            cells[2], cells[5] = None, p * null_risks[index]
        body.append([text(f"table.rule.{name}"), *cells, text(f"table.form.{name}")])
    body.append([text("table.rule.every"), *[None] * len(columns), text("table.form.every")])
    header = [text("table.method"), "Π", "R₀", "≈ R₀", "M", "RI", "≈ RI", text("table.large_p")]
    marked = comparison.best_indices if p <= settings.n else []
    table = Table("table", text("table.title"), header, body, marked=marked, given=2)
    return _build_scene(table, settings, text)


def build_race(settings: RaceSettings, text: Text) -> Scene:
    p, comparison = settings.p, _compare_criteria(settings.p, settings.n)
    penalties = dict(zip(riskcore.CRITERIA, comparison.penalties, strict=True))
    inflations = dict(zip(riskcore.CRITERIA, comparison.inflations, strict=True))
    x = Axis(text("axis.p"), params.P.low, params.P.high, log=True)
    chart = Chart(text, "race", x, Axis.span_decades(text("axis.inflation"), 1, max(p, 1e4)))
    chart.add_shading(settings.n, x.high, "p > n")
    curves = CURVES_WITHOUT_BIC | {"bic": riskcore.risk_inflation(SIZES, penalties["bic"])}
    for name, (at, side) in LABEL_POSITIONS.items():
        colour, label = palette.CRITERION[name], text(f"race.rule.{name}")
        with chart.highlight_at(*{"bic": (2, 3), "ric": (4,)}.get(name, (1,))):
            chart.add_line(SIZES, curves[name], label, colour, at=at, side=side)
            chart.add_marker(p, inflations[name], colour=colour)
    bic = penalties["bic"]
    steps = [
        ProofStep(inflations["aic"] / p, "→", float(riskcore.null_risk(penalties["aic"]))),
        ProofStep(float(riskcore.null_risk(bic) / riskcore.approximate_null_risk(bic)), "→", 1),
        ProofStep(inflations["bic"] / riskcore.approximate_risk_inflation(p, bic), "→", 1),
        ProofStep(inflations["ric"] / penalties["ric"], "→", 1),
    ]
    return _build_scene(chart, settings, text, steps)


def build_winners(settings: WinnersSettings, text: Text) -> Scene:
    x = Axis(text("axis.p"), MAP_P.low, MAP_P.high, log=True)
    chart = Chart(text, "winners", x, Axis(text("axis.n"), params.N.low, params.N.high, log=True))
    colour, (lower_edge, upper_edge) = palette.CRITERION["bic"], BIC_REGION
    chart.add_band(MAP_SIZES, lower_edge, upper_edge, colour)
    chart.add_band([x.low, x.high], x.low, [x.low, x.high], palette.GREY)
    chart.add_line(MAP_SIZES, lower_edge, text("winners.lower_edge"), colour, at=None, weight=0.5)
    chart.add_line(MAP_SIZES, upper_edge, text("winners.bic"), colour, at=0.7, weight=0.5)
    for p, n in ((8, 1e5), (400, 5000)):
        chart.add_note(p, n, "RIC", palette.CRITERION["ric"])
    chart.add_note(500, 10, "p > n", palette.GREY)
    chart.add_marker(settings.p, settings.n)
    return _build_scene(chart, settings, text)


TABLE = View(
    "table",
    TableSettings,
    build_table,
    is_pinnable=False,
    code="""
        penalties = [riskcore.criterion_penalty(name, p, n) for name in riskcore.CRITERIA]
        null, worst = riskcore.null_risk(penalties), riskcore.worst_risk(penalties)
        inflation = riskcore.risk_inflation(p, penalties)
    """,
)
RACE = View(
    "race",
    RaceSettings,
    build_race,
    code="""
        sizes = np.geomspace(2, 1e6, 120)
        ric = riskcore.risk_inflation(sizes, riskcore.criterion_penalty("ric", p=sizes))
        bic = riskcore.risk_inflation(sizes, riskcore.criterion_penalty("bic", n=n))
    """,
)
WINNERS = View(
    "winners",
    WinnersSettings,
    build_winners,
    is_pinnable=False,
    code="fewest, most = riskcore.where_bic_beats_ric(np.geomspace(3, 3000, 100))",
)
