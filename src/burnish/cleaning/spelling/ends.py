"""Slips in the part that many of a column's values share: CRM-0004 among CMR-0001, CMR-0002, ...

Codes, links, dates and file names seldom repeat whole, but their openings and endings do. An ending
is sought as the opening of the reversed text.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from burnish.cleaning.spelling.candidates import (
    COMMONER,
    FEW_VALUES,
    SELDOM,
    CandidateSet,
    PatternRepair,
    pattern_candidates,
)
from burnish.cleaning.spelling.edits import Edit, Operation, Site
from burnish.cleaning.tally import Tally
from burnish.messages import Message

SHARED, FEWEST_SHARING = 0.08, 16  # of the values, and in number, for an end to be the column's
PROBED_VALUES = 500
MOST_PIECES = 24  # of an end
SHORTEST = 4  # characters of an end, and digits of a number in which a slip can be told
SEAM = 2  # characters at an end's inner side, where a slip may belong to the rest of the value
FOLLOWING = 6  # characters after an opening, whose shape must be a usual one
_PIECE = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)  # a word, a number or a mark
_LETTERS, _DIGIT = re.compile(r"[^\W\d_]+"), re.compile(r"\d")


def end_candidates(column: Tally) -> CandidateSet | None:
    """Pair the values that nearly have a shared opening or ending with those that have it."""
    if len(column.counts) < FEWEST_SHARING:
        return None
    repairs = [*_nearly_sharing(column.texts, 1), *_nearly_sharing(column.texts, -1)]
    shared = len({repair.meant for repair in repairs})
    return pattern_candidates(column, repairs, shared, Message("a slip in a part that many share"))


def _nearly_sharing(values: Sequence[str], direction: int) -> Iterator[PatternRepair]:
    """The values one slip from an opening (`direction` 1) or an ending (-1), and usual after it."""
    texts = [value[::direction] for value in values]
    openings = _shared_openings(texts)
    others = [text for text in texts if not text.startswith(openings)] if openings else []
    for opening in openings:
        holders = [text for text in texts if text.startswith(opening)]
        usual = Counter(_shape(text[len(opening) :]) for text in holders[:PROBED_VALUES])
        uses = sum(len(opening) / len(text) for text in holders)
        for cut in range(len(opening) - 1, len(opening) + 2):
            heads = [text[:cut] for text in others]
            near = process.extract(opening, heads, scorer=OSA.distance, score_cutoff=1, limit=None)
            uses_of = Counter(head for head, _, _ in near)
            for head, _, at in near:
                rest, edit = others[at][cut:], _slip(head, opening)
                is_seldom = uses_of[head] <= FEW_VALUES + SELDOM * len(holders)
                if edit and is_seldom and usual[_shape(rest)] >= COMMONER:
                    value, mended = others[at][::direction], (opening + rest)[::direction]
                    patterns = f"{direction}{head}", f"{direction}{opening}"
                    yield PatternRepair(value, mended, *patterns, edit, uses, len(holders))


def _shared_openings(texts: Sequence[str]) -> tuple[str, ...]:
    """The longest runs of whole words, numbers and marks with which many values begin."""
    probed = texts[:: len(texts) // PROBED_VALUES + 1]
    uses = Counter(
        opening
        for text in probed
        for opening in accumulate(_PIECE.findall(text)[:-1][:MOST_PIECES])
    )
    least = max(FEWEST_SHARING, SHARED * len(probed))
    common = [opening for opening, count in uses.items() if count >= least]

    def is_whole(opening: str) -> bool:
        """Whether it is long enough, and most of its values do not go on alike."""
        longer = (uses[other] for other in common if other != opening and other.startswith(opening))
        return len(opening) >= SHORTEST and 2 * max(longer, default=0) <= uses[opening]

    return tuple(filter(is_whole, common))


def _slip(typed: str, meant: str) -> Edit | None:
    """The character lost or added, or the two swapped. Another character makes another code."""
    at = Prefix.similarity(typed, meant)
    if len(typed) < len(meant):
        operation, touched = Operation.DROP, meant[at]
    elif len(typed) > len(meant):
        operation, touched = Operation.ADD, typed[at]
    elif sorted(typed) == sorted(meant):
        operation, touched = Operation.SWAP, meant[at : at + 2]
    else:
        return None
    ends = accumulate(map(len, pieces := _PIECE.findall(meant)))
    piece = next((piece for piece, end in zip(pieces, ends, strict=True) if end > at), "")
    in_short_number = any(map(str.isdigit, touched)) and len(piece) < SHORTEST
    is_plural = touched == "s" and len(piece) > 1  # or https
    if in_short_number or is_plural or at >= len(meant) - SEAM:
        return None
    return Edit(operation, Site.ENDING, touched if operation == Operation.ADD else "")


def _shape(text: str) -> str:
    """The start of the text, with each digit as 9 and each word as A."""
    return _DIGIT.sub("9", _LETTERS.sub("A", text))[:FOLLOWING]
