"""The two jobs that the page runs on a file: `build_preview` and `analyse_source`.

Each takes and returns only small, picklable values, so the table never leaves the worker process.
"""

from dataclasses import dataclass, field
from typing import Any

from risklab.data.analysis.columns import find_excluded_columns, format_level
from risklab.data.analysis.selection import Analysis, analyse
from risklab.data.messages import TOPIC, format_excerpt
from risklab.data.parsing.delimited import DELIMITERS
from risklab.data.parsing.reading import read_table
from risklab.data.parsing.table import SkippedRow, Table
from risklab.text import Message

__all__ = [
    "DELIMITERS",
    "ENCODINGS",
    "Options",
    "Preview",
    "PreviewRow",
    "Source",
    "analyse_source",
    "build_preview",
]

ENCODINGS = ("utf-8", "utf-16", "cp949", "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "big5")
PREVIEW_ROWS, PREVIEW_COLUMNS, PREVIEW_SKIPPED_ROWS = 4, 60, 1_000
_CELL_LENGTH = 30
Options = tuple[tuple[str, Any], ...]  # keyword arguments, in a hashable form


@dataclass(frozen=True)
class PreviewRow:
    """A row of the file, with at most `PREVIEW_COLUMNS` shortened cells."""

    number: int
    cells: tuple[str, ...]
    reason: Message | None = None  # a short phrase, for a row that is skipped or ambiguous


@dataclass(frozen=True)
class Preview:
    """How a file was understood.

    Attributes
    ----------
    row_count : int
        The number of observations.
    columns : tuple of str
        Every column name.
    numeric_columns : frozenset of str
    excluded_columns : dict
        The reason for each column that is set aside. The analysis option `keep` restores it.
    header_rows : tuple of int
        The rows that gave the names; empty if the names are V1, V2, ….
    first_rows : tuple of PreviewRow
        The first observations, as parsed.
    skipped_rows : tuple of PreviewRow
        The first `PREVIEW_SKIPPED_ROWS` of `skipped_row_count`, as written. The read option
        `keep_rows` restores them by number.
    ambiguous_rows : tuple of PreviewRow
        Rows that the read option `keep_rows` or `skip_rows` must list before an analysis.
    notes : tuple of Message
    """

    row_count: int
    columns: tuple[str, ...]
    numeric_columns: frozenset[str]
    excluded_columns: dict[str, Message]
    header_rows: tuple[int, ...]
    first_rows: tuple[PreviewRow, ...]
    skipped_rows: tuple[PreviewRow, ...]
    skipped_row_count: int
    ambiguous_rows: tuple[PreviewRow, ...]
    notes: tuple[Message, ...]


@dataclass(frozen=True)
class Source:
    """A file, with the keywords of `read_table`. `sample` is its name in `SAMPLES`, if any."""

    name: str
    content: bytes = field(repr=False)
    read_options: Options = ()
    sample: str | None = None

    def read_table(self) -> Table:
        return read_table(self.content, self.name, **dict(self.read_options))

    def format_code(self, analysis_options: Options) -> str:
        """Write Python that repeats the analysis. `repr` keeps every name a string."""
        if self.sample and not self.read_options:
            imports, table = "analyse, load_sample", f"load_sample({self.sample!r})"
        else:
            imports = "analyse, read_table"
            arguments = [
                f"open({self.name!r}, 'rb').read()",
                repr(self.name),
                *_format_keywords(self.read_options),
            ]
            table = f"read_table({', '.join(arguments)})"
        call = ", ".join(["table", *_format_keywords(analysis_options)])
        return f"from risklab.data import {imports}\ntable = {table}\nresult = analyse({call})"


def _format_keywords(options: Options) -> list[str]:
    return [f"{name}={value!r}" for name, value in options]


def build_preview(source: Source, response: str | None = None) -> Preview:
    """Read the file. With `response`, a column is sparse by the rows that have a response."""
    table = source.read_table()
    frame = table.frame
    excluded = find_excluded_columns(table, response if response in frame.columns else None)
    head = frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].map(format_level, na_action="ignore")
    return Preview(
        row_count=len(frame),
        columns=tuple(frame),
        numeric_columns=frozenset(k for k, dtype in frame.dtypes.items() if dtype.kind == "f"),
        excluded_columns={name: _describe_reason(reason) for name, reason in excluded.items()},
        header_rows=table.header_rows,
        first_rows=tuple(
            PreviewRow(number, _shorten_cells(tuple(cells)))
            for number, *cells in head.astype(object).fillna("—").itertuples()
        ),
        skipped_rows=tuple(map(_convert_row, table.skipped_rows[:PREVIEW_SKIPPED_ROWS])),
        skipped_row_count=len(table.skipped_rows),
        ambiguous_rows=tuple(map(_convert_row, table.ambiguous_rows)),
        notes=table.notes,
    )


def _describe_reason(reason: str) -> Message:
    return Message(TOPIC, f"reason.{reason}")


def _shorten_cells(cells: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(format_excerpt(cell, _CELL_LENGTH) for cell in cells[:PREVIEW_COLUMNS])


def _convert_row(row: SkippedRow) -> PreviewRow:
    return PreviewRow(row.row, _shorten_cells(row.cells), _describe_reason(row.reason))


def analyse_source(source: Source, analysis_options: Options) -> Analysis:
    """Read the file and call `analyse` with the given keywords."""
    return analyse(source.read_table(), **dict(analysis_options))
