"""A space or a mark between two words that is lost, or is one place off: LINCOL NSQUARE."""

import re
from collections import Counter
from collections.abc import Iterator
from math import prod

import polars as pl

from burnish.cleaning.spelling.candidates import (
    COMMONER,
    CandidateSet,
    PatternRepair,
    pattern_candidates,
)
from burnish.cleaning.spelling.edits import Edit, Operation, Site
from burnish.cleaning.tally import Tally
from burnish.matching.dictionary import english, is_english
from burnish.messages import Message

COMMON_SHARE = 0.01  # of the values, for a part to be no slip
SHORTEST_KNOWN = 3  # letters; a shorter part is known only if it is common in the column
IN_DICTIONARY, UNKNOWN = 0.5, 0.05  # the uses that a part is credited with
GAIN = 20  # how many times likelier two parts must be with their gap moved
USES_AT_GAIN, MOST_USES = 0.1, 30  # what a pair of parts is credited with
LONGEST_WORD = 30  # letters
_GAPS = r" /.,:()_\-"
_GAP = re.compile(f"([{_GAPS}])")
_PURE = re.compile(r"[^\W\da-z]*[^\W\dA-Z]*|\d+")  # a word in ordinary case, or a number
_LETTERED = rf"(?s)(?:\p{{L}}.*){{{SHORTEST_KNOWN}}}"
_DIGITS = re.compile(r"\d+")


class _Parts:
    """How often a column uses each part of its values, and each two in a row."""

    def __init__(self, values: pl.Series) -> None:
        # Cut as `_GAP.split` cuts, with each part but the last of a value followed by its gap.
        patterns = values.str.to_lowercase().str.replace_all(r"\d+", "9") + " "
        pieces = pl.DataFrame({"piece": patterns.str.extract_all(f"[^{_GAPS}]*[{_GAPS}]")})
        pieces = pieces.with_row_index("value").explode("piece")
        part, value = pl.col("piece").str.head(-1), pl.col("value")
        following = pl.when(value.shift(-1) == value).then(part.shift(-1))
        self._runs = pieces.select(
            value, left=part, right=following, run=pl.col("piece") + following
        )
        self.used, self.beside = _uses(self._runs["left"]), _uses(self._runs["run"].drop_nulls())
        self._common = max(COMMONER, COMMON_SHARE * len(values))
        # Runs that recur, by their letters: only a part that is one of these has lost its gap.
        self.closed_up = {run.replace(" ", "") for run, uses in self.beside.items() if uses > 1}

    def suspects(self) -> list[int]:
        """The places of the values that a gap more, or a gap moved, might make familiar."""
        value, left, right = pl.col("value"), pl.col("left"), pl.col("right")
        moves = self._runs.drop_nulls("right").select(
            value=pl.concat([value, value]),
            one=pl.concat([left + right.str.head(1), left.str.head(-1)]),
            other=pl.concat([right.str.slice(1), left.str.tail(1) + right]),
        )
        used, words = self.used, english()
        moved = {
            at
            for at, one, other in zip(*(column.to_list() for column in moves), strict=True)
            if (one in used or one in words) and (other in used or other in words)
        }
        # A digit that crosses a gap changes no pattern in the way that a letter does.
        numbered = left.str.ends_with("9") | right.str.starts_with("9")
        closed = left.is_in(pl.Series(list(self.closed_up), dtype=pl.String).implode())
        return sorted(moved.union(self._runs.filter(closed | numbered)["value"]))

    def is_strange(self, part: str) -> bool:
        """Whether a part has several letters, and is neither common in the column nor English."""
        key = _pattern(part)
        known = self.used[key] >= self._common
        lettered = sum(map(str.isalpha, part)) >= SHORTEST_KNOWN
        return lettered and not known and not is_english(key)

    def familiarity(self, part: str, own: int = 0) -> float:
        """The part's uses but for its `own`, with some credit from the dictionary."""
        key = _pattern(part)
        others = self.used[key] - own
        if len(key) < SHORTEST_KNOWN:
            return others if others >= COMMONER else 0
        return others + IN_DICTIONARY * is_english(key)


def gap_candidates(column: Tally) -> CandidateSet | None:
    """Pair strange parts with the familiar ones that a gap more, or a gap moved, would give."""
    if not column.distinct.str.contains(_LETTERED).any():  # as of codes: no part can be strange
        return None
    known, candidates = _Parts(column.distinct), []
    for value in column.distinct.gather(known.suspects()):
        parts = _GAP.split(value)
        for typed, meant, edit, uses in (*_lost(parts, known), *_moved(parts, known)):
            mended, share = value.replace(typed, meant, 1), uses * len(meant) / len(value)
            candidates.append(PatternRepair(value, mended, typed, meant, edit, share, int(uses)))
    reason = Message("a gap between words is lost or misplaced")
    return pattern_candidates(column, candidates, len(known.used), reason)


def _lost(parts: list[str], known: _Parts) -> Iterator[tuple[str, str, Edit, float]]:
    for part in parts[::2]:
        if not (part.lower() in known.closed_up and part.isalpha() and known.is_strange(part)):
            continue
        for at in range(1, min(len(part), LONGEST_WORD)):
            meant = f"{part[:at]} {part[at:]}"
            if (uses := known.beside[meant.lower()]) > 1:
                yield part, meant, Edit(Operation.DROP, Site.ENDING), uses


def _moved(parts: list[str], known: _Parts) -> Iterator[tuple[str, str, Edit, float]]:
    for left, gap, right in _runs(parts):
        if not (known.is_strange(left) or known.is_strange(right)):
            continue
        before = known.familiarity(left, own=1), known.familiarity(right, own=1)
        for one, other in ((left + right[:1], right[1:]), (left[:-1], left[-1:] + right)):
            if one == left or not all(_PURE.fullmatch(part) for part in (one, other)):
                continue
            after = known.familiarity(one), known.familiarity(other)
            gain = prod(uses + UNKNOWN for uses in after) / prod(uses + UNKNOWN for uses in before)
            meant = one + gap + other
            beside = known.beside[_pattern(meant)]
            # A word more or less is no slip, unless the column has the same run elsewhere.
            if gain >= GAIN and all(after) and (beside or (one and other)):
                uses = min(beside + USES_AT_GAIN * gain / GAIN, MOST_USES)
                yield left + gap + right, meant, Edit(Operation.SWAP, Site.MISSPELT), uses


def _runs(parts: list[str]) -> Iterator[tuple[str, str, str]]:
    """Each two parts with the single character between them. A part may be empty."""
    return zip(parts[::2], parts[1::2], parts[2::2], strict=False)


def _pattern(part: str) -> str:
    return part.lower() if part.isalpha() else _DIGITS.sub("9", part.lower())


def _uses(patterns: pl.Series) -> Counter[str]:
    return Counter(patterns.to_list())
