"""What one column of a table's body looks like, and how well a text fits it.

Evidence is in rough natural log odds that the text is data rather than a name or a remark.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from burnish.cells.kinds import AMOUNT, DATE, NUMBER, NUMERIC, TRUTH, VALUES, WORD, kind_of
from burnish.files.layout.words import LABELLED, is_usual_name

IN_USE, DENSE = 0.1, 0.8  # shares of a column that are filled
USUAL = 0.9  # the share of a column's cells that makes a trait its rule
LEAST_CELLS, LONG_COLUMN = 4, 20  # fewer show no rule; fewer may be alike by chance

CODE_FITS = 1.5  # K-7 among K-101 and K-102; or an address or a sentence among its like
SAME_LETTERS = 3.0  # AC among AD and AE
UNLIKE = -1.0  # it lacks what the column's other texts share
USUAL_NAME = -2.0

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
