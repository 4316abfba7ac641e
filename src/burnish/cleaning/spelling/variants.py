"""Variants of punctuation, accents, script, abbreviation and suffix.

Values are grouped by their folded words. What was folded away says how sure a merge is: accents
are nearly always accidents, and an abbreviation or a suffix is only suggested.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from burnish.cells.folding import (
    ABBREVIATIONS,
    IDEOGRAPH,
    fold_characters,
    fold_words,
    split_suffix,
)
from burnish.cleaning.changes import Fix
from burnish.cleaning.spelling.contents import holds_people
from burnish.cleaning.spelling.context import context_llr
from burnish.cleaning.spelling.form import (
    POINT,
    has_possessive,
)
from burnish.cleaning.spelling.keys import (
    bare,
    case_may_matter,
    marks_may_matter,
    plain,
)
from burnish.cleaning.spelling.merges import (
    CLEARLY_USUAL,
    MOST_FOLDED,
    ROWS_AGREE,
    ROWS_DIFFER,
    Difference,
    SpellingMerge,
    as_fix,
    groups_by,
    has_categories,
    to_best,
)
from burnish.cleaning.tally import Tally
from burnish.matching.dictionary import is_everyday
from burnish.matching.keyboard import ADDRESS

FEW_VALUES = 100
ESTABLISHED = 50  # cells
SHORT = 3  # letters; a mark or an accent in so short a value is often its meaning
_SPLIT_WORD = re.compile(r"\w[-'’]\w")
_LOOKALIKE = re.compile("[Ͱ-ӿ]")
_LAST_OF_A_LIST = re.compile(r", [a-z]{5,}$", re.MULTILINE)  # "media, corporation"
_SPLIT_NAME = re.compile("[A-Za-z] [A-Za-z]")
_INITIALS = re.compile(r"^\w[. ]+\w\.?$")
_CONTRACTION = re.compile(r"\w+['’](?:ll|d|re)|[Ii]t['’]s")
_ASPIRATED = re.compile(r"(?i)\b(?:[kpt]|ch|t[sz])['’][aeiouh]")  # T'ang is not Tang
_PHRASE_BREAK = re.compile(rf"(?<={IDEOGRAPH})\W+(?={IDEOGRAPH})")
_ASIDE = re.compile(r"[A-Za-z] \([^()]+\)")  # Mary (Ann)
_RUN_TOGETHER = re.compile("[a-z]{2}[A-Z][a-z]{2}")  # SouthKorea
_NUMBER = re.compile(r"\d+")


_OF_SCRIPT = (Difference.LOOKALIKE, Difference.TRADITIONAL)


def folded_variants(column: Tally, others: Sequence[Tally]) -> list[Fix]:
    """Merge the values that fold to the same words, or suggest it."""
    if not 1 < len(column.counts) <= MOST_FOLDED or not _may_fold_together(column):
        return []
    texts = column.texts
    words = fold_words(column.distinct)
    words = words.set(column.distinct.str.contains(ADDRESS.pattern), None)
    keys = words.str.replace_all(" ", "", literal=True)
    lettered = keys.str.contains(r"\p{L}").fill_null(False)
    merges = list(_folded_merges(column, groups_by(keys.set(~lettered, None))))
    merged = {merge.rare for merge in merges}
    merges += _suffix_merges(column, words, merged)
    if not merges:
        return []
    rare, usual = np.array([merge[:2] for merge in merges]).T
    categories, fixes = has_categories(column, merges), []
    people = holds_people(column.distinct)
    for merge, llr in zip(merges, context_llr(column, others, rare, usual), strict=True):
        if _may_be_two_things(column, merge, people=people, listed=not categories):
            continue
        a, b = texts[merge.rare], texts[merge.usual]
        if not categories and re.search(IDEOGRAPH, a) and _unpunctuated(a) == _unpunctuated(b):
            continue  # two people's comments, each with its own commas
        sure = _is_sure(merge, a, b, alone=len(merges) == 1)
        sure &= categories or merge.difference is Difference.LOOKALIKE
        differs = llr <= ROWS_DIFFER
        if a.count(" ") != b.count(" ") and _SPLIT_NAME.search(f"{a}\n{b}"):
            # Among many places, Glen Dale is not Glendale unless its rows say so.
            many = len(texts) > FEW_VALUES
            differs |= many and llr < 0
            sure &= not differs and (llr >= ROWS_AGREE or not many)
        if sure or not differs:
            fixes.append(as_fix(column, merge, sure and not differs))
    return fixes


def _unpunctuated(text: str) -> str:
    return re.sub(r"[\s,.!?，。！？]", "", text)


def _may_fold_together(column: Tally) -> bool:
    """A quick test, which spares most columns of a wide table the folding."""
    if not "".join(column.texts).isascii():
        return True
    if column.counts.max() == 1:
        return False  # a list of different things
    initials = [next(filter(str.isalnum, text.lower()), "") for text in column.texts]
    uses = Counter(initials)
    return any(
        uses[initial] > 1 and (not text.isalpha() or text.lower() in ABBREVIATIONS)
        for initial, text in zip(initials, column.texts, strict=True)
    )


def _folded_merges(column: Tally, groups: list[list[int]]) -> Iterator[SpellingMerge]:
    texts = column.texts
    pairs = list(to_best(column, groups))
    members = pl.Series([texts[value] for pair in pairs for value in pair[:2]], dtype=pl.String)
    folded = dict(zip(members, fold_characters(members), strict=True))
    for rare, usual, lead in pairs:
        a, b = texts[rare], texts[usual]
        difference = _difference(a, b, folded[a], folded[b])
        if difference and not case_may_matter(a, b):
            yield SpellingMerge(rare, usual, difference, lead)


def _difference(a: str, b: str, folded_a: str, folded_b: str) -> Difference | None:
    """None for spellings that fold together and yet are different things."""
    if plain(a).casefold() == plain(b).casefold():
        return None  # their case has had its turn
    if _has_moved_separator(a, b) or (bare(a) == bare(b) and marks_may_matter(a, b)):
        return None
    if bare(a) == bare(b):
        return Difference.MARKS
    if bare(folded_a) != bare(folded_b):
        abbreviated = [*filter(str.isalpha, folded_a)] != [*filter(str.isalpha, folded_b)]
        same_numbers = _NUMBER.findall(a) == _NUMBER.findall(b)
        initials = _INITIALS.search(a) or _INITIALS.search(b)  # J. R. is not Junior
        return Difference.ABBREVIATION if abbreviated and same_numbers and not initials else None
    odd = set(plain(a).lower()) ^ set(plain(b).lower())
    if any(map(str.isnumeric, odd)) and not re.search(IDEOGRAPH, a):
        return None  # m² and m2
    if not any(map(str.isalpha, odd)):
        return Difference.MARKS
    if re.search(IDEOGRAPH, a):
        return Difference.TRADITIONAL
    if _LOOKALIKE.search(a + b):
        return Difference.LOOKALIKE
    # Two accented spellings are two words, as in Vietnamese or pinyin.
    return Difference.ACCENTS if bare(a).isascii() or bare(b).isascii() else None


def _has_moved_separator(a: str, b: str) -> bool:
    """Whether slashes put a word of two values in different fields: 硕士/ and /硕士."""
    fields_a, fields_b = ([bare(field) for field in plain(text).split("/")] for text in (a, b))
    return len(fields_a) == len(fields_b) and fields_a != fields_b and bare(a) == bare(b)


def _suffix_merges(column: Tally, words: pl.Series, merged: set[int]) -> Iterator[SpellingMerge]:
    """A name with a suffix and the name without, unless it also has another: 吉林省 and 吉林市."""
    names, suffixes = split_suffix(words)
    groups = [[value for value in group if value not in merged] for group in groups_by(names)]
    pairs = [
        group
        for group in groups
        if len(group) == 2 and (suffixes[group[0]] == "") != (suffixes[group[1]] == "")
    ]
    for rare, usual, lead in to_best(column, pairs):
        yield SpellingMerge(rare, usual, Difference.SUFFIX, lead)


def _may_be_two_things(column: Tally, merge: SpellingMerge, *, people: bool, listed: bool) -> bool:
    """Whether a merge is too doubtful to suggest. `listed` says that few values repeat."""
    a, b = column.texts[merge.rare], column.texts[merge.usual]
    cells = column.counts[[merge.rare, merge.usual]]
    if any(map(_CONTRACTION.fullmatch, (a, b))) and is_everyday(bare(a)):
        return True  # we'll and well
    if cells.min() >= ESTABLISHED and merge.difference is Difference.MARKS:
        return merge.lead < CLEARLY_USUAL  # the answers to a question about commas
    if merge.difference is Difference.TRADITIONAL and people:
        return True
    if merge.difference is Difference.ACCENTS:
        are_words = listed and cells.max() == 1 and a.islower() and " " not in a  # ano, año
        return people or are_words
    is_respaced = a.count(" ") != b.count(" ") and a.isascii()  # De Leon and DeLeon
    is_aspirated = bool(_ASPIRATED.search(a)) != bool(_ASPIRATED.search(b))
    if (is_respaced or is_aspirated) and people:
        return True
    if merge.difference is Difference.SUFFIX and _LAST_OF_A_LIST.search(f"{a}\n{b}"):
        return True
    # In a list of different things, Georgetown is not George Town, nor is Bad Bad Company.
    return cells.max() == 1 and merge.difference not in _OF_SCRIPT


def _is_sure(merge: SpellingMerge, a: str, b: str, alone: bool) -> bool:
    match merge.difference:
        case Difference.MARKS:
            doubtful = _loses_a_part(a, b) or _may_be_two_words(a, b, alone) or _is_rephrased(a, b)
            return merge.lead >= CLEARLY_USUAL and not doubtful
        case Difference.ACCENTS:
            # A name has lost its accent. A word may never have had it: resume, vanille.
            is_own_word = a.islower() and (is_everyday(a) or merge.lead < CLEARLY_USUAL * POINT)
            return len(a) > SHORT + 1 and not is_own_word
        case Difference.TRADITIONAL | Difference.LOOKALIKE:
            return len(a) > 1
    return False


def _loses_a_part(a: str, b: str) -> bool:
    """Whether `b` lacks a possessive, brackets or a space that `a` may well be right to have."""
    lost = (has_possessive, _ASIDE.search, lambda text: not _RUN_TOGETHER.search(text))
    return any(has(a) and not has(b) for has in lost)


def _is_rephrased(a: str, b: str) -> bool:
    """Whether Chinese would be parted in other places, or would gain a full stop."""
    if not re.search(IDEOGRAPH, a):
        return False
    gains_a_stop = b.endswith("。") and not a.endswith("。")
    return gains_a_stop or len(_PHRASE_BREAK.findall(a)) != len(_PHRASE_BREAK.findall(b))


def _may_be_two_words(a: str, b: str, alone: bool) -> bool:
    """A/C is not AC, though U.S. is US. Unless the column is careless, re-sign is not resign."""
    letters = bare(a)
    if b.count(",") > a.count(",") and b.count("-") < a.count("-"):
        return True  # Guinea-Bissau is one name, and a comma makes a list of it
    if not letters.isascii():
        return False
    if len(letters) <= SHORT:
        dotted = re.sub("[. ]", "", a) == re.sub("[. ]", "", b)
        return not dotted and (alone or "/" in a + b or a.isupper() != b.isupper())
    split = (a.isalpha() or b.isalpha()) and _SPLIT_WORD.search(f"{a} {b}")
    return alone and bool(split) and "'" not in a + b
