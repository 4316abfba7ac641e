"""What reading a column did to its cells, in words."""

from collections.abc import Iterator

import polars as pl

from burnish.cells.text import FEW, stripped
from burnish.messages import Message, Names
from burnish.schema.column_type import ColumnType
from burnish.schema.inference.headers import Topic, mentions
from burnish.schema.typed import Typed

_ROUNDED_CODE = r"^\d(?:[.,]\d{1,5})?E\+(?:1[1-9]|2\d)$"  # how a CSV is given twelve digits or more


def reading_notes(cells: pl.Series, held: ColumnType, typed: Typed) -> list[Message]:
    """A note for each convention by which the column was read, and for each rescaling."""
    was_parsed = cells.dtype == pl.String or cells.dtype.is_numeric() != (held.kind == "number")
    facts = list(_lost_digits(cells))
    if typed.values is not cells and was_parsed:
        facts += [*_conventions(cells, held), *_counts(cells, held, typed)]
    return [Message('Column "{column}": {fact}.', column=cells.name, fact=fact) for fact in facts]


def _lost_digits(cells: pl.Series) -> Iterator[Message]:
    if cells.dtype != pl.String or not mentions(cells.name, Topic.LABEL):
        return
    if len(rounded := cells.filter(cells.str.contains(_ROUNDED_CODE))):
        yield Message(
            "a spreadsheet has rounded long numbers, as in {cell}, so different ones may look "
            "the same. Export them again as text",
            cell=rounded[0],
        )


def _conventions(cells: pl.Series, held: ColumnType) -> Iterator[Message]:
    if held.unit and held.unit != "%" and not held.spelling:
        yield Message("read as amounts in {unit}", unit=held.unit)
    if held.decimal == ",":
        yield Message("read the comma as the decimal mark")
    if held.kind not in ("date", "datetime"):
        return
    sample = cells.drop_nulls().head(FEW).cast(pl.String)
    if held.spelling == "month":
        yield Message("read each month as its first day")
    elif held.spelling == "year first":
        yield Message("read the year first")
    elif sample.str.contains(r"^\s*\d{8}").any():
        yield Message("read figures such as 20240305 as dates")
    elif held.day_first is not None and sample.str.contains(r"^\D*\d\d?[-/. ]\d").any():
        yield Message("read the day first") if held.day_first else Message("read the month first")
    if held.zone:
        yield Message("gave the times in {zone}", zone=held.zone)


def _counts(cells: pl.Series, held: ColumnType, typed: Typed) -> Iterator[Message]:
    is_text = held.kind == "text" and cells.dtype == pl.String
    if (
        is_text
        and typed.values is not cells
        and (spaced := int(cells.ne_missing(typed.values).sum()))
    ):
        yield Message.plural(
            "took stray spaces off {count:,} cell",
            "took stray spaces off {count:,} cells",
            count=spaced,
        )
    for rescaling in typed.rescalings:
        yield Message.plural(
            "{reason} ({count:,} cell)",
            "{reason} ({count:,} cells)",
            count=len(rescaling.rows),
            reason=rescaling.reason,
        )
    if missing := int(typed.missing.sum()):
        markers = stripped(cells.filter(typed.missing)).unique(maintain_order=True)
        yield Message.plural(
            "read {markers} as missing in {count:,} cell",
            "read {markers} as missing in {count:,} cells",
            count=missing,
            markers=Names(markers.to_list()),
        )
