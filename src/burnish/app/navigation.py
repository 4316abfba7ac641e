"""The app's screens, in the order of the side bar."""

from dataclasses import dataclass
from importlib import import_module
from threading import Lock
from types import ModuleType
from urllib.parse import quote

from burnish.messages import Message

NO_PROJECT = "-"  # in the address of a screen that needs none
_IMPORTING = Lock()  # two threads that import one large library can each get half of it


@dataclass(frozen=True)
class Screen:
    """A screen. Its `module`, under `burnish.app`, has `async def show(frame)` to draw it."""

    slug: str
    title: Message
    icon: str  # of Material Icons
    module: str
    needs_project: bool = True

    def load(self) -> ModuleType:
        """Import its module. This may take seconds, so call it from a thread."""
        with _IMPORTING:
            return import_module(f"burnish.app.{self.module}")


HOME = Screen("", Message("Projects"), "home", "screens.home", needs_project=False)
SECTIONS: dict[Message, list[Screen]] = {
    Message("Table"): [
        Screen("open", Message("Sheet as saved"), "grid_on", "screens.sheet.screen"),
        Screen("clean", Message("Clean"), "auto_fix_high", "screens.clean"),
        Screen("shape", Message("Stack, reshape"), "layers", "screens.shape"),
        Screen("join", Message("Join"), "join_inner", "screens.join"),
        Screen("duplicates", Message("Duplicates"), "people_outline", "screens.duplicates"),
    ],
    Message("Model"): [
        Screen("model", Message("Find a model"), "insights", "modelling.find"),
        Screen("report", Message("The report"), "description", "modelling.report"),
        Screen("row", Message("Try one row"), "tune", "modelling.one_row"),
        Screen("predict", Message("Predict a file"), "playlist_add_check", "modelling.new_file"),
    ],
    Message("Tools"): [
        Screen("sensors", Message("Sensor repair"), "sensors", "tools.sensors.screen"),
        Screen("map", Message("PCA and LDA"), "scatter_plot", "tools.projection"),
        Screen("odds", Message("Odds"), "percent", "tools.odds", needs_project=False),
    ],
    Message("Export"): [
        Screen("download", Message("Download"), "file_download", "screens.download"),
        Screen("reproduce", Message("Reproduce"), "code", "screens.reproduce"),
    ],
}
SCREENS = {screen.slug: screen for screens in SECTIONS.values() for screen in screens}


def address(project: str | None, slug: str) -> str:
    """The path of a project's screen."""
    return f"/p/{quote(project or NO_PROJECT)}/{slug}" if slug else "/"
