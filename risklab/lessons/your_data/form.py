"""The page's form: its fields, and the options for reading and analysis that they stand for."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs

from risklab.data import SAMPLES, DataError
from risklab.data.request import Options, Preview, Source
from risklab.data.samples import read_sample_bytes
from risklab.model.controls import Choice
from risklab.text import Message

SAMPLE = Choice("sample", tuple(SAMPLES), default="credit")
TIME_BUDGET_SECONDS = 5.0  # of the subset search; other visitors may be waiting for the worker
_MAX_INTEGER_DIGITS = 18


def make_form_error(key: str, option: str | None = None, **values: Any) -> DataError:
    return DataError(Message("lessons.your_data", f"error.{key}", values), option)


def make_sample_source(sample: str) -> Source:
    return Source(f"{sample}.csv", read_sample_bytes(sample), sample=sample)


def compute_column_id(name: str) -> str:
    """Return the value that stands for a column in a field. Names can be very long."""
    return hashlib.blake2s(name.encode(errors="replace"), digest_size=6).hexdigest()


def _list_given(options: dict[str, Any]) -> Options:
    return tuple((name, value) for name, value in options.items() if value not in (None, "", ()))


def _is_integer(raw: str) -> bool:
    return raw.isdecimal() and len(raw) <= _MAX_INTEGER_DIGITS


@dataclass(frozen=True)
class Form:
    """The submitted fields. Each is named after a keyword of `read_table` or `analyse`."""

    fields: dict[str, list[str]]

    @classmethod
    def parse(cls, encoded_fields: str) -> Form:
        return cls(parse_qs(encoded_fields))

    def get_value(self, name: str) -> str:
        return self.fields.get(name, [""])[0]

    def list_rows(self, name: str) -> tuple[int, ...]:
        return tuple(sorted({int(raw) for raw in self.fields.get(name, ()) if _is_integer(raw)}))

    def list_columns(self, name: str, columns: Iterable[str]) -> tuple[str, ...]:
        """Return those of `columns` that the field names. Its other values are ignored."""
        ids = set(self.fields.get(name, ()))
        return tuple(column for column in columns if ids and compute_column_id(column) in ids)

    def find_response(self, preview: Preview, sample: str | None) -> str | None:
        """Return the chosen column, or else a sample's usual response."""
        candidates = (*self.list_columns("response", preview.columns), SAMPLES.get(sample or ""))
        return next((name for name in candidates if name in preview.columns), None)

    def _parse_integer(self, name: str) -> int | None:
        raw = self.get_value(name).strip()
        if raw and not _is_integer(raw):
            raise make_form_error("not_integer", name)
        return int(raw) if raw else None

    def _parse_sigma(self) -> float | None:
        raw = self.get_value("sigma").strip()
        try:
            sigma = float(raw) if raw else None
        except ValueError:
            sigma = math.nan
        if sigma is not None and not math.isfinite(sigma):
            raise make_form_error("not_number", "sigma")
        return sigma

    def parse_read_options(self) -> Options:
        """Return the keywords of `read_table`, or raise `DataError`."""
        markers = map(str.strip, self.get_value("missing").split(";"))
        names = ("decimal", "delimiter", "encoding", "sheet")
        return _list_given(
            {
                "missing": tuple(filter(None, markers)),
                **{name: self.get_value(name) for name in names},
                "header_row": self._parse_integer("header_row"),
                **{name: self.list_rows(name) for name in ("keep_rows", "skip_rows")},
            }
        )

    def parse_analysis_options(self, preview: Preview, response: str) -> Options:
        """Return the keywords of `analyse`, or raise `DataError`."""
        predictors = [name for name in preview.columns if name != response]
        names = ("drop", "keep", "categorical")
        return _list_given(
            {
                "response": response,
                **{name: self.list_columns(name, predictors) for name in names},
                "sigma": self._parse_sigma(),
                "original_p": self._parse_integer("original_p"),
            }
        )
