"""Tables that come with names and types: polars and pandas frames, and rows as dicts."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from burnish.cells.text import FEW
from burnish.errors import BurnishError
from burnish.files.formats.values import join_values, numbers_among, split_values
from burnish.files.names import final_names
from burnish.files.raw import RawTable
from burnish.frames import Frame, Record
from burnish.messages import Message

SIGNATURE = "burnish"  # the metadata key that marks a file as written by us
_GAPS = ("nan", "NaN", "NaT", "<NA>")

# A column's cells, and the numbers that were stored among them if they are text.
_Cells = tuple[pl.Series, pl.Series | None]


def from_frame(frame: Frame) -> RawTable:
    """Every row and column of a polars or pandas frame."""
    if not isinstance(frame, pl.DataFrame):
        return _table(_pandas_names(frame), (_from_pandas(column) for _, column in frame.items()))
    return RawTable(plain_columns(as_polars(frame)), str(Message("the table")))


def from_records(records: Sequence[Record]) -> RawTable:
    """Rows given as dicts. A key that a row lacks is a blank cell."""
    for number, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise BurnishError(
                "Row {number} of the list is a {kind}, but the first is a dict. Give a dict for "
                "every row.",
                number=number,
                kind=type(record).__name__,
            )
    keys = list(dict.fromkeys(key for record in records for key in record))
    columns = ([record.get(key) for record in records] for key in keys)
    return from_lists([str(key) for key in keys], columns)


def from_lists(names: Sequence[str], columns: Iterable[Sequence[Any]]) -> RawTable:
    """Columns given as lists of any values. NaN is a blank cell."""
    without_nan = ([None if _is_nan(value) else value for value in column] for column in columns)
    return _table(final_names(names), map(_from_values, without_nan))


def as_polars(frame: Frame) -> pl.DataFrame:
    """A frame's cells in polars, whatever its names and its columns of objects hold."""
    if not isinstance(frame, pl.DataFrame):
        columns = zip(_pandas_names(frame), frame.items(), strict=True)
        return pl.DataFrame([_from_pandas(column)[0].alias(name) for name, (_, column) in columns])
    if "" not in frame and "*" not in frame:
        return frame
    renamed = zip(frame.get_columns(), final_names(frame.columns), strict=True)
    return pl.DataFrame([column.alias(name) for column, name in renamed])


def plain_columns(table: pl.DataFrame) -> pl.DataFrame:
    """The table with only text, numbers, truth values, dates and times in it."""
    if all(map(_is_plain, set(table.dtypes))):
        return table
    return pl.DataFrame([_plain(column).alias(column.name) for column in table])


def _table(names: Sequence[str], columns: Iterable[_Cells]) -> RawTable:
    named = dict(zip(names, columns, strict=True))
    table = pl.DataFrame([cells.alias(name) for name, (cells, _) in named.items()])
    numbers = {name: stored for name, (_, stored) in named.items() if stored is not None}
    return RawTable(plain_columns(table), str(Message("the table")), numbers=numbers)


def _is_nan(value: Any) -> bool:
    """Whether a value is NaN, NaT or pandas' NA, none of which equals itself."""
    return value is not None and (value == value) is not True and str(value) in _GAPS


def _is_plain(dtype: pl.DataType) -> bool:
    others = (pl.String, pl.Boolean, pl.Date, pl.Datetime, pl.Time)
    return dtype.is_integer() or dtype.is_float() or dtype in others


def _plain(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if _is_plain(dtype):
        return column
    if isinstance(dtype, pl.Decimal):
        return column.cast(pl.Float64 if dtype.scale else pl.String)  # whole ones may be long ids
    if dtype == pl.Duration:
        return column.dt.total_seconds(fractional=True)
    if dtype in (pl.Categorical, pl.Enum, pl.Null):
        return column.cast(pl.String)
    return _from_values(column.to_list())[0]


def _pandas_names(frame: Any) -> list[str]:
    labels = (label if isinstance(label, tuple) else (label,) for label in frame.columns)
    return final_names([" ".join(filter(None, map(str, parts))) for parts in labels])


def _from_pandas(column: Any) -> _Cells:
    if hasattr(column.dtype, "fill_value"):
        column = column.sparse.to_dense()
    if column.dtype == "category":
        column = column.astype(object)
    if zone := getattr(column.dtype, "tz", None):
        instants = pl.Series(column.dt.tz_convert(None).to_numpy()).dt.replace_time_zone("UTC")
        # zoneinfo and pytz each have their word for a name. polars has no zones without one.
        name = getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC"
        return instants.dt.convert_time_zone(name), None
    is_arrow = getattr(column.dtype, "storage", None) == "pyarrow"
    if column.dtype.kind in "biufmM" or column.dtype == "string":
        if isinstance(column.dtype, np.dtype):
            return pl.Series(column.to_numpy(), nan_to_null=True), None
        if is_arrow and (len(column) > FEW or column.dtype != "string"):  # a few are sooner listed
            return pl.Series(column, nan_to_null=True), None
        return _from_nullable(column), None
    gaps = column.isna().tolist()
    return _from_values([None if gap else v for v, gap in zip(column.tolist(), gaps, strict=True)])


def _from_nullable(column: Any) -> pl.Series:
    """One of pandas' own types that can hold gaps. polars would need pyarrow to take it."""
    if column.dtype == "string":
        return pl.Series(column.to_numpy(object, na_value=None).tolist(), dtype=pl.String)
    values = pl.Series(column.to_numpy(column.dtype.numpy_dtype, na_value=0), nan_to_null=True)
    return values.scatter(np.flatnonzero(column.isna()), None)


def as_pandas(table: pl.DataFrame) -> Any:
    """A table in pandas' default types. polars' own conversion needs pyarrow, which is large."""
    import pandas as pd

    return pd.DataFrame({column.name: _to_pandas(column) for column in table}, copy=False)


def _to_pandas(column: pl.Series) -> Any:
    import pandas as pd

    dtype = column.dtype
    if dtype == pl.String:
        if pd.StringDtype().storage == "pyarrow":  # so pandas has it, and no string is copied
            return column.to_pandas()
        return pd.Series(column.to_numpy(), dtype="str")
    if dtype in (pl.Categorical, pl.Enum):
        return pd.Series(column.to_numpy(), dtype="category")
    if dtype == pl.Date:
        column = column.cast(pl.Datetime("ms"))
    values = pd.Series(column.to_numpy(writable=True), copy=False)
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return values.dt.tz_localize("UTC").dt.tz_convert(dtype.time_zone)
    return values


def _from_values(values: Sequence[Any]) -> _Cells:
    text, typed = split_values([_simple(value) for value in values])
    cells = join_values(text, typed)
    return cells, numbers_among(cells, typed)


def _simple(value: Any) -> Any:
    """A list or a dict as JSON text. A datetime with a zone keeps it by way of its text."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value) if getattr(value, "tzinfo", None) else value
