"""What the lasso's pages share: λ relative to λ*, and the notices for failed hypotheses.

`multiple` is the multiple of λ* that a theorem requires: 1 for the slow rate, 2 for the fast.
"""

from functools import lru_cache
from typing import Protocol

from numpy.typing import ArrayLike

import riskcore
from riskcore.lasso_asymptotics import LassoAsymptotics
from riskcore.typing import FloatArray
from risklab.lessons.shared import get_shared_text
from risklab.model.params import LambdaInputs, get_lambda_star
from risklab.text import Text


class LambdaSettings(LambdaInputs, Protocol):
    @property
    def lam(self) -> float: ...


class SparseLassoSettings(LambdaSettings, Protocol):
    @property
    def s(self) -> int: ...


def compute_lambda_at(settings: LambdaSettings, n: ArrayLike) -> FloatArray:
    """Return λ at another `n`, as the same multiple of λ*."""
    multiple = settings.lam / get_lambda_star(settings)
    return multiple * riskcore.lasso_lambda(n, settings.d, settings.sigma, settings.delta)


@lru_cache(maxsize=256)
def get_lasso_asymptotics(
    n: int, d: int, s: int, sigma: float, lambdas: tuple[float, ...], coefficient: float = 1.0
) -> LassoAsymptotics:
    """Return state evolution at each of `lambdas`, for `s` ≤ `d` entries equal to `coefficient`.

    It approximates the lasso on independent Gaussian columns. Pass the same `lambdas` throughout
    a drag of λ, such as the slider's stops, so that the cache applies.
    """
    return riskcore.compute_lasso_asymptotics(
        n, [coefficient, 0], lambdas, sigma, counts=[s, d - s]
    )


def is_lambda_sufficient(settings: LambdaSettings, multiple: int = 1) -> bool:
    return settings.lam >= multiple * get_lambda_star(settings) * (1 - 1e-12)


def list_sparsity_notices(s: int, d: int, text: Text) -> list[str]:
    return [text("hypothesis.s_above_d", s=s, d=d)] if s > d else []


def list_hypothesis_notices(
    settings: SparseLassoSettings, text: Text, multiple: int = 1
) -> list[str]:
    """Return one notice if s > d and one if λ is too small. With neither, the bound holds."""
    notices = list_sparsity_notices(settings.s, settings.d, text)
    if not is_lambda_sufficient(settings, multiple):
        name = "λ\\*" if multiple == 1 else f"{multiple}λ\\*"
        needed = multiple * get_lambda_star(settings)
        shared_text = get_shared_text(text)
        notices.append(shared_text("small_lambda", lam=settings.lam, name=name, needed=needed))
    return notices
