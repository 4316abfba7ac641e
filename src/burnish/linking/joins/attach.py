"""Bring a second table's columns to the first. The exact and the fuzzy join both end here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import polars as pl

from burnish.files.names import unused_name

TAKEN = "_right"  # the suffix of a column whose name the left table has


@dataclass(frozen=True)
class Attached:
    """The left table's rows, with the columns that they gained."""

    table: pl.DataFrame
    units: dict[str, str]
    added: dict[str, str]  # each new column's name here, by the name that it came with


def partner_rows(asked: pl.Series, keys: pl.Series) -> pl.Series:
    """For each value asked, the first position of it among `keys`, or null."""
    firsts = keys.to_frame("key").with_row_index("row").unique("key", keep="first")
    return asked.to_frame("key").join(firsts, on="key", how="left", maintain_order="left")["row"]


def attach(
    table: pl.DataFrame,
    units: Mapping[str, str],
    columns: Iterable[pl.Series],
    their_units: Mapping[str, str],
) -> Attached:
    """`table` with these columns after its own, each under a name that is still free."""
    taken, added, all_units = set(table.columns), {}, dict(units)
    for column in columns:
        name = added[column.name] = free_name(column.name, taken)
        table = table.with_columns(column.alias(name))
        if column.name in their_units:
            all_units[name] = their_units[column.name]
    return Attached(table, all_units, added)


def free_name(name: str, taken: set[str], suffix: str = TAKEN) -> str:
    """The name, with a suffix if it is among those `taken`. It is then taken too."""
    name = unused_name(name, taken, suffix)
    taken.add(name)
    return name
