"""The proofs of the two bounds, each with a control that violates a hypothesis. Here σ = 1."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtr, ndtri_exp

import riskcore
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Kind, palette
from risklab.lessons.least_squares import common
from risklab.lessons.least_squares.common import MEAN_COLOUR, TAIL_COLOUR
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_OBSERVATION_COUNT = 100


class MeanProofSettings(Settings):
    d = replace(common.D, low=3, high=_OBSERVATION_COUNT)
    noise_rho = Number("noise_rho", 0.0, 0.9, default=0.0, step=0.01)
    seed = params.SEED


class TailProofSettings(Settings):
    d = replace(common.D, high=100)
    noise_sd = Number("noise_sd", 0.5, 8.0, default=1.0, step=0.05)
    delta = params.DELTA
    n = common.SIMULATED_N

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.d = min(self.d, self.n)


@lru_cache(maxsize=1)
def _get_cosine_basis(n: int) -> FloatArray:
    """Return n orthonormal columns of increasing frequency. The first is constant."""
    basis = np.cos(np.pi * np.outer(np.arange(n) + 0.5, np.arange(n)) / n)
    return np.asarray(basis / np.linalg.norm(basis, axis=0))


def build_mean_proof(settings: MeanProofSettings, text: Text) -> Scene:
    n, d, rho = _OBSERVATION_COUNT, settings.d, settings.noise_rho
    basis, normals = _get_cosine_basis(n), np.random.default_rng(settings.seed).normal(size=n + 1)
    noise = np.sqrt(1 - rho) * normals[:n] + np.sqrt(rho) * normals[n]
    signal = np.sqrt(n) * (basis[:, 1] + basis[:, 2])
    response, coordinates = signal + noise, noise @ basis
    fit = basis[:, :d] @ (response @ basis[:, :d])
    fit_error, indices = fit - signal, np.arange(1, n + 1)
    sample_mse = np.cumsum(coordinates**2) / n  # ‖W‖²/n at each d
    # The constant column absorbs the whole common component of the noise.
    mean = (1 - rho) * riskcore.least_squares_risk(indices, n) + rho
    bound = riskcore.least_squares_mean_bound(indices, n)

    x = Axis(text("axis.observation"), 0, n)
    data_chart = Chart(text, "fit", x, Axis(text("axis.response"), -6, 7))
    with data_chart.highlight_at(1):
        data_chart.add_points(indices, response, "Y", palette.GREY, "draw", size=4, at=None)
    data_chart.add_line(indices, signal, "Xθ*", palette.INK, weight=0.7, at=0.97, side="below")
    data_chart.add_line(indices, fit, text("fit.label"), MEAN_COLOUR, "draw", at=0.3)

    mse = np.mean(fit_error**2)
    y = Axis.span_decades(text("axis.mse"), min(0.01, mse), max(10, 4 * mse))
    chart = Chart(text, "mean_proof", Axis(text("param.d"), 3, n, log=True), y)
    with chart.highlight_at(2, 3, 4, 6):
        label = text("mean_proof.sample")
        chart.add_line(indices, sample_mse, label, palette.GREEN, "draw", at=0.5, side="below")
        chart.add_marker(d, mse, colour=palette.GREEN, kind="draw")
    with chart.highlight_at(3, 4):
        label = "4‖W‖²/n"
        chart.add_line(indices, 4 * sample_mse, label, palette.ORANGE, "draw", weight=0.6, at=0.7)
    with chart.highlight_at(5, 6):
        chart.add_line(indices, mean, text("level.mean"), MEAN_COLOUR, at=0.05)
        chart.add_marker(d, mean[d - 1], colour=MEAN_COLOUR)
        kind: Kind = "invalid" if rho else "bound"
        chart.add_line(indices, bound, "4σ²r/n", MEAN_COLOUR, kind, at=0.1)

    squared_norm, cross_term = n * sample_mse[d - 1], noise @ fit_error
    steps = [
        ProofStep(np.sum((response - fit) ** 2).round(12), "≤", noise @ noise),
        ProofStep(n * mse, "≤", 2 * cross_term),
        ProofStep(cross_term, "≤", np.sqrt(squared_norm * n * mse)),
        ProofStep(mse, "≤", 4 * squared_norm / n),
        ProofStep(n * mean[d - 1], "≤", d),
        ProofStep(mse, "=", squared_norm / n),
    ]
    readout = text(
        "mean_proof.readout",
        mse=format_number(mse, 3),
        mean=format_number(mean[d - 1], 3),
        bound=format_number(bound[d - 1], 3),
    )
    return Scene([data_chart, chart], readout, [text("mean_proof.dependent")] * (rho > 0), steps)


def _compute_tail_chain(settings: TailProofSettings, level: ArrayLike) -> list[FloatArray]:
    """Return P(MSE > level), then each upper bound on it in the order of the proof."""
    rank, u = settings.d, np.sqrt(settings.n * np.asarray(level)) / 4
    standardised = u / settings.noise_sd
    return [
        chdtrc(rank, (4 * standardised) ** 2),
        chdtrc(rank, (2 * standardised) ** 2),
        5.0**rank * ndtr(-standardised),
        5.0**rank * np.exp(-(u**2) / 2),
    ]


def build_tail_proof(settings: TailProofSettings, text: Text) -> Scene:
    rank, n, delta, noise_sd = settings.d, settings.n, settings.delta, settings.noise_sd
    quantile = float(riskcore.least_squares_quantile(rank, n, noise_sd, delta))
    union_u = noise_sd * ndtri_exp(np.log(delta) - rank * np.log(5))
    bound = float(riskcore.least_squares_tail_bound(rank, n, 1, delta))
    crossings = [quantile, 4 * quantile, 16 * union_u**2 / n, bound]  # where each curve equals δ

    x = Axis.span_decades(text("axis.mse_level"), min(crossings) / 3, 1.5 * max(crossings))
    chart = Chart(text, "tail_proof", x, Axis(text("axis.tail"), 1e-4, 10, log=True))
    chart.add_hline(delta, "δ", at=0)
    colours = (MEAN_COLOUR, palette.GREEN, palette.ORANGE, TAIL_COLOUR)
    kinds: list[Kind] = ["exact", "bound", "bound", "invalid" if noise_sd > 1 else "bound"]
    highlights, label_heights = ((1,), (1, 2), (2, 3), (3, 4)), (0.3, 0.3, 3, 0.002)
    for index, crossing in enumerate(crossings):
        # The curves are nearly vertical at large r, so each grid is densest at its crossing.
        grid = crossing * np.exp(np.sinh(np.linspace(-7, 6, 131)) / 60)
        curve = np.clip(_compute_tail_chain(settings, grid)[index], 1e-5, 100)
        position = x.to_fraction(grid[np.abs(np.log(curve / label_heights[index])).argmin()])
        with chart.highlight_at(*highlights[index]):
            chart.add_line(
                grid,
                curve,
                text(f"tail_proof.curve{index}"),
                colours[index],
                kinds[index],
                at=position,
                side="below" if index == 2 else "above",
            )
            chart.add_marker(crossing, delta, colour=colours[index], kind=kinds[index])

    exact, supremum, union, chernoff = map(float, _compute_tail_chain(settings, bound))
    steps = [
        ProofStep(exact, "≤", supremum),
        ProofStep(supremum, "≤", union),
        ProofStep(union, "≤", chernoff),
        ProofStep(chernoff, "=", delta),
    ]
    levels = {f"level{i}": format_number(crossing, 3) for i, crossing in enumerate(crossings)}
    notices = [text("tail_proof.too_noisy")] * (noise_sd > 1)
    return Scene([chart], text("tail_proof.readout", **levels), notices, steps)


MEAN_PROOF = View(
    "mean_proof",
    MeanProofSettings,
    build_mean_proof,
    code="""
        bound = riskcore.least_squares_mean_bound(d, 100)
        mean = (1 - noise_rho) * riskcore.least_squares_risk(d, 100) + noise_rho
    """,
)
TAIL_PROOF = View(
    "tail_proof",
    TailProofSettings,
    build_tail_proof,
    code="""
        quantile = riskcore.least_squares_quantile(d, n, noise_sd, delta)
        bound = riskcore.least_squares_tail_bound(d, n, 1, delta)
    """,
)
