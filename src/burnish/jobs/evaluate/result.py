"""A model's score on newly labelled rows, beside the score that its validation promised."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import PurePath
from typing import Any

import polars as pl

from burnish.jobs.evaluate.comparison import comparison_blocks, comparison_words
from burnish.jobs.evaluate.groups import (
    GroupScore,
    best_end,
    group_blocks,
    group_chart,
    group_records,
    worst_end,
)
from burnish.messages import Message, Words
from burnish.model.account import json_values, score_facts
from burnish.model.charts import error_blocks
from burnish.model.model import Model
from burnish.model.options import Stakes
from burnish.model.sections.decisions import decision_sections, profit_words
from burnish.model.sections.opening import in_short, quality_words
from burnish.model.sections.values import Types
from burnish.model.sections.weak_groups import weak_group_blocks, weakest_words
from burnish.model.verdict import headline, other_metrics
from burnish.outputs import Inputs
from burnish.report.page import Block, Bullets, Page, Section, Text, shown
from burnish.report.result import Reported
from burnish.scoring.assessment import Assessment, Score
from burnish.scoring.comparison import Comparison
from burnish.scoring.ranking import Ranking
from burnish.scoring.subgroups import WeakGroup
from burnish.scoring.target import TargetSpec


@dataclass(frozen=True, repr=False)
class Evaluation(Reported):
    """The result of `evaluate`.

    Attributes
    ----------
    score : Score
        The score on these rows, with its 95% interval.
    expected : Score
        The score that the model's validation gave.
    groups : DataFrame
        With `by`: each group's `rows`, `score`, `low` and `high`, its mean `actual` and `predicted`
        outcome, and whether it is `clearly_worse` than the other rows.
    comparison : Comparison or None
        With `against`: both scores, the interval of their difference, and its `verdict`.
    notes : tuple of str
        The rows that were not scored, classes that training lacked, and drift.
    """

    model: Model
    target_spec: TargetSpec  # the model's, with any classes that it lacks
    assessment: Assessment
    ranking: Ranking | None
    weak_groups: tuple[WeakGroup, ...]
    group_scores: tuple[GroupScore, ...]
    comparison: Comparison | None
    stakes: Stakes
    types: Types
    source: str
    is_file: bool  # every frame has the same name, which shows nothing
    remarks: tuple[Words, ...]
    files: Inputs = field(default=())

    def __repr__(self) -> str:
        return f"Evaluation({self.target_spec.name!r}, {self.score.metric}={self.score.value:.4g})"

    @property
    def score(self) -> Score:
        return self.assessment.score

    @property
    def expected(self) -> Score:
        return self.model.score

    @property
    def groups(self) -> pl.DataFrame:
        return pl.DataFrame(group_records(self.group_scores, self.types), infer_schema_length=None)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(str, self.remarks))

    @property
    def inputs(self) -> Inputs:
        return self.files

    def summary(self) -> dict[str, Any]:
        return {
            "target": self.target_spec.name,
            "rows": self.assessment.rows,
            **score_facts(self.assessment),
            "expected": self.expected.value,
            "notes": list(self.notes),
            **self._asked_facts(),
        }

    def overview(self) -> Sequence[Block]:
        blocks = [*self._goodness(), *self._compared()]
        if self.ranking and self.stakes.gain:
            blocks.append(Text(profit_words(self.ranking, self.stakes)))
        if self.group_scores:
            blocks += group_blocks(self.target_spec, self.group_scores, self.types)
        return blocks

    def page(self) -> Page:
        spec, assessment = self.target_spec, self.assessment
        sections = [
            in_short(self._opening()),
            Section(Message("How good is it?"), self._goodness()),
        ]
        if self.comparison:
            sections.append(Section(Message("Against the other model"), self._compared()))
        if self.group_scores:
            blocks = group_blocks(spec, self.group_scores, self.types)
            blocks.append(group_chart(self.group_scores, self.score, self.types))
            sections.append(Section(Message("By group"), blocks))
        sections += decision_sections(spec, self.ranking, self.stakes)
        errors = [
            *weak_group_blocks(spec, self.weak_groups, self.types),
            *error_blocks(spec, assessment),
            other_metrics(assessment),
        ]
        sections.append(Section(Message("Where it errs"), errors))
        subtitle = Message.plural(
            "{count:,} row of {source}.",
            "{count:,} rows of {source}.",
            count=self.assessment.rows,
            source=PurePath(self.source).name,
        )
        return Page(
            Message("Evaluating {target}", target=self.target_spec.name), subtitle, sections
        )

    def _asked_facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        if self.group_scores:
            facts["groups"] = group_records(self.group_scores, self.types)
        if compared := self.comparison:
            derived = {"difference": compared.difference, "verdict": compared.verdict}
            facts["comparison"] = json_values(asdict(compared) | derived)
        if self.ranking and self.stakes.gain:
            rows, profit = self.ranking.advised(self.stakes.gain, self.stakes.cost or 0)
            facts["profit"] = {"rows": rows, "profit": profit}
        return facts

    def _goodness(self) -> list[Block]:
        blocks = headline(self.target_spec, self.assessment)
        words, is_warning = self._against_training()
        return [*blocks, Text(self._promise()), Text(words, is_warning), Bullets(self.remarks)]

    def _promise(self) -> Message:
        score, shuffled = shown(self.expected.value), self.model.findings.shuffled
        if shuffled is None:
            return Message("In training, validation gave {score}.", score=score)
        return Message(
            "In training, validation gave {score} for new cases or later times, and {shuffled} for "
            "more rows of known ones.",
            score=score,
            shuffled=shown(shuffled.value),
        )

    def _compared(self) -> list[Block]:
        return comparison_blocks(self.comparison) if self.comparison else []

    def _opening(self) -> list[Words]:
        """How good it is, whether that is as promised, and what was asked or is to beware of."""
        if self.comparison:
            last = comparison_words(self.comparison)
        elif self.ranking and self.stakes.gain:
            last = profit_words(self.ranking, self.stakes)
        else:
            last = weakest_words(self.target_spec, self.weak_groups, self.types)
        quality = quality_words(self.target_spec, self.assessment, self.ranking)
        return [quality, self._against_training()[0], last]

    def _against_training(self) -> tuple[Message, bool]:
        """A verdict, and whether it warns. A gap is clear if the two intervals do not meet."""
        if best_end(self.score) > worst_end(self.expected):
            worse = Message(
                "These rows score clearly worse than training promised: they may differ from those "
                "of training, and a new fit may help."
            )
            return worse, True
        findings = self.model.findings
        has_same_name = self.is_file and PurePath(self.source).name == findings.source
        if has_same_name and self.assessment.rows == findings.rows:
            flattered = Message(
                "These seem to be the rows that the model learnt from. If so, this score flatters "
                "it, and new rows will score worse."
            )
            return flattered, True
        if worst_end(self.score) < best_end(findings.shuffled or self.expected):
            better = Message(
                "These rows score better than training promised: they may be easier, or the model "
                "may have learnt from some of them."
            )
            return better, False
        same = Message("As far as these rows can show, it does as well as training promised.")
        return same, False
