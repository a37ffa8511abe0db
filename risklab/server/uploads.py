"""Visitors' files: in memory only, one for each visitor, and a bounded number of bytes in all."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from risklab.data.request import Source

CAPACITY_BYTES = 200 * 2**20
# Small files have extra capacity, so that a few large ones cannot exclude a class.
SMALL_FILE_BYTES, SMALL_FILE_CAPACITY_BYTES = 2**20, 100 * 2**20
IDLE_SECONDS = 50  # the browser sends a heartbeat every 15 s
_MIN_CHARGED_BYTES = 2**14  # bounds the number of files


class StorageFullError(Exception):
    """The file would exceed the store's capacity."""


@dataclass
class _Upload:
    client_id: str
    source: Source
    last_used: float


class UploadStore:
    """Holds files by unguessable tokens. `on_remove` is called with each token that is removed."""

    def __init__(
        self, on_remove: Callable[[str], None], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._on_remove, self._clock = on_remove, clock
        self._uploads: dict[str, _Upload] = {}
        self._reserved_bytes = 0

    def count_bytes(self) -> int:
        """Count what is stored and what is still arriving."""
        sizes = (len(upload.source.content) for upload in self._uploads.values())
        return self._reserved_bytes + sum(max(size, _MIN_CHARGED_BYTES) for size in sizes)

    @contextmanager
    def reserve(self, client_id: str, size_bytes: int) -> Iterator[None]:
        """Remove the client's file, and reserve capacity for the next while it arrives."""
        self._remove_client_files(client_id)
        charged_bytes = max(size_bytes, _MIN_CHARGED_BYTES)
        capacity = CAPACITY_BYTES + SMALL_FILE_CAPACITY_BYTES * (size_bytes <= SMALL_FILE_BYTES)
        if self.count_bytes() + charged_bytes > capacity:
            raise StorageFullError
        self._reserved_bytes += charged_bytes
        try:
            yield
        finally:
            self._reserved_bytes -= charged_bytes

    def add(self, client_id: str, source: Source) -> str:
        """Store the client's only file, and return its token."""
        self._remove_client_files(client_id)
        token = secrets.token_urlsafe(32)
        self._uploads[token] = _Upload(client_id, source, self._clock())
        return token

    def get_source(self, token: str) -> Source | None:
        """Return the file, and postpone its expiry."""
        if upload := self._uploads.get(token):
            upload.last_used = self._clock()
            return upload.source
        return None

    def remove(self, token: str) -> None:
        if self._uploads.pop(token, None):
            self._on_remove(token)

    def remove_idle_files(self) -> None:
        self._remove_matching(lambda upload: self._clock() - upload.last_used > IDLE_SECONDS)

    def _remove_client_files(self, client_id: str) -> None:
        self._remove_matching(lambda upload: upload.client_id == client_id)

    def _remove_matching(self, is_match: Callable[[_Upload], bool]) -> None:
        for token in [token for token, upload in self._uploads.items() if is_match(upload)]:
            self.remove(token)
