"""The whole search: prepare, race, blend, and judge the result."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl
from threadpoolctl import threadpool_limits

from burnish.errors import BurnishError
from burnish.features.extraction import Extraction
from burnish.folds import Floats
from burnish.learners import boosting
from burnish.model.ensemble import Bag, Ensemble
from burnish.model.findings import Findings
from burnish.model.intervals import Intervals, learn_intervals
from burnish.model.judgement import judge
from burnish.search.blending import combine
from burnish.search.candidate import Candidate
from burnish.search.commentary import leaderboard, progress_words, search_notes, validation_words
from burnish.search.decision import fit_tilt
from burnish.search.importance import column_importance
from burnish.search.options import MODELS, SearchOptions
from burnish.search.plan import Planner
from burnish.search.preparation import Prepared, prepare
from burnish.search.race import Race
from burnish.search.stricter import stricter_score
from burnish.search.target import Target
from burnish.search.validation import suspected_structure
from burnish.search.warm_up import compiling_seconds
from burnish.search.workers import open_workers
from burnish.threads import cores

FINISH_SECONDS, FINISH_SHARE = 0.15, 0.015  # kept back to blend, judge and rank the columns
STRICTER_SHARE = 0.04
SLOT_CELLS = 120_000_000  # fits at once, times the cells of features; each fit copies them


@dataclass(frozen=True)
class Found:
    """All of a model but its recipe and its outcome."""

    extraction: Extraction
    ensemble: Ensemble
    tilt: Floats
    intervals: Intervals | None
    findings: Findings


def search(table: pl.DataFrame, target: Target, options: SearchOptions, deadline: float) -> Found:
    """Find the best model for a clean table by `deadline`, which is by `time.monotonic`."""
    say = options.get("progress") or (lambda words: None)
    learners, notes = _learners(target, options)
    table = table[target.rows] if len(target.rows) < table.height else table
    suspected = None
    if not (options.get("group") or options.get("order_by")):
        suspected = suspected_structure(table.drop(target.outcome.name, *options.get("drop") or ()))
    with threadpool_limits(1):
        say("Loading the kernels (the first run compiles them)")
        deadline += compiling_seconds()
        say("Preparing features")
        prepared = prepare(table, target, options, deadline)
        left = deadline - time.monotonic()
        reserve = FINISH_SECONDS + left * (FINISH_SHARE + STRICTER_SHARE * bool(suspected))
        end = deadline - reserve if math.isfinite(left) else deadline
        race, quick = _race(
            prepared, learners, options, end, lambda r: say(progress_words(r, target))
        )
        say("Blending")
        stricter = None
        if suspected and not race.interrupted:
            (option, column), seconds = suspected, max(STRICTER_SHARE * left, FINISH_SECONDS)
            with suppress(KeyboardInterrupt):  # the model is found, and is not to be lost for this
                stricter = stricter_score(prepared, target, option, table[column], quick, seconds)
        found = _finish(race, prepared, target, options, deadline)
    notes = [*target.notes, *notes, *search_notes(race, prepared, target)]
    return replace(found, findings=replace(found.findings, stricter=stricter, notes=tuple(notes)))


def _learners(target: Target, options: SearchOptions) -> tuple[list[str], list[str]]:
    learners, notes = list(options.get("models") or MODELS), []
    if "lightgbm" in learners and (reason := boosting.unavailable()):
        learners.remove("lightgbm")
        notes.append(reason)
    if not target.outcome.classes and "lda" in learners:
        learners.remove("lda")
    if not learners:
        raise BurnishError(
            " ".join([*(notes or ["LDA predicts classes, not numbers."]), "Choose other --models."])
        )
    return learners, notes


def _race(
    prepared: Prepared,
    learners: Sequence[str],
    options: SearchOptions,
    deadline: float,
    progress: Callable[[Race], None],
) -> tuple[Race, Candidate]:
    slots = min(cores(), max(2, SLOT_CELLS // prepared.problem.features.matrix.size))
    problem = replace(
        prepared.problem,
        threads=cores() // slots
        if math.isfinite(deadline) and options.get("cluster") is None
        else 1,
    )
    with open_workers(problem, options.get("cluster"), slots) as workers:
        race = Race(problem, prepared.validation, workers, deadline, progress)
        planner = Planner(race, learners, options.get("trials"))
        race.run(planner())
    return race, replace(planner.probed.plain.candidate, power=planner.probed.powers[0])


def _finish(
    race: Race, prepared: Prepared, target: Target, options: SearchOptions, deadline: float
) -> Found:
    outcome, metric, validation = target.outcome, target.metric, prepared.validation
    # If nothing finished in time, the first probe stands in, on the folds that it ran.
    entrants = race.finishers or [entrant for entrant in race.entrants if entrant.chains][:1]
    if not entrants:
        raise BurnishError(f"No model could be fitted. The first {race.entrants[0].status}.")
    rows, ordered = len(entrants[0].answers), validation.ranks is not None
    parts, buckets = validation.parts[:rows], validation.buckets[:rows]
    blended = combine(
        entrants, race.truth[:rows], parts, race.problem.absolute, options.get("combine"), ordered
    )
    weights = dict(zip(entrants, blended.blend.weights.tolist(), strict=True))
    chains = zip(*(entrant.chains for entrant in entrants if weights[entrant]), strict=True)
    bags = tuple(Bag(race.encodings[fold], members) for fold, members in enumerate(chains))
    blend = replace(blended.blend, weights=blended.blend.weights[blended.blend.weights > 0])
    judging, final = bags[: len(validation.folds)], bags[len(validation.folds) :]

    truth = target.truth[prepared.rows[validation.judged[:rows]]]
    answers, flattered = outcome.restore(blended.answers), outcome.restore(blended.flattered)
    tilt, tilts = fit_tilt(outcome, metric, truth, answers, parts)
    findings = Findings(
        rows=len(prepared.rows),
        validation=validation_words(prepared, options, rows),
        judgement=judge(outcome, metric, truth, answers, tilts, buckets, flattered),
        combined=blended.method,
        leaderboard=leaderboard(
            race,
            weights,
            metric,
            lambda e: outcome.measure(metric, truth, outcome.restore(e.honest), tilts),
        ),
        importance=column_importance(race.problem, prepared.extraction, judging, blend, deadline),
        left_out=prepared.left_out,
    )
    intervals = None if outcome.classes else learn_intervals(truth, answers[:, 0])
    return Found(prepared.extraction, Ensemble(final or judging, blend), tilt, intervals, findings)
