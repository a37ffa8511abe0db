"""The lasso path of a small example that is written out in full."""

from dataclasses import dataclass

import numpy as np

from riskcore.lasso import lasso_path
from riskcore.simulation.study import Draws, Study


@dataclass(frozen=True, kw_only=True)
class GivenLasso(Study):
    """Gives "coefficients", θ̂ at each of `lambdas`. Nothing is random, so one replicate is all.

    >>> study = GivenLasso(X=((1,), (1,)), y=(2, 4), lambdas=(1, 5))
    >>> study.run().draws["coefficients"].round(9).tolist()
    [[[2.0], [0.0]]]
    """

    X: tuple[tuple[float, ...], ...]
    y: tuple[float, ...]
    lambdas: tuple[float, ...]
    replicates: int = 1

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        path = lasso_path(self.X, self.y, self.lambdas).coefficients()
        return {"coefficients": np.tile(path, (count, 1, 1))}
