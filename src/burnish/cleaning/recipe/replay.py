"""Make a recipe's repairs in other rows, and say what no longer fits."""

from collections.abc import Mapping

import polars as pl

from burnish.cleaning import changes
from burnish.cleaning.changes import Rule
from burnish.cleaning.column import Column
from burnish.cleaning.recipe.step import Step
from burnish.files.raw import RawTable
from burnish.ledger.reasons import reasons
from burnish.messages import Message, Names
from burnish.schema.column_type import KIND_NAMES

PASSES = 3  # a repaired key may allow another repair; a recipe that goes in circles still ends


def repaired(
    read: Mapping[str, Column], steps: Mapping[str, Step]
) -> tuple[dict[str, Column], list[pl.DataFrame]]:
    """The columns with the steps' spellings, and the changes that this took."""
    columns, found = dict(read), []
    for name, step in steps.items():
        if fixes := step.fixes(read[name]):
            found.append(read[name].changes_of(fixes))
            columns[name] = read[name].edited(found[-1])
    keyed = [(name, *each) for name, step in steps.items() for each in step.keyed.items()]
    for _ in range(PASSES):
        made = len(found)
        for name, key, spellings in keyed:
            part = _where_keyed(read[name], columns[name], columns[key], spellings)
            if part.height:
                found.append(part)
                columns[name] = columns[name].edited(part)
        if len(found) == made:
            break
    return columns, found


def _where_keyed(
    read: Column, column: Column, key: Column, spellings: pl.DataFrame
) -> pl.DataFrame:
    """The changes for rows with a spelling's key value, and its `before` now or at first."""
    befores = spellings["before"].implode()
    rows = read.text.is_in(befores, nulls_equal=True)
    if column is not read:
        rows |= column.text.is_in(befores, nulls_equal=True)
    rows = rows.arg_true()
    if len(rows) == 0:
        return changes.NONE
    now = column.text.gather(rows)
    cells = pl.DataFrame({"row": rows, "key_value": key.text_at(rows), "now": now})
    cells = pl.concat([cells.with_columns(before=text) for text in (read.text.gather(rows), now)])
    found = cells.join(
        spellings, on=["key_value", "before"], nulls_equal=True, maintain_order="left"
    )
    found = found.unique("row", keep="last").filter(pl.col("after").ne_missing(pl.col("now")))
    reason = Message("as in the recipe, where {key} is {value}", key=key.name)
    return changes.at_rows(
        column.name,
        found["row"],
        after=found["after"],
        rule=Rule.DEPENDENCY,
        reason=reasons(reason, value=found["key_value"]),
        applied=True,
        key=key.name,
    )


def unreadable_notes(
    columns: Mapping[str, Column], steps: Mapping[str, Step], raw: RawTable
) -> list[Message]:
    """Notes on the cells that the steps' types cannot read."""
    notes = []
    for name, step in steps.items():
        if (unreadable := step.unreadable(columns[name])).any():
            rows = unreadable.arg_true()
            note = Message.plural(
                'Column "{column}": {count:,} cell could not be read as {kind} and became '
                'missing: "{text}" in {cell}.',
                'Column "{column}": {count:,} cells could not be read as {kind} and became '
                'missing, such as "{text}" in {cell}.',
                count=len(rows),
                column=name,
                kind=KIND_NAMES[step.type.kind],
                text=columns[name].written(rows[:1])[0],
                cell=raw.addresses(name, rows[:1])[0],
            )
            notes.append(note)
    return notes


def unseen_notes(columns: Mapping[str, Column], steps: Mapping[str, Step]) -> list[Message]:
    """Notes on the categories that the steps have not met."""
    notes = []
    for name, step in steps.items():
        if unseen := step.unseen(columns[name]):
            note = Message.plural(
                'Column "{column}" has {count:,} new value: {values}.',
                'Column "{column}" has {count:,} new values: {values}.',
                count=len(unseen),
                column=name,
                values=Names(unseen),
            )
            notes.append(note)
    return notes
