"""Rates of convergence, estimated as slopes on log-log axes."""

import numpy as np
from numpy.typing import ArrayLike

from riskcore._checks import check_positive, require_same_labels
from riskcore.simulation.study import Estimate


@require_same_labels
def fit_log_log_slope(sizes: ArrayLike, values: ArrayLike) -> Estimate:
    """Fit log(values) = a + b·log(sizes) by least squares.

    Parameters
    ----------
    sizes : array_like, shape (m,)
        Positive sizes, with m ≥ 3.
    values : array_like, shape (m,)
        Positive values.

    Returns
    -------
    Estimate
        The slope b, and its standard error from the residuals.

    Examples
    --------
    >>> round(float(fit_log_log_slope([10, 100, 1000], [4, 0.4, 0.04]).value), 9)
    -1.0
    """
    x, y = np.log(check_positive("sizes", sizes)), np.log(check_positive("values", values))
    if x.ndim != 1 or x.shape != y.shape or len(x) < 3 or x.min() == x.max():
        raise ValueError("sizes and values must be equally long lists of three or more points")
    x, y = x - x.mean(), y - y.mean()
    slope = x @ y / (x @ x)
    return Estimate(slope, np.sqrt(np.sum((y - slope * x) ** 2) / ((len(x) - 2) * (x @ x))))
