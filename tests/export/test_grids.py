"""The settings at which frames are precomputed."""

import pytest

from risklab.export.grids import group_links, list_levels, list_live_keys, refine_grid
from risklab.lessons import load_lessons
from risklab.model import params
from risklab.model.controls import Number, Seed, format_link_value, get_presets, mark_advanced
from risklab.model.lesson import Lesson, View
from risklab.model.link import parse_link
from risklab.model.settings import Settings


class ExampleSettings(Settings):
    seed = params.SEED
    n = mark_advanced(params.N)
    penalty = params.PENALTY
    p = params.P
    w = params.W


VIEW = View("example", ExampleSettings, lambda settings, text: None, code="")


def group_queries(*queries):
    return group_links(VIEW, [parse_link(Lesson("home", (VIEW,)), query) for query in queries])


def test_live_controls_are_the_first_two_main_sliders():
    assert list_live_keys(VIEW) == ["penalty", "p"]


@pytest.mark.parametrize("lesson", load_lessons(), ids=lambda lesson: lesson.name)
def test_every_level_has_the_ends_and_presets_and_only_slider_positions(lesson):
    for view in lesson.views:
        assert list_live_keys(view), view.name
        for control in (view.controls[key] for key in list_live_keys(view)):
            names = {preset.name for preset in get_presets(control)}
            ends = () if isinstance(control, Seed) else control.list_extremes()
            first, *finer = list_levels(control)
            for level in (first, *finer):
                assert {*map(format_link_value, ends), *names} <= set(level)
            for value in {float(value) for level in finer for value in level if value not in first}:
                if control.step:
                    assert (value - control.low) / control.step == pytest.approx(
                        round((value - control.low) / control.step)
                    )
                else:
                    assert value in control.stops


def test_values_are_round_numbers():
    levels = list_levels(Number("tilt", -0.95, 0.95, default=0.0, step=0.05))
    assert {"-0.95", "-0.5", "0", "0.5", "0.95"} in map(set, levels)


def test_link_that_changes_only_live_controls_joins_the_default_grid():
    (grid,) = group_queries({"penalty": "3.33", "p": "137", "w": "2"})
    assert {"penalty": "3.33", "p": "137"} in grid.list_queries()


def test_links_with_equal_fixed_settings_share_a_grid_and_follow_presets():
    _, grid = group_queries({"w": "3", "penalty": "9.210340371976184"}, {"w": "3.0", "p": "7"})
    assert grid.fixed == {"w": "3"}
    assert grid.axes == {"penalty": ("ric", "2"), "p": ("100", "7")}


def test_pinned_settings_get_a_frame():
    _, grid = group_queries({"pin.w": "1", "pin.p": "9"})
    assert list(grid.list_queries()) == [{"w": "1", "penalty": "2", "p": "9"}]


@pytest.mark.parametrize("limit", [1, 40, 200, 600])
def test_refinement_keeps_required_values_within_the_limit(limit):
    (required,) = group_queries({"p": "137"})
    grid = refine_grid(VIEW, required, lambda g: g.count_points() <= limit, is_balanced=True)
    assert limit / 2 <= grid.count_points() <= max(limit, required.count_points())
    assert all(set(values) <= set(grid.axes[key]) for key, values in required.axes.items())
    assert len(grid.axes["penalty"]) > len(grid.axes["p"])
