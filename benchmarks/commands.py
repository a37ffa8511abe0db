"""Every command as a user runs it, from the start of its process: time and peak memory.

Run with `python -m benchmarks.commands [WORD ...]`. A case runs if its name contains a WORD.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from risklab.data import limits
from tests.support.servers import find_free_port, run_server

RISKLAB = [sys.executable, "-m", "risklab"]
# An installed package has its bytecode, so the commands may write theirs.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}


def make_table(row_count, column_count, level_count=0):
    """Return correlated columns, five with nonzero coefficients, and an optional factor."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, column_count)) + rng.normal(size=(row_count, 1))
    y = X[:, :5].sum(axis=1) * 0.3 + rng.normal(size=row_count)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y).round(4)
    if level_count:
        frame["group"] = [f"g{level}" for level in rng.integers(level_count, size=row_count)]
    return frame


def make_select_case(row_count, column_count, *flags, level_count=0, name="data.csv", **dialect):
    """Return a function that saves the table and returns the command's arguments."""

    def prepare_arguments(directory):
        frame = make_table(row_count, column_count, level_count)
        save = frame.to_excel if name.endswith("xlsx") else partial(frame.to_csv, **dialect)
        save(directory / name, index=False)
        return ["select", name, "--response=y", *flags]

    return prepare_arguments


def make_repeated_row_case(row, count):
    def prepare_arguments(directory):
        (directory / "data.csv").write_bytes(b"x,y\n" + row * count)
        return ["select", "data.csv", "--response=y"]

    return prepare_arguments


CASES = {
    "help": lambda directory: ["--help"],
    "exercises": lambda directory: ["exercises", "--seed=7", "--solutions"],
    "select 50 × 3": make_select_case(50, 3),
    "select 10,000 × 30": make_select_case(10_000, 30),
    "select 100,000 × 30": make_select_case(100_000, 30),
    "select 100,000 × 30 --json, decimal commas": make_select_case(
        100_000, 30, "--json", sep=";", decimal=","
    ),
    "select 100,000 × 30 --csv, with the lasso": make_select_case(100_000, 30, "--csv"),
    "select 1,900,000 × 2": make_select_case(1_900_000, 2),
    "select 10,000 × 30, xlsx": make_select_case(10_000, 30, name="data.xlsx"),
    "select 500 × 60, exact search": make_select_case(500, 60),
    "select 500 × 70, budgeted search": make_select_case(500, 70),
    "select wide, 100 × 1,900, 2 s budget": make_select_case(
        100, 1_900, "--sigma=1", "--time-budget=2"
    ),
    "select wide, 3,000 × 2,000, 2 s budget": make_select_case(3_000, 2_000, "--time-budget=2"),
    "select 20,000 rows, 500 levels, 2 s budget": make_select_case(
        20_000, 5, "--time-budget=2", level_count=500
    ),
    "refuse too many bytes": make_repeated_row_case(b"1,2\n", limits.BYTES // 4),
    "refuse too many rows": make_repeated_row_case(b"1,2\n", 2 * limits.ROWS),
    "refuse too many columns": make_select_case(100, limits.FILE_COLUMNS + 1),
    "refuse too many design columns": make_select_case(100, limits.FILE_COLUMNS - 1),
    "refuse too many dummies": make_select_case(100_000, 2, level_count=5_000),
}


def measure_command(arguments, directory):
    """Return wall seconds, CPU seconds, peak resident bytes and the exit status."""
    start, before, peak_bytes = time.perf_counter(), os.times(), 0
    redirections = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([*RISKLAB, *arguments], cwd=directory, env=ENVIRONMENT, **redirections)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(0.01)
    wall_seconds, after = time.perf_counter() - start, os.times()
    cpu_seconds = sum(after[2:4]) - sum(before[2:4])  # the children's user and system time
    return wall_seconds, cpu_seconds, peak_bytes, process.returncode


def measure_server_start(directory):
    """Return the server process's wall seconds, CPU seconds and resident bytes once healthy."""
    port, start = find_free_port(), time.perf_counter()
    command = [*RISKLAB, f"--port={port}", "--no-browser"]
    url = f"http://127.0.0.1:{port}"
    with run_server(
        command, url, cwd=directory, env=ENVIRONMENT, stderr=subprocess.DEVNULL
    ) as server:
        wall_seconds, process = time.perf_counter() - start, server.process
        return wall_seconds, sum(process.cpu_times()[:2]), process.memory_info().rss


def print_measurement(name, wall_seconds, cpu_seconds, peak_bytes):
    print(
        f"{name:<46}{wall_seconds:6.2f} s{cpu_seconds:6.2f} s CPU{peak_bytes / 2**20:6.0f} MB",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], metavar="WORD")
    words = parser.parse_args().words

    def is_selected(name):
        return any(word in name for word in words)

    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        # Compile the solvers first, if they are not cached.
        measure_command(make_select_case(50, 3, "--csv")(directory), directory)
        if is_selected(name := "serve, until healthy"):
            print_measurement(name, *measure_server_start(directory))
        for name in filter(is_selected, CASES):
            *measurement, status = measure_command(CASES[name](directory), directory)
            assert status == name.startswith("refuse"), f"{name}: exit status {status}"
            print_measurement(name, *measurement)


if __name__ == "__main__":
    main()
