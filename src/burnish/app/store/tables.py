"""Make the clean table that some settings give, and keep it for the next time."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from burnish.app.store.record import TableSettings
from burnish.app.store.review import review_sheets
from burnish.control import Control
from burnish.messages import current_language

if TYPE_CHECKING:
    from burnish.jobs.clean.result import Cleaned


@dataclass(frozen=True)
class NamedFile:
    """A file to give to a job, whose messages then call it by its name and not its whole path."""

    path: Path
    label: str = ""  # another name

    @property
    def name(self) -> str:
        return self.label or self.path.name

    def read(self) -> bytes:
        from burnish.files.formats.content import read_bytes

        return read_bytes(self.path)[0]


class _Made(NamedTuple):
    settings: TableSettings
    language: str  # of the ledger's reasons
    cleaned: "Cleaned"

    def is_for(self, settings: TableSettings) -> bool:
        return (self.settings, self.language) == (settings, current_language())


class Tables:
    """The last clean table, and the same one undecided, from which a decision is quickly made."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._undecided: _Made | None = None
        self._decided: _Made | None = None

    def ready(self, settings: TableSettings) -> "Cleaned | None":
        """The table for these settings, if it is the last that was made."""
        made = self._decided
        return made.cleaned if made and made.is_for(settings) else None

    def clean(
        self, settings: TableSettings, control: Control | None
    ) -> tuple["Cleaned", TableSettings]:
        """The table, and the settings without their decisions if it has none of those groups."""
        if cleaned := self.ready(settings):
            return cleaned, settings
        cleaned = self._without_review(replace(settings, decisions={}, corrections=()), control)
        if settings.decisions and not cleaned.groups["id"].is_in(list(settings.decisions)).any():
            settings = replace(settings, decisions={})
        if sheets := review_sheets(settings):
            cleaned = cleaned.reviewed(list(sheets.values()))
        _ = cleaned.table, cleaned.ledger, cleaned.groups  # made here, off the page's thread
        if control:
            control.checkpoint()
        self._decided = _Made(settings, current_language(), cleaned)
        return cleaned, settings

    def _without_review(self, settings: TableSettings, control: Control | None) -> "Cleaned":
        from burnish.jobs.clean.job import clean

        if not (self._undecided and self._undecided.is_for(settings)):
            files = [NamedFile(self._folder / name) for name in settings.files]
            cleaned = clean(files, control=control, **undecided_keywords(settings, self._folder))
            self._undecided = _Made(settings, current_language(), cleaned)
        return self._undecided.cleaned


def undecided_keywords(settings: TableSettings, folder: Path) -> dict[str, Any]:
    """The keywords of `clean` for these settings, all but the review."""
    recipe = {"recipe": folder / settings.recipe} if settings.recipe else {}
    return settings.options | recipe
