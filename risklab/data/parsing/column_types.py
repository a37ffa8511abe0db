"""Decide whether each column of text holds numbers, and convert it."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from risklab.data.messages import (
    DataError,
    format_excerpt,
    format_list,
    make_data_error,
    make_note,
)
from risklab.data.parsing import numerals
from risklab.data.parsing.arrays import BoolArray, FloatArray, concatenate_columns, match_pattern
from risklab.data.parsing.missing import MissingValueMasker
from risklab.data.parsing.numerals import Quantities
from risklab.text import Message

_EXAMPLE_ROWS = 50
_MAX_LEVEL_COUNT = 30  # more distinct numbers than this are measurements, not codes


@dataclass(frozen=True)
class ParsedColumn:
    """A column's `cells`, null where missing, and its `values` if it is meant to be numeric.

    With an `error`, some cell is not a number of the column's unit and its value is NaN.
    """

    cells: pa.Array
    values: FloatArray | None = None
    error: DataError | None = None
    is_reformatted: bool = False


def parse_columns(
    columns: dict[str, pa.Array], index: pd.Index, mark: str, masker: MissingValueMasker
) -> dict[str, ParsedColumn]:
    """Parse plain numbers column by column, and all other cells in one batch."""
    marker_values = masker.parse_extra_markers(mark)
    parsed, remaining = {}, {}
    for name, cells in columns.items():
        if (values := numerals.parse_plain(cells, mark)) is None:
            remaining[name] = cells
            continue
        if len(marker_values):
            is_missing = np.isin(values, marker_values)
            cells, values = masker.mask_cells(cells, is_missing), _mask_values(values, is_missing)
        is_reformatted = mark == "," and bool((values > np.floor(values)).any())
        parsed[name] = ParsedColumn(cells, values, is_reformatted=is_reformatted)

    batch = numerals.parse_quantities(concatenate_columns(list(remaining.values())), mark)
    for offset, (name, cells) in enumerate(remaining.items()):
        quantities = batch.slice(offset * len(index), (offset + 1) * len(index))
        if len(marker_values):
            is_missing = np.isin(quantities.values, marker_values)
            cells = masker.mask_cells(cells, is_missing)
            quantities = replace(quantities, values=_mask_values(quantities.values, is_missing))
        parsed[name] = _parse_column(name, cells, quantities, index, mark, masker)
    _flag_other_mark(parsed, index, mark)
    return {name: parsed[name] for name in columns}


def _mask_values(values: FloatArray, is_masked: BoolArray) -> FloatArray:
    return np.where(is_masked, np.nan, values)


def _parse_column(
    name: str,
    cells: pa.Array,
    quantities: Quantities,
    index: pd.Index,
    mark: str,
    masker: MissingValueMasker,
) -> ParsedColumn:
    is_quantity = ~np.isnan(quantities.values)
    if not is_quantity.any():
        return ParsedColumn(cells)
    is_word = np.asarray(cells.is_valid()) & ~is_quantity
    unit_name, has_unit = _find_main_unit(quantities, is_quantity)
    if not _is_meant_as_numeric(cells, quantities, has_unit, is_word):
        return ParsedColumn(cells)
    if is_word.any() and (is_marker := masker.match_numeric_markers(cells)).any():
        cells, is_word = masker.mask_cells(cells, is_marker), is_word & ~is_marker

    is_stray = is_word | (is_quantity & ~has_unit)
    error = None
    if is_stray.any():
        row = int(is_stray.argmax())
        has_other_unit = bool(is_quantity[row]) and (
            bool(unit_name) or quantities.units[quantities.unit_indices[row]].is_known
        )
        error = make_data_error(
            *(("mixed_units", "categorical") if has_other_unit else ("stray_value", "missing")),
            column=format_excerpt(name),
            row=format_excerpt(index[row]),
            value=format_excerpt(cells[row].as_py()),
            usual=format_excerpt(cells[int(has_unit.argmax())].as_py()),
        )
    is_reformatted = numerals.parse_plain(cells) is None or mark == ","
    return ParsedColumn(cells, _mask_values(quantities.values, is_stray), error, is_reformatted)


def _find_main_unit(quantities: Quantities, is_quantity: BoolArray) -> tuple[str, BoolArray]:
    """Return the commonest unit and mark the cells that have it. A bare zero has any unit."""
    is_zero = (quantities.values == 0) & (quantities.unit_indices == 0)
    indices, counts = np.unique(quantities.unit_indices[is_quantity & ~is_zero], return_counts=True)
    totals = Counter({"": 0})
    for unit_index, count in zip(indices, counts, strict=True):
        totals[quantities.units[unit_index].name] += count
    name = totals.most_common(1)[0][0]
    matching = [i for i in indices if quantities.units[i].name == name]
    return name, is_zero | (is_quantity & np.isin(quantities.unit_indices, matching))


def _is_meant_as_numeric(
    cells: pa.Array, quantities: Quantities, has_unit: BoolArray, is_word: BoolArray
) -> bool:
    """Tell measurements from labels that contain digits, such as 1st, 4WD and (a)."""
    units = [quantities.units[i] for i in np.unique(quantities.unit_indices[has_unit])]
    unit, cell_count = units[-1], len(cells) - cells.null_count
    is_uniform = has_unit.sum() == cell_count
    if all(each.is_parenthesized for each in units) and not unit.is_known:
        return False  # footnote marks or standard errors, not negative amounts
    if is_uniform and (unit.is_known or not unit.is_attached):
        return True
    distinct_count = len(np.unique(quantities.values[has_unit]))
    if not unit.name or not any(character.isalpha() for character in unit.name):
        other_count = len(cells.filter(~has_unit).drop_null().unique())
        return bool(2 * has_unit.sum() >= cell_count or distinct_count > other_count)
    if unit.is_known and not is_word.any():
        return True  # mixed units
    is_continuous = distinct_count > min(max(has_unit.sum() / 2, 5), _MAX_LEVEL_COUNT)
    return bool(is_continuous and 2 * has_unit.sum() >= cell_count)


def _flag_other_mark(parsed: dict[str, ParsedColumn], index: pd.Index, mark: str) -> None:
    """Give an error to each column whose numbers are written with the other decimal mark."""
    names = [name for name, column in parsed.items() if column.values is None or column.error]
    cells = concatenate_columns([parsed[name].cells for name in names])
    is_other = numerals.match_numbers(cells, ["," if mark == "." else "."])
    if not is_other.any():
        return
    is_other = is_other & ~numerals.match_numbers(cells, [mark])
    for name, mask in zip(names, is_other.reshape(len(names), -1), strict=True):
        column, row = parsed[name], int(mask.argmax())
        if 2 * mask.sum() > len(mask) - column.cells.null_count or (column.error and mask.any()):
            error = make_data_error(
                "other_mark",
                "decimal",
                column=format_excerpt(name),
                row=format_excerpt(index[row]),
                value=format_excerpt(column.cells[row].as_py()),
                mark=mark,
            )
            parsed[name] = replace(column, error=error)


def build_reformatting_notes(parsed: dict[str, ParsedColumn]) -> list[Message]:
    """Name the columns that needed more than a plain parse, with the least obvious example."""
    samples = {
        name: (column.cells[:_EXAMPLE_ROWS], column.values[:_EXAMPLE_ROWS])
        for name, column in parsed.items()
        if column.is_reformatted and column.values is not None and not column.error
    }
    if not samples:
        return []
    cells = concatenate_columns([cells for cells, _ in samples.values()])
    values = np.concatenate([values for _, values in samples.values()])
    features = [match_pattern(cells, r"[^\d-]"), match_pattern(cells, r"\("), ~np.isnan(values)]
    example = int(np.sum([*features, numerals.match_ambiguous(cells)], axis=0).argmax())
    text, value = format_excerpt(cells[example].as_py()), f"{values[example]:.15g}"
    return [make_note("respelled", names=format_list(samples), text=text, value=value)]
