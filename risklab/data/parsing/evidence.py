"""Score how strongly a row's numbers say that it summarises a group of other rows.

A cell that equals a statistic of the group, to the precision shown, contributes −log of the
estimated probability that an ordinary cell would come as close. So an exact total of four-digit
numbers is strong evidence, and a 1 that equals the maximum of a binary column is none.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from risklab.data.parsing.arrays import BoolArray, FloatArray

_MAX_DIGITS = 11
_MAX_LEVEL_COUNT = 11  # a column with no more distinct values is discrete, as a rating scale is
_RELATIVE_TOLERANCE = 1e-6  # single precision
_MATCH_COST = 1.5  # keeps many weak coincidences from adding up
_MISMATCH_COST = 5.0
_QUANTILES = {"minimum": 0.0, "median": 0.5, "maximum": 1.0, "quartile": 0.25, "quartile 3": 0.75}


def compute_resolution(values: FloatArray) -> FloatArray:
    """Return the place value of the last non-zero digit, and NaN for zero.

    Digits after a run of zeros or nines are floating-point error, not precision.

    >>> compute_resolution(np.array([68.5, 1200, 7, 3.799999952316284])).tolist()
    [0.1, 100.0, 1.0, 0.1]
    """
    magnitudes = np.where(values == 0, np.nan, np.abs(values))
    exponents = np.floor(np.log10(magnitudes))
    scaled = (magnitudes / 10**exponents)[..., None] * 10.0 ** np.arange(_MAX_DIGITS)
    is_integer = np.abs(scaled - np.rint(scaled)) < 1e-4
    is_integer[..., -1] = True
    return np.asarray(10 ** (exponents - is_integer.argmax(axis=-1)))


def compute_quantiles(ordered: FloatArray, levels: list[float]) -> FloatArray:
    """Interpolate quantiles as spreadsheets do, in sorted columns that end with their NaNs."""
    positions = np.outer(levels, np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0))
    lower, upper = (
        np.take_along_axis(ordered, indices.astype(np.intp), axis=0)
        for indices in (np.floor(positions), np.ceil(positions))
    )
    return np.asarray(lower + (upper - lower) * (positions % 1))


class ColumnModel:
    """The distribution of ordinary cells in each column, from a `sample` of rows."""

    def __init__(self, sample: FloatArray) -> None:
        self.sample = sample
        ordered = np.sort(sample, axis=0)
        low, lower, self.center, upper, high = compute_quantiles(ordered, [0, 0.25, 0.5, 0.75, 1])
        resolutions = np.sort(compute_resolution(sample), axis=0)
        self.resolution = np.nan_to_num(compute_quantiles(resolutions, [0.3])[0], nan=1)
        self.scale = np.maximum((upper - lower) / 2, self.resolution)
        self.midrange = (low + high) / 2
        level_counts = 1 + (np.diff(ordered, axis=0) > 0).sum(axis=0)
        has_few_levels = level_counts <= min(_MAX_LEVEL_COUNT, len(sample) / 2)
        self.is_discrete = has_few_levels | (high - low < _MAX_LEVEL_COUNT * self.resolution)

    @cached_property
    def mutual_information(self) -> FloatArray:
        """Nats that each column shares with each earlier one: −log(1 − ρ²)/2.

        The slope between two Gaussian rows is Cauchy, with location ∝ ρ and scale ∝ √(1 − ρ²).
        Its median and median absolute deviation estimate both, despite outliers or rows of totals.
        """
        steps = self.sample - np.roll(self.sample, len(self.sample) // 3, axis=0)
        slopes = np.sort(steps[:, :, None] / steps[:, None], axis=0).reshape(len(steps), -1)
        median = compute_quantiles(slopes, [0.5])
        deviation = compute_quantiles(np.sort(np.abs(slopes - median), axis=0), [0.5])
        information = np.nan_to_num(np.log1p((median / deviation) ** 2) / 2)
        return np.tril(information.reshape(steps.shape[1], -1), -1)


@dataclass(frozen=True)
class Group:
    """Statistics of the rows that each candidate may summarise, as (candidate, column) arrays."""

    count: FloatArray
    total: FloatArray
    sd: FloatArray
    low: FloatArray
    high: FloatArray

    @property
    def mean(self) -> FloatArray:
        return self.total / self.count


def summarize_prefixes(rows: FloatArray) -> Group:
    """Summarise rows[:1], rows[:2] and so on."""
    count = np.cumsum(~np.isnan(rows), axis=0, dtype=float)
    origin = np.nan_to_num(rows[0])
    shifted = np.nan_to_num(rows - origin)
    total = np.cumsum(shifted, axis=0)
    variance = (np.cumsum(shifted**2, axis=0) - total**2 / count) / (count - 1)
    low, high = np.fmin.accumulate(rows), np.fmax.accumulate(rows)
    return Group(count, total + count * origin, np.sqrt(np.maximum(variance, 0)), low, high)


def compute_statistics(rows: FloatArray) -> tuple[Group, dict[str, FloatArray]]:
    """Compute every recognised statistic of `rows`. A key's first word is the reason reported."""
    ordered = np.sort(rows, axis=0)
    quantiles = dict(
        zip(_QUANTILES, compute_quantiles(ordered, [*_QUANTILES.values()]), strict=True)
    )
    count, total = (~np.isnan(rows)).sum(axis=0).astype(float), np.nansum(rows, axis=0)
    sd = np.sqrt(np.nansum((rows - total / count) ** 2, axis=0) / (count - 1))
    group = Group(count, total, sd, quantiles["minimum"], quantiles["maximum"])
    return group, {
        "total": total,
        "mean": group.mean,
        "sd": sd,
        "sd population": sd * np.sqrt(1 - 1 / count),
        "variance": sd**2,
        "standard_error": sd / np.sqrt(count),
        "count": count,
        **quantiles,
    }


def score_rows(
    cells: FloatArray,
    group: Group,
    statistics: dict[str, FloatArray],
    model: ColumnModel,
    is_explained: BoolArray,
) -> FloatArray:
    """Score each row of `cells` as each statistic of its group.

    Parameters
    ----------
    cells : ndarray, shape (candidates, columns)
    statistics : dict of ndarray
        The expected cells under each hypothesis. The first must be the total.
    is_explained : ndarray of bool
        Cells that carry no evidence because a progression or a duplicated row explains them.

    Returns
    -------
    ndarray, shape (statistics, candidates)
        The evidence in nats, or −∞ where the cells contradict the statistic.
    """
    expected = np.stack([np.broadcast_to(value, cells.shape) for value in statistics.values()])
    is_total = (np.arange(len(statistics)) == 0)[:, None, None]
    is_quantile = np.array([name in _QUANTILES for name in statistics])[:, None, None]
    error = np.abs(cells - expected)
    resolution = compute_resolution(cells)
    resolution = np.where(np.isnan(resolution), model.resolution, resolution)

    # The statistic may have been computed before the other rows were rounded for display.
    sum_rounding = np.minimum(model.resolution, 1) * np.minimum(group.count / 2, group.count**0.5)
    rounding = np.where(is_total, sum_rounding, sum_rounding / group.count)
    tolerance = np.minimum(resolution, 1) / 2 + _RELATIVE_TOLERANCE * np.abs(cells)
    is_match = error <= tolerance + rounding
    is_key = (group.low == cells) & (group.high == cells) & (group.count > 1)  # such as a year
    is_compared = ~np.isnan(cells) & (group.count > 0) & ~is_key
    is_match &= is_compared

    # In a row of totals, a rate lies within the range of its column instead of adding up.
    is_rate = is_total & (group.low - tolerance <= cells) & (cells <= group.high + tolerance)
    mismatch_count = (is_compared & ~is_match & ~is_rate).sum(axis=-1)
    compared_count, match_count = is_compared.sum(axis=-1), is_match.sum(axis=-1)
    is_possible = (match_count > 0) & (
        np.where(is_total[..., 0], 2, 4) * mismatch_count <= compared_count
    )
    if not is_possible.any():
        return np.full(is_possible.shape, -np.inf)

    density = np.fmax(
        _compute_cauchy_density(cells, model.center, model.scale),
        _compute_cauchy_density(cells, group.mean, np.maximum(0.7 * group.sd, model.resolution)),
    )
    tie_counts = (cells[:, None] == model.sample).sum(axis=1)
    window = 2 * error + np.minimum(resolution, model.resolution)
    window = np.maximum(window, _RELATIVE_TOLERANCE * model.scale)  # further digits may be derived
    probability = np.maximum(density * window, (tie_counts - 2) / len(model.sample))
    # A quantile ties with some row's cell. So do two records of one subject, to any precision, and
    # n rows cannot show that such ties are rarer than 1/n².
    probability = np.maximum(probability, is_quantile / len(model.sample) ** 2)
    is_on_scale = (resolution > 0.9 * model.resolution) | (cells == model.midrange)
    is_level = model.is_discrete & np.where(is_total, tie_counts > 1, is_on_scale)
    # A respondent who gives one rating to every item makes one coincidence, not one an item.
    is_repeat = model.is_discrete & np.tril(cells[:, :, None] == cells[:, None], -1).any(axis=-1)
    is_informative = is_match & ~(is_level | is_repeat | is_explained)
    evidence = np.where(is_informative, np.fmax(-np.log(probability) - _MATCH_COST, 0), 0)
    # A match in one column makes a match in a dependent column likely, so it counts once.
    possible = evidence[is_possible]
    shared = np.minimum(possible[:, None], model.mutual_information).max(axis=-1)
    evidence[is_possible] = np.maximum(possible - shared, 0)
    log_subset_count = (
        gammaln(compared_count + 1)
        - gammaln(match_count + 1)
        - gammaln(compared_count - match_count + 1)
    )
    scores = evidence.sum(axis=-1) - log_subset_count - _MISMATCH_COST * mismatch_count
    return np.where(is_possible, scores, -np.inf)


def _compute_cauchy_density(x: FloatArray, center: FloatArray, scale: FloatArray) -> FloatArray:
    """The heavy tails keep an outlier from counting as strong evidence."""
    return np.asarray(1 / (np.pi * scale * (1 + ((x - center) / scale) ** 2)))
