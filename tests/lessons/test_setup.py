"""The setup page's fits against brute force and simulation, and its proofs at random settings."""

from itertools import product

import numpy as np
import pytest

from risklab.lessons.setup.sample import draw_sample
from tests.support.scenes import build_scene, get_series_columns, list_failed_steps


def fit_least_squares(X, y):
    return X @ np.linalg.lstsq(X, y)[0]


def test_columns_are_orthonormal_and_start_with_the_intercept():
    X = draw_sample(50, 40, 5.0, 0).X
    assert pytest.approx(np.eye(40), abs=1e-12) == X.T @ X
    assert np.ptp(X[:, 0]) == 0


@pytest.mark.parametrize("seed", range(3))
def test_each_criterion_selects_the_size_that_its_definition_does(seed):
    n, sample = 50, draw_sample(50, 8, 2.0, seed)
    subsets = np.array([(True, *kept) for kept in product((False, True), repeat=7)])
    fits = np.array([fit_least_squares(sample.X[:, subset], sample.y) for subset in subsets])
    sse, sizes = np.sum((sample.y - fits) ** 2, axis=1), subsets.sum(axis=1)
    aic, bic = np.argmin(sse + 2 * sizes), np.argmin(sse + np.log(n) * sizes)
    adjusted = np.argmax(1 - (sse / (n - sizes)) / (sse[0] / (n - 1)))
    values = {"n": n, "p": 8, "w": 2, "seed": seed}

    chart = build_scene("setup", "criteria", **values).blocks[0]
    marked = [series.columns[0].item() for series in chart.series if series.is_marker]
    assert marked == sizes[[aic, bic, adjusted]].tolist()
    loss = np.sum((fits[aic] - sample.X @ sample.beta) ** 2)
    for view in ("fit", "subsets"):
        readout = build_scene("setup", view, **values).readout
        assert f"**{sizes[aic]}**" in readout and f"**{loss:.3g}**" in readout


def test_risk_of_a_fixed_subset_matches_simulation():
    sample = draw_sample(60, 20, 2.0, 0)
    mean = (sample.X @ sample.beta)[:, None]
    responses = mean + np.random.default_rng(1).standard_normal((60, 5000))
    risks = get_series_columns(build_scene("setup", "oracle").blocks[0], "Risk")[1]
    for size in (1, 3, 7, 8, 20):
        losses = np.sum((fit_least_squares(sample.X[:, :size], responses) - mean) ** 2, axis=0)
        assert risks[size - 1] == pytest.approx(losses.mean(), abs=0.35)


def test_proof_steps_hold_exactly_where_their_hypotheses_do():
    rng = np.random.default_rng(0)
    for seed in range(40):
        p, n, size = rng.integers([8, 50, 1], [41, 501, 21])
        w = rng.choice([0, rng.uniform(0.05, 3)])
        assert not list_failed_steps(build_scene("setup", "criteria", p=p, n=n, w=w, seed=seed))
        assert not list_failed_steps(build_scene("setup", "inflation", p=p, j=size, w=w))
        scene = build_scene("setup", "oracle", size=size, w=w, seed=seed)
        omits_signal = bool(w and size < 8)
        assert list_failed_steps(scene) == ([5] if omits_signal else [])
        assert bool(scene.notices) == omits_signal


def test_guess_title_names_no_hidden_curve():
    (chart,) = build_scene("setup", "fit").blocks
    chart.hide_answer()
    assert chart.title == "The data"
