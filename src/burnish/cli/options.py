"""Options that several commands share, each declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from burnish.files.options import ReadOptions

Command = Callable[..., None]
TableFile = Annotated[
    Path,
    Argument(
        metavar="FILE", help="A CSV file, workbook, Parquet or JSON Lines; - for standard input."
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print the summary as JSON, for programs.")]
READING = "Reading the file"


def with_options(**groups: Callable[..., object]) -> Callable[[Command], Command]:
    """Replace each named parameter of a command by the options of the function that builds it."""

    def decorate(command: Command) -> Command:
        members = {name: inspect.signature(build).parameters for name, build in groups.items()}

        @wraps(command)
        def run(**given: Any) -> None:
            for name, build in groups.items():
                given[name] = build(**{key: given.pop(key) for key in members[name]})
            command(**given)

        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        shared = [parameter for group in members.values() for parameter in group.values()]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in own + shared]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def reading_options(
    sheet: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The sheet to read, if not the first table.",
            rich_help_panel=READING,
        ),
    ] = None,
    header_row: Annotated[
        int | None,
        Option(
            metavar="ROW", help="The header's row, from 1; 0 for none.", rich_help_panel=READING
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        Option(
            metavar="NAME", help="A text file's encoding, such as gbk.", rich_help_panel=READING
        ),
    ] = None,
    day_first: Annotated[
        bool | None,
        Option(
            "--day-first/--month-first",
            help="How to read 03/04/2024 where no cell settles it.",
            rich_help_panel=READING,
        ),
    ] = None,
    decimal: Annotated[
        str | None,
        Option(metavar="MARK", help='The decimal mark, "." or ",".', rich_help_panel=READING),
    ] = None,
) -> ReadOptions:
    """The options of every command that reads a table."""
    return ReadOptions(
        sheet=sheet, header_row=header_row, encoding=encoding, day_first=day_first, decimal=decimal
    )
