"""The whole search: prepare, race, blend, and judge the result."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import polars as pl
from threadpoolctl import threadpool_limits

from burnish.errors import BurnishError, counted
from burnish.features.extraction import Extraction
from burnish.folds import Floats
from burnish.learners import boosting
from burnish.model.ensemble import Bag, Ensemble
from burnish.model.findings import Findings, Standing
from burnish.model.intervals import Intervals, learn_intervals
from burnish.model.judgement import judge
from burnish.model.metrics import METRICS
from burnish.search.blending import combine
from burnish.search.candidate import Candidate
from burnish.search.decision import fit_tilt
from burnish.search.entrant import Entrant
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
    with threadpool_limits(1):
        say("Loading the kernels (the first run compiles them)")
        deadline += compiling_seconds()
        say("Preparing features")
        prepared = prepare(table, target, options, deadline)
        unasked = not (options.get("group") or options.get("order_by"))
        suspected = (
            suspected_structure(table.drop(target.outcome.name, *options.get("drop") or ()))
            if unasked
            else None
        )
        left = deadline - time.monotonic()
        reserve = (
            FINISH_SECONDS + left * (FINISH_SHARE + STRICTER_SHARE * bool(suspected))
            if math.isfinite(left)
            else 0
        )
        race, quick = _race(
            prepared,
            learners,
            options,
            deadline - reserve,
            lambda race: say(_progress(race, target)),
        )

        say("Blending")
        stricter = None
        if suspected and not race.interrupted:
            seconds = max(STRICTER_SHARE * left, 0.2)
            stricter = stricter_score(
                prepared, target, suspected[0], table[suspected[1]], quick, seconds
            )
        notes += _notes(race, prepared, target)
        found = _finish(race, prepared, target, options, deadline)
    return replace(
        found, findings=replace(found.findings, stricter=stricter, notes=(*target.notes, *notes))
    )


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
    return race, replace(planner.first.candidate, power=planner.powers[0])


def _finish(
    race: Race, prepared: Prepared, target: Target, options: SearchOptions, deadline: float
) -> Found:
    outcome, metric, validation, problem = (
        target.outcome,
        target.metric,
        prepared.validation,
        race.problem,
    )
    # If nothing finished in time, the first probe stands in, on the folds that it ran.
    entrants = race.finishers or [entrant for entrant in race.entrants if entrant.chains][:1]
    if not entrants:
        raise BurnishError(f"No model could be fitted. The first {race.entrants[0].status}.")
    rows = len(entrants[0].answers)
    parts, buckets = validation.parts[:rows], validation.buckets[:rows]
    blended = combine(
        entrants,
        race.truth[:rows],
        parts,
        problem.absolute,
        options.get("combine"),
        ordered=validation.ranks is not None,
    )
    members = [e for e, weight in zip(entrants, blended.blend.weights, strict=True) if weight]
    blend = replace(blended.blend, weights=blended.blend.weights[blended.blend.weights > 0])
    bags = tuple(
        Bag(race.encodings[fold], tuple(member.chains[fold] for member in members))
        for fold in range(len(members[0].chains))
    )

    truth, answers = (
        target.truth[prepared.rows[validation.judged[:rows]]],
        outcome.restore(blended.answers),
    )
    tilt, tilts = fit_tilt(outcome, metric, truth, answers, parts)
    weights = dict(zip(members, blend.weights.tolist(), strict=True))

    def standing(entrant: Entrant) -> Standing:
        score = (
            outcome.measure(metric, truth, outcome.restore(entrant.honest), tilts)
            if entrant in entrants
            else None
        )
        candidate = entrant.candidate
        return Standing(
            candidate.learner,
            score,
            weights.get(entrant, 0.0),
            entrant.seconds,
            entrant.status,
            candidate.details(),
        )

    standings = [standing(e) for e in race.entrants if not e.probe or e in entrants]
    standings.sort(key=lambda s: math.inf if s.score is None else METRICS[metric].loss(s.score))
    findings = Findings(
        source="",
        rows=len(prepared.rows),
        validation=_method(prepared, options, rows),
        judgement=judge(outcome, metric, truth, answers, tilts, buckets),
        stricter=None,
        combined=blended.method,
        leaderboard=tuple(standings),
        importance=column_importance(
            problem, prepared.extraction, bags[: len(validation.folds)], blend, deadline
        ),
        left_out=prepared.left_out,
        notes=(),
    )
    ensemble = Ensemble(bags[len(validation.folds) :] or bags, blend)
    intervals = None if outcome.classes else learn_intervals(truth, answers[:, 0])
    return Found(prepared.extraction, ensemble, tilt, intervals, findings)


def _method(prepared: Prepared, options: SearchOptions, rows: int) -> str:
    judged = counted(rows, "row")
    if order := options.get("order_by"):
        return f'{judged}, each predicted from rows earlier by "{order}"'
    method = f"{judged}, each predicted by models that had not seen it"
    if group := options.get("group"):
        return f'{method} or any other row of its "{group}"'
    return (
        f"{method} or any copy of it"
        if prepared.validation.groups.max() + 1 < len(prepared.rows)
        else method
    )


def _notes(race: Race, prepared: Prepared, target: Target) -> list[str]:
    notes = []
    if race.interrupted:
        notes.append("The search was interrupted. This is the best model that it had found.")
    elif not race.finishers:
        notes.append(
            "There was time for only one quick model. A larger --time will give a better one."
        )
    if len(prepared.rows) < len(target.rows):
        notes.append(
            f"A random {len(prepared.rows):,} of the {len(target.rows):,} rows were used, as time and memory allowed."
        )
    failed = [entrant for entrant in race.entrants if entrant.status.startswith("failed")]
    if failed:
        notes.append(
            f"{counted(len(failed), 'candidate')} failed, and the search went on. The leaderboard says why."
        )
    return notes


def _progress(race: Race, target: Target) -> str:
    if not race.finishers:
        return "Trying features"
    best = min(race.finishers, key=lambda entrant: entrant.loss)
    answers = target.outcome.restore(best.honest)
    truth = race.truth if target.outcome.classes else target.outcome.restore(race.truth)
    score = target.outcome.measure(target.metric, truth, answers)
    return f"{counted(len(race.history), 'model')} tried; the best is {best.candidate.learner}, {METRICS[target.metric].label} {score:.4g} (Ctrl-C keeps it)"
