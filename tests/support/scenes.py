"""Scenes of the lessons, with each study run once for the whole test process."""

import re
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from risklab.lessons import load_lesson, parse_address
from risklab.model.link import parse_link
from risklab.rendering.messages import Progress


@cache
def run_study(study):
    return study.run()


def run_studies(studies):
    return Progress([run_study(study) for study in studies])


def open_link(page, view=None, **values):
    query = {key: str(value) for key, value in values.items()} | ({"view": view} if view else {})
    link = parse_link(load_lesson(parse_address(page)), query)
    assert not link.rejected, (page, query)
    assert query.keys() <= {*link.format_query(with_defaults=True), "step", "guess"}, (page, query)
    return link


def build_scene(page, view=None, lang="en", **values):
    link = open_link(page, view, **values)
    results = run_studies(link.view.list_studies(link.settings)).results
    return link.view.build(link.settings, link.lesson.get_text(lang), *results)


def find_links(markdown, page, view=None):
    """Return the page and the query of each link to a page or a view."""
    urls = map(urlsplit, re.findall(r"\]\(([/?][^)\s]*)\)", markdown))
    return [
        (
            parse_address(url.path) if url.path else page,
            ({"view": view} if view and not url.path else {}) | dict(parse_qsl(url.query)),
        )
        for url in urls
    ]


def get_series_columns(chart, label):
    return next(series for series in chart.series if series.label == label).columns


def list_failed_steps(scene):
    """Return the numbers, counted from 1, of the proof steps that do not hold."""
    return [number for number, step in enumerate(scene.proof_steps, 1) if step and not step.holds]
