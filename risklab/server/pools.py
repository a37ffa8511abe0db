"""Process pools, so that no computation holds the web server's GIL."""

import math
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from typing import Any

import loky
import numpy as np

import riskcore
from risklab.server.worker import WorkerDiedError, WorkerProcess

MAX_ATTEMPTS = 3
_SINGLE_THREAD_ENV = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"
)
# By default glibc and Arrow retain the peak memory of the largest file.
_UPLOAD_WORKER_ENV = {"MALLOC_MMAP_THRESHOLD_": str(2**20), "ARROW_DEFAULT_MEMORY_POOL": "system"}
# A 1 MiB mmap threshold slows simulations by a fifth; 4 MiB does not slow them.
_SIMULATION_WORKER_ENV = {
    "MALLOC_MMAP_THRESHOLD_": str(4 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
}


class PoolStoppedError(RuntimeError):
    """The pool was stopped before the task finished."""


@dataclass(eq=False)
class _Task:
    future: Future[Any]
    call: tuple[Callable[..., Any], tuple[Any, ...]]
    timeout_seconds: float | None
    abort_error: BaseException | None = None


@dataclass
class _Slot:
    """One dispatcher thread's worker and running task."""

    worker: WorkerProcess | None = None
    task: _Task | None = None


class Pool:
    """Low-priority worker processes that start on demand and fail independently.

    A task whose worker dies is retried at once in a new one, so tasks must be idempotent.
    After `MAX_ATTEMPTS` attempts its future raises `WorkerDiedError`.

    Parameters
    ----------
    size : int
        Maximum number of workers.
    idle_seconds : float, optional
        A worker exits after this long without a task.
    max_tasks : float
        A worker is replaced after this many tasks.
    environment : mapping, optional
        Extra environment variables for the workers.
    """

    def __init__(
        self,
        size: int,
        idle_seconds: float | None = None,
        max_tasks: float = math.inf,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.size = size
        self._idle_seconds, self._max_tasks = idle_seconds, max_tasks
        self._environment = {**_SINGLE_THREAD_ENV, **(environment or {})}
        self._condition = threading.Condition()
        self._queue: deque[_Task] = deque()
        self._slots = [_Slot() for _ in range(size)]
        self._threads: list[threading.Thread] = []
        self._is_stopped = False

    def submit[T](
        self, function: Callable[..., T], *args: Any, timeout_seconds: float | None = None
    ) -> Future[T]:
        """Queue `function(*args)`, which must be picklable.

        Parameters
        ----------
        timeout_seconds : float, optional
            Once the task has run this long, its worker is killed and its future raises
            `TimeoutError`. Time in the queue does not count; starting a worker does.
        """
        future: Future[T] = Future()
        with self._condition:
            if self._is_stopped:
                future.set_exception(PoolStoppedError())
                return future
            self._queue.append(_Task(future, (function, args), timeout_seconds))
            if len(self._threads) < self.size:
                slot = self._slots[len(self._threads)]
                thread = threading.Thread(target=self._dispatch_tasks, args=[slot], daemon=True)
                self._threads.append(thread)
                thread.start()
            self._condition.notify()
        return future

    def cancel(self, future: Future[Any]) -> None:
        """Cancel a task, killing its worker if it is running. No other task is affected.

        Unless the task had finished, `future.result()` then raises `CancelledError`.
        """
        future.cancel()
        self._abort_task(future, CancelledError())

    def stop(self) -> None:
        """Kill the workers. Unfinished and later tasks raise `PoolStoppedError`."""
        with self._condition:
            self._is_stopped = True
            for slot in self._slots:
                if slot.task:
                    self._abort_task(slot.task.future, PoolStoppedError())
            self._condition.notify_all()
        for thread in self._threads:
            thread.join()

    def _abort_task(self, future: Future[Any], error: BaseException) -> None:
        with self._condition:
            for task in [task for task in self._queue if task.future is future]:
                self._queue.remove(task)  # release its arguments now
                future.set_running_or_notify_cancel()
            for slot in self._slots:
                if slot.task and slot.task.future is future:
                    slot.task.abort_error = slot.task.abort_error or error
                    if slot.worker:
                        slot.worker.kill()

    def _dispatch_tasks(self, slot: _Slot) -> None:
        while self._queue or not self._is_stopped:
            self._run_next_task(slot)
        self._close_worker(slot)

    def _run_next_task(self, slot: _Slot) -> None:
        """Run one task, or close an idle worker. No reference to the task outlives this call."""
        with self._condition:
            self._condition.wait_for(lambda: self._queue or self._is_stopped, self._idle_seconds)
            task = slot.task = self._queue.popleft() if self._queue else None
            if task and not task.future.set_running_or_notify_cancel():
                slot.task = None
                return
        if task is None:
            self._close_worker(slot)
            return

        timer = None
        if task.timeout_seconds is not None:
            timeout_error = TimeoutError(f"the task exceeded {task.timeout_seconds} seconds")
            timer = threading.Timer(
                task.timeout_seconds, self._abort_task, [task.future, timeout_error]
            )
            timer.daemon = True
            timer.start()
        try:
            result, error = pickle.loads(self._send_with_retries(slot, task))
        except Exception as dispatch_error:
            result, error = None, dispatch_error.with_traceback(None)
        if timer:
            timer.cancel()
        with self._condition:
            slot.task = None

        if task.abort_error or (slot.worker and slot.worker.task_count >= self._max_tasks):
            self._close_worker(slot)
        if (error := task.abort_error or error) is None:
            task.future.set_result(result)
        else:
            task.future.set_exception(error)

    def _send_with_retries(self, slot: _Slot, task: _Task) -> bytes:
        request, attempt_count = pickle.dumps(task.call), 0
        while True:
            with self._condition:
                if task.abort_error or self._is_stopped:
                    raise PoolStoppedError  # the caller reports `abort_error` if it is set
                worker = slot.worker = slot.worker or WorkerProcess(self._environment)
            try:
                return worker.send_request(request)
            except WorkerDiedError:
                self._close_worker(slot)
                attempt_count += 1
                if attempt_count == MAX_ATTEMPTS:
                    raise

    def _close_worker(self, slot: _Slot) -> None:
        with self._condition:
            worker, slot.worker = slot.worker, None
        if worker:
            worker.close()


def compile_kernels() -> None:
    """Compile every numba kernel, or load it from numba's cache."""
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((20, 6)), rng.standard_normal((2, 20))
    riskcore.best_subsets(X, y)
    riskcore.select_subset(X, y, 2)
    riskcore.lasso_path(X, y, [0.1])
    riskcore.restricted_eigenvalue(X, [0, 1])


class WorkerPools:
    """The server's pools. No process starts before `start` or the first task.

    Attributes
    ----------
    simulations : Pool
        Up to four workers, leaving one core for the server.
    uploads : Pool
        One worker, so files are analysed one at a time.
    """

    def __init__(self) -> None:
        # loky's count respects a container's CPU quota, unlike `os.process_cpu_count`.
        worker_count = min(max(loky.cpu_count() - 1, 1), 4)
        self.simulations = Pool(worker_count, environment=_SIMULATION_WORKER_ENV)
        # An idle worker exits to release the files' memory. Each file also leaks about 45 kB
        # outside Python's heap, which `max_tasks` bounds.
        self.uploads = Pool(1, idle_seconds=60, max_tasks=300, environment=_UPLOAD_WORKER_ENV)

    def start(self) -> None:
        """Start the workers without blocking.

        Kernels compile in the upload pool, so simulations that need none do not wait.
        """
        self.simulations.submit(os.getpid)
        self.uploads.submit(compile_kernels).add_done_callback(self._load_kernels)

    def stop(self) -> None:
        """Stop both pools."""
        self.uploads.stop()
        self.simulations.stop()

    def _load_kernels(self, compilation: Future[None]) -> None:
        if compilation.exception() is None:
            for _ in range(self.simulations.size):
                self.simulations.submit(compile_kernels)
