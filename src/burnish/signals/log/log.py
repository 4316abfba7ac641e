"""What there is to repair: a table's clock, its sensors and its columns of readings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from burnish.errors import BurnishError, find_column
from burnish.files.raw import RawTable
from burnish.messages import Message, Names, Option
from burnish.schema.types import ColumnType, apply_type, learn_type, read_typed
from burnish.signals.arrays import Indices
from burnish.signals.detectors.codes import find_codes
from burnish.signals.log.calendar import calendar_columns
from burnish.signals.log.clock import LogClock, find_clock, with_time_of_day
from burnish.signals.options import LogOptions
from burnish.signals.series import SensorSeries, as_ticks

SHARED_TIMES = 0.3  # of the rows: more repeats than this are not a logger's slips
MOST_SENSORS = 0.1  # of the rows: a column with more values than this does not name sensors
NO_GROUP = "(blank)"


@dataclass(frozen=True)
class SensorLog:
    """A typed table, and the parts that its columns play."""

    raw: RawTable  # for the ledger's addresses and old values
    table: pl.DataFrame
    types: dict[str, ColumnType]
    readings: list[pl.Series]  # to repair; as numbers, though a stray word keeps the table's text
    evidence: list[pl.Series]  # the other measurements
    times: pl.Series | None
    group: str | None
    notes: list[Message]

    def reading_type(self, name: str) -> ColumnType:
        """How a number that the user types for a column of readings is read."""
        return ColumnType("number", unit=self.types[name].unit)

    def series(self, columns: Sequence[pl.Series]) -> Iterator[SensorSeries]:
        """Each of these columns, sensor by sensor."""
        ticks = None if self.times is None else as_ticks(self.times)
        sensors = [SensorSeries(np.empty(0), self.times, ticks)]
        if self.group is not None:
            sensors = [
                SensorSeries(
                    values=np.empty(0),
                    times=None if self.times is None else self.times[rows],
                    ticks=None if ticks is None else ticks[rows],
                    group=label,
                    rows=rows,
                )
                for label, rows in _rows_by_label(self.table[self.group])
            ]
        for column in columns:
            values = column.cast(pl.Float64).to_numpy()
            for sensor in sensors:
                own = values if sensor.rows is None else values[sensor.rows]
                yield replace(sensor, values=own, column=column.name)


def read_log(raw: RawTable, options: LogOptions, index: pl.Series | None = None) -> SensorLog:
    """Type the table, and settle whatever the user left unsaid. `index` is a pandas frame's."""

    def named(name: str | None) -> str | None:
        return None if name is None else find_column(name, raw.cells.columns, raw.source)

    chosen = list(dict.fromkeys(str(named(name)) for name in options.columns))
    order_by, group = named(options.order_by), named(options.group)
    if twice := [name for name in chosen if name in (order_by, group)]:
        raise BurnishError(
            "{names} cannot be repaired and also order or group the rows.", names=Names(twice)
        )
    typed = read_typed(raw)
    table, notes = typed.table, list(typed.notes)
    lenient = pl.DataFrame([_leniently(raw, column) for column in table if column.name != group])
    unchosen = lenient.select(name for name in lenient.columns if name not in chosen)
    if order_by is not None:
        clock: LogClock | None = _given_clock(raw, order_by, unchosen)
    else:
        clock = find_clock(unchosen) if index is None else LogClock(index, [])
    times = None if clock is None else clock.times
    if clock is not None:
        notes += _clock_notes(clock)
        unchosen = unchosen.select(name for name in unchosen.columns if name not in clock.columns)
    if times is not None and group is None:
        _require_one_sensor(raw, unchosen, times)

    numbers = [column.name for column in unchosen if column.dtype.is_numeric()]
    calendar = calendar_columns(lenient, times, numbers)
    numbers = [name for name in numbers if name not in calendar]
    measured = [name for name in numbers if _is_measurement(lenient[name])]
    if chosen:
        _require_numbers(raw, [lenient[name] for name in chosen])
        readings, evidence = chosen, measured
    else:
        readings, evidence = measured or numbers, []
        _require_any(raw, readings)
        notes += _passed_notes(calendar, [name for name in numbers if name not in readings])
    # A long log's text takes more memory than its repair, so keep only what numbers cannot say.
    given = (raw.cells[name] for name in readings)
    worded = [cells for cells in given if cells.null_count() < table[cells.name].null_count()]
    return SensorLog(
        raw=replace(raw, cells=table.with_columns(worded)),
        table=table,
        types=typed.types,
        readings=[lenient[name] for name in readings],
        evidence=[lenient[name] for name in evidence],
        times=times,
        group=group,
        notes=notes,
    )


def _leniently(raw: RawTable, column: pl.Series) -> pl.Series:
    """A column that stray words such as ERR kept as text, typed without them."""
    if column.dtype != pl.String:
        return column
    return apply_type(raw.cells[column.name], learn_type(raw, column.name, lenient=True)).values


def _rows_by_label(labels: pl.Series) -> Iterator[tuple[str, Indices]]:
    numbered = labels.cast(pl.String).fill_null(NO_GROUP).to_frame("label").with_row_index()
    members = numbered.group_by("label", maintain_order=True).agg("index")
    for label, rows in zip(members["label"], members["index"], strict=True):
        yield label, rows.to_numpy().astype(np.intp)


def _given_clock(raw: RawTable, name: str, table: pl.DataFrame) -> LogClock:
    if name not in table:
        raise BurnishError('"{name}" cannot both order and group the rows.', name=name)
    if not (table[name].dtype.is_numeric() or table[name].dtype.is_temporal()):
        raise BurnishError(
            "{cell}, not a time or a number. Choose another {option}.",
            cell=_example(raw, name),
            option=Option("order_by"),
        )
    return with_time_of_day(table[name], table)


def _clock_notes(clock: LogClock) -> Iterator[Message]:
    if clock.columns:
        yield Message(
            "Took the time from {names}. The rows keep the file's order.",
            names=Names(clock.columns),
        )
    times = clock.times.fill_nan(None) if clock.times.dtype.is_float() else clock.times
    if n_timeless := times.null_count():
        yield Message.plural(
            "Passed over {count:,} row with no time.",
            "Passed over {count:,} rows with no time.",
            count=n_timeless,
        )


def _passed_notes(calendar: list[str], others: list[str]) -> Iterator[Message]:
    if calendar:
        yield Message(
            "Left {names} alone, as part of the calendar. {option} overrides this.",
            names=Names(calendar),
            option=Option("columns"),
        )
    if others:
        yield Message(
            "Left {names} alone, as a row number or a switch. {option} overrides this.",
            names=Names(others),
            option=Option("columns"),
        )


def _is_measurement(column: pl.Series) -> bool:
    """Whether it is neither row numbers nor a switch, whose two values are no logger's codes."""
    filled = column.drop_nulls().cast(pl.Float64)
    if filled.is_empty() or (column.dtype.is_integer() and (filled.diff() == 1).all()):
        return False
    if filled.is_between(filled.min(), filled.max(), "none").any():
        return True
    return len(find_codes(filled.to_numpy(), filled.is_finite().to_numpy())) > 0


def _require_any(raw: RawTable, readings: list[str]) -> None:
    if not readings:
        raise BurnishError(
            "{table} has no column of numbers to repair, only {names}.",
            table=raw.source,
            names=Names(raw.cells.columns),
        )


def _require_numbers(raw: RawTable, columns: list[pl.Series]) -> None:
    for column in columns:
        if not column.dtype.is_numeric():
            raise BurnishError(
                "{cell}, not a number. Give {option} a column of readings.",
                cell=_example(raw, column.name),
                option=Option("columns"),
            )


def _require_one_sensor(raw: RawTable, others: pl.DataFrame, times: pl.Series) -> None:
    """Several sensors taken for one would each be mended towards the others."""
    labels = [column for column in others if column.dtype == pl.String]
    # Whole numbers that tell the rows of one date apart are more likely its hours.
    if times.dtype != pl.Date:
        labels += [column for column in others if column.dtype.is_integer()]
    timed = times.is_not_null()
    if not labels or times.n_unique() > (1 - SHARED_TIMES) * times.count():
        return
    for column in labels:
        if column.n_unique() > MOST_SENSORS * len(times):
            continue
        pairs = pl.DataFrame({"time": times, "label": column}).filter(timed)
        if pairs.n_unique() > (1 - SHARED_TIMES / 10) * pairs.height:
            raise BurnishError(
                '{table}: rows share their times and differ in "{name}", as several sensors would. '
                "Pass {group}, or another {order_by}.",
                table=raw.source,
                name=column.name,
                group=Option("group", column.name),
                order_by=Option("order_by"),
            )


def _example(raw: RawTable, name: str) -> Message:
    """The column, and a cell of it that is not a number."""
    text = raw.cells[name].cast(pl.String)
    if text.is_empty():
        return Message('{table}, column "{name}": it holds nothing', table=raw.source, name=name)
    row = apply_type(text, ColumnType("number")).unreadable.arg_max() or 0
    return Message(
        '{table}, column "{name}": {cell} holds "{text}"',
        table=raw.source,
        name=name,
        cell=raw.addresses(name, [row])[0],
        text=text[row] or "",
    )
