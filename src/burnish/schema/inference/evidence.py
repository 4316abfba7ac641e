"""The one way in which rival readings of a column are weighed.

Each open question (which decimal mark, which century, what M means) lists its possible answers,
and for each the sources of evidence that speak for it. The sources are ranked, so that a stronger
one outweighs all weaker ones together. An answer wins only if it has evidence, and more than any
other. Otherwise nothing is decided, and the column stays as typed or is refused.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntFlag
from typing import Self, TypeVar

import polars as pl

from burnish.cells.text import Distinct, as_text, stripped
from burnish.errors import BurnishError, ColumnError
from burnish.files.raw import RawTable
from burnish.messages import Message, Words
from burnish.schema.column_type import ColumnType
from burnish.schema.typed import Parsed

Answer = TypeVar("Answer")

OUTVOTED = 20  # a convention shown this many times as often as its rival is the column's


class Clues(IntFlag):
    """The sources that speak for an answer, from the weakest to the strongest."""

    NONE = 0
    CUSTOM = 1  # what the spelling usually means: a date with dots has its day first
    TABLE = 2  # what the table's other columns show
    PATTERN = 4  # what the column shows as a whole: even steps, or a range of sizes
    HEADER = 8  # what the column's name says
    OPTION = 16  # what the user said of the file, or a recipe of its forerunner
    CELLS = 32  # cells that can be read no other way

    def given(self, condition: object) -> "Clues":
        """This evidence if the condition holds, and otherwise none."""
        return self if condition else Clues.NONE


def weigh(rivals: Mapping[Answer, Clues]) -> Answer | None:
    """The answer with the strongest evidence, or None if there is none or a tie.

    >>> weigh({"watts": Clues.CUSTOM | Clues.PATTERN, "wan": Clues.HEADER})
    'wan'
    """
    strongest = max(rivals.values(), default=Clues.NONE)
    leaders = [answer for answer, evidence in rivals.items() if evidence == strongest]
    return leaders[0] if strongest and len(leaders) == 1 else None


@dataclass(frozen=True)
class ColumnText:
    """A column whose type is to be learnt. `text` is the keys of `distinct`, stripped."""

    raw: RawTable
    name: str
    distinct: Distinct
    text: pl.Series
    is_stated: bool = False  # the user named its kind, so that its cells are no codes

    @classmethod
    def of(cls, raw: RawTable, name: str, is_stated: bool = False) -> Self:
        """A column of any dtype as text, with repeated cells taken once."""
        distinct = Distinct.if_repeating(as_text(raw.for_parsing(name)))
        return cls(raw, name, distinct, stripped(distinct.keys), is_stated)

    def quote(self, mask: pl.Series) -> Words:
        """The first cell of a mask over `text`, with its address."""
        row = self.distinct.spread_mask(mask).arg_true().head(1)
        cell = stripped(as_text(self.raw.cells[self.name].gather(row)))[0]
        is_text = self.raw.cells[self.name].dtype == pl.String
        return self.raw.quote(self.name, cell) if is_text else f'"{cell}"'

    def refusal(self, problem: Message) -> BurnishError:
        """An error that names the file and the column."""
        return ColumnError(
            '{source}, column "{column}": {problem}',
            source=self.raw.source,
            column=self.name,
            problem=problem,
        )


@dataclass(frozen=True)
class Reading:
    """One way to read a column, and the values that it gives for `ColumnText.text`."""

    type: ColumnType
    parsed: Parsed
    doubt: Message | None = None  # the evidence is too weak, so it may only be suggested
    is_likely: bool = False  # despite the doubt, a careful person would usually take it
    refusal: BurnishError | None = None  # it reads two ways: raised if the column is of this kind
