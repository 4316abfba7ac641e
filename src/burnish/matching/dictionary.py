"""Whether a run of letters is a real word: English by pyspellchecker's list, or pinyin."""

import re
from collections.abc import Mapping
from functools import cache
from string import ascii_lowercase

EVERYDAY = 100  # uses; the dictionary gives 50 to the words that it only lists
SHORTEST_PART = 4  # letters, of a compound name
_PLACE_ENDINGS = ("ville", "boro", "burg", "burgh", "bury", "dale", "mont", "stead", "wick")
# Mandarin syllables, by the finals that each group of initials takes.
_SYLLABLE = (
    "(?:[zcs]h?|[gkhrdtnl])(?:a[ion]?|ang|e[in]?|eng|ong|ou|u[ino]?|uan)"
    "|(?:[zcs]h|[gkh])ua(?:i|ng)?|(?:[zcs]h?|r)i"
    "|[bpmfw](?:a[ion]?|ang|e[in]?|eng|ou?|u)"
    "|[bpmdtnljqx]i(?:a[on]?|e|ng?|u)?|[nljqx]iang|[jqx]iong|[jqxy]u(?:e|an|n)?|[nl](?:ve?|ue)"
    "|y(?:a[on]?|ang|e|i|ing?|ong|ou)|an|ao|er"
)
_PINYIN = re.compile(f"(?:{_SYLLABLE}){{1,4}}")


@cache
def english() -> Mapping[str, int]:
    """About 160,000 words and names in lower case, with their uses in film subtitles."""
    from spellchecker import SpellChecker

    uses: Mapping[str, int] = SpellChecker().word_frequency.dictionary
    return uses


def is_english(word: str) -> bool:
    """Whether a word in lower case is in the dictionary."""
    return word.isascii() and word in english()


def is_everyday(word: str) -> bool:
    """Whether a word in lower case is in common use, rather than a rare word or a surname."""
    return word.isascii() and english().get(word, 0) >= EVERYDAY


def is_pinyin(word: str) -> bool:
    """Whether a word in lower case is up to four Mandarin syllables, as names are."""
    return _PINYIN.fullmatch(word) is not None


def is_word_beside(word: str, other: str) -> bool:
    """Whether `word` is a word of its own, rather than a way to mistype `other`.

    Many English typos happen to be pinyin, so that counts only beside pinyin: Shaanxi and Shanxi.
    """
    return is_english(word) or _is_negation(word) or (is_pinyin(word) and is_pinyin(other))


def _is_negation(word: str) -> bool:
    """Whether it is "wasn't" without its apostrophe, or what stands before that."""
    stem = word.removesuffix("t")
    return stem.endswith("n") and is_english(f"{stem}'t")


def is_compound_beside(word: str, other: str) -> bool:
    """Whether `word` keeps one part of `other` and has a real word for the rest.

    Places are named so: Centerville beside Centreville, and Middletown beside Middleton.
    """
    for cut in range(SHORTEST_PART, len(word) - SHORTEST_PART + 1):
        head, tail = word[:cut], word[cut:]
        is_shared = other.startswith(head) or other.endswith(tail)
        if is_shared and is_everyday(head) and (is_everyday(tail) or tail in _PLACE_ENDINGS):
            return True
    return False


def english_neighbours(word: str) -> list[str]:
    """The dictionary's words that become this one if a letter is lost, added or swapped."""
    splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    near = {head + letter + tail for head, tail in splits for letter in ascii_lowercase}
    near.update(head + tail[1:] for head, tail in splits)
    near.update(head + tail[1::-1] + tail[2:] for head, tail in splits)
    return sorted((near - {word}) & english().keys())
