"""Finding the browsers, and working the explorer as a visitor does."""

import os
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest

SOFTWARE_WEBGL = ("--use-angle=swiftshader", "--enable-unsafe-swiftshader")
EXPLORER_READY = ".explorer[data-pending=false]"
# The headless shell opens a window in a fraction of the time.
CHROMIUM_NAMES = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)


def require_program(*names):
    """Return the path of the first name on PATH. Without one, skip the test, or in CI fail it."""
    report = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return next(filter(None, map(shutil.which, names)), None) or report(f"no {names[0]} on PATH")


def read_query(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def find_slider(page, key):
    return page.locator(f"input[type=range][name={key}]")


def press_slider(page, key, fraction):
    """Press the mouse on the slider's thumb and move it to `fraction`, without releasing it."""
    slider = find_slider(page, key)
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    start = slider.evaluate("input => (input.value - input.min) / (input.max - input.min)")
    left, width, middle = box["x"] + 8, box["width"] - 16, box["y"] + box["height"] / 2
    page.mouse.move(left + start * width, middle)
    page.mouse.down()
    page.mouse.move(left + fraction * width, middle, steps=8)


def swipe(page, start, end):
    """Move one finger from `start` to `end`, each (x, y), in Chromium."""
    session = page.context.new_cdp_session(page)
    for index in range(9):
        x, y = (a + (b - a) * index / 8 for a, b in zip(start, end, strict=True))
        event = {"type": "touchMove" if index else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", event)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
