"""Check a lecture file, and present it."""

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from risklab.cli import serve
from risklab.lectures import (
    PRESENTED_NAME,
    PRESENTED_PATH_VARIABLE,
    SHIPPED_LECTURES,
    get_shipped_path,
)

if TYPE_CHECKING:
    from risklab.lectures.parser import Lecture

LECTURE_HELP = f"a Markdown file, or a shipped lecture: {', '.join(SHIPPED_LECTURES)}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lecture", metavar="FILE", help=LECTURE_HELP)
    serve.add_arguments(parser)


def _find_lecture(argument: str, lang: str | None) -> Path:
    is_shipped = argument in SHIPPED_LECTURES and not Path(argument).is_file()
    return get_shipped_path(argument, lang or "en") if is_shipped else Path(argument)


def load_lecture(argument: str, lang: str | None) -> Lecture | None:
    """Read the lecture that a command names. Print its faults and return None if it has any."""
    from risklab.lectures.parser import LectureError, read_lecture

    try:
        return read_lecture(_find_lecture(argument, lang), lang or "en")
    except LectureError as error:
        print(error, file=sys.stderr)
        return None


def run(arguments: argparse.Namespace) -> int:
    if not (lecture := load_lecture(arguments.lecture, arguments.lang)):
        return 1
    path = _find_lecture(arguments.lecture, arguments.lang)
    os.environ[PRESENTED_PATH_VARIABLE] = str(path.absolute())
    return serve.serve_dashboard(
        arguments.host,
        arguments.port,
        open_browser=not arguments.no_browser,
        path=f"lecture/{PRESENTED_NAME}?lang={arguments.lang or lecture.lang or 'en'}",
    )
