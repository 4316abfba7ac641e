"""`--lang`, which every command takes. It is read first, since even `--help` needs it."""

from collections.abc import Sequence

from burnish.errors import require_known
from burnish.messages import LANGUAGES, Message

FLAG = "--lang"


def split_language(arguments: Sequence[str]) -> tuple[str | None, list[str]]:
    """The language that the arguments ask for, if any, and the other arguments.

    >>> split_language(["clean", "--lang", "zh", "in.csv"])
    ('zh', ['clean', 'in.csv'])
    """
    language, others = None, []
    remaining = iter(arguments)
    for argument in remaining:
        flag, equals, value = argument.partition("=")
        if argument == "--":
            others += [argument, *remaining]
        elif flag == FLAG:
            language = value if equals else next(remaining, "")
            require_known(language, LANGUAGES, Message("language"), FLAG)
        else:
            others.append(argument)
    return language, others
