"""Renders `/your-data`: the page, and the parts of its form that depend on the data."""

from dataclasses import dataclass, field

from risklab.data import Analysis, DataError, limits, shorten_names
from risklab.data.messages import TOPIC
from risklab.data.request import DELIMITERS, ENCODINGS, PREVIEW_COLUMNS, Preview, PreviewRow
from risklab.lessons.your_data import PAGE, make_lesson
from risklab.lessons.your_data.form import SAMPLE, Form, compute_column_id
from risklab.model.link import Query
from risklab.rendering.context import PageContext
from risklab.rendering.descriptions import describe_views
from risklab.rendering.page import render_template
from risklab.text import Text
from risklab.text.markup import render_sentence

_LABEL_LENGTH = 40


@dataclass
class FormState:
    """How far one submission has come. With a preview and no response, it awaits the visitor.

    `rejected_sample` is the unusable value of `sample` in the link.
    """

    form: Form
    sample: str | None = None
    rejected_sample: str | None = None
    preview: Preview | None = None
    response: str | None = None
    analysis: Analysis | None = None
    error: DataError | None = None
    is_pending: bool = False


@dataclass(frozen=True)
class FormMessage:
    """The answer to a submission.

    Attributes
    ----------
    parts_html
        One child for each part of the form, named by `data-for`.
    sample
        The sample in use, or None for an upload.
    is_pending
        Whether to submit the same fields again.
    frame_query
        What a frame's query needs to name the results, or None if there are none.
    """

    parts_html: str
    sample: str | None
    is_pending: bool
    frame_query: Query | None


@dataclass(frozen=True)
class _Column:
    """`reason` says why the column is left out, and `is_set_aside` that `keep` restores it."""

    id: str
    label: str
    is_numeric: bool
    is_set_aside: bool
    reason: str


@dataclass(frozen=True, order=True)
class _Row:
    """`options` are the fields in which the visitor can list the row."""

    number: int
    cells: tuple[str, ...] = ()
    reason: str = ""
    options: tuple[str, ...] = field(default=(), compare=False)


def _describe_columns(state: FormState, preview: Preview, text: Text) -> list[_Column]:
    reasons = {name: reason.render(text.lang) for name, reason in preview.excluded_columns.items()}
    kept = set(state.form.list_columns("keep", preview.columns))
    dropped = set(state.form.list_columns("drop", preview.columns))
    if state.analysis:  # which columns are mostly missing depends on the response
        data_text = Text(text.lang, TOPIC)
        reasons = {
            name: data_text(f"reason.{reason}")
            for name, reason in state.analysis.left_out.items()
            if f"reason.{reason}" in data_text
        }
    labels, columns = shorten_names(preview.columns, _LABEL_LENGTH), []
    for name in preview.columns:
        is_set_aside = name != state.response and (name in reasons or name in kept)
        reason = reasons.get(name, "") if is_set_aside and name not in kept else ""
        if name in dropped and name != state.response:
            is_set_aside, reason = False, text("form.dropped")
        is_numeric = name in preview.numeric_columns
        columns.append(
            _Column(compute_column_id(name), labels[name], is_numeric, is_set_aside, reason)
        )
    return columns


def _describe_rows(state: FormState, text: Text) -> list[_Row]:
    """List the first rows, and each row that is skipped, ambiguous or named in the form."""
    rows: dict[int, _Row] = {}

    def add_rows(preview_rows: tuple[PreviewRow, ...], *options: str) -> None:
        for row in preview_rows:
            reason = row.reason.render(text.lang) if row.reason else ""
            rows[row.number] = _Row(row.number, row.cells, reason, options)

    if preview := state.preview:
        add_rows(preview.first_rows)
        add_rows(preview.skipped_rows, "keep_rows")
        add_rows(preview.ambiguous_rows, "keep_rows", "skip_rows")
    for option in ("keep_rows", "skip_rows"):
        for number in state.form.list_rows(option):
            row = rows.get(number, _Row(number))
            rows[number] = _Row(number, row.cells, row.reason, (option,))
    return sorted(rows.values())


def render_form_message(
    state: FormState, context: PageContext, frame_query: Query | None
) -> FormMessage:
    text, preview, rejected = context.text, state.preview, state.rejected_sample
    described = state.analysis or preview
    html = render_template(
        "data_parts.html",
        context,
        state=state,
        columns=_describe_columns(state, preview, text) if preview else [],
        max_preview_columns=PREVIEW_COLUMNS,
        response_id=state.response and compute_column_id(state.response),
        chosen={name: set(values) for name, values in state.form.fields.items()},
        rows=_describe_rows(state, text),
        notes=[note.render(text.lang) for note in described.notes] if described else [],
        rejection_html=rejected is not None
        and render_sentence(SAMPLE.format_rejection(rejected, text)),
    )
    return FormMessage(html, state.sample, state.is_pending, frame_query)


def render_data_page(context: PageContext) -> str:
    assert context.page == PAGE
    return render_template(
        "your_data.html",
        context,
        views=describe_views(make_lesson(), context.text),
        sample_control=SAMPLE,
        limits=limits,
        delimiters=DELIMITERS,
        encodings=ENCODINGS,
    )
