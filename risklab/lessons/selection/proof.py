"""The proof that γ_Π is thresholding, beside an exhaustive search."""

import numpy as np

from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.selection.statistics import build_statistics_chart
from risklab.lessons.shared.small_design import (
    COLUMN_COUNT,
    SNIPPET,
    SUBSETS,
    SmallDesignSettings,
    fit_small_design,
    list_correlation_notices,
)
from risklab.model.lesson import ProofStep, Scene, View
from risklab.text import Text

SIZES = SUBSETS.sum(axis=1)


def build_proof(settings: SmallDesignSettings, text: Text) -> Scene:
    fit, penalty = fit_small_design(settings), settings.penalty
    statistics, best = fit.y @ fit.X, fit.best_index
    is_kept, is_above = SUBSETS[best], statistics[1:] ** 2 > penalty
    thresholded = int((SUBSETS[:, 1:] == is_above).all(axis=1).argmax())
    columns = build_statistics_chart(
        text, "proof_columns", statistics[1:], fit.beta[1:] != 0, is_kept[1:], penalty
    )
    x_axis = Axis(text("proof_subsets.x"), 0.5, COLUMN_COUNT + 0.5)
    y_axis = Axis(text("proof_subsets.y"), 0, round_up(fit.criterion.max()))
    subsets = Chart(text, "proof_subsets", x_axis, y_axis)
    with subsets.highlight_at(2, 3):
        label = text("proof_subsets.all")
        subsets.add_points(SIZES, fit.criterion, label, palette.GREY, "draw", size=6, at=None)
    with subsets.highlight_at(4):
        label = text("proof_subsets.thresholded")
        point = SIZES[thresholded], fit.criterion[thresholded]
        subsets.add_marker(*point, label, palette.ORANGE, "draw", side="below", symbol="square")
    with subsets.highlight_at(1, 4, 5):
        point = SIZES[best], fit.criterion[best]
        subsets.add_marker(*point, "γ<sub>Π</sub>", palette.BLUE, "draw", side="below")

    fitted, total = fit.X @ fit.coefficients[best], fit.y @ fit.y
    explained = np.sum(statistics[is_kept] ** 2)
    steps = [
        ProofStep(fitted @ fitted, "=", explained),
        ProofStep(np.sum((fit.y - fitted) ** 2), "=", total - fitted @ fitted),
        ProofStep(fit.criterion[best], "=", total - explained + penalty * SIZES[best]),
        ProofStep(fit.criterion[best], "=", fit.criterion[thresholded]),
        ProofStep(statistics[1], "=", fit.beta[1] + fit.X[:, 1] @ fit.noise),
    ]
    key = "proof.same" if best == thresholded else "proof.different"
    readout = text(key, size=SIZES[best], thresholded=SIZES[thresholded])
    return Scene([columns, subsets], readout, list_correlation_notices(settings, text), steps)


PROOF = View(
    "proof",
    SmallDesignSettings,
    build_proof,
    is_pinnable=False,
    code=SNIPPET + "    magnitudes = np.abs(X.T @ (X @ beta + noise))[1:]",
)
