"""From a table to a design matrix, with a note for every row and column that is left out."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from risklab.data import limits
from risklab.data.analysis import columns
from risklab.data.analysis.columns import Categories, Column
from risklab.data.analysis.factorization import Factorization, factorize, is_constant
from risklab.data.messages import format_excerpt, format_list, make_data_error, make_note
from risklab.data.parsing.arrays import BoolArray, FloatArray
from risklab.data.parsing.table import Table
from risklab.text import Message


@dataclass(frozen=True)
class Design:
    """The complete rows and usable columns. `left_out` gives the reason for each other column."""

    response: str
    names: tuple[str, ...]
    data: Factorization
    rows_dropped: int
    missing_counts: str  # the columns with missing cells and their counts, for messages
    left_out: dict[str, str]
    notes: tuple[Message, ...]


def build_design(
    table: Table,
    response: str,
    drop: Collection[str] = (),
    keep: Collection[str] = (),
    categorical: Collection[str] = (),
) -> Design:
    response = table.find_column(response, "response")
    _check_ambiguous_rows(table)
    all_columns = columns.extract_columns(table)
    y = _get_response(table, response, all_columns[response])
    dropped = {table.find_column(name, "drop") for name in drop}
    if response in dropped:
        raise make_data_error("response_dropped", "drop", name=format_excerpt(response))
    categorical = {table.find_column(name, "categorical") for name in categorical}
    kept = categorical | {table.find_column(name, "keep") for name in keep}
    used = {name: column for name, column in all_columns.items() if name not in dropped}

    notes: list[Message] = []
    predictors, left_out = _select_predictors(table, used, response, kept, categorical, notes)
    is_complete, missing_counts = _find_complete_rows({response: y, **predictors}, notes)
    if is_constant(y[is_complete]):
        raise make_data_error("constant_response", "response", name=format_excerpt(response))
    names, matrix = _encode_design(predictors, y, is_complete, left_out, notes)
    data, dependent = factorize(matrix)
    left_out |= {names[index]: reason for index, reason in dependent.items()}

    names_by_reason = defaultdict(list)
    for name, reason in left_out.items():
        names_by_reason[reason].append(name)
    notes[:0] = [make_note(key, names=format_list(group)) for key, group in names_by_reason.items()]
    usable = tuple(name for index, name in enumerate(names) if index not in dependent)
    dropped_count = int((~is_complete).sum())
    return Design(response, usable, data, dropped_count, missing_counts, left_out, tuple(notes))


def _check_ambiguous_rows(table: Table) -> None:
    for row in table.ambiguous_rows:
        text = format_excerpt(" ".join(filter(None, row.cells)))
        raise make_data_error("ambiguous_row", "skip_rows", row=format_excerpt(row.row), text=text)


def _get_response(table: Table, name: str, column: Column) -> FloatArray:
    if columns.find_missing(column).all():
        raise make_data_error("empty_response", "response", name=format_excerpt(name))
    columns.check_values(table, name, column)
    if isinstance(column, Categories):
        example = format_excerpt(column.levels[0].as_py())
        raise make_data_error("text_response", "response", name=format_excerpt(name), value=example)
    return column


def _select_predictors(
    table: Table,
    used: dict[str, Column],
    response: str,
    kept: set[str],
    categorical: set[str],
    notes: list[Message],
) -> tuple[dict[str, Column], dict[str, str]]:
    """Set columns aside before rows are dropped, so that their missing cells cost no rows."""
    excluded = columns.classify_columns(table, used, response)
    if len(used) == 2 and set(excluded.values()) <= {"row_number", "sparse"}:
        excluded = {}  # the only predictor is the one that the user means
    predictors: dict[str, Column] = {}
    left_out = {}
    for name, column in used.items():
        if name == response:
            continue
        if columns.find_missing(column).all():
            left_out[name] = "empty"
            continue
        if name in excluded and name not in kept:
            left_out[name] = excluded[name]
            continue
        if name in categorical:
            column = columns.convert_to_categories(table, name, column)
        if _has_one_value(column):
            left_out[name] = "constant"
            continue
        if name not in categorical:
            is_date = excluded.get(name) == "date"
            if is_date and (days := columns.convert_to_days(table.frame[name])) is not None:
                column = days
                notes.append(make_note("days", name=format_excerpt(name)))
            columns.check_values(table, name, column)
            if isinstance(column, Categories) and not column.is_ordered:
                columns.check_spelling(table, name, column)
        predictors[name] = column
    return predictors, left_out


def _has_one_value(column: Column) -> bool:
    if isinstance(column, Categories):
        return len(column.levels) == 1
    return bool(np.fmin.reduce(column) == np.fmax.reduce(column))


def _find_complete_rows(used: dict[str, Column], notes: list[Message]) -> tuple[BoolArray, str]:
    masks = {name: columns.find_missing(column) for name, column in used.items()}
    is_complete: BoolArray = ~np.logical_or.reduce(list(masks.values()))
    counts = {name: count for name, mask in masks.items() if (count := np.count_nonzero(mask))}
    names = format_list(
        f"{format_excerpt(name, 40)} ({count:,})"
        for name, count in sorted(counts.items(), key=lambda item: -item[1])
    )
    row_count, complete_count = len(is_complete), int(is_complete.sum())
    if complete_count < 2:
        if counts:
            raise make_data_error("no_complete_rows", "drop", names=names)
        raise make_data_error("one_row")
    if counts:
        dropped_count = row_count - complete_count
        notes.append(make_note("missing", dropped=dropped_count, rows=row_count, names=names))
    return is_complete, names


def _encode_design(
    predictors: dict[str, Column],
    y: FloatArray,
    is_complete: BoolArray,
    left_out: dict[str, str],
    notes: list[Message],
) -> tuple[list[str], FloatArray]:
    """Build the design columns followed by the response. A column's first level is its base."""
    widths = {}
    for name, column in predictors.items():
        if isinstance(column, Categories):
            width = int(np.count_nonzero(np.bincount(column.codes[is_complete]))) - 1
        else:
            width = int(not is_constant(column[is_complete]))
        if width:
            widths[name] = width
        else:
            left_out[name] = "constant"
    row_count = int(is_complete.sum())
    _check_design_size(row_count, widths, left_out)

    names: list[str] = []
    base_levels = []
    matrix = np.zeros((row_count, sum(widths.values()) + 1), order="F")
    for name in widths:
        column = predictors[name]
        if isinstance(column, Categories):
            used_codes, codes = np.unique(column.codes[is_complete], return_inverse=True)
            levels = np.array(column.levels.take(used_codes).to_pylist(), object)
            if not column.is_ordered:
                order = np.argsort(levels)
                levels, codes = levels[order], np.argsort(order)[codes]
            rows = np.flatnonzero(codes)
            matrix[rows, len(names) + codes[rows] - 1] = 1
            base, *dummies = (f"{name}={columns.format_level(level)}" for level in levels)
            names += dummies
            base_levels.append(f"{format_excerpt(base, 50)} (+{len(dummies)})")
        else:
            matrix[:, len(names)] = column[is_complete]
            names.append(name)
    matrix[:, -1] = y[is_complete]
    if (is_repeated := pd.Index(names).duplicated()).any():
        name = format_excerpt(names[is_repeated.argmax()])
        raise make_data_error("name_clash", "drop", name=name)
    if base_levels:
        notes.append(make_note("dummies", names=format_list(base_levels)))
    return names, matrix


def _check_design_size(row_count: int, widths: dict[str, int], left_out: dict[str, str]) -> None:
    column_count = sum(widths.values())
    if not column_count:
        if left_out:
            raise make_data_error("all_left_out", "keep", names=format_list(left_out))
        raise make_data_error("no_predictors")
    if column_count > limits.DESIGN_COLUMNS or row_count * column_count > limits.CELLS:
        widest = max(widths, key=lambda name: widths[name])
        raise make_data_error(
            "design_too_large" if widths[widest] == 1 else "too_many_dummies",
            "drop",
            count=column_count,
            limit=min(limits.DESIGN_COLUMNS, limits.CELLS // row_count),
            rows=row_count,
            name=format_excerpt(widest),
            dummies=widths[widest],
        )
