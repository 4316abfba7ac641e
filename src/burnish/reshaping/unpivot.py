"""A cross-tab, with a column for each period, as a row for each period."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from burnish.cells.lexicon import TOTAL
from burnish.cells.periods import Period, Span, read_period
from burnish.errors import BurnishError
from burnish.files.names import unused_name
from burnish.files.raw import RawTable
from burnish.messages import Message, Names, Option
from burnish.reshaping.conventions import ColumnPart, alike, concatenated, shared_unit
from burnish.reshaping.derived import Block, DerivedTable
from burnish.schema.types import read_typed

PERIOD, VALUE = "period", "value"
LEAST_HINTED = 3  # two years side by side are more often a comparison than a series
MOST_CELLS = 500_000_000  # of the result, which repeats the other columns for each period
SUMMED_ROWS, SUM_TOLERANCE = 200, 1e-3  # rounded figures add up to within this
# What may follow a period in its name: 2020*, 2020 \\11, 2020 (p), 2020 [YR2020], 2020p, 2020.00.
_FOOTNOTE = re.compile(r"(?<=\d{4})(?:\.0+|[per]|\s*(?:[*†‡¹²³]+|\\\w+|\(\w\)|\[\w+\]))$")
_SPANS: tuple[Span, ...] = ("day", "month", "quarter", "half", "year")
_BREAK = re.compile(r"[\s_:()（）\[\]]+|(?<=[年月度])(?=[^\d\s])|(?<=[^\W\d_a-zA-Z])(?=\d)")


class _Heading(NamedTuple):
    """A column's name as a period, and what is measured in it: "Sales" in "Sales Jan 2024"."""

    column: str
    measure: str
    label: str
    period: Period

    @property
    def key(self) -> date | str:
        """What tells its period from the others."""
        return self.period.start or self.label.casefold()


def has_periods(raw: RawTable) -> bool:
    """Whether any of the table's columns is a period."""
    return bool(_headings(raw))


def cross_tab_hint(raw: RawTable) -> tuple[Message, ...]:
    """A suggestion to unpivot, if most of the table's columns are periods."""
    headings = _finest(_headings(raw))
    if len({heading.key for heading in headings}) < LEAST_HINTED:
        return ()
    if 2 * len(headings) < raw.cells.width:
        return ()
    hint = Message(
        "The columns {names} are periods. To have a row for each period, use {unpivot}.",
        names=Names((heading.column for heading in headings), most=3),
        unpivot=Option("unpivot", True),
    )
    return (hint,)


def unpivoted(raw: RawTable) -> RawTable:
    """Each row once for every period, with `period` and `value` after its other columns.

    Columns of totals are left out, and so are longer periods beside shorter ones. Where the names
    hold several measures, each has a column in place of `value`.
    """
    every = _headings(raw)
    headings = _finest(every)
    by_period: dict[date | str, dict[str, _Heading]] = defaultdict(dict)
    for heading in headings:
        if by_period[heading.key].setdefault(heading.measure, heading) is not heading:
            raise BurnishError(
                '{source}: "{first}" and "{second}" are the same period. Rename one with {rename}.',
                source=raw.source,
                first=by_period[heading.key][heading.measure].column,
                second=heading.column,
                rename=Option("rename"),
            )
    if not by_period:
        raise BurnishError(
            "{source} has no columns that are periods, such as 2024, Jan 2024 or 2024年1月, so "
            "there is nothing to unpivot. Its columns are {names}.",
            source=raw.source,
            names=Names(raw.cells.columns),
        )
    spread = {heading.column for heading in headings}
    longer = {heading.column for heading in every} - spread
    others = [name for name in raw.cells.columns if name not in spread]
    sums = longer | _sums_of(raw, spread)
    totals = [name for name in others if name in sums or _is_total(raw.cells[name])]
    kept = [name for name in others if name not in totals]
    table = _as_rows(raw, kept, list(by_period.values()))
    done = Message.plural(
        "Unpivoted {count:,} period.", "Unpivoted {count:,} periods.", count=len(by_period)
    )
    left_out = Message.plural(
        "Left out the column {names}, as a total over periods.",
        "Left out the columns {names}, as totals over periods.",
        count=len(totals),
        names=Names(totals),
    )
    lost = (left_out,) if totals else ()
    return replace(table, notes=(*raw.notes, done, *lost), warnings=(*raw.warnings, *lost))


def _as_rows(
    raw: RawTable, kept: Sequence[str], periods: Sequence[dict[str, _Heading]]
) -> DerivedTable:
    n_rows, n_periods = raw.cells.height, len(periods)
    measures = list(dict.fromkeys(measure for period in periods for measure in period))
    if n_rows * n_periods * (len(kept) + len(measures) + 1) > MOST_CELLS:
        raise BurnishError(
            "{source} would have over {most:,} cells once unpivoted. Split it first.",
            source=raw.source,
            most=MOST_CELLS,
        )
    rows = pl.Series(np.repeat(np.arange(n_rows, dtype=np.uint32), n_periods))
    blocks = pl.Series(np.tile(np.arange(n_periods, dtype=np.uint32), n_rows))
    columns = [raw.cells[name].gather(rows) for name in kept]
    numbers = {name: raw.numbers[name].gather(rows) for name in kept if name in raw.numbers}
    units = {name: raw.units[name] for name in kept if name in raw.units}
    first_headings = [next(iter(period.values())) for period in periods]
    period_name = unused_name(PERIOD, kept)
    columns.append(_period_values(first_headings).gather(blocks).alias(period_name))

    by_row = blocks.cast(pl.Int64) * n_rows + rows  # the periods' columns are put end to end
    for measure in measures:
        name = measure if len(measures) > 1 and measure else VALUE
        name = unused_name(name, [column.name for column in columns])
        parts = [
            ColumnPart(raw, each[measure].column) if measure in each else None for each in periods
        ]
        present = alike([part for part in parts if part])
        cells, stored = concatenated(parts, present, [n_rows] * n_periods)
        columns.append(cells.gather(by_row).alias(name))
        if unit := shared_unit(parts):
            units[name] = unit
        if stored is not None:
            numbers[name] = stored.gather(by_row)

    def block(period: dict[str, _Heading], first: _Heading) -> Block:
        values = [period[measure].column if measure in period else None for measure in measures]
        return Block(raw, [*kept, first.column, *values], {})

    return DerivedTable(
        pl.DataFrame(columns),
        raw.source,
        is_workbook=raw.is_workbook,
        separator=raw.separator,
        settled=raw.settled.intersection(kept) | {period_name},
        numbers=numbers,
        units=units,
        options=raw.options,
        blocks=list(map(block, periods, first_headings)),
        block_of_row=blocks,
        row_in_block=rows,
    )


def _headings(raw: RawTable) -> list[_Heading]:
    """The names that are periods, alone or beside a measure that has other periods too."""
    names = raw.cells.columns
    found = _read_names(names, raw.options.day_first)
    if any(heading.period.span == "day" and not heading.period.start for heading in found):
        # 3/4/20 reads two ways, but columns run in order of time.
        readings = (_read_names(names, day_first) for day_first in (True, False))
        in_order = list(filter(_runs_forward, readings))
        found = in_order[0] if len(in_order) == 1 else found
    n_periods = Counter(heading.measure for heading in found)
    return [heading for heading in found if n_periods[heading.measure] > 1 or not heading.measure]


def _read_names(names: Sequence[str], day_first: bool | None) -> list[_Heading]:
    return [heading for name in names if (heading := _heading(name, day_first))]


def _runs_forward(headings: Sequence[_Heading]) -> bool:
    starts = [heading.period.start for heading in headings if heading.period.span == "day"]
    days = list(filter(None, starts))
    return len(days) == len(starts) and days == sorted(days)


def _heading(name: str, day_first: bool | None) -> _Heading | None:
    bare = _FOOTNOTE.sub("", name)
    if period := read_period(bare, day_first):
        return _Heading(name, "", bare, period)
    splits = [(name[: cut.start()], name[cut.end() :]) for cut in _BREAK.finditer(name)]
    # The longest period wins: "Sales Jan 2024" is not "Sales Jan" in 2024.
    readings = [*splits, *((after, before) for before, after in splits)]
    for measure, label in sorted(readings, key=lambda reading: -len(reading[1])):
        if period := read_period(label := label.strip(" )]）"), day_first):
            return _Heading(name, measure.strip(" )]）"), label, period)
    return None


def _finest(headings: Sequence[_Heading]) -> list[_Heading]:
    """The headings of the commonest span. Years beside months, or "Total 2024", add them up."""
    counts = Counter(heading.period.span for heading in headings)
    span = max(_SPANS, key=lambda span: counts[span])
    measures = {heading.measure for heading in headings if heading.period.span == span}
    return [
        heading
        for heading in headings
        if heading.period.span == span
        and not (len(measures) > 1 and re.fullmatch(TOTAL, heading.measure, re.IGNORECASE))
    ]


def _is_total(cells: pl.Series) -> bool:
    """Whether a column of figures is named as a sum, such as "Total" or "Total 2024"."""
    words = [word for word in _BREAK.split(cells.name) if word and not word.isdigit()]
    if not re.fullmatch(rf"{TOTAL}|ytd|(?:year|annual) total|全年(?:合计)?", " ".join(words), re.I):
        return False
    return cells.dtype != pl.String or bool(cells.str.contains(r"\d").any())


def _sums_of(raw: RawTable, periods: Collection[str]) -> set[str]:
    """The other columns that add up those of `periods` in the first rows, whatever their names."""
    try:
        head = read_typed(replace(raw, cells=raw.cells.head(SUMMED_ROWS), numbers={}), lenient=True)
    except BurnishError:  # a column reads two ways, which all its rows may yet settle
        return set()
    numbers = {
        cells.name: cells.cast(pl.Float64) for cells in head.table if cells.dtype.is_numeric()
    }
    parts = [numbers.pop(name) for name in periods if name in numbers]
    if len(parts) < 2:
        return set()
    sums = pl.DataFrame(parts).sum_horizontal()
    return {
        name
        for name, cells in numbers.items()
        if ((cells - sums).abs() <= SUM_TOLERANCE * sums.abs()).all()
        and cells.drop_nulls().n_unique() > 1  # one figure may agree by chance
    }


def _period_values(headings: Sequence[_Heading]) -> pl.Series:
    """Years as numbers, other periods as their first days, and those with no year as typed."""
    starts = [heading.period.start for heading in headings]
    if None in starts:
        return pl.Series([heading.label for heading in headings])
    days = pl.Series(starts)
    return days.dt.year().cast(pl.Int64) if headings[0].period.span == "year" else days
