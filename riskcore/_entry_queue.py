"""A bounded priority queue of inactive columns, largest KKT violation first."""

from typing import NamedTuple

import numpy as np

from riskcore._compile import jit_function
from riskcore.typing import FloatArray, IntArray


class EntryQueue(NamedTuple):
    size: IntArray  # one element
    column: IntArray
    violation: FloatArray


def make_entry_queue(capacity: int) -> EntryQueue:
    return EntryQueue(np.zeros(1, np.int64), np.zeros(capacity, np.int64), np.zeros(capacity))


@jit_function
def push_violator(queue: EntryQueue, column: int, violation: float) -> None:
    index = queue.size[0]
    if index < len(queue.column):
        queue.size[0] += 1
    elif violation > queue.violation[index - 1]:
        index -= 1
    else:
        return
    while index > 0 and queue.violation[index - 1] < violation:
        queue.column[index] = queue.column[index - 1]
        queue.violation[index] = queue.violation[index - 1]
        index -= 1
    queue.column[index], queue.violation[index] = column, violation
