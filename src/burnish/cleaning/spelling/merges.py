"""Group the spellings of one value, and merge each into the best of its group."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

import polars as pl

from burnish.cleaning.changes import Fix, Rule
from burnish.cleaning.spelling.form import standings, usual_style
from burnish.cleaning.tally import Tally
from burnish.messages import Message

MOST_FOLDED = 50_000  # values; in a column of more, only case and spacing are compared
CLEARLY_USUAL = 2  # times the standing
CELLS_A_CATEGORY = 3
ROWS_DIFFER, ROWS_AGREE = -1.2, 1.0  # log likelihood ratios from the other columns


class Difference(Enum):
    """The most that two spellings differ by, in the ledger's words."""

    CASE = Message("case, spacing or width")
    MARKS = Message("punctuation or spacing")
    LOOKALIKE = Message("a lookalike letter of another alphabet")
    ACCENTS = Message("accents")
    TRADITIONAL = Message("traditional and simplified characters")
    ABBREVIATION = Message("an abbreviation")
    SUFFIX = Message("with and without its suffix")


class SpellingMerge(NamedTuple):
    """Two values, by their places in a tally, of which `rare` would become `usual`."""

    rare: int
    usual: int
    difference: Difference
    lead: float  # the usual spelling's standing, over the other's


def has_categories(column: Tally, merges: Sequence[SpellingMerge]) -> bool:
    """Whether values repeat. Among names and addresses no one spelling is the usual one."""
    return bool(column.counts.sum() >= CELLS_A_CATEGORY * (len(column.counts) - len(merges)))


def groups_by(keys: pl.Series) -> list[list[int]]:
    """The places of values that share a key."""
    if keys.n_unique() == len(keys):
        return []
    shared = keys.is_duplicated() & keys.is_not_null()
    members = pl.DataFrame({"key": keys.filter(shared), "value": shared.arg_true()})
    return members.group_by("key", maintain_order=True).agg("value")["value"].to_list()


def to_best(column: Tally, groups: list[list[int]]) -> Iterator[tuple[int, int, float]]:
    """Each value with the best of its group, and how far that one leads it."""
    if not groups:
        return
    style = usual_style(column.distinct.head(MOST_FOLDED), pl.Series(column.counts[:MOST_FOLDED]))
    for group in groups:
        texts = [column.texts[value] for value in group]
        claims = dict(
            zip(group, standings(texts, column.counts[group].tolist(), style), strict=True)
        )
        best = max(group, key=claims.__getitem__)
        yield from ((value, best, claims[best] / claims[value]) for value in group if value != best)


def as_fix(column: Tally, merge: SpellingMerge, sure: bool) -> Fix:
    """The merge as a change, which is applied if it is `sure`."""
    reason = Message(
        "{difference} ({cells:,} against {usual:,})",
        difference=merge.difference.value,
        cells=column.counts[merge.rare],
        usual=column.counts[merge.usual],
    )
    return Fix(
        column.texts[merge.rare], column.texts[merge.usual], Rule.VARIANT, reason, bool(sure)
    )
