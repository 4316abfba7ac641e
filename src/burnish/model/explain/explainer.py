"""Each column's share of each prediction, adding up exactly.

The shares are a surrogate's Shapley values. What the surrogate misses of a prediction, the
remainder, is then shared out among the columns, and its size says how far to trust the shares.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.features.matrix import Matrix
from burnish.folds import Floats, Rows
from burnish.model.explain.background import Background
from burnish.model.explain.space import PointSpace
from burnish.model.explain.surrogate import Surrogate
from burnish.parallel.threads import spans

CHUNK_CELLS = 4_000_000  # of points that are held at once
LARGE_REMAINDER = 0.25  # in standard deviations of the model's answers
ROUGH_PART = 0.75  # of the total size of a row's shares; a larger remainder may reorder its reasons


@dataclass(frozen=True)
class Fit:
    """How well the surrogate matched the model on some rows, as sums that batches can add up."""

    rows: int = 0
    rough_rows: int = 0
    missed: float = 0.0  # the sum of the squared remainders
    variation: float = 0.0  # the sum of the predictions' squared distances from the base
    usual_variation: float = 0.0  # what that would be for as many rows of the background

    def __add__(self, other: "Fit") -> "Fit":
        return Fit(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def fidelity(self) -> float:
        """R² of the surrogate. Rows that all lie near the base leave it little to get wrong."""
        total = max(self.variation, self.usual_variation)
        return max(0.0, 1 - self.missed / total) if total else 1.0


@dataclass(frozen=True)
class Shares:
    """`base` plus the row sums of `contributions` is `prediction`. Each has a line for each row."""

    outputs: Rows  # the class that is explained, or 0 for a number
    base: Floats
    contributions: Floats
    prediction: Floats
    is_rough: NDArray[np.bool_]  # the remainder is nearly as large as all the shares
    fit: Fit

    def take(self, rows: Rows) -> "Shares":
        """Some of the rows. The fit stays that of them all."""
        arrays = {name: each[rows] for name, each in vars(self).items() if name != "fit"}
        return Shares(**arrays, fit=self.fit)


@dataclass(frozen=True, eq=False)
class Explainer:
    """A model's background and surrogate. It never changes, so threads may share one."""

    space: PointSpace
    background: Background
    surrogate: Surrogate

    @classmethod
    def of(cls, space: PointSpace, background: Background) -> Self:
        """Fit the surrogate, which takes about a second."""
        return cls(space, background, Surrogate.fit(space, background))

    def explain(self, table: pl.DataFrame, values: Floats, output: int | None) -> Shares:
        """The shares for a clean table and its predicted `values`.

        `output` is the class to explain, 0 for a number, or None for each row's predicted class.
        """
        outputs = self._outputs(values, output)
        chunks = spans(table.height, 1 + table.height * len(self.space.owners) // CHUNK_CELLS)
        parts = [
            self._contributions(self.space.points(table[span]), values[span], outputs[span])
            for span in chunks
            if table.height
        ]
        empty = np.empty((0, self.space.n_columns)), np.empty(0), np.empty(0, bool)
        return self._shares(values, outputs, *map(np.concatenate, zip(empty, *parts, strict=True)))

    def explain_points(self, points: Matrix, output: int | None) -> Shares:
        """As `explain`, for drawn rows."""
        values = self.space.answers(points)
        outputs = self._outputs(values, output)
        return self._shares(values, outputs, *self._contributions(points, values, outputs))

    def _outputs(self, values: Floats, output: int | None) -> Rows:
        if output is None:
            chosen: Rows = np.argmax(values * self.space.pipeline.class_weights, axis=1)
            return chosen
        return np.full(len(values), output)

    def _shares(
        self,
        values: Floats,
        outputs: Rows,
        contributions: Floats,
        remainders: Floats,
        is_rough: NDArray[np.bool_],
    ) -> Shares:
        base, prediction = self.surrogate.mean[outputs], _own(values, outputs)
        fit = Fit(
            rows=len(values),
            rough_rows=int(is_rough.sum()),
            missed=float((remainders**2).sum()),
            variation=float(((prediction - base) ** 2).sum()),
            usual_variation=float((self.surrogate.spreads[outputs] ** 2).sum()),
        )
        return Shares(outputs, base, contributions, prediction, is_rough, fit)

    def _contributions(
        self, points: Matrix, values: Floats, outputs: Rows
    ) -> tuple[Floats, Floats, NDArray[np.bool_]]:
        """The contributions, the remainders that had to be shared out, and which rows are rough.

        The surrogate's errors grow more slowly than its shares, so a remainder is shared out by
        their square roots.
        """
        shares = self.surrogate.shapley_values(points, outputs)
        remainders = _own(values, outputs) - self.surrogate.mean[outputs] - shares.sum(axis=1)
        least = LARGE_REMAINDER * self.surrogate.spreads[outputs]
        if len(large := np.flatnonzero(np.abs(remainders) > least)):
            traced = self._traced(points[large], remainders[large], outputs[large])
            shares[large] += traced
            remainders[large] -= traced.sum(axis=1)
        sizes = np.abs(shares)
        weights = np.where(sizes.any(axis=1, keepdims=True), np.sqrt(sizes), 1)
        shares += remainders[:, None] * weights / weights.sum(axis=1, keepdims=True)
        if self.space.n_columns == 1:  # its share is the whole, whatever the surrogate says
            remainders[:] = 0
        is_rough = np.abs(remainders) > np.maximum(least, ROUGH_PART * sizes.sum(axis=1))
        return shares, remainders, is_rough

    def _traced(self, points: Matrix, remainders: Floats, outputs: Rows) -> Floats:
        """What of each remainder is due to cells that the surrogate never met, by row and column.

        A rare category or an extreme number may be a row's main reason. So the model itself is
        asked how much of the remainder goes away when that cell takes its column's median.
        """
        is_novel = self.background.is_novel(points, self.space)
        median = self.background.quantiles[len(self.background.quantiles) // 2]
        rows, columns = np.nonzero(is_novel)
        parts, batch = np.zeros(is_novel.shape), 1 + CHUNK_CELLS // len(median)
        for at in range(0, len(rows), batch):
            row, column = rows[at : at + batch], columns[at : at + batch]
            probes = np.where(self.space.owners == column[:, None], median, points[row])
            missed = self.space.answers(probes) - self.surrogate.answers(probes)
            parts[row, column] = 1 - _own(missed, outputs[row]) / remainders[row]
        parts = parts.clip(0, 1).round(1)  # so that a row gets the same alone as in a batch
        traced: Floats = remainders[:, None] * parts / parts.sum(axis=1, keepdims=True).clip(1)
        return traced


def _own(values: Floats, outputs: Rows) -> Floats:
    own: Floats = values[np.arange(len(values)), outputs]
    return own
