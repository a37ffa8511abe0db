"""The sum of n random signs, divided by √n. With probability ρ the signs are all equal."""

from dataclasses import replace

import numpy as np
from scipy.special import bdtrc

from risklab.figures import Axis, Chart, Kind, palette, round_up
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number


class SumsSettings(Settings):
    n = replace(params.N, high=100, default=20)
    rho = replace(params.RHO, default=0.0)
    v = Number("v", 0.1, 5.0, default=2.0, step=0.05)


def build_sums(settings: SumsSettings, text: Text) -> Scene:
    n, rho, root_n = settings.n, settings.rho, np.sqrt(settings.n)
    kind: Kind = "invalid" if rho else "bound"
    v = np.r_[np.linspace(0, 5, 101), settings.v]  # the last element is the current value
    product, bound = np.cosh(v / root_n) ** n, np.exp(v**2 / 2)
    mgf = (1 - rho) * product + rho * np.cosh(v * root_n)
    y = Axis(text("axis.log_mgf"), 0, round_up(max(15, np.log(mgf[-1]))))
    mgf_chart = Chart(text, "sums", Axis("v", 0, 5), y)
    with mgf_chart.highlight_at(1, 2):
        label = "log MGF"
        mgf_chart.add_line(v[:-1], np.log(mgf[:-1]), label, palette.BLUE, at=0.75, side="below")
        mgf_chart.add_marker(v[-1], np.log(mgf[-1]), colour=palette.BLUE)
    with mgf_chart.highlight_at(2, 3):
        mgf_chart.add_line(v[:-1], v[:-1] ** 2 / 2, "v²/2", palette.RED, kind, at=0.85)
        mgf_chart.add_marker(v[-1], v[-1] ** 2 / 2, colour=palette.RED, kind=kind)

    y = Axis(text("axis.probability"), 1e-6, 2, log=True)
    tail_chart = Chart(text, "sum_tail", Axis(text("param.u"), 0, 5), y)
    levels = np.linspace(0.01, 5, 500)
    needed_count = np.ceil((levels * root_n + n) / 2 - 1e-9)  # of positive signs, for W ≥ u
    binomial_tail = bdtrc(np.minimum(needed_count - 1, n), n, 0.5)
    tail = np.maximum((1 - rho) * binomial_tail + rho * (needed_count <= n) / 2, y.low / 10)
    tail_chart.add_line(levels, tail, "P(W ≥ u)", palette.BLUE, at=0.4, side="below")
    tail_chart.add_line(levels, np.exp(-(levels**2) / 2), "exp(−u²/2)", palette.RED, kind, at=0.6)

    factor_bounds = np.exp(settings.v**2 / (2 * n)) ** n
    steps = [
        ProofStep(mgf[-1], "=", product[-1]),
        ProofStep(product[-1], "≤", factor_bounds),
        ProofStep(factor_bounds, "=", bound[-1]),
    ]
    readout = text(
        "sums.readout",
        v=settings.v,
        mgf=format_number(mgf[-1], 3),
        bound=format_number(bound[-1], 3),
        variance=format_number(1 + (n - 1) * rho, 3),
    )
    return Scene([mgf_chart, tail_chart], readout, [text("sums.dependent")] * (rho > 0), steps)


SUMS = View(
    "sums",
    SumsSettings,
    build_sums,
    code="""
        mgf = (1 - rho) * np.cosh(v / np.sqrt(n)) ** n + rho * np.cosh(v * np.sqrt(n))
        log_mgf = np.log(mgf)
    """,
)
