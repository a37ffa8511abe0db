"""The views and settings that the page benchmarks visit."""

from typing import Any

from risklab.lessons import load_lessons
from risklab.model.controls import Number
from risklab.model.lesson import View


def list_sliders(view: View[Any]) -> list[Number[Any]]:
    controls = view.controls.values()
    return [c for c in controls if type(c) is Number and not c.is_advanced]


def has_studies(view: View[Any]) -> bool:
    return bool(view.list_studies(view.settings_type.resolve({})))


def list_views(*, simulated: bool) -> list[tuple[str, View[Any]]]:
    """List the page and the view of each exact, or each simulated, view that has a slider."""
    return [
        (lesson.name, view)
        for lesson in load_lessons()
        for view in lesson.views
        if list_sliders(view) and has_studies(view) == simulated
    ]


def get_slider_value(slider: Number[Any], fraction: float) -> float:
    """Return the value at `fraction` of the slider's track."""
    if slider.step is None:
        return slider.stops[round(fraction * (len(slider.stops) - 1))]
    step_count = round(fraction * (slider.high - slider.low) / slider.step)
    return min(round(slider.low + step_count * slider.step, 10), slider.high)
