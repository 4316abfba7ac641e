"""The `burnish` command. A command imports its job when it runs, so `--help` is instant."""

import io
import sys
from typing import Annotated

import typer

from burnish.cli import clean, match, model, odds, project, repair
from burnish.cli.terminal import printable
from burnish.errors import BurnishError

USER_ERROR = 2

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for commands in (model, clean, match, repair, project):
    app.add_typer(commands.app)
app.add_typer(odds.app, name="odds")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"burnish {version('burnish')}")
        raise typer.Exit


@app.callback()
def _burnish(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """From a spreadsheet as someone saved it to a clean table, a tuned model and a report.

    Start with: burnish run FILE --target COLUMN
    """


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's error is a message and exit code 2, never a traceback."""
    if isinstance(
        sys.stdout, io.TextIOWrapper
    ):  # a console may lack Chinese; the work is done by then
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="burnish")
    except BurnishError as error:
        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(USER_ERROR)
