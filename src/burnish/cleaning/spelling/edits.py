"""Describe the one edit between two spellings: its operation, and what it makes."""

import re
from enum import IntEnum
from typing import NamedTuple

import polars as pl
from rapidfuzz.distance import OSA, Prefix

from burnish.cells.folding import is_ideograph, sound_alike
from burnish.matching.dictionary import is_everyday, is_word_beside
from burnish.matching.keyboard import CONTRASTS, ROMAN, is_near_key, names_a_place


class Operation(IntEnum):
    """The kinds of edit."""

    DROP = 0
    ADD = 1
    DOUBLE = 2  # a letter typed twice, or a double one typed once
    SWAP = 3
    NEAR = 4  # replaced by a neighbouring key, or by a letter of like sound or look
    REPLACE = 5


class Site(IntEnum):
    """What the edit makes. Real values often differ at the sites before ENDING."""

    NUMBER = 0  # another number, sign, rank or direction
    CODE = 1  # another short code, or one with a suffix: IIa, A*
    WORD = 2  # another real word
    ENDING = 3  # an unknown word with another first or last letter
    NAME = 4  # an unknown word from an unknown word
    MISSPELT = 5  # an unknown word from one in the dictionary
    MALFORMED = 6  # a small letter among capitals, a letter among digits, a misplaced space


class Edit(NamedTuple):
    """`character` is the one typed in, for a slip that has one."""

    operation: Operation
    site: Site
    character: str = ""


SHORTEST_WORD = 4  # letters; anything shorter is a code, and every code has real neighbours
LONG_WORD = 9  # letters; no shorter word is recognised after two slips
SHORTEST_CHINESE = 4  # characters; nearly every neighbour of a shorter name is a name too
JUNK = "*~`|\ufffd"  # symbols that no word or sentence needs
_SIGNS = frozenset("+−#<>≤≥=%$€£¥±")
_PREFIXED = re.compile(r"\b[A-Z][A-Z][a-z]{2}")  # a capital before a capitalised word: NFair
# The dictionary is American.
_BRITISH = (
    ("our", "or"),
    ("ntre", "nter"),
    ("etre", "eter"),
    ("atre", "ater"),
    ("ise", "ize"),
    ("isation", "ization"),
)


def squeezed(texts: pl.Series) -> pl.Series:
    """Values as edits are counted in them: a run of stray symbols is a single slip."""
    return texts.str.replace_all(f" ?([{JUNK}])[{JUNK}]+", "${1}")


def lowered(text: str) -> str:
    """In lower case, with each character in its place."""
    return text.replace("İ", "I").lower()


def describe(typed: str, meant: str, stuck: str = "") -> Edit:
    """The edit from `meant` to `typed`, which are one edit apart if case is ignored.

    Two edits in a long word count as a letter replaced, which is about as rare.
    The character `stuck` is known to stand for others, and does so as one edit however often.

    >>> describe("Cuonty", "County")[:2]
    (<Operation.SWAP: 3>, <Site.MISSPELT: 5>)
    """
    a, b = lowered(typed), lowered(meant)
    at = Prefix.similarity(a, b)
    if len(a) == len(b) and typed[at] == stuck and sorted(a) != sorted(b):
        return Edit(Operation.REPLACE, Site.MALFORMED, typed[at])
    if OSA.distance(a, b, score_cutoff=1) > 1:
        return Edit(Operation.REPLACE, Site.MISSPELT)
    operation, put, lost = _operation(a, b, at)
    character = typed[at] if operation in (Operation.ADD, Operation.REPLACE) else ""
    stray = _stray_site(typed, meant, at, lost) if len(put) == 1 else None
    if operation == Operation.ADD and _PREFIXED.match(typed, at):
        return Edit(operation, Site.CODE, character)
    site = _site(a, b, at, operation, put + lost) if stray is None else stray
    return Edit(operation, site, character)


def is_twice_misspelt(typed: str, meant: str) -> bool:
    """Whether two edits turn one long, everyday word into no word, and add or drop no syllable."""
    words = typed.split(), meant.split()
    differing = [pair for pair in zip(*words, strict=False) if pair[0] != pair[1]]
    if len(words[0]) != len(words[1]) or len(differing) != 1:
        return False
    a, b = differing[0]
    alike = a.isalpha() and a[0] == b[0] and abs(len(a) - len(b)) < 2
    return alike and len(b) >= LONG_WORD and is_everyday(b) and not is_word_beside(a, b)


def _operation(a: str, b: str, at: int) -> tuple[Operation, str, str]:
    """The operation, the characters that it put in, and those that it lost."""
    if len(a) != len(b):
        longer = max(a, b, key=len)
        odd = longer[at]
        doubled = at > 0 and odd == longer[at - 1] and odd.isalpha()
        if len(a) > len(b):
            return Operation.DOUBLE if doubled else Operation.ADD, odd, ""
        return Operation.DOUBLE if doubled else Operation.DROP, "", odd
    if a[at : at + 2] == b[at : at + 2][::-1]:
        return Operation.SWAP, a[at : at + 2], ""
    near = is_near_key(a[at], b[at]) or sound_alike(a[at], b[at])
    return Operation.NEAR if near else Operation.REPLACE, a[at], b[at]


def _stray_site(typed: str, meant: str, at: int, lost: str) -> Site | None:
    """The site of a character that is unlike those around it, or None if it is like them."""
    if not lost and typed[:at] + typed[at + 1 :] != meant and typed[at - 1 : at].islower():
        at -= typed[at - 1] == typed[at].lower()  # the first of a double letter is the odd one
    put, before, after = typed[at], typed[at - 1 : at], typed[at + 1 : at + 2]
    if put.isdigit():
        for_a_letter = lost.isalpha() and not lost.isnumeric()  # 七 is both
        in_a_word = for_a_letter and (before + after).isalpha() and meant.isalpha()
        return Site.MALFORMED if in_a_word and len(meant) >= SHORTEST_WORD else None
    alone_small = put.islower() and meant == meant.upper() and sum(map(str.islower, typed)) == 1
    for_a_digit = lost.isdigit() and len(meant) > 1 and not any(map(str.isalpha, before + after))
    between_digits = not lost and before.isdigit() and after.isdigit()
    among_digits = put.isalpha() and (for_a_digit or between_digits)
    lost_letter = put == "?" and lost.isalpha()
    if not (put in JUNK or alone_small or lost_letter or (among_digits and put.isascii())):
        return None
    at_an_edge = not lost and not (before and after and " " not in before + after)
    short = len(meant if put in JUNK else _word(meant, at)) < SHORTEST_WORD
    return Site.CODE if at_an_edge and short else Site.MALFORMED


def _site(a: str, b: str, at: int, operation: Operation, touched: str) -> Site:
    if any(c.isnumeric() or c in _SIGNS or c in CONTRASTS for c in touched):
        return Site.NUMBER
    if not touched.isalpha():
        beside_a_number = any(map(str.isdigit, b[max(at - 1, 0) : at + 2]))
        if beside_a_number:
            return Site.NUMBER
        return Site.NAME if operation == Operation.SWAP else Site.CODE
    typed, meant = _word(a, at), _word(b, at)
    if any(map(is_ideograph, touched)):
        is_drawn_out = touched * 2 in typed and touched * 2 in meant  # 哈哈哈
        heard_alike = operation in (Operation.NEAR, Operation.DOUBLE) and not is_drawn_out
        is_slip = heard_alike and len(meant) >= SHORTEST_CHINESE and not names_a_place(a, at)
        return Site.MISSPELT if is_slip else Site.WORD
    if len(meant) < SHORTEST_WORD or ROMAN.fullmatch(meant):
        return Site.CODE
    shorter, longer = sorted((typed, meant), key=len)
    plural_or_denial = longer in (shorter + "s", "a" + shorter)
    british = any(typed.replace(ours, theirs) == meant for ours, theirs in _BRITISH)
    if british or (plural_or_denial and operation != Operation.DOUBLE):
        return Site.WORD
    if len(typed) >= SHORTEST_WORD - 1 and is_word_beside(typed, meant):
        return Site.WORD
    other_end = typed[:1] != meant[:1] or typed[-1:] != meant[-1:]
    if other_end and operation != Operation.SWAP:
        return Site.ENDING if len(typed) >= SHORTEST_WORD else Site.CODE
    return Site.MISSPELT if is_everyday(meant) else Site.NAME


def _word(text: str, at: int) -> str:
    """The run of letters at a place, or that ends there."""
    begin = end = min(at, len(text))
    while begin > 0 and text[begin - 1].isalpha():
        begin -= 1
    while end < len(text) and text[end].isalpha():
        end += 1
    return text[begin:end]
