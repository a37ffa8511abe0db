"""From raw columns to a `Table`. `build_table` lists the steps."""

from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from risklab.data.messages import (
    format_excerpt,
    format_list,
    make_data_error,
    make_note,
    normalize_text,
)
from risklab.data.parsing import decimal_mark, filling, numerals
from risklab.data.parsing.arrays import FloatArray
from risklab.data.parsing.column_types import ParsedColumn, build_reformatting_notes, parse_columns
from risklab.data.parsing.layout import RawTable
from risklab.data.parsing.missing import MissingValueMasker
from risklab.data.parsing.summaries import SummaryRows, find_summary_rows
from risklab.data.parsing.table import ROW_NAMES, SkippedRow, Table
from risklab.text import Message

type Columns = dict[str, pa.Array | pd.Series]


@dataclass(frozen=True)
class _TypedColumns:
    parsed: dict[str, ParsedColumn]  # the columns that were text
    numbers: dict[str, FloatArray]  # every column that is meant to be numeric
    mark: str
    notes: list[Message]


def build_table(
    raw: RawTable,
    decimal: str | None,
    delimiter: str | None,
    missing: Collection[str],
    keep_rows: Collection[Hashable],
) -> Table:
    """Name and type the columns, and remove the summary rows. `decimal=None` infers the mark."""
    notes, index = list(raw.notes), raw.index
    columns, unnamed_columns = _name_columns(raw, notes)
    typed = _type_columns(columns, index, decimal, delimiter, missing)

    labels = _collect_label_columns(columns, typed, index)
    summaries = find_summary_rows(list(typed.numbers.values()), labels, index.isin(keep_rows))
    skipped_rows = _describe_rows(columns, index, summaries.reasons)
    ambiguous_rows = _describe_rows(columns, index, dict.fromkeys(summaries.ambiguous, "ambiguous"))
    notes += _build_summary_notes(summaries, index)
    if skipped_rows:
        rows = np.delete(np.arange(len(index)), list(summaries.reasons))
        columns, index = {name: c.take(rows) for name, c in columns.items()}, index[rows]
    filled_columns = _fill_group_labels(columns, typed, notes)
    if skipped_rows or filled_columns:  # a label such as "Total" may have stood among numbers
        columns |= filled_columns
        typed = _type_columns(columns, index, decimal, delimiter, missing)
    if not decimal:
        _check_thousands(typed, index)

    all_skipped_rows = raw.skipped_rows + skipped_rows
    if raw.skipped_rows:
        all_skipped_rows.sort(key=lambda skipped: skipped.row)
    return Table(
        _build_frame(columns, typed, index),
        typed.mark,
        (*notes, *typed.notes),
        raw.header_rows,
        tuple(all_skipped_rows),
        tuple(ambiguous_rows),
        unnamed_columns,
        column_errors={name: c.error for name, c in typed.parsed.items() if c.error},
        source_cells={
            name: typed.parsed[name].cells if name in typed.parsed else columns[name]
            for name in typed.numbers
        },
    )


def _name_columns(raw: RawTable, notes: list[Message]) -> tuple[Columns, frozenset[str]]:
    """Give every column a distinct name, and drop those with neither a name nor a value."""
    labels = [normalize_text(label) for label in raw.names or [""] * len(raw.columns)]
    columns: Columns = {}
    used_names, renamed, unnamed = set(labels), [], []
    for number, (label, column) in enumerate(zip(labels, raw.columns, strict=True), start=1):
        name = label
        if not label and isinstance(column, pa.Array) and pc.all(pc.equal(column, "")).as_py():
            continue
        if not label or label in columns:
            name = f"{label} ({number})" if label else f"V{number}"
            if number == 1 and raw.names:
                name = ROW_NAMES
            while name in used_names:
                name += "'"
            used_names.add(name)
            if raw.names and name != ROW_NAMES:
                renamed.append(name)
        if not label:
            unnamed.append(name)
        columns[name] = column
    if renamed:
        notes.append(make_note("renamed", names=format_list(renamed)))
    return columns, frozenset(unnamed)


def _type_columns(
    columns: Columns,
    index: pd.Index,
    decimal: str | None,
    delimiter: str | None,
    missing: Collection[str],
) -> _TypedColumns:
    """Fill ditto marks, mask missing values, infer the decimal mark and parse the numbers."""
    notes: list[Message] = []
    masker = MissingValueMasker(missing)
    texts, plain, ditto_columns = {}, {}, []
    for name, cells in columns.items():
        if isinstance(cells, pd.Series):
            continue
        values = None if missing else numerals.parse_plain(cells)
        if values is not None and not np.isnan(values).any():
            plain[name] = ParsedColumn(cells, values)  # holds no marker, so needs no other step
        else:
            if (filled := filling.fill_ditto_marks(cells)) is not None:
                cells = filled
                ditto_columns.append(name)
            cells = masker.mask_markers(name, cells)
        texts[name] = cells
    if ditto_columns:
        notes.append(make_note("ditto_marks", names=format_list(ditto_columns)))

    mark = decimal or decimal_mark.infer_decimal_mark(texts, index, delimiter, notes)
    if mark == ",":
        plain = {}
    remaining = {name: cells for name, cells in texts.items() if name not in plain}
    parsed = plain | parse_columns(remaining, index, mark, masker)
    numbers = {}
    for name, column in columns.items():
        if name not in parsed and column.dtype != "category":
            numbers[name] = column.to_numpy(float, na_value=np.nan)
        elif name in parsed and (values := parsed[name].values) is not None:
            numbers[name] = values
    notes += masker.build_notes() + build_reformatting_notes(parsed)
    return _TypedColumns(parsed, numbers, mark, notes)


def _collect_label_columns(
    columns: Columns, typed: _TypedColumns, index: pd.Index
) -> list[pa.Array]:
    """Return the text that can label a row: text columns, words among numbers, and the index."""
    labels = []
    for name, column in columns.items():
        if (parsed := typed.parsed.get(name)) is None:
            if name not in typed.numbers:
                labels.append(
                    pa.array(column.astype("str").tolist(), pa.string(), from_pandas=True)
                )
        elif parsed.values is None:
            labels.append(parsed.cells)
        elif parsed.error:
            labels.append(pc.if_else(np.isnan(parsed.values), parsed.cells, None))
    if index.dtype.kind == "O":
        labels.append(pa.array([str(label) for label in index]))
    return labels


def _describe_rows(columns: Columns, index: pd.Index, reasons: dict[int, str]) -> list[SkippedRow]:
    if not (rows := sorted(reasons)):
        return []
    cells = [
        ["" if pd.isna(cell) else str(cell) for cell in column.take(rows).tolist()]
        for column in columns.values()
    ]
    return [
        SkippedRow(label, tuple(row_cells), reasons[row])
        for row, label, *row_cells in zip(rows, index[rows].tolist(), *cells, strict=True)
    ]


def _build_summary_notes(summaries: SummaryRows, index: pd.Index) -> list[Message]:
    def format_rows(rows: list[int]) -> str:
        labels = summaries.labels
        return format_list(
            f"{index[row]} (“{format_excerpt(labels[row], 30)}”)" if row in labels else index[row]
            for row in sorted(rows)
        )

    rows_by_reason = defaultdict(list)
    for row, reason in sorted(summaries.reasons.items()):
        rows_by_reason[reason].append(row)
    notes = [
        make_note(f"summary.{reason}", rows=format_rows(rows))
        for reason, rows in rows_by_reason.items()
    ]
    if summaries.unconfirmed:
        notes.append(make_note("label_only", rows=format_rows(summaries.unconfirmed)))
    return notes


def _fill_group_labels(columns: Columns, typed: _TypedColumns, notes: list[Message]) -> Columns:
    filled_columns = {}
    for number, (name, cells) in enumerate(columns.items()):
        parsed = typed.parsed.get(name)
        is_candidate = parsed and parsed.values is None and parsed.cells.null_count
        if is_candidate and (filled := filling.fill_group_labels(cells, number == 0)) is not None:
            filled_columns[name] = filled
    if filled_columns:
        notes.append(make_note("filled_down", names=format_list(filled_columns)))
    return filled_columns


def _check_thousands(typed: _TypedColumns, index: pd.Index) -> None:
    for name, column in typed.parsed.items():
        if column.values is None or column.error:
            continue
        if (row := decimal_mark.find_misread_thousands(column.cells, column.values)) is not None:
            raise make_data_error(
                "mixed_marks",
                "decimal",
                mark=typed.mark,
                column=format_excerpt(name),
                row=index[row],
                value=format_excerpt(column.cells[row].as_py()),
            )


def _build_frame(columns: Columns, typed: _TypedColumns, index: pd.Index) -> pd.DataFrame:
    arrays, text_dtype = {}, pd.StringDtype("pyarrow", np.nan)
    for name, column in columns.items():
        parsed = typed.parsed.get(name)
        if parsed and (parsed.values is None or parsed.error):
            arrays[name] = pd.arrays.ArrowStringArray(
                _normalize_cells(parsed.cells), dtype=text_dtype
            )
        elif name in typed.numbers:
            arrays[name] = typed.numbers[name].copy()  # Arrow's buffers are read-only
        else:
            arrays[name] = column.array
    return pd.DataFrame(arrays, index=index, copy=False)


def _normalize_cells(cells: pa.Array) -> pa.Array:
    """Compose accents and Hangul, which macOS decomposes, so that one level stays one."""
    if pc.all(pc.string_is_ascii(cells)).as_py():
        return cells
    encoded = cells.dictionary_encode()
    levels = pa.array(map(normalize_text, encoded.dictionary.to_pylist()), pa.string())
    return levels.take(encoded.indices)
