"""The data with the selected curve, and the SSE and loss of the best subset of each size."""

import numpy as np

from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.setup.sample import (
    SNIPPET,
    TRUE_INDICES,
    SampleSettings,
    draw_sample,
    make_cosines,
)
from risklab.model.lesson import Scene, View
from risklab.text import Text, format_number

CURVE_GRID = np.linspace(0, 1, 301)


def build_fit(settings: SampleSettings, text: Text) -> Scene:
    sample = draw_sample(settings.n, settings.p, settings.w, settings.seed)
    size = int(sample.compute_criterion(settings.penalty).argmin()) + 1
    selected = sample.fit_subset(sample.entry_order[:size])
    oracle = sample.fit_subset(TRUE_INDICES if settings.w else [0])
    top = round_up(1.2 * max(np.abs(sample.y).max(), 3))
    chart = Chart(text, "fit", Axis("x", 0, 1), Axis(text("fit.y"), -top, top))
    chart.guess_title, label = text("fit.guess_title"), text("fit.data")
    chart.add_points(sample.x, sample.y, label, palette.GREY, "draw", size=7, at=None, given=True)
    columns = make_cosines(CURVE_GRID, settings.n, settings.p)
    chart.add_line(CURVE_GRID, columns @ sample.beta, text("fit.mean"), palette.ORANGE, at=None)
    chart.add_line(CURVE_GRID, columns @ selected, text("fit.curve"), palette.BLUE, "draw", at=None)
    readout = text(
        "fit.readout",
        size=size,
        p=settings.p,
        loss=format_number(sample.compute_loss(selected), 3),
        oracle=format_number(sample.compute_loss(oracle), 3),
        ls=format_number(sample.compute_loss(sample.estimates), 3),
    )
    return Scene([chart], readout)


def make_size_axis(text: Text, p: int) -> Axis:
    return Axis(text("axis.size"), 0, 10 * np.ceil(p / 10) + 0.5)


def build_subsets(settings: SampleSettings, text: Text) -> Scene:
    sample = draw_sample(settings.n, settings.p, settings.w, settings.seed)
    sizes, sse = np.arange(1, settings.p + 1), sample.least_sse
    criterion = sample.compute_criterion(settings.penalty)
    losses = np.array(
        [sample.compute_loss(sample.fit_subset(sample.entry_order[:k])) for k in sizes]
    )
    index, x_axis = criterion.argmin(), make_size_axis(text, settings.p)

    top = round_up(1.15 * max(sse[0], criterion[index]))
    observed = Chart(text, "subsets_sse", x_axis, Axis(text("subsets_sse.y"), 0, top))
    observed.add_points(
        sizes, sse, "SSE", palette.ORANGE, "draw", joined=True, side="below", given=True
    )
    observed.add_points(sizes, criterion, "SSE + |γ|σ²Π", palette.BLUE, "draw", joined=True, at=0.6)
    observed.add_marker(sizes[index], criterion[index], "γ<sub>Π</sub>", palette.BLUE, "draw")
    y_axis = Axis(text("subsets_loss.y"), 0, round_up(1.15 * losses.max()))
    unobserved = Chart(text, "subsets_loss", x_axis, y_axis)
    unobserved.add_points(
        sizes, losses, text("subsets_loss.curve"), palette.RED, "draw", joined=True
    )
    unobserved.add_marker(sizes[index], losses[index], "γ<sub>Π</sub>", palette.BLUE, "draw")
    readout = text(
        "subsets.readout",
        size=sizes[index],
        loss=format_number(losses[index], 3),
        best_size=sizes[losses.argmin()],
        least_loss=format_number(losses.min(), 3),
        p=settings.p,
    )
    return Scene([observed, unobserved], readout)


FIT = View(
    "fit",
    SampleSettings,
    build_fit,
    code=SNIPPET
    + """
    estimates = X.T @ y
    is_kept = (estimates**2 > penalty) | (np.arange(p) == 0)
    response, fitted = y, X @ (estimates * is_kept)
    """,
    exported_keys=("penalty", "seed"),
)
SUBSETS = View(
    "subsets",
    SampleSettings,
    build_subsets,
    code=SNIPPET
    + """
    squares = (X.T @ y) ** 2
    sse = y @ y - np.cumsum([squares[0], *np.sort(squares[1:])[::-1]])
    """,
)
