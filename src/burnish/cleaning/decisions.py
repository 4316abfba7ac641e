"""Keep what was done to one table as a recipe for the next."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from burnish.cleaning.changes import Rule
from burnish.cleaning.column import Column
from burnish.cleaning.step import Spelling, Step

MOST_CATEGORIES, CELLS_A_CATEGORY = 500, 3  # beyond these a column's values are its rows


def with_decisions(
    step: Step, read: Column, cleaned: Mapping[str, Column], made: pl.DataFrame
) -> Step:
    """`step`, with a column's applied changes as spellings, and with its categories.

    A change to one cell speaks for its value only if no cell with that value was left alone.
    """
    column = cleaned[read.name]
    spellings = {(s.before, s.key, s.key_value): s for s in step.spellings}
    # A user's correction of one outlier says nothing about the same number in another file.
    made = (
        made.filter("applied", ~pl.col("rule").is_in([Rule.FILL, Rule.OUTLIER, Rule.UNIT_SLIP]))
        if made.height
        else made
    )
    for part in made.partition_by("key") if made.height else []:
        for spelling in _spellings(part, read, column, cleaned.get(part["key"][0])):
            spellings[spelling.before, spelling.key, spelling.key_value] = spelling
    return replace(step, spellings=tuple(spellings.values()), values=_categories(step, column))


def _spellings(
    made: pl.DataFrame, read: Column, column: Column, key: Column | None
) -> list[Spelling]:
    key_text = pl.lit(None, pl.String) if key is None else key.text
    left = column.text.to_frame("before").with_columns(key_value=key_text)
    found = made.with_columns(
        before=read.text.gather(made["row"]), key_value=left["key_value"].gather(made["row"])
    )
    needed = "before" if key is None else "key_value"
    match = ["before", "key_value"]
    found = (
        found.drop_nulls(needed)
        .filter((pl.col("rule") != Rule.DEPENDENCY) | (key is not None))
        .filter(pl.col("after").n_unique().over(match) == 1)
        .unique(match, keep="first", maintain_order=True)
        .join(left, on=match, how="anti", nulls_equal=True, maintain_order="left")
    )
    rows = found.select("before", "after", "rule", "key", "key_value").rows()
    return [Spelling(before, after, Rule(rule), *where) for before, after, rule, *where in rows]


def _categories(step: Step, column: Column) -> tuple[str, ...]:
    if column.type.kind != "text":
        return ()
    distinct = column.tally.distinct
    few = len(distinct) <= min(MOST_CATEGORIES, column.values.count() / CELLS_A_CATEGORY)
    if step.values:
        return (
            tuple(sorted({*step.values, *distinct}))
            if len(distinct) <= MOST_CATEGORIES
            else step.values
        )
    return tuple(distinct.sort()) if few else ()
