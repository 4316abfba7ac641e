"""Take what the user typed over the table in a workbook that burnish wrote.

The workbook does not say which cells were edited. So the job makes its table once more as it was
written, and each cell of the sheet that differs from that is a correction.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from burnish.cells.text import as_text, stripped
from burnish.errors import BurnishError
from burnish.files.raw import RawTable
from burnish.ledger.review import TABLE_SHEET, Review
from burnish.ledger.schema import CELL, CORRECTION, LINES_SHEET
from burnish.messages import Message
from burnish.schema.types import ColumnType, apply_type

DIGITS = 12  # of a number, that are sure to survive a spreadsheet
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
    now = pl.DataFrame([_comparable(cells, types.get(cells.name)) for cells in sheet])
    then = pl.DataFrame([_comparable(frame[name], types.get(name)) for name in sheet.columns])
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


def _comparable(cells: pl.Series, held: ColumnType | None) -> pl.Series:
    """The cells as text that is the same before and after a spreadsheet has saved them."""
    if held is None or held.kind == "text":
        return stripped(as_text(cells).str.replace_all(r"\r|_x000D_", "")).alias(cells.name)
    values, unreadable = parse_typed(cells, held)
    if values.dtype.is_numeric():
        exact = as_text(values) if values.dtype == pl.Float32 else values
        values = exact.cast(pl.Float64).round_sig_figs(DIGITS) + 0.0  # -0 becomes 0
    elif values.dtype == pl.Time:
        values = (values.cast(pl.Int64) / 1e9).round()
    elif values.dtype == pl.Datetime:
        values = values.dt.round("1s")
    return as_text(cells).zip_with(unreadable, as_text(values)).alias(cells.name)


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
    found = found.with_columns(value=_comparable(found["after"], held))
    lines = review.lines.filter(column=name)
    # Where it is not known whether a line was applied, the sheet may rightly hold either value.
    unsure = lines.filter(review.was_applied(lines).is_null())
    known = [lines.filter("applied"), unsure]
    values = [part.select("row", value=_comparable(part["after"], held)) for part in known]
    as_read = apply_type(raw.cells[name].gather(unsure["row"]), held).values
    values.append(unsure.select("row", value=_comparable(as_read, held)))
    found = found.join(pl.concat(values), on=["row", "value"], how="anti", nulls_equal=True)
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
