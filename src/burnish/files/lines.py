"""The records of a text file, for the questions that its cells cannot answer.

Once split, a missing field and an empty one look the same.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property

QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
FIRST_RECORDS, FIRST_BYTES = 200, 1 << 20  # more than the rows that a layout is judged on
_FIRST = re.compile(rb'(?:[^"\n]*+(?:%s[^"\n]*+)*+\n){%d}+' % (QUOTED, FIRST_RECORDS))


@dataclass(frozen=True)
class Lines:
    """UTF-8 text in standard quoting, with its separator."""

    data: bytes = field(repr=False)
    separator: str

    @cached_property
    def first_counts(self) -> list[int]:
        """The number of fields in each of the first records."""
        whole = _FIRST.match(self.data, endpos=FIRST_BYTES)
        head = self.data[: whole.end() if whole else FIRST_BYTES]
        return self._count(re.sub(QUOTED, b"", head).split(b"\n", FIRST_RECORDS)[:FIRST_RECORDS])

    @cached_property
    def counts(self) -> list[int]:
        """The number of fields in every record. This takes a pass over the file."""
        return self._count(re.sub(QUOTED, b"", self.data).split(b"\n"))

    def count_empty_ends(self) -> int:
        """How many records end in an empty field."""
        separator = self.separator.encode()
        ending = b"\r\n" if b"\r\n" in self.data[:FIRST_BYTES] else b"\n"
        return self.data.count(separator + ending) + self.data.endswith(separator)

    def quotes_row_numbers(self) -> bool:
        """Whether a line starts with a number in quotes and has a bare one too, as R's do."""
        mark = re.escape(self.separator.encode())
        numbered = re.compile(rb'\n"\d+"(?:%s%s)*+%s-?\d' % (mark, QUOTED, mark))
        return bool(numbered.search(self.data, endpos=FIRST_BYTES))

    def _count(self, records: list[bytes]) -> list[int]:
        separator = self.separator.encode()
        return [record.count(separator) + 1 for record in records]
