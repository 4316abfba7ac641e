"""Steps on single columns of one table: renaming them, and filling them down."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from burnish.cells.text import stripped
from burnish.errors import BurnishError
from burnish.files.raw import RawTable
from burnish.messages import Message, Option


def renamed(raw: RawTable, names: Mapping[str, str]) -> RawTable:
    """The table with some columns renamed. Two columns may not end with one name."""
    if not names:
        return raw
    old_names: dict[str, str] = {}
    for old in raw.cells.columns:
        new = names.get(old, old)
        if old_names.setdefault(new, old) != old:
            raise BurnishError(
                '{source}: "{first}" and "{second}" would both be called "{name}". '
                "Change {rename}.",
                source=raw.source,
                first=old_names[new],
                second=old,
                name=new,
                rename=Option("rename"),
            )
    return raw.renamed(names)


def filled_down(raw: RawTable, columns: Sequence[str]) -> RawTable:
    """The table with each blank in these columns taking the nearest value above it."""
    for name in columns:
        cells = raw.cells[name]
        if cells.dtype == pl.String:
            cells = cells.set(stripped(cells).is_null(), None)
        filled = cells.forward_fill()
        if count := cells.null_count() - filled.null_count():
            note = Message.plural(
                'Filled {count:,} blank in "{column}" from the cell above.',
                'Filled {count:,} blanks in "{column}" from the cells above.',
                count=count,
                column=name,
            )
            numbers = dict(raw.numbers)
            if name in numbers:
                above = pl.int_range(len(cells), eager=True).set(cells.is_null(), None)
                numbers[name] = numbers[name].gather(above.forward_fill())
            table = raw.cells.with_columns(filled)
            raw = replace(raw, cells=table, numbers=numbers, notes=(*raw.notes, note))
    return raw
