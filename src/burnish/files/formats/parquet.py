"""Parquet files, with the types that pandas and warehouses put in them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from uuid import UUID

import polars as pl

from burnish.errors import BurnishError
from burnish.files.formats.frame import SIGNATURE, plain_columns
from burnish.files.names import final_names
from burnish.files.raw import RawTable, counted_rows

UUID_BYTES = 16
_UNNAMED_INDEX = "__index_level_"
# Without this switch polars panics on a zone that is only an offset, such as +05:30.
_ANY_ZONE = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"
_SWITCHING = Lock()


class ParquetFile:
    """A Parquet file, from its bytes or its path, whose rows can be read a stretch at a time."""

    def __init__(self, content: bytes | Path, source: str) -> None:
        self._source = source
        with self._reading():
            stored = pl.scan_parquet(content, glob=False).collect_schema()
            self._is_ours = SIGNATURE in pl.read_parquet_metadata(content)
            self._rows = pl.scan_parquet(
                content,
                glob=False,
                low_memory=True,
                schema={name: _wanted(dtype) for name, dtype in stored.items()},
                cast_options=pl.ScanCastOptions(
                    datetime_cast=["nanosecond-downcast", "convert-timezone"]
                ),
            )
            self.height: int = self._rows.select(pl.len()).collect().item()
        self.width = len(stored)

    def read(self, start: int = 0, height: int | None = None) -> RawTable:
        """Rows from `start`, counted from 0. Text that burnish wrote as text is not typed again."""
        with self._reading():
            stored = self._rows.slice(start, height).collect()
        columns = [
            column
            for column in stored
            if not (column.name.startswith(_UNNAMED_INDEX) and column.dtype.is_integer())
        ]
        names = ["" if each.name.startswith(_UNNAMED_INDEX) else each.name for each in columns]
        named = zip(columns, final_names(names), strict=True)
        table = plain_columns(pl.DataFrame([_values(each.alias(name)) for each, name in named]))
        settled = frozenset(table.columns if self._is_ours else ())
        return RawTable(table, self._source, row_numbers=counted_rows(table), settled=settled)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with _SWITCHING:
            is_switched_here = _ANY_ZONE not in os.environ
            os.environ.setdefault(_ANY_ZONE, "1")
            try:
                yield
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
                raise BurnishError(
                    "{source} is damaged or incomplete: it is not a valid Parquet file ({cause}). "
                    "Get it again.",
                    source=self._source,
                    cause=str(error).partition("\n")[0],
                ) from error
            finally:
                if is_switched_here:
                    del os.environ[_ANY_ZONE]


def _wanted(dtype: pl.DataType) -> pl.DataType:
    """The type to read a column as. Nanoseconds overflow in 2262, and warehouses write 9999."""
    if not isinstance(dtype, pl.Datetime):
        return dtype
    is_offset = (dtype.time_zone or "").startswith(("+", "-"))
    unit = "us" if dtype.time_unit == "ns" else dtype.time_unit
    return pl.Datetime(unit, "UTC" if is_offset else dtype.time_zone)


def _values(column: pl.Series) -> pl.Series:
    """A column of an extension type, or of UUIDs, in one of polars' own types."""
    dtype = column.dtype
    if isinstance(dtype, pl.BaseExtension):
        stored = column.ext.storage()
        if dtype.ext_name() == "pandas.period":
            return _periods(stored, json.loads(dtype.ext_metadata() or "")["freq"])
        return stored
    if dtype == pl.Binary and _holds_uuids(column):
        keys = [key and str(UUID(bytes=key)) for key in column]
        return pl.Series(column.name, keys, dtype=pl.String)
    return column


def _periods(ordinals: pl.Series, frequency: str) -> pl.Series:
    import pandas as pd

    periods = [None if n is None else str(pd.Period(ordinal=n, freq=frequency)) for n in ordinals]
    return pl.Series(ordinals.name, periods, dtype=pl.String)


def _holds_uuids(column: pl.Series) -> bool:
    """polars drops the mark of a UUID, so they are known by their length and by being no text."""
    keys = column.drop_nulls()
    if not (keys.bin.size() == UUID_BYTES).all():
        return False
    texts = (key.decode(errors="surrogateescape") for key in keys)
    return not all(text.isprintable() for text in texts)
