"""A discriminant analysis in the order that a student writes it up."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from burnish.jobs.project import grids
from burnish.jobs.project.components import MOST_SQUARE
from burnish.jobs.project.discriminants import DiscriminantAnalysis
from burnish.jobs.project.grids import COLUMN, P_VALUE, grid
from burnish.messages import Message, Names, Sentences, Words
from burnish.projection.accuracy import N_FOLDS
from burnish.report.page import Block, Decimals, Section, Table, Text

WILKS, FUNCTION = Message("Wilks' lambda"), Message("Discriminant function")


def headline(analysis: DiscriminantAnalysis) -> Sentences:
    """What was found, in up to three sentences."""
    accuracy, features = analysis.classification.accuracy, analysis.samples.matrix.features
    strongest = np.argsort(-analysis.functions.f_ratios, kind="stable")[:3]
    sentences = [
        Message(
            "The columns put {held_out:.0%} of unseen samples in the right class, where guessing "
            "puts {baseline:.0%}.",
            held_out=accuracy.held_out,
            baseline=accuracy.baseline,
        ),
        Message(
            "The classes differ most in {columns}.", columns=Names(features[at] for at in strongest)
        ),
    ]
    if analysis.wilks and analysis.wilks.p_values[0] >= grids.SIGNIFICANT:
        sentences.append(Message("By Wilks' lambda, the differences may be mere chance."))
    return Sentences(sentences)


def overview(analysis: DiscriminantAnalysis) -> list[Block]:
    """The tests, the coefficients and the confusion table, for a terminal."""
    tables = [*_wilks(analysis), _standardised(analysis), *_confusions(analysis)[:1]]
    return [*grids.fitting(tables)]


def sections(analysis: DiscriminantAnalysis) -> Iterator[Section]:
    """The textbook's tables."""
    functions, names = analysis.functions, analysis.names
    features = analysis.samples.matrix.features
    yield Section(Message("Tests of equality of group means"), [_by_column(analysis)])

    blocks: list[Block] = []
    if analysis.is_refitted:
        unshrunk = Message(
            "The tests and coefficients are without shrinkage, as in a textbook. The scores and "
            "the classification are with it."
        )
        blocks.append(Text(unshrunk))
    header = (FUNCTION, Message("Eigenvalue"), Message("Canonical correlation"))
    spectrum = np.column_stack([functions.eigenvalues, functions.canonical_correlations])
    blocks += [grid("", header, names, spectrum), *_wilks(analysis)]
    if not analysis.wilks:
        untested = Message(
            "Wilks' lambda needs at least as many samples as features and classes together, and "
            "at most {most} features.",
            most=MOST_SQUARE,
        )
        blocks.append(Text(untested))
    yield Section(Message("Canonical discriminant functions"), blocks)

    across: tuple[Words, ...] = (COLUMN, *names)
    with_constant: list[Words] = [*features, Message("(Constant)")]
    coefficients = [
        _standardised(analysis),
        grid(Message("Structure matrix"), across, features, functions.structure),
        grid(
            Message("Unstandardised coefficients"),
            across,
            with_constant,
            analysis.unstandardised,
            has_units=True,
        ),
        grid(
            Message("Functions at group centroids"),
            (Message("Class"), *names),
            analysis.classes,
            functions.centroids,
        ),
    ]
    yield Section(Message("Discriminant function coefficients"), coefficients)

    method = Message(
        "Cross-validation is in {folds} folds, with priors from the classes' sizes.", folds=N_FOLDS
    )
    if analysis.classification.leaves_one_out:
        method = Message(
            "Cross-validation leaves out one sample at a time, with priors from the classes' sizes."
        )
    if confusions := _confusions(analysis):
        yield Section(Message("Classification results"), [Text(method), *confusions])


def _by_column(analysis: DiscriminantAnalysis) -> Table:
    functions, features = analysis.functions, analysis.samples.matrix.features
    df_between = len(analysis.classes) - 1
    df_within = len(analysis.classification.actual) - len(analysis.classes)
    order = np.arange(len(features))
    if len(features) > MOST_SQUARE:
        order = np.argsort(functions.lambdas, kind="stable")[:MOST_SQUARE]
    rows = [
        (
            features[at],
            Decimals(functions.lambdas[at]),
            Decimals(functions.f_ratios[at]),
            df_between,
            df_within,
            grids.p_value(functions.p_values[at]),
        )
        for at in order
    ]
    return Table((COLUMN, WILKS, "F", "df1", "df2", P_VALUE), rows, total=len(features))


def _wilks(analysis: DiscriminantAnalysis) -> list[Table]:
    tests, last = analysis.wilks, analysis.names[-1]
    if not tests:
        return []
    rows = [
        (
            name if name == last else f"{name}–{last}",
            Decimals(tests.lambdas[at]),
            Decimals(tests.chi_squares[at]),
            int(tests.df[at]),
            grids.p_value(tests.p_values[at]),
        )
        for at, name in enumerate(analysis.names)
    ]
    header = (Message("Functions tested"), WILKS, grids.CHI_SQUARE, grids.DF, P_VALUE)
    return [Table(header, rows, WILKS)]


def _standardised(analysis: DiscriminantAnalysis) -> Table:
    return grid(
        Message("Coefficients standardised within groups"),
        (COLUMN, *analysis.names),
        analysis.samples.matrix.features,
        analysis.functions.standardised,
    )


def _confusions(analysis: DiscriminantAnalysis) -> list[Table]:
    """The cross-validated confusion table, then that of the fit itself."""
    found = analysis.classification
    if len(analysis.classes) > grids.MOST_ACROSS:
        return []

    def table(predicted: NDArray[np.intp], caption: Message) -> Table:
        counts, sizes = found.confusion(predicted), np.bincount(found.actual)
        rows = [
            (name, *counts[at].tolist(), f"{counts[at, at] / sizes[at]:.1%}")
            for at, name in enumerate(analysis.classes)
        ]
        header: tuple[Words, ...] = (
            Message("Actual \\ predicted"),
            *analysis.classes,
            Message("Correct"),
        )
        return Table(header, rows, caption)

    held_out = Message("Cross-validated: {share:.1%} correct", share=found.accuracy.held_out)
    fitted = Message("Original samples: {share:.1%} correct", share=found.accuracy.fitted)
    return [table(found.held_out, held_out), table(found.fitted, fitted)]
