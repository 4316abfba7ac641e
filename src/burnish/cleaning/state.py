"""A table while the rules work on it: its columns as they stand, and the changes so far."""

from collections.abc import Mapping, Sequence
from itertools import compress

import polars as pl

from burnish.cleaning import changes
from burnish.cleaning.changes import Fix, Rule
from burnish.cleaning.column import Column
from burnish.cleaning.tally import Tally
from burnish.parallel.threads import thread_map
from burnish.schema.types import THREADED_ROWS

WITNESSES = 15  # columns on each side that are asked about a row; it keeps wide tables linear
REPEATING = 0.9  # a column with more distinct values for each cell says nothing of other rows
PROBED_ROWS = 10_000  # enough to tell whether measurements repeat


class CleaningState:
    """What a rule is given. It reads `columns`, and proposes with `respell` or `record`.

    `target` is the column that a model will predict. It is never evidence, since a repair made
    from it would leak the label, and its own labels merge only on request.
    """

    def __init__(
        self,
        columns: Mapping[str, Column],
        vocabularies: Mapping[str, Sequence[str]],
        target: str | None,
    ) -> None:
        self.columns = dict(columns)
        self.vocabularies = vocabularies
        self.target = target
        self.found: list[pl.DataFrame] = []
        is_long = any(len(column.cells) >= THREADED_ROWS for column in columns.values())
        self.threads = None if is_long else 1  # for work that is done a column at a time
        repeating = thread_map(_repeats, columns.values(), self.threads)
        self.evidence = [name for name in compress(columns, repeating) if name != target]
        self._places = {name: at for at, name in enumerate(self.evidence)}

    def of_kind(self, kind: str) -> list[str]:
        """The columns of one kind, but for those that a vocabulary governs."""
        return [
            name
            for name, column in self.columns.items()
            if column.type.kind == kind and name not in self.vocabularies
        ]

    def witnesses(self, name: str) -> list[Tally]:
        """The nearby columns whose values repeat, and so can speak of a row."""
        at = self._places.get(name, 0)
        near = self.evidence[max(0, at - WITNESSES) : at + WITNESSES + 1]
        return [self.columns[other].tally for other in near if other != name]

    def respell(self, name: str, fixes: Sequence[Fix]) -> None:
        """Propose changes to every cell of a column that holds a value."""
        if name == self.target:
            fixes = [
                fix if fix.rule == Rule.VOCABULARY else fix._replace(applied=False) for fix in fixes
            ]
        if fixes:
            self.record(self.columns[name].changes_of(fixes))

    def record(self, found: pl.DataFrame) -> None:
        """Propose changes to cells. Later rules see those that are applied."""
        for name, part in changes.by_column(found).items():
            self.found.append(part)
            self.columns[name] = self.columns[name].edited(part)


def _repeats(column: Column) -> bool:
    values = column.values
    if values.dtype.is_float() and not column.type.whole:
        values = values.head(PROBED_ROWS)
    distinct = len(column.tally.counts) if values.dtype == pl.String else values.n_unique()
    return distinct <= REPEATING * values.count()
