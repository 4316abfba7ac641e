"""Find the table in a grid, and record every row that is set aside."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import polars as pl

from burnish.errors import BurnishError
from burnish.files.addresses import split_range
from burnish.files.grid import Grid
from burnish.files.layout.beside import divide
from burnish.files.layout.body import find_body
from burnish.files.layout.columns import BodyColumn, merged_copies, table_positions, take_columns
from burnish.files.layout.header import HeaderRows, find_header, header_at
from burnish.files.layout.naming import header_names
from burnish.files.layout.ragged import check_field_counts, has_row_names
from burnish.files.layout.remarks import QUOTED_TEXT, Remarks
from burnish.files.layout.sample import LEAST_SAMPLE, Row, first_rows, rows_at
from burnish.files.layout.sections import first_export, main_section
from burnish.files.names import final_names
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.swapped_dates import with_dates_unswapped
from burnish.messages import Message, Option

# What a sheet cannot hold, and burnish writes as text: zones, years before 1900, and infinity.
_SPELT = r"^(?:[-0-9]{10} [0-9:.]+[-+]\d\d:\d\d|(?:0\d|1[0-8])\d\d-\d\d-\d\d[ 0-9:.]*|-?inf)$"


class NoTableError(BurnishError):
    """A grid holds no rows of data. Another sheet may."""


def find_table(grid: Grid, options: ReadOptions, expected: Sequence[str]) -> RawTable:
    """The table's body under its names.

    With the `expected` names of a recipe, a row is set aside only if it cannot be data.
    """
    return with_dates_unswapped(_as_saved(grid, options, expected), options.types)


def _as_saved(grid: Grid, options: ReadOptions, expected: Sequence[str]) -> RawTable:
    header_row, known = options.header_row, frozenset(expected)
    if options.cell_range is not None:
        grid = _within(grid, options.cell_range)
    remarks = Remarks(grid, [*grid.notes, *grid.warnings], list(grid.warnings))
    if grid.is_ours and header_row in (None, 1) and grid.height > 1:
        return _as_written(grid, remarks)
    filled = grid.filled_rows()
    if len(filled) == 0:
        raise NoTableError("{source} is empty: it holds no data.", source=grid.source)
    sample = first_rows(grid, filled)
    if options.cell_range is None:
        columns, doubtful = divide(grid, sample, header_row, known)
        if len(columns) < len(grid.text):
            table = _read_columns(grid, columns, doubtful, options, known)
            if known.issubset(table.cells.columns) or not known.intersection(table.cells.columns):
                return table
        elif doubtful is not None:
            remarks.doubt_columns(doubtful)
    return _read(grid, filled, sample, header_row, known, remarks)


def _within(grid: Grid, cell_range: str) -> Grid:
    """The part of a grid that the user named."""
    rows, columns = split_range(cell_range) or (range(0), range(0))
    top, left = grid.corner
    rows = range(max(rows.start - top, 0), min(rows.stop - top, grid.height))
    columns = range(max(columns.start - left, 0), min(columns.stop - left, len(grid.text)))
    if not rows or not columns or len((part := grid.cropped(rows, columns)).filled_rows()) == 0:
        raise NoTableError("{source} has no data in {cells}.", source=grid.source, cells=cell_range)
    return part


def _read_columns(
    whole: Grid, columns: range, doubtful: int | None, options: ReadOptions, known: frozenset[str]
) -> RawTable:
    """The table in some of a grid's columns, with a warning of what stands beside it."""
    grid = whole.cropped(range(whole.height), columns)
    remarks = Remarks(whole, [*grid.notes, *grid.warnings], list(grid.warnings))
    remarks.set_aside_side(range(columns.start))
    remarks.set_aside_side(range(columns.stop, len(whole.text)))
    if doubtful is not None:
        remarks.doubt_columns(doubtful)
    filled = grid.filled_rows()
    sample = first_rows(grid, filled)
    return _read(grid, filled, sample, options.header_row, known, replace(remarks, grid=grid))


def _read(
    grid: Grid,
    filled: pl.Series,
    sample: list[Row],
    header_row: int | None,
    known: frozenset[str],
    remarks: Remarks,
) -> RawTable:
    """The table in all of a grid's columns. `sample` is the first of its `filled` rows."""
    header = _header(grid, filled, sample, header_row, known)
    rows = _require_rows(grid, filled.slice(header.size))
    _remark_on(header, header_row, remarks)
    sample = sample[header.size :]
    if len(sample) < min(len(rows), LEAST_SAMPLE // 2):
        sample = first_rows(grid, rows)
    body = find_body(grid, rows, sample, header, remarks, known)
    if not known and body.profile.is_jumbled:
        remarks.warn(
            Message(
                "Most columns mix words with figures, as in a form, or a table on its side. "
                "If the table is only a part of this, {option} can choose it.",
                option=Option("cell_range"),
            )
        )
    columns = take_columns(body.grid, _require_rows(grid, body.rows), remarks)
    names = header_names(header.names, grid.merges, known) or [""] * len(grid.text)
    if header.names and grid.lines:
        if has_row_names(grid.lines, body, header.names[-1], known):
            names = ["", *names[:-1]]
            remarks.notes.append(Message("Took the first column for row names: it has no header."))
        else:
            check_field_counts(grid.lines, body, header.names[-1], remarks)
    names += body.added_names
    positions = table_positions(names, columns, bool(header.names), remarks)
    final = final_names(names[positions[0] : positions[-1] + 1])
    copies = merged_copies(body.grid, body.rows, names)
    named = {final[at - positions[0]]: at for at in positions}
    named = {name: at for name, at in named.items() if at not in copies or name in known}
    left = grid.corner[1]
    return replace(
        _raw_table({name: columns[at] for name, at in named.items()}, remarks),
        header_rows=tuple(grid.row_number(row.index) for row in header.names),
        row_numbers=body.rows + grid.row_number(0),
        column_positions=[left + at for at in named.values()],
        moved={
            grid.row_number(export.start): {
                name: left + export.columns.get(at, at) for name, at in named.items()
            }
            for export in body.exports
        },
    )


def _header(
    grid: Grid, filled: pl.Series, sample: list[Row], number: int | None, known: Collection[str]
) -> HeaderRows:
    if number is None:
        section = main_section(sample, len(filled) - len(sample), known)
        rows = first_export(sample[section.start : section.stop])
        found = find_header(rows, grid.merges, known)
        return replace(found, preamble=sample[: section.start] + found.preamble)
    if number == 0:
        return HeaderRows([], [])
    place = filled.cast(pl.Int64).index_of(number - grid.row_number(0))
    if place is None:
        raise NoTableError(
            "{source}: row {row} is empty, so it cannot be the header. The rows run from {first} "
            "to {last}.",
            source=grid.source,
            row=number,
            first=grid.row_number(filled[0]),
            last=grid.row_number(filled[-1]),
        )
    found = header_at(first_rows(grid, filled.slice(place)))
    return replace(found, preamble=rows_at(grid, filled.head(place)))


def _require_rows(grid: Grid, rows: pl.Series) -> pl.Series:
    if len(rows) == 0:
        raise NoTableError(
            "{source} has only a header, and no rows of data under it.", source=grid.source
        )
    return rows


def _remark_on(header: HeaderRows, number: int | None, remarks: Remarks) -> None:
    remarks.set_aside([row.index for row in header.preamble], Message("above the table"))
    metadata = Message("the columns' units or descriptions")
    remarks.set_aside([row.index for row in header.metadata], metadata)
    if header.may_be_data:
        remarks.warn(
            Message(
                'Took "{text}" for a name, though it is much like the cells under it. If the table '
                "has no header, pass {option}.",
                text=header.names[0].first[:QUOTED_TEXT],
                option=Option("header_row", 0),
            )
        )
    if not header.names and number is None:
        remarks.warn(
            Message(
                "Found no header, so the columns are numbered. If there is one, pass {option}.",
                option=Option("header_row"),
            )
        )


def _raw_table(columns: Mapping[str, BodyColumn], remarks: Remarks) -> RawTable:
    return RawTable(
        pl.DataFrame([column.cells.alias(name) for name, column in columns.items()]),
        remarks.grid.source,
        notes=tuple(remarks.notes),
        warnings=tuple(remarks.warnings),
        is_workbook=remarks.grid.separator is None,
        separator=remarks.grid.separator,
        numbers={name: c.numbers for name, c in columns.items() if c.numbers is not None},
        units={name: column.unit for name, column in columns.items() if column.unit},
    )


def _as_written(grid: Grid, remarks: Remarks) -> RawTable:
    """A sheet that burnish wrote and nobody has reshaped: one header row, and text that is text."""
    names = final_names([text[0] or "" for text in grid.text])
    rows = pl.int_range(1, grid.height, eager=True)
    columns = dict(zip(names, take_columns(grid, rows, remarks), strict=True))
    settled = frozenset(
        name
        for at, (name, column) in enumerate(columns.items())
        if at not in grid.typed and not column.cells.str.contains(_SPELT).all()
    )
    return replace(_raw_table(columns, remarks), header_rows=(1,), settled=settled)
