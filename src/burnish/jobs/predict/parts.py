"""Predict each table, whole or in batches, on this machine or on a cluster.

Files are read by the caller, so that a cluster's workers need not share a disk with it.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from burnish.errors import BurnishError
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.jobs.predict.batches import ReadWhole, large_file_batches
from burnish.jobs.predict.columns import DRIFT, FILE, given_columns
from burnish.jobs.predict.request import Request
from burnish.jobs.predict.table import Part, Spill, SpilledPart
from burnish.messages import Message, Words, speaking_in
from burnish.model.drift.wording import DriftSummary, combined, describe, row_marks
from burnish.model.explain.explainer import Fit
from burnish.parallel.workers import Workers
from burnish.reshaping.steps import replay
from burnish.schema.column_type import ColumnType

MOST_BATCH_NOTES = 12  # a fault that runs through a large file would be told for every batch


@dataclass(frozen=True)
class PredictedBatch:
    """Rows with their predictions, and what there is to say of them."""

    source: str
    part: Part | SpilledPart
    rows: int
    rows_at_risk: int
    types: dict[str, ColumnType]  # by which the model's columns were read
    units: dict[str, str]
    drift: list[DriftSummary]
    notes: list[Words]
    reasons_fit: Fit


@dataclass(frozen=True)
class PredictedSource:
    """The batches of one table, and what there is to say of them all."""

    batches: list[PredictedBatch]
    drift: list[Words]
    notes: list[Words]


def predict_sources(
    request: Request, sources: Sequence[Source], workers: Workers, out: Path | None
) -> list[PredictedSource]:
    """Predict every source. With `out`, a large file's rows wait on disk beside it."""
    streamed = [_streamed(request, source, workers, out) if out else None for source in sources]
    whole = (source for source, batches in zip(sources, streamed, strict=True) if not batches)
    predicted = _predict_all(map(request.pipeline.load_rows, whole), workers)
    return [_summed_up(batches or [next(predicted)], request) for batches in streamed]


def predict_tables(
    request: Request, tables: Iterable[RawTable], workers: Workers
) -> list[PredictedSource]:
    """Predict tables that have already been read."""
    return [_summed_up([batch], request) for batch in _predict_all(tables, workers)]


def _streamed(
    request: Request, source: Source, workers: Workers, out: Path
) -> list[PredictedBatch] | None:
    """A large file's batches, or None if it is to be read whole."""
    reshaping = request.pipeline.recipe.reshaping
    tables = large_file_batches(source, request.pipeline.columns)
    if tables is None or reshaping.fill_down or reshaping.unpivot:
        return None
    batches: list[PredictedBatch] = []
    spill = Spill(out)
    with suppress(ReadWhole, BurnishError):  # the whole file may settle what a batch cannot
        for batch in _predict_all((replay(raw, reshaping) for raw in tables), workers):
            if batches and batch.types != batches[0].types:
                return None  # one cell may settle a date order or a decimal mark for the whole file
            assert isinstance(batch.part, Part)
            batches.append(replace(batch, part=spill.put(batch.part)))
        return batches
    return None


def _predict_all(tables: Iterable[RawTable], workers: Workers) -> Iterator[PredictedBatch]:
    """Each table's predictions in order, with only one more in hand than the workers can take."""
    pending: deque[Future[PredictedBatch]] = deque()
    for raw in tables:
        pending.append(workers.submit(_predict_batch, raw))
        if len(pending) > workers.slots:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _predict_batch(request: Request, raw: RawTable) -> PredictedBatch:
    scored = request.pipeline.predict_raw(raw)
    with speaking_in(request.language):
        added, reasons_fit = request.added_columns(scored)
    if scored.drifts:
        added = added.with_columns(row_marks(scored.drifts).alias(DRIFT))
    if request.names_files:
        added = added.with_columns(pl.lit(raw.source).alias(FILE))
    parsed = given_columns(raw, scored.applied)
    values = pl.DataFrame([column.values.alias(name) for name, column in parsed.items()])
    return PredictedBatch(
        source=raw.source,
        part=Part(raw.cells, values, added),
        rows=added.height,
        rows_at_risk=added[DRIFT].count() if scored.drifts else 0,
        types={name: column.type for name, column in scored.applied.read.items()},
        units={name: column.type.unit for name, column in parsed.items() if column.type.unit},
        drift=[DriftSummary.of(drift, scored.table) for drift in scored.drifts],
        notes=scored.notes,
        reasons_fit=reasons_fit,
    )


def _summed_up(batches: list[PredictedBatch], request: Request) -> PredictedSource:
    def placed(notes: Iterable[Words]) -> list[Words]:
        if not request.names_files:
            return list(notes)
        return [Message("{file}: {note}", file=batches[0].source, note=note) for note in notes]

    drift = combined(summary for batch in batches for summary in batch.drift)
    notes = batches[0].notes if len(batches) == 1 else _notes_by_rows(batches)
    return PredictedSource(batches, placed(map(describe, drift)), placed(notes))


def _notes_by_rows(batches: list[PredictedBatch]) -> list[Words]:
    """A note that every batch makes is given once, and any other with its batch's rows."""
    common = [note for note in batches[0].notes if all(note in each.notes for each in batches)]
    notes, last = [], 1
    for batch in batches:
        first, last = last + 1, last + batch.rows
        notes += [
            Message("Rows {first:,} to {last:,}: {note}", first=first, last=last, note=note)
            for note in batch.notes
            if note not in common
        ]
    if (hidden := len(notes) - MOST_BATCH_NOTES) > 1:
        notes[MOST_BATCH_NOTES:] = [Message("Later rows have {count:,} more notes.", count=hidden)]
    return [*common, *notes]
