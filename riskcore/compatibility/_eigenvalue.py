"""The restricted eigenvalue κ = min over the cone of ‖XΔ‖²/(n‖Δ‖²).

This minimum is not convex. A search bounds it from above only; from below,
κ ≥ max{ϕ²/(s(1+α²)), λ_min(XᵀX/n)}, because ‖Δ‖² ≤ (1+α²)‖Δ_S‖₁² on the cone.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from riskcore._checks import EPSILON
from riskcore.compatibility._admm import Resolvent, minimise_curvature
from riskcore.compatibility._cone import Cone
from riskcore.compatibility._constant import (
    Compatibility,
    bracket_compatibility,
    restore_bracket_units,
)
from riskcore.typing import FloatArray

START_COUNT, STEP_COUNT = 5, 40


@dataclass(frozen=True, eq=False)
class RestrictedEigenvalue:
    """`lower` ≤ κ ≤ `upper`. Only `lower` is proven, and only it may go into an error bound.

    `direction` is the unit vector in the cone that attains `upper`.
    """

    lower: float
    upper: float
    direction: FloatArray
    compatibility: Compatibility


def restricted_eigenvalue(
    X: ArrayLike, support: ArrayLike, alpha: float = 3
) -> RestrictedEigenvalue:
    """Bracket κ = min ‖XΔ‖²/(n‖Δ‖²) over the cone ‖Δ_{Sᶜ}‖₁ ≤ α‖Δ_S‖₁.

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
    RestrictedEigenvalue
        `lower` ≤ κ ≤ `upper`. Only `lower` may be used in an error bound.

    Examples
    --------
    >>> result = restricted_eigenvalue(2 * np.eye(4), support=[0, 1])  # XᵀX/n = I
    >>> round(result.lower, 9), round(result.upper, 9)
    (1.0, 1.0)
    """
    cone = Cone(X, support, alpha)
    compatibility = bracket_compatibility(cone)
    from_cone = compatibility.lower / (cone.s * (1 + cone.alpha**2))
    direction = search_direction(cone, compatibility)
    return RestrictedEigenvalue(
        lower=cone.restore_units(max(from_cone, cone.lowest_eigenpair[0])),
        upper=cone.restore_units(cone.compute_mean_square(direction)),
        direction=cone.restore_order(direction),
        compatibility=restore_bracket_units(cone, compatibility),
    )


def search_direction(cone: Cone, compatibility: Compatibility) -> FloatArray:
    """Find a unit vector in the cone whose curvature is at most the compatibility direction's."""
    known = normalise_rows(compatibility.direction[cone.order])
    if compatibility.upper <= EPSILON**1.5 * cone.column_rms[: cone.s].min() ** 2:
        return known
    # On a set that is not convex, the iteration converges only if ρ exceeds twice the minimum.
    resolvent = Resolvent(cone, max(cone.shift, 3 * cone.compute_mean_square(known)))
    starts = make_starting_points(cone, compatibility, resolvent)
    found = normalise_rows(
        cone.scale_into_cone(minimise_curvature(cone, resolvent, starts, STEP_COUNT))
    )
    return min(known, found, key=cone.compute_mean_square)


def make_starting_points(
    cone: Cone, compatibility: Compatibility, resolvent: Resolvent
) -> FloatArray:
    """Collect directions of small curvature: on the cone, on the support, and unconstrained."""
    starts = [compatibility.direction[cone.order]]
    if compatibility.certificate is not None:
        witnesses = compatibility.certificate.witnesses[:, cone.order]
        witnesses = normalise_rows(witnesses[witnesses.any(axis=1)])
        starts.extend(witnesses[np.argsort(cone.compute_curvatures(witnesses))[:START_COUNT]])
    on_support = np.linalg.eigh(cone.gram[: cone.s, : cone.s]).eigenvectors[:, 0]
    starts.append(np.pad(on_support, (0, cone.d - cone.s)))
    if (eigenvector := cone.lowest_eigenpair[1]) is not None:
        starts.append(eigenvector)
    damped = np.random.default_rng(0).standard_normal((START_COUNT, cone.d))
    for _ in range(8):
        damped = normalise_rows(resolvent(damped))
    return np.vstack([*starts, damped])


def normalise_rows(rows: FloatArray) -> FloatArray:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True))
