import re
from functools import cache

import pytest

from risklab.lectures import SHIPPED_LECTURES, get_shipped_path
from risklab.lectures.parser import read_lecture
from risklab.lessons import exhibit, get_page_text
from risklab.text import LANGUAGES

NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def list_bold_numbers(step):
    tokens = [*step.body, *step.answer, *step.notes]
    source = " ".join(token.content for token in tokens).replace("&#8288;", "")
    return re.findall(r"\*\*(.+?)\*\*", source)


@cache
def list_shown_numbers(page, query_items):
    settings = {key: value for key, value in query_items if key not in ("guess", "step")}
    scene = exhibit(page, **settings)
    tables = [block.render_html() for block in scene.blocks if hasattr(block, "render_html")]
    return NUMBER.findall(" ".join([scene.readout, *tables]))


@pytest.mark.slow
@pytest.mark.parametrize("name", SHIPPED_LECTURES)
def test_every_bold_number_is_shown_by_a_link_of_its_step(name):
    missing, checked_count = [], 0
    for step in read_lecture(get_shipped_path(name, "en")).steps:
        for number in list_bold_numbers(step):
            checked_count += 1
            queries = [
                (link.page, tuple(link.query.items())) for link in step.links if link.is_view
            ]
            if not any(number in list_shown_numbers(*query) for query in queries):
                missing.append((step.title[0].content, number))
    assert checked_count > 20
    assert not missing


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "view", "settings", "expected"),
    [
        ("selection", "proof", {"rho": 0.5}, [1, 3, 4, 5]),
        ("worst-case", "upper_bound", {"penalty": 0}, [6]),
        ("best-penalty", "upper_bound", {"penalty": "aic"}, [4, 5]),
        ("lasso-slow-rate", "proof", {"lam": 0.15}, [4]),
    ],
)
def test_notes_name_the_proof_steps_that_fail(page, view, settings, expected):
    steps = exhibit(page, view, **settings).proof_steps
    assert [index for index, step in enumerate(steps, 1) if step and not step.holds] == expected


@pytest.mark.parametrize("name", SHIPPED_LECTURES)
def test_languages_have_the_same_links_and_numbers(name):
    english, korean = (read_lecture(get_shipped_path(name, lang), lang) for lang in LANGUAGES)
    for original, translation in zip(english.steps, korean.steps, strict=True):
        assert translation.links == original.links
        assert sorted(list_bold_numbers(translation)) == sorted(list_bold_numbers(original))


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", SHIPPED_LECTURES)
def test_notes_schedule_75_minutes_and_home_page_has_the_title(name, lang):
    lecture = read_lecture(get_shipped_path(name, lang), lang)
    starts, ends = zip(
        *(re.search(r"(\d+)–(\d+)", step.notes[1].content).groups() for step in lecture.steps),
        strict=True,
    )
    assert (*starts, "75") == ("0", *ends)
    assert get_page_text("home", lang)(f"lecture.{name}") == lecture.title
