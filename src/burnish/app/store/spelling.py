"""A project's steps as commands and as Python, both to be run in the project's folder."""

from collections.abc import Sequence

from burnish.app.store.record import JobStep
from burnish.messages import Face, Option, speaking_to
from burnish.messages.values import quoted


def as_commands(steps: Sequence[JobStep]) -> str:
    """One command a line.

    >>> print(as_commands([JobStep("clean", [["a b.csv"]], {"day_first": False}, "clean.xlsx")]))
    burnish clean "a b.csv" --month-first --out clean.xlsx
    """
    with speaking_to(Face.COMMAND):
        return "\n".join(map(_command, steps))


def as_python(steps: Sequence[JobStep]) -> str:
    """A whole script.

    >>> print(as_python([JobStep("clean", ["a.csv"], {"day_first": False}, "clean.xlsx")]))
    import burnish
    <BLANKLINE>
    burnish.clean(
        'a.csv',
        day_first=False,
    ).save('clean.xlsx')
    """
    return "\n\n".join(["import burnish", *map(_statement, steps)])


def _command(step: JobStep) -> str:
    words = ["burnish", step.command or step.function]
    for argument in step.arguments:
        words += map(quoted, map(str, argument if isinstance(argument, list) else [argument]))
    options = step.options | ({"out": step.save} if step.save else {})
    for name, value in options.items():
        if name in step.listed:
            words += [f"--{name}", quoted(",".join(map(str, value)))]
        else:
            words.append(str(Option(name, value)))
    return " ".join(words)


def _statement(step: JobStep) -> str:
    given = [*map(repr, step.arguments), *(f"{k}={value!r}" for k, value in step.options.items())]
    lines = "".join(f"    {each},\n" for each in given)
    saving = f".save({step.save!r})" if step.save else ""
    return f"burnish.{step.function}(\n{lines}){saving}"
