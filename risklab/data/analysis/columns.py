"""The role of each column: a numeric predictor, a set of categories, or no predictor at all."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from risklab.data.messages import format_excerpt, make_data_error, normalize_text
from risklab.data.parsing.arrays import BoolArray, FloatArray, IndexArray, match_pattern
from risklab.data.parsing.table import ROW_NAMES, Table

MAX_MAGNITUDE = 1e100  # sums of squares neither overflow nor, at its reciprocal, underflow
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\s_.])id|^id[\s_.].*)$|[a-z]I[dD]$|(번호|학번|사번|아이디)$"
)
_COUNTER_NAME = re.compile(
    r"(?i)(no\.?|#|obs|index|row|row.?(names?|number)|unnamed: \d+|순번|연번)$"
)
# These say "index" only of consecutive integers: a "number" can also be a measurement.
_SEQUENCE_NAME = re.compile(
    r"(?i)(i|idx|ind|n[°º]|№|п/п|lp\.?|num|n[uú]m[eé]ro|s[/.]?n|seq|serial|order|key|pid|uid|"
    r"observation|record|case|subject|participant|respondent|patient|sample|\.\.\.\d+|_n_?|"
    r"level_0|__index_level_0__|[ií]ndice|序号|编号|番号|"
    r"((s|sl|sr|lfd|row|obs|case|serial|record|subject|sample|patient|plot|item)[\s_.]*)?"
    r"(no|nr|num|number|nummer|index|#)\.?)$"
)
_DATE_NAME = re.compile(r"(?i)(^|[\s_.])date$|날짜|일자")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(?i)(1[89]|2[01])\d\d([-/]|년 ?)(0?[1-9]|1[0-2])(\D|$)|\d{4}\. ?\d\d?\. ?\d\d?(\D|$)"
    rf"|\d\d?[-/.]\d\d?[-/.]\d\d|(\d\d?[- ])?{_MONTH}\.?[- ]\d"
)
_COMPACT_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$"
_DATE_SAMPLE_SIZE = 200
_MAX_MISSING_FRACTION = 0.4  # one such column must leave room for the others' missing cells


@dataclass(frozen=True)
class Categories:
    """A categorical column: `codes` index `levels`, and are −1 where the cell is missing.

    NumPy arrays keep thousands of short columns fast, where each pandas call would dominate.
    """

    codes: IndexArray
    levels: pa.Array
    is_ordered: bool = False  # whether `levels` already starts with the base level


type Column = FloatArray | Categories


def extract_columns(table: Table) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for name, series in table.frame.items():
        if series.dtype.kind == "f":
            columns[name] = series.to_numpy()
        elif isinstance(series.dtype, pd.CategoricalDtype):
            used = series.array.remove_unused_categories()
            levels = pa.array([format_level(level) for level in used.categories], pa.string())
            columns[name] = Categories(used.codes.astype(np.intp), levels, is_ordered=True)
        else:
            columns[name] = _encode_cells(pa.array(series.array))
    return columns


def _encode_cells(cells: pa.Array | pa.ChunkedArray) -> Categories:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    encoded = cells.dictionary_encode()
    codes = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
    return Categories(codes.to_numpy().astype(np.intp), encoded.dictionary)


def find_missing(column: Column) -> BoolArray:
    return column.codes < 0 if isinstance(column, Categories) else np.isnan(column)


def find_excluded_columns(table: Table, response: str | None = None) -> dict[str, str]:
    """Find the columns that `analyse` sets aside unless `keep` lists them.

    Parameters
    ----------
    table : Table
    response : str, optional
        If given, missing cells are counted only in the rows that have a response.

    Returns
    -------
    dict
        For each such column: "identifier", "row_number", "date" or "sparse".
    """
    return classify_columns(table, extract_columns(table), response)


def classify_columns(
    table: Table, columns: dict[str, Column], response: str | None
) -> dict[str, str]:
    is_used = ~find_missing(columns[response]) if response else np.ones(len(table.frame), bool)
    used_count, reasons = np.count_nonzero(is_used), {}
    for name, column in columns.items():
        is_present = ~find_missing(column)
        if name == response or not is_present.any():
            continue
        if name == ROW_NAMES:
            reason: str | None = "identifier"
        elif np.count_nonzero(~is_present & is_used) > _MAX_MISSING_FRACTION * used_count:
            reason = "sparse"
        elif np.count_nonzero(is_present) < 3:
            reason = None
        elif isinstance(column, Categories):
            reason = _classify_text(name, column, name in table.column_errors)
        else:
            reason = _classify_numbers(name, column[is_present], name in table.unnamed_columns)
        if reason:
            reasons[name] = reason
    return reasons


def _classify_text(name: str, column: Categories, is_meant_as_numeric: bool) -> str | None:
    if column.is_ordered:
        return None
    codes = column.codes[column.codes >= 0]
    if _are_dates(column.levels, codes):
        return "date"
    is_unique = len(column.levels) == len(codes)
    if _IDENTIFIER_NAME.search(name) or (is_unique and _COUNTER_NAME.match(name)):
        return "identifier"
    is_mostly_distinct = len(column.levels) > max(len(codes) / 2, 3)
    return "identifier" if is_mostly_distinct and not is_meant_as_numeric else None


def _are_dates(levels: pa.Array, codes: IndexArray) -> bool:
    """Test whether nine in ten cells of an evenly spaced sample are dates."""
    sample = codes[:: 1 + len(codes) // _DATE_SAMPLE_SIZE].tolist()
    mismatch_count = 0
    for code in sample:
        mismatch_count += not _DATE.match(levels[code].as_py())
        if 10 * mismatch_count > len(sample):
            return False
    return True


def _classify_numbers(name: str, values: FloatArray, is_unnamed: bool) -> str | None:
    if not (np.abs(values).max() < MAX_MAGNITUDE and (values == np.round(values)).all()):
        return None
    is_identifier, is_counter = _IDENTIFIER_NAME.search(name), _COUNTER_NAME.match(name)
    is_index_name = is_unnamed or is_identifier or is_counter or _SEQUENCE_NAME.match(name)
    if is_index_name and values[0] in (0, 1) and (np.diff(values) == 1).all():
        return "row_number"
    if is_identifier:
        return "identifier"
    if is_counter and len(np.unique(values)) == len(values):
        return "row_number"
    if _DATE_NAME.search(name) and values.min() > 20_000 and values.max() < 60_000:
        return "date"  # a spreadsheet's count of days
    if values.min() > 19e6 and values.max() < 21e6:
        digits = pa.array(values.astype(int)).cast(pa.string())
        return "date" if match_pattern(digits, _COMPACT_DATE).all() else None
    return None


def check_values(table: Table, name: str, column: Column) -> None:
    """Raise `DataError` if a numeric column holds text, or numbers too large or small to square."""
    if error := table.column_errors.get(name):
        raise type(error)(error.message, error.option)  # a stored error would collect tracebacks
    if isinstance(column, Categories):
        return
    magnitudes = np.nan_to_num(np.abs(column), nan=0, posinf=np.inf)
    row = int(magnitudes.argmax())
    if magnitudes[row] > MAX_MAGNITUDE or 0 < magnitudes[row] < 1 / MAX_MAGNITUDE:
        raise make_data_error(
            "huge_value" if magnitudes[row] > 1 else "tiny_values",
            column=format_excerpt(name),
            row=format_excerpt(table.frame.index[row]),
            value=format_excerpt(column[row]),
        )


def check_spelling(table: Table, name: str, column: Categories) -> None:
    """Male and male are likely one category, but Aa and AA are two: only the user can tell."""
    levels = column.levels.to_pylist()
    counts = np.bincount(column.codes + 1)[1:]
    usual_spellings: dict[str, str] = {}
    for code in np.argsort(-counts, kind="stable").tolist():
        key = unicodedata.normalize("NFKC", levels[code]).casefold().rstrip(".")
        if usual_spellings.setdefault(key, levels[code]) != levels[code]:
            raise make_data_error(
                "two_spellings",
                "categorical",
                column=format_excerpt(name),
                row=format_excerpt(table.frame.index[(column.codes == code).argmax()]),
                value=format_excerpt(levels[code]),
                usual=format_excerpt(usual_spellings[key]),
            )


def convert_to_days(column: pd.Series) -> FloatArray | None:
    """Count days since the earliest date, if the year comes first. 01/02/2024 is ambiguous."""
    text = column.map(format_level, na_action="ignore").astype("str")
    text = text.str.replace(r"^(\d{4})[./] ?(\d+)[./] ?(\d+)\.?", r"\1-\2-\3", regex=True)
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    if dates.count() < column.count():
        return None
    return np.asarray((dates - dates.min()) / pd.Timedelta(days=1))


def convert_to_categories(table: Table, name: str, column: Column) -> Categories:
    """Take numeric codes as they were written, so that 1.1 and 1.10 differ, in numeric order."""
    if isinstance(column, Categories):
        return column
    source = table.source_cells.get(name)
    if not isinstance(source, pa.Array) or len(source) != len(column):
        series = source if isinstance(source, pd.Series) else pd.Series(column)
        codes, uniques = pd.factorize(series, sort=True)
        return Categories(codes, pa.array(map(format_level, uniques), pa.string()), True)
    categories = _encode_cells(source)
    values = np.empty(len(categories.levels) + 1)
    values[categories.codes] = column
    levels = categories.levels.to_pylist()
    order = sorted(range(len(levels)), key=lambda code: (values[code], levels[code]))
    codes = np.append(np.argsort(order), -1)[categories.codes]
    return Categories(codes, categories.levels.take(order), is_ordered=True)


def format_level(level: object) -> str:
    if isinstance(level, float):
        return f"{level:.15g}" if float(f"{level:.15g}") == level else repr(float(level))
    return normalize_text(level)
