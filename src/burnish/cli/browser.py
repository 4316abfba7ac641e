"""`burnish app`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from burnish.messages import Message

app = typer.Typer()

DEFAULT_FOLDER = Path("~/burnish-projects")


@app.command(name="app")
def open_app(
    folder: Annotated[
        Path, Argument(metavar="[FOLDER]", help="Where the projects are kept.")
    ] = DEFAULT_FOLDER,
    port: Annotated[int, Option(metavar="N", help="The port; 0 picks a free one.")] = 0,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Print the link, and do not open it.")
    ] = False,
) -> None:
    """Clean and model tables in a browser. Nothing leaves this computer."""
    import webbrowser
    from threading import Thread

    from burnish.app.server import serve

    def announce(link: str, single_use_link: str) -> None:
        print(Message("Open {link} (Ctrl-C stops the app)", link=link), flush=True)
        print(Message("Projects are kept in {folder}", folder=folder), flush=True)
        if not no_browser:  # some browsers return only when they are closed
            Thread(target=webbrowser.open, args=[single_use_link], daemon=True).start()

    serve(folder.expanduser().resolve(), port, announce)
