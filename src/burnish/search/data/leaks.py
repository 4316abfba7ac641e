"""Columns that give the target away, such as a price after tax or a date of cancellation.

A leak is a relation that is exact on nearly all the rows where it can be seen. A column that is
merely very close, as last year's revenue is to this year's, is a good predictor and stays.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.features.extraction import Extraction
from burnish.features.matrix import Matrix
from burnish.folds import Floats, Rows
from burnish.model.facts import Unused
from burnish.scoring.metrics import Labels
from burnish.scoring.target import Label
from burnish.search.data.formulas import find_formulas
from burnish.trees.bagging import fit_bagging

SAMPLED_ROWS = 1000
LEAST_CHANCE_ERRORS = 10  # with fewer to avoid, a column may avoid them all by luck
# A leak's errors, as a share of those of chance:
CLASS_ERRORS = 0.015
GAP_ERRORS = 0.05  # of a column that is filled in for one class only
ORDER_ERRORS = 0.1  # of the target's order, when rows are sorted by the column
NEAR_CLASS_ERRORS = 0.1  # a column that stays, but is pointed out
NEAR_CORRELATION = 0.995  # likewise
LEAST_MARKED_SHARE = 0.5  # of a class's rows, that have such a column filled in
EASY_SKILL = 0.85

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Leaks:
    """The columns to leave out, and those that stay but deserve a second look."""

    columns: dict[str, Unused]
    near: list[str]


def find_leaks(
    table: pl.DataFrame,
    extraction: Extraction,
    matrix: Matrix,
    y: Labels,
    groups: Rows,
    classes: Sequence[Label] = (),
) -> Leaks:
    """`matrix` is the features of `table`. `y` is places in `classes`, or the target's values.

    Where every column would go, none does: the table is then a formula to be learnt.
    """
    classifying = bool(classes)
    rows = _sample(y, classifying, groups)
    names, sources = np.array(extraction.columns, object), extraction.sources
    if classifying:
        leaking, near = _telling_classes(matrix[rows], sources, y[rows])
    else:
        leaking, near = _telling_values(matrix[rows], extraction.levels == 0, y[rows])
    found = dict.fromkeys(names[sources[leaking]], Unused("leak"))
    if classifying:
        found |= {cells.name: Unused("leak") for cells in table if _gaps_mark_a_class(cells, y)}
    if not classifying:
        found |= find_formulas(table[rows].drop(found), y[rows])
    elif len(classes) > 2 and not isinstance(classes[0], str):
        found |= find_formulas(table[rows].drop(found), np.array(classes, float)[y[rows]])
    if len(found) == table.width:
        return Leaks({}, [])
    pointed_out = [name for name in dict.fromkeys(names[sources[near]]) if name not in found]
    return Leaks(found, pointed_out if len(pointed_out) < table.width / 2 else [])


def _sample(y: Labels, classifying: bool, groups: Rows) -> Rows:
    """Rows in random order, one from each group, with rare classes as full as common ones."""
    rows = np.random.default_rng(0).permutation(np.unique(groups, return_index=True)[1])
    if not classifying:
        return rows[:SAMPLED_ROWS]
    places = pl.Series("class", y[rows]).to_frame().select(pl.int_range(pl.len()).over("class"))
    return rows[places.to_series().to_numpy() < max(10, SAMPLED_ROWS // (y.max() + 1))]


def _telling_classes(matrix: Matrix, sources: NDArray[np.int32], y: Labels) -> tuple[Mask, Mask]:
    """The features that leak, and that nearly do: sorted by one, neighbours share their class.

    A relabelling always leaks. A measurement that separates the classes stays if the other columns
    can do so too, since the problem is then simply easy.
    """
    shares = np.bincount(y) / len(y)
    chance, n_classes = len(y) * (1 - shares @ shares), np.count_nonzero(shares)
    if chance < LEAST_CHANCE_ERRORS:
        return np.zeros(len(sources), bool), np.zeros(len(sources), bool)
    columns = np.nan_to_num(matrix.T, nan=np.inf)
    order = np.argsort(columns, axis=1, kind="stable")
    labels, values = y[order], np.take_along_axis(columns, order, axis=1)
    changes, ties = labels[:, 1:] != labels[:, :-1], values[:, 1:] == values[:, :-1]
    has_few_values = (~ties).sum(axis=1) < min(3 * n_classes + 2, len(y) / 5)
    relabels = has_few_values & ((changes & ties).sum(axis=1) <= CLASS_ERRORS * chance)
    errors = (changes.sum(axis=1) - (n_classes - 1)) / chance
    separates, near = errors <= CLASS_ERRORS, errors <= NEAR_CLASS_ERRORS
    rest = ~np.isin(sources, sources[relabels | separates])
    if (near & ~relabels).any() and (not rest.any() or _skill(matrix[:, rest], y) >= EASY_SKILL):
        is_alone = len(np.unique(sources[near])) == 1 and not separates.any()
        return relabels, near & is_alone
    return relabels | separates, near


def _gaps_mark_a_class(cells: pl.Series, y: Labels) -> bool:
    """A reason for leaving is given only by those who left, though not by all of them."""
    if not cells.null_count():
        return False
    is_filled, sizes = cells.is_not_null().to_numpy(), np.bincount(y)
    for marked in (is_filled, ~is_filled) if len(sizes) == 2 else (is_filled,):
        counts = np.bincount(y[marked], minlength=len(sizes))
        label = counts.argmax()
        errors, chance = counts.sum() - counts[label], counts.sum() * (1 - sizes[label] / len(y))
        covers = counts[label] >= LEAST_MARKED_SHARE * sizes[label]
        if covers and chance >= LEAST_CHANCE_ERRORS and errors <= GAP_ERRORS * chance:
            return True
    return False


def _telling_values(matrix: Matrix, is_number: Mask, y: Floats) -> tuple[Mask, Mask]:
    """The features that are a rising or falling function of the target, and that nearly are."""
    leaking, near = np.zeros((2, len(is_number)), bool)
    if not is_number.any():
        return leaking, near
    numbers = pl.from_numpy(matrix[:, is_number], orient="row").fill_nan(None)
    target = pl.lit(pl.Series(y))
    correlations = np.zeros(len(is_number))
    correlations[is_number] = numbers.select(
        pl.corr(name, target, method="spearman").alias(name) for name in numbers.columns
    ).to_numpy()[0]
    for feature in np.flatnonzero(np.abs(correlations) > 0.5):
        known = ~np.isnan(matrix[:, feature])
        values, labels = matrix[known, feature], y[known] * np.sign(correlations[feature])
        chance = _order_errors(values, np.random.default_rng(0).permutation(labels))
        if chance >= LEAST_CHANCE_ERRORS:
            leaking[feature] = _order_errors(values, labels) <= ORDER_ERRORS * chance
            near[feature] = abs(correlations[feature]) >= NEAR_CORRELATION
    return leaking, near


def _order_errors(values: Floats, y: Floats) -> int:
    """How often the target falls from one row to the next, as the values rise."""
    return int((np.diff(y[np.lexsort((y, values))]) < 0).sum())


def _skill(matrix: Matrix, y: Labels) -> float:
    """The share of a constant guess's errors that bagged trees avoid on rows they have not seen."""
    bagged = fit_bagging(matrix[:, :200], y, classes=int(y.max()) + 1, trees=30, out_of_bag=True)
    predicted = np.nan_to_num(np.asarray(bagged.out_of_bag)).argmax(axis=1)
    return float(1 - np.mean(predicted != y) / (1 - np.bincount(y).max() / len(y)))
