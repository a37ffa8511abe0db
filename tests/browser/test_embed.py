"""Share's iframe snippet, pasted into another page."""

import pytest
from playwright.sync_api import expect

from tests.support.browsers import EXPLORER_READY

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("host", ["server", "static"])
def test_snippet_shows_one_live_view_and_nothing_else(open_page, request, tmp_path, host):
    address = "coordinate-risk"
    if host == "static":
        address = (request.getfixturevalue("small_site") / "coordinate-risk.html").as_uri()
    page = open_page(f"{address}?view=parts&penalty=6&projector=true")
    readout = page.inner_text(".readout")
    page.click("[popovertarget=share]")
    page.click(".share-embed summary")
    notes = tmp_path / "notes.html"
    notes.write_text(f"<body style='width: 900px'>{page.inner_text('.embed-snippet')}", "utf-8")

    page.goto(notes.as_uri())
    iframe = page.frames[1]
    iframe.wait_for_selector(EXPLORER_READY)
    assert iframe.inner_text(".readout") == readout
    for selector in ("#menu", "header", ".intro", ".tabs", ".reading", ".neighbours"):
        expect(iframe.locator(f".site {selector}")).to_be_hidden()
    assert iframe.evaluate("document.documentElement.scrollHeight <= innerHeight")
    iframe.click("[data-preset=ric]")
    expect(iframe.locator("output[data-label-of=penalty]")).to_have_text("9.21")
    iframe.wait_for_url("**penalty=9.21*embed=true")
    assert page.url == notes.as_uri()
