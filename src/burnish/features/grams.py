"""Hash the words and pieces of words in English and Chinese text.

Hashes stand in for a vocabulary, so a saved model holds none of the words themselves.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.parallel.kernels import inlined, kernel

Hashes = NDArray[np.int64]
Points = NDArray[np.uint32]

LONGEST = 1000  # characters read from a cell; later ones add time and little else
SPACE = ord(" ")
UNSPACED = 0x2E80  # from here up, scripts are written without spaces between words
# FNV-1a's. They are unsigned, because a compiler may assume that signed products never overflow.
PRIME, OFFSET = np.uint64(1_099_511_628_211), np.uint64(14_695_981_039_346_656_037)
ODD = np.uint64(1)
GRAMS_PER_POINT = 3  # at most: a piece, a word and a pair of words
_SPACED = pl.col("text").fill_null("").str.head(LONGEST).str.replace_all(r"[^\p{L}\p{N}]+", " ")


def hash_grams(texts: pl.Series) -> tuple[Hashes, NDArray[np.int64]]:
    """The hashes of all texts end to end, and where each text's start.

    A whole word, or a Chinese character, has an even hash. A pair of them, or three letters of a
    word (which survive a misspelling), has an odd one.
    """
    spaced = texts.to_frame("text").select_seq(_SPACED).to_series().to_list()
    points = np.frombuffer(f" {'  '.join(spaced)} ".encode("utf-32-le"), np.uint32)
    ends = np.cumsum([len(text) + 2 for text in spaced], dtype=np.int64)  # a space on each side
    hashes = np.empty(GRAMS_PER_POINT * len(points), np.uint64)
    starts = np.zeros(len(ends) + 1, np.int64)
    _fill(points, ends, hashes, starts)
    return hashes[: starts[-1]].view(np.int64), starts


@inlined
def _mix(state: np.uint64, value: np.unsignedinteger) -> np.uint64:
    return (state ^ np.uint64(value)) * PRIME


@inlined
def _word_end(points: Points, start: int) -> int:
    end = start + 1
    if points[start] < UNSPACED:
        while SPACE < points[end] < UNSPACED:
            end += 1
    return end


@kernel
def _fill(points: Points, ends: Hashes, hashes: NDArray[np.uint64], starts: Hashes) -> None:
    at = count = 0
    for text in range(len(ends)):
        previous = OFFSET
        while at < ends[text]:
            if points[at] <= SPACE:
                at += 1
                continue
            end, word = _word_end(points, at), OFFSET
            for k in range(at, end):
                word = _mix(word, points[k])
                if end - at > 3:
                    piece = _mix(_mix(OFFSET, points[k - 1]), points[k])
                    hashes[count] = _mix(piece, points[k + 1]) << ODD | ODD
                    count += 1
            hashes[count] = word << ODD
            count += 1
            if previous != OFFSET:
                hashes[count] = _mix(previous * PRIME, word) << ODD | ODD
                count += 1
            previous, at = word, end
        starts[text + 1] = count
