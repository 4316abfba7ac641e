"""The folder that the app keeps its projects in. It reads and writes nothing outside it."""

import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, count
from pathlib import Path, PurePath

from burnish.app.store.project import FILES, RECORD, Project
from burnish.app.store.record import ProjectRecord, TableSettings, read_record, write_record
from burnish.errors import BurnishError
from burnish.messages import Joined
from burnish.outputs.places import cannot_write

INCOMING, TRASH = ".incoming", "trash"
MOST_NAME_LENGTH = 60  # at three bytes a Chinese character, it fits any file system
PROJECTS_IN_MEMORY = 3  # enough for a table, next month's, and a joined one


class ProjectWorkspace:
    """A folder with a folder in it for each project."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._open: dict[str, Project] = {}  # the last used comes last
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(folder, error) from error
        shutil.rmtree(folder / INCOMING, ignore_errors=True)

    def project_keys(self) -> list[str]:
        """Every project's key, the last changed first."""
        records = sorted(self.folder.glob(f"*/{RECORD}"), key=lambda path: -path.lstat().st_mtime)
        return [record.parent.name for record in records]

    def record(self, key: str) -> ProjectRecord:
        """What a project's file holds, for a list of them."""
        _refuse_links([self.folder / key / RECORD])
        return read_record(self.folder / key / RECORD)

    def changed_at(self, key: str) -> datetime:
        """When a project was last changed, in local time."""
        return datetime.fromtimestamp((self.folder / key / RECORD).stat().st_mtime)

    def open(self, key: str) -> Project:
        """A project that is about to be shown. Those used longest ago give up their memory."""
        if key not in self.project_keys():
            raise BurnishError('There is no project "{name}" in this folder.', name=key)
        folder = self.folder / key
        _refuse_links(chain([folder], folder.rglob("*")))
        self._open[key] = self._open.pop(key) if key in self._open else Project(folder)
        for idle in list(self._open.values())[:-PROJECTS_IN_MEMORY]:
            idle.release()
        return self._open[key]

    def create(
        self,
        files: Sequence[Path],
        *,
        name: str | None = None,
        made_from: Project | None = None,
        recipe: Path | None = None,
    ) -> Project:
        """A new project with its own copy of these files."""
        first = self.folder / plain_name((name or files[0].stem).replace(".", "_"))
        name = name or str(Joined((file.stem for file in files), most=1))
        folder = next(path for path in _numbered(first) if _is_free(path))
        folder.mkdir()
        settings = TableSettings(
            files=tuple(self.copy_in(file, folder) for file in files),
            recipe=self.copy_in(recipe, folder) if recipe else None,
        )
        origin = made_from.key if made_from else None
        record = ProjectRecord(name=name, settings=settings, made_from=origin)
        write_record(record, folder / RECORD)
        return self.open(folder.name)

    def copy_in(self, file: Path, folder: Path, under: str = FILES) -> str:
        """Put a file in a project's folder under a free name, and return its path from there.

        An upload is moved, and any other file is copied.
        """
        (folder / under).mkdir(exist_ok=True)
        place = next(path for path in _numbered(folder / under / file.name) if not path.exists())
        if file.is_relative_to(self.folder / INCOMING):
            file.rename(place)
            file.parent.rmdir()
        else:
            shutil.copyfile(file, place)
        return place.relative_to(folder).as_posix()

    def discard(self, key: str) -> Path:
        """Move a project to the trash folder, from which it can be moved back."""
        project = self.open(key)
        for job in project.jobs.values():
            job.cancel()
        (self.folder / TRASH).mkdir(exist_ok=True)
        places = _numbered(self.folder / TRASH / key)
        del self._open[key]
        return project.folder.rename(next(path for path in places if not path.exists()))

    def incoming(self, name: str) -> Path:
        """A place for a file that is being uploaded."""
        folder = self.folder / INCOMING / secrets.token_hex(8)
        folder.mkdir(parents=True)
        given = PurePath(name.replace("\\", "/"))
        suffix = re.sub(r"[^\w.]", "", given.suffix)[:10]
        return folder / (plain_name(given.stem) + suffix)

    def uploaded(self, ticket: str) -> Path:
        """The file that was uploaded to `incoming`, by the name of its folder."""
        folders = (self.folder / INCOMING).iterdir()
        return next(next(folder for folder in folders if folder.name == ticket).iterdir())


def plain_name(name: str) -> str:
    """A name that every file system takes, and that no shell expands.

    >>> plain_name("../2024 《销售》: Q1"), plain_name("con")
    ('2024 《销售》_ Q1', 'con_')
    """
    name = re.sub(r"""[\x00-\x1f<>:"/\\|?*$`!%]""", "_", name)
    name = name[:MOST_NAME_LENGTH].strip(" ._-") or "table"
    is_device = re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", name)  # on Windows
    return f"{name}_" if is_device else name


def _refuse_links(paths: Iterable[Path]) -> None:
    """A project may have come from someone else, and a link in it could lead to any file."""
    # Windows' junctions are no symbolic links, but they too resolve to another place.
    if link := next((path for path in paths if path.is_symlink() or path.resolve() != path), None):
        raise BurnishError(
            "{path} is a link, and the app reads only its own folder. Put a copy in its place.",
            path=link,
        )


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def _is_free(folder: Path) -> bool:
    return folder.name.lower() != TRASH and not folder.exists()
