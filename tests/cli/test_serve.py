"""Choosing a port, printing URLs and opening the browser."""

import os
import queue
import signal
import socket
import subprocess
import sys
import threading
import webbrowser
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import psutil
import pytest
import streamlit as st
from streamlit import config, net_util
from streamlit.web import bootstrap, cli

from risklab.cli import main, serve


@pytest.fixture
def busy_port(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setattr(serve, "DEFAULT_PORT", listener.getsockname()[1])
        yield serve.DEFAULT_PORT


@pytest.fixture
def mock_server(monkeypatch, busy_port):
    """Replace Streamlit with a loopback server whose health check fails once, then passes."""
    state = SimpleNamespace(options={}, events=[], prefix="")

    class HealthHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200 if state.events else 503)
            state.events.append(self.path)
            self.end_headers()

    def run_streamlit(arguments):
        state.options = dict(flag.removeprefix("--").split("=") for flag in arguments[2:])
        [announcer] = (each for each in threading.enumerate() if "_announce" in each.name)
        with HTTPServer(("127.0.0.1", int(state.options["server.port"])), HealthHandler) as server:
            server.timeout = 0.01
            while announcer.is_alive():
                server.handle_request()

    monkeypatch.setattr(cli, "main", run_streamlit)
    monkeypatch.setattr(st, "get_option", lambda name: state.prefix if "base" in name else None)
    monkeypatch.setattr(webbrowser, "open", state.events.append)
    return state


def test_browser_opens_on_the_next_port_once_the_server_answers(mock_server, busy_port, capsys):
    assert main([]) == 0
    port = int(mock_server.options["server.port"])
    url = f"http://localhost:{port}/"
    assert busy_port < port
    assert mock_server.events == ["/_stcore/health", "/_stcore/health", url]
    assert url in capsys.readouterr().out
    assert mock_server.options["server.headless"] == "true"
    assert mock_server.options["server.address"] == "127.0.0.1"


def test_path_is_opened_under_the_url_prefix(mock_server):
    mock_server.prefix = "course/"
    serve.serve_dashboard(path="lecture?step=2")
    url = f"http://localhost:{mock_server.options['server.port']}/course/lecture?step=2"
    assert mock_server.events[1:] == ["/course/_stcore/health", url]


def test_wildcard_host_prints_the_interface_addresses(mock_server, monkeypatch, capsys):
    entries = [SimpleNamespace(family=socket.AF_INET, address=f"127.0.0.{n}") for n in (1, 2)]
    entries.append(SimpleNamespace(family=socket.AF_INET, address="192.0.2.7"))
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"eth0": entries})
    main(["--host", "0.0.0.0", "--no-browser"])
    output = capsys.readouterr().out
    assert f"Network URL: http://192.0.2.7:{mock_server.options['server.port']}/" in output
    assert "127.0.0" not in output
    assert set(mock_server.events) == {"/_stcore/health"}
    assert mock_server.options["logger.hideWelcomeMessage"] == "true"


def test_requested_port_that_is_busy_is_an_error(mock_server, busy_port, capsys):
    assert main(["--port", str(busy_port)]) == 1
    assert f"cannot listen on 127.0.0.1:{busy_port}" in capsys.readouterr().err
    assert not mock_server.options


@pytest.mark.parametrize("argument", ["--port=0", "--port=65536", "--port=x", "--host="])
def test_invalid_address_is_rejected(mock_server, argument, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([argument])
    assert "must" in capsys.readouterr().err


@pytest.mark.parametrize("hide_welcome_message", [True, False], ids=["risklab", "streamlit run"])
def test_welcome_message_looks_up_no_address(monkeypatch, capsys, hide_welcome_message):
    for name in ("get_internal_ip", "get_external_ip"):
        monkeypatch.setattr(net_util, name, lambda: pytest.fail("looked up an address"))
    monkeypatch.setattr(config, "_config_options", None)  # restored after the test
    monkeypatch.chdir(serve._APP.parent)
    flags = {"server_address": "0.0.0.0", "logger_hideWelcomeMessage": hide_welcome_message}
    bootstrap.load_config_options(flags)
    bootstrap._print_url(is_running_hello=False)
    assert ("http://localhost:" in capsys.readouterr().out) != hide_welcome_message
    assert config.get_option("server.headless")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGHUP"])
def test_real_server_opens_the_browser_and_stops_cleanly(tmp_path, busy_port, signal_name):
    (tmp_path / "random.py").write_text("raise SystemExit('shadowed')")
    program = (
        "import signal; from risklab.cli import main, serve\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        f"serve.DEFAULT_PORT = {busy_port}; main()"
    )
    with psutil.Popen(
        [sys.executable, "-P", "-c", program],
        cwd=tmp_path,
        env=os.environ | {"BROWSER": "echo opened %s"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    ) as server:
        lines = queue.Queue()
        threading.Thread(target=lambda: list(map(lines.put, server.stdout)), daemon=True).start()
        try:
            output = [lines.get(timeout=120) for _ in range(3)]
            assert output[2] == f"opened {output[0].split()[-1]}\n"
            children = server.children()
            os.killpg(server.pid, getattr(signal, signal_name))
            assert server.wait(30) == -getattr(signal, signal_name)
            assert children
            assert server.stderr.read() == ""  # returns once every worker has exited
        finally:
            if server.poll() is None:
                server.kill()
