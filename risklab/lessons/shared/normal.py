"""The normal density and a quadrature rule, for the two sides of a proof step."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from riskcore.typing import FloatArray

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(64)


def compute_normal_density(x: ArrayLike) -> FloatArray:
    return np.asarray(np.exp(-np.square(x) / 2) / np.sqrt(2 * np.pi))


def integrate_interval(
    integrand: Callable[[FloatArray], FloatArray], low: float, high: float
) -> float:
    """Integrate a smooth function by Gauss–Legendre quadrature. The result is 0 if high ≤ low."""
    radius = max(high - low, 0) / 2
    return float(radius * integrand(low + radius * (_NODES + 1)) @ _WEIGHTS)
