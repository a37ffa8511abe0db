"""Recognises the course's own links in a lecture, and validates their settings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import PurePosixPath
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from risklab.lessons import LESSON_PAGES, PAGES, format_address, load_lesson, parse_address
from risklab.model.controls import Number, Preset, format_link_value
from risklab.model.link import GUESS, LANGUAGE, PIN_PREFIX, PROJECTOR, Link, Query, parse_link
from risklab.rendering.course import find_proof, index_statements
from risklab.rendering.descriptions import count_proof_steps
from risklab.text import Text

_LOOPBACK_HOSTNAME = re.compile(r"localhost|127\.[\d.]+|0\.0\.0\.0|::1")
_DISPLAY_KEYS = (LANGUAGE.key, PROJECTOR.key, "embed")
_MODE_KEYS = ("view", GUESS.key, "step", *_DISPLAY_KEYS)


class LinkError(ValueError):
    """Its arguments are one sentence for each fault of a link."""


@dataclass(frozen=True)
class CourseLink:
    """A link to a page of the course. For a lesson, `query` has `view` and no display keys."""

    page: str
    query: Query
    fragment: str = ""
    lang: str | None = None

    @property
    def is_view(self) -> bool:
        return self.page in LESSON_PAGES and not self.fragment


def _is_home_query(query: Query) -> bool:
    """The home page has no name, so on another host only its query tells it from other sites."""
    view = load_lesson("home").views[0]
    if "view" in query:
        return query["view"] == view.name
    keys = {key.removeprefix(PIN_PREFIX) for key in query}
    return bool(keys) and keys <= {*view.controls, *_MODE_KEYS}


def _find_page(url: SplitResult, query: Query, text: Text) -> tuple[str, Query] | None:
    """Return the page and the query that its file name implies, or None for another site."""
    is_local = not url.hostname or bool(_LOOPBACK_HOSTNAME.fullmatch(url.hostname))
    name = PurePosixPath(unquote(url.path)).name
    stem, _, view_name = name.removesuffix(".html").partition(".")
    is_root = name in ("", "index.html")
    if not is_root and (not view_name or name.endswith(".html")) and parse_address(stem) in PAGES:
        return parse_address(stem), {"view": view_name} if view_name else {}

    addresses = [format_address(page) for page in PAGES if page != "home"]
    similar = get_close_matches(stem.lower(), addresses, n=1, cutoff=0.8)
    is_directory = is_root or url.path.endswith("/") or "view" in query
    if (is_root and is_local) or (is_directory and not similar and _is_home_query(query)):
        return "home", {}
    is_other_file = PurePosixPath(name).suffix not in ("", ".html")
    if (is_local and not is_other_file) or (query and similar):
        hint = " " + text("error.suggestion", name=similar[0]) if similar else ""
        raise LinkError(text("error.page", name=name) + hint)
    return None


def _list_setting_errors(link: Link, query: Query, text: Text) -> Iterator[str]:
    view, lesson_text = link.view, link.lesson.get_text(text.lang)
    rejected = list(link.rejected)
    if step := query.get("step"):
        if not (step_count := count_proof_steps(find_proof(lesson_text, view.name))):
            yield text("error.no_proof", view=view.name)
        elif (control := Number("step", 1, step_count, default=1, step=1)).parse(step) is None:
            rejected.append((control, step))
    for refused, raw in rejected:
        yield text("error.value", key=refused.key, value=raw, expected=refused.describe_range(text))
        if refused.key == "view":  # the other keys were checked against the wrong view
            return
    for key in query:
        if key not in _MODE_KEYS and key.removeprefix(PIN_PREFIX) not in view.controls:
            yield text("error.key", key=key, view=view.name, keys=", ".join(view.controls) or "—")
    if link.is_guessing and f"{view.name}.guess" not in lesson_text:
        yield text("error.no_guess", view=view.name)
    for key, used in link.settings.to_dict().items():
        chosen = link.chosen.get(key, used)
        if not isinstance(chosen, Preset) and chosen != used:
            yield text("error.adjusted", key=key, value=query[key], used=format_link_value(used))


def parse_course_link(href: str, text: Text) -> CourseLink | None:
    """Parse a link from a server or a static site, with any host and URL prefix.

    Returns
    -------
    CourseLink or None
        None if the link leads elsewhere.

    Raises
    ------
    LinkError
        If its page, view, statement or a setting is invalid.
    """
    try:
        url = urlsplit(href)
    except ValueError:
        raise LinkError(text("error.syntax")) from None
    if href.startswith("#"):
        if statement := index_statements(text.lang).get(url.fragment):
            return CourseLink(statement.page, {}, url.fragment)
        raise LinkError(text("error.label", label=url.fragment))
    pairs = parse_qsl(url.query, keep_blank_values=True)
    if url.scheme == "mailto" or not (found := _find_page(url, dict(pairs), text)):
        return None
    page, query = found[0], found[1] | dict(pairs)
    lang = LANGUAGE.parse(query.get(LANGUAGE.key))
    errors = [text("error.repeated", key=key) for key, value in pairs if query[key] != value]
    if page in LESSON_PAGES:
        link = parse_link(load_lesson(page), query)
        errors += _list_setting_errors(link, query, text)
        query = {"view": link.view.name} | query | link.format_choices()
    if errors:
        raise LinkError(*errors)
    settings = {key: value for key, value in query.items() if key not in _DISPLAY_KEYS}
    # The address bar keeps a statement's fragment while the settings change.
    return CourseLink(page, settings, "" if pairs else url.fragment, lang)
