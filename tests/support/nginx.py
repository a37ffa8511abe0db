"""deploy/nginx.conf on loopback, with a mock DNS server in the role of Docker's."""

import os
import re
import shutil
import socket
import socketserver
import struct
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

_CONFIG_PATH = Path(__file__).parents[2] / "deploy" / "nginx.conf"
_MINIMUM_VERSION = (1, 27, 3)


class MockDnsServer(socketserver.UDPServer):
    """Answers every query with the A records in `addresses`, rotating their order."""

    def __init__(self, addresses):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.addresses, self.query_count = list(addresses), 0
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, request, client_address):
        query, connection = request
        self.query_count += 1
        offset = self.query_count % len(self.addresses)
        addresses = self.addresses[offset:] + self.addresses[:offset]
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(addresses), 0, 0)
        question = query[12 : query.index(0, 12) + 5]
        record_prefix = struct.pack("!3HIH", 0xC00C, 1, 1, 600, 4)  # name, A, IN, TTL, length
        records = b"".join(record_prefix + socket.inet_aton(address) for address in addresses)
        connection.sendto(header + question + records, client_address)

    def server_close(self):
        self.shutdown()
        super().server_close()


def require_nginx():
    """Return nginx's path. If it is missing or too old, skip the test, or in CI fail it."""
    if path := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"):
        banner = subprocess.run([path, "-v"], capture_output=True, text=True).stderr
        if tuple(map(int, re.findall(r"\d+", banner)[:3])) >= _MINIMUM_VERSION:
            return path
    report = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return report("needs nginx 1.27.3 or later on PATH")


@contextmanager
def run_nginx(replica_port, addresses=("127.0.0.1",)):
    """Run the shipped configuration with only its addresses changed.

    Yields nginx's origin, and the `MockDnsServer` that resolves the replicas' name to `addresses`.
    """
    executable = require_nginx()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with MockDnsServer(addresses) as dns_server, TemporaryDirectory() as prefix:
        config = _CONFIG_PATH.read_text()
        for shipped, replacement in {
            "listen 8080": f"listen 127.0.0.1:{port}",
            "resolver 127.0.0.11": f"resolver 127.0.0.1:{dns_server.server_address[1]}",
            "server risklab:8501": f"server risklab:{replica_port}",
        }.items():
            assert shipped in config
            config = config.replace(shipped, replacement)
        if os.geteuid() == 0:  # nginx's default group, "nobody", does not exist on Debian
            config += "user daemon;"
            Path(prefix).chmod(0o755)
        Path(prefix, "nginx.conf").write_text(config)
        flags = ["-e", "stderr", "-p", prefix, "-c", "nginx.conf", "-g", "daemon off;"]
        with subprocess.Popen([executable, *flags]) as process:
            try:
                _wait_for_upstream(process, port)
                yield f"http://127.0.0.1:{port}", dns_server
            finally:
                process.terminate()


def _wait_for_upstream(process, port, timeout_seconds=30):
    deadline = time.monotonic() + timeout_seconds
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 5) as connection:
            connection.sendall(b"GET / HTTP/1.0\r\nHost: localhost\r\n\r\n")
            if connection.recv(12)[9:] not in (b"", b"502"):
                return
        time.sleep(0.05)
    raise TimeoutError("nginx did not reach a replica")
