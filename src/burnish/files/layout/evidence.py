"""The evidence that each of a table's first rows is not data, before any layout is chosen."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from burnish.cells.kinds import BLANK, DATE, VALUES, WORD
from burnish.files.layout.column_kinds import LEAST_CELLS
from burnish.files.layout.profile import (
    MOST_AGAINST,
    MOST_FOR,
    BodyProfile,
    profile_of,
)
from burnish.files.layout.sample import JUDGED_COLUMNS, Row, stand_apart
from burnish.files.layout.words import is_usual_name

LONE_COLUMN = 8  # one-cell rows under the last wide one, that make a table of one column
OFTEN = 0.125  # of the rows; no page or export is so short that its header comes this often


@dataclass(frozen=True)
class LayoutEvidence:
    """A table's first rows, each compared with the body. A row is given by its place in `rows`."""

    rows: list[Row]
    _against: dict[int, float] = field(default_factory=dict)

    @cached_property
    def profile(self) -> BodyProfile:
        """The body's profile, from the later of the full rows, which are data in any layout."""
        widest = max(len(row.filled) for row in self.rows)
        wide = [row for row in self.rows if _is_wide(row) and row.index not in self._repeats]
        full = [row for row in wide if len(row.filled) * 2 > widest]
        # A header may be far wider than a sparse body, or have a remark beside a lone column.
        after = [row for row in self.rows if wide and row.index > wide[-1].index]
        if len(full) > 2:
            body = full
        elif len(wide) > 2 or (len(wide) == 2 and len(after) < LONE_COLUMN):
            body = wide
        elif len(wide) == 1 and len(after) <= 1:
            body = wide + after
        else:
            body = self.rows
        return profile_of(body[len(body) // 2 :])

    @cached_property
    def has_gap_above(self) -> list[bool]:
        """For each row, and for the place after the last, whether blank rows set it off."""
        return [*stand_apart(self.rows), False]

    @cached_property
    def index_name(self) -> int:
        """The place of the index's name, which pandas writes alone under levels of names; or 0."""
        lone = [at for at, row in enumerate(self.rows) if len(row.filled) == 1]
        if len(lone) != 1 or lone[0] < 2 or self.rows[lone[0]].filled != [0]:
            return 0
        *levels, name = self.rows[: lone[0] + 1]
        is_valued = self.profile.usual.get(0) in VALUES
        corners = {row.kinds[0] for row in levels}
        are_names = corners == {BLANK} or (is_valued and corners.isdisjoint((*VALUES, BLANK)))
        are_full = all(len(row.filled) >= len(row.cells) - 1 > 1 for row in levels)
        return lone[0] if are_names and are_full and name.kinds[0] == WORD else 0

    def against_data(self, at: int) -> float:
        """The log odds that a row is not data, from its cells alone."""
        if at not in self._against:
            row = self.rows[at]
            is_across = row.is_rule and self.profile.dense.issubset(row.filled)
            if is_across or self._says_no_units(row):
                fit = MOST_AGAINST
            else:
                fit = self.profile.weigh(row, self._recurrences(at), self._is_series(at))
            self._against[at] = -fit
        return self._against[at]

    def is_surely_data(self, at: int) -> bool:
        """Whether a row has all the evidence of being data that one can have."""
        return self.against_data(at) <= -MOST_FOR

    def is_like_the_rest(self, at: int) -> bool:
        """Whether a row of words has nothing against it, and is spelt as other rows are."""
        row = self.rows[at]
        if self.against_data(at) > 0 or any(map(is_usual_name, row.cells[:JUDGED_COLUMNS])):
            return False
        columns = self.profile.columns.items()
        return all(column.is_spelt_like(row.cells[place]) for place, column in columns)

    def heads_a_sparse_table(self, at: int) -> bool:
        """Whether a row has several words, over rows that each fill few of its columns.

        A form that is yet to be filled in is so, and a matrix of distances between neighbours.
        """
        row, below = self.rows[at], self.rows[at + 1 :]
        is_data = row.has_values and row.cells[0]  # names may be figures, after a blank corner
        if len(row.filled) < 3 or is_data or row.is_labelled or not below:
            return False
        widest = max(len(other.filled) for other in below)
        used = {column for other in below for column in other.filled}
        return widest == 1 or (
            not row.has_values and 2 * widest <= len(used) and used <= {min(used), *row.filled}
        )

    def overlap(self, row: Row) -> float:
        """The Jaccard index of a row's filled columns and the table's."""
        filled = {column for column in row.filled if column < JUDGED_COLUMNS}
        return len(filled & self.profile.used) / max(len(filled | self.profile.used), 1)

    def share_of_values(self, row: Row) -> float:
        """The share of a row's cells that are numbers or dates, and do not pass for names."""
        if self.profile.is_series(row):
            return 0
        count = sum(kind in VALUES for kind in row.kinds)
        if row.kinds.count(DATE) > 1:  # dates over columns of something else are their names
            others = [at for at, kind in self.profile.usual.items() if kind != DATE]
            count -= sum(row.kinds[at] == DATE for at in others)
        return count / row.n_judged

    @cached_property
    def _repeats(self) -> set[int]:
        """The later rows that start as the first row of usual names does: a header that recurs."""
        names = next((row for row in self.rows if _is_wide(row)), None)
        if names is None or not _are_usual_names(names):
            return set()
        alike = (row for row in self.rows if row.cells[:3] == names.cells[:3])
        return {row.index for row in alike} - {names.index}

    @cached_property
    def _counts(self) -> list[Counter[str]]:
        """Each column's texts. A row that is repeated whole, as a header may be, counts once."""
        repeats = Counter(tuple(row.cells[:JUDGED_COLUMNS]) for row in self.rows)
        counted = list(repeats)
        if not self.profile.valued:  # but rows of a few words repeat far more often than a header
            least = max(OFTEN * len(self.rows), LEAST_CELLS - 1)
            counted += [cells for cells, count in repeats.items() if count >= least]
        return [Counter(column) for column in zip(*counted, strict=True)]

    def _recurrences(self, at: int) -> list[int]:
        """How often each of a row's texts stands elsewhere in its column.

        A name may stand in two rows of one header, so the neighbours do not count. Nor do others,
        for a row of usual names: a header may come again with a change in it.
        """
        cells = self.rows[at].cells[:JUDGED_COLUMNS]
        if not self.profile.valued and _are_usual_names(self.rows[at]):
            return [0] * len(cells)
        near = self.rows[max(at - 1, 0) : at + 1]
        if self.profile.valued:
            near += [row for row in self.rows[at + 1 : at + 2] if not self.profile.fits_in(row)]
        distinct = {tuple(row.cells[:JUDGED_COLUMNS]) for row in near}
        return [
            self._counts[column][cell] - sum(other[column] == cell for other in distinct)
            for column, cell in enumerate(cells)
        ]

    def _says_no_units(self, row: Row) -> bool:
        """Whether a row has no name or date, and only the "-" that stands for no unit."""
        naming = self.profile.naming
        is_nameless = bool(naming) and not any(row.cells[at] for at in naming)
        return is_nameless and set(row.cells) == {"", "-"}

    def _is_series(self, at: int) -> bool:
        """Whether a row's values are names. Under a full header, 1, 2, 3 may well be data."""
        row = self.rows[at]
        if at < self.index_name:
            return True
        if not self.profile.is_series(row):
            return False
        return self.profile.is_numbering(row) or not any(map(self._is_full_header, range(at)))

    def _is_full_header(self, at: int) -> bool:
        row = self.rows[at]
        is_full = set(sorted(self.profile.used)[1:]).issubset(row.filled)
        are_distinct = len(set(row.cells) - {""}) == len(row.filled) > 1
        return is_full and are_distinct and not row.is_labelled and self.against_data(at) > 0


def _is_wide(row: Row) -> bool:
    """Whether a row has more in it than a title or a setting has."""
    return len(row.filled) > 2 or (len(row.filled) == 2 and not row.is_labelled)


def _are_usual_names(row: Row) -> bool:
    """Whether most of a row's several cells are words that columns are often named by."""
    cells = row.cells[:JUDGED_COLUMNS]
    return not row.has_values and 2 * sum(map(is_usual_name, set(cells))) > len(cells) > 2
