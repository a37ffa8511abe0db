"""Runs the jobs of `/your-data` one at a time, and only for as long as a client asks for them."""

import asyncio
import hashlib
import logging
import pickle
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from cachetools import LRUCache, TTLCache

from risklab.data import DataError
from risklab.data.messages import make_data_error
from risklab.data.request import Source
from risklab.lessons.your_data.form import make_form_error
from risklab.server.pools import Pool
from risklab.server.uploads import SMALL_FILE_BYTES

CACHE_BYTES = 64 * 2**20
_MAX_PREEMPTIONS = 3
_CHECK_INTERVAL_SECONDS = 0.1
_MAX_CLIENTS = 20_000


@dataclass(frozen=True)
class JobTimes:
    """Durations in seconds.

    Attributes
    ----------
    wait
        How long one request waits for its job.
    lease
        A job is cancelled this long after the last request for it began.
    min_run
        A running job is not cancelled sooner, because a new worker takes about as long to start.
    time_slice
        A job that has run this long is stopped for a new one, and starts again after it.
    timeout
        The limit on one run.
    """

    wait: float = 1
    lease: float = 6
    min_run: float = 1.5
    time_slice: float = 12
    timeout: float = 120


class JobKey(NamedTuple):
    """`owner` is an upload's token or a sample's name."""

    owner: str
    digest: str


@dataclass(frozen=True)
class Job[T]:
    """The call `function(source, *arguments)`."""

    owner: str
    function: Callable[..., T]
    source: Source
    arguments: tuple[Any, ...] = ()

    @cached_property
    def key(self) -> JobKey:
        call = repr((self.function.__name__, self.source.read_options, self.arguments))
        return JobKey(self.owner, hashlib.blake2s(call.encode(), digest_size=12).hexdigest())


@dataclass
class _Entry:
    job: Job[Any]
    finished: asyncio.Event = field(default_factory=asyncio.Event)
    preemption_count: int = 0

    def compute_priority(self) -> tuple[int, bool]:
        return self.preemption_count, len(self.job.source.content) > SMALL_FILE_BYTES


class JobQueue:
    """New jobs go first, and among them small files. Equal jobs are computed once.

    Every method must be called on the event loop on which `run` runs.
    """

    def __init__(self, pool: Pool, times: JobTimes = JobTimes()) -> None:
        self._pool, self._times = pool, times
        self._entries: dict[JobKey, _Entry] = {}
        self._has_entries = asyncio.Event()
        self._leases: TTLCache[str, JobKey] = TTLCache(_MAX_CLIENTS, times.lease)
        self._results: LRUCache[JobKey, Any] = LRUCache(
            CACHE_BYTES, getsizeof=lambda result: len(pickle.dumps(result))
        )
        # A timeout or a crash is reported to those who wait, and is not final.
        self._failures: TTLCache[JobKey, DataError] = TTLCache(_MAX_CLIENTS, 2 * times.wait)

    def get_result(self, key: JobKey) -> Any:
        """Return a finished job's result or `DataError`, and otherwise None."""
        return self._results.get(key) or self._failures.get(key)

    async def wait_for_result[T](self, client_id: str, job: Job[T]) -> T | None:
        """Return the result, or None if it is still pending. This ends the client's other job.

        Raises
        ------
        DataError
            If the job raised it, or failed in any other way.
        """
        if self.get_result(job.key) is None:
            self._leases[client_id] = job.key
            entry = self._entries.setdefault(job.key, _Entry(job))
            self._has_entries.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(entry.finished.wait(), self._times.wait)
        result: T | DataError | None = self.get_result(job.key)
        if isinstance(result, DataError):
            raise DataError(result.message, result.option)  # the original would collect tracebacks
        return result

    def remove_owner(self, owner: str) -> None:
        """Cancel the owner's jobs, and discard its results."""
        for mapping in (self._entries, self._results, self._failures):
            for key in [key for key in mapping if key.owner == owner]:
                mapping.pop(key, None)

    async def run(self) -> None:
        while await self._has_entries.wait():
            self._remove_abandoned_entries()
            if self._entries:
                await self._run_entry(min(self._entries.values(), key=_Entry.compute_priority))
            else:
                self._has_entries.clear()

    def _remove_abandoned_entries(self) -> None:
        for key in self._entries.keys() - set(self._leases.values()):
            del self._entries[key]

    async def _run_entry(self, entry: _Entry) -> None:
        job, times = entry.job, self._times
        future = self._pool.submit(
            job.function, job.source, *job.arguments, timeout_seconds=times.timeout
        )
        completion = asyncio.wrap_future(future)
        completion.add_done_callback(lambda done: done.cancelled() or done.exception())
        start_time = time.monotonic()
        while not (await asyncio.wait([completion], timeout=_CHECK_INTERVAL_SECONDS))[0]:
            if not future.running():  # the pool compiles the solvers first
                start_time = time.monotonic()
            run_seconds = time.monotonic() - start_time
            if run_seconds > times.min_run:
                self._remove_abandoned_entries()
            is_preempted = run_seconds > times.time_slice and any(
                other is not entry and not other.preemption_count
                for other in self._entries.values()
            )
            if is_preempted or job.key not in self._entries:
                self._pool.cancel(future)
                entry.preemption_count += 1
                if entry.preemption_count > _MAX_PREEMPTIONS:
                    self._failures[job.key] = make_form_error("busy")
                    self._finish_entry(job.key)
                return
        if job.key in self._entries:
            self._store_result(job, future)
            self._finish_entry(job.key)

    def _finish_entry(self, key: JobKey) -> None:
        if entry := self._entries.pop(key, None):
            entry.finished.set()

    def _store_result(self, job: Job[Any], future: Future[Any]) -> None:
        try:
            error = future.exception()
            self._results[job.key] = error if isinstance(error, DataError) else future.result()
        except TimeoutError:
            self._failures[job.key] = make_form_error("timeout", seconds=self._times.timeout)
        except Exception as failure:
            # Only the type is logged: an exception's text can quote the file.
            names = job.function.__name__, type(failure).__name__
            logging.getLogger(__name__).error("%s failed with %s", *names)
            self._failures[job.key] = make_data_error("failed")
