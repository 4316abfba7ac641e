"""What a user gave as a table: a path, bytes, an open file, a frame, records, or a list of them."""

import os
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from burnish.errors import BurnishError
from burnish.files.folder import Listing, list_tables
from burnish.files.formats.content import display_name, read_bytes, unpacked
from burnish.files.formats.frame import as_pandas, from_frame, from_records
from burnish.files.load import load_content
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.swapped_dates import with_dates_unswapped
from burnish.frames import Record, is_pandas
from burnish.messages import Message
from burnish.outputs import Inputs, inputs_of
from burnish.parallel.forks import refuse_if_forked


@dataclass(frozen=True, eq=False)
class Source:
    """The user's data, with what they said about reading it.

    It loads the raw cells, knows which files must not be overwritten, and gives results back in
    the kind of frame that it was given.
    """

    given: Any = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)
    inputs: Inputs = field(init=False, repr=False)

    def __post_init__(self) -> None:
        refuse_if_forked()
        # Found now, since the working folder may have changed by the time that anything is saved.
        if self.is_many:
            inputs = tuple(each for part in self.parts for each in part.inputs)
        else:
            inputs = inputs_of(self.given) if self.is_file else ()
        object.__setattr__(self, "inputs", inputs)

    @property
    def name(self) -> str:
        """How messages call it."""
        if isinstance(self.given, str | os.PathLike):
            return display_name(self.given)
        if self.is_many:
            first, *others = self.parts
            return f"{first.name} … {PurePath(others[-1].name).name}" if others else first.name
        if not self.is_file:
            return str(Message("the table"))
        path = getattr(self.given, "name", None)
        return display_name(path) if isinstance(path, str | Path) else str(Message("the file"))

    @property
    def is_file(self) -> bool:
        """Whether it is a file's content, and not a frame or records."""
        return isinstance(self.given, str | os.PathLike | bytes) or self._is_open_file

    @property
    def is_many(self) -> bool:
        """Whether it is a list of tables, or a folder of them."""
        is_list = isinstance(self.given, list | tuple) and not self._is_records
        return is_list or self._folder is not None

    @cached_property
    def parts(self) -> list["Source"]:
        """A source for each of its tables."""
        if not self.is_many:
            return [self]
        if not self._members:
            raise BurnishError("The list is empty. Pass a file, a frame or some rows.")
        return [part for member in self._members for part in member.parts]

    @property
    def notes(self) -> tuple[Message, ...]:
        """Which files of its folders were left out."""
        if self._folder:
            return self._folder.notes
        return tuple(note for each in self._members for note in each.notes) if self.is_many else ()

    def load(self, expected: Sequence[str] = ()) -> RawTable:
        """Find the one table that it holds.

        `expected` is the column names that a recipe knows. They settle the sheet, the separator
        and the header, and a row is then set aside only if it plainly is no data.
        """
        if self.is_many and len(self.parts) == 1:
            return self.parts[0].load(expected)
        if self.is_many:
            raise BurnishError(
                "{source} holds {count:,} tables, and this takes one. Stack them with clean first.",
                source=self.name,
                count=len(self.parts),
            )
        if self.is_file:
            raw = load_content(*self.content(), self.options, expected)
        elif self._is_records:
            raw = from_records(self._records())
        elif isinstance(self.given, pl.DataFrame) or (self._is_pandas and self.given.ndim == 2):
            raw = with_dates_unswapped(from_frame(self.given), self.options.types)
        else:
            raise BurnishError(
                "Expected a path, a file's bytes, a polars or pandas DataFrame, or rows as dicts, "
                "but got {kind}.",
                kind=type(self.given).__name__,
            )
        return replace(raw, options=self.options)

    def content(self) -> tuple[bytes, str]:
        """A file's bytes, and the name by which messages call it."""
        if isinstance(self.given, str | os.PathLike):
            return read_bytes(self.given)
        content = self.given.read() if self._is_open_file else self.given
        data = content.encode() if isinstance(content, str) else content
        return unpacked(data, self.name), self.name

    def in_kind(self, table: pl.DataFrame) -> Any:
        """A table with rows of its own, such as a ledger: pandas if pandas was given."""
        return as_pandas(table) if self._is_pandas else table

    def rows_in_kind(self, table: pl.DataFrame, rows: pl.Series | None = None) -> Any:
        """A table with a row for each row given, or for those at `rows`, under a pandas index."""
        result = self.in_kind(table)
        if self._is_pandas:
            first, *others = (part.given.index for part in self.parts)
            index = first.append(others) if others else first
            result.index = index if rows is None else index[rows.to_numpy()]
        return result

    def _records(self) -> Sequence[Record]:
        if not isinstance(self.given, Mapping):
            return list(self.given)
        values = self.given.values()
        if values and all(isinstance(v, Sized) and not isinstance(v, str | bytes) for v in values):
            raise BurnishError(
                "A dict is one row, but every value in this one is a list. For a dict of columns, "
                "pass polars.DataFrame(columns)."
            )
        return [self.given]

    @property
    def _is_pandas(self) -> bool:
        return all(is_pandas(part.given) for part in self.parts)

    @cached_property
    def _members(self) -> list["Source"]:
        given = self._folder.files if self._folder else self.given
        return [Source(each, self.options) for each in given]

    @cached_property
    def _folder(self) -> Listing | None:
        if not isinstance(self.given, str | os.PathLike) or os.fspath(self.given) in ("", "-"):
            return None
        path = os.path.expanduser(self.given)  # noqa: PTH111  (pathlib's raises on ~nobody)
        return list_tables(Path(path)) if os.path.isdir(path) else None  # noqa: PTH112

    @property
    def _is_open_file(self) -> bool:
        return hasattr(type(self.given), "read")

    @property
    def _is_records(self) -> bool:
        if isinstance(self.given, list | tuple):
            return bool(self.given) and isinstance(self.given[0], Mapping)
        return isinstance(self.given, Mapping)
