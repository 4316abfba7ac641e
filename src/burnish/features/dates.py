"""Dates, times and durations as numbers."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from burnish.features.matrix import Features
from burnish.features.onehot import Levels

SECONDS_A_DAY = 86_400
ORIGIN = 18_262  # days count from 2020, so that float32 still tells minutes apart near the present
BUSY_ROWS = 4  # with so many rows a day, each day is also a category: a holiday, a storm
MOST_DAYS = 5000  # kept as levels, which is over 13 years

CELL = pl.col("cell")
# A saved model names its parts, so what each name means never changes.
PARTS = {
    "days": CELL.dt.epoch("s") / SECONDS_A_DAY - ORIGIN,
    "month": CELL.dt.month(),
    "day": CELL.dt.day(),
    "weekday": CELL.dt.weekday(),
    "day of year": CELL.dt.ordinal_day(),
    "hour": CELL.dt.hour() + CELL.dt.minute() / 60,
    "seconds": CELL.dt.total_seconds(fractional=True),
}
_FLOAT_PARTS = {name: part.cast(pl.Float64).alias(name) for name, part in PARTS.items()}
CALENDAR = ("days", "month", "day", "weekday", "day of year")
PARTS_BY_TYPE: dict[object, tuple[str, ...]] = {
    pl.Duration: ("seconds",),
    pl.Time: ("hour",),
    pl.Date: CALENDAR,
    pl.Datetime: (*CALENDAR, "hour"),
}


@dataclass(frozen=True)
class DateColumn:
    """The features of a temporal column: its parts, then its day or time as a category."""

    name: str
    parts: tuple[str, ...]
    days: Levels | None  # only where a day, or a time such as the 7:05 train's, has many rows

    @property
    def levels(self) -> list[int]:
        """For each feature, its count of levels, or 0 for a number."""
        return [0] * len(self.parts) + ([self.days.other + 1] if self.days else [])

    def __call__(self, cells: pl.Series) -> Features:
        parts = _parts(cells, self.parts)
        days = [self.days.codes(_slots(parts.to_series()))] if self.days else []
        return Features(
            np.column_stack([*(part.to_numpy() for part in parts), *days]).astype(np.float32)
        )


def learn_date(cells: pl.Series) -> DateColumn:
    """Take the parts that a column of this type has."""
    slots = _slots(leading_part(cells)).drop_nulls()
    is_busy = len(slots) >= BUSY_ROWS * slots.n_unique()
    days = Levels.learn(slots, least=2, most=MOST_DAYS) if is_busy else None
    return DateColumn(cells.name, PARTS_BY_TYPE[cells.dtype.base_type()], days)


def leading_part(cells: pl.Series) -> pl.Series:
    """A temporal column as one number, named for its unit: "days", "hour" or "seconds"."""
    return _parts(cells, PARTS_BY_TYPE[cells.dtype.base_type()][:1]).to_series()


def _slots(leading: pl.Series) -> pl.Series:
    """A date's day, and a time or a duration as it is."""
    return leading.floor() if leading.name == "days" else leading


def _parts(cells: pl.Series, names: tuple[str, ...]) -> pl.DataFrame:
    return cells.to_frame("cell").select_seq([_FLOAT_PARTS[name] for name in names])
