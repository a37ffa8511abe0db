"""The link: a page's only state, and a stored format.

Its query holds `view`, each setting by its key, `pin.<key>` and `guess`. A setting is a value or
the name of a preset. The browser adds `lang`, `projector`, `embed` and `step`, which change no
number.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from risklab.model.controls import (
    Choice,
    Control,
    Number,
    Preset,
    Switch,
    Value,
    format_link_value,
    get_presets,
)
from risklab.model.lesson import Lesson, View
from risklab.model.settings import ChosenValues, Settings
from risklab.text import LANGUAGES

GUESS = Switch("guess")
PROJECTOR = Switch("projector")
LANGUAGE = Choice("lang", tuple(LANGUAGES), default="en")
PIN_PREFIX = "pin."

type Query = dict[str, str]


@dataclass(frozen=True)
class Link:
    """A parsed link. `rejected` holds each unusable value with its control."""

    lesson: Lesson
    view: View[Any]
    chosen: ChosenValues
    pinned: Mapping[str, Value]
    is_guessing: bool = False
    rejected: tuple[tuple[Control[Any], str], ...] = ()

    @cached_property
    def settings(self) -> Settings:
        settings: Settings = self.view.settings_type.resolve(self.chosen)
        return settings

    @cached_property
    def active_presets(self) -> dict[str, Preset]:
        """The preset that each setting follows. A float that equals a preset follows it."""
        active = {}
        for key, control in self.view.controls.items():
            chosen: Any = self.chosen.get(key, control.get_default())
            if isinstance(chosen, Preset):
                active[key] = chosen
                continue
            if isinstance(control, Number) and control.is_integer:
                continue  # an integer may equal a preset by coincidence, such as during a drag
            for preset in get_presets(control):
                if math.isclose(preset.compute_value(self.settings), chosen, rel_tol=1e-12):
                    active.setdefault(key, preset)
        return active

    def _format_modes(self) -> Query:
        pins = {PIN_PREFIX + key: format_link_value(value) for key, value in self.pinned.items()}
        return pins | ({GUESS.key: "true"} if self.is_guessing else {})

    def format_query(self, *, with_defaults: bool = False) -> Query:
        """Format the canonical query, in which every setting is a value."""
        is_first_view = self.view is self.lesson.views[0]
        query = {} if is_first_view and not with_defaults else {"view": self.view.name}
        values = self.settings.to_dict()
        changed = {
            key: value
            for key, value in self.chosen.items()
            if self.active_presets.get(key, value) != self.view.controls[key].get_default()
        }
        # A default is written too if a constraint would move it when the link is reopened.
        is_ambiguous = not with_defaults and len(changed) < len(self.chosen)
        reopened = self.view.settings_type.resolve(changed).to_dict() if is_ambiguous else values
        for key, value in values.items():
            if with_defaults or key in changed or (key in self.chosen and reopened[key] != value):
                query[key] = format_link_value(value)
        return query | self._format_modes()

    def format_choices(self) -> Query:
        """Format the query from which the next change starts. It names the presets followed."""
        choices = {
            key: preset.name if (preset := self.active_presets.get(key)) else format_link_value(v)
            for key, v in self.chosen.items()
            if not isinstance(v, Preset)
        }
        presets = {key: v.name for key, v in self.chosen.items() if isinstance(v, Preset)}
        return choices | presets | self._format_modes()


def parse_link(lesson: Lesson, query: Mapping[str, str]) -> Link:
    """Parse a query. Invalid values are reported, and keys that the view lacks are ignored."""
    rejected: list[tuple[Control[Any], str]] = []

    def parse_value(control: Control[Any], key: str) -> Any:
        raw = query.get(key)
        if raw is None:
            return None
        value = control.parse(raw)
        if value is None and key == control.key:
            value = next((preset for preset in get_presets(control) if preset.name == raw), None)
        if value is None:
            rejected.append((control, raw))
        return value

    view_names = tuple(view.name for view in lesson.views)
    view = lesson.get_view(parse_value(Choice("view", view_names, view_names[0]), "view"))
    assert view is not None
    chosen, pinned = (
        {
            key: value
            for key, control in view.controls.items()
            if (value := parse_value(control, prefix + key)) is not None
        }
        for prefix in ("", PIN_PREFIX)
    )
    is_guessing, *_ = (parse_value(mode, mode.key) for mode in (GUESS, PROJECTOR, LANGUAGE))
    return Link(lesson, view, chosen, pinned, bool(is_guessing), tuple(rejected))
