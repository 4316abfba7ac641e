"""The whole search: prepare, race, blend, and score the result."""

import math
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from burnish.control import Control, Stage
from burnish.errors import BurnishError
from burnish.learners.registry import LEARNERS
from burnish.messages import Message, Names, Option
from burnish.model.facts import MissingLibrary
from burnish.parallel.blas import single_threaded
from burnish.parallel.threads import cores
from burnish.parallel.workers import open_workers
from burnish.search.commentary import race_notes, race_progress
from burnish.search.data.preparation import Prepared, prepare
from burnish.search.data.target import Target
from burnish.search.finish.assembly import assemble
from burnish.search.finish.result import SearchResult, finish
from burnish.search.options import SearchOptions
from burnish.search.schedule.plan import Planner
from burnish.search.schedule.race import Race
from burnish.search.schedule.warm_up import load_kernels
from burnish.search.structure.new_entities import prepare_for_new_entities
from burnish.search.structure.refit import refit_blend
from burnish.search.structure.strict_folds import StrictPredictions, screen
from burnish.search.structure.suspects import suspect_structures

FINISH_SECONDS, FINISH_SHARE = 0.1, 0.012  # kept back to blend, score and rank the columns
COMPILING_SHARE = 0.4  # at most; a first run that compiles for longer ends so much later
REFIT_SHARE = 0.06  # kept back to refit the blend, where rows depend on each other
SLOT_CELLS = 120_000_000  # fits at once, times the cells of features; each fit copies them


def search(
    table: pl.DataFrame,
    target: Target,
    options: SearchOptions,
    deadline: float,
    companions: Mapping[str, str],
) -> SearchResult:
    """Find the best model for a clean table by `deadline`, which is by `time.monotonic`.

    `companions` has each column that cleaning added, with the user's column that it comes from.
    """
    options.report(Stage.PREPARING, Message("Loading the kernels (the first run compiles them)"))
    least_seconds = (1 - COMPILING_SHARE) * (deadline - time.monotonic())
    load_kernels()
    deadline = max(deadline, time.monotonic() + least_seconds)
    learners, missing = _learners(target, options)
    table = table[target.rows] if len(target.rows) < table.height else table
    with single_threaded():
        options.report(Stage.PREPARING, Message("Preparing features"))
        prepared = prepare(table, target, options, deadline, companions)
        strict = _screen(prepared, options, deadline)
        if strict:
            prepared = prepare_for_new_entities(prepared, strict.structure)

        left = max(deadline - time.monotonic(), 0) if math.isfinite(deadline) else 0
        finish_at = deadline - FINISH_SECONDS - FINISH_SHARE * left
        race_until = finish_at - (REFIT_SHARE * left if strict else 0)
        race = _race(prepared, target, learners, options, race_until)
        options.report(Stage.FINISHING, Message("Blending"))
        assembled = assemble(race, options.combine)
        if strict and not race.cut_short:
            with suppress(KeyboardInterrupt):  # the model is found, and is not to be lost for this
                members, blend = assembled.members, assembled.blend
                strict = refit_blend(
                    prepared, strict, members, blend, deadline=finish_at, control=race.control
                )
        result = finish(race, assembled, strict, prepared, target, deadline)
    notes = (*target.notes, *prepared.notes, *missing, *race_notes(race))
    return replace(result, findings=replace(result.findings, notes=notes))


def _learners(target: Target, options: SearchOptions) -> tuple[list[str], list[MissingLibrary]]:
    """The learners that suit the task and can run here, and those that cannot run."""
    asked = options.models or tuple(LEARNERS)
    suited = [name for name in asked if target.spec.classes or not LEARNERS[name].classes_only]
    errors = {name: LEARNERS[name].library_error() for name in suited}
    missing = [MissingLibrary(name, error) for name, error in errors.items() if error]
    if usable := [name for name in suited if not errors[name]]:
        return usable, missing
    if missing:
        cause = missing[0].words()
    else:
        cause = Message("{names} predicts classes, not numbers.", names=Names(asked))
    raise BurnishError("{cause} Give {option} others.", cause=cause, option=Option("models"))


def _screen(
    prepared: Prepared, options: SearchOptions, deadline: float
) -> StrictPredictions | None:
    """Look for entities and time order, unless the user has said how to validate."""
    if options.group or options.order_by:
        return None
    targets = prepared.problem.encoding_targets(np.arange(len(prepared.rows)))
    suspects = suspect_structures(prepared.table.drop(options.keep), targets)
    return screen(prepared, suspects, deadline)


def _race(
    prepared: Prepared,
    target: Target,
    learners: Sequence[str],
    options: SearchOptions,
    deadline: float,
) -> Race:
    slots = min(cores(), max(2, SLOT_CELLS // prepared.problem.features.matrix.size))
    is_timed_here = math.isfinite(deadline) and options.cluster is None
    problem = replace(prepared.problem, threads=cores() // slots if is_timed_here else 1)
    with open_workers(problem, options.cluster, slots) as workers:
        race = Race(
            problem,
            prepared.validation,
            workers,
            deadline,
            control=options.control or Control(),
            on_result=lambda race: options.report(Stage.SEARCHING, *race_progress(race, target)),
        )
        race.follow(Planner(race, learners, options.trials)())
    return race
