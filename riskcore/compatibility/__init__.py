"""How curved the loss is on the cone C(α,S) = {Δ : ‖Δ_{Sᶜ}‖₁ ≤ α‖Δ_S‖₁}, as brackets."""

from riskcore.compatibility._constant import (
    MAX_CERTIFIED_SUPPORT,
    Certificate,
    Compatibility,
    compatibility_constant,
)
from riskcore.compatibility._eigenvalue import RestrictedEigenvalue, restricted_eigenvalue

__all__ = [
    "MAX_CERTIFIED_SUPPORT",
    "Certificate",
    "Compatibility",
    "RestrictedEigenvalue",
    "compatibility_constant",
    "restricted_eigenvalue",
]
