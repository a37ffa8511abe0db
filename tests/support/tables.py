"""Generated tables, and the files that people would save them as."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd

from risklab.data import read_table


def make_field_trial(row_count=30, seed=0):
    """Five measurements, shown to one decimal."""
    rng = np.random.default_rng(seed)
    X = rng.normal([50, 120, 18, 6.4], [9, 20, 3, 0.4], (row_count, 4))
    y = X @ [0.6, 0.2, 0, 0] + 15 + rng.normal(0, 2, row_count)
    return pd.DataFrame(np.c_[y, X], columns=["yield", "nitrogen", "rain", "temp", "ph"]).round(1)


def list_rows(frame):
    return [list(frame), *frame.astype(object).to_numpy().tolist()]


def write_csv(rows, delimiter=",", encoding="utf-8"):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(rows)
    return output.getvalue().encode(encoding)


def write_workbook(rows, edit_sheet=None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append([None if cell == "" else cell for cell in row])
    if edit_sheet:
        edit_sheet(workbook.active)
    workbook.save(output := io.BytesIO())
    return output.getvalue()


def read_rows(rows, file_format="csv", **options):
    content = write_workbook(rows) if file_format == "xlsx" else write_csv(rows)
    return read_table(content, f"data.{file_format}", **options)


def assert_same_cells(frame, expected):
    pd.testing.assert_frame_equal(
        frame.reset_index(drop=True),
        expected.reset_index(drop=True),
        check_dtype=False,
        check_exact=True,
    )


def get_notes(result):
    return {note.key.removeprefix("note."): str(note) for note in result.notes}


def _make_factorial(rng, shape):
    """Two-level factors, with centre points at the end."""
    values = rng.choice([150.0, 170.0], shape)
    values[-rng.integers(1, 4) :] = 160
    return values


def _make_ratings(rng, shape):
    """Correlated answers on a seven-point scale, some of them the same throughout a row."""
    level = rng.normal(4, 1.3, (shape[0], 1))
    return (level + rng.normal(size=shape) * rng.integers(2, size=level.shape)).round().clip(1, 7)


def _make_sorted_sizes(rng, shape):
    """Counts in proportion to a skewed size, largest first, as in a table of cities."""
    sizes = np.sort(rng.lognormal(4, 1.5, shape[0]))[::-1, None]
    return rng.poisson(sizes * rng.uniform(0.1, 3, shape[1]))


COLUMN_GENERATORS = {
    "normal": lambda rng, shape: rng.normal(50, 10, shape).round(rng.integers(4)),
    "centred": lambda rng, shape: rng.normal(size=shape).round(rng.integers(1, 4)),
    "binary": lambda rng, shape: rng.random(shape) < rng.uniform(0.1, 0.9),
    "integer": lambda rng, shape: rng.integers(rng.choice([3, 6, 10, 20, 100]), size=shape),
    "counts": lambda rng, shape: rng.poisson(rng.choice([0.5, 2, 8]), shape),
    "skewed": lambda rng, shape: rng.lognormal(2, 1.5, shape).round(rng.integers(3)),
    "zeros": lambda rng, shape: rng.exponential(40, shape).round() * (rng.random(shape) < 0.3),
    "cumulative": lambda rng, shape: rng.poisson(rng.choice([1, 30]), shape).cumsum(axis=0),
    "walk": lambda rng, shape: (100 + rng.normal(0, 0.2, shape).cumsum(axis=0)).round(1),
    "linear": lambda rng, shape: np.outer(
        np.arange(1, shape[0] + 1), rng.integers(1, 200, shape[1])
    ),
    "factorial": _make_factorial,
    "ratings": _make_ratings,
    "sizes": _make_sorted_sizes,
}


def make_ordinary_table(seed):
    """A table with no summary row and no index column, of a random kind and size."""
    rng = np.random.default_rng(seed)
    shape = rng.choice([4, 5, 6, 8, 12, 20, 40, 150]), rng.choice([2, 3, 4, 6, 12, 25])
    kind = rng.choice(list(COLUMN_GENERATORS))
    frame = pd.DataFrame(COLUMN_GENERATORS[kind](rng, shape).astype(float)).add_prefix("x")
    if rng.random() < 0.5:
        frame["y"] = rng.normal(20, 5, len(frame)).round(rng.integers(3))
    if rng.random() < 0.3:
        levels = [("a", "b"), ("Good", "Average", "Poor"), ("Partial", "Total", "None")]
        frame["group"] = rng.choice(levels[rng.integers(3)], len(frame))
    return kind, frame
