"""The exercises page, and the messages from which its script draws a question."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from risklab.exercises import QUESTION_NUMBERS, QUESTIONS, SECTIONS, make_sheet
from risklab.exercises.grading import ATTEMPT_VERDICTS, Verdict
from risklab.exercises.numerals import MAX_ANSWER_LENGTH
from risklab.exercises.question import Exercise
from risklab.exercises.seeds import DEFAULT_SEED, MAX_SEED_LENGTH, parse_seed
from risklab.rendering.context import PageContext
from risklab.rendering.page import render_template
from risklab.text.markup import render_prose, render_sentence

OFFLINE_SHEET_COUNT = 20  # a divisor of 100, so that the last two digits decide


@dataclass(frozen=True)
class GradeMessage:
    verdict: Verdict
    feedback_html: str


@dataclass(frozen=True)
class SheetMessage:
    """`seed` is canonical, or None if it is invalid. `grades` has every answered field."""

    seed: str | None
    question_html: str = ""
    solution_html: str = ""
    grades: Mapping[str, GradeMessage] = field(default_factory=dict)


def render_page(context: PageContext) -> str:
    """Render the parts of the page that are the same for every seed."""
    return render_template(
        "exercises.html",
        context,
        sections=SECTIONS,
        numbers=QUESTION_NUMBERS,
        exercises=make_sheet(DEFAULT_SEED),
        default_seed=DEFAULT_SEED,
        max_seed_length=MAX_SEED_LENGTH,
        offline_sheet_count=OFFLINE_SHEET_COUNT,
    )


def _join_equations(markdown: str) -> str:
    """Keep "p = 100" on one line. LaTeX would show the no-break spaces, so it is left alone."""
    return markdown if "$" in markdown else markdown.replace(" = ", "\u00a0=\u00a0")


def render_question(exercise: Exercise, context: PageContext) -> str:
    return render_template(
        "question.html",
        replace(context, marks_terms=False),
        exercise=exercise,
        number=QUESTION_NUMBERS[exercise.question.name],
        join_equations=_join_equations,
        max_answer_length=MAX_ANSWER_LENGTH,
    )


def render_solution(exercise: Exercise, context: PageContext) -> str:
    return render_prose(exercise.format_solution(context.text), replace(context, marks_terms=False))


def render_sheet(
    typed_seed: str, view: str, answers: Mapping[str, str], context: PageContext
) -> SheetMessage:
    """Grade a student's answers, and render the question that is open.

    Parameters
    ----------
    typed_seed : str
    view : str
        A question's name. Any other view has only the grades.
    answers : mapping
        The typed answers, by field name. Unknown fields are ignored.
    context : PageContext
    """
    if (seed := parse_seed(typed_seed)) is None:
        return SheetMessage(None)
    grades = {}
    for name, typed in answers.items():
        question = QUESTIONS.get(name.partition(".")[0])
        if question and typed.strip() and (part := question.make_exercise(seed).fields.get(name)):
            verdict, feedback = part.grade_answer(typed, context.text)
            grades[name] = GradeMessage(verdict, render_sentence(feedback))
    if view not in QUESTIONS:
        return SheetMessage(seed, grades=grades)
    exercise = QUESTIONS[view].make_exercise(seed)
    verdicts = [grades[name].verdict for name in exercise.fields if name in grades]
    is_attempted = any(verdict in ATTEMPT_VERDICTS for verdict in verdicts)
    solution_html = render_solution(exercise, context) if is_attempted else ""
    return SheetMessage(seed, render_question(exercise, context), solution_html, grades)
