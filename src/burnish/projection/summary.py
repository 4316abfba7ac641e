"""What a projection found, as plain arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from burnish.projection.moments import Floats


@dataclass(frozen=True)
class Axes:
    """Components or discriminants. The spectrum may go on further than the scores do."""

    prefix: str
    loadings: Floats  # a row an axis
    scores: Floats  # a column an axis
    count: int  # how many of them were asked for; the plots may need more
    eigenvalues: Floats
    singular_values: Floats
    shares: Floats
    covariances: Floats  # of each feature with each axis's standardised scores
    correlations: Floats
    deviations: Floats  # each feature's standard deviation, over n - 1

    @classmethod
    def of(
        cls,
        prefix: str,
        values: Floats,
        loadings: Floats,
        scores: Floats,
        *,
        count: int,
        eigenvalues: Floats,
        singular_values: Floats,
        shares: Floats,
    ) -> Self:
        """Add how each of the features in `values` goes with each axis."""
        standard = (scores - scores.mean(axis=0)) / scores.std(axis=0)
        # The scores add up to zero only to rounding, which a large offset would magnify.
        products = standard.T @ values - np.outer(standard.sum(axis=0), values[0])
        covariances = products / len(values)
        spreads = values.std(axis=0)
        correlations = np.clip(covariances / spreads, -1, 1)
        deviations = spreads * (len(values) / (len(values) - 1)) ** 0.5
        if prefix == "LD":  # a discriminant is the same in any units
            covariances = correlations
        spectrum = eigenvalues, singular_values, shares
        return cls(
            prefix, loadings, scores, count, *spectrum, covariances, correlations, deviations
        )

    @property
    def names(self) -> list[str]:
        """PC1, PC2 and so on, for the whole spectrum."""
        return [f"{self.prefix}{number + 1}" for number in range(len(self.shares))]

    def leading(self, axis: int, count: int) -> NDArray[np.intp]:
        """The features that go most with an axis."""
        return np.argsort(-np.abs(self.covariances[axis]).round(12), kind="stable")[:count]
