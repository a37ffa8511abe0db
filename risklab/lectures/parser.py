"""Parses a lecture file into steps, and reports every fault with its line."""

import mimetypes
import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from markdown_it.token import Token
from math_core import LatexError

from risklab.lectures.links import CourseLink, LinkError, parse_course_link
from risklab.lectures.markdown import PARSER
from risklab.text import Text
from risklab.text.markup import allow_emphasis_before_korean
from risklab.text.mathematics import render_mathematics

MAX_FILE_BYTES = 2**20
MAX_IMAGE_BYTES = 32 * 2**20  # of all images together
# Markdown leaves a link as text if its address has a space or its bracket is not closed.
_UNPARSED_LINK = re.compile(r"\] ?\((https?:|/|[\w.-]+\?)")
_UNPARSED_HEADING = re.compile(r"##[^# \t]")
# Option-Space on a Mac types a no-break space, after which Markdown sees no heading.
_NO_BREAK_SPACE_IN_HEADING = re.compile(r"^(#+)\u00a0", re.MULTILINE)


class LectureError(Exception):
    """Its message has one line for each fault, as ``FILE:LINE: cause``."""


@dataclass
class Step:
    """One screen. Its text is Markdown tokens, and `figure` is its first link to a view.

    Attributes
    ----------
    body, answer
        The text before and after the first `---`. Guess mode hides the second.
    links
        Every link to the course, the speaker notes' included.
    """

    title: list[Token] = field(default_factory=list)
    body: list[Token] = field(default_factory=list)
    answer: list[Token] = field(default_factory=list)
    notes: list[Token] = field(default_factory=list)
    figure: CourseLink | None = None
    links: list[CourseLink] = field(default_factory=list)


@dataclass(frozen=True)
class Lecture:
    """`lang` is that of the first link that names one."""

    title: str
    steps: list[Step]
    lang: str | None


def _number_children(token: Token, line: int) -> Iterator[tuple[int, Token]]:
    for child in token.children or [token]:
        yield line, child
        if child.type.startswith("math"):
            line += child.content.count("\n")
        line += child.type.endswith("break")


def _is_single_link(token: Token) -> bool:
    children = token.children or []
    boundaries = [index for index, child in enumerate(children) if child.tag == "a"]
    return boundaries == [0, len(children) - 1]


class _LectureReader:
    def __init__(self, path: Path, source: str, text: Text) -> None:
        self._path, self._source, self._text = path, source, text
        self._lines = source.split("\n")
        self._image_bytes = 0
        self._errors: list[str] = []

    def _report(self, line: int, *causes: str) -> None:
        for cause in causes:
            printable = "".join(c if c.isprintable() else "?" for c in cause)
            self._errors.append(f"{self._path}:{line}: {printable}")

    def _embed_image(self, token: Token, line: int) -> None:
        """Replace the address by the file's contents, so that the lecture needs no other file."""
        name = unquote(str(token.attrs["src"]))
        path, media_type = self._path.parent / name, mimetypes.guess_type(name)[0] or ""
        if not (media_type.startswith("image/") and path.is_file()):
            self._report(line, self._text("error.image", name=name))
            return
        self._image_bytes += path.stat().st_size
        if self._image_bytes > MAX_IMAGE_BYTES:
            self._report(line, self._text("error.image_size", size=MAX_IMAGE_BYTES >> 20))
            return
        token.attrs["src"] = f"data:{media_type};base64,{b64encode(path.read_bytes()).decode()}"

    def _read_link(self, token: Token, line: int, step: Step, is_note: bool) -> None:
        try:
            link = parse_course_link(str(token.attrs["href"]), self._text)
        except LinkError as error:
            self._report(line, *error.args)
            return
        if not link:
            return
        step.links.append(link)
        token.meta["link"] = link
        if link.is_view and not step.figure:
            if not is_note:
                step.figure = link
            elif ">" not in self._lines[line - 1]:  # Markdown continues a quote without its mark
                self._report(line, self._text("error.quoted_link"))

    def _read_content(self, token: Token, step: Step, *, is_note: bool) -> None:
        for line, child in _number_children(token, token.map[0] + 1 if token.map else 0):
            if child.type == "link_open":
                self._read_link(child, line, step, is_note)
            elif child.type == "image":
                self._embed_image(child, line)
            elif child.type == "text" and _UNPARSED_LINK.search(child.content):
                self._report(line, self._text("error.syntax"))
            elif child.type == "text" and _UNPARSED_HEADING.match(self._lines[line - 1]):
                self._report(line, self._text("error.heading"))
            elif child.type.startswith("math"):
                try:
                    render_mathematics(child.content)
                except LatexError as error:
                    self._report(line, self._text("error.mathematics", cause=str(error)))

    def _read_steps(self) -> list[Step]:
        """Return the text above the first `##`, with the title, and then each step."""
        steps = [step := Step()]
        section, quote_depth = step.body, 0
        tokens = iter(PARSER.parse(allow_emphasis_before_korean(self._source)))
        for token in tokens:
            is_title = token.tag == "h1" and len(steps) == 1 and not step.title
            if token.level == 0 and token.nesting > 0 and (is_title or token.tag == "h2"):
                if not is_title:
                    steps.append(step := Step())
                step.title, section = [next(tokens)], step.body
                next(tokens)
                self._read_content(step.title[0], step, is_note=False)
            elif token.tag == "blockquote":
                quote_depth += token.nesting
            elif token.type == "hr" and token.level == 0 and section is step.body:
                section = step.answer
            elif token.type != "front_matter":
                had_figure = bool(step.figure)
                self._read_content(token, step, is_note=quote_depth > 0)
                if step.figure and not had_figure and token.level == 1 and _is_single_link(token):
                    section.pop()  # the figure replaces this paragraph
                    next(tokens)
                else:
                    (step.notes if quote_depth else section).append(token)
        return steps

    def read_lecture(self) -> Lecture:
        opening, *steps = self._read_steps()
        if not steps:
            self._report(1, self._text("error.no_steps"))
        if self._errors:
            raise LectureError("\n".join(dict.fromkeys(self._errors)))
        if opening.body or opening.answer or opening.figure:
            steps.insert(0, opening)
        else:
            steps[0].notes[:0] = opening.notes
            steps[0].links += opening.links
        title = "".join(child.content for token in opening.title for child in token.children or ())
        lang = next((link.lang for step in steps for link in step.links if link.lang), None)
        return Lecture(title or self._path.stem, steps, lang)


def read_lecture(path: Path, lang: str = "en") -> Lecture:
    """Read and validate a lecture file.

    Parameters
    ----------
    path : Path
        A UTF-8 file. Its images are relative to its directory.
    lang : {"en", "ko"}
        The language of error messages.

    Raises
    ------
    LectureError
        If the file has any fault.
    OSError
        If it cannot be read.
    """
    text = Text(lang, "lectures")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise LectureError(f"{path}: {text('error.file_size', size=MAX_FILE_BYTES >> 20)}")
    try:
        source = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LectureError(f"{path}:{line}: {text('error.encoding')}") from None
    source = _NO_BREAK_SPACE_IN_HEADING.sub(r"\1 ", source)
    return _LectureReader(path, source, text).read_lecture()
