"""Read and clean a table."""

from burnish.cleaning.engine import Cleaning
from burnish.cleaning.options import CleanOptions
from burnish.cleaning.recipe.recipe import Recipe
from burnish.control import Control, Stage
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.frames import Data
from burnish.jobs.clean.result import Cleaned
from burnish.messages import Message
from burnish.options import keywords
from burnish.reshaping.load import LoadedTable, load_table
from burnish.reshaping.options import ShapeOptions


@keywords(positional=("vocabulary", "accept"))
def clean(
    data: Data,
    *,
    cleaning: CleanOptions,
    shape: ShapeOptions,
    reading: ReadOptions,
    control: Control | None = None,
) -> Cleaned:
    """Read and clean a table. It needs no labels and no rules.

    Sure repairs are made, and doubtful ones are only suggested. Rows and columns stay, and blanks
    stay blank, unless an option says otherwise. A word among numbers or dates moves to a column
    beside them. With a `recipe`, whatever else is found is only suggested.

    Parameters
    ----------
    data : path, bytes, open file, DataFrame, dict, or a list of any of these
        The table. Several files, or a folder, are stacked.
    control : Control, optional
        Hears the progress, and can cancel the job.

    Returns
    -------
    Cleaned
        `.table` is the clean table, `.changes` the ledger, `.groups` its lines by group, and
        `.recipe` the decisions, for the next file.

    Examples
    --------
    >>> import burnish
    >>> towns = ["Leeds", "Leeds", "LEEDS", "York"]
    >>> cleaned = burnish.clean([{"town": town, "n": n} for n, town in enumerate(towns)])
    >>> cleaned.groups.select("before", "after", "count", "status").rows()
    [('LEEDS', 'Leeds', 1, 'changed')]
    """
    return clean_source(Source(data, reading), cleaning, shape, control=control)


def clean_source(
    source: Source,
    options: CleanOptions,
    shape: ShapeOptions,
    target: str | None = None,
    control: Control | None = None,
) -> Cleaned:
    """Load, stack, reshape and clean. `target` is as in `clean_table`, whatever its case."""
    control = control or Control()
    control.report(Stage.READING, Message("Reading the table"))
    recipe = _recipe_of(options)
    if recipe:
        loaded = load_table(source, shape, learned=recipe.reshaping, expected=recipe.columns)
    else:
        loaded = load_table(source, shape)
    control.report(Stage.CLEANING, Message("Cleaning the table"))
    cleaned = _clean_loaded(loaded, options, recipe, target)
    control.checkpoint()
    return cleaned


def clean_raw(raw: RawTable, options: CleanOptions, target: str | None = None) -> Cleaned:
    """Clean a table that is loaded already."""
    recipe = _recipe_of(options)
    loaded = LoadedTable(raw, (recipe or Recipe({})).reshaping, Source(None))
    return _clean_loaded(loaded, options, recipe, target)


def _clean_loaded(
    loaded: LoadedTable, options: CleanOptions, recipe: Recipe | None, target: str | None
) -> Cleaned:
    cleaning = Cleaning.of(loaded.raw, options, recipe, target)
    return Cleaned.of(cleaning, options, loaded.reshaping, loaded.source)


def _recipe_of(options: CleanOptions) -> Recipe | None:
    given = options.recipe
    return given if given is None or isinstance(given, Recipe) else Recipe.load(given)
