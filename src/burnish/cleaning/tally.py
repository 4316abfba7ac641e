"""A column as its distinct values, so that a rule reads each of them once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.cells.text import as_text

Codes = NDArray[np.int32]
Counts = NDArray[np.intp]
BLANK = -1


@dataclass(frozen=True)
class Tally:
    """The distinct values in order of first use, and each row's place among them, or BLANK."""

    distinct: pl.Series
    codes: Codes

    @classmethod
    def of(cls, cells: pl.Series) -> Self:
        """Count a column of any type."""
        distinct = cells.unique(maintain_order=True).drop_nulls()
        if len(distinct) == len(cells):
            return cls(distinct, np.arange(len(cells), dtype=np.int32))
        if cells.dtype == pl.String:
            codes = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(BLANK)
        elif cells.to_physical().dtype.is_signed_integer() and _span(distinct) <= len(cells):
            return cls(distinct, _looked_up(cells, distinct))
        else:
            places = pl.Series(np.arange(len(distinct), dtype=np.int32))
            codes = cells.replace_strict(distinct, places, default=BLANK, return_dtype=pl.Int32)
        return cls(distinct, codes.to_numpy())

    def replaced(self, rows: Counts, cells: pl.Series) -> Self:
        """The tally of the column with `cells` at `rows`, without reading its other cells again."""
        both = Tally.of(pl.concat([self.distinct, cells]))
        codes = self.codes.copy()
        codes[rows] = both.codes[len(self.distinct) :]
        first_rows = np.full(len(both.distinct) + 1, len(codes))
        np.minimum.at(first_rows, codes, np.arange(len(codes)))
        used = np.flatnonzero(first_rows[:-1] < len(codes))
        used = used[np.argsort(first_rows[used])]
        places = np.full(len(first_rows), BLANK, np.int32)
        places[used] = np.arange(len(used))
        return type(self)(both.distinct.gather(used), places[codes])

    @cached_property
    def counts(self) -> Counts:
        """The cells that hold each value."""
        return np.bincount(self.codes + 1, minlength=len(self.distinct) + 1)[1:]

    @cached_property
    def texts(self) -> list[str]:
        """The values as a person would type them."""
        return as_text(self.distinct).to_list()

    def some_rows(self, values: Counts, most: int) -> Counts:
        """For each value, `most` rows spread over those that hold it, padded with BLANK."""
        wanted = np.zeros(len(self.counts) + 1, np.bool_)
        wanted[values] = True
        rows = np.flatnonzero(wanted[self.codes])
        rows = np.sort(self.codes[rows].astype(np.intp) << 32 | rows) & 0xFFFFFFFF
        starts = np.cumsum(self.counts * wanted[:-1])[values] - self.counts[values]
        counts, steps = self.counts[values, None], np.arange(most)
        places = np.minimum(steps * np.maximum(counts, most) // most, counts - 1)
        return np.where(steps < counts, rows[starts[:, None] + places], BLANK)


def _span(integers: pl.Series) -> float:
    values = integers.to_physical().to_numpy()
    return float(values.max()) - float(values.min()) if len(values) else np.inf


def _looked_up(cells: pl.Series, distinct: pl.Series) -> Codes:
    """The places of integers that lie close together, by a table, which is quicker than hashing."""
    values = distinct.cast(pl.Int64).to_numpy()
    least = values.min()
    places = np.full(values.max() - least + 2, BLANK, np.int32)
    places[values - least] = np.arange(len(values))
    codes: Codes = places[(cells.cast(pl.Int64) - least).fill_null(BLANK).to_numpy()]
    return codes
