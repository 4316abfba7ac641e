"""A new file that was saved another way than the one a recipe learnt from.

The recipe's reading holds wherever a cell could be read two ways. It gives way only to the user's
option, or to cells that cannot be read its way at all, and a note then says so.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches

import polars as pl

from burnish.cells.dates import take_apart
from burnish.cells.measures import conversion
from burnish.cells.numbers import MARKS, Mark, other_mark
from burnish.cells.text import any_contains, as_text
from burnish.errors import BurnishError, require_known
from burnish.files.names import name_key
from burnish.files.raw import HABIT_ROWS, RawTable
from burnish.messages import Joined, Message, Option, Words
from burnish.schema.column_type import KIND_NAMES, ColumnType
from burnish.schema.date_type import from_serials
from burnish.schema.inference.column import learn_column
from burnish.schema.inference.evidence import ColumnText
from burnish.schema.inference.order import ORDERED, day_first
from burnish.schema.stated import stated_kinds

# For each decimal mark, digits that suggest the other: "2,5" and "1.234.567" for the dot.
RIVAL_DIGITS = {
    mark: re.compile(rf"\d[{other_mark(mark)}](\d\d?|\d{{4,}})(?![\d.,])|[{mark}]\d{{3}}[.,]\d")
    for mark in MARKS
}


def conform(
    types: Mapping[str, ColumnType], raw: RawTable, retype: bool = False
) -> tuple[dict[str, ColumnType], RawTable, list[Message]]:
    """The types by which to read `raw`, `raw` under the recipe's names, and notes on both.

    A kind that the user states for a column replaces the recipe's if `retype`, and is otherwise
    refused: a model can take only the kinds that it learnt from.
    """
    raw, notes = _renamed(types, raw)
    types, schema = {**types, **_restated(types, raw, retype)}, raw.cells.schema
    numbers = [name for name, held in types.items() if held.kind == "number"]
    written = [name for name in numbers if schema[name] == pl.String]
    if mark := _decimal_mark({name: types[name].decimal for name in written}, raw):
        types |= {name: replace(types[name], decimal=mark) for name in written}
        notes.append(
            Message('Read "{mark}" as the decimal mark, unlike in the earlier table.', mark=mark)
        )
    for name in (name for name in numbers if name in raw.units and name not in written):
        raw = _with_unit_spelt(raw, name, types[name])
    for name in [name for name, held in types.items() if held.kind in ("date", "datetime")]:
        cells = raw.cells[name]
        if types[name].spelling != "serial" and _are_serials(cells):
            raw = replace(raw, cells=raw.cells.with_columns(from_serials(cells)))
            notes.append(
                Message(
                    'Column "{column}": read numbers as a spreadsheet\'s counts of days.',
                    column=name,
                )
            )
        elif cells.dtype == pl.String and any_contains(cells, ORDERED):
            types[name] = _reordered(raw, name, types[name], notes)
    return types, raw, notes


def _renamed(types: Mapping[str, ColumnType], raw: RawTable) -> tuple[RawTable, list[Message]]:
    """A name may differ in case, width and spacing. Columns that are missing are refused."""
    present = dict.fromkeys(raw.cells.columns)
    spare, found, missing = [name for name in present if name not in types], {}, []
    for name in (name for name in types if name not in present):
        alike = [other for other in spare if name_key(other) == name_key(name)]
        if len(alike) == 1:
            spare.remove(alike[0])
            found[alike[0]] = name
        else:
            missing.append(name)
    if len(missing) == 1:
        require_known(missing[0], spare, Message("column"), raw.source, choices=False)
    if missing:
        raise BurnishError(
            "{source}: {count:,} columns are missing: {names}.",
            source=raw.source,
            count=len(missing),
            names=Joined(_with_nearest(name, spare) for name in missing),
        )
    if not found:
        return raw, []
    notes = [
        Message('Took column "{given}" for "{name}".', given=given, name=name)
        for given, name in found.items()
    ]
    stated = {found.get(name, name): kind for name, kind in raw.options.types.items()}
    return replace(raw.renamed(found), options=replace(raw.options, types=stated)), notes


def _with_nearest(name: str, spare: list[str]) -> Words:
    if nearest := get_close_matches(name, spare, n=1):
        return Message('"{name}" (did you mean "{nearest}"?)', name=name, nearest=nearest[0])
    return f'"{name}"'


def _restated(
    types: Mapping[str, ColumnType], raw: RawTable, retype: bool
) -> dict[str, ColumnType]:
    """New types for the recipe's columns of which the user states another kind."""
    changed = {}
    for name, kind in stated_kinds(raw).items():
        held = types.get(name)
        if held is None or held.kind == kind or (kind, held.unit) == ("duration", "s"):
            continue
        if (kind, held.kind) == ("date", "datetime"):  # a time of day is never cut off
            continue
        if not retype:
            raise BurnishError(
                'Column "{column}" was learnt as {kind}, so {option} cannot change it now. Leave '
                "the option out, or learn again with it.",
                column=name,
                kind=KIND_NAMES[held.kind],
                option=Option("types", {name: kind}),
            )
        changed[name] = learn_column(raw, name).type
    return changed


def _decimal_mark(marks: dict[str, Mark], raw: RawTable) -> Mark | None:
    """The mark that all of the file's numbers use, if it is not the one expected of some."""
    found = raw.options.decimal
    for name, mark in marks.items() if found is None else ():
        if RIVAL_DIGITS[mark].search(
            " ".join(filter(None, raw.cells[name].head(HABIT_ROWS).to_list()))
        ):
            habit = replace(raw, cells=raw.cells[list(marks)]).decimal_habit
            found = habit if habit != mark else None
            break
    return next((mark for mark in MARKS if mark == found and set(marks.values()) - {mark}), None)


def _with_unit_spelt(raw: RawTable, name: str, held: ColumnType) -> RawTable:
    """A sheet's numbers as text with their format's unit, where that is not the recipe's."""
    unit = raw.units[name]
    if held.legacy or not held.unit or conversion(unit, held.unit) == 1:
        return raw
    numbers = raw.cells[name]
    text = as_text(numbers * 100 if unit == "%" else numbers) + f" {unit}"
    return replace(raw, cells=raw.cells.with_columns(text), numbers={**raw.numbers, name: numbers})


def _reordered(raw: RawTable, name: str, held: ColumnType, notes: list[Message]) -> ColumnType:
    """The type with the order of day and month that the new cells, or the user, insist on."""
    if held.spelling == "year first":
        return held
    column, asked = ColumnText.of(raw, name), raw.options.day_first
    order, refusal = day_first(
        column, take_apart(column.text), held.day_first if asked is None else asked
    )
    if refusal:
        raise refusal
    if held.day_first is False and order:
        notes.append(
            Message('Column "{name}": read the day first, unlike in the earlier table.', name=name)
        )
    elif held.day_first and order is False:
        notes.append(
            Message(
                'Column "{name}": read the month first, unlike in the earlier table.', name=name
            )
        )
    return replace(held, day_first=order)


def _are_serials(cells: pl.Series) -> bool:
    if cells.dtype != pl.String and not cells.dtype.is_numeric():
        return False
    is_figure = cells.cast(pl.Float64, strict=False).count() == cells.count() > 0
    return is_figure and from_serials(cells).count() == cells.count()
