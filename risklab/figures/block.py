"""What figures and tables have in common: a name, a title, and their numbers as CSV."""

import csv
import io
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from html import unescape

Cell = str | float | None


def strip_tags(label: str) -> str:
    """A Plotly label without its tags."""
    return unescape(re.sub(r"<[^>]*>", "", label.replace("<br>", " ").replace("<sub>", "_")))


def _format_csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        # A spreadsheet would run text that opens like a formula.
        return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return "" if cell is None or math.isnan(cell) else repr(float(cell)).removesuffix(".0")


def format_csv(rows: Iterable[Sequence[Cell]]) -> str:
    """Rows at full precision, behind the byte order mark that Excel needs to see UTF-8."""
    out = io.StringIO()
    csv.writer(out).writerows([_format_csv_cell(cell) for cell in row] for row in rows)
    return "\ufeff" + out.getvalue()


class Block(ABC):
    """`guess_title` replaces a title that gives away the answer while the class guesses."""

    name: str
    title: str
    guess_title: str = ""

    @abstractmethod
    def list_rows(self) -> Iterable[Sequence[Cell]]:
        """A header, then the numbers displayed."""

    @abstractmethod
    def hide_answer(self) -> None:
        """Take away what the class is asked to guess."""

    def csv(self) -> str:
        return format_csv(self.list_rows())
