"""Places in a sheet, as a spreadsheet names them."""

import re
from functools import cache

_RANGE = re.compile(r"([A-Z]{1,4})([1-9]\d{0,9})?:([A-Z]{1,4})([1-9]\d{0,9})?")
NO_END = 1 << 40


def column_letters(position: int) -> str:
    """A spreadsheet's name for a column counted from 0: A, B, ..., Z, AA."""
    quotient, remainder = divmod(position, 26)
    return (column_letters(quotient - 1) if quotient else "") + chr(ord("A") + remainder)


@cache
def column_position(letters: bytes) -> int:
    """A column's place from 0, from its letters."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def address(row: int, column: int) -> str:
    """The name of the cell at a row and a column counted from 0, such as C17."""
    return f"{column_letters(column)}{row + 1}"


def split_range(text: str) -> tuple[range, range] | None:
    """The rows and the columns, from 0, of B2:F40, B2:F or B:F. None if it is no such range."""
    found = _RANGE.fullmatch(re.sub(r"[$\s]", "", text).replace("：", ":").upper())
    if found is None:
        return None
    left, top, right, bottom = found.groups()
    rows = range(int(top or 1) - 1, int(bottom or NO_END))
    columns = range(column_position(left.encode()), column_position(right.encode()) + 1)
    return (rows, columns) if rows and columns else None
