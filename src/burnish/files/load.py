"""The one way in: a path, standard input or a frame, as raw cells with their addresses."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from burnish.cells.numbers import MARKS
from burnish.errors import BurnishError, require_known
from burnish.files.delimited import read_delimited
from burnish.files.frame import from_frame, from_json, from_parquet
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.source import read_bytes, to_utf8
from burnish.files.table import find_table
from burnish.frames import Data, FilePath, is_pandas

_WORKBOOKS = (b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")  # zip, and the older container
_JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*["}]')
_MARKUP = re.compile(rb"(?i)\s*<(?:\?xml|!doctype|html|table|meta|head)|%PDF-")


def load_table(data: Data, options: ReadOptions, expected: Sequence[str] = ()) -> RawTable:
    """Find the table in `data`. A file's content decides its format, not its name.

    `expected` is the column names that a recipe knows. They settle the sheet, the separator and
    the header, and a row is then set aside only if it plainly is no data.
    """
    _check(options)
    if isinstance(data, str | os.PathLike):
        raw = _load_file(data, options, expected)
        if raw.cells.is_empty():
            raise BurnishError(f"{raw.source} is empty: it has no rows of data.")
        return replace(raw, options=options)
    if isinstance(data, pl.DataFrame) or (is_pandas(data) and data.ndim == 2):
        return replace(from_frame(data), options=options)
    raise BurnishError(
        f"Expected a path, or a polars or pandas DataFrame, but got {type(data).__name__}."
    )


def _load_file(path: FilePath, options: ReadOptions, expected: Sequence[str]) -> RawTable:
    data, source = read_bytes(path)
    if data.startswith(_WORKBOOKS):
        from burnish.files.workbook import read_workbook

        return read_workbook(data, source, options, expected)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data):
        return from_parquet(data, source)
    data, notes = to_utf8(data, options.get("encoding"), source)
    if _JSON.match(data):
        return replace(from_json(data, source), notes=tuple(notes))
    if _MARKUP.match(data):
        raise BurnishError(
            f"{source} is not a valid table but a web page, XML or PDF. Open it in a spreadsheet, "
            "and save it as xlsx or CSV."
        )
    grid = read_delimited(data, source, notes, expected)
    del data  # as large as the file
    return find_table(grid, options.get("header_row"), expected)


def _check(options: ReadOptions) -> None:
    for name in options:
        require_known(name, ReadOptions.__annotations__, "reading option")
    if (decimal := options.get("decimal")) not in (None, *MARKS):
        raise BurnishError(f'The decimal mark must be "." or ",", not "{decimal}".')
    row = options.get("header_row")
    if row is not None and not (isinstance(row, int) and 0 <= row < 1 << 31):
        raise BurnishError(f"The header's row counts from 1, or is 0 for none. {row!r} is neither.")
