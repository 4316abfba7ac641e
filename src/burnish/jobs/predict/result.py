"""The result of `predict`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from burnish.files.source import Source
from burnish.files.write import batches_output
from burnish.jobs.predict.decisions import Plan
from burnish.jobs.predict.table import PredictedTable
from burnish.messages import Message, Words
from burnish.model.explain.explainer import Fit
from burnish.model.explain.wording import fit_warnings
from burnish.outputs import Inputs, Output, Written
from burnish.report.page import Block, Bullets, Text
from burnish.report.result import Result


@dataclass(frozen=True, repr=False)
class Predictions(Result):
    """The result of `predict`.

    Attributes
    ----------
    target : str
        The column that was predicted.
    rows, rows_at_risk : int
        How many rows there are, and how many the table's `drift` column marks.
    plan : Plan or None
        With `gain`: the `rows` that are worth acting on, and their total `expected_gain`.
    written : list of Path
        What was saved to `out`. Its `.kept` says where an edited earlier file now is.
    """

    parts: PredictedTable
    target: str
    rows: int
    rows_at_risk: int
    drift_messages: tuple[Words, ...]
    note_messages: tuple[Words, ...]
    units: Mapping[str, str]
    source: Source
    is_unpivoted: bool  # so that the rows are no longer those of the source
    other_inputs: Inputs  # the model's file, and the background's
    has_classes: bool
    about: str | None  # the one class that gains, ranks and reasons speak of
    places: pl.Series | None  # of a ranked list's rows among those given
    plan: Plan | None
    reasons_fit: Fit | None
    written: Written = field(default_factory=Written)

    def __repr__(self) -> str:
        return f"Predictions({self.target!r}, {self._counted_rows})"

    @cached_property
    def table(self) -> Any:
        """The rows with their predictions. pandas, with its index, if pandas was given."""
        frame = pl.concat(self.parts)
        if self.is_unpivoted:
            return self.source.in_kind(frame)
        return self.source.rows_in_kind(frame, self.places)

    @property
    def drift(self) -> tuple[str, ...]:
        """How the rows differ from those of training, where that puts predictions at risk."""
        return tuple(map(str, self.drift_messages))

    @property
    def notes(self) -> tuple[str, ...]:
        """What could not be read or was read otherwise than in training, and poor reasons."""
        return tuple(map(str, (*self.note_messages, *self._reason_warnings)))

    @property
    def inputs(self) -> Inputs:
        return (*self.source.inputs, *self.other_inputs)

    def outputs(self, path: Path) -> list[Output]:
        return [batches_output(self.parts, path, units=self.units)]

    def summary(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "rows": self.rows,
            "rows_at_risk": self.rows_at_risk,
            "drift": list(self.drift),
            "notes": list(self.notes),
            **({} if self.places is None else {"rows_listed": len(self.places)}),
            **({"plan": asdict(self.plan)} if self.plan else {}),
            **({"reasons_fidelity": self.reasons_fit.fidelity} if self.reasons_fit else {}),
        }

    def overview(self) -> Sequence[Block]:
        done = Message(
            'Predicted "{target}" for {rows}.', target=self.target, rows=self._counted_rows
        )
        blocks: list[Block] = [*map(Text, [done, *self._account()]), Bullets(self.note_messages)]
        blocks += [Text(warning, warning=True) for warning in self._reason_warnings]
        if self.rows_at_risk:
            warning = Message.plural(
                "{count:,} row differs from those of training, so trust its prediction less. The "
                'column "drift" marks it.',
                "{count:,} rows differ from those of training, so trust their predictions less. "
                'The column "drift" marks them.',
                count=self.rows_at_risk,
            )
            blocks += [Text(warning, warning=True), Bullets(self.drift_messages)]
        return blocks

    def _account(self) -> Iterator[Message]:
        """What the list, the gains and the reasons are."""
        if self.places is not None and self.about is None:
            yield Message("Listed the highest {count:,}, in order.", count=len(self.places))
        elif self.places is not None:
            yield Message(
                'Listed the {count:,} most likely to be "{label}", in order.',
                count=len(self.places),
                label=self.about,
            )
        if self.plan:
            yield self.plan.words()
        if self.reasons_fit and self.about is not None:
            yield Message(
                'The reasons are in percentage points of the chance of "{label}".', label=self.about
            )
        elif self.reasons_fit and self.has_classes:
            yield Message(
                "The reasons are in percentage points of the chance of the predicted class."
            )

    @property
    def _reason_warnings(self) -> list[Message]:
        return fit_warnings(self.reasons_fit) if self.reasons_fit else []

    @property
    def _counted_rows(self) -> Message:
        return Message.plural("{count:,} row", "{count:,} rows", count=self.rows)
