"""A sentence as a template and its values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self, TypeAlias, cast

from burnish.messages.language import catalogue, current_language

_CHINESE = "[\u3000-\u9fff\uff00-\uffef“”]"
_SPACED_FIELD = re.compile(r"(?P<before> ?)(?P<field>\{(?P<name>\w+)\})(?P<after> ?)")


@dataclass(frozen=True, init=False)
class Message:
    """Something that burnish says. `str` renders it for the current face and language.

    The template is a literal in `str.format` syntax and a whole phrase, so that it can be
    extracted and translated. Users' text goes only in the values, which may be messages too.
    Code never looks at the words: what a program must know is a field of its own. A template with
    no values is taken as it stands, braces and all.

    >>> print(Message('Column "{column}" has {rows:,} rows.', column="Price", rows=6019))
    Column "Price" has 6,019 rows.
    >>> print(Message.plural("{count:,} row", "{count:,} rows", count=1))
    1 row
    """

    template: str
    values: Mapping[str, object] = field(hash=False)
    plural_template: str | None = None  # for any `count` but 1

    def __init__(self, template: str, /, **values: object) -> None:
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "values", values)

    @classmethod
    def plural(cls, one: str, many: str, /, *, count: int, **values: object) -> Self:
        """A message whose wording depends on `count`."""
        message = cls(one, count=count, **values)
        object.__setattr__(message, "plural_template", many)
        return message

    def __str__(self) -> str:
        template = self.translated()
        if not self.values:
            return template
        if current_language() == "zh":
            template = _closed_up(template, self.values)
        return template.format_map(self.values)

    def translated(self) -> str:
        """The template in the current language, in the form that suits its `count`."""
        if self.plural_template is None:
            # gettext files a catalogue's own header under the empty text.
            return self.template and catalogue().gettext(self.template)
        count = cast(int, self.values["count"])
        return catalogue().ngettext(self.template, self.plural_template, count)


def _closed_up(template: str, values: Mapping[str, object]) -> str:
    """Chinese sets a figure or a Latin word off with spaces, but not a value that is Chinese."""

    def close_up(spaced: re.Match[str]) -> str:
        if not (spaced["before"] or spaced["after"]):
            return spaced[0]
        text = str(values.get(spaced["name"], ""))
        preceding, following = template[: spaced.start()][-1:], template[spaced.end() :][:1]
        before = "" if re.fullmatch(_CHINESE * 2, preceding + text[:1]) else spaced["before"]
        after = "" if re.fullmatch(_CHINESE * 2, text[-1:] + following) else spaced["after"]
        return before + spaced["field"] + after

    return _SPACED_FIELD.sub(close_up, template)


# A plain string is the user's own text, or a figure: it is the same in every language.
Words: TypeAlias = Message | str
