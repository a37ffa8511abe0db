"""RI(1) and RI(p) against the penalty: the two branches whose maximum is RI."""

from collections.abc import Collection
from dataclasses import replace

import riskcore
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.shared.constraints import raise_default_n
from risklab.lessons.shared.inflation import (
    PENALTIES,
    get_best_point,
    get_inflation,
    get_inflation_branches,
    list_size_notices,
)
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

PRINTED_MAX_PENALTY = 15


class PenaltySettings(Settings):
    penalty = replace(params.PENALTY, default=params.RIC)
    p = params.P
    n = mark_advanced(params.N)  # only the BIC preset depends on it

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.n = raise_default_n(self.n, self.p, chosen_keys)


def format_readout(settings: PenaltySettings, text: Text) -> str:
    p, penalty = settings.p, settings.penalty
    sparse, dense = riskcore.partial_risk_inflation([1, p], p, penalty)
    best, least = get_best_point(p)
    values = {"sparse": sparse, "dense": dense, "ri": max(sparse, dense)}
    return text("readout", p=p, penalty=penalty, best=best, least=least, **values)


def build_crossing(settings: PenaltySettings, text: Text) -> Scene:
    """Build the paper's four panels. The third, printed at p = 100, follows `settings.p`."""
    is_printed_range = max(settings.penalty, get_best_point(settings.p)[0]) <= PRINTED_MAX_PENALTY
    x = Axis(text("axis.penalty"), 0, PRINTED_MAX_PENALTY if is_printed_range else PENALTIES[-1])
    panels = []
    for number, p in enumerate((2, 10, settings.p, 200), 1):
        top: float = 11 if p <= 10 else 65
        if number == 3 and (inflation := get_inflation(p, settings.penalty)) > top:
            top = round_up(inflation)
        title = text("crossing.title", p=p, best=format_number(get_best_point(p)[0], 3))
        chart = Chart(text, "crossing", x, Axis("RI", 0, top), title=title)
        chart.name, chart.guess_title = f"panel-{number}", f"p = {format_number(p)}"
        sparse, dense = get_inflation_branches(p)
        chart.add_line(PENALTIES, sparse, "RI(1)", palette.NULL, at=0.05)
        chart.add_line(PENALTIES, dense, "RI(p)", palette.WORST, at=0.97)
        chart.add_marker(*get_best_point(p), symbol="diamond")
        chart.add_vline(settings.penalty, f"Π = {format_number(settings.penalty)}", at=0.75)
        panels.append(chart)
    notices = list_size_notices(settings.p, settings.n, text)
    return Scene(panels, format_readout(settings, text), notices)


def build_any_p(settings: PenaltySettings, text: Text) -> Scene:
    p, penalty = settings.p, settings.penalty
    y = Axis(text("axis.inflation"), 0.9, 2 * round_up(max(p, 15)), log=True)
    chart = Chart(text, "any_p", Axis(text("axis.penalty"), 0, PENALTIES[-1]), y)
    sparse, dense = get_inflation_branches(p)
    curve, label = riskcore.approximate_risk_inflation(p, PENALTIES[1:]), text("any_p.approximate")
    chart.add_line(PENALTIES[1:], curve, label, palette.GREY, "approximation", at=0.95)
    chart.add_line(PENALTIES, sparse, "RI(1)", palette.NULL, at=0.8)
    chart.add_line(PENALTIES, dense, "RI(p)", palette.WORST, at=0.9, side="below")
    chart.add_marker(*get_best_point(p), text("criterion.best"), symbol="diamond", side="below")
    chart.add_vline(penalty, f"Π = {format_number(penalty)}")
    chart.add_marker(penalty, get_inflation(p, penalty), colour=palette.BLUE)
    readout = format_readout(settings, text)
    if (approximate := riskcore.approximate_risk_inflation(p, penalty)) >= y.low:
        readout += " " + text("any_p.readout", approximate=approximate)
    return Scene([chart], readout, list_size_notices(p, settings.n, text))


CROSSING = View(
    "crossing",
    PenaltySettings,
    build_crossing,
    is_pinnable=False,
    code="""
        penalties = np.linspace(0, 15, 121)
        sizes = np.array([[2], [10], [100], [200]])
        sparse = riskcore.partial_risk_inflation(1, sizes, penalties)
        dense = riskcore.partial_risk_inflation(sizes, sizes, penalties)
    """,
)
ANY_P = View(
    "any_p",
    PenaltySettings,
    build_any_p,
    code="""
        penalties = np.linspace(0, 30, 241)
        best = riskcore.optimal_penalty(p)
        sparse, dense = riskcore.partial_risk_inflation([[1], [p]], p, penalties)
    """,
)
