"""From a clean table to features, learnt without the labels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl

from burnish.features.dates import DateColumn, learn_date
from burnish.features.matrix import LARGEST, Counts, Features
from burnish.features.rounding import rounded_outward
from burnish.features.text import TextColumn, lean_columns, learn_text
from burnish.folds import Floats
from burnish.parallel.threads import thread_map

MOST_DISTANCE = 1e4  # from zero, in widths of a column: further out, float32 would blur its values


@dataclass(frozen=True)
class Extraction:
    """The features of numbers come first, one each, and then those of the other columns."""

    numbers: tuple[str, ...]
    lowest: Floats  # round ends of each number's range
    highest: Floats
    others: tuple[TextColumn | DateColumn, ...]

    @property
    def columns(self) -> list[str]:
        """The clean table's columns, in the order of their features."""
        return [*self.numbers, *(column.name for column in self.others)]

    @cached_property
    def levels(self) -> Counts:
        """For each feature, its count of levels, or 0 for a number."""
        of_others = [count for column in self.others for count in column.levels]
        return np.array([0] * len(self.numbers) + of_others, np.int32)

    @property
    def sources(self) -> Counts:
        """For each feature, the place in `columns` of the column it comes from."""
        widths = [1] * len(self.numbers) + [len(column.levels) for column in self.others]
        return np.repeat(np.arange(len(widths), dtype=np.int32), widths)

    @property
    def worded(self) -> list[str]:
        """The column behind each block of words."""
        return [c.name for c in self.others if isinstance(c, TextColumn) and c.words]

    def __call__(self, table: pl.DataFrame) -> Features:
        numbers = (as_floats(table, self.numbers) - self.offsets).clip(-LARGEST, LARGEST)
        parts = [column(table[column.name]) for column in self.others]
        matrix = np.empty((table.height, len(self.levels)), np.float32)
        np.concatenate([numbers, *(part.matrix for part in parts)], axis=1, out=matrix)
        return Features(matrix, tuple(block for part in parts for block in part.words))

    def without(self, names: Collection[str], features: Features) -> tuple["Extraction", Features]:
        """This extraction and its features, less some of the table's columns."""
        kept = np.array([name not in names for name in self.columns])
        kept_numbers = kept[: len(self.numbers)]
        extraction = Extraction(
            numbers=tuple(compress(self.numbers, kept_numbers)),
            lowest=self.lowest[kept_numbers],
            highest=self.highest[kept_numbers],
            others=tuple(column for column in self.others if column.name not in names),
        )
        words = compress(features.words, (name not in names for name in self.worded))
        matrix = features.matrix.compress(kept[self.sources], axis=1)
        return extraction, Features(matrix, tuple(words))

    @cached_property
    def offsets(self) -> Floats:
        """What is taken from each number, such as a timestamp, before it becomes float32."""
        is_far = np.abs(self.lowest) > MOST_DISTANCE * (self.highest - self.lowest)
        return np.where(is_far, self.lowest, 0)


def learn_extraction(table: pl.DataFrame) -> Extraction:
    """Every column of `table` becomes at least one feature."""
    numbers = tuple(
        name for name, dtype in table.schema.items() if dtype.is_numeric() or dtype == pl.Boolean
    )
    ranges = [_round_range(as_floats(table, [name])) for name in numbers]
    lowest, highest = np.reshape(ranges, (-1, 2)).T.copy()
    others = [
        cells if cells.dtype.is_temporal() else cells.cast(pl.String)
        for cells in table.drop(numbers)
    ]
    lean = lean_columns([cells for cells in others if cells.dtype == pl.String])

    def learn(cells: pl.Series) -> TextColumn | DateColumn:
        if cells.dtype.is_temporal():
            return learn_date(cells)
        return learn_text(cells, lean=cells.name in lean)

    return Extraction(numbers, lowest, highest, tuple(thread_map(learn, others)))


def as_floats(table: pl.DataFrame, names: Sequence[str]) -> Floats:
    """Numbers or truth values, shape (rows, names), with NaN where missing or infinite."""
    values = np.empty((len(names), table.height))
    for place, name in enumerate(names):
        cells = table.get_column(name)
        values[place] = (cells.cast(pl.Float64) if cells.dtype == pl.Boolean else cells).to_numpy()
    values[np.isinf(values)] = np.nan
    return values.T


def _round_range(values: Floats) -> tuple[float, float]:
    ends = np.nan_to_num([np.fmin.reduce(values, None), np.fmax.reduce(values, None)])
    return rounded_outward(*ends.tolist())
