"""However a table is saved, it is read as the clean file is, or the message names the cause."""

import csv
import io
import pickle
import random
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from risklab.data import DataError, limits, read_table
from risklab.data.samples import read_sample_bytes

CLEAN = pd.read_csv(io.BytesIO(read_sample_bytes("credit"))).iloc[:60, 1:]
CLEAN["Ethnicity"] = CLEAN["Ethnicity"].str.replace(" ", "-")
TEXT = CLEAN.to_csv(index=False)
ALIGNED = CLEAN.to_string(index=False, float_format="%.4f")
LINES = TEXT.splitlines()
TOTALS = CLEAN[["Limit", "Balance"]].sum()


def format_grouped(thousands, decimal, separator):
    marks = str.maketrans({",": thousands, ".": decimal})
    cells = CLEAN.map(lambda v: v if isinstance(v, str) else f"{v:,}".translate(marks))
    return cells.to_csv(index=False, sep=separator)


def build_workbook(rows, second_sheet=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if second_sheet:
        other = book.create_sheet("other")
        for row in second_sheet:
            other.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def get_note_keys(table):
    return [message.key.removeprefix("note.") for message in table.notes]


def catch_error(content, name="data.csv", **options):
    with pytest.raises(DataError) as caught:
        read_table(content.encode() if isinstance(content, str) else content, name, **options)
    return caught.value


def assert_clean(frame, expected=CLEAN):
    pd.testing.assert_frame_equal(
        frame.reset_index(drop=True), expected, check_dtype=False, check_exact=True
    )


SPELLINGS = {
    "commas": (TEXT, []),
    "tabs": (CLEAN.to_csv(index=False, sep="\t"), []),
    "bars": (CLEAN.to_csv(index=False, sep="|"), []),
    "aligned": (ALIGNED, []),
    "decimal commas": (CLEAN.to_csv(index=False, sep=";", decimal=","), ["respelled"]),
    "quoted decimal commas": (CLEAN.to_csv(index=False, decimal=","), ["respelled"]),
    "all quoted": (CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL), []),
    "thousands commas": (format_grouped(",", ".", ","), ["respelled"]),
    "thousands points": (format_grouped(".", ",", ";"), ["respelled"]),
    "thousands spaces": (format_grouped("\u00a0", ",", ";"), ["respelled"]),
    "stray spaces": (TEXT.replace(",", " , "), []),
    "spaces around quotes": (CLEAN.to_csv(index=False, quoting=2).replace(",", " , "), []),
    "windows": (TEXT.replace("\n", "\r\n"), []),
    "old mac": (TEXT.replace("\n", "\r"), []),
    "blank rows": ("\n" + TEXT.replace("\n", "\n\n", 5) + " \n,,,,,,,,,,\n", []),
    "trailing separators": (TEXT.replace("\n", ",\n"), []),
    "trailing separators below the header": (LINES[0] + "\n" + ",\n".join(LINES[1:]) + ",", []),
    "one row of many empty cells": (TEXT.rstrip() + "," * 500, []),
    "title": ("Card balances, 2013\n\n" + TEXT, ["skipped_title"]),
    "padded title": ("Balances,,,,,,,,,,\nRows:,60,,,,,,,,,\n" + TEXT, ["skipped_title"]),
    "long title over aligned text": (
        "The balances of sixty people who hold a credit card, as simulated for a textbook\n"
        + ALIGNED,
        ["skipped_title"],
    ),
    "comment mark": ("# " + ALIGNED, []),
    "footnote": (TEXT + "\nSource: a textbook\n", ["skipped_footnote"]),
    "labelled total": (TEXT + f",,,,,,Total,,,,{TOTALS.Balance}\n", ["summary.total"]),
    "total among numbers": (TEXT + f"Total,,,,,,,,,,{TOTALS.Balance}\n", ["summary.total"]),
    "total on top": (
        "\n".join([LINES[0], f"합계,{TOTALS.Limit},,,,,,,,,{TOTALS.Balance}", *LINES[1:]]),
        ["summary.total"],
    ),
    "unlabelled total": (
        TEXT + f",{TOTALS.Limit},,,,,,,,,{TOTALS.Balance}",
        ["summary.total"],
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.slow
def test_ordinary_files_read_as_the_clean_file(spelling):
    text, notes = SPELLINGS[spelling]
    table = read_table(text.encode(), "data.txt")
    assert_clean(table.frame)
    assert get_note_keys(table) == notes


@pytest.mark.parametrize(
    ("encoding", "word"),
    [(name, "소득") for name in ("utf-8", "utf-8-sig", "utf-16", "cp949")]
    + [("cp949", "똠방각하"), ("cp1252", "Größe (€)")],
)
def test_one_word_is_enough_to_settle_the_encoding(encoding, word):
    expected = CLEAN.rename(columns={"Income": word})
    assert_clean(read_table(expected.to_csv(index=False).encode(encoding), "a.csv").frame, expected)


@pytest.mark.parametrize("title", ["", "# Balances\n"])
@pytest.mark.parametrize("word", ["élevé", "côté", "µg", "서울"])
def test_utf_8_is_never_taken_for_another_encoding(title, word):
    table = read_table((title + TEXT.replace("Yes", word)).encode(), "a.csv")
    assert_clean(table.frame, CLEAN.replace("Yes", word))
    assert "encoding_assumed" not in get_note_keys(table)


@pytest.mark.parametrize("name", ["µg", "Temp(°C)"])
def test_a_file_that_fits_two_encodings_says_so(name):
    content = TEXT.replace("Income", name).encode("cp1252")
    assert "set the encoding option: cp1252" in str(read_table(content, "a.csv").notes[0])
    table = read_table(content, "a.csv", encoding="cp1252")
    assert (table.frame.columns[0], table.notes) == (name, ())


def test_other_encodings_can_be_named():
    content = "身長,y\n1,2\n".encode("shift_jis")
    assert list(read_table(content, "a.csv", encoding="shift_jis").frame) == ["身長", "y"]
    assert catch_error(content, encoding="utf-8").option == "encoding"
    assert catch_error(content, encoding="nonsense").option == "encoding"


def test_decomposed_hangul_is_the_same_text():
    text = "지역,y\n서울,1\n" + unicodedata.normalize("NFD", "서울,2\n")
    assert read_table(text.encode(), "a.csv").frame["지역"].tolist() == ["서울", "서울"]


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("header_cell", [None, False])
def test_r_row_names(separator, header_cell):
    named = CLEAN.set_axis([f"person {k}" for k in range(60)])
    text = named.to_csv(sep=separator, index_label=header_cell, quoting=csv.QUOTE_NONNUMERIC)
    frame = read_table(text.encode(), "a.txt").frame
    assert frame.pop("row.names").tolist() == list(named.index)
    assert_clean(frame)


def test_a_first_row_with_gaps_is_not_taken_for_the_header():
    table = read_table(b"name,group,y\nAnn,a,\nBob,b,2\nCy,a,3\n", "a.csv")
    assert table.frame["name"].tolist() == ["Ann", "Bob", "Cy"]


def test_workbook():
    rows = [["Balances"], [], list(CLEAN), *CLEAN.to_numpy().tolist()]
    content = build_workbook(rows, second_sheet=[["x", "y"], [1.234, 2]])
    table = read_table(content, "Book.XLSX")
    assert_clean(table.frame)
    assert get_note_keys(table) == ["sheet", "skipped_title"]
    with pytest.raises(DataError, match="sheets are: Sheet, other"):
        table.find_column("x")
    for decimal in ".,":
        other = read_table(content, "a.xlsx", sheet="other", decimal=decimal)
        assert other.frame["x"].tolist() == [1.234]
    assert "Sheet, other" in str(catch_error(content, "a.xlsx", sheet="third"))


@pytest.mark.parametrize(
    ("value", "by_point", "by_comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)]
)
def test_an_ambiguous_number_is_not_guessed(value, by_point, by_comma):
    text = f"x;y\n7;1\n{value};2\n"
    error = catch_error(text)
    assert error.option == "decimal"
    assert f"“{value}” (column “x”, row 3)" in str(error)
    for mark, expected in ((".", by_point), (",", by_comma)):
        assert read_table(text.encode(), "a.csv", decimal=mark).frame["x"][3] == expected
        settled_far_below = text + "8;3\n" * 300 + f"9;0{mark}5\n"
        assert read_table(settled_far_below.encode(), "a.csv").frame["x"][3] == expected


def test_thousands_points_beside_decimal_points_are_not_read_as_fractions():
    text = "x;y\n293;91.5\n3.449;2\n1.624;3\n5.628;4\n396;5\n"
    assert "“3.449” (column “x”, row 3)" in str(catch_error(text))
    assert read_table(text.encode(), "a.csv", decimal=".").frame["x"][3] == 3.449


def test_commas_between_cells_imply_a_decimal_point_and_a_note_says_so():
    table = read_table(b'x,y\n"1,234",1\n7,2\n', "a.csv")
    assert table.frame["x"].tolist() == [1234, 7]
    assert "“1,234” as 1234" in str(table.notes[-1])


def test_aligned_text_implies_a_decimal_point_and_a_note_says_so():
    table = read_table(CLEAN.to_string(index=False).encode(), "a.txt")
    assert_clean(table.frame)
    assert get_note_keys(table) == ["point_assumed"]


def test_a_unit_is_dropped_only_when_every_number_has_it():
    frame = read_table(b"a;b;c\n5%;-$1,200.5;5%\n7.5 %;$3;0.07\n", "a.csv").frame
    assert frame[["a", "b"]].to_numpy().tolist() == [[5, -1200.5], [7.5, 3]]
    assert frame["c"].tolist() == ["5%", "0.07"]


def test_blank_and_repeated_names():
    table = read_table(b"x,x,,x (2),y\n1,2,3,4,5\n", "a.csv")
    assert list(table.frame) == ["x", "x (2)'", "V3", "x (2)", "y"]
    assert get_note_keys(table) == ["renamed"]


def test_names_that_are_numbers_need_the_header_row():
    assert list(read_table(b"0,1\n5,6\n7,8\n", "a.csv").frame) == ["V1", "V2"]
    assert list(read_table(b"0,1\n5,6\n7,8\n", "a.csv", header_row=1).frame) == ["0", "1"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"x,y\n", "no rows"),
        (random.Random(0).randbytes(5000), "not a text file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "not a text file"),
        (build_workbook([["x"], [1]]), "not a text file"),
        (b"x,y,z\n1,2,3\n4,5\n6,7,8\n", "Row 3"),
        (b"x,y,z\n1,2,3\n4,5,5,6\n6,7,8\n", "Row 3"),
        (b'x,y,z\n1,2,a\n4,5,"b\n6,7,c\n', "Row 3 has a quotation mark"),
    ],
    ids=range(9),
)
def test_unreadable_files_name_the_cause(content, cause):
    error = pickle.loads(pickle.dumps(catch_error(content)))
    assert cause in str(error)
    assert error.message.render("ko") != str(error)


def test_limits():
    assert "64 MB" in str(catch_error(b"0" * (limits.BYTES + 1)))
    assert "5,000 columns" in str(catch_error("x," * 6000 + "\n" + "1," * 6000))
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * (limits.BYTES + 1))
    assert "Unpacked" in str(catch_error(packed.getvalue(), "a.xlsx"))

    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ900000"] = "x", 1
    book.save(sparse := io.BytesIO())
    assert "million cells" in str(catch_error(sparse.getvalue(), "a.xlsx"))
    assert "damaged" in str(catch_error(sparse.getvalue()[:500], "a.xlsx"))


def test_every_digit_of_a_float_survives():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.normal(size=(50, 3)) * 10.0 ** rng.integers(-20, 20, (50, 3)), columns=list("abc")
    )
    for separator, decimal in (",.", ";,", "\t,", " ."):
        text = frame.to_csv(index=False, sep=separator, decimal=decimal)
        assert_clean(read_table(text.encode(), "a.csv").frame, frame)
