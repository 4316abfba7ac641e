"""A column while it is cleaned: its typed values, and the cells that its type cannot hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from burnish.cells.text import as_text, stripped
from burnish.cleaning import changes
from burnish.cleaning.changes import Fix
from burnish.cleaning.tally import Tally
from burnish.errors import BurnishError
from burnish.files.raw import RawTable
from burnish.ledger.corrections import parse_typed
from burnish.schema.column_type import KIND_NAMES
from burnish.schema.number_type import narrowed
from burnish.schema.types import ColumnType, Typed, apply_type


@dataclass(frozen=True)
class Column:
    """`cells` are as the user gave them, and `typed` is as they stand now."""

    cells: pl.Series
    type: ColumnType
    typed: Typed
    replaced: tuple[pl.Series, ...] = ()  # the rows that each edit gave another value
    known_tally: Tally | None = None  # of text: made as it was read, and kept up by each edit

    @classmethod
    def read(cls, raw: RawTable, name: str, held: ColumnType) -> Self:
        """A column of `raw` before any change."""
        cells = raw.cells[name] if held.kind == "text" else raw.for_parsing(name)
        return cls(cells, held, apply_type(cells, held))

    @property
    def name(self) -> str:
        return self.cells.name

    @property
    def values(self) -> pl.Series:
        return self.typed.values

    @cached_property
    def text(self) -> pl.Series:
        """Each value in one spelling for its type, and each unreadable cell as it was written."""
        text = as_text(self.values)
        if not self.typed.unreadable.any():
            return text
        return stripped(as_text(self.cells)).zip_with(self.typed.unreadable, text)

    @cached_property
    def tally(self) -> Tally:
        if self.known_tally:
            return self.known_tally
        return Tally.of(self.text if self.typed.unreadable.any() else self.values)

    def written(self, rows: pl.Series) -> pl.Series:
        """The cells at `rows` as the user wrote them, without stray spaces."""
        return stripped(as_text(self.cells.gather(rows)))

    def text_at(self, rows: pl.Series) -> pl.Series:
        """`text` at some rows, without spelling out all the others."""
        unreadable = self.typed.unreadable.gather(rows)
        return self.written(rows).zip_with(unreadable, as_text(self.values.gather(rows)))

    def rows_with(self, texts: Sequence[str | None]) -> pl.Series:
        """The rows whose `text` is one of these."""
        wanted = pl.Series(texts, dtype=pl.String).implode()
        if self.known_tally is None:
            return self.text.is_in(wanted, nulls_equal=True).arg_true()
        is_wanted = np.r_[self.known_tally.distinct.is_in(wanted).to_numpy(), None in texts]
        return pl.Series(np.flatnonzero(is_wanted[self.known_tally.codes]), dtype=pl.UInt32)

    def changes_of(self, fixes: Sequence[Fix]) -> pl.DataFrame:
        """The changes that `fixes` make, cell by cell."""
        rows = self.rows_with([fix.before for fix in fixes])
        return changes.at_values(self.text, fixes, rows)

    def edited(self, found: pl.DataFrame) -> Self:
        """The column with those of its changes that are applied."""
        if found.is_empty() or not found["applied"].any():
            return self
        made = found.filter("applied").unique("row", keep="last").sort("row")
        rows, new = made["row"], self._parse(made["after"])
        values = self.values
        if new.count() and new.dtype != values.dtype and not values.dtype.is_float():
            wide = pl.Float64 if values.dtype.is_numeric() else pl.Datetime("us")
            values = values if values.dtype == pl.Datetime else values.cast(wide)
        values = values.clone().scatter(rows, new.cast(values.dtype))
        if self.type.whole and values.dtype.is_float():
            values = narrowed(values)
        missing, unreadable = (
            mask.clone().scatter(rows, False)
            for mask in (self.typed.missing, self.typed.unreadable)
        )
        typed = replace(self.typed, values=values, missing=missing, unreadable=unreadable)
        tally = self.known_tally and self.known_tally.replaced(rows.to_numpy(), new)
        return replace(self, typed=typed, replaced=(*self.replaced, rows), known_tally=tally)

    def noted_rows(self) -> pl.Series:
        """The rows whose cell says more than its value does: a word, or an estimate such as ~25."""
        rows = self.typed.unreadable.arg_true().cast(pl.Int64)
        for rescaling in self.typed.rescalings:
            if rescaling.kind == "estimate":
                rows = rows.append(rescaling.rows.cast(pl.Int64)).sort()
        for replaced in self.replaced:
            rows = rows.filter(~rows.is_in(replaced.implode()))
        return rows

    def _parse(self, after: pl.Series) -> pl.Series:
        if self.type.kind == "text":
            return after
        values, unreadable = parse_typed(after, self.type)
        if unreadable.any():
            raise BurnishError(
                'Column "{column}" cannot take "{value}", which is not {kind}. Correct it in the '
                "review or the recipe.",
                column=self.name,
                value=after.filter(unreadable)[0],
                kind=KIND_NAMES[self.type.kind],
            )
        return values


def with_changes(columns: Mapping[str, Column], found: pl.DataFrame) -> dict[str, Column]:
    """The columns with those of the changes that are applied."""
    parts = changes.by_column(found)
    return {name: column.edited(parts.get(name, changes.NONE)) for name, column in columns.items()}
