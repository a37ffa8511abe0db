"""What every view of every lesson must satisfy. Select one lesson with `-k NAME`."""

import ast
import csv
import io
import re

import numpy as np
import pytest

from riskcore.simulation import Result
from risklab.figures import Plot, Table
from risklab.lessons import LESSON_PAGES, load_lesson
from risklab.model.controls import Number, Seed
from risklab.rendering.frame import render_frame
from risklab.rendering.messages import FrameRequest, Progress
from risklab.rendering.serialization import encode_json
from risklab.text import LANGUAGES
from tests.support.scenes import build_scene, open_link, run_studies

pytestmark = [
    pytest.mark.parametrize("page", LESSON_PAGES),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]
UNDEFINED_NUMBER = re.compile(r"\bnan\b|=\s—|\*\*—|<strong>—")


def list_plots(scene):
    return [block for block in scene.blocks if isinstance(block, Plot)] if scene else []


def list_numbers(scene):
    series = [series for plot in list_plots(scene) for series in plot.series]
    rows = [row for block in scene.blocks if isinstance(block, Table) for row in block.body]
    cells = [cell for row in rows for cell in row if not isinstance(cell, str | None)]
    return np.concatenate([*(column.ravel() for s in series for column in s.columns), cells])


def list_positions(slider):
    if slider.step is None:
        return slider.stops
    count = round((slider.high - slider.low) / slider.step)
    return [round(slider.low + index * slider.step, 10) for index in range(count + 1)]


def draw_settings(view, rng):
    """Draw each setting from its extremes and its interior, or leave it at its default."""
    chosen = {}
    for key, control in view.controls.items():
        is_slider = type(control) is Number
        options = list_positions(control) if is_slider and rng.random() < 0.5 else None
        options = options or control.list_extremes()
        if rng.random() < 0.7:
            chosen[key] = options[rng.integers(len(options))]
    return chosen


def build_without_results(page, view, chosen):
    settings = view.settings_type.resolve(chosen)
    results = [None] * len(view.list_studies(settings))
    return view.build(settings, load_lesson(page).get_text("en"), *results)


def assert_markers_are_visible(scene, description):
    for plot in list_plots(scene):
        for marker in (series for series in plot.series if series.is_marker):
            for axis, column in zip(plot.axes, marker.columns, strict=True):
                fractions = [axis.to_fraction(x) for x in column.ravel() if not np.isnan(x)]
                assert all(-0.01 <= x <= 1.01 for x in fractions), (description, axis, column)


@pytest.mark.slow
@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_view_is_complete(page, lang):
    text = load_lesson(page).get_text(lang)
    for view in load_lesson(page).views:
        assert all(f"{view.name}.{part}" in text for part in ("tab", "formula", "try"))
        assert all(f"param.{key}" in text for key in view.controls)
        scene = build_scene(page, view.name, lang)
        assert scene.readout
        assert len({block.name for block in scene.blocks}) == len(scene.blocks)
        for plot in list_plots(scene):
            assert plot.figure().data  # Plotly validates every property
        for guess in ("false", "true"):
            request = FrameRequest(open_link(page, view.name, **{"guess": guess}), lang)
            readout = render_frame(request, run_studies).readout_html
            assert readout.count("<strong>") == readout.count("</strong>")


@pytest.mark.slow
def test_csv_has_named_columns_and_series_and_no_blank_rows(page):
    for view in load_lesson(page).views:
        for block in build_scene(page, view.name).blocks:
            header, *rows = csv.reader(io.StringIO(block.csv()))
            assert rows and len(set(header)) == len(header), (view.name, header)
            if isinstance(block, Plot):
                assert all(row[0] and all(row[2:-1]) for row in rows), (view.name, block.name)


@pytest.mark.slow
def test_snippet_reproduces_displayed_numbers(page):
    """The first name that a snippet's last line assigns must be in a figure or a table."""
    for view in load_lesson(page).views:
        snippet, variables = view.format_snippet(view.settings_type.resolve({})), {}
        exec(snippet, variables)
        target = ast.parse(snippet).body[-1].targets[0]
        name = (target.elts[0] if isinstance(target, ast.Tuple) else target).id
        computed = np.ravel(variables[name])
        computed = computed[np.isfinite(computed)]
        displayed = np.unique(list_numbers(build_scene(page, view.name)))
        assert computed.size, view.name
        for value in computed:
            assert np.isclose(displayed, value, rtol=1e-8, atol=1e-300).any(), (view.name, value)


@pytest.mark.slow
def test_axes_seldom_change_during_a_drag(page):
    """A change of layout costs a full redraw, and makes the curves hard to follow."""
    for view in load_lesson(page).views:
        for key, slider in view.controls.items():
            if isinstance(slider, Number) and not isinstance(slider, Seed):
                positions = list_positions(slider)
                start = max(len(positions) // 2 - 8, 0)
                scenes = [
                    build_without_results(page, view, {key: position})
                    for position in positions[start : start + 16]
                ]
                axes = {tuple(plot.axes for plot in list_plots(scene)) for scene in scenes}
                assert len(axes) <= 6, (view.name, key)


@pytest.mark.slow
def test_random_settings_give_a_frame_with_visible_markers(page):
    rng = np.random.default_rng(7)
    for view in load_lesson(page).views:
        for _ in range(30):
            chosen = draw_settings(view, rng)
            assert_markers_are_visible(
                build_without_results(page, view, chosen), (view.name, chosen)
            )
            request = FrameRequest(open_link(page, view.name, **chosen))
            frame = render_frame(request, lambda studies: Progress([None] * len(studies)))
            assert encode_json(frame)
            assert not UNDEFINED_NUMBER.search(frame.readout_html), (view.name, chosen)
            assert frame.blocks or view.list_studies(request.link.settings)


@pytest.mark.slow
def test_extreme_settings_give_a_scene_from_the_first_chunk(page):
    """All low, all high, and the two alternations, which cross every neighbouring pair."""
    for view in load_lesson(page).views:
        for pattern in ((0, 0), (-1, -1), (0, -1), (-1, 0)):
            controls = enumerate(view.controls.items())
            chosen = {key: c.list_extremes()[pattern[index % 2]] for index, (key, c) in controls}
            settings = view.settings_type.resolve(chosen)
            results = [Result(s, s.run_chunk(0)) for s in view.list_studies(settings)]
            scene = view.build(settings, load_lesson(page).get_text("en"), *results)
            assert not UNDEFINED_NUMBER.search(scene.readout), (view.name, chosen)
            assert_markers_are_visible(scene, (view.name, chosen))
