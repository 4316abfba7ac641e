"""The score of a row before the data in each role: preamble, names, or metadata of the columns.

A score is in rough natural log odds against the row's being data. It is the evidence of the row's
cells, plus a prior for the role, plus a weight for each trait that suits the role or does not.
"""

from collections.abc import Sequence
from itertools import pairwise

from burnish.cells.kinds import BLANK, DATE, MARKER, NUMERIC, WORD
from burnish.files.grid import Merge
from burnish.files.layout.evidence import LayoutEvidence
from burnish.files.layout.naming import groups_columns, header_names
from burnish.files.layout.profile import BodyProfile
from burnish.files.layout.sample import JUDGED_COLUMNS, Row
from burnish.files.layout.words import METADATA_LABEL, is_unit, is_usual_name

RULED_OUT = -20.0
SENTENCE_BYTES = 45  # a longer cell is prose
TITLE_BYTES = 15  # five Chinese characters, or a long word
FULL_ROW = 0.7  # the overlap with the table's columns of a row that could be its header

# Preamble: titles, notes and settings.
HEADER_AS_PREAMBLE = -4.5  # for a row that would make a perfect header
PREAMBLE_SIGN = 0.4  # the factor on that for each sign of a preamble: a label, or a gap below
TITLE = 0.5  # a lone cell above all else
# No names at all.
NO_HEADER = -2.5
HEADER_PASSED_OVER = -3.0  # a full row stands right above the data
VALUES_PASSED_OVER = -2.0  # for each row with values above them
# Names. The first six are multiplied by the share of the columns that they hold for.
UNNAMED, REPEATED, VALUES_AS_NAMES = -4.0, -3.0, -3.0
OVER_NO_CELLS, SENTENCES, USUAL_NAMES = -1.5, -1.0, 1.5
TITLE_AS_NAMES, LABEL_AS_NAMES, GAP_UNDER_NAMES = -2.0, -1.5, -1.0
FURTHER_LEVEL, GROUPING = -3.7, 4.2  # another row of names; the row above spans groups of them
HEADS_A_FORM = 2.0  # several names, over a list that fills only the first column
PANDAS_LEVELS = 6.0  # rows of names, and then the index's alone
SPLIT_MERGE = -4.0  # a merged cell lies only partly in the header
# Metadata: units, descriptions, numbering and rules.
FIRST_METADATA, LATER_METADATA = -3.0, -1.5
UNITS = 2.5
HAS_OWN_NAME = -4.0  # words in a row of data, such as "absent", come with that row's name
HAS_VALUES, HAS_USUAL_NAMES = -6.0, -2.0


def score_preamble(evidence: LayoutEvidence, at: int) -> float:
    """The score of a row as a title, a note or a setting."""
    row, profile = evidence.rows[at], evidence.profile
    is_lone = profile.width == 1
    extent = evidence.overlap(row) ** 2 if is_lone or len(row.filled) > 1 else 0
    if evidence.heads_a_sparse_table(at):
        extent = 1
    score = evidence.against_data(at)
    if score < 0 and profile.fits_in(row) <= 2:
        score *= max(extent, 0.1)  # a setting's number over a column of numbers says little
    if not is_lone and all(len(above.filled) == 1 for above in evidence.rows[: at + 1]):
        score += TITLE
    if row.is_labelled and len(row.filled) <= 2:
        return score
    header_likeness = extent * _variety(row) * max(1 - 2 * evidence.share_of_values(row), 0)
    is_title = is_lone and (" " in row.first or len(row.first.encode()) > TITLE_BYTES)
    n_signs = row.is_labelled + evidence.has_gap_above[at + 1] + is_title
    return score + HEADER_AS_PREAMBLE * header_likeness * PREAMBLE_SIGN**n_signs


def score_no_header(evidence: LayoutEvidence, start: int) -> float:
    """The score of a table whose data start at `start`, with no names above them."""
    rows = evidence.rows
    has_words = not all(kind in (*NUMERIC, DATE, BLANK) for kind in rows[start].kinds)
    if has_words and start == len(rows) - 1:
        return RULED_OUT  # no other row shows that data look like this
    above = rows[start - 1]
    is_passed_over = start > 0 and evidence.overlap(above) > FULL_ROW and not above.is_labelled
    # Settings stand above a header. With none, rows of values above the data are more data.
    n_valued = sum(
        len(row.filled) > 1 and row.has_values and not row.is_labelled for row in rows[:start]
    )
    return NO_HEADER + HEADER_PASSED_OVER * is_passed_over + VALUES_PASSED_OVER * n_valued


def score_names(evidence: LayoutEvidence, start: int, stop: int, merges: Sequence[Merge]) -> float:
    """The score of the rows from `start` to `stop` as the levels of a header."""
    rows, profile = evidence.rows[start:stop], evidence.profile
    score = _score_joined(rows, profile, merges)
    score += USUAL_NAMES * _share_of_usual_names(rows[-1])
    score += HEADS_A_FORM * (profile.width == 1 and evidence.heads_a_sparse_table(stop - 1))
    score += GAP_UNDER_NAMES * evidence.has_gap_above[stop]
    score += SPLIT_MERGE * _splits_a_merge(evidence.rows, start, stop, merges)
    for at, row in enumerate(rows, start):
        sentences = sum(len(cell.encode()) > SENTENCE_BYTES for cell in row.cells[:JUDGED_COLUMNS])
        is_title = len(row.filled) == 1 < profile.width and row.filled[0] <= min(profile.used)
        is_title = is_title and not (row.first.isalpha() and is_usual_name(row.first))
        score += evidence.against_data(at)
        score += SENTENCES * sentences / row.n_judged
        score += VALUES_AS_NAMES * evidence.share_of_values(row)
        score += LABEL_AS_NAMES * row.is_labelled + TITLE_AS_NAMES * is_title
        score += RULED_OUT * row.is_rule
    if start == 0 < evidence.index_name == stop - 1:
        return score + PANDAS_LEVELS
    is_grouping = True
    for upper, lower in pairwise(rows):
        is_grouping = is_grouping and groups_columns(upper, lower, merges)
        score += FURTHER_LEVEL + (GROUPING if is_grouping else _score_own_name(lower, profile))
    return score


def score_metadata(evidence: LayoutEvidence, at: int, is_first: bool) -> float:
    """The score of a row under the header as the columns' units, descriptions or numbers."""
    row, profile = evidence.rows[at], evidence.profile
    prior = FIRST_METADATA if is_first else LATER_METADATA * _variety(row)
    score = prior + evidence.against_data(at)
    if row.is_rule or profile.is_numbering(row):
        return score
    judged = zip(row.cells, row.kinds, strict=False)
    cells = [cell for cell, kind in judged if kind not in (BLANK, MARKER)]
    if len(set(cells)) > 2:  # one value that all the columns share describes them
        score += HAS_VALUES * profile.fits_in(row) / len(cells)
    if METADATA_LABEL.fullmatch(row.first) and row.filled[0] <= min(profile.used, default=0):
        return score + UNITS
    score += UNITS * sum(map(is_unit, cells)) / max(len(cells), 1)
    return score + _score_own_name(row, profile) + HAS_USUAL_NAMES * _share_of_usual_names(row)


def _score_joined(rows: list[Row], profile: BodyProfile, merges: Sequence[Merge]) -> float:
    """The score of the names that the rows give together: are all there, and all different?"""
    judged = [Row(row.index, row.cells[:JUDGED_COLUMNS]) for row in rows]
    names = header_names(judged, [merge for merge in merges if merge.left < JUDGED_COLUMNS])
    given = [name for name in names if name] or [""]
    # The first of several columns often has no name: it holds the rows' own.
    needed = sorted(profile.used)[1:] or (profile.used if len(given) < 3 else [])
    n_missing = sum(not names[column] for column in needed)
    n_spare = sum(bool(name) and at not in profile.columns for at, name in enumerate(names))
    return (
        UNNAMED * n_missing / profile.width
        + REPEATED * (1 - len(set(given)) / len(given))
        + OVER_NO_CELLS * n_spare / len(given)
    )


def _splits_a_merge(rows: list[Row], start: int, stop: int, merges: Sequence[Merge]) -> bool:
    """Whether a merged cell reaches from the names into the next row, or into them from above."""
    first, last = rows[start].index, rows[stop - 1].index
    following = rows[stop].index if stop < len(rows) else last + 1
    reaches_out = any(first <= m.top <= last and m.bottom >= following for m in merges)
    return reaches_out or any(merge.top < first <= merge.bottom for merge in merges)


def _score_own_name(row: Row, profile: BodyProfile) -> float:
    """The cost of taking a row for no data, though it starts with a name as the data do."""
    if not profile.naming:
        return 0
    cell, column = row.cells[profile.naming[0]], profile.columns[profile.naming[0]]
    if not cell or column.usual != WORD:
        return 0
    is_long = 2 * len(cell.encode()) > SENTENCE_BYTES
    is_unlike = is_unit(cell) or is_long or column.weigh_text(cell) < 0
    return 0 if is_unlike and cell not in column.cells else HAS_OWN_NAME


def _variety(row: Row) -> float:
    """1 for a row whose cells differ as names do, and near 0 for one that repeats a single text."""
    n_distinct = len(set(row.cells[:JUDGED_COLUMNS]) - {""})
    share = n_distinct / row.n_judged
    return min(2 * share, 1) if n_distinct > 2 else share


def _share_of_usual_names(row: Row) -> float:
    return sum(map(is_usual_name, row.cells[:JUDGED_COLUMNS])) / row.n_judged
