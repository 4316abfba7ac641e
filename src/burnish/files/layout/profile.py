"""What a table's columns look like, and how well a row fits them.

Evidence is in rough natural log odds that a row is data rather than names or remarks. A cell that
is as likely in either gives 0.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from burnish.cells.kinds import (
    AMOUNT,
    BLANK,
    DATE,
    MARKER,
    NUMBER,
    NUMERIC,
    TRUTH,
    VALUES,
    WORD,
    kind_of,
)
from burnish.files.layout.sample import JUDGED_COLUMNS, Row
from burnish.files.layout.words import LABELLED, NUMBERING, is_usual_name

IN_USE, DENSE = 0.1, 0.8  # shares of a column that are filled
MOST_HEADINGS = 0.5  # of the rows: each heading has at least one under it
USUAL = 0.9  # the share of a column's cells that makes a trait its rule
LEAST_CELLS, LONG_COLUMN = 4, 20  # fewer show no rule; fewer may be alike by chance

# A cell's evidence.
VALUE_FITS = 2.5  # a number among numbers, or a date among dates
CODE_FITS = 1.5  # K-7 among K-101 and K-102; or an address or a sentence among its like
RECURS = 2.0  # a text that its column holds again
SAME_LETTERS = 3.0  # AC among AD and AE
WORD_AMONG_VALUES = -2.0
OUT_OF_PATTERN = -1.5
UNLIKE = -1.0  # it lacks what the column's other texts share
USUAL_NAME = -2.0
WORDS_ALONE = 2.0  # the factor on evidence in favour, where no column of values can add to it
# Cells of one row are far from independent, so a row's evidence is bounded on each side.
MOST_FOR, MOST_AGAINST = 5.0, -8.0

SUMMED_COLUMNS = 8
LEAST_NUMBERED = 5  # columns, where only their size tells 1, 2, 3 from data
_NUMBERINGS = ([0, 1, 2], [1, 2, 3], [2, 3, 4], [-1, -2, -3])  # a sheet takes (1) for -1
_SIGNS = frozenset("+@/:=(")
_LONG_TEXT = 30  # bytes


@dataclass(frozen=True)
class ColumnKinds:
    """One column of a table's body."""

    kinds: Counter[str]  # of its cells that have a value
    cells: list[str]  # those cells

    @cached_property
    def usual(self) -> str:
        """The kind of most of its cells, or WORD."""
        kinds = self.kinds.copy()
        if kinds[AMOUNT]:
            kinds[AMOUNT] += kinds.pop(NUMBER, 0)
        kind = max(kinds, key=lambda kind: (kinds[kind], kind != WORD), default=WORD)
        return kind if kinds[kind] * 2 >= kinds.total() else WORD

    @cached_property
    def has_only_words(self) -> bool:
        """Whether it has cells, and none is a number, a date or a truth value."""
        return bool(self.kinds) and self.kinds.keys().isdisjoint(VALUES)

    @property
    def is_mixed(self) -> bool:
        """Whether it has numbers, and also truth values or several different words."""
        least = IN_USE * len(self.cells)
        if sum(self.kinds[kind] for kind in NUMERIC) <= least:
            return False
        if self.kinds[WORD] <= least:
            return self.kinds[TRUTH] > least
        words = {cell for cell in self.cells if kind_of(cell) == WORD}
        return self.kinds[TRUTH] > least or len(words) > 2

    @cached_property
    def varies(self) -> bool:
        """Whether it has more than one text, or is too short to tell."""
        return len(self.cells) < LONG_COLUMN or len(set(self.cells)) > 1

    @cached_property
    def has_whole_numbers(self) -> bool:
        """Whether any of its cells is a number with no decimals, or it is too short to tell."""
        return len(self.cells) < LEAST_CELLS or any(c.lstrip("-").isdecimal() for c in self.cells)

    @cached_property
    def is_numbering(self) -> bool:
        """Whether its cells are whole numbers that rise, as serial numbers and years do."""
        if not all(cell.isdecimal() and len(cell) < _LONG_TEXT for cell in self.cells):
            return False
        return all(int(before) < int(after) for before, after in pairwise(self.cells))

    @cached_property
    def has_years(self) -> bool:
        """Whether any of its cells is near enough to a year for a year to be one of them."""
        return any(re.fullmatch(r"[12]\d{3}(?:\.0)?", cell) for cell in self.cells)

    def holds(self, kind: str) -> bool:
        """Whether a cell of this kind is one of the values or codes that belong in it."""
        if self.usual == WORD or kind == WORD:
            return False
        return kind in self.kinds or (kind in NUMERIC and self.usual in NUMERIC)

    def rules_out(self, kind: str) -> bool:
        """Whether it has cells, and no value that is anything like one of this kind."""
        alike = (TRUTH,) if kind == TRUTH else (*NUMERIC, DATE)
        return bool(self.kinds) and self.kinds.keys().isdisjoint(alike)

    def is_spelt_like(self, cell: str) -> bool:
        """Whether a fair share of its cells have this one's script, case and digits."""
        own = _spelling_of(cell)
        return sum(_spelling_of(other) == own for other in self.cells) > IN_USE * len(self.cells)

    def weigh_text(self, cell: str) -> float:
        """The evidence of a cell that does not recur, in a column of words."""
        if is_usual_name(cell) and not self._has_usual_names:
            return USUAL_NAME
        if LABELLED.search(cell) and not any(map(LABELLED.search, self.cells)):
            return USUAL_NAME
        if len(self.cells) < LEAST_CELLS:
            return 0
        if self._letters:
            return SAME_LETTERS if _letters_of(cell) == self._letters else UNLIKE
        if self._signs:
            return CODE_FITS if self._signs.issubset(cell) else UNLIKE
        if len(set(self.cells)) * 3 <= len(self.cells):  # a few levels, and it is none of them
            return UNLIKE
        if self._shortest > _LONG_TEXT:
            return CODE_FITS if len(cell.encode()) > _LONG_TEXT else UNLIKE
        return 0

    @cached_property
    def _has_usual_names(self) -> bool:
        """As a list of another table's columns does."""
        return sum(map(is_usual_name, set(self.cells[:20]))) > 2

    @cached_property
    def _letters(self) -> tuple[int, bool] | None:
        shape, count = Counter(map(_letters_of, self.cells)).most_common(1)[0]
        is_varied = len(set(self.cells)) >= LEAST_CELLS
        return shape if is_varied and count >= USUAL * len(self.cells) else None

    @cached_property
    def _signs(self) -> set[str]:
        counts = Counter(sign for cell in self.cells for sign in _SIGNS.intersection(cell))
        return {sign for sign, count in counts.items() if count >= DENSE * len(self.cells)}

    @cached_property
    def _shortest(self) -> int:
        return min(len(cell.encode()) for cell in self.cells)


def _lists_numbers(cell: str) -> bool:
    """Whether a cell is several numbers or amounts, such as "20ml,90ml"."""
    parts = re.split("[,;，；、]", cell[:200])
    return len(parts) > 1 and all(kind_of(part.strip()) in NUMERIC for part in parts)


def _spelling_of(cell: str) -> tuple[bool, ...]:
    has_digits = any(map(str.isdigit, cell))
    return (
        cell[:1].isascii(),
        cell[:1].isupper(),
        cell.isupper(),
        has_digits,
        "_" in cell,
        " " in cell,
    )


def _letters_of(cell: str) -> tuple[int, bool] | None:
    """The length and the case of a short code of Latin letters."""
    is_code = len(cell) <= 4 and cell.isascii() and cell.isalpha()
    return (len(cell), cell.isupper()) if is_code and (cell.isupper() or cell.islower()) else None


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
