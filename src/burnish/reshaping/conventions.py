"""Columns from their parts in several files, each of which may write numbers and dates its own way.

Text that is written alike everywhere stays as it was typed. Otherwise each part is read by its own
file's conventions, and written again with a decimal point, or as ISO dates.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from burnish.cells.text import EXACT_DIGITS, PROBE, as_text, condensed
from burnish.errors import BurnishError
from burnish.files.raw import RawTable
from burnish.parallel.threads import thread_map
from burnish.schema.column_type import ColumnType
from burnish.schema.types import apply_type, learn_type

# Text whose meaning depends on a convention: 1,5 and 1.234; 03/04/2024.
_MARKED = r"\d,\d|\d\.\d{3}(?:\D|$)"
_ORDERED = r"(?:^|\D)\d{1,2}([/.-])\d{1,2}[/.-]\d{2}"
# Cells that show their convention. A number is the whole of its cell, but for a unit.
_DECIMAL = r"""(?x)^\D*(?:
    [\d{other}\ ]*\d{mark}(?:\d\d?|\d{{4,}})  # not three digits after the mark
    | (?:0|\d{{4,}}){mark}\d+                 # no thousands before it
    | \d+{other}\d{{3}}[.,][\d.,]*            # the other mark parts thousands
)\D*$"""
_SHOWS_COMMA = _DECIMAL.format(mark=",", other=r"\.")
_SHOWS_POINT = _DECIMAL.format(mark=r"\.", other=",")
_MAY_SHOW_COMMA = r",|\.[0-9]{3}\."  # far quicker to rule out
_OVER_12 = r"(?:1[3-9]|2\d|3[01])"
_SHOWS_DAY_FIRST = rf"(?:^|\D){_OVER_12}[/.-]\d{{1,2}}[/.-]\d{{2}}"
_SHOWS_MONTH_FIRST = rf"(?:^|\D)\d{{1,2}}[/.-]{_OVER_12}[/.-]\d{{2}}"
_DATED = ("date", "datetime")


class ColumnPart(NamedTuple):
    """A column of one table."""

    table: RawTable
    name: str

    @property
    def cells(self) -> pl.Series:
        return self.table.cells[self.name]

    @property
    def unit(self) -> str:
        """The unit that a sheet's number format shows, if any."""
        return self.table.units.get(self.name, "")

    @property
    def stored_numbers(self) -> pl.Series | None:
        """The cells that the file holds as numbers, and not as text; None if there are none."""
        cells = self.cells
        return cells if cells.dtype.is_numeric() else self.table.numbers.get(self.name)


class _Reading(NamedTuple):
    """A part's cells, and its type if they depend on a convention."""

    cells: pl.Series
    held: ColumnType | None = None
    stored_numbers: pl.Series | None = None


def in_one_convention(
    columns: Sequence[Sequence[ColumnPart]],
) -> tuple[list[list[pl.Series]], str | None]:
    """Each column's parts in one type and one convention, and the decimal mark if any is shown."""
    cells = [alike(parts) for parts in columns]
    if _are_saved_alike(columns, cells):
        return cells, None
    readings = thread_map(lambda column: _read(*column), zip(columns, cells, strict=True))
    marks = {
        held.decimal for parts in readings for _, held, _ in parts if held and held.kind == "number"
    }
    if len(marks) > 1:
        readings = [[_with_decimal_point(part) for part in parts] for parts in readings]
        marks = {"."}
    return [_in_one_order(parts) for parts in readings], marks.pop() if marks else None


def alike(parts: Sequence[ColumnPart]) -> list[pl.Series]:
    """The parts' cells in types that can be put together: as text, unless none needs to be."""
    has_one_unit = bool(shared_unit(parts))
    cells = [part.cells if has_one_unit else _with_unit(part) for part in parts]
    dtypes = {each.dtype for each in cells if each.count()}
    if not dtypes or not _have_common_type(dtypes):
        return [as_text(each) for each in cells]
    blank = pl.Series(dtype=next(iter(dtypes)))
    return [each if each.count() else blank.clear(len(each)) for each in cells]


def shared_unit(parts: Sequence[ColumnPart | None]) -> str:
    """The unit of every part's number format, if they have the same one."""
    units = {part.unit for part in parts if part and part.cells.count()}
    return units.pop() if len(units) == 1 else ""


def _with_unit(part: ColumnPart) -> pl.Series:
    """Numbers as the sheet shows them, so that they are converted to the other parts' unit."""
    if not (part.unit and part.cells.dtype.is_numeric()):
        return part.cells
    shown = (part.cells * 100).round_sig_figs(EXACT_DIGITS) if part.unit == "%" else part.cells
    return as_text(shown) + f" {part.unit}"


def concatenated(
    parts: Sequence[ColumnPart | None], pieces: Sequence[pl.Series], heights: Sequence[int]
) -> tuple[pl.Series, pl.Series | None]:
    """A column end to end, and its entry for `RawTable.numbers` if it needs one.

    `pieces` are the cells of the parts that are not None. The others are blank.
    """
    present = iter(pieces)
    cells = _end_to_end([next(present) if part else None for part in parts], heights)
    stored = [part.stored_numbers if part else None for part in parts]
    if cells.dtype != pl.String or all(numbers is None for numbers in stored):
        return cells, None
    return cells, _end_to_end(stored, heights)


def _end_to_end(pieces: Sequence[pl.Series | None], heights: Sequence[int]) -> pl.Series:
    some = next(piece for piece in pieces if piece is not None)
    frames = [
        (some.clear(height) if piece is None else piece).to_frame("cells")
        for piece, height in zip(pieces, heights, strict=True)
    ]
    return pl.concat(frames, how="vertical_relaxed").to_series()


def _are_saved_alike(
    columns: Sequence[Sequence[ColumnPart]], cells: Sequence[Sequence[pl.Series]]
) -> bool:
    """Whether no cell contradicts another, so that the whole table reads as each part would.

    This spares typing every part of every column, for the usual case of files from one export.
    """
    if len({part.table.separator for parts in columns for part in parts}) > 1:
        return False
    texts = [pl.concat(parts) for parts in cells if parts[0].dtype == pl.String]
    samples = [text.drop_nulls().gather_every(text.count() // PROBE + 1) for text in texts]
    # A column is typed as numbers or dates only if most of it is such, which a sample shows.
    figured = [
        (text, sample) for text, sample in zip(texts, samples, strict=True) if _has(sample, "[0-9]")
    ]
    findings = thread_map(lambda pair: _conventions_in(*pair), figured)
    if any(has_two_orders for _, has_two_orders in findings):
        return False
    shows_comma = any(shows_comma for shows_comma, _ in findings)
    return not shows_comma or not any(_has(condensed(text), _SHOWS_POINT) for text, _ in figured)


def _conventions_in(text: pl.Series, sample: pl.Series) -> tuple[bool, bool]:
    """Whether a column shows a decimal comma, and whether it writes dates in two ways."""
    has_two_orders = False
    if _has(sample, _ORDERED):
        text = condensed(text)
        dates = text.filter(text.str.contains(_ORDERED))
        has_two_marks = dates.str.extract(_ORDERED).n_unique() > 1
        has_both = _has(dates, _SHOWS_DAY_FIRST) and _has(dates, _SHOWS_MONTH_FIRST)
        has_two_orders = has_two_marks or has_both
    return _has(text, _MAY_SHOW_COMMA) and _has(condensed(text), _SHOWS_COMMA), has_two_orders


def _has(text: pl.Series, pattern: str) -> bool:
    return text.str.contains(pattern).any()


def _read(parts: Sequence[ColumnPart], text: Sequence[pl.Series]) -> list[_Reading]:
    if (
        text[0].dtype != pl.String
        or not pl.concat(text).str.contains(f"{_MARKED}|{_ORDERED}").any()
    ):
        return [_Reading(each) for each in text]
    at_stake = [
        index for index, each in enumerate(text) if each.str.contains(f"{_MARKED}|{_ORDERED}").any()
    ]
    types = dict(zip(at_stake, _learn_types([parts[index] for index in at_stake]), strict=True))
    return [
        _Reading(cells, types.get(index), part.stored_numbers)
        for index, (part, cells) in enumerate(zip(parts, text, strict=True))
    ]


def _have_common_type(dtypes: set[pl.DataType]) -> bool:
    if len(dtypes) == 1 or all(dtype.is_numeric() for dtype in dtypes):
        return True
    is_zoned = any(getattr(dtype, "time_zone", None) for dtype in dtypes)
    return not is_zoned and all(dtype in (pl.Date, pl.Datetime) for dtype in dtypes)


def _learn_types(parts: Sequence[ColumnPart]) -> list[ColumnType | None]:
    """Each part's type. One that reads two ways follows the files that were saved like it.

    If none is settled they are all left as typed, for a recipe or the whole table to settle.
    """
    settled: dict[int, ColumnType] = {}
    refusals: dict[int, BurnishError] = {}
    for index, part in enumerate(parts):
        try:
            settled[index] = _learn_type(part)
        except BurnishError as refusal:
            refusals[index] = refusal
    typed = {index: held for index, held in settled.items() if held.kind != "text"}
    if not typed:
        return [None] * len(parts)
    styles = [_style(part) for part in parts] if refusals else []
    for index, error in refusals.items():
        conventions = {
            (held.day_first, held.decimal)
            for other, held in typed.items()
            if styles[other] == styles[index]
        }
        if len(conventions) != 1:
            raise error
        day_first, decimal = conventions.pop()
        table, name = parts[index]
        options = replace(table.options, day_first=day_first, decimal=decimal)
        settled[index] = _learn_type(ColumnPart(replace(table, options=options), name))
    return [settled[index] for index in range(len(parts))]


def _learn_type(part: ColumnPart) -> ColumnType:
    """The type of a part's figures. Words that outnumber them here may be few in the whole."""
    table, name = part
    held = learn_type(table, name, lenient=True)
    if held.kind != "text" or part.cells.dtype != pl.String:
        return held
    words = ~part.cells.str.contains(r"\d").fill_null(True)
    if not words.any():
        return held
    figures = table.cells.with_columns(part.cells.set(words, None))
    return learn_type(replace(table, cells=figures), name, lenient=True)


def _style(part: ColumnPart) -> tuple[object, ...]:
    """What files from one export have in common: the separator, and the marks in their dates."""
    marks = as_text(part.cells).str.extract(_ORDERED).drop_nulls()
    return part.cells.dtype, part.table.separator, frozenset(marks.unique())


def _in_one_order(parts: Sequence[_Reading]) -> list[pl.Series]:
    """Dates as typed if every part has the day and month in one order, and otherwise as ISO."""
    orders = {held.day_first if held else None for cells, held, _ in parts if cells.count()}
    if len(orders) <= 1:
        return [part.cells for part in parts]
    return [
        as_text(apply_type(cells, held).values).fill_null(cells)
        if held and held.kind in _DATED
        else cells
        for cells, held, _ in parts
    ]


def _with_decimal_point(part: _Reading) -> _Reading:
    """Numbers with a decimal point. Their units, and any words among them, stay."""
    text, held, stored_numbers = part
    if held is None or held.kind != "number" or held.decimal != ",":
        return part
    for _ in range(2):  # matches may not overlap, so 1.234.567 takes two passes
        text = text.str.replace_all(r"(\d)\.(\d{3})(\D|$)", "${1}${2}${3}")
    text = text.str.replace_all(r",(\d)", ".${1}")
    if stored_numbers is not None:
        text = text.zip_with(stored_numbers.is_null(), part.cells)
    return part._replace(cells=text)
