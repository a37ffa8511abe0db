"""γ_Π by exact search on a design with correlated columns, an intercept and σ = 1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from riskcore._checks import (
    check_array,
    check_choice,
    check_lower_bound,
    check_nonnegative,
    check_upper_bound,
    convert_to_float,
)
from riskcore.coordinate import coordinate_risk
from riskcore.inflation import risk_inflation
from riskcore.simulation.fixed_design import get_cached_design
from riskcore.simulation.generate import (
    DESIGNS,
    draw_noise,
    make_signal,
)
from riskcore.simulation.study import Draws, Estimate, Study, estimate
from riskcore.subsets import select_subset
from riskcore.typing import BoolArray, FloatArray

FULL_RANK_DESIGNS = tuple(design for design in DESIGNS if design != "rank_deficient")
NODE_BUDGET = 50_000

# The family searched for the worst case. A star attains its worst risk at a large signal.
SINGLE_SIGNAL_SIZES = (2, 3, 4, 6, 9, 14, 20, 27, 35, 45)
DENSE_T_STATISTICS = (1.5, 2, 2.5, 3, 3.5)


class Losses(NamedTuple):
    loss: FloatArray
    proven: BoolArray


def compute_prediction_loss(gram: FloatArray, error: FloatArray) -> FloatArray:
    """Compute ‖XΔ‖² for each Δ along the last axis."""
    return np.asarray(np.einsum("...i,...i->...", error @ gram, error))


def compute_selection_loss(
    X: FloatArray, beta: FloatArray, errors: FloatArray, penalties: ArrayLike
) -> Losses:
    """Compute ‖Xβ̂ − Xβ‖² of γ_Π as [replicate, β, Π], and whether every search was proven.

    X is centred and of full rank, `beta` has a row for each β, `errors` one for each replicate,
    and `penalties` increase. The loss includes the intercept's.
    """
    increasing = check_array(
        "penalties", penalties, "increasing", lambda x: np.diff(x, prepend=-1) > 0
    )
    y = (errors[:, None] + beta @ X.T).reshape(-1, len(X))
    true_beta, gram, scores = np.tile(beta, (len(errors), 1)), X.T @ X, y @ X
    loss = np.empty((len(increasing), len(y)))
    support = np.empty((len(increasing), *true_beta.shape), dtype=bool)
    proven = np.ones(len(y), dtype=bool)

    def search(index: int, rows: BoolArray) -> None:
        selection = select_subset(X, y[rows], increasing[index], node_budget=NODE_BUDGET)
        kept = support[index, rows] = selection.support
        system = np.where(kept[:, None] & kept[..., None], gram, np.eye(len(gram)))
        fitted = np.linalg.solve(system, (scores[rows] * kept)[..., None])[..., 0]
        loss[index, rows] = compute_prediction_loss(gram, fitted - true_beta[rows])
        proven[rows] &= selection.proven

    def fill_between(low: int, high: int) -> None:
        """A model that is best at two penalties is best at all those between."""
        if (middle := (low + high) // 2) > low:
            support[middle], loss[middle] = support[low], loss[low]
            if (changed := (support[low] != support[high]).any(axis=1)).any():
                search(middle, changed)
            fill_between(low, middle)
            fill_between(middle, high)

    for end in {0, len(increasing) - 1}:
        search(end, np.ones(len(y), dtype=bool))
    fill_between(0, len(increasing) - 1)
    intercept = len(X) * errors.mean(axis=1) ** 2
    by_replicate = loss.T.reshape(len(errors), len(beta), -1) + intercept[:, None, None]
    return Losses(by_replicate, np.asarray(proven.reshape(len(errors), -1).all(axis=1)))


def select_cross_fitted(draws: ArrayLike, *, least: bool = False) -> FloatArray:
    """Select each replicate (first axis) at the candidate (last axis) of largest or `least` mean.

    The maximum of several noisy means is biased upwards, so each half of the replicates uses the
    candidate selected on the other half.
    """
    values = convert_to_float("draws", draws)
    half = int(check_lower_bound("replicates", len(values), 2)) // 2
    choose = np.argmin if least else np.argmax
    rows = values.reshape(len(values), -1, values.shape[-1])
    each = np.arange(rows.shape[1])
    scored = [
        own[:, each, choose(other.sum(axis=0), axis=-1)]
        for own, other in ((rows[:half], rows[half:]), (rows[half:], rows[:half]))
    ]
    return np.concatenate(scored).reshape(values.shape[:-1])


def largest_mean(draws: ArrayLike) -> Estimate:
    """Estimate the largest mean along the last axis, by `select_cross_fitted`.

    Parameters
    ----------
    draws : array_like, shape (replicates, ..., candidates)
        At least two replicates.

    Returns
    -------
    Estimate
        The estimate and its standard error. Any bias is downward.

    Examples
    --------
    >>> float(largest_mean([[1, 4], [2, 6]]).value)
    5.0
    """
    return estimate(select_cross_fitted(draws))


@dataclass(frozen=True, kw_only=True)
class DesignStudy(Study):
    """A study on one fixed design of p columns, the intercept included, s of them nonzero."""

    design: str
    p: int
    n: int = 100
    s: int = 3
    rho: float = 0.5
    noise: str = "gaussian"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("design", self.design, FULL_RANK_DESIGNS)
        check_upper_bound(
            "p", check_lower_bound("p", self.p, 2), "n", check_lower_bound("n", self.n, 2)
        )
        check_upper_bound("s", check_lower_bound("s", self.s, 0), "p − 1", np.asarray(self.p - 1.0))

    def get_design(self) -> FloatArray:
        """Return the p − 1 centred predictors, of norm √n. They do not depend on the seed."""
        return get_cached_design(self.design, self.n, self.p - 1, rho=self.rho, centred=True)

    def draw_errors(self, rng: np.random.Generator, count: int) -> FloatArray:
        return draw_noise(self.noise, rng, (count, self.n))

    @property
    def chunk_size(self) -> int:
        # Each further column costs the search about 40% more.
        return max(1, int(25 * 0.7 ** max(0, self.p - 17)))


@dataclass(frozen=True, kw_only=True)
class CorrelatedSelection(DesignStudy):
    """Draws "ratio"[replicate, Π, β] = ‖Xβ̂ − Xβ‖²/(|η|σ²), and "proven" for each replicate.

    The signal "worst_case" is a family of β, which ignores s: none, the first column alone at
    each of `SINGLE_SIGNAL_SIZES`, and all columns, with alternating signs, at each of
    `DENSE_T_STATISTICS` in the full model. `largest_mean` of the ratios is then a lower estimate
    of RI for this X. Any other signal is one β, from `make_signal`.
    """

    penalties: tuple[float, ...]
    signal: str = "worst_case"

    def make_signals(self, X: FloatArray) -> FloatArray:
        """Build w = ‖Xⱼ‖βⱼ/σ, with a row for each β."""
        d = self.p - 1
        if self.signal != "worst_case":
            return make_signal(self.signal, d, self.s)[None]
        dense = np.resize([1, -1], d) * np.sqrt(self.n * np.diag(np.linalg.inv(X.T @ X)))
        single = np.outer((0, *SINGLE_SIGNAL_SIZES), np.eye(d)[0])
        return np.vstack([single, np.outer(DENSE_T_STATISTICS, dense)])

    def compute_orthogonal_ratio(self, penalty: ArrayLike) -> FloatArray:
        """Compute the exact ratio for orthogonal columns and Gaussian noise; RI if "worst_case"."""
        if self.signal == "worst_case":
            return risk_inflation(self.p, penalty)
        w = make_signal(self.signal, self.p - 1, self.s)
        risk = 1 + coordinate_risk(w, check_nonnegative("penalty", penalty)[..., None]).sum(axis=-1)
        return np.asarray(risk / (1 + np.count_nonzero(w)))[()]

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        X = self.get_design()
        w = self.make_signals(X)
        selection = compute_selection_loss(
            X, w / np.sqrt(self.n), self.draw_errors(rng, count), self.penalties
        )
        oracle = 1 + np.count_nonzero(w, axis=1)
        return {"ratio": selection.loss.transpose(0, 2, 1) / oracle, "proven": selection.proven}
