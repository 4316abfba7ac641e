"""A table's columns, taken out of the grid with their merged cells and their units."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import polars as pl

from burnish.cells.text import EXACT_DIGITS, as_text
from burnish.cells.units import read_affix
from burnish.files.formats.values import join_values, numbers_among
from burnish.files.grid import Grid, Merge, is_blank
from burnish.files.layout.remarks import Remarks
from burnish.messages import Message

ROWS_A_SLICE = 1000
FAR = 3  # a name with no cells, this many columns past the table, is a jotting


@dataclass(frozen=True)
class BodyColumn:
    """A column's cells, with what `RawTable.numbers` and `RawTable.units` say of it."""

    cells: pl.Series
    numbers: pl.Series | None = None
    unit: str = ""


def take_columns(grid: Grid, rows: pl.Series, remarks: Remarks) -> list[BodyColumn]:
    """Each column's cells in `rows`, with a merged cell's value in all the cells it covers."""
    merges = [merge for merge in grid.merges if rows[0] <= merge.top <= rows[-1]]
    if merges:
        remarks.notes.append(
            Message.plural(
                "Gave the value of {count:,} merged cell to each cell covered.",
                "Gave the value of {count:,} merged cells to each cell covered.",
                count=len(merges),
            )
        )
    take = _taker(rows)
    layers = (dict(enumerate(grid.text)), grid.typed, grid.affixes)
    text, typed, affixes = (
        {at: take(column) for at, column in _spread(layer, merges).items()} for layer in layers
    )
    return [_column(text[at], typed.get(at), affixes.get(at), grid.is_ours) for at in text]


def merged_copies(grid: Grid, rows: pl.Series, names: list[str]) -> set[int]:
    """The columns that only widen one to their left: they have no name or cell of their own."""
    spans = {(merge.left, merge.right) for merge in grid.merges if rows[0] <= merge.top <= rows[-1]}
    covered = {
        at
        for left, right in spans
        for at in range(left + 1, right + 1)
        if names[at] in ("", names[left])
    }
    return {at for at in covered if _count_filled(grid.text[at].gather(rows)) == 0}


def table_positions(
    names: list[str], columns: list[BodyColumn], has_header: bool, remarks: Remarks
) -> list[int]:
    """The table's columns: not those with neither name nor cells, nor jottings off to one side."""
    last_named = max((at for at, name in enumerate(names) if name), default=len(names))
    positions: list[int] = []
    for at, column in enumerate(columns):
        is_apart = bool(positions) and positions[-1] < at - 1
        if names[at] and not is_apart:
            positions.append(at)
            continue
        count = _count_filled(column.cells)
        if names[at]:
            is_stray = count == 0 and at - positions[-1] > FAR
        else:
            is_sparse = 0 < count * 2 <= len(column.cells)
            is_stray = is_apart and has_header and at > last_named and is_sparse
        if is_stray:
            remarks.set_aside_beside([at], count or 1)
        elif count or names[at]:
            positions.append(at)
    return positions or [0]


def _count_filled(column: pl.Series) -> int:
    is_plain = column.dtype != pl.String or column.null_count() == len(column)
    return len(column) - (column.null_count() if is_plain else int(is_blank(column).sum()))


def _taker(rows: pl.Series) -> Callable[[pl.Series], pl.Series]:
    """A function that takes these rows. Slices share the grid's memory, and gathering does not."""
    if rows[-1] - rows[0] < len(rows):
        return lambda column: column.slice(rows[0], len(rows))
    breaks = (rows.diff() != 1).fill_null(True)
    starts, ends = rows.filter(breaks), rows.filter(breaks.shift(-1, fill_value=True))
    if len(starts) > 1 + len(rows) // ROWS_A_SLICE:
        return lambda column: column.gather(rows)
    runs = list(zip(starts, ends, strict=True))
    return lambda column: pl.concat([column[start : end + 1] for start, end in runs])


def _spread(columns: Mapping[int, pl.Series], merges: list[Merge]) -> dict[int, pl.Series]:
    """The columns with each merge's first cell copied over the others, where their types agree."""
    copies: dict[tuple[int, int], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for top, left, bottom, right in merges:
        for column in range(left, right + 1):
            origins, covered = copies[left, column]
            origins += [top] * (bottom - top + 1)
            covered += range(top, bottom + 1)
    spread = dict(columns)
    for (left, column), (origins, covered) in copies.items():
        if left in columns and column in columns and columns[left].dtype == columns[column].dtype:
            spread[column] = spread[column].clone().scatter(covered, columns[left].gather(origins))
    return spread


def _column(
    text: pl.Series, typed: pl.Series | None, affixes: pl.Series | None, is_ours: bool
) -> BodyColumn:
    """Numbers stay numbers if their formats show one unit, and otherwise read as shown."""
    cells = join_values(text, typed)
    numbers = numbers_among(cells, typed)
    if typed is not None and typed.dtype == pl.Duration and cells.dtype != pl.String:
        return BodyColumn(cells, unit="s")
    if affixes is None or typed is None or typed.dtype != pl.Float64:
        return BodyColumn(cells, numbers)
    affixes = affixes.set(typed.is_null(), None)
    meanings = {read_affix(pattern) for pattern in affixes.drop_nulls().unique()}
    affix = next(iter(meanings), None)
    has_other_figures = text.filter(typed.is_null()).str.contains(r"\d").any()
    if affix is None:
        return BodyColumn(cells, numbers)
    is_scaled = affix.factor != 1 and affix.unit != "%"
    if is_scaled and is_ours:
        return BodyColumn(cells, numbers)  # 12 that was written with the unit 万元 is still 12
    if len(meanings) > 1 or has_other_figures or is_scaled:
        return BodyColumn(_as_shown(typed, affixes).fill_null(text), typed)
    is_mostly_bare = affixes.count() * 2 <= typed.count()
    return BodyColumn(cells, numbers, "" if is_mostly_bare else affix.unit)


def _as_shown(numbers: pl.Series, affixes: pl.Series) -> pl.Series:
    """Each number with its affix, as in "-$5" and "12.5%", but with all its digits."""
    percentages = (numbers * 100).round_sig_figs(EXACT_DIGITS)
    shown = percentages.zip_with(affixes.str.contains("%").fill_null(False), numbers)
    sign = (shown < 0).replace_strict({True: "-", False: ""}, return_dtype=pl.String)
    sides = affixes.str.splitn("#", 2).struct.unnest()
    return sign + sides.to_series(0) + as_text(shown.abs()) + sides.to_series(1)
