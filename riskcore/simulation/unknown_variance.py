"""Selection with σ unknown, on orthogonal columns that are all null (β = 0, σ = 1).

Each column reduces the SSE by z², with z ~ N(0, 1), so the best model of each size keeps the
largest z² and every rule is exact without a search. p and model sizes count the intercept.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from riskcore._checks import (
    check_degrees_of_freedom,
    check_lower_bound,
    check_positive,
    check_probability,
    check_upper_bound,
    require_same_labels,
)
from riskcore.coordinate import drop_probability
from riskcore.criteria import criterion_penalty
from riskcore.inflation import optimal_penalty, risk_inflation
from riskcore.simulation.study import Draws, Study
from riskcore.typing import FloatArray

# SSE + |γ|σ²Π; the same with σ̂² = SSE_full/(n − p); and n·log SSE + Π|γ|, as in R's AIC and BIC.
CRITERION_FORMS = ("known", "plug_in", "log_sse")


@require_same_labels
def cp_penalty_density(x: ArrayLike, df: ArrayLike) -> FloatArray:
    """Compute the density of Cp's penalty Π̂ = 2σ̂²/σ² ~ 2χ²_df/df, for any X and β.

    Parameters
    ----------
    x : array_like
        A value of Π̂, above 0.
    df : array_like
        n − p, at least 1.

    Returns
    -------
    ndarray or float
        The density at `x`.

    Examples
    --------
    >>> round(float(cp_penalty_density(2, df=10)), 3)
    0.439
    """
    x, shape = check_positive("x", x), check_lower_bound("df", df, 1) / 2
    y = shape * x / 2
    return np.asarray(np.exp(shape * np.log(y) - y - special.gammaln(shape)) / x)[()]


@require_same_labels
def compute_cp_penalty_quantile(level: ArrayLike, df: ArrayLike) -> FloatArray:
    """Compute a quantile of Cp's penalty Π̂ ~ 2χ²_df/df.

    Parameters
    ----------
    level : array_like
        Probability, strictly between 0 and 1.
    df : array_like
        n − p, at least 1.

    Returns
    -------
    ndarray or float
        The value that Π̂ is below with probability `level`.

    Examples
    --------
    >>> compute_cp_penalty_quantile([0.05, 0.95], df=10).round(2).tolist()
    [0.79, 3.66]
    """
    shape = check_lower_bound("df", df, 1) / 2
    return np.asarray(2 * special.gammaincinv(shape, check_probability("level", level)) / shape)[()]


@require_same_labels
def compute_expected_null_size(
    p: ArrayLike, penalty: ArrayLike, df: ArrayLike = np.inf
) -> FloatArray:
    """Compute E|γ̂| = 1 + (p − 1)P(F > Π) when β = 0, where F has (1, df) degrees of freedom.

    Parameters
    ----------
    p : array_like
        Number of columns, including the intercept.
    penalty : array_like
        Π ≥ 0.
    df : array_like
        Degrees of freedom of σ̂², at least 1; inf when σ is known.

    Returns
    -------
    ndarray or float
        The expected model size, including the intercept.

    Examples
    --------
    >>> round(float(compute_expected_null_size(99, np.log(100))), 2)  # BIC at n = 100
    4.12
    """
    df = check_degrees_of_freedom(df)
    known = 1 - drop_probability(0, penalty)
    kept = np.where(np.isinf(df), known, special.fdtrc(1, df, penalty))
    return np.asarray(1 + (check_lower_bound("p", p, 1) - 1) * kept)[()]


def compute_sse_by_size(squares: FloatArray, residual: FloatArray) -> FloatArray:
    """Compute the least SSE at |γ| = 1, …, p from each row's z² values and SSE_full."""
    return np.column_stack([residual, np.sort(squares, axis=1)]).cumsum(axis=1)[:, ::-1]


def _check_sizes(n: int, p: ArrayLike) -> None:
    check_upper_bound("p", check_lower_bound("p", p, 1), "n − 1", check_lower_bound("n", n, 2) - 1)


@dataclass(frozen=True, kw_only=True)
class EstimatedPenalty(Study):
    """Draws Π̂ of "cp", 2σ̂²/σ², and of "adjusted_r2", SSE_γ̂/((n − |γ̂|)σ²)."""

    n: int
    p: int

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_sizes(self.n, self.p)

    @property
    def chunk_size(self) -> int:
        return 1000 if self.p <= 2000 else max(1, 2_000_000 // self.p)

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        df = self.n - self.p
        # By inversion, and then by column, so that a change of n or p keeps the noise.
        residual = special.chdtri(df, 1 - rng.random(count))
        sse = compute_sse_by_size(rng.standard_normal((self.p - 1, count)).T ** 2, residual)
        mean_squares = sse / (self.n - np.arange(1, self.p + 1))
        return {"cp": 2 * residual / df, "adjusted_r2": mean_squares.min(axis=1)}


@dataclass(frozen=True, kw_only=True)
class NullSelection(Study):
    """Draws "<form>_size" = |γ̂| and "<form>_loss" = ‖Xβ̂‖²/σ² for each of `CRITERION_FORMS`.

    There is a column for each p in `ps`, and all use the same response. `criterion` gives Π.
    """

    n: int
    ps: tuple[int, ...]
    criterion: str = "bic"

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_sizes(self.n, self.ps)

    @property
    def chunk_size(self) -> int:
        return max(1, min(500, 2_000_000 // (self.n + sum(self.ps))))

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        squares = rng.standard_normal((self.n, count)).T ** 2  # the first is the intercept's
        shape, each = (count, len(self.ps)), np.arange(count)
        draws = {
            f"{form}_{quantity}": np.empty(shape)
            for form in CRITERION_FORMS
            for quantity in ("size", "loss")
        }
        for column, p in enumerate(self.ps):
            sse = compute_sse_by_size(squares[:, 1:p], squares[:, p:].sum(axis=1))
            penalty_term = criterion_penalty(self.criterion, p, self.n) * np.arange(p)
            fits = (sse, sse * (self.n - p) / sse[:, -1:], self.n * np.log(sse))
            for form, fit in zip(CRITERION_FORMS, fits, strict=True):
                kept = (fit + penalty_term).argmin(axis=1)
                draws[f"{form}_size"][:, column] = 1 + kept
                draws[f"{form}_loss"][:, column] = squares[:, 0] + sse[:, 0] - sse[each, kept]
        return draws


@dataclass(frozen=True, kw_only=True)
class OptimalPenaltyStudy(Study):
    """The exact best "penalty" and its "inflation" at each df. Nothing is random: it is a study
    so that its nested root searches can run in a worker."""

    p: int
    dfs: tuple[float, ...]
    replicates: int = 1

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        penalty = optimal_penalty(self.p, self.dfs)
        exact = {"penalty": penalty, "inflation": risk_inflation(self.p, penalty, self.dfs)}
        return {name: np.tile(values, (count, 1)) for name, values in exact.items()}
