"""Pitfalls about risk inflation with orthogonal columns and σ known."""

from dataclasses import replace

import numpy as np

import riskcore
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.pitfalls.claims import TRUE_COLOUR, add_false_line
from risklab.lessons.shared.inflation import compute_orthogonal_risk, get_best_point, get_inflation
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

SIGNAL_COUNT = 5
PENALTIES = np.linspace(0, 15, 151)
COLUMN_COUNTS = np.arange(2, 21)
LARGE_PENALTY = Number("penalty", 1.0, 10_000.0, default=params.RIC, presets=(params.RIC,))
LARGE_PENALTIES = LARGE_PENALTY.make_grid(121)
WORST_RATIOS = riskcore.worst_risk(LARGE_PENALTIES) / LARGE_PENALTIES


class SseSettings(Settings):
    penalty = replace(
        params.PENALTY, high=15.0, default=params.RIC, presets=(params.AIC, params.RIC)
    )
    p = replace(params.P, low=SIGNAL_COUNT + 1, high=500)
    w = replace(params.W, default=4.0)
    seed = params.SEED


def build_sse(settings: SseSettings, text: Text) -> Scene:
    p, penalty = settings.p, settings.penalty
    penalties = np.r_[PENALTIES, penalty]  # the last item is the slider's
    signals = np.where(np.arange(p - 1) < SIGNAL_COUNT, settings.w, 0.0)
    noise = np.random.default_rng(settings.seed).standard_normal(p - 1)
    # Dropping an orthogonal column adds its squared standardised statistic to the SSE.
    squares = np.sort((signals + noise) ** 2)
    excess = np.r_[0, squares.cumsum()][squares.searchsorted(penalties, side="right")]
    risks = compute_orthogonal_risk(p, SIGNAL_COUNT, settings.w, penalties)

    x_axis, top = Axis(text("axis.penalty"), 0, PENALTIES[-1]), round_up(max(p + 80, excess.max()))
    sse_chart = Chart(text, "sse_fit", x_axis, Axis(text("sse_fit.axis"), 0, top))
    sse_chart.add_line(PENALTIES, excess[:-1], "SSE", palette.ORANGE, "draw", at=0.8, given=True)
    sse_chart.add_marker(penalty, excess[-1], colour=palette.ORANGE, kind="draw").given = True
    y_axis = Axis(text("axis.risk"), 0, round_up(max(1.15 * p, 50)))
    risk_chart = Chart(text, "sse_risk", x_axis, y_axis)
    risk_chart.add_hline(p, text("criterion.ls"), at=0.6)
    risk_chart.add_line(PENALTIES, risks[:-1], text("sse_risk.curve"), TRUE_COLOUR, at=0.8)
    risk_chart.add_marker(penalty, risks[-1], colour=TRUE_COLOUR)
    readout = text(
        "sse.readout",
        penalty=penalty,
        excess=format_number(excess[-1], 3),
        risk=format_number(risks[-1], 3),
        p=p,
    )
    return Scene([sse_chart, risk_chart], readout)


class CriteriaSettings(Settings):
    p = replace(params.P, high=int(COLUMN_COUNTS[-1]), default=2, step=1)
    n = replace(params.N, low=int(COLUMN_COUNTS[-1]), high=10**6)


def build_criteria(settings: CriteriaSettings, text: Text) -> Scene:
    p, n = settings.p, settings.n
    ratios = {
        name: riskcore.risk_inflation(COLUMN_COUNTS, riskcore.criterion_penalty(name, n=n))
        / COLUMN_COUNTS
        for name in ("adjusted_r2", "aic", "bic")
    }
    x_axis = Axis(text("axis.p"), 1.5, COLUMN_COUNTS[-1] + 0.5)
    y_axis = Axis("RI / p", 0, round_up(1.1 * max(ratios["bic"][0], 1)))
    chart = Chart(text, "criteria", x_axis, y_axis)
    chart.add_hline(1, text("criterion.ls"))
    add_false_line(chart, COLUMN_COUNTS, ratios["adjusted_r2"], text("criteria.false"), at=0.5)
    for name, symbol in (("aic", "square"), ("bic", "circle")):
        chart.add_points(
            COLUMN_COUNTS,
            ratios[name],
            text(f"criteria.{name}"),
            palette.CRITERION[name],
            "exact",
            symbol=symbol,
            joined=True,
            side="below",
        )
    chart.add_vline(p, f"p = {p}")
    aic, bic = (p * ratios[name][p - COLUMN_COUNTS[0]] for name in ("aic", "bic"))
    readout = text("criteria.readout", p=p, n=n, aic=aic, bic=bic)
    return Scene([chart], f"{readout} {text('criteria.worse' if bic > p else 'criteria.better')}")


class LimitsSettings(Settings):
    p = params.HUGE_P
    penalty = LARGE_PENALTY


def build_limits(settings: LimitsSettings, text: Text) -> Scene:
    p, penalty = settings.p, settings.penalty
    ric, (best, least) = float(riskcore.criterion_penalty("ric", p)), get_best_point(p)
    x_axis = Axis(text("axis.penalty"), 0, round_up(1.5 * best + 1))
    y_axis = Axis(text("axis.inflation"), 0, round_up(2 * least))
    penalties = np.sort(np.r_[np.linspace(0, x_axis.high, 120), best])
    inflation = Chart(text, "limits_best", x_axis, y_axis)
    inflation.add_line(penalties, riskcore.risk_inflation(p, penalties), "RI", TRUE_COLOUR, at=1)
    inflation.add_marker(best, least, text("criterion.best"), side="below", symbol="diamond")
    inflation.add_marker(ric, get_inflation(p, ric), "2 log p", palette.CRITERION["ric"])

    x_axis = Axis(text("axis.penalty"), LARGE_PENALTY.low, LARGE_PENALTY.high, log=True)
    worst = Chart(text, "limits_worst", x_axis, Axis("M / Π", 0, 1.4))
    ratio = float(riskcore.worst_risk(penalty)) / penalty
    worst.add_hline(1, text("limit", value=1), palette.GREY, "approximation").given = True
    worst.add_line(LARGE_PENALTIES, WORST_RATIOS, "M / Π", palette.WORST, at=0.7, side="below")
    worst.add_marker(penalty, ratio, colour=palette.WORST)
    readout = text(
        "limits.readout",
        p=p,
        best=best,
        at_best=least,
        ric=ric,
        at_ric=get_inflation(p, ric),
        penalty=penalty,
        percent=format_number(100 * ratio, 3),
    )
    return Scene([inflation, worst], readout)


VIEWS = (
    View(
        "sse",
        SseSettings,
        build_sse,
        code="""
            signal_risk = riskcore.coordinate_risk(w, penalty)
            risk = 1 + 5 * signal_risk + (p - 6) * riskcore.null_risk(penalty)
        """,
    ),
    View(
        "criteria",
        CriteriaSettings,
        build_criteria,
        code="""
            bic = riskcore.criterion_penalty("bic", n=n)
            ratios = riskcore.risk_inflation(p, [2, bic]) / p
        """,
    ),
    View(
        "limits",
        LimitsSettings,
        build_limits,
        code="""
            penalties = [riskcore.optimal_penalty(p), 2 * np.log(p)]
            inflation = riskcore.risk_inflation(p, penalties)
        """,
    ),
)
