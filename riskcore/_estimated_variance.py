"""R* and its maximiser when σ² is estimated on `df` degrees of freedom, on checked arrays.

With F_k = P(χ²_k(w²) ≤ Π σ̂²/σ²), a noncentral F probability, R* = 1 − F₃ + w²(2F₃ − F₅).
"""

import numpy as np
from scipy import special

from riskcore import _known_variance as known
from riskcore._normal import UNDERFLOW_DISTANCE
from riskcore._roots import find_ratio_root
from riskcore.typing import FloatArray

# SciPy sums a series of about w terms. Above this w it is slow and does not converge.
_MAX_W = 1e5


def _compute_cdf(k: int, w2: FloatArray, penalty: FloatArray, df: FloatArray) -> FloatArray:
    """Compute F_k. SciPy gives NaN for some probabilities that underflow."""
    if (w2 > _MAX_W**2).any():
        raise ValueError(
            f"with a finite df, w must be at most {_MAX_W:g}, and so must the worst signal, "
            "which is about √penalty"
        )
    return np.asarray(np.fmax(special.ncfdtr(k, df, w2, penalty / k), 0))


def compute_risk(w: FloatArray, penalty: FloatArray, df: FloatArray) -> FloatArray:
    highest_threshold = np.sqrt(penalty) * np.sqrt(special.chdtri(df, 1e-30) / df)
    # A column that is never dropped has the risk of any column at Π = 0.
    always_kept = np.abs(w) > 2 * highest_threshold + UNDERFLOW_DISTANCE
    w2, penalty = np.where(always_kept, 0, w) ** 2, np.where(always_kept, 0, penalty)
    below3 = _compute_cdf(3, w2, penalty, df)
    above3 = np.array(1 - below3)
    if (rare := above3 < 1e-3).any():
        from scipy.stats import ncf  # slow to import, and needed only for this tail

        w2_, x, df_ = (a[rare] for a in np.broadcast_arrays(w2, penalty / 3, df))
        central = w2_ < 1e-30  # where ncf.sf returns the wrong tail
        above3[rare] = np.where(central, special.fdtrc(3, df_, x), ncf.sf(x, 3, df_, w2_ + central))
    return np.asarray(above3 + w2 * (2 * below3 - _compute_cdf(5, w2, penalty, df)))


def _compute_slope_ratio(w2: FloatArray, penalty: FloatArray, df: FloatArray) -> FloatArray:
    """Compute the ratio of the two terms of dR*/dw², from dF_k/dw² = (F_{k+2} − F_k)/2."""
    f3, f5, f7 = (_compute_cdf(k, w2, penalty, df) for k in (3, 5, 7))
    positive, negative = 2.5 * f3 - 1.5 * f5, w2 * (f3 - 1.5 * f5 + 0.5 * f7)
    return np.asarray(positive / np.maximum(negative, 0))


def find_worst_signal(penalty: FloatArray, df: FloatArray) -> FloatArray:
    penalty = np.maximum(penalty, 1e-20)  # the limit at Π = 0, where every w is a maximiser
    # The noise in σ̂ acts much like more noise in Z, which a change of scale removes.
    variance = 1 + penalty / (2.5 * df)
    start = variance * known.find_worst_signal(penalty / variance) ** 2
    low, high = 2 + 0.2 * penalty, 3 + 2 * np.minimum(penalty, 1e300)
    return np.asarray(np.sqrt(find_ratio_root(_compute_slope_ratio, low, start, high, penalty, df)))
