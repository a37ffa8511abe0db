"""The page's exact curves against SciPy's distributions, quadrature and enumeration."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats

from risklab.lessons.sub_gaussian.distributions import DISTRIBUTIONS, draw_sample
from tests.support.scenes import build_scene, get_series_columns, list_failed_steps

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
build_view = partial(build_scene, "sub_gaussian")

REFERENCES = {
    "gaussian": stats.norm(),
    "rademacher": stats.rv_discrete(values=([-1, 1], [0.5, 0.5])),
    "uniform": stats.uniform(-np.sqrt(3), 2 * np.sqrt(3)),
    "rare": stats.rv_discrete(values=([-3, 0, 3], [1 / 18, 8 / 9, 1 / 18])),
    "student_t": stats.t(3, scale=1 / np.sqrt(3)),
}


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_distribution_matches_scipy(name):
    reference, levels = REFERENCES[name], np.array([0.4, 1, 1.5, 3, 4.5])
    expected = reference.sf(levels - 1e-12)
    assert reference.var() == pytest.approx(1)
    np.testing.assert_allclose(DISTRIBUTIONS[name].tail(levels), expected)
    frequencies = np.mean(draw_sample(name, 0, 50_000)[:, None] >= levels, axis=0)
    np.testing.assert_allclose(frequencies, expected, atol=0.01)
    if name != "student_t":
        mgf = reference.expect(lambda x: np.exp(1.3 * x), lb=-20, ub=20)
        assert DISTRIBUTIONS[name].log_mgf(np.array(1.3)) == pytest.approx(np.log(mgf))


@pytest.mark.parametrize("name", ["gaussian", "rademacher", "uniform", "rare"])
def test_smallest_sigma_is_valid_and_minimal(name):
    distribution, v = DISTRIBUTIONS[name], np.geomspace(0.01, 100, 2000)
    needed = np.sqrt(np.max(2 * distribution.log_mgf(v) / v**2))
    assert distribution.compute_smallest_sigma() == pytest.approx(needed, abs=1e-4)


def test_sum_matches_enumeration():
    signs = np.array(list(product([-1, 1], repeat=9)))
    sums, weights = signs.sum(axis=1) / 3, np.full(len(signs), 0.7 / len(signs))
    weights[[0, -1]] += 0.15
    scene = build_view("sums", n=9, rho=0.3, v=1.5)
    assert scene.proof_steps[0].left == pytest.approx(weights @ np.exp(1.5 * sums))
    assert f"variance of W is {weights @ sums**2:.1f}" in scene.readout
    levels, tail = get_series_columns(scene.blocks[1], "P(W ≥ u)")
    np.testing.assert_allclose(tail, (sums >= levels[:, None] - 1e-9) @ weights, atol=2e-7)


@pytest.mark.parametrize("noise", ["gaussian", "student_t"])
@pytest.mark.parametrize("m", [1, 200, 10**6])
def test_maximum_matches_quadrature_of_the_quantile_function(noise, m):
    def compute_quantile(probability):
        return REFERENCES[noise].isf(-np.expm1(np.log(probability) / m) / 2)

    scene = build_view("maximum", m=m, noise=noise)
    mean, quantile = (chart.series[1].columns[1].item() for chart in scene.blocks)  # the markers
    assert quantile == pytest.approx(compute_quantile(0.95))
    assert mean == pytest.approx(integrate.quad(compute_quantile, 0, 1, epsrel=1e-5)[0], rel=1e-4)


def test_mgf_of_one_absolute_value_has_its_closed_form():
    v = np.sqrt(2 * np.log(2))
    expected = 2 * np.exp(v**2 / 2) * stats.norm.cdf(v)
    assert build_view("maximum", m=1).proof_steps[2].right == pytest.approx(expected)


@pytest.mark.parametrize("count", [2, 6, 7, 12, 13, 30])
def test_separation_and_covering_radius_match_brute_force(count):
    points = np.exp(2j * np.pi * np.arange(count) / count)
    distances = np.abs(np.exp(1j * np.linspace(0, 2 * np.pi, 20_001))[:, None] - points)
    steps = build_view("packing", points=count).proof_steps
    assert steps[0].left == pytest.approx(np.abs(points[1:] - points[0]).min())
    assert steps[3].left == pytest.approx(distances.min(axis=1).max(), abs=1e-3)


def test_proof_steps_hold_at_random_settings():
    rng = np.random.default_rng(0)
    for noise in ("gaussian", "rademacher", "uniform") * 15:
        u, v = rng.uniform(0.1, 5, 2)
        scenes = (
            build_view("tails", noise=noise, u=u, v=v),
            build_view("sums", n=rng.integers(2, 101), v=v),
            build_view("maximum", m=int(10 ** rng.uniform(0, 6)), delta=rng.uniform(0.001, 0.5)),
            build_view("packing", points=rng.integers(7, 13)),
            build_view("net", points=rng.integers(7, 31), angle=rng.integers(181)),
        )
        assert not any(list_failed_steps(scene) or scene.notices for scene in scenes)


@pytest.mark.parametrize(
    ("view", "settings", "expected"),
    [
        ("tails", {"noise": "student_t", "u": 5}, [2, 4]),
        ("sums", {"rho": 0.05}, [1]),
        ("maximum", {"noise": "student_t"}, [2, 5, 6]),
        ("packing", {"points": 6}, [4]),
        ("packing", {"points": 13}, [1]),
        ("net", {"points": 2, "angle": 80}, [1, 3, 4]),
    ],
)
def test_violated_hypothesis_fails_its_steps(view, settings, expected):
    assert list_failed_steps(build_view(view, **settings)) == expected
