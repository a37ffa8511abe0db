"""Find the rows that summarise other rows: totals, subtotals, means and other statistics.

A forward scan finds summaries that follow their group, and a backward scan those that precede it.
The scans repeat on the remaining rows, which uncovers nested subtotals. `evidence` scores the
arithmetic; a label only lowers the score that a row needs.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from risklab.data.parsing import evidence
from risklab.data.parsing.arrays import BoolArray, FloatArray, IndexArray, match_pattern
from risklab.data.parsing.vocabulary import EXACT_TOTAL_LABEL, SUMMARY_LABEL, TOTAL_LABEL

_MIN_ROWS = 4
_MAX_NUMERIC_COLUMNS, _MAX_LABEL_COLUMNS, _MAX_KEY_COLUMNS = 64, 10, 4
_SAMPLE_ROWS = 128
_EDGE_ROWS = 10  # the longest block of summaries at one end of the table
_WINDOW_SIZES = (32, 400)  # an unlabelled mean is found after a group up to the last size
_LARGE_GROUP_ROWS = 2_000
_MAX_HINTED_ROWS = 300
_MAX_LABEL_LENGTH = 80  # longer text is prose, in which a word such as "all" means nothing
_MAX_SCANS = 12
_MAX_KEYED_CELLS = 20_000_000


class _Hint(IntEnum):
    NONE = 0
    IRREGULAR = 1  # blank where the other rows have text, or the reverse
    STATISTIC = 2
    TOTAL = 3


# The evidence, in nats, that a row needs with each hint.
_EDGE_THRESHOLDS = (10.0, 6.0, 3.0, 2.0)
_BLOCK_THRESHOLDS = (7.0, 3.0, 0.0, 0.0)  # directly after another summary of the same group
_INTERIOR_THRESHOLDS = (13.0, 9.0, 7.0, 3.0)  # plus the log of the number of such rows
_REPEAT_DISCOUNT = 6.0  # once one group has had a summary


@dataclass(frozen=True)
class SummaryRows:
    """Row indices: the summaries with their reasons, and the rows that only a label marks."""

    reasons: dict[int, str] = field(default_factory=dict)
    ambiguous: list[int] = field(default_factory=list)
    unconfirmed: list[int] = field(default_factory=list)
    labels: dict[int, str] = field(default_factory=dict)


def find_summary_rows(
    numeric_columns: list[FloatArray], label_columns: list[pa.Array], is_kept: BoolArray
) -> SummaryRows:
    """Find the summary rows, except those that `is_kept` marks as observations."""
    numeric_columns = [c for c in numeric_columns if not _is_counter(c)][:_MAX_NUMERIC_COLUMNS]
    if len(is_kept) < _MIN_ROWS or not numeric_columns:
        return SummaryRows()
    values = np.array(numeric_columns).T
    label_columns = label_columns[:_MAX_LABEL_COLUMNS]
    hints = _find_hints(label_columns, len(values))
    reasons = _apply_rules(values, hints, label_columns)
    is_category = _match_category_labels(label_columns, hints, reasons)
    if is_category[list(reasons)].any():
        reasons = _apply_rules(values, np.where(is_category, _Hint.NONE, hints), label_columns)

    is_observation = np.ones(len(values), bool)
    is_observation[list(reasons)] = False
    is_edge = np.zeros(len(values), bool)
    is_edge[np.flatnonzero(is_observation)[[0, -1]]] = True
    is_labelled = (hints == _Hint.TOTAL) | ((hints == _Hint.STATISTIC) & is_edge & ~is_category)
    suspects = np.flatnonzero(is_labelled & is_observation & ~is_kept)[:_MAX_HINTED_ROWS]
    is_ambiguous = _match_named_totals(label_columns, suspects, hints)
    reasons = {row: reason for row, reason in reasons.items() if not is_kept[row]}
    labels = {
        row: label
        for row in [*reasons, *suspects.tolist()]
        if (label := " ".join(filter(None, (cells[row].as_py() for cells in label_columns))))
    }
    ambiguous, unconfirmed = suspects[is_ambiguous].tolist(), suspects[~is_ambiguous].tolist()
    return SummaryRows(reasons, ambiguous, unconfirmed, labels)


def _apply_rules(
    values: FloatArray, hints: IndexArray, label_columns: list[pa.Array]
) -> dict[int, str]:
    with np.errstate(all="ignore"):
        reasons = _scan_repeatedly(values, hints)
        reasons |= _find_keyed_summaries(values, hints, label_columns, reasons)
        return reasons | _find_inexact_totals(values, hints, reasons)


def _is_counter(column: FloatArray) -> bool:
    """Test for row numbers, which often continue through the summary rows."""
    steps = np.diff(column[:_SAMPLE_ROWS].clip(-1e300, 1e300))
    return bool(len(steps) > 5 and (steps == 1).all())


def _find_hints(label_columns: list[pa.Array], row_count: int) -> IndexArray:
    hints = np.zeros(row_count, np.intp)
    for cells in label_columns:
        if 0 < cells.null_count < row_count:
            is_null = np.asarray(cells.is_null())
            is_rare = is_null if 2 * cells.null_count < row_count else ~is_null
            if is_rare.sum() <= _MAX_HINTED_ROWS:
                hints[is_rare] = np.maximum(hints[is_rare], _Hint.IRREGULAR)
        rows = np.flatnonzero(match_pattern(cells, SUMMARY_LABEL))
        rows = rows[np.asarray(pc.utf8_length(cells.take(rows))) <= _MAX_LABEL_LENGTH]
        if 0 < len(rows) <= max(row_count / 2, _EDGE_ROWS):
            is_total = match_pattern(cells.take(rows), TOTAL_LABEL)
            hints[rows] = np.maximum(hints[rows], np.where(is_total, _Hint.TOTAL, _Hint.STATISTIC))
    return hints


def _match_category_labels(
    label_columns: list[pa.Array], hints: IndexArray, found: dict[int, str]
) -> BoolArray:
    """Mark the rows whose label, such as "Average", recurs mostly on ordinary rows."""
    is_category = np.zeros(len(hints), bool)
    labelled = np.flatnonzero(hints >= _Hint.STATISTIC)
    for cells in label_columns:
        rows = labelled[match_pattern(cells.take(labelled), SUMMARY_LABEL)]
        codes = np.asarray(cells.take(rows).dictionary_encode().indices, np.intp)
        counts, found_counts = np.bincount(codes), np.bincount(codes, np.isin(rows, list(found)))
        is_category[rows] |= ((counts > 1) & (2 * found_counts <= counts))[codes]
    return is_category


def _match_named_totals(
    label_columns: list[pa.Array], rows: IndexArray, hints: IndexArray
) -> BoolArray:
    """Mark the `rows` called "Total" in a column that names the rows, not one of categories.

    A single one far from both ends is a name, as the company Total and the department Somme are.
    """
    is_named = np.zeros(len(rows), bool)
    for cells in label_columns:
        if (is_total := match_pattern(cells.take(rows), EXACT_TOTAL_LABEL)).any():
            names = cells.filter(hints < _Hint.STATISTIC).drop_null()
            is_named |= is_total & (len(names.unique()) >= max(0.8 * len(names), _MIN_ROWS))
    is_edge = (rows < _EDGE_ROWS) | (rows >= len(hints) - _EDGE_ROWS)
    return is_named if is_named.sum() > 1 else is_named & is_edge


def _sample_rows(values: FloatArray, count: int) -> FloatArray:
    """Sample without a stride, which could coincide with the spacing of subtotals."""
    if len(values) <= count:
        return values
    return values[np.random.default_rng(0).choice(len(values), count, replace=False)]


def _scan_repeatedly(values: FloatArray, hints: IndexArray) -> dict[int, str]:
    reasons: dict[int, str] = {}
    rows, idle_count = np.arange(len(values)), 0
    for _ in range(_MAX_SCANS):
        if idle_count == 2 or len(rows) < 3:
            break
        if not idle_count:
            model = evidence.ColumnModel(_sample_rows(values, _SAMPLE_ROWS))
            is_plausible = _screen_edge_rows(values, model)
        found = dict(_Scanner(values, hints, model, is_plausible).scan())
        reasons |= {int(rows[row]): reason for row, reason in found.items()}
        idle_count = 0 if found else idle_count + 1
        if found:
            remaining = np.delete(np.arange(len(rows)), list(found))
            values, hints, rows = values[remaining], hints[remaining], rows[remaining]
        values, hints, rows = values[::-1], hints[::-1], rows[::-1]
        is_plausible = is_plausible[::-1]
    return reasons


def _screen_edge_rows(values: FloatArray, model: evidence.ColumnModel) -> BoolArray:
    """Mark the rows near either end that can be summaries, judging a long table by a sample."""
    is_plausible = np.zeros(len(values), bool)
    is_plausible[:_EDGE_ROWS] = is_plausible[-_EDGE_ROWS:] = True
    if len(values) > _LARGE_GROUP_ROWS:
        cells = values[is_plausible]
        sample = _sample_rows(values[_EDGE_ROWS:-_EDGE_ROWS], _LARGE_GROUP_ROWS)
        group, statistics = evidence.compute_statistics(sample)
        is_level = model.is_discrete & (cells[:, None] == model.sample).any(axis=1)
        is_compared = ~np.isnan(cells) & ~is_level
        tolerance = 0.12 * group.sd + np.minimum(model.resolution, 1) / 2
        is_near = [np.abs(cells - statistics[key]) <= tolerance for key in ("mean", "sd", "median")]
        is_near = np.array([*is_near, cells <= group.low, cells >= group.high]) & is_compared
        is_statistic = (4 * is_near.sum(-1) >= np.maximum(3 * is_compared.sum(-1), 1)).any(axis=0)
        is_extreme = np.abs(cells - group.mean) > 2 * (group.high - group.low)
        is_plausible[is_plausible] = is_statistic | is_extreme.any(axis=1)
    return is_plausible


class _Scanner:
    """Finds the summaries that follow the rows that they summarise."""

    def __init__(
        self,
        values: FloatArray,
        hints: IndexArray,
        model: evidence.ColumnModel,
        is_plausible: BoolArray,
    ) -> None:
        self.values, self.hints, self.model = values, hints, model
        self.has_found = False
        hint_counts = np.bincount(hints, minlength=len(_Hint))
        self.interior_thresholds = _INTERIOR_THRESHOLDS + np.log(np.maximum(hint_counts, 1))
        self.edge_start = max(len(values) - _EDGE_ROWS, 1)
        is_candidate = (hints > 0) & (hint_counts[hints] <= _MAX_HINTED_ROWS)
        self.hinted_rows = np.flatnonzero(is_candidate)
        is_candidate[self.edge_start :] |= is_plausible[self.edge_start :]
        self.candidates = np.flatnonzero(is_candidate)

    def scan(self) -> Iterator[tuple[int, str]]:
        start = 0
        while match := self._find_next_summary(start):
            row, group = match
            statistics = evidence.compute_statistics(self.values[group])
            threshold = -math.inf
            while row < len(self.values) and (
                reason := self._classify_row(row, group, threshold, statistics)
            ):
                yield row, reason
                row += 1
                threshold = _BLOCK_THRESHOLDS[self.hints[min(row, len(self.values) - 1)]]
            start, self.has_found = max(row, match[0] + 1), True

    def _find_next_summary(self, start: int) -> tuple[int, IndexArray] | None:
        """Return the first summary after `start`, and the rows of its group."""
        match = self._scan_window(start) or self._find_large_total(start)
        stop = match[0] if match else len(self.values)
        for row in self.candidates[slice(*np.searchsorted(self.candidates, [start + 1, stop]))]:
            for group in self._propose_groups(start, row):
                if self._classify_row(row, group, self._get_threshold(row, len(group))):
                    return int(row), group
        return match

    def _get_threshold(self, row: int, group_size: int) -> float:
        hint = self.hints[row]
        threshold = self.interior_thresholds[hint] - self.has_found * _REPEAT_DISCOUNT
        if row >= self.edge_start and 2 * group_size >= len(self.values) - _EDGE_ROWS:
            rows_below = np.count_nonzero(self.hints[row + 1 :] == _Hint.NONE)
            threshold = min(threshold, _EDGE_THRESHOLDS[hint] + 2 * math.log1p(rows_below))
        return float(max(threshold, _EDGE_THRESHOLDS[hint] / 2))

    def _scan_window(self, start: int) -> tuple[int, IndexArray] | None:
        """Test every row near `start` as the total, mean or SD of the rows before it."""
        for size in _WINDOW_SIZES:
            # The first rows may be summaries of an enclosing group, which a later scan finds.
            offset_count = 4 if self.has_found else 3 if size == _WINDOW_SIZES[0] else 1
            for first in range(start, min(start + offset_count, len(self.values) - 2)):
                rows = self.values[first : first + size + 1]
                group = evidence.summarize_prefixes(rows[:-1])
                statistics = {"total": group.total, "mean": group.mean, "sd": group.sd}
                is_explained = _match_progressions(rows)[1:]
                scores = evidence.score_rows(rows[1:], group, statistics, self.model, is_explained)
                scores[:, 0] = scores[1:, 1] = -np.inf  # too few rows to summarise
                thresholds = self.interior_thresholds[self.hints[first + 1 : first + len(rows)]]
                thresholds = np.maximum(thresholds - self.has_found * _REPEAT_DISCOUNT, 2)
                for offset in np.flatnonzero(scores.max(axis=0) >= thresholds).tolist():
                    row = first + 1 + offset
                    if self._classify_row(row, np.arange(first, row), thresholds[offset]):
                        return row, np.arange(first, row)
            if start + size >= len(self.values):
                break
        return None

    def _find_large_total(self, start: int) -> tuple[int, IndexArray] | None:
        """Beyond the window, test only each column's first cell that equals its running sum."""
        offset = start + _WINDOW_SIZES[-1]
        if offset >= len(self.values):
            return None
        rows = set()
        for column, center, scale in zip(
            self.values.T, self.model.center, self.model.scale, strict=True
        ):
            if np.fmax.reduce(column[offset:]) > (bound := 100 * max(center, scale / 4)):
                large_rows = offset + np.flatnonzero(column[offset:] > bound)
                sums = np.nancumsum(column[start : large_rows[-1]])[large_rows - start - 1]
                rows.update(large_rows[np.isclose(sums, column[large_rows], 1e-3, 0)][:1].tolist())
        for row in sorted(rows):
            group = np.arange(start, row)
            if self._classify_row(row, group, self._get_threshold(row, len(group))):
                return row, group
        return None

    def _propose_groups(self, start: int, row: int) -> Iterator[IndexArray]:
        """Yield the plausible sets of rows between `start` and a candidate `row`."""
        previous = self.hinted_rows[: np.searchsorted(self.hinted_rows, row)]
        if self.hints[row] and len(previous) and start <= previous[-1] < row - 1:
            yield np.arange(previous[-1] + 1, row)
        is_first_hinted = not len(previous) or previous[-1] < start
        if row >= self.edge_start or is_first_hinted or row - start <= _LARGE_GROUP_ROWS:
            rows = np.arange(start, row)
            yield rows
            is_unlabelled = self.hints[start:row] < _Hint.STATISTIC
            if not is_unlabelled.all():
                yield rows[is_unlabelled]
            elif start == 0 and row >= self.edge_start:
                yield rows[1:]  # the table may also open with a summary

    def _classify_row(
        self,
        row: int,
        group: IndexArray,
        threshold: float,
        statistics: tuple[evidence.Group, dict[str, FloatArray]] | None = None,
    ) -> str | None:
        is_explained = _match_row_progressions(self.values, row)
        return _classify_cells(
            self.values[row],
            self.values[group],
            self.hints[row],
            self.model,
            threshold,
            is_explained,
            statistics,
        )


def _match_progressions(rows: FloatArray) -> BoolArray:
    """Mark the cells of arithmetic or geometric progressions, in which 3 = 1 + 2 means nothing."""
    is_member = np.zeros(rows.shape, bool)
    first, second, third = rows[:-2], rows[1:-1], rows[2:]
    errors = np.fmin(np.abs(2 * second - first - third), np.abs(second / first * second - third))
    is_progression = errors <= 1e-9 * np.abs(third)
    for members in (is_member[:-2], is_member[1:-1], is_member[2:]):
        members |= is_progression
    return is_member


def _match_row_progressions(values: FloatArray, row: int) -> BoolArray:
    start = max(row - 2, 0)
    return _match_progressions(values[start : row + 3])[[row - start]]


def _classify_cells(
    cells: FloatArray,
    rows: FloatArray,
    hint: int,
    model: evidence.ColumnModel,
    threshold: float,
    is_explained: BoolArray,
    statistics: tuple[evidence.Group, dict[str, FloatArray]] | None = None,
) -> str | None:
    """Name the statistic of `rows` that `cells` holds, if its score reaches `threshold`."""
    if len(rows) < (1 if hint == _Hint.TOTAL else 2):
        return None
    group, expected = statistics or evidence.compute_statistics(rows)
    if len(rows) < 3 and hint < _Hint.STATISTIC:
        expected = {"total": expected["total"]}
    elif hint == _Hint.TOTAL:  # "Total" also stands for "all rows together"
        expected = {name: expected[name] for name in ("total", "mean", "median")}
    if hint < _Hint.STATISTIC:  # cells shared with the most similar row may be a duplicate record
        is_equal = rows == cells
        is_explained = is_explained | is_equal[is_equal.sum(axis=1).argmax()]
    scores = evidence.score_rows(cells[None], group, expected, model, is_explained)[:, 0]
    best = int(scores.argmax())
    is_summary = scores[best] >= threshold and np.isfinite(scores[best])
    return list(expected)[best].split()[0] if is_summary else None


def _find_keyed_summaries(
    values: FloatArray, hints: IndexArray, label_columns: list[pa.Array], found: dict[int, str]
) -> dict[int, str]:
    """Test rows against scattered rows that share a key, as a national total for one year."""
    is_data = hints < _Hint.STATISTIC
    is_pending = ~is_data
    is_data[list(found)] = is_pending[list(found)] = False
    if is_pending.sum() > _EDGE_ROWS:
        is_pending &= hints == _Hint.TOTAL
    max_count = min(_MAX_HINTED_ROWS, _MAX_KEYED_CELLS / values.size)
    labelled = np.flatnonzero(is_pending).tolist() if is_pending.sum() <= max_count else []
    # A table of statistics by category is often pasted under the data, with no other label.
    has_categories = label_columns and len(values) <= _LARGE_GROUP_ROWS
    unlabelled = np.flatnonzero(is_data)[-_EDGE_ROWS:].tolist() if has_categories else []
    if not labelled and not unlabelled:
        return {}

    codes = [np.asarray(c.dictionary_encode().indices.fill_null(-1)) for c in label_columns]
    if labelled:
        codes += [pd.factorize(column)[0] for column in values.T]
    keys = [key for key in codes if 0 < 2 * key.max() < len(key)][:_MAX_KEY_COLUMNS]
    model = evidence.ColumnModel(_sample_rows(values, _SAMPLE_ROWS))
    reasons = {}
    for row in labelled + unlabelled[::-1]:
        is_labelled = hints[row] >= _Hint.STATISTIC
        is_data[row] = False
        masks = _propose_keyed_groups(keys, row, is_data, is_labelled)
        test_count = max(len(labelled) if is_labelled else len(unlabelled), 1) * (len(masks) + 1)
        threshold = _INTERIOR_THRESHOLDS[hints[row]] + math.log(test_count)
        is_explained = _match_row_progressions(values, row)
        for rows in (values[mask] for mask in masks if mask.sum() > 1):
            reason = _classify_cells(values[row], rows, hints[row], model, threshold, is_explained)
            if reason:
                reasons[row] = reason
                break
        if not is_labelled and row not in reasons:
            break  # the last observation
    return reasons


def _propose_keyed_groups(
    keys: list[IndexArray], row: int, is_data: BoolArray, is_labelled: bool
) -> list[BoolArray]:
    masks = [mask for key in keys if (mask := is_data & (key == key[row])).any()]
    masks += [first & second for first, second in combinations(masks, 2)]
    if is_labelled:
        masks.insert(0, is_data)
        for key in keys:  # the label, such as "Mean north", may stand in the key's own column
            if len(levels := np.unique(key[is_data])) <= _EDGE_ROWS and key[row] not in levels:
                masks += [is_data & (key == level) for level in levels]
    return masks


def _find_inexact_totals(
    values: FloatArray, hints: IndexArray, found: dict[int, str]
) -> dict[int, str]:
    """Find labelled totals far above every other row, as when some of their rows were deleted."""
    pending = [row for row in np.flatnonzero(hints == _Hint.TOTAL).tolist() if row not in found]
    if not 0 < len(pending) <= _EDGE_ROWS:
        return {}
    others = np.delete(values, [*found, *pending], axis=0)
    if len(others) < _MIN_ROWS:
        return {}
    cells = values[pending]
    bound = np.fmax(2 * np.fmax.reduce(others), 0.8 * np.nansum(np.abs(others), axis=0))
    is_total = 2 * (cells > bound).sum(axis=1) >= np.maximum((~np.isnan(cells)).sum(axis=1), 1)
    return {row: "inexact_total" for row, match in zip(pending, is_total, strict=True) if match}
