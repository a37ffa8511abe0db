import re
from pathlib import Path
from string import Formatter

import pytest

import risklab
from risklab.text import LANGUAGES, format_number, load_entries

PACKAGE = Path(risklab.__file__).parent
TOPICS = sorted(
    {
        ".".join(path.parent.relative_to(PACKAGE).parts)
        for lang in LANGUAGES
        for path in PACKAGE.rglob(f"{lang}.toml")
    }
)


def placeholders(entry):
    """Entries with single LaTeX braces are never formatted, so they have none."""
    try:
        names = {name for _, name, _, _ in Formatter().parse(entry) if name is not None}
    except ValueError:
        return set()
    if not all(name.isidentifier() for name in names):
        return set()
    return names - set(re.findall(r"(?:\\[a-z]+|[_^}])\{(\w+)\}", entry))


@pytest.mark.parametrize("topic", TOPICS)
def test_languages_have_the_same_keys_and_placeholders(topic):
    english, korean = load_entries("en", topic), load_entries("ko", topic)
    assert english.keys() == korean.keys()
    for key, entry in english.items():
        assert entry and korean[key], key
        assert placeholders(entry) == placeholders(korean[key]), key


@pytest.mark.parametrize("topic", TOPICS)
def test_sentences_are_translated(topic):
    for key, entry in load_entries("ko", topic).items():
        words = re.findall(r"[A-Za-z]{3,}", re.sub(r"\$[^$]*\$|`[^`]*`|\{\w+\}", "", entry))
        assert len(words) < 6 or re.search("[가-힣]", entry), key


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0, "0"),
        (-0.0, "0"),
        (999.96, "1,000"),
        (9.99996e-5, "10⁻⁴"),
        (-3e12, "−3×10¹²"),
        (1e-4, "0.0001"),
    ],
)
def test_number(value, shown):
    assert format_number(value) == shown
