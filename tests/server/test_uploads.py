"""The storage of uploads, the queue of their jobs, and their routes on a real server."""

import asyncio
import http.client
import time
from concurrent.futures import Future
from contextlib import asynccontextmanager, closing
from urllib.parse import urlencode, urlsplit

import pytest
import requests

from risklab.data import DataError, limits
from risklab.data.request import Source
from risklab.data.samples import read_sample_bytes
from risklab.lessons.your_data.form import compute_column_id
from risklab.server import uploads
from risklab.server.data_jobs import Job, JobQueue, JobTimes
from risklab.server.uploads import StorageFullError, UploadStore
from tests.support.servers import wait_until

LARGE_FILE = bytes(45 * 2**20)
TIMES = JobTimes(wait=0.01, lease=60, min_run=0, time_slice=60)


def store_file(store, client_id, content):
    with store.reserve(client_id, len(content)):
        source = Source("a.csv", content)
    return store.add(client_id, source)


def test_storage_is_bounded_and_has_capacity_for_small_files():
    removed = []
    store = UploadStore(removed.append)
    tokens = [store_file(store, client_id, LARGE_FILE) for client_id in "aabcd"]
    assert removed == tokens[:1] and store.get_source(tokens[0]) is None
    assert store.count_bytes() == 4 * len(LARGE_FILE)
    with pytest.raises(StorageFullError):
        store_file(store, "e", LARGE_FILE)
    with store.reserve("f", 20 * 2**20):  # a file counts while it arrives
        with pytest.raises(StorageFullError):
            store_file(store, "g", bytes(2 * 2**20))
        assert store.get_source(store_file(store, "h", b"y,x"))


def test_file_is_freed_unless_it_is_used():
    now = 0
    store = UploadStore(lambda token: None, clock=lambda: now)
    used, unused = (store_file(store, client_id, b"y,x") for client_id in "ab")
    now = uploads.IDLE_SECONDS
    store.get_source(used)
    now += 1
    store.remove_idle_files()
    assert store.get_source(used) and store.get_source(unused) is None


class ManualPool:
    """A pool whose tasks run until the test finishes them. `started` has each file's name."""

    def __init__(self):
        self.started, self.cancelled, self.futures = [], [], []

    def submit(self, function, source, timeout_seconds):
        assert timeout_seconds > 0
        self.started.append(source.name)
        self.futures.append(Future())
        self.futures[-1].set_running_or_notify_cancel()
        return self.futures[-1]

    def cancel(self, future):
        self.cancelled.append(self.started[self.futures.index(future)])


def make_job(name, content=b""):
    return Job(name, len, Source(name, content))


@asynccontextmanager
async def run_queue(**times):
    pool = ManualPool()
    queue = JobQueue(pool, JobTimes(**vars(TIMES) | times))
    task = asyncio.create_task(queue.run())
    yield pool, queue
    assert not task.done()
    task.cancel()


async def await_condition(condition):
    await asyncio.to_thread(wait_until, condition, 20)


def test_equal_jobs_run_once_and_small_files_go_first():
    async def check():
        async with run_queue() as (pool, queue):
            jobs = [make_job("first"), make_job("large", LARGE_FILE), make_job("small")]
            for client_id, job in zip("abcd", [*jobs, jobs[0]], strict=True):
                assert await queue.wait_for_result(client_id, job) is None
            pool.futures[0].set_result("result")
            await await_condition(lambda: len(pool.started) == 2)
            assert await queue.wait_for_result("e", jobs[0]) == "result"
            assert pool.started == ["first", "small"]
            queue.remove_owner("first")
            assert queue.get_result(jobs[0].key) is None

    asyncio.run(check())


@pytest.mark.parametrize("cause", ["other job", "removed file", "expired lease"])
def test_job_is_cancelled_when_nobody_asks_for_it(cause):
    async def check():
        async with run_queue(lease=0.5 if cause == "expired lease" else 60) as (pool, queue):
            await queue.wait_for_result("a", make_job("old"))
            if cause == "other job":
                await queue.wait_for_result("a", make_job("new"))
            if cause == "removed file":
                queue.remove_owner("old")
            await await_condition(lambda: pool.cancelled)
            assert pool.cancelled == ["old"]

    asyncio.run(check())


def test_long_job_yields_to_new_ones_and_is_refused_in_the_end():
    async def check():
        async with run_queue(time_slice=0) as (pool, queue):
            heavy = make_job("heavy")
            await queue.wait_for_result("a", heavy)
            await asyncio.sleep(0.15)
            assert not pool.cancelled
            for name in "bcde":
                await await_condition(lambda: pool.started[-1] == "heavy")
                await queue.wait_for_result(name, make_job(name))
                while pool.started[-1] != name:
                    await asyncio.sleep(0)
                pool.futures[-1].set_result("result")
            assert pool.cancelled == ["heavy"] * 4
            with pytest.raises(DataError, match="other visitors are waiting"):
                await queue.wait_for_result("a", heavy)

    asyncio.run(check())


@pytest.mark.parametrize(
    ("error", "message"),
    [(TimeoutError(), "stopped after 120 s"), (KeyError("secret"), "could not be completed")],
)
def test_failure_is_explained_and_the_log_does_not_quote_it(error, message, caplog):
    async def check():
        async with run_queue(wait=20) as (pool, queue):
            waiting = asyncio.create_task(queue.wait_for_result("a", make_job("file")))
            await await_condition(lambda: pool.futures)
            pool.futures[0].set_exception(error)
            with pytest.raises(DataError, match=message):
                await waiting

    asyncio.run(check())
    assert "secret" not in caplog.text
    assert ("KeyError" in caplog.text) == isinstance(error, KeyError)


def post(server, path, body=b"", token=None, **headers):
    headers = {"X-Client-Id": "test", "X-Upload-Token": token, **headers}
    return requests.post(f"{server.url}/{path}", body, headers=headers, timeout=60)


def submit_form(server, token=None, query="", **fields):
    deadline = time.monotonic() + 600  # the solvers may be compiling
    while time.monotonic() < deadline:
        message = post(server, f"upload/form{query}", urlencode(fields), token).json()
        if not message["is_pending"]:
            return message
    raise TimeoutError


def get_frame(server, query, token=None, view="criteria"):
    url = f"{server.url}/frame/your-data/{view}"
    return requests.get(url, query, headers={"X-Upload-Token": token}, timeout=600)


@pytest.mark.slow
def test_frames_of_an_upload_need_its_token(server):
    content = read_sample_bytes("diabetes").replace(b"progression", b"secret")
    token = post(server, "upload", content).json()["token"]
    other_token = post(server, "upload", content, **{"X-Client-Id": "other"}).json()["token"]
    assert submit_form(server, token)["frame_query"] is None
    query = submit_form(server, token, response=compute_column_id("secret"))["frame_query"]
    response = get_frame(server, query, token)
    assert "Response secret: n = 442" in response.json()["blocks"][0]["title"]
    assert response.headers["Cache-Control"] == "private, no-store"
    for wrong_token in (None, "", "credit", other_token):
        assert get_frame(server, query, wrong_token).status_code == 404
    assert get_frame(server, {}, "unknown").status_code == 404
    assert post(server, "upload/heartbeat", token=token).status_code == 204
    assert post(server, "upload/release", token=token).status_code == 204
    assert get_frame(server, query, token).status_code == 404
    assert post(server, "upload/form", token=token).status_code == 404


@pytest.mark.slow
def test_frames_of_a_sample_need_no_token_and_no_form(server):
    response = get_frame(server, {"sample": "longley", "penalty": 25}, view="map")
    assert "<strong>2</strong> of 6" in response.json()["readout_html"]
    assert response.headers["Cache-Control"].startswith("public")
    assert "was not used" in get_frame(server, {"sample": "other"}).json()["notices_html"][0]
    assert "σ = 70 as given" in get_frame(server, {"fields": "sigma=70"}).text
    query = submit_form(server, query="?sample=longley", sigma=70)["frame_query"]
    assert query == {"sample": "longley", "fields": "sigma=70"}
    assert get_frame(server, {"fields": "sigma=-1"}).status_code == 404
    assert get_frame(server, {}, view="unknown").status_code == 404


@pytest.mark.slow
@pytest.mark.parametrize("field", ["encoding", "delimiter", "decimal", "header_row", "original_p"])
def test_invalid_field_gets_a_message_that_names_it(server, field):
    message = submit_form(server, query="?sample=longley", **{field: "<b>"})
    assert message["frame_query"] is None
    assert "under More settings" in message["parts_html"] and "<b>" not in message["parts_html"]


@pytest.mark.slow
@pytest.mark.parametrize("path", ["upload", "upload/form", "upload/heartbeat", "upload/release"])
def test_request_needs_the_custom_header_and_an_allowed_origin(server, path):
    assert requests.post(f"{server.url}/{path}", b"y,x", timeout=60).status_code == 403
    assert post(server, path, Origin="https://elsewhere.example").status_code == 403
    assert post(server, path, Origin="https://courses.example").status_code in (200, 404)


@pytest.mark.slow
def test_oversized_request_is_refused_before_its_body(server):
    headers = {"X-Client-Id": "test", "Content-Length": str(limits.BYTES + 1)}
    with closing(http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection:
        connection.request("POST", "/upload", headers=headers)
        assert connection.getresponse().status == 413
    assert post(server, "upload/form?sample=credit", bytes(2**20)).status_code == 413
