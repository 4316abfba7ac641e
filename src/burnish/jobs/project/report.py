"""The words and tables that tell of a projection."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from burnish.features.dense import Omission
from burnish.jobs.project import charts, component_report, discriminant_report
from burnish.jobs.project.charts import CUMULATIVE, SHARE
from burnish.jobs.project.component_report import COMPONENT
from burnish.jobs.project.components import ComponentAnalysis
from burnish.jobs.project.discriminants import DiscriminantAnalysis
from burnish.jobs.project.samples import Samples
from burnish.messages import Message, Names, Option
from burnish.projection.accuracy import Accuracy
from burnish.projection.summary import Axes
from burnish.report.page import Block, Bullets, Figures, Page, Section, Table, Text

LEADING = 5  # features named for each component
DESCRIBED = 5  # components whose features are named
TRUSTED_SHARE = 0.5  # below this, most of what tells the samples apart is out of the picture
OVERFITTED = 0.15  # the lead of fitted over held-out accuracy at which the picture flatters
CHANCE_ERRORS = 2  # standard errors by which held-out accuracy must beat guessing
PERFECT = 1e4  # classes a hundred standard deviations apart are seldom a real finding
DOMINANT = 0.9  # one feature's share of the variance at which it alone makes the picture
EIGENVALUE = Message("Eigenvalue")
Analysis = ComponentAnalysis | DiscriminantAnalysis


def accuracy_of(analysis: Analysis) -> Accuracy | None:
    """How well the classes are told apart, if there are any."""
    return analysis.classification.accuracy if isinstance(analysis, DiscriminantAnalysis) else None


def overview(samples: Samples, axes: Axes, analysis: Analysis) -> list[Block]:
    """The short account, for a terminal or a notebook."""
    features, cumulative = samples.matrix.features, axes.shares.cumsum()
    rows = [
        (
            axes.names[axis],
            float(axes.eigenvalues[axis]),
            f"{axes.shares[axis]:.1%}",
            f"{cumulative[axis]:.1%}",
            ", ".join(features[at] for at in axes.leading(axis, 3)),
        )
        for axis in range(min(axes.count, DESCRIBED))
    ]
    header = (COMPONENT, EIGENVALUE, SHARE, CUMULATIVE, Message("Leading columns"))
    table = Table(header, rows, total=axes.count)
    if isinstance(analysis, ComponentAnalysis):
        taught = component_report.overview(analysis)
    else:
        taught = discriminant_report.overview(analysis)
    opening = _opening(samples, axes, accuracy_of(analysis))
    return [*opening, table, *taught, Bullets(preparation(samples))]


def page(samples: Samples, axes: Axes, analysis: Analysis) -> Page:
    """The full report."""
    spectrum = zip(
        axes.names,
        map("{:.1%}".format, axes.shares),
        map("{:.1%}".format, axes.shares.cumsum()),
        axes.eigenvalues.tolist(),
        axes.singular_values.tolist(),
        strict=False,
    )
    header = (COMPONENT, SHARE, CUMULATIVE, EIGENVALUE, Message("Singular value"))
    eigenvalues = Table(header, list(spectrum))
    points, accuracy = charts.Points.of(samples, axes), accuracy_of(analysis)
    if isinstance(analysis, ComponentAnalysis):
        headline = component_report.headline(analysis)
        taught = component_report.sections(analysis, points)
    else:
        headline = discriminant_report.headline(analysis)
        taught = discriminant_report.sections(analysis)
    several = len(axes.shares) > 1
    scree = [charts.scree(axes, _whole(accuracy))] if several else []
    biplot = [points.biplot(samples.matrix.features)] if several else []
    sections = [
        Section(Message("Summary"), [Text(headline), *_opening(samples, axes, accuracy)]),
        Section(Message("Scores"), points.score_plots()),
        Section(Message("What each component holds"), [*scree, eigenvalues]),
        Section(Message("Which columns lead"), [*biplot, *_leading(samples, axes)]),
        *taught,
        Section(Message("How the table was prepared"), [Bullets(preparation(samples))]),
        *samples.cleaned.sections(),
    ]
    title = Message("Linear discriminants") if accuracy else Message("Principal components")
    return Page(title, Path(samples.source.name).name, sections)


def preparation(samples: Samples) -> list[Message]:
    """What was done to the table, and what was left out of it."""
    notes = []
    if n_changed := samples.cleaned.account.totals["changed"]:
        changed = Message.plural(
            "Cleaning changed {count:,} cell; the ledger lists it.",
            "Cleaning changed {count:,} cells; the ledger lists each.",
            count=n_changed,
        )
        notes.append(changed)
    by_reason: dict[Omission, list[str]] = {}
    for name, why in samples.matrix.left_out.items():
        by_reason.setdefault(why, []).append(name)
    for why, names in by_reason.items():
        left_out = Message.plural(
            "Left out {names}: {reason}.",
            "Left out {names}; for each, {reason}.",
            count=len(names),
            names=Names(names),
            reason=why.value,
        )
        notes.append(left_out)
    return [*notes, *samples.matrix.notes]


def warnings(samples: Samples, axes: Axes, accuracy: Accuracy | None) -> Iterator[Message]:
    """Each reason not to take the picture at face value."""
    leader = samples.matrix.features[axes.leading(0, 1)[0]]
    if (share := axes.shares[:2].sum()) < TRUSTED_SHARE:
        yield Message(
            "The first two components hold only {share:.0%} of the {whole}, too little for the "
            "picture to be trusted: samples that look close in it may be far apart.",
            share=share,
            whole=_whole(accuracy),
        )
    if accuracy is None:
        has_others = len(samples.matrix.features) > 1
        if has_others and axes.loadings[0].max() ** 2 * axes.shares[0] > DOMINANT:
            yield Message(
                '"{column}" alone has nearly all the variance. If that is only because of its '
                "unit, standardise the columns.",
                column=leader,
            )
        return
    standard_error = np.sqrt(accuracy.baseline * (1 - accuracy.baseline) / len(axes.scores))
    if accuracy.fitted - accuracy.held_out > OVERFITTED:
        yield Message(
            "The picture flatters: it puts {fitted:.0%} of its own samples in the right class, but "
            "only {held_out:.0%} of samples that it has not seen.",
            fitted=accuracy.fitted,
            held_out=accuracy.held_out,
        )
    elif accuracy.held_out < accuracy.baseline + CHANCE_ERRORS * standard_error:
        yield Message(
            "On unseen samples, these axes do no better than guessing the commonest class."
        )
    if axes.eigenvalues[0] > PERFECT:
        yield Message(
            'LD1 parts the classes perfectly. If "{column}" only restates the target, leave it out '
            "with {drop}.",
            column=leader,
            drop=Option("drop"),
        )


def _whole(accuracy: Accuracy | None) -> Message:
    """What the axes' shares are of."""
    return Message("separation between the classes") if accuracy else Message("variance")


def _opening(samples: Samples, axes: Axes, accuracy: Accuracy | None) -> list[Block]:
    n_samples, n_features = samples.matrix.values.shape
    shown = Message("Share in {axes}", axes=" + ".join(axes.names[:2]))
    figures = {
        Message("Samples"): f"{n_samples:,}",
        Message("Features"): f"{n_features:,}",
        shown: f"{axes.shares[:2].sum():.0%}",
    }
    if accuracy:
        figures |= {
            Message("Classes"): f"{accuracy.classes:,}",
            Message("Right on unseen samples"): f"{accuracy.held_out:.0%}",
            Message("Right by guessing"): f"{accuracy.baseline:.0%}",
        }
    elif (enough := np.flatnonzero(axes.shares.cumsum() >= 0.9)).size:
        figures[Message("Components for 90%")] = f"{enough[0] + 1:,}"
    return [Figures(figures), *(Text(text, True) for text in warnings(samples, axes, accuracy))]


def _leading(samples: Samples, axes: Axes) -> list[Table]:
    return [
        Table(
            (Message("Column"), Message("Loading"), Message("Correlation")),
            [
                (
                    samples.matrix.features[at],
                    float(f"{axes.loadings[axis, at]:.3g}"),
                    round(float(axes.correlations[axis, at]), 2),
                )
                for at in axes.leading(axis, LEADING)
            ],
            f"{axes.names[axis]} ({axes.shares[axis]:.1%})",
        )
        for axis in range(min(axes.count, DESCRIBED))
    ]
