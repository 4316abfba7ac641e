"""The changes that a user can make to a project's settings, each as a function of them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, TypeAlias

from msgspec.structs import replace

from burnish.app.store.record import Correction, Decision, TableSettings

Edit: TypeAlias = Callable[[TableSettings], TableSettings]

# These give the table other columns, so what was said of a column or a cell no longer holds.
FINDING_THE_TABLE = frozenset({"sheet", "cell_range", "header_row", "encoding"})
NAMING_COLUMNS = frozenset({"types", "rename", "fill_down"})
# These move cells to other columns, or change what a cell is taken to hold.
MOVING_CELLS = FINDING_THE_TABLE | {"all_sheets", "unpivot", "rename", "fill_down"}


def has_work_on_the_table(settings: TableSettings) -> bool:
    """Whether the user has said anything that holds only for these columns and cells."""
    named_columns = NAMING_COLUMNS & settings.options.keys()
    return bool(settings.decisions or settings.corrections or named_columns)


def set_options(**options: Any) -> Edit:
    """Set keywords of `clean`. None, or an empty list, takes one back to its default."""

    def edit(settings: TableSettings) -> TableSettings:
        changed = {name for name in options if options[name] != settings.options.get(name)}
        dropped = NAMING_COLUMNS if changed & FINDING_THE_TABLE else frozenset()
        if changed & {"unpivot", "rename"}:
            dropped |= {"types"}
        kept = {name: value for name, value in settings.options.items() if name not in dropped}
        stated = {k: value for k, value in (kept | options).items() if value not in (None, [], {})}
        corrections = () if changed & MOVING_CELLS else settings.corrections
        return replace(settings, options=stated, corrections=corrections)

    return edit


def add_option(name: str, value: object) -> Edit:
    """Set one keyword. A mapping is added to what it holds, and its Nones are taken out."""

    def edit(settings: TableSettings) -> TableSettings:
        if not isinstance(value, dict):
            return set_options(**{name: value})(settings)
        merged = settings.options.get(name, {}) | value
        return set_options(**{name: {key: each for key, each in merged.items() if each}})(settings)

    return edit


def add_files(names: Sequence[str]) -> Edit:
    """Stack more files under the others."""
    return lambda settings: replace(settings, files=(*settings.files, *names))


def remove_file(name: str) -> Edit:
    """Take a file out of the table. It stays in the project's folder."""
    return lambda settings: replace(
        settings,
        files=tuple(file for file in settings.files if file != name),
        corrections=tuple(c for c in settings.corrections if c.file != PurePath(name).name),
    )


def decide(decisions: Mapping[str, Decision]) -> Edit:
    """Accept or reject groups, by their ids."""
    return lambda settings: replace(settings, decisions={**settings.decisions, **decisions})


def correct(correction: Correction) -> Edit:
    """Type over a cell, in place of any earlier correction of it."""

    def edit(settings: TableSettings) -> TableSettings:
        place = replace(correction, after=None)
        others = (each for each in settings.corrections if replace(each, after=None) != place)
        return replace(settings, corrections=(*others, correction))

    return edit


def withdraw_corrections(column: str, before: str | None, after: str | None) -> Edit:
    """Take back the corrections that make one group of the ledger."""

    def key(*texts: str | None) -> list[str]:
        return [(text or "").strip() for text in texts]

    def edit(settings: TableSettings) -> TableSettings:
        group = key(column, before, after)
        kept = (c for c in settings.corrections if key(c.column, c.before, c.after) != group)
        return replace(settings, corrections=tuple(kept))

    return edit
