"""Subset selection and the lasso on the same simulated draws, for a chosen design."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import numpy as np

from riskcore.simulation import Estimate, Result, estimate
from riskcore.simulation.comparison import SubsetAgainstLasso, compute_orthogonal_risks
from riskcore.simulation.correlated import select_cross_fitted
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart
from risklab.lessons.hard_vs_soft.exact import COLOURS, SIGNALS, SYMBOLS
from risklab.lessons.shared import search
from risklab.model import params
from risklab.model.controls import Number, Switch, mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

SIMULATED_SIGNALS = np.array([*np.arange(0, 6, 0.5), *range(6, 11)])
SIMULATED_THRESHOLDS = np.arange(0.25, 4.1, 0.25)
_MIN_DIFFERENCE = 1e-9  # below this, a difference of losses is rounding error


class CompareSettings(Settings):
    threshold = Number("threshold", 0.25, 4.0, default=2.0, step=0.25, snaps_to_step=True)
    tuned = Switch("tuned")
    design = replace(search.DESIGN, default="orthogonal")
    rho = replace(params.RHO, default=0.9)
    seed = params.SEED
    s = mark_advanced(search.S)
    p = mark_advanced(search.P)
    noise = mark_advanced(params.NOISE)
    n = mark_advanced(search.N)
    replicates = mark_advanced(replace(search.REPLICATES, high=600))

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.s = min(self.s, self.p - 1)


def list_compare_studies(settings: CompareSettings) -> list[SubsetAgainstLasso]:
    sizes, thresholds = tuple(SIMULATED_SIGNALS.tolist()), tuple(SIMULATED_THRESHOLDS.tolist())
    arguments = search.get_design_arguments(settings)
    return [SubsetAgainstLasso(sizes=sizes, thresholds=thresholds, **arguments)]


@lru_cache(maxsize=256)
def _get_orthogonal_risks(p: int, s: int) -> dict[str, FloatArray]:
    """Return both exact risks, indexed as [threshold, w]."""
    return compute_orthogonal_risks(SIGNALS[::2], SIMULATED_THRESHOLDS[:, None], p, s)


def _format_verdict(difference: Estimate, text: Text) -> str:
    """State where each method's loss is lower by over two standard errors of `difference`."""
    clauses = []
    for name, lead in (("soft", difference.value), ("hard", -difference.value)):
        is_lower = np.r_[False, lead > 2 * difference.standard_error + _MIN_DIFFERENCE, False]
        starts, ends = np.flatnonzero(np.diff(is_lower)).reshape(-1, 2).T
        ranges = ", ".join(
            format_number(low) if low == high else f"{format_number(low)}–{format_number(high)}"
            for low, high in zip(
                SIMULATED_SIGNALS[starts], SIMULATED_SIGNALS[ends - 1], strict=True
            )
        )
        clauses.append(text(f"compare.{name}_{'wins' if ranges else 'never'}", where=ranges))
    return " ".join(clauses)


def build_compare(settings: CompareSettings, text: Text, result: Result | None) -> Scene:
    index = SIMULATED_THRESHOLDS.tolist().index(settings.threshold)
    exact = {
        name: risks.min(axis=0) if settings.tuned else risks[index]
        for name, risks in _get_orthogonal_risks(settings.p, settings.s).items()
    }
    losses = {}
    if result and result.replicates >= 2:
        losses = {
            name: select_cross_fitted(result.draws[name], least=True)
            if settings.tuned
            else result.draws[name][..., index]
            for name in COLOURS
        }
    estimates = {name: estimate(loss) for name, loss in losses.items()}
    heights = [*exact.values(), *(mean + error for mean, error in estimates.values())]
    y_axis = Axis(text("compare.y"), 0, 10 * float(np.ceil(0.11 * np.concatenate(heights).max())))
    chart = Chart(text, "compare", Axis(text("axis.w"), 0, 10.2), y_axis)
    chart.add_hline(1 + settings.s, text("compare.oracle"), side="below")
    for name, curve in exact.items():
        label = text("compare.orthogonal", method=text(f"choice.rule.{name}"))
        # On the orthogonal design the labelled points lie on these lines.
        at = None if settings.design == "orthogonal" else 0.22 if name == "hard" else 0.55
        chart.add_line(SIGNALS[::2], curve, label, COLOURS[name], at=at, weight=0.4)
    notices = search.list_search_notices(settings.noise, text, result)
    if not losses:
        return Scene([chart], text("stage.waiting"), notices)
    for name, (mean, error) in estimates.items():
        label, colour, symbol = text(f"method.{name}"), COLOURS[name], SYMBOLS[name]
        chart.add_points(SIMULATED_SIGNALS, mean, label, colour, error=error, symbol=symbol, size=9)
    opening = text(
        "compare.tuned" if settings.tuned else "compare.shared",
        threshold=settings.threshold,
        replicates=len(losses["hard"]),
    )
    verdict = _format_verdict(estimate(losses["hard"] - losses["soft"]), text)
    return Scene([chart], f"{opening} {verdict}", notices)


COMPARE = View(
    "compare",
    CompareSettings,
    build_compare,
    list_studies=list_compare_studies,
    code="""
        from riskcore.simulation.comparison import SubsetAgainstLasso

        study = SubsetAgainstLasso(
            design=design, rho=rho, n=n, p=p, s=s, noise=noise,
            sizes=tuple(range(11)), thresholds=(threshold,),
            replicates=replicates, seed=seed,
        )
        result = study.run()
        subsets, lasso = result.mean("hard").value, result.mean("soft").value
    """,
)
