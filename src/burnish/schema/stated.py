"""The kinds that the user named for some columns, with the `types` option."""

from burnish.errors import BurnishError, find_column
from burnish.files.raw import RawTable
from burnish.messages import Names

KINDS = ("text", "number", "date", "datetime", "time", "duration", "boolean")


def stated_kinds(raw: RawTable) -> dict[str, str]:
    """Each named column's kind, under the table's own spelling of its name."""
    stated = {}
    for name, kind in raw.options.types.items():
        kind = str(kind).strip().lower()
        if kind not in KINDS:
            raise BurnishError(
                'There is no type "{kind}" for column "{column}". Choose from {kinds}.',
                kind=kind,
                column=name,
                kinds=Names(KINDS),
            )
        stated[find_column(name, raw.cells.columns, raw.source)] = kind
    return stated
