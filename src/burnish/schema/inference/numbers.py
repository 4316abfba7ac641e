"""Readings of a column as numbers: their unit, and what a number with no unit is."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from burnish.cells.estimates import rewrite
from burnish.cells.measures import CURRENCIES, conversion
from burnish.cells.numbers import Amounts, take_apart
from burnish.cells.units import Affix, Suffixes
from burnish.messages import Message
from burnish.schema.column_type import ColumnType
from burnish.schema.inference.codes import are_codes, doubt_of_amounts, has_codes
from burnish.schema.inference.decimals import decimal_mark
from burnish.schema.inference.evidence import Clues, ColumnText, Reading, weigh
from burnish.schema.inference.headers import Topic, mentions, named_unit, names_multiplier
from burnish.schema.inference.suffixes import suffix_meaning
from burnish.schema.number_type import plain_numbers, read_numbers

NEAR = 2  # a value within this factor of a column's least or greatest fits in with it
GULF = 100  # no column has nothing between a value and so many times that value
FEWEST_BARE = 3  # numbers, to speak of where they end
_BARE = r"^[0-9][0-9.,]*$"


def number_readings(column: ColumnText) -> Iterator[Reading]:
    """The ways to read the column as amounts. There are none if its digits are codes."""
    amounts = take_apart(column.text)
    if not column.is_stated and _holds_codes(column, amounts):
        return
    meaning = suffix_meaning(column, amounts)
    doubt = meaning.doubt or doubt_of_amounts(column, amounts)
    yield from _readings(column, amounts, meaning.suffixes, doubt)
    if meaning.doubt and any(pattern == "#" for pattern in amounts.patterns.keys):
        # The doubtful cells may be a few strays among plain numbers.
        is_lettered = amounts.having([bool(a and a.suffix == "k") for a in amounts.affixes("")])
        if not is_lettered.any():
            yield from _readings(column, amounts, "", None)


def estimate_readings(column: ColumnText) -> Iterator[Reading]:
    """The same, where some cells are ranges, limits or rough figures."""
    estimates = rewrite(column.text)
    if estimates.forms.count() == 0:
        return
    n_labelled = column.distinct.count((estimates.forms == "labelled").fill_null(False))
    if n_labelled and column.distinct.count(column.text.str.contains(_BARE)) > n_labelled:
        return  # among bare prices, 已降1000元 ("reduced by") is a remark and no price
    for reading in number_readings(replace(column, text=estimates.highs)):
        held = replace(reading.type, estimates=True)
        yield replace(reading, type=held, parsed=read_numbers(column.text, held))


def _holds_codes(column: ColumnText, amounts: Amounts) -> bool:
    patterns = set(amounts.patterns.keys)
    if any(re.match(r"#\.[A-Za-z]", pattern) for pattern in patterns):  # the share 600075.SH
        return True
    if not patterns & {"#", "+#", "-#"}:
        return False
    figures = column.text.filter(amounts.digits.is_not_null())
    values = plain_numbers(figures, whole=True)
    values = plain_numbers(figures, whole=False) if values is None else values
    return has_codes(figures) if values is None else are_codes(figures.alias(column.name), values)


def _readings(
    column: ColumnText, amounts: Amounts, suffixes: Suffixes, doubt: Message | None
) -> Iterator[Reading]:
    affixes = amounts.affixes(suffixes)
    counts = _unit_counts(column, amounts, affixes)
    counts.pop("", None)
    unit = min(counts, key=lambda name: (-counts[name], name), default="")
    decimal, refusal = decimal_mark(column, amounts, unit)
    is_whole = unit != "%" and not amounts.digits.str.contains(decimal, literal=True).any()
    held = ColumnType("number", unit, decimal, is_whole, suffixes=suffixes)
    for each, own_doubt in _bare_meanings(column, amounts, held, counts):
        parsed = read_numbers(column.text, each, amounts)
        yield Reading(each, parsed, doubt or own_doubt, refusal=refusal)


def _unit_counts(column: ColumnText, amounts: Amounts, affixes: list[Affix | None]) -> Counter[str]:
    """How many cells have each unit. A unit with no rival is not counted."""
    units = [affix.unit if affix else None for affix in affixes]
    if len(found := {unit for unit in units if unit is not None}) < 2:
        return Counter(found)
    by_key = amounts.patterns.spread(pl.Series(units, dtype=pl.String))
    table = pl.DataFrame({"unit": by_key, "cells": column.distinct.counts}).drop_nulls()
    return Counter(dict(table.group_by("unit").sum().rows()))


def _bare_meanings(
    column: ColumnText, amounts: Amounts, held: ColumnType, counts: Counter[str]
) -> Iterator[tuple[ColumnType, Message | None]]:
    """Types for a column in which only some numbers may have a unit, each with any doubt of it."""
    affixes = amounts.affixes(held.suffixes)
    is_bare = amounts.having([bool(held.unit and affix and not affix.unit) for affix in affixes])
    if is_bare.any():  # nought is nought in any unit
        is_bare &= amounts.digits.str.contains("[1-9]").fill_null(False)
    if not is_bare.any():
        yield held, _doubt_of_scale(column, amounts, held)
        return
    has_unit = amounts.having([bool(affix and affix.unit) for affix in affixes])
    is_usual = counts.total() >= column.distinct.count(is_bare)
    if held.unit == "%":
        supported = _bare_among_percentages(column, amounts, held, is_bare, has_unit)
    else:
        has_code = amounts.patterns.keys.str.contains("[A-Za-z]{3}").any()
        supported = _bare_among_units(column, held, counts, is_usual, has_code)
    if supported:
        yield supported, _doubt_of_scale(column, amounts, supported)
        return
    # The fewer kind of cell may be strays. Failing that, the user must say.
    yield replace(held, bare="unread") if is_usual else replace(held, unit=""), None
    doubt = Message(
        "nothing shows that {bare} is in the same unit as {other}",
        bare=column.quote(is_bare),
        other=column.quote(has_unit),
    )
    yield replace(held, bare="percent") if held.unit == "%" else held, doubt


def _bare_among_units(
    column: ColumnText, held: ColumnType, counts: Counter[str], is_usual: bool, has_code: bool
) -> ColumnType | None:
    """The type under which a bare number is in the unit that the evidence points to."""
    sizes = {conversion(unit, held.unit) for unit in counts} - {None}
    is_one_size = len(sizes) == 1  # among grams and kilograms, 7 could be either
    # A sign is often left off, but a code on a few prices marks those in another currency.
    is_money = held.unit.partition("/")[0] in CURRENCIES.values() and not has_code
    rivals = {
        held.unit: Clues.PATTERN.given(is_usual and is_one_size) | Clues.CUSTOM.given(is_money)
    }
    if named := named_unit(column.name, held.unit):
        rivals[named] = Clues.HEADER
    unit = weigh(rivals)
    return replace(held, unit=unit) if unit else None


def _bare_among_percentages(
    column: ColumnText, amounts: Amounts, held: ColumnType, is_bare: pl.Series, has_unit: pl.Series
) -> ColumnType | None:
    """0.5 beside 34% may be a half, or half of one per cent."""
    sizes = amounts.sizes(held.decimal)
    bare, percentages = sizes.filter(is_bare), sizes.filter(has_unit).drop_nulls().sort()
    if percentages.is_empty():
        return None
    low, high = percentages[0] / NEAR, percentages[-1] * NEAR
    fit_as_fractions = (bare * 100).is_between(low, high).all() and (bare <= 1).all()
    fit_as_percentages = bare.is_between(low, high).all()
    is_named = mentions(column.name, Topic.PERCENT)
    rivals = {
        held: Clues.PATTERN.given(fit_as_fractions and not fit_as_percentages),
        replace(held, bare="percent"): Clues.HEADER.given(is_named and not fit_as_fractions),
    }
    return weigh(rivals)


def _doubt_of_scale(column: ColumnText, amounts: Amounts, held: ColumnType) -> Message | None:
    """In 35, 40, 38万 all three may be in 万, though only one says so."""
    factors = [abs(affix.factor) if affix else 0.0 for affix in amounts.affixes(held.suffixes)]
    if 1 not in factors or max(factors) <= 1:
        return None
    values = amounts.values(held.decimal, [*factors])
    is_scaled = amounts.having([factor > 1 for factor in factors])
    is_plain = amounts.having([factor == 1 for factor in factors]) & (values > 0).fill_null(False)
    plain, scaled = (values.filter(mask).drop_nulls().sort() for mask in (is_plain, is_scaled))
    if plain.is_empty() or scaled.is_empty():
        return None
    has_gulf = len(plain) >= FEWEST_BARE and scaled[0] > GULF * plain[-1]
    rivals = {
        "as written": Clues.CUSTOM,
        "left out": Clues.HEADER.given(names_multiplier(column.name))
        | Clues.PATTERN.given(has_gulf and len(scaled) < len(plain)),
    }
    if weigh(rivals) == "as written":
        return None
    return Message(
        "{bare} may have left out the multiplier of {other}",
        bare=column.quote(is_plain),
        other=column.quote(is_scaled),
    )
