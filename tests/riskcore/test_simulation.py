from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from distributed import Client
from numpy.testing import assert_allclose, assert_array_equal

import riskcore
from riskcore.simulation import DESIGNS, NOISES, draw_noise, estimate, make_design, make_signal
from riskcore.simulation.fixed_design import get_cached_design
from riskcore.simulation.orthogonal import ColumnNoise, OrthogonalSelection, threshold_loss

STUDY = OrthogonalSelection(n=30, w=(0, 0, 1, 2.5), penalties=(0, 2, 6), replicates=3100, seed=5)


@pytest.mark.parametrize("design", DESIGNS)
def test_columns_are_scaled_and_centred(design):
    X = make_design(design, 40, 9, centred=True)
    assert_allclose((X**2).mean(axis=0), 1)
    assert_allclose(X.mean(axis=0), 0, atol=1e-12)
    assert np.linalg.matrix_rank(X) == (5 if design == "rank_deficient" else 9)


@pytest.mark.parametrize(
    ("design", "first_row"),
    [
        ("orthogonal", [1, 0, 0]),
        ("gaussian", [1, 0, 0]),
        ("ar1", [1, 0.6, 0.36]),
        ("equicorrelated", [1, 0.6, 0.6]),
        ("star", [1, 0.995, 0.995]),
    ],
)
def test_designs_have_their_correlations(design, first_row):
    X = make_design(design, 40_000, 3, rho=0.6)
    assert_allclose(X[:, 0] @ X / 40_000, first_row, atol=0.02)


@pytest.mark.parametrize("noise", NOISES)
def test_noise_has_the_stated_variance(noise):
    errors = draw_noise(noise, np.random.default_rng(0), (400_000,), sigma=2)
    assert errors.mean() == pytest.approx(0, abs=0.02)
    assert errors.var() == pytest.approx(4, rel=0.05)


def test_signals():
    assert_array_equal(make_signal("null", 3, 2), [0, 0, 0])
    assert_array_equal(make_signal("decaying", 3, 2), [10, 5, 0])
    worst = make_signal("worst_case", 2, 1, penalty=6)
    assert riskcore.coordinate_risk(worst[0], 6) == pytest.approx(3.500, abs=1e-3)


def test_simulated_selection_matches_the_exact_risk():
    exact = 1 + riskcore.coordinate_risk(STUDY.w, np.c_[list(STUDY.penalties)]).sum(axis=1)
    mean, standard_error = STUDY.run().mean("loss")
    assert (abs(mean - exact) < 4 * standard_error).all()


def test_formula_holds_for_uniform_noise_at_large_n():
    def compute_z_score(n):
        z = ColumnNoise(n=n, noise="uniform", replicates=20_000).run().draws["z"]
        mean, standard_error = estimate(threshold_loss(1.0, z, 6.0))
        return abs(mean - riskcore.coordinate_risk(1, 6)) / standard_error

    assert compute_z_score(1) > 10
    assert compute_z_score(100) < 3


def test_results_depend_on_the_seed_and_not_on_the_workers():
    alone = STUDY.run()
    assert (alone.study, alone.replicates) == (STUDY, 3100)
    with ThreadPoolExecutor(3) as threads:
        assert_array_equal(STUDY.run(threads).draws["loss"], alone.draws["loss"])
    assert (replace(STUDY, seed=6).run().draws["loss"] != alone.draws["loss"]).all()


@pytest.mark.slow
def test_dask_cluster_gives_the_same_result():
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        on_cluster = STUDY.run(client.get_executor())
    assert_array_equal(on_cluster.draws["loss"], STUDY.run().draws["loss"])


def test_modifying_a_cached_design_does_not_change_the_cache():
    get_cached_design("ar1", 9, 4, seed=3)[:] = 0
    expected = make_design("ar1", 9, 4, seed=np.random.default_rng(3))
    assert_array_equal(get_cached_design("ar1", 9, 4, seed=3), expected)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("seed", [0, 7, 2**70])
def test_design_is_independent_of_noise_from_the_same_seed(design, seed):
    X, rng = make_design(design, 2000, 4, seed=seed), np.random.default_rng(seed)
    for generator in (rng, *rng.spawn(2), np.random.default_rng([seed, 1, 0])):
        assert np.abs(draw_noise("gaussian", generator, (4, 2000)) @ X / 2000).max() < 0.1


def test_whole_numbers_may_be_floats():
    study = OrthogonalSelection(n=3e1, w=STUDY.w, penalties=(0, 2, 6), replicates=3.1e3, seed=5.0)
    assert_array_equal(study.run().draws["loss"], STUDY.run().draws["loss"])
    assert_array_equal(make_design("ar1", 1e1, 2.0, seed=3.0), make_design("ar1", 10, 2, seed=3))
    for name in ("replicates", "seed", "n"):
        with pytest.raises(ValueError, match=f"{name} must be a whole number"):
            replace(STUDY, **{name: 10.5})


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_estimate_does_not_depend_on_units(unit):
    assert_allclose(estimate([unit, 3 * unit]), [2 * unit, unit])
