"""pandas in and out. Everything inside burnish is polars."""

import os
import sys
from typing import TYPE_CHECKING, Any, TypeAlias

import polars as pl

if TYPE_CHECKING:
    import pandas as pd

FilePath: TypeAlias = str | os.PathLike[str]
Frame: TypeAlias = "pl.DataFrame | pd.DataFrame"
Data: TypeAlias = "FilePath | Frame"


def is_pandas(data: object) -> bool:
    """Whether `data` is a pandas frame or series, without importing pandas to find out."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame | pandas.Series)


def like(table: pl.DataFrame, given: object) -> Any:
    """`table` as pandas if `given` was pandas, and otherwise as it is."""
    return table.to_pandas() if is_pandas(given) else table
