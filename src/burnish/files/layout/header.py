"""Where a table's header is, found by scoring every way to divide its first rows.

A layout gives each row a role. From the top come a preamble (titles, notes and settings), up to
four rows of names, metadata of the columns (units, descriptions, numbering), and then the data.
Any but the data may be absent. A layout's score is the sum of its rows' scores in their roles, from
`roles`, and the best layout wins.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from burnish.cells.kinds import BLANK, MARKER, WORD
from burnish.files.grid import Merge
from burnish.files.layout.column_kinds import LEAST_CELLS
from burnish.files.layout.evidence import LayoutEvidence
from burnish.files.layout.naming import header_names, titled_blocks
from burnish.files.layout.profile import BodyProfile
from burnish.files.layout.roles import (
    FULL_ROW,
    RULED_OUT,
    score_metadata,
    score_names,
    score_no_header,
    score_preamble,
)
from burnish.files.layout.sample import Row
from burnish.files.layout.words import is_unit
from burnish.files.names import final_names, unnamed

MOST_LEVELS, MOST_METADATA = 4, 12  # rows
LIKELY_DATA = -2.0  # a row with no more evidence against it is no further level of a header
ENOUGH_KNOWN = 0.8  # a header with this share of a recipe's names needs no rival


@dataclass(frozen=True)
class HeaderRows:
    """The rows before a table's data, by their roles."""

    preamble: list[Row]
    names: list[Row]
    metadata: list[Row] = field(default_factory=list)
    may_be_data: bool = False  # nothing but their place tells the names from the rows under them

    @property
    def size(self) -> int:
        """How many rows that are not blank come before the data."""
        return len(self.preamble) + len(self.names) + len(self.metadata)


class _Layout(NamedTuple):
    """A score, and the places among the rows where the names, the metadata and the data start."""

    score: float
    names: int
    metadata: int
    data: int


def find_header(rows: list[Row], merges: Sequence[Merge], expected: Collection[str]) -> HeaderRows:
    """The best layout of a table's first rows. Of equals, the one that sets least aside.

    `expected` is the names that a recipe knows. The layout with most of them wins, and no row that
    may be data is then set aside under them.
    """
    evidence = LayoutEvidence(rows)
    # A cell that is merged down more rows than a header has names a group of the data.
    merges = [m for m in merges if m.top <= rows[-1].index and m.bottom - m.top < MOST_LEVELS]
    if _expects_no_header(expected, rows[0]):
        return HeaderRows(rows[: _count_titles(evidence)], [])
    best = max(_layouts(evidence, merges, bool(expected)), key=lambda layout: layout.score)

    def share_known(layout: _Layout) -> float:
        given = header_names(rows[layout.names : layout.metadata], merges, expected)
        names = {name.casefold() for name in final_names(given)}
        return sum(name.casefold() in names for name in expected) / len(expected)

    if expected and share_known(best) < ENOUGH_KNOWN:
        rivals = _layouts(evidence, merges, cautious=True, exhaustive=True)
        best = max(rivals, key=lambda layout: (share_known(layout), layout.score))
    _, names, metadata, data = best
    is_bare = not expected and (names, data) == (0, 1) and not evidence.profile.valued
    may_be_data = is_bare and len(rows) > LEAST_CELLS and evidence.is_like_the_rest(0)
    if may_be_data and any(row.cells == rows[0].cells for row in rows[2:]):
        return HeaderRows([], [])
    return HeaderRows(rows[:names], rows[names:metadata], rows[metadata:data], may_be_data)


def header_at(rows: list[Row]) -> HeaderRows:
    """The layout in which the user says that the first of these rows is the header.

    Only rules, numbering and units are then set aside under it.
    """
    evidence = LayoutEvidence(rows)
    profile = evidence.profile
    _, end = max(_metadata_ends(evidence, 1, cautious=True), key=lambda end: end[0])

    def is_plainly_metadata(row: Row) -> bool:
        cells = [row.cells[at] for at in profile.valued if row.kinds[at] not in (BLANK, MARKER)]
        has_units = 2 * sum(map(is_unit, cells)) >= len(cells) > 0
        return row.is_rule or has_units or profile.is_numbering(row)

    return HeaderRows([], rows[:1], list(takewhile(is_plainly_metadata, rows[1:end])))


def _layouts(
    evidence: LayoutEvidence, merges: Sequence[Merge], cautious: bool, exhaustive: bool = False
) -> Iterator[_Layout]:
    """The layouts worth scoring. If `exhaustive`, rows that look like data may be names too."""
    rows = evidence.rows
    preamble = peak = 0.0
    for start in range(len(rows)):
        yield _Layout(preamble + score_no_header(evidence, start), start, start, start)
        is_data = evidence.is_surely_data(start) and not exhaustive
        for stop in () if is_data else _name_ends(evidence, start, merges, exhaustive):
            names = preamble + score_names(evidence, start, stop, merges)
            if stop == len(rows) and any(len(row.filled) > 1 for row in rows[:-1]):
                names += RULED_OUT  # it would leave no data
            for metadata, data in _metadata_ends(evidence, stop, cautious):
                yield _Layout(names + metadata, start, stop, data)
        preamble += score_preamble(evidence, start)
        peak = max(peak, preamble)
        if preamble - peak < RULED_OUT:
            return


def _name_ends(
    evidence: LayoutEvidence, start: int, merges: Sequence[Merge], exhaustive: bool
) -> Iterator[int]:
    """Where a header that starts at `start` may end."""
    yield start + 1
    for at in range(start + 1, min(start + MOST_LEVELS, len(evidence.rows))):
        upper, lower = evidence.rows[at - 1 : at + 1]
        reach = max((m.bottom for m in merges if m.top == upper.index), default=upper.index)
        is_next = lower.index <= reach + 1 or not evidence.has_gap_above[at]
        is_next = is_next or bool(titled_blocks(upper.cells, lower.cells))
        may_be_names = exhaustive or reach > upper.index or evidence.against_data(at) > LIKELY_DATA
        if not is_next or not may_be_names or lower.cells == upper.cells:
            return
        yield at + 1


def _metadata_ends(
    evidence: LayoutEvidence, start: int, cautious: bool
) -> Iterator[tuple[float, int]]:
    """The score and the end of each run of metadata from `start`, the empty one first."""
    score, profile = 0.0, evidence.profile
    yield score, start
    for at in range(start, min(start + MOST_METADATA, len(evidence.rows) - 1)):
        row = evidence.rows[at]
        cannot_be_data = row.is_rule or profile.is_numbering(row) or _has_no_values(row, profile)
        is_in_doubt = cautious and at == start and not cannot_be_data
        if evidence.is_surely_data(at) or is_in_doubt:
            return
        score += score_metadata(evidence, at, is_first=at == start)
        yield score, at + 1


def _has_no_values(row: Row, profile: BodyProfile) -> bool:
    """Whether a row has words in place of all its values: several, or a unit."""
    n_words = profile.names_in(row)
    has_units = any(is_unit(row.cells[column]) for column in profile.valued)
    return not profile.fits_in(row) and (n_words > 1 or (n_words == 1 and has_units))


def _count_titles(evidence: LayoutEvidence) -> int:
    """How many rows above a table with no header cannot be its data."""
    for at, row in enumerate(evidence.rows[:-1]):
        is_slight = evidence.overlap(row) <= FULL_ROW or evidence.profile.names_in(row)
        if evidence.profile.fits_in(row) or not is_slight:
            return at
    return len(evidence.rows) - 1


def _expects_no_header(expected: Collection[str], first: Row) -> bool:
    """A recipe learnt on a file with no header knows only made-up names."""
    made_up = {unnamed(column) for column in range(len(first.cells) + 1)}
    is_named = made_up.intersection(first.cells) or (
        len(expected) == 1 and all(kind in (WORD, BLANK) for kind in first.kinds)
    )
    return bool(expected) and made_up.issuperset(expected) and not is_named
