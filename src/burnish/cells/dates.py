"""Moments as people write them: a day, a time of day or both, as in 2024年3月5日 下午2:30.

A cell is split into its day and its clock. Even a million distinct moments have few of either,
and each distinct one is read once.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

import polars as pl

from burnish.cells.clocks import CLOCK_PART, Clock, read_clock
from burnish.cells.days import LONGEST, Day, DayStyle, split_day
from burnish.cells.text import Distinct, any_contains

MICROSECONDS = 1_000_000
_UNIX_ZERO = date(1970, 1, 1).toordinal()
_BLANK = pl.Series([None], dtype=pl.String)
_FRACTION = r"(:[0-9]{2}:[0-9]{2})([.,][0-9]+)"
# Spellings that are first rewritten as a day and then a clock with colons. {0} is the first group.
_REWRITES = {
    r"([0-9][ T][0-9]{1,2})\.([0-9]{2})\.([0-9]{2})$": "{0}:{1}:{2}",  # 5/3/24 18.00.00
    r"([0-9][ T][0-9]{1,2})\.([0-9]{2})$": "{0}:{1}",
    r"^([0-9]{8})[ T]?([0-9]{2})([0-9]{2})([0-9]{2}Z?)$": "{0} {1}:{2}:{3}",  # 20240305T143000
    r"^([0-9]{8})[ T]?([0-9]{2})([0-9]{2}Z?)$": "{0} {1}:{2}",
    r"([0-9]) [-@|] ([0-9]{1,2}:)": "{0} {1}",  # 5 Mar 2024 - 14:30
    # 14:30 5 Mar 2024, and Tue Mar 5 14:30:00 2024
    r"^([0-9]{1,2}:[0-9:]+(?: ?[AaPp][Mm])?),? +([0-9A-Za-z][^:+]{4,}[0-9])$": "{1} {0}",
    r"^([^:]+) ([0-9]{2}:[0-9:]+(?: [A-Z]{3,4}| [-+][0-9]{4})?) ([0-9]{4})$": "{0} {2} {1}",
}
REWRITTEN = "|".join(_REWRITES)
_MORE_THAN_A_DAY = f"[^ -~]|^$|{REWRITTEN}|{_FRACTION}|(?:{CLOCK_PART})"


@dataclass(frozen=True)
class Moments:
    """Cells taken apart. A part that a cell lacks is null."""

    days: Distinct
    clocks: Distinct
    fractions: pl.Series | None  # of a second, in microseconds
    _dates: dict[DayStyle, pl.Series] = field(default_factory=dict)

    @cached_property
    def day_fields(self) -> list[Day | None]:
        """The fields of each distinct day."""
        return [split_day(day) for day in self.days.keys.to_list()]

    @cached_property
    def _clock_fields(self) -> list[Clock | None]:
        return [read_clock(clock) for clock in self.clocks.keys.to_list()]

    def dates(self, style: DayStyle) -> pl.Series:
        """Each cell's day as a date. Null if it has none in this style."""
        if style not in self._dates:
            days = (day and day.read(style) for day in self.day_fields)
            numbers = [day.toordinal() - _UNIX_ZERO if day else None for day in days]
            self._dates[style] = self.days.spread(pl.Series(numbers, dtype=pl.Int32).cast(pl.Date))
        return self._dates[style]

    def having(self, chosen: list[bool]) -> pl.Series:
        """Which cells have one of the chosen distinct days."""
        return self.days.spread_mask(pl.Series(chosen, dtype=pl.Boolean))

    def times(self, utc: bool = False) -> pl.Series:
        """Microseconds since midnight, on the cell's own clock or in UTC. Null if unreadable."""
        seconds = [
            clock.seconds - (clock.offset or 0) * utc if clock else None
            for clock in self._clock_fields
        ]
        whole = self.clocks.spread(pl.Series(seconds, dtype=pl.Int64) * MICROSECONDS)
        return whole if self.fractions is None else whole + self.fractions

    def zoned(self) -> pl.Series:
        """Which cells name a zone."""
        named = [clock is not None and clock.offset is not None for clock in self._clock_fields]
        return self.clocks.spread_mask(pl.Series(named, dtype=pl.Boolean))

    def values(self, style: DayStyle, utc: bool = False) -> pl.Series:
        """Day and clock together, with no zone attached."""
        midnights = self.dates(style).cast(pl.Datetime("us"))
        if self.clocks.keys.is_empty():
            return midnights
        times = self.times(utc).set(self.clocks.cells.is_null(), 0)
        moments = midnights + times.cast(pl.Duration("us"))
        return moments.set(moments > datetime.max, None)  # 9999-12-31 24:00


def take_apart(text: pl.Series) -> Moments:
    """Split stripped cells into their days and their clocks."""
    if not any_contains(text, _MORE_THAN_A_DAY):
        no_clocks = Distinct(_BLANK.new_from_index(0, len(text)), text.clear())
        return Moments(Distinct.of(text), no_clocks, None)
    if any_contains(text, "[^ -~]"):
        text = text.str.normalize("NFKC")
    if any_contains(text, REWRITTEN):
        for spelling, template in _REWRITES.items():
            text = text.str.replace(spelling, template.format("${1}", "${2}", "${3}", "${4}"))
    fractions = None
    if any_contains(text, _FRACTION):
        digits = text.str.extract(_FRACTION, 2).str.slice(1, 6).str.pad_end(6, "0")
        fractions = digits.cast(pl.Int64).fill_null(0)
        text = text.str.replace(_FRACTION, "$1")
    days = text.str.replace(CLOCK_PART, "")
    clocks = text.str.strip_prefix(days)
    days, clocks = (part.set(part == "", None) for part in (days, clocks))
    return Moments(Distinct.of(days), Distinct.of(clocks), fractions)


def split_moment(cell: str) -> tuple[str, str]:
    """One stripped cell's day and its clock, as text. Either may be empty."""
    cell = unicodedata.normalize("NFKC", cell)
    if re.search(REWRITTEN, cell):
        for spelling, template in _REWRITES.items():
            cell = re.sub(spelling, template.format(r"\1", r"\2", r"\3", r"\4"), cell)
    cell = re.sub(_FRACTION, r"\1", cell)
    day = re.sub(CLOCK_PART, "", cell)
    return day, cell[len(day) :]


def is_moment(cell: str) -> bool:
    """Whether one stripped cell could be a date, a month, a time of day or a date with a time."""
    if len(cell) > LONGEST:
        return False
    day, clock = split_moment(cell)
    if clock and read_clock(clock) is None:
        return False
    fields = split_day(day)
    return not day or (fields is not None and fields.is_real())
