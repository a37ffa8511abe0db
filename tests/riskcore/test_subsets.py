"""The subset solvers against brute force, on well-conditioned and degenerate designs."""

import subprocess
import sys
import tracemalloc
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import hadamard

from riskcore.subsets import best_subsets, select_subset


def make_gaussian(rng, n=30, p=8):
    return rng.standard_normal((n, p))


def make_duplicated(rng):
    X = make_gaussian(rng)
    X[:, 5], X[:, 2] = X[:, 0], 3 - 2 * X[:, 7]
    return X


def make_constant(rng):
    X = make_gaussian(rng)
    X[:, 0], X[:, 4] = 0.1, 0
    return X


def make_collinear(rng):
    X = make_gaussian(rng, p=9)
    X[:, 2] = X[:, 0] + X[:, 1]
    X[:, 8] = X[:, 1] - 0.01 * X[:, 4] + X[:, 5]
    return X


def make_dummy_trap(rng):
    return np.hstack([np.eye(k)[rng.integers(k, size=24)] for k in (4, 3, 2)])


FAMILIES = {
    "gaussian": make_gaussian,
    "duplicated": make_duplicated,
    "constant": make_constant,
    "collinear": make_collinear,
    "dummy trap": make_dummy_trap,
    "correlated": lambda rng: (
        0.995**0.5 * make_gaussian(rng, p=1) + 0.005**0.5 * make_gaussian(rng)
    ),
    "nearly equal": lambda rng: make_gaussian(rng, p=1) + 1e-5 * make_gaussian(rng),
    "ill-conditioned": lambda rng: make_gaussian(rng, p=1) + 3e-4 * make_gaussian(rng),
    "low rank": lambda rng: make_gaussian(rng, p=5) @ make_gaussian(rng, 5, 9),
    "saturated": lambda rng: make_gaussian(rng, 9, 8),
    "wide": lambda rng: make_gaussian(rng, 7, 9),
    "very wide": lambda rng: make_gaussian(rng, 4, 9),
    "signs": lambda rng: rng.choice([-1.0, 1.0], (6, 9)),
    "one column": lambda rng: make_gaussian(rng, p=1),
}


def compute_sse(X, Y, columns):
    """SSE of each response by the singular value decomposition, which the solvers do not use."""
    design = np.column_stack([np.ones(len(X)), X[:, list(columns)]])
    left, singular, _ = np.linalg.svd(design, full_matrices=False)
    span = left[:, singular > 1e-11 * singular[0]]
    return ((Y - Y @ span @ span.T) ** 2).sum(axis=-1)


def solve_by_brute_force(X, Y):
    p = X.shape[1]
    best = [
        np.min([compute_sse(X, Y, c) for c in combinations(range(p), k)], 0) for k in range(p + 1)
    ]
    return np.transpose(best)


def draw_responses(rng, X):
    """Null, sparse, dense and whole-number responses; the last kind makes ties."""
    n, p = X.shape
    signal = rng.standard_normal((4, p)) * (rng.random((4, p)) < [[0], [0.3], [1], [0.5]])
    Y = signal @ X.T + rng.standard_normal((4, n))
    Y[3] = Y[3].round()
    return Y


def assert_exact(X, Y, expected, reference=None, rtol=1e-8):
    """All solvers reach `expected`, and report the SSE of the columns they name."""
    reference = X if reference is None else reference
    sizes = np.arange(X.shape[1] + 1)
    tolerance = {"rtol": rtol, "atol": 1e-22 * expected.max()}
    for compiled in (True, False):
        best = best_subsets(X, Y, compiled=compiled)
        assert best.proven.all() and not best.gap.any()
        assert (best.support.sum(axis=-1) == sizes).all()
        np.testing.assert_allclose(best.sse, expected, **tolerance)
        for y, supports, sse in zip(Y, best.support, expected, strict=True):
            refits = [compute_sse(reference, y, np.flatnonzero(support)) for support in supports]
            np.testing.assert_allclose(refits, sse, **tolerance)
    for column_penalty in (0, 0.5, 4, expected[:, -1].mean() / 10):
        selection = select_subset(X, Y, column_penalty)
        assert selection.proven.all() and not selection.gap.any()
        criterion = selection.sse + column_penalty * selection.support.sum(axis=1)
        np.testing.assert_allclose(
            criterion, (expected + column_penalty * sizes).min(axis=1), **tolerance
        )
        refits = [
            compute_sse(reference, Y[r], np.flatnonzero(s)) for r, s in enumerate(selection.support)
        ]
        np.testing.assert_allclose(selection.sse, refits, **tolerance)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.slow
def test_matches_brute_force(family, seed):
    rng = np.random.default_rng(seed)
    X = FAMILIES[family](rng)
    Y = draw_responses(rng, X)
    assert_exact(X, Y, solve_by_brute_force(X, Y))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.slow
def test_shifting_and_scaling_columns_changes_nothing(family):
    rng = np.random.default_rng(10)
    X = FAMILIES[family](rng)
    if np.linalg.matrix_rank(X - X[0]) == X.shape[1]:
        X = (X + 4e9) - 4e9  # keep only the digits that survive the shift
    Y = draw_responses(rng, X)
    p = X.shape[1]
    shift = np.where(((X + 4e9) - 4e9 == X).all(axis=0), 4e9, 0) * rng.integers(2, size=p)
    scale = 2.0 ** rng.choice([-600, -27, 0, 32, 600], p)
    assert_exact((X + shift) * scale, Y, solve_by_brute_force(X, Y), reference=X)


@pytest.mark.parametrize("seed", range(5))
def test_a_sum_stays_collinear_when_a_shift_rounds_it(seed):
    rng = np.random.default_rng(seed)
    X = make_collinear(rng)
    Y = draw_responses(rng, X)
    shifted = X * [1e-8, 1, 1, 1, 1e-8, 1, 1, 1, 1] + [0, 4e9, 4e9, 0, 0, 0, 0, 0, 0]
    assert_exact(shifted, Y, solve_by_brute_force(X, Y), reference=X, rtol=1e-5)


@pytest.mark.parametrize("noise", [1e-6, 0])
@pytest.mark.parametrize("family", ["gaussian", "correlated", "duplicated", "collinear", "wide"])
def test_near_perfect_and_perfect_fits(family, noise):
    rng = np.random.default_rng(1)
    X = FAMILIES[family](rng)
    Y = rng.standard_normal((4, 3)) @ X[:, 1:4].T + noise * rng.standard_normal((4, len(X)))
    assert_exact(X, Y, solve_by_brute_force(X, Y), rtol=1e-6)


@pytest.mark.parametrize("x_scale", [1e-170, 1, 1e170])
@pytest.mark.parametrize("family", ["gaussian", "collinear", "wide"])
def test_results_do_not_depend_on_units(family, x_scale):
    rng = np.random.default_rng(4)
    X = FAMILIES[family](rng)
    y = draw_responses(rng, X)[2]
    scales = np.array([1e-300, 1e-170, 1e-100, 1e100, 1e170, 1e300])
    expected, expected_selection = best_subsets(X, y, max_size=5), select_subset(X, y, 2, 0.7)
    best = best_subsets(x_scale * X, np.outer(scales, y), max_size=5)
    selection = select_subset(x_scale * X, np.outer(scales, y), 2, 0.7 * scales)
    assert best.proven.all() and selection.proven.all()
    assert not best.gap.any() and not selection.gap.any()
    assert (best.support == expected.support).all()
    assert (selection.support == expected_selection.support).all()
    squares = [0, 0, 1e-200, 1e200, np.inf, np.inf]  # rounded to float64
    np.testing.assert_allclose(best.sse, np.outer(squares, expected.sse))
    np.testing.assert_allclose(selection.sse, np.multiply(squares, expected_selection.sse))


def test_sigma_far_from_the_scale_of_y_selects_no_column_or_every_column():
    rng = np.random.default_rng(5)
    X, y = make_gaussian(rng), rng.standard_normal(30)
    selection = select_subset(X, [1e-170 * y, y, 1e170 * y], 2, [1, 1e300, 1])
    assert selection.proven.all()
    assert selection.support.sum(axis=1).tolist() == [0, 0, 8]


def test_an_unfinished_search_is_unproven_in_any_units():
    rng = np.random.default_rng(6)
    X, Y = make_gaussian(rng, 60, 40), np.outer([1e-170, 1, 1e170], rng.standard_normal(60))
    best = best_subsets(X, Y, node_budget=0)
    assert not best.proven[:, 2:30].any()
    assert not np.isnan(best.gap).any()
    assert not select_subset(X, Y, 2, [1e-170, 1, 1e170], node_budget=0).proven.any()


@pytest.mark.slow
def test_memory_is_linear_in_the_column_count():
    rng = np.random.default_rng(7)
    X = make_gaussian(rng, 40, 9000)
    y = 3 * X[:, 8000] + rng.standard_normal(40)
    best_subsets(X[:, :50], y, node_budget=10)  # compile before tracing
    tracemalloc.start()
    try:
        best = best_subsets(X, y, node_budget=3000)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert best.support[1, 8000]
    assert peak_bytes - best.support.nbytes < 20 * X.nbytes


def compute_rational_sse(X, y):
    """The SSE of every subset in rational arithmetic, by sweeping the Gram matrix."""
    table = np.vectorize(Fraction)(np.column_stack([np.ones(len(X)), X, y]))
    sse_by_model = {}

    def sweep_first_column(matrix):
        return matrix[1:, 1:] - np.outer(matrix[1:, 0], matrix[0, 1:] / matrix[0, 0])

    def visit_node(matrix, selection):
        if len(matrix) == 1:
            sse_by_model[selection] = float(matrix[0, 0])
        else:
            visit_node(matrix[1:, 1:], selection)
            visit_node(sweep_first_column(matrix), (*selection, X.shape[1] + 1 - len(matrix)))

    visit_node(sweep_first_column(table.T @ table), ())
    return sse_by_model


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("noise", [1e-2, 1e-6])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_a_degree_ten_polynomial_matches_rational_arithmetic(seed, noise, compiled):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-9, -3, 40)  # the range of NIST's Filip problem
    X = x[:, None] ** np.arange(1, 11)
    y = np.sin(x / 2) + noise * rng.standard_normal(len(x))
    sse = compute_rational_sse(X, y)
    expected = [min(value for model, value in sse.items() if len(model) == k) for k in range(11)]
    best = best_subsets(X, y, compiled=compiled)
    assert best.proven.all()
    np.testing.assert_allclose(best.sse, expected, rtol=1e-5)
    assert [sse[tuple(np.flatnonzero(support))] for support in best.support] == expected


def test_orthogonal_columns_are_thresholded():
    rng = np.random.default_rng(2)
    X = np.linalg.qr(np.column_stack([np.ones(200), make_gaussian(rng, 200, 150)]))[0][:, 1:]
    Y = rng.standard_normal((5, 200)) + X @ rng.standard_normal(150)
    penalty, sigma = np.arange(1, 6), np.linspace(1.2, 0.8, 5)
    gains = (Y @ X) ** 2
    selection = select_subset(X, Y, penalty, sigma)
    assert selection.proven.all()
    assert (selection.support == (gains > (penalty * sigma**2)[:, None])).all()
    best = best_subsets(X, Y)
    assert best.proven.all()
    np.testing.assert_allclose(-np.diff(best.sse), -np.sort(-gains), atol=1e-9)


def test_equal_gains_do_not_stall_the_search():
    X = hadamard(64)[:, 1:51].astype(float)
    best = best_subsets(X, hadamard(64)[:, 1:].sum(axis=1), node_budget=10_000)
    assert best.proven.all()
    np.testing.assert_allclose(best.sse, 64 * (63 - np.arange(51)))


def test_one_response_matches_its_row_of_many():
    rng = np.random.default_rng(3)
    X = make_gaussian(rng, 60, 20)
    Y = draw_responses(rng, X)
    batch, single = best_subsets(X, Y), best_subsets(X, Y[2], max_size=6)
    assert single.sse.shape == single.proven.shape == single.gap.shape == (7,)
    np.testing.assert_allclose(single.sse, batch.sse[2, :7])
    assert (single.support == batch.support[2, :7]).all()
    assert select_subset(X, Y[2], 2).sse == pytest.approx(select_subset(X, Y, 2).sse[2])


@pytest.mark.parametrize(
    "X", [np.empty((4, 0)), np.ones((4, 2)), [[0.3], [0.1 + 0.2], [0.3], [0.3]]]
)
def test_constant_columns_are_never_selected(X):
    y = [1, 2, 3, 6]
    assert best_subsets(X, y).sse == pytest.approx([14] * (np.shape(X)[1] + 1))
    assert best_subsets(X, y).proven.all() and best_subsets(X, y, compiled=False).proven.all()
    assert not select_subset(X, y, 0).support.any()


def test_constant_absent_and_single_row_responses():
    X = make_gaussian(np.random.default_rng(0))
    assert not best_subsets(X, np.full(30, 0.1)).sse.any()
    assert not select_subset(X, np.full(30, 0.1), 0).support.any()
    assert best_subsets(X, np.empty((0, 30))).support.shape == (0, 9, 8)
    assert select_subset(X[:, [0, 0]], np.empty((0, 30)), 2).support.shape == (0, 2)
    assert not best_subsets(X[:1], [2.0]).sse.any()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [1, 2, 3]}, "X must have shape"),
        ({"X": [[1], [np.nan], [3]]}, "X must be finite"),
        ({"y": [1, 2]}, "y must have shape"),
        ({"y": np.ma.array([1, 3, 2], mask=[0, 1, 0])}, "y must have no masked entries"),
        ({"y": np.array([1, "NaT", 2], "timedelta64[s]")}, "y must be finite"),
        (
            {"X": pd.DataFrame([1, 2, 4]), "y": pd.Series([1, 3, 2], index=[2, 1, 0])},
            "y must have the same index as X",
        ),
        (
            {"y": pd.DataFrame(np.eye(3)[:2]), "sigma": pd.Series([1, 2], index=[1, 0])},
            "sigma must have the same index as y",
        ),
        ({"penalty": -1}, "penalty must be finite and ≥ 0"),
        ({"penalty": [1, 2]}, "penalty must be one number or one for each response"),
        ({"sigma": np.inf}, "sigma must be finite"),
        ({"time_budget": np.nan}, "time_budget must be ≥ 0 seconds"),
        ({"node_budget": 1.5}, "node_budget must be a whole number"),
    ],
)
def test_errors_name_the_invalid_argument(change, message):
    with pytest.raises(ValueError, match=message):
        select_subset(**{"X": [[1], [2], [4]], "y": [1, 3, 2], "penalty": 2} | change)


@pytest.mark.slow
def test_the_uncompiled_search_does_not_import_numba():
    code = (
        "import sys, riskcore\n"
        "riskcore.best_subsets([[1], [2], [4]], [1, 3, 2], compiled=False)\n"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
