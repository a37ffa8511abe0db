"""Either of the lasso's bounds as a surface."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from riskcore.typing import FloatArray
from risklab.figures import Axis, Kind, Surface, make_log_grid
from risklab.lessons.shared import get_shared_text
from risklab.lessons.shared.lasso import (
    SparseLassoSettings,
    compute_lambda_at,
    is_lambda_sufficient,
)
from risklab.model.controls import Choice
from risklab.model.params import get_lambda_star
from risklab.text import Text, format_number

OVER = Choice("over", ("n", "lam"), default="n")
"""The surface's first axis. A page labels it with `param.over` and `choice.over.*`."""

type Bound = Callable[[ArrayLike, ArrayLike], FloatArray]
_GRID_POINT_COUNT = 25


class BoundSurfaceSettings(SparseLassoSettings, Protocol):
    @property
    def over(self) -> str: ...
    @property
    def contour(self) -> bool: ...


def _build_x_axis(settings: BoundSurfaceSettings, text: Text) -> Axis:
    if settings.over == "n":
        return Axis.span_decades(text("axis.n"), min(10, settings.n), max(10**5, settings.n))
    lambda_star = get_lambda_star(settings)
    low, high = min(lambda_star / 2, settings.lam), max(10 * lambda_star, settings.lam)
    return Axis.span_decades(text("axis.lam"), low, high)


def _compute_lambdas(settings: BoundSurfaceSettings, x_values: FloatArray) -> FloatArray:
    return x_values if settings.over == "lam" else compute_lambda_at(settings, x_values)


def build_bound_surface(
    settings: BoundSurfaceSettings,
    text: Text,
    bound: Bound,
    multiple: int = 1,
    *,
    axis_bound: Bound | None = None,
) -> Surface:
    """Draw `bound(lam, s)` over (n, s) or (λ, s), where s ≤ d and λ ≥ `multiple` × λ*.

    If `bound` returns NaN anywhere, `axis_bound` is the same formula without NaN. It sets the
    range of the vertical axis.
    """
    shared_text, s, is_over_n = get_shared_text(text), settings.s, settings.over == "n"
    lambda_star, label = get_lambda_star(settings), shared_text("axis.bound")
    x = _build_x_axis(settings, text)
    y = Axis.span_decades(shared_text("axis.s"), 1, max(min(settings.d, 100), s))
    lambda_range = np.sort(_compute_lambdas(settings, np.array([x.low, x.high])))
    z = Axis.span_decades(label, *(axis_bound or bound)(lambda_range, np.array([y.low, y.high])))
    name = f"over_{settings.over}"
    title = shared_text(f"{name}.title", ratio=format_number(settings.lam / lambda_star, 3))
    eye = (1.45 if is_over_n else -1.45, -1.45, 0.65)  # faces the lowest corner
    figure = Surface(shared_text, name, x, y, z, contour=settings.contour, eye=eye, title=title)

    is_sufficient = is_lambda_sufficient(settings, multiple)
    start = x.low if is_over_n else min(max(multiple * lambda_star, x.low), x.high)
    x_values = make_log_grid(start, x.high, _GRID_POINT_COUNT)
    sparsities = make_log_grid(1, min(y.high, settings.d), _GRID_POINT_COUNT)
    lambdas = _compute_lambdas(settings, x_values)
    kind: Kind = "invalid" if is_over_n and not is_sufficient else "bound"
    figure.add_mesh(x_values, sparsities, bound(lambdas, sparsities[:, None]), label, kind)
    line_mask = 1.0 if s <= settings.d else np.nan
    figure.add_line(x_values, s * line_mask, bound(lambdas, s) * line_mask, f"s = {s}", kind=kind)
    marker_mask = line_mask if is_sufficient else np.nan
    marker = np.array([settings.n if is_over_n else settings.lam, s, bound(settings.lam, s)])
    marker_x, marker_y, marker_z = marker * marker_mask
    figure.add_marker(marker_x, marker_y, marker_z, label, kind)
    return figure
