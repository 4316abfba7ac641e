"""A race as facts and words: its progress, its leaderboard and its notes."""

import math
from collections.abc import Callable, Mapping

from burnish.messages import Message
from burnish.messages.face import Face, current_face
from burnish.model.facts import CutShort, Failures, LevelledOff, Note, Settings
from burnish.model.findings import LeaderboardRow
from burnish.scoring.metrics import METRICS
from burnish.search.data.target import Target
from burnish.search.schedule.candidate_run import CandidateRun
from burnish.search.schedule.race import Race


def leaderboard(
    race: Race,
    weights: Mapping[CandidateRun, float],
    metric: str,
    score: Callable[[CandidateRun], float],
) -> tuple[LeaderboardRow, ...]:
    """Every candidate, best first. `weights` has those that finished."""

    def row_of(run: CandidateRun) -> LeaderboardRow:
        candidate = run.candidate
        return LeaderboardRow(
            model=candidate.learner,
            score=score(run) if run in weights else None,
            weight=weights.get(run, 0.0),
            seconds=run.seconds,
            status=run.status,
            details=Settings(candidate.view, candidate.power, candidate.rows, candidate.settings),
            error=run.error,
        )

    def loss(row: LeaderboardRow) -> float:
        return math.inf if row.score is None else METRICS[metric].loss(row.score)

    rows = (row_of(run) for run in race.runs if run in weights or not run.probe)
    return tuple(sorted(rows, key=loss))


def race_notes(race: Race) -> list[Note]:
    """What cut the search short, and what failed."""
    notes: list[Note] = []
    n_failed = sum(run.status == "failed" for run in race.runs)
    if race.cut_short:
        notes.append(CutShort(race.cut_short))
    elif race.timed and not race.finishers:
        notes.append(CutShort("no time"))
    elif race.levelled_off:
        notes.append(LevelledOff(race.levelled_off))
    if n_failed:
        notes.append(Failures(n_failed))
    return notes


def race_progress(race: Race, target: Target) -> tuple[Message, float | None]:
    """How far the race has come, and its best score so far."""
    if not race.finishers:
        return Message("Trying features"), None
    spec, best = target.spec, min(race.finishers, key=lambda run: run.loss)
    y = race.y if spec.classes else spec.restore(race.y)
    score = spec.measure(target.metric, y, spec.restore(best.nested_oof))
    message = Message.plural(
        "{count:,} model tried; the best is {learner}, {metric} {score:.4g}",
        "{count:,} models tried; the best is {learner}, {metric} {score:.4g}",
        count=len(race.history),
        learner=best.candidate.learner,
        metric=METRICS[target.metric].label,
        score=score,
    )
    if current_face() is not Face.PAGE:
        message = Message("{progress} (Ctrl-C keeps it)", progress=message)
    return message, score
