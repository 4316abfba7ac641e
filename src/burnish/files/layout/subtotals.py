"""Sums and means under groups of rows, with no word for a total to know them by.

The suspects are the rows that have figures and none of the names, dates and codes that the others
have, and those labelled as a mean. A table is built one way throughout, so they are judged
together: if most work out from the rows above them, those are no data. A few that come right among
many rows with a name missing are chance.
"""

import re
from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

import polars as pl

from burnish.cells.kinds import NUMERIC
from burnish.cells.lexicon import SUMMARY
from burnish.files.grid import Grid
from burnish.files.layout.profile import BodyProfile
from burnish.files.layout.sample import Row, rows_at
from burnish.files.layout.sums import STRONG_SUM, SUM, Sums
from burnish.files.layout.totals import LABEL_COLUMNS, MOST_TOTALS

_SUMMARY_LABEL = rf"(?i)^\s*(?:{SUMMARY})\s*[:：]?\s*$"
BEYOND_CHANCE = 3 * STRONG_SUM  # with this much evidence, a quarter of the suspects is enough
TRIED_FIRST = 20  # suspects; if few of so many work out, the rest are not looked at


class Subtotals(NamedTuple):
    """Rows of the grid that work out from those above, and others of their shape that do not."""

    found: Sequence[int] = ()
    doubtful: Sequence[int] = ()


def find_subtotals(grid: Grid, rows: pl.Series, profile: BodyProfile) -> Subtotals:
    """The rows among the body's `rows` that are the sum or the mean of a group above them."""
    summed = profile.summed
    if not summed or len(rows) < 2:
        return Subtotals()
    suspects = pl.concat([nameless_rows(grid, rows, profile), _labelled(grid, rows, profile)])
    if len(suspects) == 0:
        return Subtotals()
    places = rows.search_sorted(suspects.unique().sort()).to_list()
    if len(places) > min(len(rows) // 2, MOST_TOTALS):
        return Subtotals()
    if len(places) > TRIED_FIRST:
        first = places[:TRIED_FIRST]
        if not _worked_out(Sums(grid, rows.head(first[-1] + 1), summed, first)).found:
            return Subtotals()
    return _worked_out(Sums(grid, rows, summed, places))


def _worked_out(sums: Sums) -> Subtotals:
    """The suspects, which `sums` leaves out, that come right. None do unless enough do."""
    places = sums.left_out
    suspects = rows_at(sums.grid, sums.rows.gather(places))
    found, evidence, n_judged = [], 0.0, 0
    for at, above, row in zip(places, [-1, *places], suspects, strict=False):
        figures = [column for column in sums.columns if row.kinds[column] in NUMERIC]
        n_judged += bool(figures)
        # It closes its own group, or the whole table.
        matches = max(
            (sums.weigh(at, start, at, or_mean=True) for start in (above + 1, 0)), key=sum
        )
        if 2 * len(matches) >= len(figures) > 0:  # the others may be ratios of the sums
            found.append(row)
            evidence += sum(matches)
        elif figures and at - above == 2 and _repeats_above(sums, at, row, figures):
            found.append(row)
    are_most = 2 * len(found) > n_judged and evidence >= SUM
    are_many = 4 * len(found) > n_judged and evidence >= BEYOND_CHANCE
    if not are_most and not are_many:
        return Subtotals()
    shapes = {tuple(row.filled) for row in found}
    alike = {row.index for row in suspects if tuple(row.filled) in shapes}
    indices = [row.index for row in found]
    return Subtotals(indices, sorted(alike.difference(indices)))


def _repeats_above(sums: Sums, at: int, row: Row, figures: list[int]) -> bool:
    """Whether a row has the figures of the one above, as the sum of a group of one does."""
    (above,) = rows_at(sums.grid, [sums.rows[at - 1]])
    return all(row.cells[column] == above.cells[column] for column in figures)


def nameless_rows(grid: Grid, rows: pl.Series, profile: BodyProfile) -> pl.Series:
    """The rows that are blank in every column of names, dates or codes that most rows fill."""
    naming = [
        at
        for at, column in profile.columns.items()
        if column.usual not in NUMERIC and 2 * len(column.cells) > len(profile.rows)
    ]
    if not naming or not all(grid.text[at].has_nulls() for at in naming):
        return rows.clear()
    blank = reduce(and_, (grid.text[at].is_null() for at in naming)).arg_true()
    blank = blank.filter(blank.is_between(rows[0], rows[-1]))
    return blank.filter(rows.gather(rows.search_sorted(blank)) == blank)


def _labelled(grid: Grid, rows: pl.Series, profile: BodyProfile) -> pl.Series:
    """The rows with a label such as "Average", in a column where one of the first rows has one."""
    for at in list(profile.columns)[: LABEL_COLUMNS - 1]:
        if any(re.match(_SUMMARY_LABEL, cell) for cell in set(profile.columns[at].cells)):
            return rows.filter(grid.text[at].gather(rows).str.contains(_SUMMARY_LABEL))
    return rows.clear()
