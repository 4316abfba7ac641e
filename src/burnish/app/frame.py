"""What every page has: the top bar, the side bar, and the place where a screen is drawn."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nicegui import background_tasks, ui

from burnish.app.answers import in_app_words
from burnish.app.guard import LANGUAGE_COOKIE
from burnish.app.head import head
from burnish.app.navigation import HOME, NO_PROJECT, SCREENS, SECTIONS, Screen, address
from burnish.app.store.project import Project
from burnish.app.store.record import TableSettings
from burnish.app.store.workspace import ProjectWorkspace
from burnish.app.widgets import box, button, cancelled, empty, failed, problem, text, toast
from burnish.app.work import Job, as_user_error, run, wait
from burnish.control import Control
from burnish.errors import BurnishError, Cancelled
from burnish.messages import Message, current_language

if TYPE_CHECKING:
    from burnish.jobs.clean.result import Cleaned

COPPER = "#b4561f"
OTHER_LANGUAGE = {"en": ("zh", "中文"), "zh": ("en", "English")}
SYNC_SECONDS = 0.5  # how soon a tab follows a change made in another
YEAR_SECONDS = 365 * 24 * 3600
# A plain click changes the screen in place. With a key held, the browser opens a tab as usual.
ON_PLAIN_CLICK = (
    "e => { if (!e.ctrlKey && !e.metaKey && !e.shiftKey) { e.preventDefault(); emit() } }"
)


class Frame:
    """One tab of the browser. A screen is given this, and draws itself in the current container."""

    def __init__(self, workspace: ProjectWorkspace, key: str = NO_PROJECT, slug: str = "") -> None:
        self.workspace = workspace
        self._key, self._screen = key, SCREENS.get(slug, HOME)
        self._project: Project | None = None
        self._shown: TableSettings | None = None  # the settings that the screen was drawn for
        self._drawing: asyncio.Task[None] | None = None
        self._revisions = 0  # under way in this tab
        # A screen may set this to follow a change of the table in place, and not be drawn afresh.
        self.refresh: Callable[[Cleaned], Awaitable[None]] | None = None
        ui.context.client.storage["frame"] = self
        ui.colors(primary=COPPER)
        ui.add_head_html(head(current_language()))
        with box("frame"):
            self._top = box("top-bar").props('role="banner"')
            self._side = ui.element("nav").classes("side-bar")
            self._main = box("screen").props('tabindex="-1"')
            self.notices = box("notices")  # progress and errors that float over the screen
        ui.on_exception(self._show_error)
        ui.timer(SYNC_SECONDS, self._follow_other_tabs)
        self.redraw()

    @property
    def project(self) -> Project:
        """The project on show. Only a screen that needs none can be without."""
        assert self._project is not None
        return self._project

    @property
    def has_project(self) -> bool:
        """Whether there is a project on show."""
        return self._project is not None

    def go(self, slug: str, project: Project | None = None) -> None:
        """Show another screen, of this project or another."""
        self._key = project.key if project else self._key
        self._screen = SCREENS.get(slug, HOME)
        with self._main:
            ui.navigate.history.push(address(self._key, slug))
        self.redraw()

    def redraw(self) -> None:
        """Draw the screen afresh, from what is saved."""
        if self._drawing:
            self._drawing.cancel()
        self.refresh = None
        for part in (self._top, self._side, self._main, self.notices):
            part.clear()
        self._main.run_method("focus")  # or Tab would go through the whole side bar again
        refused = self._open_project()
        with self._top:
            self._draw_top_bar()
        with self._side:
            self._draw_side_bar()
        if refused:
            with self._main, empty("folder_off", Message("Cannot open the project"), refused):
                button(Message("See all projects"), partial(self.go, ""), primary=True)
        else:
            self._drawing = background_tasks.create(self._draw_screen(), context=self._main)

    def change(self, edit: Callable[[TableSettings], TableSettings]) -> None:
        """Change the project's settings, and draw the screen afresh. Other tabs follow."""
        earlier = self.project.settings
        self.project.change(edit)
        self._tell_of_lost_corrections(earlier)
        self.redraw()

    async def revise(self, edit: Callable[[TableSettings], TableSettings]) -> None:
        """Change the settings only if the table can be made that way, and otherwise say why not."""
        earlier = self.project.settings
        await self._follow(partial(self.project.change_if_sound, edit))
        self._tell_of_lost_corrections(earlier)

    async def follow(self) -> None:
        """Bring the screen up to date with the saved settings."""
        if self.refresh:
            await self._follow(self.project.cleaned)
        else:
            self.redraw()

    async def cleaned(self) -> "Cleaned | None":
        """The clean table, with progress shown here. On None, the screen already says why."""
        try:
            return await self.cleaned_or_error()
        except BurnishError as error:
            self.show_failure(error)
            return None

    async def cleaned_or_error(self) -> "Cleaned":
        """Like `cleaned`, but the caller deals with the `BurnishError`."""
        project = self.project
        if cleaned := project.cleaned_if_ready():
            return cleaned
        return await wait(Job(project.cleaned), Message("Reading the table"))

    def show_failure(self, error: BurnishError) -> None:
        """Say why there is no table, and offer the way on."""
        if isinstance(error, Cancelled):
            cancelled(self.redraw)
            return
        reason = in_app_words(error.message)
        with empty("help_outline", Message("The table cannot be read yet"), reason):
            button(Message("See the sheet"), partial(self.go, "open"), primary=True)

    def continue_with(self, table: Path, name: str) -> None:
        """Start a new project from a table that a tool has written, and show it."""
        self.go("clean", self.workspace.create([table], name=name, made_from=self.project))

    def link(self, slug: str, project: str | None = None) -> ui.element:
        """An anchor to a screen, which may also be opened in a new tab. Put its content inside."""
        anchor = ui.element("a")
        anchor.props["href"] = address(project or self._key, slug)

        def follow() -> None:
            self._key = project or self._key
            self.go(slug)

        return anchor.on("click", follow, js_handler=ON_PLAIN_CLICK)

    def _open_project(self) -> Message | None:
        self._project = self._shown = None
        if self._screen is HOME:
            self._key = NO_PROJECT
        if self._key == NO_PROJECT and not self._screen.needs_project:
            return None
        try:
            project = self.workspace.open(self._key)
            self._project, self._shown = project, project.settings
        except BurnishError as error:
            return error.message
        return None

    async def _draw_screen(self) -> None:
        try:
            module = await wait(Job(lambda _: self._screen.load()), Message("Loading…"))
        except BurnishError as error:
            self.show_failure(error)
            return
        name = self._project.name if self._project else "burnish"
        ui.page_title(f"{self._screen.title} · {name}")
        try:
            await module.show(self)
        except BurnishError as error:
            with self._main.clear():
                failed(error.message)

    def _draw_top_bar(self) -> None:
        with self.link("").classes("brand"):
            text("burnish")
        if self._project:
            text(self._project.name, "project-name")
        box("grow")
        language, its_name = OTHER_LANGUAGE[current_language()]
        cookie = f"{LANGUAGE_COOKIE}={language}; path=/; max-age={YEAR_SECONDS}; samesite=lax"
        switch = f"() => {{ document.cookie = '{cookie}'; location.reload() }}"
        button(its_name, icon="translate", quiet=True).on("click", js_handler=switch)

    def _draw_side_bar(self) -> None:
        self._draw_link(HOME)
        for title, screens in SECTIONS.items():
            offered = [each for each in screens if self._project or not each.needs_project]
            if offered:
                text(title, "section")
            for screen in offered:
                self._draw_link(screen)

    def _draw_link(self, screen: Screen) -> None:
        with self.link(screen.slug) as anchor:
            ui.icon(screen.icon)
            text(screen.title)
        anchor.props["title"] = str(screen.title)
        if screen is self._screen:
            anchor.props('aria-current="page"')

    def _tell_of_lost_corrections(self, earlier: TableSettings) -> None:
        now = self._project and self._project.settings
        is_reread = now and (now.options, now.files) != (earlier.options, earlier.files)
        if now and is_reread and len(now.corrections) < len(earlier.corrections):
            with self.notices:
                toast(Message("Cells that you corrected are as saved again. Undo restores them."))

    async def _follow(self, work: Callable[[Control], "Cleaned"]) -> None:
        self._revisions += 1
        try:
            with self.notices:
                for earlier in [each for each in self.notices if "problem" in each.classes]:
                    earlier.delete()
                await run(work, Message("Cleaning the table"))
            cleaned = self.project.cleaned_if_ready()
            if cleaned and self.refresh:
                self._shown = self.project.settings
                await self.refresh(cleaned)
            elif self._shown != self.project.settings and self._revisions == 1:
                self.redraw()
        finally:
            self._revisions -= 1

    async def _follow_other_tabs(self) -> None:
        try:
            is_stale = self._project is not None and self._project.settings != self._shown
        except (OSError, BurnishError):  # it was discarded, or its file was damaged
            self.redraw()
            return
        if is_stale and not self._revisions:
            await self.follow()

    def _show_error(self, error: Exception) -> None:
        with self.notices:
            problem(as_user_error(error).message)
