"""Gauss–Legendre quadrature of many integrals at once."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import special

from riskcore.typing import FloatArray

_BLOCK_SIZE = 256  # integrals per block: the temporaries stay in the CPU cache
_get_nodes_and_weights = cache(special.roots_legendre)


def integrate(
    integrand: Callable[..., FloatArray],
    low: FloatArray,
    high: FloatArray,
    *args: FloatArray,
    node_count: int,
) -> FloatArray:
    """Integrate `integrand(x, *args)` from `low` to `high`. The limits and `args` broadcast."""
    nodes, weights = _get_nodes_and_weights(node_count)
    arrays = np.broadcast_arrays((high + low) / 2, (high - low) / 2, *args)
    columns = [array.reshape(-1, 1) for array in arrays]
    result = np.empty(arrays[0].size)
    for start in range(0, result.size, _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        midpoint, radius, *parameters = (column[block] for column in columns)
        result[block] = integrand(midpoint + radius * nodes, *parameters) @ weights * radius[:, 0]
    return result.reshape(arrays[0].shape)
