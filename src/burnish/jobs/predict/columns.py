"""The columns of a table of predictions: the user's own, and those that are added."""

from contextlib import suppress

import polars as pl

from burnish.cells.text import as_text
from burnish.cleaning.column import Column
from burnish.cleaning.recipe.recipe import Applied
from burnish.errors import BurnishError
from burnish.files.names import unused_name
from burnish.files.raw import RawTable
from burnish.folds import Floats
from burnish.model.pipeline import Pipeline
from burnish.odds import try_price
from burnish.schema.types import learn_type

FILE, DRIFT = "file", "drift"


def prediction_columns(
    pipeline: Pipeline, values: Floats, coverage: float | None, margin: float | None
) -> pl.DataFrame:
    """`prediction`, and then the probabilities, the interval and the odds."""
    if not pipeline.target_spec.classes:
        added = {"prediction": values[:, 0]}
        if coverage is not None:
            added["low"], added["high"] = pipeline.interval_around(values, coverage)
        return pl.DataFrame(added)
    classes = pl.Series(pipeline.target_spec.classes)
    names = as_text(classes).to_list()
    columns = [pl.Series("prediction", pipeline.decide(values).tolist(), classes.dtype)]
    columns += [pl.Series(f"probability_{name}", values[:, k]) for k, name in enumerate(names)]
    if margin is not None:
        prices = try_price(values, margin)
        for name, odds in zip(names, prices.values.T, strict=True):
            columns.append(pl.Series(f"odds_{name}", odds).fill_nan(None))
        columns.append(pl.Series("odds_note", prices.reasons.tolist(), pl.String))
    return pl.DataFrame(columns)


def given_columns(raw: RawTable, applied: Applied) -> dict[str, Column]:
    """The columns of text that can be given back as numbers or dates, by the user's names.

    Cells are read but not repaired. A column is left as it was typed if any cell is unreadable.
    """
    columns = {}
    for given_name, name in zip(raw.cells.columns, applied.raw.cells.columns, strict=False):
        if raw.cells[given_name].dtype != pl.String:
            continue
        column = applied.read.get(name) or _read_other(applied.raw, name)
        if column and column.type.kind != "text" and not column.typed.unreadable.any():
            columns[given_name] = column
    return columns


def side_by_side(given: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    """Any `file`, the user's columns, and the rest. Where names clash, the user's get `_given`."""
    for name in set(added.columns) & set(given.columns):
        given = given.rename({name: unused_name(f"{name}_given", given.columns)})
    first = [column for column in added if column.name == FILE]
    return pl.DataFrame([*first, *given, *added.drop(FILE, strict=False)])


def _read_other(raw: RawTable, name: str) -> Column | None:
    """A column that the model does not use is typed only where that changes no meaning."""
    with suppress(BurnishError):  # it could be read two ways, and nothing depends on which
        column_type = learn_type(raw, name)
        if not column_type.unit and column_type.kind not in ("boolean", "text"):
            return Column.read(raw, name, column_type)
    return None
