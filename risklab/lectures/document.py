"""Renders a lecture as one HTML element, which `presentation.js` drives."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from markdown_it.token import Token
from markupsafe import Markup

from risklab.lectures.markdown import PARSER
from risklab.lectures.parser import Lecture
from risklab.lessons import load_lesson
from risklab.rendering.context import PageContext
from risklab.rendering.descriptions import describe_views
from risklab.rendering.page import render_template
from risklab.text import Text


def _render_tokens(tokens: list[Token], context: PageContext) -> Markup:
    # The renderer edits the tokens that it is given.
    copies = [
        token.copy(children=[child.copy() for child in token.children or ()]) for token in tokens
    ]
    for child in (child for token in copies for child in token.children or ()):
        if link := child.meta.get("link"):
            child.attrs = {**context.link_to_page(link.page, link.query, link.fragment)}
    return Markup(PARSER.renderer.render(copies, PARSER.options, {"context": context}))


def _render_views(page: str, view_names: set[str], context: PageContext) -> Markup:
    context = PageContext(
        page, context.lang, context.format_href, marks_terms=False, is_static=context.is_static
    )
    views = describe_views(load_lesson(page), context.text)
    used_views = [view for view in views if view.name in view_names]
    return Markup(render_template("lecture_views.html", context, views=used_views))


def render_lecture(lecture: Lecture, context: PageContext) -> str:
    """Render the steps, and the views that they open. `context` has the host's link format."""
    context = replace(context, marks_terms=False)
    view_names: dict[str, set[str]] = defaultdict(set)
    for step in lecture.steps:
        for link in step.links:
            if step.figure and link.is_view and link.page == step.figure.page:
                view_names[link.page].add(link.query["view"])
    return render_template(
        "lecture.html",
        context,
        lecture=lecture,
        label=Text(context.lang, "lectures"),
        render_tokens=partial(_render_tokens, context=context),
        lessons={page: _render_views(page, names, context) for page, names in view_names.items()},
    )
