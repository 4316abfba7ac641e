"""AG Grid's filter models as polars expressions."""

import operator
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

import polars as pl

COMPARISONS: dict[str, Callable[[pl.Expr, Any], pl.Expr]] = {
    "equals": operator.eq,
    "notEqual": lambda values, given: values.ne_missing(given),
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
    "contains": lambda values, given: values.str.contains(given, literal=True),
    "notContains": lambda values, given: ~values.fill_null("").str.contains(given, literal=True),
    "startsWith": lambda values, given: values.str.starts_with(given),
    "endsWith": lambda values, given: values.str.ends_with(given),
}


def filter_kind(dtype: pl.DataType) -> str:
    """Which of the grid's filters suits a column: number, date or text."""
    if dtype.is_numeric():
        return "number"
    return "date" if isinstance(dtype, pl.Date | pl.Datetime) else "text"


def condition(values: pl.Expr, dtype: pl.DataType, model: Mapping[str, Any]) -> pl.Expr:
    """Which of a column's values pass its filter. Text ignores case, and ranges hold both ends."""
    test = model["type"]
    if test == "blank":
        return values.is_null()
    if test == "notBlank":
        return values.is_not_null()
    given, upper = model.get("filter"), model.get("filterTo")
    match filter_kind(dtype):
        case "text":
            values, given = values.cast(pl.String).str.to_lowercase(), str(given).lower()
        case "date":
            values, given, upper = values.dt.date(), _day(model["dateFrom"]), _day(model["dateTo"])
    return (
        values.is_between(given, upper) if test == "inRange" else COMPARISONS[test](values, given)
    )


def _day(stamp: str | None) -> date | None:
    return date.fromisoformat(stamp[:10]) if stamp else None
