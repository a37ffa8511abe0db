import re
from functools import partial

import pytest
import segno
from playwright.sync_api import expect

from risklab.cli import main
from risklab.export import course
from risklab.frontend import DIRECTORY
from risklab.lectures.parser import read_lecture
from tests.lectures.test_parser import RELEASED_LECTURE
from tests.support.pdfs import list_pdf_pages

pytestmark = pytest.mark.slow

STEP = ".step:not([inert])"
STEP_READY = f"{STEP}:is(:not([data-lesson]), :has(.explorer[data-pending=false]))"
LIST_OVERFLOWS = """step => [step, ...step.querySelectorAll(".step-text, .explorer, .tables")]
  .filter((box) => box.scrollHeight > box.clientHeight + 2 || box.scrollWidth > box.clientWidth + 2)
  .map((box) => box.className)"""


@pytest.fixture(scope="module")
def lecture_url(tmp_path_factory):
    """The released lecture, exported with only the lessons that it shows."""
    output_directory = tmp_path_factory.mktemp("lecture")
    pages = ("best_penalty", "coordinate_risk", "worst_case")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(course, "export_course", partial(course.export_course, pages=pages))
        assert main(["export", str(output_directory), "--lecture", str(RELEASED_LECTURE)]) == 0
    return (output_directory / "index.html").as_uri()


def press_key(page, key, expected_fragment):
    page.keyboard.press(key)
    expect(page).to_have_url(re.compile(f"#{expected_fragment}$"))
    page.wait_for_selector(STEP_READY)


def test_clicker_and_speaker_window_drive_an_exported_lecture(open_page, lecture_url):
    page = open_page(lecture_url, ready=STEP_READY)
    readout = page.locator(f"{STEP} .readout")
    expect(readout).to_contain_text("At p = 137 and Π = 9.84")
    expect(page.locator(".step[inert] .plot svg")).not_to_have_count(0)  # the next step is drawn

    page.locator(f"{STEP} input[name=p]").click(position={"x": 300, "y": 10})
    expect(readout).not_to_contain_text("137")
    dragged_text = readout.text_content()
    press_key(page, "ArrowLeft", "1")  # there is no earlier step, and the slider has the focus
    expect(readout).to_have_text(dragged_text)

    answer = page.get_by_text("It has a peak.")
    press_key(page, "ArrowRight", "2")
    expect(readout).to_contain_text("Guess first")
    expect(answer).to_be_hidden()
    expect(page.locator(f"{STEP} .formula")).to_be_hidden()
    press_key(page, "Space", "2-answer")
    expect(answer).to_be_visible()
    expect(page.locator(f"{STEP} .formula")).to_be_visible()
    press_key(page, "PageUp", "2")
    press_key(page, "ArrowUp", "1")
    expect(readout).to_contain_text("At p = 137 and Π = 9.84")

    with page.expect_popup() as popup:
        page.keyboard.press("n")
    notes = popup.value
    expect(notes.locator(".speaker-notes")).to_contain_text("Drag the penalty slowly.")
    expect(notes.get_by_role("timer")).not_to_have_text("0:00")
    notes.keyboard.press("PageDown")
    expect(notes.locator(".speaker-next")).to_have_text("reveal the answer")
    press_key(page, "PageDown", "2-answer")
    page.reload()
    expect(answer).to_be_visible()
    press_key(page, "ArrowDown", "3")
    expect(page.locator(f"{STEP} [data-step][aria-pressed=true]")).to_have_text("2")
    expect(notes.locator("h2")).to_have_text("A proof")

    page.keyboard.press("o")
    page.get_by_role("button", name="Homework").click()
    expect(page.locator(STEP)).to_contain_text("<b>Read</b>")

    page.wait_for_selector("html[data-handout=loaded]", state="attached")
    sheets = list_pdf_pages(page.pdf(format="A4"))
    printed = " ".join(word for _, words in sheets for word, _ in words)
    for expected in ("137", "It has a peak.", "The peak is", "The two cases give", "Homework"):
        assert expected in printed
    assert "Drag the penalty" not in printed
    assert all(right < width - 40 for width, words in sheets for _, right in words)


def test_shared_step_and_home_page_link_open_on_a_server(open_page, tmp_path):
    page = open_page("?p=137&guess=true", viewport={"width": 1024, "height": 768})
    page.get_by_role("button", name="Share").click()
    (tmp_path / "talk.md").write_text(page.locator(".step-snippet").text_content(), "utf-8")
    [step] = read_lecture(tmp_path / "talk.md").steps
    assert step.figure.page == "home"
    assert step.figure.query.items() >= {"p": "137", "guess": "true"}.items()

    page.keyboard.press("Escape")
    page.get_by_role("button", name="Reveal").click()
    page.locator(".lectures a").first.click()
    page.wait_for_selector(STEP_READY)
    # A proof with five controls, and a wide table.
    for fragment, size in (("14", (1024, 768)), ("16-answer", (1024, 768)), ("14", (1280, 720))):
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.evaluate("fragment => { location.hash = fragment }", fragment)
        expect(page.locator(".step-count")).to_contain_text(fragment[:2])
        assert page.wait_for_selector(STEP_READY).evaluate(LIST_OVERFLOWS) == []
    page.keyboard.press("q")
    expect(page.locator("#qr a")).to_contain_text("/lower-bound?view=selection&step=1&lang=en")
    expect(page.locator("#qr canvas")).to_be_visible()


def test_qr_code_equals_that_of_an_independent_encoder(open_page):
    page = open_page("file://" + str(DIRECTORY / "icon.svg"), ready="svg")
    source = (DIRECTORY / "scripts/qr-code.js").read_text("utf-8").replace("export ", "")
    encode = partial(page.evaluate, f"text => {{ {source}; return encodeQrCode(text) }}")
    # segno pads a shorter text with an extra zero byte, so each text fills its version.
    for version, length in ((5, 106), (9, 230), (13, 425)):
        text = ("https://example.edu/worst-case?view=curves&p=137" * 9)[:length]
        expected = segno.make_qr(text, "l", version, mask=2, boost_error=False).matrix
        assert encode(text) == [list(row) for row in expected]
    assert encode("a" * 426) is None
