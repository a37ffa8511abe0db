"""Exports `/your-data` with its samples. An upload needs the server."""

import re
from functools import partial
from html import unescape
from urllib.parse import parse_qsl

from risklab.data import SAMPLES
from risklab.data.request import analyse_source, build_preview
from risklab.export.frames import ViewTask
from risklab.export.site import Site
from risklab.lessons.your_data import PAGE, VIEW_NAMES, make_lesson
from risklab.lessons.your_data.form import SAMPLE, Form, make_sample_source
from risklab.rendering.context import PageContext
from risklab.rendering.data_page import FormState, render_data_page, render_form_message


def export_data_page(site: Site, context: PageContext) -> str:
    """Add each sample's form and views, and return the page's HTML."""
    html, messages = render_data_page(context), {}
    searches = re.findall(rf'data-page="{PAGE}" data-query="([^"]*)"', html)
    queries = [dict(parse_qsl(unescape(search))) for search in searches]
    for sample, response in SAMPLES.items():
        source, options = make_sample_source(sample), (("response", response),)
        analysis = analyse_source(source, options)
        state = FormState(Form({}), sample, None, build_preview(source), response, analysis)
        name = f"{PAGE}.{sample}"
        messages[sample] = render_form_message(state, context, {"page": name})
        lesson_factory = partial(make_lesson, analysis, source.format_code(options))
        for view_name in VIEW_NAMES:
            linked = [q for q in queries if (q[SAMPLE.key], q["view"]) == (sample, view_name)]
            task = ViewTask(name, view_name, site.lang, linked, lesson_factory=lesson_factory)
            site.extra_tasks.append(task)
    site.add_data(f"frames/{PAGE}", messages)
    return html
