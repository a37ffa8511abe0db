"""A link holds the whole view, and means the same thing in every release."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

from risklab.lessons import LESSON_PAGES, PAGES, load_lesson, parse_address
from risklab.model import params
from risklab.model.controls import Number, Preset, format_link_value, get_presets
from risklab.model.link import parse_link
from risklab.model.settings import Settings
from risklab.text import Text
from tests.support.scenes import open_link
from tests.support.servers import ROOT


def draw_query(view, rng):
    query = {"view": view.name, "guess": rng.choice(["true", "false"])}
    for key, control in view.controls.items():
        options = [*control.list_extremes(), control.get_default(), *get_presets(control)]
        value = options[rng.integers(len(options))]
        if rng.random() < 0.8:
            query[key] = value.name if isinstance(value, Preset) else format_link_value(value)
        if rng.random() < 0.3:
            query[f"pin.{key}"] = format_link_value(control.list_extremes()[0])
    return query


@pytest.mark.parametrize("page", LESSON_PAGES)
def test_every_form_of_a_link_reopens_the_same_settings(page):
    lesson, rng = load_lesson(page), np.random.default_rng(0)
    for view in lesson.views * 10:
        link = parse_link(lesson, draw_query(view, rng))
        choices = link.format_choices() | {"view": view.name}
        for query in (link.format_query(), link.format_query(with_defaults=True), choices):
            reopened = parse_link(lesson, query)
            assert not reopened.rejected
            assert (reopened.view, reopened.pinned) == (view, link.pinned)
            assert reopened.is_guessing == link.is_guessing
            assert reopened.settings.to_dict() == link.settings.to_dict(), query


def test_released_views_and_defaults_are_unchanged():
    """Links omit defaults, so the entries of this file must never be edited."""
    released = json.loads((Path(__file__).parent / "released_links.json").read_text())
    first_views = {}
    for address, expected in released.items():
        page, view = address.split("?view=")
        first_views.setdefault(page, view)
        defaults = {key: c.get_default() for key, c in open_link(page, view).view.controls.items()}
        actual = {
            key: value.name if isinstance(value, Preset) else format_link_value(value)
            for key, value in defaults.items()
        }
        assert actual.items() >= expected.items(), address
    assert first_views == {page: open_link(page).view.name for page in first_views}


@pytest.mark.parametrize(
    "invalid", ["abc", "", "nan", "inf", "-1", "1e999", "2.5", "`![](x)`", "9" * 5000]
)
def test_invalid_value_gives_a_notice_and_the_default(invalid):
    link = parse_link(load_lesson("best_penalty"), {"p": invalid, "penalty": "3"})
    assert (link.settings.p, link.settings.penalty) == (100, 3)
    [(control, raw)] = link.rejected
    notice = control.format_rejection(raw, Text())
    assert "a whole number from 2 to 1,000,000" in notice
    assert notice.count("`") == 2 and len(notice) < 200


@pytest.mark.parametrize(
    ("penalty", "expected"), [(params.get_best_penalty(10), 8.4513839), (4.76, 4.76)]
)
def test_number_that_equals_a_preset_follows_it(penalty, expected):
    choices = open_link("best-penalty", p=10, penalty=penalty).format_choices()
    moved = open_link("best-penalty", **choices | {"p": "100"})
    assert moved.settings.penalty == pytest.approx(expected)


def test_settings_reject_a_control_under_another_key():
    with pytest.raises(TypeError, match="holds the control for 'p'"):
        type("WrongSettings", (Settings,), {"n": params.P})


def test_snapping_control_reports_the_value_in_use():
    assert Number("t", 0.0, 4.0, default=2.0, step=0.25, snaps_to_step=True).parse("1.88") == 2


def test_every_link_in_the_docs_opens_as_written():
    pattern = r"http://localhost:8501/[^\s)`>]*"
    for path in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for url in map(urlsplit, re.findall(pattern, path.read_text("utf-8"))):
            page, query = parse_address(url.path), dict(parse_qsl(url.query))
            assert page in PAGES, url
            if page in LESSON_PAGES:
                open_link(
                    page, **{k: v for k, v in query.items() if k not in ("lang", "projector")}
                )
