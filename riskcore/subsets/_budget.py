"""Time, node and cancellation limits of a search."""

import time
from dataclasses import dataclass, replace
from threading import Event

NODES_PER_ITERATION = 1000  # the node budget that allows one iteration of local search


@dataclass(frozen=True)
class Budget:
    deadline: float  # on the clock of time.monotonic
    nodes: int  # for each response
    cancel: Event | None

    @property
    def is_cancelled(self) -> bool:
        return self.cancel is not None and self.cancel.is_set()

    @property
    def is_exhausted(self) -> bool:
        return self.is_cancelled or time.monotonic() >= self.deadline

    @property
    def iteration_count(self) -> int:
        """The limit on iterations of local search."""
        return 0 if self.is_exhausted else self.nodes // NODES_PER_ITERATION

    def split(self, fraction: float) -> Budget:
        """Return a copy limited to `fraction` of the remaining time."""
        now = time.monotonic()
        return replace(self, deadline=now + fraction * (self.deadline - now))
