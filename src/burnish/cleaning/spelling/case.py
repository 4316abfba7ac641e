"""Variants of case, width and spacing, and whether a column's capitals carry meaning."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from burnish.cells.folding import (
    IDEOGRAPH,
)
from burnish.cleaning.changes import Fix
from burnish.cleaning.spelling.contents import holds_people
from burnish.cleaning.spelling.context import context_llr
from burnish.cleaning.spelling.form import (
    ENDS_IN_CAPITALS,
    PARTICLES,
    POINT,
)
from burnish.cleaning.spelling.keys import (
    SHORT,
    case_may_matter,
    has_double_letter,
    is_short_recasing,
    marks_may_matter,
    plain,
    recased_words,
)
from burnish.cleaning.spelling.merges import (
    CLEARLY_USUAL,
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
from burnish.matching.dictionary import english

LONE_SLIP = 30  # times the standing, from which even another word is suggested as a slip
TIED = 1.1  # times the standing; with a smaller lead, only taste has chosen
FEW_LETTERS = 10  # values; among more, a letter alone is a code, and so may its case be
COMMON_WORD = 1000  # uses in the dictionary: all and off are words, and baa hardly is

# Words that a capital makes a name, and words that capitals make an abbreviation.
_CAPITONYMS = re.compile(
    "amazon|apple|august|bath|bill|catholic|chad|china|cologne|conservative|cork|democratic|earth"
    "|frank|guinea|japan|jersey|job|liberal|lime|march|mark|may|mercury|mobile|nice|orange|polish"
    "|reading|republican|rose|scotch|shell|split|swift|turkey|visa|will|windows"
)
_ACRONYMS = re.compile("act|aids|am|as|at|cat|in|it|led|me|oh|or|pet|pin|ram|sad|sap|sat|us|who")
_CHINESE_WORDS = re.compile(f"{IDEOGRAPH}+")
_ORDINARY_CASE = re.compile(
    r"[^a-z]*|\d*[A-Z]?[^A-Z]*|(?:[A-Z]+|[a-z]|[A-Z][a-z]+)(?:[A-Z][a-z]{2,})+"
    f"|{ENDS_IN_CAPITALS}"
)


def case_variants(column: Tally, others: Sequence[Tally]) -> list[Fix]:
    """Variants of case, width and the amount of space."""
    keys = column.distinct
    if (keys.str.len_bytes() != keys.str.len_chars()).any():
        keys = keys.str.normalize("NFKC").str.replace_all("[-‐‑–—'‘’\"“”]", "")
    keys = keys.str.to_lowercase()
    if keys.str.contains(r"\s").any():
        keys = keys.str.replace_all(r"\s+", "")
    groups = groups_by(keys)
    if not groups:
        return []
    texts, counts = column.texts, column.counts
    groups = _split(groups, lambda value: plain(texts[value]).casefold())
    if _is_case_meant([[(texts[value], counts[value]) for value in group] for group in groups]):
        groups = _split(groups, lambda value: plain(texts[value]))
    merges = [
        SpellingMerge(rare, usual, Difference.CASE, lead)
        for rare, usual, lead in to_best(column, groups)
        if not case_may_matter(texts[rare], texts[usual])
        if not marks_may_matter(texts[rare], texts[usual])
        if not _are_grades(texts[rare], texts[usual])
    ]
    other_words = _other_words(column, others, merges)
    categories, fixes = has_categories(column, merges), []
    for merge in merges:
        a, b = texts[merge.rare], texts[merge.usual]
        inner = _differ_inside_a_name(a, b)
        if inner and holds_people(column.distinct):
            continue
        if merge in other_words and merge.lead < LONE_SLIP:
            continue
        # One short pair may be two things. Several show that a column of few is careless of case.
        is_careless = len(merges) > 1 and (len(a) > 1 or len(counts) <= FEW_LETTERS)
        doubtful = is_short_recasing(a, b) and len(a) <= SHORT and not is_careless
        doubtful |= inner and not (categories and merge.lead >= CLEARLY_USUAL)
        doubtful |= merge in other_words
        doubtful |= not categories and _parts_other_phrases(a, b)
        if plain(a) != plain(b):
            # A category that is split in two is worse than either of its spellings.
            is_split_category = categories and counts[merge.rare] > 1
            doubtful |= merge.lead < TIED and not is_split_category
            doubtful |= not (categories or _is_plainly_better(column, merge))
            is_scrambled = a.islower() and b[0].islower()  # oPpy, though perhaps eBay
            doubtful |= is_scrambled and counts[merge.usual] <= counts[merge.rare]
        fixes.append(as_fix(column, merge, not doubtful))
    return fixes


def _parts_other_phrases(a: str, b: str) -> bool:
    """Whether a space among Chinese may stand for a comma. In 张 三 it only pads a name."""
    phrases = _CHINESE_WORDS.findall(a), _CHINESE_WORDS.findall(b)
    return phrases[0] != phrases[1] and any(len(phrase) > 1 for phrase in phrases[0])


def _is_plainly_better(column: Tally, merge: SpellingMerge) -> bool:
    """Whether the spelling that wins is the commoner, or the other has a fault and recurs."""
    rare, usual = column.counts[[merge.rare, merge.usual]]
    return bool(usual > rare or (rare > 1 and merge.lead * rare / usual >= POINT / 2))


def _other_words(
    column: Tally, others: Sequence[Tally], merges: list[SpellingMerge]
) -> set[SpellingMerge]:
    """The merges such as polish into Polish, unless something shows them to be slips.

    Rows that agree show that. So do other words in two cases, if the rows do not differ.
    """
    texts = column.texts
    pairs = [merge for merge in merges if _are_two_words(texts[merge.rare], texts[merge.usual])]
    if not pairs:
        return set()
    careless = len(merges) > len(pairs)
    rare, usual = np.array([merge[:2] for merge in pairs]).T
    llr = context_llr(column, others, rare, usual)
    are_slips = llr > ROWS_DIFFER if careless else llr >= ROWS_AGREE
    return {merge for merge, is_slip in zip(pairs, are_slips, strict=True) if not is_slip}


def _split(groups: list[list[int]], key: Callable[[int], str]) -> list[list[int]]:
    parts = defaultdict(list)
    for group in groups:
        for value in group:
            parts[key(value)].append(value)
    return [part for part in parts.values() if len(part) > 1]


def _is_case_meant(groups: Sequence[Sequence[tuple[str, int]]]) -> bool:
    """Whether a column's values that differ by case alone, given with their cells, are codes.

    Carelessness gives capitals, small letters or title case, and gives them to a minority. It does
    not give aBcDx, nor as many t as T.
    """
    cells = odd = 0
    for group in groups:
        usual, most = max(group, key=lambda member: member[1])
        for text, count in group:
            cells += count
            others = (other for other, _ in group if other != text)
            words = {word for other in others for word, _ in recased_words(text, other)}
            short = len(plain(text)) == 1 or (len(text) <= 3 and has_double_letter(text))
            irregular = not all(map(_ORDINARY_CASE.fullmatch, words))
            odd += count * (irregular or (short and text != usual and count * 3 > most))
    return odd * 5 > cells


def _are_two_words(a: str, b: str) -> bool:
    """Whether values that differ by case alone can be two words: Polish and polish, US and us."""
    if not (a.islower() or b.islower()):
        return False
    if a.isupper() or b.isupper():
        return bool(_ACRONYMS.fullmatch(a.lower()))
    return bool(_CAPITONYMS.fullmatch(a.lower()))


def _are_grades(a: str, b: str) -> bool:
    """Whether two short values differ in case as genotypes and ratings do: Aa, AA; Baa, BAA."""
    is_doubled = is_short_recasing(a, b) and has_double_letter(a)
    return is_doubled and english().get(a.lower(), 0) < COMMON_WORD


def _differ_inside_a_name(a: str, b: str) -> bool:
    """As Macdonald and MacDonald do, or de la Rosa and De La Rosa."""
    if any(text.isupper() or text.islower() for text in (a, b)):
        return False
    return any(
        x.lower() in PARTICLES or (x[1:] != y[1:] and not (x.isupper() or y.isupper()))
        for x, y in recased_words(a, b)
        if x.isalpha()
    )
