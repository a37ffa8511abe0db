"""Locate the table among a file's rows: below any title and header, above any footnote."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from risklab.data.messages import format_list, make_data_error, make_note
from risklab.data.parsing import numerals
from risklab.data.parsing.arrays import IndexArray
from risklab.data.parsing.grid import Grid
from risklab.data.parsing.header import Header, find_header
from risklab.data.parsing.table import SkippedRow
from risklab.data.parsing.vocabulary import MISSING_MARKERS
from risklab.text import Message

_MAX_FOOTNOTE_ROWS = 20


@dataclass(frozen=True)
class RawTable:
    """Columns before typing: text as Arrow arrays, and a DataFrame's typed columns as Series."""

    names: list[str] | None  # None without a header
    columns: list[pa.Array | pd.Series]
    index: pd.Index
    header_rows: tuple[int, ...] = ()
    skipped_rows: list[SkippedRow] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)


def find_table(
    grid: Grid,
    header_row: int | None,
    missing: Collection[str],
    keep_rows: Collection[int],
    skip_rows: Collection[int],
) -> RawTable:
    """Cut the table out of the grid. Row numbers count from 1; `header_row=0` means none."""
    filled = np.flatnonzero(grid.has_text(np.arange(len(grid.starts))))
    if not len(filled):
        raise make_data_error("empty")
    kept, requested = (filled[np.isin(filled + 1, list(rows))] for rows in (keep_rows, skip_rows))
    rows = filled[~np.isin(filled, np.r_[kept, requested])]
    if header_row and header_row - 1 not in rows:
        raise make_data_error("blank_header", "header_row", row=header_row)

    header = Header()
    if header_row != 0 and len(rows):
        header = find_header(grid, rows, header_row and header_row - 1, missing)
    last_header_row = max(header.rows + header.annotation_rows, default=-1)
    body = rows[rows > last_header_row]
    if not len(body) + len(kept):
        raise make_data_error("no_rows")
    width = int(np.bincount(grid.lengths[body if len(body) else kept]).argmax())
    start = 0 if header.rows else _count_text_rows(grid, body, width)
    stop = len(body) - _count_text_rows(grid, body[start:][::-1], width)
    skipped = {
        "title": np.r_[rows[rows < min(header.rows, default=0)], body[:start]],
        "annotation": np.array(header.annotation_rows, np.intp),
        "footnote": body[stop:],
        "requested": requested,
    }
    body = body[start:stop]

    names = _align_names(grid, list(header.names), body, width) if header.rows else None
    column_count = width if names is None else len(names)
    if len(kept):
        body = np.union1d(body, kept)
    _check_row_lengths(grid, body, kept, column_count)
    return RawTable(
        names,
        _take_columns(grid, body, column_count),
        pd.Index(body + 1),
        tuple(row + 1 for row in header.rows),
        [
            SkippedRow(row + 1, tuple(grid.get_row(row)), reason)
            for reason, group in skipped.items()
            for row in group.tolist()
        ],
        _build_notes(grid, header, skipped, column_count),
    )


def _count_text_rows(grid: Grid, rows: IndexArray, width: int) -> int:
    """Count the leading `rows` that hold only a title or a footnote. One row always remains."""
    rows = rows[:-1][:_MAX_FOOTNOTE_ROWS]
    for count, row in enumerate(rows):
        cells = [cell for cell in grid.get_row(row) if cell]
        is_irregular = len(cells) == 1 < width - 1 or grid.lengths[row] != width
        if (
            not is_irregular
            or MISSING_MARKERS.issuperset(cells)
            or numerals.match_numbers(pa.array(cells)).any()
        ):
            return count
    return len(rows)


def _align_names(grid: Grid, names: list[str], body: IndexArray, width: int) -> list[str]:
    """Correct for a header that has more or fewer cells than the rows of data."""
    if len(names) == width + 1 and (names[0] == "#" or names[0].endswith(":")):
        del names[0]  # NumPy's comment mark, or a label such as "Data:"
    elif len(names) == width - 1:
        usual = body[grid.lengths[body] == width]
        has_last = grid.has_text(usual, first_column=width - 1).any()
        if has_last and len(grid.take_column(0, usual).unique()) == len(usual):
            names.insert(0, "")  # R's row names have no header cell
    while len(names) > width and not names[-1]:
        names.pop()
    return names


def _check_row_lengths(grid: Grid, body: IndexArray, kept: IndexArray, column_count: int) -> None:
    is_short = (grid.lengths[body] < column_count) & ~np.isin(body, kept)
    is_ragged = is_short | grid.has_text(body, first_column=column_count)
    if is_ragged.any():
        row = int(body[is_ragged.argmax()])
        raise make_data_error(
            "ragged",
            row=row + 1,
            found=int(grid.lengths[row]),
            expected=column_count,
            text=grid.format_row(row),
        )


def _take_columns(grid: Grid, body: IndexArray, column_count: int) -> list[pa.Array]:
    if (grid.lengths[body] < column_count).any():
        return [grid.take_column(column, body).fill_null("") for column in range(column_count)]
    starts = grid.starts[body]
    return [grid.cells.take(starts + column) for column in range(column_count)]


def _build_notes(
    grid: Grid, header: Header, skipped: dict[str, IndexArray], column_count: int
) -> list[Message]:
    notes = []
    if not header.rows:
        notes.append(make_note("no_header", last=f"V{column_count}"))
    elif len(header.rows) > 1:
        notes.append(make_note("combined_header", rows=format_list(r + 1 for r in header.rows)))
    for reason, rows in skipped.items():
        if len(rows):
            numbers, first = format_list(rows + 1, 8), grid.format_row(rows[0])
            notes.append(make_note(f"skipped_{reason}", rows=numbers, first=first))
    return notes
