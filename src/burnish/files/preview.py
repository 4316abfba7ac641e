"""A sheet's cells just as they were saved, beside the table that was found among them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, cast

import polars as pl

from burnish.errors import BurnishError
from burnish.files.addresses import column_letters
from burnish.files.grid import Grid, GridSet
from burnish.files.load import open_content, table_in
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable


@dataclass(frozen=True)
class Preview:
    """The result of `preview`.

    Attributes
    ----------
    cells : DataFrame
        Every cell as text, under the sheet's own letters. JSON and Parquet keep their names.
    first_row : int
        The number of the first row of `cells`, as a spreadsheet shows it.
    sheets : tuple of str
        A workbook's sheets, of which `sheet` is the one in `cells`.
    encoding : str or None
        A text file's encoding.
    """

    cells: pl.DataFrame = field(repr=False)
    first_row: int = 1
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    found: RawTable | None = field(default=None, repr=False)  # None if no table could be found
    is_sheet: bool = True  # False for a format that is a table and nothing else

    @property
    def header_rows(self) -> tuple[int, ...]:
        """The numbers of the rows that name the columns."""
        return tuple(self.found.header_rows) if self.found else ()

    @cached_property
    def columns(self) -> dict[str, str]:
        """The name in the table of each column of `cells` that it has."""
        names = self.found.cells.columns if self.found else []
        if not self.found or not self.is_sheet:
            return {name: name for name in names}
        positions = self.found.column_positions or range(len(names))
        return dict(zip(map(column_letters, positions), names, strict=True))

    @cached_property
    def set_aside(self) -> pl.Series:
        """The numbers of the rows that hold something, and are neither header nor data."""
        numbers = pl.int_range(self.first_row, self.first_row + self.cells.height, eager=True)
        if not self.found or not self.is_sheet:
            return numbers.clear()
        data = self.found.row_numbers
        if data is None:
            data = pl.int_range(2, 2 + self.found.cells.height, eager=True)
        is_used = numbers.is_in(data.cast(pl.Int64).implode()) | numbers.is_in(self.header_rows)
        others = numbers.filter(~is_used)
        has_text = pl.any_horizontal(pl.all().str.strip_chars().fill_null("") != "")
        return others.filter(self.cells[others - self.first_row].select(has_text).to_series())


class _KeptGrids:
    """A workbook whose sheets are parsed once, though they are both searched and shown."""

    def __init__(self, book: GridSet) -> None:
        self._book = book
        self.grid = cache(book.grid)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._book, name)


def preview_content(
    data: bytes, source: str, options: ReadOptions, expected: Sequence[str]
) -> Preview:
    """Open a file. It is shown even if no table can be found in it, so that a user can see why."""
    opened, text = open_content(data, source, options, expected)
    encoding = text.encoding if text else None
    if isinstance(opened, RawTable):
        return Preview(opened.cells, encoding=encoding, found=opened, is_sheet=False)
    if not isinstance(opened, Grid):
        opened = cast(GridSet, _KeptGrids(opened))
    try:
        found = table_in(opened, text, options, expected)
    except BurnishError:
        found = None
    if isinstance(opened, Grid):
        return Preview(_lettered(opened), opened.row_number(0), encoding=encoding, found=found)
    sheet = found.sheet if found and found.sheet else _likeliest(opened, options.sheet)
    grid = opened.grid(sheet)
    return Preview(_lettered(grid), grid.row_number(0), tuple(opened.names), sheet, encoding, found)


def _likeliest(book: GridSet, asked: str | None) -> str:
    return asked if asked in book.names else book.names[0]


def _lettered(grid: Grid) -> pl.DataFrame:
    columns = enumerate(grid.text, grid.corner[1])
    return pl.DataFrame([text.alias(column_letters(at)) for at, text in columns])
