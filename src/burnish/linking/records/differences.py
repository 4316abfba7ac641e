"""How the cells of close pairs differ, and whether that looks like a second writing of one thing.

A duplicate was written down twice, and shows it: a slip, another case or format, a cell left blank,
other wording in several columns. Two things from one list are instead copies of each other, letter
for letter, except where they are meant to differ.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.cells.folding import split_suffix
from burnish.linking.records.compare import (
    REPLACED,
    SCATTERED,
    SLIP,
    VARIANT,
    Evidence,
    Marks,
    are_alike,
)
from burnish.linking.records.linkage import Doubles
from burnish.linking.records.roles import FREE_TEXT, Role

Flags = NDArray[np.bool_]
Rows = NDArray[np.int64]

# The share of pairs that show a second writing is about a tenth in a catalogue, and over half in
# lists that were put together.
USUAL_REWRITTEN = 0.35
PRIOR_PAIRS = 10  # a column's own share starts from that of all columns, with this weight


@dataclass(frozen=True)
class Differences:
    """Pairs of rows that are close enough to merge, with the evidence on each."""

    table: pl.DataFrame
    folded: pl.DataFrame
    roles: list[Role]
    left: Rows
    right: Rows
    evidence: Evidence  # these two may have a last column for the rows' codes
    raw_marks: Marks

    def __getitem__(self, chosen: Flags) -> "Differences":
        return replace(
            self,
            left=self.left[chosen],
            right=self.right[chosen],
            evidence=self.evidence[chosen],
            raw_marks=self.raw_marks[chosen],
        )

    def columns(self, *roles: Role) -> Flags:
        """Which columns have one of these roles."""
        return np.array([role in roles for role in self.roles])

    @cached_property
    def is_telling(self) -> Flags:
        """The columns in which one thing usually keeps its value."""
        return ~self.columns(Role.CHANGING, Role.PROSE)

    @cached_property
    def is_blank(self) -> Flags:
        """The table's empty cells, shape (rows, columns)."""
        return np.asarray(self.folded.select(pl.all().is_null()).to_numpy())

    @cached_property
    def marks(self) -> Marks:
        """Of the table's own columns, and only up to `REPLACED`: the greater is the graver."""
        marks = self.raw_marks[:, : self.table.width] % SCATTERED
        return np.where(self._is_same, np.uint8(0), marks)

    @cached_property
    def has_other_code(self) -> Flags:
        """The pairs in which each row has a product code that the other lacks."""
        code_marks = self.raw_marks[:, self.table.width :] % SCATTERED
        return np.asarray((code_marks >= REPLACED).any(axis=1))

    @cached_property
    def weights(self) -> Doubles:
        """A row's pairs weigh a half together, so that a large entity does not drown the rest."""
        partners = np.bincount(np.r_[self.left, self.right])
        return (1 / partners[self.left] + 1 / partners[self.right]) / 2

    @cached_property
    def is_respelt(self) -> Flags:
        """The pairs with a cell that differs only by a slip, or in case, spacing or punctuation."""
        is_unequal = [cells[self.left].ne_missing(cells[self.right]) for cells in self.table]
        is_restyled = self._is_same & np.column_stack(is_unequal)
        return self.anywhere(is_restyled | (self.marks == SLIP))

    @cached_property
    def is_rewritten(self) -> Flags:
        """The pairs with any sign of a second writing."""
        is_alike = are_alike(self.evidence[:, : self.table.width])
        is_alike &= (self.marks > 0) & (self.marks < REPLACED)
        # One reworded column may be just where two variants differ.
        in_several = (
            is_alike[:, self.is_telling & ~self.columns(Role.VERSION, Role.LINK)].sum(axis=1) > 1
        )
        # Specifications and prices are patchy within one list, too.
        is_expected = (self.is_blank.mean(axis=0) < 1 / 2) & ~self.columns(Role.MEASURE)
        has_gap = self.anywhere(
            (self.is_blank[self.left] != self.is_blank[self.right]) & is_expected
        )
        return np.asarray(self.is_respelt | has_gap | in_several)

    @cached_property
    def is_recast(self) -> Flags:
        """The pairs with a name or address that differs at several places, and by no template."""
        is_scattered = self.raw_marks[:, : self.table.width] & SCATTERED > 0
        is_scattered &= self.evidence[:, : self.table.width, VARIANT] == 0
        return np.asarray(is_scattered[:, self.columns(*FREE_TEXT)].any(axis=1))

    @property
    def is_reworded(self) -> Flags:
        """The pairs that are either rewritten or recast."""
        return self.is_rewritten | self.is_recast

    def anywhere(self, cells: Flags) -> Flags:
        """The pairs that have one of these cells in a telling column."""
        return np.asarray(cells[:, self.is_telling].any(axis=1))

    def rewritten_share(self, differs: Flags) -> float:
        """Of the pairs that have any of these cells, the share that shows a second writing."""
        weights = self.weights * differs.any(axis=1)
        return float(weights @ self.is_rewritten / (weights.sum() or 1))

    def meant(self, differs: Flags) -> Flags:
        """Those of the differing cells, shape (pairs, columns), that tell two things apart.

        If the pairs that differ in a column often show a second writing elsewhere, then that is
        merely how this table's duplicates differ.
        """
        rewritten = (self.weights * self.is_rewritten) @ differs
        rewritten += PRIOR_PAIRS * self.rewritten_share(differs)
        shares = rewritten / (self.weights @ differs + PRIOR_PAIRS)
        return np.asarray(differs & (shares < USUAL_REWRITTEN))

    @cached_property
    def _is_same(self) -> Flags:
        same = [_name_the_same(cells[self.left], cells[self.right]) for cells in self.folded]
        return np.column_stack(same)


def _name_the_same(ours: pl.Series, theirs: pl.Series) -> Flags:
    """Whether folded cells are equal, once a legal form or "the" that only one has is left out."""
    is_same = (ours == theirs).fill_null(False).to_numpy().copy()
    rows = (ours != theirs).fill_null(False).arg_true()
    names, suffixes = split_suffix(ours[rows].str.strip_prefix("the "))
    other_names, other_suffixes = split_suffix(theirs[rows].str.strip_prefix("the "))
    suffixes_fit = (suffixes == other_suffixes) | (suffixes == "") | (other_suffixes == "")
    is_same[rows] = (names == other_names) & suffixes_fit
    return is_same
