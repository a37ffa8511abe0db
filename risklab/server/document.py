"""Answers a page's address with the whole page, so that its figure does not wait for Streamlit."""

import re
from http import HTTPStatus

from markupsafe import Markup
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from risklab.lessons import PAGES, format_address
from risklab.model.link import LANGUAGE
from risklab.rendering.page import render_template
from risklab.server.pages import make_server_context, render_page

_STREAMLIT_SCRIPT = re.compile(r'<script type="module".*?</script>')
_HEADERS = {"Cache-Control": "no-cache", "Vary": "Accept-Language"}


def _choose_language(request: Request) -> str:
    browser_language = request.headers.get("accept-language", "")[:2].lower()
    linked_language = LANGUAGE.parse(request.query_params.get(LANGUAGE.key))
    return linked_language or LANGUAGE.parse(browser_language) or LANGUAGE.default


class DocumentMiddleware:
    def __init__(self, app: ASGIApp, url_prefix: str, assets_directory: str) -> None:
        self._app, self._url_prefix = app, url_prefix
        self._assets_path = url_prefix + assets_directory
        self._pages_by_path = {url_prefix + format_address(page): page for page in PAGES}
        self._streamlit_scripts: Markup | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        name = path.removeprefix(self._url_prefix)
        if scope.get("method") != "GET" or "/" in name or "." in name:
            await self._app(scope, receive, send)
            return
        lang = _choose_language(Request(scope))
        if page := self._pages_by_path.get(path):
            self._streamlit_scripts = self._streamlit_scripts or await self._fetch_scripts(
                scope, receive
            )
            response = HTMLResponse(self._render_document(page, lang), headers=_HEADERS)
        else:
            context = make_server_context("home", lang, self._url_prefix)
            response = HTMLResponse(
                render_template("not_found.html", context), HTTPStatus.NOT_FOUND
            )
        await GZipMiddleware(response, compresslevel=3)(scope, receive, send)

    async def _fetch_scripts(self, scope: Scope, receive: Receive) -> Markup:
        """Return the elements of Streamlit's own document that load its frontend."""
        chunks = []

        async def collect_body(message: Message) -> None:
            chunks.append(message.get("body", b""))

        # Without the client's headers, the answer is neither compressed nor conditional.
        await self._app({**scope, "headers": []}, receive, collect_body)
        return Markup("\n".join(_STREAMLIT_SCRIPT.findall(b"".join(chunks).decode())))

    def _render_document(self, page: str, lang: str) -> str:
        context = make_server_context(page, lang, self._url_prefix)
        return render_template(
            "server_document.html",
            context,
            title=context.text("title"),
            assets_path=self._assets_path,
            url_prefix=self._url_prefix,
            streamlit_scripts=self._streamlit_scripts,
            body=Markup(render_page(page, lang, self._url_prefix)),
        )
