"""A table of predictions, put together from the parts in which its rows were predicted."""

import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import polars as pl

from burnish.jobs.predict.columns import side_by_side


@dataclass(frozen=True)
class Part:
    """The rows of one table, or of one batch of a large file."""

    given: pl.DataFrame  # as they were typed
    parsed: pl.DataFrame  # those of the given columns that read as numbers or dates throughout
    added: pl.DataFrame

    def cleared(self) -> "Part":
        """The same columns with no rows."""
        return Part(self.given.clear(), self.parsed.clear(), self.added.clear())


@dataclass(frozen=True)
class SpilledPart:
    """A part whose rows are on disk."""

    columns: Part
    load: Callable[[], Part]

    def cleared(self) -> Part:
        """The same columns with no rows."""
        return self.columns


class Spill:
    """A file with no name, beside the output, so that no ending of the process leaves it behind."""

    def __init__(self, out: Path) -> None:
        folder = next(folder for folder in out.expanduser().absolute().parents if folder.is_dir())
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115  (it outlives this call)
        self._lock = Lock()
        weakref.finalize(self, self._file.close)

    def put(self, part: Part) -> SpilledPart:
        """Move a part's rows to the file."""
        spans = [self._write(frame) for frame in (part.given, part.parsed, part.added)]
        return SpilledPart(part.cleared(), lambda: Part(*(self._read(*span) for span in spans)))

    def _write(self, frame: pl.DataFrame) -> tuple[int, int]:
        data = frame.write_ipc_stream(None, compression="lz4").getbuffer()
        with self._lock:
            return self._file.seek(0, 2), self._file.write(data)

    def _read(self, start: int, size: int) -> pl.DataFrame:
        with self._lock:
            self._file.seek(start)
            return pl.read_ipc_stream(self._file.read(size))


@dataclass(frozen=True)
class PredictedTable:
    """Iterating gives each part as a frame, and all of them have the same columns and types."""

    parts: Sequence[Part | SpilledPart]

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (side_by_side(part.given, part.added) for part in self.loaded())

    def count(self, added_column: str) -> int:
        """The rows that have anything in one of the added columns."""
        return sum(
            part.added[added_column].count() for part in self.loaded() if added_column in part.added
        )

    def loaded(self) -> Iterator[Part]:
        """Each part in turn, with its parsed columns among the given ones."""
        empty = [part.cleared() for part in self.parts]
        # Were a column parsed in only some parts, "1.234" as typed would stand beside 1234.
        unparsed = {
            name
            for part in empty
            for name, dtype in part.given.schema.items()
            if dtype == pl.String and name not in part.parsed
        }

        def rows(part: Part) -> pl.DataFrame:
            return part.given.with_columns(part.parsed.drop(unparsed, strict=False).get_columns())

        given = pl.concat(map(rows, empty), how="diagonal_relaxed")
        added = pl.concat([part.added for part in empty], how="diagonal")
        for stored in self.parts:
            part = stored if isinstance(stored, Part) else stored.load()
            yield Part(_conformed(rows(part), given), pl.DataFrame(), _conformed(part.added, added))


def _conformed(frame: pl.DataFrame, empty: pl.DataFrame) -> pl.DataFrame:
    """The frame with the columns of `empty`, and their types."""
    if frame.schema == empty.schema:
        return frame
    return pl.concat([empty, frame], how="diagonal_relaxed")
