"""`GET /exercises/sheet?seed=…&view=…&answer.FIELD=…`. It needs no session and stores nothing."""

from functools import partial

from starlette.requests import Request
from starlette.responses import Response

from risklab.exercises.page import render_sheet
from risklab.model.link import LANGUAGE
from risklab.rendering.context import PageContext, format_server_href
from risklab.rendering.serialization import encode_json
from risklab.server.frames import make_json_response

_ANSWER_PREFIX = "answer."


class SheetEndpoint:
    def __init__(self, url_prefix: str) -> None:
        self._format_href = partial(format_server_href, url_prefix=url_prefix)

    async def serve_sheet(self, request: Request) -> Response:
        query = request.query_params
        lang = LANGUAGE.parse(query.get(LANGUAGE.key)) or LANGUAGE.default
        answers = {
            key.removeprefix(_ANSWER_PREFIX): typed
            for key, typed in query.items()
            if key.startswith(_ANSWER_PREFIX)
        }
        context = PageContext("exercises", lang, self._format_href)
        message = render_sheet(query.get("seed", ""), query.get("view", ""), answers, context)
        return make_json_response(encode_json(message), is_public=False)
