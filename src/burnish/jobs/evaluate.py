"""Score a model on newly labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from burnish.cells.text import as_text
from burnish.errors import BurnishError, counted, listed
from burnish.files.load import load_table
from burnish.files.options import ReadOptions
from burnish.frames import Data, FilePath
from burnish.model import account
from burnish.model.charts import error_blocks
from burnish.model.judgement import BUCKETS, Judgement, Score, judge
from burnish.model.metrics import METRICS
from burnish.model.model import Model, load
from burnish.model.outcome import Outcome, labels_of
from burnish.report.page import Block, Bullets, Page, Section, Text, shown
from burnish.report.result import Reported


@dataclass(frozen=True, repr=False)
class Evaluation(Reported):
    """The result of `evaluate`. `expected` is the score that the model's validation gave."""

    outcome: Outcome
    judgement: Judgement
    expected: Score
    source: str
    notes: tuple[str, ...]

    @property
    def score(self) -> Score:
        """The score on these rows, with its 95% interval."""
        return self.judgement.score

    def __repr__(self) -> str:
        return f"Evaluation({self.outcome.name!r}, {self.score.metric}={self.score.value:.4g})"

    def summary(self) -> dict[str, Any]:
        facts = {"target": self.outcome.name, "rows": self.judgement.rows}
        return (
            facts
            | account.score_facts(self.judgement)
            | {"expected": self.expected.value, "notes": list(self.notes)}
        )

    def overview(self) -> Sequence[Block]:
        metric, score = METRICS[self.score.metric], self.score
        best, promised = (
            min(map(metric.loss, (score.low, score.high))),
            max(map(metric.loss, (self.expected.low, self.expected.high))),
        )
        words = f"In training, validation gave {shown(self.expected.value)}."
        if worse := best > promised:
            words += (
                " These rows score clearly worse: they may differ from those of training, and a "
                "new fit may help."
            )
        return [
            *account.judged(self.outcome, self.judgement),
            Text(words, warning=worse),
            Bullets(self.notes),
        ]

    def page(self) -> Page:
        errors = [
            *error_blocks(self.outcome, self.judgement),
            account.other_metrics(self.judgement),
        ]
        sections = [Section("How good is it?", self.overview()), Section("Where it errs", errors)]
        return Page(
            f"Evaluating {self.outcome.name}",
            f"{counted(self.judgement.rows, 'row')} of {Path(self.source).name}.",
            sections,
        )


def evaluate(model: Model | FilePath, data: Data, **reading: Unpack[ReadOptions]) -> Evaluation:
    """Score a model, by its own metric, on rows that have the target too."""
    model = model if isinstance(model, Model) else load(model)
    raw = load_table(data, reading, [*model.columns, model.target])
    cells = model.target_recipe.apply(raw).table[model.target]
    outcome, notes = model.outcome, []
    if outcome.classes:
        # A class that training never showed is one that the model always gets wrong.
        known, _ = outcome.truth(cells)
        new = (
            labels_of(cells, None)
            .clone()
            .scatter(known, None)
            .drop_nulls()
            .unique(maintain_order=True)
        )
        if len(new):
            notes.append(
                f"Training had no class {listed(as_text(new).to_list())}, so those rows count as "
                "errors."
            )
            outcome = replace(
                outcome,
                classes=(*outcome.classes, *new),
                shares=(*outcome.shares, *[0.0] * len(new)),
                positive=1,
            )
    rows, truth = outcome.truth(cells)
    if not len(rows):
        raise BurnishError(
            f'{raw.source}, column "{model.target}": no row has a usable target to score against.'
        )
    if len(rows) < len(cells):
        notes.append(f"Not scored: {counted(len(cells) - len(rows), 'row')} with no usable target.")
    values, drift = model.answer(raw)
    unseen = (0, len(outcome.classes) - len(model.outcome.classes))
    values, tilt = np.pad(values[rows], ((0, 0), unseen)), np.pad(model.tilt, unseen)
    judgement = judge(
        outcome, model.score.metric, truth, values, tilt, np.arange(len(rows)) % BUCKETS
    )
    return Evaluation(outcome, judgement, model.score, raw.source, (*notes, *raw.warnings, *drift))
