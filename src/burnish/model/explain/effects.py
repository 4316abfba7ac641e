"""How one column moves the prediction, in its own units: partial dependence (Friedman, 2001)."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from burnish.features.dates import ORIGIN, SECONDS_A_DAY, DateColumn
from burnish.features.matrix import Matrix
from burnish.folds import Floats, Rows
from burnish.model.explain.background import Background
from burnish.model.explain.space import PointSpace

N_ROWS = 80  # that the prediction is averaged over, the same for every value
MOST_VALUES, MOST_LEVELS = 24, 12
SHOWN_DIGITS = 3  # of a column's interquartile range
TAIL = 0.01  # at each end is not drawn, since it would squeeze the rest into a corner
LEAST_NAMED_SHARE = 0.1  # of rows whose text is among those shown; less is free text


@dataclass(frozen=True)
class Effect:
    """The mean prediction of lifelike rows, with their cell of one column set to each of `cells`.

    `cells` are in rising order, and may end with a blank. `predictions` has shape (cells, outputs).
    """

    cells: pl.Series
    predictions: Floats


def column_effect(space: PointSpace, background: Background, column: int) -> Effect | None:
    """The effect of the column at this place. Free text has no values to show, and gives None."""
    cells = cells_at(space, background.quantiles, column)
    places = _commonest(cells) if cells.dtype == pl.String else _spread(cells)
    if len(places) < 2:
        return None
    rows = background.lifelike(N_ROWS, np.random.default_rng(0)).repeat(len(places), axis=0)
    rows[:, column] = np.tile(places, N_ROWS)
    answers = space.quick_answers(background.points(rows, space.owners), together=len(places))
    return Effect(cells.gather(places), answers.reshape(N_ROWS, len(places), -1).mean(axis=0))


def cells_at(space: PointSpace, points: Matrix, column: int) -> pl.Series:
    """A column's clean cells, read back from points. A text with no level of its own is ""."""
    extraction, types = space.pipeline.extraction, space.pipeline.recipe.types
    coordinate = int(np.argmax(space.owners == column))
    place = extraction.sources[coordinate]
    name, values = extraction.columns[place], points[:, coordinate].astype(float)
    if place < len(extraction.numbers):
        numbers = pl.Series(name, values + extraction.offsets[place], nan_to_null=True)
        if types[name].kind == "boolean":
            return numbers > 0.5
        return numbers.round(0 if types[name].whole else _decimals(numbers))
    source = extraction.others[place - len(extraction.numbers)]
    if not isinstance(source, DateColumn):
        levels = pl.Series(name, [*source.whole.kept, ""], pl.String)
        return levels.gather(values.astype(int).clip(0, source.whole.other))
    numbers = pl.Series(name, values, nan_to_null=True)
    if source.parts[0] == "days":
        minutes = ((numbers + ORIGIN) * SECONDS_A_DAY / 60).round().cast(pl.Int64)
        moments = (minutes * 60_000).cast(pl.Datetime("ms"))
        return moments.dt.date() if types[name].kind == "date" else moments
    if source.parts[0] == "hour":
        return ((numbers * 60).round().cast(pl.Int64) * 60 * 10**9).cast(pl.Time)
    return numbers


def _decimals(numbers: pl.Series) -> int:
    """Enough to tell a column's usual values apart. More would show float32's rounding."""
    spread = (numbers.quantile(0.75) or 0) - (numbers.quantile(0.25) or 0)
    size = spread or numbers.abs().max() or 1
    return int(np.clip(SHOWN_DIGITS - 1 - np.floor(np.log10(cast(float, size))), 0, 30))


def _spread(cells: pl.Series) -> Rows:
    """The places of evenly spread quantiles, each value once, and then of a blank."""
    firsts = cells.is_first_distinct() & cells.is_not_null()
    places = firsts.arg_true().to_numpy().astype(np.intp)
    if len(places) > MOST_VALUES:
        wanted = np.linspace(TAIL, 1 - TAIL, MOST_VALUES) * (cells.count() - 1)
        places = np.unique(places[np.searchsorted(places, wanted, "right") - 1])
    ordered = places[cells.gather(places).arg_sort().to_numpy()]
    return np.append(ordered, cells.is_null().arg_true().head(1).to_numpy().astype(np.intp))


def _commonest(cells: pl.Series) -> Rows:
    """The place of one quantile for each of the commonest texts."""
    numbered = cells.to_frame("cell").with_row_index("place").filter(pl.col("cell").ne_missing(""))
    levels = numbered.group_by("cell").agg(pl.col("place").cast(pl.Int64).first(), pl.len())
    shown = levels.sort("len", "place", descending=True).head(MOST_LEVELS)
    if shown.drop_nulls("cell")["len"].sum() < LEAST_NAMED_SHARE * len(cells):
        return np.empty(0, np.intp)
    return shown["place"].to_numpy()
