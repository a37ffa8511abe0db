"""The compatibility constant ϕ² = min over the cone of s‖XΔ‖²/(n‖Δ_S‖₁²).

Fixing the signs g of Δ_S makes the problem convex. For any unit vector u, and any Δ in the cone
with those signs and ‖Δ_S‖₁ = 1,

    ‖XΔ‖ ≥ uᵀXΔ ≥ min_{j∈S} gⱼXⱼᵀu − α·max_{j∉S}|Xⱼᵀu|,

so one u for each sign pattern proves a lower bound, however that u was found.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from riskcore._checks import EPSILON
from riskcore.compatibility._cone import Cone
from riskcore.typing import FloatArray

MAX_CERTIFIED_SUPPORT = 12
BLOCK_SIZE = 128


@dataclass(frozen=True, eq=False)
class Certificate:
    """One row for each sign pattern g with g₀ = 1, in the order of `support`.

    The pattern's unit vector is u = Xw/‖Xw‖, with w its row of `witnesses`. Xw = 0 proves only 0.
    """

    signs: FloatArray
    witnesses: FloatArray


@dataclass(frozen=True, eq=False)
class Compatibility:
    """`lower` ≤ ϕ² ≤ `upper`. Only `lower` may go into an error bound.

    `direction` lies in the cone, has ‖Δ_S‖₁ = 1 and attains `upper`. Without a `certificate`,
    `lower` is only λ_min(XᵀX/n).
    """

    lower: float
    upper: float
    direction: FloatArray
    certificate: Certificate | None

    @property
    def certified(self) -> bool:
        return self.certificate is not None


def compatibility_constant(X: ArrayLike, support: ArrayLike, alpha: float = 3) -> Compatibility:
    """Bracket ϕ² = min s‖XΔ‖²/(n‖Δ_S‖₁²) over the cone ‖Δ_{Sᶜ}‖₁ ≤ α‖Δ_S‖₁.

    Parameters
    ----------
    X : array_like, shape (n, d)
        The design, with d ≤ 5000.
    support : array_like of int
        S, as distinct column indices.
    alpha : float
        α ≥ 0.

    Returns
    -------
    Compatibility
        `lower` ≤ ϕ² ≤ `upper`. It is certified if S has at most `MAX_CERTIFIED_SUPPORT` columns.

    Examples
    --------
    >>> result = compatibility_constant(2 * np.eye(4), support=[0, 1])  # XᵀX/n = I
    >>> round(result.lower, 9), round(result.upper, 9), result.certified
    (1.0, 1.0, True)
    """
    cone = Cone(X, support, alpha)
    return restore_bracket_units(cone, bracket_compatibility(cone))


def restore_bracket_units(cone: Cone, bracket: Compatibility) -> Compatibility:
    lower, upper = cone.restore_units(bracket.lower), cone.restore_units(bracket.upper)
    return replace(bracket, lower=lower, upper=upper)


def bracket_compatibility(cone: Cone) -> Compatibility:
    from riskcore.compatibility import _patterns  # loads numba

    certified = cone.s <= MAX_CERTIFIED_SUPPORT
    signs = (
        _patterns.enumerate_patterns(cone.s)
        if certified
        else _patterns.find_candidate_patterns(cone)
    )
    search = _patterns.PatternSearch(cone, signs)
    upper = cone.s * cone.compute_mean_square(search.direction)
    direction = cone.restore_order(search.direction)
    if not certified:
        return Compatibility(cone.lowest_eigenpair[0], upper, direction, None)
    certificate = Certificate(signs, cone.restore_order(search.witnesses))
    return Compatibility(compute_certified_bound(cone, certificate), upper, direction, certificate)


def compute_certified_bound(cone: Cone, certificate: Certificate) -> float:
    """Compute the module's bound from X, less the rounding error of each inner product."""
    rounding = (2 * cone.n + 8) * EPSILON * cone.column_rms
    smallest = np.inf
    for first in range(0, len(certificate.signs), BLOCK_SIZE):
        block = slice(first, first + BLOCK_SIZE)
        fits = certificate.witnesses[block] @ cone.X.T
        lengths = np.sqrt(cone.n) * np.linalg.norm(fits, axis=1, keepdims=True)
        if not (lengths > 0).all():
            return 0.0
        slopes = (fits @ cone.X / lengths)[:, cone.order]
        smallest = min(
            smallest, cone.compute_margins(certificate.signs[block], slopes, rounding).min()
        )
    return cone.s * max(0.0, float(smallest)) ** 2
