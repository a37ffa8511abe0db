"""Risk in the star design, against its signal μ and against p. riskcore calls μ `delta`."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

import riskcore
from riskcore.simulation import Estimate, Result
from riskcore.simulation.correlated import largest_mean
from riskcore.simulation.star import StarSelection, delta_grid, star_columns, star_risk
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.shared.inflation import get_inflation
from risklab.model import params
from risklab.model.controls import Choice, Number, mark_advanced
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

# The penalties of the orthogonal theory, of the quoted bound and of the proven bound.
PENALTY_RULES: dict[str, Callable[[float], float]] = {
    "two_log": lambda p: 2 * math.log(p),
    "log_log": lambda p: 2 * math.log(p) + 2 * math.log(math.log(p)),
    "four_log": lambda p: 4 * math.log(p),
}
RULE = Choice("rule", tuple(PENALTY_RULES), default="two_log")
STARS = Number("stars", 1, 100, default=1)
GROWTH_DECOY_COUNTS = tuple(10**power for power in range(13))
SIZES = np.geomspace(3, 2e14, 120)
ORTHOGONAL_INFLATIONS = {
    name: riskcore.risk_inflation(SIZES, [rule(p) for p in SIZES])
    for name, rule in PENALTY_RULES.items()
}


class StarSettings(Settings):
    q = Number("q", 1, 10**12, default=99)
    rule = RULE
    stars = STARS
    seed = params.SEED
    replicates = mark_advanced(replace(params.REPLICATES, default=2000))


class GrowthSettings(Settings):
    rule = RULE
    stars = replace(STARS, default=10)
    seed = params.SEED


def _make_study(settings: StarSettings | GrowthSettings, q: int, replicates: int) -> StarSelection:
    penalty, signals = (
        PENALTY_RULES[settings.rule](star_columns(q, settings.stars)),
        delta_grid(q, 61),
    )
    return StarSelection(
        q=q, penalties=(penalty,), deltas=signals, replicates=replicates, seed=settings.seed
    )


def estimate_worst_ratio(result: Result, star_count: int) -> Estimate:
    """Estimate R/(|η|σ²) at the worst simulated μ, for each penalty."""
    loss, error = largest_mean(result.draws["loss"])
    support_size = 1 + star_count
    return Estimate((1 + star_count * loss) / support_size, star_count * error / support_size)


def list_star_studies(settings: StarSettings) -> list[StarSelection]:
    return [_make_study(settings, settings.q, settings.replicates)]


def build_star(settings: StarSettings, text: Text, result: Result | None) -> Scene:
    (study,) = list_star_studies(settings)
    p, support_size = star_columns(settings.q, settings.stars), settings.stars + 1
    (penalty,), signals = study.penalties, study.deltas
    orthogonal = get_inflation(p, penalty)
    # An empirical formula for the peak keeps the axis fixed while results arrive.
    log_q = math.log(settings.q + 2)
    expected_peak = log_q * min((2.6 + log_q / 3) * settings.stars / support_size, 7.5)
    top = round_up(1.15 * max(expected_peak, 0.7 * penalty + 1.5, orthogonal))
    x = Axis(text("axis.mu"), 0, signals[-1])
    chart = Chart(text, "star", x, Axis(text("axis.ratio"), 0, top))
    chart.add_hline(orthogonal, text("risk.orthogonal_worst"), palette.BLUE, "exact").given = True
    quoted = float(riskcore.quoted_risk_bound(support_size, p, penalty)) / support_size
    label = text("star.quoted", value=format_number(quoted, 3))
    chart.add_hline(quoted, label, kind="invalid", at=0.0)
    if result is None:
        return Scene([chart], text("stage.waiting"))

    ratios, errors = np.array(star_risk(result.draws["loss"][:, 0], settings.stars)) / support_size
    peak = int(ratios.argmax())
    label, at = text("choice.design.star"), x.to_fraction(signals[peak])
    chart.add_points(signals, ratios, label, palette.RED, error=errors, size=6, joined=True, at=at)
    readout = text(
        "star.readout",
        p=p,
        penalty=format_number(penalty, 3),
        mu=format_number(signals[peak], 3),
        ratio=format_number(ratios[peak], 3),
        error=format_number(errors[peak], 1),
        orthogonal=format_number(orthogonal, 3),
    )
    is_refuted = ratios[peak] - 4 * errors[peak] > quoted
    return Scene([chart], readout, [text("notice.refuted")] if is_refuted else [])


def list_growth_studies(settings: GrowthSettings) -> list[StarSelection]:
    return [_make_study(settings, q, 400) for q in GROWTH_DECOY_COUNTS]


def build_growth(settings: GrowthSettings, text: Text, *results: Result | None) -> Scene:
    x = Axis(text("axis.p"), 2, SIZES[-1], log=True)
    chart = Chart(text, "growth", x, Axis(text("axis.ratio"), 0, 250))
    curve, label = ORTHOGONAL_INFLATIONS[settings.rule], text("risk.orthogonal_worst")
    chart.add_line(SIZES, curve, label, palette.BLUE, at=0.97, side="below", given=True)
    curve = 4 * np.log(SIZES)
    chart.add_line(SIZES, curve, "4 log p", palette.INK, "approximation", at=0.97, given=True)
    points = [
        (star_columns(q, settings.stars), *np.ravel(estimate_worst_ratio(result, settings.stars)))
        for q, result in zip(GROWTH_DECOY_COUNTS, results, strict=True)
        if result
    ]
    if not points:
        return Scene([chart], text("stage.waiting"))
    sizes, ratios, errors = np.transpose(points)
    chart.add_points(sizes, ratios, text("growth.stars"), palette.RED, error=errors, joined=True)
    p, ratio, error = points[-1]
    readout = text(
        "growth.readout",
        p=format_number(p, 2),
        ratio=format_number(ratio, 3),
        error=format_number(error, 1),
        multiple=format_number(ratio / math.log(p), 2),
        orthogonal=format_number(get_inflation(p, PENALTY_RULES[settings.rule](p)), 3),
    )
    return Scene([chart], readout)


STAR = View(
    "star",
    StarSettings,
    build_star,
    list_studies=list_star_studies,
    code="""
        from riskcore.simulation.star import StarSelection, delta_grid, star_columns, star_risk

        log_p = np.log(float(star_columns(q, stars)))
        extra = {"two_log": 0, "log_log": 2 * np.log(log_p), "four_log": 2 * log_p}[rule]
        study = StarSelection(  # deltas holds the values of μ
            q=q, penalties=(2 * log_p + extra,), deltas=delta_grid(q, 61),
            replicates=replicates, seed=seed,
        )
        ratio, error = np.array(star_risk(study.run().draws["loss"], stars)) / (stars + 1)
    """,
)
GROWTH = View(
    "growth",
    GrowthSettings,
    build_growth,
    list_studies=list_growth_studies,
    code="""
        from riskcore.simulation.correlated import largest_mean
        from riskcore.simulation.star import StarSelection, delta_grid, star_columns

        q = 10**12  # the last point
        log_p = np.log(float(star_columns(q, stars)))
        extra = {"two_log": 0, "log_log": 2 * np.log(log_p), "four_log": 2 * log_p}[rule]
        study = StarSelection(
            q=q, penalties=(2 * log_p + extra,), deltas=delta_grid(q, 61), replicates=400, seed=seed
        )
        ratio, error = largest_mean((1 + stars * study.run().draws["loss"]) / (1 + stars))
    """,
)
