"""Renders a page's HTML from the templates in `risklab/frontend/templates`."""

from dataclasses import replace
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from risklab import frontend
from risklab.figures import palette
from risklab.lessons import CHAPTERS, PAGES, PARTS, get_page_text
from risklab.model.lesson import Lesson
from risklab.rendering.context import PageContext
from risklab.rendering.course import Term, index_statements, list_terms
from risklab.rendering.descriptions import describe_views
from risklab.rendering.serialization import encode_json
from risklab.text import LANGUAGES
from risklab.text.markup import format_attributes, render_inline, render_prose


@pass_context
def _render_prose(variables: Context, source: str, view_name: str | None = None) -> Markup:
    return Markup(render_prose(source, replace(variables["context"], view_name=view_name)))


@pass_context
def _render_inline(variables: Context, source: str) -> Markup:
    return Markup(render_inline(source, variables["context"]))


@pass_context
def _render_plain_inline(variables: Context, source: str) -> Markup:
    """Leave the symbols unmarked, as inside a button or a glossary entry."""
    return Markup(render_inline(source, replace(variables["context"], marks_terms=False)))


_TEMPLATES = Environment(
    loader=FileSystemLoader(frontend.DIRECTORY / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
_TEMPLATES.filters |= {
    "prose": _render_prose,
    "inline": _render_inline,
    "plain_inline": _render_plain_inline,
    "json": lambda value: encode_json(value).decode(),
}


def format_page_title(page: str, lang: str) -> str:
    """Return the page's name in the menu, with its chapter number."""
    number = f"{CHAPTERS.index(page) + 1}. " if page in CHAPTERS else ""
    return number + get_page_text(page, lang)("title")


def render_template(name: str, context: PageContext, **variables: Any) -> str:
    """Render a template with the variables that `page.html` needs, and `variables`."""
    index = PAGES.index(context.page)
    neighbours = {"previous": index - 1, "next": index + 1}
    return _TEMPLATES.get_template(name).render(
        context=context,
        page=context.page,
        lang=context.lang,
        text=context.text,
        languages=LANGUAGES,
        parts=PARTS,
        neighbours={key: PAGES[i] for key, i in neighbours.items() if 0 <= i < len(PAGES)},
        statements=index_statements(context.lang),
        dark_colours=palette.ON_DARK,
        get_title=lambda page: format_page_title(page, context.lang),
        link_to=lambda page, fragment="": Markup(
            format_attributes(context.link_to_page(page, {}, fragment))
        ),
        list_used_terms=lambda: list(context.used_terms.values()),
        **variables,
    )


def render_lesson(lesson: Lesson, context: PageContext) -> str:
    return render_template("lesson.html", context, views=describe_views(lesson, context.text))


def render_glossary(context: PageContext) -> str:
    def list_translations(term: Term) -> list[tuple[str, str]]:
        others = (lang for lang in LANGUAGES if lang != context.lang)
        return [(lang, t.name) for lang in others for t in list_terms(lang) if t.id == term.id]

    terms = list_terms(context.lang)
    return render_template(
        "glossary.html", context, terms=terms, list_translations=list_translations
    )
