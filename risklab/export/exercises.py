"""The exercises page of a static site: a fixed set of sheets, with the rules that grade them."""

from typing import Any

from risklab.exercises import make_sheet
from risklab.exercises.page import (
    OFFLINE_SHEET_COUNT,
    GradeMessage,
    render_page,
    render_question,
    render_solution,
)
from risklab.exercises.question import Exercise
from risklab.export.grids import Grid, list_levels
from risklab.export.packing import compress_bytes
from risklab.export.site import Site
from risklab.lessons import load_lesson
from risklab.model.link import parse_link
from risklab.rendering.context import PageContext
from risklab.rendering.serialization import encode_json
from risklab.text.markup import render_sentence


def _serialize_sheet(exercises: list[Exercise], context: PageContext) -> dict[str, Any]:
    """Return what `StaticSheetSource` in `frontend/scripts/sheet-sources.js` reads."""
    questions, fields = {}, {}
    for exercise in exercises:
        name = exercise.question.name
        questions[name] = {
            "question_html": render_question(exercise, context),
            "solution_html": render_solution(exercise, context),
        }
        for field, part in exercise.fields.items():
            rules = [
                {
                    "verdict": rule.verdict,
                    "feedback_html": render_sentence(rule.format_feedback(context.text)),
                    "interval": rule.interval,
                    "pattern": rule.pattern,
                }
                for rule in part.rules
            ]
            fields[field] = {"question": name, "is_numeric": part.is_numeric, "rules": rules}
    unreadable = GradeMessage("unreadable", render_sentence(context.text("offline.formats")))
    return {"questions": questions, "fields": fields, "unreadable": unreadable}


def _add_link_frames(site: Site, exercise: Exercise) -> None:
    """Add the frame of the exercise's link, and the slider positions of a counterexample."""
    page, problem = exercise.question.page, exercise.problem
    link = parse_link(load_lesson(page), exercise.link)
    # A simulation for each sheet would be too slow, so such a link opens the nearest frame.
    if not problem.settings or link.view.list_studies(link.settings):
        return
    fixed, axes = {key: exercise.link[key] for key in problem.settings}, {}
    if (key := problem.slider_key) and (interval := problem.parts[0].rules[0].interval):
        control, (low, high) = link.view.controls[key], interval
        levels = (
            [v for v in level if control.parse(v) is not None] for level in list_levels(control)
        )
        values = next(level for level in levels if any(low < float(v) < high for v in level))
        axes[key] = tuple(dict.fromkeys([fixed.pop(key), *values]))
    site.add_grid(page, link.view.name, Grid(fixed, axes))


def export_exercises(site: Site, context: PageContext) -> str:
    """Add the sheets' data scripts and the frames of their links, and return the page's HTML."""
    for index in range(OFFLINE_SHEET_COUNT):
        exercises = make_sheet(str(index))
        sheet = encode_json(_serialize_sheet(exercises, context))
        site.add_data(f"exercises/{index}", compress_bytes(sheet))
        for exercise in exercises:
            _add_link_frames(site, exercise)
    return render_page(context)
