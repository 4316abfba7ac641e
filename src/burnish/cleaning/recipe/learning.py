"""Keep what was done to one table as the steps of a recipe for the next."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from burnish.cleaning import changes
from burnish.cleaning.changes import Rule
from burnish.cleaning.column import Column
from burnish.cleaning.recipe.step import Spelling, Step

MOST_CATEGORIES, CELLS_A_CATEGORY = 500, 3  # beyond these a column's values are its rows
# A user's correction of one cell says nothing about the same value in another file.
ONE_OFF = (Rule.OUTLIER, Rule.UNIT_SLIP, Rule.CORRECTION, Rule.RESCALED, Rule.ESTIMATE)


def learn_steps(
    earlier: Mapping[str, Step],
    read: Mapping[str, Column],
    cleaned: Mapping[str, Column],
    repairs: pl.DataFrame,
    target: str | None,
) -> dict[str, Step]:
    """A step for every column: an earlier recipe's, with what was decided now."""
    made = changes.by_column(repairs.filter("applied", ~pl.col("rule").is_in(ONE_OFF)))
    steps = {}
    for name, column in read.items():
        step = replace(earlier.get(name, Step(column.type)), type=column.type)
        if name in made:
            step = _with_spellings(step, column, cleaned, made[name])
        categories = () if name == target else _categories(step, cleaned[name])
        steps[name] = replace(step, values=categories)
    return steps


def without_rejected(
    found: pl.DataFrame, columns: Mapping[str, Column], steps: Mapping[str, Step]
) -> pl.DataFrame:
    """The changes that no earlier review turned down."""
    parts = changes.by_column(found)
    for name, part in parts.items():
        if name in steps and (rejected := set(steps[name].rejected)):
            pairs = zip(columns[name].text_at(part["row"]), part["after"], strict=True)
            parts[name] = part.filter(pl.Series([pair not in rejected for pair in pairs]))
    return changes.together(parts.values())


def with_rejections(
    steps: Mapping[str, Step],
    read: Mapping[str, Column],
    proposed: pl.DataFrame,
    decided: pl.DataFrame,
) -> dict[str, Step]:
    """Note the repairs that the review turned down, and take them out of an earlier recipe."""
    taken = decided.filter("applied")
    refused = proposed.filter("applied").join(taken, on=changes.CELL, how="anti")
    kept = dict(steps)
    for name, part in changes.by_column(refused.sort("row")).items():
        step = steps[name]
        pairs = zip(read[name].text_at(part["row"]), part["after"], strict=True)
        rejected = dict.fromkeys([*step.rejected, *(pair for pair in pairs if pair[0] is not None)])
        spellings = tuple(s for s in step.spellings if (s.before, s.after) not in rejected)
        kept[name] = replace(step, spellings=spellings, rejected=tuple(rejected))
    return kept


def _with_spellings(
    step: Step, read: Column, cleaned: Mapping[str, Column], made: pl.DataFrame
) -> Step:
    """`step`, with a column's applied changes as spellings."""
    spellings = list(step.spellings)
    for part in made.partition_by("key"):
        spellings += _spellings(part, read, cleaned[read.name], cleaned.get(part["key"][0]))
    latest = {(each.before, each.key, each.key_value): each for each in spellings}
    return replace(step, spellings=tuple(latest.values()))


def _spellings(
    made: pl.DataFrame, read: Column, cleaned: Column, key: Column | None
) -> list[Spelling]:
    """A change to one cell speaks for its value only if no cell with that value was left alone."""

    def key_values(rows: pl.Series) -> pl.Series | pl.Expr:
        return pl.lit(None, pl.String) if key is None else key.text_at(rows)

    same = ["before", "key_value"]
    found = made.with_columns(before=read.text_at(made["row"]), key_value=key_values(made["row"]))
    found = (
        found.drop_nulls("before" if key is None else "key_value")
        .filter((pl.col("rule") != Rule.DEPENDENCY) | (key is not None))
        .filter(pl.col("after").n_unique().over(same) == 1)
        .unique(same, keep="first", maintain_order=True)
    )
    alike = cleaned.rows_with(found["before"].to_list())
    left = cleaned.text_at(alike).to_frame("before").with_columns(key_value=key_values(alike))
    found = found.join(left, on=same, how="anti", nulls_equal=True, maintain_order="left")
    rows = found.select("before", "after", "rule", "key", "key_value").rows()
    return [Spelling(before, after, Rule(rule), *where) for before, after, rule, *where in rows]


def _categories(step: Step, column: Column) -> tuple[str, ...]:
    """The values of a text column that has few, with those that the recipe knew."""
    if column.type.kind != "text":
        return ()
    distinct = column.tally.distinct
    if len(distinct) > MOST_CATEGORIES:
        return step.values
    if not step.values and len(distinct) * CELLS_A_CATEGORY > column.values.count():
        return ()
    return tuple(sorted({*step.values, *distinct}))
