"""The slow rate as d and s grow with n, at δ = n⁻ᶜ. Here σ = 1, and s coefficients equal 1."""

import math
from dataclasses import replace

import numpy as np

import riskcore
from risklab.figures import Axis, Chart, make_log_grid, palette
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_N = replace(params.N, low=10, high=10**9, default=10**6)


class ConsistencySettings(Settings):
    s_exponent = Number("s_exponent", 0.0, 0.7, default=0.2, step=0.01)
    d_exponent = Number("d_exponent", 1.0, 5.0, default=2.0, step=0.1)
    c = Number("c", 0.1, 3.0, default=1.0, step=0.1)
    n = _N


def build_consistency(settings: ConsistencySettings, text: Text) -> Scene:
    n, c = settings.n, settings.c
    sizes = np.union1d(make_log_grid(_N.low, _N.high, 81), n)
    lambdas = riskcore.lasso_lambda(sizes, sizes**settings.d_exponent, delta=sizes**-c)
    bounds = riskcore.slow_rate_bound(lambdas, sizes**settings.s_exponent)
    index, is_consistent = sizes.searchsorted(n), settings.s_exponent < 0.5

    x = Axis(text("axis.n"), _N.low, _N.high, log=True)
    chart = Chart(text, "consistency", x, Axis(text("axis.mse"), 1e-4, 1e4, log=True))
    label = text("consistency.least_squares")
    chart.add_hline(1, label, palette.TRUTH, "exact", at=1).given = True
    with chart.highlight_at(2, 3):
        chart.add_line(sizes, bounds, "4λ*‖θ*‖₁", palette.SLOW, "bound", at=0.15)
        chart.add_marker(n, bounds[index], colour=palette.SLOW, kind="bound")
    with chart.highlight_at(1):
        chart.add_line(sizes, lambdas, "λ*", palette.GREEN, at=0.5, side="below", weight=0.7)
    log_terms = math.log(2) + (settings.d_exponent + c) * math.log(n)
    steps = [
        ProofStep(lambdas[index], "=", math.sqrt(2 * log_terms / n)),
        None,
        ProofStep(bounds[index], "→", 0 if is_consistent else math.inf),
    ]
    readout = text(
        "consistency.readout",
        d=format_number(float(n) ** settings.d_exponent, 3),
        s=format_number(n**settings.s_exponent, 3),
        bound=format_number(bounds[index], 3),
        delta=format_number(n**-c, 3),
    )
    return Scene([chart], readout, [text("consistency.too_dense")] * (not is_consistent), steps)


CONSISTENCY = View(
    "consistency",
    ConsistencySettings,
    build_consistency,
    code="""
        lambda_star = riskcore.lasso_lambda(n, n**d_exponent, delta=n**-c)
        bound = riskcore.slow_rate_bound(lambda_star, l1_norm=n**s_exponent)
    """,
)
