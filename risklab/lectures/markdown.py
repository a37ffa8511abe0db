"""The Markdown dialect of a lecture. Its author is not trusted with HTML or script URLs."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from risklab.text.markup import ProseRenderer, set_math_renderers

_ALLOWED_URL = re.compile(r"(https?|file|mailto):|[^:/?#]*([/?#]|$)", re.IGNORECASE)
_BARE_URL = re.compile(r"((?:https?|file)://[!-;=?-~]*[\w/=])", re.ASCII)


class _LectureParser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_ALLOWED_URL.match(url))

    def normalizeLink(self, url: str) -> str:
        return super().normalizeLink(re.sub(r"^(?=(localhost|[\d.]+):\d)", "http://", url))


class _LectureRenderer(ProseRenderer):
    def link_open(self, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
        """Write the resolved attributes. A link to a statement that has no text gets its name."""
        link, is_empty = tokens[index].meta.get("link"), tokens[index + 1].type == "link_close"
        is_reference = is_empty and link and link.fragment
        name = env["context"].format_reference(link.fragment) if link and is_reference else ""
        return self.renderToken(tokens, index, options, env) + escape(name)


def _split_bare_urls(tokens: list[Token]) -> Iterator[Token]:
    link_depth = 0
    for token in tokens:
        link_depth += token.nesting * (token.tag == "a")
        if token.type != "text" or link_depth:
            yield token
            continue
        for index, part in enumerate(_BARE_URL.split(token.content)):
            text = Token("text", "", 0, content=part)
            if index % 2:
                link_open = Token("link_open", "a", 1, attrs={"href": part})
                yield from (link_open, text, Token("link_close", "a", -1))
            elif part:
                yield text


def _link_bare_urls(state: StateCore) -> None:
    for token in state.tokens:
        if token.children:
            token.children = list(_split_bare_urls(token.children))


PARSER = (
    _LectureParser("commonmark", {"html": False}, renderer_cls=_LectureRenderer)
    .enable(["table", "strikethrough"])
    .disable("lheading")  # `---` below a paragraph is a rule, and starts no step
    .use(front_matter_plugin)
    # Pandoc's rule for `$`, under which "$5 or $10" is text.
    .use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        allow_blank_lines=False,
        double_inline=True,
    )
)
PARSER.core.ruler.push("link_bare_urls", _link_bare_urls)
set_math_renderers(PARSER)
