"""Controls, studies and formatting shared by the pages that use a certified κ."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

import riskcore
from riskcore.simulation import Result
from riskcore.simulation.curvature import ZERO_CURVATURE, Brackets
from riskcore.typing import FloatArray
from risklab.lessons.shared import get_shared_text
from risklab.model import params
from risklab.text import Text, format_number

# At ρ = 0 both designs are the independent Gaussian design.
DESIGN = replace(params.DESIGN, options=("ar1", "equicorrelated"), default="ar1")
RHO = replace(params.RHO, high=0.95, default=0.0, step=0.05)
# The certificate takes O(2ˢd³) time. These ranges still include an s that cannot be certified.
D = replace(params.D, low=20, high=200)
S = replace(params.S, high=20)


class BracketInputs(Protocol):
    """The settings that determine a design and its support, apart from n and ρ."""

    @property
    def d(self) -> int: ...
    @property
    def s(self) -> int: ...
    @property
    def design(self) -> str: ...
    @property
    def seed(self) -> int: ...


class CurvatureBounds(NamedTuple):
    """Bounds on κ and ϕ² along a sweep. They are NaN where the result is pending."""

    kappa_lower: FloatArray
    kappa_upper: FloatArray
    phi2_lower: FloatArray

    @classmethod
    def from_results(cls, results: Sequence[Result | None]) -> CurvatureBounds:
        return cls._make(
            np.array([result.draws[name][0] if result else np.nan for result in results])
            for name in cls._fields
        )


def make_bracket_study(settings: BracketInputs, n: int, rho: float) -> Brackets:
    return Brackets(
        n=n, d=settings.d, s=settings.s, design=settings.design, rho=rho, seed=settings.seed
    )


def insert_sorted[T: (int, float)](grid: Sequence[T], value: T) -> list[T]:
    """Return the sorted union of a sweep's `grid` and the slider's `value`."""
    return sorted(set(grid).union([value]))


def find_nearest_result(grid: FloatArray, target: float, values: FloatArray) -> int | None:
    """Return the index nearest to `target` at which `values` is not NaN, if there is one."""
    is_ready = ~np.isnan(values)
    distances = np.where(is_ready, np.abs(grid - target), np.inf)
    return int(distances.argmin()) if is_ready.any() else None


def mask_zero_curvature(values: FloatArray) -> FloatArray:
    """Replace 0 by NaN: it gives no error bound, and cannot be drawn on a log axis."""
    return np.where(values > ZERO_CURVATURE, values, np.nan)


def is_certifiable(s: int) -> bool:
    return s <= riskcore.MAX_CERTIFIED_SUPPORT


def list_certificate_notices(s: int, text: Text) -> list[str]:
    if is_certifiable(s):
        return []
    return [get_shared_text(text)("not_certified", largest=riskcore.MAX_CERTIFIED_SUPPORT)]


def format_bound(value: float, *, is_upper: bool) -> str:
    """Round to three significant digits, in the direction that keeps the bound valid.

    >>> format_bound(0.12399, is_upper=False), format_bound(0.12301, is_upper=True)
    ('0.123', '0.124')
    """
    if value <= 0:
        return "0"
    unit = 10 ** (np.floor(np.log10(value)) - 2)
    return format_number((np.ceil if is_upper else np.floor)(np.round(value / unit, 9)) * unit, 3)
