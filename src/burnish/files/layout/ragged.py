"""Lines of a text file that have more or fewer fields than its header."""

from collections.abc import Collection

import polars as pl

from burnish.cells.kinds import VALUES, WORD, kind_of
from burnish.errors import BurnishError
from burnish.files.grid import is_blank
from burnish.files.layout.body import Body
from burnish.files.layout.remarks import Remarks
from burnish.files.layout.sample import SAMPLE_ROWS, Row, rows_at
from burnish.files.layout.words import is_usual_name
from burnish.files.lines import Lines
from burnish.files.names import unnamed
from burnish.messages import Message

FEW_SHORT = 0.2  # of the lines; a program that leaves out empty fields does it more often


def has_row_names(lines: Lines, body: Body, header: Row, expected: Collection[str]) -> bool:
    """Whether each row starts with a name of its own that the header has no field for, as in R."""
    counts, rows = lines.first_counts, body.profile.rows
    if rows[-1].index >= len(counts):
        return False
    width = counts[header.index]
    if header.filled != list(range(width)) or unnamed(width) in expected:
        return False
    are_longer = all(counts[row.index] == width + 1 for row in rows)
    are_distinct = len({row.cells[0] for row in rows}) == len(rows)
    if not (are_longer and are_distinct and any(row.cells[width] for row in rows)):
        return False
    # Under "id", distinct cells may as well be the first column's own.
    return not is_usual_name(header.first) or lines.quotes_row_numbers()


def check_field_counts(lines: Lines, body: Body, header: Row, remarks: Remarks) -> None:
    """Refuse a long line whose cells a stray separator has shifted, and warn of other odd ones."""
    if header.index < len(lines.first_counts) and not body.exports:
        width = lines.first_counts[header.index]
        _check_long(body, width, remarks)
        _check_short(lines, body, width, remarks)


def _check_long(body: Body, width: int, remarks: Remarks) -> None:
    grid = body.grid
    for at in range(width, len(grid.text) - len(body.added_names)):
        long = body.rows.filter(~is_blank(grid.text[at].gather(body.rows)))
        if len(long) * 2 > len(body.rows) and at == width:
            remarks.warn(
                Message(
                    "The rows have more fields than the header has names. Check that each name "
                    "stands over its own column."
                )
            )
        if not 0 < len(long) * 2 <= len(body.rows):
            continue
        for row in rows_at(grid, long.head(SAMPLE_ROWS)):
            if _is_shifted(body, row, width):
                raise BurnishError(
                    "{source}, row {row:,} has {count} fields, and the header has {width}: "
                    '"{extra}" has no column. If a cell holds "{separator}", put it in quotes; or '
                    "else name the column in the header.",
                    source=grid.source,
                    row=grid.row_number(row.index),
                    count=row.filled[-1] + 1,
                    width=width,
                    extra=row.cells[row.filled[-1]],
                    separator=grid.separator if str(grid.separator) >= " " else " ",
                )
        remarks.warn(
            Message.plural(
                "Kept the fields beyond the header in row {rows}, as a column.",
                "Kept the fields beyond the header in rows {rows}, as a column.",
                count=len(long),
                rows=remarks.numbers(long),
            )
        )


def _is_shifted(body: Body, row: Row, width: int) -> bool:
    """Whether a long row looks split inside a cell, as 1,234.50 and "Smith, John" would be."""
    grid, profile = body.grid, body.profile
    wordy = [at for at in row.filled if at >= width or profile.usual.get(at) == WORD]
    is_spaced = grid.separator == "," and any(
        grid.text[column][row.index].startswith(" ") for column in row.filled
    )
    is_misplaced = any(kind_of(row.cells[column]) in VALUES for column in wordy)
    return is_spaced or is_misplaced or profile.names_in(row) > 0


def _check_short(lines: Lines, body: Body, width: int, remarks: Remarks) -> None:
    last = body.grid.text[width - 1]
    if width == 1 or not last.has_nulls():
        return
    empty = body.rows.filter(last.is_null().gather(body.rows))
    # Counting every line's fields is slow, and needless if as many lines end in an empty one.
    if len(empty) == 0 or len(empty) <= lines.count_empty_ends() > SAMPLE_ROWS:
        return
    short = empty.filter(pl.Series(lines.counts).gather(empty) < width)
    if 0 < len(short) <= max(FEW_SHORT * len(body.rows), 1):
        remarks.warn(
            Message.plural(
                "Row {rows} has fewer fields than the header, so its cells may stand in the wrong "
                "columns.",
                "Rows {rows} have fewer fields than the header, so their cells may stand in the "
                "wrong columns.",
                count=len(short),
                rows=remarks.numbers(short),
            )
        )
