"""Learn each column's type from all its cells, and read cells by a type, row by row."""

from collections import Counter
from dataclasses import dataclass, replace

import polars as pl

from burnish.cells.dates import is_moment
from burnish.cells.numbers import affix_of
from burnish.cells.text import (
    FEW,
    MARKERS,
    SPACES,
    as_text,
    condensed,
    is_marker,
    map_distinct,
    spread,
    stripped,
)
from burnish.cells.units import is_empty_amount
from burnish.cleaning.column_type import WIDEST_CODE
from burnish.cleaning.column_type import ColumnType as ColumnType
from burnish.cleaning.date_type import fit_moments, learn_moments, read_moments, settle_order
from burnish.cleaning.number_type import (
    has_codes,
    learn_numbers,
    narrowed,
    plain_decimal,
    plain_numbers,
    read_numbers,
    settle_decimal,
)
from burnish.errors import counted, listed
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.threads import thread_map

TEXT = ColumnType("text")
TRUTHS = {"true": True, "false": False}
# A column known to hold truth values may be given them in these spellings too.
LOOSE_TRUTHS = TRUTHS | {"1": True, "0": False, "yes": True, "no": False, "是": True, "否": False}

# How many strays a leniently typed column may have. A stray with digits in it ("2100 - 2850",
# "R-15") holds something that typing would lose, so few of those are borne.
STRAY_WORDS, STRAY_FIGURES = 0.2, 0.005
LONE_FIGURE_AMONG = 20
THREADED_ROWS = 20_000  # shorter columns are typed faster than threads can trade the interpreter


@dataclass(frozen=True)
class Typed:
    """A column's values, and why cells that were not blank are null."""

    values: pl.Series
    missing: pl.Series  # a marker such as N/A
    unreadable: pl.Series


@dataclass(frozen=True)
class TypedTable:
    """A whole table read by the types learnt from it."""

    table: pl.DataFrame
    types: dict[str, ColumnType]
    notes: tuple[str, ...]

    @property
    def units(self) -> dict[str, str]:
        """The unit of each column that has one."""
        return {name: held.unit for name, held in self.types.items() if held.unit}


def learn_type(
    raw: RawTable, column: str, options: ReadOptions, lenient: bool = False
) -> ColumnType:
    """The type that reads every cell of a column, or if `lenient` all but a few strays."""
    return _learn(raw, column, options, lenient)[0]


def apply_type(cells: pl.Series, held: ColumnType) -> Typed:
    """Read text, or cells that are typed already, as `held`. No cell depends on another."""
    if (values := _without_parsing(cells, held)) is not None:
        return _all_read(values)
    text = as_text(cells)
    if held.code_width and cells.dtype.is_numeric():
        text = text.str.zfill(held.code_width)
    keys = condensed(text)
    typed = _parse(keys, held)
    if keys is text:
        return replace(typed, values=typed.values.alias(cells.name))
    if typed.values.dtype == pl.String and typed.values.equals(keys):
        return _all_read(text)
    none = _all_read(text).missing
    masks = (typed.missing, typed.unreadable)
    missing, unreadable = (spread(text, keys, mask) if mask.any() else none for mask in masks)
    return Typed(spread(text, keys, typed.values), missing, unreadable)


def read_typed(raw: RawTable, options: ReadOptions, lenient: bool = False) -> TypedTable:
    """Type every column. Strays, which only a `lenient` reading meets, become null."""

    def read(cells: pl.Series) -> tuple[pl.Series, ColumnType, list[str]]:
        if cells.name in raw.settled and not lenient:
            return cells, _type_of(cells), []
        held, values, doubt = _learn(raw, cells.name, options, lenient)
        if values is not None:
            return values, held, []
        typed = apply_type(cells, held)
        return typed.values, held, doubt + reading_notes(cells, held, typed)

    threads = None if raw.cells.height >= THREADED_ROWS else 1
    columns = thread_map(read, raw.cells.get_columns(), threads)
    return TypedTable(
        pl.DataFrame([values for values, _, _ in columns]),
        {values.name: held for values, held, _ in columns},
        (*raw.notes, *(note for _, _, notes in columns for note in notes)),
    )


def reading_notes(cells: pl.Series, held: ColumnType, typed: Typed) -> list[str]:
    """What reading a column did that changes no cell's meaning."""
    if cells.dtype != pl.String or typed.values is cells:
        return []
    notes = []
    if held.kind == "text" and (spaced := int(cells.ne_missing(typed.values).sum())):
        notes.append(f"took stray spaces off {counted(spaced, 'cell')}")
    if held.unit:
        read = counted(typed.values.count(), "cell")
        how = "percentages, so 50% is 0.5" if held.unit == "%" else f"amounts in {held.unit}"
        notes.append(f"read {read} as {how}")
    if held.decimal == ",":
        notes.append("read the comma as the decimal mark")
    if held.day_first is not None and cells.str.contains(r"^\s*\d\d?[-/.]\d").any():
        notes.append(f"read the {'day' if held.day_first else 'month'} first")
    if held.zone:
        notes.append(f"gave the times in {held.zone}")
    if missing := int(typed.missing.sum()):
        markers = stripped(cells.filter(typed.missing)).unique(maintain_order=True).to_list()
        notes.append(f"read {listed(markers)} as missing in {counted(missing, 'cell')}")
    return [f'Column "{cells.name}": {"; ".join(notes)}.'] if notes else []


def _learn(
    raw: RawTable, column: str, options: ReadOptions, lenient: bool
) -> tuple[ColumnType, pl.Series | None, list[str]]:
    """The type; the values, if learning it gave them; and why a likely type was declined."""
    cells = raw.cells[column]
    if cells.dtype != pl.String:
        return _type_of(cells), None, []
    head = cells.head(FEW)
    whole = plain_numbers(head, whole=True) is not None
    values = plain_numbers(cells, whole=True) if whole else None
    if values is None and (whole or plain_numbers(head, whole=False) is not None):
        values = plain_numbers(cells, whole=False)
    if values is not None and values.count():
        if has_codes(cells, values):
            return _codes(cells), None, []
        if values.dtype.is_integer():
            return ColumnType("number", "", options.get("decimal") or ".", True), values, []
        if plain_decimal(raw, cells, options.get("decimal")) == ".":
            return ColumnType("number"), values, []
    held, doubt = _learn_from_text(raw, column, options, lenient)
    return held, None, doubt


def _learn_from_text(
    raw: RawTable, column: str, options: ReadOptions, lenient: bool
) -> tuple[ColumnType, list[str]]:
    cells = raw.cells[column]
    likely = _glance(cells)
    if likely == "text":
        return TEXT, []
    text = stripped(condensed(cells)).drop_nulls()
    text = text.filter(~_is_missing(text))
    if likely == "number":
        # Which unit is the commonest depends on how often each cell occurs.
        text = stripped(cells).drop_nulls()
        text = text.filter(~_is_missing(text))
        found = learn_numbers(raw, column, text, options.get("decimal"))
    elif likely == "date":
        found = learn_moments(text)
    else:
        found = ColumnType("boolean"), ~text.str.to_lowercase().is_in(list(TRUTHS))
    if found is None:
        return _codes(cells), []
    held, unread = found
    strays, text = text.filter(unread), text.filter(~unread)
    if len(strays) == 0 or (lenient and _are_few(strays, text, cells)):
        held = _settle(raw, column, text, held, options)
        if held.day_first is not None:  # a date may be impossible in the column's order
            strays = strays.append(text.filter(read_moments(text, held).is_null()))
        if len(strays) == 0 or (lenient and _are_few(strays, text, cells)):
            return held, []
    reason = f"{raw.quote(column, strays[0])} is not a {held.kind} like the others"
    return TEXT, [f'Column "{column}" stays text: {reason}.'] if len(text) > len(strays) else []


def _settle(
    raw: RawTable, column: str, text: pl.Series, held: ColumnType, options: ReadOptions
) -> ColumnType:
    """Decide what could be read two ways. Only now is a refusal worth the user's while."""
    if held.kind in ("date", "datetime"):
        return replace(held, day_first=settle_order(raw, column, text, options.get("day_first")))
    if held.kind != "number":
        return held
    text = condensed(text)
    decimal = options.get("decimal") or settle_decimal(raw, column, text, held)
    whole = held.unit != "%" and not text.str.contains(rf"[{decimal}．]\d").any()
    return replace(held, decimal=decimal, whole=whole)


def _glance(cells: pl.Series) -> str:
    """What most of a spread of the cells look like, so that words are not parsed in full."""
    filled = cells.drop_nulls()
    votes = _votes(filled.gather_every(len(filled) // FEW + 1))
    if not votes:  # all blanks or markers so far
        distinct = filled.unique(maintain_order=True)
        votes = _votes(distinct.head(FEW))
    words = votes.pop("text", 0)
    return max(votes, key=votes.__getitem__) if votes.total() >= max(words, 1) else "text"


def _votes(sample: pl.Series) -> Counter[str]:
    votes: Counter[str] = Counter()
    for cell, count in Counter(cell.strip(SPACES) for cell in sample.to_list()).items():
        if not cell or cell.lower() in MARKERS:
            continue
        if cell.lower() in TRUTHS:
            votes["boolean"] += count
        elif not any(map(str.isdigit, cell)):
            votes["text"] += count
        else:
            votes["number" if affix_of(cell) else "date" if is_moment(cell) else "text"] += count
    return votes


def _are_few(strays: pl.Series, sound: pl.Series, cells: pl.Series) -> bool:
    """Whether the strays are slips in a typed column, not a sign that it holds text."""
    text = stripped(cells)
    strays = text.filter(text.is_in(strays.implode()))
    figures = int(strays.str.contains(r"\d").sum())
    filled = text.count() - int(is_marker(text).sum())
    if len(strays) > STRAY_WORDS * filled or strays.n_unique() >= sound.n_unique():
        return False
    if not figures:
        return True
    are_codes = sound.str.contains("^[0-9]{5,}$").all() and sound.str.len_bytes().n_unique() == 1
    return not are_codes and figures <= max(STRAY_FIGURES * filled, filled >= LONE_FIGURE_AMONG)


def _codes(cells: pl.Series) -> ColumnType:
    widths = cells.drop_nulls().str.len_bytes().unique()
    padded = len(widths) == 1 and widths[0] <= WIDEST_CODE and cells.str.starts_with("0").any()
    return ColumnType("text", code_width=widths[0]) if padded else TEXT


def _type_of(cells: pl.Series) -> ColumnType:
    dtype = cells.dtype
    if dtype.is_numeric():
        return ColumnType("number", whole=dtype.is_integer())
    if isinstance(dtype, pl.Datetime):
        return ColumnType("datetime", zone=dtype.time_zone)
    if dtype == pl.Date:
        return ColumnType("date")
    if dtype == pl.Time:
        return ColumnType("time")
    return ColumnType("boolean") if dtype == pl.Boolean else TEXT


def _without_parsing(cells: pl.Series, held: ColumnType) -> pl.Series | None:
    """The values, if the cells are typed already or are bare numbers."""
    dtype = cells.dtype
    if held.kind == "number":
        if dtype == pl.String and held.decimal == "." and held.unit != "%":
            values = plain_numbers(cells, whole=True) if held.whole else None
            return plain_numbers(cells, whole=False) if values is None else values
        if dtype.is_float():
            values = cells.fill_nan(None) if cells.is_nan().any() else cells
            return narrowed(values) if held.whole else values
        if dtype.is_integer() and held.whole:
            return cells
        return cells.cast(pl.Float64) if dtype.is_numeric() or dtype == pl.Boolean else None
    if held.kind in ("date", "datetime"):
        return fit_moments(cells, held) if dtype in (pl.Date, pl.Datetime) else None
    return cells if held.kind != "text" and _type_of(cells).kind == held.kind else None


def _parse(cells: pl.Series, held: ColumnType) -> Typed:
    text = stripped(cells)
    if held.kind == "text":
        return _all_read(text)
    if held.kind == "number":
        values = read_numbers(text, held)
        values = narrowed(values) if held.whole else values
    elif held.kind == "boolean":
        values = map_distinct(text, lambda cell: LOOSE_TRUTHS.get(cell.lower()), pl.Boolean())
    else:
        values = read_moments(text, held)
    if values.null_count() == text.null_count():
        return _all_read(values)
    lost = values.is_null() & text.is_not_null()
    missing = _is_missing(text.set(~lost, None))
    return Typed(values, missing, lost & ~missing)


def _is_missing(text: pl.Series) -> pl.Series:
    wordy = text.set(text.str.contains("[0-9]"), None)
    return is_marker(text) | map_distinct(wordy, is_empty_amount, pl.Boolean()).fill_null(False)


def _all_read(values: pl.Series) -> Typed:
    none = pl.Series([False]).new_from_index(0, len(values))
    return Typed(values, none, none)
