"""The kinds of setting. Each knows its range, and how to parse its value from a link."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, Self, cast, overload

import numpy as np

from riskcore.typing import FloatArray
from risklab.text import Text

type Value = float | int | str | bool


def format_link_value(value: Value) -> str:
    """Format a value for a link. Parsing the result gives the same value."""
    return str(value).lower().removesuffix(".0")


def _list_round_numbers(low: float, high: float) -> list[str]:
    """List 32 numbers a decade as literals, covering the range from `low` to `high`."""
    mantissas = [*range(10, 20), *range(20, 40, 2), *range(40, 100, 5)]
    powers = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)))
    return [f"{mantissa}e{power}" for power in powers for mantissa in mantissas]


@dataclass(frozen=True)
class Preset:
    """A value computed from the view's other settings, such as Π = 2 log p."""

    name: str
    compute_value: Callable[[Any], Any]


@dataclass(frozen=True)
class Control[T](ABC):
    """One setting. As an attribute of a `Settings` class, it reads as a value of type `T`.

    A value carries over to another view of the lesson only if that view has an equal control.
    """

    key: str
    _: KW_ONLY
    is_advanced: bool = field(default=False, compare=False)

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: object, owner: type) -> Self | T:
        return self  # a resolved value is in the instance's __dict__, which takes precedence

    @abstractmethod
    def get_default(self) -> T | Preset: ...

    @abstractmethod
    def parse(self, raw: object) -> T | None:
        """Return the value, or None if `raw` is not one of this control's values."""

    @abstractmethod
    def list_extremes(self) -> tuple[T, ...]:
        """Return both ends of a range, or every option."""

    @abstractmethod
    def describe_range(self, text: Text) -> str: ...

    def format_rejection(self, raw: object, text: Text) -> str:
        """Explain why `raw` was not used. It is quoted as code, so Markdown leaves it as text."""
        quoted = "".join(c if c.isprintable() and c != "`" else "?" for c in str(raw)[:40])
        return text("link.rejected", key=self.key, value=quoted, expected=self.describe_range(text))


@dataclass(frozen=True)
class Number[T: (int, float)](Control[T]):
    """A slider, on a log scale when `step` is None. Its values are integers when `low` is an int.

    With `snaps_to_step`, a value from a link is rounded to the nearest step. Use it when the view
    can compute only on that grid.
    """

    low: T
    high: T
    default: T | Preset
    step: float | None = None
    presets: tuple[Preset, ...] = ()
    snaps_to_step: bool = False

    @property
    def is_integer(self) -> bool:
        return isinstance(self.low, int)

    def get_default(self) -> T | Preset:
        return self.default

    def parse(self, raw: object) -> T | None:
        try:
            value = float(str(raw))
        except ValueError:
            return None
        if not self.low <= value <= self.high or (self.is_integer and not value.is_integer()):
            return None
        if self.snaps_to_step and self.step:
            value = round(self.low + round((value - self.low) / self.step) * self.step, 10)
        return cast(T, int(value) if self.is_integer else value + 0.0)  # −0 becomes 0

    def describe_range(self, text: Text) -> str:
        key = "link.integer" if self.is_integer else "link.number"
        return text(key, low=self.low, high=self.high)

    @cached_property
    def stops(self) -> tuple[T, ...]:
        """The positions of a log slider."""
        candidates = [self.low, self.high, *_list_round_numbers(self.low, self.high)]
        return tuple(sorted({v for raw in candidates if (v := self.parse(raw)) is not None}))

    def make_grid(self, point_count: int = 200) -> FloatArray:
        """Return points that are evenly spaced on this slider's scale, over its whole range."""
        return (np.linspace if self.step else np.geomspace)(self.low, self.high, point_count)

    def list_extremes(self) -> tuple[T, ...]:
        return self.low, self.high


@dataclass(frozen=True)
class Seed(Number[int]):
    """Shown as a button that draws new noise."""


@dataclass(frozen=True)
class Choice(Control[str]):
    options: tuple[str, ...]
    default: str

    def get_default(self) -> str:
        return self.default

    def parse(self, raw: object) -> str | None:
        return str(raw) if raw in self.options else None

    def describe_range(self, text: Text) -> str:
        return text("link.choice", options=", ".join(self.options))

    def list_extremes(self) -> tuple[str, ...]:
        return self.options


@dataclass(frozen=True)
class Switch(Control[bool]):
    default: bool = False

    def get_default(self) -> bool:
        return self.default

    def parse(self, raw: object) -> bool | None:
        return {"true": True, "1": True, "false": False, "0": False}.get(str(raw).lower())

    def describe_range(self, text: Text) -> str:
        return text("link.switch")

    def list_extremes(self) -> tuple[bool, ...]:
        return False, True


def mark_advanced[C: Control[Any]](control: C) -> C:
    """Return a copy of the control that is shown under "More settings"."""
    return replace(control, is_advanced=True)


def get_presets(control: Control[Any]) -> tuple[Preset, ...]:
    return control.presets if isinstance(control, Number) else ()
