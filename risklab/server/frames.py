"""`GET /frame/PAGE/VIEW?QUERY`. It needs no session, so any replica can answer it."""

from collections.abc import Mapping
from functools import partial
from http import HTTPStatus

from cachetools import LRUCache
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from risklab.lessons import LESSON_PAGES, load_lesson, parse_address
from risklab.model.lesson import Lesson
from risklab.model.link import LANGUAGE, parse_link
from risklab.rendering.frame import render_frame
from risklab.rendering.messages import FrameRequest
from risklab.rendering.serialization import encode_json
from risklab.server.scheduler import Scheduler

CACHE_BYTES = 32 * 2**20
_MAX_CACHED_QUERY_BYTES = 1000
_MAX_CLIENT_ID_LENGTH = 64


def parse_frame_request(lesson: Lesson, view_name: str, query: Mapping[str, str]) -> FrameRequest:
    """Parse a frame's query: a link, and the keys `lang`, `webgl` and `csv`."""
    return FrameRequest(
        parse_link(lesson, {"view": view_name, **query}),
        lang=LANGUAGE.parse(query.get(LANGUAGE.key)) or LANGUAGE.default,
        has_webgl=query.get("webgl") != "false",
        csv_name=query.get("csv"),
    )


def make_json_response(body: bytes, *, is_public: bool) -> Response:
    headers = {
        "Cache-Control": "public, max-age=60" if is_public else "no-store",
        "Content-Encoding": "identity",  # compressing a frame costs as much as computing it
    }
    return Response(body, headers=headers, media_type="application/json")


class FrameEndpoint:
    """Frames render on the event loop: each takes about a millisecond and holds the GIL."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._cache: LRUCache[tuple[str, bytes], bytes] = LRUCache(CACHE_BYTES, getsizeof=len)

    async def serve_frame(self, request: Request) -> Response:
        key = request.scope["path"], request.scope["query_string"]
        if body := self._cache.get(key):
            return make_json_response(body, is_public=True)
        page, view_name = parse_address(request.path_params["page"]), request.path_params["view"]
        if page not in LESSON_PAGES or not load_lesson(page).get_view(view_name):
            return JSONResponse({"error": "unknown page or view"}, HTTPStatus.NOT_FOUND)

        client_id = request.headers.get("x-client-id") or (request.client or [""])[0]
        study_runner = partial(
            self._scheduler.watch_studies,
            client_id[:_MAX_CLIENT_ID_LENGTH],
            start="x-defer-studies" not in request.headers,
        )
        frame_request = parse_frame_request(load_lesson(page), view_name, request.query_params)
        frame = render_frame(frame_request, study_runner)
        body, is_final = encode_json(frame), frame.poll_ms is None and not frame.has_failed
        if is_final and len(key[1]) <= _MAX_CACHED_QUERY_BYTES:
            self._cache[key] = body
        return make_json_response(body, is_public=is_final)
