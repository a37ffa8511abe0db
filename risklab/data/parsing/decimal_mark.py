"""Infer whether a file's decimal mark is the point or the comma."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from risklab.data.messages import format_excerpt, make_data_error, make_note
from risklab.data.parsing import numerals
from risklab.data.parsing.arrays import FloatArray, concatenate_columns, match_pattern
from risklab.text import Message

_SAMPLE_ROWS = 50
_CODE_LIST = re.compile(r"[1-9]\d?(,[1-9]\d?)*")


def infer_decimal_mark(
    columns: dict[str, pa.Array], index: pd.Index, delimiter: str | None, notes: list[Message]
) -> str:
    """Return the mark that most columns use. Raise `DataError` if 1,234 remains ambiguous."""
    point_columns, comma_columns = _find_supporting_columns(
        {name: cells[:_SAMPLE_ROWS] for name, cells in columns.items()}
    )
    if len(point_columns) > len(comma_columns):
        return "."
    if len(comma_columns) < 2:
        columns = _select_columns_with_marks(columns)
        point_columns, comma_columns = _find_supporting_columns(columns)
    decimal_columns = [name for name in comma_columns if not _is_code_list(columns[name])]
    if point_columns and len(point_columns) >= len(decimal_columns):
        return "."
    # Commas between cells make a decimal comma unlikely, so one column cannot decide for others.
    if len(decimal_columns) > (delimiter == ","):
        return ","

    undecided = {name: cells for name, cells in columns.items() if name not in decimal_columns}
    is_ambiguous = numerals.match_ambiguous(concatenate_columns(list(undecided.values())))
    if not is_ambiguous.any():
        return "," if decimal_columns or (comma_columns and delimiter != ",") else "."
    column_index, row = divmod(int(is_ambiguous.argmax()), len(index))
    name = list(undecided)[column_index]
    value = undecided[name][row].as_py()
    location = {"column": format_excerpt(name), "row": index[row], "value": format_excerpt(value)}
    # Aligned text is a program's output, which has no thousands separator.
    if not (delimiter == "," or (delimiter == " " and "." in value)):
        raise make_data_error("ambiguous_number", "decimal", **location)
    notes.append(make_note("point_assumed", **location))
    return "."


def _select_columns_with_marks(columns: dict[str, pa.Array]) -> dict[str, pa.Array]:
    has_mark = match_pattern(concatenate_columns(list(columns.values())), r"[.,]\d")
    has_mark = has_mark.reshape(len(columns), -1).any(axis=1) if columns else has_mark
    return {name: columns[name] for name, found in zip(columns, has_mark, strict=True) if found}


def _find_supporting_columns(columns: dict[str, pa.Array]) -> tuple[list[str], list[str]]:
    """List the mostly numeric columns that only the point explains, and only the comma."""
    if not columns:
        return [], []
    cells = concatenate_columns(list(columns.values()))
    by_point, by_comma, is_valid = (
        mask.reshape(len(columns), -1)
        for mask in (
            numerals.match_quantities(cells, "."),
            numerals.match_quantities(cells, ","),
            np.asarray(cells.is_valid()),
        )
    )
    is_numeric = 2 * (by_point | by_comma).sum(axis=1) >= is_valid.sum(axis=1)
    point_excess = is_numeric * (by_point.sum(axis=1) - by_comma.sum(axis=1))
    names = np.array(list(columns), object)
    return list(names[point_excess > 0]), list(names[point_excess < 0])


def _is_code_list(cells: pa.Array) -> bool:
    """Test for answers to a multiple-choice question, such as 1, 3 and "1,3"."""
    answers = cells[:1000].drop_null().unique().to_pylist()
    if not all(map(_CODE_LIST.fullmatch, answers)):
        return False
    code_lists = [answer.split(",") for answer in answers]
    later_codes = {code for codes in code_lists for code in codes[1:]}
    return (
        any(len(codes) == 1 for codes in code_lists)
        and all(len(set(codes)) == len(codes) for codes in code_lists)
        and later_codes != {"5"}  # halves
        and max(map(int, later_codes), default=0) <= 2 * len(answers)
    )


def find_misread_thousands(cells: pa.Array, values: FloatArray) -> int | None:
    """Return the index of the first marked cell in a column such as 293, 3.449, 396, 1.624.

    Read as fractions, the marked values are far below the integers: they are thousands.
    """
    magnitudes = np.abs(values)
    floors = np.floor(magnitudes)
    is_integer, is_fraction = magnitudes == floors, magnitudes > floors
    if is_fraction.sum() < 3 or not is_integer.any():
        return None
    first = int(is_fraction.argmax())
    if not re.search(r"[1-9]\d{0,2}[.,]\d{3}(?!\d)", cells[first].as_py()):
        return None
    if not 3 * np.median(magnitudes[is_fraction]) < np.median(magnitudes[is_integer]) < 1000:
        return None
    return first if numerals.match_ambiguous(cells)[is_fraction].all() else None
