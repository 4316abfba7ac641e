"""Which sheets of a workbook hold tables, and which only introduce them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

import polars as pl

from burnish.cells.kinds import NUMERIC, VALUES
from burnish.errors import BurnishError, require_known
from burnish.files.grid import Grid, GridSet
from burnish.files.layout.profile import body_profile
from burnish.files.layout.sample import first_rows
from burnish.files.layout.table import NoTableError, find_table
from burnish.files.layout.words import DASHBOARD, FRONT_MATTER, PIVOT_CORNER, PIVOT_VALUES
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.messages import Message, Names, Option

SHORT, LONG = 30, 200  # rows: of most cover pages, and of none
PROSE = 60  # characters; a longer cell is a sentence

# The evidence that a sheet is a cover, a list of contents or notes. It is one above 0.
PRIOR = -2.25
CALLED_SO = 2.0  # by its name or its heading
NAMES_SHEETS = 1.5
HAS_NO_VALUES = IS_ONE_COLUMN = IS_PROSE = 1.0
IS_LABELS = 2.0  # "Author:", "Date:"
IS_SHORT, IS_LONG, HAS_FIGURES = 0.5, -2.0, -2.0
SCATTERED = 0.25  # a table with less of its sheet's rows is one of many small ones


class _Sheet(NamedTuple):
    """A sheet's table, the evidence that it is only a cover, and how many rows it fills."""

    name: str
    table: RawTable
    cover: float
    n_rows: int

    @property
    def pivoted(self) -> set[str]:
        """The columns of another sheet that it sums up, if it is a pivot table."""
        names = self.table.cells.columns
        return {found[1].strip() for found in map(PIVOT_VALUES.search, names) if found}

    @property
    def is_scattered(self) -> bool:
        """Whether it is a dashboard, a form or a pivot table that does not name its data."""
        is_small_part = self.n_rows > SHORT and self.table.cells.height < SCATTERED * self.n_rows
        has_pivots = not self.pivoted and PIVOT_CORNER.fullmatch(self.table.cells.columns[0])
        return is_small_part or bool(has_pivots or DASHBOARD.search(self.name))

    def sums_up(self, other: "_Sheet") -> bool:
        """Whether another sheet looks like the data behind it."""
        if self.pivoted and self.pivoted.issubset(other.table.cells.columns):
            return True
        return self.is_scattered and other.cover <= 0 and other.table.cells.height > self.n_rows


def choose_sheet(book: GridSet, options: ReadOptions, expected: Sequence[str]) -> RawTable:
    """The table on the sheet asked for; or else the first, or that with most `expected` names."""
    if options.sheet is not None:
        require_known(str(options.sheet), book.names, Message("sheet"), book.source)
        table = find_table(book.grid(str(options.sheet)), options, expected)
        return replace(table, sheet=str(options.sheet))
    refusals: list[NoTableError] = []
    seen: list[_Sheet] = []
    later = _tables(book, options, expected, refusals)

    def merit(sheet: _Sheet) -> tuple[int, float]:
        return len(set(expected).intersection(sheet.table.cells.columns)), -max(sheet.cover, 0)

    for sheet in later:
        seen.append(sheet)
        if merit(sheet)[0] == len(set(expected)) and (expected or sheet.cover <= 0):
            break
    if not seen:
        raise _no_table(book, refusals)
    best = max(seen, key=merit)
    if not expected and (best.pivoted or best.is_scattered):
        behind = filter(best.sums_up, later)
        best = max(behind, key=lambda sheet: prod(sheet.table.cells.shape), default=best)
    chosen, table = best.name, best.table
    others = [name for name in book.names if name != chosen and book.has_cells(name)]
    if not others:
        return table
    note = Message(
        'Read the sheet "{sheet}". For another, pass {option}: {others}.',
        sheet=chosen,
        option=Option("sheet"),
        others=Names(others),
    )
    is_warning = any(name not in book.hidden for name in others)
    warnings = (note, *table.warnings) if is_warning else table.warnings
    return replace(table, notes=(note, *table.notes), warnings=warnings)


def every_table(
    book: GridSet, options: ReadOptions, expected: Sequence[str]
) -> dict[str, RawTable]:
    """The table on each visible sheet. Covers and notes are left out, unless there is no other."""
    found = list(_tables(book, options, expected, []))
    proper = [sheet for sheet in found if sheet.cover <= 0]
    return {sheet.name: sheet.table for sheet in proper or found}


def _tables(
    book: GridSet, options: ReadOptions, expected: Sequence[str], refusals: list[NoTableError]
) -> Iterator[_Sheet]:
    """The visible sheets that have a table."""
    for name in book.names:
        if name in book.hidden:
            continue
        grid = book.grid(name)
        try:
            table = replace(find_table(grid, options, expected), sheet=name)
        except NoTableError as refusal:
            refusals.append(refusal)
            continue
        is_alone = len(book.names) == 1 or grid.is_ours
        cover = 0 if is_alone else _weigh_cover(name, grid, table, book.names)
        yield _Sheet(name, table, cover, n_rows=0 if is_alone else len(grid.filled_rows()))


def _weigh_cover(name: str, grid: Grid, table: RawTable, sheets: list[str]) -> float:
    sample = first_rows(grid, grid.filled_rows())
    cells = {cell for row in sample for cell in row.cells if cell}
    headings = [row.first for row in sample[:SHORT] if len(row.filled) == 1]
    kinds = list(body_profile(sample[len(sample) // 2 :]).usual.values())
    height, first = table.cells.height, table.cells.to_series()
    is_text = first.dtype == pl.String
    has_figures = height >= 10 and 2 * sum(kind in NUMERIC for kind in kinds) >= len(kinds) > 1
    return (
        PRIOR
        + CALLED_SO * any(FRONT_MATTER.fullmatch(text.strip()) for text in [name, *headings[:5]])
        + NAMES_SHEETS * bool(cells.intersection(sheets) - {name})
        + HAS_NO_VALUES * (not any(kind in VALUES for kind in kinds))
        + IS_ONE_COLUMN * (table.cells.width == 1)
        + IS_PROSE * (4 * sum(len(text) > PROSE for text in headings) > min(len(sample), SHORT))
        + IS_LABELS * (is_text and first.str.contains(r"[:：]\s*$").all())
        + IS_SHORT * (height <= SHORT)
        + IS_LONG * (height > LONG)
        + HAS_FIGURES * has_figures
    )


def _no_table(book: GridSet, refusals: list[NoTableError]) -> BurnishError:
    fault = (
        refusals[0].message if refusals else Message("{source} has no data.", source=book.source)
    )
    if not book.hidden:
        return BurnishError(fault)
    return BurnishError(
        "{fault} Pass {option} for a hidden sheet: {hidden}.",
        fault=fault,
        option=Option("sheet"),
        hidden=Names(book.hidden),
    )
