"""A table's distinct records beside their likeliest partners, with the evidence on each pair."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.cells.folding import fold_words
from burnish.cells.text import as_text, is_marker, spread, stripped
from burnish.control import Control, Stage
from burnish.linking.records.candidates import candidate_pairs
from burnish.linking.records.codes import codes_of
from burnish.linking.records.compare import Evidence, Marks, compare
from burnish.linking.records.differences import Differences, Flags, Rows
from burnish.linking.records.roles import LINK_OPENING, Role
from burnish.linking.records.tokens import WORD, Ints, Records, tokenize
from burnish.messages import Message


@dataclass(frozen=True)
class Comparison:
    """The compared pairs of a table. A record is the first of some identical rows."""

    table: pl.DataFrame  # the columns that are compared
    folded: pl.DataFrame
    roles: Mapping[str, Role]
    split: int | None  # where a second table's rows start
    originals: Rows  # for each row, the first on its side that is identical to it
    firsts: Rows  # each record's row. Blank rows are no record
    records: Records
    left: Ints  # these two count records
    right: Ints
    evidence: Evidence  # these two may have a last column for the records' codes
    marks: Marks

    @classmethod
    def of(
        cls, table: pl.DataFrame, roles: Mapping[str, Role], split: int | None, control: Control
    ) -> Self | None:
        """Compare the columns that have roles, or give None if all their cells are blank."""
        links = [name for name, role in roles.items() if role == Role.LINK]
        table = table.select(list(roles))
        table = table.with_columns(table[name].str.replace(LINK_OPENING, "") for name in links)
        folded = pl.DataFrame([_folded(cells) for cells in table])
        versions = [name for name, role in roles.items() if role == Role.VERSION]
        folded = folded.with_columns(_with_centuries(folded[name]) for name in versions)
        sides = None if split is None else np.arange(table.height) >= split
        originals = first_identical(folded, sides)
        is_filled = folded.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
        firsts = np.flatnonzero((originals == np.arange(table.height)) & is_filled)
        if not len(firsts):
            return None

        control.report(Stage.PREPARING, Message("Finding records that are alike"))
        records = tokenize(folded[firsts], codes_of(table[firsts], roles))
        left, right = candidate_pairs(records, None if sides is None else sides[firsts])
        control.report(Stage.SEARCHING, Message("Comparing {count:,} pairs", count=len(left)))
        compared = compare(records, left, right)
        return cls(table, folded, roles, split, originals, firsts, records, left, right, *compared)

    @property
    def kinds(self) -> list[Role]:
        """The role of each column of the evidence."""
        return [*self.roles.values(), *[Role.CODES] * (self.evidence.shape[1] - self.table.width)]

    @property
    def sides(self) -> Flags | None:
        """Which records are the second table's, if there is one."""
        return None if self.split is None else self.firsts >= self.split

    def rows(self, pairs: NDArray[np.intp]) -> tuple[Rows, Rows]:
        """The left and the right rows of these pairs."""
        return self.firsts[self.left[pairs]], self.firsts[self.right[pairs]]

    def differences(self, pairs: NDArray[np.intp]) -> Differences:
        """How the cells of these pairs differ."""
        compared = self.evidence[pairs], self.marks[pairs]
        roles = [*self.roles.values()]
        return Differences(self.table, self.folded, roles, *self.rows(pairs), *compared)


def first_identical(folded: pl.DataFrame, sides: Flags | None) -> Rows:
    """For each row, the first on its side that is identical to it."""
    keys = [*folded, *(() if sides is None else [pl.Series(sides)])]
    keyed = pl.DataFrame({str(place): cells for place, cells in enumerate(keys)})
    first = pl.col("row").min().over(keyed.columns).cast(pl.Int64)
    return keyed.with_row_index("row").select(first).to_series().to_numpy()


def _folded(cells: pl.Series) -> pl.Series:
    """A column as folded text. What has no word in it, or means "no value", is null."""
    distinct = cells.drop_nulls().unique()
    if distinct.is_empty():
        return cells.cast(pl.String)
    text = stripped(as_text(distinct))
    words = fold_words(text)
    is_blank = (is_marker(text) | ~words.str.contains(WORD)).fill_null(True)
    return spread(cells, distinct, words.set(is_blank, None))


def _with_centuries(cells: pl.Series) -> pl.Series:
    """Years of two digits as the column's commonest full year that ends in them: 95 as 1995."""
    years = cells.filter(cells.str.contains(r"^(?:19|20)\d\d$")).alias("year")
    years = years.value_counts().sort("count", "year", descending=True)["year"]
    years = years.filter(years.str.tail(2).is_first_distinct())
    return cells.replace(years.str.tail(2), years)
