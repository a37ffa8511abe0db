"""`GET /frame`, on a real server."""

import asyncio
import csv
import io
import itertools
import time

import numpy as np
import pytest
import requests

import riskcore
from risklab.lessons import LESSON_PAGES, PAGES, exhibit, format_address, load_lesson
from risklab.text import LANGUAGES
from risklab.text.markup import render_sentence
from tests.support.servers import serve_audited_app
from tests.support.students import Student

pytestmark = pytest.mark.slow
INVALID_VALUES = [
    "",
    "nan",
    "-inf",
    "-1e9",
    "1e999",
    "<script>",
    "`![](x)`",
    "9" * 3000,
    "\0",
    "٣x",
]


def get_frame(server, path, headers=None, **query):
    return requests.get(f"{server.url}/frame/{path}", query, headers=headers, timeout=60)


def test_frame_has_resolved_values_and_canonical_link(server):
    response = get_frame(server, "home/price", penalty="ric", p="1e3", n="1000", unknown="1")
    frame = response.json()
    assert response.headers["Content-Type"] == "application/json"
    assert response.headers["Cache-Control"].startswith("public")
    assert "Set-Cookie" not in response.headers
    assert frame["values"] == {"penalty": pytest.approx(2 * np.log(1000)), "p": 1000, "n": 1000}
    assert frame["link"] == {"penalty": str(frame["values"]["penalty"]), "p": "1000"}
    assert frame["choices"]["penalty"] == "ric"
    assert f"{riskcore.risk_inflation(1000, 2 * np.log(1000)):.4g}" in frame["readout_html"]


def test_csv_has_full_precision(server):
    frame = get_frame(server, "coordinate-risk/slices", penalty=5, csv="slices").json()
    rows = [row for row in csv.reader(io.StringIO(frame["csv"])) if row[0] == "Π = 5"]
    w, risk = np.array([row[2:4] for row in rows], dtype=float).T
    assert risk.tolist() == riskcore.coordinate_risk(w, 5).tolist()


@pytest.mark.parametrize("path", ["nothing/price", "home/nothing", "shared/x", "__init__/x"])
def test_unknown_page_or_view_is_not_found(server, path):
    assert get_frame(server, path).status_code == 404


@pytest.mark.parametrize("page", LESSON_PAGES)
def test_invalid_values_give_escaped_notices_and_the_defaults(server, page):
    values = itertools.cycle(INVALID_VALUES)
    for view in load_lesson(page).views:
        query = {key: next(values) for key in (*view.controls, "guess", "lang")}
        headers = {"X-Defer-Studies": "true"}
        frame = get_frame(server, f"{page}/{view.name}", headers, **query).json()
        assert frame["values"] == view.settings_type.resolve({}).to_dict()
        rejections = [notice for notice in frame["notices_html"] if "was not used" in notice]
        assert len(rejections) == len(query)
        assert not any("<script" in notice or len(notice) > 400 for notice in rejections)


def test_deferred_request_starts_no_study(server):
    for _ in range(5):
        response = get_frame(server, "selection/risk", {"X-Defer-Studies": "true"}, seed=991)
        assert (response.json()["progress"], response.headers["Cache-Control"]) == (0, "no-store")
        time.sleep(0.1)


def test_simulation_finishes_when_polls_alternate_between_replicas(server):
    with serve_audited_app(prefix="/courses/risk") as other:
        for replica in itertools.islice(itertools.cycle([server, other]), 1000):
            frame = get_frame(replica, "selection/risk", seed=992, replicates=3000).json()
            if frame["poll_ms"] is None:
                break
            time.sleep(frame["poll_ms"] / 1000)
    expected = exhibit("selection", "risk", seed=992, replicates=3000).readout
    assert frame["readout_html"] == render_sentence(expected)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_page_opens(server, lang):
    async def open_pages():
        async with Student(server.url) as student:
            return [await student.open_page(f"{format_address(p)}?lang={lang}") for p in PAGES]

    for page, html in zip(PAGES, asyncio.run(open_pages()), strict=True):
        assert f'lang="{lang}" data-page="{page}"' in html
        assert "unknown label" not in html


def test_unknown_page_is_reported_in_the_browsers_language(server):
    response = requests.get(f"{server.url}/nothing", headers={"Accept-Language": "ko"}, timeout=60)
    assert response.status_code == 404
    assert "페이지가 없습니다" in response.text and 'href="/worst-case?lang=ko"' in response.text
