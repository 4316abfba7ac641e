"""`--help`, and what is said of a mistyped command line, in the reader's language.

Typer's own pages are English only, and show Python's types. The words here are still those that
each command declares: its docstring, and the `help` of its arguments and flags.
"""

import inspect
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import typer
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as Grid

from burnish.messages import Joined, Message, Sentences, Words
from burnish.messages.values import page_name

Command = Any  # Typer keeps the base classes of its commands and parameters private
Parameter = Any
Entry = tuple[str, object]  # what is typed, and what it does

ARGUMENTS, OPTIONS, COMMANDS = Message("Arguments"), Message("Options"), Message("Commands")
COMMON: list[Entry] = [
    ("--lang en|zh", Message("The language. Default: BURNISH_LANG, or else the system's.")),
    ("--help", Message("Show this help.")),
]


def all_commands(command: Command) -> Iterator[Command]:
    """A command, and those under it at any depth."""
    yield command
    for each in getattr(command, "commands", {}).values():
        yield from all_commands(each)


def declared_words(command: Command) -> Iterator[str]:
    """The English that a command declares, which the catalogue must hold."""
    yield from _paragraphs(command)
    for parameter in command.params:
        yield from filter(None, (parameter.help, parameter.rich_help_panel))
        if not _is_argument(parameter):
            yield from map(page_name, [*parameter.opts, *parameter.secondary_opts])


def help_page(context: typer.Context) -> str:
    """The help of the context's command."""
    command: Command = context.command
    console = Console(markup=False, highlight=False, emoji=False)
    with console.capture() as page:
        console.print(str(Message("Usage: {line}", line=_usage(context))), style="bold")
        for paragraph in _paragraphs(command):
            console.print(f"\n{Message(paragraph)}")
        for heading, entries in _sections(command).items():
            console.print(f"\n{heading}", style="bold")
            console.print(Padding(_grid(entries), (0, 0, 0, 2), expand=False))
    return "\n".join(line.rstrip() for line in page.get().splitlines())


def _paragraphs(command: Command) -> list[str]:
    text = inspect.cleandoc(command.help or "")
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n") if paragraph]


def _usage(context: typer.Context) -> str:
    command: Command = context.command
    if hasattr(command, "commands"):
        return f"{context.command_path} COMMAND ..."
    needed = [_typed(each) for each in command.params if each.required or _is_argument(each)]
    return " ".join([context.command_path, *needed, "[OPTIONS]"])


def _sections(command: Command) -> dict[Message, list[Entry]]:
    sections: dict[Message, list[Entry]] = defaultdict(list)
    for name, each in getattr(command, "commands", {}).items():
        sections[COMMANDS].append((name, Message(_paragraphs(each)[0])))
    choices = getattr(command.callback, "choices", {})
    for parameter in sorted(command.params, key=lambda each: bool(each.rich_help_panel)):
        heading = ARGUMENTS if _is_argument(parameter) else OPTIONS
        if parameter.rich_help_panel:
            heading = Message(parameter.rich_help_panel)
        described = _described(parameter, choices.get(parameter.name, ()))
        sections[heading].append((_typed(parameter), described))
    sections[OPTIONS] += COMMON
    return sections


def _is_argument(parameter: Parameter) -> bool:
    return bool(parameter.param_type_name == "argument")


def _typed(parameter: Parameter) -> str:
    """A parameter as the user types it, with a placeholder for its value."""
    value = parameter.metavar or parameter.name.upper()
    if _is_argument(parameter):
        return str(value) if parameter.required else f"[{value}]"
    flags = " | ".join([*parameter.opts, *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {value}"


def _described(parameter: Parameter, choices: tuple[str, ...]) -> Sentences:
    sentences: list[Words] = [Message(parameter.help)] if parameter.help else []
    if choices:
        sentences.append(Message("From: {choices}.", choices=Joined(choices, len(choices))))
    if parameter.multiple:
        sentences.append(Message("May be repeated."))
    default = parameter.default
    if default not in (None, "") and not isinstance(default, bool):
        spelt = f"{default:g}" if isinstance(default, float) else default
        sentences.append(Message("Default: {value}.", value=spelt))
    return Sentences(sentences)


def _grid(entries: list[Entry]) -> Grid:
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(style="cyan", no_wrap=True)
    grid.add_column(overflow="fold")
    for typed, description in entries:
        grid.add_row(typed, str(description))
    return grid


def misuse(error: typer.TyperException) -> Sentences:
    """Why Typer refused a command line, and where to find help."""
    context: typer.Context | None = getattr(error, "ctx", None)
    command = context.command_path if context else "burnish"
    return Sentences([_fault(error), Message('See "{command} --help".', command=command)])


def _fault(error: typer.TyperException) -> Words:
    if isinstance(error, typer.BadParameter) and error.param:
        typed = _typed(error.param)
        if not error.message:
            return Message("{parameter} is needed.", parameter=typed)
        return Message(
            "{parameter} cannot take that value ({why}).",
            parameter=typed,
            why=error.message.rstrip("."),
        )
    flag = getattr(error, "option_name", None)
    if flag and hasattr(error, "possibilities"):
        fault = Message('There is no option "{name}".', name=flag)
        if nearest := get_close_matches(flag, error.possibilities or [], n=1):
            return Message('{fault} Did you mean "{name}"?', fault=fault, name=nearest[0])
        return fault
    return Message("The command is mistyped ({why}).", why=error.format_message().rstrip("."))
