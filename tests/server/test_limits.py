"""Origin checks, and the limits on connections and messages."""

import asyncio

import pytest
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from websockets.exceptions import ConnectionClosed, InvalidStatus

from risklab.server.limits import RequestLimitMiddleware
from tests.support.students import Student

OTHER_ORIGINS = ["https://elsewhere.example", "https://courses.example.example", "null", "http://["]


def run_student(server, action, **options):
    async def run():
        async with Student(server.url, **options) as student:
            return await action(student)

    return asyncio.run(run())


@pytest.mark.slow
def test_only_own_and_declared_origins_may_connect_or_post(server):
    assert run_student(server, Student.open_page, origin="https://courses.example")
    for origin in OTHER_ORIGINS:
        with pytest.raises(InvalidStatus, match="403"):
            run_student(server, Student.open_page, origin=origin)
        headers = {"Origin": origin}
        assert requests.post(f"{server.url}/upload", headers=headers, timeout=60).status_code == 403
        response = requests.get(f"{server.url}/_stcore/health", headers=headers, timeout=60)
        assert "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.slow
def test_streamlits_own_upload_route_is_closed(server):
    assert (
        requests.put(f"{server.url}/_stcore/upload_file/a/b", b"1", timeout=60).status_code == 403
    )


@pytest.mark.slow
def test_oversized_message_closes_only_its_own_connection(server):
    with pytest.raises(ConnectionClosed, match="1009"):
        run_student(server, lambda student: student.open_page("?x=" + "x" * 2_000_000))
    assert run_student(server, Student.open_page)


@pytest.mark.slow
def test_messages_that_no_page_sends_are_ignored(server):
    async def send_unexpected_messages(student):
        for message in (
            b"\xff\xff",
            "text",
            BackMsg(debug_shutdown_runtime=True).SerializeToString(),
        ):
            await student.socket.send(message)
        request = student.make_page_request("criteria")
        request.rerun_script.fragment_id = "unknown"
        request.rerun_script.widget_states.widgets.add(id="x", json_value="[" * 10_000)
        await student.socket.send(request.SerializeToString())
        return await student.receive_page()

    assert 'data-page="criteria"' in run_student(server, send_unexpected_messages)


@pytest.mark.slow
def test_flood_of_page_requests_takes_one_thread(server):
    async def count_extra_threads(student):
        await student.open_page("criteria")
        before, counts = server.process.num_threads(), []
        for _ in range(200):
            await student.socket.send(student.make_page_request("criteria").SerializeToString())
            counts.append(server.process.num_threads())
        return max(counts) - before

    assert run_student(server, count_extra_threads) <= 3


def test_connections_past_the_limit_are_refused():
    sent = []

    async def accept(scope, receive, send):
        await send({"type": "websocket.accept"})
        await asyncio.sleep(0)

    async def send(message):
        sent.append(message["type"].removeprefix("websocket."))

    async def connect_four_times():
        app = RequestLimitMiddleware(accept, [], max_connections=2)
        scope = {"type": "websocket", "headers": []}
        await asyncio.gather(*(app(scope, None, send) for _ in range(3)))
        await app(scope, None, send)

    asyncio.run(connect_four_times())
    assert sent == ["accept", "accept", "close", "accept"]
