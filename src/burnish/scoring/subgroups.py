"""Rows cut into groups by one column, and the groups in which a model errs clearly more."""

from dataclasses import dataclass
from itertools import compress, pairwise
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.cells.text import as_text
from burnish.folds import Floats, Rows
from burnish.scoring.assessment import HeldOut
from burnish.scoring.metrics import Labels

FEW_VALUES = 12  # a number with no more is a code or a count, and each value is a group
N_BANDS = 5
EDGE_DIGITS = 2  # so that a band's end is round, and no row's own value
LEAST_ROWS, LEAST_UNITS = 30, 10  # in a weak group, and outside it: fewer may be particular people
MOST_LEVELS = 30
LEAST_RATIO = 1.3  # of the errors in a group to those outside it; less would not change a decision
FALSE_ALARM = 0.05  # for all the groups of a table together


@dataclass(frozen=True)
class Subgroup:
    """The rows whose `column` has one `value`, lies from `low` to under `high`, or is blank.

    An open end of a band is None. Dates and times are in ISO form.
    """

    column: str
    kind: Literal["value", "band", "blank", "other"]
    value: str | float | bool | None = None
    low: str | float | None = None
    high: str | float | None = None


@dataclass(frozen=True)
class WeakGroup:
    """An error is a wrong class, or the size of a miss. A guess is the group's own usual target."""

    group: Subgroup
    rows: int
    error: float
    error_elsewhere: float
    error_of_guess: float


def split_rows(cells: pl.Series, most: int) -> tuple[list[Subgroup], Rows]:
    """A column's groups, and each row's. Past the `most` commonest values, the rest are one."""
    name = cells.name
    cells = (cells.fill_nan(None) if cells.dtype.is_float() else cells).alias("cell")
    is_ordered = cells.dtype.is_numeric() or cells.dtype.is_temporal()
    if is_ordered and cells.drop_nulls().n_unique() > FEW_VALUES:
        edges = _edges(cells.drop_nulls())
        ends = [None, *_plain(edges), None]
        groups = [Subgroup(name, "band", None, *pair) for pair in pairwise(ends)]
        places = edges.cast(cells.dtype).search_sorted(cells, "right")
    else:
        counts = cells.drop_nulls().value_counts().sort("count", "cell", descending=[True, False])
        values = counts["cell"].head(most).sort()
        groups = [Subgroup(name, "value", value) for value in _plain(values)]
        groups.append(Subgroup(name, "other"))
        places = cells.replace_strict(values, range(len(values)), default=len(values))
    groups.append(Subgroup(name, "blank"))
    codes = np.where(cells.is_null().to_numpy(), len(groups) - 1, places.to_numpy())
    is_used = np.bincount(codes, minlength=len(groups)) > 0
    return list(compress(groups, is_used)), (np.cumsum(is_used) - 1)[codes]


def _edges(cells: pl.Series) -> pl.Series:
    """Round numbers, or whole days, that cut a column into bands of about equal size."""
    ordered = cells.sort()
    edges = ordered.gather(np.arange(1, N_BANDS) * len(cells) // N_BANDS)
    if cells.dtype.is_numeric():
        spread = float(edges[-1] - edges[0]) or abs(float(edges[0])) or 1.0
        step = 10.0 ** (np.floor(np.log10(spread)) + 1 - EDGE_DIGITS)
        edges = ((edges / step).round() * step).round_sig_figs(12)
        edges = edges.round().cast(cells.dtype) if cells.dtype.is_integer() else edges
    elif isinstance(cells.dtype, pl.Datetime) and edges.dt.date().n_unique() == len(edges):
        edges = edges.dt.truncate("1d")
    return edges.unique().sort()


def _plain(values: pl.Series) -> list[Any]:
    if values.dtype.is_numeric():
        return values.cast(pl.Float64).to_list()
    return (values if values.dtype == pl.Boolean else as_text(values)).to_list()


def weak_groups(table: pl.DataFrame, held_out: HeldOut) -> tuple[WeakGroup, ...]:
    """The groups whose errors are larger than the other rows' beyond chance, the surest first.

    `table` has a row for each of `held_out`. Each group's excess is tested with a variance that
    counts a unit as one piece of evidence, under Bonferroni's correction for all the groups.
    A group that only echoes surer ones, because it shares their rows, is left out.
    """
    y, has_classes = held_out.y, held_out.predictions.shape[1] > 1
    if has_classes:
        errors = ((held_out.predictions * held_out.class_weights).argmax(axis=1) != y).astype(float)
    else:
        errors = np.abs(held_out.predictions[:, 0] - y)
    units = np.unique(held_out.units, return_inverse=True)[1]
    found, n_tested = [], 0
    for cells in table:
        groups, codes = split_rows(cells, MOST_LEVELS)
        sizes, sums = np.bincount(codes), np.bincount(codes, errors)
        is_tested = np.minimum(sizes, len(y) - sizes) >= LEAST_ROWS
        n_tested += int(is_tested.sum())
        inside, outside = sums / sizes, (errors.sum() - sums) / (len(y) - sizes).clip(1)
        for code in np.flatnonzero(is_tested & (inside > LEAST_RATIO * outside)):
            is_in = codes == code
            if groups[code].kind != "other" and (z := _excess(errors, is_in, units)):
                guess = _error_of_guess(y[is_in], has_classes)
                figures = int(sizes[code]), float(inside[code]), float(outside[code]), guess
                found.append((z, WeakGroup(groups[code], *figures), is_in))
    least_z = NormalDist().inv_cdf(1 - FALSE_ALARM / max(n_tested, 1))
    weak, unexplained = [], errors
    for _, group, is_in in sorted(found, key=lambda each: -each[0]):
        if _excess(unexplained, is_in, units) > least_z:
            weak.append(group)
            gap = unexplained[is_in].mean() - unexplained[~is_in].mean()
            unexplained = unexplained - gap * is_in
    return tuple(weak)


def _excess(errors: Floats, is_in: NDArray[np.bool_], units: Rows) -> float:
    """The gap between the mean errors in and outside a group, in standard errors; or else 0.

    A few errors in a small group would look too sure under the pooled variance, and none too sure
    under its own, so the larger of the two counts.
    """
    if min(np.count_nonzero(np.bincount(units, side)) for side in (is_in, ~is_in)) < LEAST_UNITS:
        return 0.0
    weights = np.where(is_in, 1 / is_in.sum(), -1 / (~is_in).sum())
    centred = errors - np.where(is_in, errors[is_in].mean(), errors[~is_in].mean())
    own = (np.bincount(units, weights * centred) ** 2).sum()
    pooled = errors.var() * (weights**2).sum()
    variance = max(own, pooled)
    return float(weights @ errors / np.sqrt(variance)) if variance else 0.0


def _error_of_guess(y: Labels, has_classes: bool) -> float:
    if has_classes:
        return float(1 - np.bincount(y).max() / len(y))
    return float(np.abs(y - np.median(y)).mean())
