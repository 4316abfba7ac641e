"""Headings in a table's body, such as a year over its months, which name the rows under them.

A heading is one cell on a row of its own. So is an entry that has no figures, and it takes more
to tell the two apart: indented names under it, or what `_are_headings` looks for.
"""

from collections.abc import Collection
from functools import reduce
from operator import and_
from typing import NamedTuple

import polars as pl

from burnish.cells.text import SPACES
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
    cells: pl.Series  # for each row of the grid, the heading that it stands under


def find_groups(
    grid: Grid,
    rows: pl.Series,
    sample: list[Row],
    names: list[Row],
    profile: BodyProfile,
    expected: Collection[str],
) -> Groups | None:
    """The headings among the body's `rows`. Under a recipe, only if it has their column."""
    if not (lone := _lone_rows(grid, rows, sample, profile)):
        return None
    name = final_names([*header_names(names, grid.merges), GROUP])[-1]
    places = [row.index for row in lone]
    text = grid.text[lone[0].filled[0]]
    indents = text.str.len_chars() - text.str.strip_chars_start(SPACES).str.len_chars()
    is_under = indents > _carried_down(indents, places)
    is_outline = is_under.gather([at + 1 for at in places]).fill_null(False).all()
    if expected:
        are_headings = name in expected
    else:
        others = rows.filter(~rows.is_in(places))
        are_headings = is_outline or (places[0] == rows[0] and _are_headings(grid, lone, others))
    if not are_headings:
        return None
    cells = _carried_down(text, places).str.strip_chars(SPACES)
    return Groups(lone, name, cells.set(~is_under.fill_null(True), None) if is_outline else cells)


def _lone_rows(grid: Grid, rows: pl.Series, sample: list[Row], profile: BodyProfile) -> list[Row]:
    """The rows of one cell, if the `sample` has any, all share a column and each has rows below."""
    first = next((row for row in sample if len(row.filled) == 1), None)
    if first is None or len(rows) < 2 or profile.width < 2:
        return []
    others = [at for at in profile.used if at not in first.filled]
    is_lone = reduce(and_, (is_blank(grid.text[at].gather(rows)) for at in others))
    has_no_rows = is_lone & is_lone.shift(-1, fill_value=True)
    if has_no_rows.any() or is_lone.sum() > MOST_HEADINGS:
        return []
    lone = rows_at(grid, rows.filter(is_lone))
    return lone if all(row.filled == first.filled for row in lone) else []


def _carried_down(column: pl.Series, places: list[int]) -> pl.Series:
    """In each row, the column's cell at the last of these places."""
    return column.clear(len(column)).scatter(places, column.gather(places)).forward_fill()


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
