"""The lower bound that one sparse prior gives, and the Bayes rules for that prior."""

from dataclasses import replace
from functools import lru_cache
from typing import ClassVar, cast

import numpy as np

import riskcore
from riskcore.lower_bound import EstimatorClass
from riskcore.threshold_rules import RuleName
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.shared.inflation import get_best_point
from risklab.model import params
from risklab.model.controls import Choice, Number, Preset, mark_advanced
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

COLOURS = {"selection": palette.GREEN, "all": palette.PURPLE}
RULE_COLOURS = {"hard": palette.HARD, "soft": palette.SOFT}


@lru_cache(maxsize=1024)
def _get_best_prior(p: int, estimators: EstimatorClass) -> tuple[float, float]:
    epsilon, w = riskcore.find_least_favourable_prior(p, estimators)
    return float(epsilon), float(w)


@lru_cache(maxsize=1024)
def get_lower_bound(p: int, estimators: EstimatorClass) -> float:
    return float(riskcore.compute_inflation_lower_bound(p, estimators))


def _make_best_preset(index: int) -> Preset:
    return Preset("best", lambda settings: _get_best_prior(settings.p, settings.estimators)[index])


EPSILON = Number("epsilon", 1e-6, 0.5, default=0.1, presets=(_make_best_preset(0),))
W = Number("w", 0.5, 6.0, default=3.5, step=0.02, presets=(_make_best_preset(1),))
EPSILONS, SIGNALS = EPSILON.make_grid(58), W.make_grid(56)
STATISTICS = np.linspace(0, 9, 361)


class PriorSettings(Settings):
    epsilon = EPSILON
    w = W


class GameSettings(PriorSettings):
    p = params.P
    estimators = Choice("estimators", ("selection", "all"), default="selection")


class RuleSettings(PriorSettings):
    """A prior, and a threshold rule to compare with the Bayes rule in the class `estimators`."""

    estimators: ClassVar[EstimatorClass] = "selection"
    rule = Choice("rule", ("hard", "soft"), default="hard")
    penalty = replace(params.PENALTY, default=params.RIC, presets=(params.RIC, params.BEST))
    p = mark_advanced(params.P)


class ShrinkageSettings(RuleSettings):
    estimators = "all"


def build_game(settings: GameSettings, text: Text) -> Scene:
    p, epsilon, w = settings.p, settings.epsilon, settings.w
    estimators = cast(EstimatorClass, settings.estimators)
    # One call covers both curves and the marker: most of its cost is independent of its size.
    epsilons = np.r_[EPSILONS, np.full(len(SIGNALS) + 1, epsilon)]
    signals = np.r_[np.full(len(EPSILONS), w), SIGNALS, w]
    bounds = riskcore.compute_prior_inflation_bound(p, epsilons, signals, estimators)
    by_epsilon, by_w, (bound,) = np.split(bounds, [len(EPSILONS), -1])
    least, colour = get_best_point(p)[1], COLOURS[estimators]

    y = Axis(text("axis.bound"), 0, round_up(1.15 * least))
    epsilon_axis = Axis(text("param.epsilon"), EPSILON.low, EPSILON.high, log=True)
    charts = []
    for name, x, grid, curve, value in (
        ("game", epsilon_axis, EPSILONS, by_epsilon, epsilon),
        ("game_w", Axis(text("axis.w"), W.low, W.high), SIGNALS, by_w, w),
    ):
        title = text(f"{name}.title", w=w, epsilon=epsilon)
        chart = Chart(text, name, x, y, title)
        chart.add_hline(least, text("best_inflation"), palette.INK, "exact", at=0.0).given = True
        chart.add_line(
            grid, curve, text(f"choice.estimators.{estimators}"), colour, "bound", at=None
        )
        chart.add_marker(value, bound, format_number(bound), colour, "bound", side="below")
        charts.append(chart)
    readout = text(f"game.{estimators}", bound=bound, count=format_number((p - 1) * epsilon, 3))
    readout += " " + text("game.best", bound=get_lower_bound(p, estimators), least=least)
    return Scene(charts, readout)


def _apply_rule(settings: RuleSettings) -> FloatArray:
    threshold = np.sqrt(settings.penalty)
    shift = threshold if settings.rule == "soft" else 0
    return np.where(threshold < STATISTICS, STATISTICS - shift, 0)


def _compare_with_bayes_rule(settings: RuleSettings, text: Text) -> tuple[str, list[ProofStep]]:
    """Return the readout, and the three numerical steps that both proofs share."""
    p, epsilon, w, threshold = settings.p, settings.epsilon, settings.w, np.sqrt(settings.penalty)
    rule = cast(RuleName, settings.rule)
    risk = float(riskcore.compute_threshold_risk([0, w], threshold, rule) @ [1 - epsilon, epsilon])
    inflation = float(riskcore.compute_threshold_risk_inflation(p, threshold, rule))
    bayes_risk = float(riskcore.compute_bayes_risk(epsilon, w, settings.estimators))
    oracle_risk = 1 + (p - 1) * epsilon
    steps = [
        ProofStep(1 + (p - 1) * risk, "≤", inflation * oracle_risk),
        ProofStep(risk, "≥", bayes_risk),
        ProofStep(inflation, "≥", (1 + (p - 1) * bayes_risk) / oracle_risk),
    ]
    return text(f"readout.{settings.estimators}", risk=risk, bayes_risk=bayes_risk), steps


def build_selection(settings: RuleSettings, text: Text) -> Scene:
    epsilon, w = settings.epsilon, settings.w
    signals = np.array([[0], [w], [-w]])
    densities = np.exp(-((STATISTICS - signals) ** 2) / 2) / np.sqrt(2 * np.pi)
    densities *= [[1 - epsilon], [epsilon / 2], [epsilon / 2]]
    dropped, kept, current = (
        (densities * (estimate - signals) ** 2).sum(axis=0)
        for estimate in (0, STATISTICS, _apply_rule(settings))
    )
    y = Axis(text("selection.axis"), 0, 2 ** np.ceil(np.log2(1.3 * dropped.max())))
    chart = Chart(text, "selection", Axis(text("axis.statistic"), 0, STATISTICS[-1]), y)
    with chart.highlight_at(3, 4):
        at = chart.x.to_fraction(w + 1)
        chart.add_line(
            STATISTICS, dropped, text("selection.dropped"), palette.ORANGE, at=at, weight=0.6
        )
        chart.add_line(
            STATISTICS, kept, text("selection.kept"), palette.PURPLE, at=0.12, weight=0.6
        )
    with chart.highlight_at(4, 5):
        chart.add_band(STATISTICS, 0, np.minimum(dropped, kept), COLOURS["selection"])
    with chart.highlight_at(1, 2, 4):
        label, colour = text(f"choice.rule.{settings.rule}"), RULE_COLOURS[settings.rule]
        chart.add_line(STATISTICS, current, label, colour, at=chart.x.to_fraction(w + 1.5))
    chart.add_vline(np.sqrt(settings.penalty), "t", at=0.85)
    readout, (average, coordinate, conclusion) = _compare_with_bayes_rule(settings, text)
    notices = [text("selection.not_selection")] if settings.rule == "soft" else []
    return Scene([chart], readout, notices, [average, None, None, coordinate, conclusion])


def build_shrinkage(settings: ShrinkageSettings, text: Text) -> Scene:
    x, y = (Axis(text(f"axis.{key}"), 0, STATISTICS[-1]) for key in ("statistic", "estimate"))
    chart = Chart(text, "shrinkage", x, y)
    means = riskcore.compute_posterior_mean(STATISTICS, settings.epsilon, settings.w)
    selected = np.where(2 * means > STATISTICS, STATISTICS, 0)
    at = x.to_fraction(1.7 * settings.w)
    chart.add_line(
        STATISTICS, selected, text("shrinkage.selection"), COLOURS["selection"], at=at, weight=0.5
    )
    with chart.highlight_at(1, 3, 4):
        label, colour = text(f"choice.rule.{settings.rule}"), RULE_COLOURS[settings.rule]
        chart.add_line(STATISTICS, _apply_rule(settings), label, colour, given=True)
    with chart.highlight_at(3, 4):
        label = text("shrinkage.mean")
        chart.add_line(STATISTICS, means, label, COLOURS["all"], at=0.97, side="below")
    readout, (average, coordinate, conclusion) = _compare_with_bayes_rule(settings, text)
    return Scene([chart], readout, proof_steps=[average, None, coordinate, conclusion])


GAME = View(
    "game",
    GameSettings,
    build_game,
    code="""
        best_epsilon, best_w = riskcore.find_least_favourable_prior(p, estimators)
        bound = riskcore.compute_prior_inflation_bound(p, epsilon, w, estimators)
    """,
)
SELECTION = View(
    "selection",
    RuleSettings,
    build_selection,
    code="""
        bayes_risk = riskcore.compute_bayes_risk(epsilon, w, "selection")
        x = np.linspace(0, 9, 361)
        densities = np.exp(-((x - [[w], [-w]]) ** 2) / 2) / np.sqrt(2 * np.pi)
        dropped = w**2 * epsilon / 2 * densities.sum(axis=0)
    """,
)
SHRINKAGE = View(
    "shrinkage",
    ShrinkageSettings,
    build_shrinkage,
    code="""
        bayes_risk = riskcore.compute_bayes_risk(epsilon, w, "all")
        posterior_mean = riskcore.compute_posterior_mean(np.linspace(0, 9, 361), epsilon, w)
    """,
)
