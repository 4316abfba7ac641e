"""Score the assembled model, and gather what is known of it."""

from dataclasses import dataclass, replace

import numpy as np

from burnish.features.extraction import Extraction
from burnish.features.rounding import rounded_outward
from burnish.folds import Floats, Rows
from burnish.model.ensemble import Ensemble
from burnish.model.findings import Findings
from burnish.scoring.assessment import Baseline, HeldOut, assess
from burnish.scoring.intervals import Intervals, learn_intervals
from burnish.scoring.metrics import METRICS
from burnish.search.commentary import leaderboard
from burnish.search.data.preparation import Prepared
from burnish.search.data.target import Target
from burnish.search.data.timeline import TimeOrder, series_of
from burnish.search.data.validation import Validation
from burnish.search.finish.assembly import Assembled
from burnish.search.finish.baselines import time_baselines
from burnish.search.finish.decision import fit_class_weights
from burnish.search.finish.importance import column_importance
from burnish.search.finish.usefulness import with_usefulness
from burnish.search.schedule.race import Race
from burnish.search.structure.strict_folds import StrictPredictions, is_clearly_harder


@dataclass(frozen=True)
class SearchResult:
    """All of a model but its recipes and its target."""

    extraction: Extraction
    ensemble: Ensemble
    class_weights: Floats
    intervals: Intervals | None
    findings: Findings


def finish(
    race: Race,
    assembled: Assembled,
    strict: StrictPredictions | None,
    prepared: Prepared,
    target: Target,
    deadline: float,
) -> SearchResult:
    """Score the blend. Where keeping a structure apart costs it much, that is the score."""
    spec, metric, validation = target.spec, target.metric, prepared.validation
    nested_oof, y = assembled.blended.nested_oof, target.y[prepared.rows]
    n_rows = len(nested_oof)
    rows, predictions = validation.oof_rows[:n_rows], spec.restore(nested_oof)
    class_weights, nested_weights = fit_class_weights(
        spec, metric, y[rows], predictions, validation.parts[:n_rows]
    )
    held_out = HeldOut(y[rows], predictions, nested_weights, validation.units[:n_rows])
    rivals = _naive_forecasts(prepared, target, prepared.timeline, validation, np.arange(len(y)))
    rivals = tuple(Baseline(kind, values[:n_rows]) for kind, values in rivals)
    findings = Findings(
        rows=len(y),
        validation=prepared.split,
        assessment=assess(spec, metric, held_out, rivals),
        combined=assembled.blended.method,
        leaderboard=leaderboard(
            race,
            assembled.weights,
            metric,
            lambda run: spec.measure(metric, y[rows], spec.restore(run.nested_oof), nested_weights),
        ),
        importance=column_importance(prepared, assembled.scored, assembled.blend, deadline),
        left_out=dict(prepared.left_out),
    )
    if strict and is_clearly_harder(race.problem, strict, rows, nested_oof):
        apart = HeldOut(
            y[strict.rows],
            spec.restore(strict.predictions),
            class_weights,
            strict.validation.units,
            folds=strict.validation.oof_folds,
        )
        timeline, shuffled = strict.structure.timeline, findings.assessment.score
        rivals = _naive_forecasts(prepared, target, timeline, strict.validation, strict.sample)
        cautious, loss = assess(spec, metric, apart, rivals), METRICS[metric].loss
        if loss(cautious.score.value) > loss(shuffled.value):
            held_out, rows = apart, strict.rows
            findings = replace(
                findings,
                validation=strict.structure.split,
                assessment=cautious,
                shuffled=shuffled,
                scored_by_quick_model=strict.quick_ratio is not None,
            )
    findings = with_usefulness(findings, spec, held_out, prepared.table, rows)
    intervals = None if spec.classes else _intervals(held_out)
    return SearchResult(prepared.extraction, assembled.ensemble, class_weights, intervals, findings)


def _intervals(held_out: HeldOut) -> Intervals:
    """The largest errors are single rows' own, so they are saved only as round numbers."""
    intervals = learn_intervals(held_out.y, held_out.predictions[:, 0])
    errors = intervals.errors.copy()
    errors[[0, -1]] = rounded_outward(errors[0], errors[-1])
    return replace(intervals, errors=errors)


def _naive_forecasts(
    prepared: Prepared,
    target: Target,
    timeline: TimeOrder | None,
    validation: Validation,
    sample: Rows,
) -> tuple[Baseline, ...]:
    """Under time order, the naive forecasts for a validation of `sample`."""
    if not timeline:
        return ()
    series = series_of(prepared.table, timeline.ranks)[sample]
    y = target.y[prepared.rows[sample]]
    return time_baselines(target.spec, y, timeline.take(sample), series, validation.folds)
