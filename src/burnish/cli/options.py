"""Flags from the fields of `Options` classes, and the arguments that most commands share."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from burnish.errors import BurnishError
from burnish.messages import Option
from burnish.options import Declaration, default_of, option_groups
from burnish.outputs import Inputs, check_outputs

Command = Callable[..., None]
TableFile = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", help="A CSV file, workbook, Parquet or JSON Lines; - for standard input."
    ),
]
TableFiles = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="A CSV file, workbook, Parquet or JSON; - for standard input. Several, or a folder, "
        "are stacked.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the summary as JSON, for programs.")]


def check_table_output(out: Path, inputs: Inputs) -> None:
    """Refuse, before any work, a place or a format in which a table could not be saved."""
    from burnish.files.write import check_format

    check_format(out)
    check_outputs([out], inputs)


def with_options(command: Command) -> Command:
    """Replace each parameter that is annotated as a group of options by a flag for each field."""
    groups = option_groups(command)
    flagged = {
        name: [each for each in fields(group) if not each.metadata["declaration"].python_only]
        for name, group in groups.items()
    }

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            values = {each.name: _value(each, given.pop(each.name)) for each in flagged[name]}
            given[name] = group(**values)
        command(**given)

    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for parameter in inspect.signature(command).parameters.values()
        if parameter.name not in groups
    ]
    for name, group in groups.items():
        parameters += [_flag(each, group.heading) for each in flagged[name]]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    vars(run)["choices"] = {  # for `--help`
        each.name: tuple(each.metadata["declaration"].choices)
        for group in flagged.values()
        for each in group
    }
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _flag(declared: Field[Any], heading: str) -> inspect.Parameter:
    declaration: Declaration = declared.metadata["declaration"]
    default = default_of(declared)
    kind: Any = declaration.parse if declaration.parse in (int, float) else str
    if (isinstance(default, bool) and not declaration.metavar) or "/" in declaration.flags:
        kind = bool
    elif isinstance(default, bool | tuple | dict):
        kind, default = list[str], None
    flag = typer.Option(
        declaration.flags or "--" + declared.name.replace("_", "-"),
        metavar=declaration.metavar or None,
        help=declaration.help,
        rich_help_panel=heading or None,
    )
    return inspect.Parameter(
        declared.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind | None, flag],
    )


def _value(declared: Field[Any], typed: Any) -> object:
    """An option's value from what Typer made of its flag."""
    declaration: Declaration = declared.metadata["declaration"]
    if isinstance(typed, str):
        return declaration.parse(typed)
    if not isinstance(typed, list):
        return typed
    if isinstance(default_of(declared), dict):
        return _pairs(declared, typed)
    if declaration.choices:  # no choice holds a comma, so one flag may list several
        typed = [choice for listed in typed for choice in listed.replace(",", " ").split()]
    return [declaration.parse(item) for item in typed]


def _pairs(declared: Field[Any], typed: list[str]) -> dict[str, object]:
    declaration: Declaration = declared.metadata["declaration"]
    pairs = {}
    for pair in typed:
        key, _, value = pair.rpartition("=")
        if not (key and value) or key in pairs:
            raise BurnishError(
                '{flag} cannot take "{pair}". Give {form}, once for each column.',
                flag=Option(declared.name),
                pair=pair,
                form=declaration.metavar,
            )
        pairs[key] = declaration.parse(value)
    return pairs
