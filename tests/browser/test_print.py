"""A printed lesson has all of its text and every view, from both hosts."""

import base64
import re
import unicodedata

import pytest
from selenium.webdriver.common.print_page_options import PrintOptions

from risklab.lessons import load_lesson
from tests.support.browsers import EXPLORER_READY
from tests.support.pdfs import list_pdf_pages
from tests.support.scenes import build_scene

pytestmark = pytest.mark.slow
MIN_MARGIN_POINTS = 30
READ_PROSE = """return [...document.querySelectorAll(".reading :is(p, li, h2)")]
  .flatMap((element) => [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE))
  .flatMap((node) => node.data.match(/[A-Za-z][A-Za-z ,]{25,}/g) ?? [])"""


def keep_alphanumerics(text):
    return re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFKC", text))


def assert_whole_lesson(pdf, sentences, *, has_digits=True):
    pages = list_pdf_pages(pdf)
    assert all(words for _, words in pages)
    assert all(right < width - MIN_MARGIN_POINTS for width, words in pages for _, right in words)
    printed = keep_alphanumerics("".join(word for _, words in pages for word, _ in words))
    assert "Projector" not in printed and "Share" not in printed and "notready" not in printed
    # Poppler may move a formula's scripts into the middle of a sentence.
    missing = [text for text in sentences if keep_alphanumerics(text) not in printed]
    assert len(sentences) > 40 and len(missing) < len(sentences) / 20, missing
    for index, view in enumerate(load_lesson("coordinate_risk").views):
        scene = build_scene("coordinate_risk", view.name, **({} if index else {"penalty": 6}))
        for number in re.findall(r"\*\*(.+?)\*\*", scene.readout) if has_digits else ():
            assert keep_alphanumerics(number) in printed, view.name
        for block in scene.blocks:
            assert keep_alphanumerics(block.axes[0].title) in printed, view.name
    assert ("Penalty6Signalsizew2" if has_digits else "Observationsn") in printed


@pytest.mark.parametrize(("host", "paper"), [("server", "Letter"), ("static", "A4")])
def test_lesson_prints_whole(open_page, request, host, paper):
    address = "coordinate-risk"
    if host == "static":
        address = (request.getfixturevalue("small_site") / "coordinate-risk.html").as_uri()
    page = open_page(f"{address}?penalty=6&guess=true", color_scheme="dark")
    assert_whole_lesson(page.pdf(format=paper), page.evaluate(f"() => {{ {READ_PROSE} }}"))
    assert page.locator(".printed, details.answer[open]").count() == 0


def test_lesson_prints_whole_in_firefox(firefox, small_site):
    firefox.get((small_site / "coordinate-risk.html").as_uri() + "?penalty=6")
    firefox.find_element("css selector", EXPLORER_READY)
    pdf = base64.b64decode(firefox.print_page(PrintOptions()))
    # Firefox draws the digits of some fonts without mapping them to characters.
    assert_whole_lesson(pdf, firefox.execute_script(READ_PROSE), has_digits=False)


def test_figure_that_cannot_be_loaded_is_reported(open_page):
    page = open_page("coordinate-risk")
    page.route("**/frame/*/parts?*", lambda route: route.abort())
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".printed-missing").count() == 1
    assert page.locator("[data-view=parts] .printed-missing").count() == 1
