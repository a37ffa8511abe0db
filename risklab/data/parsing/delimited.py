"""From the bytes of a delimited text file to rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

import charset_normalizer
import clevercsv

from risklab.data.messages import format_excerpt, make_data_error, make_note
from risklab.text import Message

DELIMITERS = (",", ";", "\t", "|", " ")
_DEFAULT_ENCODINGS = ("utf_8", "utf_16", "cp949", "cp1252")
# Windows writes these supersets under the names of the standards, as browsers also assume.
_ENCODING_SUPERSETS = {
    "shiftjis": "cp932",
    "sjis": "cp932",
    "euckr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")
_NUMBER = re.compile(r"\s*[+-]?[\d.,]*\d\s*")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 100, 40_000


def decode_text(content: bytes, encoding: str | None, notes: list[Message]) -> str:
    candidates = list(_DEFAULT_ENCODINGS)
    if encoding:
        candidates = [_ENCODING_SUPERSETS.get(re.sub("[-_]", "", encoding.lower()), encoding)]
    # A table is mostly digits, so the library's natural-language tests are disabled: they would
    # take UTF-8's “élevé” for Korean. It still checks that every byte decodes.
    matches = charset_normalizer.from_bytes(
        content,
        steps=1,
        chunk_size=1,
        cp_isolation=candidates,
        threshold=10,
        language_threshold=2,
        preemptive_behaviour=False,
        enable_fallback=False,
    )
    if not matches and encoding:
        raise make_data_error("wrong_encoding", "encoding", encoding=format_excerpt(encoding))
    if not matches or len(_CONTROL_CHARACTER.findall(text := str(matches[0]), 0, 2000)) > 3:
        raise make_data_error("not_text", "encoding")
    if not encoding and not matches[0].encoding.startswith("utf"):
        notes.append(make_note("encoding_assumed", encoding=matches[0].encoding))
    return text.replace("\0", " ")  # fixed-width exports pad with NUL


def detect_delimiter(text: str) -> str:
    """Return the separator of cells. A space stands for any run of spaces and tabs."""
    lines = text[:_SAMPLE_CHARACTERS].splitlines()
    if len(text) > _SAMPLE_CHARACTERS and len(lines) > 1:
        lines.pop()  # truncated
    sample = re.sub(" +", " ", "\n".join(line.strip(" ") for line in lines[:_SAMPLE_LINES]))
    sample = re.sub(r" ?([,;|]) ?", r"\1", sample)  # padding would count as structure
    sample = re.sub(r"([\w.-]{30})[\w.-]+", r"\1", sample)  # the library is quadratic in a word
    dialect = clevercsv.Detector().detect(sample, delimiters=DELIMITERS, method="consistency")
    if dialect is None:
        raise make_data_error("unclear_delimiter", "delimiter")
    return dialect.delimiter or " "


def iterate_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    if delimiter not in DELIMITERS:
        raise make_data_error("bad_delimiter", "delimiter")
    # An unclosed quotation mark consumes the blank line added here, which reveals it.
    # A StringIO would take four bytes a character.
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode() + b"\n\n"), "utf-8")
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    row_count, extra_line_count, row = 0, 0, [""]
    try:
        for row_count, row in enumerate(reader, start=1):
            if reader.line_num > row_count + extra_line_count:
                extra_line_count = reader.line_num - row_count
                if _has_embedded_rows(row, delimiter):
                    raise make_data_error("open_quote", row=row_count)
            yield row
    except csv.Error:
        raise make_data_error("open_quote", row=row_count + 1) from None
    if row:
        raise make_data_error("open_quote", row=row_count)


def _has_embedded_rows(row: list[str], delimiter: str) -> bool:
    """Test whether a multi-line cell is really the rows between two stray quotation marks."""
    number_count = sum(bool(_NUMBER.fullmatch(cell)) for cell in row)
    filled_width = max((index for index, cell in enumerate(row, start=1) if cell), default=0)
    for cell in row:
        if "\n" in cell and cell.count(delimiter) >= len(row) - 1 > 0:
            first, *middle, last = cell.split("\n")
            # The text after the first mark and before the second has the fields of one row.
            lines = filter(None, [first + last, *middle])
            rows = list(
                csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quotechar=None)
            )
            # Paragraphs of prose also hold commas and numbers, but not one count of them a line.
            aligned_count = sum(filled_width <= len(line) <= len(row) for line in rows)
            fields = cell.replace("\n", delimiter).split(delimiter)
            embedded_count = sum(bool(_NUMBER.fullmatch(field)) for field in fields)
            opens_with_ditto = not fields[0].strip()
            has_numbers = embedded_count >= max(number_count, 2)
            if 2 * aligned_count > len(rows) and (opens_with_ditto or has_numbers):
                return True
    return False
