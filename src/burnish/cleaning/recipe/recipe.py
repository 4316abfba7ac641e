"""What cleaning decided, as a value that can be saved and applied to other rows."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import polars as pl

from burnish.cleaning.column import Column
from burnish.cleaning.recipe import replay
from burnish.cleaning.recipe.companions import companions_of
from burnish.cleaning.recipe.migrations import migrated
from burnish.cleaning.recipe.schema import FORMAT, VERSION, SavedColumn, SavedRecipe
from burnish.cleaning.recipe.step import Step
from burnish.cleaning.rules.fill import filled
from burnish.errors import BurnishError
from burnish.files.formats.content import read_bytes
from burnish.files.raw import RawTable
from burnish.frames import FilePath
from burnish.messages import Message
from burnish.outputs import Output, Written, save_all
from burnish.reshaping.steps import Reshaping
from burnish.schema.column_type import ColumnType
from burnish.schema.conventions import conform


@dataclass(frozen=True)
class Applied:
    """A table cleaned by a recipe. What no longer fits is worked out only if it is asked for."""

    table: pl.DataFrame
    notes: tuple[Message, ...]  # on conventions that differ, such as the decimal mark
    raw: RawTable = field(repr=False)  # under the recipe's names
    read: Mapping[str, Column] = field(repr=False)  # typed, and not yet repaired
    _columns: Mapping[str, Column] = field(repr=False)
    _steps: Mapping[str, Step] = field(repr=False)

    @cached_property
    def unreadable(self) -> dict[str, pl.Series]:
        """Which cells had text but became missing, for each column that has any."""
        masks = {name: step.unreadable(self._columns[name]) for name, step in self._steps.items()}
        return {name: mask for name, mask in masks.items() if mask.any()}

    @cached_property
    def unreadable_notes(self) -> list[Message]:
        """A note for each column that has such cells."""
        return replay.unreadable_notes(self._columns, self._steps, self.raw)

    @cached_property
    def unseen_notes(self) -> list[Message]:
        """A note for each column with categories that the recipe has not met."""
        return replay.unseen_notes(self._columns, self._steps)


@dataclass(frozen=True)
class Recipe:
    """Each column's type and repairs. It holds no rows, and never compares one with another.

    Get one from `clean(...).recipe` or `Recipe.load`, and replay it with `clean(..., recipe=)`.

    Parameters
    ----------
    steps : mapping
        What is done to each column, by its name.
    drop_duplicates : bool
        Whether rows that repeat an earlier one are dropped.
    reshaping : Reshaping
        The columns' other names, and what is filled down or unpivoted before cleaning.

    Examples
    --------
    >>> import burnish
    >>> cleaned = burnish.clean([{"town": town} for town in ["Leeds", "Leeds", "LEEDS"]])
    >>> written = cleaned.recipe.save("recipe.json")
    >>> recipe = burnish.Recipe.load("recipe.json")
    >>> burnish.clean({"town": "LEEDS"}, recipe=recipe).table.item()
    'Leeds'
    """

    steps: Mapping[str, Step]
    drop_duplicates: bool = False
    reshaping: Reshaping = field(default_factory=Reshaping)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns that it reads."""
        return tuple(self.steps)

    @property
    def types(self) -> dict[str, ColumnType]:
        """The type of each column that it gives: those that it reads, and their companions."""
        types = {}
        for name, step in self.steps.items():
            types[name] = step.type
            types |= step.companions
        return types

    @property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """The values that get a column each, of the columns that are spread."""
        return {name: step.one_hot for name, step in self.steps.items() if step.one_hot}

    @cached_property
    def sources(self) -> dict[str, str]:
        """Each companion column, with the user's column that it is made from."""
        return {added: name for name, step in self.steps.items() for added in step.companions}

    def source_of(self, name: str) -> str:
        """The user's column behind `name`, which is that column or one of its companions."""
        return self.sources.get(name, name)

    def select(self, names: Iterable[str]) -> "Recipe":
        """The types and repairs of these columns alone: nothing is filled, spread or dropped.

        A companion stays only if it is named, and then so does the column that it is made from.
        """
        named = dict.fromkeys(names)
        kept = {source: self.steps[source] for source in map(self.source_of, named)}
        steps = {
            name: Step(
                step.type,
                spellings=tuple(s for s in step.spellings if s.key is None or s.key in kept),
                values=step.values,
                note=step.note if step.note and step.note.name in named else None,
                amount=step.amount if step.amount and step.amount.name in named else None,
            )
            for name, step in kept.items()
        }
        return Recipe(steps, reshaping=self.reshaping)

    def apply(self, raw: RawTable) -> Applied:
        """The recipe's columns of `raw`, typed, repaired and filled. Every row stays."""
        recipe, raw, notes = self.suited(raw)
        read = {name: Column.read(raw, name, step.type) for name, step in recipe.steps.items()}
        columns, _ = replay.repaired(read, self.steps)
        table = []
        for name, step in self.steps.items():
            column = columns[name]
            table.append(column.edited(filled(column, step.fill)).values)
            table += companions_of(column, step, raw)
        return Applied(pl.DataFrame(table), tuple(notes), raw, read, columns, self.steps)

    def suited(
        self, raw: RawTable, retype: bool = False
    ) -> tuple["Recipe", RawTable, list[Message]]:
        """This recipe and a table as they fit together, with notes. A missing column is refused.

        With `retype`, a type that the user has stated for the table overrides the recipe's.
        """
        own = {name: step.type for name, step in self.steps.items()}
        types, raw, notes = conform(own, raw, retype=retype)
        changed = {
            name: replace(step, type=types[name])
            if step.type.kind == types[name].kind
            else Step(types[name])
            for name, step in self.steps.items()
            if step.type != types[name]
        }
        recipe = replace(self, steps={**self.steps, **changed}) if changed else self
        return recipe, raw, notes

    def to_json(self) -> dict[str, Any]:
        """Plain JSON values, with a format version."""
        saved = SavedRecipe(
            format=FORMAT,
            version=VERSION,
            drop_duplicates=self.drop_duplicates,
            reshaping=None if self.reshaping == Reshaping() else self.reshaping,
            columns={name: SavedColumn.of(step) for name, step in self.steps.items()},
        )
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(saved))
        return plain

    @classmethod
    def from_json(cls, saved: object) -> Self:
        """The recipe that `to_json` gave in this or any earlier version, checked field by field."""
        recipe = SavedRecipe.checked(migrated(saved))
        return cls(recipe.steps(), recipe.drop_duplicates, recipe.reshaping or Reshaping())

    def output(self, path: FilePath) -> Output:
        """The recipe as one of a set of files."""
        text = json.dumps(self.to_json(), ensure_ascii=False, indent=2) + "\n"
        return Output(Path(path), lambda draft: draft.write_text(text, "utf-8"))

    def save(self, path: FilePath) -> Written:
        """Write the recipe as JSON that a person can read and edit.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        return save_all([self.output(path)])

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a recipe that `save` wrote.

        Parameters
        ----------
        path : str or path
            The JSON file.
        """
        data, source = read_bytes(path)
        try:
            return cls.from_json(json.loads(data))
        except BurnishError as error:
            raise BurnishError("{source}: {fault}", source=source, fault=error.message) from None
        except (ValueError, RecursionError) as error:
            raise BurnishError(
                "{source} is not a recipe, as it is not valid JSON: {cause}. Mend it, or save the "
                "recipe again.",
                source=source,
                cause=error,
            ) from None
