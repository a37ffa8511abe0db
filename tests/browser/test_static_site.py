"""The exported site, against the frames that Python renders for the same links."""

import csv
import functools
import html
import http.server
import io
import json
import random
import re
import shutil
import threading
from base64 import b64decode
from urllib.parse import parse_qsl

import numpy as np
import pytest
from playwright.sync_api import expect
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from risklab.lessons import PAGES, load_lesson, load_lessons
from risklab.model.link import parse_link
from risklab.rendering.frame import render_frame
from risklab.rendering.messages import FrameRequest
from risklab.rendering.serialization import encode_json
from risklab.text import Text
from tests.support.browsers import EXPLORER_READY, find_slider, press_slider, read_query
from tests.support.scenes import run_studies

pytestmark = pytest.mark.slow
NEAREST = Text()("static.nearest")
FETCH_FRAMES = """async (requests) => {
  const source = (window.source ??= risklab.createFrameSource());
  return JSON.stringify(await Promise.all(requests.map((request) => source.fetchFrame(request))));
}"""


def decode_array(spec):
    """Decode Plotly's binary arrays, in which a NaN has more than one bit pattern."""
    if "bdata" not in spec:
        return spec
    values = np.frombuffer(b64decode(spec["bdata"]), "<f4").reshape(
        json.loads(f"[{spec['shape']}]")
    )
    return np.where(np.isnan(values), None, values).tolist()


def fetch_frames(page, requests):
    return json.loads(page.evaluate(FETCH_FRAMES, requests), object_hook=decode_array)


def render_expected(page, view, query, csvName=None):
    link = parse_link(load_lesson(page), query | {"view": view})
    request = FrameRequest(link, has_webgl=query.get("webgl") != "false", csv_name=csvName)
    return json.loads(encode_json(render_frame(request, run_studies)), object_hook=decode_array)


def read_readout(view, **values):
    query = {key: str(value) for key, value in values.items()}
    markup = render_expected("coordinate_risk", view, query)["readout_html"]
    return html.unescape(re.sub("<.*?>", "", markup))


def assert_equal_csv(actual, expected):
    for rows in zip(*(csv.reader(io.StringIO(text)) for text in (actual, expected)), strict=True):
        for cell, expected_cell in zip(*rows, strict=True):
            if cell != expected_cell:
                assert float(cell) == pytest.approx(float(expected_cell), rel=1e-6, abs=2e-38)


@pytest.fixture
def open_lesson(open_page, small_site):
    url = (small_site / "coordinate-risk.html").as_uri()
    return lambda search="", **options: open_page(f"{url}?{search}", **options)


def test_frames_equal_the_servers_in_every_view(open_page, exported_site):
    page, rng = open_page((exported_site / "index.html").as_uri()), random.Random(0)
    for lesson in load_lessons():
        for view in lesson.views:
            request = {"page": lesson.name, "view": view.name, "query": {}}
            (default_frame,) = fetch_frames(page, [request])
            available = default_frame["available"]
            assert max(map(len, available.values())) > 1, request
            # A study at other settings would take too long to run again.
            has_studies = view.list_studies(view.settings_type.resolve({}))
            # The first value on an axis is its default, which a link omits.
            query = {} if has_studies else {key: rng.choice(v[1:]) for key, v in available.items()}
            modes = ({}, {"guess": "true"})
            requests = [request | {"query": query | mode} for mode in modes]
            requests[0]["csvName"] = default_frame["blocks"][-1]["name"]
            for each, frame in zip(requests, fetch_frames(page, requests), strict=True):
                expected = render_expected(**each)
                assert_equal_csv(frame["csv"] or "", expected.pop("csv") or "")
                del expected["choices"]
                assert {key: frame[key] for key in expected} == expected, each
        page.evaluate("delete window.source")


def test_every_link_opens_at_its_exact_settings(open_page, exported_site):
    documents = "".join(path.read_text("utf-8") for path in exported_site.glob("*.html"))
    hrefs = set(re.findall(r'href="([^"#?:]+)[^":]*"', documents))
    assert all((exported_site / href).is_file() for href in hrefs)
    found = set(re.findall(r'data-page="(\w+)" data-query="([^"]*)"', documents))
    page = open_page((exported_site / "index.html").as_uri())
    assert len(found) > 200
    for lesson in load_lessons():
        queries = [dict(parse_qsl(html.unescape(q))) for name, q in found if name == lesson.name]
        links = [parse_link(lesson, query) for query in queries]
        # As written, as the address bar has it, and as Share gives it.
        queries += [link.format_query(with_defaults=flag) for flag in (0, 1) for link in links]
        requests = [
            {"page": lesson.name, "view": link.view.name, "query": query, "isLink": True}
            for link, query in zip(links * 3, queries, strict=True)
        ]
        for link, frame in zip(links * 3, fetch_frames(page, requests), strict=True):
            assert frame["values"] == link.settings.to_dict()
            assert NEAREST not in frame["notices_html"], frame["link"]


def test_site_has_every_page_within_its_size(exported_site):
    assert all((exported_site / f"{page.replace('_', '-')}.html").is_file() for page in PAGES)
    assert sum(path.stat().st_size for path in exported_site.rglob("*")) < 60e6


@pytest.mark.parametrize(
    ("view", "query"),
    [
        ("slices", {"penalty": "ric", "pin.penalty": "30", "pin.w": "6"}),
        ("parts", {"penalty": "20", "pin.penalty": "2"}),
        ("parts", {"pin.penalty": "20"}),
        ("integral", {"w": "6", "pin.w": "0"}),
        ("simulated", {"noise": "rademacher", "pin.noise": "gaussian"}),
        ("slices", {"pin.penalty": "2"}),
    ],
)
def test_pin_draws_what_the_server_draws(open_lesson, view, query):
    request = {"page": "coordinate_risk", "view": view, "query": query}
    request["csvName"] = render_expected(**request)["blocks"][0]["name"]
    (frame,), expected = fetch_frames(open_lesson(), [request]), render_expected(**request)
    assert (frame["readout_html"], frame["link"]) == (expected["readout_html"], expected["link"])
    assert_equal_csv(frame["csv"], expected["csv"])
    for block, expected_block in zip(frame["blocks"], expected["blocks"], strict=True):
        assert (block["key"], block["layout"]) == (expected_block["key"], expected_block["layout"])
        # The last trace has the labels, which only the server moves clear of the pinned curves.
        for trace, other in zip(block["data"][:-1], expected_block["data"][:-1], strict=True):
            assert (trace.get("line"), trace.get("marker")) == (
                other.get("line"),
                other.get("marker"),
            )
            for letter in "xy":
                assert trace[letter] == pytest.approx(other[letter])


def test_readout_belongs_to_the_value_shown_during_a_drag(open_lesson):
    page = open_lesson()
    for fraction in (0.13, 0.52, 1):
        press_slider(page, "penalty", fraction)
        page.wait_for_selector(EXPLORER_READY)
        shown = page.inner_text("output[data-label-of=penalty]")
        assert float(shown) == pytest.approx(30 * fraction, abs=0.6)
        assert page.text_content(".readout") == read_readout("slices", penalty=shown)
        page.mouse.up()
        expect(find_slider(page, "penalty")).to_have_value(shown)
    page.keyboard.press("ArrowLeft")
    page.wait_for_url(re.compile("penalty=29"))
    page.click("[data-action=reset]")
    expect(page.locator("output[data-label-of=penalty]")).to_have_text("2")


def test_other_controls_show_their_fixed_values(open_lesson):
    page = open_lesson()
    page.click(".advanced summary")
    expect(find_slider(page, "n")).to_be_hidden()
    expect(page.locator(".fixed output[data-label-of=n]")).to_have_text("1,000")


@pytest.mark.parametrize("search", ["penalty=6.01", "penalty=6&n=77", "penalty=6&w=abc"])
def test_link_without_a_frame_opens_the_nearest_and_says_so(open_lesson, search):
    page = open_lesson(search)
    expect(page.locator("[data-part=notices]")).to_have_text(NEAREST)
    assert page.text_content(".readout") == read_readout("slices", penalty=6)
    page.click("[data-preset=aic]")
    expect(page.locator("[data-part=notices]")).to_be_empty()


def test_guess_steps_downloads_and_share(open_lesson):
    page = open_lesson()
    page.click("[data-action=guess]")
    expect(page.locator(".readout")).to_have_text(read_readout("slices", guess="true"))
    page.click("[data-action=guess]")
    expect(page.locator(".readout")).to_have_text(read_readout("slices"))
    for suffix, start in {"csv": "\ufeffseries,".encode(), "svg": b"<svg", "png": b"\x89"}.items():
        with page.expect_download() as download:
            page.click(f".figure-footer >> text={suffix}")
        assert download.value.path().read_bytes().startswith(start)
    page.click("[data-tab=integral]")
    page.click("button[data-step='2']")
    expect(page.locator(".stepper .chosen .sides")).to_contain_text("=")
    page.click("[popovertarget=share]")
    expect(page.locator(".share-link")).to_contain_text(re.compile("view=integral&.*step=2"))
    expect(page.locator(".qr")).to_be_visible()


def test_surface_becomes_contours_without_webgl(open_lesson):
    assert open_lesson("view=surface").locator(".contourlayer .contour").count() == 1


def test_released_file_opens_live_under_a_prefix_with_only_its_own_frames(open_page, small_site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=small_site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root, urls = f"http://127.0.0.1:{server.server_port}/my%20course%20%231/", []
        page = open_page(
            root + "coordinate-risk.parts.html?penalty=6",
            before=lambda page: page.on("request", lambda request: urls.append(request.url)),
        )
        assert read_query(page) == {"view": "parts", "penalty": "6", "lang": "en"}
        page.click("#menu >> text=Glossary")
        page.wait_for_selector(".glossary")
        server.shutdown()
    assert all(url.startswith(root) for url in urls)
    frame_files = {url.rpartition("/")[2] for url in urls if "/frames/" in url}
    assert frame_files == {"coordinate_risk.js", "coordinate_risk.parts.js"}


def test_missing_frames_are_reported(open_page, small_site, tmp_path):
    shutil.copytree(small_site, tmp_path / "copy", ignore=shutil.ignore_patterns("frames"))
    page = open_page((tmp_path / "copy/coordinate-risk.html").as_uri(), ready=".offline")
    expect(page.locator(".offline-notice")).to_contain_text("whole exported directory")


def test_firefox_drags_pins_and_reopens_from_disk(firefox, small_site):
    def wait_for_readout(expected):
        readout = firefox.find_element("css selector", f"{EXPLORER_READY} .readout")
        WebDriverWait(firefox, 30).until(lambda _: readout.get_property("textContent") == expected)

    firefox.get((small_site / "coordinate-risk.slices.html").as_uri())
    wait_for_readout(read_readout("slices"))
    firefox.find_element("css selector", "[data-action=pin]").click()
    slider = firefox.find_element("css selector", "input[name=penalty]")
    ActionChains(firefox).click_and_hold(slider).move_by_offset(300, 0).release().perform()
    pinned_readout = read_readout("slices", penalty=30, **{"pin.penalty": 2})
    wait_for_readout(pinned_readout)
    WebDriverWait(firefox, 30).until(lambda _: "penalty=30" in firefox.current_url)
    firefox.refresh()
    wait_for_readout(pinned_readout)
    assert firefox.find_elements("css selector", ".scatterlayer .js-line")
    firefox.find_element("css selector", "input[name=penalty]").send_keys(Keys.ARROW_LEFT)
    WebDriverWait(firefox, 30).until(lambda _: "penalty=29" in firefox.current_url)
