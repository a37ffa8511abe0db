"""The pages in teaching order, and their exhibits for use without a server."""

from importlib import import_module

from risklab.model.controls import Value, format_link_value
from risklab.model.lesson import Lesson, Scene
from risklab.model.link import parse_link
from risklab.text import LANGUAGES, Text

PARTS = {
    "start": ("home",),
    "inflation": (
        "setup",
        "selection",
        "coordinate_risk",
        "worst_case",
        "best_penalty",
        "lower_bound",
        "criteria",
        "correlated",
        "unknown_variance",
    ),
    "lasso": (
        "sub_gaussian",
        "least_squares",
        "lasso",
        "lasso_slow_rate",
        "restricted_eigenvalue",
        "lasso_fast_rate",
        "lasso_true_error",
        "hard_vs_soft",
    ),
    "practice": ("your_data", "exercises", "pitfalls", "glossary"),
}
PAGES = tuple(page for pages in PARTS.values() for page in pages)
CHAPTERS = (*PARTS["inflation"], *PARTS["lasso"])
LESSON_PAGES = tuple(page for page in PAGES if page not in ("your_data", "exercises", "glossary"))


def format_address(page: str) -> str:
    """Return the page's path below the site's root."""
    return "" if page == "home" else page.replace("_", "-")


def parse_address(address: str) -> str:
    """Return the name of the page at a path. The page need not exist."""
    return address.strip("/").replace("-", "_") or "home"


def get_page_text(page: str, lang: str) -> Text:
    return Text(lang, "exercises" if page == "exercises" else f"lessons.{page}")


def load_lesson(page: str) -> Lesson:
    lesson: Lesson = import_module(f"{__name__}.{page}").LESSON
    return lesson


def load_lessons() -> list[Lesson]:
    return [load_lesson(page) for page in LESSON_PAGES]


def exhibit(page: str, view: str | None = None, *, lang: str = "en", **values: Value) -> Scene:
    """Build what a page shows, with every simulation complete.

    Parameters
    ----------
    page : str
        The page's address, such as ``"best-penalty"``.
    view : str, optional
        The view's name in a link. The default is the page's first view.
    lang : {"en", "ko"}
    **values
        Settings, by their keys in a link. A setting may also be the name of a preset.

    Returns
    -------
    Scene
        Its ``blocks`` are the figures and tables, and ``readout`` is the sentence below them.

    Examples
    --------
    >>> scene = exhibit("coordinate-risk", "slices", penalty=4)
    >>> type(scene.blocks[0].figure()).__name__
    'Figure'
    """
    if parse_address(page) not in LESSON_PAGES:
        raise ValueError(f"no exhibits at {page!r}")
    lesson = load_lesson(parse_address(page))
    if (found := lesson.get_view(view)) is None:
        raise ValueError(f"view must be one of {', '.join(v.name for v in lesson.views)}")
    if lang not in LANGUAGES:
        raise ValueError(f"lang must be one of {', '.join(LANGUAGES)}")
    for key in values.keys() - found.controls.keys():
        raise ValueError(f"{key} is not one of this view's settings: {', '.join(found.controls)}")
    query = {key: format_link_value(value) for key, value in values.items()}
    link = parse_link(lesson, query | {"view": found.name})
    for control, raw in link.rejected:
        raise ValueError(control.format_rejection(raw, Text(lang)))
    return found.build_complete_scene(link.settings, lesson.get_text(lang))
