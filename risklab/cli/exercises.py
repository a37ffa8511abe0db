"""Print sheets of practice questions and their key, or write a question bank for an LMS."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from risklab.text import Text

if TYPE_CHECKING:
    from risklab.exercises.question import Question

_BANK_FORMATS = ("moodle", "qti")
_DEFAULT_VARIANT_COUNT, _MAX_VARIANT_COUNT = 10, 200
_SHEET_OPTIONS = ("seed", "students", "column", "no_key", "key_only")


class _UsageError(ValueError):
    """The message is for the user."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = Text("en", "exercises")
    seeds = parser.add_mutually_exclusive_group()
    seeds.add_argument("--seed", metavar="N", help=text("help.seed"))
    seeds.add_argument("--students", metavar="FILE", type=Path, help=text("help.students"))
    parser.add_argument("--column", help=text("help.column"))
    key = parser.add_mutually_exclusive_group()
    key.add_argument("--no-key", action="store_true", help=text("help.no_key"))
    key.add_argument("--solutions", action="store_true", help=text("help.solutions"))
    parser.add_argument("--key-only", action="store_true", help=text("help.key_only"))
    parser.add_argument("--questions", metavar="LIST", help=text("help.questions"))
    formats = ("text", "html", *_BANK_FORMATS)
    parser.add_argument("--format", choices=formats, default="text", help=text("help.format"))
    variants_help = text("help.variants", default=_DEFAULT_VARIANT_COUNT)
    parser.add_argument("--variants", metavar="N", type=int, help=variants_help)
    parser.add_argument("--output", metavar="FILE", type=Path, help=text("help.output"))


def _select_questions(selection: str | None, text: Text) -> list[Question]:
    from risklab.exercises import QUESTIONS

    questions = list(QUESTIONS.values())
    numbers: set[int] = set()
    for item in (f"1-{len(questions)}" if selection is None else selection).split(","):
        match = re.fullmatch(r"(\d{1,3})(?:[-–](\d{1,3}))?", item.replace(" ", ""))
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= first <= last <= len(questions):
            raise _UsageError(text("usage.questions", count=len(questions), value=repr(item)))
        numbers.update(range(first, last + 1))
    return [questions[number - 1] for number in sorted(numbers)]


def _render_bank(arguments: argparse.Namespace, questions: Sequence[Question], text: Text) -> bytes:
    from risklab.exercises import documents

    for option in _SHEET_OPTIONS:
        if getattr(arguments, option):
            raise _UsageError(text("usage.sheet_option", option=f"--{option.replace('_', '-')}"))
    variant_count = _DEFAULT_VARIANT_COUNT if arguments.variants is None else arguments.variants
    if not 1 <= variant_count <= _MAX_VARIANT_COUNT:
        raise _UsageError(text("usage.variants", high=_MAX_VARIANT_COUNT, value=variant_count))
    if arguments.format == "qti" and not arguments.output and sys.stdout.isatty():
        raise _UsageError(text("usage.terminal"))
    render = documents.render_qti if arguments.format == "qti" else documents.render_moodle
    return render(documents.draw_bank(questions, variant_count), text)


def _list_seeds(arguments: argparse.Namespace, text: Text) -> list[str]:
    from risklab.exercises.seeds import DEFAULT_SEED, parse_seed

    if arguments.students:
        from risklab.exercises.roster import RosterError, read_roster

        try:
            seeds = read_roster(arguments.students, arguments.column, text)
        except RosterError as error:
            raise _UsageError(f"{arguments.students}: {error}") from error
        print(
            text("roster.read", count=len(seeds), first=seeds[0], last=seeds[-1]), file=sys.stderr
        )
        return seeds
    if (seed := parse_seed(DEFAULT_SEED if arguments.seed is None else arguments.seed)) is None:
        raise _UsageError(text("seed.unreadable"))
    return [seed]


def _render_sheets(arguments: argparse.Namespace, questions: Sequence[Question], text: Text) -> str:
    from risklab.exercises import make_sheet, printing

    if arguments.variants is not None:
        raise _UsageError(text("usage.bank_option"))
    if arguments.no_key and arguments.key_only:
        raise _UsageError(text("usage.nothing"))
    sheets = {seed: make_sheet(seed, questions) for seed in _list_seeds(arguments, text)}
    has_questions, has_key = not arguments.key_only, not arguments.no_key
    if arguments.format == "html":
        from risklab.exercises.documents import render_sheets

        return render_sheets(
            sheets,
            text,
            has_questions=has_questions,
            has_key=has_key,
            has_solutions=arguments.solutions,
        )
    pages = [printing.format_sheet(*sheet, text) for sheet in sheets.items() if has_questions]
    if has_key:
        keys = (
            printing.format_key(*sheet, text, has_solutions=arguments.solutions)
            for sheet in sheets.items()
        )
        pages.append("\n\n".join(keys))
    # A form feed starts each student's sheet, and the key, on a new page.
    return ("\n\f\n" if arguments.students else "\n\n\n").join(pages) + "\n"


def run(arguments: argparse.Namespace) -> int:
    text = Text(arguments.lang or "en", "exercises")
    try:
        # A bank cannot be drawn again, and the path may be the class list.
        if arguments.output and arguments.output.exists():
            raise _UsageError(text("usage.exists", path=str(arguments.output)))
        questions = _select_questions(arguments.questions, text)
        if arguments.format in _BANK_FORMATS:
            content = _render_bank(arguments, questions, text)
        else:
            content = _render_sheets(arguments, questions, text).encode()
    except _UsageError as error:
        print(error, file=sys.stderr)
        return 2
    if arguments.output:
        arguments.output.write_bytes(content)
    elif arguments.format == "qti":
        sys.stdout.buffer.write(content)
    else:
        sys.stdout.write(content.decode())
    return 0
