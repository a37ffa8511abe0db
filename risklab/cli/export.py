"""Write the course as a static site, with working sliders, that opens offline."""

import argparse
import sys
from functools import partial
from pathlib import Path

from risklab.cli.present import LECTURE_HELP, load_lecture
from risklab.text import Text

_MAX_LISTED_CONFLICTS = 10
_LOG_INTERVAL_SECONDS = 10


def parse_directory(argument: str) -> Path:
    """Reject the empty string, which an unset shell variable gives and `Path` reads as `.`."""
    if not argument:
        raise argparse.ArgumentTypeError("must not be empty; use . for the current directory")
    return Path(argument)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "output_directory", metavar="DIR", type=parse_directory, help="created if it does not exist"
    )
    parser.add_argument("--lecture", metavar="FILE", help=f"becomes index.html; {LECTURE_HELP}")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from risklab.export.course import export_course
    from risklab.export.lectures import add_lectures
    from risklab.export.output import ExportConflictError

    lecture = None
    if arguments.lecture is not None:
        lecture = load_lecture(arguments.lecture, arguments.lang)
        if not lecture:
            return 1
    lang = arguments.lang or (lecture and lecture.lang) or "en"
    text, directory = Text(lang), arguments.output_directory
    try:
        view_count = export_course(
            directory,
            lang,
            extend_site=partial(add_lectures, index_lecture=lecture),
            report_progress=lambda futures, count: tqdm(
                futures,
                text("export.progress"),
                count,
                mininterval=0.1 if sys.stderr.isatty() else _LOG_INTERVAL_SECONDS,
                bar_format="{l_bar}{bar}| {n}/{total} [{elapsed}]",
            ),
        )
    except ExportConflictError as error:
        print(text("export.conflict", count=len(error.paths)), file=sys.stderr)
        for path in error.paths[:_MAX_LISTED_CONFLICTS]:
            print(f"  {directory / path}", file=sys.stderr)
        if len(error.paths) > _MAX_LISTED_CONFLICTS:
            print("  …", file=sys.stderr)
        return 1
    except OSError as error:
        path = str(error.filename or directory)
        print(text("export.failed", path=path, cause=error.strerror), file=sys.stderr)
        return 1
    print(text("export.done", count=view_count, index=str(directory / "index.html")))
    return 0
