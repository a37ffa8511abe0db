"""Serve the risklab dashboard, or run one of its commands."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress


def _build_parser() -> argparse.ArgumentParser:
    # Imported here, so that Ctrl-C during the imports prints no traceback.
    from risklab.cli import exercises, export, present, select, serve
    from risklab.text import LANGUAGES

    parser = argparse.ArgumentParser(prog="risklab", description=__doc__)
    serve.add_arguments(parser)
    parser.set_defaults(run=serve.run)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (select, present, export, exercises):
        summary = (module.__doc__ or "").partition("\n")[0]
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        # Without the option, a lecture is in the language of its links.
        default_lang = None if module in (present, export) else "en"
        command.add_argument(
            "--lang", choices=LANGUAGES, default=default_lang, help="language of the output"
        )
        command.set_defaults(run=module.run)
    return parser


def _configure_process() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows cannot otherwise encode Π
    # On small matrices extra BLAS threads only spin, which on a busy machine takes minutes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports allocate many objects and no garbage, so collect rarely, and not at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


@contextmanager
def _terminate_on_interrupt() -> Iterator[None]:
    """Give SIGINT its default action, which ends the process at once.

    `KeyboardInterrupt` would wait for a compiled solver to return, and inside numba's callbacks
    or an extension's import it is printed or turned into another exception.
    """
    handler = signal.getsignal(signal.SIGINT)
    is_main_thread = threading.current_thread() is threading.main_thread()
    if handler is not signal.default_int_handler or not is_main_thread:
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _run_command(argv: Sequence[str] | None) -> int:
    try:
        _configure_process()
        arguments = _build_parser().parse_args(argv)
        exit_status: int = arguments.run(arguments)
        return exit_status
    finally:
        sys.stdout.flush()


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, by default the process's arguments, and return its exit status."""
    with _terminate_on_interrupt():
        try:
            return _run_command(argv)
        except OSError as error:
            if not isinstance(error, BrokenPipeError):  # a reader such as `head` has closed it
                location = f"{error.filename}: " if error.filename else ""
                with suppress(OSError):
                    print(f"risklab: {location}{error.strerror or error}", file=sys.stderr)
            try:
                sys.stdout.flush()
            except OSError:  # discard the buffer, or the flush at exit would report it again
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
