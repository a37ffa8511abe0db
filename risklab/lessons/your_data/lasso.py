"""The view of the lasso path, with λ* and the cross-validated λ."""

from functools import partial

import numpy as np

from risklab.data import Analysis, shorten_names
from risklab.data.analysis.lasso import Lasso
from risklab.data.messages import TOPIC
from risklab.figures import Axis, Chart, Table, palette, round_up
from risklab.figures.block import Cell, format_csv
from risklab.lessons.your_data.names import format_plotly_names
from risklab.lessons.your_data.subsets import TABLE_NAME_LENGTH, TableWithCsv
from risklab.model.lesson import Scene
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_COLOURS = (palette.BLUE, palette.RED, palette.GREEN, palette.ORANGE, palette.PURPLE)
_MAX_CURVES = 60


def _build_path_chart(columns: tuple[str, ...], path: Lasso, x_axis: Axis, text: Text) -> Chart:
    slopes = path.scaled
    padding = 0.15 * (np.ptp(slopes) or 1)
    low, high = min(slopes.min(), 0) - padding, max(slopes.max(), 0) + 1.6 * padding
    chart = Chart(text, "path", x_axis, Axis(text("axis.slope"), low, high))
    labels, full_names = format_plotly_names(columns)
    largest_first = np.argsort(-np.abs(slopes).max(axis=0), kind="stable")[:_MAX_CURVES]
    for rank, index in reversed(list(enumerate(largest_first))):
        is_named = rank < len(_COLOURS)
        series = chart.add_line(
            path.lambdas,
            slopes[:, index],
            labels[index],
            _COLOURS[rank] if is_named else palette.FAINT,
            "data",
            at=0.02 + 0.08 * rank if is_named else None,
            side="above" if slopes[-1, index] >= 0 else "below",
            weight=1 if is_named else 0.5,
        )
        series.label = full_names[index]
    return chart


def _build_table(columns: tuple[str, ...], path: Lasso, steps: dict[str, int], text: Text) -> Table:
    data_text, indices = Text(text.lang, TOPIC), list(steps.values())
    header = [data_text("heading.term")]
    header += [f"{name} = {format_number(path.lambdas[step])}" for name, step in steps.items()]
    intercept_row: list[Cell] = [data_text("intercept"), *path.intercepts[indices]]
    slopes = zip(columns, path.coefficients[indices].T.tolist(), strict=True)
    rows = [[name, *values] for name, values in slopes if any(values)]
    labels = shorten_names(columns, TABLE_NAME_LENGTH)
    shown_rows = [[labels[name], *(value or "·" for value in values)] for name, *values in rows]
    return TableWithCsv(
        "lasso",
        text("lasso.title"),
        header,
        [intercept_row, *shown_rows],
        digits=6,
        format_csv=partial(format_csv, [header, intercept_row, *rows]),
    )


def build_lasso(analysis: Analysis, settings: Settings, text: Text) -> Scene:
    path, columns = analysis.lasso, analysis.columns
    assert path is not None
    lambdas, error = path.lambdas, np.sqrt(path.cv_error)
    x_axis = Axis(text("axis.lam"), lambdas[-1] / 1.1, lambdas[0] * 1.1, log=True)
    path_chart = _build_path_chart(columns, path, x_axis, text)
    error_chart = Chart(text, "cv", x_axis, Axis(text("axis.cv"), 0, round_up(1.15 * error.max())))
    error_chart.add_line(lambdas, error, text("axis.cv"), palette.BLUE, "data", at=None)
    steps = {"λ*": path.star, text("lasso.cv"): path.cross_validated}
    for chart in (path_chart, error_chart):
        for label, step in steps.items():
            chart.add_vline(lambdas[step], label)

    star_size, cv_size = np.count_nonzero(path.coefficients[list(steps.values())], axis=1)
    readout = text(
        "lasso.readout", star_size=star_size, cv_size=cv_size, count=len(columns), folds=path.folds
    )
    notices = [text("lasso.largest", shown=_MAX_CURVES)] * (len(columns) > _MAX_CURVES)
    notices += [text("lasso.at_end")] * (path.cross_validated == len(lambdas) - 1)
    table = _build_table(columns, path, steps, text)
    return Scene([path_chart, error_chart, table], readout, notices)
