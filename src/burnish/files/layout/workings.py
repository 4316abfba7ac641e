"""Rows at either end of a table that are not like its others: statistics, weights, scratch work.

The run of such rows at each end is scored as a whole, in rough natural log odds that it is no data.
It is set aside above 0. Rows with no name that score a little less stay, with a warning.
"""

import re
from itertools import takewhile
from typing import NamedTuple

import polars as pl

from burnish.cells.kinds import NUMERIC, TRUTH
from burnish.cells.lexicon import SUMMARY
from burnish.files.grid import Grid
from burnish.files.layout.column_kinds import DENSE
from burnish.files.layout.profile import BodyProfile, body_profile
from burnish.files.layout.sample import PLAIN_SAMPLE, Row, rows_at
from burnish.files.layout.sums import Sums
from burnish.files.layout.totals import LABEL_COLUMNS, MANY_ROWS

_STATISTIC = re.compile(
    rf"(?i)(?:weighted |overall |加[权權])?(?:{SUMMARY})\s*"
    r"(?:[(（].*[)）]|(?:of|for|,) .*)?\s*[:：]?"
)
MOST_ABOVE, MOST_UNDER = 4, 60  # rows
LEAST_BODY = 3  # rows, to tell what the table's are like

PRIOR = -3.0
SET_OFF = 2.0  # blank rows part it from a table that has none
STATISTIC, ANOTHER_STATISTIC = 1.5, 2.0  # "Mean"; and "Max" too
ARE_MEANS = 3.0
NAMELESS = 1.5
MISPLACED = 1.25  # words among figures or the reverse, or cells in a column that the table lacks
PART_FILLED = 0.75  # it has under half the cells that the others always have
LONG_TABLE = 0.5  # and none of its many other rows is like this
VERY_MANY_ROWS = 100  # that counts twice
IN_DOUBT = -1.75


class Workings(NamedTuple):
    """Rows of the grid that are no data, and others that may not be."""

    found: list[int]
    doubtful: list[int]


def find_workings(grid: Grid, rows: pl.Series, profile: BodyProfile) -> Workings:
    """The workings among the body's `rows`."""
    workings = Workings([], [])
    if len(rows) <= LEAST_BODY:
        return workings
    first, last = ends = rows_at(grid, [rows[0], rows[-1]])
    are_alike = first.filled == last.filled and not any(map(profile.misplaced_in, ends))
    if are_alike and not names_statistic(last):
        return workings
    middle = len(rows) // 2
    upper = rows.head(max(middle, LEAST_BODY))
    lower = rows.slice(min(middle, MOST_ABOVE))
    above, under = rows.head(min(middle, MOST_ABOVE)), rows.slice(len(upper)).tail(MOST_UNDER)
    for outer, inner in (above, lower), (under.reverse(), upper):
        usual = body_profile(rows_at(grid, inner.head(PLAIN_SAMPLE)))
        is_under = inner is upper
        run = _unlike_run(rows_at(grid, outer), usual, is_under)
        if len(run) == MOST_UNDER:
            continue  # so many are a sparse part of the table
        scores = {n: _weigh(grid, rows, run[:n], usual) for n in _sizes(grid, rows, run, usual)}
        if not scores:
            continue
        size = max(scores, key=lambda n: (scores[n] > 0, n))
        indices = sorted(row.index for row in run[:size])
        if scores[size] > 0:
            workings.found.extend(indices)
        elif scores[size] > IN_DOUBT and _is_nameless(run[0], usual) and run[0].has_values:
            workings.doubtful.extend(indices)
    return workings


def _unlike_run(rows: list[Row], profile: BodyProfile, is_under: bool) -> list[Row]:
    """As many of these rows as are unlike the table's. They run from its end inwards."""
    has_statistics = any(map(names_statistic, profile.rows))

    def is_unlike(row: Row) -> bool:
        if is_under and names_statistic(row) and not has_statistics:
            return True
        return _is_nameless(row, profile) or _is_wordless(row, profile) or profile.is_unlike(row)

    return list(takewhile(is_unlike, rows))


def _sizes(grid: Grid, rows: pl.Series, run: list[Row], profile: BodyProfile) -> list[int]:
    """How many rows of a run may be workings. It may take in sparse rows of data.

    So it may end at any gap in it, and its part past the last gap needs some evidence of its own.
    """
    gaps = [n for n in range(1, len(run)) if abs(run[n].index - run[n - 1].index) > 1]
    if not gaps:
        return [len(run)] if run else []
    rest = rows.head(-gaps[-1]) if run[0].index == rows[-1] else rows.slice(gaps[-1])
    return (
        [*gaps, len(run)]
        if _weigh(grid, rest, run[gaps[-1] :], profile) > PRIOR + LONG_TABLE
        else gaps
    )


def _weigh(grid: Grid, rows: pl.Series, run: list[Row], profile: BodyProfile) -> float:
    """The evidence that a run of rows, from one end of `rows` inwards, is no data."""
    is_under = run[0].index == rows[-1]
    others = rows.head(-len(run)) if is_under else rows.slice(len(run))
    step = abs(run[-1].index - others[-1 if is_under else 0])
    is_set_off: bool = is_under and step > 1 and others[-1] - others[0] < len(others) / DENSE
    labels = {names_statistic(row).casefold() for row in run if is_under} - {""}
    n_rows = len(run)
    score = PRIOR + SET_OFF * is_set_off + LONG_TABLE * (len(others) >= MANY_ROWS)
    score += LONG_TABLE * (len(others) >= VERY_MANY_ROWS)
    score += STATISTIC * bool(labels) + ANOTHER_STATISTIC * (len(labels) > 1)
    are_nameless = (
        _is_nameless(r, profile) or (is_set_off and _is_wordless(r, profile)) for r in run
    )
    if is_set_off or _are_all_named(grid, others, profile):
        score += NAMELESS * sum(are_nameless) / n_rows
    score += MISPLACED * sum(profile.misplaced_in(row) > 0 for row in run) / n_rows
    score += (
        PART_FILLED * sum(2 * profile.missing_in(row) > len(profile.dense) for row in run) / n_rows
    )
    if score <= 0 and is_under:
        score += ARE_MEANS * _has_means(grid, rows, run, profile)
    return score


def _has_means(grid: Grid, rows: pl.Series, run: list[Row], profile: BodyProfile) -> bool:
    """Whether a labelled row has the means of the rows above the run, as far as it shows them."""
    stop = len(rows) - len(run)
    sums = Sums(grid, rows, profile.summed, [])
    for at, row in zip(range(len(rows) - 1, -1, -1), run, strict=False):
        figures = sum(row.kinds[column] in NUMERIC for column in profile.summed)
        if names_statistic(row) and 2 * sums.count_means(at, stop) > figures:
            return True
    return False


def names_statistic(row: Row) -> str:
    """The cell that names a statistic, if there is one."""
    cells = (row.cells[column] for column in row.filled[: LABEL_COLUMNS - 1])
    return next(filter(_STATISTIC.fullmatch, cells), "")


def _keys(profile: BodyProfile) -> list[int]:
    """The columns that a row is known by: its names and its number."""
    first = min(profile.used, default=0)
    is_numbered = first in profile.dense and profile.columns[first].is_numbering
    naming = [at for at in profile.naming if profile.usual[at] != TRUTH]
    return [first, *naming] if is_numbered else naming


def _are_all_named(grid: Grid, rows: pl.Series, profile: BodyProfile) -> bool:
    """Whether some column has a name or a number for every one of these rows."""
    return any(not grid.text[at].gather(rows).has_nulls() for at in _keys(profile))


def _is_nameless(row: Row, profile: BodyProfile) -> bool:
    """Whether a row lacks all that the others are known by."""
    cells = [row.cells[at] for at in _keys(profile)]
    return "" in cells and set(cells) <= {"", names_statistic(row)}


def _is_wordless(row: Row, profile: BodyProfile) -> bool:
    """Whether a row has only figures, in a table that names a group of rows on its first."""
    worded = [at for at in profile.used if profile.columns[at].has_only_words]
    is_outline = bool(worded) and min(worded) == min(profile.used) and not profile.naming
    return is_outline and not any(row.cells[at] for at in worded)
