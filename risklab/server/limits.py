"""Limits on what browsers may send, applied before Streamlit sees it."""

from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlsplit

from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg

MAX_CONNECTIONS = 5000
_POLICY_VIOLATION = {"type": "websocket.close", "code": 1008}


def _sanitize_message(data: bytes | None) -> bytes | None:
    """Keep only what opens a page. Streamlit also obeys developers' commands and widget values."""
    try:
        message = BackMsg.FromString(data or b"")
    except DecodeError:
        return None
    if message.HasField("rerun_script"):
        for field in ("widget_states", "fragment_id"):
            message.rerun_script.ClearField(field)
    elif not message.HasField("app_heartbeat"):
        return None
    return bytes(message.SerializeToString())


class RequestLimitMiddleware:
    """Checks origins, bounds the number of websockets, and filters their messages."""

    def __init__(
        self, app: ASGIApp, allowed_origins: Iterable[str], max_connections: int = MAX_CONNECTIONS
    ) -> None:
        self._app, self._free_connections = app, max_connections
        self._allowed_hosts = {origin.split("://")[-1].rstrip("/") for origin in allowed_origins}

    def _is_origin_allowed(self, headers: Headers) -> bool:
        if "origin" not in headers:
            return True
        with suppress(ValueError):
            host = urlsplit(headers["origin"]).netloc
            return host == headers.get("host") or host in self._allowed_hosts
        return False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        is_read = scope.get("method") in ("GET", "HEAD")
        is_allowed = is_read or self._is_origin_allowed(Headers(scope=scope))
        # Given an origin, Streamlit may ask an outside host for this machine's address.
        scope["headers"] = [header for header in scope["headers"] if header[0] != b"origin"]
        if scope["type"] == "websocket":
            if is_allowed and self._free_connections:
                await self._handle_websocket(scope, receive, send)
            else:
                await send(_POLICY_VIOLATION)
        elif is_read or (is_allowed and "/_stcore/" not in scope["path"]):
            await self._app(scope, receive, send)
        else:
            refusal = PlainTextResponse("Origin or path not allowed", HTTPStatus.FORBIDDEN)
            await refusal(scope, receive, send)

    async def _handle_websocket(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_sanitized() -> Message:
            while (message := await receive())["type"] == "websocket.receive":
                if data := _sanitize_message(message.get("bytes")):
                    return {"type": "websocket.receive", "bytes": data}
            return message

        async def send_if_connected(message: Message) -> None:
            # Streamlit logs a traceback if a failed send is how it learns of a disconnection.
            with suppress(OSError):
                await send(message)

        self._free_connections -= 1
        try:
            await self._app(scope, receive_sanitized, send_if_connected)
        finally:
            self._free_connections += 1
