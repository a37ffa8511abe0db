"""`GET /lecture/NAME`: a shipped lecture, or the file of `risklab present`, as a plain document."""

import os
from functools import cache
from http import HTTPStatus
from pathlib import Path

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from risklab.lectures import (
    PRESENTED_NAME,
    PRESENTED_PATH_VARIABLE,
    SHIPPED_LECTURES,
    get_shipped_path,
)
from risklab.lectures.document import render_lecture
from risklab.lectures.parser import LectureError, read_lecture
from risklab.model.link import LANGUAGE
from risklab.rendering.page import render_template
from risklab.server.pages import make_server_context


class LectureEndpoint:
    def __init__(self, url_prefix: str, assets_directory: str) -> None:
        self._url_prefix = url_prefix
        self._assets_path = url_prefix + assets_directory
        self._presented_path = os.environ.get(PRESENTED_PATH_VARIABLE)
        self._render_shipped = cache(self._render_document)

    def _render_document(self, path: Path, lang: str) -> str:
        lecture = read_lecture(path, lang)
        context = make_server_context("home", lang, self._url_prefix)
        return render_template(
            "server_document.html",
            context,
            title=lecture.title,
            assets_path=self._assets_path,
            body=Markup(render_lecture(lecture, context)),
        )

    def serve_lecture(self, request: Request) -> Response:
        name = request.path_params["name"]
        lang = LANGUAGE.parse(request.query_params.get(LANGUAGE.key)) or LANGUAGE.default
        if name in SHIPPED_LECTURES:
            document = self._render_shipped(get_shipped_path(name, lang), lang)
        elif name == PRESENTED_NAME and self._presented_path:
            try:  # read on every request, so that reloading the page shows an edit
                document = self._render_document(Path(self._presented_path), lang)
            except (LectureError, OSError) as error:
                return PlainTextResponse(str(error), HTTPStatus.UNPROCESSABLE_CONTENT)
        else:
            return PlainTextResponse("unknown lecture", HTTPStatus.NOT_FOUND)
        return HTMLResponse(document, headers={"Cache-Control": "no-cache"})
