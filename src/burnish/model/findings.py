"""What a search found, kept with the model so that its report can be drawn again.

The fields' names are part of the file format: a new one needs a default.
"""

from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from burnish.messages import Message, Words
from burnish.model.facts import Note, Sentence, Settings, Unused
from burnish.scoring.assessment import Assessment, Score
from burnish.scoring.ranking import Ranking
from burnish.scoring.subgroups import WeakGroup

Status = Literal["running", "probe", "finished", "dropped early", "out of time", "failed"]


class Split(msgspec.Struct, frozen=True, tag="split"):
    """What validation kept apart: single rows, copies, near-copies, groups, or past and future."""

    kind: Literal["rows", "copies", "near copies", "group", "order_by"]
    columns: tuple[str, ...] = ()  # that name the groups or give the time


@dataclass(frozen=True)
class LeaderboardRow:
    """One candidate. If it did not finish it has no score, and if it failed it has an `error`."""

    model: str
    score: float | None
    weight: float
    seconds: float
    status: Status
    details: Settings | Sentence
    error: str = ""

    def status_words(self) -> Words:
        """How far it came."""
        return {
            "running": Message("running"),
            "probe": Message("probe"),
            "finished": Message("finished"),
            "dropped early": Message("dropped early"),
            "out of time": Message("out of time"),
            "failed": Message("failed: {error}", error=self.error),
        }[self.status]


@dataclass(frozen=True)
class Stricter:
    """A score under the option `group` or `order_by`, which the table called for."""

    option: str
    column: str
    score: Score


@dataclass(frozen=True)
class Findings:
    """Counts, averages and facts; no rows.

    Where the search itself found that rows depend on each other, `validation` and `assessment`
    keep them apart, and `shuffled` is the score on plain folds.
    """

    rows: int
    validation: Split | Sentence
    assessment: Assessment
    combined: Literal["greedy", "stack", "best"]
    leaderboard: tuple[LeaderboardRow, ...]
    importance: dict[str, float]
    left_out: dict[str, Unused | Sentence]
    shuffled: Score | None = None
    scored_by_quick_model: bool = False  # there was no time to refit the blend on stricter folds
    stricter: Stricter | None = None  # format 1 has this quick model's score beside the plain one
    notes: tuple[Note, ...] = ()
    source: str = ""
    ranking: Ranking | None = None  # format 1 has none, nor has a model of many classes
    weak_groups: tuple[WeakGroup, ...] | None = None  # format 1 did not look for them

    def split_column(self, kind: str) -> str | None:
        """The one column by which validation kept groups apart or time in order, if any."""
        split = self.validation
        if isinstance(split, Split) and split.kind == kind and len(split.columns) == 1:
            return split.columns[0]
        return None

    def leaderboard_records(self) -> list[dict[str, Any]]:
        """The leaderboard as plain values, with its status and details in words."""
        return [
            {
                "model": row.model,
                "score": row.score,
                "weight": row.weight,
                "seconds": row.seconds,
                "status": str(row.status_words()),
                "details": str(row.details.words()),
            }
            for row in self.leaderboard
        ]

    def left_out_reasons(self) -> dict[str, str]:
        """Why each unused column was left out, in words."""
        return {name: str(why.words()) for name, why in self.left_out.items()}
