"""The least squares studies against direct fits, and the page against what its text claims."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

from riskcore.simulation import (
    DESIGNS,
    NOISES,
    compute_design_rank,
    draw_noise,
    is_design_feasible,
    make_design,
)
from riskcore.simulation.least_squares import DesignSummary, LeastSquaresErrors
from tests.support.scenes import build_scene, list_failed_steps

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SHAPES = [(30, 1), (30, 11), (30, 30), (30, 45), (30, 70)]
PROBLEMS = [(x, n, d) for x in DESIGNS for n, d in SHAPES if is_design_feasible(x, n, d)]


build_view = partial(build_scene, "least_squares")


def get_series(scene, label, block=0):
    return next(series for series in scene.blocks[block].series if series.label == label)


def get_height(scene, label, x):
    xs, ys = get_series(scene, label).columns
    return ys[xs == x].item()


@pytest.mark.parametrize(("design", "n", "d"), PROBLEMS)
def test_studies_match_a_direct_fit(design, n, d):
    settings = {"n": n, "d": d, "design": design, "seed": 3}
    drawn = LeastSquaresErrors(replicates=5, **settings).draw(np.random.default_rng(1), 5)
    summary = DesignSummary(**settings).run().draws
    X, theta = make_design(design, n, d, seed=np.random.default_rng(3)), np.ones(d) / np.sqrt(d)
    y = X @ theta + draw_noise("gaussian", np.random.default_rng(1), (5, n))
    fits, _, rank, _ = np.linalg.lstsq(X, y.T)
    deviations = fits.T - theta
    assert compute_design_rank(design, n, d) == rank
    np.testing.assert_allclose(drawn["mse"], np.mean((deviations @ X.T) ** 2, axis=1))
    np.testing.assert_allclose(drawn["spread"] + summary["unseen"], np.sum(deviations**2, axis=1))
    np.testing.assert_allclose(summary["variance"], np.sum(np.linalg.pinv(X, rtol=1e-10) ** 2))
    eigenvalues = np.linalg.eigvalsh(X.T @ X / n)[::-1]
    np.testing.assert_allclose(summary["eigenvalues"][0], eigenvalues, atol=1e-11)


@pytest.mark.parametrize("design", DESIGNS)
def test_design_exists_where_one_can_be_made(design):
    if is_design_feasible(design, 5, 6):
        assert make_design(design, 5, 6).shape == (5, 6)
    else:
        with pytest.raises(ValueError, match="d must be at most"):
            make_design(design, 5, 6)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_gaussian_mse_is_chi_squared_on_every_design(design):
    mse = LeastSquaresErrors(n=100, d=10, design=design, replicates=2000).run().draws["mse"]
    rank = 5 if design == "rank_deficient" else 10
    assert stats.kstest(100 * mse, stats.chi2(rank).cdf).pvalue > 0.001


def test_the_page_opens_on_the_textbook_numbers():
    readout = build_view("bounds").readout
    assert all(value in readout for value in ("**0.1**", "0.4", "**0.1831**", "6.109", "33.4"))


def test_claims_about_the_bounds():
    start = build_view("bounds")
    assert get_height(build_view("bounds", n=200, d=20), "Mean", 20) == get_height(
        start, "Mean", 10
    )
    growth = get_height(build_view("bounds", delta=0.001), "Tail bound", 10) / get_height(
        start, "Tail bound", 10
    )
    assert growth == pytest.approx(1.2, abs=0.01)
    wide = build_view("bounds", d=500, sigma=2)
    assert get_height(wide, "Mean", 500) == pytest.approx(4)
    assert "r = n = 100" in wide.readout


def test_the_histogram_follows_the_density_drawn_over_it():
    scene = build_view("distribution", sigma=3, replicates=10_000)
    histogram, density = get_series(scene, "Simulated MSE"), get_series(scene, "χ²")
    x, y = histogram.columns
    is_dense = y > 0.3
    assert is_dense.sum() > 10
    assert (
        np.abs(y - np.interp(x, *density.columns))[is_dense] < 4 * histogram.error[is_dense]
    ).all()


def test_rademacher_noise_at_full_rank_gives_a_constant_mse():
    readout = build_view("distribution", noise="rademacher", d=100).readout
    assert "**1** ± 0," in readout


@pytest.mark.parametrize("noise", NOISES)
def test_only_heavy_tails_invalidate_the_tail_bound(noise):
    scene, is_heavy_tailed = build_view("distribution", noise=noise), noise == "student_t"
    assert bool(scene.notices) == is_heavy_tailed
    assert ("invalid" in {series.kind for series in scene.blocks[0].series}) == is_heavy_tailed
    assert ("tail bound" in scene.readout) != is_heavy_tailed
    assert (get_series(scene, "χ²").kind == "exact") == (noise == "gaussian")


@pytest.mark.parametrize("view", ["distribution", "parameter", "rank"])
def test_an_infeasible_design_is_named(view):
    (notice,) = build_view(view, design="orthogonal", n=20, d=21).notices
    assert "d ≤ n" in notice


@pytest.mark.parametrize("design", DESIGNS)
def test_parameter_error_is_simulated_exact_and_bounded_at_full_rank_only(design):
    scene = build_view("parameter", design=design, n=40, d=25, sigma=0.5)
    (dims, exact), bound = get_series(scene, "E‖Δ‖²").columns, get_series(scene, "Bound").columns[1]
    simulated = get_series(scene, "Simulated")
    assert (np.abs(simulated.columns[1] - exact) < 4.5 * simulated.error).all()
    has_full_rank = np.array(
        [np.linalg.matrix_rank(make_design(design, 40, int(d))) == d for d in dims]
    )
    assert (np.isnan(bound) != has_full_rank).all()
    assert (exact[has_full_rank] <= bound[has_full_rank] * (1 + 1e-9)).all()
    assert ("no bound" in scene.readout) == (design == "rank_deficient")


def test_claims_about_the_parameter_error():
    dims, exact = get_series(build_view("parameter"), "E‖Δ‖²").columns
    assert dims[exact.argmax()] == 100
    orthogonal = build_view("parameter", design="orthogonal")
    assert get_height(orthogonal, "Bound", 60) == pytest.approx(get_height(orthogonal, "E‖Δ‖²", 60))
    star = build_view("parameter", design="star")
    assert get_height(star, "E‖Δ‖²", 60) > 50 * get_height(orthogonal, "E‖Δ‖²", 60)
    low_noise = build_view("parameter", sigma=0.1)
    squared_bias = get_height(low_noise, "Squared bias", 200)
    assert squared_bias < get_height(low_noise, "E‖Δ‖²", 200) < 1.05 * squared_bias


def test_claims_about_rank():
    scene = build_view("rank", design="rank_deficient", d=60)
    assert "rank is r = 30" in scene.readout
    simulated = get_series(scene, "Simulated")
    deviations = np.abs(simulated.columns[1] - get_series(scene, "σ²r/n").columns[1])
    assert (deviations < 4 * simulated.error).all()
    before, at_n, after = (
        DesignSummary(n=100, d=d).run().draws["eigenvalues"][0, min(d, 100) - 1]
        for d in (80, 100, 120)
    )
    assert 10 * at_n < min(before, after)


def test_distribution_and_parameter_readouts_quote_their_comparisons():
    assert (
        f"**{6.108835647 / (stats.chi2(10).ppf(0.95) / 100):.1f}**"
        in build_view("distribution").readout
    )
    dims, mse = get_series(build_view("parameter"), "E[MSE]").columns
    np.testing.assert_allclose(mse, np.minimum(dims, 100) / 100)


def test_proof_steps_hold_at_random_settings():
    rng = np.random.default_rng(0)
    for _ in range(40):
        d, n, seed = rng.integers(3, 101), rng.integers(10, 301), rng.integers(10**6)
        noise_sd, shrinkage = rng.uniform(0.5, 1), rng.random()
        scenes = (
            build_view("mean_proof", d=d, seed=seed),
            build_view("tail_proof", d=d, n=n, delta=rng.uniform(0.001, 0.5), noise_sd=noise_sd),
            build_view("minimax", d=d, n=n, prior=10 ** rng.uniform(-1, 2), shrinkage=shrinkage),
        )
        assert not any(map(list_failed_steps, scenes))
        basic, sup_out = scenes[0].proof_steps[1:3]
        assert (basic.right, sup_out.right) == pytest.approx((2 * basic.left, sup_out.left))


def test_violated_hypotheses_fail_their_own_step():
    assert list_failed_steps(build_view("mean_proof", noise_rho=0.5)) == [5]
    assert list_failed_steps(build_view("tail_proof", noise_sd=1.5)) == [3]


def test_mean_under_correlated_noise_is_the_trace_formula():
    X = np.cos(np.pi * np.outer(np.arange(100) + 0.5, np.arange(7)) / 100)
    expected = np.trace(X @ np.linalg.pinv(X) @ (0.7 * np.eye(100) + 0.3)) / 100
    scene = build_view("mean_proof", d=7, noise_rho=0.3)
    assert get_series(scene, "Mean", 1).columns[1][6] == pytest.approx(expected)


def test_tail_markers_lie_where_their_curves_equal_delta():
    series = build_view("tail_proof", d=7, delta=0.1, noise_sd=0.8).blocks[0].series[1:]
    for line, marker in zip(series[::2], series[1::2], strict=True):
        assert np.interp(marker.columns[0], *line.columns) == pytest.approx(0.1, rel=0.01)


def test_minimax_averages_match_a_simulated_prior():
    rng, prior, shrinkage = np.random.default_rng(0), 3, 0.4
    signal = np.sqrt(prior) * rng.normal(size=200_000)
    data = signal + rng.normal(size=signal.size)
    best_factor = data @ signal / (data @ data)
    expected = [np.mean((factor * data - signal) ** 2) / 10 for factor in (shrinkage, best_factor)]
    step = build_view("minimax", prior=prior, shrinkage=shrinkage).proof_steps[2]
    assert [step.left, step.right] == pytest.approx(expected, rel=0.01)


def test_guess_hides_the_rank_in_the_spectrum():
    spectrum = build_scene("least_squares", "rank").blocks[1]
    assert spectrum.series
    spectrum.hide_answer()
    assert not spectrum.series
