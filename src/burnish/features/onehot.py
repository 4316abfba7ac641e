"""A column's levels as numbers, and those numbers as a sparse one-hot matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from numpy.typing import DTypeLike, NDArray

from burnish.cells.text import without_nan

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Level = str | int | float | bool | None
Codes = NDArray[np.int32]

FEW_CELLS = 64  # so few are looked up sooner than polars starts a query


@dataclass(frozen=True)
class Levels:
    """The levels that have a code of their own: all text or all numbers, and None for a gap."""

    kept: tuple[Level, ...]

    @classmethod
    def learn(cls, series: pl.Series, least: int = 1, most: int | None = None) -> Self:
        """The `most` commonest of the levels that occur `least` times or more, in sorted order."""
        cells = _plain(series).rename("level")
        if least > 1 or most is not None:
            counts = cells.value_counts().filter(pl.col("count") >= least)
            counts = counts.sort("count", "level", descending=True)
            cells = counts["level"][:most]
        return cls(tuple(cells.unique().sort(nulls_last=True).to_list()))

    @property
    def other(self) -> int:
        """The code that rare and unseen levels share, one past the last of the kept."""
        return len(self.kept)

    def codes(self, series: pl.Series) -> Codes:
        """Each cell's place in `kept`, or `other`."""
        if not self.kept:
            return np.zeros(len(series), np.int32)
        cells, known = _plain(series), self._known
        if len(cells) <= FEW_CELLS and cells.dtype == self._own_dtype:
            code_of, other = self._code_of, self.other
            return np.array([code_of.get(cell, other) for cell in cells.to_list()], np.int32)
        if isinstance(known, pl.Enum):
            places = cells.cast(pl.String).cast(known, strict=False).to_physical().cast(pl.Int32)
            codes = (places.fill_null(self.other) if places.has_nulls() else places).to_numpy()
        else:
            codes = _places(cells, known, self.other)
        if None not in self.kept:
            return codes
        # `_known` lacks the gap, so the levels after it have codes that are one too low.
        gap = self.kept.index(None)
        if gap < self.other - 1:
            codes = codes + ((codes >= gap) & (codes < self.other))
        if not cells.has_nulls():
            return codes
        return np.where(cells.is_null().to_numpy(), np.int32(gap), codes)

    @cached_property
    def _code_of(self) -> dict[Level, int]:
        return {level: code for code, level in enumerate(self.kept)}

    @cached_property
    def _own_dtype(self) -> pl.DataType:
        return pl.String() if isinstance(self._known, pl.Enum) else self._known.dtype

    @cached_property
    def _known(self) -> pl.Enum | pl.Series:
        known = pl.Series([level for level in self.kept if level is not None], strict=False)
        return pl.Enum(known.cast(pl.String)) if known.dtype in (pl.String, pl.Null) else known


def one_hot(
    codes: Sequence[Codes], widths: Sequence[int], dtype: DTypeLike = np.float32
) -> "csr_matrix":
    """A block of `width` columns for each array of codes. A code past its width sets none."""
    from scipy.sparse import csr_matrix

    rows, blocks = len(codes[0]), len(codes)
    index: Any = np.int32 if max(rows * blocks, sum(widths)) < 2**31 else np.int64
    firsts = np.cumsum([0, *widths[:-1]], dtype=index)
    stacked = np.stack(codes)
    columns = np.add(stacked.T, firsts, order="C").ravel()
    starts = np.arange(0, rows * blocks + 1, blocks, dtype=index)
    if rows and (stacked.max(axis=1) >= widths).any():
        inside = stacked < np.array(widths)[:, None]
        columns = columns[inside.T.ravel()]
        np.cumsum(inside.sum(axis=0), out=starts[1:])
    del stacked
    return csr_matrix((np.ones(len(columns), dtype), columns, starts), shape=(rows, sum(widths)))


def _plain(series: pl.Series) -> pl.Series:
    """Numbers and booleans as they are, with NaN as a gap; anything else as text."""
    if series.dtype.is_float():
        return without_nan(series)
    is_plain = series.dtype in (pl.String, pl.Boolean) or series.dtype.is_integer()
    return series if is_plain else series.cast(str)


def _places(cells: pl.Series, known: pl.Series, other: int) -> Codes:
    """Each cell's place among `known` numbers, or `other`."""
    if cells.dtype == pl.String:
        return np.full(len(cells), other, np.int32)
    order = known.arg_sort().to_numpy().astype(np.int32)
    ordered, values = known.to_numpy()[order], cells.fill_null(strategy="zero").to_numpy()

    def search(sought: NDArray[Any]) -> Codes:
        nearest = np.searchsorted(ordered[:-1], sought)
        return np.where(ordered[nearest] == sought, order[nearest], np.int32(other))

    # Small whole numbers are each searched for once, and then looked up.
    is_whole = values.dtype.kind == "i"
    if is_whole and values.min(initial=0) >= 0 and values.max(initial=0) < len(values):
        codes = search(np.arange(int(values.max()) + 1)).take(values)
    else:
        codes = search(values)
    if cells.has_nulls():
        return np.where(cells.is_null().to_numpy(), np.int32(other), codes)
    return codes
