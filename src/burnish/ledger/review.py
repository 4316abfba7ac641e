"""Read what the user has edited: a ledger's lines, its groups, or a workbook with both."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Self

import polars as pl

from burnish.cells.lexicon import NO_WORDS, YES_WORDS
from burnish.cells.text import as_text, stripped
from burnish.errors import BurnishError, require_known
from burnish.files.load import load_content
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.frames import Data
from burnish.ledger.ledger import places_of
from burnish.ledger.schema import GROUP, GROUPS, GROUPS_SHEET, LINES_SHEET, ORIGIN, SCHEMA, Status
from burnish.messages import Message, Option, Words

YES, NO = [*YES_WORDS, "x"], list(NO_WORDS)  # a cross in a box takes it
TABLE_SHEET = "Data"
LINE_FIELDS = ("cell", "column", "before", "after", "rule", "applied")
GROUP_FIELDS = ("id", "applied")
NO_LINES = pl.DataFrame(schema=SCHEMA | {GROUP: pl.String, "was_dropped": pl.Boolean})
NO_GROUPS = pl.DataFrame(schema=GROUPS)
# A group's status is as burnish wrote it, whatever the user has since put under `applied`.
WAS_APPLIED = pl.when(pl.col("status") != Status.MIXED).then(
    pl.col("status").is_in([Status.CHANGED, Status.DROPPED])
)
_WORDS = r"[^\W\d_]{4}"  # text with a word in it comes back from a spreadsheet unchanged
ROUNDING = 1e-2  # a spreadsheet may save a number as it shows it


@dataclass(frozen=True)
class Review:
    """The user's edits. A part that was not given is empty."""

    name: Words  # as messages give it
    lines: pl.DataFrame  # each with its `row` in the raw table
    groups: pl.DataFrame
    table: RawTable | None = None  # a workbook's sheet of results

    @classmethod
    def load(cls, edited: Data, raw: RawTable, rules: Collection[str]) -> Self:
        """Read a review, and refuse one that was not made from `raw` by these `rules`."""
        parts = [
            _read_file(part, raw) if part.is_file else _read_frame(part)
            for part in Source(edited).parts
        ]
        name = parts[0][0]
        sheets = {title: sheet for _, found in parts for title, sheet in found.items()}
        if len(sheets) < sum(len(found) for _, found in parts):
            raise BurnishError("A review takes one ledger and one table of groups, and no more.")
        lines, groups = NO_LINES, NO_GROUPS
        if LINES_SHEET in sheets:
            optional = ("row", "reason", GROUP, *ORIGIN)
            lines = _fields(sheets[LINES_SHEET], LINE_FIELDS, optional, name)
            lines = _checked_lines(lines, raw, rules, name)
        if GROUPS_SHEET in sheets:
            groups = _fields(sheets[GROUPS_SHEET], GROUP_FIELDS, ("status", "after"), name)
            groups = groups.with_columns(applied=_truths(groups["applied"], groups["id"], name))
        return cls(name, lines, groups, sheets.get(TABLE_SHEET))

    def was_applied(self, lines: pl.DataFrame) -> pl.Series:
        """Whether each of these lines was applied when it was written. Null where unknown."""
        groups = self.groups.unique("id") if "status" in self.groups else NO_GROUPS
        written = groups.select(WAS_APPLIED).to_series()
        return lines[GROUP].replace_strict(
            groups["id"], written, default=None, return_dtype=pl.Boolean
        )


def _read_frame(source: Source) -> tuple[Words, dict[str, RawTable]]:
    return Message("the ledger"), _by_content(source.load())


def _read_file(source: Source, raw: RawTable) -> tuple[Words, dict[str, RawTable]]:
    from python_calamine import CalamineWorkbook

    content, name = source.content()

    def load(expected: Sequence[str], sheet: str | None = None) -> RawTable:
        return load_content(content, name, ReadOptions(sheet=sheet), expected)

    titles = []
    if content.startswith(b"PK") and load(()).is_workbook:
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        titles = book.sheet_names
    if LINES_SHEET not in titles and GROUPS_SHEET not in titles:
        return name, _by_content(load(["column", "rule", "applied"]))
    expected = {
        LINES_SHEET: LINE_FIELDS,
        GROUPS_SHEET: GROUP_FIELDS,
        TABLE_SHEET: raw.cells.columns,
    }
    return name, {
        title: load(fields, title)
        for title, fields in expected.items()
        if title in titles and book.get_sheet_by_name(title, load_merged_cells=False).height > 1
    }


def _by_content(table: RawTable) -> dict[str, RawTable]:
    has_ids = "id" in map(str.lower, table.cells.columns)
    return {GROUPS_SHEET if has_ids else LINES_SHEET: table}


def _fields(
    table: RawTable, needed: Sequence[str], optional: Sequence[str], name: Words
) -> pl.DataFrame:
    """These of the table's columns, as text."""
    given = {column.name.lower(): column for column in table.cells}
    for field in needed:
        place = str(Message("{name} is not a ledger", name=name))
        require_known(field, given, Message("column"), place)
    kept = (field for field in (*needed, *optional) if field in given)
    return pl.DataFrame({field: stripped(as_text(given[field])) for field in kept})


def _truths(cells: pl.Series, labels: pl.Series, name: Words) -> pl.Series:
    """What the `applied` column says. A blank stays null."""
    words = cells.str.to_lowercase()
    odd = (~words.is_in([*YES, *NO])).arg_true()
    if len(odd):
        raise BurnishError(
            '{name}, the line for {label}: "applied" is "{word}". Write true or false.',
            name=name,
            label=labels[odd[0]],
            word=cells[odd[0]],
        )
    return words.is_in(YES)


def _checked_lines(
    lines: pl.DataFrame, raw: RawTable, rules: Collection[str], name: Words
) -> pl.DataFrame:
    absent = {field: pl.lit(None, pl.String) for field in ("reason", GROUP) if field not in lines}
    lines = lines.with_columns(**absent).with_columns(
        pl.col("reason").fill_null(str(Message("set in review"))),
        applied=_truths(lines["applied"], lines["cell"], name).fill_null(False),
        was_dropped=pl.col("row").is_null() if "row" in lines else False,
    )
    lines = lines.drop("row", strict=False)
    for rule in lines["rule"].fill_null("").unique(maintain_order=True):
        require_known(rule, rules, Message("rule"), str(name))
    located = [_located(part, raw, name) for part in lines.partition_by("column")]
    return pl.concat([NO_LINES, *(part.select(NO_LINES.columns) for part in located)])


def _located(lines: pl.DataFrame, raw: RawTable, name: Words) -> pl.DataFrame:
    """One column's lines with their rows, once each is seen to quote the table rightly."""
    column = lines["column"][0]
    if column is not None:
        require_known(column, raw.cells.columns, Message("column"), raw.source)
    elif lines["before"].count():
        cell = lines.drop_nulls("before")["cell"][0]
        raise BurnishError(
            "{name}, the line for {cell}: the column is missing.", name=name, cell=cell
        )
    rows = pl.int_range(raw.cells.height, eager=True)
    places = places_of(raw, column, rows)
    address = [field for field in places.columns if field in lines]
    places = places.select(*address, row=rows)
    lines = lines.join(places, on=address, how="left", nulls_equal=True, maintain_order="left")
    lines = lines.unique(maintain_order=True)  # one cell of a cross-tab's label is in many rows
    held = lines["before"] if column is None else stripped(as_text(raw.cells[column][lines["row"]]))
    wrong = (lines["row"].is_null() | _differ(lines["before"], held)).arg_true()
    if len(wrong):
        raise BurnishError(
            '{name} does not fit {table}: it has "{quoted}" in {cell}, and the table has "{held}". '
            "Review a ledger with the file that it was made from. For another file, save a recipe "
            "and use {recipe}.",
            name=name,
            table=raw.source,
            quoted=lines["before"][wrong[0]] or "",
            cell=lines["cell"][wrong[0]],
            held=held[wrong[0]] or "",
            recipe=Option("recipe"),
        )
    return lines


def _differ(quoted: pl.Series, held: pl.Series) -> pl.Series:
    """Whether cells differ by more than a spreadsheet's rewriting of numbers and dates."""
    quoted_number, held_number = (text.cast(pl.Float64, strict=False) for text in (quoted, held))
    other_number = (quoted_number - held_number).abs() > ROUNDING * held_number.abs()
    other_text = quoted.str.to_lowercase().ne_missing(held.str.to_lowercase())
    rewritable = held.str.contains(r"\d") & ~held.str.contains(_WORDS) & quoted.is_not_null()
    return other_number.fill_null(False) | (other_text & ~rewritable.fill_null(False))
