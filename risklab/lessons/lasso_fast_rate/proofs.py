"""The live proofs of the cone lemma and the fast rate, on one draw of the noise."""

from dataclasses import dataclass, replace

import numpy as np

import riskcore
from riskcore.simulation import Draws, Result, Study
from riskcore.simulation.fixed_design import FixedDesignStudy
from riskcore.simulation.lasso import compute_noise_level, make_sparse_coefficients
from riskcore.typing import FloatArray
from risklab.figures import Axis, Chart, palette, round_up
from risklab.lessons.shared import curvature
from risklab.model import params
from risklab.model.controls import Number, Switch, mark_advanced
from risklab.model.lesson import ProofStep, Scene, View
from risklab.model.settings import Settings
from risklab.text import Text, format_number

MULTIPLE = Number("multiple", 0.05, 2.5, default=2.0, step=0.05, snaps_to_step=True)
MULTIPLES = MULTIPLE.make_grid(50)


@dataclass(frozen=True, kw_only=True)
class ProofTerms(FixedDesignStudy):
    """Draws "lambda0" and, at each λ in `MULTIPLES` × λ*, the terms of both proofs.

    The noise is N(0, 1), δ is 0.05, and the first `s` coefficients are 1.
    """

    s: int
    replicates: int = 1

    @property
    def chunk_size(self) -> int:
        return 1

    def draw(self, rng: np.random.Generator, count: int) -> Draws:
        X, theta = self.get_design(), make_sparse_coefficients(self.d, self.s)
        noise = rng.standard_normal(self.n)
        lambdas = MULTIPLES * riskcore.lasso_lambda(self.n, self.d)
        estimates = riskcore.lasso_path(X, X @ theta + noise, lambdas).coefficients()
        errors = estimates - theta
        fits = errors @ X.T
        terms = {
            "lam": lambdas,
            "lambda0": compute_noise_level(X, noise),
            "mse": np.mean(fits**2, axis=1),
            "noise_term": fits @ noise / self.n,
            "l1_decrease": self.s - np.abs(estimates).sum(axis=1),
            "l1_on": np.abs(errors[:, : self.s]).sum(axis=1),
            "l1_off": np.abs(errors[:, self.s :]).sum(axis=1),
            "l2": np.linalg.norm(errors, axis=1),
        }
        return {name: np.asarray(values)[None] for name, values in terms.items()}


class LemmaSettings(Settings):
    multiple = MULTIPLE
    n = replace(params.N, low=20, high=5000, default=100)
    s = curvature.S
    seed = params.SEED
    d = mark_advanced(curvature.D)
    rho = mark_advanced(curvature.RHO)
    design = mark_advanced(curvature.DESIGN)

    @property
    def lambda_index(self) -> int:
        return int(np.abs(MULTIPLES - self.multiple).argmin())


class RateSettings(LemmaSettings):
    unchecked = Switch("unchecked")


def list_lemma_studies(settings: LemmaSettings) -> list[Study]:
    keys = ("n", "d", "s", "design", "rho", "seed")
    return [ProofTerms(**{key: getattr(settings, key) for key in keys})]


def list_rate_studies(settings: RateSettings) -> list[Study]:
    bracket = curvature.make_bracket_study(settings, settings.n, settings.rho)
    return [*list_lemma_studies(settings), bracket]


def _get_terms(result: Result, names: str) -> list[FloatArray]:
    return [result.draws[name][0] for name in names.split()]


def _make_chain_chart(
    settings: LemmaSettings, text: Text, name: str, y_axis: Axis, result: Result
) -> Chart:
    """Return a chart against λ/λ* with the MSE, the current λ and the region λ < 2λ₀."""
    lam, lambda0, mse = _get_terms(result, "lam lambda0 mse")
    chart = Chart(text, name, Axis("λ / λ*", 0, MULTIPLE.high), y_axis)
    chart.add_shading(0, float(2 * lambda0 * MULTIPLES[0] / lam[0]), "λ < 2λ₀", at=0.92)
    chart.add_vline(settings.multiple, "", palette.INK)
    chart.add_line(MULTIPLES, mse, "MSE", palette.TRUTH, "draw", at=0.95, side="below")
    return chart


def _build_plane(text: Text, on: FloatArray, off: FloatArray, index: int) -> Chart:
    width, height = round_up(1.05 * on.max()), round_up(1.1 * max(off.max(), on.max()))
    chart = Chart(text, "plane", Axis(text("plane.x"), 0, width), Axis(text("plane.y"), 0, height))
    with chart.highlight_at(4, 6):
        chart.add_band([0, width], 0, [0, 3 * width], palette.BLUE)
        chart.add_note(
            0.8 * width, 0.4 * min(height, 2.4 * width), text("plane.cone"), palette.BLUE
        )
        chart.add_line(on, off, text("plane.path"), palette.RED, "draw", at=None)
        chart.add_marker(on[index], off[index], text("plane.path"), palette.RED, "draw")
    return chart


def build_lemma(settings: LemmaSettings, text: Text, result: Result | None) -> Scene | None:
    if result is None:
        return None
    lam, lambda0, mse, noise_term = _get_terms(result, "lam lambda0 mse noise_term")
    decrease, on, off = _get_terms(result, "l1_decrease l1_on l1_off")
    basic = 2 * noise_term + 2 * lam * decrease
    holder = 2 * lambda0 * (on + off) + 2 * lam * decrease
    split = lam * (3 * on - off)
    top = round_up(1.1 * max(holder.max(), split.max()))
    y_axis = Axis(text("axis.mse"), min(-top / 10, split.min()), top)
    chart = _make_chain_chart(settings, text, "lemma", y_axis, result)
    for name, values, colour, at, step_numbers in (
        ("basic", basic, palette.PURPLE, 0.9, (1, 2)),
        ("holder", holder, palette.ORANGE, 0.3, (2, 3)),
        ("split", split, palette.GREEN, 0.9, (3, 4, 5)),
    ):
        with chart.highlight_at(*step_numbers):
            chart.add_line(MULTIPLES, values, text(f"lemma.{name}"), colour, "draw", at=at)
    index = settings.lambda_index
    norm = on[index] + off[index]
    steps = [
        ProofStep(mse[index], "≤", basic[index]),
        ProofStep(noise_term[index], "≤", float(lambda0) * norm),
        ProofStep(2 * float(lambda0) * norm, "≤", lam[index] * norm),
        ProofStep(decrease[index], "≤", on[index] - off[index]),
        ProofStep(mse[index], "≤", split[index]),
        ProofStep(off[index], "≤", 3 * on[index]),
    ]
    hypothesis = text(
        "lemma.holds" if lam[index] >= 2 * lambda0 else "lemma.fails",
        needed=format_number(2 * lambda0, 3),
        lam=format_number(lam[index], 3),
    )
    norms = text("lemma.ratio", off=format_number(off[index], 3), on=format_number(on[index], 3))
    return Scene([chart, _build_plane(text, on, off, index)], f"{hypothesis} {norms}", [], steps)


def build_rate(
    settings: RateSettings, text: Text, result: Result | None, bracket: Result | None
) -> Scene | None:
    if result is None or bracket is None:
        return None
    lam, lambda0, mse, on, l2 = _get_terms(result, "lam lambda0 mse l1_on l2")
    proven_kappa = float(curvature.mask_zero_curvature(bracket.draws["kappa_lower"])[0])
    kappa, root_s = 1.0 if settings.unchecked else proven_kappa, np.sqrt(settings.s)
    chain = {
        "lemma": (3 * lam * on, palette.PURPLE, 0.45, (1, 2)),
        "cauchy": (3 * lam * root_s * l2, palette.ORANGE, 0.15, (2, 3)),
        "curvature": (3 * lam * root_s * np.sqrt(mse / kappa), palette.RED, 0.6, (3, 4)),
        "fast": (9 * settings.s * lam**2 / kappa, palette.FAST, 0.9, (4, 5)),
    }
    heights = np.r_[mse, *(values for values, *_ in chain.values())]
    y_axis = Axis.span_decades(text("axis.mse"), np.nanmin(heights), np.nanmax(heights))
    chart = _make_chain_chart(settings, text, "proof", y_axis, result)
    for name, (values, colour, at, step_numbers) in chain.items():
        with chart.highlight_at(*step_numbers):
            chart.add_line(MULTIPLES, values, text(f"proof.{name}"), colour, "draw", at=at)
    index = settings.lambda_index
    lemma, cauchy, restricted, fast = (values[index] for values, *_ in chain.values())
    steps: list[ProofStep | None] = [
        ProofStep(mse[index], "≤", lemma),
        ProofStep(lemma, "≤", cauchy),
        ProofStep(cauchy, "≤", restricted),
        ProofStep(mse[index], "≤", fast),
        ProofStep(l2[index], "≤", 3 * root_s * lam[index] / kappa),
    ]
    notices = curvature.list_certificate_notices(settings.s, text)
    if lam[index] < 2 * lambda0:
        needed = format_number(2 * lambda0, 3)
        notices.append(text("proof.small_lambda", lam=format_number(lam[index], 3), needed=needed))
    if np.isnan(kappa):
        return Scene([chart], text("proof.no_constant"), notices, [*steps[:2], None, None, None])
    readout = text(
        "proof.unchecked" if settings.unchecked else "proof.proven",
        kappa=curvature.format_bound(kappa, is_upper=False),
        curvature=format_number(mse[index] / l2[index] ** 2, 3),
    )
    return Scene([chart], readout, notices, steps)


_CODE = """
    from riskcore.simulation import make_design

    X = make_design(design, n, d, rho=rho, seed=np.random.default_rng(seed))
    theta = 1.0 * (np.arange(d) < s)
    noise = np.random.default_rng([seed, 1, 0]).standard_normal(n)
    lambdas = np.linspace(0.05, 2.5, 50) * riskcore.lasso_lambda(n, d)
    errors = riskcore.lasso_path(X, X @ theta + noise, lambdas).coefficients() - theta
    mse = np.mean((errors @ X.T) ** 2, axis=1)
"""
LEMMA = View("lemma", LemmaSettings, build_lemma, _CODE, list_lemma_studies)
PROOF = View("proof", RateSettings, build_rate, _CODE, list_rate_studies)
