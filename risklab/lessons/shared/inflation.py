"""Cached quantities and notices that the pages on orthogonal columns share."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

import riskcore
from riskcore.typing import FloatArray
from risklab.model import params
from risklab.text import Text

PENALTIES = params.PENALTY.make_grid(241)


@lru_cache(maxsize=512)
def get_inflation_branches(p: int) -> FloatArray:
    """Return RI(1) and RI(p) along `PENALTIES`, as two rows. RI is their maximum."""
    return riskcore.partial_risk_inflation([[1], [p]], p, PENALTIES)


@lru_cache(maxsize=4096)
def get_inflation(p: int, penalty: float) -> float:
    """Return the RI of the penalised rule, for orthogonal X."""
    return float(riskcore.risk_inflation(p, penalty))


def get_best_point(p: int) -> tuple[float, float]:
    """Return the penalty that minimises RI, and that RI."""
    penalty = params.get_best_penalty(p)
    return penalty, get_inflation(p, penalty)


def compute_orthogonal_risk(p: int, signal_count: int, w: float, penalty: ArrayLike) -> FloatArray:
    """Compute R/σ² when `signal_count` of the p − 1 predictors have signal `w` and the rest 0."""
    null_total = (p - 1 - signal_count) * riskcore.null_risk(penalty)
    return np.asarray(1 + signal_count * riskcore.coordinate_risk(w, penalty) + null_total)[()]


def list_size_notices(p: int, n: int, text: Text) -> list[str]:
    """Return a notice if p > n, where no design has p orthogonal columns."""
    return [text("hypothesis.p_above_n", p=p, n=n)] if p > n else []
