"""What to try next, and for how long: probes, then the portfolio, then tuning of the leaders."""

import math
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

import numpy as np

from burnish.learners.boosting import stage_distance
from burnish.learners.lesson import row_losses
from burnish.learners.network import STAGES
from burnish.search.candidate import Candidate
from burnish.search.entrant import Entrant
from burnish.search.race import Plan, Race

PORTFOLIO = tomllib.loads((files("burnish.search") / "portfolio.toml").read_text("utf-8"))
PROBE_CELLS = 4000  # of features, for each second of workers' time
LEAST_PROBE_ROWS = 2000
UNTIMED_PROBE_ROWS = 20_000
PROBE_SHARE = 0.15  # of the time, at most, for all probes together
WIN = 0.995  # a view or a warp must bring the loss below this share of the plain one's
NEAR = 1.025  # one within this of the best is still used, for variety
WIDE = 25  # columns, from which a selection is worth a probe
TOO_WIDE = 400  # columns, from which only the learners that cope see them all
TUNED_SHARE = 0.12  # of the time, at most, for one tuned candidate
TUNED_PACE = 4
STALE = 15  # candidates in a row that have not improved the blend by GAIN
GAIN = 0.002
LEAST_SECONDS = 0.02
DENSE = ("kernel", "network", "lda")
LONGEST_MEMORY = 11  # epochs, for a network that was still improving at its end
OVERFITTED = 0.65  # of its training


class Planner:
    """Plans one race, which it watches as it goes."""

    def __init__(self, race: Race, learners: Sequence[str], trials: int | None) -> None:
        self.race, self.learners, self.trials = race, learners, trials
        self.folds = len(race.problem.folds)
        self.rows = len(race.problem.folds[-1].train)
        self.columns = len(race.problem.levels)
        self.first = Entrant(probe_candidate(learners))
        self.views, self.powers = ["plain"], [1.0]  # those worth using, best first

    def __call__(self) -> Plan:
        yield from self._probes()
        sent = 0
        for entrant in (step for stage in (self._portfolio, self._tuning) for step in stage()):
            yield entrant
            sent += entrant is not None
            if sent == self.trials:
                return

    def _probes(self) -> Plan:
        """One quick learner on each view and each warp. The winners shape what follows."""
        race, plain = self.race, self.first.candidate
        cells = PROBE_CELLS * race.uncommitted()
        rows = (
            max(LEAST_PROBE_ROWS, int(cells / self.columns))
            if math.isfinite(cells)
            else UNTIMED_PROBE_ROWS
        )
        plain = replace(plain, rows=rows if rows < self.rows else None)
        views = ["crosses", "components"] * (self.columns > 1) + ["selected", "adaboost"] * (
            self.columns >= WIDE
        )
        variants = [replace(plain, power=power) for power in race.problem.powers()]
        variants += [
            replace(plain, view=view) for view in (views[2:] if self.columns > TOO_WIDE else views)
        ]
        allowance = max(
            PROBE_SHARE * race.uncommitted() / race.validation.heat / (1 + len(variants)), 0.1
        )
        probes = [Entrant(candidate, allowance, probe=True) for candidate in (plain, *variants)]
        for probe in probes:
            if probe is probes[0] or race.left() >= 0.7 * race.length:
                yield probe
        yield None
        self.first = probes[0]
        self.views = self._contenders(probes, "view", "plain")
        self.powers = self._contenders(probes, "power", 1.0)

    def _contenders(self, probes: list[Entrant], choice: str, usual: object) -> list[Any]:
        """The best value of a choice, which must beat the usual one clearly, and those near it."""
        losses = {getattr(p.candidate, choice): p.loss / WIN for p in probes} | {
            usual: self.first.loss
        }
        ranked = sorted(losses, key=losses.__getitem__)
        return [value for value in ranked if losses[value] <= NEAR * losses[ranked[0]]]

    def _portfolio(self) -> Plan:
        entries = [entry for entry in PORTFOLIO["candidates"] if entry["learner"] in self.learners]
        for place, entry in enumerate(entries):
            share = entry["share"] / sum(later["share"] for later in entries[place:])
            learner, view = entry["learner"], entry.get("view", "plain")
            view = view if view in ("plain", *self.views) else self.views[0]
            power = self.powers[
                sum(e["learner"] == learner for e in entries[:place]) % len(self.powers)
            ]
            candidate = Candidate(
                learner, entry.get("settings", {}) | self._lessons(learner), view, power
            )
            if entrant := self._entrant(candidate, share, entry.get("pace", 0)):
                yield entrant

    def _tuning(self) -> Plan:
        """Learners take turns in proportion to their weight in the blend."""
        race = self.race
        if len(race.history) < 2 or not math.isfinite(race.length):
            yield None
        if not race.finishers or race.uncommitted() < 0.03 * race.length * race.workers.slots:
            return
        from burnish.search.tuning import Tuner

        tuners: dict[str, Tuner] = {}
        turns: Counter[str] = Counter()
        waiting: list[tuple[Entrant, dict[str, Any]]] = []
        while not self._stale():
            for done, proposal in [pair for pair in waiting if pair[0].status != "running"]:
                waiting.remove((done, proposal))
                if math.isfinite(done.loss):
                    tuners[done.candidate.learner].record(proposal, self._heat_loss(done))
            leader = self._leader(turns)
            learner = leader.candidate.learner
            turns[learner] += 1
            if learner not in tuners:
                space = PORTFOLIO["spaces"][learner] | {
                    "view": {
                        "choices": list(
                            dict.fromkeys(
                                [*self.views, "plain"] if learner in DENSE else self.views
                            )
                        )
                    }
                }
                tuners[learner] = Tuner(space, race.problem.seed)
            proposal = tuners[learner].propose()
            settings = leader.candidate.settings | proposal
            candidate = Candidate(learner, settings, settings.pop("view"), leader.candidate.power)
            wanted = max(TUNED_SHARE * race.length * race.workers.slots, 1.2 * leader.seconds)
            spare = race.uncommitted()
            if spare < 0.4 * leader.seconds:
                if not waiting and all(e.status != "running" for e in race.entrants):
                    return
                yield None
                continue
            entrant = self._entrant(
                candidate, 1 if spare <= 1.5 * wanted else wanted / spare, TUNED_PACE
            )
            if entrant is None:
                return
            waiting.append((entrant, proposal))
            if all(earlier.candidate != entrant.candidate for earlier in race.entrants):
                yield entrant
            else:
                entrant.close("repeated")
                race.history.append(race.history[-1])

    def _entrant(self, candidate: Candidate, share: float, pace: float) -> Entrant | None:
        """Give a candidate its share of the time, and a booster the distance to aim for."""
        race, first = self.race, self.first
        if self.columns > TOO_WIDE and candidate.learner in DENSE:
            candidate = replace(candidate, view="selected")
        sampled = first.candidate.rows or self.rows
        if candidate.learner == "lightgbm":
            distance = pace * stage_distance(first.plateau) * (self.rows / sampled) ** 0.4
            candidate = replace(
                candidate, settings=candidate.settings | {"distance": round(distance, 1)}
            )
        if not math.isfinite(race.length):
            return Entrant(candidate)
        spare = race.uncommitted()
        most = min(spare / self.folds, race.left() / math.ceil(self.folds / race.workers.slots))
        allowance = min(most, share * spare / self.folds)
        if allowance < LEAST_SECONDS and race.finishers:
            return None
        return Entrant(candidate, max(allowance, LEAST_SECONDS))

    def _lessons(self, learner: str) -> dict[str, float]:
        """A network that was at its best early in training needs more restraint next time."""
        earlier = [
            e
            for e in self.race.entrants
            if e.candidate.learner == learner and math.isfinite(e.loss)
        ]
        if learner != "network" or not earlier:
            return {}
        done = STAGES[earlier[0].stage]
        memory = round(LONGEST_MEMORY * math.sqrt(done), 1)
        return {"memory": memory, "epochs": round(8 * memory), "noise": 0.2 * (done < OVERFITTED)}

    def _leader(self, turns: Counter[str]) -> Entrant:
        weights: dict[str, float] = {}
        for finisher, weight in zip(self.race.finishers, self.race.weights, strict=True):
            weights[finisher.candidate.learner] = (
                weights.get(finisher.candidate.learner, 0) + weight
            )
        learner = max(weights, key=lambda name: weights[name] / (1 + turns[name]))
        return min(
            (f for f in self.race.finishers if f.candidate.learner == learner), key=lambda f: f.loss
        )

    def _heat_loss(self, entrant: Entrant) -> float:
        """Dropped candidates are known on the first folds alone, so all are compared there."""
        race = self.race
        rows = sum(len(fold.test) for fold in race.validation.folds[: race.validation.heat])
        return float(
            np.mean(row_losses(race.truth[:rows], entrant.answers[:rows], race.problem.absolute))
        )

    def _stale(self) -> bool:
        """With a count of trials, only running out of new settings ends the search sooner."""
        history = self.race.history
        span = STALE if self.trials is None else STALE + self.trials
        return len(history) > span + 5 and history[-1] >= (1 - GAIN) * history[-span]


def probe_candidate(learners: Sequence[str]) -> Candidate:
    """The quickest learner that is sensitive to what it is shown, of those allowed."""
    learner = next((name for name in PORTFOLIO["probe"] if name in learners), learners[0])
    return Candidate(learner, PORTFOLIO["probe"].get(learner, {}))
