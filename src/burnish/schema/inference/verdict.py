"""Choose among a column's readings: the one that reads most cells with no doubt left."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from burnish.schema.apply_type import apply_type, losses
from burnish.schema.inference.evidence import ColumnText, Reading
from burnish.schema.inference.families import Family
from burnish.schema.typed import Typed

# The share of strays that a leniently typed column may have. A stray with digits in it, such as
# "R-15", is likelier a sign that the column holds codes, so fewer of those are allowed.
STRAY_WORDS, STRAY_FIGURES = 0.2, 0.005
LONE_FIGURE_AMONG = 20  # cells, of which one may be a stray with digits
CODE_SHARE = 0.8  # of one length, in postcodes of which some have lost a zero or were mistyped


@dataclass(frozen=True)
class ReadingFit:
    """A reading, and its strays: the cells that it cannot read and that are no missing markers."""

    column: ColumnText
    reading: Reading

    @cached_property
    def _losses(self) -> tuple[pl.Series, pl.Series]:
        return losses(self.column.text, self.reading.parsed.values)

    @property
    def strays(self) -> pl.Series:
        """A mask over the column's distinct text."""
        return self._losses[1]

    @cached_property
    def stray_count(self) -> int:
        return self.column.distinct.count(self.strays)

    @cached_property
    def read_count(self) -> int:
        return self.column.distinct.count(self.reading.parsed.values.is_not_null())

    def is_close(self, lenient: bool) -> bool:
        """Whether it has no strays or, if `lenient`, so few that they are slips."""
        if not self.strays.any():
            return self.reading.parsed.values.count() > 0
        if not lenient:
            return False
        text, filled = self.column.text, self.stray_count + self.read_count
        sound = text.filter(self.reading.parsed.values.is_not_null())
        if self.stray_count > STRAY_WORDS * filled:
            return False
        if text.filter(self.strays).n_unique() >= sound.n_unique():
            return False
        figures = self.column.distinct.count(self.strays & text.str.contains(r"\d"))
        if not figures:
            return True
        lengths = sound.filter(sound.str.contains("^[0-9]{5,}$")).str.len_bytes().unique_counts()
        are_codes = (
            self.reading.type.kind == "number" and (lengths >= CODE_SHARE * len(sound)).any()
        )
        return not are_codes and figures <= max(STRAY_FIGURES * filled, filled >= LONE_FIGURE_AMONG)

    def typed(self) -> Typed:
        """The whole column under this reading, or its refusal."""
        if self.reading.refusal:
            raise self.reading.refusal
        if self.strays.any():  # some may be readable, though they are not like the others
            return apply_type(self.column.distinct.cells, self.reading.type)
        return Typed.spread(self.column.distinct, self.reading.parsed, *self._losses)


def ranked_fits(column: ColumnText, families: Iterable[Family]) -> list[ReadingFit]:
    """The families' readings, those with the fewest strays first.

    No more are tried once one reads every cell and leaves no doubt.
    """
    fits = []
    for reading in (reading for family in families for reading in family(column)):
        fits.append(fit := ReadingFit(column, reading))
        if not reading.doubt and not reading.refusal and fit.is_close(lenient=False):
            return [fit]
    return sorted(fits, key=lambda fit: (fit.stray_count, fit.reading.refusal is not None))
