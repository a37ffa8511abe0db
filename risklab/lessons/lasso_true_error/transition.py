"""The Donoho–Tanner phase transition, with simulated recovery by basis pursuit."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np

import riskcore
from riskcore.simulation import Result, Study, estimate
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette
from risklab.lessons.lasso_true_error.studies import RecoveryThreshold
from risklab.lessons.shared.curvature import find_nearest_result, insert_sorted
from risklab.model import params
from risklab.model.controls import Number, mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

SIMULATED_FRACTIONS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7)  # s/d
FRACTIONS = np.linspace(0, 1, 101) ** 2


class TransitionSettings(Settings):
    n = Number("n", 1, 150, default=24, step=1)
    s = Number("s", 1, 150, default=6, step=1)
    d = Number("d", 20, 150, default=60, step=10)
    seed = params.SEED
    replicates = mark_advanced(replace(params.REPLICATES, low=10, high=200, default=20))

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.n, self.s = min(self.n, self.d), min(self.s, self.d)

    def list_sparsities(self) -> list[int]:
        return insert_sorted([round(self.d * fraction) for fraction in SIMULATED_FRACTIONS], self.s)


def list_transition_studies(settings: TransitionSettings) -> list[Study]:
    return [
        RecoveryThreshold(d=settings.d, s=s, replicates=settings.replicates, seed=settings.seed)
        for s in settings.list_sparsities()
    ]


@cache
def _get_boundary() -> FloatArray:
    """Return the critical n/d at each s/d in `FRACTIONS`."""
    return riskcore.compute_donoho_tanner_boundary(FRACTIONS, 1)


def build_transition(settings: TransitionSettings, text: Text, *results: Result | None) -> Scene:
    n, d, sparsities = settings.n, settings.d, np.array(settings.list_sparsities())
    mean, error = np.transpose([r.mean("n") if r else (np.nan, np.nan) for r in results])
    index = find_nearest_result(sparsities, settings.s, mean)
    s = settings.s if index is None else int(sparsities[index])
    end = 30 * -(-d // 30)
    n_axis = Axis(text("axis.n"), 0, end)
    diagram = Chart(text, "transition", Axis(text("axis.s"), 0, end), n_axis)
    diagram.add_band(d * FRACTIONS, d * _get_boundary(), d, palette.GREEN)
    diagram.add_note(0.17 * d, 0.85 * d, text("transition.recovered"), palette.GREEN)
    diagram.add_line([0, d], [0, d], "n = s", palette.GREY, "guide", at=None, given=True)
    diagram.add_note(0.62 * d, 0.45 * d, "n = s", palette.GREY)
    label = text("transition.boundary")
    boundary = d * _get_boundary()
    diagram.add_line(d * FRACTIONS, boundary, label, palette.INK, "approximation", at=None)
    diagram.add_points(sparsities, mean, text("simulated"), palette.TRUTH, error=error, at=None)
    diagram.add_marker(settings.s, n, colour=palette.RED, kind="guide").given = True

    y_axis = Axis(text("recovery.y"), -0.04, 1.14)
    chart = Chart(text, "recovery", n_axis, y_axis, text("recovery.title", s=s))
    critical_n = float(riskcore.compute_donoho_tanner_boundary(s, d))
    chart.add_vline(critical_n, label, palette.INK, "approximation")
    chart.add_vline(n, f"n = {n}", palette.RED, at=0.1)
    if index is None or (result := results[index]) is None:
        return Scene([diagram, chart], text("stage.waiting"))
    sizes = np.arange(1, d + 1)
    proportion, error = estimate(result.draws["n"][:, None] <= sizes)
    label = text("simulated")
    chart.add_points(
        sizes, proportion, label, palette.TRUTH, error=error, size=5, joined=True, side="below"
    )
    readout = text(
        "transition.readout",
        s=s,
        d=d,
        n=n,
        boundary=format_number(critical_n, 3),
        count=np.count_nonzero(result.draws["n"] <= n),
        replicates=result.replicates,
    )
    return Scene([diagram, chart], readout)


TRANSITION = View(
    "transition",
    TransitionSettings,
    build_transition,
    list_studies=list_transition_studies,
    code="critical_n = riskcore.compute_donoho_tanner_boundary(s, d)",
    exported_keys=("n",),  # each value of s needs a study of several seconds
)
