"""Random samples of rows, as the number of times that each row is drawn."""

import numpy as np
from numpy.typing import NDArray

from burnish.parallel.kernels import kernel


class Bootstrap:
    """Draws rows with replacement, each with a chance in proportion to its weight."""

    def __init__(self, weights: NDArray[np.float64]) -> None:
        self._rows = len(weights)
        even = weights.min() == weights.max()
        self._ends = np.empty(0) if even else np.cumsum(weights)
        self._ends /= self._ends[-1:].copy()
        self._guide = np.zeros(len(self._ends) + 2, np.int64)
        if not even:
            _fill_guide(self._ends, self._guide)

    def counts(self, samples: int, draws: int, random: np.random.Generator) -> NDArray[np.float64]:
        """How often each row comes up, in each of some samples of so many draws."""
        counts = np.zeros((samples, self._rows))
        _count(random.random((samples, draws)), self._ends, self._guide, counts)
        return counts


@kernel
def _fill_guide(ends: NDArray[np.float64], guide: NDArray[np.int64]) -> None:
    """For each equal step from 0 to 1, a row at or before the one whose share holds it."""
    for row in range(len(ends)):
        guide[int(ends[row] * len(ends)) + 1] = row + 1
    for step in range(1, len(guide)):
        guide[step] = max(guide[step], guide[step - 1])


@kernel
def _count(
    chances: NDArray[np.float64],
    ends: NDArray[np.float64],
    guide: NDArray[np.int64],
    counts: NDArray[np.float64],
) -> None:
    rows = counts.shape[1]
    for sample in range(len(chances)):
        for chance in chances[sample]:
            row = min(int(chance * rows), rows - 1)
            if len(ends):
                row = guide[row]
                while ends[row] <= chance:
                    row += 1
            counts[sample, row] += 1
