"""Exports the whole course as a static site. docs/static-site.md describes the result."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, as_completed

import loky
import orjson

from risklab.export.data_page import export_data_page
from risklab.export.exercises import export_exercises
from risklab.export.frames import ViewFrames, ViewTask, export_frames
from risklab.export.output import open_export
from risklab.export.site import Site, format_file_stem, format_static_href
from risklab.frontend import build_assets
from risklab.lessons import LESSON_PAGES, PAGES, load_lesson
from risklab.rendering.context import PageContext
from risklab.rendering.page import render_glossary, render_lesson, render_template
from risklab.server.pools import Pool, compile_kernels

type PageExporter = Callable[[Site, PageContext], str]
type ProgressReporter = Callable[[Iterator[Future[ViewFrames]], int], Iterable[Future[ViewFrames]]]

_MAX_WORKER_COUNT = 8  # each takes about 300 MB

# Each page that is not a lesson. Its function adds any data scripts, and returns the page's HTML.
PAGE_EXPORTERS: dict[str, PageExporter] = {
    "your_data": export_data_page,
    "exercises": export_exercises,
    "glossary": lambda site, context: render_glossary(context),
}


def _export_lesson(site: Site, context: PageContext) -> str:
    lesson = load_lesson(context.page)
    for view in lesson.views:  # released file names
        href = format_static_href(lesson.name, {})
        document = render_template("view_redirect.html", context, href=href, view=view.name)
        site.files.add_file(f"{format_file_stem(lesson.name)}.{view.name}.html", document)
    return render_lesson(lesson, context)


def _add_page(site: Site, page: str) -> None:
    context = site.make_context(page)
    body = PAGE_EXPORTERS.get(page, _export_lesson)(site, context)
    site.add_document(f"{format_file_stem(page)}.html", context.text("title"), body)


def _has_studies(task: ViewTask) -> bool:
    view = task.load_lesson().get_view(task.view_name)
    return bool(view and view.list_studies(view.settings_type.resolve({})))


def _add_frames(site: Site, tasks: Sequence[ViewTask], report_progress: ProgressReporter) -> None:
    pool = Pool(min(loky.cpu_count(), _MAX_WORKER_COUNT))
    printed_frames: dict[str, dict[str, orjson.Fragment]] = defaultdict(dict)
    try:
        # One worker compiles the solvers for all, while the others start on the exact views.
        pool.submit(compile_kernels)
        ordered = sorted(tasks, key=_has_studies)
        futures = {pool.submit(export_frames, task): task for task in ordered}
        for future in report_progress(as_completed(futures), len(futures)):
            task, frames = futures[future], future.result()
            _add_view_files(site, task, frames)
            printed_frames[task.page][task.view_name] = orjson.Fragment(frames.printed_frame)
    finally:
        pool.stop()
    for page, frames_by_view in printed_frames.items():
        site.add_data(f"frames/{page}", dict(sorted(frames_by_view.items())))


def _add_view_files(site: Site, task: ViewTask, frames: ViewFrames) -> None:
    site.add_data(f"frames/{task.page}.{task.view_name}", frames.pack)
    stem = f"{format_file_stem(task.page)}.{task.view_name}"
    for name, csv in frames.default_csvs.items():
        site.files.add_file(f"{stem}.csv" if name == task.view_name else f"{stem}.{name}.csv", csv)


def export_course(
    output_directory: str | os.PathLike[str],
    lang: str = "en",
    *,
    extend_site: Callable[[Site], None] = lambda site: None,
    pages: Collection[str] = PAGES,
    report_progress: ProgressReporter = lambda futures, count: futures,
) -> int:
    """Write the site, and return its number of views.

    Parameters
    ----------
    output_directory : str or path-like
    lang : {"en", "ko"}
    extend_site : callable, optional
        Adds documents, data and links to the `Site`. Unless it adds `index.html`, that is the home
        page.
    pages : collection of str, optional
        The pages to write. Links to the others lead nowhere.
    report_progress : callable, optional
        Wraps the iterator of finished views, whose length is its second argument.
    """
    with open_export(output_directory) as files:
        site = Site(files, lang)
        for name, content in build_assets().items():
            files.add_file(name, content)
        for page in pages:
            _add_page(site, page)
        extend_site(site)
        if home := files.contents.get("home.html"):
            files.contents.setdefault("index.html", home)
        files.check_conflicts()  # before the frames, which take a minute
        lessons = [load_lesson(page) for page in LESSON_PAGES if page in pages]
        tasks = [site.make_task(each.name, view.name) for each in lessons for view in each.views]
        _add_frames(site, [*tasks, *site.extra_tasks], report_progress)
    return len(tasks)
