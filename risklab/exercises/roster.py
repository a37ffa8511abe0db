"""Reads the student numbers of a class: a plain list, or one column of a CSV or xlsx table."""

import re
from pathlib import Path

from risklab.data import DataError
from risklab.data.parsing import delimited, workbook
from risklab.exercises.seeds import parse_seed
from risklab.text import Text

MAX_STUDENT_COUNT = 2000
_MAX_FILE_BYTES = 2 * 2**20
_HEADER = re.compile(r"학번|student(id|no|number)s?|idnumber|matric(ulation)?(no|number)", re.I)
_WORD_BESIDE_NUMBER = re.compile(r"[^\W\d]{2}\s+\d|\d\s+[^\W\d]{2}")  # as in "20261234 Kim"
_MIN_DIGITS_OF_MISTYPED_NUMBER = 5

type Row = tuple[int, list[str]]


class RosterError(ValueError):
    """The message is for the user, in the requested language."""


def _read_rows(path: Path, text: Text) -> list[Row]:
    """Return each row that is not blank, with its number."""
    with path.open("rb") as file:
        content = file.read(_MAX_FILE_BYTES + 1)
    if len(content) > _MAX_FILE_BYTES:
        raise RosterError(text("roster.too_large", count=MAX_STUDENT_COUNT))
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            rows = workbook.read_sheet_rows(content, None, ".", [])
        else:
            decoded = delimited.decode_text(content, None, []) if content else ""
            is_table = re.search("[,;\t|]", decoded)
            delimiter = delimited.detect_delimiter(decoded) if is_table else " "
            rows = list(delimited.iterate_rows(decoded, delimiter.replace(" ", "\t")))
    except DataError as error:
        raise RosterError(text("roster.unreadable")) from error
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [(number, row) for number, row in enumerate(stripped, 1) if any(row)]


def _parse_cell(cell: str) -> str | None:
    return None if _WORD_BESIDE_NUMBER.search(cell) else parse_seed(cell)


def _find_column(rows: list[Row], column: str | None, text: Text) -> tuple[int, int]:
    """Return the index of the numbers' column, and that of their first row in `rows`."""
    for row_index, (_, row) in enumerate(rows if not (column or "").isdecimal() else ()):
        indices = [
            index
            for index, cell in enumerate(row)
            if (
                cell.casefold() == column.casefold()
                if column
                else _HEADER.fullmatch(re.sub(r"[\W_]", "", cell))
            )
        ]
        if len(indices) == 1:
            return indices[0], row_index + 1
    used_indices = {index for _, row in rows for index, cell in enumerate(row) if cell}
    if column and column.isdecimal() and int(column) - 1 in used_indices:
        index = int(column) - 1
    elif not column and len(used_indices) == 1:
        (index,) = used_indices
    else:
        raise RosterError(text("roster.column"))
    # A title or a header may come first. A cell with many digits is a mistyped number instead.
    for row_index, (_, row) in enumerate(rows):
        cell = "".join(row[index : index + 1])
        if _parse_cell(cell) or sum(map(str.isdigit, cell)) >= _MIN_DIGITS_OF_MISTYPED_NUMBER:
            return index, row_index
    return index, len(rows)


def read_roster(path: Path, column: str | None, text: Text) -> list[str]:
    """Return the canonical seeds in a file, in its order.

    Parameters
    ----------
    path : Path
    column : str, optional
        The header of the numbers' column, or its position counting from 1.
    text : Text

    Raises
    ------
    RosterError
        If the column is unclear, or a number is missing, invalid or repeated.
    """
    rows = _read_rows(path, text)
    index, first_row_index = _find_column(rows, column, text) if rows else (0, 0)
    row_numbers: dict[str, int] = {}
    for number, row in rows[first_row_index:]:
        cell = "".join(row[index : index + 1])
        if (seed := _parse_cell(cell)) is None:
            raise RosterError(text("roster.invalid", row=str(number), value=repr(cell[:40])))
        if (earlier := row_numbers.setdefault(seed, number)) != number:
            raise RosterError(text("roster.repeated", rows=f"{earlier}, {number}", seed=seed))
    if not row_numbers:
        raise RosterError(text("roster.empty"))
    if len(row_numbers) > MAX_STUDENT_COUNT:
        raise RosterError(text("roster.too_large", count=MAX_STUDENT_COUNT))
    return list(row_numbers)
