"""The KKT conditions at a multiple of the lasso solution, on one sample."""

from dataclasses import dataclass, replace

import numpy as np

import riskcore
from riskcore.simulation import Draws, Result, Study, draw_noise
from riskcore.simulation.lasso import LassoErrors, make_sparse_coefficients
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.model import params
from risklab.model.controls import Number
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

_LAM = Number("lam", 0.01, 3.0, default=0.24)
_OBSERVATION_COUNT, _SIGNAL_COUNT = 40, 3


class KktSettings(Settings):
    lam = _LAM
    scale = Number("scale", 0.0, 2.0, default=1.0, step=0.02)
    d = replace(params.D, low=5, high=100, default=50)
    seed = params.SEED


@dataclass(frozen=True, kw_only=True)
class LassoSample(LassoErrors):
    """Draws the "design", one "response", and the lasso's "coefficients" at each of `lambdas`."""

    replicates: int = 1

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        X, theta = self.problem()
        responses = X @ theta + draw_noise(self.noise, rng, (count, self.n), self.sigma)
        fits = riskcore.lasso_path(X, responses, self.lambdas).sparse.toarray()
        return {
            "design": np.tile(X, (count, 1, 1)),
            "response": responses,
            "coefficients": fits.reshape(count, -1, self.d),
        }


def _list_lambdas(lam: float) -> tuple[float, ...]:
    """Return the slider's stops and `lam`, so that a drag needs no new fits."""
    return tuple(sorted({*_LAM.stops, lam}))


def list_kkt_studies(settings: KktSettings) -> list[Study]:
    n, lambdas = _OBSERVATION_COUNT, _list_lambdas(settings.lam)
    return [LassoSample(n=n, d=settings.d, s=_SIGNAL_COUNT, lambdas=lambdas, seed=settings.seed)]


def _list_proof_steps(
    X: FloatArray, response: FloatArray, theta: FloatArray, products: FloatArray, lam: float
) -> list[ProofStep | None]:
    """`theta` is the candidate and `products` is its g. The competitor θ′ is θ*."""
    competitor = make_sparse_coefficients(len(theta), _SIGNAL_COUNT)
    penalty, competitor_penalty = (lam * np.abs(b).sum() for b in (theta, competitor))
    loss, competitor_loss = (np.mean((response - X @ b) ** 2) / 2 for b in (theta, competitor))
    excess = competitor_loss + competitor_penalty - loss - penalty
    quadratic = np.mean((X @ (competitor - theta)) ** 2) / 2
    linear = competitor_penalty - penalty - products @ (competitor - theta)
    inactive, active = np.abs(products[theta == 0]), (products * np.sign(theta))[theta != 0]
    return [
        ProofStep(excess, "=", quadratic + linear),
        ProofStep(float(products @ theta), "=", penalty),
        ProofStep(float(products @ competitor), "≤", competitor_penalty),
        ProofStep(excess, "≥", quadratic),
        None,
        ProofStep(inactive.max(), "≤", lam) if inactive.size else None,
        ProofStep(active[np.abs(active - lam).argmax()], "=", lam) if active.size else None,
    ]


def build_kkt(settings: KktSettings, text: Text, sample: Result | None = None) -> Scene | None:
    if sample is None:
        return None
    lam, d, draws = settings.lam, settings.d, sample.draws
    X, response = draws["design"][0], draws["response"][0]
    theta = settings.scale * draws["coefficients"][0, _list_lambdas(lam).index(lam)]
    products = (response - X @ theta) @ X / len(X)
    indices, is_active = np.arange(1, d + 1), theta != 0

    x = Axis(text("axis.column"), 0, round_up(d) + 1)
    limit = round_up(1.3 * max(1, np.abs(products).max() / lam))
    product_chart = Chart(text, "kkt", x, Axis("gₖ / λ", -limit, limit))
    for bound, label in ((1, "g = λ"), (-1, "g = −λ")):
        product_chart.add_hline(bound, label, side="above" if bound > 0 else "below").given = False
    limit = round_up(max(1.5, np.abs(theta).max()))
    coefficient_chart = Chart(text, "kkt_coefficients", x, Axis("θₖ", -limit, limit))
    for chart, values in ((product_chart, products / lam), (coefficient_chart, theta)):
        for mask, name, colour, size, step_numbers in (
            (~is_active, "inactive", palette.GREY, 6, (3, 6)),
            (is_active, "active", palette.BLUE, 10, (2, 3, 7)),
        ):
            with chart.highlight_at(*step_numbers):
                shown, label = np.where(mask, values, np.nan), text(f"kkt.{name}")
                series = chart.add_points(indices, shown, label, colour, "draw", size=size, at=None)
                series.given = chart is coefficient_chart
    steps = _list_proof_steps(X, response, theta, products, lam)
    is_optimal = all(step.holds for step in steps[-2:] if step)
    readout = text(
        "kkt.optimal" if is_optimal else "kkt.suboptimal",
        count=is_active.sum(),
        d=d,
        largest=format_number(np.abs(products).max(), 3),
        lam=format_number(lam, 3),
    )
    return Scene([product_chart, coefficient_chart], readout, proof_steps=steps)


KKT = View(
    "kkt",
    KktSettings,
    build_kkt,
    list_studies=list_kkt_studies,
    is_pinnable=False,
    code="""
        from riskcore.simulation import make_design

        X = make_design("gaussian", 40, d, seed=np.random.default_rng(seed))
        Y = X[:, :3].sum(axis=1) + np.random.default_rng([seed, 1, 0]).standard_normal(40)
        theta = scale * riskcore.lasso_path(X, Y, [lam]).coefficients(0)[0]
        ratios = X.T @ (Y - X @ theta) / (40 * lam)
    """,
)
