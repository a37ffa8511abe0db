"""False claims about the lasso's solution."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

import riskcore
from riskcore.simulation import Result, Study
from riskcore.simulation.given_lasso import GivenLasso
from riskcore.simulation.lasso import LassoErrors
from risklab.figures import Axis, Chart, palette
from risklab.lessons.pitfalls.claims import TRUE_COLOUR, add_false_line
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

DESIGN = ((1, 2, -1), (1, 1, 0), (1, 2, 1))
LAMBDAS = tuple(k / 200 for k in range(10, 701))
SAMPLE_SIZES = (50, 100, 200, 400, 800)
COLUMN_COUNTS = {"orthogonal": 50, "gaussian": 200}
N_GRID = np.geomspace(40, 1000, 50)


class SupportSettings(Settings):
    lam = Number("lam", LAMBDAS[0], LAMBDAS[-1], default=0.6, step=0.01)
    response = Number("response", 1.0, 4.0, default=3.0, step=0.1)

    def apply_constraints(self, chosen_keys: Collection[str]) -> None:
        self.lam = round(200 * self.lam) / 200  # the nearest of LAMBDAS


def list_path_studies(settings: SupportSettings) -> list[Study]:
    return [GivenLasso(X=DESIGN, y=(1, settings.response, 2), lambdas=LAMBDAS)]


def build_support(settings: SupportSettings, text: Text, result: Result | None) -> Scene | None:
    if result is None:
        return None
    path, lam = result.draws["coefficients"][0], settings.lam
    sizes = np.count_nonzero(np.abs(path) > 1e-9, axis=1)  # at a knot, 0 is met up to rounding
    size = sizes[LAMBDAS.index(lam)]

    x_axis = Axis(text("axis.lam"), LAMBDAS[0], LAMBDAS[-1], log=True)
    low, high = (-1, 4) if settings.response <= 3 else (-2, 6)
    curves = Chart(text, "support_path", x_axis, Axis(text("support_path.y"), low, high))
    styles = (("θ̂₁", palette.BLUE, 0.2), ("θ̂₂", palette.ORANGE, 0.75), ("θ̂₃", palette.GREEN, 0.1))
    for coefficients, (label, colour, position) in zip(path.T, styles, strict=True):
        curves.add_line(LAMBDAS, coefficients, label, colour, at=position)
    curves.add_vline(lam, f"λ = {format_number(lam)}")
    y_axis = Axis(text("support_size.y"), -0.2, 3.4, names=tuple("0123"))
    counts = Chart(text, "support_size", x_axis, y_axis)
    staircase = counts.add_line(LAMBDAS, sizes, y_axis.title, TRUE_COLOUR, at=None)
    staircase.trace["line"]["shape"] = "hvh"
    counts.add_marker(lam, size, colour=TRUE_COLOUR)

    sequence = sizes[np.r_[True, np.diff(sizes) != 0]]
    readout = text("support.readout", lam=lam, size=size, sequence=" → ".join(map(str, sequence)))
    verdict = text("support.not_monotone" if (np.diff(sequence) > 0).any() else "support.monotone")
    return Scene([curves, counts], f"{readout} {verdict}")


class KappaSettings(Settings):
    n = replace(params.N, low=SAMPLE_SIZES[0], high=SAMPLE_SIZES[-1], default=100)
    design = replace(params.DESIGN, options=tuple(COLUMN_COUNTS), default="orthogonal")
    s = replace(params.S, high=10, step=1)
    seed = params.SEED


def list_error_studies(settings: KappaSettings) -> list[Study]:
    d = COLUMN_COUNTS[settings.design]
    return [
        LassoErrors(
            n=n,
            d=d,
            s=settings.s,
            lambdas=(2 * float(riskcore.lasso_lambda(n, d)),),
            design=settings.design,
            seed=settings.seed,
        )
        for n in (settings.n, *SAMPLE_SIZES)
    ]


def build_kappa(
    settings: KappaSettings, text: Text, current: Result | None, *sweep: Result | None
) -> Scene:
    n, s, d = settings.n, settings.s, COLUMN_COUNTS[settings.design]
    x_axis = Axis(text("axis.n"), N_GRID[0], N_GRID[-1], log=True)
    chart = Chart(text, "kappa", x_axis, Axis(text("kappa.y"), 0.001, 30, log=True))
    lambdas, lam = 2 * riskcore.lasso_lambda(N_GRID, d), 2 * riskcore.lasso_lambda(n, d)
    false_bounds = riskcore.parameter_error_bound(lambdas, s, kappa=N_GRID)
    add_false_line(chart, N_GRID, false_bounds, "3√s λ/n", at=0.6)
    if settings.design == "orthogonal":  # XᵀX = nI, so κ is exactly 1
        bounds = riskcore.parameter_error_bound(lambdas, s, kappa=1)
        chart.add_line(N_GRID, bounds, "3√s λ/κ, κ = 1", palette.FAST, "bound", at=0.6)
    means, errors = np.transpose(
        [np.ravel(result.mean("l2")) if result else np.full(2, np.nan) for result in sweep]
    )
    label = text("kappa.error")
    chart.add_points(
        SAMPLE_SIZES, means, label, TRUE_COLOUR, error=errors, joined=True, at=1, side="below"
    )
    chart.add_vline(n, f"n = {format_number(n)}", at=0.02)

    claimed = riskcore.parameter_error_bound(lam, s, kappa=n)
    readout = text("kappa.readout", n=n, d=d, claimed=format_number(claimed, 2))
    if current:
        meets_hypothesis = lam >= 2 * current.draws["lambda0"]
        mean, error = np.ravel(current.mean("l2"))
        readout += " " + text(
            "kappa.simulated",
            mean=format_number(mean, 3),
            error=format_number(round(error, 9), 1),
            violations=np.count_nonzero(meets_hypothesis & (current.draws["l2"][:, 0] > claimed)),
            draws=np.count_nonzero(meets_hypothesis),
        )
    return Scene([chart], readout)


VIEWS = (
    View(
        "support",
        SupportSettings,
        build_support,
        list_studies=list_path_studies,
        code="""
            X = [[1, 2, -1], [1, 1, 0], [1, 2, 1]]
            path = riskcore.lasso_path(X, [1, response, 2], [0.2, 0.4, 0.6, 1]).coefficients()
            sizes = np.count_nonzero(path, axis=1)
        """,
    ),
    View(
        "kappa",
        KappaSettings,
        build_kappa,
        list_studies=list_error_studies,
        code="""
            from riskcore.simulation.lasso import LassoErrors

            d = {"orthogonal": 50, "gaussian": 200}[design]
            lam = 2 * float(riskcore.lasso_lambda(n, d))
            study = LassoErrors(n=n, d=d, s=s, lambdas=(lam,), design=design, seed=seed)
            error, standard_error = study.run().mean("l2")
        """,
    ),
)
