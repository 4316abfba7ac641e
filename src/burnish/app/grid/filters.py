"""The grid's filters as polars expressions: AG Grid's comparisons, and a list of ticked values."""

import operator
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

import polars as pl

from burnish.cells.text import as_text

COMPARISONS: dict[str, Callable[[pl.Expr, Any], pl.Expr]] = {
    "equals": operator.eq,
    "notEqual": lambda values, given: values.ne_missing(given),
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
}


def filter_kind(dtype: pl.DataType) -> str:
    """Which of the grid's filters suits a column: number, date or text."""
    if dtype.is_numeric():
        return "number"
    return "date" if isinstance(dtype, pl.Date | pl.Datetime) else "text"


def passing(column: pl.Series, model: Mapping[str, Any]) -> pl.Series:
    """Whether each of a column's values passes its filter."""
    if filter_kind(column.dtype) == "text":
        return _ticked(as_text(column), model)
    return pl.select(_compared(pl.lit(column), column.dtype, model).fill_null(False)).to_series()


def holding(texts: pl.Series, search: str) -> pl.Series:
    """Whether each text holds what was typed in the search box, in any case."""
    return texts.fill_null("").str.to_lowercase().str.contains(search.lower(), literal=True)


def _ticked(texts: pl.Series, model: Mapping[str, Any]) -> pl.Series:
    """Of the values that `search` finds, `all` are ticked or none, but for the `exceptions`."""
    is_exception = texts.fill_null("").is_in(
        pl.Series(model["exceptions"], dtype=pl.String).implode()
    )
    is_ticked = ~is_exception if model["all"] else is_exception
    return is_ticked & holding(texts, model["search"])


def _compared(values: pl.Expr, dtype: pl.DataType, model: Mapping[str, Any]) -> pl.Expr:
    """Dates are compared by their day, and a range holds both its ends."""
    test = model["type"]
    if test == "blank":
        return values.is_null()
    if test == "notBlank":
        return values.is_not_null()
    given, upper = model.get("filter"), model.get("filterTo")
    if filter_kind(dtype) == "date":
        values, given, upper = values.dt.date(), _day(model["dateFrom"]), _day(model["dateTo"])
    if test == "inRange":
        return values.is_between(given, upper)
    return COMPARISONS[test](values, given)


def _day(stamp: str | None) -> date | None:
    return date.fromisoformat(stamp[:10]) if stamp else None
