"""Chooses the settings at which a view's frames are precomputed."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from riskcore.simulation import Study
from risklab.model.controls import (
    Choice,
    Control,
    Number,
    Preset,
    Seed,
    Value,
    format_link_value,
    get_presets,
)
from risklab.model.lesson import View
from risklab.model.link import Link, Query
from risklab.model.params import CONTOUR
from risklab.model.settings import ChosenValues

# The first live control gets this many values for each value of another.
_FIRST_AXIS_WEIGHT = 6
_SEED_COUNTS = (2, 3, 4, 6, 8, 12, 20)
_LOG_MANTISSAS = (
    (10,),
    (10, 30),
    (10, 20, 50),
    (10, 15, 20, 30, 50, 70),
    (10, 12, 15, 20, 24, 30, 40, 50, 60, 80),
    (10, 12, 14, 16, 18, 20, 24, 28, 32, 36, 40, 50, 60, 70, 80, 90),
)


@dataclass(frozen=True)
class Grid:
    """Every combination of the values on `axes`, with the other settings at `fixed`.

    Values are written as in a link, so one may name a preset, which then follows the other axes.
    """

    fixed: Query
    axes: dict[str, tuple[str, ...]]

    def count_points(self, keys: Iterable[str] | None = None) -> int:
        """Count the combinations of the axes in `keys`, by default of all axes."""
        return math.prod(len(self.axes[key]) for key in (self.axes if keys is None else keys))

    def list_queries(self) -> Iterator[Query]:
        for values in itertools.product(*self.axes.values()):
            yield self.fixed | dict(zip(self.axes, values, strict=True))

    def extend_axis(self, key: str, values: Iterable[str]) -> Grid:
        extended = tuple(dict.fromkeys([*self.axes.get(key, ()), *values]))
        return replace(self, axes=self.axes | {key: extended})


def format_default(control: Control[Any]) -> str:
    default = control.get_default()
    return default.name if isinstance(default, Preset) else format_link_value(default)


def list_study_keys(view: View[Any], keys: Iterable[str]) -> list[str]:
    """Return those of `keys` whose value changes the view's studies."""

    def list_studies(chosen: ChosenValues) -> list[Study]:
        return list(view.list_studies(view.settings_type.resolve(chosen)))

    return [
        key
        for key in keys
        if any(
            list_studies({key: end}) != list_studies({})
            for end in view.controls[key].list_extremes()
        )
    ]


def list_live_keys(view: View[Any]) -> Sequence[str]:
    """Return `exported_keys`, or else the first two main sliders or choices.

    Of two sliders that both need new studies, only the first is live, so that its steps are fine.
    """
    controls = view.controls
    candidates = [
        key
        for key, control in controls.items()
        if isinstance(control, Number | Choice) and not control.is_advanced
    ]
    keys = sorted(candidates, key=lambda key: isinstance(controls[key], Seed))[:2]
    costly_keys = [key for key in list_study_keys(view, keys) if isinstance(controls[key], Number)]
    return view.exported_keys or (keys[:1] if len(costly_keys) == 2 else keys) or list(controls)[:1]


def _list_linear_levels(control: Number[Any], step: float) -> Iterator[list[float]]:
    strides = {round(m * 10.0**k, 10) for k in range(-6, 10) for m in (1, 2, 2.5, 5)} | {step}
    for stride in sorted(strides, reverse=True):
        if stride >= step and math.isclose(stride / step, round(stride / step)):
            count = math.floor((control.high - control.low) / stride)
            start = math.ceil(control.low / stride) * stride
            if not math.isclose(offset := (start - control.low) / step, round(offset)):
                start = control.low  # multiples of the stride are not positions of this slider
            yield [round(start + index * stride, 10) for index in range(count + 1)]


def _list_log_levels(control: Number[Any]) -> Iterator[Sequence[float]]:
    powers = range(math.floor(math.log10(control.low)) - 1, math.ceil(math.log10(control.high)))
    yield [float(f"10e{k}") for k in powers if k % 2]
    for mantissas in _LOG_MANTISSAS:
        yield [float(f"{m}e{k}") for k in powers for m in mantissas]
    yield control.stops


def list_levels(control: Control[Any]) -> Iterator[list[str]]:
    """Yield ever finer sets of round values. Each has both ends, the default and the presets.

    >>> [len(level) for level in list_levels(Number("j", 0, 10, default=3, step=1))][-4:]
    [3, 4, 7, 11]
    """
    levels: Iterable[Sequence[Value]] = [()]
    ends = control.list_extremes()
    if isinstance(control, Seed):
        first_seed = int(format_default(control))
        ends, levels = (), [range(first_seed, first_seed + count) for count in _SEED_COUNTS]
    elif isinstance(control, Number):
        step = control.step
        finer = _list_linear_levels(control, step) if step else _list_log_levels(control)
        levels = itertools.chain(levels, finer)
    names = [format_default(control), *(preset.name for preset in get_presets(control))]
    for level in levels:
        parsed = (control.parse(value) for value in (*ends, *level))
        values = [format_link_value(value) for value in parsed if value is not None]
        yield list(dict.fromkeys([*names, *values]))


def _list_choices(link: Link) -> Query:
    """Return the settings of `link` that differ from the defaults, with presets by name."""
    choices, controls = link.format_choices(), link.view.controls
    return {key: choices[key] for key in link.format_query() if key in controls}


def group_links(view: View[Any], links: Iterable[Link]) -> list[Grid]:
    """Return the smallest grids that contain the defaults and `links`, with the defaults' first."""
    live_keys = list_live_keys(view)
    default_grid = Grid(
        {}, {key: tuple(next(list_levels(view.controls[key]))) for key in live_keys}
    )
    grids = {frozenset[tuple[str, str]](): default_grid}
    for link in links:
        pinned = replace(link, chosen=link.pinned, pinned={})
        for choices in map(_list_choices, (link, pinned)):
            fixed = {
                key: value
                for key, value in choices.items()
                if key not in live_keys and key != CONTOUR.key
            }
            grid = grids.get(frozenset(fixed.items()), Grid(fixed, {}))
            for key in live_keys:
                value = choices.get(key) or format_default(view.controls[key])
                grid = grid.extend_axis(key, [value])
            grids[frozenset(fixed.items())] = grid
    if CONTOUR.key in view.controls:  # a browser without WebGL needs the contours
        return [grid.extend_axis(CONTOUR.key, ("false", "true")) for grid in grids.values()]
    return list(grids.values())


def refine_grid(
    view: View[Any], required: Grid, is_affordable: Callable[[Grid], bool], *, is_balanced: bool
) -> Grid:
    """Add values to the axes of `required` for as long as `is_affordable` allows.

    With `is_balanced` the axes grow together. Without, each grows as far as it can in turn.
    """
    grid, first_key = required, next(iter(required.axes), None)
    levels = {key: list_levels(view.controls[key]) for key in required.axes}

    def compute_resolution(key: str) -> float:
        return is_balanced * len(grid.axes[key]) / (_FIRST_AXIS_WEIGHT if key == first_key else 1)

    while levels:
        key = min(levels, key=compute_resolution)
        level = next(levels[key], None)
        axis = required.extend_axis(key, level or ()).axes[key]
        if level and is_affordable(candidate := replace(grid, axes=grid.axes | {key: axis})):
            grid = candidate
        else:
            del levels[key]
    return grid
