"""Compare pairs of records, column by column and word by word.

Each word of one cell is looked for in the other: as it is, mistyped, shortened, run together with
its neighbours, or moved to another column. What is found is shared. What is left over on both sides
is a conflict, and what is left on one side only is merely extra. Cells that are word
for word the same but for a slot or two (a colour, a year, a house number) are variants, and all
that they share then counts against them too.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from burnish.linking.records.spellings import (
    HALF,
    MOVED,
    SHORTENED,
    SHORTEST_PART,
    find_alike,
    find_equal,
    letter_masks,
    word_length,
)
from burnish.linking.records.tokens import (
    CHARACTER,
    LETTERS,
    MOST_LETTERS,
    MOST_WORDS,
    Floats,
    Ints,
    Records,
    Vocabulary,
)
from burnish.parallel.kernels import inlined, kernel
from burnish.parallel.threads import spans, thread_map

Evidence = NDArray[np.uint8]  # (pairs, columns, kinds), in `STEP`s of a bit

SHARED, CONFLICT, OTHER_NUMBER, EXTRA, OTHER_WORD, VARIANT = range(KINDS := 6)
STEP = 0.2
# Bit flags: a word is mistyped or shortened; one cell has a word or number that the other lacks;
# each has, which is twice that; the cells differ at more than one place; or in their order.
Marks = NDArray[np.uint8]  # (pairs, columns)
SLIP, ADDED, REPLACED, SCATTERED, REORDERED = 1, 2, 4, 8, 16

FLAG_BITS = 4.0  # that each cell has a number, or only words, which the other lacks
FEWEST_IN_TEMPLATE = 3  # words
SIMILAR = 2  # times as much shared as in conflict, for two cells to be called alike
PAIRS_A_TASK = 20_000


class _Tally(NamedTuple):
    """What became of one cell's words."""

    shared: float  # bits
    unmatched: float
    number: float  # the greatest share of a number that was not found
    strange: float  # bits of words of which nothing was found
    n_same: int  # words, other than numbers, found as they are
    n_inexact: int
    n_lost: int  # half found at most
    n_absent: int  # the same, in the other cell itself
    n_slips: int  # found there in another spelling


def compare(records: Records, left: Ints, right: Ints) -> tuple[Evidence, Marks]:
    """The evidence of each column on each pair of rows, and the ways in which they differ."""
    evidence = np.zeros((len(left), records.width, KINDS), np.uint8)
    marks = np.zeros(evidence.shape[:2], np.uint8)
    masks = letter_masks(records.vocabulary.letters, records.vocabulary.starts)

    def fill(span: slice) -> None:
        _compare(records, masks, left[span], right[span], evidence[span], marks[span])

    thread_map(fill, spans(len(left), 1 + len(left) // PAIRS_A_TASK))
    return evidence, marks


def are_alike(evidence: Evidence) -> NDArray[np.bool_]:
    """The pairs of cells that share far more than is in conflict."""
    return evidence[..., SHARED] > SIMILAR * evidence[..., CONFLICT].astype(np.int16)


@kernel
def _compare(
    records: Records,
    masks: NDArray[np.int64],
    left: Ints,
    right: Ints,
    evidence: Evidence,
    marks: Marks,
) -> None:
    starts, words, bits, cell_bits, vocabulary = records
    width = cell_bits.shape[1]
    found = np.empty((2, MOST_WORDS), np.float32)  # the share of each word of the two cells
    held = np.full((2, len(masks)), -1, np.int32)  # the last pair whose left or right row had it
    scratch = np.empty((3, MOST_LETTERS + 1), np.int32)
    for pair in range(len(left)):
        rows = np.int64(left[pair]), np.int64(right[pair])
        for side in range(2):
            for place in range(starts[rows[side] * width], starts[(rows[side] + 1) * width]):
                held[side, words[place]] = pair
        for column in range(width):
            a, a_end = starts[rows[0] * width + column], starts[rows[0] * width + column + 1]
            b, b_end = starts[rows[1] * width + column], starts[rows[1] * width + column + 1]
            if a == a_end and b == b_end:
                continue
            find_equal(words, vocabulary.kinds, a, a_end, b, b_end, found)
            find_alike(words, bits, vocabulary, masks, a, a_end, b, b_end, found, scratch)
            ours = _tally(words, bits, vocabulary, a, a_end, found[0], held[1], pair)
            theirs = _tally(words, bits, vocabulary, b, b_end, found[1], held[0], pair)
            rarity = max(cell_bits[rows[0], column], cell_bits[rows[1], column])
            _weigh(ours, theirs, rarity, evidence[pair, column])
            if a < a_end and b < b_end:
                n_sides = (ours.n_absent > 0) + (theirs.n_absent > 0)
                marks[pair, column] = ADDED * n_sides + SLIP * (ours.n_slips + theirs.n_slips > 0)
                if n_sides and _is_scattered(words, a, a_end, b, b_end, found[0]):
                    marks[pair, column] |= SCATTERED
                if n_sides and _is_reordered(words, a, a_end, b, b_end, found[0]):
                    marks[pair, column] |= REORDERED


@inlined
def _is_reordered(words: Ints, a: int, a_end: int, b: int, b_end: int, found: Floats) -> bool:
    """Whether the words that two cells share come in another order."""
    for place in range(a, a_end):
        if found[place - a] < 1:
            continue
        while b < b_end and words[b] != words[place]:
            b += 1
        if b == b_end:
            return True
    return False


@inlined
def _is_scattered(words: Ints, a: int, a_end: int, b: int, b_end: int, found: Floats) -> bool:
    """Whether two cells share a word between their first difference and their last."""
    first = a
    while a < a_end and b < b_end and words[a] == words[b]:
        a, b = a + 1, b + 1
    while a < a_end and b < b_end and words[a_end - 1] == words[b_end - 1]:
        a_end, b_end = a_end - 1, b_end - 1
    n_shared = 0
    for place in range(a, a_end):
        n_shared += found[place - first] == 1
    return b < b_end and n_shared > 0


@inlined
def _tally(
    words: Ints,
    bits: Floats,
    vocabulary: Vocabulary,
    first: int,
    end: int,
    found: Floats,
    in_other_row: Ints,
    pair: int,
) -> _Tally:
    """Add up how much of a cell was found in the other, or elsewhere in the other's row."""
    shared = unmatched = number = strange = 0.0
    n_same = n_inexact = n_lost = n_absent = n_slips = 0
    for place in range(first, end):
        word, share = words[place], found[place - first]
        is_number = vocabulary.kinds[word] != LETTERS and vocabulary.kinds[word] != CHARACTER
        n_absent += share <= np.float32(SHORTENED) or (is_number and share < 1)
        n_slips += share > np.float32(SHORTENED) and share < 1 and not is_number
        if (
            share == 0
            and in_other_row[word] == pair
            and word_length(vocabulary, word) >= SHORTEST_PART
        ):
            share = np.float32(MOVED)
        shared += bits[place] * share
        unmatched += bits[place] * (1 - share)
        n_same += share == 1 and not is_number
        n_inexact += share < 1
        n_lost += share <= HALF
        if is_number and share <= HALF:
            number = max(number, 1 - share)
        elif share == 0:
            strange += bits[place]
    return _Tally(shared, unmatched, number, strange, n_same, n_inexact, n_lost, n_absent, n_slips)


@inlined
def _weigh(ours: _Tally, theirs: _Tally, rarity: float, evidence: NDArray[np.uint8]) -> None:
    """Set each kind of evidence for one pair of cells."""
    shorter = min(ours.shared + ours.unmatched, theirs.shared + theirs.unmatched)
    if shorter == 0:  # a blank says nothing, but the other cell's words may have moved
        moved = ours.shared + theirs.shared
        scale = _discount(moved + ours.unmatched + theirs.unmatched, rarity)
        evidence[SHARED] = _steps(scale * moved / 2)
        return
    shared, conflict = min(ours.shared, theirs.shared), min(ours.unmatched, theirs.unmatched)
    extra = abs(ours.unmatched - theirs.unmatched)
    scale = _discount(shared + conflict + extra / 4, rarity)
    evidence[SHARED] = _steps(scale * shared)
    evidence[CONFLICT] = _steps(scale * conflict)
    evidence[EXTRA] = _steps(scale * extra)
    evidence[OTHER_NUMBER] = _steps(FLAG_BITS * min(ours.number, theirs.number))
    evidence[OTHER_WORD] = _steps(FLAG_BITS * np.sqrt(min(ours.strange, theirs.strange) / shorter))
    is_filled_otherwise = min(ours.n_lost, theirs.n_lost) > 0
    is_one_template = (
        ours.n_same >= max(FEWEST_IN_TEMPLATE, ours.n_inexact + theirs.n_inexact)
        and abs(ours.n_inexact - theirs.n_inexact) <= 1
    )
    if is_filled_otherwise and is_one_template:
        evidence[VARIANT] = evidence[SHARED]


@inlined
def _steps(bits: float) -> int:
    return int(min(bits / STEP + 0.5, 255))


@inlined
def _discount(word_bits: float, cell_bits: float) -> float:
    """Words come in phrases, so together they say little more than their cell's own rarity."""
    if word_bits <= cell_bits:
        return 1.0
    return float(cell_bits * (1 + np.log(word_bits / cell_bits) / 2) / word_bits)
