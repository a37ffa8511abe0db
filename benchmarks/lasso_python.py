"""Times one Python peer for benchmarks/lasso_peers.py, with the interface of lasso_glmnet.R.

python lasso_python.py DIRECTORY N TOLERANCE PEER

It imports nothing from this project and runs on Python 3.11, because some peers have no build
for the project's Python. It prints the CPU seconds of the set-up, and of all the paths.
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse


def prepare_scikit_learn(X, lambdas, tolerance, share_gram=False):
    from sklearn import set_config
    from sklearn.linear_model import lasso_path

    set_config(assume_finite=True, skip_parameter_validation=True)
    X = np.asfortranarray(X)
    options = {"tol": tolerance, "max_iter": 10**6, "check_input": False, "copy_X": False}
    solve = partial(lasso_path, X, alphas=lambdas, **options)
    if share_gram:
        gram = X.T @ X
        return lambda y: solve(y, precompute=gram, Xy=y @ X)[1].T
    return lambda y: solve(y, precompute=False)[1].T


def prepare_celer(X, lambdas, tolerance):
    from celer import celer_path

    X = np.asfortranarray(X)
    return lambda y: celer_path(X, y, "lasso", alphas=lambdas, tol=tolerance, max_iter=1000)[1].T


def prepare_skglm(X, lambdas, tolerance):
    from skglm import Lasso

    X, model = np.asfortranarray(X), Lasso(tol=tolerance, fit_intercept=False)
    return lambda y: model.path(X, y, alphas=lambdas)[1].T


def prepare_adelie(X, lambdas, tolerance):
    import adelie

    matrix = adelie.matrix.dense(np.asfortranarray(X), method="naive", n_threads=1)
    options = {"intercept": False, "early_exit": False, "progress_bar": False, "n_threads": 1}
    solve = partial(adelie.grpnet, matrix, lmda_path=lambdas, tol=tolerance, max_iters=10**7)
    return lambda y: solve(adelie.glm.gaussian(y), **options).betas


PEERS = {
    "sklearn": prepare_scikit_learn,
    "sklearn+gram": partial(prepare_scikit_learn, share_gram=True),
    "celer": prepare_celer,
    "skglm": prepare_skglm,
    "adelie": prepare_adelie,
}


def time_call(function):
    """Return the result and the least CPU time of up to 25 calls, stopping after a second."""
    times = []
    while len(times) < 25 and sum(times) < 1:
        start = time.thread_time()
        result = function()
        times.append(time.thread_time() - start)
    return result, min(times)


def main(directory, n, tolerance, peer):
    X, Y, lambdas = (np.fromfile(Path(directory, name)) for name in ("X", "Y", "lambdas"))
    X, Y = X.reshape(-1, int(n)).T, Y.reshape(-1, int(n))  # X is column-major
    prepare = partial(PEERS[peer], X, lambdas, float(tolerance))
    prepare()(Y[0])  # imports and compiles
    solve, setup_seconds = time_call(prepare)
    paths, seconds = time_call(lambda: [solve(y) for y in Y])
    rows = sparse.vstack([sparse.coo_array(path) for path in paths], format="coo")
    np.array([rows.row, rows.col, rows.data], dtype=np.float64).tofile(Path(directory, "entries"))
    print(setup_seconds, seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
