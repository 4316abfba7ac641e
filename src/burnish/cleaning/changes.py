"""What the rules propose, cell by cell, before it is written as a ledger."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.ledger.schema import CELL as CELL
from burnish.ledger.schema import CORRECTION, completed
from burnish.messages import Message, Words


class Rule(StrEnum):
    """The ledger's `rule`. Recipes save these values, so they never change."""

    VARIANT = "variant"
    GARBLED = "garbled"
    TYPO = "typo"
    VOCABULARY = "vocabulary"
    DEPENDENCY = "dependency"
    NO_VALUE = "no value"
    UNREADABLE = "unreadable"
    ESTIMATE = "estimate"
    RESCALED = "rescaled"
    READING = "reading"
    CORRECTION = CORRECTION
    FILL = "fill"
    OUTLIER = "outlier"
    UNIT_SLIP = "unit slip"
    UNLISTED = "not in vocabulary"
    EXCEPTION = "exception"
    REPEAT = "repeated row"


RULE_NAMES = tuple(rule.value for rule in Rule)
RULE_TITLES: dict[str, Message] = {
    Rule.VARIANT: Message("another spelling"),
    Rule.GARBLED: Message("garbled text"),
    Rule.TYPO: Message("typo"),
    Rule.VOCABULARY: Message("from your list"),
    Rule.DEPENDENCY: Message("implied by another column"),
    Rule.NO_VALUE: Message("no value"),
    Rule.UNREADABLE: Message("words moved beside it"),
    Rule.ESTIMATE: Message("rough amount"),
    Rule.RESCALED: Message("rescaled"),
    Rule.READING: Message("another reading"),
    Rule.CORRECTION: Message("your correction"),
    Rule.FILL: Message("blank filled"),
    Rule.OUTLIER: Message("outlier"),
    Rule.UNIT_SLIP: Message("perhaps in another unit"),
    Rule.UNLISTED: Message("not in your list"),
    Rule.EXCEPTION: Message("exception to a pattern"),
    Rule.REPEAT: Message("repeated row"),
}
# These point at a cell or a row, and have no better value to offer.
FLAGS = (Rule.OUTLIER, Rule.UNIT_SLIP, Rule.UNLISTED, Rule.EXCEPTION, Rule.REPEAT)
# A person decides these for a whole column, not value by value, so each is one group.
ONE_GROUP = (
    Rule.GARBLED,
    Rule.OUTLIER,
    Rule.UNIT_SLIP,
    Rule.REPEAT,
    Rule.FILL,
    Rule.ESTIMATE,
    Rule.READING,
)

SCHEMA = pl.Schema(
    {
        "row": pl.Int64,  # in the raw table
        "column": pl.String,
        "after": pl.String,
        "rule": pl.String,
        "reason": pl.String,
        "applied": pl.Boolean,
        "key": pl.String,  # the column whose value the change depends on
    }
)
NONE = pl.DataFrame(schema=SCHEMA)


class Fix(NamedTuple):
    """A change to every cell of a column that holds one value."""

    before: str
    after: str | None
    rule: Rule
    reason: Words
    applied: bool


def at_rows(
    column: str | None,
    rows: pl.Series | NDArray[np.intp],
    after: pl.Series | str | None,
    rule: Rule,
    reason: pl.Series | Words,
    applied: pl.Series | bool,
    key: str | None = None,
) -> pl.DataFrame:
    """Changes to some rows of a column. A field is one value for all, or a value a row."""
    if len(rows) == 0:
        return NONE
    reason = reason if isinstance(reason, pl.Series) else str(reason)
    fields = (column, after, rule.value, reason, applied, key)
    return pl.DataFrame({"row": rows}, schema={"row": pl.Int64}).with_columns(
        pl.lit(field).cast(dtype).alias(name)
        for field, (name, dtype) in zip(fields, list(SCHEMA.items())[1:], strict=True)
    )


def at_values(text: pl.Series, fixes: Sequence[Fix], rows: pl.Series) -> pl.DataFrame:
    """The changes that `fixes` make in a column, whose `rows` hold the values that they change."""
    if not fixes:
        return NONE
    schema = {"before": pl.String} | {name: SCHEMA[name] for name in Fix._fields[1:]}
    worded = [fix._replace(reason=str(fix.reason)) for fix in fixes]
    cells = pl.DataFrame({"row": rows, "before": text.gather(rows)})
    found = cells.join(
        pl.DataFrame(worded, schema, orient="row"), on="before", maintain_order="left"
    )
    return found.with_columns(column=pl.lit(text.name), key=None).select(*SCHEMA).cast(SCHEMA)


def together(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The changes in order. The parts have the same columns."""
    filled = [part for part in parts if part.height]
    return pl.concat(filled) if filled else NONE


def latest(changes: pl.DataFrame) -> pl.DataFrame:
    """Each cell's last applied change, and the last suggestion that came after it."""
    if changes.height < 2:
        return changes
    place, applied = pl.col("place"), pl.col("applied")
    last_applied = pl.when(applied).then(place).max().over(CELL)
    kept = (place == last_applied) | (place == place.max().over(CELL))
    return changes.with_row_index("place").filter(kept).drop("place")


def by_column(changes: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The changes to cells, under their column's name."""
    parts = changes.drop_nulls("column").partition_by("column") if changes.height else []
    return {part["column"][0]: part for part in parts}


def for_ledger(changes: pl.DataFrame) -> pl.DataFrame:
    """The changes with the ledger's further columns, which follow from each one's rule."""
    if "flag" in changes:
        return changes
    rule = pl.col("rule")
    topic = pl.when(rule.is_in(ONE_GROUP)).then(pl.lit(""))
    return completed(changes.with_columns(flag=rule.is_in(FLAGS), topic=topic))
