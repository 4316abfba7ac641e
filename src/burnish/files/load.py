"""From a file's bytes to raw cells with their addresses."""

import re
from collections.abc import Sequence
from dataclasses import replace

from burnish.errors import BurnishError
from burnish.files.formats.encoding import DecodedText, to_utf8
from burnish.files.formats.json_layouts import from_json
from burnish.files.formats.text.delimited import read_delimited
from burnish.files.grid import Grid, GridSet
from burnish.files.layout.sheets import choose_sheet, every_table
from burnish.files.layout.table import find_table
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable

_WORKBOOKS = (b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")  # zip, and the older container
_JSON = re.compile(rb'\s*(?:(?:\[\s*)?\{\s*["}]|\[\s*\[\s*(?:["\d-]|null|true|false|NaN))')
_MARKUP = re.compile(
    rb"(?i)\s*(?:<(?:\?xml|!doctype|!--|(?:html|head|meta|body|table|div|style|script|link|title"
    rb"|center|form|span|p|br|h\d|(?:\w+:)?workbook)[\s>/])|MIME-Version:)"
)
# PDF, RTF, SYLK, DIF, and Excel before 1993.
_FOREIGN = re.compile(rb"%PDF-|\{\\rtf|ID;P[^\n]*\n[A-Z];|TABLE\r?\n0,1\r?\n|\t[\2\4\x08].\0")


def load_content(
    data: bytes, source: str, options: ReadOptions, expected: Sequence[str]
) -> RawTable:
    """Find the table in a file. Its content decides its format, not its name."""
    return table_in(*open_content(data, source, options, expected), options, expected)


def load_sheets(
    data: bytes, source: str, options: ReadOptions, expected: Sequence[str]
) -> dict[str, RawTable]:
    """Every table of a workbook, by its sheet's name. Any other file has one, under "".

    Hidden sheets are left out, and so are those of contents and notes.
    """
    opened, text = open_content(data, source, options, expected)
    tables = {}
    if not isinstance(opened, RawTable | Grid) and options.sheet is None:
        tables = every_table(opened, options, expected)
    return tables or {options.sheet or "": table_in(opened, text, options, expected)}


def open_content(
    data: bytes, source: str, options: ReadOptions, expected: Sequence[str]
) -> tuple[RawTable | Grid | GridSet, DecodedText | None]:
    """What the file holds, and its text if it is text. Readers are imported only when needed."""
    if data.startswith(_WORKBOOKS):
        from burnish.files.formats.workbook.book import open_workbook

        return open_workbook(data, source), None
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data):
        from burnish.files.formats.parquet import ParquetFile

        return ParquetFile(data, source).read(), None
    if _FOREIGN.match(data):
        raise _foreign(source)
    text = to_utf8(data, options.encoding, source)
    data = text.data
    if _JSON.match(data):
        return from_json(data, source, expected), text
    if _MARKUP.match(data):
        from burnish.files.formats.markup import open_markup

        if book := open_markup(data, source):
            return book, text
        raise _foreign(source)
    return read_delimited(data, source, expected), text


def delimited_text(data: bytes, source: str, options: ReadOptions) -> DecodedText | None:
    """A file's text, if `open_content` would split it at separators."""
    if data.startswith((*_WORKBOOKS, b"PAR1")) or _FOREIGN.match(data):
        return None
    text = to_utf8(data, options.encoding, source)
    return None if _JSON.match(text.data) or _MARKUP.match(text.data) else text


def table_in(
    opened: RawTable | Grid | GridSet,
    text: DecodedText | None,
    options: ReadOptions,
    expected: Sequence[str],
) -> RawTable:
    """The table in what `open_content` gave."""
    if isinstance(opened, RawTable):
        raw = opened
    elif isinstance(opened, Grid):
        raw = find_table(opened, options, expected)
    else:
        raw = choose_sheet(opened, options, expected)
    if raw.cells.is_empty():
        raise BurnishError("{source} is empty: it has no rows of data.", source=raw.source)
    if text is None:
        return raw
    notes, warnings = text.notes + raw.notes, text.warnings + raw.warnings
    return replace(raw, encoding=text.encoding, notes=notes, warnings=warnings)


def _foreign(source: str) -> BurnishError:
    return BurnishError(
        "{source} is not a valid table but a document, a web page with no table, or a format that "
        "burnish does not read. Open it in a spreadsheet, and save it as xlsx or CSV.",
        source=source,
    )
