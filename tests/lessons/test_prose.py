"""Every lesson's tasks, proofs, links and glossary terms. Select one lesson with `-k NAME`."""

import re

import pytest

from risklab.figures import Table
from risklab.lessons import LESSON_PAGES, load_lesson
from risklab.rendering.context import PageContext
from risklab.rendering.course import find_proof, index_statements, list_terms
from risklab.rendering.frame import render_frame
from risklab.rendering.messages import FrameRequest
from risklab.text import LANGUAGES, load_entries
from risklab.text.markup import render_prose
from tests.support.scenes import build_scene, find_links, open_link, run_studies

pytestmark = pytest.mark.parametrize("page", LESSON_PAGES)
NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def list_prose(page, lang):
    """Return each Markdown section, with the view that it belongs to."""
    entries = load_entries(lang, f"lessons.{page}")
    keys = [k for k in entries if re.fullmatch(r"intro|course|takeaway|.*\.(try|formula)", k)]
    return [(key.rpartition(".")[0] or None, entries[key]) for key in keys]


def read_displayed_numbers(page, query):
    """Return the numbers in a link's readout, notices, titles, tables, controls and proof."""
    frame = render_frame(FrameRequest(open_link(page, **query)), run_studies)
    scene = build_scene(page, **query)
    parts = [scene.readout, *scene.notices, *frame.labels.values()]
    parts += [step.sides for step in frame.steps if step]
    for block in scene.blocks:
        parts.append(block.title)
        parts += (
            [block.render_html()] if isinstance(block, Table) else [s.label for s in block.series]
        )
    return set(NUMBER.findall(" ".join(parts)))


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.slow
def test_prose_renders_and_its_links_open(page, lang):
    for view, markdown in list_prose(page, lang):
        html = render_prose(markdown, PageContext(page, lang, view_name=view))
        assert not re.search(r"\$|:::|\*\*", html)
        assert set(re.findall(r"\]\(#([^)]+)\)", markdown)) <= index_statements(lang).keys()
        for linked_page, query in find_links(markdown, page, view):
            if linked_page in LESSON_PAGES:
                open_link(linked_page, **query)


def test_languages_have_the_same_links_statements_and_answers(page):
    def summarise(lang):
        return [
            (
                sorted(map(str, find_links(markdown, page, view))),
                re.findall(r"^::: \w+ ?[\w-]*", markdown, re.MULTILINE),
                sorted(NUMBER.findall(" ".join(re.findall(r"\*\*(.+?)\*\*", markdown)))),
            )
            for view, markdown in list_prose(page, lang)
        ]

    assert summarise("ko") == summarise("en")


@pytest.mark.slow
def test_each_task_asks_and_its_answer_is_displayed_at_its_settings(page):
    text = load_lesson(page).get_text("en")
    for view in load_lesson(page).views:
        for task in re.split(r"^- ", text(f"{view.name}.try"), flags=re.MULTILINE)[1:]:
            question, _, answer = task.partition("\n  > ")
            assert "?" in re.sub(r"\]\([^)]*\)", "", question), task
            claimed = set(NUMBER.findall(" ".join(re.findall(r"\*\*(.+?)\*\*", answer))))
            assert claimed, f"the answer must quote a displayed number in bold: {task}"
            links = [(page, {"view": view.name}), *find_links(task, page, view.name)]
            displayed = set().union(*(read_displayed_numbers(*link) for link in links))
            assert claimed <= displayed, task


@pytest.mark.slow
@pytest.mark.parametrize("lang", LANGUAGES)
def test_each_live_proof_has_both_sides_of_its_steps(page, lang):
    text = load_lesson(page).get_text(lang)
    for view in load_lesson(page).views:
        step_count = len(re.findall(r"^\d+\. ", find_proof(text, view.name), re.MULTILINE))
        scene = build_scene(page, view.name, lang)
        assert len(scene.proof_steps) == step_count, view.name
        assert all(step.holds for step in scene.proof_steps if step), view.name
    proof_views = (
        re.findall(r"^::: proof (\w+)", text("course"), re.MULTILINE) if "course" in text else []
    )
    assert len(set(proof_views)) == len(proof_views)
    assert all(map(load_lesson(page).get_view, proof_views))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_terms_render_and_name_their_definitions(page, lang):
    for term in (term for term in list_terms(lang) if term.page == page):
        assert "$" not in render_prose(term.definition, PageContext(page, lang))
        assert not term.label or term.label in index_statements(lang), term.key
