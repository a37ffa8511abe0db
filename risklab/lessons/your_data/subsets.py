"""The views of best-subset selection: the criteria, the SSE of each size, and the map of Π."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from riskcore.typing import FloatArray
from risklab.data import Analysis, report, shorten_names
from risklab.data.analysis.criteria import Rule
from risklab.data.messages import TOPIC, format_list
from risklab.figures import Axis, Chart, Table, palette
from risklab.lessons.your_data.names import format_code_span, format_plotly_names
from risklab.model import params
from risklab.model.controls import Preset
from risklab.model.lesson import Scene
from risklab.model.settings import Settings
from risklab.text import Text

TABLE_NAME_LENGTH = 60
_PLUG_IN_CRITERIA = ("cp", "bic_plugin", "ric")
_MAX_MAP_ROWS = 20
_MAX_EXCESS_SCORE = 40


class PenaltySettings(Settings):
    """`make_lesson` gives the presets their values, which depend on the data."""

    penalty = replace(
        params.PENALTY, presets=tuple(Preset(key, lambda _: np.nan) for key in _PLUG_IN_CRITERIA)
    )


@dataclass
class TableWithCsv(Table):
    """A table whose CSV has another layout, with full names and every digit."""

    format_csv: Callable[[], str] = str

    def csv(self) -> str:
        return self.format_csv()


def get_plug_in_penalties(analysis: Analysis) -> dict[str, float]:
    return {key: choice.penalty for key in _PLUG_IN_CRITERIA if (choice := analysis.criteria[key])}


def _select_size(analysis: Analysis, penalty: float, text: Text) -> tuple[Rule, int, str]:
    """Return the rule with this penalty, the size that it selects, and the readout."""
    rule = Rule("plug_in", penalty, analysis.sigma, analysis.rows_used)
    size, is_proven = analysis.sizes.select_size(rule)
    readout = text(
        "at_penalty.proven" if is_proven else "at_penalty.unproven",
        penalty=penalty,
        size=size,
        count=len(analysis.columns),
        sse=analysis.sizes.sse[size],
    )
    return rule, size, readout


def build_criteria(analysis: Analysis, settings: Settings, text: Text) -> Scene:
    data_text = Text(text.lang, TOPIC)
    header, *rows = zip(*report.build_comparison_rows(analysis, data_text), strict=True)
    # A second line for what qualifies a number keeps six columns within a screen.
    summary_rows = [[cell.replace(" (", "\n(") for cell in row] for row in rows]
    table = TableWithCsv(
        "criteria",
        report.format_summary(analysis, data_text),
        header,
        [*summary_rows, *report.build_coefficient_rows(analysis, data_text)],
        marked=[2],
        format_csv=partial(report.to_csv, analysis, text.lang),
    )
    is_unproven = any(choice and not choice.proven for choice in analysis.criteria.values())
    return Scene([table], data_text("inflation_caption"), [text("criteria.unproven")] * is_unproven)


def build_sizes(analysis: Analysis, settings: PenaltySettings, text: Text) -> Scene:
    rule, size, readout = _select_size(analysis, settings.penalty, text)
    best = analysis.sizes
    sizes, sse = np.arange(len(best.sse)), np.maximum(best.sse, best.rounding_sse)
    x_axis = Axis(text("axis.size"), -0.03 * sizes[-1], 1.03 * sizes[-1])
    fit_chart = Chart(text, "sse", x_axis, Axis(text("axis.sse"), 0, 1.05))
    score_axis = Axis(text("axis.score"), -0.04 * _MAX_EXCESS_SCORE, _MAX_EXCESS_SCORE)
    score_chart = Chart(text, "score", x_axis, score_axis)
    scores = rule.compute_scores(sse)
    excess_scores = (scores - scores[size]) / analysis.sigma**2
    symbols = ["circle" if is_proven else "circle-open" for is_proven in best.proven]
    marker_size = 8 if len(sizes) < 50 else 4
    # Relative to the total, so that any units fit on the axis.
    for chart, values in ((fit_chart, sse / sse[0]), (score_chart, excess_scores)):
        series = chart.add_points(
            sizes,
            values,
            chart.y.title,
            palette.BLUE,
            "data",
            size=marker_size,
            joined=True,
            at=None,
        )
        series.trace["marker"]["symbol"] = symbols
        chart.add_marker(size, values[size], str(size), palette.RED, "data", symbol="diamond")
        if len(sizes) < 8:
            chart.layout = {"xaxis": chart.build_spec()["layout"]["xaxis"] | {"dtick": 1}}
    if best.proven.all():
        return Scene([fit_chart, score_chart], readout)
    lower_bound = best.lower_bound / sse[0]
    fit_chart.add_line(sizes, lower_bound, text("sizes.lower"), palette.GREY, "bound", at=0.3)
    return Scene([fit_chart, score_chart], readout, [text("sizes.unproven")])


def _compute_selected_intervals(analysis: Analysis, max_penalty: float) -> dict[int, FloatArray]:
    """Map the columns selected at the largest Π to their intervals of Π, separated by NaN."""
    sizes, lows, highs = np.array(analysis.sizes.penalty_ranges(analysis.sigma))[::-1].T
    is_selected = analysis.sizes.support[sizes.astype(int)]
    is_visible = is_selected & (lows < max_penalty)[:, None]
    largest_penalties = np.where(is_visible, highs[:, None], 0).max(axis=0)
    edges = np.minimum(np.r_[lows, highs[-1]], 2 * max_penalty)
    intervals = {}
    for index in np.argsort(-largest_penalties, kind="stable")[:_MAX_MAP_ROWS].tolist():
        changes = np.flatnonzero(np.diff(np.r_[False, is_selected[:, index], False]))
        ends = edges[changes].reshape(-1, 2)
        intervals[index] = np.c_[ends, np.full(len(ends), np.nan)].ravel()
    return intervals


def build_map(analysis: Analysis, settings: PenaltySettings, text: Text) -> Scene:
    _, size, readout = _select_size(analysis, settings.penalty, text)
    is_selected, max_penalty = analysis.sizes.support[size], type(settings).penalty.high
    intervals = _compute_selected_intervals(analysis, max_penalty)
    indices, row_count = list(intervals)[::-1], len(intervals)
    labels, full_names = format_plotly_names(analysis.columns)
    top = 1.22 * row_count - 0.3  # leaves space for the criteria's labels
    y_axis = Axis("", -0.6, top, names=tuple(labels[index] for index in indices))
    chart = Chart(text, "map", Axis(text("axis.penalty"), 0, max_penalty), y_axis)
    for row, index in enumerate(indices):
        colour, weight = (palette.BLUE, 3) if is_selected[index] else (palette.FAINT, 1.3)
        series = chart.add_line(
            intervals[index], row, labels[index], colour, "data", at=None, weight=weight
        )
        series.label = full_names[index]
    for rank, (key, penalty) in enumerate(get_plug_in_penalties(analysis).items()):
        label = text(f"preset.{key}")
        chart.add_vline(penalty, label, palette.CRITERION[key], at=0.93 - rank // 2 * 0.08)
    chart.add_vline(settings.penalty, "", palette.INK)
    chart.series[-1].trace["line"]["width"] *= 2
    y_style = {"automargin": True} | ({"tickfont": {"size": 11}} if row_count > 12 else {})
    chart.layout = {"yaxis": chart.build_spec()["layout"]["yaxis"] | y_style}

    column_count = len(analysis.columns)
    notices = [text("map.longest", shown=row_count, count=column_count)] * (
        row_count < column_count
    )
    notices += [text("map.unproven")] * (not analysis.sizes.proven.all())
    if size:
        names = shorten_names(analysis.columns, TABLE_NAME_LENGTH)
        selected = [names[analysis.columns[index]] for index in np.flatnonzero(is_selected)]
        readout += " " + format_code_span(format_list(selected))
    return Scene([chart], readout, notices)
