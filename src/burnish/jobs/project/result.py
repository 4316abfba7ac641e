"""The result of `pca` or `lda`, and the files that it is saved as."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from burnish.files.write import table_output
from burnish.jobs.clean.result import LEDGER, REPORT
from burnish.jobs.project import report
from burnish.jobs.project.components import COMPOSITE, ComponentAnalysis
from burnish.jobs.project.discriminants import DiscriminantAnalysis
from burnish.jobs.project.samples import Samples
from burnish.outputs import Inputs, Output
from burnish.projection.accuracy import Accuracy
from burnish.projection.factors import Adequacy
from burnish.projection.summary import Axes
from burnish.report.page import Block, Page
from burnish.report.result import Reported


@dataclass(frozen=True, repr=False, eq=False)
class Projection(Reported):
    """Scores, loadings and eigenvalues. The tables are pandas if pandas was given."""

    samples: Samples
    axes: Axes
    analysis: ComponentAnalysis | DiscriminantAnalysis

    @property
    def accuracy(self) -> Accuracy | None:
        """Of `lda` alone: the shares of samples that are put in the right class."""
        return report.accuracy_of(self.analysis)

    @property
    def adequacy(self) -> Adequacy | None:
        """Of `pca` alone: the KMO measure and Bartlett's test, where they can be worked out."""
        return self.analysis.adequacy if isinstance(self.analysis, ComponentAnalysis) else None

    @cached_property
    def tables(self) -> dict[str, Any]:
        """The textbook's tables, by the names that their files have.

        From `pca`: "correlations" or "covariances", "components" and "composite". From `lda`:
        "wilks", "coefficients", "centroids" and "confusion".
        """
        in_kind = self.samples.source.in_kind
        return {
            name: self._by_sample(table) if name == COMPOSITE else in_kind(table)
            for name, table in self.analysis.tables().items()
        }

    @cached_property
    def scores(self) -> Any:
        """A row a sample, in the input's order: its names, its colour or class, and its scores."""
        return self._by_sample(self._scores())

    @cached_property
    def loadings(self) -> Any:
        """A row a feature: its weight in each component."""
        return self.samples.source.in_kind(self._loadings())

    @cached_property
    def eigenvalues(self) -> Any:
        """A row a component: its eigenvalue, singular value, share and cumulative share."""
        return self.samples.source.in_kind(self._eigenvalues())

    @property
    def changes(self) -> Any:
        """The ledger of the cleaning."""
        return self.samples.source.in_kind(self.samples.cleaned.ledger)

    @property
    def notes(self) -> list[str]:
        """How the table was read, encoded, filled and scaled."""
        return [*self.samples.cleaned.notes, *map(str, report.preparation(self.samples))]

    @property
    def left_out(self) -> dict[str, str]:
        """The columns that took no part, each with the reason."""
        return {name: str(why.value) for name, why in self.samples.matrix.left_out.items()}

    @property
    def warnings(self) -> list[str]:
        """Why the picture should not be trusted, if it should not."""
        return list(map(str, report.warnings(self.samples, self.axes, self.accuracy)))

    @property
    def inputs(self) -> Inputs:
        return self.samples.source.inputs + self.samples.cleaned.options.inputs

    def outputs(self, path: Path) -> list[Output]:
        """The scores, and beside them the other tables, any ledger and the report."""
        scores = scores_path(path)
        beside = {"loadings": self._loadings(), "eigenvalues": self._eigenvalues()}
        outputs = [table_output(self._scores(), scores)]
        for name, table in (beside | self.analysis.tables()).items():
            outputs.append(table_output(table, scores.with_suffix(f".{name}{scores.suffix}")))
        cleaned, ledger = self.samples.cleaned, scores.with_suffix(LEDGER)
        if cleaned.ledger.height or ledger.exists():
            outputs.append(cleaned.ledger_output(ledger))
        return [*outputs, self.report_output(scores.with_suffix(REPORT))]

    def summary(self) -> dict[str, Any]:
        axes, features = self.axes, self.samples.matrix.features
        components = self._eigenvalues().head(axes.count).to_dicts()
        for axis, facts in enumerate(components):
            facts["leading"] = [features[at] for at in axes.leading(axis, report.LEADING)]
        return {
            "samples": len(axes.scores),
            "features": len(features),
            "components": components,
            **self.analysis.facts(),
            "left_out": self.left_out,
            "warnings": self.warnings,
            "notes": self.notes,
        }

    def overview(self) -> Sequence[Block]:
        return report.overview(self.samples, self.axes, self.analysis)

    def page(self) -> Page:
        return report.page(self.samples, self.axes, self.analysis)

    def __repr__(self) -> str:
        (count, features), held = self.samples.matrix.values.shape, self.axes.shares[:2].sum()
        first = " and ".join(self.axes.names[:2])
        return f"<Projection of {count:,} × {features:,}: {held:.0%} in {first}>"

    def _by_sample(self, table: pl.DataFrame) -> Any:
        """A table with a row a sample, which has pandas' index if the samples are its rows."""
        source, cleaned = self.samples.source, self.samples.cleaned
        if self.samples.numbers is None or cleaned.recipe.reshaping.unpivot:
            return source.in_kind(table)
        return source.rows_in_kind(table, cleaned.rows)

    def _scores(self) -> pl.DataFrame:
        names = self.axes.names[: self.axes.count]
        return self.samples.beside(dict(zip(names, self.axes.scores.T, strict=False)))

    def _loadings(self) -> pl.DataFrame:
        columns = dict(zip(self.axes.names[: self.axes.count], self.axes.loadings, strict=False))
        return pl.DataFrame({"feature": self.samples.matrix.features} | columns)

    def _eigenvalues(self) -> pl.DataFrame:
        return pl.DataFrame(
            {
                "component": self.axes.names,
                "eigenvalue": self.axes.eigenvalues,
                "singular_value": self.axes.singular_values,
                "share": self.axes.shares,
                "cumulative_share": self.axes.shares.cumsum().clip(max=1),
            }
        )


def scores_path(path: Path) -> Path:
    """Where the scores go. A path with no suffix is a folder."""
    return path / "scores.csv" if path.expanduser().is_dir() or not path.suffix else path
