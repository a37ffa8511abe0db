"""The menu, language, theme and Share, on a desktop and on a phone."""

import re
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from risklab.frontend import DIRECTORY
from tests.support.browsers import EXPLORER_READY, find_slider, read_query, swipe

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def test_language_theme_and_view_survive_navigation(open_page):
    page = open_page("coordinate-risk?penalty=7&view=parts", locale="ko-KR", needs_streamlit=True)
    expect(page.locator(".readout")).to_contain_text(re.compile("[가-힣]"))
    page.get_by_role("link", name="English").click()
    expect(page.locator(".readout")).not_to_contain_text(re.compile("[가-힣]"))
    assert read_query(page) == {"view": "parts", "penalty": "7", "lang": "en"}
    page.locator("[data-action=theme]").click()
    find_slider(page, "penalty").press("ArrowRight")
    page.wait_for_selector(EXPLORER_READY)
    page.locator("#menu [data-page=worst_case]").click()
    page.wait_for_selector(".explorer[data-page=worst_case][data-pending=false]")
    expect(page).to_have_url(re.compile(r"/worst-case\?lang=en$"))
    page.go_back()
    expect(find_slider(page, "penalty")).to_have_attribute("aria-valuetext", "7.05")
    page.go_forward()
    page.reload()
    page.wait_for_selector(EXPLORER_READY)
    assert page.evaluate("document.querySelector('.plot').layout.paper_bgcolor") == "#0e1117"


@pytest.mark.parametrize("projector", ["false", "true"])
def test_share_gives_every_setting_and_warns_about_localhost(open_page, server, projector):
    page = open_page(f"coordinate-risk?penalty=3&projector={projector}")
    page.get_by_role("button", name="Share").click()
    link = f"{server.url}/coordinate-risk?view=slices&penalty=3&w=2&p=100&n=1000&lang=en"
    expect(page.locator(".share-link")).to_have_text(link)
    expect(page.locator(".share-local")).to_be_visible()
    expect(page.locator(".qr")).to_be_in_viewport(ratio=1)
    expect(page.locator(".share-link")).to_be_in_viewport(ratio=1)
    data_url = page.locator(".qr").evaluate("canvas => canvas.toDataURL()")
    modules = np.asarray(Image.open(urlopen(data_url)).getchannel("A"))[4:-4, 4:-4] > 0
    source = (DIRECTORY / "scripts/qr-code.js").read_text("utf-8").replace("export ", "")
    assert modules.tolist() == page.evaluate(
        f"url => {{ {source}; return encodeQrCode(url) }}", link
    )


def test_copy_works_over_plain_http(open_page, server):
    page = open_page(server.url.replace("127.0.0.1", "classroom.test"))
    assert not page.evaluate("isSecureContext")
    page.get_by_role("button", name="Share").click()
    expect(page.locator(".share-local")).to_be_hidden()
    page.locator(".copyable:has(.share-link) button").click()
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("Control+V")
    expect(page.locator("body > textarea")).to_have_value(
        page.locator(".share-link").text_content()
    )


def test_phone_scrolls_from_a_slider_and_drags_sideways(open_page):
    page = open_page("", **PHONE)
    box = find_slider(page, "p").bounding_box()
    x, y = box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2
    swipe(page, (x, y), (x + 2, y - 150))
    page.wait_for_function("scrollY > 50")
    page.wait_for_timeout(700)
    assert "p" not in read_query(page)
    expect(find_slider(page, "p")).to_have_attribute("aria-valuetext", "100")

    page.evaluate("scrollTo(0, 100)")
    box = find_slider(page, "p").bounding_box()
    y = box["y"] + box["height"] / 2
    swipe(page, (box["x"] + 0.25 * box["width"], y), (box["x"] + 0.6 * box["width"], y))
    expect(page).to_have_url(re.compile(r"\?p=\d{4}"))
    plot, controls = (page.locator(name).bounding_box() for name in (".plot", ".controls"))
    assert plot["y"] + plot["height"] <= controls["y"]


def test_phone_menu_has_large_rows_and_closes(open_page):
    page = open_page("", **PHONE)
    page.get_by_role("button", name="Menu").tap()
    row = page.locator("#menu [data-page=selection]")
    assert row.bounding_box()["height"] >= 44
    row.tap()
    page.wait_for_selector(".explorer[data-page=selection][data-pending=false]")
    expect(page.locator("#menu")).to_be_hidden()
