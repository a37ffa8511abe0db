"""The message catalogue: every sentence and label, in each language.

A topic is a package under ``risklab``, such as ``lessons.worst_case``. Its labels are in
``<lang>.toml`` and its prose in ``<lang>.md``, where a line ``# key`` opens a section. Both share
one set of dotted keys. A key that the topic lacks is read from the topic ``text``.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from risklab.text.numbers import format_number

LANGUAGES = {"en": "English", "ko": "한국어"}
COMMON_TOPIC = "text"


def _flatten_table(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten_table(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@cache
def load_entries(lang: str, topic: str) -> dict[str, str]:
    """Read the topic's own labels and prose, by key."""
    directory = Path(__file__).parents[1].joinpath(*topic.split("."))
    entries = dict(_flatten_table(tomllib.loads((directory / f"{lang}.toml").read_text("utf-8"))))
    if (prose := directory / f"{lang}.md").is_file():
        _, *parts = re.split(r"^# ([a-z0-9_.-]+)$", prose.read_text("utf-8"), flags=re.MULTILINE)
        entries.update(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))
    return entries


@cache
def _load_with_common_entries(lang: str, topic: str) -> dict[str, str]:
    return load_entries(lang, COMMON_TOPIC) | load_entries(lang, topic)


@dataclass(frozen=True)
class Text:
    """One topic in one language. Calling it looks up a key and fills in the placeholders.

    Numbers are formatted by `format_number`. An entry called without values is returned
    unchanged, so LaTeX braces need doubling only beside placeholders.
    """

    lang: str = "en"
    topic: str = COMMON_TOPIC

    def __call__(self, key: str, /, **values: Any) -> str:
        entry = _load_with_common_entries(self.lang, self.topic)[key]
        if not values:
            return entry
        return entry.format_map(
            {name: v if isinstance(v, str) else format_number(v) for name, v in values.items()}
        )

    def __contains__(self, key: str) -> bool:
        return key in _load_with_common_entries(self.lang, self.topic)


@dataclass(frozen=True)
class Message:
    """A sentence whose language is chosen when it is shown."""

    topic: str
    key: str
    values: Mapping[str, Any] = field(default_factory=dict)

    def render(self, lang: str = "en") -> str:
        return Text(lang, self.topic)(self.key, **self.values)

    def __str__(self) -> str:
        return self.render()
