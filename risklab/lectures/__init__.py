"""Lecture files: Markdown whose steps are links to views. docs/lectures.md has the format."""

from pathlib import Path

SHIPPED_LECTURES = ("risk-inflation", "lasso")
# `risklab present` passes its file's path to the server in this variable.
PRESENTED_PATH_VARIABLE = "RISKLAB_LECTURE"
PRESENTED_NAME = "presented"


def get_shipped_path(name: str, lang: str) -> Path:
    return Path(__file__).with_name("files") / f"{name}.{lang}.md"
