"""The risk of a fixed subset, and least squares against the oracle."""

from collections.abc import Collection

import numpy as np

from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.setup.sample import TRUE_INDICES, N, P, W, draw_sample
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

ROW_COUNT, COLUMN_COUNT = 60, 20
SIZES = np.arange(1, COLUMN_COUNT + 1)
SIGNALS = np.linspace(0, 3, 151)


class OracleSettings(Settings):
    size = Number("size", 1, COLUMN_COUNT, default=10, step=1)
    w = Number("w", 0.0, 4.0, default=2.0, step=0.05)
    seed = params.SEED


def build_oracle(settings: OracleSettings, text: Text) -> Scene:
    sample, size = draw_sample(ROW_COUNT, COLUMN_COUNT, settings.w, settings.seed), settings.size
    omitted = np.sum(sample.beta**2) - np.cumsum(sample.beta**2)
    risks, oracle_risk = SIZES + omitted, len(TRUE_INDICES) if settings.w else 1
    x_axis = Axis(text("param.size"), 0.5, COLUMN_COUNT + 0.5)
    y_axis = Axis(text("axis.risk"), 0, round_up(1.1 * risks.max()))
    chart = Chart(text, "oracle", x_axis, y_axis)
    chart.add_hline(oracle_risk, text("oracle.line"), palette.GREEN, "exact")
    with chart.highlight_at(2, 3):
        chart.add_line(SIZES, SIZES, text("oracle.variance"), palette.PURPLE, at=0.05, side="below")
    with chart.highlight_at(2, 5):
        chart.add_points(SIZES, omitted, text("oracle.bias"), palette.RED, "exact", joined=True)
    with chart.highlight_at(4, 5):
        chart.add_points(
            SIZES, risks, text("oracle.risk"), palette.BLUE, "exact", joined=True, at=0.7
        )
        chart.add_marker(size, risks[size - 1], colour=palette.BLUE)

    projection, mean = sample.X[:, :size] @ sample.X[:, :size].T, sample.X @ sample.beta
    squared_bias = np.sum((mean - projection @ mean) ** 2)
    projected_noise = np.sum((projection @ (sample.y - mean)) ** 2)
    steps = [
        None,
        ProofStep(np.sum((projection @ sample.y - mean) ** 2), "=", projected_noise + squared_bias),
        ProofStep(np.trace(projection), "=", size),
        ProofStep(risks[size - 1], "=", size + squared_bias),
        ProofStep(risks[size - 1], "=", size),
    ]
    readout = text("oracle.readout", size=size, bias=round(squared_bias, 9), risk=risks[size - 1])
    is_missing_signal = settings.w and size <= TRUE_INDICES[-1]
    return Scene([chart], readout, [text("oracle.omits")] if is_missing_signal else [], steps)


class InflationSettings(Settings):
    j = Number("j", 1, P.high, default=10, step=1)
    w = Number("w", 0.0, float(SIGNALS[-1]), default=0.6, step=0.02)
    p = P

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.j = min(self.j, self.p)


def build_inflation(settings: InflationSettings, text: Text) -> Scene:
    p, j, w = settings.p, settings.j, settings.w
    true_size, best_risk = j if w else 1, 1 + (j - 1) * min(w**2, 1)
    top = round_up(1.15 * p)
    x_axis = Axis(text("axis.w"), 0, SIGNALS[-1])
    risks = Chart(text, "inflation_risks", x_axis, Axis(text("axis.risk"), 0, top))
    with risks.highlight_at(1):
        risks.add_hline(p, text("criterion.ls"), palette.GREY, "exact").given = True
    with risks.highlight_at(2):
        risks.add_line(SIGNALS[1:], j, text("oracle.line"), palette.GREEN, weight=1.8)
        risks.add_marker(w, true_size, colour=palette.GREEN)
    best_risks, label = 1 + (j - 1) * np.minimum(SIGNALS**2, 1), text("inflation.best")
    risks.add_line(SIGNALS, best_risks, label, palette.ORANGE, at=0.6, side="below", weight=0.8)
    risks.add_marker(w, best_risk, colour=palette.ORANGE)

    x_axis = Axis(text("param.j"), 0, 10 * np.ceil(p / 10) + 0.5)
    ratios = Chart(text, "inflation_ratios", x_axis, Axis(text("inflation_ratios.y"), 0, top))
    with ratios.highlight_at(2, 3):
        sizes = np.arange(1, p + 1)
        ratios.add_points(sizes, p / sizes, "p / j", palette.GREY, "exact", joined=True, at=0.6)
        ratios.add_marker(true_size, p / true_size)

    X = draw_sample(N.low, p, W.high, 0).X
    steps = [ProofStep(np.trace(X @ X.T), "=", p), ProofStep(p / true_size, "≤", p), None]
    readout = text(
        "inflation.readout",
        p=p,
        oracle=true_size,
        ratio=format_number(p / true_size, 3),
        best=format_number(best_risk, 3),
    )
    return Scene([risks, ratios], readout, proof_steps=steps)


ORACLE = View(
    "oracle",
    OracleSettings,
    build_oracle,
    code="""
        omitted_count = sum(column > size for column in (3, 4, 8))
        risk = size + omitted_count * w**2
    """,
)
INFLATION = View(
    "inflation",
    InflationSettings,
    build_inflation,
    code="""
        best_fixed_risk = 1 + (j - 1) * min(w**2, 1)
        ratios = p / np.arange(1, p + 1)
    """,
)
