"""Open a workbook of any kind, and load its sheets as grids."""

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from burnish.errors import BurnishError
from burnish.files.formats.content import too_packed, unpacked_limit
from burnish.files.formats.frame import SIGNATURE
from burnish.files.formats.workbook import ods, xls, xlsx
from burnish.files.formats.workbook.package import Package
from burnish.files.formats.workbook.sheet import sheet_grid
from burnish.files.formats.workbook.survey import Survey
from burnish.files.grid import Grid, sheet_source
from burnish.messages import Names

_DAMAGE = (
    *(CalamineError, BadZipFile, zlib.error, ParseError, ExpatError, struct.error, EOFError),
    *(LookupError, ValueError, OverflowError, OSError, RuntimeError),
)


class Workbook:
    """An open workbook, as a `GridSet`.

    `inside` is the archive of an xlsx or xlsb workbook, whose sheets are loaded one by one. The
    other kinds are loaded whole, and for them it is a function that surveys a sheet by its name.
    """

    def __init__(
        self, reader: CalamineWorkbook, source: str, inside: Package | Callable[[str], Survey]
    ) -> None:
        self.reader, self.source, self.inside = reader, source, inside
        sheets = [s for s in reader.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]

    def has_cells(self, name: str) -> bool:
        """Whether a sheet may hold anything, judged without loading it."""
        with _reading(self.source):
            if isinstance(self.inside, Package):
                return xlsx.has_cells(self.inside, name)
            return self.reader.get_sheet_by_name(name, load_merged_cells=False).start is not None

    def grid(self, name: str) -> Grid:
        """A sheet's cells."""
        source, signed = sheet_source(self, name), None
        with _reading(self.source):
            if isinstance(self.inside, Package):
                sheet, survey = self._load_part(self.inside, name, source)
                signed = self.reader.workbook_properties.custom_properties.get(SIGNATURE)
            else:
                survey = self.inside(name)
                sheet = self.reader.get_sheet_by_name(name, load_merged_cells=survey.merges is None)
                xls.check_loaded(sheet, source)
            if signed:  # burnish writes long ids as text, so its long numbers are amounts
                survey = replace(survey, exact_text={})
            grid = sheet_grid(sheet, survey, source)
        is_ours = signed == f"{name}: {grid.height} by {len(grid.text)}" and grid.corner == (0, 0)
        return replace(grid, is_ours=is_ours)

    def _load_part(self, package: Package, name: str, source: str) -> tuple[CalamineSheet, Survey]:
        """An archive's sheet, surveyed while the reader loads it."""
        xml = xlsx.checked_xml(package, name, source)
        if xml is None:
            return self.reader.get_sheet_by_name(name, load_merged_cells=True), Survey()
        with ThreadPoolExecutor(1) as pool:
            survey = pool.submit(xlsx.survey_sheet, package, name, xml)
            return self.reader.get_sheet_by_name(name, load_merged_cells=False), survey.result()


def open_workbook(data: bytes, source: str) -> Workbook:
    """Open a zip archive or a compound file. One that is locked, broken or huge is refused."""
    with _reading(source):
        return _open_archive(data, source) if data.startswith(b"PK") else _open_xls(data, source)


def _open_archive(data: bytes, source: str) -> Workbook:
    archive = ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > unpacked_limit(len(data)):
        raise too_packed(source, len(data))
    package = Package(archive)
    if "content.xml" in package.members:
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise PasswordError
        surveys = ods.survey_sheets(package.read("content.xml"), source)
        return Workbook(_open_reader(data, package), source, surveys.__getitem__)
    if "encrypted-package" in package.members:
        raise PasswordError
    if package.workbook_part is None:
        raise BurnishError(
            "{source} is not a valid workbook but an archive of {members}. Unpack it, and pass "
            "the table inside.",
            source=source,
            members=Names(archive.namelist()),
        )
    return Workbook(_open_reader(data, package), source, package)


def _open_reader(data: bytes, package: Package) -> CalamineWorkbook:
    try:
        reader = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if reader.sheet_names:
            return reader
    except CalamineError:
        pass  # Excel opens archives that the reader finds irregular
    return CalamineWorkbook.from_filelike(io.BytesIO(package.repacked()))


def _open_xls(data: bytes, source: str) -> Workbook:
    from burnish.files.formats.workbook.container import as_container, workbook_stream

    stream = workbook_stream(data)
    shared = xls.read_globals(stream, source)
    reader = CalamineWorkbook.from_filelike(io.BytesIO(as_container(stream)))
    return Workbook(reader, source, lambda name: shared.survey(reader.sheet_names.index(name)))


@contextmanager
def _reading(source: str) -> Iterator[None]:
    """Turn whatever a broken workbook makes its readers raise into one refusal."""
    try:
        yield
    except BurnishError:
        raise
    except PasswordError:
        raise BurnishError(
            "{source} is locked with a password. Save a copy without one.", source=source
        ) from None
    except BaseException as error:
        # A panic in the reader's Rust code has a class that cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise BurnishError(
            "{source} is damaged or incomplete: it is not a valid workbook ({cause}). Get the file "
            "again, or open it in a spreadsheet and save a new copy.",
            source=source,
            cause=error,
        ) from error
