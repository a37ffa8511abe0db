"""A simulation on the chosen design and noise, and notices where they fall outside the theory."""

from collections.abc import Callable, Sequence
from typing import Protocol

from riskcore.simulation import SUB_GAUSSIAN, Study, is_design_feasible
from risklab.figures import Block
from risklab.lessons.shared import get_shared_text
from risklab.model.lesson import Scene
from risklab.text import Text


class DesignSettings(Protocol):
    @property
    def n(self) -> int: ...
    @property
    def d(self) -> int: ...
    @property
    def design(self) -> str: ...
    @property
    def rho(self) -> float: ...
    @property
    def seed(self) -> int: ...


class NoisyDesignSettings(DesignSettings, Protocol):
    @property
    def noise(self) -> str: ...


def list_design_studies(
    study_type: Callable[..., Study], settings: NoisyDesignSettings, /, **fields: object
) -> list[Study]:
    """Return the study for these settings, or no study if the design is infeasible."""
    if not is_design_feasible(settings.design, settings.n, settings.d):
        return []
    names = ("n", "d", "design", "rho", "noise", "seed")
    return [study_type(**{name: getattr(settings, name) for name in names}, **fields)]


def list_design_notices(settings: DesignSettings, text: Text) -> list[str]:
    if is_design_feasible(settings.design, settings.n, settings.d):
        return []
    design = text(f"choice.design.{settings.design}")
    return [get_shared_text(text)("no_design", design=design, n=settings.n, d=settings.d)]


def list_noise_notices(noise: str, text: Text) -> list[str]:
    return [] if noise in SUB_GAUSSIAN else [text("hypothesis.heavy_tails")]


def build_infeasible_scene(blocks: Sequence[Block], text: Text, notices: list[str]) -> Scene:
    """Return the scene for settings that describe no problem. `notices` give the reasons."""
    return Scene(blocks, get_shared_text(text)("nothing_to_fit"), notices)
