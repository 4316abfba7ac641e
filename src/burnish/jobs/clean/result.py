"""A cleaned table with its ledger, and the files that it is saved as."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import polars as pl

from burnish.cleaning.changes import RULE_NAMES, Rule
from burnish.cleaning.engine import Cleaning
from burnish.cleaning.options import CleanOptions
from burnish.cleaning.profile import ColumnProfile, profile_columns
from burnish.cleaning.recipe.recipe import Recipe
from burnish.errors import BurnishError
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.files.write import check_format, table_output
from burnish.frames import Data
from burnish.jobs.clean import report as clean_page
from burnish.jobs.profile.report import columns_section
from burnish.ledger.ledger import Ledger
from burnish.ledger.reasons import reasons
from burnish.messages import Message, Words, term
from burnish.outputs import Inputs, Output
from burnish.report.page import Block, Page, Section
from burnish.report.result import Reported
from burnish.reshaping.load import LoadedTable
from burnish.reshaping.steps import Reshaping

LEDGER, REPORT = ".changes.csv", ".report.html"


@dataclass(frozen=True, repr=False)
class Cleaned(Reported):
    """The result of `clean`.

    Attributes
    ----------
    table : DataFrame
        The clean table: pandas, with the index that it had, if pandas was given.
    changes : DataFrame
        The ledger: a line for each cell that changed, or might.
    groups : DataFrame
        The ledger by column, rule and before → after, each group with an id and a count.
    notes : tuple of str
        What was only read, or set aside, or no longer fits the recipe.
    recipe : Recipe
        The decisions, to replay on another file.

    Examples
    --------
    >>> import burnish
    >>> cleaned = burnish.clean("examples/new_flats.csv")
    >>> [path.name for path in cleaned.save("flats.xlsx")]
    ['flats.xlsx', 'flats.changes.csv', 'flats.report.html']
    """

    frame: pl.DataFrame  # `table`, always as polars and without the file and sheet of each row
    plain: pl.DataFrame  # the table with nothing filled or spread, as a model takes it
    rows: pl.Series  # where each of its rows was in `raw`, from 0
    recipe: Recipe
    account: Ledger
    messages: tuple[Words, ...]  # `notes`, before they are rendered
    options: CleanOptions
    source: Source
    cleaning: Cleaning  # what was found, before the user's choices

    @classmethod
    def of(
        cls, cleaning: Cleaning, options: CleanOptions, reshaping: Reshaping, source: Source
    ) -> Self:
        """The result of a cleaning with the choices in `options`."""
        done = cleaning.decided(options)
        return cls(
            frame=done.frame,
            plain=done.plain,
            rows=done.rows,
            recipe=replace(done.recipe, reshaping=reshaping),
            account=done.ledger,
            messages=done.notes,
            options=options,
            source=source,
            cleaning=cleaning,
        )

    def reviewed(
        self, review: "Data | None" = None, accept: bool | str | Sequence[str] = False
    ) -> Self:
        """The same table with other choices, without reading it or seeking its errors again.

        Parameters
        ----------
        review : path, DataFrame or a list of them, optional
            The ledger, its groups or the workbook, as edited. A list may hold one of each.
        accept : bool, str or list of str
            Take every suggestion, or only those of these groups or rules.

        Returns
        -------
        Cleaned
            What `clean` gives with these two options in place of the earlier ones.

        Examples
        --------
        >>> import burnish
        >>> towns = ["Leeds", "Leeds", "LEEDS", "York"]
        >>> cleaned = burnish.clean([{"town": town, "n": n} for n, town in enumerate(towns)])
        >>> cleaned.reviewed(cleaned.groups.with_columns(applied=False)).table["town"][2]
        'LEEDS'
        """
        options = replace(self.options, review=review, accept=accept)
        return self.of(self.cleaning, options, self.recipe.reshaping, self.source)

    @property
    def raw(self) -> RawTable:
        """The table as it was loaded."""
        return self.account.raw

    @property
    def name(self) -> str:
        """The source, as messages give it."""
        return self.raw.source

    @property
    def inputs(self) -> Inputs:
        return self.source.inputs + self.options.inputs

    @cached_property
    def table(self) -> Any:
        """The clean table: pandas, with the index that it had, if pandas was given."""
        return self._loaded.rows_in_kind(self._labelled, self.rows)

    @property
    def ledger(self) -> pl.DataFrame:
        """`changes`, always as polars."""
        return self.account.lines

    @cached_property
    def changes(self) -> Any:
        """The ledger: a line for each cell that changed, or might."""
        return self.source.in_kind(self.ledger)

    @cached_property
    def groups(self) -> Any:
        """The ledger by column, rule and before → after, each group with an id and a count."""
        return self.source.in_kind(self.account.groups)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was only read, or set aside, or no longer fits the recipe."""
        return tuple(map(str, self.messages))

    @cached_property
    def profiles(self) -> list[ColumnProfile]:
        """The facts of each column of `plain`."""
        return profile_columns(self.plain, self.recipe.types, self.account.groups)

    def outputs(self, path: Path) -> list[Output]:
        """The table, with NAME.changes.csv and NAME.report.html beside it."""
        return [
            self.table_output(path),
            self.ledger_output(path.with_suffix(LEDGER)),
            self.report_output(path.with_suffix(REPORT)),
        ]

    def table_output(self, path: Path) -> Output:
        """The table alone. A workbook highlights each change, and holds the ledger and groups."""
        if check_format(path) != ".xlsx":
            return table_output(self._labelled, path)
        units = {name: held.unit for name, held in self.recipe.types.items() if held.unit}
        sheets = self.account.sheets()
        return table_output(self._labelled, path, units=units, marks=self._marks(), sheets=sheets)

    def ledger_output(self, path: Path) -> Output:
        """The ledger alone."""
        return self.account.output(path)

    def summary(self) -> dict[str, Any]:
        groups = self.account.groups
        return {
            "rows": self.frame.height,
            "columns": self._labelled.width,
            **self.account.totals,
            "rescaled": clean_page.rescaled_cells(groups),
            "by_rule": clean_page.by_rule(self.account).to_dicts(),
            "groups": groups.head(clean_page.GROUPS_IN_JSON).to_dicts(),
            "notes": list(self.notes),
        }

    def overview(self) -> Sequence[Block]:
        return clean_page.overview(self._labelled, self.account, self.messages)

    def sections(self) -> list[Section]:
        """The account of the changes, for a report."""
        return clean_page.sections(self.account.groups, self.messages)

    def profile_section(self) -> Section:
        """Every column's profile, for a report."""
        return columns_section(self.profiles)

    def page(self) -> Page:
        opening = Section(Message("Summary"), [clean_page.figures(self._labelled, self.account)])
        sections = [opening, *self.sections(), self.profile_section()]
        return Page(Message("Cleaning"), Path(self.name).name, sections)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {what}" for what, count in self.account.totals.items())
        return f"<Cleaned {self.frame.height:,} × {self._labelled.width:,}: {counts}>"

    @property
    def _loaded(self) -> LoadedTable:
        return LoadedTable(self.raw, self.recipe.reshaping, self.source)

    @cached_property
    def _labelled(self) -> pl.DataFrame:
        return self._loaded.labelled(self.frame, self.rows)

    def _marks(self) -> pl.DataFrame:
        """The changed cells, each with a comment. A reading of a whole column marks none."""
        made = self.ledger.drop_nulls("row").filter(
            "applied",
            pl.col("column").is_in(self.frame.columns),
            ~pl.col("rule").is_in([Rule.RESCALED, Rule.READING]),
        )
        comments = reasons(
            Message("Was: {before}\n{rule}: {reason}"),
            before=made["before"].fill_null(str(Message("(blank)"))),
            rule=made["rule"].replace({rule: str(term(rule)) for rule in RULE_NAMES}),
            reason=made["reason"],
        )
        return made.select("row", "column", note=comments)


def check_recipe_name(path: Path) -> None:
    """Refuse, for a recipe, any name that another output could have."""
    if path.suffix.lower() != ".json":
        raise BurnishError(
            "A recipe is JSON, so its name must end in .json, not {path}.", path=path
        )
