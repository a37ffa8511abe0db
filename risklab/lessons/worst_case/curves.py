"""R₀ and M as curves and as a table, and the ratio M/Π."""

import numpy as np

import riskcore
from risklab.figures import Axis, Chart, Table, palette
from risklab.lessons.shared.printed import TABLE_1, is_truncation
from risklab.model import params
from risklab.model.controls import Number, mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

PENALTIES = 30 * np.linspace(0, 1, 181) ** 1.5  # denser where R₀ bends
NULL_RISKS, WORST_RISKS = riskcore.null_risk(PENALTIES), riskcore.worst_risk(PENALTIES)
APPROXIMATE_NULL_RISKS = riskcore.approximate_null_risk(PENALTIES)
LARGE_PENALTIES = np.geomspace(1, 1e6, 121)
WORST_RATIOS = riskcore.worst_risk(LARGE_PENALTIES) / LARGE_PENALTIES
TABLE_PENALTIES = np.array([row.penalty for row in TABLE_1])
TABLE_RISKS = np.c_[riskcore.null_risk(TABLE_PENALTIES), riskcore.worst_risk(TABLE_PENALTIES)]


class PenaltySettings(Settings):
    penalty = params.PENALTY
    p = mark_advanced(params.P)
    n = mark_advanced(params.N)


class LimitSettings(Settings):
    penalty = Number("penalty", 1.0, 1e6, default=10.0)


def build_curves(settings: PenaltySettings, text: Text) -> Scene:
    penalty = settings.penalty
    null_risk, worst_risk = riskcore.null_risk(penalty), riskcore.worst_risk(penalty)
    max_penalty, top = (12, 11) if penalty <= 12 else (30, 31)
    x_axis = Axis(text("axis.penalty"), 0, max_penalty)
    null = Chart(text, "null", x_axis, Axis(text("null.axis"), 0, 1))
    null.add_line(PENALTIES, NULL_RISKS, "R₀", palette.NULL, at=3.5 / max_penalty)
    null.add_line(
        PENALTIES, APPROXIMATE_NULL_RISKS, "2tφ(t)", palette.GREY, "approximation", at=0.6
    )
    null.add_marker(penalty, null_risk, colour=palette.NULL)
    worst = Chart(text, "worst", x_axis, Axis(text("worst.axis"), 0, top))
    worst.add_line(PENALTIES, WORST_RISKS, "M", palette.WORST, side="below")
    worst.add_line(PENALTIES, PENALTIES, "Π", palette.GREY, "approximation", at=0.75, side="below")
    worst.add_line(PENALTIES, PENALTIES + 1, "Π + 1", palette.GREY, "bound", at=0.65)
    worst.add_marker(penalty, worst_risk, colour=palette.WORST)
    for chart in (null, worst):
        chart.add_vline(penalty, f"Π = {format_number(penalty)}")
    readout = text(
        "curves.readout",
        penalty=penalty,
        null=null_risk,
        worst=worst_risk,
        approximation=riskcore.approximate_null_risk(penalty),
    )
    return Scene([null, worst], readout)


def build_table(settings: PenaltySettings, text: Text) -> Scene:
    body = [
        [
            row.penalty,
            null_risk,
            row.null_risk,
            worst_risk,
            row.worst_risk + ("" if is_truncation(row.worst_risk, worst_risk) else " *"),
        ]
        for row, (null_risk, worst_risk) in zip(TABLE_1, TABLE_RISKS.tolist(), strict=True)
    ]
    header = ["Π", "R₀", text("table.printed", name="R₀"), "M", text("table.printed", name="M")]
    nearest = int(np.abs(TABLE_PENALTIES - settings.penalty).argmin())
    table = Table("table", text("table.title"), header, body, marked={nearest}, digits=5, parts=2)
    return Scene([table], text("table.readout"))


def make_ratio_chart(text: Text, name: str, y_title: str) -> Chart:
    """Return a chart against large penalties, with the limit 1."""
    x_axis = Axis(text("axis.penalty"), 1, LARGE_PENALTIES[-1], log=True)
    chart = Chart(text, name, x_axis, Axis(y_title, 0, 1.4))
    chart.add_hline(1, text("limit.line"), palette.GREY, "approximation").given = True
    return chart


def build_limit(settings: LimitSettings, text: Text) -> Scene:
    penalty, chart = settings.penalty, make_ratio_chart(text, "limit", "M / Π")
    ratio = riskcore.worst_risk(penalty) / penalty
    chart.add_line(LARGE_PENALTIES, WORST_RATIOS, "M / Π", palette.WORST, at=0.6, side="below")
    chart.add_marker(penalty, ratio, format_number(ratio, 3), palette.WORST, side="below")
    readout = text(
        "limit.readout",
        penalty=penalty,
        percent=format_number(100 * ratio, 3),
        exponent=format_number(penalty / np.log(100), 3),
    )
    return Scene([chart], readout)


CURVES = View(
    "curves",
    PenaltySettings,
    build_curves,
    is_pinnable=False,
    code="""
        penalties = 30 * np.linspace(0, 1, 181) ** 1.5
        null = riskcore.null_risk(penalties)
        worst = riskcore.worst_risk(penalties)
    """,
)
TABLE = View(
    "table",
    PenaltySettings,
    build_table,
    is_pinnable=False,
    code="""
        penalties = np.r_[np.arange(0, 5, 0.5), 5:11, 15, 20, 25, 30]
        null = riskcore.null_risk(penalties)
        worst = riskcore.worst_risk(penalties)
    """,
)
LIMIT = View(
    "limit",
    LimitSettings,
    build_limit,
    is_pinnable=False,
    code="""
        penalties = np.geomspace(1, 1e6, 121)
        ratios = riskcore.worst_risk(penalties) / penalties
    """,
)
