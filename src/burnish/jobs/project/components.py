"""The tables of a principal component analysis as it is taught."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from burnish.errors import BurnishError
from burnish.files.names import unused_name
from burnish.jobs.project.samples import Samples
from burnish.messages import Option
from burnish.projection.axes import project
from burnish.projection.factors import Adequacy, Factors, as_correlations, n_above_average
from burnish.projection.moments import Floats, ScatterMoments
from burnish.projection.pca import PrincipalComponents
from burnish.projection.summary import Axes

MOST_SQUARE = 200  # features in a table of each against each; its cost grows with their cube
MOST_ROTATED = 30  # a sweep of varimax turns every pair
COMPOSITE, RANK = "composite", "rank"
RANK_DIGITS = 12  # equal samples get equal ranks, however their products were rounded


@dataclass(frozen=True)
class ComponentAnalysis:
    """The retained components, and all that is worked out from them."""

    samples: Samples
    axes: Axes
    fitted: PrincipalComponents
    unrotated: Factors
    rotated: Factors | None
    is_asked: bool  # whether the user said how many to retain
    means: Floats | None  # of the columns before they were standardised, if they were

    @classmethod
    def of(
        cls,
        samples: Samples,
        axes: Axes,
        fitted: PrincipalComponents,
        *,
        n_asked: int | None,
        means: Floats | None,
        rotate: bool,
    ) -> Self:
        """Retain `n_asked` components, or those that Kaiser's rule keeps."""
        matrix = samples.matrix
        count = n_asked or n_above_average(axes.eigenvalues, fitted.total / matrix.rank)
        if not n_asked and len(matrix.features) > MOST_SQUARE:
            count = min(count, axes.count)  # among thousands of genes the rule keeps them all
        if rotate and count > MOST_ROTATED:
            raise BurnishError(
                "At most {most} components can be rotated, and {count:,} are retained. Ask for "
                "fewer with {components}.",
                most=MOST_ROTATED,
                count=count,
                components=Option("components"),
            )
        unrotated = Factors.of(fitted.axes[:count], axes.eigenvalues[:count])
        rotated = unrotated.rotated() if rotate else None
        return cls(samples, axes, fitted, unrotated, rotated, bool(n_asked), means)

    @property
    def is_standardised(self) -> bool:
        """Whether the components are those of the correlation matrix."""
        return self.means is not None

    @property
    def final(self) -> Factors:
        """The factors that the composite score is made of."""
        return self.rotated or self.unrotated

    @cached_property
    def square(self) -> Floats | None:
        """The correlation matrix, or unscaled the covariance matrix. A wide table has none."""
        values, scatter = self.samples.matrix.values, self.fitted.scatter
        if values.shape[1] > MOST_SQUARE:
            return None
        if scatter is None:
            scatter = ScatterMoments.of(values).scatter
        return as_correlations(scatter) if self.is_standardised else scatter / (len(values) - 1)

    @cached_property
    def adequacy(self) -> Adequacy | None:
        """KMO and Bartlett's test of the numbers. A category's flags would make them undefined."""
        size = self.samples.n_numbers
        if self.square is None or size < 2:
            return None
        return Adequacy.of(as_correlations(self.square[:size, :size]), self.fitted.rows)

    def correlations(self, factors: Factors) -> Floats:
        """The component matrix: each feature's correlation with each factor."""
        return np.asarray(factors.loadings / self.axes.deviations[:, None])

    @property
    def communalities(self) -> Floats:
        """The share of each feature's variance that the retained components hold."""
        return np.asarray(np.square(self.correlations(self.unrotated)).sum(axis=1))

    @property
    def score_coefficients(self) -> Floats:
        """From features with a variance of one to final factors with a variance of one."""
        return np.asarray(self.final.weights * self.axes.deviations[:, None])

    @property
    def composite_weights(self) -> Floats:
        """Each final factor's share of the variance that is retained."""
        return np.asarray(self.final.variances / self.final.variances.sum())

    @cached_property
    def composite(self) -> dict[str, Any]:
        """Each sample's scores on the final factors, their weighted sum, and its rank from 1.

        As in the textbooks, a component's scores have its eigenvalue as their variance, and a
        rotated factor's have a variance of one.
        """
        spreads = 1 if self.rotated else np.sqrt(self.final.variances)
        weights = self.final.weights * spreads
        scores = project(self.samples.matrix.values, self.fitted.mean, weights.T)
        composite = scores @ self.composite_weights
        relative = pl.Series(composite / np.abs(composite).max()).round(RANK_DIGITS)
        ranks = relative.rank("min", descending=True).cast(pl.Int64)
        return by_name(self.final.names, scores) | {COMPOSITE: composite, RANK: ranks}

    def tables(self) -> dict[str, pl.DataFrame]:
        """The tables that are saved, by name."""
        features, tables = self.samples.matrix.features, {}
        if self.square is not None:
            name = "correlations" if self.is_standardised else "covariances"
            tables[name] = labelled("feature", features, by_name(features, self.square))
        columns: dict[str, Any] = by_name(self.unrotated.names, self.correlations(self.unrotated))
        columns["communality"] = self.communalities
        if self.rotated:
            columns |= by_name(self.rotated.names, self.correlations(self.rotated))
        columns |= by_name(self.final.names, self.score_coefficients, "_score_coefficient")
        if self.adequacy:
            own = self.adequacy.kmo_by_column
            columns["kmo"] = pl.Series(own).extend_constant(None, len(features) - len(own))
        tables["components"] = labelled("feature", features, columns)
        return tables | {COMPOSITE: self.samples.beside(self.composite)}

    def facts(self) -> dict[str, Any]:
        """For the summary."""
        tests = self.adequacy
        bartlett = tests and {key: getattr(tests, key) for key in ("chi_square", "df", "p_value")}
        weights = dict(zip(self.final.names, self.composite_weights.tolist(), strict=True))
        return {"kmo": tests and tests.kmo, "bartlett": bartlett, "composite_weights": weights}


def by_name(names: list[str], matrix: Any, suffix: str = "") -> dict[str, Any]:
    """A matrix's columns under these names."""
    return {name + suffix: column for name, column in zip(names, matrix.T, strict=True)}


def labelled(heading: str, labels: list[str], columns: dict[str, Any]) -> pl.DataFrame:
    """Columns after one of labels, whose heading gives way to a column of the same name."""
    return pl.DataFrame({unused_name(heading, columns): labels} | columns)
