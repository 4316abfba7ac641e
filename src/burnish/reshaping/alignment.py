"""Which columns of several tables are one column.

Names that differ only in case or spacing are. So are a name and its evident abbreviation, if no
table has both and their values agree. Any other likely pair is only suggested.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import polars as pl

from burnish.cells.text import as_text, stripped
from burnish.errors import BurnishError
from burnish.files.names import name_key
from burnish.files.raw import RawTable
from burnish.messages import Message, Option
from burnish.schema.types import apply_type, learn_type

SAMPLE_ROWS = 1000  # enough to tell what a column holds
SHARED_VALUES = 0.5  # of the smaller set of categories, for two columns to be of one thing
MOST_SIZE_RATIO = 3  # between two medians of one quantity; another unit or quantity is further off
LEAST_PREFIX = 3  # "desc" is evident, "de" is not
MOST_PARTIAL = 200  # with more columns that some table lacks, the tables are not one export
# Abbreviations that are not made of their word's own letters.
_SPELT_OUT = {"no": "number", "#": "number", "%": "percent", "pct": "percent"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[#%]|[^\W\d_]")


@dataclass
class AlignedColumn:
    """A column of the stacked table, and its name in each of the tables that have it."""

    name: str
    tables: Sequence[RawTable] = field(repr=False)
    members: dict[int, str] = field(default_factory=dict)  # by the table's index

    @cached_property
    def sample(self) -> pl.Series:
        """Some of its values, typed by their own table's conventions."""
        index, name = next(iter(self.members.items()))
        cells = self.tables[index].cells[name].drop_nulls().head(SAMPLE_ROWS)
        with suppress(BurnishError):  # it reads two ways, so its text is compared
            cells = apply_type(cells, learn_type(self.tables[index], name, lenient=True)).values
        return (stripped(cells) if cells.dtype == pl.String else cells).drop_nulls()


@dataclass(frozen=True)
class Alignment:
    """The stacked table's columns, in the order in which they are first met."""

    columns: list[AlignedColumn]
    notes: list[Message]  # the abbreviations that were taken
    doubts: list[Message]  # the pairs that were left apart


def align(tables: Sequence[RawTable]) -> Alignment:
    """Match the columns of several tables."""
    columns = _by_name(tables)
    partial = [column for column in columns if len(column.members) < len(tables)]
    pairs = [
        (first, second)
        for first, second in combinations(partial if len(partial) <= MOST_PARTIAL else (), 2)
        if first.members.keys().isdisjoint(second.members)
    ]
    evident = [pair for pair in pairs if _abbreviates(*pair) and _values_agree(*pair)]
    notes: list[Message] = []
    merged: set[int] = set()
    for first, second in evident:
        rivals = [pair for pair in evident if _is_rival(pair, first, second)]
        if rivals or {id(first), id(second)} & merged:
            continue
        if not first.members.keys().isdisjoint(second.members):
            continue
        notes.append(Message('Took "{short}" for "{name}".', short=second.name, name=first.name))
        first.members |= second.members
        merged.add(id(second))
    doubts = [
        _doubt(first, second)
        for first, second in pairs
        if not {id(first), id(second)} & merged
        and first.members.keys().isdisjoint(second.members)
        and _may_be_one(first, second)
    ]
    return Alignment([column for column in columns if id(column) not in merged], notes, doubts)


def _by_name(tables: Sequence[RawTable]) -> list[AlignedColumn]:
    columns: dict[str, AlignedColumn] = {}  # by their own names
    by_key: dict[str, AlignedColumn] = {}
    for index, table in enumerate(tables):
        names = table.cells.columns
        # Exact names go first, so that a table's "x" and "X" each find their own.
        for name in sorted(names, key=lambda name: name not in columns):
            column = columns.get(name) or by_key.get(name_key(name))
            if column is None or index in column.members:
                column = columns[name] = AlignedColumn(name, tables)
                by_key.setdefault(name_key(name), column)
            column.members[index] = name
    return list(columns.values())


def _is_rival(
    pair: tuple[AlignedColumn, AlignedColumn], first: AlignedColumn, second: AlignedColumn
) -> bool:
    """Whether `pair` matches one of these two with a neighbour of the other."""
    for own, other in ((first, second), (second, first)):
        for same, rival in (pair, pair[::-1]):
            if same is own and rival is not other and rival.members.keys() & other.members.keys():
                return True
    return False


def _abbreviates(first: AlignedColumn, second: AlignedColumn) -> bool:
    """Whether each word of one name is the other's word, or an abbreviation of it."""
    words, others = _words(first.name), _words(second.name)
    return len(words) == len(others) > 0 and all(
        _is_short_for(*sorted(pair, key=len)) for pair in zip(words, others, strict=True)
    )


def _words(name: str) -> list[str]:
    return [_SPELT_OUT.get(word.lower(), word.lower()) for word in _WORD.findall(name)]


def _is_short_for(short: str, word: str) -> bool:
    """A word's start (desc), its consonants (qty), or its start and then consonants (dept)."""
    if short == word or not (short.isascii() and short.isalpha()):
        return short == word
    start = next((at for at, letter in enumerate(short) if letter != word[at]), len(short))
    if start < LEAST_PREFIX:
        if start == 0 or len(short) < 2:
            return False
        start = 1
    rest, letters = short[start:], iter(word[start:])
    return not set(rest) & set("aeiou") and all(letter in letters for letter in rest)


def _values_agree(first: AlignedColumn, second: AlignedColumn) -> bool:
    """Whether two columns hold the same kind of value, of like size or from a like set."""
    ours, theirs = first.sample, second.sample
    if ours.is_empty() or theirs.is_empty():
        return False
    if ours.dtype.is_numeric() and theirs.dtype.is_numeric():
        small, large = sorted(_typical_size(values) for values in (ours, theirs))
        return large <= MOST_SIZE_RATIO * small
    if ours.dtype.is_temporal() and theirs.dtype.is_temporal():
        return True
    texts = [as_text(values).str.to_lowercase() for values in (ours, theirs)]
    if _share_in_common(*texts) >= SHARED_VALUES:
        return True
    # Names and codes seldom recur from one file to the next, but their form does.
    repeats = all(2 * text.n_unique() <= len(text) for text in texts)
    forms = [text.str.replace_all(r"\d+", "9").str.replace_all(r"\p{L}+", "a") for text in texts]
    return not repeats and _share_in_common(*forms) >= SHARED_VALUES


def _typical_size(values: pl.Series) -> float:
    sizes = values.cast(pl.Float64).abs()
    return float(sizes.filter(sizes > 0).quantile(0.5) or 0)


def _share_in_common(first: pl.Series, second: pl.Series) -> float:
    ours, theirs = set(first), set(second)
    return len(ours & theirs) / min(len(ours), len(theirs))


def _may_be_one(first: AlignedColumn, second: AlignedColumn) -> bool:
    """Whether the names are related, or stand in one place; and the values agree."""
    numbers = [re.findall(r"\d+", column.name) for column in (first, second)]
    if numbers[0] != numbers[1]:  # "Sales 2023" is not "Sales 2024"
        return False
    related = set(_words(first.name)) & set(_words(second.name)) or _place(first) == _place(second)
    return _abbreviates(first, second) or (bool(related) and _values_agree(first, second))


def _place(column: AlignedColumn) -> int:
    index, name = next(iter(column.members.items()))
    return column.tables[index].cells.get_column_index(name)


def _doubt(first: AlignedColumn, second: AlignedColumn) -> Message:
    return Message(
        '"{first}" and "{second}" are never in the same table, and were kept apart. If they are '
        "one column, use {rename}.",
        first=first.name,
        second=second.name,
        rename=Option("rename", {second.name: first.name}),
    )
