"""Questions whose numbers come from a seed. docs/exercises.md describes them.

>>> from risklab.text import Text
>>> (part,) = QUESTIONS["null_risk"].make_exercise("1").problem.parts
>>> part.grade_answer(part.key, Text("en", "exercises")).verdict
'correct'
"""

from collections.abc import Iterable

from risklab.exercises.question import Exercise, Question
from risklab.exercises.questions import (
    counterexamples,
    datasets,
    diagrams,
    inflation,
    lasso,
    proofs,
)

# A question's number is its position here, so new questions go at the end.
SECTIONS = {
    "inflation": inflation.QUESTIONS,
    "lasso": lasso.QUESTIONS,
    "order": proofs.ORDERING_QUESTIONS,
    "false_step": proofs.FALSE_STEP_QUESTIONS,
    "counterexample": counterexamples.QUESTIONS,
    "diagram": diagrams.QUESTIONS,
    "data": datasets.QUESTIONS,
}
QUESTIONS = {question.name: question for section in SECTIONS.values() for question in section}
QUESTION_NUMBERS = {name: number for number, name in enumerate(QUESTIONS, 1)}


def make_sheet(seed: str, questions: Iterable[Question] = QUESTIONS.values()) -> list[Exercise]:
    """Return the questions, by default all, with the numbers of a canonical seed."""
    return [question.make_exercise(seed) for question in questions]
