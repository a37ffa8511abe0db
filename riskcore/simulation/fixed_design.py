"""Studies that draw one design, and then redraw only the noise."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from riskcore.simulation.generate import compute_design_rank, make_design
from riskcore.simulation.study import Study
from riskcore.typing import FloatArray


def make_study_design(
    design: str, n: int, d: int, *, rho: float = 0.5, seed: int = 0, centred: bool = False
) -> FloatArray:
    """Call `make_design` on a study's design stream, [seed, 0]. Its chunks use [seed, 1, index]."""
    rng = np.random.default_rng([seed, 0])
    return make_design(design, n, d, rho=rho, seed=rng, centred=centred)


_make_cached_design = lru_cache(maxsize=2)(make_study_design)


def get_cached_design(
    design: str, n: int, d: int, *, rho: float = 0.5, seed: int = 0, centred: bool = False
) -> FloatArray:
    """Return a copy of `make_study_design`, cached because it can cost more than a chunk."""
    return _make_cached_design(design, n, d, rho=rho, seed=seed, centred=centred).copy()


@dataclass(frozen=True, kw_only=True)
class FixedDesignStudy(Study):
    """A study on the seed's n×d design. `design` and `rho` are as in `make_design`."""

    n: int
    d: int
    design: str = "gaussian"
    rho: float = 0.5

    def get_design(self) -> FloatArray:
        return get_cached_design(self.design, self.n, self.d, rho=self.rho, seed=self.seed)

    @property
    def rank(self) -> int:
        return compute_design_rank(self.design, self.n, self.d)
