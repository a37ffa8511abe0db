"""Run an unpacked image as compose.yaml would, and request every view. try-image.sh calls this.

The argument is the image's root directory, and standard input is `buildah inspect`'s description.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from risklab.data.samples import read_sample_bytes
from risklab.lessons import format_address, load_lessons
from risklab.lessons.your_data.form import compute_column_id

root, image = Path(sys.argv[1]), json.load(sys.stdin)["Docker"]["config"]
environment = dict(setting.split("=", 1) for setting in image["Env"])
environment |= {"HOST": "127.0.0.1", "URL_PREFIX": "/courses/risk"}


def start_process(command: list[str]) -> subprocess.Popen[bytes]:
    def enter_image() -> None:
        os.chroot(root)
        os.chdir(image["WorkingDir"])
        os.setgroups([])
        os.setgid(int(image["User"]))
        os.setuid(int(image["User"]))

    return subprocess.Popen(command, env=environment, preexec_fn=enter_image)


def check_condition(description: str, is_true: bool) -> None:
    print("ok:" if is_true else "FAILED:", description, flush=True)
    if not is_true:
        sys.exit(1)


def list_kernels(directory: str) -> set[str]:
    return {path.name for path in (root / directory).rglob("*.nbc")}


def is_frame_complete(frame_url: str, timeout_seconds: float = 300) -> bool:
    """Poll a frame until it is final, and return whether it has figures and no failure."""
    deadline = time.monotonic() + timeout_seconds
    while time.monotonic() < deadline:
        with urlopen(frame_url, timeout=60) as response:
            frame = json.load(response)
        if frame["poll_ms"] is None:
            return bool(frame["blocks"]) and not frame["has_failed"]
        time.sleep(frame["poll_ms"] / 1000)
    return False


def is_upload_analysed(site_url: str, timeout_seconds: float = 300) -> bool:
    """Upload a file, choose its response, and return whether its frame has the results."""
    headers = {"X-Client-Id": "run-image"}

    def request_json(path: str, body: bytes | None = None) -> Any:
        with urlopen(Request(f"{site_url}/{path}", body, headers), timeout=60) as response:
            return json.load(response)

    headers["X-Upload-Token"] = request_json("upload", read_sample_bytes("credit"))["token"]
    fields = f"response={compute_column_id('Balance')}".encode()
    deadline = time.monotonic() + timeout_seconds
    while (message := request_json("upload/form", fields))["is_pending"]:
        if time.monotonic() > deadline:
            return False
    frame = request_json(f"frame/your-data/criteria?{urlencode(message['frame_query'] or {})}")
    return "n = 400, p = 12" in frame["blocks"][0]["title"]


SETUP_SCRIPT = """
ip link set lo up
mount --bind -o ro "$1" "$1"
mount -t proc proc /proc
mount -t proc proc "$1/proc"
mount --bind /dev "$1/dev"
mount -t tmpfs -o size=64m,noexec shm "$1/dev/shm"
mount -t tmpfs -o size=64m,noexec tmp "$1/tmp"
"""
subprocess.run(["sh", "-ec", SETUP_SCRIPT, "sh", root], check=True)
check_condition("the file system is read-only", bool(os.statvfs(root).f_flag & os.ST_RDONLY))
check_condition("the user is not root", int(image["User"]) != 0)

health_check = image["Healthcheck"]["Test"][1:]
check_condition("the health check fails with no server", start_process(health_check).wait() != 0)
start_time, server = time.monotonic(), start_process(image["Entrypoint"] + image["Cmd"])
while (
    start_process(health_check).wait()
    and server.poll() is None
    and time.monotonic() < start_time + 180
):
    time.sleep(1)
check_condition(
    f"healthy after {time.monotonic() - start_time:.0f} s", start_process(health_check).wait() == 0
)

url = f"http://127.0.0.1:{environment['PORT']}{environment['URL_PREFIX']}"
for lesson in load_lessons():
    page = format_address(lesson.name)
    with urlopen(f"{url}/{page}", timeout=60) as response:
        has_document = b"/courses/risk/assets/" in response.read()
    frame_urls = [f"{url}/frame/{page or 'home'}/{view.name}" for view in lesson.views]
    check_condition(
        f"/{page} and its {len(frame_urls)} frames",
        has_document and all(map(is_frame_complete, frame_urls)),
    )
check_condition("an upload is analysed", is_upload_analysed(url))
check_condition(
    "no kernel had to be compiled",
    set() != list_kernels("tmp") == list_kernels("opt/risklab/kernels"),
)
server.terminate()
check_condition("the server stops on SIGTERM", server.wait(10) in (0, -15))
