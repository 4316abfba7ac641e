"""Workbooks: choose the sheet, and load it as a grid."""

import io
import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from burnish.errors import BurnishError, counted, listed, require_known
from burnish.files import ods, xlsx
from burnish.files.frame import SIGNATURE
from burnish.files.grid import AREA_FLOOR, Grid, Merge, check_area
from burnish.files.names import final_names
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.source import too_packed, unpacked_limit
from burnish.files.survey import Survey
from burnish.files.table import NoTableError, find_table
from burnish.files.values import join_values, split_values

COVER_ROWS = 30  # a longer sheet is a table, whatever it looks like
# What a sheet cannot hold, and burnish therefore writes as text: zones, and years before 1900.
_SPELT_MOMENT = (
    r"^(?:\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+[-+]\d\d:\d\d|(?:0\d|1[0-8])\d\d-\d\d-\d\d.*)$"
)
_DAMAGE = (
    *(CalamineError, BadZipFile, zlib.error, ParseError, ExpatError, struct.error, EOFError),
    *(LookupError, ValueError, OverflowError, OSError, RuntimeError),
)


@dataclass(frozen=True)
class _Book:
    reader: CalamineWorkbook
    source: str
    archive: ZipFile | None  # None for xls, which is no zip
    surveys: dict[str, Survey] | None  # for ods, whose sheets are surveyed together


def read_workbook(
    data: bytes, source: str, options: ReadOptions, expected: Sequence[str]
) -> RawTable:
    """The table on the sheet asked for, or else the first visible one."""
    with _reading(source):
        book = _open(data, source)
    sheets = [s for s in book.reader.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if (asked := options.get("sheet")) is not None:
        require_known(str(asked), names, "sheet", source)
        return _read_sheet(book, str(asked), options, expected)
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    tables, refusals = {}, []
    for name in visible:
        try:
            tables[name] = table = _read_sheet(book, name, options, expected)
        except NoTableError as refusal:
            refusals.append(refusal)
            continue
        if _merit(table, expected) >= 1:
            break
    if not tables:
        hidden = [name for name in names if name not in visible]
        remedy = f" Pass --sheet for a hidden sheet: {listed(hidden)}." if hidden else ""
        raise BurnishError(f"{refusals[0] if refusals else f'{source} has no data.'}{remedy}")
    chosen = max(tables, key=lambda name: _merit(tables[name], expected))
    if others := [name for name in names if name != chosen]:
        note = f'Read the sheet "{chosen}". --sheet can choose another: {listed(others)}.'
        return replace(tables[chosen], notes=(note, *tables[chosen].notes))
    return tables[chosen]


def _merit(table: RawTable, expected: Sequence[str]) -> float:
    """1 for the table that is wanted; less for a cover page, or one that lacks expected names."""
    cells = table.cells
    if expected:
        return len(set(expected).intersection(cells.columns)) / len(set(expected))
    first = cells.to_series()
    if cells.width > 2 or cells.height > COVER_ROWS or first.dtype != pl.String:
        return 1
    return 0 if cells.width == 1 or first.str.contains(r"[:：]\s*$").all() else 1


@contextmanager
def _reading(source: str) -> Iterator[None]:
    """Turn whatever a broken workbook makes its readers raise into one refusal."""
    try:
        yield
    except BurnishError:
        raise
    except PasswordError:
        raise BurnishError(f"{source} has a password. Save a copy without one.") from None
    except BaseException as error:
        # A panic in the reader's Rust code has a class that cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise BurnishError(
            f"{source} is damaged or incomplete: it is not a valid workbook ({error}). "
            "Get the file again, or open it in a spreadsheet and save a new copy."
        ) from error


def _open(data: bytes, source: str) -> _Book:
    archive = surveys = None
    if data.startswith(b"PK"):
        archive = ZipFile(io.BytesIO(data))
        members = archive.namelist()
        if sum(member.file_size for member in archive.infolist()) > unpacked_limit(len(data)):
            raise too_packed(source, len(data))
        if "content.xml" in members:
            surveys = ods.survey_sheets(archive, source)
        elif not any(member.lower().startswith("xl/") for member in members):
            raise BurnishError(
                f"{source} is not a valid workbook but an archive of {listed(members)}. "
                "Unpack it, and pass the table inside."
            )
    elif "EncryptedPackage".encode("utf-16-le") in data:
        raise PasswordError
    return _Book(CalamineWorkbook.from_filelike(io.BytesIO(data)), source, archive, surveys)


def _read_sheet(book: _Book, name: str, options: ReadOptions, expected: Sequence[str]) -> RawTable:
    several = len(book.reader.sheet_names) > 1
    with _reading(book.source):
        grid = _load(book, name, f'{book.source}, sheet "{name}"' if several else book.source)
        signed = book.reader.workbook_properties.custom_properties.get(SIGNATURE)
    untouched = signed == f"{name}: {grid.height} by {len(grid.text)}" and grid.corner == (0, 0)
    if untouched and options.get("header_row") in (None, 1) and grid.height > 1:
        table = _as_written(grid)
    else:
        table = find_table(grid, options.get("header_row"), expected)
    return replace(table, warnings=grid.notes)


def _as_written(grid: Grid) -> RawTable:
    """A sheet that burnish wrote and nobody has reshaped: one header row, and text that is text."""
    columns, settled = {}, set()
    for at, name in enumerate(final_names([text[0] or "" for text in grid.text])):
        typed = grid.typed[at].slice(1) if at in grid.typed else None
        columns[name] = text = join_values(grid.text[at].slice(1), typed)
        if typed is None and not text.str.contains(_SPELT_MOMENT).all():
            settled.add(name)
    return RawTable(
        pl.DataFrame(columns), grid.source, grid.notes, True, settled=frozenset(settled)
    )


def _load(book: _Book, name: str, source: str) -> Grid:
    if book.surveys is not None:
        survey = book.surveys[name]
    else:
        survey = xlsx.survey_sheet(book.archive, name, source) if book.archive else Survey()
    sheet = book.reader.get_sheet_by_name(name, load_merged_cells=survey.merges is None)
    if sheet.start is None:
        return Grid([], source)
    top, left = sheet.start
    if book.archive is None:
        _check_loaded(sheet, source)
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True, empty_as_none=True)
    height, width = len(rows), len(rows[0])
    for (row, column), code in survey.code_formats.items():
        if 0 <= row - top < height and 0 <= column - left < width:
            rows[row - top][column - left] = _as_code(rows[row - top][column - left], code)
    merges = survey.merges
    if merges is None:
        merges = [Merge(*start, *end) for start, end in sheet.merged_cell_ranges]
    inside = [
        Merge(
            m.top - top,
            m.left - left,
            min(m.bottom - top, height - 1),
            min(m.right - left, width - 1),
        )
        for m in merges
        if top <= m.top < top + height and left <= m.left < left + width
    ]
    columns = [split_values(values) for values in zip(*rows, strict=True)]
    typed = {at: values for at, (_, values) in enumerate(columns) if values is not None}
    text = [text for text, _ in columns]
    return Grid(text, source, sheet.start, typed, inside, notes=_formula_notes(survey))


def _check_loaded(sheet: CalamineSheet, source: str) -> None:
    """An xls sheet is small enough to load whatever its extent, but not always to convert."""
    if sheet.start and sheet.end and sheet.height * sheet.width > AREA_FLOOR:
        filled = sum(len(row) - row.count(None) for row in sheet.iter_rows(empty_as_none=True))
        rows, columns = (
            range(low, high + 1) for low, high in zip(sheet.start, sheet.end, strict=True)
        )
        check_area(source, rows, columns, filled)


def _as_code(value: object, code: str) -> object:
    """A whole number as a format such as 00000 or 000-0000 shows it."""
    if type(value) not in (int, float) or not isinstance(value, int | float):
        return value
    if value < 0 or value % 1:
        return value
    slots = code.count("0")
    digits = str(int(value)).zfill(slots)
    spare = len(digits) - slots
    parts = iter([digits[: spare + 1], *digits[spare + 1 :]])
    return re.sub("0", lambda _: next(parts), code)


def _formula_notes(survey: Survey) -> tuple[str, ...]:
    if not survey.uncalculated:
        return ()
    return (
        f"Read {counted(len(survey.uncalculated), 'formula')} as blank, from "
        f"{survey.uncalculated[0]} on: the workbook was never calculated. Open it in a "
        "spreadsheet and save it to get their values.",
    )
