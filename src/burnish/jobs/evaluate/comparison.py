"""Two models on the same rows, in words."""

from math import isfinite

from burnish.messages import Message, Words
from burnish.model.explain.wording import signed
from burnish.report.page import Block, Figures, Text, shown
from burnish.scoring.comparison import Comparison
from burnish.scoring.metrics import METRICS


def comparison_words(comparison: Comparison) -> Message:
    """Whether the model is really better than the other."""
    return {
        "better": Message("This model is better than the other one, by more than chance."),
        "worse": Message("This model is worse than the other one, by more than chance."),
        "unclear": Message("These rows cannot show that either model is better than the other."),
    }[comparison.verdict]


def comparison_blocks(comparison: Comparison) -> list[Block]:
    """The verdict, and the figures behind it."""
    metric, interval = METRICS[comparison.metric].label, Message("too few rows to say")
    if isfinite(comparison.high - comparison.low):
        interval = Message(
            "{low} to {high}", low=signed(comparison.low), high=signed(comparison.high)
        )
    difference = signed(comparison.difference) if isfinite(comparison.difference) else ""
    figures: dict[Message, Words] = {
        Message("{metric} of this model", metric=metric): shown(comparison.score),
        Message("{metric} of the other", metric=metric): shown(comparison.other_score),
        Message("Difference"): difference,
        Message("95% interval of the difference"): interval,
    }
    fairness = Message("The comparison is fair only if neither model learnt from these rows.")
    verdict = Text(comparison_words(comparison), warning=comparison.verdict == "worse")
    return [Figures(figures), verdict, Text(fairness)]
