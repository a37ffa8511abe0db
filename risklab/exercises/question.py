"""A question is a function of a few parameters. A seed chooses them, which gives an exercise."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from risklab.exercises.diagram import Diagram
from risklab.exercises.grading import Part
from risklab.exercises.seeds import choose_option
from risklab.figures import Table
from risklab.model.controls import Value, format_link_value
from risklab.model.link import Query
from risklab.text import Text


@dataclass(frozen=True)
class Problem:
    """What a question's function computes from its parameters.

    Attributes
    ----------
    parts : sequence of Part
    settings : mapping
        The settings at which the question's view opens.
    quoted : mapping
        Values for the text's placeholders, besides the parameters and the settings.
    steps : mapping
        The catalogue key of each displayed proof step, by its label.
    columns : mapping
        A data table's columns, by their keys under ``column`` in the catalogue.
    diagram : Diagram, optional
    solution_key : str
        The solution's key, below the question's name.
    slider_key : str
        The setting with which the student looks for a counterexample.
    """

    parts: Sequence[Part]
    settings: Mapping[str, Value]
    quoted: Mapping[str, Any] = field(default_factory=dict)
    steps: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, Sequence[float]] = field(default_factory=dict)
    diagram: Diagram | None = None
    solution_key: str = "solution"
    slider_key: str = ""


type ProblemBuilder = Callable[..., Problem]


@dataclass(frozen=True, eq=False)
class Question:
    """`build` takes one value from each of `options`. `statement` is a label in the course."""

    name: str
    build: ProblemBuilder
    options: Mapping[str, Sequence[Any]]
    page: str
    view: str
    statement: str

    def choose_parameters(self, seed: str) -> dict[str, Any]:
        return {
            parameter: choose_option(seed, self.name, parameter, options)
            for parameter, options in self.options.items()
        }

    @lru_cache(maxsize=8192)  # noqa: B019 (questions are never freed)
    def build_exercise(self, **given: Any) -> Exercise:
        return Exercise(self, given, self.build(**given))

    def make_exercise(self, seed: str) -> Exercise:
        """Return the exercise of a canonical seed, as `parse_seed` gives."""
        return self.build_exercise(**self.choose_parameters(seed))


def define_question(
    name: str, view_path: str, statement: str, /, **options: Sequence[Any]
) -> Callable[[ProblemBuilder], Question]:
    """Decorate the function that builds a question's problem. `view_path` is ``"page/view"``."""
    page, view = view_path.split("/")
    return lambda build: Question(name, build, options, page, view, statement)


@dataclass(frozen=True)
class Exercise:
    """Its `format_` methods return Markdown."""

    question: Question
    given: Mapping[str, Any]
    problem: Problem

    @property
    def fields(self) -> dict[str, Part]:
        """The parts, by the names under which their answers are stored."""
        name = self.question.name
        return {f"{name}.{part.name}" if part.name else name: part for part in self.problem.parts}

    @property
    def link(self) -> Query:
        settings = {key: format_link_value(value) for key, value in self.problem.settings.items()}
        return {"view": self.question.view} | settings

    def format_entry(self, key: str, text: Text) -> str:
        """Fill in the question's entry `key`. It is empty if the question has no such entry."""
        if (full_key := f"{self.question.name}.{key}") not in text:
            return ""
        problem = self.problem
        keys = {f"answer_{part.name}".rstrip("_"): part.key for part in problem.parts}
        values = {**problem.settings, **self.given, **problem.quoted, **keys}
        # An entry with LaTeX has no placeholders, so its braces need no escaping.
        names = [] if "$" in (entry := text(full_key)) else re.findall(r"{(\w+)}", entry)
        return text(full_key, **{name: values[name] for name in names})

    def format_part_label(self, part: Part) -> str:
        parts = self.problem.parts
        return f"({'abcdef'[parts.index(part)]})" if len(parts) > 1 else ""

    def format_part_prompt(self, part: Part, text: Text) -> str:
        prompt = self.format_entry(f"part.{part.name or 'first'}", text)
        return f"{self.format_part_label(part)} {prompt}".strip()

    def format_steps(self, text: Text) -> dict[str, str]:
        return {label: self.format_entry(key, text) for label, key in self.problem.steps.items()}

    def format_solution(self, text: Text) -> str:
        """Return the general formula, the worked steps, and a reference to the course."""
        problem = self.problem
        paragraphs = [self.format_entry(key, text) for key in ("formula", problem.solution_key)]
        if problem.parts[0].kind == "order":
            steps, order = self.format_steps(text), problem.parts[0].key
            paragraphs += [f"**{label}.** {steps[label]}" for label in order]
        paragraphs.append(text("help_me.statement", link=f"[](#{self.question.statement})"))
        return "\n\n".join(filter(None, paragraphs))

    def make_table(self, text: Text) -> Table | None:
        columns = self.problem.columns
        header = [text(f"column.{key}") for key in columns]
        rows = list(zip(*columns.values(), strict=True))
        return Table("data", "", header, rows, digits=6) if columns else None
