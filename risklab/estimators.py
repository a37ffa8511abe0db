"""Exact subset selection as a scikit-learn regressor."""

import warnings
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from riskcore import _checks
from riskcore.typing import BoolArray, FloatArray
from risklab.data.analysis.criteria import CRITERIA, build_rules
from risklab.data.analysis.factorization import Factorization, factorize, is_constant
from risklab.data.analysis.search import search_subsets
from risklab.data.analysis.selection import TIME_BUDGET

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "risklab.estimators needs scikit-learn: install risklab's `sklearn` extra, "
        "or run `pip install scikit-learn`",
        name="sklearn",
    ) from error

__all__ = ["BestSubsetRegressor"]


class BestSubsetRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Least squares on the subset of features that minimises a selection criterion.

    The criteria, the estimate of σ and the search are those of `risklab.data.analyse`. Features
    that are constant, or that depend linearly on earlier ones, are not candidates.

    Parameters
    ----------
    criterion : {"ric", "cp", "bic_plugin", "aic", "bic", "adjusted_r2"}, default "ric"
        The first three minimise SSE + |γ|σ²Π, with Π = 2 log p, 2 and log n, where p counts the
        intercept. "aic" and "bic" minimise n log SSE + |γ|Π, with Π = 2 and log n.
    sigma : float, optional
        Noise standard deviation, in the units of y. By default it is estimated from the full
        model, which needs more samples than candidates plus one.
    time_budget : float, default 10
        Timeout of the search in seconds. On a timeout, `fit` keeps the best model found and issues
        a `ConvergenceWarning`.

    Attributes
    ----------
    coef_ : ndarray, shape (n_features,)
        Least squares coefficients, zero outside `support_`.
    intercept_ : float
    support_ : ndarray of bool, shape (n_features,)
        The selected features.
    proven_ : bool
        Whether the model is proven to minimise the criterion.
    sigma_ : float
        `sigma`, or its estimate.
    n_features_in_ : int
    feature_names_in_ : ndarray of str, shape (n_features,)
        Set when X has string column names.

    Examples
    --------
    >>> X = np.random.default_rng(0).standard_normal((50, 4))
    >>> model = BestSubsetRegressor(sigma=0.1).fit(X, 1 + 2 * X[:, 1])
    >>> model.coef_.round(6).tolist(), round(model.intercept_, 6), model.proven_
    ([0.0, 2.0, 0.0, 0.0], 1.0, True)
    """

    def __init__(
        self,
        criterion: str = "ric",
        sigma: float | None = None,
        *,
        time_budget: float = TIME_BUDGET,
    ) -> None:
        self.criterion = criterion
        self.sigma = sigma
        self.time_budget = time_budget

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select the features and fit them by least squares.

        Parameters
        ----------
        X : array_like, shape (n_samples, n_features)
        y : array_like, shape (n_samples,)

        Returns
        -------
        self
        """
        self._check_parameters()
        _checks.check_unmasked("X", X)
        _checks.check_unmasked("y", y)
        _checks.check_same_labels(X=(X, 0), y=(y, 0))
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2)
        matrix = np.column_stack([_checks.check_finite("X", X), _checks.check_finite("y", y)])
        # Dividing by powers of two is exact, and keeps sums of squares in range in any units.
        units = np.ldexp(0.5, np.frexp(np.abs(matrix).max(axis=0))[1])
        matrix /= units
        is_varying = np.array([not is_constant(column) for column in matrix.T])

        support, slopes = np.zeros(self.n_features_in_, bool), np.zeros(self.n_features_in_)
        intercept, sigma, is_proven = float(matrix[:, -1].mean()), 0.0, True
        if is_varying[-1]:
            factorization, dependent = factorize(matrix[:, is_varying])
            candidates = np.delete(np.flatnonzero(is_varying[:-1]), list(dependent))
            sigma = self._get_scaled_sigma(factorization, float(units[-1]))
            support[candidates], is_proven = self._select_support(factorization, sigma)
            intercept, slopes[candidates], _ = factorization.fit(support[candidates])

        self.support_, self.proven_ = support, is_proven
        self.coef_: FloatArray = slopes * units[-1] / units[:-1]
        self.intercept_ = float(intercept * units[-1])
        self.sigma_ = float(self.sigma or sigma * units[-1])
        if not is_proven:
            warnings.warn(
                f"the model is not proven best within time_budget={self.time_budget:g} s",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict y for each row of X, of shape (n_samples, n_features)."""
        check_is_fitted(self, "coef_")
        _checks.check_unmasked("X", X)
        design = _checks.check_finite("X", validate_data(self, X, reset=False))
        return design @ self.coef_ + self.intercept_

    def _check_parameters(self) -> None:
        _checks.check_choice("criterion", self.criterion, CRITERIA)
        _check_positive_number("time_budget", self.time_budget)
        if self.sigma is not None:
            _check_positive_number("sigma", self.sigma)

    def _get_scaled_sigma(self, factorization: Factorization, response_unit: float) -> float:
        if self.sigma is not None:  # beyond these limits, σ no longer changes the selection
            return min(max(float(self.sigma) / response_unit, 1e-100), 1e100)
        if not factorization.residual_df:
            raise ValueError(
                f"sigma must be given: the full model fits all {factorization.rows} samples "
                "exactly, so σ cannot be estimated"
            )
        return factorization.estimate_sigma()

    def _select_support(self, factorization: Factorization, sigma: float) -> tuple[BoolArray, bool]:
        if not factorization.rank:
            return np.zeros(0, bool), True
        p = factorization.columns.shape[1]  # the response's column stands for the intercept
        rules = build_rules(p, factorization.rows, sigma, factorization.residual_df)
        if self.criterion not in rules:
            raise ValueError(
                f"criterion must be one of {', '.join(rules)} when the full model fits all "
                f"{factorization.rows} samples exactly; got {self.criterion!r}"
            )
        rule = rules[self.criterion]
        sizes = search_subsets(factorization, [rule], self.time_budget, every_size=False)
        size, is_proven = sizes.select_size(rule)
        return sizes.support[size], is_proven


def _check_positive_number(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number > 0; got {value!r:.60}")
