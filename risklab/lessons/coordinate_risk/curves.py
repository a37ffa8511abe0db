"""R* as slices and as a surface, and its two decompositions."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

import riskcore
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Surface, palette, round_up
from risklab.lessons.shared.normal import compute_normal_density
from risklab.model import params
from risklab.model.controls import mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

SIGNALS = np.linspace(0, 10, 251)
PRINTED_PENALTIES = (0, 1, 2, 3, 4)
PRINTED_SLICES = riskcore.coordinate_risk(SIGNALS, np.c_[list(PRINTED_PENALTIES)])
PRINTED_TOP = 3.5
DROPPED_COLOUR, KEPT_COLOUR = palette.ORANGE, palette.GREEN


class CurveSettings(Settings):
    penalty = params.PENALTY
    w = replace(params.W, high=10.0)
    p = mark_advanced(params.P)
    n = mark_advanced(params.N)


class SurfaceSettings(CurveSettings):
    contour = params.CONTOUR


@lru_cache(maxsize=1024)
def get_peak(penalty: float) -> tuple[float, float]:
    """Return the w that maximises R*, and the maximum M."""
    w = float(riskcore.worst_signal(penalty))
    return w, float(riskcore.coordinate_risk(w, penalty))


def make_axes(text: Text, penalty: float, w: float = 0, height: float = 0) -> tuple[Axis, Axis]:
    """Return the printed axes, or wider ones that contain the curve, `w` and `height`."""
    height = max(height, get_peak(penalty)[1])
    top = PRINTED_TOP if height <= 3.3 else round_up(1.1 * height)
    x_axis = Axis(text("axis.w"), 0, 10 if penalty > 12 or w > 6 else 6)
    return x_axis, Axis(text("axis.coordinate_risk"), 0, top)


def _format_readout(settings: CurveSettings, text: Text, risk: FloatArray) -> str:
    penalty = settings.penalty
    if not penalty:
        return text("readout_flat")
    peak_w, worst = get_peak(penalty)
    null = riskcore.null_risk(penalty)
    return text(
        "readout", penalty=penalty, w=settings.w, risk=risk, null=null, worst=worst, at=peak_w
    )


def build_slices(settings: CurveSettings, text: Text) -> Scene:
    penalty = settings.penalty
    title = text("slices.title", penalty=penalty)
    chart = Chart(text, "slices", *make_axes(text, penalty, settings.w), title=title)
    # A label needs the gap above its peak. Where the gap is too small, only the title names it.
    has_gaps = chart.y.high == PRINTED_TOP
    for printed, risks in zip(PRINTED_PENALTIES, PRINTED_SLICES, strict=True):
        peak = chart.x.to_fraction(SIGNALS[risks.argmax()]) if printed else 0.45
        is_clear = penalty != printed and not (printed and 0 < penalty - printed < 0.9)
        chart.add_line(
            SIGNALS,
            risks,
            f"Π = {printed}",
            palette.GREY,
            at=peak if has_gaps and is_clear else None,
            side="above" if printed else "below",
            weight=0.5,
        )
    is_clear = penalty >= PRINTED_PENALTIES[-1] or penalty in PRINTED_PENALTIES[1:]
    chart.add_line(
        SIGNALS,
        riskcore.coordinate_risk(SIGNALS, penalty),
        f"Π = {format_number(penalty)}",
        palette.BLUE,
        at=chart.x.to_fraction(get_peak(penalty)[0]) if is_clear else None,
        weight=1.3,
    )
    risk = riskcore.coordinate_risk(settings.w, penalty)
    chart.add_marker(settings.w, risk, colour=palette.BLUE)
    chart.guess_title = text("slices.guess_title")
    return Scene([chart], _format_readout(settings, text, risk))


@cache
def _get_mesh(max_w: float, max_penalty: float) -> tuple[FloatArray, FloatArray, FloatArray]:
    signals, penalties = np.linspace(0, max_w, 49), np.linspace(0, max_penalty, 49)
    return signals, penalties, riskcore.coordinate_risk(signals, penalties[:, None])


def build_surface(settings: SurfaceSettings, text: Text) -> Scene:
    penalty = settings.penalty
    max_penalty, top = next(ends for ends in ((6, 4), (12, 8), (30, 20)) if penalty <= ends[0])
    x_axis = make_axes(text, penalty, settings.w)[0]
    y_axis, z_axis = Axis(text("axis.penalty"), 0, max_penalty), Axis("R*", 0, top)
    signals, penalties, risks = _get_mesh(x_axis.high, max_penalty)
    surface = Surface(text, "surface", x_axis, y_axis, z_axis, contour=settings.contour)
    surface.add_mesh(signals, penalties, risks, "R*")
    label = f"Π = {format_number(penalty)}"
    surface.add_line(signals, penalty, riskcore.coordinate_risk(signals, penalty), label)
    risk = riskcore.coordinate_risk(settings.w, penalty)
    surface.add_marker(settings.w, penalty, risk, "R*")
    return Scene([surface], _format_readout(settings, text, risk))


def compute_estimator_bias(w: FloatArray, penalty: float) -> FloatArray:
    """Compute E[h(w + Z, √Π)] − w for hard thresholding h."""
    threshold = np.sqrt(penalty)
    kept_noise = compute_normal_density(threshold - w) - compute_normal_density(threshold + w)
    return np.asarray(kept_noise - w * riskcore.drop_probability(w, penalty))


def build_parts(settings: CurveSettings, text: Text) -> Scene:
    penalty, signals = settings.penalty, np.r_[SIGNALS, settings.w]  # the last item is the slider's
    dropped = riskcore.coordinate_bias(signals, penalty)
    kept = riskcore.coordinate_variance(signals, penalty)
    risks, squared_bias = dropped + kept, compute_estimator_bias(signals, penalty) ** 2
    parts = {
        "dropped": dropped,
        "kept": kept,
        "bias": squared_bias,
        "variance": risks - squared_bias,
    }
    axes = make_axes(text, penalty, settings.w)
    peak = axes[0].to_fraction(get_peak(penalty)[0])
    by_outcome, by_moment = Chart(text, "parts", *axes), Chart(text, "moments", *axes)
    for chart in (by_outcome, by_moment):
        chart.add_line(SIGNALS, risks[:-1], "R*", palette.BLUE, at=peak, weight=1.3, given=True)
        chart.add_vline(settings.w, f"w = {format_number(settings.w)}")
    for chart, name, colour, position in (
        (by_outcome, "dropped", DROPPED_COLOUR, 0.8),
        (by_outcome, "kept", KEPT_COLOUR, 1.0),
        (by_moment, "bias", palette.RED, 0.8),
        (by_moment, "variance", palette.PURPLE, 1.0),
    ):
        chart.add_line(SIGNALS, parts[name][:-1], text(f"parts.{name}"), colour, at=position)
    readout = text(
        "parts.readout",
        w=settings.w,
        risk=risks[-1],
        **{name: format_number(round(values[-1], 6), 3) for name, values in parts.items()},
    )
    return Scene([by_outcome, by_moment], readout)


SLICES = View(
    "slices",
    CurveSettings,
    build_slices,
    code="risk = riskcore.coordinate_risk(np.linspace(0, 6, 151), penalty)",
)
SURFACE = View(
    "surface",
    SurfaceSettings,
    build_surface,
    is_pinnable=False,
    code="""
        grid = np.linspace(0, 6, 49)
        risk = riskcore.coordinate_risk(grid, grid[:, None])
    """,
)
PARTS = View(
    "parts",
    CurveSettings,
    build_parts,
    code="""
        signals = np.linspace(0, 6, 151)
        # Despite their names, these are not the estimator's bias and variance.
        loss_when_dropped = riskcore.coordinate_bias(signals, penalty)
        loss_when_kept = riskcore.coordinate_variance(signals, penalty)
    """,
)
