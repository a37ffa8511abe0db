"""The result of parsing: a table whose columns have distinct names and hold numbers or text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from risklab.data.messages import (
    DataError,
    format_excerpt,
    format_list,
    make_data_error,
    normalize_text,
)
from risklab.text import Message

ROW_NAMES = "row.names"


@dataclass(frozen=True)
class SkippedRow:
    """A row that is not an observation. `reason` is a key of the catalogue's `reason` table."""

    row: Any  # the row number in a file, or the index label in a DataFrame
    cells: tuple[str, ...]
    reason: str


@dataclass(frozen=True)
class Table:
    """What was read.

    Attributes
    ----------
    frame : pandas.DataFrame
        Float and text columns. For a file, the index is the row number in the file.
    decimal : str
        The decimal mark.
    notes : tuple of Message
        Everything that was skipped, assumed or converted.
    header_rows : tuple of int
        The rows that gave the column names.
    skipped_rows : tuple of SkippedRow
        The rows that `keep_rows` can restore.
    ambiguous_rows : tuple of SkippedRow
        Rows of `frame` that are labelled as totals but are not the totals of the other rows.
        `analyse` raises `DataError` until `keep_rows` or `skip_rows` lists them.
    unnamed_columns : frozenset of str
        The columns whose names were generated.
    column_errors : mapping
        For each numeric column that holds other text, the error to raise if it is used.
    source_cells : mapping
        The cells of each float column before conversion, which distinguish 1.1 from 1.10.
    """

    frame: pd.DataFrame
    decimal: str
    notes: tuple[Message, ...]
    header_rows: tuple[int, ...] = ()
    skipped_rows: tuple[SkippedRow, ...] = ()
    ambiguous_rows: tuple[SkippedRow, ...] = ()
    unnamed_columns: frozenset[str] = frozenset()
    column_errors: Mapping[str, DataError] = field(default_factory=dict, repr=False)
    source_cells: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def find_column(self, name: str, option: str | None = None) -> str:
        """Return the column called `name`, ignoring case and spacing if only one matches."""
        if name in self.frame.columns:
            return name
        folded_name = normalize_text(name).casefold()
        matches = [column for column in self.frame.columns if column.casefold() == folded_name]
        if len(matches) == 1:
            return str(matches[0])
        values = {"name": format_excerpt(name), "names": format_list(self.frame.columns)}
        for note in self.notes:
            if note.key == "note.sheet":
                sheets = {"sheet": note.values["name"], "sheets": note.values["names"]}
                raise make_data_error("not_on_sheet", "sheet", **values, **sheets)
            if note.key == "note.encoding_assumed" and not name.isascii():
                raise make_data_error("not_in_encoding", "encoding", **values, **note.values)
        raise make_data_error("unknown_column", option, **values)
