"""Rare spellings become the common one beside them, where the column shows them to be typos.

One rare value near a common one proves nothing: Iran is near Iraq. But typos come in crowds. A
value that people mistype gathers several rare neighbours, of the kinds that fingers make.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from burnish.cleaning.changes import Fix, Rule
from burnish.cleaning.slips import Kind, Slip, classify, comparable, is_habitual
from burnish.cleaning.tally import Counts, Tally
from burnish.cleaning.witnesses import hear
from burnish.matching.neighbours import one_edit_apart

COMMONER = 3  # a spelling is at least this many times as common as its typo
RIVAL = 10  # a second neighbour with a tenth of the first's cells makes the choice doubtful
# Values more than one edit away are sought among the commonest only, which keeps the search linear.
FAR_TARGETS, FAR_TARGET_CELLS, FAR_LIKENESS, FAR_COMPARISONS = 200, 5, 0.6, 5_000_000
LONGEST = 500  # characters; longer cells are prose, and are not compared whole

CROWD, PAIR = 3, 2  # typos of one value
PAIRS_AMONG = 5  # typos in the column, for a pair to be a crowd
LONG_WORD, LONG_VALUE = 6, 12  # letters; real values this long are seldom one edit apart
RIDDLED_CLUMSY, RIDDLED_LETTERS = 6, 8  # clumsy slips in a column, or different letters added
SELDOM = 6  # a suggested typo is this many times rarer, and its square if it is a weak one
RIFE = 0.05  # typos for each sound cell
CLOSED = 0.5  # if fewer of its rare values are near a common one, a column is open, like names
_DIGIT = re.compile(r"\d")


class Suspect(NamedTuple):
    """A rare value, and the common one that it may be a typo of."""

    rare: int
    usual: int
    slip: Slip
    contested: bool  # another common value is as near


@dataclass(frozen=True)
class Lineup:
    """The suspects among some values, and how much like typos they look as a whole."""

    texts: Sequence[str]
    counts: Counts
    suspects: Sequence[Suspect]

    @cached_property
    def _likely(self) -> list[Suspect]:
        return [suspect for suspect in self.suspects if suspect.slip.kind >= Kind.AT_AN_END]

    @cached_property
    def crowds(self) -> Counter[int]:
        return Counter(suspect.usual for suspect in self._likely)

    @cached_property
    def clumsy(self) -> Counter[int]:
        return Counter(s.usual for s in self._likely if s.slip.kind >= Kind.CLUMSY)

    @cached_property
    def crowd_cells(self) -> Counter[int]:
        cells: Counter[int] = Counter()
        for suspect in self._likely:
            cells[suspect.usual] += int(self.counts[suspect.rare])
        return cells

    @cached_property
    def closed(self) -> bool:
        """Whether the rare values are mostly near common ones, as in a column of categories."""
        suspected = np.zeros(len(self.counts), np.bool_)
        suspected[[suspect.rare for suspect in self.suspects]] = True
        return bool(suspected.sum() >= CLOSED * (suspected | (self.counts < COMMONER)).sum())

    @cached_property
    def riddled(self) -> bool:
        """Whether the slips are so many and so varied that only careless typing explains them."""
        letters = {s.slip.added for s in self.suspects if s.slip.kind >= Kind.STRAY}
        return self.clumsy.total() >= RIDDLED_CLUMSY or len(letters) >= RIDDLED_LETTERS

    @cached_property
    def typo_share(self) -> float:
        """Typos for each cell of a common value."""
        suspected = [s.rare for s in self.suspects if s.slip.kind]
        return float(self.counts[suspected].sum() / self.counts[self.counts >= COMMONER].sum())

    @cached_property
    def _shapes(self) -> set[str]:
        sound = self.counts >= COMMONER
        sound[[suspect.rare for suspect in self.suspects if suspect.slip.kind]] = False
        return {_shape(self.texts[at]) for at in np.flatnonzero(sound).tolist()}

    def convicts(self, suspect: Suspect) -> bool:
        """Whether the spellings and their counts are evidence enough."""
        kind, letters = suspect.slip[:2]
        if suspect.contested or kind == Kind.MEANT:
            return False
        rife = self.riddled and self.typo_share >= RIFE
        if kind <= Kind.STRAY:
            return rife and self._is_malformed(suspect)
        if self._stands_out(suspect):
            return False
        crowd, clumsy = self.crowds[suspect.usual], self.clumsy[suspect.usual]
        if kind <= Kind.REPLACED:
            return self.closed and letters > LONG_WORD and crowd >= CROWD + (kind == Kind.FAINT)
        roomy = self.closed or len(self.texts[suspect.usual]) >= LONG_VALUE
        if kind == Kind.AT_AN_END:
            return roomy and ((crowd > CROWD and clumsy > 0) or (crowd >= PAIR and rife))
        if crowd >= CROWD and (clumsy >= PAIR or (roomy and (clumsy or letters > LONG_WORD))):
            return True
        if crowd >= PAIR and letters >= LONG_WORD and roomy and len(self._likely) >= PAIRS_AMONG:
            return True
        # A value with few cells cannot be expected to have a crowd of its own.
        excused = crowd >= PAIR or self.typo_share * self.counts[suspect.usual] < CROWD
        return bool(rife and excused and (roomy or kind == Kind.CLUMSY or letters >= LONG_WORD))

    def doubts(self, suspect: Suspect) -> bool:
        """Whether the evidence, though not enough, is worth the user's look."""
        kind, letters, replaced, _ = suspect.slip
        own, usual = self.counts[suspect.rare], self.counts[suspect.usual]
        if kind >= Kind.INSIDE:
            return bool((self.closed or letters >= LONG_WORD) and own <= max(PAIR, usual / SELDOM))
        # One letter that replaces another again and again is a contrast, as in 板楼 and 塔楼.
        contrast = replaced is not None and self._replacements[frozenset(replaced)] >= CROWD
        return bool(
            kind >= Kind.FAINT and self.closed and not contrast and own <= max(1, usual / SELDOM**2)
        )

    @cached_property
    def _replacements(self) -> Counter[frozenset[str]]:
        return Counter(frozenset(s.slip.replaced) for s in self.suspects if s.slip.replaced)

    def _is_malformed(self, suspect: Suspect) -> bool:
        """Every code has real neighbours, so a mistyped one must look unlike the column's codes."""
        typed, meant = self.texts[suspect.rare], self.texts[suspect.usual]
        if suspect.slip.kind == Kind.STRAY:
            return _shape(typed) not in self._shapes
        if (
            not self.closed
            or self.counts[suspect.rare] * RIVAL > self.counts[suspect.usual] + RIVAL
        ):
            return False
        if _DIGIT.findall(typed) != _DIGIT.findall(meant):  # never a date or a number
            return (
                meant[0].isalpha() and _shape(typed) not in self._shapes and len(self._shapes) == 1
            )
        if len(typed) > len(meant) and len(meant) < LONG_WORD and typed.isupper():
            return False
        return _shape(typed) not in self._shapes or sorted(typed) == sorted(meant)

    def _stands_out(self, suspect: Suspect) -> bool:
        """Far more cells than its fellow typos have: a value of its own."""
        own = int(self.counts[suspect.rare])
        fellows = self.crowd_cells[suspect.usual] - own * (suspect.slip.kind >= Kind.AT_AN_END)
        return own > PAIR + COMMONER * fellows / min(len(self.texts[suspect.usual]), LONG_VALUE)


def line_up(texts: Sequence[str], counts: Counts, far: bool = True) -> Lineup:
    """Pair each rare value with the commonest of the values nearest to it."""
    short = np.fromiter(map(len, texts), np.intp, len(texts)) <= LONGEST
    rare = np.flatnonzero(short & (counts * COMMONER <= counts.max(initial=0)))
    if len(rare) == 0:
        return Lineup(texts, counts, [])
    common = np.flatnonzero(short & (counts >= COMMONER * counts[rare].min()))
    keys = np.array(list(map(comparable, texts)), object)
    i, j = one_edit_apart(keys[rare].tolist(), keys[common].tolist())
    pairs = np.stack([rare[i], common[j], np.ones_like(i)])
    pairs = pairs[:, counts[pairs[1]] >= COMMONER * counts[pairs[0]]]
    if far:
        pairs = np.c_[pairs, _far_pairs(keys, counts, np.setdiff1d(rare, pairs[0]), common)]
    return Lineup(texts, counts, _choose(texts, counts, pairs))


def typos(
    column: Tally, lineup: Lineup, others: Sequence[Tally], habitual: Collection[str]
) -> list[Fix]:
    """Repairs where the evidence is enough, and suggestions where it is only some."""
    texts, counts = column.texts, column.counts
    verdicts = {}
    for suspect in lineup.suspects:
        rare, usual, _, contested = suspect
        if is_habitual(texts[rare], texts[usual], habitual):
            if not contested and counts[rare] * COMMONER**2 <= counts[usual] + COMMONER**2:
                verdicts[suspect] = "a character that replaces others all over the table"
        elif lineup.convicts(suspect):
            verdicts[suspect] = "one of a crowd of typos"
        elif lineup.doubts(suspect):
            verdicts[suspect] = ""
    if not verdicts:
        return []
    against = hear(column, others, *np.array([suspect[:2] for suspect in verdicts]).T).against
    fixes = []
    for ((rare, usual, *_), evidence), opposed in zip(verdicts.items(), against, strict=True):
        near = f"near a spelling used {counts[usual]:,}×"
        doubt = "the rest of the row differs" if opposed else "it may be a value of its own"
        sure = bool(evidence) and not opposed
        if evidence or not opposed:
            reason = f"{near}, and {evidence}" if sure else f"{near}, but {doubt}"
            fixes.append(Fix(texts[rare], texts[usual], Rule.TYPO, reason, sure))
    return fixes


def _far_pairs(keys: np.ndarray, counts: Counts, rare: Counts, common: Counts) -> Counts:
    """Rare value, common value and edits, for those that are alike though several edits apart."""
    most = min(FAR_TARGETS, FAR_COMPARISONS // max(len(rare), 1))
    common = common[np.argsort(-counts[common], kind="stable")[:most]]
    common = common[counts[common] >= FAR_TARGET_CELLS]
    likeness = process.cdist(
        keys[rare], keys[common], scorer=OSA.normalized_similarity, score_cutoff=FAR_LIKENESS
    )
    i, j = np.nonzero((likeness > 0) & (counts[common] >= COMMONER * counts[rare, None]))
    edits = process.cpdist(keys[rare[i]], keys[common[j]], scorer=OSA.distance)
    pairs = np.stack([rare[i], common[j], edits.astype(np.intp)])
    # Beyond two edits only a habit can explain a pair, and a habit keeps the length.
    same_length = np.array([len(keys[a]) == len(keys[b]) for a, b in pairs[:2].T], np.bool_)
    return pairs[:, (edits == 2) | ((edits > 2) & same_length)]


def _choose(texts: Sequence[str], counts: Counts, pairs: Counts) -> list[Suspect]:
    order = np.lexsort((pairs[1], -counts[pairs[1]], pairs[2], pairs[0]))
    rare, usual, edits = np.c_[pairs[:, order], [-1, 0, 0]]
    first = np.flatnonzero(np.diff(rare[:-1], prepend=-1))
    contested = (
        (rare[first + 1] == rare[first])
        & (edits[first + 1] == edits[first])
        & (counts[usual[first + 1]] * RIVAL >= counts[usual[first]])
    )
    chosen = zip(rare[first].tolist(), usual[first].tolist(), contested.tolist(), strict=True)
    suspects = [Suspect(a, b, classify(texts[a], texts[b]), rivalled) for a, b, rivalled in chosen]
    doubted = {suspect.rare for suspect in suspects if suspect.slip.kind >= Kind.AT_AN_END}
    return [suspect for suspect in suspects if suspect.usual not in doubted]


def _shape(text: str) -> str:
    return "".join(
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text
    )
