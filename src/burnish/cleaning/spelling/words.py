"""Words that may be typos of the column's other words, or of the dictionary's."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from burnish.cleaning.spelling.candidates import (
    FEW_VALUES,
    SELDOM,
    CandidateSet,
    neighbours,
    sources,
)
from burnish.cleaning.spelling.contents import holds_codes, holds_english, name_prior
from burnish.cleaning.spelling.context import context_llr
from burnish.cleaning.spelling.edits import SHORTEST_WORD, describe, lowered
from burnish.cleaning.spelling.letters import oddness
from burnish.cleaning.tally import Counts, Tally
from burnish.matching.dictionary import english, english_neighbours
from burnish.messages import Message

WORD = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]+"  # scripts whose words are spelt, and stand apart
_SPELT = r"[^\W_\u0530-\u1dff\u2000-\U0010ffff]"  # one character of such a word, for `re`
SHORTEST_SOURCE = 3  # letters
SHORTEST_LOOKED_UP = 6  # letters; most names are near some shorter word
DETECTABLE_IN_SHORT = 0.1  # of the slips of a short word, as most give a word or a code
LONGEST_ACRONYM = 6  # letters
MOST_LOOKED_UP = 2000  # unknown words of a column that are sought in the dictionary
EVERYDAY = 1000  # uses in the dictionary, at which a word is half as likely as one of the column's


def word_candidates(column: Tally, use_dictionary: bool) -> CandidateSet | None:
    """Pair the column's words that are one edit apart, each value counting once."""
    if holds_codes(column.distinct):
        return None
    found = pl.DataFrame({"word": column.distinct.str.extract_all(WORD)}).with_row_index("value")
    found = found.explode("word").filter(~pl.col("word").str.contains(r"\d"))
    if found.is_empty() or (found.height <= len(column.distinct) and not use_dictionary):
        return None
    values = found["value"].to_numpy()
    words = Tally.of(found["word"].str.replace_all("İ", "I", literal=True).str.to_lowercase())
    by_word = np.argsort(words.codes, kind="stable")
    starts = np.cumsum(words.counts) - words.counts
    shares = found["word"].str.len_chars() / column.distinct.str.len_chars().gather(values)
    uses = np.bincount(words.codes, shares.to_numpy()).astype(np.float64)
    cells = np.bincount(words.codes, column.counts[values]).astype(np.intp)
    lengths = words.distinct.str.len_chars().to_numpy()
    common = sources(words.counts)
    common = common[lengths[common] >= SHORTEST_SOURCE]
    typed, meant = neighbours(words.distinct, words.counts, common)
    # A word in many different values is in use, as an abbreviation is.
    seldom = words.counts[typed] <= FEW_VALUES + SELDOM * words.counts[meant]
    typed, meant = typed[seldom], meant[seldom]
    beside = _beside(words, values)
    llr = context_llr(words, beside, typed, meant)
    lone_beside = np.stack([np.r_[words.counts == 1, False][side.codes] for side in beside])
    searched = uses[common][(words.counts[common] > 1) & (lengths[common] >= SHORTEST_WORD)].sum()

    texts = found["word"].gather(by_word[starts]).to_list()
    if use_dictionary and holds_english(column.distinct):
        unknown = np.flatnonzero((cells == 1) & (lengths >= SHORTEST_WORD))
        rare, known = _dictionary_pairs(words, unknown)
        everyday = np.array([english()[word] for word in known], np.float64)
        typed, meant = np.r_[typed, rare], np.r_[meant, len(texts) + np.arange(len(known))]
        uses = np.r_[uses, uses[rare] * everyday / (everyday + EVERYDAY)]
        cells, llr = np.r_[cells, np.zeros_like(rare)], np.r_[llr, np.zeros(len(rare))]
        texts += known

    def repair(rare: int, usual: int) -> Iterator[tuple[str, str, Message]]:
        for place in by_word[starts[rare] : starts[rare] + words.counts[rare]].tolist():
            word, value = found["word"][place], column.distinct[int(values[place])]
            new = cased_like(word, texts[usual])
            if word == value and usual < len(words.counts):
                continue  # it was judged as a whole value, with its row
            if _is_a_term(word, new, value) or ("://" in value and not use_dictionary):
                continue
            if usual < len(words.counts) and _is_a_name_in_prose(word, texts[usual], value):
                continue
            if _may_have_crossed(word.lower(), new.lower(), lone_beside[:, place].tolist()):
                continue
            reason = Message("{typed} is a typo of {meant}", typed=word, meant=new)
            yield value, _with_word(value, word, new), reason

    spelt = [texts[rare] for rare in typed.tolist()]
    right = map(cased_like, spelt, (texts[usual] for usual in meant.tolist()))
    edits = list(map(describe, spelt, right))
    lengths = np.array(list(map(len, texts)))
    return CandidateSet(
        lengths=lengths,
        cells=cells,
        uses=uses,
        typed=typed,
        meant=meant,
        edits=edits,
        repair=repair,
        spellings=len(common),
        searched=searched,
        detectable=np.where(lengths[meant] >= SHORTEST_WORD, 1, DETECTABLE_IN_SHORT),
        context_llr=llr,
        oddness=oddness(spelt, [texts[usual] for usual in meant.tolist()]),
        real_prior=name_prior(column.distinct, edits),
    )


def cased_like(typed: str, word: str) -> str:
    """A word in the capitals of the one that it replaces."""
    capitals = sum(map(str.isupper, typed))
    if capitals > 1 and capitals >= len(typed) - 1:
        cased = word.upper()
    elif typed[:2].islower() and typed[0] == word[0].lower():
        cased = word.lower()
    else:  # the slip may have taken the capital with it
        cased = word.lower() if word.isupper() else word
        cased = cased if typed[:2].islower() else cased[0].upper() + cased[1:]
    return cased if lowered(cased) == lowered(word) else word


def _with_word(value: str, typed: str, meant: str) -> str:
    """The value with a word mended. A letter that it lost may lie across the gap: SE.C, I NC."""
    start, end, gap = f"(?<!{_SPELT})", f"(?!{_SPELT})", r"([\W_])"
    if meant[:-1] == typed:
        value = re.sub(rf"{start}{typed}{gap}{meant[-1]}(?![^\W\d_]{{2}})", rf"{meant}\1", value)
    elif meant[1:] == typed:
        value = re.sub(rf"(?<![^\W\d_]){meant[0]}{gap}{typed}{end}", rf"\1{meant}", value)
    return re.sub(start + typed + end, meant, value)


def _is_a_term(typed: str, meant: str, value: str) -> bool:
    """Whether a word is an acronym among small letters, or has run into a term: LinuxC#."""
    is_acronym = len(typed) <= LONGEST_ACRONYM and re.search("[A-Z]{3}", typed)
    if is_acronym and re.search("[a-z]{2}", value):
        return True
    return typed[:-1] == meant and typed[-1].isupper() and bool(re.search(f"{typed}[#+/]", value))


def _is_a_name_in_prose(typed: str, usual: str, value: str) -> bool:
    """Whether a word has a capital inside a sentence, where its neighbour has none: Rolfe, role."""
    is_prose = len(re.findall(r"\b[a-z]+\b", value)) * 2 > len(value.split())
    return is_prose and typed.istitle() and usual.islower() and not value.startswith(typed)


def _may_have_crossed(typed: str, meant: str, lone_beside: list[bool]) -> bool:
    """Whether a letter at an end may belong to the rare word on that side: BARDSTOWNR D."""
    shorter, longer = sorted((typed, meant), key=len)
    return (lone_beside[0] and longer[1:] == shorter) or (lone_beside[1] and longer[:-1] == shorter)


def _beside(words: Tally, values: Counts) -> list[Tally]:
    """The word before each word and the one after it. The ends of a value count as a word."""
    end = len(words.counts)
    joined = values[1:] == values[:-1]
    before = np.r_[end, np.where(joined, words.codes[:-1], end)]
    after = np.r_[np.where(joined, words.codes[1:], end), end]
    places = pl.int_range(end + 1, eager=True)
    return [Tally(places, codes.astype(np.int32)) for codes in (before, after)]


def _dictionary_pairs(words: Tally, unknown: Counts) -> tuple[Counts, list[str]]:
    """Those of some words that the dictionary lacks, each with every entry that is near it."""
    lacked = [at for at in unknown.tolist() if words.texts[at] not in english()]
    used = set(words.texts)
    pairs = [
        (at, entry)
        for at in lacked[:MOST_LOOKED_UP]
        for entry in english_neighbours(words.texts[at])
        if entry not in used and len(entry) >= SHORTEST_LOOKED_UP
    ]
    return np.array([at for at, _ in pairs], np.intp), [entry for _, entry in pairs]
