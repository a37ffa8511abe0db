"""How often reading loses a row of an ordinary table, and how often it finds a summary row.

Run with `python -m benchmarks.false_alarms [TABLE_COUNT] [--first-seed SEED]`, or with
`--directory DIRECTORY` to read its CSV files instead of generated tables.
"""

import argparse
from collections import Counter
from pathlib import Path

import pandas as pd

from risklab.data import DataError, read_table
from tests.support.tables import make_ordinary_table


def count_rows_read(frame):
    """Return the number of observations read, or None if the table is refused."""
    content = frame.to_csv(index=False, float_format="%.15g").encode()
    try:
        table = read_table(content, "data.csv", decimal=".")
    except DataError:
        return None
    return None if table.ambiguous_rows else len(table.frame)


def iterate_tables(arguments):
    if arguments.directory:
        for path in sorted(arguments.directory.glob("*.csv"))[: arguments.table_count]:
            yield path.stem, pd.read_csv(path, float_precision="round_trip").dropna(how="all")
    else:
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.table_count):
            kind, frame = make_ordinary_table(seed)
            yield f"seed {seed}, {kind}", frame


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table_count", nargs="?", type=int, default=1_000)
    parser.add_argument("--first-seed", type=int, default=1_000_000)
    parser.add_argument("--directory", type=Path)
    counts = Counter()
    for index, (name, frame) in enumerate(iterate_tables(parser.parse_args())):
        counts["tables"] += 1
        numbers = frame.select_dtypes("number")
        if (row_count := count_rows_read(frame)) != len(frame):
            counts["false alarms"] += 1
            print(f"{name}: {frame.shape}, {row_count} rows read", flush=True)
        elif index % 5 < 2 and row_count >= 12 and numbers.shape[1] >= 2:
            statistic = ("sum", "mean")[index % 5]
            extended = pd.concat([frame, numbers.agg([statistic]).round(2)])
            counts[f"{statistic} appended"] += 1
            counts[f"{statistic} found"] += count_rows_read(extended) == row_count
    print(f"{counts['false alarms']} false alarms in {counts['tables']} tables")
    for statistic in ("sum", "mean"):
        found, appended = counts[f"{statistic} found"], counts[f"{statistic} appended"]
        print(f"unlabelled {statistic}: found {found} of {appended}")


if __name__ == "__main__":
    main()
