"""The tables of a discriminant analysis as it is taught."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from burnish.jobs.project.components import MOST_SQUARE, by_name, labelled
from burnish.jobs.project.samples import Samples
from burnish.projection.accuracy import Classification
from burnish.projection.axes import eigenpairs
from burnish.projection.canonical import Functions, WilksTests
from burnish.projection.factors import SINGULAR
from burnish.projection.moments import Floats, ScatterMoments


@dataclass(frozen=True)
class DiscriminantAnalysis:
    """The discriminant functions, their tests, and how they classify."""

    samples: Samples
    classes: list[str]
    functions: Functions
    wilks: WilksTests | None
    classification: Classification
    centre: Floats  # the mean of the samples that have a class, in the columns' own units
    is_refitted: bool  # the scores needed shrinkage, and the functions are without it

    @property
    def names(self) -> list[str]:
        """LD1, LD2 and so on."""
        return [f"LD{number + 1}" for number in range(len(self.functions.eigenvalues))]

    @property
    def unstandardised(self) -> Floats:
        """The coefficients of the columns in their own units, with the constants as a last row."""
        coefficients = self.functions.coefficients / self.samples.matrix.scales[:, None]
        return np.vstack([coefficients, -self.centre @ coefficients])

    def tables(self) -> dict[str, pl.DataFrame]:
        """The tables that are saved, by name."""
        functions, names = self.functions, self.names
        columns = by_name(names, functions.standardised, "_standardised")
        columns |= by_name(names, functions.structure, "_structure")
        columns |= by_name(names, self.unstandardised[:-1], "_unstandardised")
        columns["wilks_lambda"] = functions.lambdas
        columns["f"] = functions.f_ratios
        columns["p_value"] = functions.p_values
        tables = {
            "wilks": self._wilks(),
            "coefficients": labelled("feature", self.samples.matrix.features, columns),
            "centroids": labelled("class", self.classes, by_name(names, functions.centroids)),
        }
        if len(self.classes) <= MOST_SQUARE:
            counts = self.classification.confusion(self.classification.held_out)
            tables["confusion"] = labelled("actual", self.classes, by_name(self.classes, counts))
        return tables

    def facts(self) -> dict[str, Any]:
        """For the summary."""
        accuracy = asdict(self.classification.accuracy)
        return {"accuracy": accuracy, "wilks": self._wilks().to_dicts()}

    def _wilks(self) -> pl.DataFrame:
        columns: dict[str, Any] = {
            "eigenvalue": self.functions.eigenvalues,
            "canonical_correlation": self.functions.canonical_correlations,
            "constant": self.unstandardised[-1],
        }
        if self.wilks:
            columns["wilks_lambda"] = self.wilks.lambdas
            columns["chi_square"] = self.wilks.chi_squares
            columns["df"] = self.wilks.df
            columns["p_value"] = self.wilks.p_values
        return labelled("function", self.names, columns)


def rank_for_tests(X: Floats, n_classes: int) -> int:
    """The number of independent features, or 0 if they are too many for Wilks' lambda."""
    if X.shape[1] > MOST_SQUARE:
        return 0
    eigenvalues, _ = eigenpairs(ScatterMoments.of(X).scatter)
    rank = int(np.count_nonzero(eigenvalues > SINGULAR * eigenvalues[0]))
    return rank if rank <= len(X) - n_classes else 0
