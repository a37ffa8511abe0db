"""deploy/nginx.conf in front of mock replicas that share one DNS name, as under Compose."""

import asyncio
import itertools
import socket
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest
import requests

from tests.support.nginx import run_nginx

ADDRESSES = ["127.0.0.2", "127.0.0.3", "127.0.0.4"]
COOKIES = [{"risklab_affinity": f"{index:032x}"} for index in range(24)]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs several loopback addresses"),
]


class MockReplicas:
    """Servers on one port that reply with their address and a serial number.

    The request path selects the behaviour: `public` makes the reply cacheable, `only-ADDRESS`
    makes the other replicas answer 404, and `stream` upgrades the connection and echoes a byte.
    """

    def __init__(self):
        self.port, self._servers, self._serial_numbers = 0, {}, itertools.count()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def start(self, address):
        starting = asyncio.start_server(self._handle_request, address, self.port, backlog=4096)
        self._servers[address] = self._run(starting)
        self.port = self._servers[address].sockets[0].getsockname()[1]

    def stop(self, address):
        async def close_server(server):
            server.close()
            server.abort_clients()
            await server.wait_closed()

        self._run(close_server(self._servers.pop(address)))

    def close(self):
        for address in list(self._servers):
            self.stop(address)
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    async def _handle_request(self, reader, writer):
        address = writer.get_extra_info("sockname")[0]
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            path = (await reader.readuntil(b"\r\n\r\n")).decode().split()[1]
            if "stream" in path:
                writer.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\n\r\n")
                writer.write(await reader.read(1))
            else:
                status = 404 if "only-" in path and address not in path else 200
                cache_control = "public, max-age=60" if "public" in path else "no-store"
                headers = f"HTTP/1.0 {status} OK\r\nCache-Control: {cache_control}\r\n\r\n"
                writer.write(f"{headers}{address} {next(self._serial_numbers)}".encode())
        writer.close()


@pytest.fixture
def open_file_limit():
    import resource

    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    yield hard_limit
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft_limit, hard_limit))


@pytest.fixture
def site(open_file_limit):
    replicas = MockReplicas()
    try:
        for address in ADDRESSES:
            replicas.start(address)
        with run_nginx(replicas.port, ADDRESSES) as (origin, replicas.dns_server):
            replicas.url = f"{origin}/courses/risk"
            yield replicas
    finally:
        replicas.close()


def get_replica(url, cookies=None, method="GET"):
    response = requests.request(method, url, cookies=cookies, timeout=30)
    assert response.status_code == 200
    return response.text.split()[0]


def wait_until(predicate):
    deadline = time.monotonic() + 30
    while not predicate():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_browser_keeps_its_replica_across_routes_and_dns_refreshes(site):
    first_visits = [requests.get(f"{site.url}/criteria", timeout=30) for _ in range(60)]
    assert {response.text.split()[0] for response in first_visits} == set(ADDRESSES)
    query_count = site.dns_server.query_count
    wait_until(lambda: site.dns_server.query_count > query_count)
    for response in first_visits[:12]:
        replicas = {
            get_replica(f"{site.url}/{path}", response.cookies, method)
            for method, path in [("GET", ""), ("GET", "frame/a/b?p=1"), ("POST", "upload")]
        }
        assert replicas == {response.text.split()[0]}


def test_polls_without_a_cookie_reach_one_replica(site):
    assert len({get_replica(f"{site.url}/frame/a/b?seed=1") for _ in range(12)}) == 1


def test_crashed_replica_is_bypassed_and_found_at_its_new_address(site):
    site.stop(ADDRESSES[0])
    assert {get_replica(site.url, cookies) for cookies in COOKIES} == set(ADDRESSES[1:])
    site.start("127.0.0.5")
    site.dns_server.addresses = [*ADDRESSES[1:], "127.0.0.5"]
    wait_until(lambda: "127.0.0.5" in {get_replica(site.url, cookies) for cookies in COOKIES})
    site.start(ADDRESSES[0])  # another container now has the old address
    assert ADDRESSES[0] not in {get_replica(site.url, cookies) for cookies in COOKIES}


def test_request_finds_the_replica_that_holds_its_data(site):
    url = f"{site.url}/frame/a/b?only-{ADDRESSES[1]}"
    assert {get_replica(url, cookies) for cookies in COOKIES} == {ADDRESSES[1]}
    url = f"{site.url}/upload/form?only-{ADDRESSES[1]}"
    assert {get_replica(url, cookies, "POST") for cookies in COOKIES} == {ADDRESSES[1]}


def test_only_public_replies_are_cached_and_they_set_no_cookie(site):
    expected_counts = {
        "frame/a/b?public&p=1": 2,
        "frame/a/b?public&p=2": 2,
        "frame/a/b?pending": 5,
        "assets/0123456789ab/public.js": 1,
    }
    for path, expected_count in expected_counts.items():
        responses = [requests.get(f"{site.url}/{path}", timeout=30) for _ in range(5)]
        assert len({response.text for response in responses}) == expected_count
        assert not any(response.cookies for response in responses)


def test_nginx_holds_2500_websockets_for_each_replica(site, open_file_limit):
    student_count = 2500 * len(ADDRESSES)
    if open_file_limit < 2 * student_count + 1000:
        pytest.skip(f"the hard limit on open files is {open_file_limit}")
    request = b"GET /stream HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\n\r\n"
    address = ("127.0.0.1", urlsplit(site.url).port)
    with ExitStack() as stack:
        connections = []
        for _ in range(student_count):
            connections.append(stack.enter_context(socket.create_connection(address, 60)))
            connections[-1].sendall(request)
        statuses = Counter(connection.recv(4096)[9:12] for connection in connections)
        assert statuses == {b"101": student_count}
        assert get_replica(f"{site.url}/frame/a/b") in ADDRESSES
        for connection in connections:
            connection.sendall(b"x")
        assert Counter(connection.recv(1) for connection in connections) == {b"x": student_count}
