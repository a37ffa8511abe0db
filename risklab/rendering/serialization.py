"""Frames as JSON, with arrays in Plotly's binary form."""

from base64 import b64encode
from typing import Any

import numpy as np
import orjson

_MAX_MAGNITUDE = 1e30  # far outside any axis, and within float32
MIN_BINARY_SIZE = 8


def _encode_array(array: Any) -> Any:
    """Single precision is enough to draw. The CSV keeps every digit."""
    if not isinstance(array, np.ndarray) or array.size < MIN_BINARY_SIZE:
        return array.tolist()
    single = np.minimum(np.maximum(array, -_MAX_MAGNITUDE), _MAX_MAGNITUDE).astype("<f4", order="C")
    shape = ",".join(map(str, array.shape))
    return {"dtype": "f4", "bdata": b64encode(single.data).decode(), "shape": shape}


def encode_json(message: object) -> bytes:
    """Encode dataclasses, containers and NumPy values."""
    return orjson.dumps(message, default=_encode_array)
