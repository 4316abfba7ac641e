"""What a user can say about how a table is read."""

from typing import TypedDict


class ReadOptions(TypedDict, total=False):
    """Each option settles something that is otherwise worked out from the cells."""

    sheet: str | None
    header_row: int | None  # counted from 1, as in the spreadsheet; 0 when there is no header
    encoding: str | None
    day_first: bool | None
    decimal: str | None  # "." or ","
