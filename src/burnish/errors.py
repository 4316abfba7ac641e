"""The errors that a user can mend."""

from collections.abc import Collection
from difflib import get_close_matches

from burnish.messages import Message, Names


class BurnishError(ValueError):
    """Bad input or a bad option. The message gives the place, the value and the remedy.

    Parameters
    ----------
    message : Message or str
        What to say, or a literal template for it.
    **values
        The template's values.

    Examples
    --------
    >>> import burnish
    >>> try:
    ...     burnish.read({"a": 1}, decimal=";")
    ... except burnish.BurnishError as error:
    ...     print(error)
    The decimal mark must be "." or ",", not ";".
    """

    def __init__(self, message: Message | str, /, **values: object) -> None:
        self.message = Message(message, **values) if isinstance(message, str) else message
        super().__init__(self.message)


class Cancelled(BurnishError):
    """The job was cancelled through its `Control`."""


class ColumnError(BurnishError):
    """One column cannot be read. Its message has the value `column`."""

    @property
    def column(self) -> str:
        """The column's name."""
        return str(self.message.values["column"])


class ClusterError(BurnishError):
    """A Dask cluster cannot do the work, or has gone away."""


def require_known(
    name: str,
    known: Collection[str],
    kind: Message,
    place: object = "",
    choices: bool = True,
) -> None:
    """Refuse a name that is not among `known`, and point to the nearest one that is.

    `kind` is the noun for such names. Where none is near they are all listed, unless they are not
    the user's `choices`.
    """
    if name in known:
        return
    if place:
        fault = Message('{place}: there is no {kind} "{name}".', place=place, kind=kind, name=name)
    else:
        fault = Message('There is no {kind} "{name}".', kind=kind, name=name)
    folded = {option.casefold(): option for option in known}
    if nearest := get_close_matches(str(name).casefold(), folded, n=1, cutoff=0.5):
        raise BurnishError('{fault} Did you mean "{name}"?', fault=fault, name=folded[nearest[0]])
    if known and choices:
        raise BurnishError("{fault} Choose from {names}.", fault=fault, names=Names(known))
    raise BurnishError(fault)


def find_column(name: object, columns: Collection[str], place: str = "") -> str:
    """The column that a user means by `name`: itself, or the one alike but for case and padding."""
    name = str(name)
    if name not in columns:
        folded = name.strip().casefold()
        alike = [column for column in columns if column.strip().casefold() == folded]
        if len(alike) == 1:
            return alike[0]
    require_known(name, columns, Message("column"), place)
    return name
