"""What a user can say about how a table is read."""

from collections.abc import Mapping
from dataclasses import dataclass

from burnish.errors import BurnishError
from burnish.files.addresses import split_range
from burnish.messages import Option
from burnish.options import Options, option

MOST_ROWS = 1 << 31


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    """Each option settles something that is otherwise worked out from the cells."""

    heading = "Reading the file"

    sheet: str | None = option(None, "The sheet to read, if not the first table.", metavar="NAME")
    cell_range: str | None = option(
        None, "The cells that hold the table, such as B2:F40 or B:F.", metavar="RANGE"
    )
    header_row: int | None = option(
        None, "The header's row, from 1; 0 for none.", metavar="ROW", parse=int
    )
    encoding: str | None = option(None, "A text file's encoding, such as gbk.", metavar="NAME")
    day_first: bool | None = option(
        None,
        "How to read 03/04/2024 where no cell settles it.",
        flags="--day-first/--month-first",
    )
    decimal: str | None = option(None, 'The decimal mark, "." or ",".', metavar="MARK")
    types: Mapping[str, str] = option(
        {}, "A column's type, where its cells do not settle it.", metavar="COL=KIND", flags="--type"
    )

    def check(self) -> None:
        types: object = self.types
        if not isinstance(types, Mapping):
            raise BurnishError(
                "Give each column with its kind, as in {example}.",
                example=Option("types", {"ZIP": "text"}),
            )
        if self.decimal not in (None, ".", ","):
            raise BurnishError(
                'The decimal mark must be "." or ",", not "{mark}".', mark=self.decimal
            )
        if self.cell_range is not None and split_range(str(self.cell_range)) is None:
            raise BurnishError(
                '"{text}" is not a range of cells. Write it as B2:F40, or B:F for whole columns.',
                text=self.cell_range,
            )
        row = self.header_row
        if row is not None and not (isinstance(row, int) and 0 <= row < MOST_ROWS):
            raise BurnishError(
                "The header's row counts from 1, or is 0 for none. {row!r} is neither.", row=row
            )
