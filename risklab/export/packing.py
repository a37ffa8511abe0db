"""The format of a view's frames, which `frontend/scripts/frame-pack.js` reads.

A pack has two gzip streams in base64. `lines` is a JSON index, then one line of JSON for each
frame. `arrays` holds each distinct array once, in single precision, and a frame refers to one as
``{"array": index}``.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from risklab.rendering.serialization import MIN_BINARY_SIZE

_MAX_SINGLE = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class EncodedFrame:
    """`arrays` has the index of each array that `line` refers to."""

    line: bytes
    arrays: frozenset[int]


def compress_bytes(data: bytes) -> str:
    """Return `data` as gzip in base64."""
    return b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()


class FramePacker:
    def __init__(self) -> None:
        self._indices: dict[bytes, int] = {}
        self._used: set[int] = set()

    def store_array(self, array: NDArray[Any]) -> dict[str, Any]:
        """Return a reference to `array`, for the frame that is encoded next."""
        data = array.astype(np.float64, copy=False).tobytes()
        index = self._indices.setdefault(data, len(self._indices))
        self._used.add(index)
        if array.ndim == 1:
            return {"array": index}
        return {"array": index, "shape": ",".join(map(str, array.shape))}

    def store_column(self, column: NDArray[Any]) -> dict[str, Any]:
        """Like `store_array`, but keep numbers that would overflow single precision, as text."""
        magnitudes = np.abs(column)
        if ((magnitudes > _MAX_SINGLE) & (magnitudes < np.inf)).any():
            return {"text": json.dumps(column.ravel().tolist())[1:-1]}  # with Infinity and NaN
        return self.store_array(column.ravel())

    def _encode_array(self, array: Any) -> Any:
        is_large = isinstance(array, np.ndarray) and array.size >= MIN_BINARY_SIZE
        return self.store_array(array) if is_large else array.tolist()

    def encode_frame(self, record: object) -> EncodedFrame:
        line = orjson.dumps(record, default=self._encode_array)
        used, self._used = self._used, set()
        return EncodedFrame(line, frozenset(used))

    def pack(self, index: dict[str, Any], lines: Sequence[bytes], used: set[int]) -> dict[str, str]:
        """Pack `index`, `lines` and the arrays whose indices are in `used`."""
        arrays = [data if i in used else b"" for data, i in self._indices.items()]
        with np.errstate(over="ignore"):
            words = np.frombuffer(b"".join(arrays), np.float64).astype("<f4").view("<u4")
        # On a smooth curve the second differences of the bit patterns are small. Zigzag coding
        # makes their high bytes zero, and grouping the bytes by significance lets gzip see that.
        differences = np.diff(words, n=2, prepend=np.zeros(2, "<u4")).view("<i4")
        zigzag = (differences << 1) ^ (differences >> 31)
        header = orjson.dumps(index | {"lengths": [len(data) // 8 for data in arrays]})
        return {
            "lines": compress_bytes(b"\n".join([header, *lines])),
            "arrays": compress_bytes(zigzag.view(np.uint8).reshape(-1, 4).T.tobytes()),
        }
