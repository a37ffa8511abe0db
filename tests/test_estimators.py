"""BestSubsetRegressor against brute force, `analyse` and scikit-learn's conventions."""

import importlib
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from risklab.data import analyse, load_sample
from risklab.data.analysis import search
from risklab.estimators import BestSubsetRegressor

CRITERIA = ["ric", "cp", "bic_plugin", "aic", "bic", "adjusted_r2"]


def draw_problem(n=40, p=7, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p)) + 0.5 * rng.standard_normal((n, 1))
    return X, 3 + X @ np.linspace(0.8, 0, p) + rng.standard_normal(n)


def compute_sse(X, y):
    design = np.column_stack([np.ones(len(y)), X])
    return ((y - design @ np.linalg.lstsq(design, y)[0]) ** 2).sum()


@parametrize_with_checks([BestSubsetRegressor()])
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(2))
def test_every_criterion_matches_brute_force(seed):
    X, y = draw_problem(seed=seed)
    n, p = X.shape
    models = [list(model) for k in range(p + 1) for model in combinations(range(p), k)]
    sse = np.array([compute_sse(X[:, model], y) for model in models])
    size, variance = np.array([len(model) + 1 for model in models]), sse[-1] / (n - p - 1)
    scores = {
        "ric": sse + size * variance * 2 * np.log(p + 1),
        "cp": sse + size * variance * 2,
        "bic_plugin": sse + size * variance * np.log(n),
        "aic": n * np.log(sse) + size * 2,
        "bic": n * np.log(sse) + size * np.log(n),
        "adjusted_r2": sse / (n - size),
    }
    for criterion, score in scores.items():
        model = BestSubsetRegressor(criterion).fit(X, y)
        assert np.flatnonzero(model.support_).tolist() == models[score.argmin()]
        assert model.proven_ is True and model.sigma_ == pytest.approx(np.sqrt(variance))
        expected = LinearRegression().fit(X[:, model.support_], y)
        np.testing.assert_allclose(model.coef_[model.support_], expected.coef_)
        np.testing.assert_allclose(model.predict(X), expected.predict(X[:, model.support_]))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_penalised_searches_alone_prove_every_criterion(seed, monkeypatch):
    X, y = draw_problem(n=30 + 10 * seed, p=22, seed=seed)
    expected = [BestSubsetRegressor(criterion).fit(X, y).support_ for criterion in CRITERIA]
    best_subsets = search.riskcore.best_subsets
    monkeypatch.setattr(search, "MAX_UNCOMPILED_COLUMNS", 0)
    monkeypatch.setattr(
        search.riskcore, "best_subsets", lambda X, y, **_: best_subsets(X, y, node_budget=0)
    )
    for criterion, support in zip(CRITERIA, expected, strict=True):
        model = BestSubsetRegressor(criterion).fit(X, y)
        assert model.proven_ and (model.support_ == support).all()


@pytest.mark.parametrize("sigma", [None, 40.0])
def test_matches_analyse_and_keeps_feature_names(sigma):
    frame = load_sample("diabetes").frame
    frame = frame.assign(total=frame["s1"] + frame["s2"], constant=1.0)
    X, y = frame.drop(columns="progression"), frame["progression"]
    analysis = analyse(frame, "progression", sigma=sigma, lasso=False)
    for criterion in CRITERIA:
        model, expected = (
            BestSubsetRegressor(criterion, sigma).fit(X, y),
            analysis.criteria[criterion],
        )
        names, coefficients = model.feature_names_in_[model.support_], model.coef_[model.support_]
        assert dict(zip(names, coefficients, strict=True)) == pytest.approx(expected.coefficients)
        assert model.intercept_ == pytest.approx(expected.intercept)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(X[X.columns[::-1]])


@pytest.mark.parametrize("scale", [1e-170, 1e170])
@pytest.mark.parametrize("sigma", [None, 1.0])
def test_results_do_not_depend_on_units(scale, sigma):
    X, y = draw_problem()
    expected = BestSubsetRegressor(sigma=sigma).fit(X, y)
    for x_scale in (1, scale):
        model = BestSubsetRegressor(sigma=sigma and sigma * scale).fit(x_scale * X, scale * y)
        assert (model.support_ == expected.support_).all()
        np.testing.assert_allclose(model.predict(x_scale * X) / scale, expected.predict(X))


def test_works_in_a_cross_validated_pipeline():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((100, 3))
    y = X[:, 0] * X[:, 1] + 0.1 * rng.standard_normal(100)
    pipeline = make_pipeline(PolynomialFeatures(), StandardScaler(), BestSubsetRegressor())
    assert cross_val_score(pipeline, X, y).min() > 0.9
    pipeline.fit(X, y)
    assert "x0 x1" in pipeline[:-1].get_feature_names_out()[pipeline[-1].support_]


def test_constant_features_or_response_give_the_mean():
    X, y = draw_problem()
    for features, response in [(np.ones_like(X), y), (X, np.full(40, 0.3)), (X, np.zeros(40))]:
        model = BestSubsetRegressor().fit(features, response)
        assert model.proven_ and not model.support_.any()
        np.testing.assert_allclose(model.predict(X), response.mean())


def test_more_features_than_samples_needs_sigma():
    X = np.random.default_rng(0).standard_normal((12, 16))
    y = 5 * X[:, 14]
    with pytest.raises(ValueError, match="sigma must be given"):
        BestSubsetRegressor().fit(X, y)
    with pytest.raises(ValueError, match="criterion must be one of ric, cp, bic_plugin when"):
        BestSubsetRegressor("aic", sigma=1).fit(X, y)
    assert np.flatnonzero(BestSubsetRegressor(sigma=1).fit(X, y).support_).tolist() == [14]


def test_a_timeout_warns_and_is_not_proven():
    X, y = draw_problem(n=130, p=100)
    with pytest.warns(ConvergenceWarning, match="time_budget"):
        assert not BestSubsetRegressor("cp", time_budget=0.01).fit(X, y).proven_


@pytest.mark.parametrize(
    "parameters", [{"criterion": "lasso"}, {"sigma": 0}, {"sigma": "1"}, {"time_budget": np.nan}]
)
def test_errors_name_the_invalid_parameter(parameters):
    with pytest.raises(ValueError, match=f"{next(iter(parameters))} must be"):
        BestSubsetRegressor(**parameters).fit(*draw_problem())


def test_masked_timedelta_and_misaligned_inputs_are_rejected():
    X, y = draw_problem()
    for features, response, message in [
        (np.ma.masked_greater(X, 1), y, "X must have no masked entries"),
        (X, np.array([*range(39), "NaT"], "timedelta64[s]"), "y must be finite"),
        (pd.DataFrame(X), pd.Series(y)[::-1], "y must have the same index as X"),
    ]:
        with pytest.raises(ValueError, match=message):
            BestSubsetRegressor().fit(features, response)


def test_a_missing_scikit_learn_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "risklab.estimators")
    with pytest.raises(ModuleNotFoundError, match="`sklearn` extra"):
        importlib.import_module("risklab.estimators")
