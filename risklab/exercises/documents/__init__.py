"""Documents that stand apart from the site: printable HTML, Moodle XML and QTI 2.1 packages."""

import io
import re
import secrets
import zipfile
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from html import escape, unescape
from math import prod
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from risklab.exercises import QUESTION_NUMBERS
from risklab.exercises.grading import Rule
from risklab.exercises.printing import format_view_path, list_keys, name_references
from risklab.exercises.question import Exercise, Question
from risklab.text import Text, format_number
from risklab.text.markup import render_sentence
from risklab.text.mathematics import render_mathematics

type Bank = Mapping[Question, Sequence[Exercise]]

_MATHML_NAMESPACE = "http://www.w3.org/1998/Math/MathML"


def draw_variants(question: Question, variant_count: int) -> list[Exercise]:
    """Draw variants from seeds that are random, and neither stored nor valid student numbers.

    No variant repeats until every combination of the question's options has been drawn.
    """
    combination_count = prod(map(len, question.options.values()))
    distinct: dict[tuple[object, ...], Exercise] = {}
    while len(distinct) < min(variant_count, combination_count):
        exercise = question.make_exercise(f"bank:{secrets.token_hex(16)}")
        distinct[tuple(exercise.given.values())] = exercise
    variants = list(distinct.values())
    return [variants[index % len(variants)] for index in range(variant_count)]


def _render_tex(latex: str) -> str:
    return rf"\({escape(latex, quote=False)}\)"


def _render_mathml(latex: str) -> str:
    mathml = render_mathematics(latex).replace("<math", f'<math xmlns="{_MATHML_NAMESPACE}"', 1)
    return re.sub(r"&\w+;", lambda match: escape(unescape(match[0])), mathml)


def _format_centre(rule: Rule) -> tuple[str, str]:
    """Return a rule's interval as Moodle's answer and absolute tolerance."""
    if rule.interval is None:
        return "*", "0"
    low, high = rule.interval
    return f"{(low + high) / 2:.12g}", f"{(high - low) / 2:.8g}"


@cache
def _create_environment(text: Text, render_latex: Callable[[str], str]) -> Environment:
    parser = MarkdownIt("commonmark", {"html": False})
    parser.use(dollarmath_plugin, renderer=lambda latex, _: render_latex(latex))
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {
        "prose": cache(lambda source: Markup(parser.render(name_references(source, text)))),
        "inline": cache(lambda source: Markup(parser.renderInline(source))),
        "feedback": lambda rule: Markup(render_sentence(rule.format_feedback(text))),
        "number": format_number,
        "centre": _format_centre,
        "base64": lambda source: b64encode(source.encode()).decode(),
        "view_path": format_view_path,
        "keys": partial(list_keys, text=text),
    }
    environment.globals |= {"text": text, "numbers": QUESTION_NUMBERS}
    return environment


def render_sheets(
    sheets: Mapping[str, Sequence[Exercise]],
    text: Text,
    *,
    has_questions: bool = True,
    has_key: bool = True,
    has_solutions: bool = False,
) -> str:
    """Render the sheets of several seeds, and then their key, as one printable HTML document."""
    template = _create_environment(text, _render_mathml).get_template("sheets.html")
    return template.render(
        sheets=sheets, has_questions=has_questions, has_key=has_key, has_solutions=has_solutions
    )


def draw_bank(questions: Iterable[Question], variant_count: int) -> Bank:
    return {question: draw_variants(question, variant_count) for question in questions}


def render_moodle(bank: Bank, text: Text) -> bytes:
    """Render Moodle XML, with one category for each question."""
    template = _create_environment(text, _render_tex).get_template("moodle.xml")
    return template.render(bank=bank).encode()


def render_qti(bank: Bank, text: Text) -> bytes:
    """Render a zipped QTI 2.1 package, whose test draws one variant of each question."""
    get_template = _create_environment(text, _render_mathml).get_template
    # An LMS may take an identifier that it has seen for the same item.
    bank_id = f"risklab-{secrets.token_hex(4)}"
    items = {
        question: {f"{bank_id}-{question.name}-{i}": e for i, e in enumerate(variants, 1)}
        for question, variants in bank.items()
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as package:
        for name, template in (("imsmanifest", "qti_manifest"), ("test", "qti_test")):
            document = get_template(f"{template}.xml").render(items=items, bank_id=bank_id)
            package.writestr(f"{name}.xml", document)
        for variants in items.values():
            for item_id, exercise in variants.items():
                item = get_template("qti_item.xml").render(exercise=exercise, item_id=item_id)
                package.writestr(f"{item_id}.xml", item)
                if diagram := exercise.problem.diagram:
                    package.writestr(f"{item_id}.svg", diagram.render_svg(text))
    return content.getvalue()
