"""Several tables on one sheet: which is the table, and where the next one starts."""

from collections.abc import Collection
from itertools import pairwise

import polars as pl

from burnish.cells.kinds import BLANK, MARKER, VALUES, WORD
from burnish.cells.text import FEW
from burnish.files.grid import Grid
from burnish.files.layout.column_kinds import LEAST_CELLS
from burnish.files.layout.profile import BodyProfile, body_profile, profile_of
from burnish.files.layout.sample import PLAIN_SAMPLE, Row, rows_at, stand_apart
from burnish.files.layout.words import is_usual_name

MOST_GAPS = 50  # a table with more blank rows than this is spaced out, not stacked on others
LOOK_AHEAD = 8  # rows that hold a table's titles, its header and its first data
FULL_TABLE = 10  # rows; a shorter table above a much larger one only introduces it
MUCH_LARGER, DWARFED = 4, 30  # times the size of a short table, and the height of a full one

# The evidence that a row of names in a table's body starts another, in rough natural log odds.
NO_TABLE = -4.5
AFTER_A_GAP, TITLED = 3.0, 1.0
UNLIKE_DATA = 2.0  # it has words among values, or fills other columns
OTHER_COLUMNS, OTHER_KINDS = 3.0, 3.0  # so do the rows under it; their cells are of other kinds
HAS_VALUES = -3.25


def main_section(sample: list[Row], n_later: int, expected: Collection[str]) -> range:
    """The places in `sample` of the table to read. `n_later` rows come after the sample.

    It is the first, unless that is only a summary or a list of settings above a larger one, or a
    later one has more of the `expected` names.
    """
    starts = [0]
    for at in (at for at, is_apart in enumerate(stand_apart(sample)) if is_apart):
        above = _wide(sample[starts[-1] : at])
        has_data = len(above) > 1 and any(row.has_values for row in above)
        names = _header_among(sample[at : at + LOOK_AHEAD], above[-1]) if has_data else None
        if names and not any(_are_same_names(names, row) for row in above):
            starts.append(at)
    sections = [range(*ends) for ends in pairwise([*starts, len(sample)])]
    if len(sections) == 1:
        return sections[0]
    parts = [_wide(sample[section.start : section.stop]) for section in sections]
    folded = {name.casefold() for name in expected}
    known = [max((len(folded & _folded(row)) for row in part), default=0) for part in parts]
    if max(known):
        return sections[known.index(max(known))]
    heights = [len(part) for part in parts]
    heights[-1] += n_later
    widths = [max((len(row.filled) for row in part), default=0) for part in parts]
    sizes = [height * width**2 for height, width in zip(heights, widths, strict=True)]
    for section, height, width, size in zip(sections, heights, widths, sizes, strict=True):
        is_settings = width <= 2 < max(widths) and height < 3 * FULL_TABLE
        is_full = height >= FULL_TABLE and width > 2 and height * DWARFED >= max(heights)
        if not is_settings and (is_full or size * MUCH_LARGER >= max(sizes)):
            return section
    return sections[widths.index(max(widths))]


def first_export(rows: list[Row]) -> list[Row]:
    """The rows before the first one's names come again, perhaps over columns in another order."""
    names = next((row for row in rows if len(row.filled) > 1 and not row.is_labelled), None)
    if names is None or names.has_values:
        return rows
    has_data = False
    for at in range(rows.index(names) + 1, len(rows)):
        if rows[at].has_values:
            has_data = True
        elif has_data and len(rows[at].filled) > 1 and _are_same_names(rows[at], names):
            return rows[:at]
    return rows


def find_next_table(
    grid: Grid, rows: pl.Series, names: list[Row], profile: BodyProfile
) -> int | None:
    """The place among `rows` where a table with other names starts.

    Each row under a gap is a candidate, and so is each with a word in a column of values.
    """
    if len(rows) < 2:
        return None
    has_gaps = rows[-1] - rows[0] >= len(rows)
    gaps = set((rows.diff() > 1).arg_true().head(MOST_GAPS)) if has_gaps else set()
    if not names:
        return next((at for at in sorted(gaps) if _changes_width(grid, rows, at)), None)
    worded = _worded_places(grid, rows, profile)
    is_habit = len(gaps & worded) > 1  # one word among values may follow a gap by chance
    for at in sorted(gaps | worded):
        block = rows_at(grid, rows.slice(at, LOOK_AHEAD))
        other = _header_among(block, names[-1], is_habit)
        if other is None:
            if at not in gaps or block[0].cells[min(profile.used, default=0)]:
                continue
        elif any(_are_same_names(other, row) for row in names):
            continue
        above = rows_at(grid, rows.head(at).tail(PLAIN_SAMPLE))
        own = body_profile(above) if len(above) > 2 else profile
        other = other or _header_of_figures(block, own)
        if other is None or (at not in gaps and other is not block[0]):
            continue
        has_title = other is not block[0] or (len(above) > 1 and len(above[-1].filled) == 1)
        below = [row for row in _wide(block) if row.index > other.index]
        score = _weigh_header(other, names[-1], below, own)
        if score + AFTER_A_GAP * (at in gaps) + TITLED * has_title > 0:
            return int(at - (has_title and at not in gaps))
    return None


def _changes_width(grid: Grid, rows: pl.Series, at: int) -> bool:
    """Whether two full blocks of different widths meet at this place, as two matrices do."""
    above = rows_at(grid, rows.head(at).tail(LOOK_AHEAD))
    below = rows_at(grid, rows.slice(at, LOOK_AHEAD))
    if min(len(above), len(below)) < LEAST_CELLS:
        return False
    upper, lower = profile_of(above), profile_of(below)
    return upper.dense == upper.used != lower.used == lower.dense


def _worded_places(grid: Grid, rows: pl.Series, profile: BodyProfile) -> set[int]:
    """The places, past the first rows, of the few with a word in the first column of values."""
    if not profile.valued:
        return set()
    words = grid.worded_rows(profile.valued[0])
    if len(words) > FEW or not (later := [row for row in words if row > rows[1]]):
        return set()
    return set(rows.is_in(later).arg_true())


def _header_of_figures(block: list[Row], profile: BodyProfile) -> Row | None:
    """A block's first row, if it alone has no name, and has cells out of place."""
    first, key = block[0], min(profile.dense, default=0)
    is_nameless = not first.cells[key] and all(row.cells[key] for row in block[1:])
    return first if is_nameless and len(_wide(block)) > 2 and profile.misplaced_in(first) else None


def _weigh_header(other: Row, names: Row, below: list[Row], profile: BodyProfile) -> float:
    """The evidence that a row of names starts another table than that of `names` and `profile`."""
    has_values = profile.fits_in(other) > 0 and not profile.is_series(other)
    has_values = has_values or other.kinds.count(MARKER) > 1
    is_worded = profile.names_in(other) > 0
    is_reshaped = other.filled != names.filled and set(other.filled) != profile.used
    has_own_columns = all(row.filled == other.filled or profile.missing_in(row) for row in below)
    return (
        NO_TABLE
        + HAS_VALUES * has_values
        + UNLIKE_DATA * (is_worded or is_reshaped)
        + OTHER_COLUMNS * (is_reshaped and has_own_columns)
        + OTHER_KINDS * all(map(profile.misplaced_in, below))
    )


def _wide(rows: list[Row]) -> list[Row]:
    return [row for row in rows if len(row.filled) > 1 and not row.is_labelled]


def _folded(row: Row) -> set[str]:
    return {cell.casefold() for cell in row.cells if cell}


def _are_same_names(row: Row, other: Row) -> bool:
    """Whether most of one row's cells are in the other, in any order and any case."""
    cells, others = _folded(row), _folded(other)
    return len(cells & others) * 3 >= len(cells) * 2


def _header_among(block: list[Row], earlier: Row, is_likely: bool = False) -> Row | None:
    """The header that a block of rows starts with, if it does. `earlier` is a row above it."""
    if len(wide := _wide(block)) < 2:
        return None
    names, *below = wide
    is_series = names.counts_up and not below[0].counts_up
    if (names.has_values and not is_series) or len(set(names.cells) - {""}) < 2:
        return None
    valued = [column for column, kind in enumerate(below[0].kinds) if kind in VALUES]
    namesakes = (row for row in below[1:] if row.cells[names.filled[0]] == names.first)
    if any(WORD not in (row.kinds[column] for column in valued) for row in namesakes):
        return None  # a row of data with a stray word in it
    over_values = sum(
        kind != BLANK and any(row.kinds[column] in VALUES for row in below[:3])
        for column, kind in enumerate(names.kinds)
    )
    is_telling = names.filled != earlier.filled or any(map(is_usual_name, names.cells))
    is_telling = is_telling or is_likely or names is not block[0]  # under a title
    return names if over_values + is_telling > 1 and over_values else None
