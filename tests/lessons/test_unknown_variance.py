"""Selection with σ estimated, and what the page says of it."""

import itertools

import numpy as np
import pytest
from scipy import stats

import riskcore
from riskcore.simulation import estimate, make_design
from riskcore.simulation.unknown_variance import (
    EstimatedPenalty,
    NullSelection,
    OptimalPenaltyStudy,
    compute_cp_penalty_quantile,
    compute_expected_null_size,
    cp_penalty_density,
)
from tests.support.scenes import build_scene, open_link


def have_equal_means(first, second):
    (a, a_error), (b, b_error) = estimate(first), estimate(second)
    return abs(a - b) < 4 * np.hypot(a_error, b_error)


@pytest.mark.parametrize("df", [1, 5, 900])
def test_cp_penalty_follows_its_distribution(df):
    distribution, x = stats.chi2(df, scale=2 / df), np.linspace(0.1, 5, 20)
    assert cp_penalty_density(x, df) == pytest.approx(distribution.pdf(x))
    assert compute_cp_penalty_quantile([0.05, 0.9], df) == pytest.approx(
        distribution.ppf([0.05, 0.9])
    )
    draws = EstimatedPenalty(n=df + 10, p=10, replicates=2000).run().draws["cp"]
    assert stats.kstest(draws, distribution.cdf).pvalue > 1e-3


def test_studies_against_every_subset_of_a_real_design():
    n, p, replicates = 8, 6, 20_000
    X = make_design("orthogonal", n, p - 1, centred=True)
    y = np.random.default_rng(1).standard_normal((replicates, n))
    masks = np.array(list(itertools.product([False, True], repeat=p - 1)))
    models = [np.c_[np.ones(n), X[:, mask]] for mask in masks]
    sse = np.transpose([((y - y @ m @ np.linalg.pinv(m)) ** 2).sum(1) for m in models])
    size = 1 + masks.sum(1)
    penalties = EstimatedPenalty(n=n, p=p, replicates=replicates).run().draws
    assert have_equal_means(penalties["adjusted_r2"], (sse / (n - size)).min(1))
    draws = NullSelection(n=n, ps=(p,), replicates=replicates).run().draws
    fits = {"known": sse, "plug_in": sse * (n - p) / sse[:, -1:], "log_sse": n * np.log(sse)}
    for form, fit in fits.items():
        best = (fit + np.log(n) * size).argmin(1)
        assert have_equal_means(draws[f"{form}_size"][:, 0], size[best])
        assert have_equal_means(
            draws[f"{form}_loss"][:, 0], (y**2).sum(1) - sse[np.arange(replicates), best]
        )


@pytest.mark.parametrize(
    ("n", "p", "mean"), [(100, 10, 0.955), (100, 50, 0.708), (100, 90, 0.284), (1000, 500, 0.706)]
)
@pytest.mark.slow
def test_the_mean_penalty_of_adjusted_r2(n, p, mean):
    value, error = EstimatedPenalty(n=n, p=p, replicates=20_000).run().mean("adjusted_r2")
    assert value == pytest.approx(mean, abs=0.001 + 3 * error)


@pytest.mark.slow
def test_bic_keeps_77_columns_or_4():
    result = NullSelection(n=100, ps=(50, 99), replicates=30_000).run()
    assert result.mean("log_sse_size").value[1] == pytest.approx(76.7, abs=0.5)
    for form, df in (("known", np.inf), ("plug_in", [50, 1])):
        size, error = result.mean(f"{form}_size")
        assert (abs(size - compute_expected_null_size([50, 99], np.log(100), df)) < 4 * error).all()
    assert round(result.mean("known_size").value[1]) == 4
    assert np.ptp([result.mean(f"{f}_size").value[0] for f in ("known", "plug_in", "log_sse")]) < 1


@pytest.mark.slow
def test_the_best_penalty_beats_a_grid():
    best = OptimalPenaltyStudy(p=100, dfs=(2, 10)).run().draws["inflation"][0]
    grid = riskcore.risk_inflation(100, np.linspace(5, 40, 350)[:, None], [2, 10]).min(axis=0)
    assert (best <= grid).all() and best == pytest.approx(grid, rel=0.005)


@pytest.mark.slow
def test_few_degrees_of_freedom_raise_inflation():
    for df, expected in ((1000, "5.11"), (10, "8.69"), (5, "13.8")):
        assert f"**{expected}**" in build_scene("unknown-variance", "inflation", df=df).readout
    known, at_ric = riskcore.risk_inflation(100, 2 * np.log(100), [np.inf, 5])
    assert riskcore.risk_inflation(100, 15, 5) < (known + at_ric) / 2
    known, at_thirty = riskcore.risk_inflation(10**6, 2 * np.log(10**6), [np.inf, 30])
    assert at_thirty > 5 * known


def test_controls_keep_p_between_2_and_n_minus_1():
    assert open_link("unknown-variance", "penalty", n=100, p=100).settings.p == 99
    assert open_link("unknown-variance", "penalty", p=100).settings.n == 101
    assert open_link("unknown-variance", "breakdown", n=100, df=500).settings.df == 98


def test_readout_uses_the_chosen_degrees_of_freedom():
    for df in (1, 5, 45):
        scene = build_scene("unknown-variance", "breakdown", df=df, replicates=50)
        assert f"p = {100 - df} " in scene.readout


def test_proofs_hold_at_random_settings():
    rng = np.random.default_rng(0)
    for _ in range(30):
        df, n = round(10 ** rng.uniform(0, 3)), rng.integers(10, 300)
        for view, values in (
            ("coordinate", {"df": df, "w": rng.uniform(0, 10), "penalty": rng.uniform(1, 30)}),
            ("penalty", {"n": n, "p": rng.integers(2, n), "replicates": 50}),
        ):
            steps = build_scene("unknown-variance", view, **values).proof_steps
            assert all(step.holds for step in steps if step), values


def test_log_sse_choice_minimises_the_criterion_with_its_estimated_penalty():
    rng = np.random.default_rng(0)
    subsets = [[True, *kept] for kept in itertools.product([False, True], repeat=4)]
    sizes = np.sum(subsets, axis=1)
    for _ in range(30):
        n, penalty = rng.integers(6, 40), rng.uniform(0.1, 8)
        X = np.c_[np.ones(n), rng.standard_normal((n, 4)) + rng.standard_normal((n, 1))]
        y = X @ rng.normal(0, 0.4, 5) + rng.standard_normal(n)
        sse = np.array([np.linalg.lstsq(X[:, subset], y)[1][0] for subset in subsets])
        index = np.argmin(n * np.log(sse) + penalty * sizes)
        assert np.argmin(sse + sizes * penalty * sse[index] / n) == index
        assert sse[-1] <= sse[index] <= np.exp(5 * penalty / n) * sse[-1]


def test_null_risk_falls_like_a_power_of_the_penalty():
    first, second = riskcore.null_risk([1e4, 1e5], 6)
    assert np.log10(second / first) == pytest.approx(-3, abs=0.01)


def test_a_study_rejects_p_equal_to_n():
    with pytest.raises(ValueError, match="p must be at most n − 1"):
        NullSelection(n=10, ps=(5, 10))
