"""What to try next, and for how long: probes, then the portfolio, then tuning of the leaders."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from burnish.learners.fit_data import Hints
from burnish.learners.registry import LEARNERS
from burnish.search.schedule.candidate import PORTFOLIO, Candidate
from burnish.search.schedule.candidate_run import CandidateRun
from burnish.search.schedule.probes import MOST_COLUMNS_TO_EXTEND, Probed, plain_probe, run_probes
from burnish.search.schedule.race import Plan, Race

LEAST_SECONDS = 0.02  # for one fold
LEAST_TUNING_SHARE = 0.03  # of the time; with less left, tuning does not start
TUNED_SHARE = 0.12  # of the time, for one tuned candidate, unless its leader took more
TUNED_PACE = 4
LEAST_LEADER_SHARE = 0.4  # of its leader's time; a candidate with less has no chance
PROMISE_EXPONENT = 6  # a learner whose loss is an eighth larger keeps half of its share
PATIENCE = 15  # candidates in a row that have not improved the blend by LEAST_GAIN
LEAST_GAIN = 0.002


class Planner:
    """Plans one race, which it watches as it goes."""

    def __init__(self, race: Race, learners: Sequence[str], trials: int | None) -> None:
        self.race, self.learners, self.trials = race, learners, trials
        self.probed = Probed(plain_probe(race, learners))

    def __call__(self) -> Plan:
        self.probed = yield from run_probes(self.race, self.probed.plain)
        n_sent = 0
        for run in chain(self._portfolio(), self._tuning()):
            yield run
            n_sent += run is not None
            if n_sent == self.trials:
                return

    def _portfolio(self) -> Plan:
        """A learner's candidates take the contending powers in turn."""
        entries = [entry for entry in PORTFOLIO["candidates"] if entry["learner"] in self.learners]
        powers, turns = self.probed.powers, Counter[str]()
        for place, entry in enumerate(entries):
            if not self._claim(entry):
                continue
            learner, view = entry["learner"], self.probed.view_for(entry.get("view", "plain"))
            power = powers[turns[learner] % len(powers)]
            turns[learner] += 1
            candidate = Candidate(learner, entry.get("settings", {}), view, power)
            share = self._claim(entry) / sum(map(self._claim, entries[place:]))
            first = self._first_scored(learner)
            hints = self._hints(entry.get("pace", 0), first.stage if first else None)
            if run := self._enter(candidate, share, hints):
                yield run

    def _claim(self, entry: Mapping[str, Any]) -> float:
        """A portfolio entry's claim on the time, by what the race has shown so far."""
        first = self._first_scored(entry["learner"])
        has_detail = first and first.is_improving and not self.race.problem.n_classes
        if entry.get("for_detail") and not has_detail:
            return 0.0
        return float(entry["share"]) * self._promise(entry["learner"])

    def _promise(self, learner: str) -> float:
        """How much of its share a learner keeps, by how far its best is behind the best of all."""
        losses = [(run.candidate.learner, run.loss) for run in self.race.finishers]
        own = min((loss for name, loss in losses if name == learner), default=0)
        best = min((loss for _, loss in losses), default=0)
        return (best / own) ** PROMISE_EXPONENT if best and own else 1.0

    def _tuning(self) -> Plan:
        race = self.race
        whole = race.length * race.workers.slots
        if len(race.history) < 2 or not math.isfinite(whole):
            yield None
        if not race.finishers or race.uncommitted() < LEAST_TUNING_SHARE * whole:
            return
        from burnish.search.schedule.tuning import Tuning

        tuning = Tuning(race, self.probed.views)
        while not self._has_levelled_off():
            leader = tuning.leader()
            if race.uncommitted() < LEAST_LEADER_SHARE * leader.seconds:
                yield None  # those under way may leave some of their time
                if race.uncommitted() < LEAST_LEADER_SHARE * leader.seconds:
                    return
            wanted, spare = max(TUNED_SHARE * whole, 1.2 * leader.seconds), race.uncommitted()
            share = 1 if spare <= 1.5 * wanted else wanted / spare
            proposed = tuning.propose(leader.candidate)
            run = self._enter(proposed, share, self._hints(TUNED_PACE))
            if run is None:
                return
            if any(earlier.candidate == run.candidate for earlier in race.runs):
                race.history.append(race.history[-1])
                continue
            tuning.watch(run, proposed)
            yield run
        race.levelled_off = PATIENCE + (self.trials or 0)

    def _enter(self, candidate: Candidate, share: float, hints: Hints) -> CandidateRun | None:
        """Let a candidate's learner adapt its settings, and give it its share of the time."""
        race, learner = self.race, LEARNERS[candidate.learner]
        if learner.dense and len(race.problem.levels) > MOST_COLUMNS_TO_EXTEND:
            candidate = replace(candidate, view="selected")
        candidate = replace(
            candidate, settings=candidate.settings | learner.adapted_settings(hints)
        )
        n_folds = len(race.problem.folds)
        waves = math.ceil(n_folds / race.workers.slots)
        allowance = min(share * race.uncommitted() / n_folds, race.left() / waves)
        if allowance < LEAST_SECONDS and race.finishers:
            return None
        return CandidateRun(candidate, max(allowance, LEAST_SECONDS))

    def _hints(self, pace: float, earlier_stage: int | None = None) -> Hints:
        probe, n_rows = self.probed.plain, len(self.race.problem.folds[-1].train)
        return Hints(pace, probe.plateau, n_rows / (probe.candidate.rows or n_rows), earlier_stage)

    def _first_scored(self, learner: str) -> CandidateRun | None:
        """A learner's first candidate, probes apart, that has a loss so far."""
        own = (run for run in self.race.runs if run.candidate.learner == learner and not run.probe)
        return next((run for run in own if math.isfinite(run.loss)), None)

    def _has_levelled_off(self) -> bool:
        """With a count of trials, only running out of new settings ends the search sooner."""
        history, span = self.race.history, PATIENCE + (self.trials or 0)
        return len(history) > span + 5 and history[-1] >= (1 - LEAST_GAIN) * history[-span]
