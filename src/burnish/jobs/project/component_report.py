"""A principal component analysis in the order that a student writes it up."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from burnish.cells.text import as_text
from burnish.jobs.project import grids
from burnish.jobs.project.charts import CUMULATIVE, SHARE, Points
from burnish.jobs.project.components import COMPOSITE, MOST_SQUARE, RANK, ComponentAnalysis
from burnish.jobs.project.grids import COLUMN, grid
from burnish.messages import Joined, Message, Names, Option, Sentences, Words
from burnish.projection.factors import Adequacy, Factors, as_correlations
from burnish.report.page import Block, Chart, Decimals, Figures, Section, Table, Text

GOOD_KMO, LEAST_KMO = 0.7, 0.5  # Kaiser called these middling, and the least acceptable
RANKED_IN_A_PAGE, RANKED_IN_A_TERMINAL = 2000, 5
SCORES_BESIDE_RANKS = 8
LINE_LENGTH = 2  # standard deviations
COMPOSITE_SCORE, COMPONENT = Message("Composite score"), Message("Component")


def headline(analysis: ComponentAnalysis) -> Sentences:
    """What was found, in up to three sentences."""
    features, count = analysis.samples.matrix.features, len(analysis.unrotated.names)
    held = Message.plural(
        "{count:,} component holds {share:.0%} of the variance in {features:,} features.",
        "{count:,} components hold {share:.0%} of the variance in {features:,} features.",
        count=count,
        share=analysis.axes.shares[:count].sum(),
        features=len(features),
    )
    leading = Names(features[at] for at in analysis.axes.leading(0, 3))
    sentences = [held, Message("The first component goes most with {columns}.", columns=leading)]
    if analysis.adequacy:
        sentences.append(_verdict(analysis.adequacy))
    return Sentences(sentences)


def overview(analysis: ComponentAnalysis) -> list[Block]:
    """The tests, the component matrix and the first ranks, for a terminal."""
    blocks: list[Block] = []
    if analysis.adequacy:
        blocks.append(_test_figures(analysis.adequacy))
    blocks += grids.fitting(_component_matrices(analysis))
    return [*blocks, Text(_formula(analysis)), _ranking(analysis, RANKED_IN_A_TERMINAL, 0)]


def sections(analysis: ComponentAnalysis, points: Points) -> Iterator[Section]:
    """The textbook's tables."""
    features = analysis.samples.matrix.features
    if len(features) in (2, 3):
        yield Section(Message("The components over the data"), [_raw_plot(analysis, points)])
    if analysis.square is not None and len(features) <= grids.MOST_ACROSS:
        heading = Message("Covariance matrix")
        if analysis.is_standardised:
            heading = Message("Correlation matrix")
        has_units = not analysis.is_standardised
        square = grid("", (COLUMN, *features), features, analysis.square, has_units=has_units)
        yield Section(heading, [square])
    yield Section(Message("KMO and Bartlett's test"), _tests(analysis))
    yield Section(
        Message("Total variance explained"), [Text(_retention(analysis)), _variances(analysis)]
    )
    yield Section(Message("Component matrix"), _loadings(analysis))
    coefficients = grid(
        Message("Component score coefficient matrix"),
        (COLUMN, *analysis.final.names),
        features,
        analysis.score_coefficients,
    )
    caution = Message(
        "A higher score is better only if a higher value is better in every column. Reverse a "
        "column in which lower is better, such as a cost, before you rank by it."
    )
    ranking = _ranking(analysis, RANKED_IN_A_PAGE, SCORES_BESIDE_RANKS)
    yield Section(COMPOSITE_SCORE, [Text(_formula(analysis)), Text(caution), ranking, coefficients])


def _raw_plot(analysis: ComponentAnalysis, points: Points) -> Chart:
    matrix, axes = analysis.samples.matrix, analysis.axes
    units = matrix.scales if analysis.is_standardised else np.ones(len(matrix.features))
    origin = 0 if analysis.means is None else analysis.means
    directions = analysis.fitted.axes[: len(axes.eigenvalues)]
    halves = LINE_LENGTH * np.sqrt(axes.eigenvalues)[:, None] * directions
    spans = analysis.fitted.mean + np.stack([-halves, halves], axis=1)
    values = matrix.values[points.rows]
    return points.raw_plot(matrix.features, values * units + origin, spans * units + origin, units)


def _verdict(tests: Adequacy) -> Message:
    if tests.p_value >= grids.SIGNIFICANT:
        return Message(
            "Bartlett's test finds no correlation among the columns, so components do not sum "
            "them up."
        )
    if tests.kmo >= GOOD_KMO:
        return Message("With a KMO of {kmo:.3f}, the columns suit the method well.", kmo=tests.kmo)
    if round(tests.kmo, 3) >= LEAST_KMO:
        return Message("With a KMO of {kmo:.3f}, the columns suit it only fairly.", kmo=tests.kmo)
    return Message("With a KMO of {kmo:.3f}, the columns suit the method badly.", kmo=tests.kmo)


def _test_figures(tests: Adequacy) -> Figures:
    return Figures(
        {
            Message("KMO measure of sampling adequacy"): f"{tests.kmo:.3f}",
            Message("Bartlett's chi-square"): f"{tests.chi_square:,.3f}",
            grids.DF: f"{tests.df:,}",
            grids.P_VALUE: grids.p_value(tests.p_value),
        }
    )


def _tests(analysis: ComponentAnalysis) -> list[Block]:
    tests, features = analysis.adequacy, analysis.samples.matrix.features
    if not tests:
        return [Text(_why_untested(analysis))]
    blocks: list[Block] = [_test_figures(tests), Text(_verdict(tests))]
    if len(tests.kmo_by_column) < len(features):
        blocks.append(Text(Message("The tests are of the numbers alone, without the categories.")))
    return [*blocks, grid("", (COLUMN, "KMO"), features, tests.kmo_by_column[:, None])]


def _why_untested(analysis: ComponentAnalysis) -> Message:
    size = analysis.samples.n_numbers
    if analysis.square is None:
        return Message("The tests are made for up to {most} features.", most=MOST_SQUARE)
    if size < 2:
        return Message("The tests need at least two columns of numbers.")
    if analysis.fitted.rows <= size:
        return Message("The tests need more samples than columns.")
    # The direction with no variance has weight only on the columns that depend on each other.
    square = analysis.square[:size, :size]
    weights = np.abs(np.linalg.eigh(as_correlations(square))[1][:, 0])
    bound = [analysis.samples.matrix.features[at] for at in np.flatnonzero(weights > 1e-4)]
    return Message(
        "The correlation matrix is not positive definite: one of {columns} follows from the "
        "others, as a total does. Leave it out with {drop} to make the tests.",
        columns=Names(bound),
        drop=Option("drop"),
    )


def _retention(analysis: ComponentAnalysis) -> Message:
    if analysis.is_asked:
        return Message("The number of components retained is as you asked.")
    return Message(
        "Retained: the components with an eigenvalue above the average, which is 1 for "
        "standardised columns. Choose another number with {components}.",
        components=Option("components"),
    )


def _variances(analysis: ComponentAnalysis) -> Table:
    def cells(factors: Factors) -> list[tuple[object, ...]]:
        shares = factors.variances / analysis.fitted.total
        columns = factors.names, factors.variances, shares, shares.cumsum()
        return [
            (name, Decimals(variance), f"{share:.3%}", f"{cumulative:.3%}")
            for name, variance, share, cumulative in zip(*columns, strict=True)
        ]

    header: list[Words] = [COMPONENT, Message("Eigenvalue"), SHARE, CUMULATIVE]
    rows = cells(analysis.unrotated)
    if analysis.rotated:
        header += [Message("Rotated"), Message("Sum of squared loadings"), SHARE, CUMULATIVE]
        rows = [before + after for before, after in zip(rows, cells(analysis.rotated), strict=True)]
    return Table(header, rows)


def _component_matrices(analysis: ComponentAnalysis) -> list[Table]:
    features, unrotated = analysis.samples.matrix.features, analysis.unrotated
    shown = min(len(unrotated.names), grids.MOST_ACROSS - 1)
    matrix = np.column_stack([analysis.correlations(unrotated)[:, :shown], analysis.communalities])
    header: tuple[Words, ...] = (COLUMN, *unrotated.names[:shown], Message("Communality"))
    tables = [grid(Message("Loadings and communalities"), header, features, matrix)]
    if rotated := analysis.rotated:
        caption, header = Message("Rotated component matrix"), (COLUMN, *rotated.names)
        tables.append(grid(caption, header, features, analysis.correlations(rotated)))
    return tables


def _loadings(analysis: ComponentAnalysis) -> list[Block]:
    unrotated, rotated = analysis.unrotated, analysis.rotated
    notes = [
        Message(
            "A loading here is a column's correlation with a component. Its communality is the "
            "share of its variance that the retained components hold."
        )
    ]
    pairs = zip(unrotated.names, analysis.axes.names, unrotated.turn.diagonal(), strict=False)
    if reversed_ := [f"{name} = −{axis}" for name, axis, sign in pairs if sign < 0]:
        signs = Message(
            "Each component is signed so that its loadings add up to a positive number: {pairs}.",
            pairs=Joined(reversed_),
        )
        notes.append(signs)
    blocks: list[Block] = [Text(Sentences(notes)), *_component_matrices(analysis)]
    if len(unrotated.names) == 1:
        lone = Message("Only one component is retained, so there is nothing to rotate.")
        return [*blocks, Text(lone)] if rotated else blocks
    if not rotated:
        offer = Message("For a varimax rotation, use {rotate}.", rotate=Option("rotate", True))
        return [*blocks, Text(offer)]
    caption = Message("Component transformation matrix")
    turn = grid(caption, (COMPONENT, *rotated.names), unrotated.names, rotated.turn)
    return [*blocks, Text(Message("Rotation: varimax with Kaiser normalisation.")), turn]


def _formula(analysis: ComponentAnalysis) -> Message:
    terms = zip(analysis.composite_weights, analysis.final.names, strict=True)
    return Message(
        "Composite score = {formula}. Each weight is a share of the retained variance.",
        formula=" + ".join(f"{weight:.3f} × {name}" for weight, name in terms),
    )


def _ranking(analysis: ComponentAnalysis, most: int, n_scores: int) -> Table:
    """The samples from the highest composite score down."""
    samples, columns = analysis.samples, analysis.composite
    ranks = pl.DataFrame({"rank": columns[RANK]}).with_row_index("row")
    top = ranks.sort("rank", "row").head(most)
    labels = samples.labels.get_columns()[:2]
    header: list[Words] = [Message("Rank"), *(cells.name for cells in labels)]
    cells = [
        top["rank"].to_list(),
        *(as_text(each.gather(top["row"])).to_list() for each in labels),
    ]
    if samples.numbers is not None:
        header.append(Message("Row"))
        cells.append(samples.numbers.gather(top["row"]).to_list())
    names = analysis.final.names[:n_scores]
    cells += [list(map(Decimals, columns[name][top["row"]])) for name in (COMPOSITE, *names)]
    rows = list(zip(*cells, strict=True))
    return Table([*header, COMPOSITE_SCORE, *names], rows, total=ranks.height)
