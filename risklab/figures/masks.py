"""What covers a chart, on a coarse grid. A mask is an integer with one bit for each cell."""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from riskcore.typing import FloatArray
from risklab.figures.axis import Axis

GRID_SIZE = 64
_BOTTOM_ROW = sum(1 << column * GRID_SIZE for column in range(GRID_SIZE))
_MAX_CELL = 120.0  # a segment takes time in proportion to its length


def mask_box(left: int, right: int, bottom: int, top: int) -> int:
    """Return the mask of the cells in these columns and rows, both ends included."""
    left, bottom, top = max(left, 0), max(bottom, 0), min(top, GRID_SIZE - 1)
    if left > right or bottom > top:
        return 0
    row = _BOTTOM_ROW & ((1 << (right + 1) * GRID_SIZE) - (1 << left * GRID_SIZE))
    return (row << top + 1) - (row << bottom)


def _convert_to_cells(axis: Axis, arrays: Sequence[FloatArray]) -> FloatArray:
    values, low, high = np.concatenate(arrays), axis.low, axis.high
    if axis.log:
        values, low, high = np.log(np.maximum(values, 1e-300)), math.log(low), math.log(high)
    return (values - low) * ((GRID_SIZE - 1) / (high - low))


class Raster:
    """Each path is its x, its y, and whether lines join its points. NaN leaves a gap.

    All the paths are sampled together, once in every cell, because NumPy's cost is in its calls.
    """

    def __init__(
        self, paths: Sequence[tuple[FloatArray, FloatArray, bool]], x_axis: Axis, y_axis: Axis
    ) -> None:
        x_arrays, y_arrays, are_joined = zip(*paths, strict=True)
        bounds = [0, *accumulate(map(len, x_arrays))]
        points = np.empty((bounds[-1], 2))
        points[:, 0] = _convert_to_cells(x_axis, x_arrays)
        points[:, 1] = _convert_to_cells(y_axis, y_arrays)
        points = np.rint(np.minimum(np.maximum(points, -_MAX_CELL), _MAX_CELL))
        # The number of samples after each point, up to the next. A jump takes one.
        lengths, counts = abs(points[1:] - points[:-1]), np.ones(len(points))
        np.fmax(np.maximum(lengths[:, 0], lengths[:, 1]), 1, out=counts[1:])
        for start, end, is_joined in zip(bounds, bounds[1:], are_joined, strict=False):
            counts[start : start + 1 if is_joined else end] = 1
        knots = counts.cumsum()
        samples = np.interp(np.arange(1, knots[-1] + 1), knots, points.view(np.complex128).ravel())
        # Gaps and points outside the chart fall in a border of one cell.
        cells = np.fmin(np.fmax(samples.view(np.float64) + 1.5, 0), GRID_SIZE + 1).astype(np.intp)
        self._cells = cells[::2] * (GRID_SIZE + 2) + cells[1::2]
        self._bounds = [int(knots.item(start)) - 1 for start in bounds[:-1]] + [len(samples)]
        self._masks: dict[tuple[int, ...], int] = {}

    def mask_paths(self, *indices: int) -> int:
        if indices not in self._masks:
            grid = np.zeros((GRID_SIZE + 2) ** 2, dtype=np.bool_)
            for index in indices:
                grid[self._cells[self._bounds[index] : self._bounds[index + 1]]] = True
            inner = grid.reshape(GRID_SIZE + 2, -1)[1:-1, 1:-1].ravel()
            self._masks[indices] = int.from_bytes(np.packbits(inner, bitorder="little"), "little")
        return self._masks[indices]
