"""The lasso: θ̂ minimises ‖y − Xθ‖²/(2n) + λ‖θ‖₁."""

from riskcore.lasso._api import LassoPath, lasso_path

__all__ = ["LassoPath", "lasso_path"]
