"""An analysis as JSON, CSV and plain text. Users' names stay text in each."""

import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from risklab.data.analysis.criteria import Choice
from risklab.data.analysis.selection import Analysis
from risklab.data.labels import shorten_names
from risklab.data.messages import TOPIC, format_excerpt
from risklab.figures.block import Cell, format_csv
from risklab.text import Text, format_number

_WIDTH = 100


def to_json(analysis: Analysis, lang: str = "en") -> dict[str, Any]:
    """Every field of a criterion that is undefined for the data is None."""
    undefined = dict.fromkeys(["selected", *(field.name for field in fields(Choice))])
    return {
        "response": analysis.response,
        "rows_used": analysis.rows_used,
        "rows_dropped": analysis.rows_dropped,
        "columns": list(analysis.columns),
        "left_out": analysis.left_out,
        "p": analysis.p,
        "residual_df": analysis.residual_df,
        "sigma": analysis.sigma,
        "sigma_known": analysis.sigma_known,
        "notes": [message.render(lang) for message in analysis.notes],
        "sse_by_size": analysis.sizes.sse.tolist(),
        "proven_by_size": analysis.sizes.proven.tolist(),
        "criteria": {
            key: {"selected": choice.selected, **asdict(choice)} if choice else undefined
            for key, choice in analysis.criteria.items()
        },
    }


def to_csv(analysis: Analysis, lang: str = "en") -> str:
    """One row for each coefficient of each model. Save it as UTF-8."""
    intercept = Text(lang, TOPIC)("intercept")
    header = "criterion term coefficient penalty proven risk_inflation risk_inflation_basis"
    rows: list[Sequence[Cell]] = [header.split()]
    for key, choice in analysis.criteria.items():
        if choice:
            criterion_fields = (
                choice.penalty,
                str(choice.proven),
                choice.risk_inflation,
                choice.risk_inflation_basis,
            )
            terms = [(intercept, choice.intercept), *choice.coefficients.items()]
            rows += [(key, *term, *criterion_fields) for term in terms]
    if path := analysis.lasso:
        for key, step in (("lasso_star", path.star), ("lasso_cv", path.cross_validated)):
            slopes = zip(analysis.columns, path.coefficients[step], strict=True)
            terms = [(intercept, path.intercepts[step]), *(term for term in slopes if term[1])]
            rows += [(key, *term, path.lambdas[step], None, None, None) for term in terms]
    return format_csv(rows)


def format_summary(analysis: Analysis, text: Text) -> str:
    """The sizes and noise level that the criteria were given, in one sentence."""
    return text(
        "summary.sigma_known" if analysis.sigma_known else "summary.sigma_estimated",
        response=format_excerpt(analysis.response),
        n=analysis.rows_used,
        p=analysis.p,
        sigma=analysis.sigma,
        df=analysis.residual_df,
    )


def build_comparison_rows(analysis: Analysis, text: Text) -> list[list[str]]:
    """A header, then for each criterion its formula, risk inflation and number of columns."""
    rows = [[text(f"heading.{key}") for key in ("criterion", "formula", "inflation", "size")]]
    for key, choice in analysis.criteria.items():
        cells = ["—", text("undefined")]
        if choice:
            size, inflation = len(choice.coefficients), format_number(choice.risk_inflation, 3)
            cells = [
                text(f"basis.{choice.risk_inflation_basis}", value=inflation),
                str(size) if choice.proven else text("not_proven", size=size),
            ]
        rows.append([text(f"criterion.{key}"), text(f"formula.{key}"), *cells])
    return rows


def build_coefficient_rows(analysis: Analysis, text: Text) -> list[list[str]]:
    """The intercept, then each column that some criterion selects, under each criterion."""
    choices = analysis.criteria.values()
    terms = [(text("intercept"), [c.intercept if c else None for c in choices])]
    terms += [
        (name, [c.coefficients.get(name) if c else None for c in choices])
        for name in analysis.columns
    ]
    labels = shorten_names((name for name, _ in terms), 60)
    return [
        [
            labels[name],
            *("·" if value is None else format_number(value, 6) for value in values),
        ]
        for name, values in terms
        if any(value is not None for value in values)
    ]


def to_text(analysis: Analysis, lang: str = "en") -> str:
    """The report that `risklab select` prints."""
    text = Text(lang, TOPIC)
    notes = [
        textwrap.fill(f"- {m.render(lang)}", _WIDTH, subsequent_indent="  ") for m in analysis.notes
    ]
    criteria = build_comparison_rows(analysis, text)
    header = [text("heading.term"), *(row[0] for row in criteria[1:])]
    blocks = [
        "\n".join([format_summary(analysis, text), *notes]),
        _align_columns(criteria, left_aligned_count=4),
        _align_columns([header, *build_coefficient_rows(analysis, text)], left_aligned_count=1),
        textwrap.fill(text("inflation_caption"), _WIDTH),
    ]
    return "\n\n".join(blocks)


def _align_columns(rows: list[list[str]], left_aligned_count: int) -> str:
    """Pad cells to their width on a terminal. The first `left` columns are flush left."""

    def measure_width(cell: str) -> int:
        return sum(
            0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
            for c in cell
        )

    widths = [max(map(measure_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        padding = [
            " " * (full - measure_width(cell)) for cell, full in zip(row, widths, strict=True)
        ]
        cells = [
            c + padding[k] if k < left_aligned_count else padding[k] + c for k, c in enumerate(row)
        ]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)
