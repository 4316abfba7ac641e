"""Type each column, and account for what that did to the meaning of its cells.

A reading holds for a whole column, so the user's decision on any one of its lines decides it:
taking a suggested reading retypes the column, and rejecting one that was made keeps it as text.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from burnish.cells.lexicon import BARE_MARKERS
from burnish.cleaning import changes
from burnish.cleaning.changes import CELL, Rule, at_rows, for_ledger
from burnish.cleaning.column import Column
from burnish.cleaning.tally import Tally
from burnish.files.raw import RawTable
from burnish.ledger.choices import Choices
from burnish.messages import Message, Words
from burnish.parallel.threads import thread_map
from burnish.schema.column_type import KIND_NAMES
from burnish.schema.types import TEXT, THREADED_ROWS, ColumnType, Learnt, learn_column

# The rules of lines that typing alone gives. A no-value code such as -999 is a repair instead.
READING_RULES = (Rule.UNREADABLE, Rule.NO_VALUE, Rule.ESTIMATE, Rule.RESCALED)
MOST_LISTED = 1000  # cells of one reading: a million percentages are one fact, not a million
MOST_WORD_GROUPS = 20  # more different strays than this are one group, as nobody reads each


@dataclass(frozen=True)
class TypedColumns:
    """Every column as typed, before any repair."""

    columns: dict[str, Column]
    amounts: dict[str, ColumnType]  # of text columns that also hold a number, such as 10k-15k
    notes: list[Words]  # why columns stay text
    suggested: pl.DataFrame  # lines of other readings, taken or not
    rejected: pl.DataFrame  # lines of the readings that a review turned down
    corrected: pl.DataFrame  # lines in which the user typed another value


class LearntColumns(NamedTuple):
    """Every column in the type that it shows, before the user has decided anything."""

    columns: dict[str, Column]
    findings: dict[str, Learnt]  # of those whose type was not known


def learn_columns(
    raw: RawTable, names: Collection[str], known: Mapping[str, ColumnType]
) -> LearntColumns:
    """Read the named columns: by their `known` type, or else by the one that their cells show."""

    def learn(name: str) -> tuple[Column, Learnt | None]:
        if name in known:
            return Column.read(raw, name, known[name]), None
        learnt = learn_column(raw, name, lenient=True, estimates=True)
        if learnt.type.kind != "text":
            return Column(raw.for_parsing(name), learnt.type, learnt.typed), learnt
        tally = Tally.of(learnt.typed.values)
        return Column(raw.cells[name], learnt.type, learnt.typed, known_tally=tally), learnt

    read = thread_map(learn, names, None if raw.cells.height >= THREADED_ROWS else 1)
    columns = {column.name: column for column, _ in read}
    return LearntColumns(columns, {column.name: found for column, found in read if found})


def read_columns(raw: RawTable, first: LearntColumns, choices: Choices) -> TypedColumns:
    """The columns in the types that the user's choices leave them."""
    columns, learnt = first
    retyped, suggested = _suggested_readings(raw, columns, learnt, choices)
    columns = columns | retyped
    rejected, corrected = _reviewed_readings(columns, choices)
    columns |= {name: Column.read(raw, name, TEXT) for name in changes.by_column(rejected)}
    as_learnt = {name: found for name, found in learnt.items() if name not in retyped}
    return TypedColumns(
        columns,
        amounts={name: found.companion for name, found in as_learnt.items() if found.companion},
        notes=[note for found in as_learnt.values() for note in found.notes],
        suggested=suggested,
        rejected=rejected,
        corrected=corrected,
    )


def _suggested_readings(
    raw: RawTable, columns: Mapping[str, Column], learnt: Mapping[str, Learnt], choices: Choices
) -> tuple[dict[str, Column], pl.DataFrame]:
    """The columns whose suggested reading the user took, and the lines of all such readings."""
    others, parts = {}, []
    for name, found in learnt.items():
        if suggestion := found.suggestion:
            others[name] = Column.read(raw, name, suggestion.type)
            rows = others[name].text.ne_missing(columns[name].text).arg_true()
            lines = _listed(others[name], rows, Rule.READING, suggestion.reason)
            parts.append(lines.with_columns(applied=False, flag=not suggestion.likely))
    if not (proposed := changes.together(parts)).height:
        return {}, proposed
    taken = choices.decide(proposed, [Rule.READING]).filter("applied")["column"].unique()
    lines = proposed.with_columns(applied=pl.col("column").is_in(taken.implode()))
    return {name: column for name, column in others.items() if name in taken}, lines


def _reviewed_readings(
    columns: Mapping[str, Column], choices: Choices
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """All the lines of each column that must stay text, and the lines with a value typed in."""
    if choices.review is None:
        return changes.NONE, changes.NONE
    proposed = for_ledger(changes.together(reading_lines(c, None) for c in columns.values()))
    own = proposed.select(*CELL, "rule", proposed="after")
    decided = choices.decide(proposed, READING_RULES).join(own, on=[*CELL, "rule"])
    # A cell that another line mends no longer needs its column to be text.
    mended = choices.review.lines.filter("applied", pl.col("rule") != Rule.FILL)
    refused = decided.filter(~pl.col("applied")).join(mended, on=CELL, how="anti")["column"]
    stays_text = pl.col("column").is_in(refused.implode())
    is_typed_in = pl.col("applied") & pl.col("after").ne_missing(pl.col("proposed"))
    corrected = decided.filter(is_typed_in).with_columns(
        reason=pl.lit(str(Message("set in review")))
    )
    reason = str(Message("rejected in review, so the column stays text"))
    rejected = proposed.filter(stays_text).with_columns(applied=False, reason=pl.lit(reason))
    return rejected, for_ledger(corrected.select(*changes.SCHEMA))


def reading_lines(column: Column, note: str | None) -> pl.DataFrame:
    """The cells whose meaning typing changed. `note` is the column that keeps their words."""
    if column.type.kind == "text":
        return changes.NONE
    return changes.together([_strays(column, note), _markers(column), _rescaled(column)])


def _strays(column: Column, note: str | None) -> pl.DataFrame:
    rows = column.typed.unreadable.arg_true()
    if len(rows) == 0:
        return changes.NONE
    kind = KIND_NAMES[column.type.kind]
    reason = Message('not {kind}, so it is kept in "{note}"', kind=kind, note=note)
    lines = for_ledger(at_rows(column.name, rows, None, Rule.UNREADABLE, reason, True))
    are_many = column.written(rows).n_unique() > MOST_WORD_GROUPS
    return lines.with_columns(topic=pl.lit("")) if are_many else lines


def _markers(column: Column) -> pl.DataFrame:
    """A bare marker such as N/A needs no line. One that says more, such as #DIV/0!, gets one."""
    rows = column.typed.missing.arg_true()
    if len(rows) == 0:
        return changes.NONE
    rows = rows.filter(~column.written(rows).str.to_lowercase().is_in(list(BARE_MARKERS)))
    reason = Message("a way to write no value")
    return for_ledger(at_rows(column.name, rows, None, Rule.NO_VALUE, reason, True))


def _rescaled(column: Column) -> pl.DataFrame:
    parts = []
    for rescaling in column.typed.rescalings:
        kind, rows, reason = rescaling.kind, rescaling.rows, rescaling.reason
        if kind == "estimate":
            after = column.text_at(rows)
            parts.append(for_ledger(at_rows(column.name, rows, after, Rule.ESTIMATE, reason, True)))
        elif len(rows):
            affix = re.sub(r"[\d\s.,+-]", "", column.written(rows[:1])[0]).lower()
            lines = _listed(column, rows, Rule.RESCALED, reason)
            parts.append(lines.with_columns(topic=pl.lit(f"{kind} {affix}")))
    return changes.together(parts)


def _listed(column: Column, rows: pl.Series, rule: Rule, reason: Words) -> pl.DataFrame:
    """Lines for the first of these rows. The last line also counts for those that get none."""
    listed = rows.head(MOST_LISTED)
    lines = for_ledger(at_rows(column.name, listed, column.text_at(listed), rule, reason, True))
    is_last = pl.int_range(pl.len()) == len(listed) - 1
    return lines.with_columns(cells=1 + is_last.cast(pl.Int64) * (len(rows) - len(listed)))
