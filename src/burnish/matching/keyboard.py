"""Which characters are easily typed for one another, and which never are."""

import re
from itertools import permutations, product

VOWELS = "aeiouy"
SOUNDS = ("ckq", "csz", "cx", "sx", "gj", "fv", "mn", "dt", "bp", "ct", "st", "uw")
LOOKS = ("o0", "l1", "i1")
# Characters that count, point, rank or deny. One for another is always another meaning.
CONTRASTS = frozenset(
    "〇零一二两三四五六七八九十百千万亿甲乙丙丁东西南北中上下左右前后内外大小高低新旧男女不未非无已有正负副"
)

ROMAN = re.compile(r"x{0,3}(?:ix|iv|v?i{0,3})")
# In an email or web address, every character counts.
ADDRESS = re.compile(r"\S@\S|://|^www\.|\.[a-z]{2,3}/\w")
_SOUND_ALIKES = re.compile("[山陕]西|[福抚台泰苏宿]州|[玉榆]林|[宜伊]春")
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_PLACES = {
    key: (row, at + row / 2) for row, keys in enumerate(_ROWS) for at, key in enumerate(keys)
}
NEIGHBOURS = frozenset(
    a + b
    for (a, (row_a, across_a)), (b, (row_b, across_b)) in product(_PLACES.items(), repeat=2)
    if abs(row_a - row_b) <= 1 and abs(across_a - across_b) <= 1
)
_NEAR = NEIGHBOURS | {
    a + b for group in (VOWELS, *SOUNDS, *LOOKS) for a, b in permutations(group, 2)
}


def is_near_key(typed: str, meant: str) -> bool:
    """Whether two small letters are neighbours on the keyboard, or sound or look alike."""
    return typed + meant in _NEAR


def names_a_place(text: str, at: int) -> bool:
    """Whether a character is part of a province or a city that sounds like another: 山西, 陕西."""
    return _SOUND_ALIKES.search(text, max(at - 1, 0), at + 2) is not None
