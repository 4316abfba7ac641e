"""A model's findings as a summary, an overview and a report that a non-specialist can read."""

from collections.abc import Sequence
from dataclasses import asdict
from math import isfinite
from typing import Any

from burnish.messages import Joined, Message, Option, Words, term
from burnish.model.charts import error_blocks, importance_chart
from burnish.model.facts import Unused
from burnish.model.findings import Findings, LeaderboardRow, Split, Stricter
from burnish.model.options import Stakes
from burnish.model.pipeline import Pipeline
from burnish.model.sections.decisions import decision_sections, profit_words
from burnish.model.sections.opening import drivers_words, in_short, quality_words
from burnish.model.sections.weak_groups import weak_group_blocks, weakest_words
from burnish.model.verdict import method, other_metrics, verdict
from burnish.report.page import Block, Bullets, Page, Section, Table, Text
from burnish.scoring.assessment import Assessment
from burnish.scoring.metrics import METRICS
from burnish.scoring.target import TargetSpec

SHOWN_CANDIDATES = 5
SHOWN_COLUMNS = 5
SHOWN_LEFT_OUT = 10
LEAST_SHOWN_SHARE = 0.005  # of the importance; less would be shown as 0%
COMBINED = {
    "greedy": Message(
        "The final model is a weighted average of the candidates that have a weight."
    ),
    "stack": Message(
        "The final model is a stack: a regression on the predictions of the candidates that have "
        "a weight."
    ),
    "best": Message("The final model is the best single candidate."),
}


def score_facts(assessment: Assessment) -> dict[str, Any]:
    """An assessment as plain JSON values."""
    return {
        "score": json_values(asdict(assessment.score)),
        "baseline": json_values(assessment.baseline),
        "baseline_kind": assessment.baseline_kind,
        "beats_baseline": assessment.beats_baseline,
        "other_metrics": json_values(assessment.others),
    }


def summary(target_spec: TargetSpec, findings: Findings) -> dict[str, Any]:
    """The facts for a program."""
    split, stricter = findings.validation, findings.stricter
    validation = None
    if isinstance(split, Split):
        validation = {"kind": split.kind, "columns": list(split.columns)}
        if findings.shuffled and split.kind != "near copies":
            stricter = Stricter(split.kind, split.columns[0], findings.assessment.score)
    return {
        "target": target_spec.name,
        "task": target_spec.task,
        "classes": list(target_spec.classes),
        "rows": findings.rows,
        **score_facts(findings.assessment),
        "validation": validation,
        "shuffled_score": findings.shuffled and json_values(asdict(findings.shuffled)),
        "stricter": stricter and json_values(asdict(stricter)),
        "combined": findings.combined,
        "leaderboard": [json_values(row) for row in findings.leaderboard_records()],
        "importance": findings.importance,
        "left_out": findings.left_out_reasons(),
        "notes": [str(note) for note in _notes(findings)],
    }


def overview(target_spec: TargetSpec, findings: Findings) -> list[Block]:
    """The score, what it rests on, and what to beware of."""
    leaders = [_figures(row) for row in findings.leaderboard[:SHOWN_CANDIDATES]]
    return [
        Text(_subject(target_spec, findings)),
        *verdict(target_spec, findings),
        Table(_header(findings), leaders, total=len(findings.leaderboard)),
        Bullets([*_leading_columns(findings), *_left_out(findings), *_notes(findings)]),
    ]


def page(
    pipeline: Pipeline,
    findings: Findings,
    stakes: Stakes,
    reasons: Sequence[Section] = (),
    more: Sequence[Section] = (),
) -> Page:
    """The full report. `reasons` comes from the explainer, and `more` from cleaning."""
    target_spec, types = pipeline.target_spec, pipeline.recipe.types
    assessment = findings.assessment
    judged = verdict(target_spec, findings)
    advice = [block for block in judged if _is_for_the_analyst(block)]
    goodness = [block for block in judged if block not in advice]
    goodness += [Text(method(findings)), Bullets(_notes(findings))]
    columns: list[Block] = [importance_chart(findings.importance)]
    if findings.left_out:
        whys = [(name, why.words()) for name, why in findings.left_out.items()]
        columns.append(Table([Message("Column"), Message("Why")], whys, Message("Left out")))
        remedy = Message(
            "To use a column that was left out, name it in {option}.", option=Option("keep")
        )
        advice.append(Text(remedy))
    if target_spec.task == "binary" and findings.ranking and not stakes.gain:
        own_stakes = Message(
            "To see the profit in money, give {gain} and {cost}.",
            gain=Option("gain"),
            cost=Option("cost"),
        )
        advice.append(Text(own_stakes))
    errors = [
        *weak_group_blocks(target_spec, findings.weak_groups, types),
        *error_blocks(target_spec, assessment),
        other_metrics(assessment),
    ]
    sections = [
        in_short(_opening(pipeline, findings, stakes)),
        Section(Message("How good is it?"), goodness),
        Section(Message("What matters"), columns),
        *reasons,
        *decision_sections(target_spec, findings.ranking, stakes),
        Section(Message("Where it errs"), errors),
        Section(Message("For the analyst"), [*_tried(findings), *advice]),
    ]
    title = Message("Predicting {target}", target=target_spec.name)
    return Page(title, _subject(target_spec, findings), [*sections, *more])


def _opening(pipeline: Pipeline, findings: Findings, stakes: Stakes) -> list[Message]:
    """How good it is, what it relies on, and what to do or beware of."""
    target_spec = pipeline.target_spec
    quality = quality_words(target_spec, findings.assessment, findings.ranking)
    if not findings.assessment.beats_baseline:
        patterns = Message("The patterns shown below may be no more than chance.")
        return [quality, patterns, Message("More rows, or columns that say more, may help.")]
    if findings.ranking and stakes.gain:
        last = profit_words(findings.ranking, stakes)
    elif findings.weak_groups is not None:
        last = weakest_words(target_spec, findings.weak_groups, pipeline.recipe.types)
    else:
        last = method(findings)
    return [quality, drivers_words(findings.importance), last]


def _is_for_the_analyst(block: Block) -> bool:
    """Whether a paragraph only says which option to use, which is nothing to a manager."""
    if not isinstance(block, Text) or block.warning or not isinstance(block.text, Message):
        return False
    return any(isinstance(value, Option) for value in block.text.values.values())


def _subject(target_spec: TargetSpec, findings: Findings) -> Message:
    if target_spec.task == "binary":
        positive = target_spec.classes[target_spec.positive]
        kind = Message('2 classes, with "{positive}" as the positive one', positive=positive)
    elif target_spec.classes:
        kind = Message("{count} classes", count=len(target_spec.classes))
    else:
        kind = Message("a number")
    return Message(
        'A model of "{target}" ({kind}), from {rows:,} rows of {source}.',
        target=target_spec.name,
        kind=kind,
        rows=findings.rows,
        source=findings.source,
    )


def _notes(findings: Findings) -> list[Words]:
    return [note.words() for note in findings.notes]


def _leading_columns(findings: Findings) -> list[Message]:
    shares = findings.importance.items()
    leading = [f"{name} ({share:.0%})" for name, share in shares if share >= LEAST_SHOWN_SHARE]
    if not (leading and findings.assessment.beats_baseline):
        return []
    names = Joined(leading[:SHOWN_COLUMNS])
    return [Message("The columns that matter most: {names}.", names=names)]


def _left_out(findings: Findings) -> list[Message]:
    """Leaks come first, so that a long list never hides one."""

    def is_leak(name: str) -> bool:
        why = findings.left_out[name]
        return isinstance(why, Unused) and why.reason == "leak"

    names = sorted(findings.left_out, key=is_leak, reverse=True)
    lines = [
        Message('Left out "{name}": {why}.', name=name, why=findings.left_out[name].words())
        for name in names[:SHOWN_LEFT_OUT]
    ]
    if len(names) > SHOWN_LEFT_OUT:
        more = Message.plural(
            "Left out {count:,} more column; the report lists it.",
            "Left out {count:,} more columns; the report lists them.",
            count=len(names) - SHOWN_LEFT_OUT,
        )
        lines.append(more)
    return lines


def _tried(findings: Findings) -> list[Block]:
    if findings.shuffled:
        scores = Message(
            "Each candidate was scored on shuffled rows that it had not seen, so these scores go "
            "with the second figure above."
        )
    else:
        scores = Message("Each candidate was scored on rows that it had not seen.")
    rows = [(*_figures(row), _details(row)) for row in findings.leaderboard]
    table = Table([*_header(findings), Message("Details")], rows)
    return [Text(scores), Text(COMBINED[findings.combined]), table]


def _header(findings: Findings) -> list[Words]:
    metric = METRICS[findings.assessment.score.metric].label
    return [Message("Model"), metric, Message("Weight"), Message("Seconds")]


def _figures(row: LeaderboardRow) -> tuple[object, ...]:
    return _learner(row.model), row.score, round(row.weight, 2), round(row.seconds, 1)


def _learner(name: str) -> Words:
    """A candidate's name begins with its learner's."""
    learner, space, variant = name.partition(" ")
    return f"{term(learner)}{space}{variant}"


def _details(row: LeaderboardRow) -> Words:
    details = row.details.words()
    if row.score is not None:
        return details
    if not str(details):
        return row.status_words()
    return Message("{status}; {details}", status=row.status_words(), details=details)


def json_values(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: json_values(item) for key, item in value.items()}
    return None if isinstance(value, float) and not isfinite(value) else value
