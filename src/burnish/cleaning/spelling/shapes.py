"""Values whose shape is one slip from their column's: a misplaced mark, or a stray character."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
from rapidfuzz.distance import Prefix

from burnish.cells.folding import IDEOGRAPH
from burnish.cleaning.spelling.candidates import (
    COMMONER,
    CandidateSet,
    PatternRepair,
    masks,
    neighbours,
    pattern_candidates,
)
from burnish.cleaning.spelling.contents import is_hexadecimal
from burnish.cleaning.spelling.edits import JUNK, Edit, Operation, Site
from burnish.cleaning.tally import Tally
from burnish.messages import Message

MOSTLY = 0.5  # of the values, for a column to be one of capitals
MIXED = 0.1  # of the values: where more are in small letters, one such letter is no stray
SHORTEST_CODE = 3  # characters; with fewer, a letter more makes another code: a1
COMMON_MASK = 0.1  # of the values, for a mask to be one of the column's formats
_IN_CAPITALS = (
    r"\b(?:[A-Z]{3,}[a-rt-z]|[A-Z]{2,}[a-rt-z][A-Z]{2,}|[A-Z]{3,}[a-z][A-Z]"
    r"|[A-LN-Z]?[a-z][A-Z]{4,})\b"
)
# The small letter of 28e4 or of an id in a link, the mark of a character that was lost, and
# whatever is written among Chinese: 好听~~
_MEANT = r"^-?[\d.]+e[-+]?\d$|://|\ufffd|" + IDEOGRAPH
_RUN = f"^[{JUNK}]{{2,}}|[{JUNK}]{{2,}}$"
_STRAYS = tuple(map(re.compile, (_RUN, r"(?<=[A-Z]{2})[a-z]|[a-z](?=[A-Z]{2})", "[a-z]")))


def mask_candidates(column: Tally) -> CandidateSet | None:
    """In codes or dates of a fixed format, a mark that is lost, stray or one place off."""
    text = column.distinct
    if not text.str.contains(r"\d").any():
        return None
    if is_hexadecimal(text):
        text = text.str.replace_all("[a-fA-F]", "9")
    shapes = Tally.of(masks(text))
    digits, letters = (shapes.distinct.str.count_matches(kind).to_numpy() for kind in "9A")
    frequent = shapes.counts >= max(COMMONER, COMMON_MASK * len(text))
    formats = np.flatnonzero(frequent & (digits > letters))
    if len(formats) == 0:
        return None
    typed, meant = neighbours(shapes.distinct, shapes.counts, formats)
    pairs = zip(typed.tolist(), meant.tolist(), strict=True)

    def repair(rare: int, usual: int) -> Iterator[tuple[str, str, Message]]:
        for value in column.distinct.filter(shapes.codes == rare):
            if mended := _remasked(value, shapes.texts[rare], shapes.texts[usual]):
                yield value, mended, Message("one slip from the format of its column")

    return CandidateSet(
        lengths=shapes.distinct.str.len_chars().to_numpy(),
        cells=np.bincount(shapes.codes, column.counts).astype(np.intp),
        uses=shapes.counts.astype(np.float64),
        typed=typed,
        meant=meant,
        edits=[_mask_edit(shapes.texts[rare], shapes.texts[usual]) for rare, usual in pairs],
        repair=repair,
        spellings=len(formats),
    )


def _mask_edit(typed: str, meant: str) -> Edit:
    at = Prefix.similarity(typed, meant)
    if len(typed) == len(meant):
        if sorted(typed) != sorted(meant):
            return Edit(Operation.REPLACE, Site.CODE)
        return Edit(Operation.SWAP, Site.NUMBER if "." in meant[at : at + 2] else Site.NAME)
    if len(typed) < len(meant):
        return Edit(Operation.DROP, Site.NUMBER if at == 0 or meant[at] in "9A." else Site.ENDING)
    among_digits = typed[at] == "A" and "A" not in meant and 0 < at < len(meant)
    return Edit(Operation.ADD, Site.NAME if among_digits else Site.NUMBER)


def _remasked(value: str, typed: str, meant: str) -> str:
    """The value in the mask `meant`, or "" if that would mean guessing a letter or a digit."""
    at = Prefix.similarity(typed, meant)
    if len(typed) < len(meant):
        return "" if meant[at] in "9A" else value[:at] + meant[at] + value[at:]
    if len(typed) > len(meant):
        in_a_run = typed[at] == typed[at - 1 : at]
        return "" if in_a_run else value[:at] + value[at + 1 :]
    if sorted(typed) != sorted(meant):
        return ""
    return value[:at] + value[at + 1] + value[at] + value[at + 2 :]


def stray_candidates(column: Tally) -> CandidateSet | None:
    """A small letter in a column of capitals and digits, or a run of symbols: BRAzDDOCK."""
    values = column.distinct
    small = values.str.count_matches("[a-z]")
    odd = values.str.contains(f"{_RUN}|{_IN_CAPITALS}")
    if (small == 0).sum() >= MOSTLY * len(values) and (small > 1).sum() <= MIXED * len(values):
        odd |= small == 1
    odd &= ~values.str.contains(_MEANT)
    if not odd.any():
        return None
    kinds = "|" + masks(values).str.replace_all("[^A9 ]", ".") + "|"

    @cache
    def uses(pair: str) -> float:
        """The column's values, each by the share of its places that lie between such characters."""
        places = kinds.str.find_many([pair], overlapping=True).list.len()
        return float((places / values.str.len_chars()).sum()) * len(pair)

    candidates = []
    for value in values.filter(odd):
        stray = next(filter(None, (pattern.search(value) for pattern in _STRAYS)))
        head, tail = value[: stray.start()], value[stray.end() :]
        if len(mended := (head + tail).strip()) < SHORTEST_CODE:
            continue
        if stray[0][0] in JUNK and stray[0][0] * 2 in mended:  # an ornament or emphasis: **SALE**
            continue
        before, after = _kind(head[-1:] if tail else mended[-1]), _kind(tail[:1])
        edit = Edit(Operation.ADD, Site.MALFORMED, stray[0][0])
        typed, meant = before + stray[0] + after, before + after
        candidates.append(PatternRepair(value, mended, typed, meant, edit, uses(meant)))
    patterns = len({candidate.meant for candidate in candidates})
    return pattern_candidates(column, candidates, patterns, Message("a stray character"))


def _kind(character: str) -> str:
    """As in a mask, with | for an end of the value and a dot for any mark."""
    if character.isalnum():
        return "9" if character.isdigit() else "A"
    return {"": "|", " ": " "}.get(character, ".")
