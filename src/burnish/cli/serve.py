"""`burnish serve`."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from burnish.messages import Message

app = typer.Typer()


@app.command()
def serve(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model.burnish that run wrote.")],
    port: Annotated[int, Option(metavar="N", help="The port; 0 picks a free one.")] = 8000,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS",
            help="Any but this machine's own needs a secret in the variable BURNISH_TOKEN.",
        ),
    ] = "127.0.0.1",
    background: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A table of ordinary rows to measure reasons from, in place of those of training.",
        ),
    ] = None,
) -> None:
    """Answer POST /predict with a model's predictions, for other programs."""
    from burnish.serve.server import serve as serve_model

    def announce(address: str) -> None:
        print(Message("Serving at {address} (Ctrl-C stops it)", address=address), flush=True)

    # A token in the environment, unlike one in a flag, is not shown to other users by `ps`.
    serve_model(model, host, port, os.environ.get("BURNISH_TOKEN") or None, announce, background)
