"""A search that stops early returns consistent models, valid bounds and no false proofs."""

import threading

import numpy as np
import pytest

from riskcore.subsets import _api, _breadth_first, _reduce, _search, best_subsets, select_subset


def draw_problem(n, p, seed=0, responses=3, collinear=False):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p))
    X[:, 1:] += 0.8 * X[:, :-1]
    if collinear:
        X[:, 3], X[:, 7] = X[:, 1] - X[:, 2], X[:, 9]
    return X, 0.3 * rng.standard_normal((responses, p)) @ X.T + rng.standard_normal((responses, n))


def compute_sse(X, y, support):
    design = np.column_stack([np.ones(len(X)), X[:, support]])
    return ((y - design @ np.linalg.lstsq(design, y)[0]) ** 2).sum()


def assert_consistent_models(X, y, sse, support, sizes):
    assert (support.sum(axis=1) == np.arange(len(sse))).all()
    assert (np.diff(sse) <= 0).all()
    refits = [compute_sse(X, y, support[k]) for k in sizes]
    np.testing.assert_allclose(sse[sizes], refits, rtol=1e-8, atol=1e-18 * sse[0])


def assert_valid_bounds(X, Y, best, selection, exact, column_penalty):
    tolerance = 1e-9 * exact.sse + 1e-20
    assert (best.lower_bound <= exact.sse + tolerance).all()
    assert (np.abs(best.sse - exact.sse) <= tolerance)[best.proven].all()
    assert (best.proven == (best.gap == 0)).all() and best.proven[:, :2].all()
    sizes = np.arange(X.shape[1] + 1)
    for r, y in enumerate(Y):
        assert_consistent_models(X, y, best.sse[r], best.support[r], sizes)
        assert selection.sse[r] == pytest.approx(compute_sse(X, y, selection.support[r]))
    criterion = selection.sse + column_penalty * selection.support.sum(axis=1)
    assert (
        criterion - (exact.sse + column_penalty * sizes).min(axis=1) <= selection.gap + 1e-8
    ).all()
    assert (selection.proven == (selection.gap == 0)).all()


SHAPES = [(60, 22, False), (60, 20, True), (16, 18, False), (7, 18, False)]


@pytest.mark.parametrize("nodes", [0, 7, 150, 3000])
@pytest.mark.parametrize(("n", "p", "collinear"), SHAPES)
def test_bounds_hold_wherever_the_search_stops(n, p, collinear, nodes, monkeypatch):
    X, Y = draw_problem(n, p, seed=nodes, collinear=collinear)
    exact = best_subsets(X, Y)
    monkeypatch.setattr(_search, "SLICE_OPERATIONS", 20_000)  # pause often, and use every pass
    best = best_subsets(X, Y, node_budget=nodes)
    assert_valid_bounds(X, Y, best, select_subset(X, Y, 2, node_budget=nodes), exact, 2)
    assert nodes > 7 or not best.proven.all()


@pytest.mark.parametrize(("n", "p", "collinear"), SHAPES)
def test_the_uncompiled_search_is_unproven_beyond_its_limits(n, p, collinear, monkeypatch):
    X, Y = draw_problem(n, p, collinear=collinear)
    exact = best_subsets(X, Y)
    results = [best_subsets(X, Y, compiled=False, time_budget=0)]
    results.append(best_subsets(X, Y, compiled=False, node_budget=10))
    monkeypatch.setattr(_breadth_first, "MAX_CELLS", 2000)
    results.append(best_subsets(X, Y, compiled=False, time_budget=np.inf))
    for best in results:
        assert not best.proven[:, 3].any()
        assert (best.lower_bound <= exact.sse * (1 + 1e-9) + 1e-20).all()
        assert_consistent_models(X, Y[0], best.sse[0], best.support[0], np.arange(p + 1))


@pytest.mark.parametrize(("n", "p", "collinear"), SHAPES)
def test_small_slices_and_blocks_change_nothing(n, p, collinear, monkeypatch):
    X, Y = draw_problem(n, p, collinear=collinear)
    exact = best_subsets(X, Y)
    monkeypatch.setattr(_search, "SLICE_OPERATIONS", 20_000)
    monkeypatch.setattr(_reduce, "BLOCK_CELLS", 100)
    best, selection = best_subsets(X, Y), select_subset(X, Y, 2)
    assert best.proven.all() and selection.proven.all()
    assert_valid_bounds(X, Y, best, selection, exact, 2)


@pytest.mark.parametrize(("n", "p", "collinear"), SHAPES)
def test_bounds_hold_when_memory_limits_the_depth(n, p, collinear, monkeypatch):
    X, Y = draw_problem(n, p, collinear=collinear)
    exact = best_subsets(X, Y)
    monkeypatch.setattr(_search, "STACK_BYTES", 5000)
    best = best_subsets(X, Y, time_budget=np.inf)
    assert not best.proven.all()
    assert_valid_bounds(X, Y, best, select_subset(X, Y, 2, time_budget=np.inf), exact, 2)


def test_a_node_budget_is_deterministic_and_disables_the_default_timeout(monkeypatch):
    X, Y = draw_problem(100, 50)
    first = best_subsets(X, Y, node_budget=20_000)
    monkeypatch.setattr(_api, "DEFAULT_TIME_BUDGET", 0)
    second = best_subsets(X, Y, node_budget=20_000)
    assert (first.support == second.support).all() and (first.gap == second.gap).all()


def test_only_the_default_time_budget_warns(monkeypatch, recwarn):
    X, Y = draw_problem(100, 50)
    monkeypatch.setattr(_api, "DEFAULT_TIME_BUDGET", 0)
    assert not select_subset(X, Y, 2, time_budget=0).proven.any()
    assert not recwarn
    with pytest.warns(RuntimeWarning, match="not proven"):
        select_subset(X, Y, 2)


def test_cancelling_stops_an_intractable_search():
    X, Y = draw_problem(150, 120)
    cancel = threading.Event()
    threading.Timer(0.2, cancel.set).start()
    best = best_subsets(X, Y, time_budget=np.inf, cancel=cancel)
    assert not best.proven[:, 60].any()
    assert_consistent_models(X, Y[-1], best.sse[-1], best.support[-1], np.arange(0, 121, 10))


@pytest.mark.parametrize("n", [120, 600])
def test_hundreds_of_columns_get_a_model_of_every_size(n):
    X, Y = draw_problem(n, 400, responses=1)
    y = 0.1 * Y[0] + 3 * X[:, [70, 200, 399]].sum(axis=1)
    best = best_subsets(X, y, time_budget=0)
    assert np.flatnonzero(best.support[3]).tolist() == [70, 200, 399]
    assert_consistent_models(X, y, best.sse, best.support, [1, 50, 118, 119, 300, 399, 400])


def test_swaps_find_the_pair_that_forward_selection_misses():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((100, 300))
    y = X[:, 250] + X[:, 299] + 0.01 * rng.standard_normal(100)
    X[:, 0] = y + 0.5 * rng.standard_normal(100)
    assert best_subsets(X, y, node_budget=0).support[2, 0]
    best = best_subsets(X, y, max_size=5, node_budget=10_000)
    assert np.flatnonzero(best.support[2]).tolist() == [250, 299] and best.proven[2]
