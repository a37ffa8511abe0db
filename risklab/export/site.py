"""A static site under construction: its documents, its data scripts and the frames they need."""

import re
from collections import defaultdict
from collections.abc import Iterable
from html import unescape
from urllib.parse import parse_qsl, urlencode

import orjson
from markupsafe import Markup

from risklab.export.frames import ViewTask
from risklab.export.grids import Grid
from risklab.export.output import ExportFiles
from risklab.figures import palette
from risklab.lessons import LESSON_PAGES, format_address, load_lesson
from risklab.model.link import LANGUAGE, Query, parse_link
from risklab.rendering.context import PageContext
from risklab.rendering.page import render_template
from risklab.rendering.serialization import encode_json

_SETTINGS_LINK = re.compile(r'<a href="[^"]*" data-page="(\w+)" data-query="([^"]*)"')


def format_file_stem(page: str) -> str:
    return format_address(page) or page


def format_static_href(page: str, query: Query) -> str:
    """Every document is in the site's root, and the site has one language."""
    search = urlencode({key: value for key, value in query.items() if key != LANGUAGE.key})
    return f"{format_file_stem(page)}.html" + f"?{search}" * bool(search)


class Site:
    """Collects the files of an export. Its frames are computed after every document is added."""

    def __init__(self, files: ExportFiles, lang: str) -> None:
        self.files, self.lang = files, lang
        self.extra_tasks: list[ViewTask] = []  # views that belong to no lesson page
        self._queries: dict[tuple[str, str, bool], list[Query]] = defaultdict(list)
        self._extra_grids: dict[tuple[str, str], list[Grid]] = defaultdict(list)

    def make_context(self, page: str) -> PageContext:
        return PageContext(page, self.lang, format_static_href, is_static=True)

    def add_document(self, file_name: str, title: str, body_html: str) -> None:
        """Add an HTML document to the site's root. Each `a[data-query]` in it gets an exact frame.

        Parameters
        ----------
        file_name, title : str
        body_html : str
            One element, which the static host opens: usually that of a template that extends
            `page.html`, rendered with a context from `make_context`.
        """
        for page, query in _SETTINGS_LINK.findall(body_html):
            if page in LESSON_PAGES:
                self.add_links(page, [dict(parse_qsl(unescape(query)))])
        context = self.make_context("home")
        sentence_keys = ("static.nearest", "stage.pinned", "stage.just_pinned", "key.pinned")
        labels = {key: context.text(key) for key in (*sentence_keys, "kind.pinned")}
        document = render_template(
            "document.html",
            context,
            title=title,
            body=Markup(body_html),
            labels=labels,
            pinned_colour=palette.FAINT,
        )
        self.files.add_file(file_name, document)

    def add_links(self, page: str, queries: Iterable[Query], *, is_featured: bool = False) -> None:
        """Precompute the exact frame of each link to a lesson, and frames around it.

        Parameters
        ----------
        page : str
            The lesson's name.
        queries : iterable of dict
            Each link's query, with `view` unless it opens the first view.
        is_featured : bool
            Whether the live controls get as many values around these links as around the defaults.
        """
        for query in queries:
            view = parse_link(load_lesson(page), query).view
            self._queries[page, view.name, is_featured].append(query)

    def add_grid(self, page: str, view_name: str, grid: Grid) -> None:
        """Precompute the frames of `grid` and none around them, which is cheaper than a link."""
        if grid not in self._extra_grids[page, view_name]:
            self._extra_grids[page, view_name].append(grid)

    def add_data(self, name: str, data: object) -> None:
        """Add the script `NAME.js`, from which the host's `loadData(name)` gives `data`.

        Parameters
        ----------
        name : str
            A relative path without its suffix, such as ``"data/longley"``.
        data : object
            Anything that `encode_json` encodes, such as a `Frame`.
        """
        # JSON.parse is faster than an object literal, and reads "__proto__" as an ordinary key.
        arguments = orjson.dumps([name, encode_json(data).decode()])[1:-1]
        self.files.add_file(f"{name}.js", b"risklab.receiveData(" + arguments + b");\n")

    def make_task(self, page: str, view_name: str) -> ViewTask:
        queries, featured = (self._queries[page, view_name, flag] for flag in (False, True))
        grids = self._extra_grids[page, view_name]
        return ViewTask(page, view_name, self.lang, queries, featured, extra_grids=grids)
