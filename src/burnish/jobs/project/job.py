"""Principal components and linear discriminants of a table as it was saved."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from burnish.cells.text import as_text
from burnish.cleaning.options import CleanOptions
from burnish.errors import BurnishError
from burnish.features.dense import Omission
from burnish.features.onehot import Levels
from burnish.files.options import ReadOptions
from burnish.files.source import Source
from burnish.frames import Data
from burnish.jobs.project.components import ComponentAnalysis
from burnish.jobs.project.discriminants import DiscriminantAnalysis, rank_for_tests
from burnish.jobs.project.options import ProjectOptions
from burnish.jobs.project.result import Projection
from burnish.jobs.project.samples import Samples, load_samples
from burnish.messages import Message, Option
from burnish.options import keywords
from burnish.projection.accuracy import cross_validate
from burnish.projection.axes import project
from burnish.projection.canonical import Functions, WilksTests
from burnish.projection.lda import Shrinkage, fit_lda
from burnish.projection.pca import fit_pca
from burnish.projection.summary import Axes
from burnish.reshaping.options import ShapeOptions

USUAL_COMPONENTS = 10
PLOTTED = 3
ALL_EIGENVALUES = 1500  # up to this many, finding every one takes well under a second
SOME_EIGENVALUES = 20  # beyond it, enough for a scree plot
NO_VARIANCE = 1e-26  # as a share of the largest: what rounding leaves where columns are collinear
ROWS_A_FEATURE = 3  # with fewer, the within-class covariance is too noisy to invert unshrunk
# This changes no ordinary result, but finds a direction that has no spread within the classes.
TRACE_OF_SHRINKAGE = 1e-8
MOST_NUMBERED_CLASSES = 20  # numbers with fractions are measurements if they have more values
STANDARDISED = Message(
    "Standardised every feature, so that none counts for more because of its unit."
)
CENTRED = Message(
    "Centred the features but did not standardise them: loadings are in their own units."
)


@keywords()
def pca(
    data: Data,
    components: int | float | None = None,
    *,
    color: str | None = None,
    rotate: bool = False,
    options: ProjectOptions,
    cleaning: CleanOptions,
    shape: ShapeOptions,
    reading: ReadOptions,
) -> Projection:
    """The principal components of a table, which may be dirty.

    It is cleaned, its categories are encoded, its gaps are filled and its columns are standardised.

    Parameters
    ----------
    data : path, frame, records, or a list of them
        The table. Several files, or a folder, are stacked.
    components : int or float, optional
        A count, or a share of the variance such as 0.9. By default up to 10 are scored, and the
        component matrix and the composite score take those with an eigenvalue above the average.
    color : str, optional
        A column that colours the plots and is not analysed. With `transpose`, it names a row.
    rotate : bool
        Rotate the retained components by varimax. The composite score is then of the rotated ones.

    Returns
    -------
    Projection
        With `.scores`, `.loadings`, `.eigenvalues`, `.report(path)` and `.save(path)`. `.tables`
        has the textbook's tables, and `.adequacy` the KMO measure and Bartlett's test.

    Examples
    --------
    >>> pca("examples/flats.xlsx", components=2).eigenvalues["component"][:2].to_list()
    ['PC1', 'PC2']
    """
    _check_components(components)
    samples = load_samples(Source(data, reading), color, options, cleaning=cleaning, shape=shape)
    matrix = samples.matrix
    if samples.group is not None:
        matrix.left_out[samples.group.name] = Omission.COLOR
    means = matrix.values.mean(axis=0)
    _scale(samples, standardise=options.scale, say_so=options.scale)
    rank = min(matrix.rank, len(matrix.values) - 1)
    is_share = isinstance(components, float)
    n_solved = rank
    if not is_share and rank > ALL_EIGENVALUES:
        n_solved = min(rank, max(SOME_EIGENVALUES, int(components or 0)))
    fitted = fit_pca(matrix.values, n_solved)
    n_real = int(np.count_nonzero(fitted.variances > NO_VARIANCE * fitted.variances[0]))
    if is_share:
        components = min(n_real, 1 + int((fitted.shares.cumsum() < components).sum()))
    count = _count(components, n_real, samples)
    loadings = fitted.axes[: min(n_real, max(count, PLOTTED))]
    axes = Axes.of(
        "PC",
        matrix.values,
        loadings,
        project(matrix.values, fitted.mean, loadings),
        count=count,
        eigenvalues=fitted.variances[:n_real],
        singular_values=fitted.singular_values[:n_real],
        shares=fitted.shares[:n_real],
    )
    analysis = ComponentAnalysis.of(
        samples,
        axes,
        fitted,
        n_asked=count if components else None,
        means=means if options.scale else None,
        rotate=rotate,
    )
    return Projection(samples, axes, analysis)


@keywords()
def lda(
    data: Data,
    target: str,
    components: int | None = None,
    *,
    options: ProjectOptions,
    cleaning: CleanOptions,
    shape: ShapeOptions,
    reading: ReadOptions,
) -> Projection:
    """The directions that best part the classes of `target`, in a table prepared as for `pca`.

    The scores do not depend on `scale`: without it, the loadings are in each column's own unit.

    Parameters
    ----------
    data : path, frame, records, or a list of them
        The table. Several files, or a folder, are stacked.
    target : str
        The column of classes.
    components : int, optional
        How many discriminants to keep. The default is up to 10.

    Returns
    -------
    Projection
        As from `pca`. Its `.accuracy` is on rows that were held out, and `.tables` has Wilks'
        lambda, the coefficients and the confusion table.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> lda(load_wine(as_frame=True).frame, "target").accuracy.held_out > 0.9
    True
    """
    _check_components(components, shares=False)
    samples = load_samples(Source(data, reading), target, options, cleaning=cleaning, shape=shape)
    matrix, (classes, codes) = samples.matrix, _classes(samples)
    means = matrix.values.mean(axis=0)
    _scale(samples, standardise=True, say_so=options.scale)
    known = codes < len(classes)
    X, y = (matrix.values, codes) if known.all() else (matrix.values[known], codes[known])
    shrinkage: Shrinkage = TRACE_OF_SHRINKAGE
    if len(X) - len(classes) < ROWS_A_FEATURE * matrix.rank:
        shrinkage = "auto"
        matrix.notes.append(
            Message("Shrank the covariance (Ledoit-Wolf), as there are few samples for it.")
        )
    if not known.all():
        unlabelled = Message.plural(
            'Scored {count:,} sample with no "{target}", but did not learn from it.',
            'Scored {count:,} samples with no "{target}", but did not learn from them.',
            count=int((~known).sum()),
            target=target,
        )
        matrix.notes.append(unlabelled)
    fitted = fit_lda(X, y, shrinkage=shrinkage)
    n_real = int(np.count_nonzero(fitted.ratios))
    if not n_real:
        raise BurnishError(
            '{source}: the classes of "{target}" have the same means, or no '
            "spread at all, so there is no discriminant.",
            source=samples.source.name,
            target=target,
        )
    count = _count(components, n_real, samples)
    shown = min(n_real, max(count, PLOTTED))
    loadings = fitted.axes[:shown] if options.scale else fitted.axes[:shown] / matrix.scales
    scores, ratios = fitted.transform(matrix.values)[:, :shown], fitted.ratios[:n_real]
    axes = Axes.of(
        "LD",
        matrix.values,
        loadings,
        scores,
        count=count,
        eigenvalues=ratios,
        singular_values=np.sqrt(ratios),
        shares=fitted.shares[:n_real],
    )
    classification = cross_validate(X, y, fitted, shrinkage)
    rank = rank_for_tests(X, len(classes))
    is_refitted = bool(rank) and shrinkage == "auto"
    plain = fit_lda(X, y, shrinkage=TRACE_OF_SHRINKAGE) if is_refitted else fitted
    functions = Functions.of(X, y, plain)
    wilks = None
    if rank:
        wilks = WilksTests.of(
            functions.eigenvalues, n_samples=len(X), n_classes=len(classes), rank=rank
        )
    analysis = DiscriminantAnalysis(
        samples=samples,
        classes=list(map(str, classes)),
        functions=functions,
        wilks=wilks,
        classification=classification,
        centre=means + plain.centre * matrix.scales,
        is_refitted=is_refitted,
    )
    return Projection(samples, axes, analysis)


def _check_components(components: object, shares: bool = True) -> None:
    if components is None or (isinstance(components, int | np.integer) and components >= 1):
        return
    if not shares:
        raise BurnishError("The components must be a count from 1, not {given}.", given=components)
    if not (isinstance(components, float) and 0 < components < 1):
        raise BurnishError(
            "The components must be a count from 1, or a share under 100% such as 90%, not "
            "{given}.",
            given=components,
        )


def _count(components: float | None, n_real: int, samples: Samples) -> int:
    if components and components > n_real:
        raise BurnishError(
            Message.plural(
                "{source} has only {count:,} component, so ask for no more, not {given}.",
                "{source} has only {count:,} components, so ask for no more, not {given}.",
                count=n_real,
                source=samples.source.name,
                given=components,
            )
        )
    return int(components or min(n_real, USUAL_COMPONENTS))


def _scale(samples: Samples, *, standardise: bool, say_so: bool) -> None:
    matrix = samples.matrix
    can_scale = (matrix.scales > 0) & np.isfinite(matrix.scales)
    if not can_scale.all():
        raise BurnishError(
            '{source}: "{column}" has numbers too large or too small to square. Rescale it, or '
            "leave it out with {drop}.",
            source=samples.source.name,
            column=matrix.features[can_scale.argmin()],
            drop=Option("drop"),
        )
    if standardise:
        matrix.standardise()
    matrix.notes.append(STANDARDISED if say_so else CENTRED)


def _classes(samples: Samples) -> tuple[Sequence[object], NDArray[np.intp]]:
    """The classes, and each sample's index among them; one past the last if it has none."""
    assert samples.group is not None
    cells = samples.group
    distinct, present = cells.drop_nulls().n_unique(), cells.count()
    place = {"source": samples.source.name, "column": cells.name}
    if distinct < 2:
        raise BurnishError(
            Message.plural(
                '{source}: "{column}" has {count} value, and LDA needs two classes.',
                '{source}: "{column}" has {count} values, and LDA needs two classes.',
                count=distinct,
                **place,
            )
        )
    is_measured = cells.dtype.is_float() and distinct > MOST_NUMBERED_CLASSES
    if is_measured or 2 * distinct > present:
        raise BurnishError(
            '{source}: "{column}" has {distinct:,} different values in {present:,} samples, so '
            "they are not classes. To see it on a map of the table, use pca with {color}.",
            distinct=distinct,
            present=present,
            color=Option("color"),
            **place,
        )
    text = as_text(cells)
    levels = Levels.learn(text.drop_nulls())
    return levels.kept, levels.codes(text).astype(np.intp)
