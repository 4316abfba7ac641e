"""All pairs of strings that are one edit apart, in time linear in the text and the answer.

Two such strings become equal when at most one character is deleted from each, so it is enough to
join them on the hashes of those deletions. It needs no compiler, so `clean` starts quickly.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from burnish.matching.texts import MULTIPLIER, Places, pack

Hashes = NDArray[np.uint64]

INVERSE = np.uint64(pow(int(MULTIPLIER), -1, 2**64))
# A family of codes or short names gathers round one deletion, and pairing them all would take
# quadratic time.
MOST_AROUND_A_DELETION = 12


def one_edit_apart(left: Sequence[str], right: Sequence[str]) -> tuple[Places, Places]:
    """Positions in `left` and `right` of the pairs that differ by one edit. A swap is one edit.

    Of a large family in `right` only the first few are paired, so put those that matter first.
    """
    hashes, owners = _deletions(left)
    targets, holders = _families(*_deletions(right))
    order = np.argsort(hashes)  # a search in order stays in the cache
    hashes, owners = hashes[order], owners[order]
    starts = np.searchsorted(hashes, targets)
    sizes = np.searchsorted(hashes, targets, side="right") - starts
    found = np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
    pairs = np.unique(owners[found] << 32 | np.repeat(holders, sizes))
    i, j = pairs >> 32, pairs & 0xFFFFFFFF
    edits = process.cpdist(
        np.array(left, object)[i], np.array(right, object)[j], scorer=OSA.distance, score_cutoff=1
    )
    return i[edits == 1], j[edits == 1]


def _families(hashes: Hashes, owners: Places) -> tuple[Hashes, Places]:
    """The hashes in order, each with the first few of the strings that have it."""
    order = np.argsort(hashes, kind="stable")
    hashes, owners = hashes[order], owners[order]
    is_repeat = np.zeros(len(hashes), np.bool_)
    is_repeat[1:] = (hashes[1:] == hashes[:-1]) & (owners[1:] == owners[:-1])
    hashes, owners = hashes[~is_repeat], owners[~is_repeat]
    kept = np.arange(len(hashes)) - np.searchsorted(hashes, hashes) < MOST_AROUND_A_DELETION
    return hashes[kept], owners[kept]


def _deletions(texts: Sequence[str]) -> tuple[Hashes, Places]:
    """A polynomial hash of each string, and of each way to delete one of its characters.

    They come with their strings' positions, which are in order.
    """
    codes, starts = pack(texts)
    lengths = np.diff(starts)
    owners = np.repeat(np.arange(len(texts)), lengths)
    powers = np.cumprod(np.full(lengths.max(initial=0), MULTIPLIER, np.uint64))
    sums = np.zeros(len(codes) + 1, np.uint64)
    np.cumsum(codes * powers[np.arange(len(codes)) - starts[owners]], out=sums[1:])
    first, last = sums[starts[:-1]], sums[starts[1:]]
    deleted = sums[:-1] - first[owners] + (last[owners] - sums[1:]) * INVERSE
    hashes = np.insert(deleted, starts[:-1], last - first)
    return hashes, np.repeat(np.arange(len(texts)), lengths + 1)
