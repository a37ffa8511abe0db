"""Determine the numerical rank and the column dependencies once, before the search."""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from riskcore.typing import FloatArray, IntArray


class Basis(NamedTuple):
    """p columns of rank r, in coordinates where `columns[:, members]` is upper triangular."""

    columns: FloatArray  # (r, p), of unit length
    independent: IntArray  # (r,) independent columns that span the rest
    dual: FloatArray  # (p, r) maps a response to its coefficients; zero outside `independent`
    dependencies: FloatArray  # (r, p − r) each other column as a combination of those
    noise: float = 0.0  # how far rounding may have moved any column that is dependent

    @property
    def rank(self) -> int:
        return len(self.independent)

    @property
    def separation(self) -> float:
        """The least distance from an independent column to the span of the others."""
        return float(np.einsum("ij,ij->i", self.dual, self.dual).max(initial=1.0) ** -0.5)

    @property
    def zero_tolerance(self) -> float:
        """The residual norm below which a projected column counts as dependent."""
        return min(max(1e-9, 30 * self.noise), self.separation / 100)


def estimate_rounding_error(offset: FloatArray) -> FloatArray:
    """How far rounding may have moved a unit column whose mean was `offset` times its spread."""
    return 1e-12 + 4e-16 * offset


def find_basis(
    columns: FloatArray, noise: FloatArray, targets: FloatArray
) -> tuple[Basis, IntArray, FloatArray, FloatArray]:
    """The basis, the columns it keeps, the targets in its coordinates and their SSE outside it.

    Columns that are constant or a multiple of another, to within noise, improve no model and are
    not kept.
    """
    rows, p = columns.shape
    if rows == p > 0 and not np.tril(columns, -1).any():
        dual, singular = lapack.dtrtri(columns)
        if not singular and np.abs(dual).max() < 1e15 and np.linalg.norm(dual * noise[:, None]) < 1:
            basis = Basis(columns, np.arange(p), dual, np.empty((p, 0)))
            return basis, np.arange(p), targets, np.zeros(len(targets))

    # A column is independent if its residual norm exceeds its rounding error. The 1e-9 increments
    # break pivot ties in favour of the first of several equal columns.
    noise = noise * (1 + 1e-9 * np.arange(p))
    rotation, triangle, order = linalg.qr(columns / noise, mode="economic", pivoting=True)
    rank = int((np.abs(triangle.diagonal()) > 1).sum())
    rotation, triangle = rotation[:, :rank], triangle[:rank] * noise[order]
    reduced = targets @ rotation
    outside = ((targets - reduced @ rotation.T) ** 2).sum(axis=1)

    independent = triangle[:, :rank]
    dual = lapack.dtrtri(independent)[0] if rank else independent
    dependencies, tolerance = _compute_dependencies(
        independent, dual, triangle[:, rank:], noise[order]
    )
    combined = np.count_nonzero(dependencies, axis=0) > 1
    dependencies = dependencies[:, combined]
    kept = np.concatenate([order[:rank], order[rank:][combined]]).astype(np.int64)
    extra = len(kept) - rank
    basis = Basis(
        columns=np.hstack([independent, independent @ dependencies]),
        independent=np.arange(rank),
        dual=np.vstack([dual, np.zeros((extra, rank))]),
        dependencies=dependencies,
        noise=tolerance[combined].max(initial=0.0),
    )
    return basis, kept, reduced, outside


def _compute_dependencies(
    independent: FloatArray, dual: FloatArray, dependent: FloatArray, noise: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Express each dependent column in the independent ones, with its rounding tolerance.

    Coefficients within the tolerance become exact zeros.
    """
    rank = len(independent)
    dependencies: FloatArray = linalg.solve_triangular(independent, dependent)
    tolerance = np.hypot(noise[rank:], np.linalg.norm(dependencies * noise[:rank, None], axis=0))
    needed = np.abs(dependencies) > np.linalg.norm(dual, axis=1)[:, None] * tolerance
    for j in np.flatnonzero(~needed.all(axis=0)):
        if needed[:, j].sum() > max(100, rank / 2):
            continue  # in a dense combination, small coefficients occur by chance
        parts = independent[:, needed[:, j]]
        multipliers = linalg.lstsq(parts, dependent[:, j], lapack_driver="gelsy")[0]
        if np.linalg.norm(dependent[:, j] - parts @ multipliers) <= 2 * tolerance[j]:
            dependencies[:, j] = 0
            dependencies[needed[:, j], j] = multipliers
    return dependencies, tolerance
