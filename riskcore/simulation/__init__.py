"""Seeded simulations. The studies are in this package's topic modules."""

from riskcore.simulation.generate import (
    DESIGNS,
    NOISES,
    SIGNALS,
    SUB_GAUSSIAN,
    compute_design_rank,
    draw_noise,
    is_design_feasible,
    make_design,
    make_signal,
)
from riskcore.simulation.study import Draws, Estimate, Result, Study, estimate

__all__ = [
    "DESIGNS",
    "NOISES",
    "SIGNALS",
    "SUB_GAUSSIAN",
    "Draws",
    "Estimate",
    "Result",
    "Study",
    "compute_design_rank",
    "draw_noise",
    "estimate",
    "is_design_feasible",
    "make_design",
    "make_signal",
]
