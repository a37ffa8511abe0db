"""A fair queue of simulations, shared by every client.

A client's lease on its studies lasts only while it polls. Leased studies run one chunk at a time,
and the client with the least worker time goes next. Equal studies are one job. Finished and
abandoned jobs stay in a bounded cache.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from riskcore.simulation import Draws, Result, Study
from risklab.rendering.messages import Progress
from risklab.server.pools import PoolStoppedError

CACHE_BYTES = 64 * 2**20
_BYTES_PER_JOB = 20_000  # bounds the number of jobs too
_LEASE_SECONDS = 4.0
_LEASE_SECONDS_PER_WAITING_CLIENT = 0.04  # twice the growth of the polling interval
_RETRY_SECONDS = 20.0


@dataclass(eq=False)
class _Job:
    study: Study
    result: Result | None = None
    finished_chunk_count: int = 0
    size_bytes: int = _BYTES_PER_JOB
    is_running: bool = False
    failure_time: float | None = None

    @property
    def has_failed(self) -> bool:
        return self.failure_time is not None

    @property
    def is_finished(self) -> bool:
        return self.has_failed or self.finished_chunk_count == self.study.chunk_count


@dataclass
class _Lease:
    jobs: list[_Job]
    expiry_time: float = 0.0
    worker_seconds: float = 0.0


class Scheduler:
    def __init__(
        self,
        submit: Callable[..., Future[Draws]],
        thread_count: int,
        *,
        cache_bytes: int = CACHE_BYTES,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._submit, self._free_bytes, self._clock = submit, cache_bytes, clock
        # Least recently used first. An OrderedDict would hash every study on every iteration.
        self._jobs: dict[Study, _Job] = {}
        self._leases: dict[str, _Lease] = {}
        self._condition = threading.Condition()
        self._unstarted_thread_count = thread_count

    def watch_studies(
        self, client_id: str, studies: Sequence[Study], *, start: bool = True
    ) -> Progress:
        """Report on `studies`, and replace the client's lease with one on them.

        Without `start`, only the cache is read.
        """
        with self._condition:
            jobs = [self._get_job(study, create=start) for study in studies]
            previous = self._leases.pop(client_id, None)
            is_pending = not all(job.is_finished for job in jobs)
            queue_length = len(self._leases)
            if start and is_pending:
                lease = previous if previous and previous.jobs == jobs else _Lease(jobs)
                duration = _LEASE_SECONDS + _LEASE_SECONDS_PER_WAITING_CLIENT * queue_length
                lease.expiry_time = self._clock() + duration
                self._leases[client_id] = lease
                self._wake_threads()
            chunk_count = sum(job.study.chunk_count for job in jobs)
            return Progress(
                results=[job.result for job in jobs],
                fraction=sum(job.finished_chunk_count for job in jobs) / chunk_count if jobs else 1,
                is_pending=is_pending,
                has_failed=any(job.has_failed for job in jobs),
                queue_length=queue_length,
            )

    def _get_job(self, study: Study, *, create: bool) -> _Job:
        job = self._jobs.pop(study, None)
        if job is None:
            job = _Job(study)
            if not create:
                return job
            self._free_bytes -= job.size_bytes
        if job.failure_time is not None and self._clock() > job.failure_time + _RETRY_SECONDS:
            job.failure_time = None  # the cause, such as a lack of memory, may have passed
        self._jobs[study] = job
        return job

    def _wake_threads(self) -> None:
        for _ in range(self._unstarted_thread_count):
            threading.Thread(target=self._run_jobs, name="simulations", daemon=True).start()
        self._unstarted_thread_count = 0
        self._condition.notify_all()

    def _choose_job(self) -> tuple[_Lease, _Job] | None:
        now = self._clock()
        self._leases = {
            client_id: lease
            for client_id, lease in self._leases.items()
            if lease.expiry_time > now and not all(job.is_finished for job in lease.jobs)
        }
        for lease in sorted(self._leases.values(), key=lambda lease: lease.worker_seconds):
            if ready := [job for job in lease.jobs if not job.is_finished and not job.is_running]:
                return lease, min(ready, key=lambda job: job.finished_chunk_count)
        return None

    def _run_jobs(self) -> None:
        while True:
            with self._condition:
                while (choice := self._choose_job()) is None:
                    self._condition.wait()
                lease, job = choice
                job.is_running = True
            start_time = self._clock()
            self._run_chunk(job)
            with self._condition:
                job.is_running = False
                lease.worker_seconds += self._clock() - start_time
                self._evict_jobs()
                self._condition.notify_all()

    def _run_chunk(self, job: _Job) -> None:
        try:
            chunk = self._submit(job.study.run_chunk, job.finished_chunk_count).result()
            earlier = [job.result.draws] if job.result else []
            result = Result.from_chunks(job.study, [*earlier, chunk])
        except Exception as error:
            if not isinstance(error, PoolStoppedError):
                logging.getLogger(__name__).exception("%s failed", job.study)
            job.failure_time = self._clock()
            return
        with self._condition:
            job.result, job.finished_chunk_count = result, job.finished_chunk_count + 1
            chunk_bytes = sum(array.nbytes for array in chunk.values())
            job.size_bytes += chunk_bytes
            self._free_bytes -= chunk_bytes

    def _evict_jobs(self) -> None:
        """Drop the least recently used jobs that no client has leased."""
        leased = {job for lease in self._leases.values() for job in lease.jobs}
        for job in list(self._jobs.values()):
            if self._free_bytes >= 0:
                break
            if job not in leased and not job.is_running:
                self._free_bytes += self._jobs.pop(job.study).size_bytes
