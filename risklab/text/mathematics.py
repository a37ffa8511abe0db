"""LaTeX to MathML, which browsers typeset without a script."""

import re
from functools import lru_cache

from math_core import LatexToMathML

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
# The figures' colours. The stylesheet defines each for both themes.
_COLOUR_NAMES = ("blue", "orange", "green", "red", "purple", "gray")


def _convert_latex(latex: str, *, is_display: bool = False) -> str:
    return _CONVERTER.convert_with_local_state(latex, displaystyle=is_display)


_COLOUR_CLASSES = {
    re.findall(r'style="[^"]*"', _convert_latex(rf"\textcolor{{{name}}}{{x}}"))[0]: name
    for name in _COLOUR_NAMES
}


@lru_cache(maxsize=16384)
def render_mathematics(latex: str, *, is_display: bool = False) -> str:
    r"""Convert LaTeX to a ``<math>`` element. ``\textcolor`` takes the colours of the figures.

    >>> render_mathematics("x")
    '<math><mi>x</mi></math>'
    """
    mathml = _convert_latex(latex, is_display=is_display)
    for style, name in _COLOUR_CLASSES.items():
        mathml = mathml.replace(style, f'class="{name}"')
    return mathml


def split_formula(latex: str) -> list[str]:
    r"""Split inline LaTeX before its top-level relations, because MathML does not wrap lines.

    >>> split_formula(r"f(a = b) = \sum_{i=1}^n x_i \le 2")
    ['f(a = b) ', '{}= \\sum_{i=1}^n x_i ', '{}\\le 2']
    """
    pieces, start, depth = [], 0, 0
    for token in re.finditer(r"\\[A-Za-z]+|\\.|.", latex):
        if token[0] in ("{", "(", "[", r"\{", r"\left", r"\begin"):
            depth += 1
        elif token[0] in ("}", ")", "]", r"\}", r"\right", r"\end"):
            depth -= 1
        is_relation = token[0] in ("=", "<", ">", r"\le", r"\leq", r"\ge", r"\geq", r"\approx")
        is_long_sum = token[0] in "+-" and token.start() - start > 30
        is_separate = latex[token.start() - 1] == " " and not latex[start:].startswith(token[0])
        if depth == 0 and (is_relation or is_long_sum) and is_separate:
            pieces.append(latex[start : token.start()])
            start = token.start()
    pieces.append(latex[start:])
    # The empty group keeps the operator's infix spacing.
    return [pieces[0], *("{}" + piece for piece in pieces[1:])]
