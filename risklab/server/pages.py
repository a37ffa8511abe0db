"""Each page's HTML on a server, for the first document and for Streamlit to deliver."""

from collections.abc import Callable
from functools import cache, partial

from risklab.exercises.page import render_page as render_exercises
from risklab.lessons import load_lesson
from risklab.rendering.context import PageContext, format_server_href
from risklab.rendering.data_page import render_data_page
from risklab.rendering.page import render_glossary, render_lesson

_OTHER_RENDERERS: dict[str, Callable[[PageContext], str]] = {
    "your_data": render_data_page,
    "exercises": render_exercises,
    "glossary": render_glossary,
}


def make_server_context(page: str, lang: str, url_prefix: str) -> PageContext:
    return PageContext(page, lang, partial(format_server_href, url_prefix=url_prefix))


@cache
def render_page(page: str, lang: str, url_prefix: str) -> str:
    context = make_server_context(page, lang, url_prefix)
    if page in _OTHER_RENDERERS:
        return _OTHER_RENDERERS[page](context)
    return render_lesson(load_lesson(page), context)
