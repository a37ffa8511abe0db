"""The exercises page in a real browser."""

import csv
import json
import re

import pytest
from playwright.sync_api import expect

from risklab.exercises import QUESTIONS, make_sheet
from risklab.export.course import export_course
from risklab.text import Text
from risklab.text.markup import render_sentence
from tests.support.browsers import EXPLORER_READY

pytestmark = pytest.mark.slow
READY = ".answer-form:not(.outdated) fieldset"
SHEET_ROUTE = "**/exercises/sheet?*"
FETCH_OFFLINE_GRADES = """async (answers) => {
  return (await risklab.page.content.source.fetchSheet({ seed: "7", view: "", answers })).grades;
}"""


def get_key(name, seed):
    return QUESTIONS[name].make_exercise(seed).problem.parts[0].key


def list_probes(part):
    """Return at least five answers, which reach the part's rules."""
    if not part.is_numeric:
        return [part.key, part.key[::-1].lower(), *part.options, "Z"]
    return [str(sum(rule.interval) / 2) for rule in part.rules if rule.interval] + ["-99"] * 5


def get_field(page):
    return page.locator(".answer-form input").first


def get_feedback(page):
    return page.locator(".feedback").first


def submit_answer(page, typed):
    get_field(page).fill(typed)
    page.locator(".exercise-actions .primary").click()


def enter_seed(page, typed):
    page.locator("[name=seed]").fill(typed)
    page.keyboard.press("Enter")


def test_answers_survive_navigation_language_and_a_new_browser(open_page):
    page = open_page("exercises?view=partial&lang=en", ready=READY)
    enter_seed(page, "a123 4567")
    expect(page).to_have_url(re.compile("seed=A1234567"))
    page.wait_for_selector(READY)
    expect(page.locator(".solution")).to_be_hidden()
    key = get_key("partial", "A1234567")
    get_field(page).fill(key)  # not submitted
    page.locator(".see-it").click()
    page.wait_for_selector(EXPLORER_READY)
    page.go_back()
    expect(get_feedback(page)).to_contain_text("Correct")
    expect(page.locator("[name=seed]")).to_have_value("A1234567")
    expect(page.locator("[data-open=partial]")).to_have_text("5 ✓")
    expect(page.locator(".solution")).to_be_visible()
    page.get_by_text("한국어").click()
    expect(get_feedback(page)).to_contain_text("정답입니다")

    # The storage state has localStorage but not sessionStorage, as after closing the browser.
    page = open_page("exercises?lang=en", ready=READY, storage_state=page.context.storage_state())
    expect(get_field(page)).to_have_value(key)
    enter_seed(page, "7")
    expect(get_field(page)).to_have_value("")
    submit_answer(page, "1")
    page.locator(".clear summary").click()
    page.locator("[data-action=clear-sheet]").click()
    expect(get_field(page)).to_have_value("")
    enter_seed(page, "A1234567")
    expect(get_field(page)).to_have_value(key)
    page.locator(".clear summary").click()
    page.locator("[data-action=clear-all]").click()
    expect(page).to_have_url(re.compile("seed=0"))
    assert not re.search("A1234567|sheet:", page.evaluate("JSON.stringify(localStorage)"))


def test_typing_survives_a_pending_seed_an_invalid_seed_and_a_lost_connection(open_page):
    page = open_page("exercises?lang=en", ready=READY)
    pending_routes, key = [], get_key("threshold", "202612345")
    page.route(SHEET_ROUTE, lambda route: pending_routes.append(route))
    page.locator("[name=seed]").fill("2026-12345")
    with page.expect_request(SHEET_ROUTE):
        get_field(page).click()
    page.keyboard.type(key[:3])
    page.unroute(SHEET_ROUTE)  # lets the pending request continue
    page.wait_for_selector(READY)
    page.keyboard.type(key[3:] + "\n")
    expect(get_field(page)).to_have_value(key)
    expect(get_feedback(page)).to_contain_text("Correct")
    assert pending_routes

    enter_seed(page, "1.5")
    expect(page.locator("[data-notice=seed]")).to_be_visible()
    expect(page.locator(".sheet")).to_be_hidden()
    enter_seed(page, "0")
    page.wait_for_selector(READY)
    expect(get_field(page)).to_have_value("")

    page.context.set_offline(True)
    submit_answer(page, get_key("threshold", "0"))
    expect(page.locator("[data-notice=connection]")).to_be_visible()
    page.context.set_offline(False)
    expect(get_feedback(page)).to_contain_text("Correct")
    expect(page.locator("[data-notice=connection]")).to_be_hidden()


def test_released_answers_load_and_download_as_text(open_page):
    key = get_key("threshold", "42")
    typed = {"threshold": key, "dropped": "1/2", "null_risk": "3/8", "partial": "=1+1"}
    typed |= {"inflation": '<b>"x",</b>', "best_for": "Mar 3"}
    saved = {"visit": "5f0c", "restored": False, "answers": {"42": typed, "7": {"bic": "3"}}}
    script = f"sessionStorage.setItem('risklab-answers', {json.dumps(json.dumps(saved))})"
    page = open_page(
        "exercises?seed=42&view=summary&lang=en",
        ready="[data-status=correct]",
        before=lambda page: page.add_init_script(script),
    )
    expect(page.locator(".exercise-summary h2")).to_have_text(f"1 of {len(QUESTIONS)} correct")
    with page.expect_download() as download:
        page.locator("[data-action=download]").click()
    assert download.value.suggested_filename == "risklab-answers-42.csv"
    header, *rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert header == ["Seed", "Question", "Your answer", "Result"]
    assert rows[0] == ["42", "1. RIC as a threshold", key, "✓ correct"]
    expected = [key, "'1/2", "'3/8", "'=1+1", '<b>"x",</b>', "'Mar 3"]
    assert [row[2] for row in rows if row[2]] == expected
    enter_seed(page, "7")
    expect(page.locator("tr[data-field=bic] td").first).to_have_text("3")


def test_offline_sheet_grades_as_python_does(open_page, tmp_path):
    export_course(tmp_path, pages=["exercises"])
    url = (tmp_path / "exercises.html").as_uri()
    page = open_page(f"{url}?seed=a12345-67&view=order_chernoff", ready=READY)
    expect(page.locator(".offline-sheets")).to_contain_text("20 sheets")
    expect(page.locator(".solution")).to_be_hidden()
    for letter in get_key("order_chernoff", "7"):  # 67 mod 20
        page.locator(f"[data-letter={letter}]").click()
    page.locator(".exercise-actions .primary").click()
    expect(get_feedback(page)).to_contain_text("Correct")
    expect(page.locator(".solution")).to_be_visible()

    parts = {name: part for each in make_sheet("7") for name, part in each.fields.items()}
    for index in range(5):
        answers = {name: list_probes(part)[index] for name, part in parts.items()}
        grades = page.evaluate(FETCH_OFFLINE_GRADES, answers)
        for name, typed in answers.items():
            verdict, feedback = parts[name].grade_answer(typed, Text("en", "exercises"))
            assert grades[name]["verdict"] == verdict
            assert render_sentence(feedback).startswith(grades[name]["feedback_html"])
