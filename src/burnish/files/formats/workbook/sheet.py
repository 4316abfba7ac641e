"""A loaded sheet as a grid, with its cells as the user sees them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import chain, islice
from typing import Any

import polars as pl
from python_calamine import CalamineSheet

from burnish.files.addresses import address
from burnish.files.formats.values import split_values
from burnish.files.formats.workbook.number_format import (
    Meaning,
    affix_pattern,
    as_code,
    meaning_of,
)
from burnish.files.formats.workbook.survey import Survey
from burnish.files.grid import Grid, Merge
from burnish.messages import Message, Numbers

LONGEST_DURATION = 1000  # days; a larger number under a clock's format is a date as well
DAY = 86_400_000  # milliseconds, to which a sheet keeps time


def sheet_grid(sheet: CalamineSheet, survey: Survey, source: str) -> Grid:
    """The sheet's cells, corrected by what the survey found. An error cell is blank."""
    if sheet.start is None:
        return Grid([], source)
    top, left = sheet.start
    height, width = sheet.height, sheet.width
    # One flat list: a list for each row would keep the garbage collector busy.
    rows = islice(sheet.iter_rows(empty_as_none=True), top, None)
    cells: list[Any] = list(chain.from_iterable(rows))

    def inside(row: int, column: int) -> bool:
        return 0 <= row - top < height and 0 <= column - left < width

    blanks = dict.fromkeys([*survey.uncalculated, *survey.errors])
    for (row, column), value in chain(_meant(survey), survey.exact_text.items(), blanks.items()):
        if inside(row, column):
            cells[(row - top) * width + column - left] = value
    merges = survey.merges
    if merges is None:
        merges = [Merge(*start, *end) for start, end in sheet.merged_cell_ranges]
    columns = [split_values(cells[at::width]) for at in range(width)]
    return Grid(
        [text for text, _ in columns],
        source,
        corner=sheet.start,
        typed={at: values for at, (_, values) in enumerate(columns) if values is not None},
        affixes=_affixes(survey.formatted, sheet.start, height),
        merges=[
            m.moved(-top, -left).within(height, width)
            for m in merges
            if inside(m.top, m.left) and m.top <= m.bottom and m.left <= m.right
        ],
        totals=[cells.moved(-top, -left) for cells in survey.totals],
        warnings=tuple(_warnings(survey, range(top, top + height))),
    )


def _of_kind(formatted: pl.DataFrame, *meanings: Meaning) -> pl.DataFrame:
    codes = [code for code in formatted["code"].unique() if meaning_of(code) in meanings]
    return formatted.filter(pl.col("code").is_in(codes)) if codes else formatted.clear()


def _meant(survey: Survey) -> Iterator[tuple[tuple[int, int], Any]]:
    """The codes, dates and durations that the reader does not see in their numbers."""
    if survey.formatted.is_empty():
        return
    for row, column, code, value in _of_kind(survey.formatted, Meaning.CODE).iter_rows():
        if value >= 0 and value.is_integer():
            yield (row, column), as_code(int(value), code)
    for row, column, _, value in _of_kind(survey.formatted, Meaning.DATE).iter_rows():
        with suppress(OverflowError):  # a sheet shows ##### for such a number
            yield (row, column), _moment(value, survey.epoch)
    clocks = _of_kind(survey.formatted, Meaning.CLOCK, Meaning.MINUTES)
    for part in clocks.partition_by("column"):
        values = part["value"]
        overruns = ((values < 0) | (values >= 1)).any()
        is_duration = overruns or meaning_of(part["code"][0]) is Meaning.MINUTES
        if is_duration and (values.abs() < LONGEST_DURATION).all():
            for row, column, _, value in part.iter_rows():
                yield (row, column), timedelta(milliseconds=round(value * DAY))


def _moment(days: float, epoch: datetime) -> object:
    moment = epoch + timedelta(milliseconds=round(days * DAY))
    if 0 <= days < 1:
        return moment.time()
    return moment.date() if moment.time() == time() else moment


def _affixes(formatted: pl.DataFrame, corner: tuple[int, int], height: int) -> dict[int, pl.Series]:
    if formatted.is_empty():
        return {}
    amounts = _of_kind(formatted, Meaning.AMOUNT)
    amounts = amounts.filter(pl.col("row").is_between(corner[0], corner[0] + height - 1))
    codes = amounts["code"].unique().to_list()
    patterns = pl.Series([affix_pattern(code) for code in codes], dtype=pl.String)
    affixes = {}
    for part in amounts.partition_by("column"):
        places = pl.repeat(None, height, dtype=pl.UInt32, eager=True)
        places.scatter(part["row"] - corner[0], part["code"].cast(pl.Enum(codes)).to_physical())
        affixes[part["column"][0] - corner[1]] = patterns.gather(places)
    return affixes


def _warnings(survey: Survey, rows: range) -> Iterator[Message]:
    if survey.uncalculated:
        yield Message.plural(
            "Read {count:,} formula as blank, from {cell} on: the workbook was never calculated. "
            "Open it in a spreadsheet and save it to get the value.",
            "Read {count:,} formulas as blank, from {cell} on: the workbook was never calculated. "
            "Open it in a spreadsheet and save it to get their values.",
            count=len(survey.uncalculated),
            cell=address(*min(survey.uncalculated)),
        )
    if hidden := sorted(row + 1 for row in survey.hidden_rows if row in rows):
        yield Message.plural(
            "Row {rows} is hidden or filtered out in the sheet, and was read like the others.",
            "Rows {rows} are hidden or filtered out in the sheet, and were read like the others.",
            count=len(hidden),
            rows=Numbers(hidden),
        )
