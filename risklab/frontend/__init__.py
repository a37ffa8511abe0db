"""The browser code that every host shares, as a few files that need no build step.

Scripts are written as modules with one-line imports, and joined into one classic script, because
a page opened from `file://` cannot load modules. Top-level names must be unique across them.
"""

import hashlib
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from risklab.figures import palette
from risklab.frontend.plotly_bundle import build_plotly_bundle

DIRECTORY = Path(__file__).parent
MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".ttf": "font/ttf",
    ".svg": "image/svg+xml",
}


def _read_sources(subdirectory: str, last_name: str) -> str:
    paths = sorted((DIRECTORY / subdirectory).iterdir(), key=lambda p: (p.name == last_name, p))
    return "\n".join(path.read_text("utf-8") for path in paths)


def _bundle_scripts() -> str:
    source = re.sub(r"^import .*\n|^export ", "", _read_sources("scripts", "main.js"), flags=re.M)
    return f'(() => {{\n"use strict";\n{source}}})();\n'


def _bundle_styles() -> str:
    variables = "".join(
        f"--{name}: light-dark({colour}, {palette.ON_DARK[colour]});"
        for name, colour in palette.NAMED.items()
    )
    return f":root {{{variables}}}\n{_read_sources('styles', 'print.css')}"


def _read_math_font() -> bytes:
    spec = find_spec("ziamath")  # importing it would load the font into its own renderer
    assert spec and spec.origin
    return (Path(spec.origin).parent / "fonts/STIXTwoMath-Regular.ttf").read_bytes()


def read_icon() -> str:
    return (DIRECTORY / "icon.svg").read_text("utf-8").replace("currentColor", palette.BLUE)


@cache
def build_assets() -> dict[str, bytes]:
    """Return the contents of each file, by name. They must be served from one directory."""
    return {
        "risklab.js": _bundle_scripts().encode(),
        "risklab.css": _bundle_styles().encode(),
        "icon.svg": read_icon().encode(),
        "plotly.min.js": build_plotly_bundle(),
        "math.ttf": _read_math_font(),
    }


@cache
def compute_assets_digest() -> str:
    return hashlib.sha256(b"".join(build_assets().values())).hexdigest()[:12]
