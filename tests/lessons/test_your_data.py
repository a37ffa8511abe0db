"""The views, tasks and form of `/your-data`."""

import csv
import io
import re
from functools import cache
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

import riskcore
from risklab.data import SAMPLES, DataError, analyse, load_sample
from risklab.data.request import Source, analyse_source, build_preview
from risklab.figures import Plot
from risklab.lessons.your_data import VIEW_NAMES, make_lesson
from risklab.lessons.your_data.form import Form, compute_column_id
from risklab.model.link import parse_link
from risklab.rendering.context import PageContext
from risklab.rendering.data_page import FormState, render_data_page, render_form_message
from risklab.rendering.frame import render_frame, run_studies_now
from risklab.rendering.messages import FrameRequest
from risklab.rendering.serialization import encode_json
from risklab.text import LANGUAGES, Text
from tests.support.scenes import find_links

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
MARKUP = '<a href="x">`*b*'


def make_random_frame(row_count, column_count):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(row_count, column_count))).add_prefix("x")
    return frame.assign(y=3 * frame.x0 + rng.normal(size=row_count)).rename(columns={"x0": MARKUP})


@cache
def analyse_sample(name):
    return analyse(load_sample(name), SAMPLES[name])


CASES = {
    **{name: lambda name=name: analyse_sample(name) for name in SAMPLES},
    "one column": lambda: analyse(make_random_frame(3, 1), "y"),
    "exact fit": lambda: analyse(make_random_frame(20, 3).eval("y = 2 * x1"), "y"),
    "no signal": lambda: analyse(pd.DataFrame({"x": [-1, 1] * 2, "y": [1, 1, 5, 5]}), "y"),
    "wide and unproven": lambda: analyse(make_random_frame(30, 90), "y", sigma=1, time_budget=0.2),
}


def build_scene(analysis, view, lang="en", **query):
    link = parse_link(make_lesson(analysis), {"view": view, **query})
    assert not link.rejected
    return link.view.build(link.settings, link.lesson.get_text(lang))


def read_csv_rows(block):
    return list(csv.reader(io.StringIO(block.csv())))[1:]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_every_view_renders_and_names_stay_text(case):
    analysis = CASES[case]()
    for view in VIEW_NAMES:
        for lang, penalty in zip(LANGUAGES, ("0", "30"), strict=True):
            link = parse_link(make_lesson(analysis), {"view": view, "penalty": penalty})
            frame = render_frame(FrameRequest(link, lang), run_studies_now)
            assert "nan" not in frame.readout_html
            assert b"<a " not in encode_json(frame)
        for block in build_scene(analysis, view).blocks:
            assert read_csv_rows(block) or case == "no signal"
            assert not isinstance(block, Plot) or block.figure().data


@pytest.mark.parametrize("sample", SAMPLES)
def test_map_agrees_with_a_direct_search_at_each_penalty(sample):
    table, analysis = load_sample(sample), analyse_sample(sample)
    X = pd.get_dummies(table.frame, prefix_sep="=", dtype=float)[list(analysis.columns)]
    bars = [bar for bar in build_scene(analysis, "map").blocks[0].series if bar.kind == "data"]
    for penalty in np.arange(0.013, 30, 0.25):
        direct = riskcore.select_subset(X, table.frame[SAMPLES[sample]], penalty, analysis.sigma)
        drawn = {
            bar.label
            for bar in bars
            if any(low < penalty < high for low, high, _ in bar.columns[0].reshape(-1, 3))
        }
        assert drawn == set(X.columns[direct.support])


def test_ric_beyond_the_slider_is_not_clipped():
    analysis = analyse(load_sample("credit"), "Balance", original_p=10**12)
    assert "Π = 55.26 the best model keeps **3**" in build_scene(analysis, "map").readout


def test_long_names_have_distinct_labels_and_are_whole_in_the_csv():
    names = [f"{'household income ' * 5}<{year}>" for year in (2023, 2024)]
    frame = make_random_frame(40, 2).eval("y = y + 3 * x1").set_axis([*names, "y"], axis=1)
    analysis = analyse(frame, "y")
    criteria, selection_map, path, _, lasso_table = (
        block
        for view in ("criteria", "map", "lasso")
        for block in build_scene(analysis, view).blocks
    )
    assert len(set(selection_map.y.names)) == 2
    assert len({series.tag.text for series in path.series if series.kind == "data"}) == 2
    for table in (criteria, lasso_table):
        assert len({row[0] for row in table.body[-2:]}) == 2
    for block in (criteria, selection_map, path, lasso_table):
        assert set(names) <= {cell for row in read_csv_rows(block) for cell in row}


def test_download_has_every_model_at_full_precision():
    analysis = analyse_sample("credit")
    rows, ric = read_csv_rows(build_scene(analysis, "criteria").blocks[0]), analysis.criteria["ric"]
    assert {row[0] for row in rows} == {*analysis.criteria, "lasso_star", "lasso_cv"}
    downloaded = {row[1]: float(row[2]) for row in rows if row[0] == "ric"}
    assert downloaded == {"(intercept)": ric.intercept} | ric.coefficients


def test_snippet_repeats_the_analysis(tmp_path, monkeypatch):
    response, name = "y'); 1/0 #\\", "it's.csv"
    content = make_random_frame(20, 3).rename(columns={"y": response}).to_csv(index=False).encode()
    source = Source(name, content, (("decimal", "."),))
    options = (("response", response), ("drop", (MARKUP,)))
    analysis = analyse_source(source, options)
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(content)
    for view in make_lesson(analysis, source.format_code(options)).views:
        exec(view.format_snippet(view.settings_type.resolve({})), variables := {})
        assert variables["result"].criteria == analysis.criteria


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("view", VIEW_NAMES)
def test_each_task_asks_and_its_answer_is_displayed_at_its_links(view, lang):
    for task in Text(lang, "lessons.your_data")(f"{view}.try").split("\n- "):
        question, _, answer = task.partition("\n  > ")
        assert "?" in re.sub(r"\]\([^)]*\)", "", question)
        displayed = []
        for _, query in find_links(task, "your_data", view):
            scene = build_scene(analyse_sample(query["sample"]), **query)
            displayed += re.findall(r"\*\*(\d+)\*\*", scene.readout)
            displayed += re.findall(
                r">([\d.]+)</td>", getattr(scene.blocks[-1], "render_html", str)()
            )
        claimed = re.findall(r"\*\*(\d[\d.]*)", answer)
        assert claimed and set(claimed) <= set(displayed), task


def test_other_claims_of_the_tasks():
    credit, diabetes = analyse_sample("credit"), analyse_sample("diabetes")
    readouts = [build_scene(diabetes, "map", penalty=value).readout for value in ("0.1", "3", "10")]
    assert ["s3" in readout for readout in readouts] == [True, False, True]
    assert "s1, s2" in readouts[1] and "s1" not in readouts[2] and "s2" not in readouts[2]
    for key in ("bic", "bic_plugin"):
        assert {*diabetes.criteria[key].selected} - {*diabetes.criteria["cp"].selected} == {"s3"}
    screened = analyse(load_sample("diabetes"), "progression", original_p=1000)
    assert screened.criteria["ric"].selected == ["bmi", "bp", "s5"]
    ric_columns = credit.criteria["ric"].selected
    assert {*credit.criteria["cp"].selected} ^ {*ric_columns} == {"Age"}
    star_slopes = credit.lasso.coefficients[credit.lasso.star]
    assert [credit.columns[index] for index in np.flatnonzero(star_slopes)] == ric_columns
    excess_scores = build_scene(credit, "sizes").blocks[1].series[0].columns[1]
    assert excess_scores[5] == 0 < max(excess_scores[[4, 6]]) < 0.5


def test_fields_become_options():
    preview = build_preview(Source("a.csv", b"y,a,b\n1,2,9\n2,1,4\n7,5,5\n"))
    fields = [("drop", compute_column_id(name)) for name in ("b", "y", "unknown")]
    fields += [("sigma", " 2.5"), ("missing", "-999; ?;"), ("delimiter", " "), ("header_row", "0")]
    form = Form.parse(urlencode([*fields, ("keep_rows", "3"), ("keep_rows", "²"), ("sheet", "")]))
    assert dict(form.parse_analysis_options(preview, "y")) == {
        "response": "y",
        "drop": ("b",),
        "sigma": 2.5,
    }
    assert dict(form.parse_read_options()) == {
        "missing": ("-999", "?"),
        "delimiter": " ",
        "header_row": 0,
        "keep_rows": (3,),
    }


@pytest.mark.parametrize("option", ["sigma", "original_p", "header_row"])
@pytest.mark.parametrize("raw", ["1,5", "nan", "x", "9" * 5000])
def test_invalid_number_names_its_field(option, raw):
    form, preview = Form({option: [raw]}), build_preview(Source("a.csv", b"y,a\n1,2\n2,1\n7,5\n"))
    with pytest.raises(DataError) as raised:
        form.parse_read_options(), form.parse_analysis_options(preview, "y")
    assert raised.value.option == option


def test_preview_marks_what_is_skipped_and_escapes_the_cells():
    rows = [
        f"{index},{index * index % 7},{index % 5 * 1.5},<b>{index % 2}" for index in range(1, 21)
    ]
    content = "\n".join(["<i>Survey", "id,y,x,<u>", *rows]).encode()
    state = FormState(Form({}), preview=build_preview(Source("a.csv", content)))
    html = render_form_message(state, PageContext("your_data", "en"), None).parts_html
    assert not re.search("<[biu]>", html)
    assert all(part in html for part in ("Header: row 2", "Row 1: above the table", "&lt;b&gt;1"))
    assert 'name="keep_rows" value="1"' in html
    assert f'name="keep" value="{compute_column_id("id")}"' in html


@pytest.mark.parametrize("lang", LANGUAGES)
def test_page_renders_without_markdown(lang):
    assert not re.search(r"\$|\*\*", render_data_page(PageContext("your_data", lang)))
