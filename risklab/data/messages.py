"""Notes and errors, in whichever language they are later shown, and users' text within them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from risklab.text import Message

TOPIC = "data"
# Control characters and bidirectional overrides, which a terminal would obey, and invisible spaces.
_UNSAFE_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]")


class DataError(ValueError):
    """The data cannot be analysed. `message` names the cause; `option` may resolve it."""

    def __init__(self, message: Message, option: str | None = None) -> None:
        super().__init__(message, option)
        self.message = message
        self.option = option

    def __str__(self) -> str:
        return str(self.message)


def make_note(key: str, /, **values: Any) -> Message:
    return Message(TOPIC, f"note.{key}", values)


def make_data_error(key: str, option: str | None = None, /, **values: Any) -> DataError:
    return DataError(Message(TOPIC, f"error.{key}", values), option)


def normalize_text(value: object) -> str:
    """Convert a name or level to NFC, with single spaces and no control characters.

    >>> normalize_text(" a\\x1b[0m  b")
    'a [0m b'
    """
    return " ".join(_UNSAFE_CHARACTER.sub(" ", unicodedata.normalize("NFC", str(value))).split())


def format_excerpt(value: object, limit: int = 60) -> str:
    """A user's text on one short line, with nothing that a terminal would obey.

    >>> format_excerpt("two\\nlines"), format_excerpt("abcdefgh", limit=5)
    ('two lines', 'abcd…')
    """
    text = "".join(c if c.isprintable() else " " for c in str(value)[: limit + 1])
    return text if len(text) <= limit else text[: limit - 1] + "…"


def format_list(names: Iterable[object], limit: int = 25) -> str:
    """The first few names, and a count of the rest.

    >>> format_list("abcde", limit=2)
    'a, b, … (+3)'
    """
    names = list(names)
    shown = ", ".join(map(format_excerpt, names[:limit]))
    return shown if len(names) <= limit else f"{shown}, … (+{len(names) - limit})"
