"""The two entry points of parsing: the bytes of a file, and a DataFrame. Both work in memory."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from risklab.data import limits
from risklab.data.messages import format_excerpt, format_list, make_data_error, make_note
from risklab.data.parsing import delimited, numerals, workbook
from risklab.data.parsing.grid import build_grid
from risklab.data.parsing.layout import RawTable, find_table
from risklab.data.parsing.pipeline import build_table
from risklab.data.parsing.table import Table
from risklab.text import Message


def read_table(
    content: bytes,
    name: str,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    missing: str | float | Collection[str | float] = (),
    sheet: str | None = None,
    keep_rows: int | Collection[int] = (),
    skip_rows: int | Collection[int] = (),
) -> Table:
    """Read delimited text or an xlsx workbook.

    Parameters
    ----------
    content : bytes
        The file.
    name : str
        The file's name. The suffix .xlsx or .xlsm selects the workbook reader.
    encoding, delimiter, decimal, sheet : str, optional
        Override what is inferred from the file.
    header_row : int, optional
        The row of column names, counting from 1, or 0 if there is none.
    missing : str, float or collection of them
        Additional missing-value markers. A numeric marker matches by value.
    keep_rows, skip_rows : int or collection of int
        Rows, counting from 1, to read as observations or to skip, whatever they hold.

    Returns
    -------
    Table

    Raises
    ------
    DataError
        If the file is unreadable, ambiguous or too large.

    Examples
    --------
    >>> read_table(b"x;y\\n1,5;2\\n2,5;4\\n", "small.csv").frame["x"].tolist()
    [1.5, 2.5]
    """
    if len(content) > limits.BYTES:
        raise make_data_error("file_too_large", limit=limits.MEGABYTES)
    if decimal not in (None, *numerals.DECIMAL_MARKS):
        raise make_data_error("bad_decimal", "decimal")
    markers = [str(marker).strip() for marker in _wrap_scalar(missing)]
    kept, skipped = _wrap_scalar(keep_rows), _wrap_scalar(skip_rows)

    notes: list[Message] = []
    if PurePath(name).suffix.lower() in (".xlsx", ".xlsm"):
        decimal = decimal or "."
        grid = build_grid(workbook.read_sheet_rows(content, sheet, decimal, notes))
    else:
        text = delimited.decode_text(content, encoding, notes)
        delimiter = delimiter or delimited.detect_delimiter(text)
        grid = build_grid(delimited.iterate_rows(text, delimiter))
        del text
    _check_rows(pd.RangeIndex(1, len(grid.starts) + 1), kept, skipped)
    raw = find_table(grid, header_row, markers, kept, skipped)
    del grid  # the columns are a copy of its cells
    return build_table(replace(raw, notes=notes + raw.notes), decimal, delimiter, markers, kept)


def convert_frame(frame: pd.DataFrame, keep_rows: Collection[Hashable] = ()) -> Table:
    """Apply the rules for files to a DataFrame. `keep_rows` lists index labels."""
    if not isinstance(frame, pd.DataFrame):
        raise make_data_error("not_frame", type=format_excerpt(type(frame).__name__))
    if frame.empty:
        raise make_data_error("no_rows")
    kept = _wrap_scalar(keep_rows)
    _check_rows(frame.index, kept, [])
    names = [
        " ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in frame
    ]
    columns = [_convert_series(column) for _, column in frame.items()]
    durations = [name for name, dtype in zip(names, frame.dtypes, strict=True) if dtype.kind == "m"]
    notes = [make_note("durations", names=format_list(durations))] if durations else []
    return build_table(RawTable(names, columns, frame.index, notes=notes), ".", None, [], kept)


def _convert_series(column: pd.Series) -> pa.Array | pd.Series:
    if column.dtype.kind == "m":
        return column / pd.Timedelta(days=1)
    if column.dtype.kind in "iuf" or column.dtype == "category":
        return column
    cells = pa.chunked_array(pa.array(column.astype("str").array)).combine_chunks()
    return pc.utf8_trim_whitespace(cells.cast(pa.string())).fill_null("")


def _wrap_scalar(values: object) -> list[Any]:
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def _check_rows(index: pd.Index, kept: Collection[Hashable], skipped: Collection[Hashable]) -> None:
    for option, rows in (("keep_rows", kept), ("skip_rows", skipped)):
        if unknown := [row for row in rows if row not in index]:
            raise make_data_error("unknown_row", option, rows=format_list(unknown, 5))
    if repeated := set(kept) & set(skipped):
        raise make_data_error("conflicting_rows", "keep_rows", rows=format_list(repeated, 5))
