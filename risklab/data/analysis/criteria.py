"""Six criteria. Each scores the best subset of every size, and takes the lowest score.

| key | minimises | Π |
|---|---|---|
| ric, cp, bic_plugin | SSE + |γ|σ²Π | 2 log p, 2, log n |
| aic, bic | n log SSE + |γ|Π | 2, log n |
| adjusted_r2 | SSE/(n − |γ|) | about 1 |
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

import riskcore
from risklab.data.analysis.design import Design
from risklab.data.parsing.arrays import FloatArray

Form = Literal["plug_in", "log", "mean_square"]
Basis = Literal["sigma_known", "sigma_estimated", "approximate"]

_TIE_TOLERANCE = 1e-10  # SSEs this close differ by rounding alone

# The form of each criterion's score, and the name of its penalty in riskcore.
CRITERIA: dict[str, tuple[Form, str]] = {
    "ric": ("plug_in", "ric"),
    "cp": ("plug_in", "cp"),
    "bic_plugin": ("plug_in", "bic"),
    "aic": ("log", "aic"),
    "bic": ("log", "bic"),
    "adjusted_r2": ("mean_square", "adjusted_r2"),
}


@dataclass(frozen=True)
class Rule:
    form: Form
    penalty: float
    sigma: float
    rows: int

    def compute_scores(self, sse: FloatArray) -> FloatArray:
        """The score of each size, given the SSE of 0, 1, … predictors."""
        size = np.arange(1, len(sse) + 1)
        if self.form == "plug_in":
            return sse + size * self.sigma**2 * self.penalty
        if self.form == "log":
            return np.asarray(self.rows * np.log(sse) + size * self.penalty)
        return sse / (self.rows - size)

    def compute_slope(self, sse: float, size: int, other_size: int) -> float:
        """The fall in SSE for each predictor that keeps the score constant.

        It is taken at `other_size`, on the contour through `size` predictors with this `sse`.
        """
        if self.form == "plug_in":
            return self.sigma**2 * self.penalty
        if self.form == "log":
            rate = self.penalty / self.rows
            return rate * sse * math.exp(rate * (size - other_size))
        return sse / (self.rows - size - 1)


@dataclass(frozen=True)
class Sizes:
    """The best subset found of 0, 1, … predictors. No subset's SSE is below `lower_bound`."""

    sse: FloatArray
    support: NDArray[np.bool_]
    lower_bound: FloatArray
    rounding_sse: float

    @property
    def proven(self) -> NDArray[np.bool_]:
        return self.lower_bound >= self.sse

    def select_size(self, rule: Rule) -> tuple[int, bool]:
        """The best size, and whether no subset of any size can score lower."""
        size, open_sizes = self.find_open_sizes(rule)
        return size, not len(open_sizes)

    def find_open_sizes(self, rule: Rule) -> tuple[int, NDArray[np.intp]]:
        """The best size, and the sizes whose lower bounds allow a lower score."""
        # Exact fits tie, so that the smallest wins and log 0 never decides.
        found = rule.compute_scores(np.maximum(self.sse, self.rounding_sse))
        possible = rule.compute_scores(
            np.maximum(self.lower_bound, self.rounding_sse) * (1 + _TIE_TOLERANCE)
        )
        return int(found.argmin()), np.flatnonzero(possible < found.min())

    def penalty_ranges(self, sigma: float) -> list[tuple[int, float, float]]:
        """Each size that minimises SSE + |γ|σ²Π for some Π, with the lowest and highest such Π."""
        sse = np.maximum(self.sse, self.rounding_sse) / sigma**2
        ranges, size, high = [], 0, math.inf
        while high > 0:
            gains = (sse[size] - sse[size + 1 :]) / np.arange(1, len(sse) - size)
            low = float(gains.max(initial=0))
            ranges.append((size, low, high))
            size, high = size + 1 + int(np.argmax(np.r_[gains, 0])), low
        return ranges


@dataclass(frozen=True)
class Choice:
    """One criterion's model, in the data's own units."""

    penalty: float
    intercept: float
    coefficients: dict[str, float]
    sse: float
    proven: bool
    risk_inflation: float  # for orthogonal columns
    risk_inflation_basis: Basis

    @property
    def selected(self) -> list[str]:
        return list(self.coefficients)


def build_rules(p: int, rows: int, sigma: float, residual_df: int) -> dict[str, Rule]:
    """The criteria that are defined: without residual degrees of freedom, only the plug-in ones."""
    return {
        key: Rule(form, float(riskcore.criterion_penalty(name, p, rows)), sigma, rows)
        for key, (form, name) in CRITERIA.items()
        if residual_df or form == "plug_in"
    }


def apply_rule(design: Design, sizes: Sizes, rule: Rule, p: int, df: float) -> Choice:
    """Apply a rule. `df` is the degrees of freedom of σ̂², infinite when σ is known."""
    size, proven = sizes.select_size(rule)
    support = sizes.support[size]
    intercept, coefficients, sse = design.data.fit(support)
    basis: Basis = "sigma_known" if math.isinf(df) else "sigma_estimated"
    if rule.form != "plug_in":  # no exact formula: quote the known-σ rule with the same Π
        basis, df = "approximate", math.inf
    return Choice(
        penalty=rule.penalty,
        intercept=intercept,
        coefficients={design.names[j]: float(coefficients[j]) for j in np.flatnonzero(support)},
        sse=sse,
        proven=proven,
        risk_inflation=float(riskcore.risk_inflation(p, rule.penalty, df)),
        risk_inflation_basis=basis,
    )
