"""Find the rows that are one person, firm, place or product."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from burnish.control import Control, Stage
from burnish.errors import BurnishError, find_column
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.frames import Data
from burnish.jobs.duplicates.result import Duplicates
from burnish.jobs.two_tables import load_whole, notes_about, second_reading, told_apart
from burnish.ledger.choices import Choices
from burnish.linking.options import DuplicateOptions
from burnish.linking.records.alignment import counterparts, stacked
from burnish.linking.records.comparison import Comparison
from burnish.linking.records.entities import Rows
from burnish.linking.records.proposals import RULES, Linked
from burnish.linking.records.resolve import Pairs, resolve
from burnish.linking.records.roles import Role, roles_of
from burnish.linking.records.sources import source_columns
from burnish.messages import Joined, Message, Names, Option, Words
from burnish.options import keywords
from burnish.schema.types import read_typed

MOST_COLUMNS = 200  # time and memory grow with rows times columns


@keywords(positional=("columns",))
def duplicates(
    data: Data,
    against: "Data | None" = None,
    *,
    control: Control | None = None,
    options: DuplicateOptions,
    reading: ReadOptions,
) -> Duplicates:
    """Find the rows that describe the same thing, across all columns and with no labels.

    Sure pairs are merged. Doubtful ones are listed, and merge only through `accept` or `review`.

    Parameters
    ----------
    data : path, list of paths or DataFrame
        The records. Several files are stacked. The reading options apply to it.
    against : path or DataFrame, optional
        A second table. Each row of `data` is then paired with at most one of its rows.
    control : Control, optional
        To follow the job, or cancel it.

    Returns
    -------
    Duplicates
        `.table` has the rows with their `entity`, `.pairs` the scored pairs, and `.merged` one row
        for each entity.

    Examples
    --------
    >>> people = [
    ...     {"name": "Margaret Okafor", "street": "12 Mill Lane", "phone": "0113 496 0721"},
    ...     {"name": "Tom Whitfield", "street": "4 Abbey Road", "phone": "0117 496 0333"},
    ...     {"name": "Margret Okafor", "street": "12 Mill Ln", "phone": "01134960721"},
    ... ]
    >>> duplicates(people).table["entity"].to_list()
    [1, 2, 1]
    """
    control = control or Control()
    control.report(Stage.READING, Message("Reading"))
    loaded = [load_whole(Source(data, reading))]
    raws: Sequence[RawTable] = [loaded[0].raw]
    if against is not None:
        loaded.append(load_whole(Source(against, second_reading(reading, options.against_sheet))))
        raws = told_apart(raws[0], loaded[1].raw)
    choices = Choices.of(options, raws[0], RULES)
    typed = [read_typed(raw) for raw in raws]
    remarks: list[Words] = [*typed[0].notes]

    table, split, shared = typed[0].table, None, typed[0].table.columns
    if against is not None:
        found = _counterparts(table, typed[1].table, raws)
        split, shared = table.height, [*found.values()]
        table = stacked(table, typed[1].table, found)
        remarks += [*notes_about(raws[1], typed[1].notes), *_alignment_notes(found, raws[1])]
    roles = _roles(table, options.columns, split, raws[0].source, remarks)
    if not set(roles) & set(shared):
        raise BurnishError("None of the columns {names} is in both tables.", names=Names(roles))

    lists = pl.DataFrame(raws[0].origins(pl.int_range(raws[0].cells.height, eager=True)))
    compared = Comparison.of(table, roles, split, control)
    if compared and not options.columns and (sources := source_columns(compared)):
        remarks.append(
            Message("Not compared, as they only name a row's list: {names}.", names=Names(sources))
        )
        lists, roles = table[sources], roles_of(table[list(roles)].drop(sources), split)
        del compared  # or a large table's evidence would be held twice
        compared = Comparison.of(table, roles, split, control)
    pairs = resolve(compared, control, _numbered(lists)) if compared else Pairs.none(len(roles))
    control.report(Stage.FINISHING, Message("Merging"))
    linked = Linked.of(table, list(roles), pairs, raws, choices)
    return Duplicates(linked, tuple(typed), tuple(loaded), tuple(remarks), options).checked()


def _numbered(lists: pl.DataFrame) -> Rows | None:
    """A number for each row's list, from the columns that name it, if there are any."""
    if not lists.width:
        return None
    return lists.to_struct().rank("dense").to_numpy().astype(np.int64)


def _counterparts(
    first: pl.DataFrame, second: pl.DataFrame, raws: Sequence[RawTable]
) -> dict[str, str]:
    if found := counterparts(first, second):
        return found
    raise BurnishError(
        "{first} and {second} have no column in common, by name or by content. Give the columns "
        "that mean the same one name.",
        first=raws[0].source,
        second=raws[1].source,
    )


def _alignment_notes(found: dict[str, str], second: RawTable) -> list[Message]:
    pairs = [
        Message('"{theirs}" as "{ours}"', theirs=theirs, ours=ours)
        for theirs, ours in found.items()
        if theirs != ours
    ]
    if not pairs:
        return []
    return [Message("In {table}, took {pairs}.", table=second.source, pairs=Joined(pairs))]


def _roles(
    table: pl.DataFrame, asked: Sequence[str], split: int | None, name: str, remarks: list[Words]
) -> dict[str, Role]:
    """The columns to compare, with their roles. Any that are left out get a remark."""
    if asked:
        table = table.select(
            list(dict.fromkeys(find_column(each, table.columns, name) for each in asked))
        )
    if table.width > MOST_COLUMNS:
        raise BurnishError(
            "{table} has {count:,} columns, and at most {most} can be compared. Name those that "
            "identify a row with {option}.",
            table=name,
            count=table.width,
            most=MOST_COLUMNS,
            option=Option("columns"),
        )
    roles = roles_of(table, split)
    serial = [column for column, role in roles.items() if role == Role.SERIAL]
    if asked or len(serial) == len(roles):  # a column that the user names counts in full
        in_full = {Role.SERIAL: Role.PLAIN, Role.CHANGING: Role.MEASURE}
        return {column: in_full.get(role, role) for column, role in roles.items()}
    if serial:
        remarks.append(
            Message("Not compared, as they only number the rows: {names}.", names=Names(serial))
        )
    return {column: role for column, role in roles.items() if role != Role.SERIAL}
