"""Sheets and keys as plain text, for a terminal or a printer."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from html import escape, unescape
from urllib.parse import urlencode
from xml.etree.ElementTree import Element, fromstring

from risklab.exercises import QUESTION_NUMBERS
from risklab.exercises.question import Exercise
from risklab.figures import Table
from risklab.lessons import format_address
from risklab.rendering.course import index_statements
from risklab.text import Text, format_number
from risklab.text.mathematics import render_mathematics

_UNICODE_SCRIPTS = {
    "_": dict(zip("012ikmp", "₀₁₂ᵢₖₘₚ", strict=True)),
    "^": dict(zip("2rc⊤*∗", "²ʳᶜᵀ**", strict=True)),
}


def _group_operand(operand: str) -> str:
    return operand if len(operand) == 1 else f"({operand})"


def _linearize_mathml(element: Element) -> str:
    children = [_linearize_mathml(child) for child in element]
    operands = [child.strip() for child in children]
    match element.tag:
        case "mover":
            return operands[0] + "\u0302"  # the only accent in use is the hat
        case "msqrt":
            return f"√{_group_operand(''.join(children).strip())} "
        case "mfrac":
            return "[{}]/[{}]".format(*operands)
        case "msub" | "msup" | "msubsup":
            marks = {"msub": "_", "msup": "^", "msubsup": "_^"}[element.tag]
            scripts = "".join(map(_format_script, marks, operands[1:], strict=True))
            return children[0].rstrip() + scripts
        case "mspace":  # the converter also puts thin spaces around upright letters
            return " " * (element.get("width") == "1em")
    content = (element.text or "").strip("\u2061\ufe00")
    content = content if content == "ϵ" else unicodedata.normalize("NFKC", content)
    is_spaced = content in (*"=<>≤≥+⊆⊇∈", "log", "tr", "max")
    return (f" {content} " if is_spaced else content.strip()) + "".join(children)


def _format_script(mark: str, script: str) -> str:
    if unicode_script := _UNICODE_SCRIPTS[mark].get(script):
        return unicode_script
    return f"{mark}{_group_operand(script)} "


def parse_xhtml(markup: str) -> Element:
    """Parse well-formed markup that has HTML's named entities, as the MathML does."""
    return fromstring(re.sub(r"&\w+;", lambda match: escape(unescape(match[0])), markup))


def _linearize_latex(latex: str) -> str:
    linear = _linearize_mathml(parse_xhtml(render_mathematics(latex)))
    return re.sub(r" +(?=[)\],/‖])(?<![=≤≥<>+x] )", "", linear).strip()


def name_references(markdown: str, text: Text) -> str:
    """Replace each link to a statement by its name, for use away from the course's site."""
    statements = index_statements(text.lang)
    return re.sub(r"\[]\(#([\w-]+)\)", lambda match: statements[match[1]].name, markdown)


def format_plain_text(markdown: str, text: Text) -> str:
    """Convert the exercises' Markdown: bold, escaped stars, references and inline LaTeX."""
    plain = name_references(markdown, text).replace("**", "").replace("\\*", "*")
    plain = re.sub(r"\$(.+?)\$", lambda match: _linearize_latex(match[1]), plain)
    return "\n".join(" ".join(line.split()) for line in plain.splitlines() if line)


def _measure_width(cell: str) -> int:
    return sum(
        1 + (unicodedata.east_asian_width(c) == "W") - bool(unicodedata.combining(c)) for c in cell
    )


def _format_table(table: Table) -> str:
    rows = [
        [c if isinstance(c, str) else format_number(c or 0, table.digits) for c in row]
        for row in table.list_rows()
    ]
    widths = [max(map(_measure_width, column)) + 3 for column in zip(*rows, strict=True)]
    return "\n".join(
        "".join(
            " " * (w - _measure_width(cell)) + cell for cell, w in zip(row, widths, strict=True)
        )
        for row in rows
    )


def format_view_path(exercise: Exercise) -> str:
    return f"/{format_address(exercise.question.page)}?{urlencode(exercise.link)}"


def _format_question(exercise: Exercise, text: Text) -> str:
    lines = [format_plain_text(exercise.format_entry("prompt", text), text)]
    for label, step in exercise.format_steps(text).items():
        lines.append(f"({label}) {format_plain_text(step, text)}")
    if diagram := exercise.problem.diagram:
        lines += [text("paper.diagram"), _format_table(diagram.make_table(text))]
    if table := exercise.make_table(text):
        lines.append(_format_table(table))
    for part in exercise.problem.parts:
        prompt = format_plain_text(exercise.format_part_prompt(part, text), text)
        lines.append(f"{prompt} __________ ({part.describe_format(text)})".strip())
        if part.kind == "range":
            lines.append(text("paper.sliders", path=format_view_path(exercise)))
    return "\n".join(lines)


def _indent_lines(lines: str) -> str:
    return textwrap.indent(lines, "    ")


def format_sheet(seed: str, exercises: Sequence[Exercise], text: Text) -> str:
    conventions = format_plain_text(text("conventions"), text)
    blocks = [text("paper.sheet", seed=seed), conventions, text("practice")]
    for exercise in exercises:
        number = QUESTION_NUMBERS[exercise.question.name]
        title, body = exercise.format_entry("title", text), _format_question(exercise, text)
        blocks.append(f"{number:2}. {title}\n{_indent_lines(body)}")
    return "\n\n".join(blocks)


def list_keys(exercise: Exercise, text: Text) -> list[tuple[str, str]]:
    """Return each part's key and tolerance. A counterexample's key is its whole interval."""
    answers = []
    for part in exercise.problem.parts:
        key = part.key
        if part.kind == "range" and (interval := part.rules[0].interval):
            key = text("paper.interval", low=interval[0], high=interval[1])
        answers.append((key, part.describe_format(text)))
    return answers


def format_key(
    seed: str, exercises: Sequence[Exercise], text: Text, *, has_solutions: bool = False
) -> str:
    blocks = [text("paper.key", seed=seed) + "\n" * (not has_solutions)]
    for exercise in exercises:
        number = QUESTION_NUMBERS[exercise.question.name]
        (key, tolerance), *others = list_keys(exercise, text)
        lines = [f"{number:2}. {key:<9} {exercise.format_entry('title', text)} ({tolerance})"]
        for part, (key, tolerance) in zip(exercise.problem.parts[1:], others, strict=True):
            lines.append(f"    {exercise.format_part_label(part)} {key} ({tolerance})")
        if has_solutions:
            solution = format_plain_text(exercise.format_solution(text), text)
            lines.append(_indent_lines(f"{solution}\n{format_view_path(exercise)}"))
        blocks.append("\n".join(lines))
    return ("\n\n" if has_solutions else "\n").join(blocks)
