"""The controls that several pages share.

A link omits a value that is at its default, so a released default must not change.
"""

from dataclasses import replace
from functools import lru_cache
from typing import Protocol

import riskcore
from riskcore.simulation import DESIGNS, NOISES, SIGNALS
from risklab.model.controls import Choice, Number, Preset, Seed, Switch


class LambdaInputs(Protocol):
    """The settings that determine λ*."""

    @property
    def n(self) -> int: ...
    @property
    def d(self) -> int: ...
    @property
    def sigma(self) -> float: ...
    @property
    def delta(self) -> float: ...


@lru_cache(maxsize=4096)
def get_best_penalty(p: int) -> float:
    return _BEST_PENALTY_AT_STOPS.get(p) or float(riskcore.optimal_penalty(p))


@lru_cache(maxsize=4096)
def _compute_lambda_star(n: int, d: int, sigma: float, delta: float) -> float:
    return float(riskcore.lasso_lambda(n, d, sigma, delta))


def get_lambda_star(settings: LambdaInputs, n: int | None = None) -> float:
    """Return λ* at these settings, or at another `n`."""
    return _compute_lambda_star(n or settings.n, settings.d, settings.sigma, settings.delta)


@lru_cache(maxsize=4096)
def _get_criterion_penalty(name: str, p: int | None = None, n: int | None = None) -> float:
    return float(riskcore.criterion_penalty(name, p, n))


AIC = Preset("aic", lambda settings: _get_criterion_penalty("aic"))
BIC = Preset("bic", lambda settings: _get_criterion_penalty("bic", n=settings.n))
RIC = Preset("ric", lambda settings: _get_criterion_penalty("ric", p=settings.p))
BEST = Preset("best", lambda settings: get_best_penalty(settings.p))
LAMBDA_STAR = Preset("lambda_star", get_lambda_star)
TWICE_LAMBDA_STAR = Preset("twice_lambda_star", lambda settings: 2 * get_lambda_star(settings))

# Part I. The presets of PENALTY need P and N in the same view.
PENALTY = Number("penalty", 0.0, 30.0, default=2.0, step=0.05, presets=(AIC, BIC, RIC, BEST))
P = Number("p", 2, 10**6, default=100)
HUGE_P = replace(P, high=10**9)
N = Number("n", 2, 10**7, default=1000)
W = Number("w", 0.0, 6.0, default=2.0, step=0.02)

# Part II. The presets of LAM need N, D, SIGMA and DELTA in the same view.
D = Number("d", 2, 10**6, default=200)
S = Number("s", 1, 1000, default=5)
SIGMA = Number("sigma", 0.1, 10.0, default=1.0)
DELTA = Number("delta", 0.001, 0.5, default=0.05)
KAPPA = Number("kappa", 0.001, 1.0, default=0.5)
LAM = Number("lam", 0.0001, 100.0, default=LAMBDA_STAR, presets=(LAMBDA_STAR, TWICE_LAMBDA_STAR))

# Simulations.
DESIGN = Choice("design", DESIGNS, default="gaussian")
RHO = Number("rho", 0.0, 0.99, default=0.5, step=0.01)
NOISE = Choice("noise", NOISES, default="gaussian")
SIGNAL = Choice("signal", SIGNALS, default="strong")
REPLICATES = Number("replicates", 50, 5000, default=200)
SEED = Seed("seed", 0, 10**9, default=0, step=1)

CONTOUR = Switch("contour")

# One vectorised call costs about as much as one scalar call, which is too slow during a drag.
_BEST_PENALTY_AT_STOPS: dict[int, float] = dict(
    zip(HUGE_P.stops, riskcore.optimal_penalty(HUGE_P.stops).tolist(), strict=True)
)
