"""Indexes of the whole course: its numbered statements, its proofs and its glossary terms."""

import re
from dataclasses import dataclass
from functools import cache

from risklab.lessons import CHAPTERS, PAGES, PARTS, get_page_text
from risklab.text import Text, load_entries
from risklab.text.markup import STATEMENT
from risklab.text.mathematics import render_mathematics


@dataclass(frozen=True)
class Statement:
    """A definition, theorem, lemma, corollary or example. `name` is like "Theorem 3.2"."""

    page: str
    name: str


@dataclass(frozen=True)
class Term:
    """A glossary entry. `symbol` is LaTeX, and `label` names the statement that defines it."""

    page: str
    key: str
    name: str
    definition: str
    symbol: str = ""
    label: str = ""
    scope: str = "course"

    @property
    def id(self) -> str:
        return f"{self.page}.{self.key}"


def _get_course_text(text: Text) -> str:
    return text("course") if "course" in text else ""


@cache
def index_statements(lang: str) -> dict[str, Statement]:
    """Number every chapter's statements, by label."""
    statements = {}
    for chapter_number, page in enumerate(CHAPTERS, 1):
        text = get_page_text(page, lang)
        headers = re.findall(rf"^:::+ {STATEMENT.pattern}", _get_course_text(text), re.MULTILINE)
        for number, (kind, label, _) in enumerate(headers, 1):
            if label in statements:
                raise ValueError(f"label {label!r} on page {page} is already in use")
            name = f"{text(f'statement.{kind}')}\u00a0{chapter_number}.{number}"
            statements[label] = Statement(page, name)
    return statements


def find_proof(text: Text, view_name: str) -> str:
    """Return the Markdown of the proof that a view illustrates, or an empty string."""
    pattern = rf"^::: proof {view_name}\n.*?^:::$"
    match = re.search(pattern, _get_course_text(text), re.MULTILINE | re.DOTALL)
    return match[0] if match else ""


@cache
def list_terms(lang: str) -> list[Term]:
    """List the `[term.KEY]` tables of every page, in teaching order."""
    fields: dict[tuple[str, str], dict[str, str]] = {}
    for page in PAGES:
        for key, value in load_entries(lang, get_page_text(page, lang).topic).items():
            if match := re.fullmatch(r"term\.(\w+)\.(\w+)", key):
                fields.setdefault((page, match[1]), {})[match[2]] = value
    return [Term(page, key, **values) for (page, key), values in fields.items()]


@cache
def index_symbols(page: str, lang: str) -> dict[str, Term]:
    """Map the MathML of each symbol that has a meaning on this page to its term.

    The page's own terms take precedence, then those of its part. A single Latin letter is not
    looked up in another part, where it may mean something else.
    """
    own_part = next(pages for pages in PARTS.values() if page in pages)
    symbols: dict[str, Term] = {}
    for term in sorted(list_terms(lang), key=lambda t: (t.page != page, t.page not in own_part)):
        is_foreign_letter = term.page not in own_part and re.fullmatch("[A-Za-z]", term.symbol)
        if term.symbol and (term.page == page or not (is_foreign_letter or term.scope == "page")):
            mathml = render_mathematics(term.symbol).removeprefix("<math>").removesuffix("</math>")
            symbols.setdefault(mathml, term)
    return symbols
