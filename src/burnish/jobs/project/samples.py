"""The samples in a dirty table: its rows, or with `transpose` its columns."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from burnish.cells.text import as_text, stripped
from burnish.cleaning.options import CleanOptions
from burnish.errors import BurnishError, find_column, require_known
from burnish.features.dense import DenseFeatures, Omission, as_array
from burnish.features.unusable import names_entities, unusable_reason
from burnish.files.names import unused_name
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.jobs.clean.job import clean_raw, clean_source
from burnish.jobs.clean.result import Cleaned
from burnish.jobs.project.options import ProjectOptions
from burnish.jobs.project.people import names_people
from burnish.messages import Joined, Message, Names, Option
from burnish.reshaping.load import load_table
from burnish.reshaping.options import ShapeOptions
from burnish.schema.types import apply_type, learn_amounts, learn_type
from burnish.search.data.classes import merge_spellings

LEAST_SAMPLES = 3  # two points lie on a line whatever they measure
USUAL_UNIT = 0.8  # of the cells, so that filling in the rest does not make the column
LABELS = (Omission.IDENTIFIER, Omission.NAMES)  # these name the samples in the scores
SAMPLE = "sample"


@dataclass(frozen=True)
class Samples:
    """What is projected, and what tells the samples apart in the result."""

    matrix: DenseFeatures
    labels: pl.DataFrame  # identifiers and names
    group: pl.Series | None  # the colour or the target, which is never among the features
    numbers: pl.Series | None  # each one's row in the user's file or frame; None if transposed
    cleaned: Cleaned
    source: Source

    @property
    def n_numbers(self) -> int:
        """How many features are no category's flag. They come first."""
        if self.numbers is None:
            return len(self.matrix.features)
        return len(set(self.matrix.features) & set(self.cleaned.plain.columns))

    def beside(self, columns: Mapping[str, Any]) -> pl.DataFrame:
        """Columns of results, after the samples' names and their colour or class."""
        carried: dict[str, Any] = {}
        for cells in [*self.labels, *([] if self.group is None else [self.group])]:
            carried[unused_name(cells.name, {*columns, *carried}, " (input)")] = cells
        return pl.DataFrame({**carried, **columns})


def load_samples(
    source: Source,
    group: str | None,
    options: ProjectOptions,
    *,
    cleaning: CleanOptions,
    shape: ShapeOptions,
) -> Samples:
    """Read and clean the table, and set `group` apart: a column, or if transposed a row."""
    if options.transpose:
        raw = _loaded_with_row(source, group, shape)
        raw = _without(raw, _dropped(raw, options.drop, group))
        _require_samples(raw, raw.cells.width - 1)
        samples = _columns(raw, group, source, cleaning)
    elif cleaning == CleanOptions():
        # What is dropped is not cleaned, so that a column which cannot be read is no obstacle.
        loaded = load_table(source, shape)
        group = _found(group, loaded.raw)
        raw = _without(loaded.raw, _dropped(loaded.raw, options.drop, group))
        _require_samples(raw, raw.cells.height)
        cleaned = clean_raw(raw, cleaning, group)
        cleaned = replace(cleaned, recipe=replace(cleaned.recipe, reshaping=loaded.reshaping))
        samples = _rows(cleaned, group, (), source)
    else:  # a recipe or a review may speak of any column
        samples = _rows(clean_source(source, cleaning, shape, group), group, options.drop, source)
    if not samples.matrix.features:
        reasons = [
            Message('"{column}": {reason}', column=name, reason=why.value)
            for name, why in samples.matrix.left_out.items()
        ]
        raise BurnishError(
            "{source} has nothing to project. {reasons}.",
            source=samples.cleaned.raw.source,
            reasons=Joined(reasons, most=5),
        )
    return samples


def _loaded_with_row(source: Source, name: str | None, shape: ShapeOptions) -> RawTable:
    """The table, read again if the row of this name was taken for part of the header."""
    raw = load_table(source, shape).raw
    given = source.parts[0].given
    can_reread = (
        len(source.parts) == 1 and isinstance(given, str | os.PathLike) and str(given) != "-"
    )
    if not (name and can_reread and _under_header(raw, name)):
        return raw
    reading = replace(source.options, header_row=_row_numbers(raw)[0] - 2)
    # Where names are expected, no row that could be data is set aside.
    return load_table(Source(given, reading), shape, expected=raw.cells.columns).raw


def _found(name: str | None, raw: RawTable) -> str | None:
    return None if name is None else find_column(name, raw.cells.columns, raw.source)


def _dropped(raw: RawTable, names: Sequence[str], group: str | None) -> list[str]:
    found = [find_column(name, raw.cells.columns, raw.source) for name in names]
    return [name for name in found if name != group]


def _require_samples(raw: RawTable, n_samples: int) -> None:
    if n_samples < LEAST_SAMPLES or raw.cells.is_empty():
        raise BurnishError(
            "{source} has {rows:,} × {columns:,} cells to use, and a projection needs at least "
            "{least} samples.",
            source=raw.source,
            rows=raw.cells.height,
            columns=raw.cells.width,
            least=LEAST_SAMPLES,
        )


def _rows(cleaned: Cleaned, group: str | None, drop: Sequence[str], source: Source) -> Samples:
    raw, group = cleaned.raw, _found(group, cleaned.raw)
    table = cleaned.plain.select(cleaned.recipe.columns).drop(_dropped(raw, drop, group))
    _require_samples(raw, table.height)
    rows = cleaned.rows
    people = [cells.name for cells in table if cells.name != group and names_people(cells)]
    features = pl.DataFrame([cells for cells in table if cells.name not in (group, *people)])
    matrix = DenseFeatures.of_table(features, partial(_as_amounts, raw, rows))
    matrix.left_out |= dict.fromkeys(people, Omission.NAMES)
    labels = [cells for cells in table if matrix.left_out.get(cells.name) in LABELS]
    labels += [c.alias(name) for name, c in raw.origins(rows).items() if name not in table]
    numbers = _row_numbers(raw).gather(rows) if source.is_file or source.is_many else rows
    apart = None if group is None else _in_one_spelling(table[group], matrix.notes)
    return Samples(matrix, pl.DataFrame(labels), apart, numbers, cleaned, source)


def _in_one_spelling(classes: pl.Series, notes: list[Message]) -> pl.Series:
    """The classes as `fit` counts them, so that a stray "RED" is none. It adds to `notes`."""
    if classes.dtype != pl.String:
        return classes
    _, merges = merge_spellings(Counter(classes.drop_nulls().sort()))
    notes += [
        Message(
            'In "{column}", "{label}" was also written as {spellings}.',
            column=classes.name,
            label=merge.label,
            spellings=Names(merge.spellings),
        )
        for merge in merges
    ]
    return classes.replace({other: merge.label for merge in merges for other in merge.spellings})


def _as_amounts(raw: RawTable, rows: pl.Series, name: str) -> tuple[pl.Series, str] | None:
    """A column that is text though nearly every cell is a measure in one unit; and that unit."""
    held = learn_amounts(raw, name) if name in raw.cells else None
    if held is None or not held.unit:
        return None
    values = apply_type(raw.cells[name], held).values
    if values.count() < USUAL_UNIT * raw.cells[name].count():
        return None
    return values.gather(rows), held.unit


def _columns(raw: RawTable, group: str | None, source: Source, cleaning: CleanOptions) -> Samples:
    first = raw.cells.to_series()
    marks = None
    if group is not None:
        raw, marks = _without_row(raw, group)
    # Features that repeat each other are still two features.
    cleaning = replace(cleaning, drop_duplicates=False)
    cleaned = clean_raw(raw, cleaning, first.name)  # so that no name is respelt as another
    table, numbers = cleaned.plain.select(cleaned.recipe.columns), _row_numbers(raw)
    names = "row " + numbers.cast(pl.String)
    named = _holds_names(table)
    if named:
        names = stripped(as_text(raw.cells[first.name])).fill_null(names)
    rest = table.get_columns()[named:]
    samples = [cells for cells in rest if cells.dtype.is_numeric() and cells.count()]
    if len(samples) < LEAST_SAMPLES:
        raise BurnishError(
            "{source} has too few columns of numbers ({count}). With {transpose} those are the "
            "samples, of which a projection needs at least {least}.",
            source=raw.source,
            count=len(samples),
            transpose=Option("transpose", True),
            least=LEAST_SAMPLES,
        )
    matrix = DenseFeatures.of_numbers(as_array(samples, table.height).T, names.to_list())
    matrix.notes.insert(0, Message("Took each column as a sample, and each row as a feature."))
    kept = dict.fromkeys(cells.name for cells in samples)
    matrix.left_out |= {c.name: Omission.NOT_NUMBERS for c in rest if c.name not in kept}
    apart = None
    if marks is not None and group is not None:
        cells = pl.Series(group, [as_text(marks[name])[0] for name in kept], pl.String)
        row = RawTable(cells.to_frame(), raw.source, options=raw.options)
        apart = apply_type(cells, learn_type(row, group, lenient=True)).values.alias(group)
    return Samples(matrix, pl.DataFrame({SAMPLE: list(kept)}), apart, None, cleaned, source)


def _holds_names(table: pl.DataFrame) -> bool:
    """Whether the first column names the rows: it is text, or whole numbers that are codes."""
    first, *rest = table.get_columns()
    if not first.dtype.is_integer():
        return not first.dtype.is_numeric()
    odd_one_out = not any(cells.dtype.is_integer() for cells in rest)
    return bool(
        unusable_reason(first) or names_entities(first) or (odd_one_out and first.is_unique().all())
    )


def _under_header(raw: RawTable, name: str) -> bool:
    """Whether the row of this name, being all words, may have been taken for part of the header."""
    names = stripped(as_text(raw.cells.to_series()))
    return len(names) > 0 and _row_numbers(raw)[0] > 2 and name not in names


def _row_numbers(raw: RawTable) -> pl.Series:
    below_header = pl.int_range(2, raw.cells.height + 2, eager=True)
    return below_header if raw.row_numbers is None else raw.row_numbers


def _without(raw: RawTable, names: Sequence[str]) -> RawTable:
    """The table less some columns, with the others still at their addresses."""
    places = zip(raw.cells.columns, raw.column_positions or range(raw.cells.width), strict=True)
    kept = [place for name, place in places if name not in names]
    return replace(raw, cells=raw.cells.drop(set(names)), column_positions=kept)


def _without_row(raw: RawTable, name: str) -> tuple[RawTable, pl.DataFrame]:
    """The table less the row that starts with this name, and that row."""
    names = stripped(as_text(raw.cells.to_series()))
    require_known(name, names.drop_nulls().to_list(), Message("row"), raw.source)
    others = names.ne_missing(name)
    rest = replace(
        raw,
        cells=raw.cells.filter(others),
        row_numbers=_row_numbers(raw).filter(others),
        numbers={column: stored.filter(others) for column, stored in raw.numbers.items()},
    )
    return rest, raw.cells.filter(~others).head(1)
