"""Tables side by side: which columns are the table, and which only stand beside it.

The columns fall into blocks, parted by a nearly empty column or by the first name coming again.
From the main block outwards, each next block is scored as another table against being more of the
same one. A score is in rough natural log odds, and the table ends where one is above 0.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from burnish.cells.kinds import BLANK, NUMERIC, VALUES
from burnish.files.grid import Grid, is_blank
from burnish.files.layout.column_kinds import DENSE, USUAL
from burnish.files.layout.footer import TAIL_ROWS
from burnish.files.layout.header import find_header
from burnish.files.layout.sample import Row, first_rows, rows_at
from burnish.files.layout.sections import main_section

TOP_ROWS = 3  # a column that parts two tables is empty in this many of the first wide rows
STRAYS = 1 / 3  # and has cells in at most this share of all rows: notes, or a lower table's
MOST_BLOCKS = 50  # with more, the empty columns only space one table out
LARGER = 3  # times the cells of the first table, for a later one to be read instead

PAST_A_GAP, NO_GAP = -2.0, -3.5
WIDE_GAP = 0.75
UNNAMED = 3.0  # it has nothing in the rows of the table's names
OWN_KEY = 2.5  # its first column names its rows, and not as the table's does
SAME_KEY = -4.0  # or as the table's does, row for row
SAME_ROWS, OTHER_ROWS = -3.5, 1.5  # the rows that it fills
SHORT_LIST, DWARFED = 1.5, 20  # the table has this many times its rows, as beside a lookup list
ONE_COLUMN = -1.0  # with a name, such as "Remarks"
SAME_NAMES = -3.0  # one list that goes on in a second panel, of which no row may be lost
SPARSE = -3.0  # in a matrix of mostly blanks, with no names, an empty column says nothing
IN_DOUBT = -1.0  # a block that scores above this stays, with a warning


class Division(NamedTuple):
    """The table's columns, and the first of any among them that may be another table's."""

    columns: range
    doubtful: int | None = None


@dataclass(frozen=True)
class _Block:
    """Neighbouring columns of a grid."""

    whole: Grid
    columns: range

    @cached_property
    def grid(self) -> Grid:
        return self.whole.cropped(range(self.whole.height), self.columns)

    @cached_property
    def rows(self) -> NDArray[np.uint32]:
        """The rows in which it has anything."""
        return self.grid.filled_rows().to_numpy()

    @cached_property
    def table_rows(self) -> NDArray[np.uint32]:
        """Its rows, without the footnotes of one cell that end a block of several columns."""
        last = rows_at(self.grid, self.rows[-TAIL_ROWS:].tolist())
        wide = [row.index for row in last if len(row.filled) > 1]
        return self.rows[self.rows <= wide[-1]] if wide else self.rows

    @cached_property
    def sample(self) -> list[Row]:
        return first_rows(self.grid, self.grid.filled_rows())

    @cached_property
    def size(self) -> int:
        """Its cells. Those of a lone column count for less: it is seldom the table."""
        n_cells = sum(_count(self.whole, at) for at in self.columns)
        return n_cells if len(self.columns) > 1 else n_cells // LARGER

    def shares_rows(self, other: "_Block", start: int = 0) -> bool:
        """Whether the two fill the same rows from `start` on, but for a few."""
        own, others = (rows[rows >= start] for rows in (self.table_rows, other.table_rows))
        n_shared = len(np.intersect1d(own, others, assume_unique=True))
        return n_shared >= USUAL * (len(own) + len(others) - n_shared)


def divide(
    grid: Grid, sample: list[Row], header_row: int | None, expected: Collection[str]
) -> Division:
    """The columns of the table to read: the first, or a far larger one, or that with `expected`.

    `sample` is the grid's first rows that are not blank.
    """
    everything = range(len(grid.text))
    blocks = _blocks(
        grid, [row for row in sample if grid.row_number(row.index) >= (header_row or 0)]
    )
    if not 1 < len(blocks) <= MOST_BLOCKS:
        return Division(everything)
    place = _main_place(blocks, expected)
    main = blocks[place]
    names = _name_rows(main, header_row, expected)
    ends, doubts = [], []
    for side in blocks[:place][::-1], blocks[place + 1 :]:
        inner = main
        for number, block in enumerate(side):
            if not block.shares_rows(inner) or inner is main or _has_own_key(block, main, names):
                score = _weigh(_with_followers(side[number:]), inner, main, names)
                if score > 0:
                    break
                if score > IN_DOUBT:
                    doubts.append(max(block.columns.start, inner.columns.start))
            inner = block
        is_whole = not side or inner is side[-1]
        ends.append(everything if is_whole else inner.columns)
    return Division(range(ends[0].start, ends[1].stop), min(doubts, default=None))


def _blocks(grid: Grid, sample: list[Row]) -> list[_Block]:
    """The runs of columns that may be tables of their own."""
    top = [row for row in sample if len(row.filled) > 1][:TOP_ROWS]
    if not top:
        return []
    used = {at for row in top for at in row.filled}
    last_used = max(used)
    spare = [at for at in range(len(grid.text)) if at not in used]
    most = STRAYS * len(grid.filled_rows()) if spare else 0
    gaps = {at for at in spare if _is_gap(grid, at, most, is_inner=at < last_used)}
    names = top[0]
    again = (
        [] if names.has_values else [at for at in names.filled if names.cells[at] == names.first]
    )
    restarts = [at for before, at in pairwise(again) if at - before > 1]
    if not gaps and not restarts:
        return []
    blocks = []
    for is_gap, run in groupby(range(len(grid.text)), gaps.__contains__):
        columns = list(run)
        edges = [columns[0], *(at for at in restarts if at in columns[1:]), columns[-1] + 1]
        blocks += [] if is_gap else [_Block(grid, range(*ends)) for ends in pairwise(edges)]
    return [block for block in blocks[: MOST_BLOCKS + 1] if len(block.rows)]


def _is_gap(grid: Grid, at: int, most: float, is_inner: bool) -> bool:
    return _count(grid, at) <= (most if is_inner else 0)


def _count(grid: Grid, at: int) -> int:
    text = grid.text[at]
    return text.count() and len(text) - int(is_blank(text).sum())


def _main_place(blocks: list[_Block], expected: Collection[str]) -> int:
    def n_known(block: _Block) -> int:
        return max(len(set(row.cells).intersection(expected)) for row in block.sample)

    if expected and max(known := list(map(n_known, blocks))):
        return known.index(max(known))
    largest = max(block.size for block in blocks)
    return next(at for at, block in enumerate(blocks) if block.size * LARGER >= largest)


def _name_rows(main: _Block, header_row: int | None, expected: Collection[str]) -> list[Row]:
    """The rows of the main block's header."""
    if header_row is not None:
        index = header_row - main.grid.row_number(0)
        return rows_at(main.grid, [index]) if 0 <= index < main.grid.height else []
    section = main_section(main.sample, len(main.rows) - len(main.sample), expected)
    return find_header(main.sample[section.start : section.stop], main.grid.merges, ()).names


def _with_followers(side: Sequence[_Block]) -> _Block:
    """The first block, with the next ones if it is a lone column and they fill the same rows."""
    first = last = side[0]
    for block in side[1:] if len(first.columns) == 1 else ():
        if not block.shares_rows(first):
            break
        last = block
    edges = [*first.columns, *last.columns]
    return first if last is first else _Block(first.whole, range(min(edges), max(edges) + 1))


def _weigh(block: _Block, inner: _Block, main: _Block, names: list[Row]) -> float:
    """The evidence that a block is no part of the table, which so far ends with `inner`."""
    start = names[-1].index + 1 if names else 0
    level = rows_at(block.grid, [row.index for row in names])
    own_names = [row for row in level if row.filled and (row.counts_up or not row.has_values)]
    gap = max(block.columns.start - inner.columns.stop, inner.columns.start - block.columns.stop)
    score = PAST_A_GAP + WIDE_GAP * (gap > 2) if gap else NO_GAP
    has_same_rows = block.shares_rows(main, start)
    if has_same_rows:
        score += SAME_ROWS
    elif _is_unbroken(block, main, start):
        is_short = len(block.rows) * DWARFED < len(main.rows)
        score += OTHER_ROWS + SHORT_LIST * is_short
    if names and not own_names and not (names[-1].has_values and level[-1].filled):
        return score + UNNAMED
    if not names and 2 * main.size < len(main.rows) * len(main.columns):
        return SPARSE
    if not names and not has_same_rows:
        score += UNNAMED * (block.rows[0] != main.rows[0])
    if len({at for row in block.sample if row.index >= start for at in row.filled}) <= 1:
        return score + ONE_COLUMN
    if _share_of_same_keys(block, main, start) >= DENSE:
        return score + SAME_KEY
    if not _has_own_key(block, main, names):
        return score
    # The same names, or the same first name over the same rows: a second panel or ranking.
    is_panel = bool(own_names) and (
        set(own_names[-1].cells) == set(names[-1].cells)
        or (has_same_rows and own_names[-1].cells[0] == names[-1].cells[0])
    )
    has_labels = any(
        row.kinds[0] not in (*NUMERIC, BLANK) for row in block.sample if row.index >= start
    )
    if is_panel and (gap or has_labels or not has_same_rows):  # but not x, y, x, y
        return max(score + OWN_KEY + SAME_NAMES, IN_DOUBT / 2)
    return score + OWN_KEY


def _is_unbroken(block: _Block, main: _Block, start: int) -> bool:
    """Whether a block starts with a run of rows, as a table does and scattered remarks do not."""
    own = block.rows[block.rows >= start][:TOP_ROWS]
    if len(own) < 2:
        return False
    n_spanned = np.count_nonzero((main.rows >= own[0]) & (main.rows <= own[-1]))
    return bool(n_spanned <= len(own))


def _keys(block: _Block, start: int) -> dict[int, str]:
    return {row.index: row.cells[0] for row in block.sample if row.index >= start and row.cells[0]}


def _share_of_same_keys(block: _Block, main: _Block, start: int) -> float:
    """The share of the shorter one's rows that start with the same cell in both."""
    own, others = _keys(block, start), _keys(main, start)
    return len(own.items() & others.items()) / max(min(len(own), len(others)), 1)


def _has_own_key(block: _Block, main: _Block, names: list[Row]) -> bool:
    """Whether a block's first column is called as the table's is, or has a word for each row."""
    if names and names[-1].cells[0]:
        (own,) = rows_at(block.grid, [names[-1].index])
        if own.cells[0] == names[-1].cells[0]:
            return True
    start = names[-1].index + 1 if names else 0
    rows = [row for row in block.sample if row.index >= start]
    words = {row.cells[0] for row in rows if row.cells[0] and row.kinds[0] not in VALUES}
    return 2 * len(words) > len(rows) > 1
