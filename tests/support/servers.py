"""Real servers on loopback, for the tests and the benchmarks."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[2]

# Python loads this into the server and each of its workers. It logs and blocks outbound traffic.
_AUDIT_HOOK = """
import sys

def block_outbound(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in ("localhost", "::1") and not str(host).startswith("127."):
        print("OUTBOUND", event, host, file=sys.stderr, flush=True)
        raise OSError("no other host may be contacted")

sys.addaudithook(block_outbound)
print("AUDITING", file=sys.stderr, flush=True)
"""


class Server(NamedTuple):
    url: str
    process: psutil.Process


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, timeout_seconds=90):
    """Poll `condition` until its result is true, and return that result."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} stayed false for {timeout_seconds} s")
        time.sleep(0.02)
    return result


def is_healthy(url):
    with suppress(OSError), urllib.request.urlopen(f"{url}/_stcore/health", timeout=2):
        return True
    return False


@contextmanager
def run_server(command, url, **options):
    """Run a server's command until the block ends, then stop it and its workers."""
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, **options)
    try:
        wait_until(lambda: is_healthy(url))
        yield Server(url, process)
    finally:
        with suppress(psutil.NoSuchProcess):
            processes = [process, *process.children(recursive=True)]
            process.terminate()
            for survivor in psutil.wait_procs(processes, timeout=5)[1]:
                survivor.kill()


def serve_app(*flags, script=ROOT / "app.py", host="127.0.0.1", port=None, prefix="", **options):
    """Run `streamlit run`, as a context manager."""
    port = port or find_free_port()
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    command += [f"--server.address={host}", "--server.headless=true"]
    command += ["--browser.gatherUsageStats=false", f"--server.baseUrlPath={prefix}", *flags]
    return run_server(command, f"http://{host}:{port}{prefix}", cwd=script.parent, **options)


@contextmanager
def serve_audited_app(*flags, **options):
    """Like `serve_app`, and fail if the server logs a traceback or contacts another host."""
    with TemporaryDirectory() as directory:
        Path(directory, "sitecustomize.py").write_text(_AUDIT_HOOK)
        log_path, environment = Path(directory, "log"), os.environ | {"PYTHONPATH": directory}
        with (
            log_path.open("w") as log,
            serve_app(*flags, stderr=log, env=environment, **options) as server,
        ):
            yield server
            output = log_path.read_text()
            assert "AUDITING" in output
            assert "OUTBOUND" not in output and "Traceback" not in output, output[-3000:]
