"""deploy/nginx.conf in front of a real server, under a URL prefix."""

import os
import re
import sys

import pytest
import requests
from websockets.sync.client import connect

from tests.support.nginx import require_nginx, run_nginx
from tests.support.servers import find_free_port, run_server

PREFIX = "/courses/risk"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site():
    """Yield the origins of nginx and of the replica."""
    require_nginx()
    port = find_free_port()
    replica_origin = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "risklab", f"--port={port}", "--no-browser"]
    environment = os.environ | {"STREAMLIT_SERVER_BASE_URL_PATH": PREFIX}
    with (
        run_server(command, replica_origin + PREFIX, env=environment),
        run_nginx(port) as (origin, _),
    ):
        yield origin, replica_origin


def test_frames_arrive_compressed_and_unchanged(site):
    path = f"{PREFIX}/frame/coordinate-risk/slices?penalty=4"
    expected = requests.get(site[1] + path, timeout=60).json()
    assert expected["values"]["penalty"] == 4
    for encoding in ("gzip", "gzip", "gzip", None):  # the last two come from nginx's cache
        response = requests.get(site[0] + path, headers={"Accept-Encoding": encoding}, timeout=60)
        assert response.headers.get("Content-Encoding") == encoding
        assert response.json() == expected


def test_scripts_are_compressed_and_set_no_cookie(site):
    page = requests.get(f"{site[0]}{PREFIX}/criteria", timeout=60)
    assert "risklab_affinity" in page.cookies
    for pattern in (r'static/js/index[^"]+', r"assets/\w+/plotly\.min\.js"):
        path = re.search(pattern, page.text)[0]
        response = requests.get(f"{site[0]}{PREFIX}/{path}", timeout=60)
        assert (response.status_code, response.headers["Content-Encoding"]) == (200, "gzip")
        assert not response.cookies


def test_websocket_passes_through(site):
    url = f"{site[0].replace('http', 'ws')}{PREFIX}/_stcore/stream"
    with connect(url, origin=site[0], subprotocols=["streamlit"], proxy=None) as websocket:
        assert websocket.ping().wait(30)
