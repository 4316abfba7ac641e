"""All the cells of a sheet or a text file, before the table is found among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import polars as pl

from burnish.cells.text import SPACES
from burnish.errors import BurnishError
from burnish.files.addresses import address, column_letters
from burnish.files.lines import Lines
from burnish.messages import Message

# The rectangle around a sheet's cells is held in memory, blanks and all. It may have the larger
# of this many cells, and this many for each one that is filled.
AREA_FLOOR, AREA_RATIO = 2_000_000, 50
FEW_ROWS = 8  # are fetched faster one by one than gathered


class Merge(NamedTuple):
    """A range of merged cells, both ends included."""

    top: int
    left: int
    bottom: int
    right: int

    def moved(self, down: int, across: int) -> "Merge":
        """The same range, so many rows down and columns to the right."""
        return Merge(self.top + down, self.left + across, self.bottom + down, self.right + across)

    def within(self, height: int, width: int) -> "Merge":
        """The part of it that lies in a grid of this size."""
        return self._replace(bottom=min(self.bottom, height - 1), right=min(self.right, width - 1))


@dataclass(frozen=True)
class Grid:
    """A rectangle of cells. Rows and columns count from 0 at its corner."""

    text: Sequence[pl.Series]  # a column each
    source: str
    corner: tuple[int, int] = (0, 0)  # its row and column in the file
    typed: Mapping[int, pl.Series] = field(default_factory=dict)  # cells that the source typed
    # What a number format puts around each number, such as "$#" or "# kg"; null for nothing.
    affixes: Mapping[int, pl.Series] = field(default_factory=dict)
    merges: Sequence[Merge] = ()
    totals: Sequence[Merge] = ()  # rows that the source itself declares to be totals
    separator: str | None = None  # of a text file
    lines: Lines | None = None  # of a text file that is here whole
    is_ours: bool = False  # burnish wrote it, and it has kept its shape
    notes: tuple[Message, ...] = ()
    warnings: tuple[Message, ...] = ()

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.text[0]) if self.text else 0

    def rows(self, numbers: Sequence[int]) -> list[list[str]]:
        """The stripped text of a few rows, with "" for a blank."""
        if not numbers:
            return []
        low, high = min(numbers), max(numbers) + 1
        if high - low <= 4 * len(numbers):  # a slice is much the cheaper, on a wide table
            spans = (column.slice(low, high - low).to_list() for column in self.text)
            columns = [[span[number - low] for number in numbers] for span in spans]
        elif len(numbers) <= FEW_ROWS:
            columns = [[column.item(number) for number in numbers] for column in self.text]
        else:
            index = pl.Series(numbers)
            columns = [column.gather(index).to_list() for column in self.text]
        return [[c.strip(SPACES) if c else "" for c in row] for row in zip(*columns, strict=True)]

    def filled_rows(self) -> pl.Series:
        """The rows that have something in them."""
        rows = pl.int_range(self.height, dtype=pl.UInt32, eager=True)
        if len(self.text) == 1 and self.separator:  # a quoted "" is a gap in a lone column
            return rows.filter(~is_blank(self.text[0]) | (self.text[0] == "").fill_null(False))
        blank = rows
        for column in self.text:
            blank = blank.filter(is_blank(column if blank is rows else column.gather(blank)))
            if len(blank) == 0:
                return rows
        return rows.filter(~rows.is_in(blank.implode()))

    def worded_rows(self, column: int) -> pl.Series:
        """The rows whose cell in a column of numbers or dates starts with a letter."""
        if column not in self._worded:  # letters sort after digits
            self._worded[column] = (self.text[column] >= "A").arg_true()
        return self._worded[column]

    @cached_property
    def _worded(self) -> dict[int, pl.Series]:
        return {}

    def cropped(self, rows: range, columns: range) -> "Grid":
        """The cells in these rows and columns of it, under the addresses that they have."""
        top, left = rows.start, columns.start

        def part(layer: Mapping[int, pl.Series]) -> dict[int, pl.Series]:
            return {at - left: layer[at].slice(top, len(rows)) for at in columns if at in layer}

        merges = [m.moved(-top, -left) for m in self.merges if m.top in rows and m.left in columns]
        return replace(
            self,
            text=[self.text[at].slice(top, len(rows)) for at in columns],
            corner=(self.corner[0] + top, self.corner[1] + left),
            typed=part(self.typed),
            affixes=part(self.affixes),
            merges=[merge.within(len(rows), len(columns)) for merge in merges],
            totals=[cells.moved(-top, -left) for cells in self.totals if cells.left in columns],
            lines=None,
            is_ours=False,
        )

    def row_number(self, row: int) -> int:
        """A row's number as a spreadsheet shows it."""
        return self.corner[0] + row + 1


class GridSet(Protocol):
    """A file of several grids: a workbook's sheets, or a web page's tables."""

    source: str
    names: list[str]  # the likeliest to be wanted comes first
    hidden: list[str]  # those of the names that a user who opens the file does not see

    def has_cells(self, name: str) -> bool:
        """Whether a sheet may hold anything, judged without loading it."""

    def grid(self, name: str) -> Grid:
        """A sheet's cells."""


def sheet_source(book: GridSet, name: str) -> str:
    """How messages name a sheet: by its file alone, if it is the only one."""
    if len(book.names) == 1:
        return book.source
    return str(Message('{file}, sheet "{sheet}"', file=book.source, sheet=name))


def is_blank(text: pl.Series) -> pl.Series:
    """Which cells are null or hold only spaces."""
    # Spaces sort below "!" or above "~". Most columns have no cell that starts there.
    if not ((text < "!") | (text > "~")).any():
        return text.is_null()
    return text.str.contains(f"^[{SPACES}]*$").fill_null(True)


def check_area(source: str, rows: range, columns: range, filled: int) -> None:
    """Refuse cells so far apart that the blanks between them would fill the memory."""
    if not fits_area(len(rows) * len(columns), filled):
        raise BurnishError(
            "{source}: its cells reach as far as {corner}, but almost all between are blank. "
            "Delete the stray cells in column {column} or row {row:,}, or copy the table to a new "
            "file.",
            source=source,
            corner=address(rows[-1], columns[-1]),
            column=column_letters(columns[-1]),
            row=rows[-1] + 1,
        )


def fits_area(area: int, filled: int) -> bool:
    """Whether a rectangle of this many cells is in proportion to what it holds."""
    return area <= max(AREA_FLOOR, AREA_RATIO * filled)
