"""The best-penalty page: its proofs at random settings, and the claims of its text."""

import numpy as np
import pytest

import riskcore
from risklab.rendering.frame import render_frame
from risklab.rendering.messages import FrameRequest
from tests.support.scenes import build_scene, open_link, run_studies

PAGE = "best-penalty"


def list_failed_steps(view, **values):
    steps = build_scene(PAGE, view, **values).proof_steps
    return [number for number, step in enumerate(steps, 1) if step and not step.holds]


def test_proofs_hold_at_random_settings():
    rng = np.random.default_rng(0)
    for p in [2, 3, *np.rint(10 ** rng.uniform(0.5, 6, 30)).astype(int)]:
        values = {"p": p, "penalty": rng.uniform(0, 30), "w": rng.uniform(0.02, 6)}
        assert not list_failed_steps("partial", j=rng.integers(1, p + 1), **values)
        assert not list_failed_steps("modified", **values)
        assert not list_failed_steps("upper_bound", p=p)
        assert not list_failed_steps("optimum", p=p)


@pytest.mark.parametrize(("penalty", "step"), [(5, 4), (20, 6)])
def test_another_penalty_breaks_one_step_of_the_upper_bound(penalty, step):
    assert list_failed_steps("upper_bound", penalty=penalty) == [step]


def test_constants_in_the_proof_for_modified_inflation():
    x = np.linspace(-10, 10, 20_001)
    second_derivative = (x**3 - 2 * x) * np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)
    assert second_derivative.max() == pytest.approx(0.3313, abs=5e-5)
    assert riskcore.null_risk(3) > 0.39
    penalties = np.geomspace(3, 1000, 100)
    assert (riskcore.coordinate_risk(np.sqrt(penalties), penalties) > 1.99).all()


def test_unequal_signals_do_not_raise_modified_inflation():
    rng = np.random.default_rng(1)
    for p in (2, 3, 10):
        signals = rng.exponential(1, (2000, p - 1)) * (rng.random((2000, p - 1)) < 0.7)
        penalty = riskcore.optimal_penalty(p)
        risks = 1 + riskcore.coordinate_risk(signals, penalty).sum(axis=1)
        ratios = risks / (1 + np.minimum(signals**2, 1).sum(axis=1))
        assert 0.95 < ratios.max() / riskcore.risk_inflation(p, penalty) <= 1 + 1e-12


def test_numbers_in_the_text():
    assert riskcore.risk_inflation(100, [2, 30]).round().tolist() == [58, 18]
    assert (np.diff(riskcore.worst_risk(np.linspace(0, 100, 1001))) > 0).all()
    penalties = np.linspace(2, 6, 41)
    exact = riskcore.risk_inflation(100, penalties)
    shortfall = 100 * (1 - riskcore.approximate_risk_inflation(100, penalties) / exact)
    assert (round(shortfall.min()), round(shortfall.max())) == (19, 28)
    ric, best = 2 * np.log(1e6), riskcore.optimal_penalty(1e6)
    least, at_ric = riskcore.risk_inflation(1e6, [best, ric])
    assert np.round([best / ric, least / ric, at_ric / least], 2).tolist() == [0.91, 0.53, 1.1]
    assert (riskcore.optimal_penalty([12, 14]) > 2 * np.log([12, 14])).tolist() == [True, False]
    sizes = np.geomspace(2, 1e6, 50)
    at_paper_penalty = riskcore.modified_risk_inflation(sizes, riskcore.modified_penalty(sizes))
    assert (at_paper_penalty < 1 + 2 * np.log(sizes)).all()


def test_n_rises_with_p_unless_it_was_chosen():
    assert not build_scene(PAGE, "any_p", p=10**6).notices
    assert "p ≤ n" in build_scene(PAGE, "any_p", p=2000, n=1000).notices[0]


@pytest.mark.parametrize("view", ["partial", "surface"])
def test_j_is_limited_to_p(view):
    assert open_link(PAGE, view, p=3, j=5).settings.j == 3


def test_guess_hides_the_best_penalty():
    frame = render_frame(FrameRequest(open_link(PAGE, guess="true")), run_studies)
    assert [block.title for block in frame.blocks] == ["p = 2", "p = 10", "p = 100", "p = 200"]
