"""Bring a recipe of any earlier version up to the current one, a version at a time.

A migration works on plain JSON values, and leaves what it does not understand for the schema to
refuse.
"""

from collections.abc import Callable
from typing import Any

from burnish.cleaning.recipe.schema import FORMAT, VERSION
from burnish.errors import BurnishError

Json = dict[str, Any]


def _from_version_1(saved: Json) -> Json:
    """Version 2 reads numbers and dates more warily, so older columns are marked as legacy."""

    def marked(column: object) -> object:
        held = column.get("type") if isinstance(column, dict) else None
        if isinstance(column, dict) and isinstance(held, dict) and held.get("kind") != "text":
            return column | {"type": held | {"legacy": True}}
        return column

    if not isinstance(columns := saved.get("columns"), dict):
        return saved
    return saved | {"columns": {name: marked(column) for name, column in columns.items()}}


MIGRATIONS: dict[int, Callable[[Json], Json]] = {1: _from_version_1}


def migrated(saved: object) -> Json:
    """A saved recipe in the current version."""
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise BurnishError("This is not a recipe. Clean a table, and save its recipe.")
    version = saved.get("version")
    if not isinstance(version, int) or not 1 <= version <= VERSION:
        raise BurnishError(
            "The recipe has version {version!r:.20}, and this burnish reads up to version "
            "{latest}. Upgrade burnish, or save the recipe again.",
            version=version,
            latest=VERSION,
        )
    for earlier in range(version, VERSION):
        saved = MIGRATIONS[earlier](saved)
    return {**saved, "version": VERSION}
