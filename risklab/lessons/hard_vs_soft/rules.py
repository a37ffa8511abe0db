"""Five threshold rules: their shapes, their risks, and their best RI beside both lower bounds."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

import riskcore
from riskcore import THRESHOLD_RULES
from risklab.figures import Axis, Chart, Table, palette, round_up
from risklab.lessons.hard_vs_soft.exact import COLOURS, THRESHOLD
from risklab.model import params
from risklab.model.controls import Choice, Preset
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

RULE_COLOURS = COLOURS | {"garrote": palette.GREEN, "mcp": palette.PURPLE, "scad": palette.ORANGE}
SIGNALS = np.linspace(0, 12, 121)
_SHAPE_LABEL_POSITIONS = {"hard": 0.4, "soft": 0.85}
_LABEL_POSITIONS = {"hard": 0.4, "soft": 0.9, "garrote": 0.9, "mcp": 0.55, "scad": 0.55}


@lru_cache(maxsize=1024)
def _get_optima(p: int) -> dict[str, tuple[float, float]]:
    """Return each rule's best threshold and its RI."""
    thresholds = {rule: float(riskcore.find_optimal_threshold(p, rule)) for rule in THRESHOLD_RULES}
    return {
        rule: (threshold, float(riskcore.compute_threshold_risk_inflation(p, threshold, rule)))
        for rule, threshold in thresholds.items()
    }


@lru_cache(maxsize=1024)
def get_lower_bounds(p: int) -> tuple[float, float]:
    """Return the lower bounds on RI over selection rules and over all estimators."""
    selection = riskcore.compute_inflation_lower_bound(p, "selection")
    return float(selection), float(riskcore.compute_inflation_lower_bound(p, "all"))


class RulesSettings(Settings):
    threshold = replace(
        THRESHOLD,
        presets=(Preset("best", lambda settings: _get_optima(settings.p)[settings.rule][0]),),
    )
    p = params.P
    rule = Choice("rule", THRESHOLD_RULES, default="scad")


def _build_table(settings: RulesSettings, text: Text) -> Table:
    thresholds, inflations = zip(*_get_optima(settings.p).values(), strict=True)
    rule_names = [text(f"choice.rule.{rule}") for rule in THRESHOLD_RULES]
    header = [text("optima.rule"), *rule_names, text("optima.selection"), text("optima.all")]
    body = [
        [text("optima.threshold"), *thresholds, None, None],
        [text("optima.inflation"), *inflations, *get_lower_bounds(settings.p)],
    ]
    return Table("optima", text("optima.title", p=settings.p), header, body)


def build_rules(settings: RulesSettings, text: Text) -> Scene:
    threshold, end = settings.threshold, float(SIGNALS[-1])
    shapes = Chart(text, "shapes", Axis(text("rules.x"), 0, 8), Axis(text("rules.y"), -0.3, 8))
    shapes.add_line([0, 8], [0, 8], "", palette.FAINT, "guide", given=True)
    y_axis = Axis(text("risks.y"), 0, round_up(1.15 * (1 + threshold**2) + 0.5))
    risks = Chart(text, "rule_risks", Axis(text("axis.w"), 0, end), y_axis)
    x = np.r_[0, threshold, np.linspace(np.nextafter(threshold, 9), 8, 80)]
    for rule in THRESHOLD_RULES:
        label, colour = text(f"choice.rule.{rule}"), RULE_COLOURS[rule]
        is_chosen = rule == settings.rule
        weight = 1.3 if is_chosen else 0.5
        estimates = riskcore.apply_threshold_rule(x, threshold, rule)
        shapes.add_line(
            x,
            estimates,
            label,
            colour,
            at=_SHAPE_LABEL_POSITIONS.get(rule),
            weight=weight,
            given=True,
        )
        curve = riskcore.compute_threshold_risk(SIGNALS, threshold, rule)
        risks.add_line(SIGNALS, curve, label, colour, at=_LABEL_POSITIONS[rule], weight=weight)
        if is_chosen:
            inflation = riskcore.compute_threshold_risk_inflation(settings.p, threshold, rule)
            readout = text(
                "others.readout",
                rule=label,
                threshold=format_number(threshold, 3),
                null=format_number(curve[0], 3),
                inflation=format_number(inflation, 4),
            )
    return Scene([shapes, risks, _build_table(settings, text)], readout)


OTHERS = View(
    "others",
    RulesSettings,
    build_rules,
    code="""
        best = riskcore.find_optimal_threshold(p, rule)  # rule may be a function of (y, threshold)
        inflation = riskcore.compute_threshold_risk_inflation(p, best, rule)
        lower_bound = riskcore.compute_inflation_lower_bound(p, estimators="all")
        risk = riskcore.compute_threshold_risk(np.linspace(0, 12, 121), threshold, rule)
    """,
    exported_keys=("threshold", "rule"),
)
