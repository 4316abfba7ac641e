"""Rows that add up other rows, known by their labels and their sums.

Each suspect row gets a score, and is a total if that is above 0. So a row whose figures are the
sums of the others is one in any language, and a shop called "Total Tyre Care" is not.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from burnish.cells.kinds import BLANK, MARKER, NUMERIC, WORD
from burnish.cells.lexicon import SUMMARY, SURE_TOTAL, TOTAL
from burnish.cells.numbers import MARKS, parse_numbers
from burnish.cells.text import FEW, any_contains, condensed
from burnish.files.grid import Grid
from burnish.files.layout.profile import BodyProfile
from burnish.files.layout.sample import Row, rows_at
from burnish.files.layout.sums import MANY_PARTS, ROUNDED, WEAK_SUM, Sums

_SURE_LABEL = re.compile(rf"(?i)(?:{SURE_TOTAL})\s*[:：]?")
_LABEL = re.compile(rf"(?i)(?:{TOTAL})\s*(?:[(（].*[)）])?\s*[:：]?")
_SUMMARY_LABEL = re.compile(rf"(?i)(?:{SUMMARY})\s*[:：]?")
_WORDED = re.compile(rf"(?i)^(?:{TOTAL})\b|\b(?:{TOTAL})[:：]?$|[合总總小][计計]|汇总")
_MENTION = rf"(?i)^\s*(?:{TOTAL})(?:[^a-z]|$)|(?:{TOTAL})\s*[:：]?\s*$"

LABEL_COLUMNS = 3  # from the left; enough to recognise a total
LAST_ROWS = 3  # a total, an average and a count
MOST_TOTALS = 10_000  # a label on more rows than this is a level of its column

# The evidence that a row is a total, in rough natural log odds.
PRIOR = -5.0
SURE_LABEL, LABEL, WORDED = 6.0, 3.0, 2.0  # "Subtotal"; "Total"; "North Total"
LACKS_NAMES = 2.5  # it leaves out a name, a date or a code that the others have
LIKE_DATA = -3.0  # it has all their names beside its label, as a level beside "Men" and "Women"
AT_AN_END = 1.0
SET_OFF = 2.5  # it has a label, and a blank row parts it from the end of a long table
DWARFS = 1.5  # at the end, it has a figure above all others, or none at all
TOWERS, TOWERING, MANY_ROWS = 2.5, 1.5, 10  # or one this many times any of so many others


def find_totals(grid: Grid, rows: pl.Series, profile: BodyProfile, cautious: bool) -> list[int]:
    """The totals among the body's `rows`. If `cautious`, only those that cannot be data."""
    if len(rows) < 2:
        return []
    suspects = _suspects(grid, rows, profile)
    if len(profile.columns) == 1 and not profile.valued:  # in a list of words, "total" is one
        suspects = {at: row for at, row in suspects.items() if len(row.filled) > 1}
    if not suspects:
        return []
    labels = {at: _label(row) for at, row in suspects.items()}
    unlike = [at for at, row in suspects.items() if labels[at] and not _is_like_data(row, profile)]
    if labels.get(len(rows) - 1):
        unlike.append(len(rows) - 1)  # so that it is compared with the others alone
    sums = Sums(grid, rows, profile.summed, unlike)
    closing = len(rows)
    while closing - 1 in suspects:
        closing -= 1
    declared = {cells.top for cells in grid.totals}
    totals, section, levels = [], 0, set()
    for at, row in suspects.items():
        label, is_nameless = labels[at], _lacks_names(row, profile)
        if _SUMMARY_LABEL.fullmatch(label):
            is_total = at >= closing and (is_nameless or 0 < section == at)
        elif label in levels and not is_nameless:  # it was data further up
            is_total = False
        else:
            spans = {(section, at), (0, at)} if at else {(1, len(rows))}
            suspect = _Suspect(row, at, label, is_closing=at >= closing, spans=spans)
            is_total = _is_total(suspect, sums, profile, cautious)
        if is_total or row.index in declared:
            totals.append(row.index)
            section = at + 1
        elif label:
            levels.add(label)
    return totals


@dataclass(frozen=True)
class _Suspect:
    row: Row
    at: int  # its place in the body
    label: str
    is_closing: bool
    spans: set[tuple[int, int]]  # the runs of rows that it may add up


def _is_total(suspect: _Suspect, sums: Sums, profile: BodyProfile, cautious: bool) -> bool:
    row, label = suspect.row, suspect.label
    if _SURE_LABEL.fullmatch(label) and label == row.first and profile.width > 1:
        return True
    is_nameless, is_like_data = _lacks_names(row, profile), _is_like_data(row, profile)
    score = PRIOR + _weigh_label(label) + LACKS_NAMES * is_nameless + LIKE_DATA * is_like_data
    score += AT_AN_END * (suspect.is_closing or suspect.at == 0)
    if label and suspect.is_closing and suspect.at >= MANY_ROWS:
        before, above = sums.rows[suspect.at - 2 : suspect.at]
        score += SET_OFF * (above - before == 1 < row.index - above)
    if score > 0 and not cautious:
        return True
    is_plain = _LABEL.fullmatch(label) or (label and is_nameless)
    if (is_like_data and label and not suspect.is_closing) or (cautious and not is_plain):
        return False
    figures = sum(row.kinds[column] in NUMERIC for column in sums.columns)
    matches = max((sums.weigh(suspect.at, *span) for span in suspect.spans), key=sum)
    if not label and sum(matches) <= WEAK_SUM:
        return False
    # A closing total may give an average in some columns, but a level's row repeats its year.
    if len(matches) * 2 > figures or suspect.is_closing or len(matches) > 1:
        score += sum(matches)
    if cautious:
        return bool(matches) and score > 0
    if suspect.is_closing and _LABEL.fullmatch(label) and sums.columns:
        score += DWARFS * (not figures or sums.dwarfs(suspect.at))
    elif suspect.at == 0 and _LABEL.fullmatch(label) and len(sums.rows) > MANY_ROWS:
        score += DWARFS * sums.dwarfs(0, TOWERING)
    elif suspect.is_closing and label and suspect.at >= MANY_ROWS:
        score += TOWERS * sums.dwarfs(suspect.at, TOWERING)
    return score > 0


def _weigh_label(label: str) -> float:
    if _SURE_LABEL.fullmatch(label):
        return SURE_LABEL
    if _LABEL.fullmatch(label):
        return LABEL
    return WORDED if label else 0


def _suspects(grid: Grid, rows: pl.Series, profile: BodyProfile) -> dict[int, Row]:
    """The rows that may be totals, by their places: labelled ones, and large ones at either end."""
    last = len(rows) - 1
    ends = {0, 1, *range(max(len(rows) - LAST_ROWS, 0), len(rows))}
    tops = [cells.top for cells in grid.totals]
    declared = rows.is_in(tops).arg_true().to_list() if tops else []
    places = sorted({*_mentions(grid, rows, profile), *ends, *declared})
    found = dict(zip(places, rows_at(grid, rows.gather(places)), strict=True))
    near = [found[at] for at in ends] + list(profile.rows[: 2 * MANY_PARTS])

    def is_suspect(at: int, row: Row) -> bool:
        if at in (0, last) and may_be_total(row, near, profile):
            return True
        return at in declared or bool(_label(row))

    return {at: row for at, row in found.items() if is_suspect(at, row)}


def may_be_total(row: Row, near: list[Row], profile: BodyProfile) -> bool:
    """Whether a table's first or last row has a total's label, or its size beside those `near`."""
    if _label(row):
        return True
    return not _is_like_data(row, profile) and _outweighs(row, near, profile.summed)


def _outweighs(row: Row, others: list[Row], columns: list[int]) -> bool:
    """Whether a third of a row's figures are at least the sums of a few other rows'.

    This glance spares most tables the parsing of whole columns.
    """
    parts = {other.index: other for other in others if other != row and not _label(other)}
    judged = [column for column in columns if row.kinds[column] in NUMERIC]
    if not judged or len(parts) < 2:
        return False
    cells = [each.cells[column] for column in judged for each in (row, *parts.values())]
    marks = MARKS if any("," in cell for cell in cells) else MARKS[:1]
    for mark in marks:
        figures = parse_numbers(pl.Series(cells), mark).fill_null(0).to_numpy()
        figures = figures.reshape(len(judged), -1)
        own, sums = abs(figures[:, 0]), abs(figures[:, 1:].sum(axis=1))
        if ((sums > 0) & (own >= sums * (1 - ROUNDED))).sum() * 3 >= len(judged):
            return True
    return False


def _mentions(grid: Grid, rows: pl.Series, profile: BodyProfile) -> list[int]:
    """Places among `rows` where a word for a total starts or ends a cell."""
    worded = [column for column in profile.usual if column not in profile.valued]
    found: set[int] = set()
    for column in {*list(profile.usual)[:1], *worded[:LABEL_COLUMNS]}:
        text = grid.text[column]
        is_valued = column in profile.valued
        words = text.gather(grid.worded_rows(column)) if is_valued else condensed(text)
        if len(words) <= FEW and not any_contains(words, _MENTION):
            continue
        if len(labels := words.filter(words.str.contains(_MENTION))):
            hits = text.is_in(labels.implode()).arg_true()
            found.update(hits.filter(_count_each(text.gather(hits)) <= MOST_TOTALS))
    return rows.is_in(list(found)).arg_true().to_list() if found else []


def _count_each(text: pl.Series) -> pl.Series:
    return text.to_frame("label").select(pl.len().over("label")).to_series()


def _label(row: Row) -> str:
    """The cell that calls the row a total, if there is one."""
    cells = (row.cells[column] for column in row.filled[: LABEL_COLUMNS + 1])
    return next(filter(_is_label, cells), "")


@lru_cache(maxsize=1024)
def _is_label(cell: str) -> bool:
    return bool(_WORDED.search(cell) or _LABEL.fullmatch(cell) or _SUMMARY_LABEL.fullmatch(cell))


def _other_names(row: Row, profile: BodyProfile) -> int:
    """How many of the columns that name a row does it fill, beside its label."""
    label = _label(row)
    # A column with one text throughout, such as the unit, is filled in a total's row too.
    varied = [at for at in profile.naming if profile.columns[at].varies]
    return sum(row.kinds[at] not in (BLANK, MARKER) and row.cells[at] != label for at in varied)


def _lacks_names(row: Row, profile: BodyProfile) -> bool:
    """Whether the row leaves out most of the names, dates and codes that the others have."""
    label = _label(row) or row.first
    is_word = row.kinds[min(row.cells.index(label), len(row.kinds) - 1)] == WORD
    if is_word and profile.usual.get(row.cells.index(label), WORD) != WORD:
        return True
    missing = sum(row.kinds[column] in (BLANK, MARKER) for column in profile.naming)
    return missing > 0 and missing >= _other_names(row, profile)


def _is_like_data(row: Row, profile: BodyProfile) -> bool:
    """Whether the row has a name, a date or a code like the others', beside any label."""
    if _lacks_names(row, profile):
        return False
    if _label(row):
        return _other_names(row, profile) > 0
    is_coded = any(profile.columns[column].holds(row.kinds[column]) for column in profile.naming)
    return is_coded or (not profile.naming and profile.dense.issubset(row.filled))
