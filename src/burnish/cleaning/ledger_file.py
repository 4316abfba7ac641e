"""Write ledgers without ever losing one that the user has edited.

A ledger is sealed when written: the fraction of a second in its time of change is set to a checksum
of its bytes. Editing, or copying without times, breaks the seal, and such a file is never replaced.
"""

import os
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import polars as pl

from burnish.errors import BurnishError
from burnish.files.write import write_table

SHEET = "Changes"
MICROSECONDS = 10**6


def write_ledger(changes: pl.DataFrame, path: Path, inputs: Sequence[object]) -> Path:
    """Write to `path`, or to its next numbered name if it was edited or is one of the inputs."""
    read = [f for f in inputs if isinstance(f, str | os.PathLike) and Path(f).exists()]
    names = (path if n == 1 else path.with_suffix(f".{n}{path.suffix}") for n in count(1))
    free = next(
        name
        for name in names
        if not name.is_file() or (_is_sealed(name) and not any(map(name.samefile, read)))
    )
    write_table(changes, free)
    seal(free)
    return free


def protect_edited_workbook(path: Path) -> None:
    """Refuse to replace a workbook whose sheet of changes the user may have edited."""
    with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as book:
        if f'name="{SHEET}"'.encode() in book.read("xl/workbook.xml") and not _is_sealed(path):
            raise BurnishError(
                f"{path} holds a ledger, and has been changed since burnish wrote it. Choose "
                "another --out, and pass this file to --review to keep your decisions."
            )


def seal(path: Path) -> None:
    """Mark a file as being just as burnish wrote it."""
    with suppress(OSError):
        times = path.stat()
        second = times.st_mtime_ns // 10**9 - 1
        os.utime(path, ns=(times.st_atime_ns, (second * MICROSECONDS + _checksum(path)) * 1000))


def _is_sealed(path: Path) -> bool:
    with suppress(OSError):
        return path.stat().st_mtime_ns // 1000 % MICROSECONDS == _checksum(path)
    return False


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes()) % MICROSECONDS
