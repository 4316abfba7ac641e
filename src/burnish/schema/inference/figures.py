"""Dates that are written as bare figures: 20240305, 202403, or a spreadsheet's 45356."""

import re

import polars as pl

from burnish.cells.text import FEW, as_text
from burnish.files.raw import RawTable
from burnish.schema.column_type import ColumnType
from burnish.schema.date_type import from_serials
from burnish.schema.inference.dates import date_readings
from burnish.schema.inference.evidence import ColumnText
from burnish.schema.inference.headers import Topic, mentions
from burnish.schema.inference.verdict import STRAY_WORDS, ReadingFit, ranked_fits

# 20240305 with or without a clock, 202403, and Taiwan's 1130305.
_COMPACT = r"^(?:(?:1[6-9]|2[01]|99)\d\d[01]\d(?:[0-3]\d(?:\d{4}|\d{6})?)?|[01]\d\d[01]\d[0-3]\d)$"
_SERIAL = r"[2-7]\d{4}(?:\.|$)"


def compact_dates(raw: RawTable, cells: pl.Series, lenient: bool) -> ReadingFit | None:
    """The reading of figures such as 20240305 as dates, doubtful or not, if they could be."""
    first = _first(cells)
    if not re.match(_COMPACT, first):
        return None
    is_named = mentions(cells.name, Topic.DATE) or mentions(cells.name, Topic.MONTH)
    if not is_named and (len(first) != len("20240305") or mentions(cells.name, Topic.LABEL)):
        return None
    if as_text(cells).str.contains(_COMPACT).sum() < (1 - STRAY_WORDS) * cells.count():
        return None
    fits = ranked_fits(ColumnText.of(raw, cells.name), [date_readings])
    return next((fit for fit in fits if fit.is_close(lenient)), None)


def serial_type(cells: pl.Series, is_stated: bool = False) -> ColumnType | None:
    """The type of a column of a spreadsheet's counts of days, if it is called a date."""
    if not re.match(_SERIAL, _first(cells)) or not (is_stated or mentions(cells.name, Topic.DAY)):
        return None
    moments = from_serials(cells)
    if moments.count() < cells.count():
        return None
    is_timed = (moments != moments.cast(pl.Date)).any()
    return ColumnType("datetime" if is_timed else "date", spelling="serial")


def _first(cells: pl.Series) -> str:
    """The first cell that is filled, as text."""
    first = cells[0] if len(cells) else ""
    if first is None:
        first = next(filter(None, cells.slice(0, FEW).to_list()), "")
    return str(first).removesuffix(".0")
