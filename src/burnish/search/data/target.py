"""Work out the task from the target column, and turn its cells into numbers."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from burnish.cells.text import as_text
from burnish.errors import BurnishError
from burnish.features.rounding import rounded_outward
from burnish.files.raw import RawTable
from burnish.folds import Rows
from burnish.messages import Message, Names, Option
from burnish.model.facts import Note, TargetReading, Unlabelled
from burnish.schema.types import ColumnType, apply_type, learn_amounts
from burnish.scoring.metrics import METRICS, Labels
from burnish.scoring.target import BLANK, TargetSpec, labels_of
from burnish.search.data.classes import learn_classes
from burnish.search.options import SearchOptions

LEAST_ROWS = 10
MOST_CODES = 10  # whole numbers with no more values than this may stand for classes
LEAST_COUNT_VALUES = 4  # fewer show no shape
TAIL_SHARE = 0.25  # of the commonest value's rows; counts and ratings thin out to less at an end
# A header that says so settles it: quantities may be spread evenly, and stars pile up at both ends.
COUNT_NAME = re.compile(
    r"(?i:(^|[^a-z])(qty|quantity|count|rating|stars|score)([^a-z]|$)|^(number|no\.?|num)[ _]?of)"
    r"|[a-z](Qty|Quantity|Count|Rating|Stars|Score)$|^(n|num)_|[数數]量|[次人件个個天][数數]|评分|評分"
)
NUMERIC_SHARE = 0.3  # of a text target's cells, for it to be numbers with remarks among them
LARGEST = 1e100  # its square must be finite
DEFAULT_METRICS = {"binary": "auc", "multiclass": "accuracy", "regression": "rmse"}


@dataclass(frozen=True)
class Target:
    """`y` has the labels of `rows`, the rows that have one."""

    spec: TargetSpec
    metric: str
    rows: Rows
    y: Labels
    notes: tuple[Note, ...]


def read_target(cells: pl.Series, raw: RawTable, options: SearchOptions) -> Target:
    """`cells` is the target as cleaned, and `raw` the table that it came from."""
    place = Message('{source}, column "{name}"', source=raw.source, name=cells.name)
    classify, amounts = _asked_to_classify(options), None
    notes: list[Note] = []
    if cells.dtype.is_temporal() and not classify:
        raise BurnishError(
            "{place}: the target holds dates or times. Predict a number made from them, such as a "
            "count of days.",
            place=place,
        )
    if cells.dtype == pl.String and not classify:
        amounts, notes = _amounts(cells, raw, insisted=classify is False)
    labels = labels_of(cells, amounts)
    if classify is not False and cells.null_count() and _is_mark(labels):
        notes.append(TargetReading("mark", cells.null_count()))
        labels = as_text(labels).set(cells.is_null(), BLANK)
    known = labels.drop_nulls()
    _check_labels(known, place, wants_numbers=classify is False)

    if classify is None:
        classify, guesses = _guess_task(known, has_amounts=amounts is not None)
        notes += guesses
    if classify:
        spec, class_notes = learn_classes(known, place, options)
        notes += class_notes
    else:
        spec = _scale(known, place, options)
    spec = replace(spec, amounts=amounts)
    if labels.null_count():
        notes.append(Unlabelled(labels.null_count(), _shared(cells.filter(labels.is_null()))))
    metric = options.metric or DEFAULT_METRICS[spec.task]
    return Target(spec, metric, *spec.encode(cells), notes=tuple(notes))


def _asked_to_classify(options: SearchOptions) -> bool | None:
    task, metric = options.task, options.metric
    by_task = None if task is None else task != "regression"
    by_metric = None if metric is None else METRICS[metric].classifies
    if None not in (by_task, by_metric) and by_task != by_metric:
        raise BurnishError(
            'The metric "{metric}" does not suit the task "{task}". Choose from {names}.',
            metric=metric,
            task=task,
            names=Names(name for name, known in METRICS.items() if known.classifies == by_task),
        )
    if by_task is None and by_metric is None:
        return True if options.positive is not None else None
    return bool(by_task or by_metric)


def _amounts(
    cells: pl.Series, raw: RawTable, insisted: bool
) -> tuple[ColumnType | None, list[Note]]:
    """How to read prices among which many cells say "Ask for price", or ranges of salaries.

    A few bands, such as those of age, stay classes unless a regression was asked for.
    """
    if cells.n_unique() <= MOST_CODES and not insisted:
        return None, []
    alone = replace(raw, cells=cells.to_frame(), column_positions=None, settled=frozenset())
    if not (amounts := learn_amounts(alone, cells.name)):
        return None, []
    typed = apply_type(cells, amounts)
    read = cells.filter(typed.values.is_not_null())
    is_likely = len(read) >= NUMERIC_SHARE * cells.count() and read.n_unique() > MOST_CODES
    if not (len(read) and (is_likely or insisted)):
        return None, []
    return amounts, [TargetReading("midpoints")] if amounts.estimates else []


def _is_mark(labels: pl.Series) -> bool:
    """Whether all that is ever written is one mark, such as "x", "Yes" or 1."""
    values = labels.drop_nulls().unique()
    if len(values) == 1 and labels.dtype != pl.String:
        return bool(values[0] == 1)
    return labels.dtype == pl.String and values.str.to_lowercase().n_unique() == 1


def _check_labels(known: pl.Series, place: Message, wants_numbers: bool) -> None:
    if len(known) < LEAST_ROWS:
        raise BurnishError(
            "{place}: too few rows have a target to learn from. A model needs at least {least}, "
            "and the table has {count}.",
            place=place,
            count=len(known),
            least=LEAST_ROWS,
        )
    if known.n_unique() == 1:
        raise BurnishError(
            '{place}: the target has only one class or value, "{value}", so there is nothing to '
            "predict.",
            place=place,
            value=as_text(known)[0],
        )
    if wants_numbers and known.dtype == pl.String:
        raise BurnishError(
            '{place}: regression needs numbers, but the target holds text such as "{text}". Leave '
            "out {task} and {metric}, or choose ones for classes.",
            place=place,
            text=known[0],
            task=Option("task"),
            metric=Option("metric"),
        )


def _guess_task(known: pl.Series, has_amounts: bool) -> tuple[bool, list[Note]]:
    """Whether the labels are classes, and a note if they could well be either."""
    n_values = known.n_unique()
    if not known.dtype.is_numeric() or n_values == 2:
        return True, []
    are_few = n_values <= min(MOST_CODES, len(known) / 5)
    if has_amounts or not (are_few and (known == known.round()).all()):
        return False, []
    if COUNT_NAME.search(known.name) or _look_like_counts(known):
        return False, [TargetReading("amounts", n_values)]
    return True, [TargetReading("classes", n_values)]


def _look_like_counts(known: pl.Series) -> bool:
    """Counts and ratings rise to one peak and thin out. Codes of classes have no such shape."""
    values, sizes = np.unique(known.to_numpy(), return_counts=True)
    if len(values) < LEAST_COUNT_VALUES or (np.diff(values[:LEAST_COUNT_VALUES]) != 1).any():
        return False
    # The root of a count has a standard error of a half, so a rise of under 1.5 may be chance.
    steps, peak = np.diff(np.sqrt(sizes)), sizes.argmax()
    has_one_peak = (steps[:peak] > -1.5).all() and (steps[peak:] < 1.5).all()
    return bool(has_one_peak and min(sizes[0], sizes[-1]) <= TAIL_SHARE * sizes[peak])


def _scale(known: pl.Series, place: Message, options: SearchOptions) -> TargetSpec:
    if options.positive is not None:
        raise BurnishError(
            "{place}: {option} names a class, but the task is regression.",
            place=place,
            option=Option("positive"),
        )
    values = known.cast(pl.Float64).to_numpy()
    if (largest := np.abs(values).max()) > LARGEST:
        raise BurnishError(
            "{place}: values as large as {value:g} cannot be modelled. Rescale them.",
            place=place,
            value=largest,
        )
    half_least = float(np.abs(values).min()) / 2  # rounded below, since it is one row's own
    return TargetSpec(
        known.name,
        centre=float(values.mean()),
        spread=float(values.std()) or 1.0,
        median=float(np.median(values)),
        sign=int(values.min() >= 0) - int(values.max() <= 0),
        least_size=rounded_outward(half_least, half_least)[0],
    )


def _shared(cells: pl.Series) -> tuple[str, ...]:
    """A few of the texts that several cells hold. One row's remark has no place in a model."""
    words = as_text(cells).drop_nulls()
    return tuple(words.filter(words.is_duplicated()).unique(maintain_order=True).head(3))
