"""The `burnish` command. A command imports its job when it runs, so `--help` is instant."""

import atexit
import gc
import io
import signal
import sys
from contextlib import ExitStack
from typing import Annotated, NoReturn

import typer

from burnish.cli import browser, clean, link, match, model, odds, project, repair, serve
from burnish.cli.accept import with_accept_spelt_out
from burnish.cli.help import Command, all_commands, help_page, misuse
from burnish.cli.language import split_language
from burnish.cli.terminal import printable
from burnish.errors import BurnishError, require_known
from burnish.messages import Face, Message, speaking_in, speaking_to

USER_ERROR = 2
KILLED = 128  # plus the signal's number, as a shell reports it

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for commands in (browser, model, serve, clean, match, link, repair, project):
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
    # Exiting by an exception lets half-written drafts be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(KILLED + number))
    atexit.register(gc.freeze)  # or Python spends half a second collecting what the system frees
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console may lack Chinese, and the work is done by the time that it shows.
        sys.stdout.reconfigure(errors="backslashreplace")
    typed = sys.argv[1:] if arguments is None else arguments
    with speaking_to(Face.COMMAND), ExitStack() as spoken:
        try:
            language, typed = split_language(typed)
            spoken.enter_context(speaking_in(language))
            sys.exit(_run(typed))
        except BurnishError as error:
            _refuse(error.message)
        except typer.TyperException as error:
            _refuse(misuse(error))


def _run(arguments: list[str]) -> int:
    """Run the command that the arguments name, and give its exit code."""
    root = typer.main.get_command(app)
    for command in all_commands(root):
        command.get_help = help_page
    spelt = with_accept_spelt_out(_with_a_command(root, arguments))
    return root.main(spelt, prog_name="burnish", standalone_mode=False) or 0


def _with_a_command(root: Command, arguments: list[str]) -> list[str]:
    """Refuse an unknown command. Arguments that stop short of a command ask for help."""
    named = root
    for word in arguments:
        if word.startswith("-") or not hasattr(named, "commands"):
            return arguments
        require_known(word, named.commands, Message("command"))
        named = named.commands[word]
    return [*arguments, "--help"] if hasattr(named, "commands") else arguments


def _refuse(why: object) -> NoReturn:
    print(printable(Message("Error: {error}", error=why)), file=sys.stderr)
    sys.exit(USER_ERROR)
