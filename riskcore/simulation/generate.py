"""Designs, signals and noise for simulations."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from riskcore._checks import (
    check_array,
    check_choice,
    check_count,
    check_integer,
    check_nonnegative,
    check_scalar,
    check_seed,
)
from riskcore.coordinate import worst_signal
from riskcore.typing import FloatArray

DESIGNS = ("orthogonal", "gaussian", "ar1", "equicorrelated", "star", "rank_deficient")
NOISES = ("gaussian", "rademacher", "uniform", "student_t")
SIGNALS = ("null", "worst_case", "strong", "decaying")

# Student's t has heavy tails, so it violates the hypotheses of every theorem.
SUB_GAUSSIAN = frozenset(NOISES) - {"student_t"}
STUDENT_DF = 3
STAR_SPREAD = 0.1
STRONG_SIGNAL = 10.0
_ORTHONORMALISED = ("orthogonal", "star")
# Separates an integer seed's design from `default_rng(seed)` and from the generators it spawns.
_SPAWN_KEY = (int.from_bytes(b"design"),)


def is_design_feasible(design: str, n: int, d: int) -> bool:
    """Return whether `design` exists at n×d: "orthogonal" and "star" need d ≤ n."""
    check_choice("design", design, DESIGNS)
    return check_integer("d", d) <= check_integer("n", n) or design not in _ORTHONORMALISED


def compute_design_rank(design: str, n: int, d: int) -> int:
    """Compute the rank of a `make_design` matrix without generating it.

    >>> compute_design_rank("gaussian", 50, 80), compute_design_rank("rank_deficient", 50, 21)
    (50, 11)
    """
    check_choice("design", design, DESIGNS)
    n, d = check_count("n", n, 0), check_count("d", d, 0)
    return min(n, (d + 1) // 2 if design == "rank_deficient" else d)


def _orthonormalise(columns: FloatArray) -> FloatArray:
    basis, triangle = np.linalg.qr(columns)
    return np.asarray(basis * np.sign(np.diag(triangle)))


def make_design(
    design: str,
    n: int,
    d: int,
    *,
    rho: float = 0.5,
    seed: int | np.random.Generator = 0,
    centred: bool = False,
) -> FloatArray:
    """Generate an n×d design whose columns have norm √n.

    Parameters
    ----------
    design : str
        A name in `DESIGNS`. A "star" is e₀ followed by the decoys e₀ + 0.1eⱼ, and "rank_deficient"
        has rank at most ⌈d/2⌉.
    n : int
        Number of rows.
    d : int
        Number of columns.
    rho : float
        Correlation of adjacent columns ("ar1") or of all pairs ("equicorrelated"), in [0, 1).
    seed : int or numpy.random.Generator
        An integer selects a stream independent of ``default_rng(seed)``, so that generator can
        supply the noise. A generator is drawn from directly.
    centred : bool
        Whether to make the columns orthogonal to the intercept.

    Returns
    -------
    ndarray, shape (n, d)
        The design.

    Examples
    --------
    >>> make_design("orthogonal", 4, 2).shape
    (4, 2)
    """
    check_choice("design", design, DESIGNS)
    n, d = check_count("n", n, 1 + centred), check_count("d", d, 1)
    rho = check_scalar("rho", check_array("rho", rho, "in [0, 1)", lambda x: (x >= 0) & (x < 1)))
    if not is_design_feasible(design, n - centred, d):
        raise ValueError(f"d must be at most {n - centred} for the {design} design; got {d}")
    if isinstance(seed, np.random.Generator):
        rng = seed
    else:
        rng = np.random.default_rng(np.random.SeedSequence(check_seed(seed), spawn_key=_SPAWN_KEY))
    X = rng.standard_normal((d, n)).T  # by column, so that raising d keeps the earlier ones
    if design == "ar1" and rho:
        X[:, 1:] *= np.sqrt(1 - rho**2)
        for previous, column in pairwise(X.T):
            column += rho * previous
    elif design == "equicorrelated":
        X *= np.sqrt(1 - rho)
        X += np.sqrt(rho) * rng.standard_normal((n, 1))
    elif design == "rank_deficient":
        rank = (d + 1) // 2
        X[:, rank:] = X[:, :rank] @ rng.standard_normal((rank, d - rank))
    if centred:
        X -= X.mean(axis=0)
    if design in _ORTHONORMALISED:
        X = _orthonormalise(X)
    if design == "star":
        X[:, 1:] = X[:, :1] + STAR_SPREAD * X[:, 1:]
    return np.ascontiguousarray(X * np.sqrt(n / np.einsum("ij,ij->j", X, X)))


def make_signal(signal: str, d: int, s: int, *, penalty: float = 2.0) -> FloatArray:
    """Build the standardised signals w = ‖Xⱼ‖θⱼ/σ of d columns, of which the first s are nonzero.

    Parameters
    ----------
    signal : str
        A name in `SIGNALS`: "null" is 0, "worst_case" maximises R* at `penalty`, "strong" is 10,
        and "decaying" is 10, 10/2, 10/3, …
    d : int
        Number of columns.
    s : int
        Number of nonzero signals, from 0 to d.
    penalty : float
        Π, for "worst_case".

    Returns
    -------
    ndarray, shape (d,)
        The signals, which are not random. For a `make_design` matrix the coefficients are wσ/√n.

    Examples
    --------
    >>> make_signal("decaying", 3, 2).tolist()
    [10.0, 5.0, 0.0]
    """
    check_choice("signal", signal, SIGNALS)
    d, s = check_count("d", d, 0), check_integer("s", s)
    if not 0 <= s <= d:
        raise ValueError(f"s must be between 0 and d = {d}; got {s}")
    w = np.zeros(d)
    if signal == "worst_case":
        w[:s] = worst_signal(penalty)
    elif signal != "null":
        w[:s] = STRONG_SIGNAL / (np.arange(1, s + 1) if signal == "decaying" else 1)
    return w


def draw_noise(
    noise: str, rng: np.random.Generator, shape: int | tuple[int, ...], sigma: float = 1.0
) -> FloatArray:
    """Draw independent errors with mean 0 and variance σ².

    Parameters
    ----------
    noise : str
        A name in `NOISES`. Student's t has 3 degrees of freedom.
    rng : numpy.random.Generator
        The source of randomness.
    shape : int or tuple of int
        Shape of the result.
    sigma : float
        Standard deviation, at least 0.

    Returns
    -------
    ndarray
        The errors.

    Examples
    --------
    >>> abs(draw_noise("rademacher", np.random.default_rng(0), (2,), sigma=3)).tolist()
    [3.0, 3.0]
    """
    check_choice("noise", noise, NOISES)
    scale = check_nonnegative("sigma", sigma)
    sizes: Iterable[Any] = shape if np.iterable(shape) else [shape]
    shape = tuple(check_count("shape", size, 0) for size in sizes)
    if noise == "gaussian":
        return scale * rng.standard_normal(shape)
    if noise == "rademacher":
        return np.where(rng.random(shape) < 0.5, -scale, scale)
    if noise == "uniform":
        return np.asarray(scale * np.sqrt(3) * rng.uniform(-1, 1, shape))
    return np.asarray(scale * np.sqrt(1 - 2 / STUDENT_DF) * rng.standard_t(STUDENT_DF, shape))
