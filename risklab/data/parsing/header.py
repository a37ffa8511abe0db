"""Find the rows that name the columns, and combine them into one name for each column."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from risklab.data.parsing import numerals
from risklab.data.parsing.arrays import BoolArray, FloatArray, IndexArray, match_pattern
from risklab.data.parsing.grid import Grid
from risklab.data.parsing.vocabulary import MISSING_MARKERS, NUMERIC_MISSING_MARKERS, UNIT_CELL

_MIN_HEAD_ROWS, _MAX_HEAD_ROWS, _MAX_HEAD_CELLS = 12, 200, 50_000
_MAX_HEADER_ROWS = 4
_DESCRIPTION_LENGTH = 20  # mean characters per cell, above which a row describes the columns


@dataclass(frozen=True)
class Header:
    """The grid rows that give `names`, and the rows of units or descriptions below them."""

    rows: tuple[int, ...] = ()
    names: tuple[str, ...] = ()
    annotation_rows: tuple[int, ...] = ()


class _Head:
    """The type of every cell in the first rows of a file, as (row, column) masks."""

    def __init__(self, grid: Grid, rows: IndexArray, missing: Collection[str]) -> None:
        row_limit = _MAX_HEAD_CELLS // grid.lengths[rows].max()
        self.grid, self.rows = grid, rows[: np.clip(row_limit, _MIN_HEAD_ROWS, _MAX_HEAD_ROWS)]
        self.lengths = grid.lengths[self.rows]
        columns = np.arange(self.lengths.max())
        is_outside = columns >= self.lengths[:, None]
        indices = pa.array(
            (grid.starts[self.rows, None] + columns).ravel(), mask=is_outside.ravel()
        )
        self.cells = grid.cells.take(indices).fill_null("")
        self.text = np.asarray(self.cells).reshape(is_outside.shape)
        markers = pa.array(sorted(MISSING_MARKERS.union(NUMERIC_MISSING_MARKERS, missing)))
        is_marker = np.asarray(pc.is_in(self.cells, markers)).reshape(is_outside.shape)
        self.is_filled = self.text != ""
        self.is_number = numerals.match_numbers(self.cells).reshape(is_outside.shape)
        self.is_word = ~self.is_number & ~is_marker

    @cached_property
    def integers(self) -> FloatArray:
        """The value of each cell that is an unsigned integer, and NaN elsewhere."""
        digits = pc.if_else(match_pattern(self.cells, r"^[0-9]{1,9}$"), self.cells, None)
        return np.asarray(digits.cast(pa.float64())).reshape(self.text.shape)

    @cached_property
    def is_unit(self) -> BoolArray:
        return match_pattern(self.cells, UNIT_CELL).reshape(self.text.shape)

    def get_cells(self, index: int) -> list[str]:
        return list(self.text[index, : self.lengths[index]])

    def find_data_rows(self) -> BoolArray:
        """Mark the rows that have the usual length and at least the usual count of numbers."""
        counts = self.is_number.sum(axis=1)
        if not counts.any():
            return counts > 0
        is_usual = (counts > 0) & (self.lengths == np.bincount(self.lengths[counts > 0]).argmax())
        return np.asarray(
            is_usual & (counts >= np.quantile(counts[is_usual], 0.5, method="higher"))
        )


def find_header(
    grid: Grid, rows: IndexArray, header_row: int | None, missing: Collection[str]
) -> Header:
    """Find the header among the non-blank `rows`, or start from the grid row `header_row`."""
    head = _Head(grid, rows if header_row is None else rows[rows >= header_row], missing)
    if header_row is None:
        _reclassify_numeric_names(head)
    else:
        head.is_number[0] = False
    is_data = head.find_data_rows()
    if not is_data.any():
        index = int(head.is_filled.sum(axis=1).argmax()) if header_row is None else 0
        return Header((int(head.rows[index]),), tuple(head.get_cells(index)))

    is_numeric_column = 2 * head.is_number[is_data].sum(axis=0) > is_data.sum()
    anchor = 0 if header_row is not None else _find_fullest_row(head, is_data, is_numeric_column)
    if anchor is None:
        return Header()
    block = _extend_block(head, anchor, is_data, is_numeric_column)
    name_rows = [0] if header_row is not None else _select_name_rows(head, block)
    return Header(
        tuple(head.rows[name_rows].tolist()),
        tuple(_combine_names([head.get_cells(index) for index in name_rows])),
        tuple(int(head.rows[index]) for index in block if index > name_rows[-1]),
    )


def _reclassify_numeric_names(head: _Head) -> None:
    """Count as words the numbers that name columns: years, or a sequence such as 0, 1, 2."""
    for index in np.flatnonzero(head.is_number.any(axis=1))[: _MAX_HEADER_ROWS + 2]:
        columns = head.is_number[index]
        values, below = head.integers[index, columns], head.integers[index + 1 :, columns]
        is_number_below = head.is_number[index + 1 :, columns]
        if is_number_below.any() and not np.isnan(values).any():
            steps = np.diff(values)
            is_sequence = len(steps) >= 2 and steps[0] != 0 and (steps == steps[0]).all()
            is_monotonic = (steps >= 0).all() or (steps <= 0).all()
            are_years = is_monotonic and ((values >= 1800) & (values <= 2100)).all()
            margin = 150 if are_years and not is_sequence else 0 if are_years else 3
            is_similar = np.abs(below - values) <= margin
            if (are_years or is_sequence) and is_similar.sum() < 0.1 * is_number_below.sum():
                head.is_word[index] |= columns
                head.is_number[index] = False
        if head.find_data_rows()[index]:
            return


def _find_fullest_row(head: _Head, is_data: BoolArray, is_numeric_column: BoolArray) -> int | None:
    """Return the last row above the data that has the most distinct words, if any can be names."""
    first = int(is_data.argmax())
    usual_cells, usual_words = (
        np.quantile(mask[is_data].sum(axis=1), 0.5, method="higher")
        for mask in (head.is_filled, head.is_word)
    )
    # R omits one name, so a row with one name fewer than the data has cells is also full.
    full_count = max(usual_cells - 1, usual_words + 1, 2)
    scores = np.zeros(first)
    for index in range(first):
        is_word, cell_count = head.is_word[index], head.is_filled[index].sum()
        is_aligned = head.lengths[index] == head.lengths[first]
        names_numbers = not is_aligned or (is_word & is_numeric_column).any()
        if names_numbers and 2 * cell_count >= usual_cells:
            is_name = is_word & ~(head.text[is_data] == head.text[index]).any(axis=0)  # no level
            scores[index] = min(len(set(head.text[index, is_name])), full_count)
    return int(np.flatnonzero(scores == scores.max())[-1]) if scores.any() else None


def _extend_block(
    head: _Head, anchor: int, is_data: BoolArray, is_numeric_column: BoolArray
) -> range:
    """Add the adjacent rows that also have words, and no numbers, above the numeric columns."""

    def is_header_row(index: int) -> bool:
        if not 0 <= index < is_data.argmax() or head.lengths[index] != head.lengths[anchor]:
            return False
        is_word = head.is_word[index]
        is_title = head.is_filled[index].sum() == 1 and (
            head.is_filled[index].argmax() == head.is_filled[is_data].any(axis=0).argmax()
        )
        has_data_level = (head.text[is_data][:, is_word] == head.text[index, is_word]).any()
        return bool(
            (is_word & is_numeric_column).any()
            and not head.is_number[index].any()
            and not (is_title and not head.is_unit[index].any())
            and not (has_data_level and index > anchor)
        )

    start, stop = anchor, anchor + 1
    while stop - start < _MAX_HEADER_ROWS and is_header_row(stop):
        stop += 1
    while stop - start < _MAX_HEADER_ROWS and is_header_row(start - 1):
        if head.rows[start - 1] + 1 < head.rows[start]:
            break  # a blank row separates a title from the header
        start -= 1
    return range(start, stop)


def _select_name_rows(head: _Head, block: range) -> list[int]:
    """Drop trailing rows of units or descriptions, and take one row if it names every column."""
    indices = list(block)
    while len(indices) > 1 and _is_annotation(head, indices[-1], indices[0]):
        indices.pop()
    is_named = head.is_filled[indices].any(axis=0)
    for index in reversed(indices):
        if len(set(head.text[index, is_named]) - {""}) == is_named.sum():
            return [index]
    return indices


def _is_annotation(head: _Head, index: int, top_index: int) -> bool:
    unit_count, top_unit_count = head.is_unit[[index, top_index]].sum(axis=1)
    if unit_count > top_unit_count and 5 * unit_count >= 2 * head.is_filled[index].sum():
        return True
    length, top_length = (
        np.mean([len(cell) for cell in head.get_cells(i) if cell]) for i in (index, top_index)
    )
    is_top_full = head.is_filled[top_index].sum() >= head.is_filled[index].sum()
    return bool(is_top_full and length > max(_DESCRIPTION_LENGTH, 2 * top_length))


def _combine_names(rows: list[list[str]]) -> list[str]:
    """Take each column's lowest cell, and prefix repeated names with the group labels above.

    >>> _combine_names([["y", "2023", "", "2024", ""], ["", "men", "women", "men", "women"]])
    ['y', '2023 men', '2023 women', '2024 men', '2024 women']
    """
    names = rows[-1]
    for labels in reversed(rows[:-1]):
        counts, group, combined = Counter(names), "", []
        for name, label in zip(names, labels, strict=True):
            group = label or group  # a merged cell has its text in the first column only
            if name and counts[name] > 1 and group != name:
                name = f"{group} {name}".strip()
            combined.append(name or label)
        names = combined
    return names
