"""The one path from a table to every criterion's model."""

import math
from collections.abc import Collection, Hashable
from dataclasses import dataclass

import pandas as pd

from risklab.data.analysis import criteria
from risklab.data.analysis.criteria import Choice, Sizes
from risklab.data.analysis.design import Design, build_design
from risklab.data.analysis.lasso import Lasso, compute_lasso_path
from risklab.data.analysis.search import search_subsets
from risklab.data.messages import make_data_error, make_note
from risklab.data.parsing.reading import convert_frame
from risklab.data.parsing.table import Table
from risklab.text import Message

TIME_BUDGET = 10.0


@dataclass(frozen=True)
class Analysis:
    """What each criterion selects. A criterion that is undefined for this data is None."""

    response: str
    columns: tuple[str, ...]  # of the design, without the intercept
    left_out: dict[str, str]
    rows_used: int
    rows_dropped: int
    p: int  # counts the intercept
    residual_df: int
    sigma: float
    sigma_known: bool
    criteria: dict[str, Choice | None]
    sizes: Sizes
    lasso: Lasso | None
    notes: tuple[Message, ...]


def analyse(
    frame: pd.DataFrame | Table,
    response: str,
    drop: Collection[str] = (),
    sigma: float | None = None,
    *,
    keep: Collection[str] = (),
    categorical: Collection[str] = (),
    original_p: int | None = None,
    time_budget: float = TIME_BUDGET,
    lasso: bool = True,
    keep_rows: Collection[Hashable] = (),
) -> Analysis:
    """Select predictors of `response` among the other columns, by every criterion.

    Parameters
    ----------
    frame : pandas.DataFrame or Table
        The data. A DataFrame passes through the same rules as a file.
    response : str
        The column to explain.
    drop : collection of str
        Columns to leave out.
    sigma : float, optional
        The noise level. By default it is estimated from the full model.
    keep : collection of str
        Columns to restore after they were set aside as identifiers, row numbers, dates or sparse.
    categorical : collection of str
        Columns to turn into dummies as they are written, such as numeric codes.
    original_p : int, optional
        p before any screening, with the intercept.
    time_budget : float
        Seconds of search, after which the best models found are returned and marked unproven.
    lasso : bool
        Whether to compute the lasso path.
    keep_rows : collection
        Index labels of a DataFrame's rows that are observations, whatever they hold. For a file,
        pass `keep_rows` to `read_table`.

    Returns
    -------
    Analysis

    Raises
    ------
    DataError
        If the data cannot be analysed. The message names the cause.

    Examples
    --------
    >>> from risklab.data import load_sample
    >>> analyse(load_sample("credit"), "Balance").criteria["bic"].selected
    ['Income', 'Limit', 'Cards', 'Student=Yes']
    """
    if sigma is not None and not 1e-100 <= sigma <= 1e100:
        raise make_data_error("bad_sigma", "sigma")
    if not 0 < time_budget < math.inf:
        raise make_data_error("bad_time_budget", "time_budget")
    if isinstance(frame, Table) and len(keep_rows):
        raise make_data_error("rows_already_read", "keep_rows")
    table = frame if isinstance(frame, Table) else convert_frame(frame, keep_rows)
    design = build_design(table, str(response), *map(_to_name_list, (drop, keep, categorical)))
    notes = [*table.notes, *design.notes]
    n = design.data.rows
    residual_df = design.data.residual_df
    p = _count_columns(design, original_p, notes)
    noise = sigma or _estimate_sigma(design, residual_df, notes)
    if not residual_df:
        notes.append(make_note("saturated"))

    rules = criteria.build_rules(p, n, noise, residual_df)
    sizes = search_subsets(design.data, list(rules.values()), time_budget)
    df = math.inf if sigma else residual_df
    chosen = {key: criteria.apply_rule(design, sizes, rule, p, df) for key, rule in rules.items()}
    if not all(choice.proven for choice in chosen.values()):
        notes.append(make_note("unproven", seconds=time_budget))
    elif not sizes.proven.all():
        notes.append(make_note("unproven_sizes", seconds=time_budget))
    return Analysis(
        response=design.response,
        columns=design.names,
        left_out=design.left_out,
        rows_used=n,
        rows_dropped=design.rows_dropped,
        p=p,
        residual_df=residual_df,
        sigma=noise,
        sigma_known=sigma is not None,
        criteria={key: chosen.get(key) for key in criteria.CRITERIA},
        sizes=sizes,
        lasso=compute_lasso_path(design.data, noise, p - 1) if lasso else None,
        notes=tuple(notes),
    )


def _to_name_list(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _count_columns(design: Design, original_p: int | None, notes: list[Message]) -> int:
    p = len(design.names) + 1
    if p > design.data.rank + 1:
        notes.append(make_note("wide", p=p, rank=design.data.rank + 1))
    if original_p is None or original_p == p:
        return p
    if not p <= original_p <= 10**12:
        raise make_data_error("bad_original_p", "original_p", p=p)
    notes.append(make_note("screened", p=p, original=original_p))
    return original_p


def _estimate_sigma(design: Design, residual_df: int, notes: list[Message]) -> float:
    data = design.data
    if not residual_df and design.rows_dropped:
        raise make_data_error(
            "too_few_complete_rows",
            "drop",
            rows=data.rows,
            total=data.rows + design.rows_dropped,
            p=len(design.names) + 1,
            names=design.missing_counts,
        )
    if not residual_df:
        raise make_data_error("needs_sigma", "sigma", rows=data.rows, p=len(design.names) + 1)
    if data.full_sse <= data.rounding_sse:
        notes.append(make_note("exact_fit"))
    return data.estimate_sigma()
