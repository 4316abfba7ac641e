"""The thing that is predicted, and the way back from a model's numbers to it."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from burnish.cells.lexicon import NO_WORDS, NULL_WORDS, YES_WORDS
from burnish.cells.text import as_text
from burnish.folds import Floats, Rows
from burnish.schema.types import ColumnType, apply_type
from burnish.scoring.metrics import METRICS, Labels

Label = bool | int | float | str
BLANK = "(blank)"  # the class of the unmarked rows, where a target is a mark or nothing


def labels_of(cells: pl.Series, amounts: ColumnType | None) -> pl.Series:
    """A cleaned target's values, and null where a row has none."""
    if amounts:
        cells = apply_type(cells, amounts).values
    if cells.dtype.is_float():
        return cells.set(~cells.is_finite().fill_null(False), None)
    if cells.dtype.is_integer() or cells.dtype == pl.Boolean:
        return cells
    text = as_text(cells)
    return text.set(text.str.to_lowercase().is_in(NULL_WORDS).fill_null(False), None)


def label_key(label: str, yes_or_no: bool = False) -> str | bool:
    """What the spellings of a label share. With `yes_or_no`, "Y", "TRUE" and "是" are all True."""
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    if yes_or_no and (key in YES_WORDS or key in NO_WORDS):
        return key in YES_WORDS
    return key


@dataclass(frozen=True)
class TargetSpec:
    """A target's classes, or the scale of its values."""

    name: str
    classes: tuple[Label, ...] = ()  # sorted; none for regression
    positive: int = 1  # of two classes, the one that F1 and a threshold speak of
    shares: tuple[float, ...] = ()  # of each class in training
    centre: float = 0.0
    spread: float = 1.0
    median: float = 0.0
    amounts: ColumnType | None = None  # how to read a numeric target that cleaning leaves as text
    sign: int = 0  # 1 if it was never negative, -1 if never positive
    least_size: float = 0.0  # of a prediction, for a target that kept well away from zero

    @property
    def task(self) -> str:
        """One of "regression", "binary" and "multiclass", by the classes of training."""
        return {0: "regression", 2: "binary"}.get(len(self._trained), "multiclass")

    def encode(self, cells: pl.Series) -> tuple[Rows, Labels]:
        """The rows of a cleaned target that have a value or a known class, and their labels."""
        labels = labels_of(cells, self.amounts)
        if self.classes:
            labels = self._class_numbers(as_text(labels))
            if BLANK in self.classes:
                labels = labels.set(cells.is_null(), self.classes.index(BLANK))
        rows = labels.is_not_null().arg_true().to_numpy().astype(np.intp)
        return rows, labels.drop_nulls().to_numpy().astype(np.intp if self.classes else float)

    def restore(self, predictions: Floats) -> Floats:
        """Probabilities as they are, and standardised values in the target's unit and sign."""
        values = predictions.astype(np.float64) * self.spread + self.centre
        if not self.sign:
            return values
        nearest = self.sign * self.least_size or 0.0  # and never -0.0
        return np.where(self.sign * values < self.least_size, nearest, values)

    def bounded(self, values: Floats) -> Floats:
        """The ends of intervals, kept to the target's side of zero."""
        return np.where(self.sign * values < 0, 0.0, values) if self.sign else values

    def usual(self, n_rows: int, metric: str) -> Floats:
        """The predictions of a baseline that ignores the row."""
        value = self.median if metric == "mae" else self.centre
        return np.tile(self.shares or (value,), (n_rows, 1))

    def measure(
        self, metric: str, y: Labels, predictions: Floats, class_weights: Floats | float = 1
    ) -> float:
        """A metric's value. `class_weights` weighs the classes before the likeliest is chosen."""
        definition = METRICS[metric]
        if definition.decides:
            predictions = predictions * class_weights
        if definition.one_sided and self.task == "binary":
            return definition.measure(y, predictions, np.array([self.positive]))
        return definition.measure(y, predictions, self._trained)

    @cached_property
    def _trained(self) -> Rows:
        """An evaluation may add classes with no share. They make errors, but change no metric."""
        return np.flatnonzero(self.shares) if self.shares else np.arange(len(self.classes))

    def _class_numbers(self, labels: pl.Series) -> pl.Series:
        """A label is the class that it spells exactly, or else the one that it spells loosely."""
        names = as_text(pl.Series(self.classes, strict=False)).to_list()
        truth_keys = [label_key(name, yes_or_no=True) for name in names]
        yes_or_no = truth_keys.count(True) == truth_keys.count(False) == 1
        loose = {label_key(name, yes_or_no): number for number, name in enumerate(names)}
        numbers = {
            label: loose.get(label_key(label, yes_or_no)) for label in labels.drop_nulls().unique()
        }
        numbers |= {name: number for number, name in enumerate(names)}
        return labels.replace_strict(numbers, default=None, return_dtype=pl.Int64)
