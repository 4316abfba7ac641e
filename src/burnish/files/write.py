"""Write a table as CSV, xlsx, Parquet or JSON Lines, whole or not at all."""

from collections.abc import Iterable, Mapping
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import polars as pl

from burnish.cells.text import as_text
from burnish.errors import BurnishError
from burnish.files.formats.frame import SIGNATURE, plain_columns
from burnish.frames import FilePath
from burnish.messages import Joined
from burnish.outputs import Earlier, Output

SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
SUFFIXES = (*SEPARATORS, ".xlsx", ".parquet", ".jsonl")

# A spreadsheet would run text that starts so. A lone sign or a negative number is harmless.
_FORMULA = r"^'*[-=+@\t\r]"
_HARMLESS = r"^(?:-+|\+|-[0-9.,]+%?)$"


def check_format(path: FilePath) -> str:
    """The path's suffix, or a refusal if burnish does not write that format."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise BurnishError(
            "Cannot write {path}: its suffix picks the format, and must be one of {suffixes}.",
            path=path,
            suffixes=Joined(SUFFIXES),
        )
    return suffix


def table_output(
    table: pl.DataFrame,
    path: FilePath,
    *,
    units: Mapping[str, str] | None = None,
    marks: pl.DataFrame | None = None,
    sheets: Mapping[str, pl.DataFrame] | None = None,
    earlier: Earlier = Earlier.KEEP_IF_EDITED,
) -> Output:
    """`table` as a file to be saved, in the format that the suffix names.

    Only a workbook shows the rest: `units` in the number formats, `marks` (a frame of row, column
    and note) as highlighted cells with comments, and `sheets` after the table's own.
    """
    return batches_output([table], path, units=units, marks=marks, sheets=sheets, earlier=earlier)


def batches_output(
    batches: Iterable[pl.DataFrame],
    path: FilePath,
    *,
    units: Mapping[str, str] | None = None,
    marks: pl.DataFrame | None = None,
    sheets: Mapping[str, pl.DataFrame] | None = None,
    earlier: Earlier = Earlier.KEEP_IF_EDITED,
) -> Output:
    """As `table_output`, for a table that comes as one or more frames of one schema.

    Only one of them is held at a time, unless the file is a workbook.
    """
    suffix = check_format(path)

    def write(draft: Path) -> None:
        try:
            with draft.open("wb") as file:
                if suffix == ".xlsx":
                    from burnish.files.write_xlsx import write_workbook

                    table = pl.concat(list(batches))
                    write_workbook(file, str(path), table, units or {}, marks, sheets or {})
                elif suffix == ".parquet":
                    _write_parquet(batches, file)
                elif suffix == ".jsonl":
                    for batch in batches:
                        batch.write_ndjson(file)
                else:
                    _write_delimited(batches, file, SEPARATORS[suffix])
        except pl.exceptions.PolarsError as error:
            raise BurnishError("Cannot write {path}: {cause}.", path=path, cause=error) from error

    return Output(Path(path), write, earlier)


def _write_parquet(batches: Iterable[pl.DataFrame], file: IO[bytes]) -> None:
    """polars cannot add to a Parquet file, so several batches go by way of a file each."""
    batches = iter(batches)
    first, second = next(batches), next(batches, None)
    metadata = {SIGNATURE: "typed"}
    if second is None:
        first.write_parquet(file, metadata=metadata)
        return
    with TemporaryDirectory() as folder:
        parts: list[Path] = []
        for batch in chain([first, second], batches):
            parts.append(Path(folder, f"{len(parts)}.parquet"))
            batch.write_parquet(parts[-1], compression="lz4")
        pl.scan_parquet(parts, glob=False).sink_parquet(file, metadata=metadata)


def write_piped(batches: Iterable[pl.DataFrame], pipe: IO[bytes]) -> None:
    """CSV for another program to read: UTF-8 with no byte order mark, which it would keep."""
    for number, batch in enumerate(batches):
        encoded = BytesIO()  # polars would hide that the reader has gone, as `head` does
        _write_rows(batch, encoded, ",", has_header=number == 0)
        pipe.write(encoded.getbuffer())
    pipe.flush()


def _write_delimited(batches: Iterable[pl.DataFrame], file: IO[bytes], separator: str) -> None:
    for number, batch in enumerate(batches):
        # Without a byte order mark, Excel garbles Chinese.
        _write_rows(batch, file, separator, has_header=number == 0, has_bom=number == 0)


def _write_rows(
    rows: pl.DataFrame, file: IO[bytes], separator: str, has_header: bool, has_bom: bool = False
) -> None:
    _guarded(plain_columns(rows)).write_csv(
        file,
        include_bom=has_bom,
        include_header=has_header,
        separator=separator,
        null_value='""' if rows.width == 1 else "",  # a blank line is no row
        time_format="%H:%M:%S%.f",
    )


def _guarded(table: pl.DataFrame) -> pl.DataFrame:
    names = _guard(pl.Series(table.columns, dtype=pl.String))
    columns = zip(table, names, strict=True)
    return pl.DataFrame([_as_csv(column).alias(name) for column, name in columns])


def _as_csv(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Datetime):  # with a space, so that a spreadsheet reads a date
        return as_text(column)
    return _guard(column) if column.dtype == pl.String else column


def _guard(text: pl.Series) -> pl.Series:
    risky = text.str.contains(_FORMULA)
    if not risky.any():
        return text
    return ("'" + text).zip_with((risky & ~text.str.contains(_HARMLESS)).fill_null(False), text)
