"""The brackets on ϕ² and κ against closed forms, a general solver and brute force."""

import itertools

import numpy as np
import pytest
from scipy import optimize

from riskcore.compatibility import (
    MAX_CERTIFIED_SUPPORT,
    _constant,
    compatibility_constant,
    restricted_eigenvalue,
)
from riskcore.lasso import lasso_path

pytestmark = pytest.mark.slow  # compiles the solvers

DESIGNS = {
    "gaussian": lambda X, rng: X,
    "correlated": lambda X, rng: X + 2 * rng.standard_normal((len(X), 1)),
    "random walk": lambda X, rng: X.cumsum(axis=1),
    "signs": lambda X, rng: np.sign(X),
    "duplicates and zeros": lambda X, rng: (
        X[:, rng.integers(0, X.shape[1], X.shape[1])] * (rng.random(X.shape[1]) > 0.1)
    ),
    "badly scaled": lambda X, rng: X * 10 ** rng.uniform(-2, 2, X.shape[1]),
}


def make_gaussian_design(n, d, seed=0):
    return np.random.default_rng(seed).standard_normal((n, d))


def make_design_with_gram(gram):
    return np.sqrt(len(gram)) * np.linalg.cholesky(gram).T


def is_in_cone(direction, support, alpha):
    outside = np.abs(np.delete(direction, support)).sum()
    return outside <= alpha * np.abs(direction[support]).sum() * (1 + 1e-14)


def compute_dual_bound(certificate, X, support, alpha):
    """Weak duality, from the definition and in extended precision."""
    X = X.astype(np.longdouble)
    patterns = {tuple(g) for g in certificate.signs} | {tuple(-g) for g in certificate.signs}
    assert patterns == set(itertools.product([1, -1], repeat=len(support)))
    margins = []
    for g, witness in zip(certificate.signs, certificate.witnesses, strict=True):
        fit = X @ witness
        slopes = fit @ X / (np.sqrt(fit @ fit) or 1)
        outside = np.abs(np.delete(slopes, support)).max(initial=0)
        margins.append(max(0, (g * slopes[support]).min() - alpha * outside))
    return len(support) * min(margins) ** 2 / len(X)


def solve_with_slsqp(X, s, alpha):
    n, d = X.shape
    on_support = np.arange(2 * d - s) < s
    constraints = [
        optimize.LinearConstraint(on_support, 1, 1),
        optimize.LinearConstraint(~on_support, ub=alpha),
    ]
    values = []
    for g in itertools.product([1, -1], repeat=s):
        columns = np.hstack([X[:, :s] * g, X[:, s:], -X[:, s:]])
        gram = columns.T @ columns / n
        result = optimize.minimize(
            lambda x, gram=gram: (x @ gram @ x, 2 * gram @ x),
            on_support / s,
            jac=True,
            method="SLSQP",
            bounds=optimize.Bounds(0),
            constraints=constraints,
            options={"ftol": 1e-14, "maxiter": 1000},
        )
        values.append(s * result.fun)
    return min(values)


@pytest.mark.parametrize("design", DESIGNS)
def test_both_ends_can_be_checked_and_they_meet(design):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        n, d = rng.choice([1, 4, 20, 60, 150]), rng.choice([1, 2, 7, 30, 80])
        X = DESIGNS[design](rng.standard_normal((n, d)), rng)
        support, alpha = rng.permutation(d)[: rng.integers(1, 7)], rng.choice([0, 0.5, 3, 3, 20])
        kappa = restricted_eigenvalue(X, support, alpha)
        phi, scale = kappa.compatibility, (X[:, support] ** 2).mean()

        assert phi.certified
        assert 0 <= phi.lower <= compute_dual_bound(phi.certificate, X, support, alpha), seed
        assert phi.lower <= phi.upper <= phi.lower * (1 + 1e-6) + 1e-10 * scale, seed
        assert np.abs(phi.direction[support]).sum() == pytest.approx(1)
        assert phi.upper == pytest.approx(len(support) * ((X @ phi.direction) ** 2).mean())
        assert np.linalg.norm(kappa.direction) == pytest.approx(1)
        assert kappa.upper == pytest.approx(((X @ kappa.direction) ** 2).mean())
        assert is_in_cone(phi.direction, support, alpha)
        assert is_in_cone(kappa.direction, support, alpha)
        assert 0 <= kappa.lower <= kappa.upper <= phi.upper * (1 + 1e-9) + 1e-20 * scale, seed


@pytest.mark.parametrize(
    ("n", "d", "s", "alpha"), [(30, 8, 3, 3), (12, 16, 2, 1), (25, 12, 4, 0.3)]
)
def test_agrees_with_a_general_solver(n, d, s, alpha):
    X = make_gaussian_design(n, d)
    expected = solve_with_slsqp(X, s, alpha)
    assert expected > 0.01
    assert compatibility_constant(X, range(s), alpha).lower == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("rho", [0, 0.5, 0.99])
def test_equicorrelation_with_an_even_support_gives_one_minus_rho(rho):
    result = restricted_eigenvalue(
        make_design_with_gram((1 - rho) * np.eye(20) + rho), [3, 0, 11, 7]
    )
    ends = result.lower, result.upper, result.compatibility.lower, result.compatibility.upper
    np.testing.assert_allclose(ends, 1 - rho, rtol=1e-8)


@pytest.mark.parametrize(("alpha", "expected"), [(0, 1), (0.5, 1 - 0.8 + 0.25), (3, 1 - 0.64)])
def test_two_columns_match_the_closed_form(alpha, expected):
    result = compatibility_constant(make_design_with_gram([[1, 0.8], [0.8, 1]]), [1], alpha)
    np.testing.assert_allclose([result.lower, result.upper], expected)


def test_a_null_direction_in_the_cone_gives_zero():
    result = restricted_eigenvalue(make_gaussian_design(20, 200), range(5))
    assert result.lower == result.compatibility.lower == 0
    assert result.upper < 1e-20


def test_kappa_bracket_holds_the_minimum_over_a_fine_grid_of_the_sphere():
    polar, azimuth = np.meshgrid(np.linspace(0, np.pi, 500), np.linspace(0, np.pi, 500))
    sphere = np.array(
        [np.cos(polar), np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth)]
    ).reshape(3, -1)
    for seed, s, alpha in itertools.product(range(8), [1, 2], [0.3, 1, 3]):
        X = make_gaussian_design(2 + seed, 3, seed)
        inside = np.abs(sphere[s:]).sum(axis=0) <= alpha * np.abs(sphere[:s]).sum(axis=0)
        least = ((X @ sphere[:, inside]) ** 2).mean(axis=0).min()
        result = restricted_eigenvalue(X, range(s), alpha)
        assert result.lower <= least
        assert result.upper == pytest.approx(least, abs=0.02), (seed, s, alpha)


def test_search_improves_on_the_compatibility_direction():
    X = np.sqrt(40) * np.eye(40)
    X[:, 30] = X[:, 31]  # Δ = e₀ + 1.5(e₃₀ − e₃₁) has ratio 1/5.5, while ϕ² is still 1
    result = restricted_eigenvalue(X, [0])
    assert result.compatibility.lower == pytest.approx(1)
    assert result.lower == pytest.approx(1 / 10)
    assert result.upper == pytest.approx(1 / 5.5, rel=1e-3)


def test_the_fast_rate_holds_with_the_certified_ends():
    n, d, s = 300, 60, 3
    X, noise = make_gaussian_design(n, d), make_gaussian_design(50, n, seed=1)
    truth = 1.0 * (np.arange(d) < s)
    kappa = restricted_eigenvalue(X, range(s))
    phi_squared = kappa.compatibility.lower
    for epsilon in noise:
        lam = 2 * np.abs(epsilon @ X).max() / n
        error = lasso_path(X, X @ truth + epsilon, lam).coefficients()[0] - truth
        assert is_in_cone(error, np.arange(s), 3)
        assert ((X @ error) ** 2).mean() <= 9 / 4 * s * lam**2 / phi_squared
        assert np.abs(error).sum() <= 12 * s * lam / phi_squared
        assert np.linalg.norm(error) <= 3 * np.sqrt(s) * lam / kappa.lower


def test_the_largest_certified_support_and_the_next(monkeypatch):
    X = make_gaussian_design(120, 30)
    largest = compatibility_constant(X, range(MAX_CERTIFIED_SUPPORT))
    assert largest.certified
    assert largest.lower == pytest.approx(largest.upper, rel=1e-7)

    support = range(MAX_CERTIFIED_SUPPORT + 1)
    beyond = compatibility_constant(X, support)
    assert not beyond.certified
    assert beyond.certificate is None
    assert beyond.lower == pytest.approx(np.linalg.eigvalsh(X.T @ X / 120)[0])
    assert restricted_eigenvalue(X[:25], support).lower == 0
    monkeypatch.setattr(_constant, "MAX_CERTIFIED_SUPPORT", len(support))
    truth = compatibility_constant(X, support).lower
    assert beyond.lower <= truth <= beyond.upper <= 1.05 * truth


@pytest.mark.parametrize("scale", [1e-50, 1e50])
def test_scaling_the_design_scales_both_constants(scale):
    X = make_gaussian_design(60, 20)
    plain, scaled = restricted_eigenvalue(X, [1, 5, 6]), restricted_eigenvalue(scale * X, [1, 5, 6])
    assert scaled.compatibility.lower / scale**2 == pytest.approx(plain.compatibility.lower)
    assert scaled.upper / scale**2 == pytest.approx(plain.upper)


@pytest.mark.parametrize("function", [compatibility_constant, restricted_eigenvalue])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(
            ((np.eye(3), support), "support must be one or more distinct column indices")
            for support in ([], [3], [-1], [0, 0], [0.5], [True, False, True], [[0]], None)
        ),
        ((np.eye(3), [0], -1), "alpha must be finite and ≥ 0"),
        ((np.eye(3), [0], [1, 2]), "alpha must be one number"),
        (([[np.nan]], [0]), "X must be finite"),
        ((np.ones((1, 5001)), [0]), "X must have at most 5000 columns"),
    ],
)
def test_bad_arguments_are_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
