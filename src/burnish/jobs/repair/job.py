"""Find and mend the faults in sensor logs."""

from typing import Any

import polars as pl

from burnish.control import Control, Stage
from burnish.errors import BurnishError
from burnish.files.options import ReadOptions
from burnish.files.source import Source
from burnish.frames import Data
from burnish.jobs.repair.result import Repaired, RepairedTable
from burnish.ledger.choices import Choices
from burnish.messages import Message
from burnish.options import keywords
from burnish.parallel.forks import refuse_if_forked
from burnish.reshaping.load import load_table
from burnish.reshaping.options import ShapeOptions
from burnish.reshaping.steps import Reshaping
from burnish.schema.types import ColumnType, apply_type
from burnish.signals.log.changes import RULES, proposed_changes
from burnish.signals.log.log import SensorLog, read_log
from burnish.signals.log.repair import repair_log
from burnish.signals.mend import mend
from burnish.signals.options import LogOptions, RepairOptions
from burnish.signals.screen import UnfitSeries, screen
from burnish.signals.series import SensorSeries, as_column, as_ticks, time_index


@keywords()
def repair(
    values: Any, times: Any = None, *, accept: bool = False, repairing: RepairOptions
) -> Repaired:
    """Find the faults in one series, and mend those that cannot be real.

    Good readings come back exactly as they were, and so do the events that are only flagged.

    Parameters
    ----------
    values : list, array or series
        The readings, with NaN or None where there is none.
    times : list, array or series, optional
        Numbers or dates, in any order. By default a pandas series' index of dates, or else the
        readings are taken to be evenly spaced.
    accept : bool
        Mend the doubtful faults too.

    Returns
    -------
    Repaired

    Examples
    --------
    >>> import burnish
    >>> readings = [20 + hour % 7 / 10 for hour in range(200)]
    >>> readings[80] = -9999
    >>> result = burnish.repair(readings)
    >>> result.faults.select("start", "kind", "action").rows()
    [(80, 'code', 'mended')]
    """
    refuse_if_forked()
    if accept not in (True, False, None):
        raise BurnishError("Here accept is True or False. repair_table takes groups and rules.")
    numbers = _numbers(as_column(values))
    clock = time_index(values) if times is None else as_column(times).alias("time")
    if clock is not None:
        _require_clock(clock, len(numbers))
    ticks = None if clock is None else as_ticks(clock)
    try:
        screened = screen(SensorSeries(numbers.to_numpy().copy(), clock, ticks), repairing)
        mended = mend(screened, [], repairing)
    except UnfitSeries as error:
        raise BurnishError("This series cannot be repaired. {why}", why=error.message) from None
    return Repaired(mended.accepting_all() if accept else mended, Source(values))


@keywords(positional=("columns",))
def repair_table(
    data: Data,
    *,
    log_options: LogOptions,
    repairing: RepairOptions,
    shape: ShapeOptions,
    reading: ReadOptions,
    control: Control | None = None,
) -> RepairedTable:
    """Repair a sensor log, taking each column's neighbours as evidence.

    Parameters
    ----------
    data : path, bytes, frame, records, or a list of any of these
        The log. Several files, or a folder, are stacked. A pandas index of times is its clock.
    control : Control, optional
        Hears the progress, and can cancel the job.

    Returns
    -------
    RepairedTable

    Examples
    --------
    >>> import burnish
    >>> rows = [{"time": hour, "level": 20 + hour % 7 / 10} for hour in range(200)]
    >>> rows[80]["level"] = -9999
    >>> burnish.repair_table(rows).changes.select("cell", "rule", "applied").rows()
    [('B82', 'code', True)]
    """
    control = control or Control()
    source = Source(data, reading)
    control.report(Stage.READING, Message("Reading the log"))
    log, reshaping = _loaded_log(source, shape, log_options)
    choices = Choices.of(log_options, log.raw, RULES)
    repairs, notes = repair_log(log, repairing, control)
    result = RepairedTable(
        source=source,
        reshaping=reshaping,
        options=log_options,
        log=log,
        repairs=repairs,
        cells=proposed_changes(repairs),
        messages=[*log.notes, *notes],
    )
    return result.with_choices(choices) if choices.any_made else result


def _loaded_log(
    source: Source, shape: ShapeOptions, options: LogOptions
) -> tuple[SensorLog, Reshaping]:
    """The log, and how it was put together. The cells as text do not outlive this call."""
    loaded = load_table(source, shape)
    indexes = [time_index(part.given) for part in source.parts]
    clocks = [index for index in indexes if index is not None]
    is_indexed = len(clocks) == len(indexes) and not shape.unpivot
    index = pl.concat(clocks, how="vertical_relaxed") if is_indexed else None
    return read_log(loaded.raw, options, index), loaded.reshaping


def _numbers(column: pl.Series) -> pl.Series:
    """The readings as floats of the width that they had. Text is read as a table's would be."""
    if column.dtype.is_float():
        return column
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
        return column.cast(pl.Float64)
    text = pl.Series([None if cell is None else str(cell) for cell in column], dtype=pl.String)
    typed = apply_type(text, ColumnType("number"))
    if (place := typed.unreadable.arg_true().first()) is not None:
        raise BurnishError(
            'Reading {place} is "{text}", which is not a number.',
            place=place,
            text=text.filter(typed.unreadable)[0],
        )
    return typed.values.cast(pl.Float64)


def _require_clock(clock: pl.Series, n_readings: int) -> None:
    if len(clock) != n_readings:
        raise BurnishError(
            "The readings and the times differ in number: {readings:,} and {times:,}.",
            readings=n_readings,
            times=len(clock),
        )
    if not (clock.dtype.is_numeric() or clock.dtype.is_temporal()):
        raise BurnishError("Give the times as numbers or dates. repair_table reads them from text.")
