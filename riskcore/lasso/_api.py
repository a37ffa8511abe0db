"""`lasso_path`: argument checks, scaling, and the choice of a full Gram matrix or a working set."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from riskcore._checks import (
    check_nonnegative,
    check_responses,
    check_same_labels,
    convert_design_matrix,
)
from riskcore._scaling import ScaledMatrix, scale_matrix
from riskcore.typing import FloatArray

# The full Gram matrix is faster when there is at least one response per this many columns.
COLUMNS_PER_RESPONSE = 250
MAX_GRAM_ENTRIES = 2**25  # 256 MB


@dataclass(frozen=True, eq=False)
class LassoPath:
    """Lasso solutions.

    Attributes
    ----------
    lambdas : ndarray
        The values of λ, in the order given.
    sparse : scipy.sparse.csr_array
        Row ``replicate * len(lambdas) + i`` is θ̂ at ``lambdas[i]``.
    """

    lambdas: FloatArray
    sparse: sparse.csr_array

    @property
    def replicates(self) -> int:
        return int(self.sparse.shape[0]) // len(self.lambdas)

    def coefficients(self, replicate: int = 0) -> FloatArray:
        """Return θ̂ for one response, with shape (len(lambdas), d)."""
        if not isinstance(replicate, int | np.integer) or not 0 <= replicate < self.replicates:
            raise ValueError(
                f"replicate must be an integer from 0 to {self.replicates - 1}; got {replicate!r}"
            )
        start = int(replicate) * len(self.lambdas)
        dense: FloatArray = self.sparse[start : start + len(self.lambdas)].toarray()
        return dense


def lasso_path(X: ArrayLike, y: ArrayLike, lambdas: ArrayLike) -> LassoPath:
    """Minimise ‖y − Xθ‖²/(2n) + λ‖θ‖₁ at each λ, with no intercept and no standardisation.

    Column j violates its optimality (KKT) condition by at most 1e-9·λ or, where rounding error
    is larger than that, by 1e-13·rms(Xⱼ)·(rms(y) + Σᵢ rms(Xᵢ)|θ̂ᵢ|). A solver that cannot reach
    this raises RuntimeError.

    Parameters
    ----------
    X : array_like, shape (n, d)
        The design.
    y : array_like, shape (n,) or (replicates, n)
        One or more responses.
    lambdas : array_like
        Values of λ ≥ 0, in any order.

    Returns
    -------
    LassoPath
        The solutions. Where the minimiser is not unique, one of them.

    Examples
    --------
    >>> X = [[1, 2, -1], [1, 1, 0], [1, 2, 1]]
    >>> path = lasso_path(X, [1, 3, 2], [0.2, 0.4, 0.6, 1.0])
    >>> np.count_nonzero(path.coefficients(), axis=1).tolist()
    [2, 1, 2, 1]
    """
    check_same_labels(X=(X, 0), y=(y, -1))
    matrix = convert_design_matrix(X)
    n, d = matrix.shape
    # BLAS would copy a strided matrix at every product.
    design = scale_matrix("X", matrix if matrix.flags.forc else np.ascontiguousarray(matrix))
    responses = scale_matrix("y", np.atleast_2d(check_responses(y, n)).T)
    response_count = responses.values.shape[1]
    lambdas = np.array(check_nonnegative("lambdas", lambdas), ndmin=1)
    if lambdas.ndim != 1 or len(lambdas) == 0:
        raise ValueError(f"lambdas must be a number or a non-empty list; got shape {lambdas.shape}")
    if d == 0 or response_count == 0:
        return LassoPath(lambdas, sparse.csr_array((response_count * len(lambdas), d)))

    order = np.argsort(-lambdas, kind="stable")
    with np.errstate(over="ignore"):
        scaled_lambdas = np.ldexp(lambdas[order], -design.exponent - responses.exponent)
    # θ = 0 at any λ above this, since no column's or response's rms exceeds 1e60.
    rows = _solve_paths(design, responses, np.minimum(scaled_lambdas, 1e121))
    if exponent := responses.exponent - design.exponent:
        with np.errstate(over="ignore"):
            rows.data = np.ldexp(rows.data, exponent)
        if not (np.isfinite(rows.data) & (rows.data != 0)).all():
            raise ValueError("y and X must have scales whose ratio, the unit of θ̂, fits in float64")
    if (np.diff(order) < 0).any():
        first_rows = len(lambdas) * np.arange(response_count)
        rows = rows[np.add.outer(first_rows, np.argsort(order)).ravel()]
    return LassoPath(lambdas, rows)


def _solve_paths(
    design: ScaledMatrix, responses: ScaledMatrix, lambdas: FloatArray
) -> sparse.csr_array:
    from riskcore.lasso._solve import solve_gram_paths  # these load numba
    from riskcore.lasso._working_set import Screen, solve_path

    X, Y = design.values, responses.values.T
    n, d = X.shape
    if d <= COLUMNS_PER_RESPONSE * len(Y) and d * d <= max(MAX_GRAM_ENTRIES, X.size):
        gram = X.T @ X
        gram /= n
        return solve_gram_paths(gram, n, Y @ X / n, responses.column_rms, lambdas)
    screen = Screen(design)
    paths = [solve_path(design, screen, y, lambdas) for y in Y]
    return paths[0] if len(paths) == 1 else sparse.vstack(paths, format="csr")
