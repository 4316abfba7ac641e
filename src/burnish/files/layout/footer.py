"""Where a table's footnotes start: at the first of its last, slight rows that is like a note."""

import re

import polars as pl

from burnish.cells.kinds import WORD
from burnish.files.grid import Grid
from burnish.files.layout.column_kinds import LEAST_CELLS
from burnish.files.layout.profile import BodyProfile
from burnish.files.layout.roles import SENTENCE_BYTES
from burnish.files.layout.sample import Row, rows_at
from burnish.files.layout.words import NOTE

TAIL_ROWS = 40  # the most footnotes looked for
PROSE, PROSE_SLACK = 1.5, 6  # a note is this much longer than any cell above it
_SENTENCE = re.compile(r"。$|(?:\S+ ){3}[a-z]{4,}\.$")  # and not "Acme Tools and Co."

# The evidence that a row with few cells is a note, and not a short row of data.
SHORT_ROW = -1.5
MARKED = 4.0  # "Source: …", "* …"
SENTENCE = LABELLED = 2.0
APART = LONGER = MISPLACED = 1.0  # under a gap; longer than its column's cells; a word among values
RECURS = -3.0  # its text stands above too, or many rows above have a lone cell there


def find_footnotes(grid: Grid, rows: pl.Series, profile: BodyProfile, cautious: bool) -> list[Row]:
    """The notes at the end of `rows`. If `cautious`, only from one that is marked as a note."""
    last = rows_at(grid, rows.tail(2))
    if len(last) > 1 and not cautious and _is_prose(last[-1], profile):
        return last[-1:]
    if not _is_slight(last[-1], profile) and not _is_under_label(last[-1], last[0], profile):
        return []
    tail = rows_at(grid, rows.tail(TAIL_ROWS + 1))
    start = len(tail)
    for at in range(len(tail) - 1, 0, -1):
        row = tail[at]
        if _is_under_label(row, tail[at - 1], profile):
            continue
        if not _is_slight(row, profile):
            is_wordy = profile.valued and not profile.fits_in(row)
            if is_wordy and 2 * len(row.filled) < profile.width:
                continue  # a note with a separator in it, if one stands above
            break
        is_apart = row.index > tail[at - 1].index + 1
        # In a lone column of words, only a gap tells a note from an entry.
        can_tell = is_apart or profile.width > 1 or bool(profile.valued)
        is_marked = can_tell and bool(NOTE.search(row.first))
        if not row.filled or (not is_apart and _may_be_short_row(row, profile, cautious)):
            continue
        evidence = SHORT_ROW + MARKED * is_marked
        if profile.width > 1:
            evidence += _weigh(row, is_apart, profile)
        if evidence > 0 and (is_marked or not cautious):
            start = at  # the rows under a note are notes too, whatever they look like
    return tail[start:]


def _may_be_short_row(row: Row, profile: BodyProfile, cautious: bool) -> bool:
    """Whether a row's text stands where data have theirs. Notes start in the first column."""
    column = row.filled[0]
    is_inner = column > min(profile.used, default=0) and column in profile.used
    return is_inner or (cautious and profile.usual.get(column) == WORD and profile.width < 3)


def _is_slight(row: Row, profile: BodyProfile) -> bool:
    """Whether a row has too little of the table's data in it to be one of its rows."""
    if len(row.filled) == 2 and row.first.endswith((":", "：")):
        return profile.width > 2 or not profile.fits_in(row)
    if len(row.filled) > 1 and not row.is_labelled:
        return len(row.filled) * 4 <= profile.width and bool(profile.names_in(row))
    return len(row.filled) < max(profile.width, 2) and not profile.fits_in(row)


def _is_prose(row: Row, profile: BodyProfile) -> bool:
    """Whether a row has only sentences where values belong, as remarks on each column are."""
    cells = [row.cells[at] for at in profile.valued if row.cells[at]]
    return len(cells) > 1 and all(len(cell.encode()) > SENTENCE_BYTES for cell in cells)


def _is_under_label(row: Row, above: Row, profile: BodyProfile) -> bool:
    """Whether a row is one value, right under a lone word that names it, as a constant is."""
    is_lone = len(row.filled) == 1 and row.filled == above.filled and profile.width > 2
    is_next = row.index == above.index + 1
    return is_lone and is_next and row.has_values and bool(profile.names_in(above))


def _weigh(row: Row, is_apart: bool, profile: BodyProfile) -> float:
    column = row.filled[0]
    others = (other for other in profile.rows if len(other.filled) > 1 and other.index < row.index)
    above = [other.cells[column] for other in others]
    n_alike = sum(other.filled == row.filled and other.index < row.index for other in profile.rows)
    if row.first in above or profile.fits_in(row) or n_alike > len(above) > LEAST_CELLS:
        return RECURS
    longest = max(map(len, above), default=0)
    is_labelled = row.is_labelled and not any(other.is_labelled for other in profile.rows[:3])
    is_long = len(row.first) > PROSE * longest + PROSE_SLACK
    has_full_stop = _SENTENCE.search(row.first) and not any(map(_SENTENCE.search, above))
    return (
        APART * is_apart
        + LONGER * (len(row.first) > longest)
        + SENTENCE * bool(is_long or has_full_stop)
        + LABELLED * is_labelled
        + MISPLACED * (profile.usual.get(column, WORD) != WORD)
    )
