"""Array types and Arrow operations that the parsing steps share."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
FloatArray = NDArray[np.float64]
IndexArray = NDArray[np.intp]


def match_pattern(cells: pa.Array, pattern: str) -> BoolArray:
    """Mark the cells that contain a match of the RE2 `pattern`. Null cells do not match."""
    if not len(cells):
        return np.zeros(0, bool)  # without compiling the pattern
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False))


def concatenate_columns(columns: Sequence[pa.Array]) -> pa.Array:
    """Join columns, so that one call compiles a pattern once for thousands of them."""
    return pa.concat_arrays(columns) if columns else pa.array([], pa.string())


def fill_down(cells: pa.Array, is_target: BoolArray) -> pa.Array:
    """Replace each target cell with the nearest cell above it that is not a target."""
    return cells.take(np.maximum.accumulate(np.where(is_target, 0, np.arange(len(cells)))))
