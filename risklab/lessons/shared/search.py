"""Controls and notices shared by the views that search the subsets of a chosen design."""

from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from riskcore.simulation import SUB_GAUSSIAN, Result
from riskcore.simulation.correlated import FULL_RANK_DESIGNS
from risklab.model import params
from risklab.text import Text

DESIGN = replace(params.DESIGN, options=FULL_RANK_DESIGNS)
P = replace(params.P, low=3, high=21, default=16)
S = replace(params.S, high=10, default=3, step=1)
N = replace(params.N, low=30, high=1000, default=100)
REPLICATES = replace(params.REPLICATES, high=1000, default=400)


class SearchInputs(Protocol):
    """The settings of a `DesignStudy`. `apply_constraints` must ensure that s ≤ p − 1."""

    @property
    def design(self) -> str: ...
    @property
    def rho(self) -> float: ...
    @property
    def p(self) -> int: ...
    @property
    def s(self) -> int: ...
    @property
    def n(self) -> int: ...
    @property
    def noise(self) -> str: ...
    @property
    def replicates(self) -> int: ...
    @property
    def seed(self) -> int: ...


def get_design_arguments(settings: SearchInputs) -> dict[str, Any]:
    """Return a `DesignStudy`'s arguments. An unused `rho` is 0, so the cached result is reused."""
    keys = ("design", "p", "s", "n", "noise", "replicates", "seed")
    rho = settings.rho if settings.design in ("ar1", "equicorrelated") else 0.0
    return {key: getattr(settings, key) for key in keys} | {"rho": rho}


def list_search_notices(noise: str, text: Text, result: Result | None) -> list[str]:
    """List the notices for non-Gaussian noise, and for searches that exhausted their budget."""
    shared_text = Text(text.lang, "lessons.shared")
    notices = [] if noise == "gaussian" else [shared_text("not_gaussian")]
    if noise not in SUB_GAUSSIAN:
        notices[0] += " " + text("hypothesis.heavy_tails")
    if result and (unproven := np.count_nonzero(~result.draws["proven"])):
        notices.append(shared_text("unproven", unproven=unproven, replicates=result.replicates))
    return notices
