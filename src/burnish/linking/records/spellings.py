"""Find each word of one cell in another: as it is, mistyped, shortened or run together.

A cell is `words[a:a_end]` or `words[b:b_end]`. The result is `found`, shape (2, words): the share
of each word of the first cell, and of the second, that the other holds.
"""

import numpy as np
from numpy.typing import NDArray

from burnish.linking.records.tokens import (
    CHARACTER,
    CODE,
    DIGITS,
    LETTERS,
    Floats,
    Ints,
    Vocabulary,
)
from burnish.parallel.kernels import inlined

Letters = NDArray[np.uint32]

# How much of a word counts as found, when it is not found as it is and where it was.
PART, SHORTENED, SAME_SOUND, OUT_OF_CONTEXT, MOVED = 0.9, 0.6, 0.7, 0.5, 0.9
HALF = 0.5  # for another digit, or another letter in a short word, which often makes another word
SHORT_WORD = 4  # letters: John, Joan
SHORTEST_PART = 3  # letters; a shorter word is inside another, or in another column, by chance
COMMON_BITS = 3.0  # two words that are each in an eighth of the cells are two words: male, female
SHORT_CELL = 12  # words; among more, some word always fits an initial


def letter_masks(letters: Letters, starts: NDArray[np.int64]) -> NDArray[np.int64]:
    """A bit for each letter that a word holds, which rules out most pairs of words at once."""
    return np.bitwise_or.reduceat(np.int64(1) << (letters & 31), starts[:-1])


@inlined
def word_length(vocabulary: Vocabulary, word: int) -> int:
    return int(vocabulary.starts[word + 1] - vocabulary.starts[word])


@inlined
def find_equal(
    words: Ints, kinds: NDArray[np.uint8], a: int, a_end: int, b: int, b_end: int, found: Floats
) -> None:
    """Set `found` for the words that both cells hold.

    A Chinese character is only half found unless a neighbour is shared too. A number is found only
    once: number 8, block 8 is not number 8, block 6.
    """
    for i in range(a, a_end):
        found[0, i - a] = 0
    for j in range(b, b_end):
        found[1, j - b] = 0
    for i in range(a, a_end):
        for j in range(b, b_end):
            if words[i] != words[j]:
                continue
            if kinds[words[i]] == DIGITS and found[0, i - a] + found[1, j - b] > 0:
                continue
            share = 1.0
            if kinds[words[i]] >= CHARACTER:
                before = i > a and j > b and words[i - 1] == words[j - 1]
                after = i + 1 < a_end and j + 1 < b_end and words[i + 1] == words[j + 1]
                in_step = i - a == j - b and a_end - a == b_end - b
                share = 1.0 if before or after or in_step else OUT_OF_CONTEXT
            found[0, i - a] = max(found[0, i - a], share)
            found[1, j - b] = max(found[1, j - b], share)


@inlined
def find_alike(
    words: Ints,
    bits: Floats,
    vocabulary: Vocabulary,
    masks: NDArray[np.int64],
    a: int,
    a_end: int,
    b: int,
    b_end: int,
    found: Floats,
    scratch: Ints,
) -> None:
    """Raise `found` for the words left over that are other spellings of each other."""
    letters, starts, kinds, sounds = vocabulary
    for i in range(a, a_end):
        x = words[i]
        for j in range(b, b_end):
            if found[0, i - a] >= 1:
                break
            y = words[j]
            if found[1, j - b] >= 1 or kinds[x] != kinds[y] or x == y:
                continue
            if max(bits[i], bits[j]) < COMMON_BITS:
                continue
            if kinds[x] == CHARACTER and sounds[x] == sounds[y]:
                found[0, i - a] = max(found[0, i - a], SAME_SOUND)
                found[1, j - b] = max(found[1, j - b], SAME_SOUND)
            if kinds[x] > CODE:
                continue
            x_is_short = word_length(vocabulary, x) <= word_length(vocabulary, y)
            short, long = (x, y) if x_is_short else (y, x)
            lacked = masks[short] & ~masks[long]
            lacked &= lacked - 1
            if lacked & (lacked - 1):  # three letters of the short word are not in the long one
                continue
            of_short, of_long, is_part = _shares_found(
                letters, starts[short], starts[short + 1], starts[long], starts[long + 1],
                kinds[x], max(a_end - a, b_end - b) <= SHORT_CELL, scratch,
            )  # fmt: skip
            of_x, of_y = (of_short, of_long) if x_is_short else (of_long, of_short)
            if is_part and x_is_short:
                of_y = min(PART, of_y + found[1, j - b])
            elif is_part:
                of_x = min(PART, of_x + found[0, i - a])
            found[0, i - a] = max(found[0, i - a], of_x)
            found[1, j - b] = max(found[1, j - b], of_y)


@inlined
def _shares_found(
    letters: Letters,
    a: int,
    a_end: int,
    b: int,
    b_end: int,
    kind: int,
    may_shorten: bool,
    scratch: Ints,
) -> tuple[float, float, bool]:
    """How much of a word, and of one no shorter, is in the other; and if it is a part of it."""
    short, long = a_end - a, b_end - b
    are_digits, allowed = kind == DIGITS, 0
    if long >= 4 and kind != CODE:
        allowed = 2 if long >= 6 and not are_digits else 1
    if long - short <= allowed:
        edits = _edits(letters, a, short, b, long, allowed, scratch)
        if edits <= allowed:
            # Equal sums mean that two letters were only swapped.
            is_other_word = (
                short == long <= SHORT_WORD and letters[a:a_end].sum() != letters[b:b_end].sum()
            )
            share = HALF if are_digits or is_other_word else 1 - edits / long
            return share, share, False
    if short >= SHORTEST_PART:
        for offset in range(long - short + 1):
            same = 0
            while same < short and letters[a + same] == letters[b + offset + same]:
                same += 1
            if same == short:
                return PART, short / long, True
    if may_shorten and kind == LETTERS and letters[a] == letters[b]:
        same = 0
        for place in range(b, b_end):
            same += same < short and letters[place] == letters[a + min(same, short - 1)]
        if same == short:
            return PART, max(SHORTENED, short / long), False
    return 0.0, 0.0, False


@inlined
def _edits(letters: Letters, a: int, m: int, b: int, n: int, allowed: int, table: Ints) -> int:
    """Optimal string alignment distance, or more than `allowed` once it must be."""
    for j in range(n + 1):
        table[0, j] = j
    older, old, new = 2, 0, 1
    for i in range(1, m + 1):
        table[new, 0] = least = i
        for j in range(1, n + 1):
            x, y = letters[a + i - 1], letters[b + j - 1]
            cost = min(table[old, j] + 1, table[new, j - 1] + 1, table[old, j - 1] + (x != y))
            if i > 1 and j > 1 and x == letters[b + j - 2] and y == letters[a + i - 2]:
                cost = min(cost, table[older, j - 2] + 1)
            table[new, j] = cost
            least = min(least, cost)
        if least > allowed:
            return least
        older, old, new = old, new, older
    return int(table[old, n])
