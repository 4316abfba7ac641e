"""The values of a message whose spelling depends on the reader: options and lists."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from burnish.messages.face import Face, current_face
from burnish.messages.language import current_language
from burnish.messages.message import Message

MOST_LISTED = 12  # a longer list hides the remedy at the end of a message

# Flags that are not simply an option's name with dashes, by the name and the value that they set.
FLAGS: dict[tuple[str, bool | None], str] = {
    ("day_first", False): "--month-first",
    ("types", None): "--type",
    ("columns", None): "--column",
}


@dataclass(frozen=True)
class Option:
    """An option by its Python name, and perhaps a value for it, as the reader would give it.

    >>> print(Option("day_first", True), Option("keep", "Price"), Option("order_by"))
    day_first=True keep='Price' order_by=
    """

    name: str
    value: object = None

    def __str__(self) -> str:
        match current_face():
            case Face.PYTHON:
                return f"{self.name}=" if self.value is None else f"{self.name}={self.value!r}"
            case Face.COMMAND:
                return self._typed()
            case Face.PAGE:
                return str(self._named())

    def _typed(self) -> str:
        flag = FLAGS.get((self.name, None), "--" + self.name.replace("_", "-"))
        match self.value:
            case None | True:
                return flag
            case False:
                return FLAGS.get((self.name, False), f"--no-{flag[2:]}")
            case dict(pairs):
                arguments = [f"{key}={value}" for key, value in pairs.items()]
            case list(items):
                arguments = [str(item) for item in items]
            case other:
                arguments = [str(other)]
        return " ".join(f"{flag} {quoted(argument)}" for argument in arguments)

    def _named(self) -> Message:
        flag, _, arguments = self._typed().partition(" ")
        argument = arguments.replace(f" {flag} ", ", ")  # a list repeats its flag
        option = Message(page_name(flag))
        if argument:
            return Message("{option} set to {value}", option=option, value=argument)
        return option


def page_name(flag: str) -> str:
    """What a page calls a flag, in English. The catalogue has this for every command's flags."""
    words = flag.removeprefix("--").replace("-", " ")
    return f'the "{words}" option'


def offered_options(message: Message) -> Iterator[Option]:
    """The options with a value that a message proposes, so that a page can make them buttons.

    >>> list(offered_options(Message("Pass {option}.", option=Option("decimal", ","))))
    [Option(name='decimal', value=',')]
    """
    for value in message.values.values():
        if isinstance(value, Message):
            yield from offered_options(value)
        elif isinstance(value, Option) and value.value is not None:
            yield value


def quoted(argument: str) -> str:
    """Double quotes, which every shell takes, unless a shell would expand what is inside them."""
    if any(char in argument for char in '"$`!\\“”„'):  # PowerShell takes curly quotes for plain
        return shlex.quote(argument)
    is_plain = argument and all(char.isalnum() or char in "_-.=/%" for char in argument)
    return argument if is_plain else f'"{argument}"'


@dataclass(frozen=True, init=False)
class Joined:
    """Words or messages in a list. Past `most` of them, the rest are only counted."""

    shown: tuple[object, ...]
    hidden: int

    def __init__(self, items: Iterable[object], most: int = MOST_LISTED) -> None:
        everything = tuple(items)
        object.__setattr__(self, "shown", everything[:most])
        object.__setattr__(self, "hidden", max(0, len(everything) - most))

    def __str__(self) -> str:
        shown = str(Message(", ")).join(map(self._spell, self.shown))
        if not self.hidden:
            return shown
        return str(Message("{shown} and {count:,} more", shown=shown, count=self.hidden))

    def _spell(self, item: object) -> str:
        return str(item)


class Names(Joined):
    """Columns' names or cells' text, each in quotes.

    >>> print(Names("abc", most=2))
    "a", "b" and 1 more
    """

    def _spell(self, item: object) -> str:
        return str(Message('"{name}"', name=item))


@dataclass(frozen=True, init=False)
class Sentences:
    """Whole sentences in a row. English has a space between them, and Chinese none."""

    items: tuple[object, ...]

    def __init__(self, items: Iterable[object]) -> None:
        object.__setattr__(self, "items", tuple(items))

    def __str__(self) -> str:
        space = "" if current_language() == "zh" else " "
        return space.join(filter(None, map(str, self.items)))


class Numbers(Joined):
    """Ascending row numbers, with each unbroken run as a range.

    >>> print(Numbers([1, 2, 3, 7]))
    1–3, 7
    """

    def __init__(self, numbers: Iterable[int], most: int = MOST_LISTED) -> None:
        runs: list[list[int]] = []
        for number in numbers:
            if runs and number == runs[-1][1] + 1:
                runs[-1][1] = number
            else:
                runs.append([number, number])
        spelt = (str(first) if first == last else f"{first}–{last}" for first, last in runs[:most])
        object.__setattr__(self, "shown", tuple(spelt))
        object.__setattr__(self, "hidden", sum(last - first + 1 for first, last in runs[most:]))
