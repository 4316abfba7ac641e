"""A sentence as a template and its values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self, TypeAlias, cast

from burnish.messages.language import catalogue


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
        return template.format_map(self.values) if self.values else template

    def translated(self) -> str:
        """The template in the current language, in the form that suits its `count`."""
        if self.plural_template is None:
            # gettext files a catalogue's own header under the empty text.
            return self.template and catalogue().gettext(self.template)
        count = cast(int, self.values["count"])
        return catalogue().ngettext(self.template, self.plural_template, count)


# A plain string is the user's own text, or a figure: it is the same in every language.
Words: TypeAlias = Message | str
