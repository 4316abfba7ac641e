"""One column's candidate typos at one level: whole values, words, or shapes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import Hamming

from burnish.cleaning.spelling.channel import Candidates, Floats, Mask
from burnish.cleaning.spelling.edits import Edit, Site
from burnish.cleaning.tally import Counts, Tally
from burnish.matching.neighbours import one_edit_apart
from burnish.messages import Message

# From the places of two spellings: each value that holds the first, what it becomes, and why.
Repair: TypeAlias = Callable[[int, int], Iterable[tuple[str, str, Message]]]

COMMONER = 3  # times as common as its neighbours, for a spelling to be the usual one
RIVAL = 8  # a neighbour this many times rarer than another is no rival to it
FEW_VALUES, SELDOM = 3, 0.02  # a slip in a part of a value is in so many, and this share of its own
MOST_SOURCES = 3000  # spellings of a column whose typos are sought; it keeps the search linear
CONTROLS = 1000  # rare spellings that are added to them
# Nats by which a spelling is odder than its neighbour: to be the slip of an equally rare one, and
# to be as likely real as any. Each nat more divides that chance by exp(ODD_WEIGHT), within limits.
PLAINLY_ODD, USUAL_ODDNESS, ODD_WEIGHT, ODD_FACTORS = 4.0, 1.0, 0.5, (0.05, 3.0)
LONGEST = 500  # characters; longer cells are prose, and are not compared whole


class PatternRepair(NamedTuple):
    """A value and its repair, with the pattern that it shows and the one that was perhaps meant."""

    value: str
    mended: str
    typed: str
    meant: str
    edit: Edit
    uses: float  # of the pattern meant
    holders: int = 0  # the values that have it


@dataclass(frozen=True)
class CandidateSet:
    """Spellings, and the pairs of them in which `typed` may be a slip of `meant`.

    `lengths`, `cells` and `uses` have a member for each spelling, and the rest one for each pair.
    Their meanings are those of `Candidates`.
    """

    lengths: Counts
    cells: Counts
    uses: Floats
    typed: Counts
    meant: Counts
    edits: Sequence[Edit]
    repair: Repair
    spellings: float  # real ones
    searched: float = 0.0  # cells in which a typo would have been noticed
    singleton_share: float = 1.0
    detectable: Floats | float = 1.0
    context_llr: Floats | float = 0.0
    real_prior: Floats | float = 1.0
    unseen_uses: Floats | float = 0.0
    oddness: Floats | float = 0.0  # see `letters.oddness`

    def pairs(self, column: int, first: int) -> Candidates:
        """The pairs, with the spellings numbered from `first`."""
        each = np.ones(len(self.typed))
        site = np.array([edit.site for edit in self.edits], np.intp)
        # Of two spellings that are about as common, only a misspelt one can be the typo.
        rivals = self.cells[self.typed] * 2 > self.cells[self.meant]
        unused = self.cells[self.meant] == 0  # a word from the dictionary, or a pattern
        directed = ~rivals | (site >= np.where(unused, Site.NAME, Site.MISSPELT))
        is_in_a_word = (site >= Site.ENDING) & (site <= Site.MISSPELT)
        oddness = self.oddness * is_in_a_word
        directed |= (oddness >= PLAINLY_ODD) & (self.cells[self.typed] <= self.cells[self.meant])
        looks_real = np.exp(ODD_WEIGHT * (USUAL_ODDNESS - oddness)).clip(*ODD_FACTORS)
        # A plausible spelling may still be a slip of a common value, though seldom of a rare one.
        is_common = self.cells[self.meant] >= RIVAL * self.cells[self.typed]
        looks_real = np.where(is_common | (oddness == 0), looks_real.clip(max=1), looks_real)
        return Candidates(
            column=np.full(len(self.typed), column),
            typed=self.typed + first,
            meant=self.meant + first,
            operation=np.array([edit.operation for edit in self.edits], np.intp),
            site=site,
            character=np.array([ord(edit.character or "\0") for edit in self.edits], np.intp),
            length=self.lengths[self.meant],
            cells=self.cells[self.typed],
            uses=self.uses[self.meant] * directed,
            detectable=each * self.detectable,
            context_llr=each * self.context_llr,
            real_prior=looks_real * self.real_prior,
            unseen_uses=each * self.unseen_uses,
        )


def sources(counts: Counts) -> Counts:
    """The spellings whose neighbours are sought.

    Of very many, they are those that stand out, and a spread of the rest to show how often a
    spelling has a neighbour by chance.
    """
    if len(counts) <= MOST_SOURCES:
        return np.arange(len(counts))
    first_left_out = np.partition(counts, -MOST_SOURCES)[-MOST_SOURCES]
    common = np.flatnonzero(counts >= RIVAL * first_left_out)
    if len(common) == 0:
        return common
    return np.union1d(common, np.arange(0, len(counts), len(counts) // CONTROLS))


def neighbours(keys: pl.Series, counts: Counts, common: Counts) -> tuple[Counts, Counts]:
    """Each spelling with every one among `common` that is one edit away and no rarer."""
    lengths = keys.str.len_chars().to_numpy()
    worded = keys.gather(common).str.contains(r"\w").to_numpy()
    common = common[worded & (lengths[common] <= LONGEST)]
    common = common[np.argsort(-counts[common], kind="stable")]
    near = np.isin(lengths, lengths[common, None] + np.array([-1, 0, 1]))
    rare = np.flatnonzero(near & (counts <= counts[common].max(initial=0)))
    i, j = one_edit_apart(keys.gather(rare).to_list(), keys.gather(common).to_list())
    typed, meant = rare[i], common[j]
    # The typos of one value are neighbours of each other, which says nothing.
    commonest = np.zeros(len(counts), np.intp)
    np.maximum.at(commonest, typed, counts[meant])
    is_replaced = replaces_a_character(keys, typed, meant)
    is_slip = np.zeros(len(counts), np.bool_)
    is_slip[typed[~is_replaced & (counts[typed] * RIVAL <= counts[meant])]] = True
    # But a rare value that is nobody's slip still has a claim: uES may be ES as well as US.
    is_rival = (counts[meant] * RIVAL > commonest[typed]) | ~(is_slip[meant] | is_replaced)
    kept = (counts[typed] <= counts[meant]) & is_rival
    return typed[kept], meant[kept]


def replaces_a_character(keys: pl.Series, typed: Counts, meant: Counts) -> Mask:
    """Which pairs of spellings are of one length, and differ in one place."""
    a, b = keys.gather(typed), keys.gather(meant)
    differing = process.cpdist(a.to_list(), b.to_list(), scorer=Hamming.distance)
    replaced: Mask = (differing == 1) & (a.str.len_chars() == b.str.len_chars()).to_numpy()
    return replaced


def masks(texts: pl.Series) -> pl.Series:
    """Each text with 9 for every digit and A for every letter."""
    return texts.str.replace_all(r"\p{L}", "A").str.replace_all(r"\d", "9")


def pattern_candidates(
    column: Tally, repairs: Sequence[PatternRepair], spellings: int, reason: Message
) -> CandidateSet | None:
    """The candidates whose spellings are the repairs' patterns."""
    if not repairs:
        return None
    counts = dict(zip(column.texts, column.counts.tolist(), strict=True))
    patterns = (pattern for found in repairs for pattern in (found.typed, found.meant))
    places = {pattern: at for at, pattern in enumerate(dict.fromkeys(patterns))}
    pairs = defaultdict(list)
    for found in repairs:
        pairs[places[found.typed], places[found.meant]].append(found)
    cells, uses = np.zeros(len(places), np.intp), np.zeros(len(places))
    for (rare, usual), alike in pairs.items():
        cells[rare] = sum(counts[found.value] for found in alike)
        cells[usual], uses[usual] = alike[0].holders, alike[0].uses
    typed, meant = np.array(list(pairs)).T
    return CandidateSet(
        lengths=np.array(list(map(len, places))),
        cells=cells,
        uses=uses,
        typed=typed,
        meant=meant,
        edits=[alike[0].edit for alike in pairs.values()],
        repair=lambda rare, usual: [(*found[:2], reason) for found in pairs[rare, usual]],
        spellings=spellings,
    )
