"""A table's cells as its source holds them, with their addresses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar

import polars as pl

from burnish.cells.numbers import MARKS, affix_of, marks_shown, take_apart
from burnish.cells.text import stripped
from burnish.errors import BurnishError
from burnish.files.addresses import column_letters
from burnish.files.options import ReadOptions
from burnish.messages import Message

# How much of a table is looked at to learn its habit of writing decimals.
HABIT_ROWS, HABIT_COLUMNS = 200, 100

Fact = TypeVar("Fact")


@dataclass(frozen=True)
class RawTable:
    """The body of a table under its final names. A column is text unless the source typed it."""

    cells: pl.DataFrame
    source: str  # how messages name it
    notes: tuple[Message, ...] = ()
    is_workbook: bool = False
    separator: str | None = None  # of a text file
    encoding: str | None = None  # likewise
    sheet: str | None = None  # of a workbook, or the name of a web page's table
    header_rows: tuple[int, ...] = ()  # the numbers, from 1, of the rows that hold the names
    # Where each row (from 1) and column (from 0) stands in the source. None: as in a plain CSV.
    row_numbers: pl.Series | None = None
    column_positions: Sequence[int] | None = None
    # From each of these row numbers on, the columns stand elsewhere: an export was pasted there.
    moved: Mapping[int, Mapping[str, int]] = field(default_factory=dict)
    settled: frozenset[str] = frozenset()  # columns that burnish typed before it wrote the file
    warnings: tuple[Message, ...] = ()  # those of the notes that tell of cells left out or in doubt
    # For a column of text in which the source stored some cells as numbers: those, with nulls
    # between. Their text has a decimal point, whatever mark the other cells use.
    numbers: Mapping[str, pl.Series] = field(default_factory=dict)
    # The unit that a sheet's number format shows on all of a column's numbers: "%", "$", "kg".
    units: Mapping[str, str] = field(default_factory=dict)
    options: ReadOptions = field(default_factory=ReadOptions)  # what the user said of it

    def __post_init__(self) -> None:
        for name in self.cells.columns:
            if name.startswith("^") and name.endswith("$"):
                raise BurnishError(
                    '{source}: polars takes the column name "{name}" for a pattern. Rename it so '
                    "that it does not both start with ^ and end with $.",
                    source=self.source,
                    name=name,
                )

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The table with new names for some columns, and all that is known of them under those."""

        def rekeyed(facts: Mapping[str, Fact]) -> dict[str, Fact]:
            return {names.get(name, name): fact for name, fact in facts.items()}

        return replace(
            self,
            cells=self.cells.rename(dict(names)),
            moved={row: rekeyed(positions) for row, positions in self.moved.items()},
            settled=frozenset(names.get(name, name) for name in self.settled),
            numbers=rekeyed(self.numbers),
            units=rekeyed(self.units),
        )

    def addresses(self, column: str, rows: Sequence[int] | pl.Series) -> pl.Series:
        """Where these rows of a column are in the user's file, such as C17."""
        index = self.cells.get_column_index(column)
        position = index if self.column_positions is None else self.column_positions[index]
        rows = pl.Series(rows).cast(pl.Int64)
        numbers = rows + 2 if self.row_numbers is None else self.row_numbers.gather(rows)
        letters: pl.Series | str = column_letters(position)
        if self.moved:
            positions = [position, *(moved.get(column, position) for moved in self.moved.values())]
            exports = pl.Series(list(self.moved)).search_sorted(numbers.cast(pl.Int64))
            letters = pl.Series(map(column_letters, positions)).gather(exports)
        return (letters + numbers.cast(pl.String)).alias("cell")

    def origins(self, rows: pl.Series) -> dict[str, pl.Series]:
        """The file and the sheet of these rows, if the table was stacked from several."""
        return {}

    def for_parsing(self, column: str) -> pl.Series:
        """A column's cells, with each stored number spelt so that it reads one way only.

        The text 1.234 may be a thousand, and 1.2340 may not. Parse numbers from this, and show or
        keep `cells`.
        """
        text = self.cells[column]
        if column not in self.numbers or text.dtype != pl.String:
            return text
        padded = text.str.replace(r"^([^0-9]*[1-9][0-9]{0,2}\.[0-9]{3})([^0-9]*)$", "${1}0${2}")
        return padded.zip_with(self.numbers[column].is_not_null(), text)

    def quote(self, column: str, cell: str) -> Message:
        """A stripped cell's text and the address where it first stands, for a message."""
        row = stripped(self.cells[column]).index_of(cell)
        if row is None:
            return Message('"{cell}"', cell=cell)
        return Message('"{cell}" in {address}', cell=cell, address=self.addresses(column, [row])[0])

    @cached_property
    def decimal_habit(self) -> str | None:
        """The decimal mark of the table's columns of numbers, if some show one and all agree."""
        shown = set()
        for column in self.cells.head(HABIT_ROWS).get_columns()[:HABIT_COLUMNS]:
            if column.dtype != pl.String:
                continue
            text = stripped(column.filter(column.str.contains(r"\d")))
            if all(map(affix_of, text)):
                marks = marks_shown(take_apart(text))
                shown |= {mark for mark in MARKS if marks[mark].any()}
        return shown.pop() if len(shown) == 1 else None


def counted_rows(table: pl.DataFrame) -> pl.Series:
    """Row numbers for a file with no header row."""
    return pl.int_range(1, table.height + 1, eager=True)
