"""Listen on this computer alone, and serve the app until the process is stopped."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui
from nicegui.language import Language

from burnish.app import transfer
from burnish.app.frame import Frame
from burnish.app.grid import rows
from burnish.app.guard import AppGuard
from burnish.app.navigation import HOME, SCREENS
from burnish.app.store.workspace import ProjectWorkspace
from burnish.messages import current_language
from burnish.serve.listening import listen

HOST = "127.0.0.1"
ASSETS = Path(__file__).parent / "assets"
RECONNECT_SECONDS = 30.0  # a busy computer may be slow to answer, and the page should outlast that
WIDGET_LANGUAGES: dict[str, Language] = {"en": "en-US", "zh": "zh-CN"}


class _Page(ui.page):
    """A page whose widgets speak the language of the browser that asks for it."""

    def resolve_language(self) -> Language:
        return WIDGET_LANGUAGES[current_language()]


def serve(folder: Path, port: int, on_ready: Callable[[str, str], None]) -> None:
    """Serve the projects of `folder`. `on_ready` is given the link, and one that works once."""
    site = _site(ProjectWorkspace(folder))
    token, single_use = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    with listen(HOST, port) as listener:
        port = listener.getsockname()[1]
        guarded = AppGuard(site, token, {single_use}, port, current_language())
        config = uvicorn.Config(
            guarded, log_level="warning", access_log=False, timeout_graceful_shutdown=1
        )
        on_ready(*(f"http://{HOST}:{port}/?token={each}" for each in (token, single_use)))
        with suppress(KeyboardInterrupt):  # uvicorn raises it again once it has shut down
            uvicorn.Server(config).run([listener])


def _site(workspace: ProjectWorkspace) -> FastAPI:
    site = FastAPI(openapi_url=None)
    site.include_router(transfer.router(workspace))
    site.include_router(rows.router)

    @_Page("/")
    def home() -> None:
        Frame(workspace)

    @_Page("/p/{project}/{screen}")
    def screen(project: str, screen: str) -> None:
        Frame(workspace, project, screen)

    app.config.socket_io_js_transports = ["websocket"]
    ui.run_with(
        site,
        title="burnish",
        favicon=ASSETS / "icon.svg",
        tailwind=False,  # it compiles its styles in the browser, on every change to the page
        gzip_middleware_factory=None,
        binding_refresh_interval=None,
        reconnect_timeout=RECONNECT_SECONDS,
        show_welcome_message=False,
    )
    app.on_connect(_load_first_screens)
    return site


def _load_first_screens() -> None:
    """Load the data libraries while the user looks for a file, and not before the first page."""

    def load() -> None:
        for screen in (HOME, SCREENS["open"], SCREENS["clean"]):
            screen.load()

    Thread(target=load, daemon=True).start()
