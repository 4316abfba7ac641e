"""A few rows of a grid, taken out to be looked at cell by cell."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import polars as pl

from burnish.cells.kinds import BLANK, DATE, NUMBER, VALUES, kind_of
from burnish.files.grid import Grid
from burnish.files.layout.words import LABELLED, NOTE, RULE

SAMPLE_ROWS, PLAIN_SAMPLE = 100, 30  # fewer are enough where nothing stands above the table
SAMPLE_CELLS, LEAST_SAMPLE = 50_000, 30  # a very wide table is judged on fewer rows
JUDGED_COLUMNS = 40  # this many columns tell names from data as well as all would
LONG_RUN = 8  # figures come in order by chance in 2 of 8! rows
EVEN_SHARE = 0.75  # of the steps between working days
_FIGURE = re.compile(r"[(（]?(-?\d{1,6}(?:\.\d+)?)[)）]?")


@dataclass(frozen=True)
class Row:
    """A row that is not blank: its place in the grid and its stripped cells."""

    index: int
    cells: list[str]

    @cached_property
    def filled(self) -> list[int]:
        """The columns that have something in them."""
        return [column for column, cell in enumerate(self.cells) if cell]

    @cached_property
    def kinds(self) -> list[str]:
        """The kind of each judged cell."""
        return list(map(kind_of, self.cells[:JUDGED_COLUMNS]))

    @property
    def n_judged(self) -> int:
        """How many of the judged cells are filled, and at least 1 so that it can divide."""
        return max(len(self.kinds) - self.kinds.count(BLANK), 1)

    @property
    def has_values(self) -> bool:
        """Whether any judged cell is a number, a date or a truth value."""
        return any(kind in VALUES for kind in self.kinds)

    @property
    def first(self) -> str:
        """The text of the first filled cell."""
        return self.cells[self.filled[0]] if self.filled else ""

    @cached_property
    def is_labelled(self) -> bool:
        """Whether it reads as a remark or a setting. A row of "Name:", "Age:" does not."""
        if len(self.first) < 2 or not (LABELLED.search(self.first) or NOTE.search(self.first)):
            return False
        if self.first.isalpha() and len(self.filled) > 1:  # "Source" may name a column
            return False
        return len(self.filled) == 1 or not all(self.cells[c][-1] in ":：" for c in self.filled)

    @property
    def is_rule(self) -> bool:
        """Whether it is a line drawn across the table."""
        is_drawn = len(self.filled) > 1 or len(self.first) > 2
        return is_drawn and all(RULE.fullmatch(self.cells[column]) for column in self.filled)

    @cached_property
    def figures(self) -> list[float]:
        """Its plain numbers, from left to right."""
        numbers = (c for c, kind in zip(self.cells, self.kinds, strict=False) if kind == NUMBER)
        return [float(found[1]) for found in map(_FIGURE.fullmatch, numbers) if found]

    @property
    def is_whole(self) -> bool:
        """Whether its plain numbers are all whole ones."""
        return all(figure.is_integer() for figure in self.figures)

    @property
    def has_only_years(self) -> bool:
        """Whether it has numbers, and all are years that might name columns."""
        years = sum(1900 <= figure < 2100 and figure.is_integer() for figure in self.figures)
        return 0 < years == self.kinds.count(NUMBER)

    @cached_property
    def has_even_run(self) -> bool:
        """Whether most of its many figures rise by one step, as the days of a register do."""
        steps = Counter(round(after - before, 6) for before, after in pairwise(self.figures))
        if steps.total() < LONG_RUN:
            return False
        step, count = steps.most_common(1)[0]
        are_distinct = len(set(self.figures)) >= steps.total()  # but for a tally at the end
        return step > 0 and are_distinct and count >= EVEN_SHARE * steps.total()

    @cached_property
    def counts_up(self) -> bool:
        """Whether its values run as names do: 2022, 2023; 0, 1, 2; 400, 410, 420, 430; or dates."""
        figures = self.figures
        if self.kinds.count(DATE) > 2 and not figures:
            dates = [c for c, kind in zip(self.cells, self.kinds, strict=False) if kind == DATE]
            return len(set(dates)) == len(dates) == sum(kind in VALUES for kind in self.kinds)
        if figures == [0] and self.cells[:2] == ["", "0"]:
            return True  # as pandas heads a series
        if len(figures) < 2 or len(figures) < self.kinds.count(NUMBER):
            return False
        if self.has_even_run:
            return True
        steps = {round(after - before, 6) for before, after in pairwise(figures)}
        is_ordered = min(steps) > 0 or max(steps) < 0
        if self.has_only_years:
            return is_ordered or len(set(figures)) * 2 <= len(figures)  # or once for each group
        least = 3 if steps == {1} else 4
        return is_ordered and len(figures) >= (least if len(steps) == 1 else LONG_RUN)


def rows_at(grid: Grid, indices: Sequence[int] | pl.Series) -> list[Row]:
    """These rows of a grid."""
    listed = indices.to_list() if isinstance(indices, pl.Series) else indices
    return list(map(Row, listed, grid.rows(listed)))


def first_rows(grid: Grid, indices: pl.Series) -> list[Row]:
    """As many of the first of these rows as a layout is judged on."""
    count = min(SAMPLE_ROWS, max(LEAST_SAMPLE, SAMPLE_CELLS // len(grid.text)))
    rows = rows_at(grid, indices.head(min(count, PLAIN_SAMPLE)))
    if len(rows) < PLAIN_SAMPLE or _are_plain(rows):
        return rows
    return rows + rows_at(grid, indices.slice(len(rows), count - len(rows)))


def _are_plain(rows: list[Row]) -> bool:
    """Whether the rows start with no remark, have no gaps, and fill every column alike."""
    first, width = rows[0], len(rows[0].cells)
    has_gaps = rows[-1].index - first.index >= len(rows)
    are_full = len(first.filled) >= width - 1 and all(row.cells[-1] for row in rows)
    return width > 2 and are_full and not has_gaps and not first.is_labelled


def stand_apart(rows: Sequence[Row]) -> list[bool]:
    """For each row, whether more blank rows come before it than usually do."""
    steps = [below.index - above.index for above, below in pairwise(rows)]
    usual = sorted(steps)[len(steps) // 4] if len(steps) > 3 else 1
    return [False, *(step > usual for step in steps)]
