"""Penalties that depend on the subset's size, against RIC, on orthogonal columns."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

import riskcore
from riskcore.simulation import Draws, Result, Study
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Side, make_log_grid, palette, round_up
from risklab.lessons.hard_vs_soft.rules import get_lower_bounds
from risklab.lessons.shared.curvature import find_nearest_result, insert_sorted
from risklab.model import params
from risklab.model.controls import Number, mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

W = Number("w", 0.5, 8.0, default=3.5, step=0.5, snaps_to_step=True)
SIGNALS = W.make_grid(16)
SUPPORT_SIZES = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
STYLES = {"adaptive": (palette.GREEN, "circle"), "fdr": (palette.ORANGE, "diamond")}


@dataclass(frozen=True, kw_only=True)
class AdaptivePenalties(Study):
    """Draws loss/(jσ²) at each w in `SIGNALS`, with an intercept and j − 1 signals of size w.

    "adaptive" charges 2 log(p/i) for the i-th largest statistic, and "fdr" is the
    Benjamini–Hochberg procedure at level `q`.
    """

    p: int
    j: int
    q: float

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        noise = rng.standard_normal((count, self.p))
        ranks, rows = np.arange(1, self.p), np.arange(count)
        penalties = 2 * np.log(self.p / ranks)
        critical_squares = ndtri(self.q * ranks / (2 * (self.p - 1))) ** 2
        ratios = {name: np.empty((count, len(SIGNALS))) for name in STYLES}
        for column, w in enumerate(SIGNALS):
            signals = w * (ranks < self.j)
            squares = (signals + noise[:, 1:]) ** 2
            descending = np.sort(squares, axis=1)[:, ::-1]
            # Column k of these two arrays describes the subset of the k largest statistics.
            scores = np.c_[np.zeros(count), (descending - penalties).cumsum(axis=1)]
            cutoffs = np.c_[np.full(count, np.inf), descending]
            sizes = {
                "adaptive": scores.argmax(axis=1),
                "fdr": (ranks * (descending >= critical_squares)).max(axis=1),
            }
            for name, size in sizes.items():
                is_kept = squares >= cutoffs[rows, size][:, None]
                loss = (np.where(is_kept, noise[:, 1:], signals) ** 2).sum(axis=1)
                ratios[name][:, column] = (noise[:, 0] ** 2 + loss) / self.j
        return ratios


class AdaptiveSettings(Settings):
    w = W
    j = Number("j", 1, 2000, default=100)
    p = replace(params.P, low=10, high=2000, default=1000)
    q = Number("q", 0.05, 0.5, default=0.2, step=0.05)
    seed = params.SEED
    replicates = mark_advanced(replace(params.REPLICATES, high=2000))

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.j = min(self.j, self.p)

    def list_support_sizes(self) -> list[int]:
        return insert_sorted([j for j in SUPPORT_SIZES if j < self.p] + [self.p], self.j)


def list_adaptive_studies(settings: AdaptiveSettings) -> list[Study]:
    fields = {key: getattr(settings, key) for key in ("p", "q", "replicates", "seed")}
    return [AdaptivePenalties(j=j, **fields) for j in settings.list_support_sizes()]


def _compute_ric_ratio(p: int, j: FloatArray | int, w: FloatArray | float) -> FloatArray:
    penalty = riskcore.criterion_penalty("ric", p=p)
    null_risk, signal_risk = riskcore.null_risk(penalty), riskcore.coordinate_risk(w, penalty)
    return np.asarray((1 + (p - j) * null_risk + (j - 1) * signal_risk) / j)


def build_adaptive(settings: AdaptiveSettings, text: Text, *results: Result | None) -> Scene:
    p, sizes = settings.p, np.array(settings.list_support_sizes())
    column, pending = SIGNALS.tolist().index(settings.w), np.full((2, len(SIGNALS)), np.nan)
    # Each array is indexed as [j, mean or standard error, w].
    estimates = {
        name: np.array([result.mean(name) if result else pending for result in results])
        for name in STYLES
    }
    heights = np.append([values.sum(axis=1) for values in estimates.values()], 1 + 1.3 * np.log(p))
    y_axis = Axis(text("adaptive.y"), 0, round_up(np.nanmax(heights)))
    by_size = Chart(
        text, "adaptive", Axis(text("param.j"), 0.9, 1.1 * round_up(p), log=True), y_axis
    )
    by_size.add_vline(settings.j, f"j = {settings.j}", at=0.0)
    by_size.add_hline(get_lower_bounds(p)[0], text("adaptive.lower"), palette.GREY, "bound")
    grid, ric_colour = make_log_grid(1, p, 61), palette.CRITERION["ric"]
    curve = _compute_ric_ratio(p, grid, settings.w)
    by_size.add_line(grid, curve, "RIC", ric_colour, at=0.9, side="below", given=True)
    index = find_nearest_result(np.log(sizes), np.log(settings.j), estimates["fdr"][:, 1, 0])
    j = settings.j if index is None else int(sizes[index])
    x_axis, title = Axis(text("axis.w"), 0, 8.2), text("by_signal.title", j=j)
    by_signal = Chart(text, "by_signal", x_axis, y_axis, title)
    by_signal.add_vline(settings.w, f"w = {format_number(settings.w)}", at=0.0)
    grid = np.linspace(0.1, 8, 80)
    by_signal.add_line(grid, _compute_ric_ratio(p, j, grid), "RIC", ric_colour, at=0.45, given=True)
    if index is None:
        return Scene([by_size, by_signal], text("stage.waiting"))
    values = {}
    for name, (colour, symbol) in STYLES.items():
        label, (mean, error) = text(f"adaptive.{name}"), estimates[name][..., column].T
        side: Side = "below" if name == "adaptive" else "above"
        by_size.add_points(
            sizes, mean, label, colour, error=error, symbol=symbol, joined=True, at=0.7, side=side
        )
        values[name] = f"**{mean[index]:.2f}** ± {max(error[index], 0.01):.2f}"
        mean, error = estimates[name][index]
        by_signal.add_points(
            SIGNALS, mean, label, colour, error=error, symbol=symbol, joined=True, at=None
        )
    ric = f"{_compute_ric_ratio(p, j, settings.w):.2f}"
    readout = text("adaptive.readout", j=j, w=settings.w, ric=ric, **values)
    return Scene([by_size, by_signal], readout)


ADAPTIVE = View(
    "adaptive",
    AdaptiveSettings,
    build_adaptive,
    list_studies=list_adaptive_studies,
    code="""
        from risklab.lessons.hard_vs_soft.adaptive import AdaptivePenalties

        result = AdaptivePenalties(p=p, j=j, q=q, replicates=replicates, seed=seed).run()
        ratios = result.mean("adaptive").value, result.mean("fdr").value  # w = 0.5, 1, …, 8
    """,
)
