"""The largest absolute value among m independent variables of variance 1."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, Kind, Side, make_log_grid, palette, round_up
from risklab.lessons.shared.assumptions import list_noise_notices
from risklab.lessons.sub_gaussian.distributions import DISTRIBUTIONS
from risklab.model import params
from risklab.model.controls import Choice, Number
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_M = Number("m", 1, 10**6, default=200)
_COUNTS = np.unique(make_log_grid(_M.low, _M.high, 49).round())
# Quadrature over u > 0: the trapezoidal rule in log u, whose integrands vanish at both ends.
_LEVELS = make_log_grid(1e-9, 1e7, 2501)
_WEIGHTS = _LEVELS * math.log(_LEVELS[1] / _LEVELS[0])


class MaximumSettings(Settings):
    m = _M
    noise = Choice("noise", ("gaussian", "student_t"), default="gaussian")
    delta = params.DELTA


def _compute_log_cdf(noise: str, levels: FloatArray) -> FloatArray:
    """Return log P(|W| < u) for one variable."""
    return np.log1p(-2 * DISTRIBUTIONS[noise].tail(levels))


@cache
def _get_grid_values(noise: str) -> tuple[FloatArray, FloatArray]:
    """Return the log CDF at `_LEVELS`, and the mean of the maximum at `_COUNTS`."""
    log_cdf = _compute_log_cdf(noise, _LEVELS)
    return log_cdf, -np.expm1(np.outer(_COUNTS, log_cdf)) @ _WEIGHTS


def _compute_quantile(noise: str, counts: ArrayLike, delta: float) -> FloatArray:
    tail = -np.expm1(np.log1p(-delta) / counts) / 2
    return np.asarray(-ndtri(tail) if noise == "gaussian" else -stdtrit(3, tail) / math.sqrt(3))


def _list_proof_steps(
    settings: MaximumSettings, survival: FloatArray, mean: float
) -> list[ProofStep | None]:
    """`survival` is the probability that the maximum exceeds each of `_LEVELS`."""
    m, distribution = settings.m, DISTRIBUTIONS[settings.noise]
    u, v = (np.array(math.sqrt(2 * math.log(2 * m / x))) for x in (settings.delta, 1))
    union = 2 * m * float(distribution.tail(u))
    mgf_sum = 2 * m * math.exp(distribution.log_mgf(v))
    # The Gaussian survival function is 0 beyond u = 40, so the cap only prevents overflow.
    mgf = 1 + (v * np.exp(v * np.minimum(_LEVELS, 40)) * survival) @ _WEIGHTS
    mgf = float(mgf) if math.isfinite(mgf_sum) else math.inf
    return [
        ProofStep(-math.expm1(m * _compute_log_cdf(settings.noise, u)), "≤", union),
        ProofStep(union, "≤", settings.delta),
        ProofStep(math.exp(v * mean), "≤", mgf),
        ProofStep(mgf, "≤", mgf_sum),
        ProofStep(mgf_sum, "≤", 2 * m * math.exp(v**2 / 2)),
        ProofStep(mean, "≤", float(v)),
    ]


def build_maximum(settings: MaximumSettings, text: Text) -> Scene:
    noise, delta, percent = settings.noise, settings.delta, 100 * (1 - settings.delta)
    log_cdf, means = _get_grid_values(noise)
    survival = -np.expm1(settings.m * log_cdf)
    counts = np.r_[_COUNTS, settings.m]  # the last element is the current value
    curves = {
        "mean": np.r_[means, survival @ _WEIGHTS],
        "mean_bound": np.sqrt(2 * np.log(2 * counts)),
        "quantile": _compute_quantile(noise, counts, delta),
        "tail_bound": np.sqrt(2 * np.log(2 * counts / delta)),
    }
    current = {name: float(curve[-1]) for name, curve in curves.items()}
    y = Axis("max |Wₖ|", 0, round_up(max(7, *current.values())))
    x, notices = Axis(text("param.m"), _M.low, _M.high, log=True), list_noise_notices(noise, text)
    charts = [Chart(text, "maximum", x, y), Chart(text, "maximum_tail", x, y)]
    for name, curve in curves.items():
        is_mean, label = name.startswith("mean"), text(f"maximum.{name}", percent=percent)
        kind: Kind = "exact" if "bound" not in name else "invalid" if notices else "bound"
        chart, colour = (charts[0], palette.BLUE) if is_mean else (charts[1], palette.RED)
        with chart.highlight_at(*((3, 4, 5, 6) if is_mean else (1, 2))):
            side: Side = "below" if kind == "exact" else "above"
            chart.add_line(_COUNTS, curve[:-1], label, colour, kind, at=0.5, side=side)
            symbol = "circle" if kind == "exact" else "diamond"
            chart.add_marker(settings.m, curve[-1], colour=colour, kind=kind, symbol=symbol)
    values = {name: format_number(value, 3) for name, value in current.items()}
    readout = text("maximum.readout", percent=percent, **values)
    return Scene(charts, readout, notices, _list_proof_steps(settings, survival, current["mean"]))


MAXIMUM = View(
    "maximum",
    MaximumSettings,
    build_maximum,
    code="""
        mean_bound = np.sqrt(2 * np.log(2 * m))
        tail_bound = np.sqrt(2 * np.log(2 * m / delta))
    """,
)
