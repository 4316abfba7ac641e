"""From a race that is over to the model that is saved: its members, its blend and its folds."""

from dataclasses import dataclass, replace

from burnish.errors import BurnishError
from burnish.model.ensemble import Blend, Ensemble, FoldModel
from burnish.search.data.problem import FoldCache
from burnish.search.finish.blending import Blended, combine
from burnish.search.finish.pruning import pruned
from burnish.search.schedule.candidate_run import CandidateRun
from burnish.search.schedule.race import Race
from burnish.search.schedule.trial import Trial, run_trial


@dataclass(frozen=True)
class Assembled:
    """`weights` has every candidate that could be blended, and `members` those with a weight."""

    blended: Blended
    weights: dict[CandidateRun, float]
    members: list[CandidateRun]
    blend: Blend  # of the members alone
    scored: tuple[FoldModel, ...]  # the folds' models, whose predictions were blended
    ensemble: Ensemble


def assemble(race: Race, method: str | None) -> Assembled:
    """Blend the finishers. If there are none, the first probe stands in, on its own folds."""
    runs = race.finishers or [run for run in race.runs if run.chains][:1]
    if not runs:
        raise BurnishError(
            "No model could be fitted. The first failed: {error}", error=race.runs[0].error
        )
    validation, n_rows = race.validation, len(runs[0].oof)
    blended = combine(
        runs,
        race.y[:n_rows],
        validation.parts[:n_rows],
        absolute=race.problem.absolute,
        method=method,
        ordered=validation.ranks is not None,
    )
    blend = pruned(blended.blend, runs, race.y[:n_rows], race.problem.absolute)
    weights = dict(zip(runs, blend.weights.tolist(), strict=True))
    members = [run for run in runs if weights[run]]
    blend = replace(blend, weights=blend.weights[blend.weights > 0])
    by_fold = zip(*(run.chains for run in members), strict=True)
    models = tuple(FoldModel(race.encodings[fold], chains) for fold, chains in enumerate(by_fold))
    scored, final = models[: len(validation.folds)], models[len(validation.folds) :]
    if validation.final and not final:
        final = (_fit_to_all_rows(race, members[0]),)
    return Assembled(blended, weights, members, blend, scored, Ensemble(final or scored, blend))


def _fit_to_all_rows(race: Race, probe: CandidateRun) -> FoldModel:
    """A forecast from the early rows alone would be worse than its score: no clock applies."""
    problem = replace(race.problem, cache=FoldCache())
    trial = Trial(probe.candidate, len(problem.folds) - 1, problem.seed, last_stage=probe.stage)
    fit = run_trial(problem, trial)
    return FoldModel(fit.encoding, (fit.chain(probe.stage),))
