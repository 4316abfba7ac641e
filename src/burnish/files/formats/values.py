"""A column of Python values of mixed types, from a sheet or a pandas frame, as a polars column."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import reduce
from typing import Any

import polars as pl

from burnish.cells.text import EXACT_DIGITS, as_text

HEAD = 200  # rows
_DTYPES: dict[type, pl.DataType] = {
    bool: pl.Boolean(),
    float: pl.Float64(),
    date: pl.Date(),
    datetime: pl.Datetime("us"),
    time: pl.Time(),
    timedelta: pl.Duration("us"),
}


def split_values(values: Sequence[Any]) -> tuple[pl.Series, pl.Series | None]:
    """Every value as text; and those of the commonest other type, with nulls between."""
    # Under its titles and its name a column is mostly of one type, which needs no sorting out.
    blocks = [values[:HEAD], values[HEAD:]] if len(values) > 2 * HEAD else [values]
    parts = [_by_type(block) for block in blocks]
    text = pl.concat(text for text, _ in parts)
    typed = {}
    for kind, dtype in _DTYPES.items():
        if any(kind in found for _, found in parts):
            pieces = (
                found[kind] if kind in found else pl.Series(dtype=dtype).clear(len(part))
                for part, found in parts
            )
            typed[kind] = pl.concat(pieces)
    if date in typed and datetime in typed:
        typed[datetime] = typed[datetime].fill_null(typed.pop(date).cast(pl.Datetime("us")))
    return text, max(typed.values(), key=pl.Series.count, default=None)


def _by_type(values: Sequence[Any]) -> tuple[pl.Series, dict[type, pl.Series]]:
    """Every value as text; and for each other type, its values with nulls between."""
    kinds = set(map(type, values)) - {type(None)}
    if int in kinds:
        limit = 10**EXACT_DIGITS
        values = [float(v) if type(v) is int and abs(v) < limit else v for v in values]
        kinds = set(map(type, values)) - {type(None)}

    def only(kind: type) -> Sequence[Any]:
        return values if kinds == {kind} else [v if type(v) is kind else None for v in values]

    typed = {kind: pl.Series(only(kind), dtype=_DTYPES[kind]) for kind in kinds & _DTYPES.keys()}
    plain = typed.keys() - {timedelta}
    texts = [as_text(typed[kind]) for kind in plain]
    if kinds - {str, *plain}:
        words = [None if v is None or type(v) in plain else _spell(v) for v in values]
        texts.append(pl.Series(words, dtype=pl.String))
    elif str in kinds or not texts:
        texts.append(pl.Series(only(str), dtype=pl.String))
    return reduce(pl.Series.fill_null, texts), typed


def join_values(text: pl.Series, typed: pl.Series | None) -> pl.Series:
    """The typed values if they are the whole column, and otherwise the text.

    Whole numbers become integers, and durations seconds.
    """
    if typed is None or typed.count() < max(text.count(), 1):
        return text
    if typed.dtype == pl.Duration:
        typed = typed.dt.total_seconds(fractional=True)
    if typed.dtype != pl.Float64:
        return typed
    whole = typed.cast(pl.Int64, strict=False)
    is_exact = (whole == typed).all() and whole.null_count() == typed.null_count()
    return whole if is_exact else typed


def numbers_among(cells: pl.Series, typed: pl.Series | None) -> pl.Series | None:
    """The stored numbers of a column that `join_values` left as text, if it has any."""
    if typed is None or typed.dtype != pl.Float64 or cells.dtype != pl.String:
        return None
    return typed if typed.count() else None


def _spell(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if not isinstance(value, timedelta):
        return str(value)
    minutes, milliseconds = divmod(round(abs(value).total_seconds() * 1000), 60_000)
    sign = "-" if value < timedelta(0) else ""
    seconds = f"{milliseconds / 1000:06.3f}".rstrip("0").removesuffix(".")
    return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds}"
