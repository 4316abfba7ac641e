"""Correct typos: in whole values first, and then inside the values that are left.

One `Channel` scores every level, so the error rate that whole values show is the prior for words.
False corrections hardly fall with that rate, so the lower it is, the surer each must be.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from burnish.cleaning.changes import Fix, Rule
from burnish.cleaning.spelling.candidates import LONGEST, CandidateSet
from burnish.cleaning.spelling.channel import (
    MANY_TYPOS,
    Channel,
    Exposure,
    Floats,
    Mask,
    concatenate,
)
from burnish.cleaning.spelling.context import CONTRADICTS
from burnish.cleaning.spelling.edits import Operation, Site
from burnish.cleaning.spelling.ends import end_candidates
from burnish.cleaning.spelling.gaps import gap_candidates
from burnish.cleaning.spelling.shapes import mask_candidates, stray_candidates
from burnish.cleaning.spelling.values import value_candidates
from burnish.cleaning.spelling.words import word_candidates
from burnish.cleaning.tally import BLANK, Tally
from burnish.messages import Message
from burnish.parallel.threads import thread_map

# Typos for each cell. From the first, shapes and the dictionary are consulted too. Real words lie
# close together, so a word inside a value is corrected unasked only from the second.
MODERATE_ERROR_RATE, HIGH_ERROR_RATE = 0.003, 0.04
FEWEST_FOR_A_RATE = 4  # typos
FEWEST_TO_APPLY = 3  # corrections in a table; fewer are only suggested

# Posteriors from which a correction is suggested, and applied at each error rate.
SUGGEST = 0.75
APPLY_AT_LOW, APPLY_AT_MODERATE, APPLY_AT_HIGH = 0.98, 0.9, 0.88

# Distinct values that are searched inside: of one column, and of a table with a low error rate.
MOST_IN_A_COLUMN, MOST_IN_A_TIDY_TABLE = 50_000, 100_000


class _Correction(NamedTuple):
    after: str
    posterior: float
    reason: Message


def typos(
    columns: Mapping[str, Tally], others: Callable[[str], Sequence[Tally]], threads: int | None
) -> dict[str, list[Fix]]:
    """Each column's repairs and suggestions. `others` gives the columns that speak of its rows."""
    best: list[dict[str, _Correction]] = [{} for _ in columns]

    def score(sets: Sequence[CandidateSet | None], least_rate: float = 0.0) -> None:
        """Keep each value's best correction. Below `least_rate` it is at most a suggestion."""
        for at, before, correction in _corrections(channel, sets):
            if channel.error_rate < least_rate:
                correction = correction._replace(posterior=SUGGEST)
            if best[at].setdefault(before, correction).posterior < correction.posterior:
                best[at][before] = correction

    def whole_values(stuck: str = "") -> list[CandidateSet | None]:
        asked = [(column, others(name)) for name, column in columns.items()]
        return thread_map(lambda pair: value_candidates(*pair, stuck), asked, threads)

    channel = Channel.of(len(columns))
    score(whole_values())
    if stuck := channel.stuck_character():
        channel = Channel.of(len(columns))
        score(whole_values(stuck))

    error_prone = _is_error_prone(channel)
    levels: list[tuple[Callable[[Tally], CandidateSet | None], float]]
    levels = [(partial(word_candidates, use_dictionary=error_prone), HIGH_ERROR_RATE)]
    if error_prone and not stuck:  # a stuck character hides another, so removing it is no repair
        before_words = [(stray_candidates, 0.0), (gap_candidates, HIGH_ERROR_RATE)]
        before_words.append((end_candidates, HIGH_ERROR_RATE))
        levels = [*before_words, *levels, (mask_candidates, 0.0)]
    for candidates, least_rate in levels:
        left = list(map(_uncorrected, columns.values(), best))
        searched = _to_search(left, error_prone)
        found = iter(thread_map(candidates, compress(left, searched), threads))
        score([next(found) if wanted else None for wanted in searched], least_rate)

    threshold = _threshold(channel) if sum(map(len, best)) >= FEWEST_TO_APPLY else np.inf
    return {
        name: [
            Fix(before, after, Rule.TYPO, reason, posterior >= threshold and len(before) <= LONGEST)
            for before, (after, posterior, reason) in corrections.items()
            if "@" not in before  # an address one letter away is someone else's
        ]
        for name, corrections in zip(columns, best, strict=True)
    }


def _is_error_prone(channel: Channel) -> bool:
    enough = channel.typos.sum() >= FEWEST_FOR_A_RATE
    return bool(enough and channel.error_rate >= MODERATE_ERROR_RATE)


def _threshold(channel: Channel) -> float:
    """The posterior from which a correction is applied."""
    if channel.error_rate >= HIGH_ERROR_RATE and channel.typos.sum() >= MANY_TYPOS:
        return APPLY_AT_HIGH
    return APPLY_AT_MODERATE if _is_error_prone(channel) else APPLY_AT_LOW


def _corrections(
    channel: Channel, sets: Sequence[CandidateSet | None]
) -> Iterator[tuple[int, str, _Correction]]:
    """Score the columns' candidates together. Gives each likely correction's column and value."""
    exposure = Exposure(*np.zeros((len(Exposure._fields), len(sets))))
    present = {at: candidates for at, candidates in enumerate(sets) if candidates}
    parts, first = [], 0
    for at, candidates in present.items():
        exposure.spellings[at] = candidates.spellings
        exposure.singleton_share[at] = candidates.singleton_share
        exposure.cells[at] = candidates.searched
        parts.append(candidates.pairs(at, first))
        first += len(candidates.cells)
    if not parts:
        return
    ends = np.cumsum([len(part.typed) for part in parts])
    posteriors = np.split(channel.fit_predict(concatenate(parts), exposure), ends[:-1])
    for (at, candidates), posterior in zip(present.items(), posteriors, strict=True):
        doubtful = (candidates.context_llr <= CONTRADICTS) | _is_other_code(candidates)
        if channel.error_rate < HIGH_ERROR_RATE:  # only its look says which of the two is the slip
            doubtful |= _is_as_common(candidates)
        if channel.typos.sum() < MANY_TYPOS / 2:
            doubtful |= _is_lone_name(candidates, posterior)
        capped = np.where(doubtful, np.minimum(posterior, SUGGEST), posterior)
        for pair in np.flatnonzero(capped >= SUGGEST).tolist():
            typed, meant = int(candidates.typed[pair]), int(candidates.meant[pair])
            for before, after, reason in candidates.repair(typed, meant):
                yield at, before, _Correction(after, float(capped[pair]), reason)


def _is_as_common(candidates: CandidateSet) -> Mask:
    """Which pairs are of two names that fill as many cells, as Teaism and Teasim may."""
    named = np.array([edit.site <= Site.NAME for edit in candidates.edits], np.bool_)
    even: Mask = candidates.cells[candidates.typed] == candidates.cells[candidates.meant]
    return named & even


def _is_other_code(candidates: CandidateSet) -> Mask:
    """Which pairs differ by a character of a short code or a number, as CT and FT do."""
    replacing = (Operation.NEAR, Operation.REPLACE)
    coded = [edit.operation in replacing and edit.site <= Site.CODE for edit in candidates.edits]
    return np.array(coded, np.bool_)


def _is_lone_name(candidates: CandidateSet, posterior: Floats) -> Mask:
    """Which pairs are their value's only typo, and differ as two names might: Greeneville."""
    likely = np.bincount(candidates.meant, posterior >= SUGGEST)[candidates.meant]
    stray = (Operation.ADD, Site.MALFORMED)
    clumsy = [edit.operation == Operation.SWAP or edit[:2] == stray for edit in candidates.edits]
    lone: Mask = (likely <= 1) & ~np.array(clumsy, np.bool_)
    return lone


def _to_search(columns: Sequence[Tally], error_prone: bool) -> list[bool]:
    """Which columns to search inside, taking them from the left."""
    sizes = np.array([len(column.counts) for column in columns])
    sizes[sizes > MOST_IN_A_COLUMN] = 0
    within_budget = error_prone | (np.cumsum(sizes) <= MOST_IN_A_TIDY_TABLE)
    return list((sizes > 0) & within_budget)


def _uncorrected(column: Tally, found: Mapping[str, _Correction]) -> Tally:
    """The column with the cells that are surely corrected left blank."""
    done = [value for value, best in found.items() if best.posterior >= APPLY_AT_MODERATE]
    if not done:
        return column
    kept = ~column.distinct.is_in(pl.Series(done).implode()).to_numpy()
    places = np.r_[np.where(kept, np.cumsum(kept) - 1, BLANK), BLANK].astype(np.int32)
    return Tally(column.distinct.filter(kept), places[column.codes])
