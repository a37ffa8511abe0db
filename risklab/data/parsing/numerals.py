"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 12%, ($410.00) and 140.5 mm."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from risklab.data.parsing.arrays import BoolArray, FloatArray, IndexArray, match_pattern
from risklab.data.parsing.vocabulary import CURRENCY, KNOWN_UNIT, LETTERS

DECIMAL_MARKS = (".", ",")
_GROUPING = {".": "[, \u00a0\u202f'’]", ",": "[. \u00a0\u202f'’]"}
_UNSIGNED = {
    mark: rf"(?:(?:[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+|\d+"
    rf"|[1-9]\d?(?:{grouping}\d\d)+{grouping}\d{{3}})"  # Indian grouping: 1,23,456
    rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    for mark, grouping in _GROUPING.items()
}
_ANY_UNIT = rf"(?:{KNOWN_UNIT}|[{LETTERS}°][{LETTERS}°²³/·^.]*[23]?)"
_SPACE = r"[\s\pZ]*"
_AMBIGUOUS = r"^\D*[1-9]\d{0,2}[.,]\d{3}(?:\D+[23]?)?$"


@dataclass(frozen=True)
class Unit:
    """The text around a number. `name` is empty for a bare number."""

    name: str = ""
    is_known: bool = False
    is_attached: bool = False  # no space precedes it, as in a code such as 4WD
    is_parenthesized: bool = False


@dataclass(frozen=True)
class Quantities:
    """For each cell its value, NaN if it is not a number, and its index in `units`."""

    values: FloatArray
    unit_indices: IndexArray
    units: list[Unit]

    def slice(self, start: int, stop: int) -> Quantities:
        return Quantities(self.values[start:stop], self.unit_indices[start:stop], self.units)


def _build_pattern(marks: Sequence[str], unit: str) -> str:
    number = "|".join(_UNSIGNED[mark] for mark in marks)
    amount, currency = rf"(?:{number})(?:{_SPACE}{unit})?", rf"(?:{CURRENCY}|%){_SPACE}"
    signed = rf"(?:[+−–-]?(?:{currency})?|{currency}[+−–-]){amount}"
    accounting = rf"(?:{currency}\(|\((?:{currency})?){amount}\)(?:{_SPACE}{CURRENCY})?"
    return rf"^(?:{signed}|{accounting})$"


def match_numbers(cells: pa.Array, marks: Sequence[str] = DECIMAL_MARKS) -> BoolArray:
    """Mark the cells that are numbers under any of `marks`, bare or with a known unit."""
    return match_pattern(cells, _build_pattern(marks, KNOWN_UNIT))


def match_quantities(cells: pa.Array, mark: str) -> BoolArray:
    """Mark the cells that are numbers under `mark`, with any word as their unit."""
    return match_pattern(cells, _build_pattern([mark], _ANY_UNIT))


def match_ambiguous(cells: pa.Array) -> BoolArray:
    """Mark the cells, such as 1,234 and 1.234, whose value depends on the decimal mark."""
    is_ambiguous = match_pattern(cells, _AMBIGUOUS)
    return is_ambiguous & match_quantities(cells, ".") if is_ambiguous.any() else is_ambiguous


def parse_plain(cells: pa.Array, mark: str = ".") -> FloatArray | None:
    """Parse cells that have no grouping and no unit, or return None if any has.

    >>> parse_plain(pa.array(["1,5", None]), ",").tolist()
    [1.5, nan]
    """
    if (first := cells[0].as_py()) and first[0].isalpha():
        return None  # much cheaper than a failed cast
    with suppress(pa.ArrowInvalid):
        for part in (cells[:20], cells):  # a failed cast costs as much as a successful one
            if mark == ",":
                if pc.any(pc.match_substring(part, ".")).as_py():
                    return None
                part = pc.replace_substring(part, ",", ".")
            values = part.cast(pa.float64())
        return np.asarray(values)
    return None


def parse_quantities(cells: pa.Array, mark: str) -> Quantities:
    """Parse every cell that is a number, whatever its unit.

    >>> parse_quantities(pa.array(["1.234,5", "(2 €)", "3 kg", "x"]), ",").values.tolist()
    [1234.5, -2.0, 3.0, nan]
    """
    values, unit_indices = np.full(len(cells), np.nan), np.zeros(len(cells), np.intp)
    if not match_pattern(cells, r"\d").any():
        return Quantities(values, unit_indices, [Unit()])
    is_bare = match_pattern(cells, rf"^[+-]?{_UNSIGNED[mark]}$")
    values[is_bare] = _parse_digits(cells.filter(is_bare), mark)

    remaining = cells.filter(~is_bare)
    # The accounting format shows zero as a currency sign and a dash.
    is_zero = match_pattern(remaining, rf"^(?:{CURRENCY}{_SPACE}-|-{_SPACE}{CURRENCY})$")
    values[np.flatnonzero(~is_bare)[is_zero]] = 0
    is_quantity = match_quantities(remaining, mark)
    indices = np.flatnonzero(~is_bare)[is_quantity]
    parts = pc.extract_regex(
        remaining.filter(is_quantity),
        rf"^(?P<prefix>(?:Rs\.|kr\.|[^\d.,])*)(?P<number>{_UNSIGNED[mark]})"
        r"(?P<suffix>(?:[\s\pZ]*[^\d\s\pZ.,'’].*)?)$",
    )
    affixes = pc.binary_join_element_wise(parts.field("prefix"), parts.field("suffix"), "\0")
    affixes = affixes.dictionary_encode()
    signs = np.where(match_pattern(affixes.dictionary, r"^[^\x00]*[(−–-]"), -1, 1)
    affix_indices = np.asarray(affixes.indices)
    values[indices] = signs[affix_indices] * _parse_digits(parts.field("number"), mark)
    unit_indices[indices] = affix_indices + 1
    return Quantities(values, unit_indices, [Unit(), *_parse_units(affixes.dictionary)])


def _parse_digits(cells: pa.Array, mark: str) -> FloatArray:
    digits = pc.replace_substring_regex(cells, _GROUPING[mark], "")
    return np.asarray(pc.replace_substring(digits, ",", ".").cast(pa.float64()))


def _parse_units(affixes: pa.Array) -> list[Unit]:
    """Interpret each prefix and suffix, which a NUL character separates."""
    names = pc.replace_substring_regex(affixes, r"[\x00\s\pZ()+−–-]", "")
    is_known = match_pattern(names, f"^{KNOWN_UNIT}$")
    return [
        # The plural is the same unit: 1 day, 2 days.
        Unit(re.sub(r"(?<=[a-z]{3})s$", "", name), bool(known), affix[1:2].isalpha(), "(" in affix)
        for affix, name, known in zip(affixes.to_pylist(), names.to_pylist(), is_known, strict=True)
    ]
