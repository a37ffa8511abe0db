"""What do the criteria pick on your data? Unlike the other lessons, this one needs an analysis."""

import math
from dataclasses import replace
from functools import partial

from risklab.data import Analysis
from risklab.lessons.your_data.lasso import build_lasso
from risklab.lessons.your_data.subsets import (
    PenaltySettings,
    build_criteria,
    build_map,
    build_sizes,
    get_plug_in_penalties,
)
from risklab.model.controls import Preset
from risklab.model.lesson import Lesson, View
from risklab.model.settings import Settings

PAGE = "your_data"
_VIEWS = (
    ("criteria", Settings, build_criteria, 'coefficients = result.criteria["ric"].coefficients'),
    ("sizes", PenaltySettings, build_sizes, "sse = result.sizes.sse"),
    ("map", PenaltySettings, build_map, "ranges = result.sizes.penalty_ranges(result.sigma)"),
    ("lasso", Settings, build_lasso, "path = result.lasso.coefficients"),
)
VIEW_NAMES = tuple(name for name, *_ in _VIEWS)


def _make_constant_preset(name: str, value: float) -> Preset:
    return Preset(name, lambda settings: value)


def _bind_presets(analysis: Analysis) -> type[PenaltySettings]:
    penalties = get_plug_in_penalties(analysis)
    presets = tuple(_make_constant_preset(*item) for item in penalties.items())
    # A large original p puts RIC beyond the slider, and a preset must not be clipped.
    high = max(PenaltySettings.penalty.high, math.floor(penalties["ric"]) + 1.0)

    class BoundSettings(PenaltySettings):
        penalty = replace(PenaltySettings.penalty, high=high, default=presets[-1], presets=presets)

    return BoundSettings


def make_lesson(analysis: Analysis | None = None, code: str = "") -> Lesson:
    """Bind the views to an analysis.

    Parameters
    ----------
    analysis : Analysis, optional
        Without it, the lesson describes the tabs and controls but cannot build a scene.
    code : str
        Python that assigns the analysis to `result`.
    """
    bound_types: dict[type[Settings], type[Settings]]
    bound_types = {PenaltySettings: _bind_presets(analysis)} if analysis else {}
    views = (
        View(
            name,
            bound_types.get(settings_type, settings_type),
            partial(build, analysis),  # type: ignore[arg-type]
            f"{code}\n{last_line}",
            is_pinnable=False,
        )
        for name, settings_type, build, last_line in _VIEWS
    )
    return Lesson(PAGE, tuple(views))
