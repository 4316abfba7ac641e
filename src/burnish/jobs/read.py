"""Read a table as someone saved it."""

import logging
from typing import Any, Unpack

from burnish.cleaning.types import read_typed
from burnish.files.load import load_table
from burnish.files.options import ReadOptions
from burnish.frames import Data, like

log = logging.getLogger("burnish")


def read(data: Data, **reading: Unpack[ReadOptions]) -> Any:
    """Find the table in a file and type each column. Nothing is corrected.

    `data` is a path, "-" for standard input, or a frame whose text is to be typed. The result is a
    polars frame, or pandas if pandas was given. What was set aside or taken off goes to the
    "burnish" logger. A file that is broken, or reads two ways, raises `BurnishError`.
    """
    raw = load_table(data, reading)
    typed = read_typed(raw, reading)
    for note in typed.notes:
        log.log(
            logging.WARNING if note in raw.warnings else logging.INFO, "%s: %s", raw.source, note
        )
    return like(typed.table, data)
