"""Replace n rows by at most p, keeping the SSE of every subset.

After this step SSE(γ) = full_sse + min_β ‖target − columns[:, γ]β‖², with no intercept and with
columns of unit length. Rows are read in blocks, so X is never copied whole.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from riskcore._checks import EPSILON
from riskcore.subsets._rank import Basis, estimate_rounding_error, find_basis
from riskcore.typing import FloatArray, IntArray

BLOCK_CELLS = 2**21
# An SSE from the Gram matrix is final if its worst-case error is below this fraction of it.
GRAM_ERROR = 1e-8
MAX_INVERSE_ERROR = 1e-4  # the largest ε·condition at which the inverse still gives useful bounds


class Problem(NamedTuple):
    """p counts the columns that are kept, r is their rank and R the number of responses."""

    width: int  # columns of X
    kept: IntArray  # (p,) columns of X that are neither constant nor a multiple of another
    basis: Basis
    gram: FloatArray  # (p, p), or empty if p > 2r, to keep memory proportional to X
    inverse: FloatArray  # (p, p) inverse of `gram`, or empty beyond `MAX_INVERSE_ERROR`
    weights: FloatArray  # (p,) dropping any set of columns costs at least Σ weight·coefficient²
    targets: FloatArray  # (R, r)
    coefficients: FloatArray  # (R, p) of the full model, zero outside the basis
    full_sse: FloatArray  # (R,) SSE of the full model
    total_sse: FloatArray  # (R,) SSE of the intercept alone
    gram_error: float  # ε·condition of `gram`; ∞ if it is singular

    @property
    def gram_is_accurate(self) -> bool:
        return _is_gram_accurate(self.gram_error, self.total_sse, self.full_sse)

    def compute_gram_rows(self, indices: IntArray) -> FloatArray:
        columns = self.basis.columns
        return self.gram[indices] if self.gram.size else columns[:, indices].T @ columns


class CentredRows:
    """The rows of X, centred, and scaled by powers of two so that squares cannot overflow."""

    def __init__(self, X: FloatArray) -> None:
        high, low = X.max(axis=0), X.min(axis=0)
        self.X = X
        self.varying = np.flatnonzero(high > low)
        _, exponent = np.frexp(np.maximum(high, -low)[self.varying])
        self.scale = np.ldexp(1.0, -np.maximum(exponent, -1000))
        # Subtracting a row is exact for a shifted column, so the mean that remains is accurate.
        self.origin = X[0, self.varying] * self.scale
        self.mean = np.zeros(len(self.varying))
        self.mean = np.sum([block.sum(axis=0) for _, block in self], axis=0) / len(X)

    def __iter__(self) -> Iterator[tuple[slice, FloatArray]]:
        step = max(1, BLOCK_CELLS // max(1, len(self.varying)))
        for start in range(0, len(self.X), step):
            rows = slice(start, start + step)
            block = self.X[rows].take(self.varying, axis=1)
            block *= self.scale
            block -= self.origin
            block -= self.mean
            yield rows, block

    def estimate_noise(self, lengths: FloatArray) -> FloatArray:
        return estimate_rounding_error(
            np.sqrt(len(self.X)) * np.abs(self.origin + self.mean) / lengths
        )


def reduce_problem(X: FloatArray, responses: FloatArray) -> Problem:
    rows = CentredRows(X)
    centred = responses - responses[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    total_sse = np.einsum("ij,ij->i", centred, centred)
    return _reduce_by_cholesky(rows, centred, total_sse) or _reduce_by_householder(
        rows, centred, total_sse
    )


def _reduce_by_cholesky(
    rows: CentredRows, responses: FloatArray, total_sse: FloatArray
) -> Problem | None:
    """Reduce through the Gram matrix, or return None if its error exceeds `GRAM_ERROR`."""
    p = len(rows.varying)
    if not 0 < p < len(rows.X) - 1:
        return None
    gram, cross = np.zeros((p, p), order="F"), np.zeros((len(responses), p))
    for span, block in rows:
        gram = blas.dsyrk(1.0, block.T, beta=1.0, c=gram, overwrite_c=True)
        cross += responses[:, span] @ block
    lengths = np.sqrt(gram.diagonal())
    gram += np.triu(gram, 1).T
    gram /= np.outer(lengths, lengths)
    gram = gram.T  # the same matrix, with its rows contiguous
    triangle, failed = lapack.dpotrf(gram)
    if failed:
        return None
    dual = lapack.dtrtri(triangle)[0]
    targets = (cross / lengths) @ dual
    full_sse = total_sse - np.einsum("ij,ij->i", targets, targets)
    inverse = dual @ dual.T
    if (rows.estimate_noise(lengths) ** 2 * inverse.diagonal()).sum() >= 1:
        return None
    weights = compute_separable_weights(inverse)
    gram_error = _estimate_gram_error(gram, weights)
    if not _is_gram_accurate(gram_error, total_sse, full_sse):
        return None
    basis = Basis(triangle, np.arange(p), dual, np.empty((p, 0)))
    coefficients = targets @ dual.T
    width = rows.X.shape[1]
    return Problem(
        width,
        rows.varying,
        basis,
        gram,
        inverse,
        weights,
        targets,
        coefficients,
        full_sse,
        total_sse,
        gram_error,
    )


def _reduce_by_householder(
    rows: CentredRows, responses: FloatArray, total_sse: FloatArray
) -> Problem:
    """Householder QR, which is stable whatever the design."""
    columns, targets, full_sse = _compress_rows(rows, responses)
    lengths = np.linalg.norm(columns, axis=0)
    columns /= lengths
    basis, kept, targets, unexplained = find_basis(columns, rows.estimate_noise(lengths), targets)
    full_sse += unexplained
    gram = basis.columns.T @ basis.columns if len(kept) <= 2 * basis.rank else np.empty((0, 0))
    coefficients = np.zeros((len(responses), len(kept)))
    triangle = basis.columns[:, basis.independent]
    coefficients[:, basis.independent] = linalg.solve_triangular(triangle, targets.T).T

    inverse, weights, gram_error = np.empty((0, 0)), np.zeros(len(kept)), np.inf
    if 0 < basis.rank == len(kept):
        inverse = basis.dual @ basis.dual.T
        weights = compute_separable_weights(inverse)
        gram_error = _estimate_gram_error(gram, weights)
        if gram_error > MAX_INVERSE_ERROR:
            inverse = np.empty((0, 0))
    width, kept = rows.X.shape[1], rows.varying[kept]
    return Problem(
        width,
        kept,
        basis,
        gram,
        inverse,
        weights,
        targets,
        coefficients,
        full_sse,
        total_sse,
        gram_error,
    )


def _compress_rows(
    rows: CentredRows, responses: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Columns and responses in at most p rows, and the squared length of what is left out."""
    p, full_sse = len(rows.varying), np.zeros(len(responses))
    if not 0 < p < len(rows.X):
        return np.vstack([block for _, block in rows]), responses, full_sse
    triangle, targets = np.zeros((p, p), order="F"), np.zeros((p, len(responses)), order="F")
    for span, block in rows:
        triangle, reflectors, factor, _ = lapack.dtpqrt(
            0, min(p, 8 + p // 32), triangle, block, overwrite_a=True
        )
        if len(responses):
            targets, rest, _ = lapack.dtpmqrt(
                0, reflectors, factor, targets, responses[:, span].T, trans="T"
            )
            full_sse += np.einsum("ij,ij->j", rest, rest)
    return triangle, targets.T, full_sse


def _estimate_gram_error(gram: FloatArray, weights: FloatArray) -> float:
    return float(EPSILON * lapack.dlange("1", gram.T) / weights.min())


def _is_gram_accurate(error: float, total_sse: FloatArray, full_sse: FloatArray) -> bool:
    return bool(error <= GRAM_ERROR and (error * total_sse <= GRAM_ERROR * full_sse).all())


def compute_separable_weights(inverse: FloatArray, scale: FloatArray | float = 1.0) -> FloatArray:
    """Compute the largest w ∝ scale/diag(inverse) with diag(1/w) ⪰ inverse.

    With the default `scale`, the weights are exact for orthogonal columns.
    """
    variances = inverse.diagonal() / scale
    spread = np.sqrt(variances)
    scaled = inverse / spread
    scaled /= spread[:, None]
    eigenvalues = lapack.dsyev(scaled.T, compute_v=False, lwork=64 * len(spread), overwrite_a=True)
    weights: FloatArray = 1 / (eigenvalues[0][-1] * variances)
    return weights
