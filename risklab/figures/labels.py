"""Labels written on the figure itself: next to what they name, and clear of everything else.

Positions are fractions of the axes. Each label takes the first position whose box is empty.
"""

import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from riskcore.typing import FloatArray
from risklab.figures.axis import Axis, Spec
from risklab.figures.block import strip_tags
from risklab.figures.masks import GRID_SIZE, Raster, mask_box

Side = Literal["above", "below"]
Lean = Literal["left", "center", "right"]

# A line of text and a letter, as fractions of a typical plot area.
_LINE_HEIGHT, _LETTER_WIDTH, _PHONE_LETTER_WIDTH = 0.075, 0.0135, 0.021
_GAP = 0.012
_SLIDE_OFFSETS = (0.06, -0.06, 0.12, -0.12, 0.2, -0.2, 0.3, -0.3, 0.45, -0.45, 0.6, -0.6)
_LEFT_SHARE = {"left": 1, "center": 0.5, "right": 0}
_SIDEWAYS_GAP = {"left": -_GAP, "center": 0, "right": _GAP}
_BOTTOM_OFFSET = {"above": _GAP, "on": -_LINE_HEIGHT / 2, "below": -2 * _GAP - _LINE_HEIGHT}
# In units of one cell of a curve under the text.
_LABEL_OVERLAP_COST, _OUTSIDE_COST = 10, 1000


@dataclass(frozen=True)
class Label:
    """Text at a point. `lean` is the direction in which it runs from there.

    With `can_slide`, it may move along its series to find an empty position.
    """

    text: str
    x: float
    y: float
    colour: str
    side: Side = "above"
    lean: Lean | None = None
    can_slide: bool = False


class Shape(NamedTuple):
    """A series as the labels see it. `is_obstacle` is False for shading, which text may cover."""

    x: FloatArray
    y: FloatArray
    is_joined: bool
    is_obstacle: bool
    label: Label | None


class _Position(NamedTuple):
    x: float
    y: float
    side: Side | Literal["on"]
    lean: Lean


@lru_cache(maxsize=1024)
def _count_letters(text: str) -> float:
    return sum(1.8 if unicodedata.east_asian_width(c) == "W" else 1 for c in strip_tags(text))


def _list_anchors(label: Label, get_mask: Callable[[], int]) -> Iterator[tuple[float, float]]:
    """Yield the label's own point, then points of its series at growing distances."""
    x, y, last = min(max(label.x, 0), 1), min(max(label.y, 0), 1), GRID_SIZE - 1
    yield x, y
    if not label.can_slide or not (mask := get_mask()):
        return
    is_vertical = not mask & ~mask_box(round(x * last), round(x * last), 0, last)
    for offset in _SLIDE_OFFSETS:
        if is_vertical and 0 <= y + offset <= 1:
            yield x, y + offset
        elif not is_vertical and 0 <= (column := round((x + offset) * last)) <= last:
            rows = (mask >> column * GRID_SIZE) % (1 << GRID_SIZE)
            if rows:
                lowest, highest = (rows & -rows).bit_length() - 1, rows.bit_length() - 1
                yield column / last, (lowest + highest) / 2 / last


def _list_positions(label: Label, get_mask: Callable[[], int]) -> Iterator[_Position]:
    phone_width = min(_count_letters(label.text) * _PHONE_LETTER_WIDTH, 1)
    sides: tuple[Side, Side] = ("above", "below") if label.side == "above" else ("below", "above")
    preferred: tuple[Lean, ...] = (label.lean or "center", "center", "right", "left")
    anchors = []
    for x, y in _list_anchors(label, get_mask):
        # The text must fit the narrowest screen.
        fits = {
            "left": x >= phone_width,
            "center": phone_width / 2 <= x <= 1.02 - phone_width / 2,
            "right": x + phone_width <= 1.04,
        }
        leans = [lean for lean in dict.fromkeys(preferred) if fits[lean]]
        leans = leans or ["right" if x < 0.5 else "left"]
        anchors.append((x, y, leans[0]))
        for side in sides:
            yield from (_Position(x, y, side, lean) for lean in leans)
    x, y, lean = anchors[0]
    if label.can_slide:  # between close curves, only a label on its own curve is unambiguous
        yield from (_Position(x, y, "on", lean) for x, y, lean in anchors)
    else:
        for distance in (0.5, 1, 1.5):
            yield _Position(x, y + distance * _LINE_HEIGHT, "above", lean)
            yield _Position(x, y - distance * _LINE_HEIGHT, "below", lean)


def _choose_position(
    label: Label,
    get_mask: Callable[[], int],
    curves_mask: int,
    labels_mask: int,
    charts_per_row: int,
) -> tuple[_Position, int]:
    """Return the first position with an empty box, or else the cheapest, and that box's mask."""
    width, last = _count_letters(label.text) * _LETTER_WIDTH * charts_per_row, GRID_SIZE - 1
    candidates = []
    for position in _list_positions(label, get_mask):
        left = position.x - width * _LEFT_SHARE[position.lean] + _SIDEWAYS_GAP[position.lean]
        bottom = position.y + _BOTTOM_OFFSET[position.side]
        box = mask_box(
            math.ceil(left * last),
            int((left + width) * last),
            math.ceil(bottom * last),
            int((bottom + _LINE_HEIGHT) * last),
        )
        crossed = box & curves_mask
        if position.side == "on":
            crossed &= ~get_mask()
        cost = crossed.bit_count() + _LABEL_OVERLAP_COST * (box & labels_mask).bit_count()
        cost += _OUTSIDE_COST * (bottom < -_GAP or bottom + _LINE_HEIGHT > 1.02)
        if not cost:
            return position, box
        candidates.append((cost, position, box))
    return min(candidates, key=lambda candidate: candidate[0])[1:]


def build_label_trace(
    shapes: Sequence[Shape], x_axis: Axis, y_axis: Axis, charts_per_row: int
) -> Spec:
    """Build one text trace for the labels of all the shapes."""
    shapes = [shape for shape in shapes if len(shape.x) and (shape.is_obstacle or shape.label)]
    labels = {index: shape.label for index, shape in enumerate(shapes) if shape.label}
    positions, labels_mask = {}, 0
    if labels:
        raster = Raster([shape[:3] for shape in shapes], x_axis, y_axis)
        curves_mask = raster.mask_paths(*(i for i, shape in enumerate(shapes) if shape.is_obstacle))
    for index in sorted(labels, key=lambda index: labels[index].can_slide):  # fixed labels first
        get_mask = partial(raster.mask_paths, index)
        positions[index], box = _choose_position(
            labels[index], get_mask, curves_mask, labels_mask, charts_per_row
        )
        labels_mask |= box
    ordered = [positions[index] for index in labels]
    # Text hangs by its near edge, so that it clears the curve at any type size.
    anchors = {"above": ("top", _GAP), "on": ("middle", 0), "below": ("bottom", -2 * _GAP)}
    return {
        "type": "scatter",
        "mode": "text",
        "x": [x_axis.from_fraction(position.x) for position in ordered],
        "y": [y_axis.from_fraction(p.y + anchors[p.side][1]) for p in ordered],
        "text": [f"\u2009{label.text}\u2009" for label in labels.values()],
        "textposition": [f"{anchors[p.side][0]} {p.lean}" for p in ordered],
        "textfont": {"color": [label.colour for label in labels.values()], "weight": 600},
        "cliponaxis": False,
        "hoverinfo": "skip",
        "showlegend": False,
    }
