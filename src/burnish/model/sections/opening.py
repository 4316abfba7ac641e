"""The three sentences that a report opens with, for a reader who goes no further."""

from collections.abc import Mapping, Sequence

from burnish.messages import Message, Names, Words
from burnish.report.page import Bullets, Section, shown
from burnish.scoring.assessment import Assessment
from burnish.scoring.ranking import Ranking
from burnish.scoring.target import TargetSpec

TOP_SHARE = 0.1  # of the rows: a tenth
COMMON_CLASS = 0.35  # a tenth of the rows cannot hold much of a class that is commoner than this
NAMED_COLUMNS = 3
LEAST_NAMED_SHARE = 0.05  # of the importance


def in_short(sentences: Sequence[Words]) -> Section:
    """The opening section."""
    return Section(Message("In short"), [Bullets(sentences)])


def quality_words(
    target_spec: TargetSpec, assessment: Assessment, ranking: Ranking | None
) -> Message:
    """How good the predictions are, with no name of a metric."""
    target = target_spec.name
    values = assessment.others | {assessment.score.metric: assessment.score.value}
    if not assessment.beats_baseline:
        return Message(
            'These rows do not show that the model predicts "{target}" any better than a simple '
            "guess, so do not rely on it.",
            target=target,
        )
    if not target_spec.classes:
        return Message(
            'The model predicts "{target}" with an average miss of {error}, and accounts for '
            "{share:.0%} of how it varies.",
            target=target,
            error=shown(values["mae"]),
            share=min(max(values["r2"], 0), 0.99),
        )
    if ranking and 0 < ranking.outcomes[-1] < COMMON_CLASS * ranking.rows[-1]:
        found = ranking.share_found(TOP_SHARE)
        return Message(
            "The tenth of rows that the model ranks highest holds {found:.0%} of all those whose "
            '"{target}" is "{label}", which is {lift:.1f} times as many as picking at random.',
            found=found,
            target=target,
            label=target_spec.classes[target_spec.positive],
            lift=found / TOP_SHARE,
        )
    counts = assessment.counts.sum(axis=1)
    return Message(
        'The model gets "{target}" right for {right:.1%} of rows, where always giving the '
        "commonest answer gets {commonest:.1%}.",
        target=target,
        right=values["accuracy"],
        commonest=counts.max() / counts.sum(),
    )


def drivers_words(importance: Mapping[str, float]) -> Message:
    """The columns that the model relies on most."""
    leading = [name for name, share in importance.items() if share >= LEAST_NAMED_SHARE]
    if not leading:
        return Message("No one column stands out in what it relies on.")
    return Message("It relies most on {names}.", names=Names(leading[:NAMED_COLUMNS]))
