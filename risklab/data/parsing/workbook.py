"""From the bytes of an xlsx workbook to rows of cells, as the sheet shows them."""

import datetime
import io
import re
import warnings
from collections.abc import Iterable
from contextlib import closing
from decimal import Decimal
from functools import lru_cache
from typing import Any

from risklab.data import limits
from risklab.data.messages import (
    DataError,
    format_excerpt,
    format_list,
    make_data_error,
    make_note,
)
from risklab.data.parsing.grid import check_table_size
from risklab.text import Message

_MERGED_RANGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def read_sheet_rows(
    content: bytes, sheet: str | None, decimal: str, notes: list[Message]
) -> list[list[str]]:
    from openpyxl.reader.excel import ExcelReader

    try:
        reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
        # openpyxl warns about styles and extensions that it does not support.
        with closing(reader.archive), warnings.catch_warnings(action="ignore"):
            _check_byte_count(sum(member.file_size for member in reader.archive.infolist()))
            reader.read()
            worksheet = _select_sheet(reader.wb, sheet, notes)
            worksheet.reset_dimensions()  # some programs record a wrong size
            rows = _read_rows(worksheet, decimal)
            # A read-only worksheet does not expose its merged ranges.
            paths = {entry.name: link.target for entry, link in reader.parser.find_sheets()}
            ranges = _MERGED_RANGE.findall(reader.archive.read(paths[worksheet.title]))
            _fill_merged_cells(rows, map(bytes.decode, ranges), notes)
    except DataError:
        raise
    except Exception:  # a damaged archive can fail anywhere in zipfile, XML or openpyxl
        raise make_data_error("not_workbook") from None
    return rows


def _check_byte_count(byte_count: int) -> None:
    if byte_count > limits.BYTES:
        raise make_data_error("workbook_too_large", limit=limits.MEGABYTES)


def _select_sheet(workbook: Any, title: str | None, notes: list[Message]) -> Any:
    titles = [sheet.title for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    title = title or titles[0]
    values = {"name": format_excerpt(title), "names": format_list(titles)}
    if title not in workbook:
        raise make_data_error("unknown_sheet", "sheet", **values)
    if len(titles) > 1:
        notes.append(make_note("sheet", **values))
    return workbook[title]


def _read_rows(worksheet: Any, decimal: str) -> list[list[str]]:
    """Read up to the last cell that has a value. Formatted empty cells do not count."""
    rows: list[list[str]] = []
    width = byte_count = visited_count = 0
    for row_number, cells in enumerate(worksheet.iter_rows(), start=1):
        visited_count += len(cells)
        check_table_size(row_number, 0, visited_count)
        row = ["" if cell.value is None else _format_cell(cell, decimal) for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row:
            width = max(width, len(row))
            check_table_size(row_number, width, row_number * width)
            byte_count += sum(map(len, map(str.encode, row)))  # a shared string counts each time
            _check_byte_count(byte_count)
            rows += [[] for _ in range(row_number - 1 - len(rows))]
            rows.append(row)
    for row in rows:
        row += [""] * (width - len(row))
    return rows


def _format_cell(cell: Any, decimal: str) -> str:
    value = cell.value
    if type(value) in (float, int):
        is_percentage = _is_percentage_format(cell.number_format)
        text = f"{Decimal(repr(value)).scaleb(2):f}%" if is_percentage else repr(value)
        return text.replace(".", decimal)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


@lru_cache(maxsize=256)
def _is_percentage_format(number_format: str) -> bool:
    """Test for a percent sign that scales the value. A quoted or escaped one does not."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _fill_merged_cells(rows: list[list[str]], ranges: Iterable[str], notes: list[Message]) -> None:
    """Copy the value of each merged range down its first column."""
    from openpyxl.utils import range_boundaries

    filled_ranges, byte_count, cell_count = [], 0, 0
    for reference in ranges:
        column, top, _, bottom = range_boundaries(reference)
        covered_rows = rows[top:bottom]
        cell_count += len(covered_rows)
        check_table_size(0, 0, cell_count)
        if covered_rows and column <= len(rows[0]) and (value := rows[top - 1][column - 1]):
            byte_count += len(covered_rows) * len(value.encode())
            _check_byte_count(byte_count)
            for row in covered_rows:
                row[column - 1] = value
            filled_ranges.append(reference)
    if filled_ranges:
        notes.append(make_note("merged_cells", ranges=format_list(filled_ranges, 5)))
