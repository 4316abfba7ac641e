"""A column of numbers: its decimal mark and its unit, learnt from all its cells."""

from collections import Counter

import polars as pl

from burnish.cells.numbers import (
    CODE,
    TWO_WAYS,
    Amounts,
    marks_shown,
    other_mark,
    parse_numbers,
    take_apart,
)
from burnish.cells.text import EXACT_DIGITS, FEW
from burnish.cells.units import CURRENCIES, MEASURES, conversion, read_affix
from burnish.cleaning.column_type import ColumnType
from burnish.errors import BurnishError
from burnish.files.raw import RawTable

TOO_LONG = 10**EXACT_DIGITS
OUTVOTED = 20  # a decimal mark shown this many times as often as the other is the column's
DOT_CURRENCIES = ("$", "£", "¥", "₹", "元", "円", "₩")  # written where the decimal mark is a dot
_IP_ADDRESS = r"^(?:[12]?[0-9]{1,2}\.){3}[12]?[0-9]{1,2}$"


def plain_numbers(cells: pl.Series, whole: bool) -> pl.Series | None:
    """The column as numbers if every cell is a bare one, as programs write them."""
    values = cells.cast(pl.Int64 if whole else pl.Float64, strict=False)
    if values.null_count() > cells.null_count() or (not whole and values.is_nan().any()):
        return None
    return values


def has_codes(cells: pl.Series, values: pl.Series) -> bool:
    """Whether some of these bare numbers name a thing, as 007 does."""
    low, high = values.min(), values.max()
    if not (isinstance(low, int | float) and isinstance(high, int | float)):
        return False
    # Unless it is very long, a code starts with a sign or a zero, and so sorts before "1".
    suspects = cells if max(-low, high) >= TOO_LONG else cells.filter(cells < "1")
    return len(suspects) > 0 and bool(suspects.str.contains(CODE).any())


def plain_decimal(raw: RawTable, cells: pl.Series, decimal: str | None) -> str:
    """The decimal mark of a column of bare numbers. All may look like 1.234, and be thousands."""
    for part in (cells.head(FEW), cells):
        dotted = part.filter(part.str.contains(".", literal=True))
        if not dotted.str.contains(TWO_WAYS).all():
            return "."
    return decimal or (_by_habit(raw, cells.name, dotted[0], "") if len(dotted) else ".")


def learn_numbers(
    raw: RawTable, column: str, text: pl.Series, decimal: str | None
) -> tuple[ColumnType, pl.Series] | None:
    """The type that suits most of these stripped cells, and which of them it cannot read."""
    if text.str.contains(CODE).any() or text.str.contains(_IP_ADDRESS).all():
        return None
    amounts = take_apart(text)
    unit, misfits = _learn_unit(amounts)
    unread = amounts.values(".", unit).is_null() | misfits
    return ColumnType("number", unit, decimal or "."), unread


def settle_decimal(raw: RawTable, column: str, text: pl.Series, found: ColumnType) -> str:
    """The decimal mark of these stripped amounts, or a refusal if they read two ways."""
    amounts = take_apart(text)
    shown = {mark: text.filter(cells) for mark, cells in marks_shown(amounts).items()}
    mark = max(shown, key=lambda mark: len(shown[mark]))
    rivals = shown[other_mark(mark)]
    doubtful = text.filter(amounts.digits.str.contains(TWO_WAYS))
    if len(doubtful) == 0 or len(shown[mark]) > OUTVOTED * len(rivals):
        return mark
    if len(rivals) == 0:
        return _by_habit(raw, column, doubtful[0], found.unit)
    both = " and ".join(raw.quote(column, cells[0]) for cells in shown.values())
    raise _ambiguous(raw, column, doubtful[0], f"{both} disagree")


def read_numbers(text: pl.Series, held: ColumnType) -> pl.Series:
    """Stripped cells as floats in the column's unit; null where they are not such amounts."""
    values = parse_numbers(text, held.decimal, held.unit)
    bare = text.cast(pl.Float64, strict=False)
    if bare.null_count() == len(bare):
        return values
    if held.unit == "%":  # 0.34 is a fraction, but is 34 a percentage?
        return values.set(bare.abs() > 1, None)
    return values.fill_null(bare.fill_nan(None))  # inf


def narrowed(values: pl.Series) -> pl.Series:
    """Floats as integers if every one is whole."""
    whole = values.cast(pl.Int64, strict=False)
    exact = whole.null_count() == values.null_count() and (whole == values).all()
    return whole if exact else values


def _learn_unit(amounts: Amounts) -> tuple[str, pl.Series]:
    """The commonest unit, and the cells that cannot be trusted to be in it."""
    counts = dict(amounts.patterns.drop_nulls().value_counts(name="cells").rows())
    affixes = {pattern: affix for pattern in counts if (affix := read_affix(pattern))}
    units: Counter[str] = Counter()
    for pattern, affix in affixes.items():
        units[affix.unit] += counts[pattern]
    bare = units.pop("", 0)
    unit = min(units, key=lambda name: (-units[name], name), default="")
    if units[unit] < bare and unit not in (*MEASURES, *CURRENCIES.values(), "%"):
        unit = ""  # a word after the odd number is a remark, not the column's unit
    sizes = {conversion(name, unit) for name in units} - {None}
    unitless = amounts.patterns.is_in([p for p, affix in affixes.items() if not affix.unit])
    if unit == "%":
        misfits = unitless & (amounts.values(".", None).abs() > 1)
    elif len(sizes) > 1:  # grams or kilograms?
        misfits = unitless & (amounts.read(".") != 0)
    else:  # 2B is a class or a flat, unless other cells show that it is two billion
        codes = set(counts) <= {"#", "#B"} and amounts.digits.str.contains("^[0-9]+$").all()
        misfits = (amounts.patterns == "#B") & codes
    if bare > OUTVOTED * units.total() and misfits.any():
        return "", pl.Series([False]).new_from_index(0, len(misfits))
    return unit, misfits.fill_null(False)


def _by_habit(raw: RawTable, column: str, cell: str, unit: str) -> str:
    """The mark for a column that never shows it, from the other columns or the kind of file."""
    if raw.decimal_habit:
        return raw.decimal_habit
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    foreign = raw.separator == ";" or (raw.separator in ("\t", "|") and "," in cell)
    if unit in DOT_CURRENCIES or not (foreign or unit == "€"):
        return "."
    raise _ambiguous(raw, column, cell, "no other cell settles it")


def _ambiguous(raw: RawTable, column: str, cell: str, why: str) -> BurnishError:
    readings = sorted(parse_numbers(pl.Series([cell]), mark)[0] for mark in ".,")
    return BurnishError(
        f'{raw.source}, column "{column}": {raw.quote(column, cell)} is ambiguous. It could be '
        f'{readings[0]:.15g} or {readings[1]:.15g}, and {why}. Pass --decimal "." or --decimal ",".'
    )
