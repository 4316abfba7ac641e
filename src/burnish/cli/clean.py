"""`burnish clean`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from burnish.cleaning.options import CleanOptions, input_files
from burnish.cli import terminal
from burnish.cli.options import AsJson, TableFile, reading_options, with_options
from burnish.errors import BurnishError
from burnish.files.options import ReadOptions

app = typer.Typer()
CLEANING = "Cleaning"


def cleaning_options(
    vocabulary: Annotated[
        list[str] | None,
        Option(
            metavar="COL=FILE",
            help="A column's right spellings, one a line. May be repeated.",
            rich_help_panel=CLEANING,
        ),
    ] = None,
    accept: Annotated[
        bool, Option("--accept", help="Take every suggestion.", rich_help_panel=CLEANING)
    ] = False,
    review: Annotated[
        Path | None,
        Option(
            metavar="LEDGER",
            help="A ledger whose applied column you have edited.",
            rich_help_panel=CLEANING,
        ),
    ] = None,
    recipe: Annotated[
        Path | None,
        Option(metavar="FILE", help="Replay saved decisions.", rich_help_panel=CLEANING),
    ] = None,
    fill: Annotated[
        bool,
        Option(
            "--fill",
            help="Fill blanks with the median or the commonest value.",
            rich_help_panel=CLEANING,
        ),
    ] = False,
    drop_duplicates: Annotated[
        bool,
        Option(
            "--drop-duplicates",
            help="Drop rows that repeat an earlier one.",
            rich_help_panel=CLEANING,
        ),
    ] = False,
    one_hot: Annotated[
        list[str] | None,
        Option(
            metavar="COL",
            help="Spread a column into one of 1s and 0s for each value. May be repeated.",
            rich_help_panel=CLEANING,
        ),
    ] = None,
) -> CleanOptions:
    """The options of every command that cleans a table."""
    lists = {}
    for given in vocabulary or ():
        column, _, file = given.rpartition("=")
        if not (column and file) or column in lists:
            raise BurnishError(
                f'--vocabulary cannot take "{given}". Give COLUMN=FILE, once a column, as in '
                "state=states.txt."
            )
        lists[column] = Path(file)
    return CleanOptions(
        vocabulary=lists,
        accept=accept,
        review=review,
        recipe=recipe,
        fill=fill,
        drop_duplicates=drop_duplicates,
        one_hot=one_hot,
    )


@app.command()
@with_options(cleaning=cleaning_options, reading=reading_options)
def clean(
    file: TableFile,
    cleaning: CleanOptions,
    reading: ReadOptions,
    out: Annotated[
        Path,
        Option(
            metavar="PATH",
            help="The clean table: .csv, .xlsx or .parquet. Its ledger and report go beside it.",
        ),
    ],
    save_recipe: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the decisions as JSON, for --recipe.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Repair spellings and inconsistencies, and list every change."""
    from burnish.jobs.clean import clean as clean_table
    from burnish.jobs.cleaned import check_destination, check_recipe_destination

    inputs = [file, *input_files(cleaning)]
    check_destination(out, inputs)
    if save_recipe:
        check_recipe_destination(save_recipe, inputs)
    with terminal.working(f"Cleaning {file}"):
        cleaned = clean_table(file, **cleaning, **reading)
        written = cleaned.save(out)
        if save_recipe:
            cleaned.recipe.save(save_recipe)
    terminal.show(cleaned, as_json, [*written, *filter(None, [save_recipe])])
