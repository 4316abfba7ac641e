"""Score a model on newly labelled rows."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from burnish.cells.text import as_text
from burnish.cleaning.options import CleanOptions
from burnish.errors import BurnishError, find_column
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.folds import Floats, Rows, stretches
from burnish.frames import Data, FilePath
from burnish.jobs.clean.job import clean_raw
from burnish.jobs.evaluate.groups import score_groups
from burnish.jobs.evaluate.options import EvaluateOptions
from burnish.jobs.evaluate.result import Evaluation
from burnish.messages import Message, Names
from burnish.model.model import Model, load
from burnish.model.options import Stakes
from burnish.options import keywords
from burnish.outputs import inputs_of
from burnish.reshaping.load import load_table
from burnish.reshaping.steps import with_aliases
from burnish.schema.column_type import ColumnType
from burnish.scoring.assessment import HeldOut, assess
from burnish.scoring.comparison import compare
from burnish.scoring.metrics import Labels
from burnish.scoring.ranking import rank_outcomes
from burnish.scoring.subgroups import weak_groups
from burnish.scoring.target import TargetSpec, labels_of
from burnish.search.data.groups import value_groups

MOST_COLUMNS = 60  # that are searched for weak groups, the most important first


@keywords()
def evaluate(
    model: Model | FilePath,
    data: Data,
    *,
    evaluating: EvaluateOptions,
    stakes: Stakes,
    reading: ReadOptions,
) -> Evaluation:
    """Score a model, by its own metric, on rows that have the target too.

    If the model was validated by groups or on later rows, the rows of one group or of one stretch
    of time count as one piece of evidence here too.

    Parameters
    ----------
    model : Model or path
        A fitted or saved model.
    data : path, bytes, DataFrame or rows
        Labelled rows, as raw as those of training.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> import burnish
    >>> model = burnish.fit("examples/flats.xlsx", "Price", trials=1)
    >>> burnish.evaluate(model, "examples/flats.xlsx").score.metric
    'rmse'
    >>> burnish.evaluate(model, "examples/flats.xlsx", against=model).comparison.verdict
    'unclear'
    """
    source = Source(data, reading)
    inputs = (*source.inputs, *inputs_of(model, evaluating.against))
    model = _opened(model)
    rival = None if evaluating.against is None else _rival_of(model, evaluating.against)
    expected = [*model.columns, model.target]
    raw = load_table(source, learned=model.recipe.reshaping, expected=expected).raw
    cells = model.target_recipe.apply(raw).table[model.target]
    spec, notes = _with_new_classes(model.target_spec, cells)
    if rival and spec.classes:
        spec = _with_new_classes(spec, pl.Series(rival.target_spec.classes))[0]
    rows, y = spec.encode(cells)
    if not len(rows):
        raise BurnishError(
            '{source}, column "{target}": no row has a usable target to score against.',
            source=raw.source,
            target=model.target,
        )
    if len(rows) < len(cells):
        unscored = Message.plural(
            "Not scored: {count:,} row with no usable target.",
            "Not scored: {count:,} rows with no usable target.",
            count=len(cells) - len(rows),
        )
        notes.append(unscored)

    scored = model.predict_raw(raw)
    units, unit_notes = _units(model, raw, scored.table, rows)
    held_out = _held_out(model, scored.values[rows], spec, y, units)
    metric, comparison = model.score.metric, None
    if rival:
        theirs = rival.predict_raw(with_aliases(raw, rival.recipe.reshaping))
        other = _held_out(rival, theirs.values[rows], spec, y, units)
        comparison = compare(spec, metric, held_out, other)
        notes += [Message("The other model: {note}", note=note) for note in theirs.notes]
    by, by_types = _columns_of(raw, evaluating.by, model, scored.table)
    leading = [*dict.fromkeys([*by.columns, *model.findings.importance, *model.columns])]
    known = scored.table.with_columns(by.get_columns())
    return Evaluation(
        model=model,
        target_spec=spec,
        assessment=assess(spec, metric, held_out),
        ranking=rank_outcomes(spec, held_out),
        weak_groups=weak_groups(known.select(leading[:MOST_COLUMNS])[rows], held_out),
        group_scores=tuple(
            each for cells in by for each in score_groups(spec, metric, held_out, cells[rows])
        ),
        comparison=comparison,
        stakes=stakes,
        types=model.recipe.types | by_types,
        source=raw.source,
        is_file=source.is_file,
        remarks=(*notes, *unit_notes, *scored.notes, *scored.drift),
        files=inputs,
    )


def _opened(model: object) -> Model:
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise BurnishError(
            "Expected a model or its file, but got {kind}.", kind=type(model).__name__
        )
    return load(model)


def _rival_of(model: Model, against: object) -> Model:
    """The other model, if it predicts the same thing."""
    rival = _opened(against)
    names = {model.target, *_other_names(model)}, {rival.target, *_other_names(rival)}
    own, theirs = ({name.casefold() for name in each} for each in names)
    if not own & theirs:
        raise BurnishError(
            'The models cannot be compared: one predicts "{target}", and the other "{other}".',
            target=model.target,
            other=rival.target,
        )
    if bool(model.target_spec.classes) != bool(rival.target_spec.classes):
        raise BurnishError(
            'The models cannot be compared: one takes "{target}" for a number, and the other for '
            "classes.",
            target=model.target,
        )
    return rival


def _other_names(model: Model) -> list[str]:
    aliases = model.recipe.reshaping.aliases
    return [alias for alias, name in aliases.items() if name == model.target]


def _held_out(model: Model, values: Floats, spec: TargetSpec, y: Labels, units: Rows) -> HeldOut:
    """A model's predictions under the classes of `spec`, which has all of its own and more."""
    if not spec.classes:
        return HeldOut(y, values, model.class_weights, units, cross_validated=False)
    known, places = spec.encode(pl.Series(model.target_spec.classes))
    moves = np.zeros((values.shape[1], len(spec.classes)))
    moves[known, places] = 1
    return HeldOut(y, values @ moves, model.class_weights @ moves, units, cross_validated=False)


def _columns_of(
    raw: RawTable, names: Sequence[str], model: Model, table: pl.DataFrame
) -> tuple[pl.DataFrame, dict[str, ColumnType]]:
    """These columns, clean, and the types of those that the model does not read."""
    choices = dict.fromkeys([*model.columns, *raw.cells.columns])
    names = [*dict.fromkeys(find_column(name, choices, raw.source) for name in names)]
    others = [name for name in names if name not in model.columns]
    if not others:
        return table.select(names), {}
    recipe = clean_raw(replace(raw, cells=raw.cells.select(others)), CleanOptions()).recipe
    cleaned = recipe.select(others).apply(raw).table
    return table.with_columns(cleaned.get_columns()).select(names), recipe.types


def _with_new_classes(spec: TargetSpec, cells: pl.Series) -> tuple[TargetSpec, list[Message]]:
    """A class that training never showed is one that the model always gets wrong."""
    if not spec.classes:
        return spec, []
    unknown = labels_of(cells, None).clone().scatter(spec.encode(cells)[0], None)
    new = unknown.drop_nulls().unique(maintain_order=True)
    if not len(new):
        return spec, []
    note = Message(
        "Training had no class {names}, so those rows count as errors.", names=Names(as_text(new))
    )
    classes = (*as_text(pl.Series(spec.classes)), *as_text(new))
    return replace(spec, classes=classes, shares=(*spec.shares, *[0.0] * len(new))), [note]


def _units(
    model: Model, raw: RawTable, table: pl.DataFrame, rows: Rows
) -> tuple[Rows, list[Message]]:
    """Each row's group, or its stretch of time, or else a number of its own."""
    units = np.arange(len(rows))
    if model.group:
        columns = {name.casefold(): name for name in raw.cells.columns}
        if name := columns.get(model.group.casefold()):
            return value_groups(raw.cells.select(name)[rows]), []
        note = Message(
            'These rows lack "{column}", so each counts as a separate case, and the interval may '
            "be too narrow.",
            column=model.group,
        )
        return units, [note]
    if model.order_by in table.columns:
        return stretches(table[model.order_by].rank("dense").fill_null(0).to_numpy()[rows]), []
    return (stretches(units) if model.order_by else units), []
