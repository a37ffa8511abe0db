"""Resolves the links, references and symbols in one page's prose."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl, urlencode, urlsplit

from risklab.lessons import PAGES, format_address, get_page_text, parse_address
from risklab.model.link import Query
from risklab.rendering.course import Term, index_statements, index_symbols
from risklab.text import Text

type HrefFormatter = Callable[[str, Query], str]


def format_server_href(page: str, query: Query, url_prefix: str = "/") -> str:
    return url_prefix + format_address(page) + (f"?{urlencode(query)}" if query else "")


@dataclass
class PageContext:
    """`view_name` is the view of a link that names none. Rendering fills `used_terms`."""

    page: str
    lang: str
    format_href: HrefFormatter = format_server_href
    view_name: str | None = None
    marks_terms: bool = True
    is_static: bool = False
    used_terms: dict[str, Term] = field(default_factory=dict)

    @cached_property
    def text(self) -> Text:
        return get_page_text(self.page, self.lang)

    def link_to_page(self, page: str, query: Query, fragment: str = "") -> dict[str, str]:
        """Return the attributes of an anchor. `data-query` sets the explorer of the same page."""
        if page not in PAGES:
            raise ValueError(f"page {self.page} links to unknown page {page!r}")
        href = self.format_href(page, query | {"lang": self.lang}) + f"#{fragment}" * bool(fragment)
        return {"href": href, "data-page": page} | (
            {"data-query": urlencode(query)} if query else {}
        )

    def resolve_link(self, href: str) -> dict[str, str]:
        url = urlsplit(href)
        if url.scheme:
            return {"href": href}
        if href.startswith("#"):
            page = self._find_statement_page(url.fragment)
            return (
                {"href": href} if page == self.page else self.link_to_page(page, {}, url.fragment)
            )
        query = dict(parse_qsl(url.query))
        if url.path:
            return self.link_to_page(parse_address(url.path), query, url.fragment)
        view = {"view": self.view_name} if self.view_name else {}
        return self.link_to_page(self.page, view | query)

    def _find_statement_page(self, label: str) -> str:
        statement = index_statements(self.lang).get(label)
        return statement.page if statement else self.page

    def format_reference(self, label: str) -> str:
        statement = index_statements(self.lang).get(label)
        return statement.name if statement else f"[unknown label {label}]"

    @cached_property
    def _symbol_pattern(self) -> re.Pattern[str]:
        longest_first = sorted(index_symbols(self.page, self.lang), key=len, reverse=True)
        return re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def mark_terms(self, mathml: str) -> str:
        def add_attribute(match: re.Match[str]) -> str:
            term = index_symbols(self.page, self.lang)[match[0]]
            self.used_terms[term.id] = term
            return match[0].replace(">", f' data-term="{term.id}">', 1)

        return self._symbol_pattern.sub(add_attribute, mathml) if self.marks_terms else mathml
