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
LARGE_REMAINDER = 0.4  # in standard deviations of the model's answers
# A large remainder as a part of the total size of its row's shares. Past the first, its cause is
# looked for. Past the second, with no cause found, the leading reason is wrong half the time.
ASKED_PART, ROUGH_PART = 0.25, 0.5
MOST_PROBED = 24  # columns of a row with a large remainder; each costs a prediction
SOLE_CAUSE = 0.5  # a large remainder is accounted for, if so much of it is one column's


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
    is_rough: NDArray[np.bool_]  # a large remainder could not be traced to any column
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
        """The contributions, the remainders that they include, and which rows are rough.

        A small remainder goes to the columns in proportion to their shares. A large one often has
        one cause that the background lacks, such as a rare category, so the model itself is asked.
        """
        shapley = self.surrogate.shapley_values(points, outputs)
        remainders = _own(values, outputs) - self.surrogate.mean[outputs] - shapley.sum(axis=1)
        sizes = np.abs(shapley).sum(axis=1, keepdims=True)
        weights = np.where(sizes > 0, np.abs(shapley), 1)
        weights /= weights.sum(axis=1, keepdims=True)

        spreads = self.surrogate.spreads[outputs]
        is_large = np.abs(remainders) > LARGE_REMAINDER * spreads
        is_rough = is_large & (np.abs(remainders) > ROUGH_PART * sizes[:, 0])
        is_asked = is_large & (np.abs(remainders) > ASKED_PART * sizes[:, 0]) & (spreads > 0)
        if len(asked := np.flatnonzero(is_asked)):
            traced = self._traced(points[asked], remainders[asked], outputs[asked])
            total = traced.sum(axis=1, keepdims=True)
            caused = traced / total.clip(1) + weights[asked] * (1 - total).clip(0)
            has_cause = traced.max(axis=1) >= SOLE_CAUSE * total[:, 0].clip(1)
            weights[asked[has_cause]] = caused[has_cause]
            is_rough[asked[has_cause]] = False
        return shapley + remainders[:, None] * weights, remainders, is_rough

    def _traced(self, points: Matrix, remainders: Floats, outputs: Rows) -> Floats:
        """The part of a row's remainder that goes away when one column takes its median.

        The shape is (rows, columns). The parts are rounded, so that a row gets the same alone as
        in a batch, and squared, so that many small ones count for little.
        """
        median = self.background.quantiles[len(self.background.quantiles) // 2]
        traced = np.zeros((len(points), self.space.n_columns))
        columns = self.surrogate.boxes.leading_columns[:MOST_PROBED]
        is_changed = self.space.owners == columns[:, None]
        for span in spans(len(points), 1 + len(points) * is_changed.size // CHUNK_CELLS):
            probes = np.where(is_changed, median, points[span, None]).reshape(-1, len(median))
            missed = self.space.answers(probes) - self.surrogate.answers(probes)
            left = _own(missed, outputs[span].repeat(len(columns))).reshape(-1, len(columns))
            traced[span, columns] = 1 - left / remainders[span, None]
        return np.square(traced.clip(0, 1).round(1))


def _own(values: Floats, outputs: Rows) -> Floats:
    own: Floats = values[np.arange(len(values)), outputs]
    return own
