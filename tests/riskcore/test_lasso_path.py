"""`lasso_path` against scikit-learn, closed forms and its own optimality conditions."""

import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn import linear_model

from riskcore.lasso import _solve, _working_set, lasso_path

pytestmark = pytest.mark.slow  # compiles the solvers


def sample_columns(X, rng, share=2):
    return X[:, rng.integers(0, max(1, X.shape[1] // share), X.shape[1])]


def make_low_rank(X, rng):
    rank = max(1, min(X.shape) // 3)
    return X[:, :rank] @ rng.standard_normal((rank, X.shape[1]))


DESIGNS = {
    "gaussian": lambda X, rng: X,
    "duplicates": lambda X, rng: sample_columns(X, rng) * rng.choice([-1, 0, 1], X.shape[1]),
    "near duplicates": lambda X, rng: sample_columns(X, rng, 3) + 10 ** rng.uniform(-13, -3) * X,
    "averages": lambda X, rng: (sample_columns(X, rng) + sample_columns(X, rng)) / 2,
    "signs": lambda X, rng: np.sign(X),
    "dummies": lambda X, rng: 1.0 * (X > 0.8),
    "low rank": make_low_rank,
    "badly scaled": lambda X, rng: X * 10 ** rng.uniform(-8, 8, X.shape[1]),
    "equicorrelated": lambda X, rng: 0.03 * X + rng.standard_normal((len(X), 1)),
    "uncentred": lambda X, rng: X + 1e4,
    "powers": lambda X, rng: np.linspace(0, 1, len(X))[:, None] ** np.arange(X.shape[1]),
}
GRIDS = [np.geomspace(1.5, 1e-4, 20), np.append(np.geomspace(1, 1e-16, 17), 0), [0], [1e-7]]


def make_regression(n, d, seed=0, replicates=()):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    return X, X[:, :5].sum(axis=1) + rng.standard_normal((*replicates, n))


def compute_max_lambda(X, y):
    return np.abs(y @ X).max() / len(X)


def compute_violations(X, y, lambdas, theta):
    slope = (y - theta @ X.T) @ X / len(X)
    lam = np.asarray(lambdas)[:, None]
    return np.where(theta != 0, np.abs(slope - lam * np.sign(theta)), np.abs(slope) - lam)


def compute_objective(X, y, lambdas, theta):
    return ((y - theta @ X.T) ** 2).mean(axis=1) / 2 + lambdas * np.abs(theta).sum(axis=1)


@pytest.mark.parametrize("design", DESIGNS)
def test_documented_optimality_holds_on_degenerate_designs(design):
    for seed in range(60):
        rng = np.random.default_rng(seed)
        n, d = rng.choice([1, 3, 8, 20, 60]), rng.choice([1, 2, 7, 30, 100, 400])
        X = DESIGNS[design](rng.standard_normal((n, d)), rng)
        with_ties, noiseless = rng.integers(-2, 3, n), X[:, :3].sum(axis=1)
        y = [with_ties, noiseless, noiseless + rng.standard_normal(n)][seed % 3]
        lambdas = compute_max_lambda(X, y) * np.array(GRIDS[seed % 4])
        theta = lasso_path(X, y, lambdas).coefficients()

        rms = np.sqrt((X**2).mean(axis=0))
        rounding = 1e-13 * np.outer(np.sqrt((y**2).mean()) + np.abs(theta) @ rms, rms)
        allowed = np.maximum(1e-9 * lambdas[:, None], rounding)
        assert (compute_violations(X, y, lambdas, theta) <= allowed).all(), seed
        # A huge θ would meet that allowance too, but not this: the minimum falls with λ.
        values = np.append((y**2).mean() / 2, compute_objective(X, y, lambdas, theta))
        assert (np.diff(values) <= 1e-7 * values[0]).all(), seed


@pytest.mark.parametrize("design", ["gaussian", "duplicates", "averages", "signs", "low rank"])
@pytest.mark.parametrize("shape", [(40, 120), (40, 600), (200, 30)])
def test_violation_is_within_a_billionth_of_lambda_down_to_saturation(design, shape):
    X, y = make_regression(*shape)
    X = DESIGNS[design](X, np.random.default_rng(1))
    lambdas = compute_max_lambda(X, y) * np.geomspace(1, 1e-5, 30)
    theta = lasso_path(X, y, lambdas).coefficients()
    assert (compute_violations(X, y, lambdas, theta) <= 1e-9 * lambdas[:, None]).all()
    assert np.count_nonzero(theta, axis=1).max() <= np.linalg.matrix_rank(X)


@pytest.mark.parametrize("shape", [(100, 20), (50, 120), (60, 900), (400, 300)])
def test_agrees_with_scikit_learn(shape):
    X, y = make_regression(*shape)
    lambdas = compute_max_lambda(X, y) * np.geomspace(1, 0.02, 25)
    expected = linear_model.lasso_path(X, y, alphas=lambdas, tol=1e-13, max_iter=10**6)[1].T
    np.testing.assert_allclose(lasso_path(X, y, lambdas).coefficients(), expected, atol=1e-8)


def test_orthogonal_columns_give_soft_thresholding():
    X, y = make_regression(50, 20)
    X = np.sqrt(50) * np.linalg.qr(X).Q
    z, lambdas = y @ X / 50, np.array([0.9, 0.1, 0.0])
    expected = np.sign(z) * np.maximum(np.abs(z) - lambdas[:, None], 0)
    np.testing.assert_allclose(lasso_path(X, y, lambdas).coefficients(), expected, atol=1e-13)


def test_zero_lambda_is_least_squares_whatever_the_scales():
    X, y = make_regression(80, 12)
    scales = np.geomspace(1e-8, 1e8, 12)
    theta = lasso_path(X * scales, y, 0).coefficients()[0]
    np.testing.assert_allclose(theta * scales, np.linalg.lstsq(X, y)[0], atol=1e-12)


def test_tiny_lambda_interpolates_with_the_least_l1_norm():
    X, y = make_regression(30, 90)
    theta = lasso_path(X, y, 1e-10).coefficients()[0]
    pursuit = optimize.linprog(np.ones(180), A_eq=np.hstack([X, -X]), b_eq=y).x
    np.testing.assert_allclose(theta, pursuit[:90] - pursuit[90:], atol=1e-6)


@pytest.mark.parametrize("d", [10, 700])
def test_zero_solutions(d):
    X, y = make_regression(20, d)
    top = compute_max_lambda(X, y)
    assert lasso_path(X, y, [top, 2 * top, 1e300]).sparse.nnz == 0
    assert lasso_path(X, y, 0.999 * top).sparse.nnz == 1
    assert lasso_path(X, 0 * y, [1, 0]).sparse.nnz == 0
    assert lasso_path(0 * X, y, [1, 0]).sparse.nnz == 0


@pytest.mark.parametrize("d", [40, 1200])
def test_rows_follow_the_replicates_and_the_order_given(d, monkeypatch):
    monkeypatch.setattr(_solve, "BUFFER_ENTRIES", 400)  # several batches
    X, Y = make_regression(30, d, replicates=(3,))
    lambdas = [0.1, 0.7, 0.1, 9.0, 0.3]
    result = lasso_path(X, Y, lambdas)
    expected = np.array([[lasso_path(X, y, lam).coefficients()[0] for lam in lambdas] for y in Y])
    assert isinstance(result.sparse, sparse.csr_array)
    assert result.lambdas.tolist() == lambdas
    np.testing.assert_allclose(result.sparse.toarray(), expected.reshape(15, d), atol=1e-10)
    np.testing.assert_allclose(result.coefficients(2), expected[2], atol=1e-10)
    assert result.sparse.nnz == np.count_nonzero(expected)


@pytest.mark.parametrize("d", [20, 600])
def test_any_memory_layout_and_read_only_inputs(d):
    X, y = make_regression(30, d)
    X.flags.writeable = y.flags.writeable = False
    expected = lasso_path(X, y, [0.5, 0.1]).coefficients()
    for same in (np.asfortranarray(X), X.repeat(2, axis=1)[:, ::2], X.tolist()):
        np.testing.assert_allclose(lasso_path(same, y, [0.5, 0.1]).coefficients(), expected)


def test_no_columns_or_no_responses():
    assert lasso_path(np.empty((3, 0)), np.ones(3), [1, 2]).coefficients().shape == (2, 0)
    assert lasso_path(np.eye(3), np.empty((0, 3)), [1, 2]).sparse.shape == (0, 3)


def test_calls_are_thread_safe():
    X, Y = make_regression(50, 100, replicates=(8, 20))

    def solve(y):
        return lasso_path(X, y, np.geomspace(1, 0.01, 20)).sparse.toarray()

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(list(pool.map(solve, Y)), [solve(y) for y in Y], atol=1e-12)


def test_fifty_thousand_columns_need_no_square_matrix():
    X, y = make_regression(200, 50_000)
    X += X[:, -1:]  # correlated columns make the most candidates
    lambdas = compute_max_lambda(X, y) * np.geomspace(1, 1e-4, 20)
    lasso_path(np.eye(2), [1, 2], 0.1)  # compile before measuring
    tracemalloc.start()
    theta = lasso_path(X, y, lambdas).coefficients()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6
    assert (compute_violations(X, y, lambdas, theta) <= 1e-9 * lambdas[:, None]).all()


def test_nonconvergence_raises():
    indefinite = np.array([[1.0, 2.0], [2.0, 1.0]])  # its objective has no minimum
    with pytest.raises(RuntimeError, match="did not converge"):
        _solve.solve_gram_paths(
            indefinite, 2, np.array([[1.0, -0.9]]), np.ones(1), np.array([0.01])
        )


@pytest.mark.parametrize(
    ("X", "y", "lambdas", "message"),
    [
        ([1, 2], [1, 2], 1, "X must have shape"),
        ([[np.nan]], [1], 1, "X must be finite"),
        ([[1]], [np.inf], 1, "y must be finite"),
        ([[1]], [1, 2], 1, "y must have shape"),
        ([[1]], [1], [1, -1], "lambdas must be finite and ≥ 0"),
        ([[1]], [1], [], "lambdas must be a number or a non-empty list"),
        ([[1]], [1], [[1]], "lambdas must be a number or a non-empty list"),
        ([[1e200, 1]], [1], 1, "X must not mix variables"),
        ([[1]], [[1e-200], [1]], 0, "y must not mix variables"),
        ([[1e-200]], [1e200], 0, "y and X must have scales whose ratio"),
        ([[1e200]], [1e-200], 0, "y and X must have scales whose ratio"),
    ],
)
def test_bad_arguments_are_named(X, y, lambdas, message):
    with pytest.raises(ValueError, match=message):
        lasso_path(X, y, lambdas)


@pytest.mark.parametrize("replicate", [-1, 1, 0.5])
def test_a_missing_replicate_is_named(replicate):
    with pytest.raises(ValueError, match="replicate must be an integer from 0 to 0"):
        lasso_path([[1]], [1], 0.5).coefficients(replicate)


def test_importing_does_not_load_numba():
    code = "import sys, riskcore.lasso, riskcore.compatibility; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("order", ["C", "F"])
def test_violation_below_float32_resolution_is_detected(order, monkeypatch):
    monkeypatch.setattr(_working_set, "CANDIDATE_RATIO", 2)  # no column is added by the heuristic
    X, y = make_regression(60, 600)
    X = np.asarray(X, order=order)
    theta = lasso_path(X, y, 0.3).coefficients()[0]
    residual = y - X @ theta
    for j in np.flatnonzero(theta == 0)[:40]:
        modified = X.copy(order)
        modified[:, j] *= 0.3 * (1 + 1e-8) / abs(X[:, j] @ residual / 60)
        assert lasso_path(modified, y, 0.3).coefficients()[0, j] != 0


def test_working_set_may_grow_and_solve_in_blocks(monkeypatch):
    X, y = make_regression(40, 900)
    lambdas = compute_max_lambda(X, y) * np.geomspace(1, 1e-3, 30)
    expected = lasso_path(X, [y] * 4, lambdas).coefficients()  # by the full Gram matrix
    monkeypatch.setattr(_working_set, "INITIAL_CAPACITY", 3)
    monkeypatch.setattr(_working_set, "MIN_ADDED_COLUMNS", 2)
    monkeypatch.setattr(_working_set, "MAX_COARSE_STEPS", 1)
    monkeypatch.setattr(_working_set, "BLOCK_ENTRIES", 900 * 7)
    np.testing.assert_allclose(lasso_path(X, y, lambdas).coefficients(), expected, atol=1e-9)
