"""Other lasso solvers, each run in a subprocess on one thread.

Set PEER_PYTHON to the interpreter that has adelie, celer, skglm and scikit-learn, if they are not
installed beside this project.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from benchmarks.timing import run_single_threaded
from riskcore.typing import FloatArray

DIRECTORY = Path(__file__).parent
PEER_PYTHON = os.environ.get("PEER_PYTHON", sys.executable)


class Problem(NamedTuple):
    X: FloatArray
    Y: FloatArray
    lambdas: FloatArray


class Run(NamedTuple):
    setup_seconds: float  # once for the design
    response_seconds: float
    rows: sparse.csr_array  # laid out like LassoPath.sparse

    def compute_amortised_seconds(self, response_count: int) -> float:
        return self.response_seconds + self.setup_seconds / response_count


class Peer(NamedTuple):
    name: str
    max_tolerance: float

    def is_installed(self) -> bool:
        if self.name == "glmnet":
            command = ["Rscript", "-e", "library(glmnet)"]
        else:
            command = [PEER_PYTHON, "-c", f"import {self.name.partition('+')[0]}"]
        if not shutil.which(command[0]):
            return False
        return subprocess.run(command, capture_output=True).returncode == 0

    def run(self, problem: Problem, tolerance: float) -> Run:
        n, d = problem.X.shape
        if self.name == "glmnet":
            command = ["Rscript", "--vanilla", DIRECTORY / "lasso_glmnet.R"]
        else:
            command = [PEER_PYTHON, "-P", DIRECTORY / "lasso_python.py"]
        with tempfile.TemporaryDirectory() as directory:
            for name, array in problem._replace(X=problem.X.T)._asdict().items():
                array.tofile(Path(directory, name))
            output = run_single_threaded(*command, directory, n, tolerance, self.name)
            row, column, value = np.fromfile(Path(directory, "entries")).reshape(3, -1)
        setup_seconds, seconds = map(float, output.split())
        shape = (len(problem.Y) * len(problem.lambdas), d)
        rows = sparse.csr_array((value, (row.astype(int), column.astype(int))), shape=shape)
        return Run(setup_seconds, seconds / len(problem.Y), rows)


PEERS = [
    Peer("glmnet", 1e-10),
    Peer("adelie", 1e-10),
    Peer("celer", 1e-5),
    Peer("sklearn", 1e-5),
    Peer("sklearn+gram", 1e-5),
    Peer("skglm", 1e-5),
]
