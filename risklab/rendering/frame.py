"""Renders the frame for a link."""

from collections.abc import Sequence

from riskcore.simulation import Study
from risklab.figures import Block, Chart, Plot, Table
from risklab.model.controls import Control, Seed, Value
from risklab.model.lesson import ProofStep, Scene
from risklab.model.link import Link
from risklab.model.settings import Settings
from risklab.rendering.messages import (
    Frame,
    FrameRequest,
    PlotMessage,
    Progress,
    StepMessage,
    StudyRunner,
    TableMessage,
)
from risklab.text import Text, format_number
from risklab.text.markup import render_sentence

_POLL_MS = 100
# A full queue polls less often, so that polling cannot saturate the server.
_POLL_MS_PER_WAITING_CLIENT = 20


def run_studies_now(studies: Sequence[Study]) -> Progress:
    """The study runner that computes in the calling thread."""
    return Progress([study.run() for study in studies])


def format_value(control: Control[Value], value: Value, text: Text) -> str:
    if isinstance(value, str):
        return text(f"choice.{control.key}.{value}")
    if isinstance(value, bool):
        return text("panel.on" if value else "panel.off")
    return str(value) if isinstance(control, Seed) else format_number(value)


def _describe_pin(pinned: Settings, settings: Settings, text: Text) -> str:
    changes = "; ".join(
        f"{text(f'param.{key}')} = {format_value(settings.controls[key], value, text)}"
        for key, value in pinned.to_dict().items()
        if value != getattr(settings, key)
    )
    return text("stage.pinned", settings=changes) if changes else text("stage.just_pinned")


def _overlay_pinned_scene(scene: Scene, pinned_scene: Scene) -> None:
    charts = {block.name: block for block in pinned_scene.blocks if isinstance(block, Chart)}
    for block in scene.blocks:
        if isinstance(block, Chart) and block.name in charts:
            block.compare_with(charts[block.name])


def make_guess_scene(scene: Scene, link: Link, text: Text) -> Scene | None:
    """Hide the answer in the blocks of `scene`, in place. Return None if the view asks nothing."""
    if (key := f"{link.view.name}.guess") not in text:
        return None
    for block in scene.blocks:
        block.hide_answer()
    return Scene(scene.blocks, text(key, **link.settings.to_dict()))


def _build_scene(
    request: FrameRequest, study_runner: StudyRunner, text: Text
) -> tuple[Scene | None, Progress]:
    link, view = request.link, request.link.view
    settings = link.settings
    if not request.has_webgl:
        settings = view.settings_type.resolve({**link.chosen, "contour": True})
    pinned = view.settings_type.resolve(link.pinned) if link.pinned and view.is_pinnable else None
    studies = view.list_studies(settings)
    progress = study_runner([*studies, *(view.list_studies(pinned) if pinned else ())])
    scene = view.build(settings, text, *progress.results[: len(studies)])
    if scene and link.is_guessing and (guess_scene := make_guess_scene(scene, link, text)):
        return guess_scene, progress
    if scene and pinned:
        if pinned_scene := view.build(pinned, text, *progress.results[len(studies) :]):
            _overlay_pinned_scene(scene, pinned_scene)
        scene.readout += " " + _describe_pin(pinned, settings, text)
    return scene, progress


def _format_status(progress: Progress, text: Text) -> str:
    if not progress.is_pending:
        return ""
    key = "stage.queued" if progress.queue_length else "stage.simulating"
    return text(key, others=progress.queue_length, percent=int(100 * progress.fraction))


def serialize_block(block: Block) -> PlotMessage | TableMessage:
    if isinstance(block, Table):
        return TableMessage(block.name, block.title, block.render_html())
    assert isinstance(block, Plot)
    return PlotMessage(block.name, block.title, block.alt, block.format_key(), **block.build_spec())


def _serialize_step(step: ProofStep) -> StepMessage:
    left, right = format_number(step.left), format_number(step.right)
    if left == right and step.relation in "<>":  # a strict inequality needs more digits
        left, right = format_number(step.left, 12), format_number(step.right, 12)
    negations = {"≤": "≰", "<": "≮", "=": "≠", "≥": "≱", ">": "≯"}
    relation = step.relation if step.holds else negations[step.relation]
    return StepMessage(f"{left} {relation} {right}", step.holds)


def render_frame(request: FrameRequest, study_runner: StudyRunner) -> Frame:
    """Render one view at one link, with whatever results `study_runner` has."""
    text = request.link.lesson.get_text(request.lang)
    return serialize_scene(request, *_build_scene(request, study_runner, text))


def serialize_scene(request: FrameRequest, built_scene: Scene | None, progress: Progress) -> Frame:
    link = request.link
    text = link.lesson.get_text(request.lang)
    scene = built_scene or Scene((), text("stage.waiting"))
    notices = [control.format_rejection(raw, text) for control, raw in link.rejected]
    notices += [*scene.notices, *[text("stage.failed")] * progress.has_failed]
    values = link.settings.to_dict()
    poll_ms = _POLL_MS + _POLL_MS_PER_WAITING_CLIENT * progress.queue_length
    return Frame(
        view=link.view.name,
        blocks=[serialize_block(block) for block in scene.blocks] if built_scene else None,
        readout_html=render_sentence(scene.readout),
        notices_html=[render_sentence(notice) for notice in notices],
        steps=[_serialize_step(step) if step else None for step in scene.proof_steps],
        values=values,
        labels={key: format_value(c, values[key], text) for key, c in link.view.controls.items()},
        presets={key: preset.name for key, preset in link.active_presets.items()},
        choices=link.format_choices(),
        link=link.format_query(),
        share_link=link.format_query(with_defaults=True),
        code=link.view.format_snippet(link.settings),
        status=_format_status(progress, text),
        progress=progress.fraction,
        poll_ms=poll_ms if progress.is_pending else None,
        has_failed=progress.has_failed,
        csv=next((block.csv() for block in scene.blocks if block.name == request.csv_name), None),
    )
