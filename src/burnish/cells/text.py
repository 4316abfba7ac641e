"""Text cells: their stray spaces, the markers for "no value", and working on distinct values."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from burnish.cells.lexicon import MARKERS

# White space, with the no-break, ideographic and zero-width spaces that pasted text carries.
SPACES = " \t\r\n\v\f\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"

_MARKER_LIST = pl.Series(sorted(MARKERS)).implode()
_FALSE = pl.Series([False])

EXACT_DIGITS = 15  # a float, and so a spreadsheet, holds no more
FEW = 64  # up to here, finding the distinct values costs more than it saves
PROBE = 10_000  # enough cells to tell whether a long column repeats itself


def stripped(text: pl.Series) -> pl.Series:
    """The cells without spaces at their ends. Null where nothing is left."""
    if len(text) <= FEW:  # starting a query would cost more than the work
        cells = [(cell or "").strip(SPACES) or None for cell in text.to_list()]
        return pl.Series(text.name, cells, pl.String)
    text = text.str.strip_chars(SPACES)
    return text.set(empty, None) if (empty := text == "").any() else text


def any_contains(text: pl.Series, pattern: str) -> bool:
    """Whether any cell has a match of a pattern that `re` and polars read alike."""
    if len(text) <= FEW:  # starting a query would cost more than the work
        return any(cell is not None and re.search(pattern, cell) for cell in text.to_list())
    return text.str.contains(pattern).any()


def is_marker(text: pl.Series) -> pl.Series:
    """Which of these stripped cells are ways to write "no value"."""
    return text.str.to_lowercase().is_in(_MARKER_LIST).fill_null(False)


def without_nan(numbers: pl.Series) -> pl.Series:
    """Floats with null for NaN. Their sum shows whether there is any, with no query to start."""
    return numbers.fill_nan(None) if math.isnan(numbers.sum()) else numbers


def as_text(cells: pl.Series) -> pl.Series:
    """Cells of any plain type as a person would type them: 12.0 is "12"."""
    if cells.dtype == pl.String:
        return cells
    if cells.dtype.is_float():
        return without_nan(cells).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype == pl.Datetime:
        zone = "%:z" if getattr(cells.dtype, "time_zone", None) else ""
        return cells.dt.to_string(f"%Y-%m-%d %H:%M:%S%.f{zone}")
    if cells.dtype == pl.Time:
        return cells.dt.to_string("%H:%M:%S%.f")
    if cells.dtype == pl.Boolean:
        return cells.cast(pl.String).str.to_titlecase()
    return cells.cast(pl.String)


def each_once(text: pl.Series) -> pl.Series:
    """The distinct cells, in the order of first appearance."""
    if len(text) == 1:
        return text
    if len(text) <= FEW and text.dtype == pl.String:
        return pl.Series(text.name, list(dict.fromkeys(text.to_list())), pl.String)
    return text.unique(maintain_order=True)


def condensed(text: pl.Series) -> pl.Series:
    """Each value at least once: the distinct values of a column that repeats, or else all of it."""
    if not _repeats(text):
        return text
    return text.to_frame().lazy().unique().collect().to_series()  # a query uses every core


def _repeats(text: pl.Series) -> bool:
    """Whether a column has so few distinct values that it pays to work on those."""
    if len(text) <= FEW:
        return False
    probed = min(len(text), PROBE)
    repeats = probed - text.head(PROBE).n_unique()
    # As with birthdays, n cells drawn from d values have about n² / 2d repeats.
    return repeats * 2 >= probed or repeats * len(text) >= 2 * probed**2


@dataclass(frozen=True)
class Distinct:
    """A dictionary encoding of text: work is done on `keys`, and spread back over the `cells`."""

    cells: pl.Series
    keys: pl.Series  # each value at least once, in the order of first appearance

    @classmethod
    def of(cls, text: pl.Series) -> Self:
        """Each value of `text` exactly once, with no null."""
        keys = each_once(text)
        return cls(text, keys.drop_nulls() if keys.has_nulls() else keys)

    @classmethod
    def if_repeating(cls, text: pl.Series) -> Self:
        """The same, but cells that seldom repeat are their own keys, nulls and all."""
        return cls.of(text) if _repeats(text) else cls(text, text)

    @cached_property
    def _codes(self) -> pl.Series:
        return self.cells.cast(pl.Enum(self.keys)).to_physical()

    @cached_property
    def counts(self) -> pl.Series:
        """How many cells each key stands for."""
        if self.keys is self.cells:
            return self.cells.is_not_null().cast(pl.UInt32)
        return self._codes.drop_nulls().unique_counts()

    def count(self, mask: pl.Series) -> int:
        """How many cells have one of the keys in `mask`."""
        return int(self.counts.filter(mask).sum()) if mask.any() else 0

    def spread(self, values: pl.Series) -> pl.Series:
        """For each cell, the value beside its key. Nulls stay null."""
        return values if self.keys is self.cells else values.gather(self._codes)

    def spread_mask(self, mask: pl.Series) -> pl.Series:
        """For each cell, whether its key is in `mask`."""
        if not mask.any():
            return no_cells(len(self.cells))
        spread = self.spread(mask)
        return spread.fill_null(False) if spread.has_nulls() else spread


def no_cells(length: int) -> pl.Series:
    """A mask that holds none of `length` cells."""
    return _FALSE.new_from_index(0, length)


def map_distinct(
    text: pl.Series, meaning: Callable[[str], object], dtype: pl.DataType
) -> pl.Series:
    """`meaning` of every cell, asked once for each distinct value. Nulls stay null."""
    distinct = Distinct(text, text) if len(text) <= FEW else Distinct.of(text)
    meant = [None if key is None else meaning(key) for key in distinct.keys.to_list()]
    return distinct.spread(pl.Series(meant, dtype=dtype)).alias(text.name)


def spread(text: pl.Series, keys: pl.Series, values: pl.Series) -> pl.Series:
    """For each cell, the value beside it among the distinct `keys`."""
    return text.replace_strict(keys, values, return_dtype=values.dtype)
