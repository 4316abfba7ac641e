"""Put a second table's rows under the first's, with like columns together."""

import polars as pl

from burnish.cells.folding import fold_words
from burnish.cells.text import as_text
from burnish.linking.headers import plain_name
from burnish.linking.joins.attach import free_name
from burnish.linking.records.tokens import WORD

SAMPLE = 20_000  # rows whose words are compared
SHARED_WORDS = 0.2  # of the smaller vocabulary, for columns of other names to be one
SMALL_NUMBER = r"^\d{1,3}$"  # any two columns of these share them


def counterparts(first: pl.DataFrame, second: pl.DataFrame) -> dict[str, str]:
    """For columns of the second table, the first's: by name, or else by their words."""
    by_name = {plain_name(name): name for name in first.columns}
    found: dict[str, str] = {}
    for name in second.columns:
        if ours := by_name.pop(plain_name(name), None):
            found[name] = ours
    if first.width == second.width == 1:
        return {second.columns[0]: first.columns[0]}
    ours_left = [name for name in first.columns if name not in found.values()]
    theirs_left = [name for name in second.columns if name not in found]
    if not (ours_left and theirs_left):
        return found
    our_words = {name: _words(first[name]) for name in ours_left}
    their_words = {name: _words(second[name]) for name in theirs_left}
    overlaps = [
        (len(a & b) / len(a | b), theirs, ours)
        for theirs, a in their_words.items()
        for ours, b in our_words.items()
        if len(a & b) > SHARED_WORDS * min(len(a), len(b))
    ]
    for _, theirs, ours in sorted(overlaps, reverse=True):
        if theirs not in found and ours not in found.values():
            found[theirs] = ours
    return found


def _words(cells: pl.Series) -> set[str]:
    words = fold_words(as_text(cells.head(SAMPLE)).drop_nulls()).str.extract_all(WORD).explode()
    return set(words.filter(~words.str.contains(SMALL_NUMBER)).unique())


def stacked(first: pl.DataFrame, second: pl.DataFrame, found: dict[str, str]) -> pl.DataFrame:
    """Both tables' rows. A column of two types, other than two kinds of number, becomes text."""
    taken = set(first.columns)
    second = second.rename(
        {name: found.get(name) or free_name(name, taken) for name in second.columns}
    )
    for name in found.values():
        ours, theirs = first[name], second[name]
        are_numbers = ours.dtype.is_numeric() and theirs.dtype.is_numeric()
        if ours.dtype != theirs.dtype and not are_numbers:
            first, second = first.with_columns(as_text(ours)), second.with_columns(as_text(theirs))
    return pl.concat([first, second], how="diagonal_relaxed")
