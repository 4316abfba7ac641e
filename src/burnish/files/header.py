"""Which rows of a grid are its header, under any titles and notes, and the names they give."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from burnish.cells.kinds import BLANK, DATE, MARKER, NUMERIC, WORD, kind_of
from burnish.cells.units import KNOWN_UNITS, read_affix
from burnish.files.grid import Merge
from burnish.files.names import final_names, tidy_name, unnamed
from burnish.files.sample import Profile, Row, profile_of

MOST_LEVELS = 4  # rows in one header
LEAST_TABLE = 4  # rows of numbers that make a table, not a preamble
TITLE_BYTES = 15  # five Chinese characters, or a long word
YEARS = range(1900, 2101)
ENOUGH_KNOWN = 0.8  # a header with this share of a recipe's names needs no rival
_BRACKETED = re.compile(r"[(\[（].*[)\]）]")


@dataclass(frozen=True)
class Header:
    """The rows above a table, and its header's rows: none if the data start at once."""

    above: list[Row]
    rows: list[Row]

    @property
    def size(self) -> int:
        """How many of the sample's rows come before the data."""
        return len(self.above) + len(self.rows)


def find_header(sample: list[Row], merges: Sequence[Merge], expected: Sequence[str]) -> Header:
    """Find the header among the first rows that are not blank."""
    profile = profile_of(_likely_data(sample))
    start = _skip_titles(sample, profile)
    if _is_data(sample[start], sample[start + 1 :]) or _expects_no_header(expected, sample[start]):
        found = Header(sample[:start], [])
    else:
        stop = start + 1
        while stop - start < MOST_LEVELS and stop < len(sample) - 1:
            if not _continues(sample[stop - 1], sample[stop], profile, merges):
                break
            stop += 1
        while start and stop - start < MOST_LEVELS:
            if not _groups(sample[start - 1], sample[start], merges):
                break
            start -= 1
        found = Header(sample[:start], sample[start:stop])
    return _nearest_to(expected, found, sample, merges) if expected else found


def header_names(rows: list[Row], merges: Sequence[Merge]) -> list[str]:
    """A name or "" for each column. A group's name comes first: "Q1 Sales"."""
    levels = [list(map(tidy_name, row.cells)) for row in rows]
    indices = [row.index for row in rows]
    merged = [merge for merge in merges if merge.top in indices]
    for merge in merged:
        level = levels[indices.index(merge.top)]
        level[merge.left : merge.right + 1] = [level[merge.left]] * (merge.right - merge.left + 1)
    if not merged:  # saved as text, a merged name stands only over its first column
        for upper, lower in pairwise(levels):
            for column in range(1, len(upper)):
                if not upper[column] and lower[column] and lower[column - 1]:
                    upper[column] = upper[column - 1]
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]


def _likely_data(sample: list[Row]) -> list[Row]:
    """The rows after the first wide one, and so after any long run of notes."""
    widest = max(len(row.filled) for row in sample)
    wide = [row for row in sample if len(row.filled) > 1 and not row.is_labelled] or sample
    fuller = [row for row in wide if len(row.filled) * 2 > widest]
    rows = fuller if len(fuller) > 2 else wide
    if len(rows) <= 2 and sum(len(row.filled) == 1 for row in sample[rows[-1].index :]) > 8:
        rows = sample  # a lone column with a remark beside it
    return rows[1:] or rows


def _skip_titles(sample: list[Row], profile: Profile) -> int:
    """The first row that is not a title, a note or a setting such as "Site, North"."""
    if profile.width == 1 and len(sample[0].filled) == 1:
        return _lone_header(sample, profile)
    slight = max(2, profile.width // 2)
    for at, row in enumerate(sample):
        if at + 1 < len(sample) and _names_one_column(row, sample[at + 1], profile):
            return at
        if at and _outranks(row, sample[:at], profile):
            return at
        if (len(row.filled) > slight and not row.is_labelled) or _hold_a_table(sample[: at + 1]):
            break
    return next((at for at, row in enumerate(sample) if len(row.filled) > 1), 0)


def _lone_header(sample: list[Row], profile: Profile) -> int:
    """The header of a single column, which only a gap or its wording sets apart from a title."""
    gaps = [at for at in range(1, len(sample)) if sample[at].index > sample[at - 1].index + 1]
    start = 0
    if gaps and gaps[0] <= MOST_LEVELS:
        name, below = sample[gaps[0]], sample[gaps[0] + 1 :]
        if profile.valued:
            start = gaps[0] if profile.names_in(name) else 0
        elif len(gaps) == 1 and all(row.cells != name.cells for row in below):
            start = gaps[0] if gaps[0] < len(below) and _is_title(sample[0]) else 0
    while start + 2 < len(sample) and _is_title(sample[start]):
        if not profile.names_in(sample[start + 1]):
            break
        start += 1
    return start


def _is_title(row: Row) -> bool:
    return row.is_labelled or " " in row.first or len(row.first.encode()) >= TITLE_BYTES


def _names_one_column(row: Row, below: Row, profile: Profile) -> bool:
    """A series saved with its index has no name over the first column."""
    inner = len(row.filled) == 1 and row.filled > below.filled and below.index == row.index + 1
    return inner and profile.names_in(row) > 0 and _is_like_values(below, profile)


def _is_like_values(row: Row, profile: Profile) -> bool:
    return profile.fits_in(row) > 0 and not profile.names_in(row) and not _counts_up(row)


def _hold_a_table(rows: list[Row]) -> bool:
    """Whether these slight rows end in a narrow table's data, rather than in assorted settings."""
    last = rows[-LEAST_TABLE:]
    kinds = {kind_of(row.cells[row.filled[-1]]) if len(row.filled) > 1 else WORD for row in last}
    labelled = any(row.is_labelled for row in last)
    return len(last) == LEAST_TABLE and kinds <= set(NUMERIC) and not labelled


def _outranks(row: Row, above: list[Row], profile: Profile) -> bool:
    """Whether a row is a better header than each of the slight rows above it."""
    if len(row.filled) < 2 or len(row.filled) * 2 <= profile.width or row.is_labelled:
        return False
    rivals = [rival for rival in above if len(rival.filled) > 1 and not rival.is_labelled]
    apart = row.index > above[-1].index + 1
    if not rivals:
        # A commented header, "# time,value", stands right above its data.
        commented = len(above[-1].filled) >= len(row.filled) and not apart
        return profile.names_in(row) > 0 or not commented
    widest = max(len(rival.filled) for rival in rivals)
    if any(rival.cells == row.cells for rival in rivals):
        return False
    if not profile.valued:
        return len(row.filled) > widest and (apart or widest * 2 < len(row.filled))
    named = profile.names_in(row) > 0 and (not profile.fits_in(row) or _counts_up(row))
    return (named or (apart and _counts_up(row))) and (len(row.filled) > widest or apart)


def _is_data(row: Row, below: list[Row]) -> bool:
    """Whether the table's first row looks like the rows under it, so that it has no header."""
    below = [other for other in below if other.cells != row.cells]
    if not below:
        return all(kind_of(row.cells[column]) in (*NUMERIC, DATE) for column in row.filled)
    profile = profile_of(below)
    if profile.names_in(row):
        return False
    if _counts_up(row) and not any(map(_counts_up, below[:3])):
        return False
    judged = [c for c in profile.patterned if kind_of(row.cells[c]) not in (BLANK, MARKER)]
    if len(judged) == 1 and _is_year(row.cells[judged[0]]):
        # "Region, 2023" over amounts that are nothing like years.
        return any(re.fullmatch(r"[12]\d{3}", other.cells[judged[0]]) for other in below)
    if judged:
        return profile.fits_in(row) * 2 > len(judged)
    recurring = sum(any(other.cells[c] == row.cells[c] for other in below) for c in row.filled)
    return len(row.filled) > 1 and recurring * 2 > len(row.filled)


def _counts_up(row: Row) -> bool:
    """Whether a row's numbers are names: 2022, 2023; 0, 1, 2; or 400, 410, 420, 430."""
    numeric = [cell for cell in row.cells[:50] if kind_of(cell) in NUMERIC]
    if len(numeric) < 2 or not all(re.fullmatch("[0-9]{1,6}", cell) for cell in numeric):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(numeric)}
    if all(map(_is_year, numeric)):
        return min(steps) > 0 or max(steps) < 0
    return len(steps) == 1 and min(steps) > 0 and len(numeric) >= (3 if steps == {1} else 4)


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and int(cell) in YEARS


def _continues(upper: Row, lower: Row, profile: Profile, merges: Sequence[Merge]) -> bool:
    """Whether `lower` is one more row of the header, such as subheadings or units."""
    if lower.index != upper.index + 1 or lower.cells == upper.cells:
        return False
    mine = [merge for merge in merges if merge.top <= upper.index <= merge.bottom]
    if any(merge.bottom > upper.index for merge in mine):
        return True
    years = [cell for cell in lower.cells if _is_year(cell)]
    if len(years) > len(set(years)) > 1 and len(upper.filled) < len(lower.filled):
        return bool(mine) or not lower.cells[upper.filled[0]]
    if profile.fits_in(lower):
        return False
    names = profile.names_in(lower)
    if any(merge.right > merge.left for merge in mine):
        return names > 0 or not profile.valued
    # Words in a row of data, such as "absent", come with that row's own name.
    nameless = not any(lower.cells[c] for c in profile.dense if profile.usual.get(c) == WORD)
    words = {lower.cells[column] for column in profile.valued} - {""}
    units = is_units(lower, profile) and all(upper.cells[column] for column in lower.filled)
    return min(names, len(words)) >= (2 if nameless else 3) and not units


def is_units(row: Row, profile: Profile) -> bool:
    """Whether a row under the header gives each column's unit: kg, (m), $, -."""
    cells = [row.cells[column] for column in row.filled]
    units = [read_affix(f"# {cell}") for cell in cells if kind_of(cell) != MARKER]
    plain = sum(bool(_BRACKETED.fullmatch(cell)) for cell in cells)
    known = plain + sum(bool(affix and affix.unit in KNOWN_UNITS) for affix in units)
    sound = units.count(None) == plain and not profile.fits_in(row)
    return sound and known > 0 and profile.names_in(row) > 0


def _groups(upper: Row, lower: Row, merges: Sequence[Merge]) -> bool:
    """Whether `upper`, slight enough to pass for a title, names groups of the columns below."""
    if upper.index != lower.index - 1 or upper.is_labelled:
        return False
    spans = [merge for merge in merges if merge.top == upper.index]
    if len(upper.filled) == 1:
        inner = upper.filled[0] > lower.filled[0]
        return inner and any(merge.right > merge.left for merge in spans)
    names = [lower.cells[column] for column in lower.filled]
    over_gap = any(not lower.cells[column] for column in upper.filled)
    spaced = all(after - before > 1 for before, after in pairwise(upper.filled))
    inner = spaced and upper.filled[0] > lower.filled[0]
    wordy = all(kind_of(upper.cells[column]) != DATE for column in upper.filled)
    return wordy and (bool(spans) or len(set(names)) < len(names) or over_gap or inner)


def _expects_no_header(expected: Sequence[str], first: Row) -> bool:
    """A recipe learnt on a file with no header knows only made-up names."""
    made_up = {unnamed(column) for column in range(len(first.cells) + 1)}
    named = made_up.intersection(first.cells) or (
        len(expected) == 1 and all(kind_of(cell) in (WORD, BLANK) for cell in first.cells)
    )
    return bool(expected) and made_up.issuperset(expected) and not named


def _nearest_to(
    expected: Sequence[str], found: Header, sample: list[Row], merges: Sequence[Merge]
) -> Header:
    """The header that has the most of a recipe's names."""
    known = set(expected)

    def shared(header: Header) -> int:
        return len(known.intersection(final_names(header_names(header.rows, merges))))

    if shared(found) >= ENOUGH_KNOWN * len(known) or (
        not found.rows and _expects_no_header(expected, sample[found.size])
    ):
        return found
    rivals = (
        Header(sample[:start], sample[start : start + levels])
        for levels in range(1, MOST_LEVELS)
        for start in range(min(len(sample), found.size + 20))
    )
    return max((found, *rivals), key=shared)
