"""The account of every cell whose meaning changed, or might."""

import polars as pl

SCHEMA = pl.Schema(
    {
        "cell": pl.String,  # such as C17, in the user's file
        "row": pl.Int64,  # from 0, in the result
        "column": pl.String,
        "before": pl.String,
        "after": pl.String,
        "rule": pl.String,
        "reason": pl.String,
        "applied": pl.Boolean,  # false for a suggestion or a flag
    }
)


def column_letters(position: int) -> str:
    """A spreadsheet's name for a column counted from 0: A, B, ..., Z, AA."""
    quotient, remainder = divmod(position, 26)
    return (column_letters(quotient - 1) if quotient else "") + chr(ord("A") + remainder)
