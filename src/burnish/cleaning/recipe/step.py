"""A recipe's decisions for one column."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from burnish.cells.text import each_once
from burnish.cleaning.changes import Fix, Rule
from burnish.cleaning.column import Column
from burnish.cleaning.spelling.keys import (
    bare,
    case_may_matter,
    is_short_recasing,
    marks_may_matter,
)
from burnish.messages import Message
from burnish.schema.column_type import ColumnType


class Spelling(NamedTuple):
    """One value for another: in every row, or only where column `key` holds `key_value`."""

    before: str | None
    after: str | None
    rule: Rule
    key: str | None = None
    key_value: str | None = None


class Note(NamedTuple):
    """A column of text beside a typed one, for the cells that its type could not hold whole."""

    name: str
    words: tuple[str, ...] = ()  # those that were met more than once


class Amount(NamedTuple):
    """A column of numbers beside one of text that states amounts, such as 10k-15k."""

    name: str
    type: ColumnType


@dataclass(frozen=True)
class Step:
    """All that is done to one column."""

    type: ColumnType
    spellings: tuple[Spelling, ...] = ()
    values: tuple[str, ...] = ()  # of a column of categories; their variants are recognised too
    rejected: tuple[tuple[str, str | None], ...] = ()  # changes that are not to be proposed again
    fill: str | None = None
    one_hot: tuple[str, ...] = ()  # the values that get a column each
    note: Note | None = None
    amount: Amount | None = None

    @cached_property
    def companions(self) -> dict[str, ColumnType]:
        """The columns that are added beside this one, with their types."""
        types = {self.note.name: ColumnType("text")} if self.note else {}
        return types | {self.amount.name: self.amount.type} if self.amount else types

    @cached_property
    def keyed(self) -> dict[str, pl.DataFrame]:
        """The spellings that depend on another column, under its name."""
        schema = dict.fromkeys(Spelling._fields, pl.String)
        found = pl.DataFrame([s for s in self.spellings if s.key is not None], schema, orient="row")
        return {part["key"][0]: part for part in found.partition_by("key")}

    def fixes(self, column: Column) -> list[Fix]:
        """The changes that hold in every row."""
        if not (self._everywhere or self.values):
            return []
        text = column.text
        if not self.values:
            text = text.filter(text.is_in(self._befores))
        found = (self._everywhere.get(value) or self._variant(value) for value in _distinct(text))
        return [fix for fix in found if fix]

    def unseen(self, column: Column) -> list[str]:
        """The categories that the recipe has not met."""
        if not self.values:
            return []
        return [value for value in _distinct(column.text) if value not in self._values]

    def unreadable(self, column: Column) -> pl.Series:
        """Which cells the type cannot read, apart from words that the recipe knows."""
        unreadable = column.typed.unreadable
        if self.note and self.note.words and unreadable.any():
            return unreadable & ~column.text.is_in(self.note.words).fill_null(False)
        return unreadable

    @cached_property
    def _everywhere(self) -> dict[str, Fix]:
        reason = Message("as in the recipe")
        return {
            spelling.before: Fix(spelling.before, spelling.after, spelling.rule, reason, True)
            for spelling in self.spellings
            if spelling.key is None and spelling.before is not None
        }

    @cached_property
    def _befores(self) -> pl.Series:
        return pl.Series(list(self._everywhere), dtype=pl.String).implode()

    @cached_property
    def _values(self) -> frozenset[str]:
        return frozenset(self.values)

    @cached_property
    def _by_letters(self) -> dict[str, str | None]:
        """Each category under its bare letters, unless two share them."""
        found: dict[str, str | None] = {}
        for value in self.values:
            key = bare(value)
            found[key] = None if key in found else value
        return found

    def _variant(self, text: str) -> Fix | None:
        usual = None if text in self._values else self._by_letters.get(bare(text))
        if usual is None or case_may_matter(text, usual) or is_short_recasing(text, usual):
            return None
        if marks_may_matter(text, usual):
            return None
        return Fix(text, usual, Rule.VARIANT, Message("a variant of a value in the recipe"), True)


def _distinct(text: pl.Series) -> list[str]:
    return [value for value in each_once(text).to_list() if value is not None]
