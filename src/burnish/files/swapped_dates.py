"""Dates whose day and month a spreadsheet swapped, on opening a file written in the other order.

Set to put the day first, it takes 5/7/2003 for 5 July, and leaves 2/24/2003 as text because there
is no such month. The column then has true dates, none after the 12th, beside text that is all after
the 12th. Chance does not part dates so.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from burnish.cells.days import LAST_YEAR
from burnish.cells.text import FEW, any_contains
from burnish.files.names import name_key
from burnish.files.raw import RawTable
from burnish.messages import Message, Option

EARLY_SHARE = 0.4  # of a month's days could be a month too
COINCIDENCE = 1e-3  # the chance of the pattern, below which it is the spreadsheet's work
FEWEST_TEXTS, FEWEST_DATES = 3, 2  # different days
NEAR_DAYS = 20  # a month's first twelve days lie so near its later ones
CLEARLY_NEARER = 0.25  # in the share of days that lie near one of the other kind

_CONVERTED = r"^(\d{4})-(\d\d)-(\d\d)"  # as a true date is spelt in a column of text
_LEFT_AS_TEXT = r"^\s*(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)\b"
_EITHER = re.compile(f"{_CONVERTED}|{_LEFT_AS_TEXT}")


def with_dates_unswapped(raw: RawTable, stated: Iterable[str]) -> RawTable:
    """The table with such dates as they were written, but in the columns whose type is `stated`."""
    if raw.cells.height < FEWEST_TEXTS + FEWEST_DATES:
        return raw
    as_saved = {name_key(str(name)) for name in stated}
    for cells in raw.cells:
        if _is_mixed(cells) and name_key(cells.name) not in as_saved and _were_swapped(cells):
            mended = _swapped(cells)
            warning = (_warning(raw, cells, mended),)
            notes, warnings = raw.notes + warning, raw.warnings + warning
            raw = replace(raw, cells=raw.cells.with_columns(mended), notes=notes, warnings=warnings)
    return raw


def _is_mixed(cells: pl.Series) -> bool:
    """Whether a sample has dates in both spellings. Most columns are ruled out by one cell."""
    if cells.dtype != pl.String:
        return False
    first = cells[0] or next(iter(cells.drop_nulls().head(1)), "")
    if not _EITHER.match(first):
        return False
    sample = cells.gather_every(len(cells) // FEW + 1)
    return any_contains(sample, _CONVERTED) and any_contains(sample, _LEFT_AS_TEXT)


def _were_swapped(cells: pl.Series) -> bool:
    distinct = cells.unique()
    converted = distinct.filter(distinct.str.contains(_CONVERTED))
    as_saved, as_swapped = _days(converted), _days(_swapped(converted))
    if (as_saved.dt.day() > 12).any():
        return False
    texts = _days_of_texts(distinct)
    if len(texts) < FEWEST_TEXTS or len(as_saved) < FEWEST_DATES:
        return False
    if EARLY_SHARE ** len(as_saved) * (1 - EARLY_SHARE) ** len(texts) > COINCIDENCE:
        return False
    # Firsts of the month, or dates that were swapped back already, fit the others as they are.
    return _mingling(as_saved, texts) < _mingling(as_swapped, texts) + CLEARLY_NEARER


def _swapped(cells: pl.Series) -> pl.Series:
    return cells.str.replace(_CONVERTED, "${1}-${3}-${2}")


def _days(converted: pl.Series) -> pl.Series:
    """The different days, in order."""
    days = converted.str.head(10).str.to_date("%Y-%m-%d", strict=False)
    return days.drop_nulls().unique().sort()


def _days_of_texts(cells: pl.Series) -> pl.Series:
    """The days that were left as text, or none unless all are after the 12th in the same order."""
    fields = cells.str.extract_groups(_LEFT_AS_TEXT).struct.unnest().drop_nulls()
    first, second, year = fields.select(pl.all().cast(pl.Int64, strict=False))
    year = year.zip_with(year >= 100, LAST_YEAR - (LAST_YEAR - year) % 100)
    for day, month in ((first, second), (second, first)):
        if (day > 12).all():
            return _days(pl.select(pl.format("{}-{}-{}", year, month, day)).to_series())
    return _days(cells.clear())


def _mingling(days: pl.Series, others: pl.Series) -> float:
    """The share of each list of days that has one of the other list near it, on average."""
    lists, shares = [each.to_physical().to_numpy() for each in (days, others)], []
    for own, other in (lists, lists[::-1]):
        firsts, lasts = np.searchsorted(other, [own - NEAR_DAYS, own + NEAR_DAYS])
        shares.append(np.mean(lasts > firsts))
    return float(np.mean(shares))


def _warning(raw: RawTable, cells: pl.Series, mended: pl.Series) -> Message:
    rows = (cells != mended).arg_true()
    return Message(
        'Column "{column}": put back the day and month of {count:,} dates, which a spreadsheet '
        "had swapped. {saved} in {address} is {meant}. To take them as saved, pass {option}.",
        column=cells.name,
        count=len(rows),
        saved=cells[rows[0]],
        address=raw.addresses(cells.name, rows[:1])[0],
        meant=mended[rows[0]],
        option=Option("types", {cells.name: "date"}),
    )
