"""Markdown to HTML. docs/writing-lessons.md describes the syntax."""

import re
from collections.abc import Mapping, Sequence
from html import escape, unescape
from itertools import cycle
from typing import Any, Protocol

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from risklab.text.catalogue import Text
from risklab.text.mathematics import render_mathematics, split_formula

STATEMENT_KINDS = ("definition", "theorem", "lemma", "corollary", "example")
STATEMENT = re.compile(rf"({'|'.join(STATEMENT_KINDS)}) ([a-z0-9-]+) \| (.+)")
_UNBROKEN_LATEX_LENGTH = 36
_SUFFIX = re.compile(r"[가-힣.,;:?)]+")


class ProseContext(Protocol):
    """What prose needs to know about the page that shows it."""

    @property
    def text(self) -> Text: ...

    def resolve_link(self, href: str) -> Mapping[str, str]:
        """Return the attributes of the anchor."""

    def format_reference(self, label: str) -> str:
        """Return a statement's name, such as "Theorem 3.2"."""

    def mark_terms(self, mathml: str) -> str:
        """Tie the symbols to their glossary entries."""


def format_attributes(attributes: Mapping[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())


class ProseRenderer(RendererHTML):
    """Each public method renders the token type of its name. `env["context"]` is the context."""

    def math_inline(self, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
        latex = tokens[index].content
        pieces = split_formula(latex) if len(latex) > _UNBROKEN_LATEX_LENGTH else [latex]
        elements = [env["context"].mark_terms(render_mathematics(piece)) for piece in pieces]
        # Browsers may break a line after <math>, which would strand punctuation or a particle.
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        if following and following.type == "text" and (suffix := _SUFFIX.match(following.content)):
            following.content = following.content[suffix.end() :]
            elements[-1] = f'<span class="unbroken">{elements[-1]}{suffix[0]}</span>'
        return "".join(elements)

    def math_block(self, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
        mathml = render_mathematics(tokens[index].content, is_display=True)
        return f'<span class="equation" tabindex="0">{env["context"].mark_terms(mathml)}</span>'

    math_inline_double = math_block

    def link_open(self, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
        href, context = str(tokens[index].attrs["href"]), env["context"]
        is_empty = tokens[index + 1].type == "link_close"
        name = context.format_reference(href.removeprefix("#")) if is_empty else ""
        attributes = dict(context.resolve_link(href))
        if tokens[index + 1].type == "math_inline" and tokens[index + 2].type == "link_close":
            # Screen readers do not take a link's name from MathML.
            mathml = render_mathematics(tokens[index + 1].content)
            attributes["aria-label"] = unescape(re.sub("<[^>]*>", "", mathml))
        return f"<a{format_attributes(attributes)}>{name}"

    def blockquote_open(self, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
        return f'<details class="answer"><summary>{env["context"].text("lesson.answer")}</summary>'

    def blockquote_close(self, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
        return "</details>"

    def table_open(self, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
        return '<div class="table" tabindex="0"><table>'

    def table_close(self, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
        return "</table></div>"


def _render_container(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any
) -> str:
    if tokens[index].nesting < 0:
        return "</div>"
    header, context = tokens[index].info.strip(), env["context"]
    if statement := STATEMENT.fullmatch(header):
        kind, label, title = statement.groups()
        name, title = context.format_reference(label), render_inline(title, context)
        heading = f'<p class="statement-name"><strong>{name}</strong> {title}</p>'
        return f'<div class="statement {kind}" id="{label}">{heading}'
    kind, _, view = header.partition(" ")
    if kind != "proof":
        raise ValueError(f"container must be 'KIND label | title' or 'proof [VIEW]': {header!r}")
    attributes = format_attributes({"data-view": view} if view else {})
    heading = f'<p class="statement-name"><strong>{context.text("statement.proof")}</strong></p>'
    return f'<div class="proof"{attributes}>{heading}'


def allow_emphasis_before_korean(source: str) -> str:
    """CommonMark does not close ``**`` between punctuation and a letter, as in ``**5%**입니다``."""
    return re.sub(r"(?<=[^\w\s*])\*\*(?=[가-힣])", "**&#8288;", source)


def set_math_renderers(parser: MarkdownIt) -> None:
    """Replace the render rules that `dollarmath_plugin` sets."""
    for rule in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(rule, getattr(ProseRenderer, rule))


_PROSE_PARSER = (
    MarkdownIt("commonmark", {"html": False}, renderer_cls=ProseRenderer)
    .enable("table")
    .use(dollarmath_plugin, allow_labels=False, double_inline=True)
    .use(container_plugin, "block", validate=lambda *_: True, render=_render_container)
)
set_math_renderers(_PROSE_PARSER)
_SENTENCE_TOKEN = re.compile(
    r"(?P<ticks>`+) ?(?P<code>.+?) ?(?P=ticks)(?!`)|\\(?P<escaped>\W)|\*\*"
)


def render_prose(source: str, context: ProseContext) -> str:
    """Render blocks of Markdown, with mathematics, statements, proofs and answers."""
    return str(_PROSE_PARSER.render(allow_emphasis_before_korean(source), {"context": context}))


def render_inline(source: str, context: ProseContext) -> str:
    """Render one line of Markdown, with mathematics and links."""
    source = allow_emphasis_before_korean(source)
    return str(_PROSE_PARSER.renderInline(source, {"context": context}))


def render_sentence(source: str) -> str:
    r"""Render a readout or a notice, which has only bold, code spans and backslash escapes.

    This runs on every frame, where the Markdown parser would take a sixth of the time.

    >>> render_sentence(r"**λ\*** < `**a**`")
    '<strong>λ*</strong> &lt; <code>**a**</code>'
    """
    bold_tags = cycle(("<strong>", "</strong>"))

    def render_token(token: re.Match[str]) -> str:
        return (
            f"<code>{token['code']}</code>"
            if token["code"]
            else token["escaped"] or next(bold_tags)
        )

    unbroken = source.replace(" = ", "\u00a0=\u00a0")  # an equation stays on one line
    return _SENTENCE_TOKEN.sub(render_token, escape(unbroken, quote=False))
