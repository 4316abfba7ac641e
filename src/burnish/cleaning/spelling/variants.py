"""Ways to write one value become the best-formed of them.

Values are grouped by their folded words. What was folded away says how sure a merge is: case and
accents are nearly always accidents, and an abbreviation or a suffix is only suggested.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np
import polars as pl

from burnish.cells.folding import (
    ABBREVIATIONS,
    IDEOGRAPH,
    fold_characters,
    fold_words,
    split_suffix,
)
from burnish.cleaning.changes import Fix, Rule
from burnish.cleaning.spelling.contents import holds_people
from burnish.cleaning.spelling.context import context_llr
from burnish.cleaning.spelling.form import (
    are_grades,
    are_two_words,
    differ_inside_a_name,
    has_possessive,
    is_case_meant,
    standings,
    usual_style,
)
from burnish.cleaning.spelling.keys import (
    bare,
    case_may_matter,
    is_short_recasing,
    plain,
)
from burnish.cleaning.tally import Tally
from burnish.matching.dictionary import is_everyday
from burnish.matching.keyboard import ADDRESS
from burnish.messages import Message

MOST_FOLDED = 50_000  # values; in a column of more, only case and spacing are compared
CLEARLY_USUAL = 2  # times the standing
CELLS_A_CATEGORY = 3
FEW_VALUES = 100
ROWS_DIFFER, ROWS_AGREE = -1.2, 1.0  # log likelihood ratios from the other columns
LONE_SLIP = 30  # times the standing, from which even another word is suggested as a slip
ESTABLISHED = 50  # cells
SHORT = 3  # letters; a mark or an accent in so short a value is often its meaning
_SPLIT_WORD = re.compile(r"\w[-'’]\w")
_LOOKALIKE = re.compile("[Ͱ-ӿ]")
_LAST_OF_A_LIST = re.compile(r", [a-z]{5,}$", re.MULTILINE)  # "media, corporation"
_SPLIT_NAME = re.compile("[A-Za-z] [A-Za-z]")
_INITIALS = re.compile(r"^\w[. ]+\w\.?$")
_CONTRACTION = re.compile(r"\w+['’](?:ll|d|re)|[Ii]t['’]s")
_ASPIRATED = re.compile(r"(?i)\b(?:[kpt]|ch|t[sz])['’][aeiouh]")  # T'ang is not Tang
_NUMBER = re.compile(r"\d+")


class Difference(Enum):
    """The most that two spellings differ by, in the ledger's words."""

    CASE = Message("case, spacing or width")
    MARKS = Message("punctuation or spacing")
    LOOKALIKE = Message("a lookalike letter of another alphabet")
    ACCENTS = Message("accents")
    TRADITIONAL = Message("traditional and simplified characters")
    ABBREVIATION = Message("an abbreviation")
    SUFFIX = Message("with and without its suffix")


_OF_SCRIPT = (Difference.LOOKALIKE, Difference.TRADITIONAL)


class _Merge(NamedTuple):
    rare: int
    usual: int
    difference: Difference
    lead: float  # the usual spelling's standing, over the other's


def case_variants(column: Tally, others: Sequence[Tally]) -> list[Fix]:
    """Variants of case, width and the amount of space."""
    keys = column.distinct
    if (keys.str.len_bytes() != keys.str.len_chars()).any():
        keys = keys.str.normalize("NFKC").str.replace_all("[-‐‑–—'‘’\"“”]", "")
    keys = keys.str.to_lowercase()
    if keys.str.contains(r"\s").any():
        keys = keys.str.replace_all(r"\s+", "")
    groups = _groups(keys)
    if not groups:
        return []
    texts, counts = column.texts, column.counts
    groups = _split(groups, lambda value: plain(texts[value]).casefold())
    if is_case_meant([[(texts[value], counts[value]) for value in group] for group in groups]):
        groups = _split(groups, lambda value: plain(texts[value]))
    merges = [
        _Merge(rare, usual, Difference.CASE, lead)
        for rare, usual, lead in _to_best(column, groups)
        if not (case_may_matter(texts[rare], texts[usual]) or are_grades(texts[rare], texts[usual]))
    ]
    other_words = _other_words(column, others, merges)
    categories, fixes = _has_categories(column, merges), []
    for merge in merges:
        a, b = texts[merge.rare], texts[merge.usual]
        inner = differ_inside_a_name(a, b)
        if inner and holds_people(column.distinct):
            continue
        if merge in other_words and merge.lead < LONE_SLIP:
            continue
        # One short pair may be two things. Several show that the column is careless of case.
        doubtful = is_short_recasing(a, b) and len(merges) == 1 and len(a) < SHORT
        doubtful |= inner and not (categories and merge.lead >= CLEARLY_USUAL)
        doubtful |= merge in other_words
        listed = not categories and counts[merge.rare] == counts[merge.usual] == 1
        doubtful |= listed and plain(a) != plain(b)
        fixes.append(_fix(column, merge, not doubtful))
    return fixes


def _other_words(column: Tally, others: Sequence[Tally], merges: list[_Merge]) -> set[_Merge]:
    """The merges such as polish into Polish, unless something shows them to be slips.

    Rows that agree show that. So do other words in two cases, if the rows do not differ.
    """
    texts = column.texts
    pairs = [merge for merge in merges if are_two_words(texts[merge.rare], texts[merge.usual])]
    if not pairs:
        return set()
    careless = len(merges) > len(pairs)
    rare, usual = np.array([merge[:2] for merge in pairs]).T
    llr = context_llr(column, others, rare, usual)
    are_slips = llr > ROWS_DIFFER if careless else llr >= ROWS_AGREE
    return {merge for merge, is_slip in zip(pairs, are_slips, strict=True) if not is_slip}


def _has_categories(column: Tally, merges: Sequence[_Merge]) -> bool:
    """Whether values repeat. Among names and addresses no one spelling is the usual one."""
    return bool(column.counts.sum() >= CELLS_A_CATEGORY * (len(column.counts) - len(merges)))


def folded_variants(column: Tally, others: Sequence[Tally]) -> list[Fix]:
    """Variants of punctuation, accents, script, abbreviation and suffix."""
    if not 1 < len(column.counts) <= MOST_FOLDED or not _may_fold_together(column):
        return []
    texts = column.texts
    words = fold_words(column.distinct)
    words = words.set(column.distinct.str.contains(ADDRESS.pattern), None)
    keys = words.str.replace_all(" ", "", literal=True)
    lettered = keys.str.contains(r"\p{L}").fill_null(False)
    merges = list(_folded_merges(column, _groups(keys.set(~lettered, None))))
    merged = {merge.rare for merge in merges}
    merges += _suffix_merges(column, words, merged)
    if not merges:
        return []
    rare, usual = np.array([merge[:2] for merge in merges]).T
    categories, fixes = _has_categories(column, merges), []
    people = holds_people(column.distinct)
    for merge, llr in zip(merges, context_llr(column, others, rare, usual), strict=True):
        if _may_be_two_things(column, merge, people):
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
            fixes.append(_fix(column, merge, sure and not differs))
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


def _folded_merges(column: Tally, groups: list[list[int]]) -> Iterator[_Merge]:
    texts = column.texts
    pairs = list(_to_best(column, groups))
    members = pl.Series([texts[value] for pair in pairs for value in pair[:2]], dtype=pl.String)
    folded = dict(zip(members, fold_characters(members), strict=True))
    for rare, usual, lead in pairs:
        a, b = texts[rare], texts[usual]
        difference = _difference(a, b, folded[a], folded[b])
        if difference and not case_may_matter(a, b):
            yield _Merge(rare, usual, difference, lead)


def _difference(a: str, b: str, folded_a: str, folded_b: str) -> Difference | None:
    """None for spellings that fold together and yet are different things."""
    if plain(a).casefold() == plain(b).casefold():
        return None  # their case has had its turn
    if _has_moved_separator(a, b):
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


def _suffix_merges(column: Tally, words: pl.Series, merged: set[int]) -> Iterator[_Merge]:
    """A name with a suffix and the name without, unless it also has another: 吉林省 and 吉林市."""
    names, suffixes = split_suffix(words)
    groups = [[value for value in group if value not in merged] for group in _groups(names)]
    pairs = [
        group
        for group in groups
        if len(group) == 2 and (suffixes[group[0]] == "") != (suffixes[group[1]] == "")
    ]
    for rare, usual, lead in _to_best(column, pairs):
        yield _Merge(rare, usual, Difference.SUFFIX, lead)


def _may_be_two_things(column: Tally, merge: _Merge, people: bool) -> bool:
    """Whether a merge is too doubtful to suggest."""
    a, b = column.texts[merge.rare], column.texts[merge.usual]
    cells = column.counts[[merge.rare, merge.usual]]
    if any(map(_CONTRACTION.fullmatch, (a, b))) and is_everyday(bare(a)):
        return True  # we'll and well
    if cells.min() >= ESTABLISHED and merge.difference is Difference.MARKS:
        return merge.lead < CLEARLY_USUAL  # the answers to a question about commas
    if merge.difference is Difference.ACCENTS:
        return people
    is_respaced = a.count(" ") != b.count(" ") and a.isascii()  # De Leon and DeLeon
    is_aspirated = bool(_ASPIRATED.search(a)) != bool(_ASPIRATED.search(b))
    if (is_respaced or is_aspirated) and people:
        return True
    if merge.difference is Difference.SUFFIX and _LAST_OF_A_LIST.search(f"{a}\n{b}"):
        return True
    # In a list of different things, Georgetown is not George Town, nor is Bad Bad Company.
    return cells.max() == 1 and merge.difference not in _OF_SCRIPT


def _is_sure(merge: _Merge, a: str, b: str, alone: bool) -> bool:
    match merge.difference:
        case Difference.MARKS:
            loses_possessive = has_possessive(a) and not has_possessive(b)
            doubtful = loses_possessive or _may_be_two_words(a, b, alone)
            return merge.lead >= CLEARLY_USUAL and not doubtful
        case Difference.ACCENTS:
            is_own_word = a.islower() and is_everyday(a)  # resume, beside résumé
            return len(a) > SHORT + 1 and not is_own_word
        case Difference.TRADITIONAL | Difference.LOOKALIKE:
            return len(a) > 1
    return False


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


def _groups(keys: pl.Series) -> list[list[int]]:
    """The places of values that share a key."""
    if keys.n_unique() == len(keys):
        return []
    shared = keys.is_duplicated() & keys.is_not_null()
    members = pl.DataFrame({"key": keys.filter(shared), "value": shared.arg_true()})
    return members.group_by("key", maintain_order=True).agg("value")["value"].to_list()


def _split(groups: list[list[int]], key: Callable[[int], str]) -> list[list[int]]:
    parts = defaultdict(list)
    for group in groups:
        for value in group:
            parts[key(value)].append(value)
    return [part for part in parts.values() if len(part) > 1]


def _to_best(column: Tally, groups: list[list[int]]) -> Iterator[tuple[int, int, float]]:
    """Each value with the best of its group, and how far that one leads it."""
    if not groups:
        return
    style = usual_style(column.distinct.head(MOST_FOLDED), pl.Series(column.counts[:MOST_FOLDED]))
    for group in groups:
        texts = [column.texts[value] for value in group]
        claims = dict(
            zip(group, standings(texts, column.counts[group].tolist(), style), strict=True)
        )
        best = max(group, key=claims.__getitem__)
        yield from ((value, best, claims[best] / claims[value]) for value in group if value != best)


def _fix(column: Tally, merge: _Merge, sure: bool) -> Fix:
    reason = Message(
        "{difference} ({cells:,} against {usual:,})",
        difference=merge.difference.value,
        cells=column.counts[merge.rare],
        usual=column.counts[merge.usual],
    )
    return Fix(
        column.texts[merge.rare], column.texts[merge.usual], Rule.VARIANT, reason, bool(sure)
    )
