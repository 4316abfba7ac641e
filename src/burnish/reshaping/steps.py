"""What was done to the shape of a table, as a value that a recipe keeps and replays."""

from dataclasses import replace

import msgspec
import polars as pl

from burnish.files.names import name_key
from burnish.files.raw import RawTable
from burnish.reshaping.columns import filled_down, renamed
from burnish.reshaping.unpivot import PERIOD, has_periods, unpivoted


class Reshaping(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The steps between a file's table and the one that is cleaned. These fields are saved."""

    all_sheets: bool = False
    aliases: dict[str, str] = {}  # each other name that a column has had, with its own
    optional: tuple[str, ...] = ()  # columns that some files lacked
    fill_down: tuple[str, ...] = ()
    unpivot: bool = False


def replay(raw: RawTable, reshaping: Reshaping) -> RawTable:
    """One more table, in the shape that the earlier ones were given."""
    return with_optional(reshaped(with_aliases(raw, reshaping), reshaping), reshaping)


def with_aliases(raw: RawTable, reshaping: Reshaping) -> RawTable:
    """The table with its columns under their own names, unless it has a column of that name."""
    if not reshaping.aliases:
        return raw
    own_names = {name_key(alias): name for alias, name in reshaping.aliases.items()}
    taken = set(raw.cells.columns)
    names = {}
    for column in raw.cells.columns:
        name = reshaping.aliases.get(column) or own_names.get(name_key(column), column)
        if name not in taken:
            names[column] = name
            taken.add(name)
    return renamed(raw, names)


def reshaped(raw: RawTable, reshaping: Reshaping) -> RawTable:
    """The table filled down and unpivoted. One that is in rows of periods already is left so."""
    raw = filled_down(raw, [name for name in reshaping.fill_down if name in raw.cells])
    is_long = PERIOD in raw.cells and not has_periods(raw)
    return unpivoted(raw) if reshaping.unpivot and not is_long else raw


def with_optional(raw: RawTable, reshaping: Reshaping) -> RawTable:
    """The table with a blank column for each optional one that it lacks."""
    present = set(map(name_key, raw.cells.columns))
    absent = [name for name in reshaping.optional if name_key(name) not in present]
    if not absent:
        return raw
    cells = raw.cells.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    positions = list(raw.column_positions or range(raw.cells.width))
    beyond = range(max(positions) + 1, max(positions) + 1 + len(absent))
    return replace(raw, cells=cells, column_positions=[*positions, *beyond])
