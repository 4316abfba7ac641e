"""The options that notes and errors propose, as the app's buttons word them."""

from typing import Any

from burnish.messages import Joined, Message, Option, Words
from burnish.messages.values import offered_options

KINDS: dict[str, Words] = {
    "text": Message("Text"),
    "number": Message("Number"),
    "date": Message("Date"),
    "datetime": Message("Date and time"),
    "time": Message("Time of day"),
    "duration": Message("Duration"),
    "boolean": Message("Yes or no"),
}
ANSWERS = {
    Option("day_first", True): Message("The day comes first"),
    Option("day_first", False): Message("The month comes first"),
    Option("decimal", "."): Message("The point marks decimals: 1,234.5"),
    Option("decimal", ","): Message("The comma marks decimals: 1.234,5"),
}


def answers_to(name: str) -> dict[Any, Words]:
    """The values of `day_first` or `decimal`, each with its words."""
    return {option.value: words for option, words in ANSWERS.items() if option.name == name}


def answer_label(option: Option) -> Message | None:
    """What a button says that sets an option. None for one that no screen sets."""
    match option.name, option.value:
        case "day_first" | "decimal", _:
            return ANSWERS.get(option)
        case "header_row", 0:
            return Message("It has no header")
        case "cell_range", cells:
            return Message("Use the cells {cells}", cells=cells)
        case "unpivot", True:
            return Message("Turn the periods into rows")
        case "all_sheets", True:
            return Message("Stack all the sheets")
        case "rename", dict():
            return Message("Stack them as one column")
        case "types", dict(types):
            return Message("Read it as: {kind}", kind=Joined(KINDS[k] for k in types.values()))
        case "on", list(key) | dict(key):
            return Message("Join on {key}", key=Joined(key))
    return None


def has_answer(note: Words) -> bool:
    """Whether a note proposes something that a button can do."""
    return isinstance(note, Message) and any(map(answer_label, offered_options(note)))


def in_app_words(note: Words) -> Words:
    """A note or an error that names each option that it proposes as its button does.

    >>> print(in_app_words(Message("Use {option}.", option=Option("header_row", 0))))
    Use “It has no header”.
    """
    if not isinstance(note, Message):
        return note
    values: dict[str, Any] = {name: _reworded(value) for name, value in note.values.items()}
    return note.translated().format_map(values) if values else note


def _reworded(value: object) -> object:
    if isinstance(value, Option) and value.value is not None and (label := answer_label(value)):
        return Message("“{button}”", button=label)
    return in_app_words(value) if isinstance(value, Message) else value
