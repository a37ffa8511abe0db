"""Process pools, with real worker processes."""

import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import CancelledError, wait

import psutil
import pytest

from risklab.server.pools import MAX_ATTEMPTS, Pool, PoolStoppedError
from risklab.server.worker import WorkerDiedError

TIMEOUT_SECONDS = 60
# Tasks are source text, so that workers need not import this module.
WRITE_PID = "import os, re, time; print(os.getpid(), file=open(path, 'a'), flush=True)\n"


@pytest.fixture
def make_pool():
    pools = []

    def make(size=1, **options):
        pools.append(Pool(size, **options))
        return pools[-1]

    yield make
    for pool in pools:
        pool.stop()


def wait_until(predicate, timeout_seconds=TIMEOUT_SECONDS):
    deadline = time.monotonic() + timeout_seconds
    while not predicate():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def read_pid(path):
    wait_until(lambda: path.exists() and path.read_text().endswith("\n"))
    return int(path.read_text().split()[0])


def has_exited(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def get_worker_pid(pool):
    return pool.submit(os.getpid).result(TIMEOUT_SECONDS)


def test_exceptions_output_and_unpicklable_values_leave_the_worker_usable(make_pool):
    pool = make_pool()
    pid = get_worker_pid(pool)
    assert isinstance(pool.submit(int, "x").exception(), ValueError)
    assert isinstance(pool.submit(threading.Lock).exception(), TypeError)
    assert isinstance(pool.submit(id, threading.Lock()).exception(), TypeError)
    assert pool.submit(os.write, 1, b"\n").result() == 1
    assert pool.submit(bytes.upper, b"a" * 2**22).result() == b"A" * 2**22
    assert get_worker_pid(pool) == pid != os.getpid()


def test_task_is_retried_when_its_worker_is_killed(make_pool, tmp_path):
    pool, path = make_pool(), tmp_path / "pids"
    source = WRITE_PID + "if len(open(path).readlines()) == 1: time.sleep(600)"
    future = pool.submit(exec, source, {"path": path})
    psutil.Process(read_pid(path)).kill()
    future.result(TIMEOUT_SECONDS)
    assert len(set(path.read_text().split())) == 2


def test_retries_are_bounded(make_pool, tmp_path):
    pool, path = make_pool(), tmp_path / "pids"
    crashing = pool.submit(exec, WRITE_PID + "os._exit(7)", {"path": path})
    queued = pool.submit(abs, -1)
    with pytest.raises(WorkerDiedError, match="status 7"):
        crashing.result(TIMEOUT_SECONDS)
    assert len(path.read_text().split()) == MAX_ATTEMPTS
    assert queued.result(TIMEOUT_SECONDS) == 1


def test_cancel_kills_only_the_worker_of_that_task(make_pool, tmp_path):
    pool, paths = make_pool(2), [tmp_path / "cancelled", tmp_path / "other"]
    source = WRITE_PID + "while path.exists(): time.sleep(0.01)"
    cancelled, other = (pool.submit(exec, source, {"path": path}) for path in paths)
    cancelled_pid, other_pid = map(read_pid, paths)
    cancelled_in_queue, queued = pool.submit(time.sleep, 600), pool.submit(abs, -1)
    pool.cancel(cancelled_in_queue)
    pool.cancel(cancelled)
    assert not wait([cancelled, cancelled_in_queue], TIMEOUT_SECONDS).not_done
    for future in (cancelled, cancelled_in_queue):
        with pytest.raises(CancelledError):
            future.result()
    assert queued.result(TIMEOUT_SECONDS) == 1
    assert has_exited(cancelled_pid) and not has_exited(other_pid)
    paths[1].unlink()
    other.result(TIMEOUT_SECONDS)


@pytest.mark.slow
def test_timeout_excludes_time_in_the_queue(make_pool):
    pool = make_pool()
    pool.submit(time.sleep, 1.2)
    fast = pool.submit(os.getpid, timeout_seconds=1)
    slow = pool.submit(time.sleep, 600, timeout_seconds=0.1)
    assert isinstance(slow.exception(TIMEOUT_SECONDS), TimeoutError)
    assert has_exited(fast.result())
    assert get_worker_pid(pool) != fast.result()


def test_stop_fails_running_queued_and_later_tasks(make_pool):
    pool = make_pool()
    pid = get_worker_pid(pool)
    futures = [pool.submit(time.sleep, 600) for _ in range(2)]
    wait_until(futures[0].running)
    pool.stop()
    for future in [*futures, pool.submit(os.getpid)]:
        assert isinstance(future.exception(0), PoolStoppedError)
    assert has_exited(pid)


def test_worker_is_replaced_after_max_tasks(make_pool):
    pool = make_pool(max_tasks=2)
    first, second, third = [get_worker_pid(pool) for _ in range(3)]
    assert first == second != third


def test_idle_worker_exits(make_pool):
    pool = make_pool(idle_seconds=0.05)
    pid = get_worker_pid(pool)
    wait_until(lambda: has_exited(pid))
    assert get_worker_pid(pool) != pid


def test_pool_keeps_no_reference_to_a_finished_task(make_pool):
    future = make_pool().submit(os.getpid, timeout_seconds=600)
    future.result()
    reference = weakref.ref(future)
    del future
    wait_until(lambda: reference() is None)


def test_worker_does_not_import_from_the_working_directory(make_pool, tmp_path, monkeypatch):
    for module in ("random", "pickle", "psutil"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('shadowed')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), *sys.path])
    assert make_pool().submit(eval, "__import__('random').randint(1, 1)").result() == 1


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs PR_SET_PDEATHSIG")
@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGHUP"])
def test_worker_holding_the_gil_exits_with_the_server(tmp_path, signal_name):
    path, source = tmp_path / "pid", WRITE_PID + "sum(range(10**11))"
    program = (
        "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        "from risklab.server.pools import Pool\n"
        f"Pool(1).submit(exec, {source!r}, {{'path': {str(path)!r}}}).result()"
    )
    with subprocess.Popen([sys.executable, "-c", program]) as server:
        try:
            pid = read_pid(path)
        finally:
            server.send_signal(getattr(signal, signal_name))
    wait_until(lambda: has_exited(pid), timeout_seconds=5)
