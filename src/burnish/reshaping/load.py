"""From what a user gave, whether one table or many, to the one table that is cleaned."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import polars as pl
from msgspec import structs

from burnish.errors import find_column
from burnish.files.batch import load_each
from burnish.files.load import load_sheets
from burnish.files.names import name_key
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.messages import Message, Names
from burnish.parallel.threads import thread_map
from burnish.reshaping.columns import renamed
from burnish.reshaping.options import ShapeOptions
from burnish.reshaping.stack import Labelled, stack
from burnish.reshaping.steps import Reshaping, reshaped, with_aliases, with_optional
from burnish.reshaping.unpivot import cross_tab_hint

LIKE_SHEET = 0.5  # the share of its columns that a sheet has in common with the main table


@dataclass(frozen=True)
class LoadedTable:
    """The table that was made of a source, and how."""

    raw: RawTable
    reshaping: Reshaping
    source: Source

    def labelled(self, table: pl.DataFrame, rows: pl.Series | None = None) -> pl.DataFrame:
        """A table of its rows, or of those at `rows`, after the file and sheet of each."""
        rows = pl.int_range(table.height, eager=True) if rows is None else rows
        labels = []
        for name, cells in self.raw.origins(rows).items():
            while name in table.columns:
                name = f"source_{name}"
            labels.append(cells.alias(name))
        return pl.DataFrame([*labels, *table]) if labels else table

    def rows_in_kind(self, table: pl.DataFrame, rows: pl.Series | None = None) -> Any:
        """`table` as pandas if pandas was given, with the index that its rows had."""
        if self.reshaping.unpivot:
            return self.source.in_kind(table)
        return self.source.rows_in_kind(table, rows)


def load_table(
    source: Source,
    shape: ShapeOptions | None = None,
    learned: Reshaping | None = None,
    expected: Sequence[str] = (),
) -> LoadedTable:
    """Load each of a source's tables, rename, fill down and unpivot it, and stack them.

    `learned` is a recipe's reshaping, which `shape` adds to. `expected` is its columns' names.
    """
    shape, reshaping = shape or ShapeOptions(), learned or Reshaping()
    reshaping = structs.replace(
        reshaping,
        all_sheets=reshaping.all_sheets or shape.all_sheets,
        unpivot=reshaping.unpivot or shape.unpivot,
    )
    parts, set_aside = _load_parts(source, reshaping, () if reshaping.unpivot else expected)
    parts, reshaping = _named(parts, reshaping, shape)
    parts = [part._replace(table=reshaped(part.table, reshaping)) for part in parts]
    raw = parts[0].table
    if len(parts) > 1:
        stacked = stack(parts, source.name)
        raw = stacked.table
        reshaping = structs.replace(
            reshaping,
            aliases=stacked.aliases | reshaping.aliases,
            optional=tuple(dict.fromkeys((*reshaping.optional, *stacked.optional))),
        )
    hints = () if reshaping.unpivot or expected else cross_tab_hint(raw)
    if set_aside or hints:
        notes, warnings = (*raw.notes, *set_aside, *hints), (*raw.warnings, *set_aside)
        raw = replace(raw, notes=notes, warnings=warnings)
    return LoadedTable(with_optional(raw, reshaping), reshaping, source)


def _load_parts(
    source: Source, reshaping: Reshaping, expected: Sequence[str]
) -> tuple[list[Labelled], list[Message]]:
    """Every table with its labels, and notes of the files and sheets that were left out."""

    def load(file: Source) -> dict[str, RawTable]:
        if not file.is_file:
            return {"": file.load(expected)}
        sheets = load_sheets(*file.content(), file.options, expected)
        return {name: replace(raw, options=file.options) for name, raw in sheets.items()}

    files = source.parts
    if reshaping.all_sheets:
        loaded = thread_map(load, files)
    else:
        loaded = [{"": raw} for raw in load_each(files, expected)]
    parts = []
    for label, sheets in zip(_file_labels(files), loaded, strict=True):
        for sheet, raw in sheets.items():
            labels: dict[str, str | None] = {"file": label} if len(files) > 1 else {}
            if reshaping.all_sheets:
                labels["sheet"] = sheet if raw.is_workbook else None
            parts.append(Labelled(raw, labels))
    if not reshaping.all_sheets:
        return parts, list(source.notes)
    parts, notes = _like_sheets(parts)
    return parts, [*source.notes, *notes]


def _file_labels(files: Sequence[Source]) -> list[str]:
    """Each file's bare name if that tells them apart, or else its path, or else its number."""
    paths = [file.name for file in files]
    for labels in ([PurePath(path).name for path in paths], paths):
        if len(set(labels)) == len(labels):
            return labels
    return [f"{path} {number}" for number, path in enumerate(paths, 1)]


def _like_sheets(parts: Sequence[Labelled]) -> tuple[list[Labelled], list[Message]]:
    """The sheets that hold the workbook's main table, without its summaries and lookup lists."""
    headers = [frozenset(map(name_key, part.table.cells.columns)) for part in parts]
    rows: Counter[frozenset[str]] = Counter()
    for header, part in zip(headers, parts, strict=True):
        rows[header] += part.table.cells.height
    main = max(rows, key=lambda header: rows[header] * len(header))
    kept, others = [], []
    for header, part in zip(headers, parts, strict=True):
        is_like = len(header & main) > LIKE_SHEET * min(len(header), len(main))
        if is_like or not part.table.is_workbook:
            kept.append(part)
        else:
            others.append(part.place)
    note = Message.plural(
        "Left out the sheet {names}, which has other columns than the rest.",
        "Left out the sheets {names}, which have other columns than the rest.",
        count=len(others),
        names=Names(others),
    )
    return kept, [note] if others else []


def _named(
    parts: Sequence[Labelled], reshaping: Reshaping, shape: ShapeOptions
) -> tuple[list[Labelled], Reshaping]:
    """The tables under their columns' final names, and the reshaping with the names it was told."""
    tables = [with_aliases(part.table, reshaping) for part in parts]
    place = tables[0].source if len(tables) == 1 else ""
    told = {
        find_column(old, _all_columns(tables), place): str(new) for old, new in shape.rename.items()
    }
    by_key = {name_key(old): new for old, new in told.items()}
    for index, table in enumerate(tables if told else ()):
        exact = {old: new for old, new in told.items() if old in table.cells}
        alike = {
            name: by_key[name_key(name)]
            for name in table.cells.columns
            if name_key(name) in by_key and by_key[name_key(name)] not in exact.values()
        }
        tables[index] = renamed(table, alike | exact)
    filled = [
        find_column(told.get(name, name), _all_columns(tables), place) for name in shape.fill_down
    ]
    reshaping = structs.replace(
        reshaping,
        aliases=reshaping.aliases | told,
        fill_down=tuple(dict.fromkeys((*reshaping.fill_down, *filled))),
    )
    return [Labelled(t, part.labels) for t, part in zip(tables, parts, strict=True)], reshaping


def _all_columns(tables: Sequence[RawTable]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table.cells.columns))
