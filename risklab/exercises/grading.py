"""The parts of a question, and the rules that grade an answer to one.

Rules are data, so the server, the static site and the question banks all grade by the same ones.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple, SupportsFloat

from risklab.exercises.numerals import MAX_ANSWER_LENGTH, parse_number
from risklab.text import Text, format_number

type Verdict = Literal["unreadable", "ambiguous", "correct", "close", "wrong"]
type Interval = tuple[float, float]

ATTEMPT_VERDICTS = ("correct", "close", "wrong")
_CLOSE_TOLERANCE = 0.05  # a relative error this small is most likely rounding
_FLOAT_SLACK = 1e-12
_MAX_SLIDER_VALUE = 1000


@dataclass(frozen=True)
class Rule:
    """Applies to a number in the closed `interval`, or to text in which `pattern` is found."""

    verdict: Verdict
    message_key: str
    values: Mapping[str, str] = field(default_factory=dict)
    interval: Interval | None = None
    pattern: str = ""

    def format_feedback(self, text: Text) -> str:
        message = text(self.message_key, **self.values)
        is_mistake = self.message_key.startswith("mistake.")
        return text("feedback.mistake", mistake=message) if is_mistake else message


class Grade(NamedTuple):
    """`feedback` is a sentence with Markdown bold. It never contains typed text."""

    verdict: Verdict
    feedback: str


@dataclass(frozen=True)
class Part:
    """One answer field. The first of `rules` that applies decides, and `key` is a correct answer.

    A question's first part has an empty `name`. `tolerance` is relative.
    """

    kind: Literal["number", "range", "choice", "order"]
    name: str
    key: str
    rules: Sequence[Rule]
    tolerance: float = 0
    options: Sequence[str] = ()

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "range")

    def describe_format(self, text: Text) -> str:
        if self.kind == "number" and self.tolerance:
            return text("format.relative", percent=100 * self.tolerance)
        return text(f"format.{self.kind}")

    def grade_answer(self, typed: str, text: Text) -> Grade:
        if not self.is_numeric:
            normalized = unicodedata.normalize("NFKC", typed[:MAX_ANSWER_LENGTH]).upper()
            labels = re.sub("[^A-Z0-9]", "", normalized)
            rule = next(rule for rule in self.rules if re.search(rule.pattern, labels))
            return Grade(rule.verdict, rule.format_feedback(text))
        values = parse_number(typed)
        if not values:
            return Grade("unreadable", text("feedback.unreadable"))
        low, high = f"{values[0]:.12g}", f"{values[-1]:.12g}"
        if len(values) > 1:
            return Grade("ambiguous", text("feedback.ambiguous", low=low, high=high))
        rule = next(rule for rule in self.rules if _contains(rule.interval, values[0]))
        reading = "" if rule.verdict == "correct" else " " + text("feedback.reading", value=low)
        return Grade(rule.verdict, rule.format_feedback(text) + reading)


def _contains(interval: Interval | None, value: float) -> bool:
    return interval is None or interval[0] <= value <= interval[1]


def _make_interval(value: float, tolerance: float) -> Interval:
    radius = abs(value) * (tolerance + _FLOAT_SLACK)
    return value - radius, value + radius


def format_key(value: SupportsFloat) -> str:
    """Format a number so that typing it is unambiguous."""
    return format_number(value).replace(",", "")


def make_number_part(
    answer: SupportsFloat, tolerance: float = 0.01, name: str = "", **mistakes: SupportsFloat
) -> Part:
    """Make a part whose answer is one number.

    Parameters
    ----------
    answer : float
    tolerance : float
        The accepted relative error.
    name : str
    **mistakes : float
        The value that each common mistake gives, by its key under ``mistake`` in the catalogue. A
        value within the tolerance is ignored, so another part must detect that mistake.
    """
    key, accepted = format_key(answer), _make_interval(float(answer), tolerance)
    rules = [Rule("correct", "feedback.correct", {"answer": key}, accepted)]
    rules += [
        Rule("wrong", f"mistake.{mistake}", interval=_make_interval(float(value), tolerance))
        for mistake, value in mistakes.items()
        if not _contains(accepted, float(value))
    ]
    close = _make_interval(float(answer), _CLOSE_TOLERANCE)
    rules += [Rule("close", "feedback.close", interval=close), Rule("wrong", "feedback.wrong")]
    return Part("number", name, key, rules, tolerance)


def make_range_part(interval: Interval, below: str, above: str) -> Part:
    """Make a part that accepts any number in `interval`. `below` and `above` name the mistakes."""
    low, high = interval
    rules = [
        Rule("correct", "feedback.counterexample", interval=interval),
        Rule("wrong", f"mistake.{below}", interval=(0, low)),
        Rule("wrong", f"mistake.{above}", interval=(high, _MAX_SLIDER_VALUE)),
        Rule("wrong", "feedback.wrong"),
    ]
    return Part("range", "", format_key((low + high) / 2), rules)


def make_choice_part(options: Sequence[str], answer: str, mistake: str, name: str = "") -> Part:
    """Make a part with one correct option. `mistake` is the feedback on each of the others."""
    rules = [
        Rule("correct", "feedback.correct", {"answer": answer}, pattern=f"^{answer}$"),
        Rule("wrong", f"mistake.{mistake}", pattern=f"^({'|'.join(options)})$"),
        Rule("unreadable", "feedback.no_choice"),
    ]
    return Part("choice", name, answer, rules, options=options)


def make_order_part(answer: str) -> Part:
    """Make a part whose answer is a permutation of letters, each step following from the last."""
    letters = "".join(sorted(answer))
    is_permutation = rf"(?!.*(.).*\1)[{letters}]{{{len(letters)}}}$"
    rules = [
        Rule("correct", "feedback.correct", {"answer": answer}, pattern=f"^{answer}$"),
        Rule("unreadable", "feedback.no_order", {"all": letters}, pattern=f"^(?!{is_permutation})"),
    ]
    rules += [
        Rule("wrong", "mistake.order", {"early": early, "late": late}, pattern=f"{late}.*{early}")
        for early, late in pairwise(answer)
    ]
    return Part("order", "", answer, rules, options=letters)
