from functools import cache
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from selenium import webdriver

from tests.support.browsers import CHROMIUM_NAMES, EXPLORER_READY, SOFTWARE_WEBGL, require_program

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def launch_chromium():
    """Returns the browser that has the given flags, starting it if necessary."""
    executable = require_program(*CHROMIUM_NAMES)
    with sync_playwright() as playwright:
        yield cache(
            lambda *flags: playwright.chromium.launch(executable_path=executable, args=flags)
        )


@pytest.fixture(scope="package")
def firefox():
    """A Selenium driver, because Playwright cannot drive a released Firefox."""
    options = webdriver.FirefoxOptions()
    options.binary_location = require_program("firefox", "firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.captive-portal-service.enabled", False)
    options.set_preference("network.connectivity-service.enabled", False)
    service = webdriver.FirefoxService(require_program("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1280, 800)
        driver.implicitly_wait(60)
        yield driver


@pytest.fixture
def open_page(launch_chromium, request):
    """Opens a path on the shared server, or a URL, in a new Chromium window.

    A script error or a request to another host fails the test. With `needs_streamlit`, links
    open in place and do not load a document. Other options go to `new_context`.
    """
    contexts, errors = [], []

    def check_request(sent):
        if urlsplit(sent.url).hostname not in (None, "127.0.0.1", "classroom.test"):
            errors.append(sent.url)

    def open_address(
        address, *, ready=EXPLORER_READY, webgl=False, before=None, needs_streamlit=False, **options
    ):
        flags = SOFTWARE_WEBGL if webgl else ("--disable-gpu", "--disable-webgl")
        # This name reaches the same server, as an origin that is not a secure context.
        browser = launch_chromium(*flags, "--host-resolver-rules=MAP classroom.test 127.0.0.1")
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", check_request)
        if before:
            before(page)
        is_url = "://" in address
        page.goto(address if is_url else f"{request.getfixturevalue('server').url}/{address}")
        page.wait_for_selector(ready)
        if needs_streamlit:
            page.wait_for_function("risklab.isStreamlitConnected()")
        return page

    yield open_address
    for context in contexts:
        context.close()
    assert not errors
