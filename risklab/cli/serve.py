"""Serve the dashboard."""

import argparse
import errno
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

DEFAULT_PORT = 8501
_PORT_SEARCH_COUNT = 100
_POLL_INTERVAL_SECONDS = 0.05
_LOOPBACK_BY_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_PACKAGE = Path(__file__).parents[1]
# A wheel has the app inside the package; a checkout has it at the top level.
_APP = (_PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent) / "app.py"


def _parse_port(argument: str) -> int:
    if not (argument.isdecimal() and 1 <= int(argument) <= 65535):
        raise argparse.ArgumentTypeError(f"must be an integer from 1 to 65535, got {argument!r}")
    return int(argument)


def _parse_host(argument: str) -> str:
    if not argument:  # an empty address would bind every interface
        raise argparse.ArgumentTypeError("must not be empty")
    return argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that `serve_dashboard` takes: `host`, `port` and `no_browser`."""
    parser.add_argument(
        "--port", type=_parse_port, metavar="N", help=f"default: the first free from {DEFAULT_PORT}"
    )
    parser.add_argument(
        "--host",
        type=_parse_host,
        default="127.0.0.1",
        metavar="H",
        help="0.0.0.0 serves the room; default: 127.0.0.1",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def run(arguments: argparse.Namespace) -> int:
    return serve_dashboard(arguments.host, arguments.port, open_browser=not arguments.no_browser)


def serve_dashboard(
    host: str = "127.0.0.1", port: int | None = None, *, open_browser: bool = True, path: str = ""
) -> int:
    """Run the server until it is stopped, and return the exit status.

    Parameters
    ----------
    host : str
        Address to listen on.
    port : int, optional
        By default, the first free port from `DEFAULT_PORT`.
    open_browser : bool
        Whether to open `path` in the default browser once the server answers.
    path : str
        URL path and query to print and open, relative to the app's root.
    """
    try:
        port = _find_free_port(host, port)
    except OSError as error:
        address = _format_authority(host, port or DEFAULT_PORT)
        print(f"risklab: cannot listen on {address}: {error.strerror}", file=sys.stderr)
        return 1

    from streamlit.web import cli

    stopped = threading.Event()
    threading.Thread(
        target=_announce_server, args=[host, port, path, open_browser, stopped], daemon=True
    ).start()
    options = {
        "server.address": host,
        "server.port": port,
        # Streamlit can show a promotion unless it is headless, and `st.App` opens no browser.
        "server.headless": "true",
        # The welcome message asks an outside service for this machine's external address.
        "logger.hideWelcomeMessage": "true",
    }
    try:
        flags = [f"--{name}={value}" for name, value in options.items()]
        cli.main(["run", str(_APP), *flags])
    finally:
        stopped.set()
    return 0


def _check_port_is_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    socket.create_server((host, port), family=family).close()
    # macOS and Windows let a wildcard address and a specific one share a port.
    if sys.platform != "linux" and _accepts_connections(host, port):
        raise OSError(errno.EADDRINUSE, "Address already in use")


def _find_free_port(host: str, requested_port: int | None) -> int:
    ports = range(DEFAULT_PORT, DEFAULT_PORT + _PORT_SEARCH_COUNT)
    *candidates, last_port = [requested_port] if requested_port else ports
    for port in candidates:
        with suppress(OSError):
            _check_port_is_free(host, port)
            return port
    _check_port_is_free(host, last_port)
    return last_port


def _accepts_connections(host: str, port: int) -> bool:
    address = (_LOOPBACK_BY_WILDCARD.get(host, host), port)
    with suppress(OSError), socket.create_connection(address, timeout=0.25):
        return True
    return False


def _is_healthy(host: str, port: int, prefix: str, scheme: str) -> bool:
    import http.client  # unlike urllib, it ignores `http_proxy`

    if scheme == "https":  # the certificate is not for loopback, and the port is already open
        return True
    connection = http.client.HTTPConnection(_LOOPBACK_BY_WILDCARD.get(host, host), port, timeout=5)
    try:
        connection.request("GET", f"{prefix}/_stcore/health")
        return connection.getresponse().status == 200
    except OSError, http.client.HTTPException:
        return False
    finally:
        connection.close()


def _format_authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _list_network_addresses() -> list[str]:
    import psutil

    entries = (entry for interface in psutil.net_if_addrs().values() for entry in interface)
    addresses = (entry.address for entry in entries if entry.family == socket.AF_INET)
    return [address for address in addresses if not address.startswith(("127.", "169.254."))]


def _announce_server(
    host: str, port: int, path: str, open_browser: bool, stopped: threading.Event
) -> None:
    """Wait until the server answers, then print its URLs and open the first."""
    import webbrowser

    import streamlit as st

    # Streamlit has loaded its configuration by the time that it listens.
    while not _accepts_connections(host, port):
        if stopped.wait(_POLL_INTERVAL_SECONDS):
            return
    prefix = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    while not _is_healthy(host, port, prefix, scheme):
        if stopped.wait(_POLL_INTERVAL_SECONDS):
            return

    is_wildcard = host in _LOOPBACK_BY_WILDCARD
    hosts = ["localhost" if is_wildcard or host == "127.0.0.1" else host]
    hosts += _list_network_addresses() if is_wildcard else []
    url, *network_urls = (
        f"{scheme}://{_format_authority(name, port)}{prefix}/{path.lstrip('/')}" for name in hosts
    )
    lines = [f"risklab is running at {url}", *(f"  Network URL: {each}" for each in network_urls)]
    with suppress(OSError):  # the server is useful without its standard output
        print(*lines, "Press Ctrl-C to stop.", sep="\n", flush=True)
    if open_browser:
        webbrowser.open(url)
