"""Any table that scikit-learn's encoders take, as polars columns; and their levels back again."""

from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.utils import check_array

from burnish.errors import BurnishError
from burnish.estimators.inputs import user_errors
from burnish.features.onehot import Levels
from burnish.frames import is_pandas


class Column(NamedTuple):
    """A column's cells, with the NumPy type and the mark for a gap that its owner would expect."""

    cells: pl.Series
    dtype: Any = object
    gap: float | None = None

    def categories(self, levels: Levels) -> NDArray[Any]:
        """The levels as they appear in `categories_`."""
        values = [self.gap if level is None else level for level in levels.kept]
        whole = None in levels.kept and np.dtype(self.dtype).kind in "iub"
        return np.array(values, np.float64 if whole else self.dtype)


def columns_of(X: Any) -> list[Column]:
    """Each column of a frame, an array or a list of rows."""
    if not (isinstance(X, pl.DataFrame) or (is_pandas(X) and X.ndim == 2)):
        with user_errors():
            table = check_array(X, dtype=None, ensure_all_finite=False)
        if table.dtype.kind == "U" and not hasattr(X, "dtype"):
            table = np.array(X, object)  # a list of rows may hold numbers beside its text
        return [column_of(values) for values in table.T]
    if 0 in X.shape:
        raise BurnishError(f"The table has no cells to encode: its shape is {X.shape}.")
    if isinstance(X, pl.DataFrame):
        return [_of_polars(cells) for cells in X]
    return [_of_pandas(cells) for _, cells in X.items()]


def column_of(values: NDArray[Any]) -> Column:
    """A one-dimensional array as a column."""
    if values.dtype.kind in "iufb":
        return Column(pl.Series(values), values.dtype, np.nan)
    if values.dtype.kind != "O":
        text = pl.Series(values.astype(str, copy=False).tolist(), dtype=pl.String)
        timed = values.dtype.kind in "mM"
        return Column(text.replace("NaT", None) if timed else text, values.dtype)
    listed = values.tolist()
    try:
        return Column(pl.Series(listed, dtype=pl.String))
    except TypeError:
        return _of_objects(listed)


def _of_objects(values: list[Any]) -> Column:
    cells = [None if cell is None or cell != cell else cell for cell in values]
    gap = np.nan if cells.count(None) > values.count(None) else None
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) == 1 and issubclass(next(iter(kinds)), date | time | timedelta | Decimal):
        cells = [None if cell is None else str(cell) for cell in cells]
    elif not any(all(issubclass(k, family) for k in kinds) for family in (str, Real | np.bool_)):
        names = sorted(kind.__name__ for kind in kinds)
        raise TypeError(f"The argument must be uniformly strings or numbers, but it holds {names}.")
    return Column(pl.Series(cells, strict=False), object, gap)


def _of_polars(cells: pl.Series) -> Column:
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        raise BurnishError(f'The column "{cells.name}" holds {cells.dtype}, not text or numbers.')
    if cells.dtype.is_integer() or cells.dtype.is_float():
        return Column(cells, cells.head(0).to_numpy().dtype, np.nan)
    return Column(cells)


def _of_pandas(cells: Any) -> Column:
    if cells.dtype == "category":
        levels = _of_pandas(cells.cat.categories.to_series())
        codes = pl.Series(cells.cat.codes.to_numpy()).replace(-1, None)
        return Column(levels.cells.gather(codes), levels.dtype, np.nan)
    if getattr(cells.dtype, "storage", None) == "pyarrow":
        return _of_polars(pl.Series(cells))._replace(gap=np.nan)
    plain = isinstance(cells.dtype, np.dtype) and cells.dtype.kind != "O"
    return column_of(cells.to_numpy() if plain else cells.to_numpy(object, na_value=np.nan))
