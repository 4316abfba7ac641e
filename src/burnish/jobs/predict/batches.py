"""Read a large plain CSV or Parquet file a batch of rows at a time.

Only the reader of a whole file can judge titles, totals and second tables. So each batch must prove
to be nothing but rows under the first line's header, or the file is read whole after all.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from burnish.files.formats.parquet import ParquetFile
from burnish.files.load import load_content
from burnish.files.raw import RawTable
from burnish.files.source import Source

LARGE_BYTES = 32 << 20  # of text; a smaller file takes a few hundred megabytes when read whole
BATCH_BYTES = 8 << 20
LARGE_CELLS, BATCH_CELLS = 5_000_000, 1_000_000  # likewise for Parquet, which may be packed tightly
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
NEWLINE, QUOTE = b'\n"'


class ReadWhole(Exception):
    """The file is small after all, or holds something that a batch alone might misread."""


def large_file_batches(source: Source, expected: Sequence[str]) -> Iterator[RawTable] | None:
    """The batches of a file that is worth reading so, or else None. They may raise `ReadWhole`."""
    is_placed = source.options.header_row is not None or source.options.cell_range is not None
    if not isinstance(source.given, str | os.PathLike) or is_placed:
        return None
    path = Path(os.path.expanduser(source.given))  # noqa: PTH111  (pathlib's raises on ~nobody)
    if not path.is_file():
        return None
    if path.suffix.lower() in TEXT_SUFFIXES and path.stat().st_size > LARGE_BYTES:
        return _numbered(_text_batches(path, source, expected), source)
    if path.suffix.lower() == ".parquet":
        return _numbered(_parquet_batches(path, source), source)
    return None


def _text_batches(path: Path, source: Source, expected: Sequence[str]) -> Iterator[RawTable]:
    first = None
    with path.open("rb") as file:
        header = file.readline(BATCH_BYTES)
        while body := file.read(BATCH_BYTES) + file.readline(BATCH_BYTES):
            while body.count(QUOTE) % 2:  # it was cut inside a cell of several lines
                line = file.readline(BATCH_BYTES)
                if not line or len(body) > 2 * BATCH_BYTES:
                    raise ReadWhole
                body += line
            raw = load_content(header + body, source.name, source.options, expected)
            first = first or replace(raw, cells=raw.cells.clear())
            is_alike = raw.cells.columns == first.cells.columns and {*raw.notes} <= {*first.notes}
            if raw.warnings or not is_alike or raw.cells.height != _count_records(body):
                raise ReadWhole
            yield raw


def _count_records(body: bytes) -> int:
    """The lines that end outside quotes."""
    codes = np.frombuffer(body.rstrip(b"\r\n"), np.uint8)
    quotes_before = np.flatnonzero(codes == QUOTE).searchsorted(np.flatnonzero(codes == NEWLINE))
    return 1 + int(np.count_nonzero(quotes_before % 2 == 0))


def _parquet_batches(path: Path, source: Source) -> Iterator[RawTable]:
    file = ParquetFile(path, source.name)
    if file.height * file.width <= LARGE_CELLS:
        raise ReadWhole
    batch_rows = 1 + BATCH_CELLS // file.width
    for start in range(0, file.height, batch_rows):
        yield file.read(start, batch_rows)


def _numbered(batches: Iterator[RawTable], source: Source) -> Iterator[RawTable]:
    """The batches, with their rows' numbers in the whole file."""
    first_row = 2  # below the header
    for raw in batches:
        end = first_row + raw.cells.height
        row_numbers = pl.int_range(first_row, end, eager=True)
        yield replace(raw, row_numbers=row_numbers, options=source.options)
        first_row = end
