"""Read cells by a column's type, row by row."""

import polars as pl

from burnish.cells.lexicon import NO_WORDS, TRUTHS, YES_WORDS
from burnish.cells.text import (
    Distinct,
    as_text,
    is_marker,
    map_distinct,
    no_cells,
    stripped,
    without_nan,
)
from burnish.cells.units import is_empty_amount
from burnish.schema.column_type import ColumnType
from burnish.schema.date_type import fit_moments, iso_moments, read_dates, read_times
from burnish.schema.number_type import narrowed, plain_numbers, read_numbers, reads_by_casting
from burnish.schema.typed import Parsed, Typed

# A column known to hold truth values may be given them in any spelling of yes and no.
_ANSWERS = dict.fromkeys(YES_WORDS, True) | dict.fromkeys(NO_WORDS, False)
_FORMAT_1_ANSWERS = TRUTHS | {word: _ANSWERS[word] for word in ("1", "0", "yes", "no", "是", "否")}


def apply_type(cells: pl.Series, held: ColumnType) -> Typed:
    """Read text, or cells that are typed already, as `held`. No cell depends on another."""
    if (values := _without_parsing(cells, held)) is not None:
        return Typed.whole(values)
    text = as_text(cells)
    if held.code_width and cells.dtype.is_numeric():
        text = text.str.zfill(held.code_width)
    distinct = Distinct.if_repeating(text)
    keys = stripped(distinct.keys)
    if held.kind == "text" and keys.equals(distinct.keys):
        return Typed.whole(text)
    parsed = parse(keys, held)
    return Typed.spread(distinct, parsed, *losses(keys, parsed.values))


def parse(text: pl.Series, held: ColumnType) -> Parsed:
    """The values of stripped cells, null where `held` cannot read one."""
    match held.kind:
        case "text":
            return Parsed(text)
        case "number":
            return read_numbers(text, held)
        case "time":
            return read_times(text, held)
        case "date" | "datetime":
            return read_dates(text, held)
        case "boolean":
            answers = _FORMAT_1_ANSWERS if held.legacy else _ANSWERS
            return Parsed(map_distinct(text, lambda cell: answers.get(cell.lower()), pl.Boolean()))


def losses(text: pl.Series, values: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Masks of the stripped cells that gave no value: the missing markers, and the others."""
    none = no_cells(len(text))
    if values.null_count() == text.null_count():
        return none, none
    lost = values.is_null() & text.is_not_null()
    missing = none.scatter(lost.arg_true(), is_missing(text.filter(lost)))
    return missing, lost & ~missing


def is_missing(text: pl.Series) -> pl.Series:
    """Which stripped cells are markers, with or without a unit."""
    wordy = text.set(text.str.contains("[0-9]"), None)
    return is_marker(text) | map_distinct(wordy, is_empty_amount, pl.Boolean()).fill_null(False)


def type_of(cells: pl.Series) -> ColumnType:
    """The type that a column's dtype states."""
    dtype = cells.dtype
    if dtype.is_numeric():
        return ColumnType("number", whole=dtype.is_integer())
    if isinstance(dtype, pl.Datetime):
        return ColumnType("datetime", zone=dtype.time_zone)
    if dtype == pl.Date:
        return ColumnType("date")
    if dtype == pl.Time:
        return ColumnType("time")
    return ColumnType("boolean" if dtype == pl.Boolean else "text")


def _without_parsing(cells: pl.Series, held: ColumnType) -> pl.Series | None:
    """The values, if the cells are typed already or are bare numbers."""
    dtype = cells.dtype
    if held.kind == "number":
        if dtype == pl.String and reads_by_casting(held):
            values = plain_numbers(cells, whole=True) if held.whole else None
            return plain_numbers(cells, whole=False) if values is None else values
        if dtype.is_float():
            values = without_nan(cells)
            return narrowed(values) if held.whole else values
        if dtype.is_integer() and held.whole:
            return cells
        return cells.cast(pl.Float64) if dtype.is_numeric() or dtype == pl.Boolean else None
    if held.kind in ("date", "datetime"):
        moments = cells if dtype in (pl.Date, pl.Datetime) else iso_moments(cells)
        return None if moments is None else fit_moments(moments, held)
    return cells if held.kind != "text" and type_of(cells).kind == held.kind else None
