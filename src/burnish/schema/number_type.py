"""Read text as the numbers of a column whose type is known."""

import math
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from burnish.cells.clocks import DurationSpelling, read_duration
from burnish.cells.estimates import rewrite
from burnish.cells.measures import conversion, rate_conversion
from burnish.cells.numbers import Amounts, take_apart
from burnish.cells.text import EXACT_DIGITS, any_contains, map_distinct, without_nan
from burnish.cells.units import Affix, is_accounting_zero
from burnish.messages import Message
from burnish.schema.column_type import ColumnType
from burnish.schema.typed import Parsed, RescalingKind

_ESTIMATES = {
    "range": Message("a range, read as its middle"),
    "bound": Message("a limit, read as the number that it names"),
    "rough": Message("a rough figure, read as the number that it names"),
    "labelled": Message("an amount among words, read without them"),
    "numerals": Message("Chinese numerals, read as a number"),
}
_PERCENTAGE = Message("a percentage, read as a fraction: 50% is 0.5")
_ZERO = Message("the dash of an accounting format, read as 0")
_DURATION = Message("a length of time, read in seconds")


def plain_numbers(cells: pl.Series, whole: bool) -> pl.Series | None:
    """The column as numbers if every cell is a bare one, as programs write them."""
    values = cells.cast(pl.Int64 if whole else pl.Float64, strict=False)
    if values.null_count() > cells.null_count() or (not whole and math.isnan(values.sum())):
        return None
    return values


def reads_by_casting(held: ColumnType) -> bool:
    """Whether a bare number under this type is what a program would take it for."""
    return held.decimal == "." and held.unit != "%" and not held.bare


def narrowed(values: pl.Series) -> pl.Series:
    """Floats as integers if every one is whole."""
    whole = values.cast(pl.Int64, strict=False)
    exact = whole.null_count() == values.null_count() and (whole == values).all()
    return whole if exact else values


def read_numbers(text: pl.Series, held: ColumnType, amounts: Amounts | None = None) -> Parsed:
    """Stripped cells as numbers in the column's unit. `amounts` is `text` taken apart already."""
    if held.estimates:
        parsed = _read_estimates(text, held)
    elif held.spelling == "h:m" or held.spelling == "m:s":
        parsed = _read_durations(text, held, held.spelling)
    else:
        parsed = _read_amounts(text, held, amounts)
    if held.unit and not held.legacy and parsed.values.null_count() > text.null_count():
        parsed = _with_accounting_zeros(text, parsed, held.unit)
    return parsed._replace(values=narrowed(parsed.values)) if held.whole else parsed


def _with_accounting_zeros(text: pl.Series, parsed: Parsed, unit: str) -> Parsed:
    """A sheet holds 0 where it shows "$ -", and its CSV export must read alike."""
    unread = text.set(parsed.values.is_not_null(), None)
    is_zero = map_distinct(unread, lambda cell: is_accounting_zero(cell, unit), pl.Boolean())
    is_zero = is_zero.fill_null(False)
    return Parsed(parsed.values.set(is_zero, 0), (*parsed.masks, ("sign", is_zero, _ZERO)))


def _read_amounts(text: pl.Series, held: ColumnType, amounts: Amounts | None = None) -> Parsed:
    if amounts is None and reads_by_casting(held):
        cast = _cast(text)
        uncast = text.filter(cast.is_null()) if cast.count() else text
        if not any_contains(uncast, r"\d"):
            return Parsed(cast)
    amounts = amounts or take_apart(text)
    affixes = amounts.affixes("multipliers" if held.legacy else held.suffixes)
    values = amounts.values(held.decimal, [_factor(affix, held) for affix in affixes])
    if held.bare == "unread":
        is_bare = amounts.having([affix is not None and not affix.unit for affix in affixes])
        values = values.set(is_bare & (values != 0), None)
    elif held.unit == "%" and not held.bare:  # 0.34 is a fraction, but is 34 a percentage?
        values = values.set(_cast(text).abs() > 1, None)
    elif held.unit != "%" and values.has_nulls():  # inf, and digits too many to be split
        values = values.fill_null(_cast(text))
    changes = [list(_changes(affix, held)) if affix else [] for affix in affixes]
    distinct = {str(reason): (kind, reason) for each in changes for kind, reason in each}
    masks = tuple(
        (kind, amounts.having([(kind, reason) in each for each in changes]), reason)
        for kind, reason in distinct.values()
    )
    return Parsed(values, masks)


def _cast(text: pl.Series) -> pl.Series:
    return without_nan(text.cast(pl.Float64, strict=False))


def _ratio(affix: Affix, held: ColumnType) -> float | None:
    """How many of the column's unit make one of the cell's."""
    if not affix.unit:
        return 0.01 if held.bare == "percent" else 1.0
    ratio = conversion(affix.unit, held.unit)
    return rate_conversion(affix.unit, held.unit) if ratio is None and held.estimates else ratio


def _factor(affix: Affix | None, held: ColumnType) -> float | None:
    if affix is None:
        return None
    ratio = _ratio(affix, held)
    return ratio and ratio * affix.factor


def _changes(affix: Affix, held: ColumnType) -> Iterator[tuple[RescalingKind, Message]]:
    """The rescalings of cells with this affix."""
    size, ratio = abs(affix.factor), _ratio(affix, held)
    if affix.unit == "%" or (not affix.unit and held.bare == "percent"):
        yield "percent", _PERCENTAGE
    elif size != 1:
        reason = Message('"{suffix}" multiplies by {size:,.0f}', suffix=affix.suffix, size=size)
        yield "multiplier", reason
    elif affix.suffix and affix.factor < 0:
        yield "sign", Message('"{suffix}" marks a negative amount', suffix=affix.suffix)
    if affix.unit and ratio not in (None, 1):
        yield "unit", Message("converted from {old} to {new}", old=affix.unit, new=held.unit)


def _read_estimates(text: pl.Series, held: ColumnType) -> Parsed:
    estimates = rewrite(text)
    values, masks = _read_amounts(estimates.highs, held)
    if (is_range := estimates.forms.eq_missing("range")).any():
        lows = _read_amounts(estimates.lows, held).values
        middles = ((lows + values) / 2).round_sig_figs(EXACT_DIGITS).set(lows > values, None)
        values = middles.zip_with(is_range, values)
    for form, reason in _ESTIMATES.items():
        masks += (("estimate", estimates.forms.eq_missing(form), reason),)
    return Parsed(values, masks)


def _read_durations(text: pl.Series, held: ColumnType, spelling: DurationSpelling) -> Parsed:
    seconds = map_distinct(text, lambda cell: read_duration(cell, spelling), pl.Float64())
    is_duration = seconds.is_not_null()
    others = _read_amounts(text.set(is_duration, None), replace(held, spelling=""))
    masks = (("duration", is_duration, _DURATION), *others.masks)
    return Parsed(seconds.fill_null(others.values), masks)
