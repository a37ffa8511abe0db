"""Serves the scripts, styles and font, so that the browser needs no other host."""

import gzip
import threading
from http import HTTPStatus
from pathlib import PurePath

from starlette.requests import Request
from starlette.responses import Response

from risklab.frontend import MEDIA_TYPES, build_assets, compute_assets_digest

_IMMUTABLE = {"Cache-Control": "public, max-age=31536000, immutable"}


class AssetEndpoint:
    """`directory` changes with the contents, so browsers may cache the files for ever."""

    def __init__(self) -> None:
        self.directory = f"assets/{compute_assets_digest()}"
        self._compressed: dict[str, bytes] = {}
        self._lock = threading.Lock()

    def _compress(self, name: str) -> bytes:
        with self._lock:
            if name not in self._compressed:
                self._compressed[name] = gzip.compress(build_assets()[name], compresslevel=6)
            return self._compressed[name]

    def compress_all(self) -> None:
        for name in build_assets():
            self._compress(name)

    def serve_asset(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in build_assets():
            return Response(status_code=HTTPStatus.NOT_FOUND)
        headers = _IMMUTABLE | {"Content-Encoding": "gzip"}
        return Response(self._compress(name), 200, headers, MEDIA_TYPES[PurePath(name).suffix])
