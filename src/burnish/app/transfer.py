"""Files between the browser and the workspace: dropping them in, and downloading them."""

import secrets
import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse
from nicegui import ui
from nicegui.events import GenericEventArguments

from burnish.app.store.workspace import ProjectWorkspace
from burnish.app.work import run
from burnish.messages import Message, Words
from burnish.outputs import Output, save_all

if TYPE_CHECKING:
    from burnish.control import Control

MOST_MEGABYTES = 500  # a file is held in memory several times over while it is read
MOST_BYTES = MOST_MEGABYTES * 10**6

_offered: dict[str, Path] = {}  # the only files that can be fetched, by their tickets


def router(workspace: ProjectWorkspace) -> APIRouter:
    """The routes that take a file in and give one out. Neither takes a path from the browser."""
    routes = APIRouter()

    @routes.put("/upload")
    async def upload(name: str, request: Request) -> str:
        # The server reads no more of a body than its stated length, unless it comes in chunks.
        if "transfer-encoding" in request.headers:
            raise HTTPException(411)
        if int(request.headers.get("content-length", 0)) > MOST_BYTES:
            raise HTTPException(413, str(_too_large()))
        place = workspace.incoming(name)
        try:
            with place.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
        except Exception as error:  # the disk is full, or the user cancelled
            shutil.rmtree(place.parent)
            raise HTTPException(400, str(_not_taken())) from error
        return place.parent.name

    @routes.get("/file/{ticket}")
    def fetch(ticket: str, inline: bool = False) -> FileResponse:
        path = _offered.get(ticket)
        if not path or not path.is_file() or not path.resolve().is_relative_to(workspace.folder):
            raise HTTPException(404)
        disposition = "inline" if inline else "attachment"
        headers = {"Cache-Control": "no-store"}
        return FileResponse(
            path, filename=path.name, content_disposition_type=disposition, headers=headers
        )

    return routes


def url_of(path: Path, inline: bool = False) -> str:
    """An address for a file of the workspace. An `inline` one can be shown in a frame."""
    ticket = secrets.token_urlsafe(12)
    _offered[ticket] = path
    return f"/file/{ticket}?inline=1" if inline else f"/file/{ticket}"


async def download(output: Callable[[], Output] | Path) -> None:
    """Send the browser a file of the workspace, or write an `Output` there and send that."""

    def write(_: "Control") -> Path:
        return output if isinstance(output, Path) else save_all([output()])[0]

    with ui.context.client.storage["frame"].notices:
        if path := await run(write, Message("Writing the file")):
            ui.download.from_url(url_of(path))


class DropZone(ui.element, component="assets/drop_zone.js"):
    """A place to drop files, or to click and choose them.

    `on_files` is given their paths in the workspace's incoming folder, which is emptied at each
    start. `ProjectWorkspace.create` or `copy_in` moves them into a project.
    """

    def __init__(
        self,
        label: Words,
        on_files: Callable[[list[Path]], Awaitable[None]],
        *,
        hint: Words = "",
        multiple: bool = True,
    ) -> None:
        super().__init__()
        workspace = ui.context.client.storage["frame"].workspace
        words = {
            "label": label,
            "hint": hint,
            "sending": Message("Copying into the project"),
            "cancel": Message("Cancel"),
            "tooLarge": _too_large(),
            "failed": _not_taken(),
            "onlyOne": Message("Drop one file here, not several."),
        }
        self._props["words"] = {key: str(each) for key, each in words.items()}
        self._props["most"] = MOST_BYTES
        self._props["multiple"] = multiple

        async def arrived(event: GenericEventArguments) -> None:
            await on_files([workspace.uploaded(ticket) for ticket in event.args["tickets"]])

        self.on("uploaded", arrived)


def _too_large() -> Message:
    return Message("A file may be at most {most:,} MB.", most=MOST_MEGABYTES)


def _not_taken() -> Message:
    return Message("The file could not be copied in. Drop files, not a folder, and check the disk.")
