"""Learn one column's type from its cells, its header and its table."""

from dataclasses import dataclass, replace

import polars as pl

from burnish.cells.text import FEW, as_text
from burnish.errors import BurnishError
from burnish.files.raw import RawTable
from burnish.messages import Message, Option
from burnish.schema.apply_type import apply_type, type_of
from burnish.schema.column_type import KIND_NAMES, TEXT, ColumnType
from burnish.schema.date_type import iso_moments
from burnish.schema.inference.codes import are_codes, code_type
from burnish.schema.inference.decimals import shows_the_dot
from burnish.schema.inference.evidence import ColumnText
from burnish.schema.inference.families import BY_KIND, Family, likely_families
from burnish.schema.inference.figures import compact_dates, serial_type
from burnish.schema.inference.headers import Topic, mentions
from burnish.schema.inference.numbers import estimate_readings, number_readings
from burnish.schema.inference.verdict import ReadingFit, ranked_fits
from burnish.schema.number_type import plain_numbers
from burnish.schema.stated import stated_kinds
from burnish.schema.typed import Typed


@dataclass(frozen=True)
class Suggestion:
    """A reading that was declined for want of evidence. The user may still take it."""

    type: ColumnType
    reason: Message
    likely: bool = False  # a careful person would usually take it


@dataclass(frozen=True)
class Learnt:
    """A column's type, and its cells as read by it."""

    type: ColumnType
    typed: Typed
    suggestion: Suggestion | None = None
    # For text that is mostly ranges or the like, the type that gives a number to set beside it.
    companion: ColumnType | None = None
    notes: tuple[Message, ...] = ()  # why the column stays text
    refusal: BurnishError | None = None  # for a caller who needs its one value, which is ambiguous


def learn_column(
    raw: RawTable, column: str, lenient: bool = False, estimates: bool = False
) -> Learnt:
    """The type that reads every cell of a column, or if `lenient` all but a few strays.

    With `estimates`, cells such as "<1" and "10k-15k" may be read as numbers, and the caller must
    keep their text. A kind that the user named in `types` is followed. A column that reads two
    ways raises `BurnishError`, unless every row has the same value: that stays text.
    """
    cells = raw.cells[column]
    if kind := stated_kinds(raw).get(column):
        return _as_stated(raw, column, kind)
    is_number = cells.dtype.is_numeric() and column not in raw.units
    may_be_dates = (is_number or cells.dtype == pl.String) and column not in raw.settled
    if may_be_dates and (held := serial_type(cells)):
        return _as_type(cells, held)
    dates = compact_dates(raw, cells, lenient) if may_be_dates else None
    if dates and not dates.reading.doubt:
        return Learnt(dates.reading.type, dates.typed())
    if cells.dtype != pl.String:
        learnt = _as_type(cells, _stored_type(raw, cells))
    else:
        learnt = _as_programs_write(raw, cells) or _as_people_write(raw, cells, lenient, estimates)
    if dates and dates.reading.doubt:
        return replace(learnt, suggestion=Suggestion(dates.reading.type, dates.reading.doubt))
    return learnt


def learn_amounts(raw: RawTable, column: str) -> ColumnType | None:
    """The best reading of a column as numbers, whatever share of it is words or ranges.

    None if no cell gives a number beyond doubt.
    """
    if raw.cells[column].dtype.is_numeric():
        return _stored_type(raw, raw.cells[column])
    for fit in ranked_fits(ColumnText.of(raw, column), (number_readings, estimate_readings)):
        if fit.read_count and not fit.reading.doubt:
            if fit.reading.refusal:
                raise fit.reading.refusal
            return fit.reading.type
    return None


def _stored_type(raw: RawTable, cells: pl.Series) -> ColumnType:
    """The type of cells that their source typed, with the unit of a sheet's number format."""
    held = type_of(cells)
    unit = raw.units.get(cells.name, "") if held.kind == "number" else ""
    return replace(held, unit=unit, spelling="h:m" if unit == "s" else "") if unit else held


def _as_type(cells: pl.Series, held: ColumnType) -> Learnt:
    return Learnt(held, apply_type(cells, held))


def _as_programs_write(raw: RawTable, cells: pl.Series) -> Learnt | None:
    """A column that one cast reads: bare numbers, or ISO dates."""
    head = cells.slice(0, FEW)
    for whole in (True, False):
        values = None if plain_numbers(head, whole) is None else plain_numbers(cells, whole)
        if values is None or values.count() == 0:
            continue
        if are_codes(cells, values):
            return _as_type(cells, code_type(cells))
        if whole:
            held = ColumnType("number", whole=True)
            held = replace(held, decimal=",") if raw.options.decimal == "," else held
            return Learnt(held, Typed.whole(values))
        if shows_the_dot(cells):
            return Learnt(ColumnType("number"), Typed.whole(values))
    if (values := iso_moments(cells)) is None:
        return None
    held = replace(type_of(values), day_first=raw.options.day_first)
    return Learnt(held, Typed.whole(values))


def _as_people_write(raw: RawTable, cells: pl.Series, lenient: bool, estimates: bool) -> Learnt:
    families = likely_families(cells, estimates)
    if not families:
        return _as_type(cells, TEXT)
    column = ColumnText.of(raw, cells.name)
    fits = ranked_fits(column, families)
    if fits and fits[0].stray_count:  # the sample may have missed the cells that show the type
        of_strays = likely_families(column.text.filter(fits[0].strays), estimates)
        if missed := [family for family in of_strays if family not in families]:
            fits = sorted([*fits, *ranked_fits(column, missed)], key=lambda fit: fit.stray_count)
    companion = next((fit for fit in fits if _is_mostly_estimates(fit)), None)
    close = [fit for fit in fits if not _is_mostly_estimates(fit) and fit.is_close(lenient)]
    if sure := next((fit for fit in close if not fit.reading.doubt), None):
        if sure.reading.refusal and _is_constant(sure):
            return _left_as_typed(cells, sure.reading.refusal)
        return Learnt(sure.reading.type, sure.typed())
    text = _as_type(cells, code_type(cells) if families[0] is number_readings else TEXT)
    if companion and _is_worth_a_column(companion):
        return replace(text, companion=companion.reading.type)
    for reading in (fit.reading for fit in close):
        if reading.doubt and not reading.refusal:
            suggestion = Suggestion(reading.type, reading.doubt, reading.is_likely)
            return replace(text, suggestion=suggestion, notes=(_declined(cells.name, suggestion),))
    nearest = next((fit for fit in fits if 0 < fit.stray_count < fit.read_count), None)
    return replace(text, notes=(_misfit(nearest),)) if nearest and not companion else text


def _is_constant(fit: ReadingFit) -> bool:
    """Whether one value is repeated down the column, as the date of an export is."""
    return fit.read_count > 1 and fit.reading.parsed.values.drop_nulls().n_unique() == 1


def _left_as_typed(cells: pl.Series, refusal: BurnishError) -> Learnt:
    """A constant tells no row from another, so its ambiguity is no reason to refuse the table."""
    problem = refusal.message.values["problem"]
    note = Message('Column "{column}" stays text: {problem}', column=cells.name, problem=problem)
    return replace(_as_type(cells, TEXT), notes=(note,), refusal=refusal)


def _is_mostly_estimates(fit: ReadingFit) -> bool:
    if not fit.reading.type.estimates:
        return False
    masks = [mask for kind, mask, _ in fit.reading.parsed.masks if kind == "estimate"]
    return sum(map(fit.column.distinct.count, masks)) * 2 > fit.read_count


def _is_worth_a_column(fit: ReadingFit) -> bool:
    """10k-15k is an amount. With no unit, 3-1 may be a score and 2019-2020 a season."""
    reading, name = fit.reading, fit.column.name
    if reading.doubt or reading.refusal or fit.stray_count > fit.read_count:
        return False
    is_scaled = any(kind == "multiplier" for kind, _, _ in reading.parsed.masks)
    is_named = mentions(name, Topic.AMOUNT) or mentions(name, Topic.MEASURED)
    return bool(reading.type.unit) or is_scaled or is_named


def _declined(column: str, suggestion: Suggestion) -> Message:
    held = suggestion.type
    kind = "duration" if held.kind == "number" and held.spelling else held.kind
    return Message(
        'Column "{column}" stays text: {reason}. To read it as {kind}, pass {option}.',
        column=column,
        reason=suggestion.reason,
        kind=KIND_NAMES[held.kind],
        option=Option("types", {column: kind}),
    )


def _misfit(fit: ReadingFit) -> Message:
    return Message(
        'Column "{column}" stays text: {cell} is not {kind} like the others.',
        column=fit.column.name,
        cell=fit.column.quote(fit.strays),
        kind=KIND_NAMES[fit.reading.type.kind],
    )


def _as_stated(raw: RawTable, column: str, kind: str) -> Learnt:
    """The column's best reading of the kind that the user named, doubtful or not."""
    cells = raw.cells[column]
    if kind == "text":
        return _as_type(cells, code_type(as_text(cells)))
    wanted = ColumnType.from_json({"kind": "number" if kind == "duration" else kind})
    stored = _stored_type(raw, cells)
    if {stored.kind, kind} <= {"date", "datetime"}:
        wanted = replace(stored, kind=wanted.kind)
    elif stored.kind == wanted.kind:
        wanted = stored
    elif wanted.kind in ("date", "datetime") and (serials := serial_type(cells, is_stated=True)):
        wanted = replace(serials, kind="datetime") if kind == "datetime" else serials
    elif cells.count():
        wanted = _best_stated(ColumnText.of(raw, column, is_stated=True), BY_KIND[kind], wanted)
    return Learnt(wanted, apply_type(raw.for_parsing(column), wanted))


def _best_stated(
    column: ColumnText, families: tuple[Family, ...], wanted: ColumnType
) -> ColumnType:
    fits = ranked_fits(column, families)
    if fits and fits[0].read_count:
        if fits[0].reading.refusal:
            raise fits[0].reading.refusal
        held = fits[0].reading.type
        return replace(held, kind="datetime") if wanted.kind == "datetime" else held
    unread = apply_type(column.text, wanted).unreadable
    if not unread.any():
        return wanted
    raise column.refusal(
        Message(
            "no cell can be read as {kind}, as {option} asks. The first is {cell}.",
            kind=KIND_NAMES[wanted.kind],
            option=Option("types"),
            cell=column.quote(unread),
        )
    )
