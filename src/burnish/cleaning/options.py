"""What a user can ask of cleaning."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias, TypedDict

if TYPE_CHECKING:
    from burnish.cleaning.recipe import Recipe
    from burnish.frames import Data, FilePath

Vocabulary: TypeAlias = "FilePath | Iterable[str]"


class CleanOptions(TypedDict, total=False):
    """With none of these, sure repairs are made, and every row and column stays."""

    vocabulary: Mapping[str, Vocabulary] | None  # a column's right spellings, or a file of them
    accept: bool  # take every suggestion
    review: "Data | None"  # a ledger whose `applied` column was edited
    recipe: "Recipe | FilePath | None"  # earlier decisions, to be replayed
    fill: bool
    drop_duplicates: bool
    one_hot: Sequence[str] | None


def input_files(options: CleanOptions) -> list[object]:
    """Whatever the options may read, so that no output overwrites it."""
    lists = (options.get("vocabulary") or {}).values()
    return [options.get("review"), options.get("recipe"), *lists]
