"""Exact selection in a star: one true column e₀ and q decoys e₀ + θeⱼ, with θ = 0.1 and σ = 1.

The true coefficient is δ/θ, and z₀, z₁, …, z_q is the noise along e₀, e₁, …, e_q. For k decoys put
v = θ² + k and e = θz₀ − Σz. Up to a constant, γ_Π maximises

    without e₀:  Σz² − kΠ − (δ + e)²/v,  at a loss of  z₀² + Σz² + (δ² − e²)/v,
    with e₀:     Σz² − kΠ − Π,           at a loss of  z₀² + Σz².

Both are convex in each chosen z, so the best set is the a largest z and the b smallest. Only the
extreme order statistics are needed, and they cost no more for q = 10¹² than for q = 1000.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from riskcore._checks import (
    check_array,
    check_count,
    check_finite,
    check_lower_bound,
    check_nonnegative,
    convert_to_float,
)
from riskcore.simulation.generate import STAR_SPREAD
from riskcore.simulation.study import Draws, Estimate, Study, estimate
from riskcore.typing import BoolArray, FloatArray

ORDER_STATISTIC_COUNT = 64  # order statistics drawn at each end
MAX_DECOYS = 10**15


class StarNoise(NamedTuple):
    """z₀, and the decoys' z from each end inwards, with a row for each replicate."""

    centre: FloatArray
    largest: FloatArray
    smallest: FloatArray
    q: int

    @classmethod
    def from_all(cls, z: FloatArray) -> StarNoise:
        """From rows z₀, z₁, …, z_q."""
        ordered = np.sort(z[:, 1:], axis=1)
        return cls(z[:, 0], ordered[:, ::-1], ordered, ordered.shape[1])


def draw_star_noise(rng: np.random.Generator, count: int, q: int) -> StarNoise:
    valid = f"a whole number from 1 to {MAX_DECOYS:g}"
    q = int(check_array("q", q, valid, lambda x: (x >= 1) & (x <= MAX_DECOYS) & (x == np.floor(x))))
    if q <= 2 * ORDER_STATISTIC_COUNT:
        return StarNoise.from_all(rng.standard_normal((q + 1, count)).T)
    centre = rng.standard_normal(count)
    # Uniform order statistics are the partial sums of q + 1 exponentials, over their total.
    ends = rng.standard_exponential((2, count, ORDER_STATISTIC_COUNT)).cumsum(axis=2)
    total = ends[:, :, -1].sum(axis=0) + rng.standard_gamma(
        q + 1 - 2 * ORDER_STATISTIC_COUNT, count
    )
    upper, lower = special.ndtri(ends / total[:, None])
    return StarNoise(centre, -upper, lower, q)


def _compute_prefix_sums(values: FloatArray) -> FloatArray:
    return np.concatenate([np.zeros((len(values), 1)), values.cumsum(axis=1)], axis=1)


def _search_to_depth(
    noise: StarNoise, rows: BoolArray, depth: int, penalty: float, deltas: FloatArray
) -> tuple[FloatArray, BoolArray]:
    """Search the sets with a, b ≤ depth. Return the loss at each δ, and whether it is optimal."""
    centre, top, bottom = noise.centre[rows], noise.largest[rows], noise.smallest[rows]
    top, bottom = top[:, :depth], bottom[:, :depth]
    a, b = np.nonzero(np.add.outer(np.arange(depth + 1), np.arange(depth + 1)) <= noise.q)
    squares = _compute_prefix_sums(top**2)[:, a] + _compute_prefix_sums(bottom**2)[:, b]
    gain, v = squares - (a + b) * penalty, STAR_SPREAD**2 + a + b
    e = (
        STAR_SPREAD * centre[:, None]
        - _compute_prefix_sums(top)[:, a]
        - _compute_prefix_sums(bottom)[:, b]
    )

    each = np.arange(len(centre))
    score_with, loss_with = gain.max(axis=1) - penalty, squares[each, gain.argmax(axis=1)]
    loss, least_score = np.empty((len(centre), len(deltas))), np.full(len(centre), np.inf)
    for column, delta in enumerate(deltas):
        scores = gain - (delta + e) ** 2 / v
        best = scores.argmax(axis=1)
        without = squares[each, best] + (delta**2 - e[each, best] ** 2) / v[best]
        loss[:, column] = np.where(scores[each, best] > score_with, without, loss_with)
        least_score = np.minimum(least_score, np.maximum(scores[each, best], score_with))

    # A deeper set holds one whole end. If every further decoy has z² ≤ Π, that set scores
    # at most this end's gains and the other's positive ones.
    gains = np.stack([top, bottom]) ** 2 - penalty
    deeper = (gains.sum(axis=2) + np.maximum(gains[::-1], 0).sum(axis=2)).max(axis=0)
    proven = (gains[:, :, -1] <= 0).all(axis=0) & (deeper <= least_score)
    return centre[:, None] ** 2 + loss, proven | (depth == noise.q)


def compute_star_loss(noise: StarNoise, penalty: float, deltas: ArrayLike) -> FloatArray:
    """Compute ‖Xβ̂ − Xβ‖²/σ² within one star, for each replicate (rows) and δ (columns).

    Every selection is proven best. A penalty so small that it keeps more decoys than were drawn
    is refused: with q > 128 it should be at least about 2 log q − 6.
    """
    penalty, deltas = (
        float(check_nonnegative("penalty", penalty)),
        np.ravel(check_finite("deltas", deltas)),
    )
    loss = np.empty((len(noise.centre), len(deltas)))
    unproven, depth, drawn = np.ones(len(loss), dtype=bool), 3, noise.largest.shape[1]
    while unproven.any():
        if drawn < noise.q and depth >= 2 * drawn:
            raise ValueError(
                f"penalty must be at least about 2 log q − 6 = {2 * np.log(noise.q) - 6:.3g} "
                f"for a star of q = {noise.q:g} decoys; got {penalty:g}"
            )
        loss[unproven], proven = _search_to_depth(
            noise, unproven, min(depth, drawn), penalty, deltas
        )
        unproven[unproven], depth = ~proven, 2 * depth
    return loss


def star_columns(q: int, stars: int = 1) -> int:
    """Compute p = 1 + K(q + 1) for K orthogonal stars and the intercept.

    Parameters
    ----------
    q : int
        Number of decoys in each star.
    stars : int
        Number K of orthogonal stars.

    Returns
    -------
    int
        p. The true model has K + 1 columns.

    Examples
    --------
    >>> star_columns(q=99)
    101
    """
    return 1 + check_count("stars", stars, 0) * (check_count("q", q, 0) + 1)


def count_star_decoys(p: int, stars: int = 1) -> int:
    """Return the largest q for which `stars` stars fit in p columns; below 1 if none does."""
    return (check_count("p", p, 1) - 1) // check_count("stars", stars, 1) - 1


@lru_cache(maxsize=256)
def _make_delta_grid(q: int, points: int) -> tuple[float, ...]:
    even = np.linspace(0, np.ceil(1.6 * np.log(q) + 4), points)
    return tuple(np.union1d(even.round(10), np.arange(1, 9) / 10).tolist())


def delta_grid(q: int, points: int = 41) -> tuple[float, ...]:
    """Build values of δ from 0 to beyond the worst one, for any Π ≥ 2 log q.

    Parameters
    ----------
    q : int
        Number of decoys in each star.
    points : int
        Number of evenly spaced values.

    Returns
    -------
    tuple of float
        The even grid, and eight more values below 1, where the true column can be dropped with no
        decoy kept.

    Examples
    --------
    >>> delta_grid(q=99)[:3]
    (0.0, 0.1, 0.2)
    """
    return _make_delta_grid(check_count("q", q, 1), check_count("points", points, 1))


def star_risk(loss: ArrayLike, stars: int = 1) -> Estimate:
    """Estimate R/σ² = 1 + K·E[loss] for K orthogonal stars and the intercept.

    Parameters
    ----------
    loss : array_like, shape (replicates, ...)
        The losses of one star.
    stars : int
        Number K of orthogonal stars.

    Returns
    -------
    Estimate
        The risk and its standard error.

    Examples
    --------
    >>> float(star_risk([1, 3], stars=10).value)
    21.0
    """
    return estimate(1 + check_lower_bound("stars", stars, 1) * convert_to_float("loss", loss))


@dataclass(frozen=True, kw_only=True)
class StarSelection(Study):
    """Draws "loss"[replicate, penalty, δ] within one star. All Π and δ use the same noise.

    >>> study = StarSelection(q=10**12, penalties=(67,), deltas=(20,), replicates=2000)
    >>> risk, error = star_risk(study.run().draws["loss"], stars=10)
    >>> bool(1900 < risk.item() < 2100)
    True
    """

    q: int
    penalties: tuple[float, ...]
    deltas: tuple[float, ...]

    @property
    def chunk_size(self) -> int:
        return max(20, min(1000, 100_000 // (len(self.penalties) * len(self.deltas))))

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        noise = draw_star_noise(rng, count, self.q)
        losses = [compute_star_loss(noise, penalty, self.deltas) for penalty in self.penalties]
        return {"loss": np.stack(losses, axis=1)}
