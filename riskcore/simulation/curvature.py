"""The loss's curvature ‖XΔ‖²/(n‖Δ‖²) on the cone ‖Δ_{Sᶜ}‖₁ ≤ α‖Δ_S‖₁.

The support S is the first s columns, as in `riskcore.simulation.lasso`.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskcore._checks import (
    check_finite,
    check_positive,
    check_scalar,
    require_same_labels,
)
from riskcore.compatibility import compatibility_constant, restricted_eigenvalue
from riskcore.simulation.fixed_design import get_cached_design, make_study_design
from riskcore.simulation.study import Draws, Study
from riskcore.typing import FloatArray

ZERO_CURVATURE = 1e-20
"""With columns of norm √n, a curvature below this is 0 to within rounding error."""


class ConeMinimum(NamedTuple):
    """Unit vectors: `null_direction` is v, and `minimizer` attains κ in the cone."""

    null_direction: FloatArray
    minimizer: FloatArray
    kappa: FloatArray


@require_same_labels
def valley(tilt: ArrayLike, turn: ArrayLike, alpha: float = 3) -> ConeMinimum:
    """Compute the exact κ of the 2×3 design with XᵀX/n = I − vvᵀ, when S is its first column.

    A unit vector's curvature is the squared sine of its angle to v, so κ is the squared distance
    from v to the cone. The nearest point soft-thresholds v₂ and v₃ at some μ and adds αμ to |v₁|.

    Parameters
    ----------
    tilt : array_like
        Elevation of v above the plane Δ₁ = 0, in degrees.
    turn : array_like
        Azimuth of v from Δ₂ towards Δ₃, in degrees.
    alpha : float
        The cone's α, above 0.

    Returns
    -------
    ConeMinimum
        `null_direction`, `minimizer` and `kappa`.

    Examples
    --------
    >>> valley(tilt=[0, 30], turn=0, alpha=3).kappa.round(3).tolist()
    [0.1, 0.0]
    """
    elevation, azimuth = np.broadcast_arrays(
        np.radians(check_finite("tilt", tilt)), np.radians(check_finite("turn", turn))
    )
    direction = np.stack(
        [
            np.sin(elevation),
            np.cos(elevation) * np.cos(azimuth),
            np.cos(elevation) * np.sin(azimuth),
        ],
        -1,
    )
    alpha = check_scalar("alpha", check_positive("alpha", alpha))
    on, off = np.abs(direction[..., :1]), np.abs(direction[..., 1:])
    largest_sums = np.cumsum(-np.sort(-off), axis=-1)
    mu = ((largest_sums - alpha * on) / (alpha**2 + np.arange(1, 3))).max(-1, initial=0)[..., None]
    nearest = np.copysign(np.concatenate([on + alpha * mu, np.maximum(off - mu, 0)], -1), direction)
    minimizer = nearest / np.linalg.norm(nearest, axis=-1, keepdims=True)
    return ConeMinimum(direction, minimizer, np.sum((direction - nearest) ** 2, axis=-1))


@dataclass(frozen=True, kw_only=True)
class _ConeStudy(Study):
    d: int
    s: int
    design: str = "gaussian"
    rho: float = 0.5
    alpha: float = 3.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.s <= self.d:
            raise ValueError(f"s must be between 1 and d = {self.d}; got {self.s}")

    def get_design(self, n: int) -> FloatArray:
        return get_cached_design(self.design, n, self.d, rho=self.rho, seed=self.seed)


@dataclass(frozen=True, kw_only=True)
class Brackets(_ConeStudy):
    """Draws "kappa_lower", "kappa_upper", "phi2_lower" and "phi2_upper" for the seed's design.

    Only the lower ends may go into an error bound. Unless "certified", both are just
    λ_min(XᵀX/n). Nothing here is random but the design, so one replicate is enough.

    >>> result = Brackets(n=20, d=10, s=2, design="orthogonal").run()
    >>> result.draws["kappa_lower"].round(6).tolist()
    [1.0]
    """

    n: int
    replicates: int = 1

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        X = self.get_design(self.n)
        kappa = restricted_eigenvalue(X, np.arange(self.s), self.alpha)
        ends = {
            "kappa_lower": kappa.lower,
            "kappa_upper": kappa.upper,
            "phi2_lower": kappa.compatibility.lower,
            "phi2_upper": kappa.compatibility.upper,
            "certified": kappa.compatibility.certified,
        }
        return {name: np.full(count, value) for name, value in ends.items()}


def _has_null_direction(X: FloatArray, s: int, alpha: float) -> bool:
    """Return whether a heuristic finds Δ in the cone with XΔ = 0. False is inconclusive.

    It fixes Δ_S = (1, −1, 1, …), cancels XΔ_S by the other columns, and shrinks the ℓ₁ norm of
    their coefficients by reweighted least squares, which seldom gains more than a third.
    """
    target, others = X[:, :s] @ np.resize([1.0, -1.0], s), X[:, s:]
    if len(X) >= others.shape[1]:
        return False
    weights = np.ones(others.shape[1])
    with suppress(np.linalg.LinAlgError):  # the rows of a rank-deficient design can be dependent
        for _ in range(5):
            weighted = others * weights
            off = np.linalg.solve(weighted @ others.T, target) @ weighted
            weights = np.abs(off)
            if weights.sum() <= alpha * s:
                return bool(np.mean((others @ off - target) ** 2) < ZERO_CURVATURE * s)
            if weights.sum() > 1.5 * alpha * s:
                break
    return False


@dataclass(frozen=True, kw_only=True)
class RestrictedEigenvalueTrials(_ConeStudy):
    """Draws a fresh design at each of `sizes`, and what can be shown about RE there.

    RE "holds" if the lower bound is positive, and "fails" if a direction in the cone has a
    curvature below `ZERO_CURVATURE`. A design may be neither.
    """

    sizes: tuple[int, ...]

    @property
    def chunk_size(self) -> int:
        return 1

    def _classify_design(self, n: int, seed: int) -> tuple[bool, bool]:
        X = make_study_design(self.design, n, self.d, rho=self.rho, seed=seed)
        if _has_null_direction(X, self.s, self.alpha):
            return False, True
        phi2 = compatibility_constant(X, np.arange(self.s), self.alpha)
        return phi2.lower > 0, phi2.upper < ZERO_CURVATURE

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        seeds = rng.integers(2**62, size=count).tolist()
        outcomes = np.array(
            [[self._classify_design(n, seed) for n in self.sizes] for seed in seeds]
        )
        return {"holds": outcomes[..., 0], "fails": outcomes[..., 1]}


@dataclass(frozen=True, kw_only=True)
class RandomDirections(_ConeStudy):
    """Draws the "curvature" of the seed's design along random directions in the cone.

    Their minimum is at least κ, and usually far above it: it must never go into a bound.
    """

    n: int

    @property
    def chunk_size(self) -> int:
        return 5000

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        directions = rng.standard_normal((count, self.d))
        on, off = directions[:, : self.s], directions[:, self.s :]
        if self.s < self.d:
            allowed = self.alpha * np.abs(on).sum(axis=1)
            off *= (rng.random(count) * allowed / np.abs(off).sum(axis=1))[:, None]
        fits = directions @ self.get_design(self.n).T
        return {"curvature": np.mean(fits**2, axis=1) / np.sum(directions**2, axis=1)}
