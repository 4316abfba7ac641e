"""Whether a row's figures are the sums or the means of a run of other rows."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from burnish.cells.numbers import MARKS, TWO_WAYS, parse_numbers
from burnish.cells.text import FEW, stripped
from burnish.files.grid import Grid

ROUNDED, EXACT = 0.002, 1e-9  # how near a total is to the sum of rounded figures, and of others
# The evidence of one column, in rough natural log odds. Two small figures can come right by
# chance, and many cannot.
WEAK_SUM, SUM, STRONG_SUM = 2.0, 3.0, 4.5
MANY_PARTS, LARGE = 4, 100
MOST_DECIMALS = 6


@dataclass(frozen=True)
class _Running:
    """One reading of a column's figures, with sums that leave out the rows that may be totals."""

    column: int
    values: pl.Series
    sums: pl.Series  # of the rows before each
    counts: pl.Series  # of the figures other than 0 before each
    sizes: pl.Series  # of all the figures before each
    greatest: float

    def weigh(self, at: int, start: int, stop: int) -> float:
        """The evidence that the row at `at` is the sum of those from `start` to `stop`."""
        value, parts = self.values[at], self.counts[stop] - self.counts[start]
        if not value or parts < 2:
            return 0
        error = abs(self.sums[stop] - self.sums[start] - value) / abs(value)
        if error > ROUNDED:
            return 0
        is_precise = error <= EXACT and (abs(value) >= LARGE or value % 1 != 0)
        if parts >= MANY_PARTS:
            return STRONG_SUM if is_precise else SUM
        return SUM if is_precise and parts > 2 else WEAK_SUM

    def weigh_mean(self, at: int, start: int, stop: int) -> float:
        """The evidence that the row at `at` is the mean of those from `start` to `stop`.

        Any row may lie near the mean of those above it, so only an exact one counts. Nor does a
        whole number: 3 follows 5 and 1 by chance.
        """
        value, parts = self.values[at], self.sizes[stop] - self.sizes[start]
        if not value or value % 1 == 0 or parts < 2 or value == self.values[stop - 1]:
            return 0
        mean = (self.sums[stop] - self.sums[start]) / parts
        if abs(mean - value) > EXACT * abs(value):
            return 0
        return STRONG_SUM if value != round(value, 2) else WEAK_SUM

    def is_rounded_mean(self, at: int, stop: int) -> bool:
        """Whether the row at `at` has the mean of those before `stop`, to its own decimals."""
        value, parts = self.values[at], self.sizes[stop]
        if value is None or parts < 2:
            return False
        decimals = next(
            (n for n in range(MOST_DECIMALS) if value == round(value, n)), MOST_DECIMALS
        )
        # The parts may be rounded too, so the last digit may be out by one.
        return bool(abs(self.sums[stop] / parts - value) < 10.0**-decimals)


@dataclass(frozen=True)
class Sums:
    """The body's figures, parsed only if a suspect row needs them."""

    grid: Grid
    rows: pl.Series
    columns: list[int]
    left_out: list[int]

    @cached_property
    def readings(self) -> list[_Running]:
        """A reading of each column, or one for each decimal mark if it may need the other."""
        readings = []
        grouped = TWO_WAYS if self.grid.separator == ";" else ","
        for column in self.columns:
            text = stripped(self.grid.text[column].gather(self.rows))
            is_plain = not text[:FEW].str.contains(grouped).any()
            for mark in MARKS[:1] if is_plain else MARKS:
                values = parse_numbers(text, mark).fill_nan(None)
                kept = pl.Series([None], dtype=pl.Float64).append(values)
                kept = kept.scatter([at + 1 for at in self.left_out], None)
                parts = kept.fill_null(0)
                running = parts.cum_sum(), (parts != 0).cum_sum(), kept.is_not_null().cum_sum()
                greatest = parts.abs().top_k(1)[0]
                readings.append(_Running(column, values, *running, greatest))
        return readings

    def weigh(self, at: int, start: int, stop: int, or_mean: bool = False) -> list[float]:
        """The evidence of each column in which a row adds up the rows from `start` to `stop`."""
        best: dict[int, float] = {}
        for reading in self.readings:
            evidence = reading.weigh(at, start, stop)
            if or_mean:
                evidence = max(evidence, reading.weigh_mean(at, start, stop))
            best[reading.column] = max(best.get(reading.column, 0), evidence)
        return [evidence for evidence in best.values() if evidence]

    def count_means(self, at: int, stop: int) -> int:
        """In how many columns a row has the mean of those before `stop`, however it is rounded."""
        return len({each.column for each in self.readings if each.is_rounded_mean(at, stop)})

    def dwarfs(self, at: int, factor: float = 1) -> bool:
        """Whether the row has a figure over `factor` times any other in its column."""
        return any(abs(each.values[at] or 0) > factor * each.greatest for each in self.readings)
