"""Slow, lost and restarted connections, and replicas behind nginx."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsers import EXPLORER_READY, find_slider
from tests.support.nginx import run_nginx
from tests.support.servers import find_free_port, serve_app

pytestmark = pytest.mark.slow


def expect_penalty(page, value):
    expect(find_slider(page, "penalty")).to_have_attribute("aria-valuetext", value)
    expect(page.locator(".readout")).to_contain_text(re.compile(rf"Π\s=\s{value}\b"))
    page.wait_for_function(
        f"document.querySelector('.plot')?.data?.some(t => t.name == 'Π = {value}')"
    )
    assert find_slider(page, "penalty").input_value() == value


def test_input_made_offline_is_shown_when_the_network_returns(open_page):
    page = open_page("coordinate-risk")
    page.context.set_offline(True)
    find_slider(page, "penalty").press("ArrowRight")
    expect(page.locator(".offline-notice")).to_be_visible()
    page.context.set_offline(False)
    expect_penalty(page, "2.05")
    expect(page.locator(".offline-notice")).to_be_hidden()


def test_unanswered_requests_do_not_block_new_input(open_page):
    page = open_page("coordinate-risk")
    page.route("**/frame/**", lambda route: None, times=3)
    for _ in range(4):
        find_slider(page, "penalty").press("ArrowRight")
    expect_penalty(page, "2.2")


def test_late_frames_do_not_undo_a_reset_or_the_move_after_it(open_page):
    page = open_page("coordinate-risk?penalty=9")
    conditions = {
        "offline": False,
        "latency": 400,
        "downloadThroughput": -1,
        "uploadThroughput": -1,
    }
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", conditions)
    find_slider(page, "penalty").press("ArrowRight")
    page.get_by_role("button", name="Reset").click()
    find_slider(page, "w").press("ArrowRight")
    expect(page).to_have_url(re.compile(r"\?w=2\.02&lang=en$"))
    expect_penalty(page, "2")


def test_failed_plotly_request_is_retried(open_page):
    def fail_first_requests(page):
        page.route("**/plotly.min.js", lambda route: route.abort(), times=3)

    expect_penalty(open_page("coordinate-risk", before=fail_first_requests), "2")


def test_page_outlives_its_replica_behind_nginx_under_a_prefix(open_page):
    options = {"port": find_free_port(), "prefix": "/courses/risk"}
    addresses = ("127.0.0.2", "127.0.0.3")
    with (
        serve_app(host=addresses[0], **options) as first,
        run_nginx(options["port"], addresses) as (origin, _),
    ):
        page = open_page(f"{origin}/courses/risk/coordinate-risk?penalty=4&lang=ko")
        first.process.kill()
        with serve_app(host=addresses[1], **options):
            find_slider(page, "penalty").press("ArrowRight")
            expect_penalty(page, "4.05")
            page.locator("#menu [data-page=home]").click()
            page.wait_for_selector(".explorer[data-page=home][data-pending=false]")
            page.reload()
            page.wait_for_selector(EXPLORER_READY)
            page.go_back()
            expect_penalty(page, "4.05")
