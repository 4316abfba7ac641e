"""A sheet's XML, searched with polars' regular expressions: several times as fast as `re`."""

from itertools import pairwise

import polars as pl

PIECE = 1 << 20  # bytes


class SheetXml:
    """The XML as bytes, and as pieces of text that each hold whole rows."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        starts = [0]
        while (start := content.find(b"<row ", starts[-1] + PIECE)) > 0:
            starts.append(start)
        view = memoryview(content)
        spans = pairwise([*starts, len(content)])
        self._pieces = pl.Series([str(view[start:stop], errors="replace") for start, stop in spans])

    def has(self, pattern: str) -> bool:
        """Whether a pattern is found."""
        return self._pieces.str.contains(pattern).any()

    def find_all(self, pattern: str) -> pl.Series:
        """The text of every match, in order."""
        return self._pieces.str.extract_all(pattern).explode(empty_as_null=False)
