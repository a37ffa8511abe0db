"""The misprints in the two tables of Foster & George (1994)."""

from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal

import numpy as np

import riskcore
from risklab.figures import Axis, Chart, Table, palette
from risklab.lessons.pitfalls.claims import FALSE_COLOUR, TRUE_COLOUR
from risklab.lessons.shared.constraints import raise_default_n
from risklab.lessons.shared.inflation import list_size_notices
from risklab.lessons.shared.printed import TABLE_1
from risklab.model import params
from risklab.model.controls import Choice
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

# The range of exact − printed under each convention, in units of the last digit.
GAP_RANGES = {"truncated": (0.0, 1.0), "rounded": (-0.5, 0.5)}

PENALTIES = np.array([row.penalty for row in TABLE_1], dtype=np.float64)
LABELLED_PENALTIES = (*range(9), 10, 20, 30)  # as many as fit on a phone
ROW_INDICES = np.arange(len(TABLE_1))
PRINTED = [[row.null_risk for row in TABLE_1], [row.worst_risk for row in TABLE_1]]
EXACT = np.array([riskcore.null_risk(PENALTIES), riskcore.worst_risk(PENALTIES)])
LAST_DIGITS = 10.0 ** np.array([[Decimal(x).as_tuple().exponent for x in c] for c in PRINTED])
# Rounding keeps the gaps at Π = 0, which are exactly 0, from being negative.
GAPS = np.round((EXACT - np.array(PRINTED, dtype=np.float64)) / LAST_DIGITS, 12)


class Table1Settings(Settings):
    convention = Choice("convention", tuple(GAP_RANGES), default="truncated")


def build_table_1(settings: Table1Settings, text: Text) -> Scene:
    names = tuple(format_number(x) if x in LABELLED_PENALTIES else "" for x in PENALTIES)
    x_axis = Axis(text("table1.x"), -0.5, len(TABLE_1) - 0.5, names=names)
    chart = Chart(text, "table1", x_axis, Axis(text("table1.y"), -0.6, 3.9))
    low, high = GAP_RANGES[settings.convention]
    chart.add_band([x_axis.low, x_axis.high], low, high, palette.GREEN)
    chart.add_points(ROW_INDICES, GAPS[0], "R₀", palette.NULL, "exact", size=10, at=None)
    chart.add_points(
        ROW_INDICES, GAPS[1], "M", TRUE_COLOUR, "exact", symbol="square", size=10, at=None
    )
    for column, row in np.argwhere(GAP_RANGES["truncated"][1] <= GAPS):
        label = f"{PRINTED[column][row]} → {EXACT[column, row]:.4f}"
        chart.add_marker(row, GAPS[column, row], label, FALSE_COLOUR, symbol="x")
    matches = np.count_nonzero((low <= GAPS) & (high > GAPS))
    return Scene([chart], text(f"table1.{settings.convention}", matches=matches, entries=GAPS.size))


class Table2Settings(Settings):
    penalty = replace(params.PENALTY, low=1.0, high=20.0, default=6.0, presets=())
    p = replace(params.P, default=1000)
    n = replace(params.N, default=2000)

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.n = raise_default_n(self.n, self.p, chosen_keys)


def build_table_2(settings: Table2Settings, text: Text) -> Scene:
    penalty, p, n = settings.penalty, settings.p, settings.n
    ric, bic = (riskcore.criterion_penalty(name, p, n) for name in ("ric", "bic"))
    aic_exact, exact, ric_exact = riskcore.null_risk(np.r_[2, penalty, ric])
    leading, ric_leading, bic_leading = riskcore.approximate_null_risk(np.r_[penalty, ric, bic])
    misprinted = 2 * np.sqrt(penalty) * np.exp(-(penalty**2) / 2) / np.sqrt(2 * np.pi)
    entries = {
        "aic": (0.573, round(aic_exact, 3), aic_exact),
        "density": (misprinted, leading, exact),
        "ric": (np.sqrt(4 * np.log(p) / (np.pi * p) ** 2), ric_leading, ric_exact),
        "bic": (bic_leading, p * bic_leading, riskcore.risk_inflation(p, bic)),
    }
    table = Table(
        "table2",
        text("table2.title"),
        [text(f"table2.{column}") for column in ("entry", "printed", "corrected", "exact")],
        [[text(f"table2.{name}"), *map(float, values)] for name, values in entries.items()],
    )
    notices = list_size_notices(p, n, text)
    if p * bic_leading < bic:
        notices.append(text("table2.first_case"))
    factor = format_number(leading / misprinted, 3)
    density = text(
        "table2.agrees" if factor == "1" else "table2.differs", penalty=penalty, factor=factor
    )
    readout = text("table2.readout", bic=format_number(bic_leading, 3))
    return Scene([table], f"{density} {readout}", notices)


VIEWS = (
    View(
        "table1",
        Table1Settings,
        build_table_1,
        is_pinnable=False,
        code="""
            printed = np.array([4.000, 4.517, 5.581])
            thousandths = 1000 * (riskcore.worst_risk([7, 8, 10]) - printed)
        """,
    ),
    View(
        "table2",
        Table2Settings,
        build_table_2,
        is_pinnable=False,
        code="corrected = riskcore.approximate_null_risk([penalty, 2 * np.log(p)])",
    ),
)
