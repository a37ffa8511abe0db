"""AIC, Cp, BIC and adjusted R², each computed from its definition and as a penalised SSE."""

import numpy as np

from risklab.figures import Axis, Chart, palette
from risklab.lessons.setup.fits import make_size_axis
from risklab.lessons.setup.sample import SNIPPET, N, P, W, draw_sample
from risklab.model import params
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number


class CriteriaSettings(Settings):
    p = P
    n = N
    w = W
    seed = params.SEED


def build_criteria(settings: CriteriaSettings, text: Text) -> Scene:
    n, sample = settings.n, draw_sample(settings.n, settings.p, settings.w, settings.seed)
    sizes, order = np.arange(1, settings.p + 1), sample.entry_order
    residuals = sample.y[:, None] - np.cumsum((sample.X * sample.estimates)[:, order], axis=1)
    sse, constant = np.sum(residuals**2, axis=0), n * np.log(2 * np.pi)
    deviance = np.sum(residuals**2 + np.log(2 * np.pi), axis=0)  # −2 log likelihood
    adjusted_index = np.argmax(1 - (sse / (n - sizes)) / (np.var(sample.y, ddof=1)))
    adjusted_penalty = sse[adjusted_index] / (n - sizes[adjusted_index])

    y_axis = Axis(text("criteria.y"), -4, 30)
    chart, selected = Chart(text, "criteria", make_size_axis(text, settings.p), y_axis), {}
    least = {}
    for name, penalty, step_numbers in (
        ("aic", 2, (2, 3)),
        ("bic", np.log(n), (4,)),
        ("adjusted_r2", adjusted_penalty, (5, 6)),
    ):
        criterion, colour = sample.compute_criterion(penalty), palette.CRITERION[name]
        selected[name], least[name] = sizes[criterion.argmin()], criterion.min()
        with chart.highlight_at(*step_numbers):
            label = text(f"criterion.{name}")
            chart.add_points(sizes, criterion - least[name], label, colour, "draw", joined=True)
            chart.add_marker(selected[name], 0, colour=colour, kind="draw")
    steps = [
        None,
        ProofStep(np.min(deviance + 2 * sizes) - constant, "=", least["aic"]),
        ProofStep(np.min(sse - n + 2 * sizes) + n, "=", least["aic"]),
        ProofStep(np.min(deviance + np.log(n) * sizes) - constant, "=", least["bic"]),
        ProofStep(sizes[adjusted_index], "=", sizes[np.argmin(sse / (n - sizes))]),
        ProofStep(least["adjusted_r2"], "≥", n * adjusted_penalty),
    ]
    readout = text(
        "criteria.readout",
        bic_penalty=format_number(np.log(n), 3),
        adjusted_penalty=format_number(adjusted_penalty, 3),
        **selected,
    )
    return Scene([chart], readout, proof_steps=steps)


CRITERIA = View(
    "criteria",
    CriteriaSettings,
    build_criteria,
    is_pinnable=False,
    code=SNIPPET
    + """
    squares = (X.T @ y) ** 2
    sse = y @ y - np.cumsum([squares[0], *np.sort(squares[1:])[::-1]])
    bic = sse + np.log(n) * np.arange(1, p + 1)
    excess = bic - bic.min()
    """,
)
