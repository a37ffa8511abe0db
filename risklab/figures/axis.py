"""An axis with a stated range. Nothing autoscales, so a figure cannot jump."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from riskcore.typing import FloatArray
from risklab.figures import palette
from risklab.text import format_number

Spec = dict[str, Any]


def round_up(value: float) -> float:
    """The next round number at or above a positive value, for the top of an axis.

    >>> round_up(3.2), round_up(61.0)
    (4.0, 80.0)
    """
    power = 10.0 ** math.floor(math.log10(value))
    return next(m * power for m in (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15) if m * power >= value)


def make_log_grid(low: float, high: float, points: int) -> FloatArray:
    """`np.geomspace` for positive numbers, without its overhead.

    >>> make_log_grid(2, 2000, 4).round(9).tolist()
    [2.0, 20.0, 200.0, 2000.0]
    """
    grid = 10.0 ** np.linspace(np.log10(low), np.log10(high), points)
    grid[0], grid[-1] = low, high
    return grid


@lru_cache(maxsize=256)
def make_log_ticks(low: float, high: float) -> tuple[list[float], list[str]]:
    decades = math.log10(high / low)
    stride, mantissas = math.ceil(decades / 7), (1, 2, 5) if decades <= 2.5 else (1,)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = [m * 10.0**k for k in powers if k % stride == 0 for m in mantissas]
    ticks = [tick for tick in ticks if low * 0.999 <= tick <= high * 1.001]
    plain = (0.01, 1000) if decades > 2.5 else (1e-4, 1e5)
    return ticks, [format_number(tick, plain=plain) for tick in ticks]


@dataclass(frozen=True)
class Axis:
    """`names` labels the positions 0, 1, 2, … of an axis of categories."""

    title: str
    low: float
    high: float
    log: bool = False
    names: tuple[str, ...] = ()

    @classmethod
    def span_decades(cls, title: str, low: float, high: float) -> Axis:
        """A log axis from the power of ten at or below `low` to the one at or above `high`."""
        bottom = math.floor(math.log10(low))
        top = max(math.ceil(math.log10(high)), bottom + 1)
        return cls(title, 10.0**bottom, 10.0**top, log=True)

    def to_fraction(self, value: float) -> float:
        """How far along the axis a value lies."""
        if self.log:
            return math.log(max(value, 1e-300) / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def from_fraction(self, fraction: float) -> float:
        if self.log:
            return float(self.low * (self.high / self.low) ** fraction)
        return self.low + fraction * (self.high - self.low)

    def build_spec(self) -> Spec:
        spec: Spec = {
            "title": {"text": self.title, "standoff": 6},
            "type": "log" if self.log else "linear",
            "range": [math.log10(end) if self.log else end for end in (self.low, self.high)],
            "gridcolor": palette.GRID,
            "linecolor": palette.GREY,
            "showline": True,
            "zeroline": False,
            "exponentformat": "power",
        }
        if self.log:
            spec["tickvals"], spec["ticktext"] = make_log_ticks(self.low, self.high)
        elif self.names:
            spec["tickvals"], spec["ticktext"] = list(range(len(self.names))), self.names
        return spec
