"""A column after it is read: its values, the cells that gave none, and those that were rescaled."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import polars as pl

from burnish.cells.text import Distinct, no_cells
from burnish.messages import Message

RescalingKind = Literal["multiplier", "unit", "percent", "sign", "calendar", "duration", "estimate"]


@dataclass(frozen=True)
class Rescaling:
    """Cells whose value is not the figure written in them, all for one reason."""

    kind: RescalingKind
    rows: pl.Series  # their positions in the column, ascending
    reason: Message


class Parsed(NamedTuple):
    """The values of some text, null where it has none, and a mask for each rescaling."""

    values: pl.Series
    masks: tuple[tuple[RescalingKind, pl.Series, Message], ...] = ()


@dataclass(frozen=True)
class Typed:
    """A column's values, and why cells that were not blank are null. Each has a row a cell."""

    values: pl.Series
    missing: pl.Series  # a marker such as N/A
    unreadable: pl.Series
    rescalings: tuple[Rescaling, ...] = ()

    @classmethod
    def whole(cls, values: pl.Series) -> Self:
        """A column of which every cell was read as it stands."""
        none = no_cells(len(values))
        return cls(values, none, none)

    @classmethod
    def spread(
        cls, distinct: Distinct, parsed: Parsed, missing: pl.Series, unread: pl.Series
    ) -> Self:
        """The whole column, from what was found for its distinct values."""
        rescalings = tuple(
            Rescaling(kind, distinct.spread_mask(chosen).arg_true(), reason)
            for kind, mask, reason in parsed.masks
            if (chosen := mask & parsed.values.is_not_null()).any()
        )
        values = distinct.spread(parsed.values).alias(distinct.cells.name)
        return cls(values, distinct.spread_mask(missing), distinct.spread_mask(unread), rescalings)
