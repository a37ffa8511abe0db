"""A lesson is a few views. A view turns settings into figures and a sentence."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent
from typing import Any, Concatenate, Literal

from riskcore.simulation import Result, Study
from risklab.figures import Block, Chart
from risklab.model.controls import Control
from risklab.model.settings import Settings
from risklab.text import Text

_RELATIVE_TOLERANCE = 1e-7  # of a proof step, for rounding and solver error


@dataclass(frozen=True)
class ProofStep:
    """Both sides of one step of a proof, at the current settings.

    The relation "→" states a limit, so it neither holds nor fails at finite settings.
    """

    left: float
    relation: Literal["≤", "<", "=", "≥", ">", "→"]
    right: float

    @property
    def holds(self) -> bool:
        tolerance = _RELATIVE_TOLERANCE * max(abs(self.left), abs(self.right), 1e-5)
        left, right = self.left, self.right
        is_equal = left == right or abs(left - right) <= tolerance < float("inf")
        outcomes = {
            "≤": left < right or is_equal,
            "<": left < right,
            "=": is_equal,
            "≥": left > right or is_equal,
            ">": left > right,
            "→": True,
        }
        return bool(outcomes[self.relation])


@dataclass
class Scene:
    """What a view shows.

    Attributes
    ----------
    blocks
        Figures and tables.
    readout
        The Markdown sentence that quotes their numbers.
    notices
        A Markdown sentence for each hypothesis that fails.
    proof_steps
        One item for each step of the view's proof: None where a step compares no numbers.
    """

    blocks: Sequence[Block]
    readout: str = ""
    notices: Sequence[str] = ()
    proof_steps: Sequence[ProofStep | None] = ()

    def __post_init__(self) -> None:
        charts = [block for block in self.blocks if isinstance(block, Chart)]
        for chart in charts:
            chart.charts_per_row = min(len(charts), 2)


def _list_no_studies(settings: Settings) -> Sequence[Study]:
    return ()


@dataclass(frozen=True, eq=False)
class View[S: Settings]:
    """One tab of a page.

    Attributes
    ----------
    build
        Called as ``build(settings, text, *results)`` with one result for each study: None at
        first, then partial, then complete. It returns None while it has nothing to show.
    code
        Reproduces the view's numbers, with each setting available as a variable.
    is_pinnable
        False for a view without 2-D curves to compare.
    exported_keys
        The controls that stay live in the static site, the most important first. The default is
        the first two sliders or choices that are not advanced.
    """

    name: str
    settings_type: type[S]
    build: Callable[Concatenate[S, Text, ...], Scene | None]
    code: str
    list_studies: Callable[[S], Sequence[Study]] = _list_no_studies
    is_pinnable: bool = True
    exported_keys: tuple[str, ...] = ()

    @property
    def controls(self) -> dict[str, Control[Any]]:
        return self.settings_type.controls

    @cached_property
    def _snippet_parts(self) -> tuple[str, list[str], str]:
        lines = dedent(self.code).strip().splitlines()
        imports = [line for line in lines if line.startswith(("import ", "from "))]
        body = "\n".join(line for line in lines if line not in imports).strip()
        modules = {"np": "import numpy as np", "riskcore": "import riskcore"}
        header = [line for name, line in modules.items() if re.search(rf"\b{name}\.", body)]
        used_keys = [key for key in self.controls if re.search(rf"\b{key}\b(?!=)", body)]
        return "\n".join(header + imports), used_keys, body

    def format_snippet(self, settings: S) -> str:
        """Return `code` as a complete program, with its imports and settings."""
        header, used_keys, body = self._snippet_parts
        assignments = "\n".join(f"{key} = {getattr(settings, key)!r}" for key in used_keys)
        return "\n\n".join(filter(None, [header, assignments, body]))

    def build_complete_scene(self, settings: S, text: Text) -> Scene:
        """Run every study in this process, and build the scene."""
        results: list[Result] = [study.run() for study in self.list_studies(settings)]
        scene = self.build(settings, text, *results)
        assert scene is not None
        return scene


@dataclass(frozen=True, eq=False)
class Lesson:
    """`name` names the lesson's directory, its page script and, with hyphens, its address.

    Without `shares_settings`, each view opens on its own defaults.
    """

    name: str
    views: tuple[View[Any], ...]
    shares_settings: bool = True

    def get_view(self, name: str | None) -> View[Any] | None:
        """Return the view of that name, or the first view if `name` is None."""
        return next((view for view in self.views if name in (None, view.name)), None)

    def get_text(self, lang: str) -> Text:
        return Text(lang, f"lessons.{self.name}")
