"""The files in a folder that are tables."""

import re
from pathlib import Path
from typing import NamedTuple

from burnish.errors import BurnishError
from burnish.files.formats.content import display_name
from burnish.files.ordering import in_natural_order
from burnish.messages import Message, Names
from burnish.outputs.receipts import written_in

_TABLE = re.compile(
    r".*\.(?:csv|tsv|tab|txt|dat|xls[xmb]?|ods|parquet|jsonl?|ndjson)(?:\.gz)?", re.IGNORECASE
)
# Hidden files, Excel's lock files, what describes a folder, and burnish's own ledgers and backups.
_NEVER = re.compile(
    r"^(?:\.|~\$|readme\b|licen[cs]e\b|说明\.txt$)|(?:^|\.)changes(?:\.\d+)?\.csv$|\.earlier-\d+\.",
    re.IGNORECASE,
)


class Listing(NamedTuple):
    """A folder's tables, in the order that a person would list them."""

    files: list[Path]
    notes: tuple[Message, ...]


def list_tables(folder: Path) -> Listing:
    """The tables directly in a folder. Earlier results beside their inputs are not among them."""
    place = display_name(folder)
    try:
        names = [entry.name for entry in folder.iterdir() if entry.is_file()]
    except OSError as error:
        raise BurnishError(
            "Cannot read {path}: {cause}.", path=place, cause=error.strerror
        ) from error
    tables = [name for name in names if _TABLE.fullmatch(name) and not _NEVER.search(name)]
    if not tables:
        raise BurnishError(
            "{folder} is a folder with no tables in it: no CSV, workbook, Parquet or JSON.",
            folder=place,
        )
    results = written_in(folder).intersection(tables)
    if len(results) == len(tables):
        results = set()
    note = Message.plural(
        "Left out {names}, which burnish wrote.",
        "Left out the files {names}, which burnish wrote.",
        count=len(results),
        names=Names(map(display_name, sorted(results))),
    )
    inputs = in_natural_order(set(tables) - results)
    return Listing([folder / name for name in inputs], (note,) if results else ())
