"""Risk inflation against the penalty."""

from collections.abc import Collection

from risklab.figures import Axis, Chart, palette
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


class InflationSettings(Settings):
    penalty = params.PENALTY
    p = params.P
    n = mark_advanced(params.N)

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.n = raise_default_n(self.n, self.p, chosen_keys)


def build_inflation(settings: InflationSettings, text: Text) -> Scene:
    p, penalty = settings.p, settings.penalty
    # RI is at most max(p, M), and M < 18 over the slider's range.
    top = max(2 * Axis.span_decades("", 1, p).high, 40)
    x_axis = Axis(text("axis.penalty"), 0, params.PENALTY.high)
    chart = Chart(text, "price", x_axis, Axis(text("axis.inflation"), 1, top, log=True))
    inflation, (best, least) = get_inflation(p, penalty), get_best_point(p)
    chart.add_line(PENALTIES, get_inflation_branches(p).max(axis=0), "RI", palette.BLUE, at=0.97)
    chart.add_marker(best, least, text("criterion.best"), side="below", symbol="diamond")
    chart.add_marker(penalty, inflation, f"RI = {format_number(inflation)}", palette.BLUE)
    readout = text("price.readout", p=p, penalty=penalty, ri=inflation, best=best, least=least)
    return Scene([chart], readout, list_size_notices(p, settings.n, text))


INFLATION = View(
    "price",
    InflationSettings,
    build_inflation,
    code="inflation = riskcore.risk_inflation(p, np.linspace(0, 30, 241))",
)
