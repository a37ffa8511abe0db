"""Headless Chromium through the DevTools protocol alone.

Playwright has the browser report every request, which takes a fifth of two cores during a drag.
"""

import itertools
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from websockets.sync.client import ClientConnection, connect

from tests.support.browsers import CHROMIUM_NAMES, require_program
from tests.support.servers import wait_until

# A new window loads the browser's own interface, which would compete with the page.
_WINDOW_SETTLING_SECONDS = 1.2


class Session:
    """The browser, or one of its pages."""

    _message_ids = itertools.count()

    def __init__(self, socket: ClientConnection, session_id: str | None = None) -> None:
        self._socket, self._envelope = socket, {"sessionId": session_id} if session_id else {}

    def send_command(self, method: str, **params: Any) -> int:
        """Return the message's id, without waiting for the answer."""
        message = {"id": next(self._message_ids), "method": method, "params": params}
        self._socket.send(json.dumps(message | self._envelope))
        return message["id"]

    def run_command(self, method: str, **params: Any) -> Any:
        message_id = self.send_command(method, **params)
        while (answer := json.loads(self._socket.recv(timeout=120))).get("id") != message_id:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method} failed: {answer['error']}")
        return answer["result"]

    def evaluate_script(self, expression: str) -> Any:
        options = {"awaitPromise": True, "returnByValue": True}
        answer = self.run_command("Runtime.evaluate", expression=expression, **options)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["result"]["description"])
        return answer["result"].get("value")

    @contextmanager
    def open_window(self, initial_script: str) -> Iterator[Session]:
        """Yield a blank 1280×720 page with an empty cache. Each document runs `initial_script`."""
        context = self.run_command("Target.createBrowserContext")
        target = self.run_command("Target.createTarget", url="about:blank", **context)
        session_id = self.run_command("Target.attachToTarget", flatten=True, **target)["sessionId"]
        page = Session(self._socket, session_id)
        size = {"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": False}
        page.run_command("Emulation.setDeviceMetricsOverride", **size)
        page.run_command("Page.enable")
        page.run_command("Page.addScriptToEvaluateOnNewDocument", source=initial_script)
        time.sleep(_WINDOW_SETTLING_SECONDS)
        yield page
        self.run_command("Target.disposeBrowserContext", **context)


@contextmanager
def launch_chromium() -> Iterator[Session]:
    """Run Chromium without a GPU. It has no sandbox, so open only this project's pages."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile_directory:
        executable = require_program(*reversed(CHROMIUM_NAMES))  # the full browser, if any
        command = [executable, f"--user-data-dir={profile_directory}"]
        command += ["--headless", "--disable-gpu", "--no-sandbox", "--remote-debugging-port=0"]
        command += ["--disable-background-networking", "--disable-component-update"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "about:blank"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                port_path = Path(profile_directory, "DevToolsActivePort")
                port, path = wait_until(
                    lambda: port_path.exists() and port_path.read_text().split()
                )
                url = f"ws://127.0.0.1:{port}{path}"
                with connect(url, proxy=None, max_size=None, max_queue=None) as socket:
                    yield Session(socket)
            finally:
                process.terminate()
