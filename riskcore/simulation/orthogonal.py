"""γ_Π on orthogonal columns, under noise that need not be Gaussian."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from riskcore._checks import check_lower_bound, check_nonnegative, check_real, require_same_labels
from riskcore.simulation.fixed_design import get_cached_design
from riskcore.simulation.generate import draw_noise
from riskcore.simulation.study import Draws, Study
from riskcore.typing import FloatArray


@require_same_labels
def threshold_loss(w: ArrayLike, z: ArrayLike, penalty: ArrayLike) -> FloatArray:
    """Compute the loss of one decision: z² if (w + z)² > Π, else w².

    Parameters
    ----------
    w : array_like
        Standardised signal ‖Xᵢ‖βᵢ/σ.
    z : array_like
        Standardised noise Xᵢᵀε/(σ‖Xᵢ‖).
    penalty : array_like
        Π ≥ 0.

    Returns
    -------
    ndarray
        The loss, in units of σ².

    Examples
    --------
    >>> threshold_loss(1, [0.5, -0.5], penalty=2).tolist()
    [0.25, 1.0]
    """
    w, z = check_real("w", w), check_real("z", z)
    return np.where((w + z) ** 2 > check_nonnegative("penalty", penalty), z * z, w * w)


@dataclass(frozen=True, kw_only=True)
class ColumnNoise(Study):
    """Draws "z" = Xᵢᵀε/(σ‖Xᵢ‖) for one column of n entries ±1, alternating in sign.

    The loss at any w and Π follows by `threshold_loss`, so all of them use the same draws.
    """

    n: int = 100
    noise: str = "gaussian"

    @property
    def chunk_size(self) -> int:
        return max(1, min(1000, 2_000_000 // self.n))

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        column = np.resize([1.0, -1.0], int(check_lower_bound("n", self.n, 1)))
        return {"z": draw_noise(self.noise, rng, (count, self.n)) @ column / np.sqrt(self.n)}


@dataclass(frozen=True, kw_only=True)
class OrthogonalSelection(Study):
    """Draws "loss" = ‖Xβ̂ − Xβ‖²/σ² at each penalty, with an intercept and orthogonal columns.

    `w` holds the standardised sizes of the p − 1 predictors.
    """

    n: int
    w: tuple[float, ...]
    penalties: tuple[float, ...]
    noise: str = "gaussian"

    @property
    def chunk_size(self) -> int:
        return 250

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        X = get_cached_design("orthogonal", self.n, len(self.w), seed=self.seed, centred=True)
        errors = draw_noise(self.noise, rng, (count, self.n)) / np.sqrt(self.n)
        w, z, intercept = np.array(self.w), errors @ X, errors.sum(axis=1)
        losses = [threshold_loss(w, z, penalty).sum(axis=1) for penalty in self.penalties]
        return {"loss": intercept[:, None] ** 2 + np.transpose(losses)}
