"""A file's rows as trimmed text cells, before any row is known to be the header."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from risklab.data import limits
from risklab.data.messages import format_excerpt, make_data_error
from risklab.data.parsing.arrays import BoolArray, IndexArray

_BATCH_ROWS = 256


@dataclass(frozen=True)
class Grid:
    """Rows of any length, stored as one array of cells. Row indices count from 0."""

    cells: pa.StringArray
    starts: IndexArray
    lengths: IndexArray

    def get_row(self, row: int) -> list[str]:
        return list(self.cells.slice(self.starts[row], self.lengths[row]).to_pylist())

    def take_column(self, column: int, rows: IndexArray) -> pa.StringArray:
        """Return one cell of each row, null where the row is too short."""
        return self.cells.take(
            pa.array(self.starts[rows] + column, mask=self.lengths[rows] <= column)
        )

    def has_text(self, rows: IndexArray, first_column: int = 0) -> BoolArray:
        """Mark the rows that hold any character from `first_column` on."""
        byte_offsets = np.frombuffer(self.cells.buffers()[1], np.int32)
        starts, ends = self.starts[rows], self.starts[rows] + self.lengths[rows]
        first_offsets = byte_offsets[np.minimum(starts + first_column, ends)]
        return np.asarray(first_offsets < byte_offsets[ends])

    def format_row(self, row: int) -> str:
        return format_excerpt(" ".join(filter(None, self.get_row(row))))


def build_grid(rows: Iterable[list[str]]) -> Grid:
    """Move the rows into Arrow in batches: a Python string per cell is ten times larger."""
    remaining, batches = iter(rows), []
    row_count = cell_count = 0
    while batch := list(islice(remaining, _BATCH_ROWS)):
        row_count, cell_count = row_count + len(batch), cell_count + sum(map(len, batch))
        check_table_size(row_count, max(map(len, batch)), cell_count)
        batches.append(pa.array(batch, pa.list_(pa.string())))
    if not cell_count:
        raise make_data_error("empty")
    packed = pa.concat_arrays(batches)
    offsets = packed.offsets.to_numpy().astype(np.intp)
    return Grid(pc.utf8_trim_whitespace(packed.values), offsets[:-1], np.diff(offsets))


def check_table_size(row_count: int, column_count: int, cell_count: int) -> None:
    if row_count > limits.ROWS or column_count > limits.FILE_COLUMNS or cell_count > limits.CELLS:
        raise make_data_error(
            "table_too_large",
            rows=limits.ROWS,
            columns=limits.FILE_COLUMNS,
            millions=limits.CELLS / 1e6,
        )
