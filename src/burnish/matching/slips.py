"""Whether the difference between a query and an entry is a slip, or makes it another thing.

Nearness alone cannot tell: Austria is near Australia, and 北京分行 near 南京分行. So the words that
differ are compared, and the query's must not be a word, a name or a code of its own.
"""

import re
from collections.abc import Callable, Container
from functools import cache

from rapidfuzz.distance import OSA, Hamming, Postfix, Prefix

from burnish.cells.folding import IDEOGRAPH, sound_alike
from burnish.matching.dictionary import (
    is_compound_beside,
    is_english,
    is_everyday,
    is_pinyin,
    is_word_beside,
)
from burnish.matching.keyboard import ADDRESS, CONTRASTS, ROMAN, VOWELS, names_a_place
from burnish.matching.texts import Places, Side

SHORTEST_CHINESE = 6  # characters; in a shorter name, another of the same sound is another name
SHORTEST_SWAPPED, SHORTEST_WORD, SHORTEST_WITH_MORE = 3, 5, 7  # letters
SMALL_ALPHABET = 4  # letters, as DNA has
_LEGAL_FORMS = ("inc", "ltd")
LONG_NAME = 9  # letters; names this long are seldom one inner letter apart
_WORD = re.compile(r"[^\W_]+")
_CHINESE = re.compile(IDEOGRAPH)
_JOINED = re.compile(r"[^\W_]{1,5}(?:[-_/][^\W_]{1,5})+")  # as a code is: SKU-ABCD
_FIXED_ENDING = re.compile("(?:自治[区州县旗]|特别行政区|(?:股份)?有限(?:责任)?公司)$")


def are_slips(asked: Side, known: Side, i: Places, j: Places) -> list[bool]:
    """For each pair of a query and an entry near it, whether the query can only be a mistyping."""

    @cache
    def bigrams() -> set[str]:
        return {entry[at : at + 2] for entry in known.texts for at in range(len(entry) - 1)}

    named = known.given.gather(j).str.contains(r"\p{Lu}")
    pairs = zip(asked.texts[i], known.texts[j], named.to_list(), strict=True)
    return [_is_slip(query, entry, capitals, bigrams) for query, entry, capitals in pairs]


def _is_slip(query: str, entry: str, named: bool, bigrams: Callable[[], Container[str]]) -> bool:
    """`named` says that the entry has capitals. `bigrams` gives the list's pairs of characters."""
    if ADDRESS.search(entry):
        return False
    start, end = _differing(query, entry)
    if _CHINESE.search(query[start : len(query) - end] + entry[start : len(entry) - end]):
        return _is_chinese_slip(query, entry, start, bigrams)
    typed, meant = _WORD.findall(query), _WORD.findall(entry)
    if len(typed) != len(meant):
        typed, meant = ["".join(typed)], ["".join(meant)]
        named = True
    named = named or len(meant) > 1
    pairs = [(a, b) for a, b in zip(typed, meant, strict=True) if a != b]
    if _JOINED.fullmatch(entry) and not all(is_english(word) for _, word in pairs):
        return False
    return all(_is_misspelt(a, b, named, len(meant)) for a, b in pairs)


def _differing(a: str, b: str) -> tuple[int, int]:
    """How many characters two texts share at their start, and how many more at their end."""
    start = Prefix.similarity(a, b)
    return start, min(Postfix.similarity(a, b), min(len(a), len(b)) - start)


def _is_misspelt(typed: str, meant: str, named: bool, words: int) -> bool:
    """Whether one word is a slip of another, in an entry of so many words."""
    if not typed.isalpha() or _is_code(meant):
        return False
    if named and is_compound_beside(typed, meant):
        return False
    start, end = _differing(typed, meant)
    put, lost = typed[start : len(typed) - end], meant[start : len(meant) - end]
    if len(put) == 2 and put == lost[::-1]:
        return _is_swapped(typed, meant, first_letter=start == 0, alone=words == 1)
    if is_word_beside(typed, meant):
        return False
    everyday = is_everyday(meant)
    if not named:
        return everyday or _is_rare_word_misspelt(typed, meant)

    inside = start > 0 and end > 0
    if len(put + lost) > 1:
        replaced = bool(put and lost) and OSA.distance(typed, meant) <= 2
        return replaced and everyday and inside and len(meant) >= LONG_NAME
    doubled = put + lost == meant[start - 1 : start]
    # Two words may be a person, and names vary so: Michal and Michael, Johnsson and Johnson.
    if words == 2 and (doubled or put + lost in VOWELS):
        return len(meant) > LONG_NAME
    if not everyday:
        return (inside or doubled) and len(meant) >= LONG_NAME
    return (inside or doubled) and len(meant) >= (SHORTEST_WORD if lost else SHORTEST_WITH_MORE)


def _is_code(word: str) -> bool:
    """Whether it has digits, is a Roman numeral, or is spelt like no word: XKCDQ, ACGTACGT."""
    if not word.isalpha() or ROMAN.fullmatch(word):
        return True
    unspoken = word.isascii() and not set(word) & set(VOWELS)
    repetitive = len(set(word)) <= SMALL_ALPHABET < len(word) - 1
    return (unspoken or repetitive) and not is_english(word) and word not in _LEGAL_FORMS


def _is_swapped(typed: str, meant: str, first_letter: bool, alone: bool) -> bool:
    """Two names seldom differ by a swap, least of all where their other words agree."""
    if len(meant) <= SHORTEST_SWAPPED:
        known = is_english(meant) or meant in _LEGAL_FORMS
        return known and not alone and not is_english(typed)
    if alone or first_letter:
        return not is_word_beside(typed, meant)
    return not is_everyday(typed) and not _are_pinyin(typed, meant)


def _is_rare_word_misspelt(typed: str, meant: str) -> bool:
    """Drugs and chemicals differ by a syllable or by their consonants: prednis(ol)one."""
    if OSA.distance(typed, meant) == 1:
        return True
    new_consonant = set(typed) - set(meant) - set(VOWELS)
    return abs(len(typed) - len(meant)) < 2 and not new_consonant


def _are_pinyin(a: str, b: str) -> bool:
    return is_pinyin(a) and is_pinyin(b)


def _is_chinese_slip(
    query: str, entry: str, at: int, bigrams: Callable[[], Container[str]]
) -> bool:
    """One character of the same sound in a long name, or any one inside a fixed ending."""
    if (
        len(query) != len(entry)
        or len(entry) < SHORTEST_CHINESE
        or Hamming.distance(query, entry) > 1
    ):
        return False
    ending = _FIXED_ENDING.search(entry)
    if ending and ending.start() <= at < len(entry) - 1:
        return True
    if not sound_alike(query[at], entry[at]) or {query[at], entry[at]} <= CONTRASTS:
        return False
    around = {query[max(at - 1, 0) : at + 1], query[at : at + 2]}
    return not any(pair in bigrams() for pair in around) and not names_a_place(query, at)
