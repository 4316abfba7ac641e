"""How well a spelling is formed."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from burnish.cells.folding import ABBREVIATIONS, IDEOGRAPH
from burnish.matching.dictionary import is_english, is_everyday

# A better-formed spelling wins against one with up to this many times its cells, for each point.
POINT = 20.0
OUT_OF_STYLE = 3.0  # the same, against capitals that the column does not use
UNCASED = 6.0  # and against small letters, which show the least care
CASED_SHARE = 0.03  # of a word's uses: with fewer, its capitals may be the slip
NEARLY = 0.99  # settles a tie, before CAPITAL does
POSSESSIVE = 3.0  # less than a point, since 's is also added in error: PHILIP'S, HNI's
CAPITAL = 1.001  # settles a tie: a word's capital is more often lost than added
MOST_FAULTS = 8  # of one kind, that are counted
LONGEST_ACRONYM = 4  # letters
LONGEST_NAME = 5  # words; a longer value may be a sentence
LONGEST_PHRASE = 10  # Chinese characters; a longer value may be several
_SHORTENED = frozenset(ABBREVIATIONS.values()) | {"etc", "no", "esq", "pl", "ct", "mr", "mrs", "ms"}
# Where so many Chinese values have a space or a narrow comma inside, that is their style.
FEWEST_IN_A_HABIT, HABIT_SHARE = 3, 0.1
CLAUSE_MARK = 2.0  # so that a narrow comma between Chinese clauses is better than none
SPACED_SLASH = 1 / 4  # for the spaces of C / C++, which are a style, but seldom the name's own

# Names such as iOS, macOS, MySQL and PhD.
ENDS_IN_CAPITALS = "(?:[ie]|[A-Z]?[a-z]{2,})[A-Z]{2,4}|[A-Z][a-z][A-Z]{3}|PhD|[BM]Sc"

_FAULTS = tuple(
    map(
        re.compile,
        (
            r"\s(?=\s)|[\t\r\n\xa0\u200b\ufeff]",
            r"\(\s|[a-z]{2}\([A-Za-z]{2}",
            r"\s[,;.)]|\S\s/\S|\S/\s\S|[^\W\d],[^\W\d\u2e80-\u9fff]",  # spaces beside marks
            r"\s&\w|\w&\s|\b[A-Z]\.[A-Z][a-z]{2}",
            r"\b[A-Z]{2}[a-z]{3,}|^HTTPS?://[a-z]",  # a shift key held too long
            r"\d[：．]\d|\b[A-Z]{5,}, [A-Z][a-z]",  # 10：00, and POWELL, Trevor
            r"^[,;:/_]|[,;:/_]$",
            r" [A-Z][a-z]{3,}\d{2}",  # a number that has run into a word: Mobile Mouse3500
            r"\d(?:St|Nd|Rd|Th)\b|[a-z]['’]S\b|[a-z]\.(?:Com|Org)\b",  # the work of title case
            r"[＋－／\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]",  # wide letters, digits and signs
            r"(?:^|\s)[\u2e80-\u9fff]\s+[\u2e80-\u9fff]",  # a name padded to a width: 张 三
            r"\d\s+[万亿元]|[万亿]元\s+[\u2e80-\u9fff]",  # inside an amount: 10 万元 人民币
            r"[\u2e80-\u9fff][();:!?]|[();:][\u2e80-\u9fff]",  # Chinese has marks of its own
            r"\s(?=[，。；、・])|[，、・]\s",
            r"\([^()（）]*）|（[^()（）]*\)",
        ),
    )
)
# What is lost when a name is typed in haste, and is never added by accident.
_MERITS = tuple(
    map(
        re.compile,
        (
            r"\b[ODLodl]['’][^\W\d]{3}|[nN]['’][tT]\b",  # O'Fallon, don't
            r"^\d.*[a-z],?\s+[NS][EW]\b",  # 601 E Street NW
            r"[a-z]-[a-z]{2,4}-[A-Z]",  # Stoke-on-Trent
            rf"\b(?:{ENDS_IN_CAPITALS})\b",
            r"\b[A-Za-z]-[A-Za-z]{3}",  # X-ray
            r"[À-ÖØ-öø-ɏḀ-ỿ]",
        ),
    )
)
_INNER_CAPITAL = re.compile(r"\b(?:[A-Z][a-z]{2,}|Mc|[ie])[A-Z][a-z]{2,}")  # JavaScript, iPhone
_POSSESSIVE = re.compile(r"[^\W\d]{2}['’][sS]\b")
_CAPITALISED = re.compile("(?<![A-Za-z])[A-Z][a-z]*")
_CAPITALISED_LINK = re.compile(r"(?<=[a-z] )(?:Of|To|And|The|For|In|Or|But|With|On|At|By)(?= )")
_LOST_CAPITAL = re.compile(r"[A-Z]\w+,? \S*[A-Z]\w+,? (?!with|from|over|upon)[a-z]{4,}")
_FULL_STOP = re.compile(r"([^\W\d][a-z]+|\d{4})\.$")
_LOANWORD = "[A-Za-z][A-Za-z0-9]*"
_ACRONYM = re.compile(r"\b[A-Z]{3,5}\b(?!://)")
_SHOUTED = re.compile(r"\b[A-Z]{4,}\b")
_UNSPOKEN = re.compile(r"\b[B-DF-HJ-NP-TV-XZ]{2,5}\b")
_CHINESE_GAP = re.compile(r"[\u2e80-\u9fff]\s+[\u2e80-\u9fff]")
_NARROW_COMMA = re.compile(r"[\u2e80-\u9fff],|,[\u2e80-\u9fff]")
_CLAUSE_MARK = re.compile(r"(?<=[\u2e80-\u9fff])\s*[,;，；、。]\s*(?=\w{2})")
_CAPITALISED_WORD, _SMALL_WORD = re.compile("[A-Z][a-z]"), re.compile(r"(?<![\w'’])[a-z]{2,}\b")
_WORD = re.compile(r"\w+")
PARTICLES = ("de", "del", "da", "di", "du", "la", "le", "van", "von", "der")
_MIXED_SCRIPTS = re.compile(r"[A-Za-z][Ͱ-ӿ]|[Ͱ-ӿ][A-Za-z]")


class Style(NamedTuple):
    """How a column is written."""

    case: str  # of most values: "upper", "lower" or "mixed"
    loanwords: Mapping[str, str]  # each Latin word among Chinese, from small letters to its best
    faults: Sequence[re.Pattern[str]]  # those of Chinese that are not the column's own habit


def usual_style(values: pl.Series, cells: pl.Series) -> Style:
    """The style of distinct values, given the cells that each fills."""
    upper, lower = values.str.contains(r"\p{Lu}"), values.str.contains(r"\p{Ll}")
    styles = {"mixed": upper & lower, "upper": upper & ~lower, "lower": lower & ~upper}
    uses = {
        style: (fits.sum(), style == "mixed", cells.filter(fits).sum())
        for style, fits in styles.items()
    }
    case = max(uses, key=uses.__getitem__)
    chinese = values.str.contains(IDEOGRAPH)
    habitual = max(FEWEST_IN_A_HABIT, HABIT_SHARE * len(chinese.arg_true()))
    faults = [
        pattern
        for pattern in (_CHINESE_GAP, _NARROW_COMMA)
        if len(values.str.contains(pattern.pattern).arg_true()) < habitual
    ]
    return Style(case, _loanwords(values.filter(chinese), cells.filter(chinese)), faults)


def _loanwords(values: pl.Series, cells: pl.Series) -> dict[str, str]:
    """The best case of each Latin word in these values.

    Small letters cost a typist nothing, and capitals throughout little. So a word is written as
    by those who took some trouble, however many did not: .NET and Java, not .net or JAVA.
    """
    if values.is_empty():
        return {}
    word, key = pl.col("word"), pl.col("word").str.to_lowercase()
    is_cased = (word != key) & (pl.col("cells") >= CASED_SHARE * pl.col("cells").sum().over(key))
    care = (
        pl.when(word.str.contains("^[A-Z]?[a-z]+[A-Z]"))  # JavaScript, iOS
        .then(POINT * OUT_OF_STYLE)
        .when(word.str.contains("^[A-Z][a-z]{3,}$"))  # a shorter word may be an acronym
        .then(OUT_OF_STYLE)
        .otherwise(1)
    )
    uses = (
        pl.DataFrame({"word": values.str.extract_all(_LOANWORD), "cells": cells})
        .explode("word")
        .drop_nulls()
        .group_by("word")
        .sum()
    )
    return dict(
        uses.sort(is_cased, pl.col("cells") * care, word).select(key.alias("key"), word).rows()
    )


def standings(texts: Sequence[str], cells: Sequence[int], style: Style) -> list[float]:
    """Each variant's claim to be the one that is kept: its cells, weighted by its form."""
    most_words = max(len(_WORD.findall(text)) for text in texts)
    # Capitals among small letters are meant, so the other spellings have lost them.
    acronyms = {word for text in texts if not text.isupper() for word in _acronyms(text)}
    # So are those of a word with no vowel, beside the work of title case: SD and Sd.
    titled = {word.title() for text in texts for word in _unspoken(text)}
    clauses = _clause_marks(texts)

    def standing(text: str, count: int, marks: int) -> float:
        points = _points(text, most_words, style)
        is_titled = not titled.isdisjoint(_WORD.findall(text))
        points -= is_titled or any(word not in text for word in acronyms)
        points -= max(clauses) - marks  # two clauses have run together
        weight = _style_weight(text, style) * _lesser_merits(text, style) * CLAUSE_MARK**marks
        return count * weight * POINT**points

    return list(map(standing, texts, cells, clauses))


def _clause_marks(texts: Sequence[str]) -> list[int]:
    """The marks that part each text's Chinese clauses. A 、 alone may be left out: 初、高中."""
    marks = [_CLAUSE_MARK.findall(text)[:MOST_FAULTS] for text in texts]
    has_clauses = any(mark.strip() != "、" for own in marks for mark in own)
    return [len(own) * has_clauses for own in marks]


def _points(text: str, most_words: int, style: Style) -> int:
    points = sum(bool(merit.search(text)) for merit in _MERITS)
    if len(_WORD.findall(text)) == most_words:  # NewYork has only lost a space
        points += any(map(_is_coined, _INNER_CAPITAL.findall(text)))
    for fault in (*_FAULTS, *style.faults):
        points -= min(len(fault.findall(text)), MOST_FAULTS)
    points -= _has_stray_stop(text)
    points -= unicodedata.normalize("NFC", text) != text
    return points - 2 * bool(_MIXED_SCRIPTS.search(text))


def _lesser_merits(text: str, style: Style) -> float:
    words = _CAPITALISED.findall(text)[:MOST_FAULTS]
    capitals = sum(-1 if word.lower() in PARTICLES else 1 for word in words[1:]) + bool(words)
    weight = CAPITAL**capitals * POSSESSIVE ** has_possessive(text)
    if not text.isupper() and any(is_everyday(word.lower()) for word in _SHOUTED.findall(text)):
        weight *= NEARLY  # Glorious MODEL O
    if " / " in text:
        weight *= SPACED_SLASH
    if re.search(IDEOGRAPH, text) and (len(text) <= LONGEST_PHRASE or _CHINESE_GAP in style.faults):
        weight *= NEARLY ** min(len(text.split()), MOST_FAULTS)
    is_name = len(text.split()) <= LONGEST_NAME
    if _CAPITALISED_LINK.search(text) or (is_name and _LOST_CAPITAL.search(text)):
        weight /= UNCASED
    return weight


def _has_stray_stop(text: str) -> bool:
    """Whether a name ends in a full stop that marks no abbreviation: "Bell, Anthea."."""
    last = _FULL_STOP.search(text)
    if last is None or len(text.split()) > LONGEST_NAME:
        return False
    return last[1].lower() not in _SHORTENED and not _UNSPOKEN.fullmatch(last[1].upper())


def has_possessive(text: str) -> bool:
    """As Kohl's has."""
    return bool(_POSSESSIVE.search(text))


def _is_coined(word: str) -> bool:
    """Whether an inner capital is part of a name: McKay and JavaScript, but not MidWest."""
    if word.startswith("Mac") and is_english(word.lower()):  # families differ: Macmillan
        return False
    return word.startswith(("Mc", "i", "e")) or not is_everyday(word.lower())


def _style_weight(text: str, style: Style) -> float:
    words = re.findall(_LOANWORD, text) if style.loanwords else []
    is_worded = re.search(IDEOGRAPH, text) or any(len(word) > 1 for word in words)  # not 8k-15k
    if words and is_worded and all(word.lower() in style.loanwords for word in words):
        others = [word for word in words if word != style.loanwords[word.lower()]]
        return POINT ** -min(len(others) + 2 * sum(map(str.islower, others)), MOST_FAULTS)
    if text.islower():
        return 1 / NEARLY if style.case == "lower" else 1 / UNCASED
    if text.isupper():
        is_short = max(map(len, _WORD.findall(text)), default=0) <= LONGEST_ACRONYM
        if is_short and _acronyms(text):
            return 1 / NEARLY
        fits = style.case == "upper" or len(text) <= LONGEST_ACRONYM
        return 1 if fits else NEARLY / OUT_OF_STYLE
    if not _CAPITALISED_WORD.search(text) and _SMALL_WORD.search(text):  # NYC doe
        return 1 / UNCASED
    return 1 / OUT_OF_STYLE if style.case == "upper" else 1


def _acronyms(text: str) -> list[str]:
    """Its short words in capitals that are no everyday words: of DAW Books, but not of NEW York."""
    if re.search(IDEOGRAPH, text):
        return []  # there the whole column shows each word's case
    return [word for word in _ACRONYM.findall(text) if not is_everyday(word.lower())]


def _unspoken(text: str) -> list[str]:
    """Its words in capitals that have no vowel and shorten no word: HTML, but not BLVD."""
    return [word for word in _UNSPOKEN.findall(text) if word.lower() not in _SHORTENED]
