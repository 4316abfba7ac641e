"""Headings in a table's body, such as a year over its months, which name the rows under them.

A heading is one cell on a row of its own, and the table starts with one. So does a list whose
first entry has no figures, and it takes more to tell the two apart: see `_are_headings`.
"""

from collections.abc import Collection
from functools import reduce
from operator import and_
from typing import NamedTuple

import polars as pl

from burnish.files.grid import Grid, is_blank
from burnish.files.layout.naming import header_names
from burnish.files.layout.profile import BodyProfile, profile_of
from burnish.files.layout.sample import Row, first_rows, rows_at
from burnish.files.names import final_names

GROUP = "group"  # the column that headings become
MOST_HEADINGS = 10_000


class Groups(NamedTuple):
    """A table's headings, and the column that they become."""

    headings: list[Row]
    name: str
    cells: pl.Series  # for each row of the grid, the last heading at or above it


def find_groups(
    grid: Grid, rows: pl.Series, names: list[Row], profile: BodyProfile, expected: Collection[str]
) -> Groups | None:
    """The headings among the body's `rows`. Under a recipe, only if it has their column."""
    if not (lone := _lone_rows(grid, rows, profile)):
        return None
    name = final_names([*header_names(names, grid.merges), GROUP])[-1]
    places = [row.index for row in lone]
    others = rows.filter(~rows.is_in(places))
    if not (name in expected if expected else _are_headings(grid, lone, others)):
        return None
    blank = pl.Series(dtype=pl.String).clear(grid.height)
    return Groups(lone, name, blank.scatter(places, [row.first for row in lone]).forward_fill())


def _lone_rows(grid: Grid, rows: pl.Series, profile: BodyProfile) -> list[Row]:
    """The rows of one cell, if they start the table, share a column and each have rows below."""
    if len(rows) < 2 or profile.width < 2:
        return []
    (first,) = rows_at(grid, [rows[0]])
    if len(first.filled) != 1:
        return []
    (column,) = first.filled
    others = [at for at in profile.used if at != column]
    is_lone = reduce(and_, (is_blank(grid.text[at].gather(rows)) for at in others))
    has_no_rows = is_lone & is_lone.shift(-1, fill_value=True)
    if has_no_rows.any() or is_lone.sum() > MOST_HEADINGS:
        return []
    lone = rows_at(grid, rows.filter(is_lone))
    return lone if all(row.filled == first.filled for row in lone) else []


def _are_headings(grid: Grid, lone: list[Row], others: pl.Series) -> bool:
    """Whether several lone cells are unlike the names of the `others`, the rows of data.

    They are if they stand in another column, are of another kind, or are merged across columns;
    or if the names start again under each, and only the heading tells such rows apart.
    """
    if len(lone) < 2 or len(others) <= len(lone):
        return False
    (column,) = lone[0].filled
    merged = {merge.top for merge in grid.merges if merge.right > merge.left}
    if all(row.index in merged for row in lone):
        return True
    profile = profile_of(first_rows(grid, others))
    if not profile.dense or (lone[0].has_values and column in profile.valued):
        return False
    if column != min(profile.dense):
        return column < min(profile.dense) or min(profile.dense) in profile.naming
    if not any(row.kinds[column] in profile.columns[column].kinds for row in lone):
        return True
    names = grid.text[column].gather(others)
    groups = pl.Series([row.index for row in lone], dtype=others.dtype).search_sorted(others)
    is_key = pl.DataFrame({"group": groups, "name": names}).is_unique().all()
    is_name = names.is_in([row.first for row in lone]).any()
    return is_key and not is_name and 2 * names.is_duplicated().sum() > len(names)
