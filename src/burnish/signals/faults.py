"""What every detector returns: stretches of a series, each with a kind and a strength."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Places = NDArray[np.intp]
Mask = NDArray[np.bool_]
Kinds = NDArray[np.int8]

SURE = 1.0  # a strength is the evidence as a multiple of what a detector needs to be sure
DOUBTFUL = 0.8  # anything weaker is not worth a reader's time
FILLABLE_SHARE = 0.02
FILLABLE_POINTS = 100


class Kind(IntEnum):
    """Where faults overlap, a point takes the kind that comes first here."""

    MISSING = 1
    OUT_OF_RANGE = 2
    CODE = 3
    DROPOUT = 4
    PULSE = 5
    STUCK = 6
    SHIFT = 7
    BURST = 8
    SPIKE = 9
    WINDOW = 10

    @property
    def label(self) -> str:
        """The kind as users see it."""
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Faults:
    """Stretches from `start` up to, but not including, `stop`."""

    start: Places
    stop: Places
    kind: Kinds
    strength: Floats

    @classmethod
    def of(cls, start: Any, stop: Any, kind: Any, strength: Any = np.inf) -> "Faults":
        """The stretches that are at least doubtful. One kind or strength may stand for all."""
        start, stop = np.asarray(start, np.intp), np.asarray(stop, np.intp)
        faults = cls(
            start, stop, np.full(len(start), kind, np.int8), np.full(len(start), strength, float)
        )
        return faults[faults.strength >= DOUBTFUL]

    @classmethod
    def joined(cls, parts: Sequence["Faults"]) -> "Faults":
        """All the faults of several detectors, in order of their starts."""
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        faults = cls(*map(np.concatenate, fields))
        return faults[np.argsort(faults.start, kind="stable")]

    def __getitem__(self, chosen: Mask | Places) -> "Faults":
        return Faults(*(field[chosen] for field in vars(self).values()))

    def __len__(self) -> int:
        return len(self.start)

    def at(self, places: Places) -> "Faults":
        """Faults found among some `places` of a series, as stretches of the whole."""
        return Faults(places[self.start], places[self.stop - 1] + 1, self.kind, self.strength)

    def points(self) -> Places:
        """Every place that a fault covers, fault by fault."""
        return points(self.start, self.stop)

    def mask(self, length: int) -> Mask:
        """True wherever there is a fault."""
        mask = np.zeros(length, bool)
        mask[self.points()] = True
        return mask


NO_FAULTS = Faults.of([], [], Kind.SPIKE)


def points(start: Places, stop: Places) -> Places:
    """The ranges from each start to its stop, one after another."""
    lengths = stop - start
    return np.asarray(np.arange(lengths.sum()) + np.repeat(stop - lengths.cumsum(), lengths))


def reduced(operation: np.ufunc, values: NDArray[Any], lengths: Places) -> NDArray[Any]:
    """One value for each of the consecutive pieces of `values` that have these lengths."""
    return np.asarray(operation.reduceat(values, lengths.cumsum() - lengths))


def runs(mask: Mask) -> tuple[Places, Places]:
    """The start and stop of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def longest_fillable(length: int) -> int:
    """The longest gap that a series of this length says enough about."""
    return max(FILLABLE_POINTS, int(FILLABLE_SHARE * length))


def bridged(values: Floats, good: Mask) -> Floats:
    """A copy with straight lines across everything that is not good."""
    start, stop = runs(~good)
    if not len(start):
        return values.copy()
    anchors = np.column_stack([start - 1, stop]).ravel()
    anchors = anchors[(anchors >= 0) & (anchors < len(values))]
    whole, gaps = values.copy(), points(start, stop)
    whole[gaps] = np.interp(gaps, anchors, values[anchors])
    return whole
