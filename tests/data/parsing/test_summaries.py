"""Summary rows are recognised by their arithmetic, and ordinary rows are never lost."""

import numpy as np
import pandas as pd
import pytest

from risklab.data import DataError, analyse, find_excluded_columns
from risklab.data.parsing.reading import convert_frame
from tests.support.tables import (
    assert_same_cells,
    get_notes,
    list_rows,
    make_field_trial,
    make_ordinary_table,
    read_rows,
)

TRIAL = make_field_trial()
PLOTS = TRIAL.assign(plot=[f"P{k}" for k in range(30)])
HEADER, *BODY = list_rows(PLOTS)
REASONS = {"sum": "total", "std": "sd", "min": "minimum", "max": "maximum", "var": "variance"}


def make_summary(statistic, label="", rows=slice(None), decimals=2):
    return [*TRIAL[rows].agg(statistic).round(decimals).tolist(), label]


def get_reasons(table):
    return [row.reason for row in table.skipped_rows]


@pytest.mark.parametrize("statistic", ["sum", "mean", "std", "median", "min", "max", "var"])
@pytest.mark.parametrize(("label", "position"), [("", 0), ("Kokku", 30), ("P30", 30)])
@pytest.mark.slow
def test_a_summary_needs_no_known_label(statistic, label, position):
    rows = [HEADER, *BODY[:position], make_summary(statistic, label), *BODY[position:]]
    table = read_rows(rows)
    assert_same_cells(table.frame, PLOTS)
    assert get_reasons(table) == [REASONS.get(statistic, statistic)]
    assert f"row(s) {position + 2}" in str(table.notes[0])


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
@pytest.mark.parametrize("is_labelled", [True, False])
def test_a_block_of_statistics(file_format, is_labelled):
    block = [[*row, name * is_labelled] for name, *row in TRIAL.describe().round(3).itertuples()]
    assert_same_cells(read_rows([HEADER, *BODY, [], *block], file_format).frame, PLOTS)


@pytest.mark.parametrize("label", ["Zwischensumme", "소계", "Vahesumma", ""])
@pytest.mark.parametrize("is_above", [True, False])
def test_nested_subtotals(label, is_above):
    def build_group(start, stop, sizes):
        rows = BODY[start:stop]
        if sizes:
            starts = range(start, stop, sizes[0])
            rows = [row for k in starts for row in build_group(k, k + sizes[0], sizes[1:])]
        total = make_summary("sum", label, slice(start, stop))
        return [total, *rows] if is_above else [*rows, total]

    table = read_rows([HEADER, *build_group(0, 30, [15, 5])])
    assert_same_cells(table.frame, PLOTS)
    assert get_reasons(table) == ["total"] * 9


@pytest.mark.parametrize("labels", [("Mean", "SD"), ("", "")])
def test_statistics_between_groups_and_a_total_on_top(labels):
    rows = [HEADER, make_summary("sum")]
    for group in (slice(0, 8), slice(8, 19), slice(19, 30)):
        rows += BODY[group]
        rows += [make_summary("mean", labels[0], group), make_summary("std", labels[1], group)]
    assert_same_cells(read_rows(rows).frame, PLOTS)


def test_a_group_of_one_row():
    rows = [HEADER]
    for group in (slice(0, 12), slice(12, 13), slice(13, 30)):
        rows += [make_summary("sum", "소계", group), *BODY[group]]
    assert_same_cells(read_rows(rows).frame, PLOTS)


@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_summaries_computed_before_rounding(statistic):
    exact = TRIAL * np.pi
    rows = [*list_rows(exact.round(0)), exact.agg(statistic).round(1).tolist()]
    assert_same_cells(read_rows(rows).frame, exact.round(0))


def test_rates_need_not_add_up():
    total = make_summary("sum", "Deutschland")
    total[2:5] = np.average(TRIAL.iloc[:, 2:], axis=0, weights=TRIAL["yield"]).round(1)
    assert_same_cells(read_rows([HEADER, total, *BODY]).frame, PLOTS)


def test_a_label_among_row_numbers():
    numbered = TRIAL.assign(no=np.arange(1, 31))
    table = read_rows([*list_rows(numbered), make_summary("mean", "Keskiarvo")])
    assert_same_cells(table.frame, numbered)


def test_national_totals_for_each_year():
    panel = TRIAL.assign(region=np.repeat(list("abcdefghij"), 3), year=[2021, 2022, 2023] * 10)
    totals = [[*make_summary("sum", "전국", slice(k, None, 3)), 2021 + k] for k in range(3)]
    header, *body = list_rows(panel)
    assert_same_cells(read_rows([header, *totals, *body]).frame, panel)


def test_a_long_table():
    frame = make_field_trial(6000)
    parts = [frame[:2500], frame[:2500].agg(["sum"]), frame[2500:], frame[2500:].agg(["sum"])]
    saved = pd.concat([*parts, frame.agg(["mean", "median"])], ignore_index=True).round(3)
    assert_same_cells(convert_frame(saved).frame, frame)


@pytest.mark.parametrize("label", ["Average", "Total", "합계"])
def test_a_category_named_like_a_summary_is_kept(label):
    frame = TRIAL.assign(condition=["Good", "Poor"] * 14 + ["Good", label])
    analysis = analyse(read_rows(list_rows(frame)), "yield", lasso=False)
    assert analysis.rows_used == 30
    assert "row 31" in get_notes(analysis)["label_only"]


def test_a_total_of_more_rows_than_the_file_has():
    table = read_rows([HEADER, *BODY[:20], make_summary("sum", "Total")])
    assert get_reasons(table) == ["inexact_total"]


def test_a_national_rate_that_cannot_be_verified_is_ambiguous():
    rows = [HEADER, [*(TRIAL.mean() * 1.04).round(1), "전국"], *BODY]
    with pytest.raises(DataError, match=r"Row 2 .*전국") as caught:
        analyse(read_rows(rows), "yield")
    assert caught.value.option == "skip_rows"
    for option, row_count in (("skip_rows", 30), ("keep_rows", 31)):
        assert analyse(read_rows(rows, **{option: 2}), "yield", lasso=False).rows_used == row_count


def test_every_skipped_row_can_be_restored():
    units = ["t/ha", "kg/ha", "mm", "°C", "", ""]
    rows = [["Trial"], HEADER, units, *BODY, make_summary("sum"), make_summary("mean"), ["Note"]]
    skipped = {row.row: row.reason for row in read_rows(rows).skipped_rows}
    assert skipped == {1: "title", 3: "annotation", 34: "total", 35: "mean", 36: "footnote"}
    for row in skipped:
        table = read_rows(rows, keep_rows=[row])
        assert (list(table.frame), row in table.frame.index) == (HEADER, True)
        assert {other.row for other in table.skipped_rows} == skipped.keys() - {row}
    with pytest.raises(DataError, match="no row 99"):
        read_rows(rows, keep_rows=[99])


def test_a_data_frame_follows_the_same_rules():
    frame = pd.concat([TRIAL, TRIAL.agg(["sum", "mean"])])
    expected = analyse(TRIAL, "yield", lasso=False).sigma
    assert analyse(frame, "yield", lasso=False).sigma == expected
    assert analyse(frame, "yield", keep_rows=["mean"], lasso=False).rows_used == 31


@pytest.mark.parametrize(
    "seeds",
    [range(5), (2000489, 2000534), pytest.param(range(5, 150), marks=pytest.mark.slow)],
    ids=str,
)
@pytest.mark.slow
def test_ordinary_tables_lose_no_row_and_no_column(seeds):
    for seed in seeds:
        _, frame = make_ordinary_table(seed)
        table = read_rows(list_rows(frame), delimiter=",")
        assert_same_cells(table.frame, frame)
        assert (find_excluded_columns(table), table.ambiguous_rows) == ({}, ()), seed


def make_single_precision_series(rng):
    """Two series with their lags and differences, as exported from 32-bit storage."""
    levels = pd.DataFrame(5 + rng.normal(0, 0.7, (41, 2)).cumsum(axis=0)).round(1).astype("float32")
    return pd.concat([levels, levels.shift(), levels.diff()], axis=1)[1:].astype(float)


def make_duplicated_records(rng):
    """Prices that most rows lack, with one record entered twice near the end."""
    prices = np.outer(rng.uniform(20, 90, 20), [1, 0.7, 0.9, 0.5]).round(2)
    prices[-6:] = np.nan
    prices[-4:-2] = rng.uniform(20, 90, 4).round(2)
    return pd.DataFrame(np.c_[rng.choice([1, 10, 30], 20), prices])


def make_repeated_measurements(rng):
    """Two records for each subject, sorted by a covariate that has full precision."""
    subjects = np.c_[np.sort(rng.uniform(0, 6, 30)), rng.normal(0, 10, 30)].repeat(2, axis=0)
    return pd.DataFrame(np.c_[subjects, rng.random((60, 6)) < 0.3])


def make_centred_scores(rng):
    """Scores centred within schools, in which a partial sum equals a later cell by chance."""
    scores = rng.normal(size=(20, 7)).round(2)
    centred = (scores - scores.mean(axis=1, keepdims=True)).ravel()
    return pd.DataFrame(np.c_[centred, rng.normal(12, 6, 140).round(3)])


@pytest.mark.slow
@pytest.mark.parametrize(
    "make_frame",
    [
        make_single_precision_series,
        make_duplicated_records,
        make_repeated_measurements,
        make_centred_scores,
    ],
)
def test_dependent_cells_are_not_a_summary(make_frame):
    for seed in range(20):
        frame = make_frame(np.random.default_rng(seed))
        frame.columns = [f"x{index}" for index in range(frame.shape[1])]
        assert convert_frame(frame).skipped_rows == (), seed


@pytest.mark.parametrize("name", ["Total", "Somme"])
def test_an_interior_row_named_like_a_total_is_kept(name):
    frame = PLOTS.replace("P15", name)
    assert analyse(read_rows(list_rows(frame)), "yield", lasso=False).rows_used == 30


def test_a_word_in_prose_is_not_a_label():
    frame = TRIAL[["yield"]].assign(remark=[f"plot {index}" for index in range(30)])
    frame.loc[0, "yield"] = frame["yield"][1:].median()
    frame.loc[0, "remark"] = "The field was flooded in May, and all of the drains were " * 2 + "dug"
    assert_same_cells(read_rows(list_rows(frame)).frame, frame)


@pytest.mark.parametrize("prefix", ["Mean ", ""])
def test_means_by_category_under_the_data(prefix):
    frame = TRIAL.assign(site=["north", "south", "east"] * 10)
    means = [[*row, prefix + site] for site, *row in frame.groupby("site").mean().itertuples()]
    assert_same_cells(read_rows([*list_rows(frame), *means]).frame, frame)


def test_the_index_of_a_data_frame_is_a_label():
    frame = TRIAL[["yield", "rain"]]
    assert_same_cells(convert_frame(pd.concat([frame, frame.agg(["median"])])).frame, frame)
