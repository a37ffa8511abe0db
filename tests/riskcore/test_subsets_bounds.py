"""The bounds that only large or ill-conditioned problems reach, against independent searches.

Heuristics are disabled where they would supply the optimum and so hide an invalid bound.
"""

from importlib.resources import files
from itertools import combinations_with_replacement

import numpy as np
import pytest

from riskcore.subsets import _depth_first, _search, best_subsets, select_subset
from riskcore.subsets._budget import Budget
from riskcore.subsets._heuristics import HeuristicSearch
from riskcore.subsets._reduce import reduce_problem
from riskcore.subsets._solve import _make_null_incumbent


@pytest.fixture
def searches(monkeypatch):
    """Disable heuristics and shorten the first pass. Return the list of searches created."""
    created = []

    def make_search(*arguments):
        created.append(_search.Search(*arguments))
        return created[-1]

    monkeypatch.setattr(_depth_first, "Search", make_search)
    monkeypatch.setattr(_search, "SLICE_OPERATIONS", 2000)
    for name in ("run_stepwise_search", "run_tabu_search"):
        monkeypatch.setattr(HeuristicSearch, name, lambda *_, **__: None)
    return created


def make_quadratic_diabetes(predictor_count, centre):
    with (files("risklab.data.samples") / "diabetes.csv").open() as file:
        data = np.loadtxt(file, delimiter=",", skiprows=1)
    X = data[:, 10 - predictor_count : 10]
    X = X - X.mean(axis=0) if centre else X
    products = [a * b for a, b in combinations_with_replacement(X.T, 2)]
    return np.column_stack([X, *products]), data[:, 10]


def assert_minimises_criterion(X, Y, column_penalty, sse_by_size):
    selection = select_subset(X, Y, column_penalty, time_budget=np.inf)
    assert selection.proven.all()
    expected = (sse_by_size + column_penalty * np.arange(X.shape[1] + 1)).min(axis=-1)
    actual = selection.sse + column_penalty * selection.support.sum(axis=-1)
    np.testing.assert_allclose(actual, expected, rtol=1e-9)


@pytest.mark.parametrize("update_gap", [0.0, np.inf])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_the_perspective_relaxation_never_prunes_the_optimum(
    seed, update_gap, searches, monkeypatch
):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((30 + 20 * seed, 21))
    X[:, 1:] += 0.3 * seed * X[:, :-1]
    signals = rng.standard_normal((30, 21)) * (rng.random((30, 21)) < 0.5)
    Y = 0.4 * signals @ X.T + rng.standard_normal((30, len(X)))
    sse_by_size = best_subsets(X, Y).sse
    monkeypatch.setattr(_search, "RELAXATION_GAIN_FACTOR", -1e9)  # relax at every node
    monkeypatch.setattr(_search, "DIAGONAL_UPDATE_GAP", update_gap)
    for column_penalty in (0.5, 2, 6):
        assert_minimises_criterion(X, Y, column_penalty, sse_by_size)
        assert searches[-1].relaxation.coefficients.any()
        assert (searches[-1].diagonal_update_count > 0) == (update_gap == 0)


def test_the_perspective_relaxation_proves_ric_with_150_columns():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((400, 150))
    y = X[:, :5].sum(axis=1) + rng.standard_normal(400)
    selection = select_subset(X, y, 2 * np.log(151), node_budget=50_000)
    assert selection.proven and selection.support[:5].all()


def test_screening_on_an_ill_conditioned_gram_matrix_keeps_qr_accuracy(searches):
    X, y = make_quadratic_diabetes(6, centre=False)
    X = X[:, :22]
    expected = best_subsets(X, y, compiled=False, time_budget=np.inf)
    best = best_subsets(X, y)
    assert len(searches[-1].forward.gram) and len(searches[-1].exact.vectors)
    assert best.proven.all() and expected.proven.all()
    assert (best.support == expected.support).all()
    np.testing.assert_allclose(best.sse, expected.sse, rtol=1e-11)
    for penalty in (0.2, 2, 8):
        assert_minimises_criterion(X, y, penalty * 3000, expected.sse)


@pytest.mark.parametrize("seed", range(12))
def test_every_fit_form_agrees_with_the_uncompiled_search(seed, searches):
    rng = np.random.default_rng(seed)
    left = np.linalg.qr(rng.standard_normal((40, 14)))[0]
    right = np.linalg.qr(rng.standard_normal((14, 14)))[0]
    X = left * np.logspace(0, -2.5 - seed / 3, 14) @ right
    y = 3 * left @ rng.standard_normal(14) + rng.standard_normal(40)
    expected = best_subsets(X, y, compiled=False)
    np.testing.assert_allclose(best_subsets(X, y).sse, expected.sse, rtol=1e-9)
    assert_minimises_criterion(X, y, 2, expected.sse)


def test_tabu_search_reaches_the_optimum_that_swaps_miss():
    X, y = make_quadratic_diabetes(10, centre=True)
    problem = reduce_problem(X, y[None])
    column_penalty = 2 * problem.full_sse[0] / (442 - 65)
    heuristics = HeuristicSearch(problem, _make_null_incumbent(problem, 1), 0, 64, column_penalty)
    budget = Budget(np.inf, 10**9, None)
    heuristics.run_stepwise_search(budget)
    assert (heuristics.sse + column_penalty * np.arange(65)).argmin() != 17
    for seed in range(1, _depth_first.TABU_RESTARTS + 1):
        heuristics.run_tabu_search(seed)
    assert (heuristics.sse + column_penalty * np.arange(65)).argmin() == 17


@pytest.mark.slow
def test_cp_is_proven_on_diabetes_with_squares_and_products():
    X, y = make_quadratic_diabetes(10, centre=True)
    sigma = np.sqrt(reduce_problem(X, y[None]).full_sse[0] / (442 - 65))
    selection = select_subset(X, y, 2, sigma, node_budget=40_000_000)
    assert selection.proven and selection.support.sum() == 17
