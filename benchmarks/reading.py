"""CPU time of `read_table`, alone or as a ratio to another checkout of risklab.

Run with `python -m benchmarks.reading [--baseline DIRECTORY] [WORD ...]`. Words select the cases
whose names contain them.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

# Each checkout runs in its own process, because both packages are called risklab.
TIMING_SCRIPT = """
import contextlib, sys, time, timeit
from risklab.data import DataError, analyse, read_table
content, is_refused = open(sys.argv[1], "rb").read(), sys.argv[2] == "True"
def run():
    table = read_table(content, "data.csv")
    if is_refused:
        with contextlib.suppress(DataError):
            analyse(table, "y")
print(min(timeit.repeat(run, timer=time.process_time, number=1, repeat=1 if is_refused else 3)))
"""


def make_numbers(row_count, column_count):
    values = np.random.default_rng(0).normal(50, 10, (row_count, column_count))
    return pd.DataFrame(values).add_prefix("x").round(4)


def make_mixed(row_count):
    """Numbers with missing cells, an identifier and categories."""
    frame = make_numbers(row_count, 27)
    frame.loc[::50, "x3"] = np.nan
    groups = np.random.default_rng(1).choice(["north", "south", "east"], (row_count, 2))
    return frame.assign(name=[f"P{k}" for k in range(row_count)], a=groups[:, 0], b=groups[:, 1])


def make_wide_text():
    cells = np.random.default_rng(0).choice(["red", "green", "blue"], (30, 4_999))
    return pd.DataFrame(cells).add_prefix("x").assign(y=make_numbers(30, 1)["x0"])


CASES = {
    "100,000 × 30": lambda: make_numbers(100_000, 30).to_csv(index=False),
    "100,000 × 30, with text": lambda: make_mixed(100_000).to_csv(index=False),
    "100,000 × 30, decimal commas": lambda: CASES["100,000 × 30"]().translate({44: ";", 46: ","}),
    "100,000 × 6": lambda: make_numbers(100_000, 6).to_csv(index=False),
    "1,000,000 × 6": lambda: make_numbers(1_000_000, 6).to_csv(index=False),
    "refuse 30 × 4,999 text columns": lambda: make_wide_text().to_csv(index=False),
}


def measure_seconds(checkout, path, is_refused):
    command = [sys.executable, "-c", TIMING_SCRIPT, path, str(is_refused)]
    return float(subprocess.check_output(command, cwd=checkout))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], metavar="WORD")
    parser.add_argument("--baseline", type=Path, metavar="DIRECTORY")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "data.csv"
        for name, make_text in CASES.items():
            if not any(word in name for word in arguments.words):
                continue
            path.write_text(make_text(), "utf-8")
            is_refused = name.startswith("refuse")
            seconds = measure_seconds(Path(__file__).parents[1], path, is_refused)
            line = f"{name:<34}{seconds:6.2f} s"
            if arguments.baseline:
                ratio = seconds / measure_seconds(arguments.baseline, path, is_refused)
                line += f"{ratio:6.2f} × the baseline"
            print(line, flush=True)


if __name__ == "__main__":
    main()
