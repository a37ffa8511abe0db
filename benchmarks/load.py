"""A class on one server process, on loopback.

python -m benchmarks.load [--students N] [--seconds S] [--simulating N] [--rounds N] [PAGE ...]

Each student opens a page, keeps its websocket, and every 3 s moves a slider to a random position.
The students are spread over the exact views of the pages, or of all, and a lecturer drags
throughout. `--simulating` adds students who each run a simulation with its own seed. `--rounds`
repeats with a new class, to show whether memory is level.
"""

import argparse
import asyncio
import gc
import itertools
import random
import resource
import time
from contextlib import AsyncExitStack
from typing import Any

import numpy as np
import uvloop

from benchmarks.views import get_slider_value, list_sliders, list_views
from risklab.lessons import PAGES, format_address
from risklab.model.lesson import View
from tests.support.servers import Server, serve_app
from tests.support.students import Student

MOVE_INTERVAL_SECONDS, SCREEN_FRAME_SECONDS = 3.0, 1 / 60


async def move_sliders(
    student: Student, page: str, view: View[Any], end_time: float
) -> list[float]:
    """Return the latency of each move, counted from when it was due. Moves accumulate."""
    rng, query, latencies = random.Random(student.client_id), {"lang": "en"}, []
    due_time = time.perf_counter() + rng.uniform(0, MOVE_INTERVAL_SECONDS)
    while due_time < end_time:
        await asyncio.sleep(due_time - time.perf_counter())
        slider = rng.choice(list_sliders(view))
        query[slider.key] = str(get_slider_value(slider, rng.random()))
        await student.fetch_frame_bytes(page, view.name, query)
        latencies.append(time.perf_counter() - due_time)
        due_time += MOVE_INTERVAL_SECONDS
    return latencies


async def drag_slider(url: str, end_time: float) -> float:
    """Return the frames a second of a drag with two requests in flight, none of them cached."""
    start_time, rng = time.perf_counter(), random.Random()

    async def request_alternate_frames() -> int:
        async with Student(url) as lecturer:
            count = 0
            while (now := time.perf_counter()) < end_time:
                query = {"penalty": rng.uniform(0, 6)}
                await lecturer.fetch_frame_bytes("coordinate-risk", "slices", query)
                count += 1
                await asyncio.sleep(now + 2 * SCREEN_FRAME_SECONDS - time.perf_counter())
            return count

    counts = await asyncio.gather(request_alternate_frames(), request_alternate_frames())
    return sum(counts) / (time.perf_counter() - start_time)


async def run_simulations(url: str) -> None:
    async with Student(url) as student:
        while True:
            await student.fetch_final_frame("correlated", "risk", {"seed": random.randrange(10**9)})


def measure_megabytes(server: Server) -> float:
    processes = [server.process, *server.process.children(recursive=True)]
    return sum(process.memory_full_info().pss for process in processes) / 2**20


async def run_class(server: Server, arguments: argparse.Namespace) -> None:
    pages = arguments.pages or PAGES
    views = [(page, view) for page, view in list_views(simulated=False) if page in pages]
    views = list(itertools.islice(itertools.cycle(views), arguments.students))
    async with AsyncExitStack() as stack:

        async def open_view(page: str, view: View[Any]) -> Student:
            student = await stack.enter_async_context(Student(server.url))
            await student.open_page(f"{format_address(page)}?view={view.name}")
            await student.fetch_frame_bytes(page, view.name, {"lang": "en"})
            return student

        start_time, students = time.perf_counter(), []
        for batch in itertools.batched(views, 20, strict=False):
            students += await asyncio.gather(*itertools.starmap(open_view, batch))
        opening_rate = len(students) / (time.perf_counter() - start_time)
        gc.collect()
        gc.disable()  # the load generator's own pauses are not the server's latency
        simulations = [
            asyncio.create_task(run_simulations(server.url)) for _ in range(arguments.simulating)
        ]
        cpu_seconds, end_time = (
            sum(server.process.cpu_times()[:2]),
            time.perf_counter() + arguments.seconds,
        )
        drag_rate, *latencies = await asyncio.gather(
            drag_slider(server.url, end_time),
            *(move_sliders(s, *view, end_time) for s, view in zip(students, views, strict=True)),
        )
        cpu_share = (sum(server.process.cpu_times()[:2]) - cpu_seconds) / (
            time.perf_counter() - end_time + arguments.seconds
        )
        for simulation in simulations:
            simulation.cancel()
        gc.enable()
        median, p95 = 1000 * np.percentile(np.concatenate(latencies), [50, 95])
        print(
            f"{len(students)} students: median {median:.0f} ms, p95 {p95:.0f} ms; "
            f"lecturer {drag_rate:.0f} frames/s; server CPU {cpu_share:.0%}; "
            f"{opening_rate:.0f} pages opened/s; {measure_megabytes(server):.0f} MB with workers",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"students": 2500, "seconds": 30, "simulating": 0, "rounds": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("pages", nargs="*")
    arguments = parser.parse_args()
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with serve_app() as server:
        for _ in range(arguments.rounds):
            uvloop.run(run_class(server, arguments))


if __name__ == "__main__":
    main()
