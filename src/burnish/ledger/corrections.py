"""Take what the user typed over the table in a workbook that burnish wrote.

The workbook does not say which cells were edited. So the job makes its table once more as it was
written, and each cell of the sheet that differs from that is a correction.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from burnish.cells.text import EXACT_DIGITS, as_text, stripped
from burnish.errors import BurnishError
from burnish.files.raw import RawTable
from burnish.ledger.review import TABLE_SHEET, Review
from burnish.ledger.schema import CELL, CORRECTION, LINES_SHEET
from burnish.messages import Message
from burnish.schema.types import ColumnType, apply_type

SAVED_ERROR = 0.6  # of the last digit that a spreadsheet keeps, by which saving may move a number
MOST_PAIRS = 4_000_000  # of edited rows in a sorted sheet, that are compared to find their places


@dataclass(frozen=True)
class WrittenTable:
    """A job's table as the workbook held it, before the user edited it."""

    frame: pl.DataFrame
    rows: pl.Series  # where each of its rows is in the raw table
    types: Mapping[str, ColumnType]  # a column with none is compared as text
    corrects: Mapping[str, str]  # the raw column that an edit in each of these columns corrects
    made_from: Mapping[str, str]  # the raw column behind each that only accompanies it


def with_corrections(review: Review, written: WrittenTable, raw: RawTable) -> Review:
    """The review with a line for each cell of its table that is no longer as it was `written`.

    Where two columns correct one, the edit in the later of them counts.
    """
    types, frame = written.types, written.frame
    sheet = _sheet(review, frame)
    if sheet.width == 0:
        return review
    pairs = [_comparable([frame[cells.name], cells], types.get(cells.name)) for cells in sheet]
    then, now = (pl.DataFrame(list(side)) for side in zip(*pairs, strict=True))
    edited, origins = _edited_rows(now, then, review)
    parts = []
    corrected_rows: dict[str, pl.Series] = {}
    for name in sheet.columns:
        differs = now[name].gather(edited).ne_missing(then[name].gather(origins))
        at, raw_rows = edited.filter(differs), written.rows.gather(origins.filter(differs))
        if at.is_empty():
            continue
        if (column := written.corrects.get(name)) is not None:
            corrected_rows[column] = pl.concat([corrected_rows.get(column, raw_rows), raw_rows])
            typed = stripped(as_text(sheet[name].gather(at)))
            parts.append(_lines(column, raw_rows, typed, types[name], review, raw))
        else:
            _require_source_edited(name, raw_rows, corrected_rows, written, review)
    corrections = pl.concat([review.lines.clear(), *parts], how="diagonal")
    corrections = corrections.unique(CELL, keep="last", maintain_order=True)
    others = review.lines.join(corrections, on=CELL, how="anti", maintain_order="left")
    return replace(review, lines=pl.concat([others, corrections]))


def parse_typed(cells: pl.Series, held: ColumnType) -> tuple[pl.Series, pl.Series]:
    """The values of cells from a review or a recipe, and which of the cells are unreadable.

    Each is written as `as_text` writes a value, or else as the column's own cells are.
    """
    plain = apply_type(cells, held.canonical)
    if not plain.unreadable.any():
        return plain.values, plain.unreadable
    own = apply_type(cells, held)
    values = pl.select(pl.when(plain.unreadable).then(own.values).otherwise(plain.values))
    return values.to_series(), plain.unreadable & own.unreadable


def _sheet(review: Review, written: pl.DataFrame) -> pl.DataFrame:
    """The sheet's columns that burnish wrote, with any blank rows that reading passed over."""
    assert review.table is not None
    cells, numbers = review.table.cells, review.table.row_numbers
    cells = pl.DataFrame([cells[name] for name in written.columns if name in cells])
    if cells.width == 0 or cells.height == written.height:
        return cells
    is_blank = written.select(pl.all_horizontal(pl.all().is_null())).to_series()
    if numbers is None or cells.height != (~is_blank).sum():
        raise BurnishError(
            "{name}: its sheet {table} has {now:,} rows, and was written with {then:,}. Cells may "
            "be corrected there, but rows may not be added or deleted.",
            name=review.name,
            table=TABLE_SHEET,
            now=cells.height,
            then=written.height,
        )
    places = (~is_blank).cum_sum().cast(pl.Int64) - 1
    return cells.select(pl.all().gather(places.set(is_blank, None)))


def _comparable(parts: Sequence[pl.Series], held: ColumnType | None) -> list[pl.Series]:
    """Parts of one column as text that is the same before and after a spreadsheet saves them."""
    if held is None or held.kind == "text":
        texts = (as_text(cells).str.replace_all(r"\r|_x000D_", "") for cells in parts)
        return [stripped(text).alias(parts[0].name) for text in texts]
    parsed = [parse_typed(cells, held) for cells in parts]
    saved = [_as_saved(values) for values, _ in parsed]
    if held.kind == "number":
        saved = _near_ones_joined(saved)
    return [
        as_text(cells).zip_with(unreadable, as_text(values)).alias(cells.name)
        for cells, (_, unreadable), values in zip(parts, parsed, saved, strict=True)
    ]


def _as_saved(values: pl.Series) -> pl.Series:
    """Numbers as floats, and times to the second."""
    if values.dtype.is_numeric():
        exact = as_text(values) if values.dtype == pl.Float32 else values
        return exact.cast(pl.Float64) + 0.0  # -0 becomes 0
    if values.dtype == pl.Time:
        return (values.cast(pl.Int64) / 1e9).round()
    return values.dt.round("1s") if values.dtype == pl.Datetime else values


@np.errstate(divide="ignore", invalid="ignore")  # at 0 and at infinity
def _near_ones_joined(parts: Sequence[pl.Series]) -> list[pl.Series]:
    """Each number as the least of those that a spreadsheet's 15 digits do not tell from it.

    Rounding would not do: it parts two near numbers that lie on either side of a half.
    """
    numbers = pl.concat(parts).drop_nulls().unique().sort()
    ordered = numbers.to_numpy()
    last_digit = 10 ** (np.floor(np.log10(np.abs(ordered))) + 1 - EXACT_DIGITS)
    is_near = np.diff(ordered, prepend=np.nan) < SAVED_ERROR * last_digit
    least = numbers.set(pl.Series(is_near & np.isfinite(ordered)), None).forward_fill()
    return [part.replace(numbers, least) for part in parts]


def _edited_rows(
    now: pl.DataFrame, then: pl.DataFrame, review: Review
) -> tuple[pl.Series, pl.Series]:
    """The sheet's edited rows, and the written row that each is. The sheet may have been sorted."""
    hashes = now.hash_rows(), then.hash_rows()
    changed = (hashes[0] != hashes[1]).arg_true()
    copy = pl.int_range(pl.len()).over("hash")
    new, old = (
        pl.DataFrame({"row": changed, "hash": side.gather(changed)}).with_columns(copy=copy)
        for side in hashes
    )
    edited, origins = (
        side.join(other, on=["hash", "copy"], how="anti", maintain_order="left")["row"]
        for side, other in ((new, old), (old, new))
    )
    if len(edited) * 2 > len(changed):  # few rows are found elsewhere, so none has moved
        return changed, changed
    if len(edited) > 1:
        origins = origins.gather(_likest(now[edited], then[origins], review))
    return edited, origins


def _likest(edited: pl.DataFrame, written: pl.DataFrame, review: Review) -> list[int]:
    """For each edited row, the one written row with which it shares the most cells."""
    if edited.height**2 <= MOST_PAIRS:
        shared = np.zeros((edited.height, written.height), np.int16)
        for new, old in zip(edited, written, strict=True):
            shared += new.hash().to_numpy()[:, None] == old.hash().to_numpy()
        is_best = shared == shared.max(axis=1, keepdims=True)
        if (is_best.sum(axis=0) == 1).all() and (is_best.sum(axis=1) == 1).all():
            return [int(place) for place in shared.argmax(axis=1)]
    raise BurnishError(
        "{name}: its sheet {table} was sorted as well as edited, and not every edited row can be "
        "placed. Undo the sorting, or make the corrections in the sheet {lines}.",
        name=review.name,
        table=TABLE_SHEET,
        lines=LINES_SHEET,
    )


def _lines(
    name: str, rows: pl.Series, typed: pl.Series, held: ColumnType, review: Review, raw: RawTable
) -> pl.DataFrame:
    """One column's corrections, but for values that the review's own lines account for."""
    found = pl.DataFrame({"row": rows, "after": typed}, {"row": pl.Int64, "after": pl.String})
    lines = review.lines.filter(column=name)
    # Where it is not known whether a line was applied, the sheet may rightly hold either value.
    applied, unsure = lines.filter("applied"), lines.filter(review.was_applied(lines).is_null())
    as_read = apply_type(raw.cells[name].gather(unsure["row"]), held).values
    value, *expected = _comparable([typed, applied["after"], unsure["after"], as_read], held)
    expected_rows = pl.concat([applied["row"], unsure["row"], unsure["row"]])
    known = pl.DataFrame({"row": expected_rows, "value": pl.concat(expected)})
    found = found.with_columns(value=value)
    found = found.join(known, on=["row", "value"], how="anti", nulls_equal=True)
    return found.drop("value").with_columns(
        column=pl.lit(name),
        rule=pl.lit(CORRECTION),
        reason=pl.lit(str(Message("typed in the workbook"))),
        applied=True,
    )


def _require_source_edited(
    name: str,
    rows: pl.Series,
    corrected: Mapping[str, pl.Series],
    written: WrittenTable,
    review: Review,
) -> None:
    """Refuse an edit that cannot be taken, unless it goes with one in its column's source."""
    if name not in written.made_from:
        raise BurnishError(
            '{name}: the column "{column}" was edited, but it is only copied from your table. '
            "Correct it there.",
            name=review.name,
            column=name,
        )
    source = corrected.get(written.made_from[name], rows.clear())
    if not rows.is_in(source.implode()).all():
        raise BurnishError(
            '{name}: the column "{column}" was edited, but it is made from another. Correct that '
            "one instead.",
            name=review.name,
            column=name,
        )
