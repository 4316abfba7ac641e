"""The errors that a user can mend."""

from collections.abc import Collection
from difflib import get_close_matches

NAMES_SHOWN = 12  # more than this hides the remedy at the end of a message


class BurnishError(ValueError):
    """Bad input or a bad option. The message gives the place, the value and the remedy."""


def require_known(
    name: str, known: Collection[str], kind: str, place: str = "", choices: bool = True
) -> None:
    """Refuse a name that is not among `known`, and point to the nearest one that is.

    Where none is near they are all listed, unless they are not the user's `choices`.
    """
    if name in known:
        return
    message = f'{place}: there is no {kind} "{name}".' if place else f'There is no {kind} "{name}".'
    folded = {option.casefold(): option for option in known}
    if nearest := get_close_matches(str(name).casefold(), folded, n=1, cutoff=0.5):
        raise BurnishError(f'{message} Did you mean "{folded[nearest[0]]}"?')
    raise BurnishError(f"{message} Choose from {listed(known)}." if known and choices else message)


def listed(names: Collection[str]) -> str:
    """The first few names in quotes, and how many more there are."""
    shown = ", ".join(f'"{name}"' for name in list(names)[:NAMES_SHOWN])
    hidden = len(names) - NAMES_SHOWN
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown


def counted(count: int, noun: str) -> str:
    """A count with its regular noun: "1 row", "6,019 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
