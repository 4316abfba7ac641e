"""`burnish pca` and `burnish lda`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import burnish
from burnish.cleaning.options import CleanOptions
from burnish.cli import terminal
from burnish.cli.options import AsJson, TableFiles, check_table_output, with_options
from burnish.errors import BurnishError
from burnish.files.options import ReadOptions
from burnish.jobs.project.options import ProjectOptions
from burnish.messages import Message
from burnish.outputs import inputs_of
from burnish.reshaping.options import ShapeOptions

if TYPE_CHECKING:
    from burnish.jobs.project.result import Projection

app = typer.Typer()
Out = Annotated[
    Path | None,
    Option(
        metavar="PATH",
        help="The scores, or a folder. The other tables and the report go beside them. "
        "Default: named after FILE, in the current folder.",
    ),
]


@app.command()
@with_options
def pca(
    files: TableFiles,
    options: ProjectOptions,
    cleaning: CleanOptions,
    shape: ShapeOptions,
    reading: ReadOptions,
    out: Out = None,
    color: Annotated[
        str | None, Option(metavar="COL", help="Colour the plots by this, and do not analyse it.")
    ] = None,
    components: Annotated[
        str | None,
        Option(metavar="N", help="A count, or a share such as 90%. Default: up to 10."),
    ] = None,
    rotate: Annotated[
        bool, Option("--rotate", help="Rotate the retained components by varimax.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Map a table onto the few directions in which it varies most."""

    def find() -> "Projection":
        keep = None if components is None else _count_or_share(components)
        return burnish.pca(
            files,
            keep,
            color=color,
            rotate=rotate,
            options=options,
            cleaning=cleaning,
            shape=shape,
            reading=reading,
        )

    _run("pca", find, files, out, as_json)


@app.command()
@with_options
def lda(
    files: TableFiles,
    target: Annotated[str, Option(metavar="COL", help="The column of classes.")],
    options: ProjectOptions,
    cleaning: CleanOptions,
    shape: ShapeOptions,
    reading: ReadOptions,
    out: Out = None,
    components: Annotated[
        int | None, Option(metavar="N", help="How many to write. Default: up to 10.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Map a table onto the directions that best part its classes."""

    def find() -> "Projection":
        return burnish.lda(
            files,
            target,
            components,
            options=options,
            cleaning=cleaning,
            shape=shape,
            reading=reading,
        )

    _run("lda", find, files, out, as_json)


def _run(
    name: str, find: Callable[[], "Projection"], files: list[Path], out: Path | None, as_json: bool
) -> None:
    file = files[0]
    with terminal.working(Message("Projecting {path}", path=file)) as say:
        from burnish.jobs.project.result import scores_path

        out = out or Path(f"{name}.csv" if str(file) == "-" else f"{file.stem}.{name}.csv")
        check_table_output(scores_path(out), inputs_of(*files))
        result = find()
        say(Message("Writing {path}", path=out))
        written = result.save(out)
    terminal.show(result, as_json, written)


def _count_or_share(text: str) -> int | float:
    try:
        if text.endswith("%"):
            return float(text[:-1]) / 100
        return float(text) if "." in text else int(text)
    except ValueError:
        raise BurnishError(
            '--components takes a count, or a share such as 90%: not "{text}".', text=text
        ) from None
