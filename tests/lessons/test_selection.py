"""Thresholding against simulation and an independent search, and the proof at random settings."""

import csv
import io

import numpy as np
import pytest
from scipy import stats

import riskcore
from risklab.lessons.shared.small_design import SUBSETS, SmallDesignSettings, fit_small_design
from tests.support.scenes import build_scene, list_failed_steps, open_link


def test_null_variables_cross_the_threshold_as_often_as_stated():
    largest = np.abs(np.random.default_rng(0).standard_normal((20_000, 44))).max(axis=1)
    assert np.mean(largest**2 > 2 * np.log(50)) == pytest.approx(0.203, abs=0.01)
    assert "probability 0.203" in build_scene("selection", penalty="ric").readout
    assert stats.chi2.sf(2, 1) == pytest.approx(0.157, abs=5e-4)


def test_csv_has_each_predictor_once_and_the_threshold():
    _, *rows = csv.reader(io.StringIO(build_scene("selection", penalty=4).blocks[0].csv()))
    thresholds = [float(row[3]) for row in rows if row[0].startswith("Threshold")]
    assert thresholds == [2, 2]
    assert len(rows) == 49 + 2


def test_j_is_limited_to_p():
    assert open_link("selection", j=60, p=20).settings.j == 20


def test_small_design_has_the_stated_correlation_and_least_squares_fits():
    fit = fit_small_design(SmallDesignSettings.resolve({"rho": 0.6}))
    assert fit.X[:, 1:].T @ fit.X[:, 1:] == pytest.approx(0.6 + 0.4 * np.eye(6))
    for subset, coefficients in zip(SUBSETS, fit.coefficients, strict=True):
        assert coefficients[subset] == pytest.approx(np.linalg.lstsq(fit.X[:, subset], fit.y)[0])
        assert not coefficients[~subset].any()


def test_proof_holds_for_orthogonal_columns():
    rng = np.random.default_rng(0)
    for seed in range(50):
        penalty, w = rng.uniform(0, [15, 6])
        scene = build_scene("selection", "proof", penalty=penalty, w=w, seed=seed)
        assert not list_failed_steps(scene) and not scene.notices


def test_only_pythagoras_holds_for_correlated_columns():
    scene = build_scene("selection", "proof", rho=0.5)
    assert list_failed_steps(scene) == [1, 3, 4, 5]
    assert "not orthogonal" in scene.notices[0]


def test_simulated_risk_is_near_the_exact_risk():
    chart = build_scene("selection", "risk").blocks[0]
    [simulated] = [series for series in chart.series if series.kind == "simulation"]
    penalties, means = simulated.columns
    exact = 1 + 5 * riskcore.coordinate_risk(3.5, penalties) + 44 * riskcore.null_risk(penalties)
    assert (abs(means - exact) < 4 * simulated.error).all()
