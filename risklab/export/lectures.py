"""Adds lectures to a static site."""

from risklab.export.site import Site
from risklab.lectures import SHIPPED_LECTURES, get_shipped_path
from risklab.lectures.document import render_lecture
from risklab.lectures.parser import Lecture, read_lecture


def _add_lecture(site: Site, file_name: str, lecture: Lecture, *, is_featured: bool) -> None:
    site.add_document(file_name, lecture.title, render_lecture(lecture, site.make_context("home")))
    for step in lecture.steps:
        if step.figure:
            site.add_links(step.figure.page, [step.figure.query], is_featured=is_featured)


def add_lectures(site: Site, index_lecture: Lecture | None = None) -> None:
    """Add each shipped lecture as `lecture.NAME.html`, and `index_lecture` as `index.html`."""
    for name in SHIPPED_LECTURES:
        lecture = read_lecture(get_shipped_path(name, site.lang), site.lang)
        _add_lecture(site, f"lecture.{name}.html", lecture, is_featured=False)
    if index_lecture:
        _add_lecture(site, "index.html", index_lecture, is_featured=True)
