"""Type a whole table. This module is also the folder's front door."""

from dataclasses import dataclass

import polars as pl

from burnish.errors import BurnishError
from burnish.files.raw import RawTable
from burnish.messages import Message, Option
from burnish.parallel.threads import thread_map
from burnish.schema.apply_type import apply_type, type_of
from burnish.schema.column_type import KIND_NAMES, TEXT, ColumnType
from burnish.schema.inference.column import Learnt, Suggestion, learn_amounts, learn_column
from burnish.schema.notes import reading_notes
from burnish.schema.stated import stated_kinds
from burnish.schema.typed import Rescaling, Typed

__all__ = [
    "TEXT",
    "THREADED_ROWS",
    "ColumnType",
    "Learnt",
    "Rescaling",
    "Suggestion",
    "Typed",
    "TypedTable",
    "apply_type",
    "learn_amounts",
    "learn_column",
    "learn_type",
    "read_typed",
    "reading_notes",
]

THREADED_ROWS = 20_000  # shorter columns are typed faster than threads can trade the interpreter


@dataclass(frozen=True)
class TypedTable:
    """A whole table read by the types learnt from it."""

    table: pl.DataFrame
    types: dict[str, ColumnType]
    notes: tuple[Message, ...]

    @property
    def units(self) -> dict[str, str]:
        """The unit of each column that has one."""
        return {name: held.unit for name, held in self.types.items() if held.unit}


def learn_type(raw: RawTable, column: str, lenient: bool = False) -> ColumnType:
    """The type that reads every cell of a column, or if `lenient` all but a few strays.

    A column that reads two ways is refused, even if it is constant.
    """
    learnt = learn_column(raw, column, lenient)
    if learnt.refusal:
        raise learnt.refusal
    return learnt.type


def read_typed(raw: RawTable, lenient: bool = False) -> TypedTable:
    """Type every column. Strays become null if `lenient`, and otherwise keep their column text."""
    stated = stated_kinds(raw)

    def read(cells: pl.Series) -> tuple[pl.Series, ColumnType, list[Message]]:
        if cells.name in raw.settled and not lenient and cells.name not in stated:
            return cells, type_of(cells), []
        learnt = learn_column(raw, cells.name, lenient)
        if cells.name in stated and not lenient:
            _require_all_read(raw, cells, learnt)
        notes = [*learnt.notes, *reading_notes(cells, learnt.type, learnt.typed)]
        return learnt.typed.values, learnt.type, notes

    threads = None if raw.cells.height >= THREADED_ROWS else 1
    columns = thread_map(read, raw.cells.get_columns(), threads)
    return TypedTable(
        pl.DataFrame([values for values, _, _ in columns]),
        {values.name: held for values, held, _ in columns},
        (*raw.notes, *(note for _, _, notes in columns for note in notes)),
    )


def _require_all_read(raw: RawTable, cells: pl.Series, learnt: Learnt) -> None:
    """With no ledger to keep it in, a cell that does not fit the stated kind would be lost."""
    rows = learnt.typed.unreadable.arg_true()
    if len(rows):
        raise BurnishError(
            '{source}, column "{column}": "{cell}" in {address} is not {kind}, as {option} asks. '
            "Correct it, or use clean, which keeps such cells in its ledger.",
            source=raw.source,
            column=cells.name,
            cell=cells[rows[0]],
            address=raw.addresses(cells.name, rows[:1])[0],
            kind=KIND_NAMES[learnt.type.kind],
            option=Option("types"),
        )
