"""One project: its files, what the user has decided, and the clean table that follows."""

import dataclasses
from collections.abc import Callable, Sequence
from hashlib import blake2b
from pathlib import Path
from threading import Lock, RLock
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from burnish.app.store.record import (
    JobStep,
    ProjectRecord,
    TableSettings,
    is_inside,
    read_record,
    write_record,
)
from burnish.app.store.review import review_workbook
from burnish.app.store.tables import Tables, undecided_keywords
from burnish.control import Control
from burnish.errors import BurnishError
from burnish.outputs import Earlier, Output, save_all

if TYPE_CHECKING:
    from burnish.app.work import Job
    from burnish.jobs.clean.result import Cleaned

RECORD, FILES, REVIEWS, DOWNLOADS = "project.json", "files", "reviews", "downloads"
RECIPE_SUFFIX = ".recipe.json"
CLEAN_FILE = "clean.parquet"
MOST_UNDONE = 100  # each is a whole copy of the settings, and the file is rewritten at each change


class Project:
    """A project's folder. Tabs and threads share one of these, and each change is saved at once.

    `jobs` holds the work that outlives a page, so that a reloaded one can watch it again.
    `memory` is for whatever else is costly to make and need not be saved.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.jobs: dict[str, Job[Any]] = {}
        self.memory: dict[str, Any] = {}
        self._writing = RLock()
        self._cleaning = Lock()
        self._read: tuple[tuple[int, int], ProjectRecord] | None = None
        self._tables = Tables(folder)

    @property
    def key(self) -> str:
        """The folder's name, which is the project's in an address."""
        return self.folder.name

    @property
    def record(self) -> ProjectRecord:
        """What is saved. It is read again if something else has replaced the file."""
        with self._writing:
            status = (self.folder / RECORD).stat()
            stamp = status.st_ino, status.st_mtime_ns
            if self._read is None or self._read[0] != stamp:
                self._read = stamp, read_record(self.folder / RECORD)
            return self._read[1]

    @property
    def name(self) -> str:
        """What the user calls it."""
        return self.record.name

    @property
    def settings(self) -> TableSettings:
        """All that decides the clean table."""
        return self.record.settings

    @property
    def fingerprint(self) -> str:
        """A digest of the settings. A result saved with another is of an earlier table."""
        return _digest(self.settings)

    @property
    def data(self) -> list[Path]:
        """The files as they were dropped, to give to a job beside `keywords()`."""
        return [self.folder / name for name in self.settings.files]

    def keywords(self) -> dict[str, Any]:
        """The keywords with which `clean`, `fit` or `run` makes this project's table of `data`."""
        settings = self.settings
        keywords = undecided_keywords(settings, self.folder)
        if settings.decisions or settings.corrections:
            keywords["review"] = self._review(settings)
        return keywords

    def cleaned(self, control: Control | None = None) -> "Cleaned":
        """The clean table as it now stands. This may take long, so call it from a job."""
        with self._cleaning:
            settings = self.settings
            cleaned, fitting = self._tables.clean(settings, control)
            with self._writing:
                if fitting != settings and self.settings == settings:
                    self._save(settings=fitting)
            return cleaned

    def cleaned_if_ready(self) -> "Cleaned | None":
        """The clean table, if it is at hand."""
        return self._tables.ready(self.settings)

    def clean_file(self) -> Path:
        """The clean table as a file that keeps its types, for a tool. Call it from a job."""
        path, cleaned = self.folder / CLEAN_FILE, self.cleaned()
        save_all([dataclasses.replace(cleaned.table_output(path), earlier=Earlier.REPLACE)])
        return path

    def release(self) -> None:
        """Free the memory that its tables take."""
        self._tables = Tables(self.folder)
        self.memory.clear()

    def change_if_sound(
        self, edit: Callable[[TableSettings], TableSettings], control: Control
    ) -> "Cleaned":
        """Like `change`, but if the table cannot be made that way it raises, and saves nothing."""
        with self._cleaning:
            earlier = self.settings
            cleaned, fitting = self._tables.clean(edit(earlier), control)
            # Another tab may have changed something meanwhile.
            self.change(lambda now: fitting if now == earlier else edit(now))
            return cleaned

    def change(self, edit: Callable[[TableSettings], TableSettings]) -> None:
        """Change the settings, in a way that `undo` takes back."""
        with self._writing:
            record = self.record
            if (settings := edit(record.settings)) != record.settings:
                past = (*record.past, record.settings)[-MOST_UNDONE:]
                self._save(settings=settings, past=past, future=())

    def undo(self) -> None:
        """Take back the last change, if there is one."""
        with self._writing:
            record = self.record
            if record.past:
                future = (*record.future, record.settings)
                self._save(settings=record.past[-1], past=record.past[:-1], future=future)

    def redo(self) -> None:
        """Make again the change that was last taken back."""
        with self._writing:
            record = self.record
            if record.future:
                past = (*record.past, record.settings)
                self._save(settings=record.future[-1], past=past, future=record.future[:-1])

    def rename(self, name: str) -> None:
        """Give it another name. Its folder stays, so that links and commands still work."""
        self._save(name=name)

    def kept(self, tool: str) -> dict[str, Any]:
        """What a tool has kept."""
        return dict(self.record.tools.get(tool, {}))

    def keep(self, tool: str, /, **values: object) -> None:
        """Save some of a tool's state, as plain JSON. Its other values stay."""
        with self._writing:
            self._save(tools=self.record.tools | {tool: self.kept(tool) | self._plain(values)})

    def file(self, name: str) -> Path:
        """A file by its saved path from the project's folder, which that path may not leave."""
        if not is_inside(name):
            raise BurnishError("The project names {path}, which is outside its folder.", path=name)
        return self.folder / name

    def path(self, tool: str, name: str) -> Path:
        """A place for one of a tool's files."""
        (self.folder / tool).mkdir(exist_ok=True)
        return self.file(f"{tool}/{name}")

    def download_path(self, name: str) -> Path:
        """A place for a file that is about to be sent to the browser."""
        return self.path(DOWNLOADS, name)

    def set_steps(self, tool: str, steps: Sequence[JobStep]) -> None:
        """Save how to reproduce a tool's result. Paths are kept relative to the folder."""
        with self._writing:
            saved = msgspec.convert(self._plain(steps), list[JobStep])
            self._save(steps=self.record.steps | {tool: saved})

    def cleaning_step(self, save: str = "clean.xlsx") -> JobStep:
        """The step that writes the clean table, for a tool's steps to begin with."""
        step = JobStep("clean", [self.data], self.keywords(), save)
        return msgspec.convert(self._plain(step), JobStep)

    def _review(self, settings: TableSettings) -> Path:
        """The review as a file. It is named by its content, so an earlier step keeps its own."""
        path = self.path(REVIEWS, f"{_digest([settings.decisions, settings.corrections])}.xlsx")
        if not path.exists():
            content = review_workbook(settings)
            save_all([Output(path, lambda draft: draft.write_bytes(content), Earlier.REPLACE)])
        return path

    def _plain(self, value: object) -> Any:
        def relative(path: Path) -> str:
            return path.relative_to(self.folder).as_posix()

        return msgspec.json.decode(msgspec.json.encode(value, enc_hook=relative))

    def _save(self, **fields: object) -> None:
        with self._writing:
            write_record(replace(self.record, **fields), self.folder / RECORD)
            self._read = None


def _digest(value: object) -> str:
    return blake2b(msgspec.json.encode(value, order="sorted"), digest_size=5).hexdigest()
