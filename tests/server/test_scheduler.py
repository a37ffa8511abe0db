"""The simulation queue, on a worker and a clock that the test controls."""

import queue
import time
from concurrent.futures import Future

import pytest
from numpy.testing import assert_array_equal

from riskcore.simulation.orthogonal import ColumnNoise
from risklab.server.scheduler import Scheduler
from tests.support.servers import wait_until


class SchedulerHarness:
    def __init__(self, **options):
        self.now, self.submitted = 0.0, queue.Queue()
        self.scheduler = Scheduler(self.submit, 1, clock=lambda: self.now, **options)
        self.watch_studies = self.scheduler.watch_studies

    def submit(self, function, index):
        self.submitted.put((function, index, future := Future()))
        return future

    def finish_chunk(self, seconds=0.1):
        """Finish the submitted chunk, and return its study's seed."""
        function, index, future = self.submitted.get(timeout=30)
        self.now += seconds
        future.set_result(function(index))
        return function.__self__.seed

    def wait_for_chunk(self):
        wait_until(lambda: not self.submitted.empty())

    def is_idle(self):
        time.sleep(0.2)
        return self.submitted.empty()

    def get_cached_result(self, study):
        return self.watch_studies("reader", [study], start=False).results[0]


def make_study(seed, chunks=3):
    return ColumnNoise(n=2, replicates=1000 * chunks, seed=seed)


def test_a_class_shares_one_computation_and_sees_partial_results():
    harness = SchedulerHarness()
    for student in range(200):
        assert harness.watch_studies(str(student), [make_study(1)]).is_pending
    harness.finish_chunk()
    harness.wait_for_chunk()
    progress = harness.watch_studies("0", [make_study(1)])
    assert (progress.results[0].replicates, progress.fraction) == (1000, pytest.approx(1 / 3))
    assert [harness.finish_chunk(), harness.finish_chunk()] == [1, 1]
    wait_until(lambda: not harness.watch_studies("7", [make_study(1)]).is_pending)
    assert harness.is_idle()
    assert_array_equal(
        harness.get_cached_result(make_study(1)).draws["z"], make_study(1).run().draws["z"]
    )


def test_a_new_client_goes_ahead_of_a_long_job_and_then_takes_turns():
    harness = SchedulerHarness()
    harness.watch_studies("long", [make_study(1, chunks=50)])
    harness.finish_chunk()
    harness.wait_for_chunk()
    assert harness.watch_studies("new", [make_study(2, chunks=50)]).queue_length == 1
    order = [harness.finish_chunk() for _ in range(11)]
    assert order[:3] == [1, 2, 2]
    assert order[3:].count(1) == 4


def test_changing_the_settings_stops_the_old_job_and_keeps_its_work():
    harness = SchedulerHarness()
    harness.watch_studies("a", [make_study(1)])
    harness.wait_for_chunk()
    harness.watch_studies("a", [make_study(2)])
    assert [harness.finish_chunk() for _ in range(4)] == [1, 2, 2, 2]
    assert harness.is_idle()
    assert harness.get_cached_result(make_study(1)).replicates == 1000


def test_a_job_stops_when_its_client_stops_polling():
    harness = SchedulerHarness()
    harness.watch_studies("a", [make_study(1)])
    harness.finish_chunk(seconds=60)
    assert harness.is_idle()


def test_the_cache_is_bounded_and_evicts_the_oldest():
    harness = SchedulerHarness(cache_bytes=100_000)
    for seed in range(10):
        harness.watch_studies("a", [make_study(seed, chunks=1)])
        harness.finish_chunk()
        wait_until(lambda seed=seed: harness.get_cached_result(make_study(seed, chunks=1)))
    assert harness.is_idle()
    assert [
        seed for seed in range(10) if harness.get_cached_result(make_study(seed, chunks=1))
    ] == [7, 8, 9]


def test_a_failure_is_reported_and_later_tried_again():
    harness = SchedulerHarness()
    harness.watch_studies("a", [make_study(1)])
    harness.submitted.get(timeout=30)[2].set_exception(MemoryError())
    wait_until(lambda: harness.watch_studies("a", [make_study(1)]).has_failed)
    harness.now += 60
    assert harness.watch_studies("a", [make_study(1)]).is_pending
    assert harness.finish_chunk() == 1
