"""Many files at once. Small text files from one export are split and searched as one.

Finding a table costs a few milliseconds however short it is. So files under the same first line
are joined, and if the whole is a header over nothing but data, each takes its own rows of it. A
file whose first or last row might be something else is read alone. Cells are still text here, so
each file keeps its own way of writing numbers and dates.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from burnish.errors import BurnishError
from burnish.files.formats.encoding import DecodedText
from burnish.files.formats.text.delimited import read_delimited
from burnish.files.grid import Grid
from burnish.files.layout.plain import plain_spans
from burnish.files.layout.table import find_table
from burnish.files.load import delimited_text, load_content, table_in
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.parallel.threads import thread_map

LARGE_FILE = 1 << 23  # bytes; beside splitting so many, finding the table costs nothing
FEWEST_FILES = 4


class _Text(NamedTuple):
    """A delimited file, and where its first line ends."""

    source: str
    text: DecodedText
    header_size: int

    @property
    def header(self) -> bytes:
        return self.text.data[: self.header_size]


def load_each(files: Sequence[Source], expected: Sequence[str]) -> list[RawTable]:
    """The table of each source, as its own `load` gives it. All have the same options."""
    options = files[0].options
    if len(files) < FEWEST_FILES or options.header_row is not None or options.cell_range:
        return thread_map(lambda file: file.load(expected), files)

    def load_or_decode(file: Source) -> RawTable | _Text:
        if not file.is_file:
            return file.load(expected)
        data, source = file.content()
        text = delimited_text(data, source, options) if len(data) < LARGE_FILE else None
        if text is None:
            return load_content(data, source, options, expected)
        return _Text(source, text, text.data.find(b"\n") + 1)

    loaded = thread_map(load_or_decode, files)
    by_header: dict[bytes, dict[int, _Text]] = defaultdict(dict)
    for at, each in enumerate(loaded):
        if isinstance(each, _Text):
            by_header[each.header][at] = each
    joined: dict[int, RawTable | None] = {}
    for texts in by_header.values():
        if len(texts) >= FEWEST_FILES:
            with suppress(BurnishError):  # the file at fault is named when it is read alone
                joined.update(
                    zip(texts, _joined([*texts.values()], options, expected), strict=False)
                )

    def finish(at: int) -> RawTable:
        each = loaded[at]
        if isinstance(each, _Text):
            found = joined.get(at) or read_delimited(each.text.data, each.source, expected)
            each = table_in(found, each.text, options, expected)
        return replace(each, options=options)

    is_all_found = len(joined) == len(files) and all(joined.values())
    return thread_map(finish, range(len(files)), threads=1 if is_all_found else None)


def _joined(
    texts: list[_Text], options: ReadOptions, expected: Sequence[str]
) -> list[RawTable | None]:
    """Each file's table, or None if it must be read alone. The list is empty if all must."""
    first = texts[0]
    if not _plain_table(first.text.data, first.source, options, expected):
        return []
    parts: list[bytes | memoryview] = [first.header]
    heights = []
    for _, text, header_size in texts:
        is_open = not text.data.endswith(b"\n")
        parts += [memoryview(text.data)[header_size:], b"\n" * is_open]
        n_ends = np.count_nonzero(np.frombuffer(text.data, np.uint8) == ord("\n"))
        heights.append(int(n_ends) - 1 + is_open)
    whole = _plain_table(b"".join(parts), first.source, options, expected)
    if whole is None or whole.cells.height != sum(heights):  # a line is not always a row
        return []
    spans = [range(*ends) for ends in pairwise(accumulate(heights, initial=0))]
    grid = Grid(whole.cells.get_columns(), whole.source, separator=whole.separator)
    numbers = pl.int_range(2, max(heights) + 2, dtype=pl.UInt32, eager=True)

    def own_table(source: str, span: range) -> RawTable:
        cells = whole.cells.slice(span.start, len(span))
        return replace(whole, cells=cells, source=source, row_numbers=numbers.slice(0, len(span)))

    return [
        own_table(text.source, span) if is_plain else None
        for text, span, is_plain in zip(texts, spans, plain_spans(grid, spans), strict=True)
    ]


def _plain_table(
    data: bytes, source: str, options: ReadOptions, expected: Sequence[str]
) -> RawTable | None:
    """The table, if it is one line of names over data, with nothing to remark on."""
    grid = read_delimited(data, source, expected)
    table = find_table(grid, options, expected)
    is_whole = table.cells.shape == (grid.height - 1, len(grid.text))
    return table if is_whole and table.header_rows == (1,) and not table.notes else None
