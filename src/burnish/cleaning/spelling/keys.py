"""Which spellings are alike but for case, spacing, width and punctuation.

Saved recipes and models recognise variants of their values with these functions, so what `plain`
and `bare` return is part of the file format and must not change.
"""

import re
import unicodedata
from itertools import pairwise

from burnish.matching.keyboard import ADDRESS

MARKS = r"\s.,;:_'\"/()\-·•‐‑–—‘’“”、。《》「」\u200b\ufeff"
_DASHES_AND_QUOTES = str.maketrans("‐‑–—‘’“”", "----''\"\"")
_WIDE = re.compile("[\u3000\uff01-\uffee]+")
_SPACE_BY_IDEOGRAPH = re.compile(r"(?<=[\u2e80-\u9fff]) | (?=[\u2e80-\u9fff])")
# A mark means something in or beside a number (1.5, 1-2, -3, .5, 5', (4)), as a sign (A-), and as
# a leading dot (.NET).
_MEANT_OR_MARK = re.compile(
    rf"""((?<=\d)[{MARKS}]+(?=\d) | (?<!\w)[-.](?=\d) | ^\.(?=\w) | (?<=\d)['"] | \((?=[\d.,]+\))
    | (?<=\S)-(?!\w) | -$ ) | [{MARKS}]""",
    re.VERBOSE,
)
_WORD = re.compile(r"[^\W_]+")
# Capitals tell mega from milli and bytes from bits.
_PREFIXED_UNIT = re.compile(
    r"[\d.]*(?:[mMpP](?:[WVAJNSFHTCLΩmgs]|Wh|Ah|VA|Hz|Pa|Sv|Bq|Gy|eV|mol|cal|ohm)"
    r"|[kKmMGTP]i?[bB](?:ps|it)?)"
)
_CONTRASTS = re.compile("[东東西南北]+|[一二三四五六七八九十]+")
SHORT = 2  # in a word of so few letters, case may be the meaning: Co and CO, Aa and AA


def plain(text: str) -> str:
    """The text in ordinary width with single spaces. Its case is kept."""
    text = _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    text = " ".join(unicodedata.normalize("NFC", text).translate(_DASHES_AND_QUOTES).split())
    return _SPACE_BY_IDEOGRAPH.sub("", text)


def bare(text: str) -> str:
    """What is left of a value without its case, and without the marks that mean nothing."""
    kept = _MEANT_OR_MARK.sub(lambda mark: mark[1] and (mark[1].strip() or " "), plain(text))
    return kept.casefold() or text


def case_may_matter(a: str, b: str) -> bool:
    """Whether two values that are alike but for case could be different units, or ids."""
    return any(
        (_PREFIXED_UNIT.fullmatch(x) and _PREFIXED_UNIT.fullmatch(y) and _other_unit(x, y))
        or (not (x + y).isalpha() and not (_regular(x) and _regular(y)))
        for x, y in recased_words(a, b)
    )


def marks_may_matter(a: str, b: str) -> bool:
    """Whether two values that are alike but for their marks and spaces are two things.

    Two addresses are. So are a list and a compound: a flat that faces 东 南 has two sides, and one
    that faces 东南 has one.
    """
    if ADDRESS.search(a) or ADDRESS.search(b):
        return plain(a).lower() != plain(b).lower()
    has_other_items = a.startswith("[") and a.count(",") != b.count(",")  # ['备份', '还原']
    return has_other_items or _CONTRASTS.findall(a) != _CONTRASTS.findall(b)


def is_short_recasing(a: str, b: str) -> bool:
    """Whether the case differs in a value so short that case may be its meaning."""
    letters = bare(a)
    return len(letters) <= SHORT + has_double_letter(letters) and bool(recased_words(a, b))


def recased_words(a: str, b: str) -> list[tuple[str, str]]:
    pairs = zip(_WORD.findall(plain(a)), _WORD.findall(plain(b)), strict=False)
    return [(x, y) for x, y in pairs if x != y and x.casefold() == y.casefold()]


def _other_unit(a: str, b: str) -> bool:
    return any(x != y and x in "mMpPbB" for x, y in zip(a, b, strict=True))


def _regular(word: str) -> bool:
    letters = "".join(filter(str.isalpha, word))
    return letters.islower() or letters.isupper() or letters.istitle()


def has_double_letter(text: str) -> bool:
    """As genotypes and credit ratings do: Aa, Baa."""
    return any(x == y for x, y in pairwise(text.casefold()))
