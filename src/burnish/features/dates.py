"""Dates, times and durations as numbers."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from burnish.errors import counted
from burnish.features.matrix import Features
from burnish.features.onehot import Levels

DAY = 86_400  # seconds
ORIGIN = 18_262  # days count from 2020, so that float32 still tells minutes apart near the present
BUSY_DAY = (
    4  # with this many rows a day, each day is also a category: a holiday, a storm, the 7:05 train
)
MOST_DAYS = 5000
YEAR = 366

CELL = pl.col("cell")
PARTS = {
    "days": CELL.dt.epoch("s") / DAY - ORIGIN,
    "month": CELL.dt.month(),
    "day": CELL.dt.day(),
    "weekday": CELL.dt.weekday(),
    "day of year": CELL.dt.ordinal_day(),
    "hour": CELL.dt.hour() + CELL.dt.minute() / 60,
    "seconds": CELL.dt.total_seconds(fractional=True),
}
CALENDAR = ("days", "month", "day", "weekday", "day of year")


@dataclass(frozen=True)
class DateColumn:
    """Its features are its parts, and the day or time as a category if each has many rows."""

    name: str
    parts: tuple[str, ...]
    days: Levels | None
    span: tuple[float, float]  # of the first part

    @property
    def levels(self) -> list[int]:
        """For each feature, its count of levels, or 0 for a number."""
        return [0] * len(self.parts) + ([self.days.other + 1] if self.days else [])

    def __call__(self, cells: pl.Series) -> Features:
        parts = _parts(cells, self.parts)
        days = [self.days.codes(_slots(parts.to_series()))] if self.days else []
        return Features(np.column_stack([parts.to_numpy(), *days]).astype(np.float32))

    def drift(self, cells: pl.Series) -> list[str]:
        """New rows are expected to be later, so only a gap of over a year is worth a note."""
        if self.parts[0] != "days":
            return []
        days = _parts(cells, ("days",))["days"]
        far = int((~days.is_between(self.span[0] - YEAR, self.span[1] + YEAR)).sum())
        note = (
            f'Column "{self.name}" has {counted(far, "date")} over a year from any seen in '
            "training."
        )
        return [note] if far else []


def learn_date(cells: pl.Series) -> DateColumn:
    """Take the parts that a column of this type has."""
    timeless = {pl.Duration: ("seconds",), pl.Time: ("hour",), pl.Date: CALENDAR}
    parts = timeless.get(cells.dtype.base_type(), (*CALENDAR, "hour"))
    first = _parts(cells, parts[:1]).to_series().drop_nulls()
    slots = _slots(first)
    busy = len(first) >= BUSY_DAY * slots.n_unique()
    days = Levels.learn(slots, least=2, most=MOST_DAYS) if busy else None
    ends = first.to_numpy() if len(first) else np.zeros(1)
    return DateColumn(cells.name, parts, days, (float(ends.min()), float(ends.max())))


def _slots(first: pl.Series) -> pl.Series:
    """A date's day, and a time or a duration as it is."""
    return first.floor() if first.name == "days" else first


def _parts(cells: pl.Series, names: tuple[str, ...]) -> pl.DataFrame:
    return cells.to_frame("cell").select(PARTS[name].cast(pl.Float64).alias(name) for name in names)
