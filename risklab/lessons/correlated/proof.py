"""The proof of the bound for a general X, on one draw that is small enough to enumerate.

The noise has σ = 1. The predictors are centred, so the intercept is orthogonal to them.
"""

import itertools
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

import riskcore
from riskcore.simulation import make_design
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette
from risklab.lessons.shared import search
from risklab.model import params
from risklab.model.controls import Choice, Number, mark_advanced
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

N, P, SUPPORT_SIZE = 40, 8, 2  # η is the intercept and the first predictor
# Row i is i in binary, so the first predictor is the highest bit and row TRUE_INDEX is η.
MASKS = np.array(list(itertools.product([False, True], repeat=P - 1)))
BIT_VALUES = 2 ** np.arange(P - 1)[::-1]
TRUE_INDEX = int(BIT_VALUES[0])
MODEL_SIZES, NULL_COUNTS = 1 + MASKS.sum(axis=1), MASKS[:, 1:].sum(axis=1)
PENALTY = Number("penalty", 0.0, 12.0, default=2.0, step=0.05)
PENALTIES = PENALTY.make_grid(241)
MEAN_BOUNDS = riskcore.general_risk_bound(SUPPORT_SIZE, P, PENALTIES)


class ProofSettings(Settings):
    penalty = PENALTY
    selector = Choice("selector", ("exact", "marginal"), default="exact")
    w = replace(params.W, low=0.02, default=3.0)
    design = replace(search.DESIGN, default="ar1")
    seed = replace(params.SEED, default=5)  # a draw in which a null variable is selected
    rho = mark_advanced(replace(params.RHO, default=0.9))


class SubsetFits(NamedTuple):
    """One value for each row of `MASKS`, except `statistics`, which has one for each predictor."""

    sse: FloatArray
    loss: FloatArray  # ‖Xβ̂ − Xβ‖²
    cross_term: FloatArray  # εᵀ(Xβ̂ − Xβ)
    projected_noise: FloatArray  # ‖H_γ ε‖²
    statistics: FloatArray  # Xᵢᵀy/‖Xᵢ‖


@lru_cache(maxsize=256)
def fit_subsets(design: str, rho: float, w: float, seed: int) -> SubsetFits:
    """Fit every subset to one seeded response."""
    X = make_design(design, N, P - 1, rho=rho, centred=True) / np.sqrt(N)
    mean, noise = w * X[:, 0], np.random.default_rng(seed).standard_normal(N)
    targets = np.column_stack([mean + noise, noise])
    # An excluded column has an identity row and a zero right-hand side, so its coefficient is 0.
    grams = np.where(MASKS[:, :, None] & MASKS[:, None, :], X.T @ X, np.eye(P - 1))
    fits = X @ np.linalg.solve(grams, MASKS[:, :, None] * (X.T @ targets)) + targets.mean(axis=0)
    errors = fits[..., 0] - mean
    sse, loss, projected = ((v**2).sum(axis=1) for v in (noise - errors, errors, fits[..., 1]))
    return SubsetFits(sse, loss, errors @ noise, projected, X.T @ targets[:, 0])


def build_proof(settings: ProofSettings, text: Text) -> Scene:
    fits = fit_subsets(settings.design, settings.rho, settings.w, settings.seed)
    penalties = np.append(PENALTIES, settings.penalty)  # the last entry is for the proof's steps
    criteria = fits.sse + np.outer(penalties, MODEL_SIZES)
    if settings.selector == "exact":
        chosen = criteria.argmin(axis=1)
    else:
        chosen = (fits.statistics**2 > penalties[:, None]) @ BIT_VALUES
    loss, cross_term = fits.loss[chosen], fits.cross_term[chosen]
    true_noise = fits.projected_noise[TRUE_INDEX]
    union_noise = fits.projected_noise[chosen | TRUE_INDEX]
    # Rows from TRUE_INDEX on are the sets η ∪ A, one for each set A of null variables.
    excesses = fits.projected_noise - true_noise - np.outer(penalties / 2, NULL_COUNTS)
    base = 2 * true_noise + 2 * (SUPPORT_SIZE - 1) * penalties
    bounds = {
        2: 2 * cross_term - true_noise + (SUPPORT_SIZE - MODEL_SIZES[chosen]) * penalties,
        4: base + 4 * (union_noise - true_noise - NULL_COUNTS[chosen] * penalties / 2),
        5: base + 4 * excesses[:, TRUE_INDEX:].clip(min=0).sum(axis=1),
    }

    x = Axis(text("axis.penalty"), 0, PENALTY.high)
    chart = Chart(text, "proof", x, Axis.span_decades(text("proof.axis"), min(loss.min(), 1), 5000))
    with chart.highlight_at(1, 2, 3, 4):
        chart.add_line(PENALTIES, loss[:-1], text("proof.loss"), palette.RED, "draw", side="below")
        chart.add_marker(settings.penalty, loss[-1], colour=palette.RED, kind="draw")
    for number, colour, at in (
        (2, palette.ORANGE, 0.4),
        (4, palette.PURPLE, 0.05),
        (5, palette.BLUE, 0.2),
    ):
        with chart.highlight_at(*{2: (1, 2), 4: (3, 4, 5), 5: (5, 6)}[number]):
            curve = np.where(bounds[number] > 0, bounds[number], np.nan)[:-1]
            label = text("proof.step", number=number)
            chart.add_line(PENALTIES, curve, label, colour, "bound", at=at, weight=0.6)
    with chart.highlight_at(6):
        chart.add_line(PENALTIES, MEAN_BOUNDS, text("proof.mean"), palette.GREEN, "bound", at=0.5)
    chart.add_vline(settings.penalty, f"Π = {format_number(settings.penalty)}", at=0.85)

    steps = [
        ProofStep(criteria[-1, chosen[-1]], "≤", criteria[-1, TRUE_INDEX]),
        ProofStep(loss[-1], "≤", bounds[2][-1]),
        ProofStep(2 * cross_term[-1], "≤", 2 * union_noise[-1] + loss[-1] / 2),
        ProofStep(loss[-1], "≤", bounds[4][-1]),
        ProofStep(bounds[4][-1], "≤", bounds[5][-1]),
        None,
    ]
    readout = text(
        "proof.readout",
        size=MODEL_SIZES[chosen[-1]],
        k=NULL_COUNTS[chosen[-1]],
        loss=loss[-1],
        bound=riskcore.general_risk_bound(SUPPORT_SIZE, P, settings.penalty),
    )
    return Scene([chart], readout, proof_steps=steps)


PROOF = View(
    "proof",
    ProofSettings,
    build_proof,
    code="bound = riskcore.general_risk_bound(2, 8, np.linspace(0, 12, 241))",
)
