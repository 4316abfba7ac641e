"""A log's repairs as cells: proposed for the ledger, decided by the user, and put in the table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from burnish.cells.text import as_text
from burnish.errors import BurnishError
from burnish.ledger.choices import Choices
from burnish.ledger.corrections import WrittenTable, parse_typed, with_corrections
from burnish.ledger.review import Review
from burnish.ledger.schema import CORRECTION
from burnish.messages import Message
from burnish.signals.faults import FaultKind
from burnish.signals.log.log import SensorLog
from burnish.signals.mended import KIND_LABELS, Mended
from burnish.signals.trial import FillMethod

RULES = [*(kind.label for kind in FaultKind), CORRECTION]
SIGNS = {
    FaultKind.MISSING: Message("There was no reading"),
    FaultKind.OUT_OF_RANGE: Message("It is outside the known limits"),
    FaultKind.CODE: Message("It is a logger's code for no value"),
    FaultKind.DROPOUT: Message("The signal left for one fixed value, and came back"),
    FaultKind.PULSE: Message("It is part of a pulse far steeper than the series' usual moves"),
    FaultKind.STUCK: Message("One reading repeated while the signal was moving"),
    FaultKind.SHIFT: Message("The level jumped, and later jumped back"),
    FaultKind.BURST: Message("It is one of a run of erratic readings"),
    FaultKind.SPIKE: Message("It stands far from the readings on both sides"),
    FaultKind.OFFSET: Message("It lies off the sensors that it otherwise follows"),
    FaultKind.DRIFT: Message("It drifts from the sensors that it otherwise follows"),
    FaultKind.WINDOW: Message("Its window's range passes the threshold"),
}
FILL_NAMES = {
    FillMethod.INTERPOLATION: Message("interpolation"),
    FillMethod.SEASONAL: Message("seasonal"),
    FillMethod.TREES: Message("bagged trees"),
    FillMethod.HELD: Message("last reading"),
    FillMethod.NEIGHBOURS: Message("neighbours"),
}
_METHODS = list(FillMethod)
_UNFILLED, _DOUBTFUL = len(_METHODS), len(_METHODS) + 1  # outcomes, beside being filled by a method


def proposed_changes(repairs: Sequence[Mended]) -> pl.DataFrame:
    """A line for each faulty cell, as the ledger takes them, with its `fill` as a number.

    A column's sure faults of one kind form a group. Each doubtful event is a group of its own.
    """
    parts = [_cells(repair) for repair in repairs]
    rows, kinds, outcomes, events, fills = map(np.concatenate, zip(*parts, strict=True))
    owners = np.repeat(np.arange(len(repairs)), [len(repair.rows) for repair in repairs])
    is_doubtful = pl.Series(outcomes == _DOUBTFUL)
    fill = pl.Series(fills, nan_to_null=True)
    return pl.select(
        row=pl.Series(rows, dtype=pl.Int64),
        column=pl.Series([repair.series.column for repair in repairs], dtype=pl.String)[owners],
        after=as_text(fill),
        rule=KIND_LABELS[kinds],
        reason=_reasons()[outcomes * len(FaultKind) + kinds - 1],
        applied=~is_doubtful,
        flag=is_doubtful & fill.is_null(),
        topic=pl.when(is_doubtful).then(pl.Series(events).cast(pl.String)).otherwise(pl.lit("")),
        fill=fill,
    )


def decided_changes(
    proposed: pl.DataFrame, choices: Choices, log: SensorLog, repairs: Sequence[Mended]
) -> pl.DataFrame:
    """The lines as the user wants them, with one for each reading typed over a workbook's table."""
    if choices.review and choices.review.table:
        earlier = _decided(proposed, choices.as_written(), log)
        written = _as_written(log, earlier, added_names(log.table, repairs))
        choices = replace(choices, review=with_corrections(choices.review, written, log.raw))
    return _decided(proposed, choices, log)


def _decided(proposed: pl.DataFrame, choices: Choices, log: SensorLog) -> pl.DataFrame:
    """The user's choices among the lines. A value typed in a review becomes the line's `fill`."""
    changes = choices.decide(proposed)
    if choices.review is None:
        return changes
    parts = [_with_fills(part, choices.review, log) for part in changes.partition_by("column")]
    return pl.concat([changes.clear(), *parts])


def _with_fills(lines: pl.DataFrame, review: Review, log: SensorLog) -> pl.DataFrame:
    """One column's reviewed lines, each with the number that its `after` gives."""
    name = lines["column"][0]
    if name not in [column.name for column in log.readings]:
        raise BurnishError(
            '{name} has a line for "{column}", which is not a column that is being repaired.',
            name=review.name,
            column=name or "",
        )
    values, unreadable = parse_typed(lines["after"], log.reading_type(name))
    if len(wrong := lines.filter(unreadable & lines["applied"])):
        raise BurnishError(
            '{name}, the line for {cell}: "{after}" is not a number.',
            name=review.name,
            cell=log.raw.addresses(name, wrong["row"][:1])[0],
            after=wrong["after"][0],
        )
    is_as_proposed = lines["after"].eq_missing(as_text(lines["fill"]))
    return lines.with_columns(fill=lines["fill"].zip_with(is_as_proposed, values.cast(pl.Float64)))


def _as_written(
    log: SensorLog, changes: pl.DataFrame, added: dict[str, tuple[str, str]]
) -> WrittenTable:
    """The workbook's table. A reading may be corrected in its own column or in the repaired one."""
    twins = {repaired: name for name, (repaired, _) in added.items()}
    return WrittenTable(
        frame=repaired_table(log, changes, added),
        rows=pl.int_range(log.table.height, eager=True),
        types=log.types | {twin: log.reading_type(name) for twin, name in twins.items()},
        corrects={name: name for name in added} | twins,
        made_from={fault: name for name, (_, fault) in added.items()},
    )


def with_changes(repairs: Sequence[Mended], changes: pl.DataFrame) -> list[Mended]:
    """The repairs, each overwriting just the cells that `changes` applies."""
    applied = changes.filter("applied").sort("row")
    written = {
        name: (cells["row"].to_numpy(), cells["fill"].to_numpy())
        for (name,), cells in applied.partition_by("column", as_dict=True).items()
    }
    decided = []
    for repair in repairs:
        rows, fills = written.get(repair.series.column, (np.empty(0, np.intp), np.empty(0)))
        if repair.series.rows is not None:
            _, rows, own = np.intersect1d(repair.series.rows, rows, return_indices=True)
            fills = fills[own]
        decided.append(replace(repair, written_rows=rows, written=fills))
    return decided


def without_blanks(changes: pl.DataFrame, log: SensorLog) -> pl.DataFrame:
    """The lines that belong in a ledger: a blank that stays blank has not changed."""
    parts = [
        part.filter(log.raw.cells[name][part["row"]].is_not_null() | part["after"].is_not_null())
        for (name,), part in changes.partition_by("column", as_dict=True).items()
    ]
    return pl.concat([changes.clear(), *parts])


def added_names(table: pl.DataFrame, repairs: Sequence[Mended]) -> dict[str, tuple[str, str]]:
    """The names of the two columns that go beside each repaired one."""
    taken, added = set(table.columns), {}
    for name in dict.fromkeys(str(repair.series.column) for repair in repairs):
        stem = name
        while taken & {f"{stem}_repaired", f"{stem}_fault"}:
            stem += "_"
        added[name] = f"{stem}_repaired", f"{stem}_fault"
        taken.update(added[name])
    return added


def repaired_table(
    log: SensorLog, changes: pl.DataFrame, added: dict[str, tuple[str, str]]
) -> pl.DataFrame:
    """The log's table, with each repaired column's new values and faults beside it."""
    readings = {column.name: column for column in log.readings}
    label = pl.when("applied").then("rule").otherwise("doubtful " + pl.col("rule"))
    by_column = changes.select("column", "row", "fill", "applied", label=label).sort("row")
    cells_of = by_column.partition_by("column", as_dict=True)
    columns = []
    for column in log.table:
        columns.append(column)
        if column.name not in added:
            continue
        cells = cells_of.get((column.name,), by_column.clear())
        applied, numbers = cells.filter("applied"), readings[column.name]
        numbers = numbers.clone() if numbers.dtype.is_float() else numbers.cast(pl.Float64)
        labels = pl.repeat(None, len(column), dtype=pl.String, eager=True)
        repaired_name, fault_name = added[column.name]
        columns.append(numbers.scatter(applied["row"], applied["fill"]).alias(repaired_name))
        columns.append(labels.scatter(cells["row"], cells["label"]).alias(fault_name))
    return pl.DataFrame(columns)


def _cells(repair: Mended) -> tuple[np.ndarray, ...]:
    """For each faulty point: its row in the table, kind, outcome, fault's first row, and fill."""
    lengths, filled = repair.faults.lengths, repair.filled
    rows = repair.series.in_table(repair.rows)
    outcomes = np.select(
        [~repair.sure, np.isnan(filled.values), filled.by_neighbours],
        [_DOUBTFUL, _UNFILLED, _METHODS.index(FillMethod.NEIGHBOURS)],
        _METHODS.index(filled.own_method or FillMethod.INTERPOLATION),
    )
    first_rows = np.repeat(rows[lengths.cumsum() - lengths], lengths)
    return rows, np.repeat(repair.faults.kind, lengths), outcomes, first_rows, filled.values


def _reasons() -> pl.Series:
    """Every kind's reason for each outcome in turn."""
    signs = [SIGNS[kind] for kind in FaultKind]
    reasons = [
        Message("{sign}; filled ({method}).", sign=sign, method=FILL_NAMES[method])
        for method in _METHODS
        for sign in signs
    ]
    reasons += [Message("{sign}; too long a gap to fill.", sign=sign) for sign in signs]
    reasons += [Message("{sign}; but it may be real.", sign=sign) for sign in signs]
    return pl.Series(map(str, reasons))
