"""Strings as matching sees them: without case, width or accents, and as flat code points."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]
Places = NDArray[np.intp]
Texts = NDArray[np.object_]

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # for hashes; odd, so it has an inverse modulo 2**64


class Packed(NamedTuple):
    """String `i` is `codes[starts[i]:starts[i + 1]]`."""

    codes: Codes
    starts: Places


def pack(texts: Sequence[str]) -> Packed:
    """The code points of all the strings, end to end."""
    starts = np.zeros(len(texts) + 1, np.intp)
    np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)), out=starts[1:])
    return Packed(np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32), starts)


class _Plain(dict[int, str]):
    """One character for one, so that folding never adds an edit between two strings."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKC", chr(code))
        plain = plain if len(plain) == 1 else chr(code)
        if unicodedata.name(plain, "").startswith("LATIN"):
            plain = unicodedata.normalize("NFD", plain)[0]
        self[code] = " " if plain.isspace() else plain.casefold()[0]
        return self[code]


_PLAIN = _Plain()


def fold(texts: Sequence[str]) -> list[str]:
    """The strings in lower case and ordinary width, without accents on Latin letters."""
    return [
        text.lower() if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN)
        for text in texts
    ]
