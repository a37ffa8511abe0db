"""Missing-value markers, units, decimal marks, ditto marks and encodings."""

import numpy as np
import pandas as pd
import pytest

from risklab.data import DataError, analyse, read_table
from tests.support.tables import (
    assert_same_cells,
    get_notes,
    list_rows,
    make_field_trial,
    read_rows,
    write_csv,
)

TRIAL = make_field_trial()
SOILS = TRIAL.assign(soil=["clay", "loam", "sand"] * 10)


def replace_cells(frame, column, cells):
    frame = frame.astype(object)
    frame.loc[list(cells), column] = list(cells.values())
    return list_rows(frame)


@pytest.mark.parametrize(
    "marker", ["NA", "?", ".", ".a", "..", "#NULL!", "#DIV/0!", "#WERT!", "NaN"]
)
@pytest.mark.parametrize("column", ["rain", "soil"])
def test_markers_are_missing_and_counted(marker, column):
    table = read_rows(replace_cells(SOILS, column, {0: marker, 7: marker}))
    assert_same_cells(table.frame.dropna(), SOILS.drop(index=[0, 7]))
    assert f"“{marker}” (2)" in get_notes(table)["missing_markers"]


def test_none_is_missing_only_among_numbers():
    assert read_rows(replace_cells(SOILS, "rain", {3: "None"})).frame["rain"].count() == 29
    assert read_rows(replace_cells(SOILS, "soil", {3: "None"})).frame["soil"].count() == 30


@pytest.mark.parametrize("missing", ["-999", ["-999.00"], -999, [-999.0]])
@pytest.mark.parametrize("column", ["rain", "soil"])
def test_a_numeric_marker_matches_by_value(missing, column):
    rows = replace_cells(SOILS.assign(ph=9), column, {2: "-999.0", 5: "-999", 6: "-9.99e2"})
    assert len(read_rows(rows, missing=missing).frame.dropna()) == 27


def test_a_numeric_marker_with_a_decimal_comma():
    table = read_table(b"x;y\n1,5;2\n-999,0;3\n2,5;4\n", "a.csv", missing="-999")
    assert table.frame["x"].count() == 2


@pytest.mark.parametrize(
    ("codes", "is_category"),
    [("EU AS", True), ("EMEA APAC", True), ("M F", False), ("YES NO", False), ("Gd TA", False)],
)
def test_na_among_codes(codes, is_category):
    rows = list_rows(TRIAL.assign(code=[*codes.split(), "NA"] * 10))
    table = read_rows(rows)
    assert table.frame["code"].count() == (30 if is_category else 20)
    assert ("--missing NA" in get_notes(table).get("na_category", "")) == is_category
    assert read_rows(rows, missing="NA").frame["code"].count() == 20


@pytest.mark.parametrize("answers", [["2,3", "2", "1"], ["3,1", "1,2,3", "2"], ["7,0", "1", "2"]])
def test_one_odd_column_does_not_set_the_decimal_mark(answers):
    income = 37_919 + 1_013 * np.arange(30)
    frame = TRIAL.round().astype(int).assign(devices=answers * 10, income=income)
    table = read_rows(list_rows(frame.assign(income=[f"{value:,}" for value in income])))
    assert table.frame["income"].tolist() == income.tolist()


def test_code_lists_leave_the_decimal_mark_ambiguous_between_semicolons():
    with pytest.raises(DataError, match="37,919"):
        read_table(b"codes;income\n2,3;37,919\n2;69,755\n1,3;92,991\n", "a.csv")


@pytest.mark.parametrize(
    "template", ["{} mm", "{}mm", "{} °C", "{} kg/m3", "{}명", "{} Stück", "R$ {}", "{}xyz", "{} €"]
)
def test_one_unit_throughout_a_column(template):
    table = read_rows(list_rows(TRIAL.assign(rain=TRIAL["rain"].map(template.format))))
    assert_same_cells(table.frame, TRIAL)


def test_accounting_numbers():
    cells = ["$2,050.00 ", "($410.00)", "$ (1,200.50)", " $ -   ", "-$3.00", "$1,23,456.00"]
    table = read_rows([["x", "y"], *([cell, k % 2] for k, cell in enumerate(cells))])
    assert table.frame["x"].tolist() == [2050, -410, -1200.5, 0, -3, 123456]


def test_mixed_units_name_the_row():
    frame = TRIAL.assign(rain=TRIAL["rain"].map("{} mm".format))
    table = read_rows(replace_cells(frame, "rain", {4: "12.1 cm"}))
    with pytest.raises(DataError, match=r"“rain” mixes units: row 6 has “12\.1 cm”"):
        analyse(table, "yield")


@pytest.mark.parametrize(
    "levels",
    ["1st 2nd 3rd", "2WD 4WD 4WD", "1반 2반 3반", "1Story 1.5Fin SLvl", "5mg 10mg placebo"],
)
def test_categories_that_start_with_digits_stay_categories(levels):
    table = read_rows(list_rows(TRIAL.assign(kind=levels.split() * 10)))
    assert (table.frame["kind"].tolist(), table.column_errors) == (levels.split() * 10, {})


@pytest.mark.parametrize("codes", [["1.1", "1.10", "1.2"], [str(10**19 + k) for k in range(3)]])
def test_categorical_codes_are_kept_as_written(codes):
    frame = TRIAL.assign(code=codes * 10)
    for data in (read_rows(list_rows(frame)), frame):
        analysis = analyse(data, "yield", categorical="code", lasso=False)
        assert analysis.columns[-2:] == tuple(f"code={code}" for code in codes[1:])


def test_large_integer_codes_of_a_data_frame_stay_distinct():
    frame = TRIAL.assign(code=10**18 + np.arange(30) % 3)
    assert analyse(frame, "yield", categorical="code", lasso=False).p == 7


@pytest.mark.parametrize("column", ["soil", "rain", "yield"])
@pytest.mark.parametrize("second_row", [4, 24])
def test_unquoted_ditto_marks_name_the_row(column, second_row):
    content = write_csv(replace_cells(SOILS, column, {3: "@", second_row: "@"}))
    with pytest.raises(DataError, match="Row 5 has a quotation mark"):
        read_table(content.replace(b"@", b'"'), "a.csv")


@pytest.mark.parametrize("delimiter", [",", " "])
@pytest.mark.parametrize("column", ["soil", "rain"])
@pytest.mark.parametrize("second_row", [4, 24])
def test_stray_quotation_marks_name_the_row(delimiter, column, second_row):
    content = write_csv(replace_cells(SOILS, column, {3: "@a", second_row: "b@"}), delimiter)
    with pytest.raises(DataError, match="Row 5 has a quotation mark"):
        read_table(content.replace(b"@", b'"'), "a.csv", delimiter=delimiter)


@pytest.mark.parametrize("mark", ['"', "〃"])
def test_ditto_marks_repeat_the_cell_above(mark):
    table = read_rows(replace_cells(SOILS, "soil", {3: mark, 4: mark}))
    assert table.frame["soil"].tolist()[2:6] == ["sand"] * 4


@pytest.mark.parametrize(
    "text",
    [
        "wet, cold, dark,\nstony, deep, poor",
        "Limed on May 3, 2010, and June 9, 2011, for $1,215,780.\nDrained, 2012, 2014, 2016, 2018.",
        "\nWet, cold, dark, stony, deep, poor, acid, bare.\nDrained since.",
    ],
)
def test_a_cell_of_several_lines_is_one_cell(text):
    table = read_rows(replace_cells(SOILS, "soil", {3: text}))
    assert len(table.frame) == 30


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1250", "Příjem"), ("cp1251", "Урожай"), ("gb18030", "产量"), ("cp932", "収量①")],
)
def test_a_legacy_encoding_is_read_or_its_option_is_named(encoding, name):
    content = write_csv(list_rows(TRIAL.rename(columns={"yield": name})), encoding=encoding)
    with pytest.raises(DataError) as caught:
        analyse(read_table(content, "a.csv"), name)
    assert caught.value.option == "encoding"
    table = read_table(content, "a.csv", encoding=encoding.replace("cp932", "shift_jis"))
    assert table.frame.columns[0] == name


def test_nat_and_masked_cells_are_missing():
    durations = pd.to_timedelta(TRIAL["rain"], unit="D").where(TRIAL.index != 3)
    masked = np.ma.masked_array(TRIAL["ph"], TRIAL.index == 8)
    analysis = analyse(TRIAL.assign(rain=durations, ph=masked), "yield", lasso=False)
    expected = analyse(TRIAL.drop(index=[3, 8]), "yield", lasso=False)
    assert (analysis.rows_dropped, analysis.sigma) == (2, pytest.approx(expected.sigma))
    with pytest.raises(DataError, match=r"frame must be .* got MaskedArray"):
        analyse(masked, "yield")
