"""Users' column names in figures and readouts, where they must stay text."""

from collections.abc import Sequence
from html import escape

from risklab.data import shorten_names

# A figure's CSV repeats the name in every row, so only this bounds its size.
_MAX_CSV_NAME_LENGTH = 1000


def format_plotly_names(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return distinct short labels and the full names, escaped because Plotly reads some HTML."""
    labels, full_names = shorten_names(names), shorten_names(names, _MAX_CSV_NAME_LENGTH)
    return (
        [escape(labels[name], quote=False) for name in names],
        [escape(full_names[name], quote=False) for name in names],
    )


def format_code_span(line: str) -> str:
    """Return Markdown that shows one line of text unchanged."""
    fence = "`" * (line.count("`") + 1)
    return f"{fence} {line} {fence}"
