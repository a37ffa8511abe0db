"""Headers, merged cells, workbook formatting, and the columns that are set aside."""

import io
import zipfile

import numpy as np
import pytest
from openpyxl.styles import Font
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from risklab.data import DataError, analyse, find_excluded_columns, read_table
from tests.support.tables import (
    assert_same_cells,
    get_notes,
    list_rows,
    make_field_trial,
    read_rows,
    write_workbook,
)

TRIAL = make_field_trial()
NAMES, *BODY = list_rows(TRIAL)
UNITS = ["t/ha", "kg/ha", "mm", "degC", "-"]
YEARS = ["2019", "2020", "2021", "2022", "2023"]
HEADERS = {
    "units": ([NAMES, UNITS], NAMES),
    "units in brackets": ([NAMES, ["(톤)", "(킬로그램)", "(밀리)", "(도)", "(없음)"]], NAMES),
    "one unit": ([NAMES, ["", "", "mm", "", ""]], NAMES),
    "unknown units": ([NAMES, ["Tonnen", "Tonnen", "Liter", "Grad", ""]], NAMES),
    "descriptions": ([NAMES, [f"What was the {name} of this plot?" for name in NAMES]], NAMES),
    "groups": ([["yield", "inputs", "", "site", ""], ["", *NAMES[1:]]], NAMES),
    "title, groups and units": ([["Trial"], ["", "inputs", "", "site", ""], NAMES, UNITS], NAMES),
    "repeated names": (
        [["y", 2023, "", 2024, ""], ["", "men", "women", "men", "women"]],
        ["y", "2023 men", "2023 women", "2024 men", "2024 women"],
    ),
    "three rows": (
        [["y", "a", "", "b", ""], ["", "u", "v", "u", "v"], ["", "n", "n", "n", "n"]],
        ["y", "a u n", "a v n", "b u n", "b v n"],
    ),
    "years": ([YEARS], YEARS),
    "title and years": ([["Yields"], [], YEARS], YEARS),
    "a year above the names": ([[2024] * 5, NAMES], NAMES),
    "column numbers": ([range(5)], list("01234")),
    "none": ([], ["V1", "V2", "V3", "V4", "V5"]),
    "only a title": ([["Field trial"]], ["V1", "V2", "V3", "V4", "V5"]),
}


@pytest.mark.parametrize("case", HEADERS)
@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
@pytest.mark.slow
def test_headers(case, file_format):
    rows, names = HEADERS[case]
    table = read_rows([*rows, *BODY], file_format)
    assert_same_cells(table.frame, TRIAL.set_axis(names, axis=1))
    assert table.notes or len(rows) == 1


def test_years_beside_a_text_column():
    rows = [["country", *YEARS], *([f"c{k}", *row] for k, row in enumerate(BODY))]
    assert list(read_rows(rows).frame) == ["country", *YEARS]


def test_no_header_with_text_columns_and_a_missing_first_cell():
    rows = [[*row, "gas", "abc"[k % 3]] for k, row in enumerate(BODY)]
    rows[0][1] = "?"
    assert read_rows(rows).frame.shape == (30, 7)


def test_header_row_overrides_the_detection():
    assert len(read_rows([YEARS, *BODY], header_row=0).frame) == 31
    assert_same_cells(read_rows([NAMES, UNITS, *BODY], header_row=1).frame, TRIAL)
    assert list(read_rows([NAMES, UNITS, *BODY], header_row=2).frame) == UNITS


def test_merged_cells_are_filled_down():
    sites = TRIAL.assign(site=["north"] * 7 + ["south"] * 23)

    def merge_cells(sheet):
        for reference in ("F2:F8", "F9:F31"):
            sheet.merge_cells(reference)

    assert_same_cells(
        read_table(write_workbook(list_rows(sites), merge_cells), "a.xlsx").frame, sites
    )


def test_merged_cells_saved_as_csv_are_filled_down():
    sites = TRIAL.assign(site=np.repeat(["north", "south", "east"], 10))
    saved = sites.assign(site=sites["site"].where(sites.index % 10 == 0, ""))
    assert_same_cells(read_rows(list_rows(saved)).frame, sites)


def test_a_first_row_with_a_word_among_codes_is_not_the_header():
    rows = [["1 and 2" if index == 0 else index, "near", "low", 30 + index] for index in range(9)]
    table = read_rows([["bag", "group", "deviation", "count"], *rows])
    assert (table.header_rows, len(table.frame)) == ((1,), 9)


def test_a_sparse_column_is_set_aside_and_named_when_restored():
    comments = ["frost", "", "", "hail", "", "", "", "", "frost"] + [""] * 21
    table = read_rows(list_rows(TRIAL.assign(comment=comments)), "xlsx")
    analysis = analyse(table, "yield", lasso=False)
    assert (analysis.rows_used, analysis.left_out) == (30, {"comment": "sparse"})
    with pytest.raises(DataError, match=r"Only 3 of 30 rows .* comment \(27\)"):
        analyse(table, "yield", keep="comment")


@pytest.mark.parametrize(("missing_count", "rows_used"), [(12, 18), (13, 30)])
def test_a_column_over_40_percent_missing_costs_no_rows(missing_count, rows_used):
    frame = TRIAL.assign(rain=TRIAL["rain"][missing_count:])
    assert analyse(frame, "yield", lasso=False).rows_used == rows_used


@pytest.mark.parametrize(
    ("name", "is_index"),
    [(name, False) for name in ("week", "dose", "x", "t", "order of birth", "주차")]
    + [(name, True) for name in ("", "ID", "Obs", "No.", "row_names", "Unnamed: 0", "연번", "№")],
)
def test_consecutive_integers_are_a_predictor_unless_named_as_an_index(name, is_index):
    table = read_rows(list_rows(TRIAL.assign(**{name: np.arange(1, 31)})))
    assert list(find_excluded_columns(table).values()) == ["row_number"] * is_index


@pytest.mark.parametrize("cell", ["XFD1", pytest.param("T1048576", marks=pytest.mark.slow)])
def test_a_formatted_empty_cell_does_not_extend_the_table(cell):
    def make_bold(sheet):
        sheet[cell].font = Font(bold=True)

    assert_same_cells(read_table(write_workbook([NAMES, *BODY], make_bold), "a.xlsx").frame, TRIAL)


@pytest.mark.parametrize(("number_format", "expected"), [("0%", [5, 7]), ('0.00"%"', [0.05, 0.07])])
def test_a_percentage_is_read_as_shown(number_format, expected):
    def apply_format(sheet):
        sheet["A2"].number_format = sheet["A3"].number_format = number_format

    content = write_workbook([["x", "y"], [0.05, 1], [0.07, 2]], apply_format)
    assert read_table(content, "a.xlsx").frame["x"].tolist() == expected


def test_the_size_limit_counts_each_use_of_a_shared_string():
    source = zipfile.ZipFile(io.BytesIO(write_workbook([[7] * 50] * 50)))
    parts = {name: source.read(name).decode() for name in source.namelist()}
    sheet, types = "xl/worksheets/sheet1.xml", "[Content_Types].xml"
    parts[sheet] = parts[sheet].replace('t="n"><v>7', 't="s"><v>0')
    parts["xl/sharedStrings.xml"] = (
        f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{"a" * 30_000}</t></si></sst>'
    )
    override = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
    parts[types] = parts[types].replace("</Types>", override + "</Types>")
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    assert len(content.getvalue()) < 200_000
    with pytest.raises(DataError, match="repeated text"):
        read_table(content.getvalue(), "a.xlsx")


def test_a_workbook_notes_its_merged_cells():
    content = write_workbook([NAMES, *BODY], lambda sheet: sheet.merge_cells("E2:E3"))
    assert "E2:E3" in get_notes(read_table(content, "a.xlsx"))["merged_cells"]
