"""A lesson's views and controls as plain data, from which the explorer's inputs are drawn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from risklab.model.controls import Choice, Control, Number, Seed
from risklab.model.lesson import Lesson
from risklab.rendering.course import find_proof
from risklab.text import Text


@dataclass(frozen=True)
class ControlDescription:
    """A slider has `stops`, or else a range and a step. Its `options` are its presets."""

    key: str
    kind: Literal["slider", "choice", "switch", "seed"]
    low: float = 0
    high: float = 0
    step: float | None = None
    stops: Sequence[float] = ()
    options: Sequence[str] = ()


@dataclass(frozen=True)
class ViewDescription:
    """A value carries over between controls with equal `control_ids`. `proof` is Markdown."""

    name: str
    controls: Sequence[ControlDescription]
    advanced_controls: Sequence[ControlDescription]
    control_ids: dict[str, int]
    is_pinnable: bool
    proof: str

    @property
    def step_count(self) -> int:
        return count_proof_steps(self.proof)


def count_proof_steps(proof: str) -> int:
    return len(re.findall(r"^\d+\. ", proof, re.MULTILINE))


def _describe_control(control: Control[Any]) -> ControlDescription:
    if isinstance(control, Seed):
        return ControlDescription(control.key, "seed", high=control.high)
    if isinstance(control, Number):
        stops = control.stops if control.step is None else ()
        presets = [preset.name for preset in control.presets]
        return ControlDescription(
            control.key, "slider", control.low, control.high, control.step, stops, presets
        )
    if isinstance(control, Choice):
        return ControlDescription(control.key, "choice", options=control.options)
    return ControlDescription(control.key, "switch")


def describe_views(lesson: Lesson, text: Text) -> list[ViewDescription]:
    ids: dict[tuple[str, Control[Any]], int] = {}
    descriptions = []
    for view in lesson.views:
        scope, controls = "" if lesson.shares_settings else view.name, view.controls.values()
        descriptions.append(
            ViewDescription(
                view.name,
                [_describe_control(control) for control in controls if not control.is_advanced],
                [_describe_control(control) for control in controls if control.is_advanced],
                {control.key: ids.setdefault((scope, control), len(ids)) for control in controls},
                view.is_pinnable,
                find_proof(text, view.name),
            )
        )
    return descriptions
