"""Show which columns of a data file RIC, Cp, AIC, BIC and adjusted R² select."""

import argparse
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from risklab.text import Text

_READ_OPTIONS = (
    "encoding",
    "delimiter",
    "decimal",
    "header_row",
    "missing",
    "sheet",
    "keep_rows",
    "skip_rows",
)
_ANALYSIS_OPTIONS = ("drop", "sigma", "keep", "categorical", "original_p", "time_budget")
_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = Text("en", "data")

    def add_option(
        name: str, add: Callable[..., Any] = parser.add_argument, **settings: Any
    ) -> None:
        add(_format_flag(name), help=text(f"help.{name}"), **settings)

    parser.add_argument("file", metavar="FILE", type=Path, help=text("help.file"))
    add_option("response", required=True, metavar="NAME")
    for name in ("drop", "keep", "categorical"):
        add_option(name, action="append", metavar="COLUMN")
    add_option("sigma", type=float, metavar="S")
    add_option("original_p", type=int, metavar="P")
    add_option("time_budget", type=float, metavar="SECONDS")
    output_formats = parser.add_mutually_exclusive_group()
    for name in ("json", "csv"):
        add_option(name, output_formats.add_argument, action="store_true")
    add_option("missing", action="append", metavar="VALUE")
    add_option("decimal", choices=[".", ","], metavar="MARK")
    add_option("delimiter", type=lambda name: _DELIMITERS.get(name, name), metavar="NAME")
    add_option("encoding", metavar="NAME")
    add_option("header_row", type=int, metavar="ROW")
    add_option("sheet", metavar="NAME")
    for name in ("keep_rows", "skip_rows"):
        add_option(name, action="extend", type=_parse_row_numbers, metavar="ROWS")


def _parse_row_numbers(argument: str) -> list[int]:
    """Parse a list such as 12,30-32."""
    rows: list[int] = []
    for part in argument.split(","):
        match = re.fullmatch(r"\s*(\d{1,7})(?:-(\d{1,7}))?\s*", part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise argparse.ArgumentTypeError(f"expected rows such as 12,30-32; got {argument!r}")
        rows += range(int(match[1]), int(match[2] or match[1]) + 1)
    return rows


def run(arguments: argparse.Namespace) -> int:
    from risklab import data
    from risklab.data import limits
    from risklab.data.messages import format_excerpt

    def get_given_options(names: tuple[str, ...]) -> dict[str, Any]:
        return {k: value for k in names if (value := getattr(arguments, k)) is not None}

    lang, path = arguments.lang, arguments.file
    try:
        with path.open("rb") as file:
            content = file.read(limits.BYTES + 1)
        table = data.read_table(content, path.name, **get_given_options(_READ_OPTIONS))
        analysis = data.analyse(
            table, arguments.response, lasso=arguments.csv, **get_given_options(_ANALYSIS_OPTIONS)
        )
    except OSError as error:
        name = format_excerpt(path, 200)
        return _report_error(
            Text(lang, "data")("error.unreadable", name=name, cause=error.strerror)
        )
    except data.DataError as error:
        option_hint = f" [{_format_flag(error.option)}]" if error.option else ""
        return _report_error(error.message.render(lang) + option_hint)

    if arguments.csv:
        sys.stdout.buffer.write(data.to_csv(analysis, lang).encode())
        for message in analysis.notes:
            print(message.render(lang), file=sys.stderr)
    elif arguments.json:
        print(json.dumps(data.to_json(analysis, lang), indent=2, allow_nan=False))
    else:
        print(data.to_text(analysis, lang))
    return 0


def _format_flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _report_error(message: str) -> int:
    print(message, file=sys.stderr)
    return 1
