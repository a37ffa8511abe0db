"""CPU timing on one thread, for Python functions and R scripts."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from threadpoolctl import threadpool_limits


def cpu_seconds(function: Callable[[], object], repeats: int = 3) -> float:
    """Best CPU time of `repeats` calls with one BLAS thread, after one untimed warm-up call."""
    function()  # also loads any BLAS that the function needs, so that the limit reaches it
    times = []
    with threadpool_limits(limits=1):
        for _ in range(repeats):
            start = time.thread_time()  # process time would count BLAS threads idling in a spin
            function()
            times.append(time.thread_time() - start)
    return min(times)


def run_single_threaded(*command: object) -> str:
    """Return the standard output of `command`, run with one BLAS thread.

    Raises FileNotFoundError if the program is absent, and RuntimeError if it fails.
    """
    result = subprocess.run(
        list(map(str, command)),
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise RuntimeError(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout


def run_r(script_path: str | Path, *args: object) -> str:
    """Run an R script with `run_single_threaded`."""
    return run_single_threaded("Rscript", "--vanilla", script_path, *args)
