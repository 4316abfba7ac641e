"""From predictions to what to do: each row's expected gain, and the list of the best rows."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from burnish.folds import Floats
from burnish.jobs.predict.table import Part, PredictedTable
from burnish.messages import Message
from burnish.model.options import Stakes
from burnish.report.page import shown

EXPECTED_GAIN, ACT, RANK = "expected_gain", "act", "rank"


def gain_columns(outcomes: Floats, stakes: Stakes) -> list[pl.Series]:
    """`expected_gain` and `act`, from each row's probability or predicted value."""
    expected = pl.Series(EXPECTED_GAIN, (stakes.gain or 0) * outcomes - (stakes.cost or 0))
    return [expected, (expected > 0).alias(ACT)]


@dataclass(frozen=True)
class Plan:
    """How many of a table's rows are worth acting on, and what that is expected to bring in all."""

    rows: int
    expected_gain: float

    @classmethod
    def of(cls, table: PredictedTable) -> Self:
        """Add up the rows whose `act` is true."""
        gains = [part.added[EXPECTED_GAIN].filter(part.added[ACT]) for part in table.loaded()]
        return cls(sum(map(len, gains)), float(sum(each.sum() for each in gains)))

    def words(self) -> Message:
        """The plan as a sentence."""
        if not self.rows:
            return Message("No row is expected to gain more than acting on it costs.")
        return Message.plural(
            "Act on {count:,} row, for an expected gain of {gain} after costs.",
            "Act on {count:,} rows, for an expected gain of {gain} after costs.",
            count=self.rows,
            gain=shown(self.expected_gain),
        )


def shortlist(table: PredictedTable, by: str, count: int) -> tuple[PredictedTable, pl.Series]:
    """The `count` rows that are highest in the added column `by`, ranked; and their places.

    Rows that tie keep their order. Only one part and the best rows so far are held at a time.
    """
    given, added, places = pl.DataFrame(), pl.DataFrame(), pl.Series(dtype=pl.Int64)
    n_seen = 0
    for part in table.loaded():
        own_places = pl.int_range(n_seen, n_seen + part.added.height, eager=True)
        n_seen += part.added.height
        added = pl.concat([added, part.added], how="diagonal")
        order = (-added[by]).rank("ordinal").arg_sort().head(count)
        given, added = pl.concat([given, part.given], how="diagonal")[order], added[order]
        places = pl.concat([places, own_places]).gather(order)
    ranked = added.with_columns(pl.int_range(1, pl.len() + 1).alias(RANK))
    return PredictedTable([Part(given, pl.DataFrame(), ranked)]), places
