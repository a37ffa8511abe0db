"""The routes of `/your-data`. docs/your-data.md describes them.

A frame of an upload has `analysis` in its query, so no cache can answer it with a sample's frame.
"""

import asyncio
import io
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import wraps
from http import HTTPStatus
from urllib.parse import unquote, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from risklab.data import Analysis, DataError, limits
from risklab.data.request import Options, Source, analyse_source, build_preview
from risklab.lessons.your_data import PAGE, VIEW_NAMES, make_lesson
from risklab.lessons.your_data.form import SAMPLE, TIME_BUDGET_SECONDS, Form, make_sample_source
from risklab.model.link import LANGUAGE, Query
from risklab.rendering.context import PageContext
from risklab.rendering.data_page import FormState, render_form_message
from risklab.rendering.frame import render_frame, run_studies_now
from risklab.rendering.serialization import encode_json
from risklab.server.data_jobs import Job, JobKey, JobQueue
from risklab.server.frames import make_json_response, parse_frame_request
from risklab.server.pools import Pool
from risklab.server.uploads import StorageFullError, UploadStore

type Handler = Callable[[Request], Awaitable[Response]]

_TOKEN_HEADER, _CLIENT_HEADER = "x-upload-token", "x-client-id"
_MAX_FORM_BYTES = 2**19
_MAX_CLIENT_ID_LENGTH, _MAX_NAME_LENGTH = 64, 255
_CHUNK_TIMEOUT_SECONDS = 30
_EXPIRY_INTERVAL_SECONDS = 5
_PRIVATE = {"Cache-Control": "private, no-store"}


def analyse_with_code(source: Source, options: Options) -> tuple[Analysis, str]:
    """Return the analysis, and Python that repeats it."""
    analysis = analyse_source(source, (*options, ("time_budget", TIME_BUDGET_SECONDS)))
    return analysis, source.format_code(options)


def _make_error(status: HTTPStatus, detail: str) -> HTTPException:
    return HTTPException(status, detail, _PRIVATE)


def _make_private_response(message: object) -> Response:
    return Response(encode_json(message), headers=_PRIVATE, media_type="application/json")


def _get_client_id(request: Request) -> str:
    return request.headers.get(_CLIENT_HEADER, "")[:_MAX_CLIENT_ID_LENGTH]


def _require_client_id(handler: Handler) -> Handler:
    """Another site's page cannot send a custom header, so this stops forged requests."""

    @wraps(handler)
    async def check_and_handle(request: Request) -> Response:
        if not _get_client_id(request):
            raise _make_error(HTTPStatus.FORBIDDEN, "the header X-Client-Id is required")
        return await handler(request)

    return check_and_handle


async def _read_body(request: Request, max_bytes: int) -> bytes:
    body, chunks = io.BytesIO(), request.stream()
    try:
        while chunk := await asyncio.wait_for(anext(chunks), _CHUNK_TIMEOUT_SECONDS):
            if body.tell() + len(chunk) > max_bytes:
                raise _make_error(HTTPStatus.CONTENT_TOO_LARGE, f"the limit is {max_bytes} bytes")
            body.write(chunk)
    except ClientDisconnect, TimeoutError:
        raise _make_error(HTTPStatus.REQUEST_TIMEOUT, "the body is incomplete") from None
    return body.getvalue()


class DataEndpoint:
    """`run` must run while the routes are served."""

    def __init__(self, pool: Pool) -> None:
        self._jobs = JobQueue(pool)
        self._uploads = UploadStore(on_remove=self._jobs.remove_owner)
        self._samples = {name: make_sample_source(name) for name in SAMPLE.options}

    def list_routes(self, url_prefix: str) -> list[Route]:
        handlers = {
            "upload": self._receive_file,
            "upload/form": self._answer_form,
            "upload/heartbeat": self._renew_file,
            "upload/release": self._release_file,
        }
        return [
            Route(url_prefix + "frame/your-data/{view}", self._serve_frame),
            *(
                Route(url_prefix + path, _require_client_id(handler), methods=["POST"])
                for path, handler in handlers.items()
            ),
        ]

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._jobs.run())
            while True:
                await asyncio.sleep(_EXPIRY_INTERVAL_SECONDS)
                self._uploads.remove_idle_files()

    async def _receive_file(self, request: Request) -> Response:
        client_id = _get_client_id(request)
        size_bytes = int(request.headers.get("content-length", limits.BYTES))
        if size_bytes > limits.BYTES:
            raise _make_error(HTTPStatus.CONTENT_TOO_LARGE, f"the limit is {limits.BYTES} bytes")
        name = unquote(request.headers.get("x-file-name", "data.csv"))[-_MAX_NAME_LENGTH:]
        try:
            with self._uploads.reserve(client_id, size_bytes):
                source = Source(name, await _read_body(request, size_bytes))
        except StorageFullError:
            raise _make_error(HTTPStatus.INSUFFICIENT_STORAGE, "the storage is full") from None
        return _make_private_response({"token": self._uploads.add(client_id, source)})

    def _find_upload(self, request: Request) -> tuple[str, Source]:
        token = request.headers.get(_TOKEN_HEADER, "")
        if (source := self._uploads.get_source(token)) is None:
            # On this status nginx tries the next replica, and the browser sends the file again.
            raise _make_error(HTTPStatus.NOT_FOUND, "unknown upload token")
        return token, source

    def _find_sample(self, request: Request) -> tuple[str, Source]:
        name = SAMPLE.parse(request.query_params.get(SAMPLE.key)) or SAMPLE.default
        return name, self._samples[name]

    async def _renew_file(self, request: Request) -> Response:
        self._find_upload(request)
        return Response(status_code=HTTPStatus.NO_CONTENT)

    async def _release_file(self, request: Request) -> Response:
        self._uploads.remove(self._find_upload(request)[0])
        return Response(status_code=HTTPStatus.NO_CONTENT)

    async def _evaluate_form(
        self, client_id: str, owner: str, source: Source, form: Form
    ) -> tuple[FormState, JobKey | None]:
        """Advance the form's jobs. Return its state and, once that has finished, the analysis."""
        state = FormState(form, source.sample)
        try:
            source = replace(source, read_options=form.parse_read_options())
            preview_job = Job(owner, build_preview, source)
            state.preview = await self._jobs.wait_for_result(client_id, preview_job)
            if state.preview is None:
                return replace(state, is_pending=True), None
            state.response = form.find_response(state.preview, source.sample)
            if state.response:
                options = form.parse_analysis_options(state.preview, state.response)
                job = Job(owner, analyse_with_code, source, (options,))
                if result := await self._jobs.wait_for_result(client_id, job):
                    state.analysis = result[0]
                    return state, job.key
                state.is_pending = True
        except DataError as error:
            state.error = error.with_traceback(None)
        return state, None

    async def _answer_form(self, request: Request) -> Response:
        form = Form.parse((await _read_body(request, _MAX_FORM_BYTES)).decode(errors="replace"))
        linked_sample = request.query_params.get(SAMPLE.key)
        find_source = self._find_upload if linked_sample is None else self._find_sample
        owner, source = find_source(request)
        state, key = await self._evaluate_form(_get_client_id(request), owner, source, form)
        if linked_sample != source.sample:
            state.rejected_sample = linked_sample
        frame_query: Query | None = key and {"analysis": key.digest}
        if key and source.sample:  # any replica can compute a sample's frames from its fields
            fields = urlencode(form.fields, doseq=True)
            frame_query = {SAMPLE.key: owner} | ({"fields": fields} if fields else {})
        lang = LANGUAGE.parse(request.query_params.get(LANGUAGE.key)) or LANGUAGE.default
        # With thousands of columns, rendering would block the event loop for every visitor.
        context = PageContext(PAGE, lang)
        message = await asyncio.to_thread(render_form_message, state, context, frame_query)
        return _make_private_response(message)

    async def _analyse_sample(self, request: Request) -> JobKey:
        form = Form.parse(request.query_params.get("fields", ""))
        client_id = _get_client_id(request) or secrets.token_hex()
        while True:
            state, key = await self._evaluate_form(client_id, *self._find_sample(request), form)
            if key:
                return key
            if not state.is_pending or await request.is_disconnected():
                raise _make_error(HTTPStatus.NOT_FOUND, "these fields give no analysis")

    async def _serve_frame(self, request: Request) -> Response:
        view_name, query = request.path_params["view"], request.query_params
        if view_name not in VIEW_NAMES:
            raise _make_error(HTTPStatus.NOT_FOUND, "unknown view")
        is_private = "analysis" in query or _TOKEN_HEADER in request.headers
        if is_private:
            key = JobKey(self._find_upload(request)[0], query.get("analysis", ""))
        else:
            key = await self._analyse_sample(request)
        if not isinstance(result := self._jobs.get_result(key), tuple):
            raise _make_error(HTTPStatus.NOT_FOUND, "unknown analysis")
        frame_request = parse_frame_request(make_lesson(*result), view_name, query)
        link, sample = frame_request.link, query.get(SAMPLE.key, SAMPLE.default)
        if not is_private and SAMPLE.parse(sample) is None:
            link = replace(link, rejected=(*link.rejected, (SAMPLE, sample)))
        frame_request = replace(frame_request, link=link)
        frame = await asyncio.to_thread(render_frame, frame_request, run_studies_now)
        if is_private:
            return _make_private_response(frame)
        return make_json_response(encode_json(frame), is_public=True)
