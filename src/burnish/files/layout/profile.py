"""What a table's columns look like, and how well a row fits them.

Evidence is in rough natural log odds that a row is data rather than names or remarks. A cell that
is as likely in either gives 0.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from burnish.cells.kinds import (
    BLANK,
    MARKER,
    NUMBER,
    NUMERIC,
    VALUES,
    WORD,
    kind_of,
)
from burnish.files.layout.column_kinds import (
    CODE_FITS,
    DENSE,
    IN_USE,
    LEAST_CELLS,
    UNLIKE,
    ColumnKinds,
)
from burnish.files.layout.sample import JUDGED_COLUMNS, Row
from burnish.files.layout.words import NUMBERING

MOST_HEADINGS = 0.5  # of the rows: each heading has at least one under it

# A cell's evidence.
VALUE_FITS = 2.5  # a number among numbers, or a date among dates
RECURS = 2.0  # a text that its column holds again
WORD_AMONG_VALUES = -2.0
OUT_OF_PATTERN = -1.5
WORDS_ALONE = 2.0  # the factor on evidence in favour, where no column of values can add to it
# Cells of one row are far from independent, so a row's evidence is bounded on each side.
MOST_FOR, MOST_AGAINST = 5.0, -8.0

SUMMED_COLUMNS = 8
LEAST_NUMBERED = 5  # columns, where only their size tells 1, 2, 3 from data
_NUMBERINGS = ([0, 1, 2], [1, 2, 3], [2, 3, 4], [-1, -2, -3])  # a sheet takes (1) for -1


def _lists_numbers(cell: str) -> bool:
    """Whether a cell is several numbers or amounts, such as "20ml,90ml"."""
    parts = re.split("[,;，；、]", cell[:200])
    return len(parts) > 1 and all(kind_of(part.strip()) in NUMERIC for part in parts)


@dataclass(frozen=True)
class BodyProfile:
    """The columns of a table's body. Only the first JUDGED_COLUMNS are looked at."""

    rows: Sequence[Row] = field(repr=False)
    columns: dict[int, ColumnKinds]  # those that have any cell
    used: frozenset[int]  # those that are not nearly empty
    dense: frozenset[int]  # those that are nearly always filled

    @property
    def width(self) -> int:
        """The number of columns in use."""
        return max(len(self.used), 1)

    @cached_property
    def usual(self) -> dict[int, str]:
        """The kind of most cells in each column."""
        return {at: column.usual for at, column in self.columns.items()}

    @cached_property
    def valued(self) -> list[int]:
        """The columns of numbers, dates or truth values."""
        return [at for at, kind in self.usual.items() if kind in VALUES]

    @cached_property
    def summed(self) -> list[int]:
        """The first columns of numbers, which are enough to know a total by."""
        return [at for at, kind in self.usual.items() if kind in NUMERIC][:SUMMED_COLUMNS]

    @cached_property
    def naming(self) -> list[int]:
        """The columns that say what each row is about."""
        return [at for at, kind in self.usual.items() if at in self.dense and kind not in NUMERIC]

    @property
    def is_jumbled(self) -> bool:
        """Whether most columns mix words with values, as those of a form do."""
        n_mixed = sum(self.columns[at].is_mixed for at in self.used)
        return len(self.rows) >= 2 * LEAST_CELLS and n_mixed > 1 and 2 * n_mixed > self.width

    def names_in(self, row: Row) -> int:
        """How many of a row's cells are words where values belong."""
        return sum(row.kinds[at] not in (*VALUES, BLANK, MARKER) for at in self.valued)

    def fits_in(self, row: Row) -> int:
        """How many of a row's cells are the values or codes that belong there."""
        return sum(column.holds(row.kinds[at]) for at, column in self.columns.items())

    def misplaced_in(self, row: Row) -> int:
        """How many of a row's cells are of a kind that their column never has."""
        n_values = sum(
            kind in VALUES and (at not in self.columns or self.columns[at].rules_out(kind))
            for at, kind in enumerate(row.kinds)
        )
        n_words = sum(
            row.kinds[at] == WORD and WORD not in self.columns[at].kinds for at in self.valued
        )
        return n_values + n_words + self._outside(row).count(WORD)

    def missing_in(self, row: Row) -> int:
        """How many of the columns that are nearly always filled a row leaves blank."""
        return sum(not row.cells[at] for at in self.dense)

    def is_unlike(self, row: Row) -> bool:
        """Whether a row has cells out of place, and differs in a third of the table's columns."""
        n_misplaced = self.misplaced_in(row)
        return n_misplaced > 0 and 3 * (n_misplaced + self.missing_in(row)) >= self.width

    def suits(self, row: Row) -> bool:
        """Whether a row looks like one of the body's."""
        return self.fits_in(row) > 0 and not self.names_in(row) and not self.is_series(row)

    def is_series(self, row: Row) -> bool:
        """Whether a row's values are names, such as years or doses, unlike those of the body."""
        if self.naming == [*self.columns] == [0] and not row.cells[0]:
            return len(row.filled) > 2  # the head of a form that is yet to be filled in
        if row.counts_up:
            others = [other for other in self.rows[:4] if other.cells[1:] != row.cells[1:]]
            if row.has_only_years:
                return not any(other.has_only_years for other in others)
            if row.has_even_run:
                return not any(other.has_even_run for other in others)
            alike = [other for other in others if other.is_whole == row.is_whole]
            return not any(other.counts_up for other in alike)
        figures = row.figures
        if not figures or len(figures) == len(row.kinds) or not row.is_whole:
            return False
        under = [self.columns.get(at) for at, kind in enumerate(row.kinds) if kind == NUMBER]
        if row.has_only_years:
            return not any(column and column.has_years for column in under)
        is_rising = len(figures) > 2 and figures == sorted(set(figures))
        are_distinct = len(set(figures)) == len(figures) >= LEAST_NUMBERED
        return (is_rising or are_distinct) and not any(
            column and column.has_whole_numbers for column in under
        )

    def _outside(self, row: Row) -> list[str]:
        """The kinds of a row's cells in the columns that the body leaves empty."""
        return [kind for at, kind in enumerate(row.kinds) if at not in self.columns]

    def is_numbering(self, row: Row) -> bool:
        """Whether a row numbers the columns 1, 2, 3, and could not be one of the body's."""
        if row.figures[:3] not in _NUMBERINGS or not self.is_series(row):
            return False
        if self.naming:
            cell, kind = row.cells[self.naming[0]], row.kinds[self.naming[0]]
            column = self.columns[self.naming[0]]
            is_own_name = column.holds(kind) or kind in column.kinds
            return not is_own_name or bool(NUMBERING.fullmatch(cell))
        under = [self.columns.get(at) for at, kind in enumerate(row.kinds) if kind == NUMBER]
        are_larger = (all(len(cell) > 2 for cell in column.cells) for column in under if column)
        return len(under) >= LEAST_NUMBERED and sum(are_larger) >= len(under) - 1

    def weigh(self, row: Row, recurrences: Sequence[int], is_series: bool) -> float:
        """The evidence that a row is data. `recurrences` counts each cell's text in other rows."""
        by_text: dict[str, float] = {}  # "n/a" in ten columns is one fact
        for at, column in self.columns.items():
            cell, kind = row.cells[at], row.kinds[at]
            if kind in (BLANK, MARKER):
                continue
            if is_series and kind in VALUES:
                evidence = WORD_AMONG_VALUES
            elif column.holds(kind):
                evidence = VALUE_FITS if kind in VALUES else CODE_FITS
            elif column.usual == WORD or (recurrences[at] and not self.valued):
                evidence = RECURS if recurrences[at] else column.weigh_text(cell)
            elif column.usual in NUMERIC and _lists_numbers(cell):
                evidence = CODE_FITS
            elif recurrences[at] > 1:
                evidence = 0  # "absent" among marks
            else:
                evidence = WORD_AMONG_VALUES if column.usual in VALUES else OUT_OF_PATTERN
            by_text[cell] = max(by_text.get(cell, 0), evidence, key=abs)
        in_favour = sum(evidence for evidence in by_text.values() if evidence > 0)
        if not self.valued:
            in_favour *= WORDS_ALONE
        against = sum(evidence for evidence in by_text.values() if evidence < 0)
        # A sparse table's first rows fill other columns than its later ones.
        has_figures = any(kind in NUMERIC for kind in self._outside(row))
        if not is_series and not self.names_in(row) and (has_figures or self.fits_in(row)):
            in_favour += VALUE_FITS * has_figures
            against = max(against, UNLIKE)  # the first texts of a sorted table are unlike the rest
        elif against and len(row.filled) > 1 and any(not row.cells[at] for at in self.naming[:1]):
            against += OUT_OF_PATTERN
        return min(in_favour, MOST_FOR) + max(against, MOST_AGAINST)


def profile_of(rows: Sequence[Row]) -> BodyProfile:
    """The profile of rows that are mostly data."""
    columns, used, dense = {}, set(), set()
    least = min(DENSE * len(rows), max(len(rows) - 1, 2), len(rows))
    cells = zip(*(row.cells[:JUDGED_COLUMNS] for row in rows), strict=True)
    kinds = zip(*(row.kinds for row in rows), strict=True)
    for at, (texts, column) in enumerate(zip(cells, kinds, strict=True)):
        counts = Counter(column)
        filled = len(rows) - counts.pop(BLANK, 0)
        counts.pop(MARKER, 0)
        if not filled:
            continue
        values = [text for text, kind in zip(texts, column, strict=True) if kind in counts]
        columns[at] = ColumnKinds(counts, values)
        if filled > IN_USE * len(rows):
            used.add(at)
        if filled >= least:
            dense.add(at)
    return BodyProfile(rows, columns, frozenset(used), frozenset(dense))


def body_profile(rows: Sequence[Row]) -> BodyProfile:
    """The profile of a body's first rows, without those that are only a heading or a note.

    Where rows of one cell are common among the others, they are data.
    """
    wide = [row for row in rows if len(row.filled) > 1]
    among = [row for row in rows if wide and row.index <= wide[-1].index]
    lone = Counter(row.filled[0] for row in among if len(row.filled) == 1)
    first = min((row.filled[0] for row in wide), default=0)
    # Headings stand in the first column, so it takes more there.
    usual = {
        at
        for at, count in lone.items()
        if count > max(LEAST_CELLS, len(among) * (MOST_HEADINGS if at <= first else IN_USE))
    }
    kept = [row for row in rows if len(row.filled) > 1 or usual.intersection(row.filled)]
    return profile_of(kept or rows)
