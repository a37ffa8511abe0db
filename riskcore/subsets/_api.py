"""The public functions: argument validation, scaling of the responses and result types."""

import math
import time
import warnings
from dataclasses import dataclass
from threading import Event

import numpy as np
from numpy.typing import ArrayLike

from riskcore import _checks
from riskcore.subsets._budget import Budget
from riskcore.subsets._reduce import reduce_problem
from riskcore.subsets._solve import load_compiled_search, solve_every_size, solve_penalised
from riskcore.typing import BoolArray, FloatArray, IntArray

DEFAULT_TIME_BUDGET = 60.0


@dataclass(frozen=True)
class BestSubsets:
    """The best model found of each size k. Leading axes are those of y.

    Attributes
    ----------
    sse : ndarray, shape (..., max_size + 1)
        Residual sum of squares of each model.
    support : ndarray of bool, shape (..., max_size + 1, p)
        `support[..., k, :]` marks the k selected columns.
    proven : ndarray of bool, shape (..., max_size + 1)
        Whether the model is proven best of its size.
    lower_bound : ndarray, shape (..., max_size + 1)
        No model of that size has a lower SSE. It equals `sse` where `proven`.
    """

    sse: FloatArray
    support: BoolArray
    proven: BoolArray
    lower_bound: FloatArray

    @property
    def gap(self) -> FloatArray:
        """The most by which each SSE can exceed the best of its size; 0 where proven."""
        with np.errstate(invalid="ignore"):  # both terms may have overflowed
            gap = self.sse - self.lower_bound
        return np.where(self.proven, 0.0, np.where(np.isinf(self.sse), np.inf, gap))


@dataclass(frozen=True)
class Selection:
    """The best model found under a penalty. Leading axes are those of y.

    Attributes
    ----------
    sse : ndarray, shape (...)
        Residual sum of squares of the model.
    support : ndarray of bool, shape (..., p)
        The selected columns.
    proven : ndarray of bool, shape (...)
        Whether the model is proven to minimise the criterion.
    gap : ndarray, shape (...)
        The criterion exceeds its minimum by at most this. It is 0 where `proven`.
    """

    sse: FloatArray
    support: BoolArray
    proven: BoolArray
    gap: FloatArray


def best_subsets(
    X: ArrayLike,
    y: ArrayLike,
    *,
    max_size: int | None = None,
    time_budget: float | None = None,
    node_budget: int | None = None,
    cancel: Event | None = None,
    compiled: bool = True,
) -> BestSubsets:
    """Find the k columns of X with the least SSE, for k = 0, 1, …, `max_size`.

    Parameters
    ----------
    X : array_like, shape (n, p)
        Design matrix. An intercept is added, and is not counted in k.
    y : array_like, shape (n,) or (replicates, n)
        One response, or one in each row.
    max_size : int, optional
        Largest k. The default is p.
    time_budget : float, optional
        Timeout in seconds for the whole call, not counting compilation; `math.inf` for none.
        With neither budget, the search stops after 60 seconds and warns.
    node_budget : int, optional
        Maximum number of search nodes for each response. Results do not depend on machine speed.
    cancel : threading.Event, optional
        Stops the search when set.
    compiled : bool, default True
        If False, search in NumPy, without importing numba or compiling. That search is slower and
        limited by memory: it proves every problem of up to 20 columns, and most of up to 30.

    Returns
    -------
    BestSubsets
        The best model found of each size. `proven` is False for sizes that a limit left open.

    Examples
    --------
    >>> X = [[1, 0], [2, 1], [3, 0], [4, 1]]
    >>> best = best_subsets(X, [1, 3, 2, 5])
    >>> best.sse.round(2).tolist(), best.support[1].tolist(), bool(best.proven.all())
    ([8.75, 2.5, 0.25], [False, True], True)
    """
    design = _checks.check_design_matrix(X)
    _checks.check_same_labels(X=(X, 0), y=(y, -1))
    response = _checks.check_responses(y, len(design))
    columns = design.shape[1]
    max_size = columns if max_size is None else min(_check_limit("max_size", max_size), columns)

    budget = _make_budget(time_budget, node_budget, cancel, compiled)
    normalised, exponents = _normalise_responses(response)
    sse, support, lower = solve_every_size(
        reduce_problem(design, normalised), max_size, budget, compiled
    )
    proven = lower >= sse
    sse, lower = _restore_units(sse, exponents[:, None]), _restore_units(lower, exponents[:, None])
    _warn_on_default_timeout(proven, time_budget, node_budget, budget)
    rows = 0 if response.ndim == 1 else slice(None)
    return BestSubsets(sse[rows], support[rows], proven[rows], lower[rows])


def select_subset(
    X: ArrayLike,
    y: ArrayLike,
    penalty: ArrayLike,
    sigma: ArrayLike = 1,
    *,
    time_budget: float | None = None,
    node_budget: int | None = None,
    cancel: Event | None = None,
) -> Selection:
    """Find the columns γ of X that minimise the criterion SSE_γ + |γ|σ²Π.

    Parameters
    ----------
    X : array_like, shape (n, p)
        Design matrix. An intercept is added and always kept.
    y : array_like, shape (n,) or (replicates, n)
        One response, or one in each row.
    penalty : float or array_like, shape (replicates,)
        Π ≥ 0, such as 2 for Cp or 2 log p for RIC.
    sigma : float or array_like, shape (replicates,), default 1
        Noise standard deviation σ, in the units of y.
    time_budget, node_budget, cancel : optional
        Limits on the search, as in `best_subsets`.

    Returns
    -------
    Selection
        The best model found. `proven` is False where a limit stopped the search.

    Examples
    --------
    >>> X = [[1, 0], [2, 1], [3, 0], [4, 1]]
    >>> chosen = select_subset(X, [1, 3, 2, 5], penalty=3)
    >>> chosen.support.tolist(), round(float(chosen.sse), 2), bool(chosen.proven)
    ([False, True], 2.5, True)
    """
    design = _checks.check_design_matrix(X)
    _checks.check_same_labels(X=(X, 0), y=(y, -1))
    response = _checks.check_responses(y, len(design))
    shape = response.shape[:-1]
    penalties = _broadcast_to_responses(
        "penalty", _checks.check_nonnegative("penalty", penalty), shape
    )
    sigmas = _broadcast_to_responses("sigma", _checks.check_nonnegative("sigma", sigma), shape)
    _checks.check_same_labels(y=(y, -2), penalty=(penalty, 0), sigma=(sigma, 0))

    budget = _make_budget(time_budget, node_budget, cancel, compiled=True)
    normalised, exponents = _normalise_responses(response)
    problem = reduce_problem(design, normalised)
    # Any column penalty above the total sum of squares selects the empty model.
    column_penalty = np.minimum(
        _scale_penalties(penalties, sigmas, exponents), 2 * problem.total_sse + 1
    )
    sse, support, gap = solve_penalised(problem, column_penalty, budget)
    proven = gap == 0
    sse, gap = _restore_units(sse, exponents), _restore_units(gap, exponents)
    _warn_on_default_timeout(proven, time_budget, node_budget, budget)
    rows = 0 if response.ndim == 1 else slice(None)
    return Selection(sse[rows], support[rows], proven[rows], gap[rows])


def _normalise_responses(response: FloatArray) -> tuple[FloatArray, IntArray]:
    """Divide each response by 2**exponent, which is exact, so that its squares stay in range."""
    rows = np.atleast_2d(response)
    exponents = np.frexp(np.maximum(rows.max(axis=1), -rows.min(axis=1)))[1].clip(-1023, 1023)
    return rows * np.ldexp(1.0, -exponents)[:, None], exponents


def _scale_penalties(penalties: FloatArray, sigmas: FloatArray, exponents: IntArray) -> FloatArray:
    """Compute Πσ² in the units of the normalised responses, with no intermediate overflow."""
    mantissas, sigma_exponents = np.frexp(sigmas)
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray(np.ldexp(penalties * mantissas**2, 2 * (sigma_exponents - exponents)))


def _restore_units(sum_of_squares: FloatArray, exponents: IntArray) -> FloatArray:
    with np.errstate(over="ignore", under="ignore"):
        return np.ldexp(sum_of_squares, 2 * exponents)


def _check_limit(name: str, value: int) -> int:
    number = _checks.check_array(
        name, value, "a whole number ≥ 0", lambda x: (x >= 0) & (x < np.inf) & (x == np.floor(x))
    )
    return int(_checks.check_scalar(name, number))


def _broadcast_to_responses(name: str, value: FloatArray, shape: tuple[int, ...]) -> FloatArray:
    if value.shape not in ((), (1,), shape):
        raise ValueError(
            f"{name} must be one number or one for each response; got shape {value.shape}"
        )
    return np.full(math.prod(shape), value)


def _make_budget(
    seconds: float | None, nodes: int | None, cancel: Event | None, compiled: bool
) -> Budget:
    if seconds is None:
        # A default timeout would make a node budget's results depend on the machine.
        seconds = DEFAULT_TIME_BUDGET if nodes is None else math.inf
    seconds = _checks.check_scalar(
        "time_budget", _checks.check_array("time_budget", seconds, "≥ 0 seconds", lambda x: x >= 0)
    )
    node_limit = 2**62 if nodes is None else min(_check_limit("node_budget", nodes), 2**62)
    if compiled:
        load_compiled_search()  # before the clock starts
    return Budget(time.monotonic() + seconds, node_limit, cancel)


def _warn_on_default_timeout(
    proven: BoolArray, seconds: float | None, nodes: int | None, budget: Budget
) -> None:
    if seconds is None and nodes is None and not budget.is_cancelled and not proven.all():
        warnings.warn(
            "some models are not proven best: the search reached its memory limit or the default "
            f"time_budget of {DEFAULT_TIME_BUDGET:g} s; see .proven and .gap",
            RuntimeWarning,
            stacklevel=3,
        )
