"""A column of dates or times: one order of day and month, decided by all its cells."""

import re

import polars as pl

from burnish.cells.dates import read_day, take_apart
from burnish.cleaning.column_type import ColumnType
from burnish.errors import BurnishError
from burnish.files.raw import RawTable

OUTVOTED = 20  # an order shown this many times as often as the other is the column's
_SHORT_YEAR = re.compile(r"(\d\d)[-/.](\d\d)[-/.](\d\d) ?", re.ASCII)


def learn_moments(text: pl.Series) -> tuple[ColumnType, pl.Series] | None:
    """The type that suits most of these stripped cells, and which of them it cannot read."""
    moments = take_apart(text)
    zoned = moments.zoned()
    if moments.days.null_count() * 2 > len(text):
        return ColumnType("time"), moments.days.is_not_null() | moments.times().is_null() | zoned
    if _may_start_with_year(moments.days.unique().drop_nulls().to_list()):
        return None
    unread = moments.dates(True).is_null() & moments.dates(False).is_null()
    timed = moments.clocks.is_not_null()
    if not timed.any():
        return ColumnType("date"), unread
    unread |= timed & moments.times().is_null()
    if zoned.sum() * 2 > len(text):
        return ColumnType("datetime", zone="UTC"), unread | ~zoned
    return ColumnType("datetime"), unread | zoned


def settle_order(
    raw: RawTable, column: str, text: pl.Series, day_first: bool | None
) -> bool | None:
    """Whether the day comes first. None if no cell shows it and none depends on it."""
    # Only a day that starts with one or two digits, after any weekday, can have an order.
    text = text.filter(text.str.contains(r"^\D*\d\d?[-/.．／－]"))
    moments = take_apart(text)
    by_day, by_month = moments.dates(True), moments.dates(False)
    shown = {
        True: text.filter(by_day.is_not_null() & by_month.is_null()),
        False: text.filter(by_month.is_not_null() & by_day.is_null()),
    }
    order = len(shown[True]) > len(shown[False])
    if len(shown[order]) > OUTVOTED * len(shown[not order]):
        return order
    if day_first is not None:
        return day_first
    place = f'{raw.source}, column "{column}"'
    if len(shown[order]):
        raise BurnishError(
            f"{place}: the dates are ambiguous. {raw.quote(column, shown[True][0])} has the day "
            f"first, and {raw.quote(column, shown[False][0])} the month. Correct one kind, or "
            "pass --day-first or --month-first."
        )
    differing = (by_day != by_month).arg_true()
    if len(differing) == 0:
        return None
    row = differing[0]
    one, other = (f"{dates[row].day} {dates[row]:%B}" for dates in (by_day, by_month))
    raise BurnishError(
        f"{place}: {raw.quote(column, text[row])} could be {one} or {other}, and no other cell "
        "settles it. Pass --day-first or --month-first."
    )


def read_moments(text: pl.Series, held: ColumnType) -> pl.Series:
    """Stripped cells as the column's dates or times; null where they are not such."""
    moments = take_apart(text)
    if held.kind == "time":
        return (moments.times().set(moments.days.is_not_null(), None) * 1000).cast(pl.Time)
    if held.zone is None:
        return fit_moments(moments.values(held.day_first), held)
    values = moments.values(held.day_first, utc=True)
    instants = values.dt.replace_time_zone("UTC").dt.convert_time_zone(held.zone)
    return instants.zip_with(moments.zoned(), fit_moments(values, held))


def fit_moments(values: pl.Series, held: ColumnType) -> pl.Series:
    """Dates or datetimes in the column's type and zone. A time of day is never cut off."""
    if values.dtype == pl.Date:
        if held.kind == "date":
            return values
        values = values.cast(pl.Datetime("us"))
    if getattr(values.dtype, "time_zone", None):
        if held.zone:
            return values.dt.convert_time_zone(held.zone)
        values = values.dt.replace_time_zone(None)
    if held.zone:
        return values.dt.replace_time_zone(held.zone, ambiguous="earliest", non_existent="null")
    if held.kind == "date" and ((days := values.cast(pl.Date)) == values).all():
        return days
    return values


def _may_start_with_year(days: list[str]) -> bool:
    """24-03-05, 24-03-06, 24-03-07 are likelier days of 2024 than one day of three years."""
    fields = [parts.groups() for day in days if (parts := _SHORT_YEAR.fullmatch(day))]
    if not fields or not all(read_day("20" + "-".join(day))[0] for day in fields):
        return False
    firsts, _, lasts = map(set, zip(*fields, strict=True))
    return min(firsts) > "12" and len(lasts) > 2 * len(firsts)
