"""Readings of a column as dates: their spelling, their zone and their century."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from burnish.cells.dates import Moments, take_apart
from burnish.cells.days import LAST_YEAR
from burnish.messages import Message, Words
from burnish.schema.column_type import ColumnType
from burnish.schema.date_type import read_dates
from burnish.schema.inference.evidence import Clues, ColumnText, Reading, weigh
from burnish.schema.inference.headers import Topic, is_chinese, mentions, names_label
from burnish.schema.inference.order import day_first, has_even_steps, year_first

SOON = 10  # years ahead; a date within them needs no explaining
FEWEST_MONTHS = 6  # different ones, which six random digits would seldom all be
FEWEST_DAYS = 10  # different ones, for a run of them to be no chance
DENSE = 0.5  # of the days between the first and the last; working days are 0.7
NEARBY_YEARS = 10  # a count of days this near the column's dates is one of them


def date_readings(column: ColumnText) -> Iterator[Reading]:
    """The reading of the column as dates, or as dates with times."""
    moments = take_apart(column.text)
    if not any(moments.day_fields):
        return
    held, doubt = _spelling(column, moments, _kind(moments))
    refusal = None
    if held.spelling != "year first":
        order, refusal = day_first(column, moments, column.raw.options.day_first)
        held = replace(held, day_first=True if refusal else order)
    if not doubt and not refusal:
        held, doubt = _century(column, moments, held)
    parsed = read_dates(column.text, held, moments)
    values = parsed.values
    if refusal:  # what counts is how many cells are dates in either order
        other = read_dates(column.text, replace(held, day_first=False), moments)
        values = values.fill_null(other.values)
    if not moments.clocks.keys.is_empty():  # instants and local times do not mix
        values = values.scatter((moments.zoned() != bool(held.zone)).arg_true(), None)
    is_likely = held.spelling != "month" and mentions(column.name, Topic.DATE)
    yield Reading(held, parsed._replace(values=values), doubt, is_likely, refusal)


def _kind(moments: Moments) -> ColumnType:
    if moments.clocks.keys.is_empty():
        return ColumnType("date")
    has_day = moments.days.cells.is_not_null()
    if moments.zoned().sum() * 2 > has_day.sum():
        return ColumnType("datetime", zone="UTC")
    return ColumnType("datetime" if (has_day & moments.times().is_not_null()).any() else "date")


def _spelling(
    column: ColumnText, moments: Moments, held: ColumnType
) -> tuple[ColumnType, Message | None]:
    """The type with the column's spelling of days, and any doubt that they are days at all."""
    counts = Counter(day.spelling for day in moments.day_fields if day)
    usual = counts.most_common(1)[0][0]
    if usual == "month":
        held = replace(held, spelling="month")
        is_sure = _are_months(column, moments, held)
    elif usual == "republic":
        held = replace(held, spelling="republic")
        is_sure = is_chinese(column.name) and mentions(column.name, Topic.DATE)
        is_sure = is_sure or bool(moments.days.keys.str.contains("年").any())
    elif counts["serial"]:
        as_serials = replace(held, spelling="serial")
        return as_serials if column.is_stated or _are_near(moments, as_serials) else held, None
    elif moments.days.keys.str.contains(r"^[0-9]+\W?$").sum() * 2 > counts.total():
        is_sure = _are_compact_dates(column, moments, held) or bool(
            column.text.str.contains(r"^[0-9]{8}[ T]|^[0-9]{4}[-/]").any()
        )
    else:
        starts_with_year = year_first(column, moments)
        if starts_with_year is False:
            return held, None
        doubt = Message("{cell} may start with its year or its day", cell=_first(column, moments))
        return replace(held, spelling="year first"), None if starts_with_year else doubt
    if is_sure:
        return held, None
    return held, Message("nothing shows that {cell} is a date", cell=_first(column, moments))


def _first(column: ColumnText, moments: Moments) -> Words:
    return column.quote(moments.having([day is not None for day in moments.day_fields]))


def _are_months(column: ColumnText, moments: Moments, held: ColumnType) -> bool:
    """2011-12 may be a season, Mar-24 a day with no year, and 202403 any number."""
    keys, days = moments.days.keys, [day for day in moments.day_fields if day]
    is_named = mentions(column.name, Topic.MONTH)
    if any(day.is_short for day in days):
        is_plain = any(not 1 <= day.year <= 31 for day in days)
        years = {day.year for day in days}
        has_run = len(days) >= FEWEST_MONTHS * len(years) and has_even_steps(
            moments, held.day_style
        )
    else:
        is_plain = keys.str.contains(r"[^\W\d]").any()
        has_run = len(days) >= FEWEST_MONTHS and mentions(column.name, Topic.DATE)
    is_season = all(day.month == (day.year + 1) % 100 for day in days)
    is_padded = keys.str.contains(r"^\d{4}[-/]\d\d$|^\d\d[-/]\d{4}$").sum() * 2 > len(days)
    rivals = {
        "months": Clues.CELLS.given(is_plain)
        | Clues.HEADER.given(is_named and not is_season)
        | Clues.PATTERN.given(has_run)
        | Clues.CUSTOM.given(is_padded),
        "labels": Clues.HEADER.given(names_label(column.name)) | Clues.PATTERN.given(is_season),
    }
    return weigh(rivals) == "months"


def _are_compact_dates(column: ColumnText, moments: Moments, held: ColumnType) -> bool:
    """20240305 may be a date, or the number of an order."""
    days = moments.dates(held.day_style).drop_nulls().unique().sort()
    is_run = len(days) >= FEWEST_DAYS and days.dt.month().n_unique() > 1
    is_run = is_run and len(days) >= DENSE * (days[-1] - days[0]).days
    rivals = {
        "dates": Clues.HEADER.given(mentions(column.name, Topic.DATE))
        | Clues.PATTERN.given(is_run),
        "numbers": Clues.HEADER.given(names_label(column.name)),
    }
    return weigh(rivals) == "dates"


def _are_near(moments: Moments, held: ColumnType) -> bool:
    """Whether the column's counts of days lie about where its other dates do."""
    years = moments.dates(held.day_style._replace(day_first=True)).dt.year()
    is_serial = moments.having([bool(day and day.spelling) for day in moments.day_fields])
    known = years.filter(~is_serial).drop_nulls().sort()
    if known.is_empty():
        return False
    is_near = years.filter(is_serial).is_between(known[0] - NEARBY_YEARS, known[-1] + NEARBY_YEARS)
    return bool(is_near.all())


def _century(
    column: ColumnText, moments: Moments, held: ColumnType
) -> tuple[ColumnType, Message | None]:
    """Whether a year such as 65 lies ahead or behind, and a doubt if nothing says."""
    is_short = [day is not None and day.is_short for day in moments.day_fields]
    if not any(is_short):
        return held, None
    this_year = date.today().year
    past = replace(held, last_year=this_year)
    is_past = mentions(column.name, Topic.PAST)
    years = moments.dates(held.day_style).dt.year()
    is_ahead = moments.having(is_short) & (years > this_year).fill_null(False)
    if not is_ahead.any():
        return past if is_past else held, None
    ahead = years.drop_nulls().sort()
    behind = moments.dates(past.day_style).dt.year().drop_nulls().sort()
    span_ahead, span_behind = ahead[-1] - ahead[0], behind[-1] - behind[0]
    # A century should be cut where the column has no years. If they run on, it is cut wrongly.
    fits_ahead, fits_behind = (span <= 100 - SOON for span in (span_ahead, span_behind))
    is_soon = fits_ahead and years.filter(is_ahead).sort()[0] <= this_year + SOON
    runs_ahead = is_soon and span_ahead < span_behind
    rivals = {
        this_year: Clues.HEADER.given(is_past and not runs_ahead)
        | Clues.PATTERN.given(fits_behind and span_behind < span_ahead),
        LAST_YEAR: Clues.HEADER.given(mentions(column.name, Topic.FUTURE))
        | Clues.PATTERN.given(runs_ahead)
        | Clues.CUSTOM.given(is_soon),
    }
    if last_year := weigh(rivals):
        return replace(held, last_year=last_year), None
    year = years.filter(is_ahead)[0]
    doubt = Message(
        "the year of {cell} could be {behind} or {ahead}",
        cell=column.quote(is_ahead),
        behind=year - 100,
        ahead=year,
    )
    return past, doubt
