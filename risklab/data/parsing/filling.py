"""Fill in the cells that stand for the cell above them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from risklab.data.parsing.arrays import fill_down
from risklab.data.parsing.vocabulary import DITTO_MARKS

_DITTO_LOOKUP = pc.SetLookupOptions(pa.array(sorted(DITTO_MARKS)))


def fill_ditto_marks(cells: pa.Array) -> pa.Array | None:
    """Replace each ditto mark with the cell above it, or return None if there is none."""
    is_ditto = pc.is_in(cells, options=_DITTO_LOOKUP)
    if not is_ditto.true_count or is_ditto[0].as_py():
        return None
    return fill_down(cells, np.asarray(is_ditto))


def fill_group_labels(cells: pa.Array, is_first_column: bool) -> pa.Array | None:
    """Fill down labels that appear only on the first row of each group, or return None.

    Merged cells look like this once they are saved as CSV. Unlike scattered comments, such labels
    start in the first row, and either stand in the first column or have groups of one size.
    """
    if cells[0].as_py() == "":
        return None
    is_blank = np.asarray(pc.binary_length(cells)) == 0
    starts = np.flatnonzero(~is_blank)
    if not 2 <= len(starts) <= len(cells) / 2 or len(cells.unique()) <= len(starts):
        return None
    sizes = np.diff(starts, append=len(cells))
    return fill_down(cells, is_blank) if is_first_column or (sizes == sizes[0]).all() else None
