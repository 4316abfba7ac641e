"""Links as lines of a ledger, and the entities that remain once the user has decided them.

A line says that its row is the same as the row whose first cell is `after`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from burnish.cells.text import as_text
from burnish.errors import BurnishError
from burnish.files.raw import RawTable
from burnish.ledger.choices import Choices
from burnish.ledger.ledger import Ledger
from burnish.ledger.reasons import reasons
from burnish.linking.addresses import full_addresses
from burnish.linking.joins.attach import partner_rows
from burnish.linking.records.entities import (
    Rows,
    links_across,
    links_within,
    sure_entities,
)
from burnish.linking.records.linkage import entities_of
from burnish.linking.records.resolve import AGREE, ALIKE, DIFFER, Pairs
from burnish.linking.records.scores import LEAST_LIKELY, SURE
from burnish.messages import Message

DUPLICATE, LIKELY, POSSIBLE = RULES = "duplicate", "likely duplicate", "possible duplicate"
QUOTED_COLUMNS, QUOTED_LENGTH = 6, 40  # of each record, in a line's reason


@dataclass(frozen=True, eq=False)
class Linked:
    """The rows of one or two tables, the pairs found among them, and the user's choices."""

    table: pl.DataFrame  # the second table's rows follow the first's
    columns: Sequence[str]  # that were compared
    pairs: Pairs
    raws: Sequence[RawTable]
    choices: Choices

    @classmethod
    def of(
        cls,
        table: pl.DataFrame,
        columns: Sequence[str],
        pairs: Pairs,
        raws: Sequence[RawTable],
        choices: Choices,
    ) -> Self:
        """Apply the choices now, so that one which does not fit is refused now."""
        linked = cls(table, columns, pairs, raws, choices)
        _ = linked.entities
        return linked

    @property
    def split(self) -> int:
        """Where the second table's rows start, or 0 if there is none."""
        return self.raws[0].cells.height if len(self.raws) > 1 else 0

    @cached_property
    def links(self) -> pl.DataFrame:
        """`row`, `partner` and `pair`, for each row that has a line."""
        if len(self.raws) > 1:
            return links_across(self.pairs)
        return links_within(self.table.height, self.pairs)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.choices.decide(self._proposed()), self.raws[0])

    @cached_property
    def entities(self) -> Rows:
        """Each row's entity, from 0."""
        choices = self.choices
        if not (choices.everything or choices.rules or choices.ids or choices.review):
            return sure_entities(self.table.height, self.links, self.pairs)
        taken = self.ledger.changes.filter("applied")
        return entities_of(self.table.height, taken["row"].to_numpy(), self._partners(taken))

    @cached_property
    def pair_table(self) -> pl.DataFrame:
        """The pairs in the order of `pairs`, with the names of the columns under each verdict."""
        pairs = self.pairs
        verdicts = {"agree": AGREE, "alike": ALIKE, "differ": DIFFER}
        return pl.DataFrame(
            {
                "left": pairs.left,
                "right": pairs.right - self.split,
                "score": np.floor(pairs.scores * 100) / 100,  # never rounded up to being sure
                "sure": pairs.scores >= SURE,
                **{name: self._named(verdict) for name, verdict in verdicts.items()},
            }
        )

    def addresses(self, rows: pl.Series, side: int) -> pl.Series:
        """The first cell of rows of the first table (0) or the last (-1), with any file."""
        return full_addresses(self.raws[side], None, rows)

    def telling_columns(self, most: int) -> list[str]:
        """The compared columns that have the most distinct values, in their order."""
        ranked = sorted(self.columns, key=self._variety.__getitem__, reverse=True)
        return [name for name in self.columns if name in ranked[:most]]

    def _named(self, verdict: int) -> pl.Series:
        has = pl.DataFrame(self.pairs.verdicts == verdict, orient="row")
        names = [pl.when(pl.nth(at)).then(pl.lit(name)) for at, name in enumerate(self.columns)]
        return has.select(pl.concat_str(names, separator=", ", ignore_nulls=True)).to_series()

    def _proposed(self) -> pl.DataFrame:
        links = self.links
        pairs = self.pair_table[links["pair"]]
        is_sure, is_unlikely = pairs["sure"], pairs["score"] < LEAST_LIKELY
        rule = pl.when(is_sure).then(pl.lit(DUPLICATE)).when(is_unlikely).then(pl.lit(POSSIBLE))
        # An entity's sure lines are one group, named by its first row. A doubt is a group alone.
        entities = sure_entities(self.table.height, links, self.pairs)
        firsts = np.unique(entities, return_index=True)[1][entities]
        topic = pl.Series(firsts).gather(links["row"]).zip_with(is_sure, links["row"])
        reason = reasons(
            Message("score {score}: {record} and {partner}"),
            score=pairs["score"].cast(pl.String),
            record=self._quoted(links["row"]),
            partner=self._quoted(links["partner"]),
        )
        return links.select(
            "row",
            column=pl.lit(None, pl.String),
            after=self.addresses(links["partner"] - self.split, -1),
            rule=rule.otherwise(pl.lit(LIKELY)),
            reason=reason,
            applied=is_sure,
            flag=is_unlikely,
            topic=topic.cast(pl.String),
        )

    def _quoted(self, rows: pl.Series) -> pl.Series:
        """Enough of each record to decide it by."""
        shown = self.telling_columns(QUOTED_COLUMNS)
        cells = pl.DataFrame([as_text(self.table[name].gather(rows)) for name in shown])
        joined = pl.concat_str(pl.all().str.head(QUOTED_LENGTH), separator=" | ", ignore_nulls=True)
        return cells.select(pl.format("[{}]", joined)).to_series()

    @cached_property
    def _variety(self) -> dict[str, int]:
        return {name: self.table[name].n_unique() for name in self.columns}

    def _partners(self, lines: pl.DataFrame) -> Rows:
        """The rows that these lines point to, which a review may have changed."""
        rows = pl.int_range(self.raws[-1].cells.height, eager=True)
        known = self.addresses(rows, -1).str.to_uppercase()
        asked = lines["after"].fill_null("").str.to_uppercase()
        found = partner_rows(asked, known)
        if found.has_nulls():
            line = found.is_null().arg_true()[:1]
            raise BurnishError(
                'The line for {cell} has "{after}" in "after". Give the first cell of a row of '
                "{table}, such as {example}.",
                cell=self.addresses(lines["row"].gather(line), 0)[0],
                after=asked.gather(line)[0],
                table=self.raws[-1].source,
                example=known[0],
            )
        return (found.cast(pl.Int64) + self.split).to_numpy()
