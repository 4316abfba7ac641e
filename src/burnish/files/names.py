"""Column names that are tidy, never blank and never the same twice."""

import re
import unicodedata
from collections.abc import Container, Sequence
from functools import lru_cache

from burnish.cells.text import SPACES

# Spaces and what stands for them. Signs such as % and $ tell columns apart, so they are not here.
_SEPARATORS = re.compile(r"[\s_.:()\[\]]+|(?<=\w)-(?=\w)")


def unnamed(position: int) -> str:
    """The name of a column that has none, from its place counted from 0."""
    return f"column_{position + 1}"


def tidy_name(name: str) -> str:
    """Without spaces at the ends, and on one line."""
    return " ".join(line.strip(SPACES) for line in name.strip(SPACES).splitlines())


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A column's name without its case, width and spacing: "UNIT_PRICE" is "Unit price"."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    # "Q1.1" is not "Q11", so a separator between digits counts.
    folded = re.sub(r"(?<=\d)[\s_.:-]+(?=\d)", "|", folded)
    return _SEPARATORS.sub("", folded) or name


def unused_name(name: str, taken: Container[str], suffix: str = "_") -> str:
    """The name, with the suffix as often as it takes to be none of those `taken`."""
    while name in taken:
        name += suffix
    return name


def final_names(names: Sequence[str]) -> list[str]:
    """Score, Score and a blank become Score, Score_2 and column_3.

    "*" counts as a blank, since polars takes that name for all the columns.
    """
    names = ["" if name == "*" else name for name in names]
    reserved = set(names)
    uses: dict[str, int] = {}
    final = []
    for position, given in enumerate(names):
        name = stem = given or unnamed(position)
        while name in uses or (name != given and name in reserved):
            uses[stem] = uses.get(stem, 1) + 1
            name = f"{stem}_{uses[stem]}"
        uses.setdefault(name, 1)
        final.append(name)
    return final
