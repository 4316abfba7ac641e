"""What `project.json` holds, and how files of earlier formats are brought up to date."""

import re
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec

from burnish.errors import BurnishError
from burnish.outputs import Earlier, Output, save_all

FORMAT = 1
# MIGRATIONS[n] turns the plain JSON of format n into that of n + 1.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {}
# The keywords of `clean` that the screens set. None of them names a file.
OPTIONS = frozenset(
    {"sheet", "cell_range", "header_row", "encoding", "day_first", "decimal", "types"}
    | {"all_sheets", "rename", "unpivot", "fill_down", "fill", "drop_duplicates"}
)
# The jobs that a step may call. The Reproduce screen invites the user to run whatever it shows.
FUNCTIONS = frozenset(
    {"clean", "join", "fuzzy_join", "duplicates", "run", "predict", "repair_table", "pca", "lda"}
    | {"implied_table", "odds.implied", "odds.price", "odds.book"}
)


class Decision(msgspec.Struct, frozen=True):
    """The user's word on a group of the ledger."""

    column: str | None
    applied: bool
    status: str  # the group's, before the user first decided it


class Correction(msgspec.Struct, frozen=True):
    """A value that the user typed over a cell. The fields are those of a ledger's line."""

    cell: str
    column: str
    before: str | None
    after: str | None
    file: str | None = None
    sheet: str | None = None


class TableSettings(msgspec.Struct, frozen=True):
    """All that decides the clean table. Undoing goes back to an earlier one of these."""

    files: tuple[str, ...]  # within the project's folder
    options: dict[str, Any] = {}  # keywords of `clean`
    recipe: str | None = None  # a file within the project's folder
    decisions: dict[str, Decision] = {}  # by the group's id
    corrections: tuple[Correction, ...] = ()

    def __post_init__(self) -> None:
        """A project may have come from someone else, so it can name no file outside its folder."""
        if not self.files or not all(map(is_inside, [*self.files, self.recipe or ""])):
            raise ValueError("files")
        if unknown := self.options.keys() - OPTIONS:
            raise ValueError(min(unknown))


class JobStep(msgspec.Struct, frozen=True):
    """A call of a job, which can be spelt as a command or as Python.

    `arguments` are positional in both, and `options` are keywords or flags. `save` is the path
    given to the result's `save`, or to the command's `out`. `command` is for a command that is not
    named as its function is, and `listed` names the options that it takes as A,B,C.
    """

    function: str
    arguments: list[Any]
    options: dict[str, Any] = {}
    save: str | None = None
    command: str | None = None
    listed: list[str] = []

    def __post_init__(self) -> None:
        """A step from someone else's project can call only a job, and write only in its folder."""
        if self.function not in FUNCTIONS:
            raise ValueError(self.function)
        if not is_inside(self.save or "") or not is_inside(str(self.options.get("out", ""))):
            raise ValueError("save")
        unquoted = [*(self.command or "").split(" "), *self.options]
        if odd := [name for name in unquoted if not re.fullmatch(r"[a-z_]*", name)]:
            raise ValueError(odd[0])


class ProjectRecord(msgspec.Struct, frozen=True, kw_only=True):
    """A project's file."""

    format: int = FORMAT
    name: str
    made_from: str | None = None  # the key of the project whose result or recipe began this one
    settings: TableSettings
    tools: dict[str, dict[str, Any]] = {}  # what each other screen keeps, as plain JSON
    steps: dict[str, list[JobStep]] = {}  # how to reproduce each tool's result
    past: tuple[TableSettings, ...] = ()  # for undo, the latest last
    future: tuple[TableSettings, ...] = ()  # for redo, likewise


def is_inside(name: str) -> bool:
    """Whether a path, on any system, stays within the folder that it is taken from."""
    path = PureWindowsPath(name)  # it takes either slash
    return not path.anchor and ".." not in path.parts


def read_record(path: Path) -> ProjectRecord:
    """Read a project's file of this format or an earlier one."""
    try:
        plain = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        version = msgspec.convert(plain.get("format"), int)
        if version > FORMAT:
            raise BurnishError(
                "{path} was saved by a newer burnish. Upgrade burnish to open it.", path=path
            )
        for earlier in range(version, FORMAT):
            plain = MIGRATIONS[earlier](plain)
        return msgspec.convert(plain | {"format": FORMAT}, ProjectRecord)
    except (OSError, KeyError, msgspec.MsgspecError) as error:
        raise BurnishError(
            "{path} is damaged: {cause}. The project's own files are still beside it.",
            path=path,
            cause=error,
        ) from error


def write_record(record: ProjectRecord, path: Path) -> None:
    """Replace a project's file in one move, so that a killed server leaves the old or the new."""
    content = msgspec.json.format(msgspec.json.encode(record))
    save_all([Output(path, lambda draft: draft.write_bytes(content), Earlier.REPLACE)])
