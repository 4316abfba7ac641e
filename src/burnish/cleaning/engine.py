"""Clean a table: type it, repair what is sure, suggest the rest, and account for every change.

The stages run in this order, and the user's choices are applied to each before the next begins:
reading, repairs, fills, repeated rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import polars as pl

from burnish.cleaning import changes
from burnish.cleaning.changes import CELL, RULE_NAMES, Rule, for_ledger
from burnish.cleaning.column import Column, with_changes
from burnish.cleaning.options import CleanOptions
from burnish.cleaning.reading import (
    LearntColumns,
    TypedColumns,
    learn_columns,
    read_columns,
    reading_lines,
)
from burnish.cleaning.recipe import replay
from burnish.cleaning.recipe.companions import companions_of, learn_companions
from burnish.cleaning.recipe.learning import learn_steps, with_rejections, without_rejected
from burnish.cleaning.recipe.recipe import Recipe
from burnish.cleaning.recipe.spread import levels_of, spread
from burnish.cleaning.recipe.step import Step
from burnish.cleaning.rules.fill import filled, typical_value, with_keyed_blanks
from burnish.cleaning.rules.registry import propose
from burnish.cleaning.rules.repeats import repeated_rows
from burnish.errors import BurnishError, find_column
from burnish.files.lists import vocabulary_for
from burnish.files.raw import RawTable
from burnish.ledger.choices import Choices
from burnish.ledger.corrections import WrittenTable, with_corrections
from burnish.ledger.ledger import Ledger
from burnish.ledger.options import ReviewOptions
from burnish.messages import Message, Words
from burnish.schema.types import TEXT, ColumnType, reading_notes

_NO_REPAIRS = (Rule.READING, Rule.RESCALED, Rule.ESTIMATE, Rule.UNREADABLE, Rule.FILL, Rule.REPEAT)
REPAIR_RULES = [rule for rule in Rule if rule not in _NO_REPAIRS]


@dataclass(frozen=True)
class CleanTable:
    """What cleaning made of a table."""

    frame: pl.DataFrame
    plain: pl.DataFrame  # with nothing filled or spread, as a model takes it
    rows: pl.Series  # where each of their rows was in the input, from 0
    recipe: Recipe
    ledger: Ledger
    notes: tuple[Words, ...]  # what was only read, or set aside, or no longer fits the recipe

    def as_written(self) -> WrittenTable:
        """The table as a workbook holds it. The user's own columns take corrections."""
        recipe = self.recipe
        return WrittenTable(
            frame=self.frame,
            rows=self.rows,
            types=recipe.types,
            corrects={name: name for name in recipe.steps},
            made_from={name: recipe.source_of(name) for name in self.frame.columns},
        )


@dataclass(frozen=True, eq=False)
class Cleaning:
    """A table with all that was asked of it, but for the user's choices among its changes.

    It keeps the types and the rules' proposals, so that deciding a second time is quick.
    """

    raw: RawTable
    options: CleanOptions
    recipe: Recipe | None
    vocabularies: Mapping[str, Sequence[str]]
    target: str | None
    _proposals: dict[tuple[ColumnType, ...], pl.DataFrame] = field(default_factory=dict)

    @classmethod
    def of(
        cls, raw: RawTable, options: CleanOptions, recipe: Recipe | None, target: str | None
    ) -> Self:
        """Set out to clean a loaded table, after replaying `recipe` if there is one.

        `target` is the column that a model will predict. It is never evidence, its labels merge
        only on request, and its companions are not in `plain`, as they would give the answer away.
        """
        if recipe:
            recipe, raw, differences = recipe.suited(raw, retype=True)
            raw = replace(raw, notes=(*raw.notes, *differences))
        if target is not None:
            target = find_column(target, raw.cells.columns, raw.source)
        vocabularies = {}
        for name, given in options.vocabulary.items():
            column = find_column(name, raw.cells.columns, raw.source)
            vocabularies[column] = vocabulary_for(column, given)
        one_hot = [find_column(name, raw.cells.columns, raw.source) for name in options.one_hot]
        return cls(raw, replace(options, one_hot=one_hot), recipe, vocabularies, target)

    @property
    def earlier(self) -> Recipe:
        return self.recipe or Recipe({})

    def decided(self, options: ReviewOptions) -> CleanTable:
        """The table with what `options` accept, refuse and correct."""
        choices = Choices.of(options, self.raw, RULE_NAMES)
        if choices.review and choices.review.table:
            written = self._run(choices.as_written()).as_written()
            choices = replace(choices, review=with_corrections(choices.review, written, self.raw))
        cleaned = self._run(choices)
        if choices.ids or choices.review:
            try:
                choices.require_groups(cleaned.ledger.groups["id"])
            except BurnishError:
                if self.target is None:
                    raise
                # They may be groups that rest on the target, which only a plain cleaning proposes.
                replace(self, target=None, _proposals={}).decided(options)
        return cleaned

    def _run(self, choices: Choices) -> CleanTable:
        typed = read_columns(self.raw, self._learnt, choices)
        types = tuple(column.type for column in typed.columns.values())
        if types not in self._proposals:
            self._proposals[types] = self._propose(typed.columns)
        proposed = self._proposals[types]
        repairs = self._decide_repairs(proposed, typed, choices)
        columns = with_changes(typed.columns, repairs)

        steps = learn_steps(self.earlier.steps, typed.columns, columns, repairs, self.target)
        if choices.review:
            steps = with_rejections(steps, typed.columns, proposed, repairs)
        steps = learn_companions(steps, columns, typed.amounts, self.raw)
        steps, fills = self._fill(steps, columns, choices)
        full = with_changes(columns, fills)
        for name in self.options.one_hot:
            steps[name] = replace(steps[name], one_hot=levels_of(full[name].values))
        dropping = bool(self.options.drop_duplicates) or self.earlier.drop_duplicates
        recipe = replace(self.earlier, steps=steps, drop_duplicates=dropping)

        beside = {name: companions_of(columns[name], steps[name], self.raw) for name in columns}
        plain, frame = _table(columns, beside), spread(_table(full, beside), recipe.levels)
        repeats = self._repeats(plain, dropping, choices)
        plain = plain.drop(companion.name for companion in beside.get(self.target or "", []))
        rows = pl.int_range(plain.height, eager=True)
        if len(dropped := repeats.filter("applied")["row"]):
            rows = rows.filter(~rows.is_in(dropped.implode()))
            frame, plain = frame[rows], plain[rows]

        lines = [*_readings(typed, columns, steps, repairs), repairs, fills, repeats]
        found = for_ledger(changes.together(lines))
        ledger = Ledger(found, self.raw, kept=rows if len(dropped) else None)
        return CleanTable(frame, plain, rows, recipe, ledger, self._notes(typed, columns, steps))

    @cached_property
    def _learnt(self) -> LearntColumns:
        earlier = self.earlier
        known = {name: step.type for name, step in earlier.steps.items()}
        for name in self.vocabularies:
            if name not in known or known[name].kind != "text":
                known[name] = TEXT
        names = [name for name in self.raw.cells.columns if name not in earlier.sources]
        return learn_columns(self.raw, names, known)

    def _propose(self, read: Mapping[str, Column]) -> pl.DataFrame:
        """What the recipe and the rules would do. Beside a recipe, the rules only suggest."""
        columns, replayed = replay.repaired(read, self.earlier.steps)
        found = propose(columns, self.vocabularies, self.target)
        if self.recipe:
            found = without_rejected(found, columns, self.recipe.steps)
            found = found.with_columns(pl.col("applied") & (pl.col("rule") == Rule.VOCABULARY))
        if self.options.fill:
            found = with_keyed_blanks(found, columns)
        found = for_ledger(changes.together([*replayed, found]))
        # A flag goes first, so that it never hides a suggestion for its cell.
        return changes.latest(found.sort(~pl.col("flag"), maintain_order=True))

    def _decide_repairs(
        self, proposed: pl.DataFrame, typed: TypedColumns, choices: Choices
    ) -> pl.DataFrame:
        if not choices.any_made:
            return proposed
        decided = choices.decide(proposed, REPAIR_RULES)
        # A word such as "unknown" has a no-value line too, but that was decided with its reading.
        words = [typed.rejected.select(CELL)]
        for name, column in typed.columns.items():
            rows = column.typed.missing.arg_true().cast(pl.Int64)
            words.append(rows.to_frame("row").with_columns(column=pl.lit(name)))
        no_values = pl.concat(words).with_columns(rule=pl.lit(Rule.NO_VALUE.value))
        decided = decided.join(no_values, on=[*CELL, "rule"], how="anti", maintain_order="left")
        return changes.latest(for_ledger(changes.together([decided, typed.corrected])))

    def _fill(
        self, steps: Mapping[str, Step], columns: Mapping[str, Column], choices: Choices
    ) -> tuple[dict[str, Step], pl.DataFrame]:
        """The steps with their fills, and those fills. A cell with a value is never filled."""
        steps = dict(steps)
        if self.options.fill:
            for name in steps.keys() - {self.target}:
                steps[name] = replace(steps[name], fill=typical_value(columns[name]))
        fills = changes.together(filled(columns[name], step.fill) for name, step in steps.items())
        if not choices.review:
            return steps, for_ledger(fills)
        parts = changes.by_column(choices.decide(for_ledger(fills), [Rule.FILL]))
        return steps, changes.together(
            part.filter(columns[name].values.gather(part["row"]).is_null())
            for name, part in parts.items()
        )

    def _repeats(self, plain: pl.DataFrame, dropping: bool, choices: Choices) -> pl.DataFrame:
        dropping_all = dropping or Rule.REPEAT in choices.rules
        repeats = for_ledger(repeated_rows(plain, self.raw, dropping_all))
        if dropping and (review := choices.review):
            # A repeat that was only flagged, and left so, is no objection to dropping them all now.
            lines = review.lines.filter(pl.col("applied") | pl.col("was_dropped"))
            choices = replace(choices, review=replace(review, lines=lines))
        return choices.decide(repeats, [Rule.REPEAT]) if choices.any_made else repeats

    def _notes(
        self, typed: TypedColumns, columns: Mapping[str, Column], steps: Mapping[str, Step]
    ) -> tuple[Words, ...]:
        notes: list[Words] = [*self.raw.notes, *typed.notes]
        for name, column in typed.columns.items():
            notes += reading_notes(column.cells, column.type, column.typed)
            notes += _companion_notes(name, steps[name])
        if self.recipe:
            notes += replay.unreadable_notes(columns, self.recipe.steps, self.raw)
            notes += replay.unseen_notes(columns, self.recipe.steps)
            notes += [
                Message('Column "{name}" is not in the recipe, so it was typed afresh.', name=name)
                for name in columns
                if name not in self.recipe.steps
            ]
        return tuple(notes)


def _table(columns: Mapping[str, Column], beside: Mapping[str, list[pl.Series]]) -> pl.DataFrame:
    return pl.DataFrame(
        [each for name in columns for each in (columns[name].values, *beside[name])]
    )


def _readings(
    typed: TypedColumns,
    columns: Mapping[str, Column],
    steps: Mapping[str, Step],
    repairs: pl.DataFrame,
) -> list[pl.DataFrame]:
    """The lines that typing gives, but for cells that a repair has since replaced."""
    retyped = set(typed.suggested.filter("applied")["column"])
    parts = []
    for name, column in columns.items():
        note = steps[name].note
        parts.append(reading_lines(column, note.name if note else None))
    lines = changes.together(parts)
    if retyped:  # the suggested reading has a line for each of these cells already
        is_told = pl.col("column").is_in(retyped) & (pl.col("rule") == Rule.RESCALED)
        lines = lines.filter(~is_told)
    if lines.height:
        lines = lines.join(repairs.filter("applied"), on=CELL, how="anti", maintain_order="left")
    return [lines, typed.suggested, typed.rejected]


def _companion_notes(name: str, step: Step) -> list[Message]:
    notes = []
    if step.note:
        kept = Message(
            'Column "{note}" keeps the words that "{name}" cannot hold.',
            note=step.note.name,
            name=name,
        )
        notes.append(kept)
    if step.amount:
        read = Message(
            'Column "{amount}" gives the amounts in "{name}" as numbers.',
            amount=step.amount.name,
            name=name,
        )
        notes.append(read)
    return notes
