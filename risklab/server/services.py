"""Builds the server's parts, once, and runs them for its lifetime."""

import asyncio
import gc
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from importlib import import_module

from starlette.middleware import Middleware
from starlette.routing import Route

from risklab.lessons import load_lessons
from risklab.server import heap
from risklab.server.assets import AssetEndpoint
from risklab.server.data import DataEndpoint
from risklab.server.document import DocumentMiddleware
from risklab.server.exercises import SheetEndpoint
from risklab.server.frames import FrameEndpoint
from risklab.server.lectures import LectureEndpoint
from risklab.server.limits import MAX_CONNECTIONS, RequestLimitMiddleware
from risklab.server.pools import WorkerPools
from risklab.server.scheduler import Scheduler

_TRIM_INTERVAL_SECONDS = 10
_FILE_DESCRIPTORS_PER_CLIENT = 4


def _raise_file_descriptor_limit() -> None:
    """The usual soft limit, 256 or 1,024, is too low for a class."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        needed = _FILE_DESCRIPTORS_PER_CLIENT * MAX_CONNECTIONS
        allowed = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))


async def _trim_heap_periodically() -> None:
    while True:
        await asyncio.sleep(_TRIM_INTERVAL_SECONDS)
        heap.trim_heap()


class Services:
    """The arguments of `st.App`. `url_prefix` is the site's root, with a slash at each end."""

    def __init__(self, url_prefix: str, allowed_origins: Iterable[str]) -> None:
        self._pools, self._assets = WorkerPools(), AssetEndpoint()
        simulations = self._pools.simulations
        frames = FrameEndpoint(Scheduler(simulations.submit, simulations.size))
        self._data = DataEndpoint(self._pools.uploads)
        lectures = LectureEndpoint(url_prefix, self._assets.directory)
        self.routes = [
            *self._data.list_routes(url_prefix),
            Route(url_prefix + "frame/{page}/{view}", frames.serve_frame),
            Route(url_prefix + self._assets.directory + "/{name}", self._assets.serve_asset),
            Route(url_prefix + "exercises/sheet", SheetEndpoint(url_prefix).serve_sheet),
            Route(url_prefix + "lecture/{name}", lectures.serve_lecture),
        ]
        self.middleware = [
            Middleware(RequestLimitMiddleware, allowed_origins),
            Middleware(DocumentMiddleware, url_prefix, self._assets.directory),
        ]

    def _prepare_slow_parts(self) -> None:
        self._assets.compress_all()
        # riskcore imports this at first use, which would stall every frame for a second.
        import_module("scipy.stats")

    @asynccontextmanager
    async def run(self, app: object) -> AsyncIterator[None]:
        _raise_file_descriptor_limit()
        heap.limit_malloc_arenas()  # every page run has a new thread
        self._pools.start()
        preparation = asyncio.create_task(asyncio.to_thread(self._prepare_slow_parts))
        trimming = asyncio.create_task(_trim_heap_periodically())
        data_jobs = asyncio.create_task(self._data.run())
        # Frozen modules make later collections cheap. A session must never be frozen with them.
        load_lessons()
        gc.freeze()
        yield
        preparation.cancel()
        trimming.cancel()
        data_jobs.cancel()
        self._pools.stop()
