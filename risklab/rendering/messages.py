"""The messages between a host, the renderer and the browser. Fields named `*_html` are markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from riskcore.simulation import Result, Study
from risklab.figures.axis import Spec
from risklab.model.controls import Value
from risklab.model.link import Link, Query


@dataclass(frozen=True)
class FrameRequest:
    """`csv_name` names the block whose numbers are requested."""

    link: Link
    lang: str = "en"
    has_webgl: bool = True
    csv_name: str | None = None


@dataclass(frozen=True)
class Progress:
    """The state of some studies. `queue_length` counts the other clients that are waiting."""

    results: Sequence[Result | None] = ()
    fraction: float = 1.0
    is_pending: bool = False
    has_failed: bool = False
    queue_length: int = 0


class StudyRunner(Protocol):
    def __call__(self, studies: Sequence[Study], /) -> Progress:
        """Return the results so far, and keep the studies running."""


@dataclass(frozen=True, slots=True)
class PlotMessage:
    """`key` explains the kinds of mark. `data` and `layout` are Plotly's."""

    name: str
    title: str
    alt: str
    key: str
    data: list[Spec]
    layout: Spec


@dataclass(frozen=True, slots=True)
class TableMessage:
    name: str
    title: str
    table_html: str


@dataclass(frozen=True, slots=True)
class StepMessage:
    """Both sides of a proof step, such as "2.54 ≤ 5"."""

    sides: str
    holds: bool


@dataclass(frozen=True, slots=True)
class Frame:
    """Everything that the explorer shows for one link.

    Attributes
    ----------
    blocks
        None while the view waits for its first simulation results.
    values, labels, presets
        For each control: the value in use, that value as text, and the preset that it follows.
    choices
        The query from which the next change starts.
    link, share_link
        The canonical query, without and with the defaults.
    poll_ms
        When to request the frame again, or None if it is final.
    """

    view: str
    blocks: list[PlotMessage | TableMessage] | None
    readout_html: str
    notices_html: list[str]
    steps: list[StepMessage | None]
    values: dict[str, Value]
    labels: dict[str, str]
    presets: dict[str, str]
    choices: Query
    link: Query
    share_link: Query
    code: str
    status: str
    progress: float
    poll_ms: float | None
    has_failed: bool
    csv: str | None
