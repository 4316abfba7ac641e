"""Columns that can teach a model nothing: empty, constant, or one label a row."""

import re

import polars as pl

ID_NAME = re.compile(
    r"(?i:(^|[^a-z])(id|uuid|guid|key|index|idx|no|nr|serial)\.?$|^id[^a-z]|^unnamed|^column_\d+$)"
    r"|[a-z](Id|ID|No)$|编号|序号|编码|单号|工号|学号|账号|卡号|证号|流水号"
)
UNIQUE_SHARE = 0.95
LEAST_ROWS = 10  # among fewer, any column may be all different by chance
TOKEN = r"^[A-Za-z_#-]*[0-9]+$|^[{]?[0-9A-Fa-f-]{16,}[}]?$|^[A-Za-z0-9_-]{16,}$"


def unusable(cells: pl.Series) -> str | None:
    """Why a column should be left out, if it should."""
    if cells.null_count() == len(cells):
        return "it is empty"
    if cells.head(LEAST_ROWS).n_unique() == 1 and cells.n_unique() == 1:
        return "it has the same value in every row"
    if _identifies_rows(cells.drop_nulls()):
        return "it is an identifier, different in nearly every row"
    return None


def names_entities(cells: pl.Series) -> bool:
    """Whether a column's name or cells are those of an identifier, repeated or not."""
    if cells.dtype == pl.String:
        return bool(ID_NAME.search(cells.name) or cells.head(1000).str.contains(TOKEN).all())
    return cells.dtype.is_integer() and bool(ID_NAME.search(cells.name))


def _identifies_rows(cells: pl.Series) -> bool:
    if len(cells) < LEAST_ROWS:
        return False
    counts_up = (
        cells.dtype.is_integer()
        and cells.min() in (0, 1)
        and cells.max() in (len(cells) - 1, len(cells))
    )
    return (counts_up or names_entities(cells)) and cells.n_unique() >= UNIQUE_SHARE * len(cells)
