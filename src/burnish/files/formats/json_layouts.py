"""JSON Lines, and the ways in which pandas and web services lay a table out in JSON."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from burnish.errors import BurnishError
from burnish.files.formats.frame import from_lists, plain_columns
from burnish.files.formats.values import split_values
from burnish.files.grid import Grid, check_area
from burnish.files.names import final_names
from burnish.files.raw import RawTable, counted_rows

MOST_WRAPPERS = 3  # objects around the list of rows
_SEVERAL_LINES = re.compile(rb"\s*\{[^\n]*\}\s*,?\s*\n\s*\{")
_ROW_LABEL = re.compile(r"-?\d+|\d{4}-\d\d-\d\d.*")  # pandas' row numbers and times


def from_json(data: bytes, source: str, expected: Sequence[str]) -> RawTable | Grid:
    """The table in a JSON file; or a grid, if its rows are lists and so have no names.

    Nested objects become columns such as "user.name".
    """
    is_lines = bool(_SEVERAL_LINES.match(data))
    table = _read_records(data, is_lines)
    if table is None:
        document = _parse(data, is_lines, source)
        found = _from_document(document, source, expected)
        if isinstance(found, Grid):
            return found
        return replace(found, source=source, row_numbers=counted_rows(found.cells))
    return RawTable(plain_columns(_unnested(table)), source, row_numbers=counted_rows(table))


def _read_records(data: bytes, is_lines: bool) -> pl.DataFrame | None:
    """A list of objects with the same nesting in all, which polars reads. Otherwise None."""
    if not is_lines and not re.match(rb"\s*\[\s*\{", data):
        return None
    try:
        read = pl.read_ndjson if is_lines else pl.read_json
        return read(io.BytesIO(data), infer_schema_length=None)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None


def _unnested(table: pl.DataFrame) -> pl.DataFrame:
    while pl.Struct in table.dtypes:
        parts = []
        for column in table:
            if column.dtype == pl.Struct:
                parts += [p.alias(f"{column.name}.{p.name}") for p in column.struct.unnest()]
            else:
                parts.append(column)
        names = final_names([part.name for part in parts])
        table = pl.DataFrame([part.alias(name) for part, name in zip(parts, names, strict=True)])
    return table


def _parse(data: bytes, is_lines: bool, source: str) -> Any:
    """The document, or a list of each line's. Python's parser takes the NaN that it writes."""
    documents = []
    for before, text in enumerate(data.splitlines() if is_lines else [data]):
        try:
            text = text.rstrip(b", \t") if is_lines else text  # as scrapers end their lines
            documents += [json.loads(text)] if text.strip() else []
        except (ValueError, RecursionError) as error:
            raise BurnishError(
                "{source}, line {line:,}: expected one JSON object for each row, but this is not "
                "valid JSON. Mend the file, or export it again.",
                source=source,
                line=before + getattr(error, "lineno", 1),
            ) from error
    return documents if is_lines else documents[0]


def _from_document(document: Any, source: str, expected: Sequence[str]) -> RawTable | Grid:
    if isinstance(document, list):
        if _all_are(list, document):
            return Grid([split_values(column)[0] for column in _columns(document, source)], source)
        return _from_objects(document, source)
    if _all_are(list, rows := document.get("data")) and isinstance(document.get("columns"), list):
        return _from_split(document["columns"], document.get("index"), rows, source)
    values = list(document.values())
    if _all_are(dict, values) and not any(_wrapped_rows(document)):
        return _from_labelled(document, source)
    is_one_row = any(name in document for name in expected)
    if not is_one_row and (rows := max(_wrapped_rows(document), key=len, default=None)):
        return _from_objects(rows, source)
    if _all_are(list, values) and len(set(map(len, values))) == 1:
        return from_lists(list(document), values)
    return _from_objects([document], source)


def _all_are(kind: type, values: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _wrapped_rows(document: dict[str, Any], depth: int = 1) -> Iterator[list[Any]]:
    """The lists of objects inside an object, as in {"count": 2, "data": [{...}, {...}]}."""
    for key, value in document.items():
        if _all_are(dict, value):
            yield value
        elif isinstance(value, dict) and depth < MOST_WRAPPERS and key != "schema":
            yield from _wrapped_rows(value, depth + 1)


def _from_objects(rows: list[Any], source: str) -> RawTable:
    if not _all_are(dict, rows):
        raise BurnishError(
            "{source}: expected one JSON object for each row. Mend the file, or export it again.",
            source=source,
        )
    flat = [dict(_flattened(row)) for row in rows]
    names = list(dict.fromkeys(name for row in flat for name in row))
    check_area(source, range(len(flat)), range(len(names)), sum(map(len, flat)))
    return from_lists(names, ([row.get(name) for row in flat] for name in names))


def _flattened(row: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _columns(rows: list[list[Any]], source: str, width: int = 0) -> list[list[Any]]:
    width = max(width, *map(len, rows))
    check_area(source, range(len(rows)), range(width), sum(map(len, rows)))
    return [[row[at] if at < len(row) else None for row in rows] for at in range(width)]


def _from_split(names: list[Any], index: Any, rows: list[list[Any]], source: str) -> RawTable:
    """pandas' "split" layout: the names once, and the rows as lists."""
    columns = _columns(rows, source, len(names))
    names = [*map(str, names), *[""] * (len(columns) - len(names))]
    if isinstance(index, list) and len(index) == len(rows) and not _are_row_numbers(index):
        return from_lists(["", *names], [index, *columns])
    return from_lists(names, columns)


def _from_labelled(document: dict[str, dict[str, Any]], source: str) -> RawTable:
    """pandas' "columns" and "index" layouts: cells keyed by name and row, either way round."""
    inner = list(dict.fromkeys(key for cells in document.values() for key in cells))
    check_area(source, range(len(document)), range(len(inner)), sum(map(len, document.values())))
    rows = document
    if _are_columns(document, inner):
        rows = {key: {name: cells.get(key) for name, cells in document.items()} for key in inner}
    if _are_row_numbers(list(rows)):
        return _from_objects(list(rows.values()), source)
    return _from_objects([{"": label, **cells} for label, cells in rows.items()], source)


def _are_columns(document: dict[str, dict[str, Any]], inner: list[str]) -> bool:
    """Whether the outer keys name columns. If the keys do not tell, a column is of one type."""
    if all(map(_ROW_LABEL.fullmatch, inner)):
        return True
    if all(map(_ROW_LABEL.fullmatch, document)):
        return False
    types = (
        {type(v) is str for v in cells.values() if v is not None} for cells in document.values()
    )
    return all(len(found) <= 1 for found in types)


def _are_row_numbers(labels: list[Any]) -> bool:
    """Whether an index only counts rows. pandas writes times as numbers too, but larger ones."""
    return all(re.fullmatch(r"\d{1,8}", str(label)) for label in labels)
