"""Replace missing-value markers with nulls, and count them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from risklab.data.messages import format_excerpt, format_list, make_note
from risklab.data.parsing import numerals
from risklab.data.parsing.arrays import BoolArray, FloatArray
from risklab.data.parsing.vocabulary import MISSING_MARKERS, NUMERIC_MISSING_MARKERS, REGION_CODES
from risklab.text import Message

_NUMERIC_MARKERS = pa.array(sorted(NUMERIC_MISSING_MARKERS))
_MAX_CODE_COUNT = 26**2


@dataclass
class MissingValueMasker:
    """Masks the standard markers and the user's `extra_markers`, and records what it masked."""

    extra_markers: Collection[str]
    counts: Counter[str] = field(default_factory=Counter)
    na_category_columns: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        markers = sorted(MISSING_MARKERS.union(self.extra_markers))
        self._lookup = pc.SetLookupOptions(pa.array(markers))

    def mask_markers(self, name: str, cells: pa.Array) -> pa.Array:
        """Mask the cells that are spelled as a marker."""
        matches = pc.is_in(cells, options=self._lookup)
        if not matches.true_count:
            return cells
        is_missing = np.asarray(matches)
        if "NA" not in self.extra_markers:
            is_na = np.asarray(pc.equal(cells, "NA").fill_null(False))
            if is_na.any() and _are_codes_like_na(cells.filter(~is_missing).drop_null()):
                self.na_category_columns.append(name)
                is_missing = is_missing & ~is_na
        return self.mask_cells(cells, is_missing)

    def match_numeric_markers(self, cells: pa.Array) -> BoolArray:
        """Mark the cells, such as None, that are missing values only among numbers."""
        return np.asarray(pc.is_in(cells, _NUMERIC_MARKERS))

    def parse_extra_markers(self, mark: str) -> FloatArray:
        """Return the values of the user's numeric markers, so that -999 matches -999.0."""
        if not self.extra_markers:
            return np.empty(0)
        markers = pa.array(list(self.extra_markers))
        by_mark, by_point = (numerals.parse_quantities(markers, m) for m in (mark, "."))
        values = np.where(np.isnan(by_mark.values), by_point.values, by_mark.values)
        has_unit = np.array([bool(by_mark.units[i].name) for i in by_mark.unit_indices])
        return np.asarray(values[~np.isnan(values) & ~has_unit])

    def mask_cells(self, cells: pa.Array, is_missing: BoolArray) -> pa.Array:
        if not is_missing.any():
            return cells
        for entry in cells.filter(is_missing).value_counts().to_pylist():
            if entry["values"]:
                self.counts[entry["values"]] += entry["counts"]
        return pc.if_else(is_missing, None, cells)

    def build_notes(self) -> list[Message]:
        notes = []
        if self.counts:
            counts = (f"“{format_excerpt(k, 30)}” ({n:,})" for k, n in self.counts.most_common())
            notes.append(make_note("missing_markers", markers=format_list(counts)))
        if self.na_category_columns:
            notes.append(make_note("na_category", names=format_list(self.na_category_columns)))
        return notes


def _are_codes_like_na(cells: pa.Array) -> bool:
    """Test for two-letter codes, as in EU and AS, or for sales regions, as in EMEA and APAC."""
    if not len(cells) or not cells[0].as_py().isupper():
        return False
    codes = set(cells.unique()[: _MAX_CODE_COUNT + 1].to_pylist())
    if "NO" in codes and len(codes) <= 2:  # a yes-or-no answer
        return False
    pattern = "[A-Z]{2,5}" if codes & REGION_CODES else "[A-Z]{2}"
    return all(re.fullmatch(pattern, code) for code in codes)
