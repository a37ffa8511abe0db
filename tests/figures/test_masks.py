"""The grid under the labels, against points sampled densely along each path."""

import numpy as np
import pytest

from risklab.figures import Axis
from risklab.figures.masks import GRID_SIZE, Raster, mask_box

AXIS = Axis("", 0, GRID_SIZE - 1)


def list_cells(mask):
    return {divmod(bit, GRID_SIZE) for bit in range(mask.bit_length()) if mask >> bit & 1}


@pytest.mark.parametrize("seed", range(5))
def test_box_has_the_cells_between_its_ends(seed):
    for left, right, bottom, top in np.random.default_rng(seed).integers(-9, 75, (40, 4)).tolist():
        cells = np.ndindex(GRID_SIZE, GRID_SIZE)
        expected = {(x, y) for x, y in cells if left <= x <= right and bottom <= y <= top}
        assert list_cells(mask_box(left, right, bottom, top)) == expected


@pytest.mark.parametrize("seed", range(5))
def test_line_is_covered_except_at_its_gap_and_points_are_not_joined(seed):
    rng = np.random.default_rng(seed)
    line, points = rng.integers(-20, 84, (2, 7, 2)).astype(float)
    line[3, seed % 2] = np.nan
    raster = Raster([(*line.T, True), (*points.T, False)], AXIS, AXIS)

    inside = points[((points >= 0) & (points < GRID_SIZE)).all(axis=1)]
    assert list_cells(raster.mask_paths(1)) == set(map(tuple, inside.tolist()))
    samples = np.linspace(line[:-1], line[1:], 500).reshape(-1, 2)
    samples = samples[np.isfinite(samples).all(axis=1)]
    cells = np.array(list(list_cells(raster.mask_paths(0))))
    distances = np.abs(cells[:, None] - samples).max(axis=2)
    assert distances.min(axis=1).max() < 0.6
    is_inside = ((samples >= 1) & (samples <= GRID_SIZE - 2)).all(axis=1)
    assert distances.min(axis=0)[is_inside].max() <= 1
    assert raster.mask_paths(0, 1) == raster.mask_paths(0) | raster.mask_paths(1)
